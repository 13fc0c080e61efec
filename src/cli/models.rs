//! `train`, `presets` and `model`.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Context;
use super::arguments::{ModelCommand, PredictionChoice, Train};
use super::output::{tell, watched};
use crate::analysis::Metric;
use crate::base::display::{counted, grouped, points};
use crate::corpus::{LabelSet, ReadOptions};
use crate::model::Preset;
use crate::workspace::answers::{AddedAnswers, AnswerOptions};
use crate::workspace::{MissingResource, TrainRequest, Trained, is_model_file, is_pretrained};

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
    warn(&context.workspace.missing_resources(&request)?);
    let ledger = context.workspace.ledger()?;
    let trained =
        watched(|progress| context.workspace.train(&request, &ledger, &context.device, progress))?;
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
            context.workspace.first_comparison([parent, name], &ledger, &context.device, progress)
        })
    };
    let comparison = request.from.as_ref().map(compare).transpose()?.flatten();
    let (seconds, examples_per_second) = (speed.seconds, speed.examples as f64 / speed.seconds);
    if context.output.wants_json {
        return context.output.json(&Report {
            trained: &trained,
            seconds,
            examples_per_second,
            comparison: comparison.as_ref().map(|sheet| &sheet.facts),
        });
    }
    context.output.line(&format!(
        "Saved {name}: learned {} and {} in {seconds:.1} s ({} examples a second).",
        counted(tally.examples + tally.confirmations, "tweet"),
        counted(tally.corrections, "correction"),
        grouped(examples_per_second as usize),
    ))?;
    if let Some(sheet) = comparison {
        let dataset = sheet.facts["dataset"].as_str().unwrap_or_default();
        return context.output.line(&format!("{} on {dataset}: {}", sheet.title, sheet.note));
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
                workspace.add_pretrained(&source.to_string_lossy(), name.as_deref(), &map, progress)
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
            let added = workspace.add_answers(&source, &workspace.dataset(&dataset)?, &options)?;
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
            output.table("<<<", &rows.collect::<Vec<_>>())
        }
    }
}
