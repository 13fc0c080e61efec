//! `explain`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;

use super::why::{Inquiry, WhyReport};
use crate::cli::Context;
use crate::cli::output::{Output, watched};
use crate::cli::shared_arguments::{ColumnChoice, ModelChoice};
use crate::corpus::{LabelSet, MAX_TEXT_LENGTH, Record};
use crate::model::{
    Device, ExplainedMwe, ExplainedToken, Explanation, InducedSense, Method, TokenUse,
};
use crate::ops;
use crate::ops::evaluate::in_batches;
use crate::ops::explain::named_overrides;
use crate::ops::export::LabelProbabilities;
use crate::text::{Negation, Tag, TokenKind, WordSense};

/// The arguments of `explain`.
#[derive(Args)]
pub struct Explain {
    /// The tweet; put -- before one that starts with a dash
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    pub text: Option<String>,
    /// Explain each row of a file instead; - is standard input
    #[arg(long)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub choice: ModelChoice,
    /// Add the n-grams that fired, the channels, the nearest training tweets and the edits that flip it
    #[arg(long)]
    pub why: bool,
    /// Say why it is not this label [default: the row's own, else the runner-up]
    #[arg(long, value_name = "LABEL")]
    pub against: Option<String>,
    /// What if the workspace's corrected expressions, senses and spellings applied
    #[arg(long)]
    pub fixed: bool,
    /// What if a word had this WordNet sense key, or AdaGram sense number
    #[arg(long, value_name = "WORD=SENSE", conflicts_with = "file")]
    pub sense: Vec<String>,
    /// What if these words were an expression
    #[arg(long, value_name = "WORDS", conflicts_with = "file")]
    pub mwe: Vec<String>,
    /// What if these words were no expression
    #[arg(long, value_name = "WORDS", conflicts_with = "file")]
    pub no_mwe: Vec<String>,
    #[command(flatten)]
    pub columns: ColumnChoice,
}

#[derive(Serialize)]
struct Report<'a> {
    id: &'a str,
    text: &'a str,
    label: &'a str,
    probs: LabelProbabilities<'a>,
    /// The predicted label's logit, and the part of it that is owed to no token.
    logit: f32,
    bias: f32,
    tokens: Vec<TokenReport<'a>>,
    mwes: &'a [ExplainedMwe],
    method: Method,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<WhyReport>,
}

#[derive(Serialize)]
struct TokenReport<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    kind: TokenKind,
    normalized: &'a str,
    /// A hashtag's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<&'a str>,
    lemma: &'a str,
    part_of_speech: Tag,
    negation: Negation,
    unknown: bool,
    read_as: TokenUse,
    attribution: f32,
    sense_key: Option<&'a str>,
    sense: Option<&'a WordSense>,
    adagram: Option<&'a InducedSense>,
}

pub fn explain(context: &mut Context, arguments: Explain) -> Result<()> {
    let source = arguments.file.map(|path| context.source(&path, arguments.columns)).transpose()?;
    let (workspace, output) = (&context.workspace, &mut context.output);
    let fixes = match arguments.fixed {
        true => {
            let datasets =
                workspace.datasets()?.into_iter().map(|info| workspace.dataset(&info.name));
            let datasets = datasets.collect::<Result<Vec<_>>>()?;
            workspace
                .ledger()?
                .fixes(datasets.iter().flat_map(|dataset| dataset.data.keyed_texts()))
        }
        false => Default::default(),
    };
    let model = workspace.fixed_model(&arguments.choice.model, &fixes)?;
    let (classifier, labels) = (model.model.classifier(), model.model.labels());
    // A file of predictions refuses, and says why.
    classifier.predict(&[], &Device::Cpu)?;
    let text = arguments.text.unwrap_or_default();
    ensure!(
        text.len() <= MAX_TEXT_LENGTH,
        "the text is over 64 kB long; give one tweet, or use --file"
    );
    let overrides = named_overrides(
        &text,
        &model.model,
        &arguments.sense,
        [&arguments.mwe, &arguments.no_mwe],
    )?;
    let against = arguments.against.map(|label| labels.parse(&label)).transpose()?;
    let inquire = || {
        let training =
            watched(|progress| ops::explain::training_sets(workspace, &model, progress))?;
        anyhow::Ok(Inquiry { model: &model, training, ledger: workspace.ledger()? })
    };
    let inquiry = (arguments.why || against.is_some()).then(inquire).transpose()?;
    let mut explain_all = |records: &[Record]| {
        let explain = |record: &Record| {
            let explanation = model.model.explain(&record.text, &overrides)?;
            let wanted = against.or(record.label.as_deref().and_then(|label| labels.find(label)));
            let reasons = inquiry
                .as_ref()
                .map(|inquiry| inquiry.reasons((&record.text, &overrides), &explanation, wanted));
            Ok((reasons.transpose()?, explanation))
        };
        for (record, (reasons, explanation)) in
            records.iter().zip(records.par_iter().map(explain).collect::<Result<Vec<_>>>()?)
        {
            if output.wants_json {
                output.json(&Report { why: reasons, ..report(record, &explanation, labels) })?;
            } else {
                print(output, &record.text, &explanation, labels)?;
                reasons.iter().try_for_each(|reasons| {
                    reasons.print(output, labels.name(explanation.label))
                })?;
            }
        }
        output.flush()
    };
    if let Some(source) = source {
        return in_batches(&source, explain_all);
    }
    explain_all(&[Record { id: "1".into(), text, ..Record::default() }])
}

fn report<'a>(
    record: &'a Record,
    explanation: &'a Explanation,
    labels: &'a LabelSet,
) -> Report<'a> {
    let (text, predicted) = (record.text.as_str(), usize::from(explanation.label));
    let (mut byte, mut code_point) = (0, 0);
    let mut code_point_at = |next: usize| {
        code_point += text[std::mem::replace(&mut byte, next)..next].chars().count();
        code_point
    };
    let token = |token: &'a ExplainedToken| TokenReport {
        text: &text[token.range.clone()],
        start: code_point_at(token.range.start),
        end: code_point_at(token.range.end),
        kind: token.kind,
        normalized: &token.normalized,
        words: token.respelling.as_deref().filter(|_| token.kind == TokenKind::Hashtag),
        lemma: &token.lemma,
        part_of_speech: token.tag,
        negation: token.negation,
        unknown: token.is_unknown,
        read_as: token.usage,
        attribution: token.attributions[predicted],
        sense_key: token.wordnet_sense.as_ref().map(|(_, sense)| sense.key.as_str()),
        sense: token.wordnet_sense.as_ref().map(|(_, sense)| sense),
        adagram: token.induced_sense.as_ref(),
    };
    let logit = explanation.logits[predicted];
    Report {
        id: &record.id,
        text,
        label: labels.name(explanation.label),
        probs: LabelProbabilities(labels, &explanation.probabilities),
        logit,
        bias: logit - explanation.attribution(0..explanation.tokens.len(), explanation.label),
        tokens: explanation.tokens.iter().map(token).collect(),
        mwes: &explanation.mwes,
        method: explanation.method,
        why: None,
    }
}

fn print(
    output: &mut Output,
    text: &str,
    explanation: &Explanation,
    labels: &LabelSet,
) -> Result<()> {
    let predicted = labels.name(explanation.label);
    let probabilities = labels
        .names()
        .iter()
        .zip(&explanation.probabilities)
        .map(|(name, p)| format!("{name} {p:.2}"));
    output.line(text)?;
    output.line(&format!(
        "Predicted {predicted} ({})",
        probabilities.collect::<Vec<_>>().join(", ")
    ))?;
    let mut rows = vec![vec![String::new(), format!("for {predicted}"), "notes".into()]];
    for phrase in explanation.phrases() {
        let notes = explanation.notes(phrase).into_iter();
        let gloss = explanation
            .wordnet_senses(phrase)
            .map(|sense| format!("{} “{}”", sense.key, sense.gloss));
        rows.push(vec![
            explanation.typed(phrase, text),
            format!("{:+.2}", explanation.attribution(phrase.iter(), explanation.label)),
            notes.chain(gloss).collect::<Vec<_>>().join("; "),
        ]);
    }
    output.columns("<><", &rows)?;
    output.line("")
}
