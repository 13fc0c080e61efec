//! `word` and `taggers`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Map, Value, json};

use crate::analysis::concordance::{self, Side};
use crate::analysis::{Occurrence, RowSet};
use crate::base::display::{counted, grouped, inert, keyword_in_context, percent, points};
use crate::cli::Context;
use crate::cli::output::watched;
use crate::cli::shared_arguments::ModelChoice;
use crate::embedding::Neighbour;
use crate::ops;
use crate::ops::explain::{Headword, Meaning};
use crate::text::eval::{self, Score, Spacing, Tally, Task};
use crate::text::{LanguagePack, Overrides};

/// The arguments of `word`.
#[derive(Args)]
pub struct Word {
    /// A word, or an expression in quotation marks
    pub word: String,
    /// Add its labels, its error rate and a concordance from this dataset
    #[arg(long, value_name = "D")]
    pub dataset: Option<String>,
    /// The order of the concordance
    #[arg(long, value_enum, default_value_t)]
    pub sort: Side,
    #[command(flatten)]
    pub choice: ModelChoice,
}

const NEIGHBOURS_SHOWN: usize = 10;
const LINE_WIDTH: usize = 100;

pub fn taggers(context: &mut Context, files: &[PathBuf], model: &str) -> Result<()> {
    let mut scores = if files.is_empty() {
        LanguagePack::built_in().taggers().scores.clone()
    } else {
        Vec::new()
    };
    for path in files {
        let (model, mut tally) = (context.workspace.model(model)?.model, Tally::default());
        for text in eval::read(path, Spacing::Natural)? {
            let pipeline = &model.language().pipeline;
            tally.add(&text, &pipeline.analyse(&text.text, &Overrides::default()));
        }
        let name = path.display().to_string();
        let found: Vec<Score> =
            Task::ALL.into_iter().filter_map(|task| tally.score(task, &name)).collect();
        anyhow::ensure!(!found.is_empty(), "{name} has no annotation to score against");
        scores.extend(found);
    }
    context.output.list(&scores, "<<><", |score| {
        vec![
            score.task.name().into(),
            score.task.measure().into(),
            points(score.value),
            score.data.clone(),
        ]
    })
}

pub fn word(context: &mut Context, arguments: Word) -> Result<()> {
    let Context { workspace, output, device, .. } = context;
    let model = workspace.model(&arguments.choice.model)?;
    let encoder = model.model.language();
    let headword = Headword::typed(&arguments.word, encoder);
    let dataset = arguments.dataset.map(|name| workspace.dataset(&name)).transpose()?;
    if let Some(dataset) = &dataset {
        ops::review::check_nothing_is_hidden(workspace, dataset, true)?;
    }
    let index = dataset
        .as_ref()
        .map(|dataset| {
            watched(|progress| ops::evaluate::index(workspace, &model, dataset, progress))
        })
        .transpose()?;
    let neighbourhoods = headword.neighbourhoods(&model, &workspace.newest_embeddings()?);
    let senses = headword.senses(encoder, index.as_ref());
    let mut report =
        json!({ "word": headword.word, "neighbours": neighbourhoods, "senses": senses });
    let mut text: Vec<String> = Vec::new();
    let listed = |words: &[Neighbour]| match words {
        [] => "no vector".into(),
        _ => words
            .iter()
            .take(NEIGHBOURS_SHOWN)
            .map(|near| &*near.word)
            .collect::<Vec<_>>()
            .join(", "),
    };
    text.extend(
        neighbourhoods.iter().map(|found| format!("{}: {}", found.embedding, listed(&found.words))),
    );
    text.push(String::new());
    text.extend(senses.iter().map(|sense| {
        let uses = index
            .as_ref()
            .map(|_| format!(" ({})", counted(sense.tweets, "tweet")))
            .unwrap_or_default();
        match &sense.meaning {
            Meaning::AdaGram { neighbours, .. } => {
                format!("{}{uses}: like {}", sense.name, listed(neighbours))
            }
            Meaning::WordNet { sense: wordnet, .. } => {
                format!("{}{uses}: {}", sense.name, wordnet.gloss)
            }
        }
    }));
    if let Some((dataset, index)) = dataset.as_ref().zip(index.as_ref()) {
        let (data, labels, mut lines) =
            (&dataset.data, dataset.data.labels(), headword.occurrences(index));
        concordance::sort(&mut lines, arguments.sort, data);
        let rows = RowSet::of(data.rows().len(), lines.iter().map(|line| line.row));
        let counts = labels.tally(rows.iter().map(|row| data.gold()[row]));
        let shares = labels
            .names()
            .iter()
            .zip(&counts)
            .map(|(name, &count)| format!("{} {name}", grouped(count)));
        text.extend([
            String::new(),
            format!(
                "{}: {}",
                counted(rows.count(), "tweet"),
                shares.collect::<Vec<_>>().join(", ")
            ),
        ]);
        report["tweets"] = json!(rows.count());
        report["labels"] = labels
            .names()
            .iter()
            .cloned()
            .zip(counts.into_iter().map(Value::from))
            .collect::<Map<_, _>>()
            .into();
        if let Some(map) = workspace.label_map(model.model.labels(), labels) {
            let outcome = watched(|progress| {
                ops::evaluate::outcome(workspace, &model, dataset, Some(map), device, progress)
            })?;
            let confusion = outcome.evaluate(labels, data.gold(), rows.iter()).confusion;
            report["wrong"] = json!(confusion.wrong());
            text.push(format!(
                "{} gets {} of them wrong",
                model.name,
                percent(confusion.wrong(), confusion.total())
            ));
        }
        let parts = |line: &Occurrence| {
            let (text, bytes) = (data.text(line.row), line.bytes.clone());
            json!({ "id": data.id(line.row), "left": text[..bytes.start], "match": text[bytes.clone()], "right": text[bytes.end..] })
        };
        report["concordance"] = lines.iter().map(parts).collect();
        text.extend(lines.iter().map(|line| {
            keyword_in_context(data.text(line.row), line.bytes.clone(), LINE_WIDTH, |part| {
                inert(part).into()
            })
            .concat()
        }));
    }
    if output.wants_json {
        output.json(&report)
    } else {
        text.iter().try_for_each(|line| output.line(line))
    }
}
