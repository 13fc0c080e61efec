//! The commands that edit tweets: `label`, `relabel`, `tag`, `note`, `fix`, `settle`, `undo` and `redo`.

use anyhow::{Context as _, Result, bail};
use serde_json::json;

use super::Context;
use super::analysis_arguments::{Layout, Selection};
use super::output::tell;
use super::team_arguments::{Fix, FixWish, Labelling, Tweet};
use crate::analysis::Trait;
use crate::annotation::{Action, Aspect, Ledger, OFF, ON, Step};
use crate::base::display::counted;
use crate::model::STARTER;
use crate::text::Overrides;
use crate::workspace::{OpenDataset, Wish, find_words};

/// Records a step about one tweet, and says so.
fn save(
    context: &mut Context,
    Tweet { dataset, id }: Tweet,
    step: impl FnOnce(&OpenDataset, usize, &Ledger) -> Result<Step>,
) -> Result<()> {
    let dataset = context.workspace.dataset(&dataset)?;
    let event =
        context.workspace.annotate(&dataset, &id, |row, ledger| step(&dataset, row, ledger))?;
    let (change, annotator) = (&event.change, &event.annotator.name);
    let mut saved =
        json!({ "id": id, "key": change.tweet, "annotator": annotator, "event": event.id });
    match &change.aspect {
        Aspect::Tag(tag) => {
            (saved["tag"], saved["on"]) =
                (json!(tag), json!(change.value.as_ref().map(|state| state == ON)))
        }
        aspect => saved[if aspect.is_label() { "label" } else { "value" }] = json!(change.value),
    }
    context.output.either(&saved, &format!("Saved by {annotator} for {id}: {}", event.summary()))
}

pub fn label(context: &mut Context, Labelling { tweet, label }: Labelling) -> Result<()> {
    save(context, tweet, |dataset, row, _| {
        let labels = dataset.data.labels();
        Ok(dataset.say(row, Aspect::Label, Some(labels.name(labels.parse(&label)?))))
    })
}

pub fn settle(context: &mut Context, Labelling { tweet, label }: Labelling) -> Result<()> {
    save(context, tweet, |dataset, row, ledger| {
        Ok(dataset.ruling(row, dataset.data.labels().parse(&label)?, ledger))
    })
}

pub fn tag(context: &mut Context, tweet: Tweet, tag: &str, state: Option<bool>) -> Result<()> {
    let state = state.map(|is_on| if is_on { ON } else { OFF });
    save(context, tweet, |dataset, row, _| {
        Ok(dataset.say(row, Aspect::Tag(Trait::tag_name(tag)?), state))
    })
}

pub fn note(context: &mut Context, tweet: Tweet, note: &str) -> Result<()> {
    save(context, tweet, |dataset, row, _| dataset.note(row, note))
}

pub fn fix(context: &mut Context, Fix { tweet, wish, everywhere }: Fix) -> Result<()> {
    let (workspace, whole) = (context.workspace.clone(), context.workspace.ledger()?);
    save(context, tweet, |dataset, row, ledger| {
        let model = workspace.fixed_model(STARTER, &whole.fixes(dataset.data.keyed_texts()))?;
        let pipeline = &model.model.classifier().encoder().pipeline;
        let reading = pipeline.analyse(dataset.data.text(row), &Overrides::default());
        let pair = |pair: &str| {
            let (word, value) =
                pair.split_once('=').with_context(|| format!("write '{pair}' as WORD=…"))?;
            anyhow::Ok((find_words(&reading, word)?.first(), value.to_owned()))
        };
        let wish = match wish {
            FixWish { mwe: Some(words), .. } => {
                Wish::Expression(find_words(&reading, &words)?, true)
            }
            FixWish { no_mwe: Some(words), .. } => {
                Wish::Expression(find_words(&reading, &words)?, false)
            }
            FixWish { sense: Some(sense), .. } => {
                pair(&sense).map(|(token, key)| Wish::Sense(token, key))?
            }
            FixWish { spelling, .. } => pair(&spelling.unwrap_or_default())
                .map(|(token, word)| Wish::Spelling(token, word))?,
        };
        dataset.fix((row, &wish, everywhere), pipeline, ledger)
    })
}

pub fn relabel(
    context: &mut Context,
    (selection, model): (&Selection, &str),
    label: &str,
    is_sure: bool,
) -> Result<()> {
    let study = match model {
        STARTER => context.study_of_labels(selection)?,
        other => context.study(selection, other)?,
    };
    let (step, mut sheet) = study.relabelling(study.subject.labels().parse(label)?);
    let count = step.changes.len();
    if is_sure && count > 0 {
        context.workspace.annotations()?.record(step)?;
    }
    sheet.facts.insert("saved".into(), (is_sure && count > 0).into());
    context.output.sheet(&sheet, Layout::Text)?;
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
