//! `predict` and `eval`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::analysis::{Evaluation, Metric};
use crate::base::math::kernel::argmax;
use crate::cli::Context;
use crate::cli::output::{json_line, watched};
use crate::cli::shared_arguments::{ColumnChoice, DatasetArgs, ModelChoice};
use crate::corpus::{Label, LabelSet, Record};
use crate::ops::evaluate::in_batches;
use crate::ops::export::LabelProbabilities;

/// The arguments of `predict`.
#[derive(Args)]
pub struct Predict {
    /// Any file that import reads; - is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub choice: ModelChoice,
    #[command(flatten)]
    pub columns: ColumnChoice,
}

/// The arguments of `eval`.
#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    #[command(flatten)]
    pub choice: ModelChoice,
}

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
    in_batches(&context.source(&arguments.file, arguments.columns)?, |records| {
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
    let selection = context.selection(&arguments.dataset_args, &arguments.choice.model)?;
    let (output, evaluated, labels) =
        (&mut context.output, &selection.eval, selection.eval.labels());
    if !output.wants_json {
        let [scores, matrix] = watched(|progress| selection.scores(progress))?;
        let lines = [scores.plain_text(), vec![String::new()], matrix.plain_table()];
        return lines.iter().flatten().try_for_each(|line| output.line(line));
    }
    let mut json = scores_json(&watched(|progress| selection.evaluate(progress))?, labels);
    json["dataset"] = json!(evaluated.dataset.info.name);
    json["model"] = json!(evaluated.model.name);
    json["gold"] = json!(selection.gold);
    for other in selection.golds().into_iter().filter(|gold| *gold != selection.gold) {
        let evaluation = watched(|progress| selection.against(other).evaluate(progress))?;
        json[other.name()] = scores_json(&evaluation, labels);
    }
    output.json(&json)
}

fn scores_json(evaluation: &Evaluation, labels: &LabelSet) -> Value {
    let Evaluation { confusion, learned } = evaluation;
    let class = |label: Label| (labels.name(label).to_owned(), json!(confusion.class(label)));
    json!({
        "n": confusion.total(),
        "learned_from": learned,
        "accuracy": confusion.score(Metric::Accuracy),
        "macro_f1": confusion.score(Metric::MacroF1),
        "f1_pn": confusion.score(Metric::F1PN),
        "avg_recall": confusion.score(Metric::AverageRecall),
        "macro_mae": confusion.macro_mae(),
        "labels": labels,
        "confusion": confusion.counts(),
        "per_class": labels.labels().map(class).collect::<Map<String, Value>>(),
    })
}
