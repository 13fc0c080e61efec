//! How far each annotator has got, and what their blind sample says of the imported labels.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};

use crate::analysis::query::{QueryContext, both, quoted};
use crate::analysis::sample::Sample;
use crate::analysis::statistics::Errors;
use crate::annotation::Edit;
use crate::base::display::{counted, grouped, points};
use crate::ops::evaluate::Selection;
use crate::report::{Cell, ReportTable, Row};
use crate::workspace::foreign_label_note;

/// One annotator's counts of tweets.
#[derive(Default)]
struct Tally {
    labelled: usize,
    changed: usize,
    blind: usize,
    assigned: usize,
    left: usize,
}

impl Selection {
    pub fn team(&self) -> Result<ReportTable> {
        let (data, corrected) = (self.dataset(), &self.corrected);
        let mut assigned: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (name, rows) in
            self.eval.workspace.assigned_rows(data)?.into_iter().flat_map(|(_, work)| work)
        {
            assigned
                .entry(name)
                .or_default()
                .extend(rows.into_iter().filter(|&row| self.scope.contains(row)));
        }
        let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
        for (name, rows) in &assigned {
            tallies
                .insert(name, Tally { assigned: rows.len(), left: rows.len(), ..Tally::default() });
        }
        for row in self.scope.iter() {
            let gold = data.gold()[row].map(|label| data.labels().name(label));
            for (remark, label) in corrected.ledger.votes(data, row) {
                let tally = tallies.entry(remark.annotator).or_default();
                tally.labelled += 1;
                tally.changed += usize::from(gold.is_some_and(|gold| gold != label));
                tally.blind += usize::from(remark.provenance.blind_answer(remark.value).is_some());
                if assigned.get(remark.annotator).is_some_and(|rows| rows.contains(&row)) {
                    tally.left -= 1;
                }
            }
        }
        let columns = [
            ("annotator", "annotator"),
            ("labelled", "labelled"),
            ("changed", "changed"),
            ("blind", "blind"),
            ("assigned", "assigned"),
            ("left", "left"),
        ];
        let mut table =
            ReportTable::new("team", format!("Work on {}", self.eval.dataset.info.name), &columns);
        for (name, Tally { labelled, changed, blind, assigned, left }) in tallies {
            let counts = [labelled, changed, blind, assigned, left].map(Cell::count);
            let query = (labelled > 0).then(|| both(&self.filter, &format!("by:{}", quoted(name))));
            let row = Row::new([&[Cell::text(name)][..], &counts].concat());
            table.rows.push(query.into_iter().fold(row, Row::opening));
        }
        let count =
            |edit: Edit| self.scope.iter().filter(|&row| corrected.edits[row] == edit).count();
        let [confirmed, changed, disputed] =
            [Edit::Confirmed, Edit::Corrected, Edit::Disputed].map(count);
        let sample = Sample::of(data, &corrected.ledger);
        let facts = json!({
            "confirmed": confirmed, "corrected": changed, "disputed": disputed,
            "disagreement": rate_facts(Some(sample.disagreement).filter(|_| sample.blind > 0), "differ", &sample),
            "label_errors": rate_facts(sample.errors, "wrong", &sample),
        });
        table.facts = facts.as_object().cloned().unwrap_or_default();
        let [confirmed, changed, disputed] = [confirmed, changed, disputed].map(grouped);
        let mut note = format!(
            "{confirmed} confirmed, {changed} corrected and {disputed} disputed. {}",
            describe(&sample)
        );
        let name = &self.eval.dataset.info.name;
        if let Some(foreign) = foreign_label_note(name, data, &corrected.ledger) {
            note += &format!(" {foreign}");
        }
        for unplaced in self.eval.workspace.unplaced(&corrected.ledger)? {
            if unplaced.candidates.contains(name) {
                note += &format!(" {unplaced}");
            }
        }
        Ok(table.noting(note))
    }
}

/// A rate as JSON, with its count under the name `counted`.
fn rate_facts(rate: Option<Errors>, counted: &str, sample: &Sample) -> Value {
    let Some(rate) = rate else { return Value::Null };
    json!({ "rate": rate.rate(), "interval": rate.interval(), "n": rate.tweets, counted: rate.wrong, "passed_over": sample.passed })
}

fn describe(sample: &Sample) -> String {
    if sample.blind == 0 {
        return "Label the random queue blind to see how often you differ from the imported labels.".into();
    }
    let share = |rate: Errors| {
        let [low, high] = rate.interval().map(points);
        format!("{}% (95% interval {low}–{high})", points(rate.rate()))
    };
    let mut note = format!(
        "In a blind random sample of {}, annotators disagree with the imported label on {}.",
        grouped(sample.disagreement.tweets),
        share(sample.disagreement)
    );
    if sample.passed > 0 {
        note += &format!(" It passed over {}.", grouped(sample.passed));
    }
    note + &match sample.errors {
        Some(errors) => format!(
            " By what several annotators or a ruling support, over {}, the imported label is wrong on {}.",
            counted(errors.tweets, "tweet"),
            share(errors)
        ),
        None => " That is no error rate: for one, have a second annotator label the sample, or settle each disagreement.".into(),
    }
}
