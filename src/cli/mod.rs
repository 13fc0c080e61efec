//! The command line: arguments → one call → printing.

mod advice;
mod arguments;
mod commands;
mod context;
mod launch;
mod output;
mod reference;
mod shared_arguments;

use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Parser;

use crate::base::display::inert;
use crate::error::Problem;
use crate::launch::{Launch, config_folder};
use crate::ops;
use crate::ops::findings::{CALIBRATION, CAUSES, SAVED, WORST};
use crate::report::ReportTable;
use crate::workspace::{Workspace, is_model_file};
use arguments::{Arguments, Command};
use commands::{data, explain, findings, language, models, reproduce, resources, scores, team};
use context::Context;
use output::Output;
use shared_arguments::Layout;

/// The app, which this module starts but does not depend on.
pub struct App {
    pub open: fn(Launch) -> Result<()>,
    /// Its keys, as the user's folder of settings leaves them.
    pub keys: fn(Option<&Path>) -> Result<ReportTable>,
}

/// Runs a command, or prepares the workspace and opens the app.
pub fn run(app: App) -> ExitCode {
    let Err(error) = dispatch(Arguments::parse(), app) else { return ExitCode::SUCCESS };
    let kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    // `head` has read all that it wants.
    if kind == Some(ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    format!("misread: {}", Problem::of(&error).worded(advice::advice))
        .lines()
        .for_each(|line| output::tell(&inert(line)));
    ExitCode::FAILURE
}

fn dispatch(arguments: Arguments, app: App) -> Result<()> {
    let Arguments { command, paths, model, mut looks, common } = arguments;
    #[cfg(feature = "external-data")]
    crate::base::built_in::folder()?;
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
        news = reset.then(|| ops::import::reset_demo(&workspace)).transpose()?;
        news.iter().for_each(|news| output::tell(news));
    }
    if wants_demo {
        ops::import::add_demo(&workspace)?;
    }

    let mut context = Context { output: Output::new(common.json), common, workspace, device };
    let Some(command) = command.filter(|command| !matches!(command, Command::Demo { .. })) else {
        return (app.open)(Launch::prepare(context, paths, model, looks, news)?);
    };
    anyhow::ensure!(
        paths.is_empty() && model.is_none(),
        "put the command's name before its files and --model"
    );
    let done = carry_out(command, &mut context, &app).and(context.output.flush());
    for notice in context.workspace.take_notices() {
        output::tell(&notice.worded(advice::advice));
    }
    done
}

fn carry_out(command: Command, context: &mut Context, app: &App) -> Result<()> {
    match command {
        Command::Demo { .. } => Ok(()),
        Command::Keys => {
            context.output.table(&(app.keys)(config_folder().as_deref())?, Layout::Text)
        }
        Command::Completions { shell } => reference::completions(shell, &mut context.output.stdout),
        Command::Man => reference::man_page(&mut context.output.stdout),
        Command::Filters(arguments) => findings::filters(context, arguments),
        Command::Data(command) => data::run(context, command),
        Command::Team(command) => team::run(context, command),
        Command::Predict(arguments) => scores::predict(context, arguments),
        Command::Explain(arguments) => explain::explain(context, arguments),
        Command::Word(arguments) => language::word(context, arguments),
        Command::Taggers { files, choice } => language::taggers(context, &files, &choice.model),
        Command::Eval(arguments) => scores::eval(context, arguments),
        Command::Causes(arguments) => findings::find(context, arguments, CAUSES),
        Command::Slices { finding, saved: false } => findings::find(context, finding, WORST),
        Command::Slices { finding, .. } => findings::find(context, finding, SAVED),
        Command::Slice { command } => findings::manage_slices(context, command),
        Command::Compare(arguments) => findings::compare(context, arguments),
        Command::Calibration(arguments) => findings::find(context, arguments, CALIBRATION),
        Command::Behaviour(arguments) => findings::behaviour(context, arguments),
        Command::Health(arguments) => findings::health(context, arguments),
        Command::Report(arguments) => findings::report(context, arguments),
        Command::Train(arguments) => models::train(context, arguments),
        Command::Model(command) => models::manage(context, command),
        Command::Presets { preset } => models::presets(context, preset),
        Command::Embed { command } => resources::embed(context, command),
        Command::Resource { command } => resources::manage(context, command),
        Command::Reproduce(arguments) => reproduce::reproduce(context, arguments),
    }
}
