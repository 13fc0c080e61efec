//! Edits of one tweet or of many, and a tweet's history.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::analysis::query::QueryContext;
use crate::annotation::{
    Action, AnnotationKind, Annotations, Event, Ledger, Provenance, Step, shown_names,
};
use crate::base::display::{counted, grouped};
use crate::corpus::{Label, MAX_TEXT_LENGTH};
use crate::ops::evaluate::Selection;
use crate::report::{Cell, ReportTable, Row};
use crate::workspace::{OpenDataset, Workspace};

/// The tag that the flag key sets.
pub const FLAGGED: &str = "flagged";
const EXAMPLES: usize = 3;

impl OpenDataset {
    pub fn step(&self) -> Step {
        Step::new(&self.info.name, &self.data)
    }

    pub fn say(&self, row: usize, kind: AnnotationKind, value: Option<&str>) -> Step {
        self.step().with(self.data.key(row), kind, value)
    }

    /// An empty note withdraws the one that there was.
    pub fn note(&self, row: usize, note: &str) -> Result<Step> {
        ensure!(note.len() <= MAX_TEXT_LENGTH, "a note may be up to 64 kB long");
        Ok(self.say(row, AnnotationKind::Note, Some(note.trim()).filter(|note| !note.is_empty())))
    }

    /// It weighs the labels that `ledger` has, and no later ones.
    pub fn adjudication(&self, row: usize, label: Label, ledger: &Ledger) -> Step {
        let weighed = ledger.labels_of(&self.data, row).map(|remark| remark.event).collect();
        let mut step =
            self.say(row, AnnotationKind::Adjudication, Some(self.data.labels().name(label)));
        step.provenance = Provenance {
            weighed,
            queue: Some(crate::analysis::queues::Queue::Disputed.name().into()),
            ..Provenance::default()
        };
        step
    }
}

/// Records a step about the one row that `id` names. The ledger may know of no other row.
pub fn annotate(
    workspace: &Workspace,
    dataset: &OpenDataset,
    id: &str,
    step: impl FnOnce(usize, &Ledger) -> Result<Step>,
) -> Result<Event> {
    let row = dataset.data.find(id)?;
    let mut annotations = Annotations::open(&workspace.location(), Some(dataset.data.key(row)))?;
    annotations.record(step(row, annotations.ledger())?)
}

pub fn history(workspace: &Workspace, dataset: &OpenDataset, row: usize) -> Result<ReportTable> {
    let (data, columns) = (
        &dataset.data,
        [("time", "when (UTC)"), ("annotator", "who"), ("what", "what"), ("how", "how")],
    );
    let imported = data.gold()[row]
        .map_or("with no label".into(), |label| format!("as {}", data.labels().name(label)));
    let mut table = ReportTable::new("history", format!("History of {}", data.id(row)), &columns);
    let events =
        workspace.journals().history(data.key(row), &data.question, &workspace.aliases()?)?;
    let names = shown_names(events.iter().map(|(event, _)| &event.annotator));
    for (event, size) in &events {
        let (what, provenance) = (event.summary(), &event.change.provenance);
        let ways = [
            (event.action != Action::Label).then(|| format!("{:?}", event.action).to_lowercase()),
            provenance.queue.clone().filter(|_| event.action == Action::Label),
            provenance.blind.then(|| "blind".into()),
            (*size > 1).then(|| format!("1 of {}", grouped(*size))),
            event.change.recovers.map(|_| "recovered".into()),
        ];
        let cells = [
            event.time.strftime("%Y-%m-%d %H:%M").to_string(),
            names[&event.annotator].clone(),
            what.clone(),
            ways.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ];
        table.rows.push(Row { remark: what, ..Row::new(cells.map(Cell::text)) });
    }
    let since = if table.rows.is_empty() { " Nobody has edited it." } else { "" };
    Ok(table.noting(format!("It was imported {imported}.{since}")))
}

impl Event {
    /// What it did, in a few words.
    pub fn summary(&self) -> String {
        let change = &self.change;
        match (&change.kind, change.previous.as_deref(), change.value.as_deref()) {
            (AnnotationKind::Label, Some(old), Some(new)) if old != new => format!("{old} → {new}"),
            (AnnotationKind::Label, _, Some(label)) => format!("labelled {label}"),
            (AnnotationKind::Adjudication, _, Some(label)) => format!("settled as {label}"),
            (AnnotationKind::Note, _, Some(note)) => format!("note: {note}"),
            (AnnotationKind::Skip, _, Some(_)) => "skipped".into(),
            (AnnotationKind::Tag(tag), _, Some(state)) => format!("tag {tag} {state}"),
            (AnnotationKind::Fix(target), _, Some(value)) => target.describe(value),
            (kind, _, None) => format!("{kind} withdrawn"),
        }
    }
}

impl Selection {
    /// Gives this annotator's label to every tweet of the scope: the step, and what it would do. A
    /// tweet that already has the label gets it too, since their agreeing is an answer like any other.
    pub fn relabelling(&self, label: Label) -> (Step, ReportTable) {
        let (data, corrected) = (self.dataset(), &self.corrected);
        let name = data.labels().name(label);
        let is_said = |row: usize| {
            let votes = corrected.ledger.votes(data, row);
            votes.iter().any(|(remark, given)| remark.is_own && *given == name)
        };
        let mut groups: BTreeMap<Option<Label>, Vec<usize>> = BTreeMap::new();
        for row in self.scope.iter().filter(|&row| !is_said(row)) {
            groups.entry(corrected.labels[row]).or_default().push(row);
        }
        let mut step = self.eval.dataset.step();
        step.provenance.queue = Some("bulk".into());
        let rows = || groups.values().flatten().copied();
        step.changes =
            rows().map(|row| (data.key(row), AnnotationKind::Label, Some(name.into()))).collect();
        let columns = [("from", "now"), ("tweets", "tweets"), ("example", "such as")];
        let title = format!("Label {} {name}", counted(step.changes.len(), "tweet"));
        let mut table = ReportTable::new("relabelling", title, &columns);
        for (old, rows) in &groups {
            for (place, &row) in rows.iter().take(EXAMPLES).enumerate() {
                let old = old.map_or("unlabelled", |label| data.labels().name(label));
                let [old, count] = match place {
                    0 => [Cell::text(old), Cell::count(rows.len())],
                    _ => [Cell::text(""), Cell::Number(String::new(), serde_json::Value::Null)],
                };
                let cells = [old, count, Cell::text(data.text(row))];
                table.rows.push(Row { remark: data.text(row).into(), ..Row::new(cells) });
            }
        }
        let is_contested = |&row: &usize| {
            let mut others = corrected.ledger.labels_of(data, row);
            others.any(|other| {
                other.value != Some(name) && !(other.is_own && *other.kind == AnnotationKind::Label)
            })
        };
        let contested = rows().filter(is_contested).count();
        let confirmed = groups.get(&Some(label)).map_or(0, Vec::len);
        let changed = step.changes.len() - confirmed;
        let mut note = format!(
            "It changes {}, and confirms {} as {name}.",
            counted(changed, "label"),
            grouped(confirmed)
        );
        let repeated = self.scope.count() - step.changes.len();
        if repeated > 0 {
            note += &format!(" You have already labelled {} so.", grouped(repeated));
        }
        if contested > 0 {
            note += &format!(
                " {} would be disputed, since a colleague says otherwise.",
                grouped(contested)
            );
        }
        table.facts.extend([
            ("changes".into(), changed.into()),
            ("confirmed".into(), confirmed.into()),
            ("disputed".into(), contested.into()),
        ]);
        (step, table.noting(note))
    }
}
