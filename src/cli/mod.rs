//! The command line: arguments → one call → printing.

mod analysis_arguments;
mod annotate;
mod arguments;
mod data;
mod data_arguments;
mod explain;
mod findings;
mod language;
mod looks;
mod models;
mod output;
mod reference;
mod reproduce;
mod resources;
mod scores;
mod team;
mod team_arguments;
mod why;

use std::io::{ErrorKind, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow};
use clap::Parser;
use unicode_width::UnicodeWidthStr;

pub use looks::{Colours, Looks};

use crate::analysis::LabelMap;
use crate::analysis::query::Mistake;
use crate::base::display::{counted, inert};
use crate::base::lines::NotUtf8;
use crate::base::sheet::Sheet;
use crate::corpus::{ReadOptions, Source, Unclear};
use crate::model::Device;
use crate::workspace::{
    Added, ImportOptions, Imported, NamedModel, OpenDataset, Study, Workspace, is_model_file,
};
use analysis_arguments::{Filter, Layout, Selection};
use arguments::{Arguments, Command, Common};
use data_arguments::ColumnChoice;
use output::{Output, watched};

/// What the command line hands to the app when it is the app that was asked for.
pub struct Launch {
    pub workspace: Workspace,
    pub device: Device,
    pub imports: Vec<Imported>,
    /// Files that cannot be read until the app has asked something.
    pub unclear: Option<(Vec<PathBuf>, ImportOptions)>,
    pub model: Option<String>,
    pub looks: Looks,
    /// The folder of the user's own themes and keys.
    pub config: Option<PathBuf>,
    /// For the footer.
    pub news: Option<String>,
}

/// The app, which lies above this module.
pub struct App {
    pub open: fn(Launch) -> Result<()>,
    /// Its keys, as the user's folder of settings leaves them.
    pub keys: fn(Option<&Path>) -> Result<Sheet>,
}

/// What every command works with.
struct Context {
    common: Common,
    workspace: Workspace,
    device: Device,
    output: Output,
}

impl Context {
    fn reading(&self, choice: ColumnChoice) -> ReadOptions {
        let ColumnChoice {
            text_column: text,
            label_column: label,
            id_column: id,
            header,
            no_header,
            sheet,
        } = choice;
        let (header, encoding) = (
            (header || no_header).then_some(header),
            self.common.encoding.map(|own| own.name().into()),
        );
        ReadOptions { encoding, text, label, id, header, sheet, codes: Vec::new() }
    }

    fn source(&self, path: &Path, choice: ColumnChoice) -> Result<Source> {
        Source::new(path, self.reading(choice))
    }

    /// The dataset that a selection names, as it is to be used with a model.
    fn dataset(&self, selection: &Selection, model: &NamedModel) -> Result<OpenDataset> {
        let dataset = self.workspace.dataset(&selection.dataset)?;
        if selection.filter.own_labels {
            dataset.narrowed(model.model.labels())
        } else {
            Ok(dataset)
        }
    }

    fn study(&self, selection: &Selection, model: &str) -> Result<Study> {
        let model = self.workspace.model(model)?;
        self.study_of(self.dataset(selection, &model)?, &selection.filter, model)
    }

    fn study_of(&self, dataset: OpenDataset, filter: &Filter, model: NamedModel) -> Result<Study> {
        let map = LabelMap::parse(&filter.map, model.model.labels(), dataset.data.labels())?;
        let subject = self.workspace.subject(dataset.into(), model.into(), map, &self.device);
        if subject.dataset.unanswered > 0 {
            output::tell(&format!(
                "Left out {} with no prediction.",
                counted(subject.dataset.unanswered, "tweet")
            ));
        }
        let study = Study::new(subject, &self.workspace.ledger()?, filter.gold)?;
        watched(|progress| study.filtered(&filter.query, progress)).map_err(|error| {
            match error.downcast() {
                Ok(Mistake { place, message }) => {
                    let [before, wrong] =
                        [0..place.start, place].map(|bytes| inert(&filter.query[bytes]).width());
                    anyhow!(
                        "{message}\n  {}\n  {}{}",
                        inert(&filter.query),
                        " ".repeat(before),
                        "^".repeat(wrong)
                    )
                }
                Err(other) => other,
            }
        })
    }
}

/// Runs a command, or prepares the workspace and opens the app.
pub fn run(app: App) -> ExitCode {
    let Err(error) = dispatch(Arguments::parse(), app) else { return ExitCode::SUCCESS };
    let kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    // `head` has read all that it wants.
    if kind == Some(ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    format!("misread: {error:#}").lines().for_each(|line| output::tell(&inert(line)));
    ExitCode::FAILURE
}

fn dispatch(arguments: Arguments, app: App) -> Result<()> {
    let Arguments { command, paths, model, mut looks, common } = arguments;
    let device = common.device.open()?;
    let mut root = common.workspace.clone().map_or_else(Workspace::nearest_root, Ok)?;
    let brings_tweets = !paths.iter().all(|path| is_model_file(path));
    let wants_demo = match command {
        None => common.workspace.is_none() && !root.exists() && !brings_tweets,
        Some(ref command) => matches!(command, Command::Demo { .. }),
    };
    if wants_demo && common.workspace.is_none() {
        root = Workspace::demo_root()?;
    }
    let workspace = Workspace::at(root, common.annotator.as_deref())?;
    if let Some(root) = &common.workspace {
        std::fs::create_dir_all(root)
            .with_context(|| format!("cannot make the workspace {}", root.display()))?;
    }
    let mut news = None;
    if let Some(Command::Demo { reset, looks: own }) = &command {
        looks = own.clone().or(looks);
        news = reset.then(|| workspace.reset_demo()).transpose()?;
        news.iter().for_each(|news| output::tell(news));
    }
    if wants_demo {
        workspace.add_demo()?;
    }

    let mut context = Context { output: Output::new(common.json), common, workspace, device };
    let Some(command) = command.filter(|command| !matches!(command, Command::Demo { .. })) else {
        let options = ImportOptions {
            reading: context.reading(ColumnChoice::default()),
            ..ImportOptions::default()
        };
        let Context { workspace, device, common, .. } = context;
        let can_ask = |error: &anyhow::Error| {
            std::io::stdout().is_terminal()
                && paths.iter().all(|path| path.is_file() || path.is_dir())
                && (error.is::<Unclear>() || error.is::<NotUtf8>())
        };
        let (added, unclear) = match watched(|progress| workspace.add(&paths, &options, progress)) {
            Err(error) if can_ask(&error) => (Added::default(), Some((paths, options))),
            added => (added?, None),
        };
        let model = model.map(|model| workspace.adopt_model(model)).transpose()?.or(added.model);
        let workspace = Workspace::at(
            workspace.root().into(),
            common.annotator.or(added.annotator).as_deref(),
        )?;
        return (app.open)(Launch {
            workspace,
            device,
            imports: added.imports,
            unclear,
            model,
            looks: looks.settled(),
            config: looks::config_folder(),
            news,
        });
    };
    anyhow::ensure!(
        paths.is_empty() && model.is_none(),
        "put the command's name before its files and --model"
    );
    let done = match command {
        Command::Demo { .. } => Ok(()),
        Command::Keys => {
            context.output.sheet(&(app.keys)(looks::config_folder().as_deref())?, Layout::Text)
        }
        Command::Completions { shell } => reference::completions(shell, &mut context.output.stdout),
        Command::Man => reference::man_page(&mut context.output.stdout),
        Command::Filters(arguments) => findings::find(&mut context, arguments, Study::filters),
        Command::Data(command) => data::run(&mut context, command),
        Command::Team(command) => team::run(&mut context, command),
        Command::Predict(arguments) => scores::predict(&mut context, arguments),
        Command::Explain(arguments) => explain::explain(&mut context, arguments),
        Command::Word(arguments) => language::word(&mut context, arguments),
        Command::Taggers { files, choice } => {
            language::taggers(&mut context, &files, &choice.model)
        }
        Command::Eval(arguments) => scores::eval(&mut context, arguments),
        Command::Causes(arguments) => findings::find(&mut context, arguments, Study::causes),
        Command::Slices { finding, saved: false } => {
            findings::find(&mut context, finding, Study::worst_slices)
        }
        Command::Slices { finding, .. } => {
            findings::find(&mut context, finding, Study::saved_slice_rates)
        }
        Command::Slice { command } => findings::manage_slices(&mut context, command),
        Command::Compare(arguments) => findings::compare(&mut context, arguments),
        Command::Calibration(arguments) => {
            findings::find(&mut context, arguments, Study::calibration)
        }
        Command::Behaviour(arguments) => findings::behaviour(&mut context, arguments),
        Command::Health(arguments) => findings::health(&mut context, arguments),
        Command::Report(arguments) => findings::report(&mut context, arguments),
        Command::Train(arguments) => models::train(&mut context, arguments),
        Command::Model(command) => models::manage(&mut context, command),
        Command::Presets { preset } => models::presets(&mut context, preset),
        Command::Embed { command } => resources::embed(&mut context, command),
        Command::Resource { command } => resources::manage(&mut context, command),
        Command::Reproduce(arguments) => reproduce::reproduce(&mut context, arguments),
    };
    done.and(context.output.flush())
}
