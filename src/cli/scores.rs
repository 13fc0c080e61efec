//! `predict` and `eval`.

use std::io::Write;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Context;
use super::arguments::{Eval, Predict};
use super::output::{Output, json_line, watched};
use crate::analysis::{Confusion, LabelMap, Metric, Query};
use crate::base::display::{counted, grouped, points};
use crate::base::kernel::argmax;
use crate::corpus::{Label, LabelSet, Record};
use crate::workspace::{Evaluation, LabelProbabilities, in_batches};

#[derive(Serialize)]
struct Answer<'a> {
    id: &'a str,
    label: &'a str,
    probs: LabelProbabilities<'a>,
}

pub fn predict(context: &mut Context, arguments: Predict) -> Result<()> {
    let model = context.workspace.model(&arguments.choice.model)?.model;
    let labels = model.labels();
    let answer = |(record, probabilities): (&Record, &[f32])| {
        let label = labels.name(argmax(probabilities) as Label);
        json_line(&Answer {
            id: &record.id,
            label,
            probs: LabelProbabilities(labels, probabilities),
        })
    };
    in_batches(&context.source(arguments.file), |records| {
        let texts: Vec<&str> = records.iter().map(|record| record.text.as_str()).collect();
        let probabilities = model.classifier().predict(&texts, &context.device)?;
        let answers =
            records.par_iter().zip(probabilities.par_chunks(labels.count())).with_min_len(256);
        context
            .output
            .stdout
            .write_all(answers.map(answer).collect::<Result<String>>()?.as_bytes())?;
        context.output.flush()
    })
}

pub fn eval(context: &mut Context, arguments: Eval) -> Result<()> {
    let Eval { selection, choice } = arguments;
    let workspace = &context.workspace;
    let (dataset, model) =
        (context.dataset(&selection, Some(&choice.model))?, workspace.model(&choice.model)?);
    let (name, labels) = (&dataset.info.name, dataset.data.labels());
    let query = Query::parse(&selection.query, labels)?;
    let map = LabelMap::parse(&selection.map, model.model.labels(), labels)?;
    let corrected = workspace.annotations()?.consensus().apply_to(&dataset.data);
    let Evaluation { confusion, learned } = watched(|progress| {
        let outcome = workspace.outcome(&model, &dataset, map, &context.device, progress)?;
        let rows = dataset.select(&query, selection.gold, &corrected, Some(&outcome), progress)?;
        Ok(outcome.evaluate(labels, dataset.gold(selection.gold, &corrected), rows.into_iter()))
    })?;
    let gold = selection.gold.name();
    ensure!(
        confusion.total() > 0,
        "there is nothing to score: none of these tweets has a label in the {gold} gold"
    );

    let output = &mut context.output;
    if output.wants_json {
        let class = |label: Label| (labels.name(label).to_owned(), json!(confusion.class(label)));
        return output.json(&json!({
            "dataset": name,
            "model": model.name,
            "gold": gold,
            "n": confusion.total(),
            "learned_from": learned,
            "accuracy": confusion.score(Metric::Accuracy),
            "macro_f1": confusion.score(Metric::MacroF1),
            "f1_pn": confusion.score(Metric::F1PN),
            "avg_recall": confusion.score(Metric::AverageRecall),
            "labels": labels,
            "confusion": confusion.counts(),
            "per_class": labels.labels().map(class).collect::<Map<String, Value>>(),
        }));
    }
    output.line(&format!(
        "{} on {name}: {}, {gold} gold",
        model.name,
        counted(confusion.total(), "tweet")
    ))?;
    if learned > 0 {
        output.line(&format!(
            "The model learned from {} of them, which flatters it.",
            grouped(learned)
        ))?;
    }
    print_scores(output, &confusion, labels)
}

fn print_scores(output: &mut Output, confusion: &Confusion, labels: &LabelSet) -> Result<()> {
    let score = |metric: Metric| {
        Some(vec![metric.name().into(), points(confusion.score(metric)?), metric.meaning().into()])
    };
    output.line("")?;
    output.table("<><", &Metric::ALL.into_iter().filter_map(score).collect::<Vec<_>>())?;

    let names = labels.names().iter().map(String::as_str);
    let heading =
        ["gold \\ predicted"].into_iter().chain(names).chain(["", "precision", "recall", "F1"]);
    let mut rows = vec![heading.map(String::from).collect::<Vec<_>>()];
    for label in labels.labels() {
        let class = confusion.class(label);
        let mut row = vec![labels.name(label).to_owned()];
        row.extend(confusion.counts()[usize::from(label)].iter().map(|&count| grouped(count)));
        row.extend([
            String::new(),
            points(class.precision),
            points(class.recall),
            points(class.f1),
        ]);
        rows.push(row);
    }
    output.line("")?;
    output.table(&format!("<{}", ">".repeat(labels.count() + 4)), &rows)
}
