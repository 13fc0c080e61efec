//! `train`, `presets` and `model`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::analysis::Metric;
use crate::base::display::{counted, grouped, points};
use crate::cli::Context;
use crate::cli::arguments::PredictionChoice;
use crate::cli::output::{tell, watched};
use crate::cli::shared_arguments::{Settings, Splits};
use crate::corpus::{LabelSet, ReadOptions};
use crate::model::Preset;
use crate::ops;
use crate::ops::import::is_pretrained;
use crate::ops::import::predictions::{AddedAnswers, AnswerOptions};
use crate::ops::training::{MissingResource, TrainRequest, Trained};
use crate::workspace::is_model_file;

/// The arguments of `train`.
#[derive(Args)]
pub struct Train {
    /// The new model's name
    #[arg(long, value_name = "M")]
    pub name: String,
    #[command(flatten)]
    pub settings: Settings,
    /// Continue from this model instead of starting from scratch
    #[arg(long, value_name = "M")]
    pub from: Option<String>,
    /// Learn this model's probabilities for the training and distant tweets
    #[arg(long, value_name = "M")]
    pub teacher: Option<String>,
    /// More datasets for the teacher to label
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "teacher")]
    pub unlabelled: Vec<String>,
    #[command(flatten)]
    pub splits: Splits,
    /// The added vectors for the word2vec and wne channels [default: the newest]
    #[arg(long, value_name = "NAME")]
    pub vectors: Option<String>,
    /// Passes over the training tweets [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub epochs: Option<u16>,
    /// The same seed and data give the same model
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Also learn from annotated test tweets, and from test sets named in --train
    #[arg(long)]
    pub learn_from_test: bool,
    /// Get a transformer preset's encoder from Hugging Face, if it is not on this computer
    #[arg(long)]
    pub download: bool,
}

/// The subcommands of `model`.
#[derive(Subcommand)]
pub enum ModelCommand {
    /// Add a model file, a Hugging Face classifier, or a file of any model's predictions
    Add {
        /// A file, a Hugging Face folder, or an id such as OWNER/NAME to download
        source: PathBuf,
        /// [default: the file's name]
        #[arg(long, value_name = "M")]
        name: Option<String>,
        /// The dataset that the predictions are for
        #[arg(long, value_name = "D")]
        dataset: Option<String>,
        /// The labels that the predictions choose among [default: the dataset's]
        #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "dataset")]
        labels: Vec<String>,
        /// Count a label in the file as one of the dataset's, or rename a classifier's
        #[arg(long, value_name = "FROM=TO", value_delimiter = ',', allow_hyphen_values = true)]
        map: Vec<String>,
        #[command(flatten)]
        predictions: Box<PredictionChoice>,
    },
    /// Write a model as one file
    Export { model: String, file: PathBuf },
    /// Give a model another name
    Rename { model: String, name: String },
    /// Delete a model
    Remove { model: String },
    /// List the models
    List,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    trained: &'a Trained,
    seconds: f64,
    examples_per_second: f64,
    /// With the model that it continued from.
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<&'a Map<String, Value>>,
}

/// Says what a run will have to do without, and where to get it.
pub fn warn(missing_resources: &[MissingResource]) {
    missing_resources.iter().for_each(|missing_resource| tell(&missing_resource.to_string()));
    if !missing_resources.is_empty() {
        tell("Going on without. `misread resource add PATH` adds lexicons, lists and vectors.");
    }
}

pub fn train(context: &mut Context, arguments: Train) -> Result<()> {
    let Train {
        name,
        settings,
        from,
        teacher,
        unlabelled,
        splits,
        vectors,
        epochs,
        seed,
        learn_from_test,
        download,
    } = arguments;
    let mut request = TrainRequest {
        name,
        from,
        teacher,
        unlabelled,
        train: splits.train,
        dev: splits.dev,
        seed,
        learn_from_test,
        may_download: download,
        ..settings.request()
    };
    request.changes.extend(vectors.map(|name| format!("vectors={}", json!(name))));
    for phase in ["supervised", "teaching.phase", "continuing.phase", "transformer"] {
        request.changes.extend(epochs.map(|epochs| format!("{phase}.epochs={epochs}")));
    }
    context.workspace.check_model_name(&request.name)?;
    warn(&ops::training::missing_resources(&context.workspace, &request)?);
    let ledger = context.workspace.ledger()?;
    let trained = watched(|progress| {
        ops::training::train(&context.workspace, &request, &ledger, &context.device, progress)
    })?;
    let Trained { name, labels, tally, dev_score, speed } = &trained;
    if tally.repeated_in_test > 0 {
        tell(&format!(
            "Left out {} that a test set repeats.",
            counted(tally.repeated_in_test, "training tweet")
        ));
    }
    if let Some(teacher) = &request.teacher {
        tell(&format!("{teacher} labelled {}.", counted(tally.taught, "text")));
    }
    if tally.test_edits > 0 && !learn_from_test {
        tell(&format!(
            "Left out {} of test tweets; --learn-from-test would use them.",
            counted(tally.test_edits, "annotation")
        ));
    }
    let compare = |parent: &String| {
        watched(|progress| {
            ops::findings::first_comparison(
                &context.workspace,
                [parent, name],
                &ledger,
                &context.device,
                progress,
            )
        })
    };
    let comparison = request.from.as_ref().map(compare).transpose()?.flatten();
    let (seconds, examples_per_second) = (speed.seconds, speed.examples as f64 / speed.seconds);
    if context.output.wants_json {
        return context.output.json(&Report {
            trained: &trained,
            seconds,
            examples_per_second,
            comparison: comparison.as_ref().map(|table| &table.facts),
        });
    }
    context.output.line(&format!(
        "Saved {name}: learned {} and {} in {seconds:.1} s ({} examples a second).",
        counted(tally.examples + tally.confirmations, "tweet"),
        counted(tally.corrections, "correction"),
        grouped(examples_per_second as usize),
    ))?;
    if let Some(table) = comparison {
        let dataset = table.facts["dataset"].as_str().unwrap_or_default();
        return context.output.line(&format!("{} on {dataset}: {}", table.title, table.note));
    }
    let Some(score) = dev_score else { return Ok(()) };
    let (metric, tweets) =
        (Metric::headline(labels).name(), counted(tally.development, "development tweet"));
    context.output.line(&format!("{metric} {} on {tweets}.", points(*score)))
}

pub fn presets(context: &mut Context, chosen: Option<String>) -> Result<()> {
    let output = &mut context.output;
    if let Some(preset) = chosen.map(|name| Preset::load(&name, &[])).transpose()? {
        if output.wants_json {
            return output.json(&preset);
        }
        return toml::to_string(&preset)?.lines().try_for_each(|line| output.line(line));
    }
    let describe = |name: &str| {
        Ok(json!({ "name": name, "description": Preset::load(name, &[])?.description }))
    };
    let presets: Vec<serde_json::Value> =
        Preset::built_in_names().map(describe).collect::<Result<_>>()?;
    output.list(&presets, "<<", |preset| {
        ["name", "description"]
            .map(|field| preset[field].as_str().unwrap_or_default().into())
            .into()
    })
}

fn answer_options(choice: PredictionChoice) -> AnswerOptions {
    AnswerOptions {
        is_partial: choice.partial,
        is_in_order: choice.in_order,
        count_from: choice.count_from.map(usize::from),
        reading: ReadOptions {
            text: choice.text_column,
            label: choice.label_column,
            id: choice.id_column,
            header: (choice.header || choice.no_header).then_some(choice.header),
            sheet: choice.sheet,
            ..ReadOptions::default()
        },
        ..AnswerOptions::default()
    }
}

pub fn manage(context: &mut Context, command: ModelCommand) -> Result<()> {
    let Context { workspace, output, common, .. } = context;
    match command {
        ModelCommand::Add { source, name, dataset: None, map, .. } if is_pretrained(&source) => {
            let (name, labels) = watched(|progress| {
                ops::import::add_pretrained(
                    workspace,
                    &source.to_string_lossy(),
                    name.as_deref(),
                    &map,
                    progress,
                )
            })?;
            if labels.find("label_0").is_some() {
                tell(
                    "Its labels have no names. Its model card should say what they mean; give that with --map label_0=negative,… here or wherever it is scored.",
                );
            }
            let added = format!("Added the model {name}, which predicts {labels}");
            output.either(&json!({ "name": name, "labels": labels }), &added)
        }
        ModelCommand::Add { source, name, dataset: Some(dataset), labels, map, predictions }
            if !is_model_file(&source) =>
        {
            let labels = (!labels.is_empty()).then(|| LabelSet::new(&labels)).transpose()?;
            let mut options = AnswerOptions { labels, name, map, ..answer_options(*predictions) };
            options.reading.encoding = common.encoding.map(|own| own.name().into());
            let added = ops::import::add_answers(
                workspace,
                &source,
                &workspace.dataset(&dataset)?,
                &options,
            )?;
            let AddedAnswers { name, summary } = &added;
            for note in &summary.notes {
                tell(&format!("{note}."));
            }
            let sentence = format!(
                "Added the model {name}: predictions for {} of {dataset}, {}",
                counted(summary.tweets, "tweet"),
                summary.description
            );
            output.either(&json!(added), &sentence)
        }
        ModelCommand::Add { source, name, map, .. } => {
            ensure!(
                map.is_empty(),
                "--map is for predictions, with --dataset D, or for a Hugging Face model"
            );
            ensure!(
                !source.is_dir(),
                "{} has no config.json, so it is not a Hugging Face model",
                source.display()
            );
            ensure!(
                is_model_file(&source) || !source.exists(),
                "{} is not a misread model file; if it has predictions, say which tweets they are for with --dataset D",
                source.display()
            );
            let name = workspace.add_model(&source, name.as_deref())?;
            output.either(&json!({ "name": name }), &format!("Added the model {name}"))
        }
        ModelCommand::Export { model, file } => {
            workspace.export_model(&model, &file)?;
            output.wrote(&model, &file)
        }
        ModelCommand::Rename { model, name } => {
            workspace.rename_model(&model, &name)?;
            output.either(&json!({ "name": name }), &format!("{model} is now {name}"))
        }
        ModelCommand::Remove { model } => {
            workspace.remove_model(&model)?;
            output.either(&json!({ "name": model }), &format!("Removed {model}"))
        }
        ModelCommand::List if output.wants_json => {
            workspace.models()?.iter().try_for_each(|(name, manifest)| {
                let mut card = json!(manifest.card);
                card["name"] = json!(name);
                output.json(&card)
            })
        }
        ModelCommand::List => {
            let models = workspace.models()?.into_iter();
            let rows = models.map(|(name, manifest)| {
                vec![name, manifest.card.labels.to_string(), manifest.card.origin()]
            });
            output.columns("<<<", &rows.collect::<Vec<_>>())
        }
    }
}
