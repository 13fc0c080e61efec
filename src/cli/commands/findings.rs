//! `causes`, `slices`, `slice`, `compare`, `calibration`, `behaviour`, `filters`, `health` and `report`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::Context;
use crate::cli::output::{tell, watched};
use crate::cli::shared_arguments::{DatasetArgs, Filter, Layout, LayoutChoice, ModelChoice};
use crate::corpus::Role;
use crate::model::STARTER;
use crate::ops;
use crate::ops::findings::{FindingInput, ReportFormat};
use crate::report::Drill;

/// The arguments of a command that prints one finding about a model on a dataset.
#[derive(Args)]
pub struct Finding {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    #[command(flatten)]
    pub choice: ModelChoice,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

/// The arguments of `compare`.
#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    /// The model to measure from
    #[arg(value_name = "A")]
    pub before: String,
    /// The model that may be better
    #[arg(value_name = "B")]
    pub after: String,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

/// The arguments of `behaviour`.
#[derive(Args)]
pub struct Behaviour {
    /// For the tests that alter real tweets
    pub dataset: Option<String>,
    /// A TOML file [default: the workspace's behaviour.toml, else the built-in tests]
    #[arg(long, value_name = "FILE")]
    pub tests: Option<PathBuf>,
    /// Copy the built-in tests into the workspace, to edit
    #[arg(long, conflicts_with_all = ["dataset", "tests"])]
    pub copy: bool,
    #[command(flatten)]
    pub choice: ModelChoice,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

/// The arguments of `health`.
#[derive(Args)]
pub struct Health {
    /// [default: each in turn]
    pub dataset: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

/// The arguments of `report`.
#[derive(Args)]
pub struct Report {
    /// [default: the first test set]
    pub dataset: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub choice: ModelChoice,
    /// Add the change from this model
    #[arg(long, value_name = "M")]
    pub against: Option<String>,
    /// [default: as the file's name says, else html]
    #[arg(long, value_name = "F", value_enum)]
    pub format: Option<ReportFormat>,
    /// Write to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The subcommands of `slice`.
#[derive(Subcommand)]
pub enum SliceCommand {
    /// Give a query a name, which other queries use as slice:NAME
    Save {
        name: String,
        #[arg(allow_hyphen_values = true)]
        query: String,
    },
    /// List the saved slices
    List,
    /// Forget one
    Remove { name: String },
}

const FAILURES_SHOWN: usize = 3;
const NO_DATASETS: &str = "there are no datasets; run `misread import FILE`";

/// Prints the finding that has this name in the table of findings.
pub fn find(context: &mut Context, arguments: Finding, name: &str) -> Result<()> {
    let finding =
        ops::findings::named(name).with_context(|| format!("there is no finding '{name}'"))?;
    let selection = &context.selection(&arguments.dataset_args, &arguments.choice.model)?;
    let table =
        watched(|progress| (finding.compute)(&FindingInput { selection, models: None, progress }))?;
    context.output.table(&table, arguments.layout.format)
}

pub fn filters(context: &mut Context, arguments: Finding) -> Result<()> {
    let selection = context.selection(&arguments.dataset_args, &arguments.choice.model)?;
    context.output.table(&watched(|progress| selection.filters(progress))?, arguments.layout.format)
}

pub fn compare(context: &mut Context, arguments: Compare) -> Result<()> {
    let Compare { dataset_args, before, after, layout } = arguments;
    // Either may be a file of predictions for only some of the tweets.
    let model = context.workspace.model(&after)?;
    let dataset = context.dataset(&dataset_args, &model)?;
    let dataset = dataset.answered_by(&context.workspace.model(&before)?).unwrap_or(dataset);
    let selection = context.selection_of(dataset, &dataset_args.filter, model)?;
    context.output.table(
        &watched(|progress| selection.comparison([&before, &after], progress))?,
        layout.format,
    )
}

pub fn behaviour(context: &mut Context, arguments: Behaviour) -> Result<()> {
    let Behaviour { dataset, tests, copy, choice, layout } = arguments;
    let Context { workspace, device, output, .. } = context;
    if copy {
        return output
            .wrote("the behaviour tests", &ops::findings::own_behaviour_tests(workspace)?);
    }
    let (model, dataset) = (
        workspace.model(&choice.model)?,
        dataset.map(|name| workspace.dataset(&name)).transpose()?,
    );
    let tweets: Vec<&str> =
        dataset.iter().flat_map(|open| open.data.rows().map(|row| open.data.text(row))).collect();
    let table = watched(|progress| {
        ops::findings::behaviour(
            workspace,
            tests.as_deref(),
            &model.model,
            &tweets,
            device,
            progress,
        )
    })?;
    output.table(&table, layout.format)?;
    if layout.format != Layout::Text || output.wants_json {
        return Ok(());
    }
    for row in table.rows {
        if let Some(Drill::ReportTable(mut failures)) =
            row.drill.filter(|_| row.gauge.is_none_or(|gauge| gauge.value > 0.0))
        {
            failures.rows.truncate(FAILURES_SHOWN);
            output.line("")?;
            output.table(&failures, layout.format)?;
        }
    }
    Ok(())
}

pub fn health(context: &mut Context, arguments: Health) -> Result<()> {
    let all = context
        .workspace
        .datasets()?
        .into_iter()
        .filter(|info| info.role != Role::Distant)
        .map(|info| info.name);
    let names: Vec<String> = arguments.dataset.map_or_else(|| all.collect(), |name| vec![name]);
    anyhow::ensure!(!names.is_empty(), NO_DATASETS);
    let mut first = None;
    for (place, dataset) in names.into_iter().enumerate() {
        let selection = context
            .selection(&DatasetArgs { dataset, filter: arguments.filter.clone() }, STARTER)?;
        // One context holds the other datasets' fingerprints for them all.
        let shared = first.get_or_insert_with(|| selection.eval.clone());
        let mut table = watched(|progress| selection.health(shared, progress))?;
        table.facts.insert("dataset".into(), json!(selection.eval.dataset.info.name));
        if place > 0 && !context.output.wants_json {
            context.output.line("")?;
        }
        context.output.table(&table, arguments.layout.format)?;
    }
    Ok(())
}

pub fn report(context: &mut Context, arguments: Report) -> Result<()> {
    let Report { dataset, filter, choice, against, format, output } = arguments;
    let first = || {
        context.workspace.datasets()?.into_iter().next().map(|info| info.name).context(NO_DATASETS)
    };
    let dataset_args = DatasetArgs { dataset: dataset.map_or_else(first, Ok)?, filter };
    let output = output.filter(|path| path != "-");
    let format =
        format.or_else(|| ReportFormat::of(output.as_ref()?)).unwrap_or(ReportFormat::Html);
    let selection = context.selection(&dataset_args, &choice.model)?;
    let report = watched(|progress| selection.report_by_own_gold(against.as_deref(), progress))?;
    let Some(path) = output else {
        return Ok(context.output.stdout.write_all(report.text(format)?.as_bytes())?);
    };
    report.write(format, &path, &context.workspace)?;
    context.output.wrote(&format!("the report on {}", dataset_args.dataset), &path)
}

pub fn manage_slices(context: &mut Context, command: Option<SliceCommand>) -> Result<()> {
    let Context { workspace, output, .. } = context;
    match command.unwrap_or(SliceCommand::List) {
        SliceCommand::Save { name, query } => {
            let name = workspace.save_slice(&name, &query)?;
            output.either(
                &json!({ "name": name, "query": query }),
                &format!("Saved; a query can now say slice:{name}"),
            )
        }
        SliceCommand::Remove { name } => {
            workspace.remove_slice(&name)?;
            output.either(&json!({ "name": name }), &format!("Removed {name}"))
        }
        SliceCommand::List => {
            let slices = workspace.saved_slices()?;
            if slices.is_empty() {
                tell(
                    "There are no saved slices yet. Save one with `misread slice save NAME QUERY`.",
                );
            }
            let slices: Vec<_> = slices
                .iter()
                .map(|(name, query)| json!({ "name": name, "query": query }))
                .collect();
            output.list(&slices, "<<", |slice| {
                ["name", "query"]
                    .map(|field| slice[field].as_str().unwrap_or_default().into())
                    .into()
            })
        }
    }
}
