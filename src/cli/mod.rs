//! The command line: arguments → one call → printing.

mod arguments;
mod data;
mod explain;
mod language;
mod models;
mod output;
mod reproduce;
mod resources;
mod scores;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};

pub use arguments::Arguments;

use crate::base::display::inert;
use crate::corpus::Source;
use crate::model::{Device, STARTER};
use crate::workspace::{DatasetInfo, ImportOptions, OpenDataset, Workspace, is_model_file};
use arguments::{Command, Common, Selection};
use output::{Output, watched};

/// What the command line hands to the app when it is the app that was asked for.
pub struct Launch {
    pub workspace: Workspace,
    pub device: Device,
    pub datasets: Vec<DatasetInfo>,
    pub model: Option<String>,
    pub theme: Option<String>,
}

/// What every command works with.
struct Context {
    common: Common,
    workspace: Workspace,
    device: Device,
    output: Output,
}

impl Context {
    fn source(&self, path: PathBuf) -> Source {
        Source { path, encoding: self.common.encoding }
    }

    /// The dataset that a selection names, as it is to be used with a model.
    fn dataset(&self, selection: &Selection, model: Option<&str>) -> Result<OpenDataset> {
        let dataset = self.workspace.dataset(&selection.dataset)?;
        if !selection.own_labels {
            return Ok(dataset);
        }
        dataset.narrowed(self.workspace.model(model.unwrap_or(STARTER))?.model.labels())
    }
}

/// Runs a command, or prepares the workspace and calls `open_app`.
pub fn run(arguments: Arguments, open_app: impl FnOnce(Launch) -> Result<()>) -> ExitCode {
    let Err(error) = dispatch(arguments, open_app) else { return ExitCode::SUCCESS };
    let kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    // `head` has read all that it wants.
    if kind == Some(ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    format!("misread: {error:#}").lines().for_each(|line| output::tell(&inert(line)));
    ExitCode::FAILURE
}

fn dispatch(arguments: Arguments, open_app: impl FnOnce(Launch) -> Result<()>) -> Result<()> {
    let Arguments { command, paths, model, theme, common } = arguments;
    let device = common.device.open()?;
    let mut root = common.workspace.clone().map_or_else(Workspace::nearest_root, Ok)?;
    let brings_tweets = !paths.iter().all(|path| is_model_file(path));
    let wants_demo = match command {
        None => common.workspace.is_none() && !root.exists() && !brings_tweets,
        Some(ref command) => matches!(command, Command::Demo),
    };
    if wants_demo && common.workspace.is_none() {
        root = Workspace::demo_root()?;
    }
    let workspace = Workspace::at(root, common.annotator.as_deref())?;
    if let Some(root) = &common.workspace {
        std::fs::create_dir_all(root)
            .with_context(|| format!("cannot make the workspace {}", root.display()))?;
    }
    if wants_demo {
        workspace.add_demo()?;
    }

    let Some(command) = command.filter(|command| !matches!(command, Command::Demo)) else {
        let options = ImportOptions { encoding: common.encoding, ..ImportOptions::default() };
        let added = watched(|progress| workspace.add(&paths, &options, progress))?;
        let model = model.map(|model| workspace.adopt_model(model)).transpose()?.or(added.model);
        return open_app(Launch { workspace, device, datasets: added.datasets, model, theme });
    };
    anyhow::ensure!(
        paths.is_empty() && model.is_none(),
        "put the command's name before its files and --model"
    );
    let mut context = Context { output: Output::new(common.json), common, workspace, device };
    let done = match command {
        Command::Demo => Ok(()),
        Command::Import(arguments) => data::import(&mut context, arguments),
        Command::Datasets => data::list(&mut context),
        Command::Export(arguments) => data::export(&mut context, arguments),
        Command::Label(arguments) => data::label(&mut context, arguments),
        Command::Predict(arguments) => scores::predict(&mut context, arguments),
        Command::Explain(arguments) => explain::explain(&mut context, arguments),
        Command::Word(arguments) => language::word(&mut context, arguments),
        Command::Taggers { files, choice } => {
            language::taggers(&mut context, &files, &choice.model)
        }
        Command::Eval(arguments) => scores::eval(&mut context, arguments),
        Command::Train(arguments) => models::train(&mut context, arguments),
        Command::Model(command) => models::manage(&mut context, command),
        Command::Presets { preset } => models::presets(&mut context, preset),
        Command::Embed { command } => resources::embed(&mut context, command),
        Command::Resource { command } => resources::manage(&mut context, command),
        Command::Reproduce(arguments) => reproduce::reproduce(&mut context, arguments),
    };
    done.and(context.output.flush())
}
