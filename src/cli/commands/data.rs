//! `import`, `dataset`, `export` and `fetch`.

use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;

use crate::analysis::Order;
use crate::annotation::Merged;
use crate::base::display::{counted, inert, some_of};
use crate::cli::Context;
use crate::cli::advice::advice;
use crate::cli::output::{tell, watched};
use crate::cli::shared_arguments::{ColumnChoice, DatasetArgs};
use crate::corpus::{LabelSet, Role};
use crate::ops;
use crate::ops::export::ExportFormat;
use crate::ops::import::{
    Added, FetchOptions, ImportOptions, Imported, PUBLIC_DATA, PublicData, parse_shares,
};
use crate::workspace::DatasetInfo;

/// The commands that bring tweets in and take them out.
#[derive(Subcommand)]
pub enum DataCommand {
    /// Add files or folders of tweets to the workspace, a dataset for each file
    Import(Import),
    /// List public data with its terms, or download and import it
    Fetch {
        /// semeval or sentiment140
        name: Option<String>,
        /// A URL or a folder that has the files
        #[arg(long, value_name = "URL", requires = "name")]
        mirror: Option<String>,
        /// Give up when nothing has come for so long
        #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
        timeout: u64,
    },
    /// List the workspace's datasets
    Datasets,
    /// Rename, split or remove a dataset, or change its role or its labels
    Dataset {
        #[command(subcommand)]
        command: Option<DatasetCommand>,
    },
    /// Write a dataset with its corrected labels
    Export(Export),
}

/// The subcommands of `dataset`.
#[derive(Subcommand)]
pub enum DatasetCommand {
    /// List them
    List,
    /// Give one another name
    Rename { dataset: String, name: String },
    /// Say what its tweets are for
    Role {
        dataset: String,
        #[arg(value_enum, ignore_case = true)]
        role: Role,
    },
    /// Give it a label set, in the order of the digit keys
    Labels {
        dataset: String,
        #[arg(value_name = "A,B", allow_hyphen_values = true)]
        labels: String,
    },
    /// Cut it into training, development and test sets that each have their share of every label
    Split {
        dataset: String,
        /// Two are for training and test alone
        #[arg(long, value_name = "A,B,C", default_value = "80,10,10")]
        shares: String,
        /// The same seed gives the same parts
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// Say that two datasets ask the same question, so that an answer in one counts in both
    Link {
        dataset: String,
        /// A dataset, or the name that a colleague's journal has for this one
        other: String,
        /// Keep their answers apart again
        #[arg(long)]
        undo: bool,
    },
    /// Take it out of the workspace. Annotations are always kept
    Remove { dataset: String },
    /// Bring back one that was split, or removed with annotations
    Restore { dataset: String },
}

/// The arguments of `import`.
#[derive(Args)]
pub struct Import {
    /// Files or folders; - is standard input
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Make one dataset of this name from all the files
    #[arg(long, value_name = "N")]
    pub name: Option<String>,
    /// What the tweets are for [default: as the file's name says, else train]
    #[arg(long, value_enum)]
    pub role: Option<Role>,
    /// The whole label set, in order [default: as the rows imply]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub labels: Vec<String>,
    /// What the file's labels mean, as in 0=negative,1=positive. FROM= means no label
    #[arg(long, value_name = "FROM=TO", value_delimiter = ',', value_parser = pair, allow_hyphen_values = true)]
    pub map: Vec<(String, String)>,
    /// The tweets, for files that have only ids and labels
    #[arg(long, value_name = "FILE")]
    pub texts: Option<PathBuf>,
    /// These files are a newer copy of the dataset that has their name
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub columns: ColumnChoice,
}

fn pair(typed: &str) -> Result<(String, String), &'static str> {
    typed.split_once('=').map(|(from, to)| (from.into(), to.into())).ok_or("write it as FROM=TO")
}

/// The arguments of `export`.
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    /// Add this model's predictions
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    /// [default: as the file's name says, else jsonl]
    #[arg(long, value_name = "F", value_enum, ignore_case = true)]
    pub format: Option<ExportFormat>,
    /// By gold, pred, conf, text, len, id, edited or an imported column
    #[arg(long, value_name = "COLUMN", default_value = "row", hide_default_value = true)]
    pub sort: String,
    /// Last row first
    #[arg(long)]
    pub reverse: bool,
    /// Write to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Allow that file to be the one that the dataset came from
    #[arg(long, requires = "output")]
    pub overwrite: bool,
}

pub fn run(context: &mut Context, command: DataCommand) -> Result<()> {
    match command {
        DataCommand::Import(arguments) => import(context, arguments),
        DataCommand::Fetch { name: None, .. } => list_public_data(context),
        DataCommand::Fetch { name: Some(name), mirror, timeout } => {
            let (data, options) = (
                PublicData::named(&name)?,
                FetchOptions { mirror, patience: Some(Duration::from_secs(timeout)) },
            );
            tell(&format!("{}. By {}. Terms: {}.", data.description, data.credit, data.terms));
            let (imports, missing) = watched(|progress| {
                ops::import::fetch(&context.workspace, data, &options, progress)
            })?;
            if !missing.is_empty() {
                tell(&format!("The mirror does not have {}; going on without.", some_of(&missing)));
            }
            report(context, imports)
        }
        DataCommand::Datasets => manage(context, DatasetCommand::List),
        DataCommand::Dataset { command } => {
            manage(context, command.unwrap_or(DatasetCommand::List))
        }
        DataCommand::Export(arguments) => export(context, arguments),
    }
}

fn summary(info: &DatasetInfo) -> Vec<String> {
    vec![info.name.clone(), info.role.to_string(), counted(info.rows, "row"), info.label_summary()]
}

fn import(context: &mut Context, arguments: Import) -> Result<()> {
    let Import { paths, name, role, labels, map, texts, update, columns } = arguments;
    let labels = (!labels.is_empty()).then(|| LabelSet::new(&labels)).transpose()?;
    let reading = crate::corpus::ReadOptions { codes: map, ..context.reading(columns) };
    let options =
        ImportOptions { name, role, labels, update, keeps_meanings: false, texts, reading };
    let Added { imports, model, merged, package_for, signed_in } =
        watched(|progress| ops::import::add(&context.workspace, &paths, &options, progress))?;
    model.inspect(|name| tell(&format!("Added the model {name}.")));
    if let Some(name) = package_for {
        let own = signed_in.as_ref().unwrap_or(&context.workspace).annotator();
        tell(&match name == own {
            true => format!("This is {name}'s work; `misread` opens it."),
            false => format!(
                "This is {name}'s work, and you are still {own}. If you are {name}, open it with `misread --annotator {name}`."
            ),
        });
    }
    if let Some(merge) = merged {
        tell(&Merged::summary(&merge.annotators));
        super::team::tell_notes(&merge);
    }
    report(context, imports)
}

fn report(context: &mut Context, mut imports: Vec<Imported>) -> Result<()> {
    for import in &mut imports {
        // The JSON gives each note with its advice too.
        import.notes.word_remedies(advice);
        for problem in import.problems() {
            tell(&format!("{}: {problem}", import.info.name));
        }
    }
    context.output.list(&imports, "<<><<", |import| {
        [summary(&import.info), vec![format!("{} {}", import.read_as, import.status.note())]]
            .concat()
    })
}

fn list_public_data(context: &mut Context) -> Result<()> {
    let output = &mut context.output;
    for data in &PUBLIC_DATA {
        match output.wants_json {
            true => output.json(data)?,
            false => {
                output.line(&format!(
                    "{} ({} MB): {}",
                    data.name, data.megabytes, data.description
                ))?;
                let facts = [("by", data.credit), ("terms", data.terms), ("from", data.address)];
                facts.iter().try_for_each(|(heading, fact)| {
                    output.line(&format!("  {heading:<6}{fact}"))
                })?;
            }
        }
    }
    output.flush()?;
    tell("`misread fetch NAME` downloads one, and imports it.");
    Ok(())
}

fn manage(context: &mut Context, command: DatasetCommand) -> Result<()> {
    let Context { workspace, output, .. } = context;
    let datasets = match command {
        DatasetCommand::List => workspace.datasets()?,
        DatasetCommand::Rename { dataset, name } => {
            vec![workspace.rename_dataset(&dataset, &name)?]
        }
        DatasetCommand::Role { dataset, role } => vec![workspace.set_role(&dataset, role)?],
        DatasetCommand::Labels { dataset, labels } => vec![ops::import::define_labels(
            workspace,
            &dataset,
            LabelSet::new(&labels.split(',').collect::<Vec<_>>())?,
            &workspace.ledger()?,
        )?],
        DatasetCommand::Split { dataset, shares, seed } => {
            let parts = ops::import::split_dataset(
                workspace,
                &dataset,
                parse_shares(&shares)?,
                seed,
                &workspace.ledger()?,
            )?;
            tell(&format!(
                "The whole of {dataset} is set aside; `misread dataset restore` brings it back."
            ));
            parts
        }
        DatasetCommand::Link { dataset, other, undo } => {
            let said = if undo {
                workspace.unlink_question(&dataset, &other)?;
                format!("{dataset} and {other} no longer share their answers")
            } else {
                workspace.link_question(&dataset, &other, &workspace.ledger()?)?;
                format!("{dataset} and {other} now share their answers; --undo takes that back")
            };
            return output
                .either(&json!({ "name": dataset, "other": other, "linked": !undo }), &said);
        }
        DatasetCommand::Restore { dataset } => vec![workspace.restore_dataset(&dataset)?],
        DatasetCommand::Remove { dataset } => {
            let kept = workspace.remove_dataset(&dataset, &workspace.ledger()?)?;
            let way_back = kept.as_ref().map(|name| format!("; its annotations and assignments are kept, and `misread dataset restore {name}` brings it back"));
            return output.either(
                &json!({ "name": dataset, "restore_as": kept }),
                &format!("Removed {dataset}{}", way_back.unwrap_or_default()),
            );
        }
    };
    if datasets.is_empty() {
        tell("There are no datasets yet. Add some with `misread import FILE` or `misread fetch`.");
    }
    output.list(&datasets, "<<><", summary)
}

fn export(context: &mut Context, arguments: Export) -> Result<()> {
    let Export { dataset_args, model, format, sort, reverse, output, overwrite } = arguments;
    let selection = match &model {
        Some(model) => context.selection(&dataset_args, model)?,
        None => context.selection_of_labels(&dataset_args)?,
    };
    let output = output.filter(|path| path != "-");
    let format = match (format, &output) {
        (None, Some(path)) => selection.format_for(path)?,
        _ => format.unwrap_or(ExportFormat::Jsonl),
    };
    let order = Order { column: sort.to_lowercase(), is_reversed: reverse };
    // A query such as `wrong` has used the starter's predictions, which JSON then shows.
    let has_predictions =
        model.is_some() || format == ExportFormat::Jsonl && selection.eval.outcome().is_some();
    let export = ops::export::Export { selection: &selection, format, order, has_predictions };
    if let Some(path) = output {
        return watched(|progress| export.save(&path, overwrite, progress))
            .map(|written| tell(&written));
    }
    if !stdout().is_terminal() || format == ExportFormat::Jsonl {
        return watched(|progress| export.write(&mut context.output.stdout, progress)).map(drop);
    }
    let mut bytes = Vec::new();
    watched(|progress| export.write(&mut bytes, progress))?;
    ensure!(
        !bytes.starts_with(b"PK\x03\x04"),
        "a spreadsheet is not for a terminal; name a file with -o"
    );
    for line in String::from_utf8_lossy(&bytes).lines() {
        writeln!(
            context.output.stdout,
            "{}",
            line.split('\t').map(inert).collect::<Vec<_>>().join("\t")
        )?;
    }
    Ok(())
}
