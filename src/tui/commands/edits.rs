//! Edits of one tweet, and taking edits back.

use std::any::Any;

use crate::analysis::query::QueryContext;
use crate::annotation::{self, AnnotationKind, Edit, Event, ON, Seen, Step};
use crate::base::display::{counted, inert};
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops;
use crate::ops::explain::Near;
use crate::ops::review::FLAGGED;
use crate::tui::context::Context;
use crate::tui::context::requests::{Change, deliver};
use crate::tui::dialogs;
use crate::tui::dialogs::notice::Notice;
use crate::tui::dialogs::picker::{item, perform};
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::Focus;

/// Returns the selected row, and tells the user if there is none.
pub fn require_row(context: &mut Context, row: Option<usize>) -> Option<usize> {
    let row = row.filter(|_| context.snapshot.is_some());
    if row.is_none() {
        context.tell("Select a tweet on the Tweets or the Review screen first.");
    }
    row
}

/// Says whether the open dataset has such a label, and tells the user if it has too few.
pub fn check_label(context: &mut Context, label: Label) -> bool {
    let Some(snapshot) = &context.snapshot else { return false };
    let labels = snapshot.eval.labels();
    let exists = usize::from(label) < labels.count();
    if !exists {
        context.tell(format!("There are only {} labels: {labels}.", labels.count()));
    }
    exists
}

/// Records a step. Once it is on disk, the footer says "Saved" and then the notice.
pub fn save(context: &mut Context, step: Step, notice: String) {
    context.runtime.writer.edit(
        move |annotations| annotations.record(step),
        move |context, _| {
            context.tell(format!("Saved{notice}. {} undoes it.", keymap::key(Action::Undo)))
        },
    );
    after_edit(context);
}

fn after_edit(context: &mut Context) {
    context.refresh_snapshot();
    context.announce(Change::Edited);
}

/// Labels the selected tweet or, if one is given, a training tweet that is listed beside it.
pub fn label(
    context: &mut Context,
    row: Option<usize>,
    label: Label,
    neighbour: Option<&Neighbour>,
) {
    if context.appearance.is_presenting {
        let key = keymap::key(Action::Present);
        return context.tell(format!("Digits change no label in a presentation; {key} ends it."));
    }
    if !check_label(context, label) {
        return;
    }
    let Some(row) = require_row(context, row) else { return };
    let Some(snapshot) = &context.snapshot else { return };
    let labels = snapshot.eval.labels();
    let eval = &snapshot.eval;
    let new = labels.name(label);
    let name = |label: Label| labels.name(label).to_owned();
    let (dataset, row, seen) = match neighbour {
        Some(other) => {
            let gold = other.label.map(|label| other.near.dataset.data.labels().name(label).into());
            (&other.near.dataset, other.near.row, Seen { gold, ..Seen::default() })
        }
        None => {
            let prediction = eval.prediction(row).map(|(all, at)| name(all.labels()[at]));
            let model = prediction.as_ref().map(|_| eval.model.name.clone());
            (
                &eval.dataset,
                row,
                Seen { gold: snapshot.corrected.labels[row].map(name), prediction, model },
            )
        }
    };
    if dataset.data.labels().find(new).is_none() {
        return context.tell(format!(
            "{} has other labels: {}.",
            dataset.info.name,
            dataset.data.labels()
        ));
    }
    let place =
        (dataset.info.name != eval.dataset.info.name).then(|| format!(" in {}", dataset.info.name));
    let mut others = snapshot.corrected.ledger.labels_of(&dataset.data, row);
    let dissenter = others.find(|other| !other.is_own && other.value != Some(new));
    let what = match (dissenter, &seen.gold) {
        (Some(other), _) => {
            format!("{new}, though {} says {}", other.annotator, other.value.unwrap_or_default())
        }
        (_, Some(old)) if old == new => format!("{new}, confirmed"),
        (_, Some(old)) => format!("{old} → {new}"),
        (_, None) => new.into(),
    };
    drop(others);
    let mut step = dataset.say(row, AnnotationKind::Label, Some(new));
    step.seen = seen;
    save(context, step, format!("{}: {what}", place.unwrap_or_default()));
}

pub fn pick_label(context: &mut Context, focus: &Focus) {
    let Some(row) = require_row(context, focus.row) else { return };
    let Some(snapshot) = &context.snapshot else { return };
    let labels = snapshot.eval.labels();
    let offer = |label: Label| {
        item(labels.name(label), keymap::key(Action::Label(label)), perform(Action::Label(label)))
    };
    let current = snapshot.corrected.labels[row].filter(|_| !focus.hides_labels);
    let current = current.map_or("", |label| labels.name(label)).to_owned();
    context.offer("Label this tweet", labels.labels().map(offer).collect(), &current);
}

/// Flags a tweet, or takes the annotator's own flag off it.
pub fn flag(context: &mut Context, row: Option<usize>) {
    let Some(row) = require_row(context, row) else { return };
    let Some(snapshot) = &context.snapshot else { return };
    let kind = AnnotationKind::Tag(FLAGGED.into());
    let dataset = &snapshot.eval.dataset;
    if snapshot.has_said(row, &kind) {
        return save(context, dataset.say(row, kind, None), ": your flag is off".into());
    }
    let step = dataset.say(row, kind, Some(ON));
    save(context, step, format!(": flagged; tag:{FLAGGED} finds it"));
}

pub fn write_note(context: &mut Context, row: Option<usize>) {
    let Some(row) = require_row(context, row) else { return };
    let Some(snapshot) = &context.snapshot else { return };
    let dataset = snapshot.eval.dataset.clone();
    let old = (snapshot.corrected.ledger.about(dataset.data.key(row)))
        .find(|remark| remark.is_own && *remark.kind == AnnotationKind::Note)
        .and_then(|remark| remark.value)
        .unwrap_or_default()
        .to_owned();
    context.ask(
        "A note on this tweet",
        "Your colleagues will see it.",
        &old.clone(),
        move |context, note| {
            if note != inert(&old).trim() {
                save(context, dataset.note(row, note)?, ": your note".into());
            }
            Ok(())
        },
    );
}

pub fn show_history(context: &mut Context, row: Option<usize>) {
    let Some(row) = require_row(context, row) else { return };
    let Some(eval) = context.eval.clone() else { return };
    let written = context.runtime.writer.ledger();
    let work = move |_: &Progress| {
        written().and_then(|_| ops::review::history(&eval.workspace, &eval.dataset, row))
    };
    context.runtime.queries.start(dialogs::PREPARE, work, |context, table| {
        context.open_dialog(Notice::new(table, None))
    });
}

/// Undoes or redoes a step, and then hands its event to the screen that asked.
pub fn retrace<S: Any>(
    context: &mut Context,
    action: annotation::Action,
    show: fn(&mut S, &mut Context, Event),
) {
    let report = move |screen: &mut S, context: &mut Context, event: Option<Event>| match event {
        Some(event) => show(screen, context, event),
        None => {
            let verb = format!("{action:?}").to_lowercase();
            context.tell(format!("There is nothing to {verb}."));
        }
    };
    context.runtime.writer.edit(move |annotations| annotations.retrace(action), deliver(report));
    after_edit(context);
}

/// Tells what has been undone or redone. If that was about one of `rows` alone, returns its place.
pub fn report_retraced(context: &mut Context, event: &Event, rows: &[usize]) -> Option<usize> {
    let snapshot = context.snapshot.as_ref()?;
    let place = rows.iter().position(|&row| snapshot.dataset().key(row) == event.change.tweet);
    let which =
        if place.is_some() { "this tweet".into() } else { format!("a tweet in {}", event.dataset) };
    let is_bulk = event
        .more
        .iter()
        .any(|change| change.tweet != event.change.tweet && change.kind.is_label());
    let what = match (&event.change.kind, &event.change.value) {
        _ if is_bulk => {
            format!("{} in {}", counted(event.more.len() + 1, "label"), event.dataset)
        }
        (AnnotationKind::Label, Some(label)) => format!("{which} is labelled {label} again"),
        (AnnotationKind::Label, None) => format!("{which} has no label of yours"),
        _ => event.summary(),
    };
    let verb = if event.action == annotation::Action::Undo { "Undone" } else { "Redone" };
    context.tell(format!("{verb}: {what}."));
    place.filter(|_| !is_bulk)
}

/// A training tweet that is like the selected one, with its label as it now stands.
pub struct Neighbour {
    pub near: Near,
    pub label: Option<Label>,
    pub edit: Edit,
}
