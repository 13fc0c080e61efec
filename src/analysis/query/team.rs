//! The terms about who has labelled a tweet, and how.

use anyhow::{Context, Result};

use super::Selector;
use super::fields::pick;
use crate::analysis::RowSet;
use crate::annotation::{AnnotationKind, Verdict};

impl Selector<'_> {
    pub(super) fn annotated(self, state: &str, among: &RowSet) -> RowSet {
        let (data, ledger) = (self.query_context.dataset(), &self.query_context.corrected().ledger);
        let has = |row: usize, kind: AnnotationKind| {
            ledger.annotations_of(data, row).any(|annotation| *annotation.kind == kind)
        };
        among.filtered(|row| match state {
            "split" => ledger.independent_votes(data, row).array_windows().any(|[a, b]| a.1 != b.1),
            "disputed" => ledger.verdict(data, row) == Verdict::Disputed,
            "settled" => matches!(ledger.verdict(data, row), Verdict::Settled(_)),
            "blind" => ledger
                .labels_of(data, row)
                .any(|annotation| annotation.provenance.blind_answer(annotation.value).is_some()),
            "sampled" => ledger
                .labels_of(data, row)
                .any(|annotation| annotation.provenance.sampled.is_some()),
            "noted" => has(row, AnnotationKind::Note),
            _ => has(row, AnnotationKind::Skip) && ledger.verdict(data, row) == Verdict::Unlabelled,
        })
    }

    /// `by:ann`, `by:ann=negative`, `differ:ann+bob` and `queue:random`.
    pub(super) fn by_team(self, field: &str, value: &str, among: &RowSet) -> Result<RowSet> {
        let (data, ledger) = (self.query_context.dataset(), &self.query_context.corrected().ledger);
        let names = ledger.annotators();
        let annotator = |typed: &str| match names.get(typed) {
            Some(&exact) => Ok(exact),
            None => pick(typed, names.iter().copied(), "annotator"),
        };
        let vote = |row: usize, name: &str| {
            let mut votes = ledger.votes(data, row).into_iter();
            votes.find(|(annotation, _)| annotation.annotator == name).map(|(_, label)| label)
        };
        Ok(match (field, value.rsplit_once('=')) {
            ("queue", _) => {
                let queue = Some(pick(value, ledger.queues().iter().copied(), "queue")?);
                among.filtered(|row| {
                    ledger
                        .labels_of(data, row)
                        .any(|annotation| annotation.provenance.queue.as_deref() == queue)
                })
            }
            ("differ", _) => {
                let pair =
                    value.split_once('+').context("name two annotators, as in differ:ann+bob")?;
                let [first, second] = [annotator(pair.0)?, annotator(pair.1)?];
                among.filtered(|row| {
                    let votes = ledger.independent_votes(data, row);
                    let by = |name: &str| {
                        votes.iter().find(|(annotation, _)| annotation.annotator == name)
                    };
                    by(first).zip(by(second)).is_some_and(|(a, b)| a.1 != b.1)
                })
            }
            (_, Some((name, label))) => {
                let (name, label) =
                    (annotator(name)?, Some(data.labels().name(self.label(label)?)));
                among.filtered(|row| vote(row, name) == label)
            }
            (_, None) => {
                annotator(value).map(|name| among.filtered(|row| vote(row, name).is_some()))?
            }
        })
    }
}
