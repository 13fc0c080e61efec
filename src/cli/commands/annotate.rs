//! The commands that edit tweets: `label`, `relabel`, `tag`, `note`, `fix`, `settle`, `undo` and `redo`.

use anyhow::{Context as _, Result, bail};
use clap::Args;
use serde_json::json;

use crate::analysis::TextAttribute;
use crate::annotation::{Action, AnnotationKind, Ledger, OFF, ON, Step};
use crate::base::display::counted;
use crate::cli::Context;
use crate::cli::output::tell;
use crate::cli::shared_arguments::{DatasetArgs, Layout};
use crate::model::STARTER;
use crate::ops;
use crate::ops::review::{CorrectionRequest, find_words};
use crate::text::Overrides;
use crate::workspace::OpenDataset;

/// The arguments that name one tweet.
#[derive(Args)]
pub struct Tweet {
    pub dataset: String,
    /// The tweet's id, or its key where the id names several rows
    pub id: String,
}

/// The arguments of `label` and `settle`.
#[derive(Args)]
pub struct Labelling {
    #[command(flatten)]
    pub tweet: Tweet,
    #[arg(allow_negative_numbers = true)]
    pub label: String,
}

/// The arguments of `fix`.
#[derive(Args)]
pub struct Fix {
    #[command(flatten)]
    pub tweet: Tweet,
    #[command(flatten)]
    pub request: CorrectionArgs,
    /// In every tweet that has these words
    #[arg(long)]
    pub everywhere: bool,
}

/// The options of `fix`, one for each kind of correction.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct CorrectionArgs {
    /// These words, which may have others between them, are one expression
    #[arg(long, value_name = "WORDS")]
    pub mwe: Option<String>,
    /// These words are no expression
    #[arg(long, value_name = "WORDS")]
    pub no_mwe: Option<String>,
    /// A word has this WordNet sense key
    #[arg(long, value_name = "WORD=KEY")]
    pub sense: Option<String>,
    /// A word has this standard spelling
    #[arg(long, value_name = "WORD=SPELLING")]
    pub spelling: Option<String>,
}

/// Records a step about one tweet, and says so.
fn save(
    context: &mut Context,
    Tweet { dataset, id }: Tweet,
    step: impl FnOnce(&OpenDataset, usize, &Ledger) -> Result<Step>,
) -> Result<()> {
    let dataset = context.workspace.dataset(&dataset)?;
    let event = ops::review::annotate(&context.workspace, &dataset, &id, |row, ledger| {
        step(&dataset, row, ledger)
    })?;
    let (change, annotator) = (&event.change, &event.annotator.name);
    let mut saved =
        json!({ "id": id, "key": change.tweet, "annotator": annotator, "event": event.id });
    match &change.kind {
        AnnotationKind::Tag(tag) => {
            (saved["tag"], saved["on"]) =
                (json!(tag), json!(change.value.as_ref().map(|state| state == ON)))
        }
        kind => saved[if kind.is_label() { "label" } else { "value" }] = json!(change.value),
    }
    context.output.either(&saved, &format!("Saved by {annotator} for {id}: {}", event.summary()))
}

pub fn label(context: &mut Context, Labelling { tweet, label }: Labelling) -> Result<()> {
    save(context, tweet, |dataset, row, _| {
        let labels = dataset.data.labels();
        Ok(dataset.say(row, AnnotationKind::Label, Some(labels.name(labels.parse(&label)?))))
    })
}

pub fn settle(context: &mut Context, Labelling { tweet, label }: Labelling) -> Result<()> {
    let workspace = context.workspace.clone();
    save(context, tweet, |dataset, row, ledger| {
        ops::review::check_nothing_is_hidden(&workspace, dataset, false)?;
        Ok(dataset.adjudication(row, dataset.data.labels().parse(&label)?, ledger))
    })
}

pub fn tag(context: &mut Context, tweet: Tweet, tag: &str, state: Option<bool>) -> Result<()> {
    let state = state.map(|is_on| if is_on { ON } else { OFF });
    save(context, tweet, |dataset, row, _| {
        Ok(dataset.say(row, AnnotationKind::Tag(TextAttribute::tag_name(tag)?), state))
    })
}

pub fn note(context: &mut Context, tweet: Tweet, note: &str) -> Result<()> {
    save(context, tweet, |dataset, row, _| dataset.note(row, note))
}

pub fn fix(context: &mut Context, Fix { tweet, request, everywhere }: Fix) -> Result<()> {
    let (workspace, whole) = (context.workspace.clone(), context.workspace.ledger()?);
    save(context, tweet, |dataset, row, ledger| {
        let model = workspace.fixed_model(STARTER, &whole.fixes(dataset.data.keyed_texts()))?;
        let pipeline = &model.model.language().pipeline;
        let doc = pipeline.analyse(dataset.data.text(row), &Overrides::default());
        let pair = |pair: &str| {
            let (word, value) =
                pair.split_once('=').with_context(|| format!("write '{pair}' as WORD=…"))?;
            anyhow::Ok((find_words(&doc, word)?.first(), value.to_owned()))
        };
        let request = match request {
            CorrectionArgs { mwe: Some(words), .. } => {
                CorrectionRequest::Expression(find_words(&doc, &words)?, true)
            }
            CorrectionArgs { no_mwe: Some(words), .. } => {
                CorrectionRequest::Expression(find_words(&doc, &words)?, false)
            }
            CorrectionArgs { sense: Some(sense), .. } => {
                pair(&sense).map(|(token, key)| CorrectionRequest::Sense(token, key))?
            }
            CorrectionArgs { spelling, .. } => pair(&spelling.unwrap_or_default())
                .map(|(token, word)| CorrectionRequest::Spelling(token, word))?,
        };
        dataset.fix((row, &request, everywhere), pipeline, ledger)
    })
}

pub fn relabel(
    context: &mut Context,
    (dataset_args, model): (&DatasetArgs, &str),
    label: &str,
    is_sure: bool,
) -> Result<()> {
    let selection = match model {
        STARTER => context.selection_of_labels(dataset_args)?,
        other => context.selection(dataset_args, other)?,
    };
    let (step, mut table) = selection.relabelling(selection.eval.labels().parse(label)?);
    let count = step.changes.len();
    if is_sure && count > 0 {
        context.workspace.annotations()?.record(step)?;
    }
    table.facts.insert("saved".into(), (is_sure && count > 0).into());
    context.output.table(&table, Layout::Text)?;
    context.output.flush()?;
    tell(&match (count, is_sure) {
        (0, _) => "There is nothing to change.".into(),
        (_, true) => {
            format!("Saved {}; `misread undo` takes them all back.", counted(count, "label"))
        }
        (_, false) => "Nothing has changed yet; add --yes to do it.".into(),
    });
    Ok(())
}

pub fn retrace(context: &mut Context, action: Action) -> Result<()> {
    let (workspace, verb) = (&context.workspace, format!("{action:?}").to_lowercase());
    let event =
        workspace.root().exists().then(|| workspace.annotations()?.retrace(action)).transpose()?;
    let Some(event) = event.flatten() else {
        bail!("{} has nothing to {verb}", workspace.annotator())
    };
    let count = event.changes().count();
    let what =
        if count == 1 { format!("now {}", event.summary()) } else { counted(count, "change") };
    let saved = json!({ "dataset": event.dataset, "key": event.change.tweet, "changes": count, "event": event.id });
    context.output.either(&saved, &format!("{action:?}ne in {}: {what}", event.dataset))
}
