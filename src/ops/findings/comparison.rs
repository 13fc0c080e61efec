//! What changes from one model to another: in all, in each cell and in each slice.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use crate::analysis::query::{QueryContext, both, for_cell, quoted};
use crate::analysis::slices::Frame;
use crate::analysis::{Comparison, Gold, Metric, RowSet, TextAttribute};
use crate::annotation::Ledger;
use crate::base::display::{counted, grouped, points};
use crate::base::progress::Progress;
use crate::corpus::Role;
use crate::model::Device;
use crate::ops;
use crate::ops::evaluate::Selection;
use crate::report::{Cell, ReportTable, Row};
use crate::workspace::Workspace;

/// With more labels, only the cells that change are listed.
const FEW_LABELS: usize = 5;
const FOUND_SLICES: usize = 10;

/// In brief, on the first dataset that can tell: a development set, else a test set, else any.
pub fn first_comparison(
    workspace: &Workspace,
    models: [&str; 2],
    ledger: &Ledger,
    device: &Device,
    progress: &Progress,
) -> Result<Option<ReportTable>> {
    let (old, new) = (workspace.model(models[0])?, Arc::new(workspace.model(models[1])?));
    let mut datasets = workspace.datasets()?;
    datasets.retain(|info| {
        info.role != Role::Distant
            && [&old, &*new].iter().all(|own| own.model.labels().same_as(&info.labels))
    });
    datasets.sort_by_key(|info| {
        (info.role != Role::Dev, Reverse(info.rows * usize::from(info.role != Role::Train)))
    });
    for info in datasets {
        let eval = ops::evaluate::eval_context(
            workspace,
            workspace.open_dataset(info)?.into(),
            new.clone(),
            None,
            device,
        );
        let selection = Selection::new(eval, ledger, Gold::Original)?;
        let comparison = selection.compare(models, progress)?;
        if comparison.fair.count() > 0 {
            return selection.summary(models, &comparison, progress).map(Some);
        }
    }
    Ok(None)
}

/// The two scores, the verdict with its evidence, and the tweets that it rests on.
fn describe(comparison: &Comparison) -> String {
    let [old, new] = comparison.confusions.each_ref().map(|confusion| points(confusion.headline()));
    let unseen = match comparison.left_out {
        0 => String::new(),
        left_out => format!(" that neither learned from ({} left out)", grouped(left_out)),
    };
    format!(
        "{old} → {new}: {} ({}), on {}{unseen}",
        comparison.verdict(),
        comparison.evidence(),
        counted(comparison.fair.count(), "tweet")
    )
}

impl Selection {
    pub fn compare(&self, models: [&str; 2], progress: &Progress) -> Result<Comparison> {
        let [old, new] =
            [self.outcome(Some(models[0]), progress)?, self.outcome(Some(models[1]), progress)?];
        Ok(Comparison::new(self.dataset().labels(), self.gold(), &self.scope, [&old, &new]))
    }

    /// The note and facts of a comparison by the gold in use, with no rows. Where the two golds
    /// differ, the note gives both verdicts, with the original first.
    fn summary(
        &self,
        models @ [old, new]: [&str; 2],
        comparison: &Comparison,
        progress: &Progress,
    ) -> Result<ReportTable> {
        let columns = [
            ("part", "errors in"),
            ("tweets", "tweets"),
            ("before", old),
            ("after", new),
            ("change", "change"),
        ];
        let mut table = ReportTable::new("comparison", format!("From {old} to {new}"), &columns);
        table.facts = self.comparison_facts(models, comparison);
        let metric = Metric::headline(self.dataset().labels()).name();
        table.note = format!("{metric} {}.", describe(comparison));
        let Some(other_gold) = self.golds().into_iter().find(|gold| *gold != self.gold) else {
            return Ok(table);
        };
        let other_selection = self.against(other_gold);
        let other = other_selection.compare(models, progress)?;
        if other.fair.count() == 0 {
            return Ok(table);
        }
        let other_facts = other_selection.comparison_facts(models, &other);
        table.facts.insert(other_gold.name().into(), other_facts.into());
        let [original, corrected] = match self.gold {
            Gold::Original => [comparison, &other].map(describe),
            Gold::Corrected => [&other, comparison].map(describe),
        };
        Ok(table.noting(format!("{metric} {original}. By the corrected gold, {corrected}.")))
    }

    fn comparison_facts(&self, models: [&str; 2], comparison: &Comparison) -> Map<String, Value> {
        let Comparison { fair, left_out, confusions, fixed, broken, .. } = comparison;
        let labels = self.dataset().labels();
        let scores = confusions.each_ref().map(|confusion| confusion.headline());
        let metric = Metric::headline(labels).name();
        let facts = json!({
            "dataset": self.eval.dataset.info.name, "models": models, "gold": self.gold, "n": fair.count(),
            "left_out": left_out, "metric": metric, "scores": scores, "difference": comparison.difference(),
            "interval": comparison.interval, "significant": comparison.is_significant(), "verdict": comparison.verdict(),
            "fixed": fixed, "broken": broken, "mcnemar_p": comparison.p_value, "labels": labels,
            "confusions": confusions.each_ref().map(|confusion| confusion.counts()),
        });
        facts.as_object().cloned().unwrap_or_default()
    }

    pub fn comparison(
        &self,
        models @ [old, new]: [&str; 2],
        progress: &Progress,
    ) -> Result<ReportTable> {
        let (comparison, labels) = (self.compare(models, progress)?, self.dataset().labels());
        let Comparison { fair, left_out, confusions, fixed, broken, .. } = &comparison;
        ensure!(
            fair.count() > 0,
            "{} has no labelled tweet that neither model learned from; choose a test set",
            self.eval.dataset.info.name
        );
        let mut table = self.summary(models, &comparison, progress)?;
        if self.golds().len() > 1 {
            table.note += &format!(" The rows are by the {} gold.", self.gold.name());
        }
        let filter = if *left_out > 0 {
            both(&self.filter, &format!("-seen@{old} -seen@{new}"))
        } else {
            self.filter.clone()
        };
        let mut add =
            |name: &str, tweets: usize, [before, after]: [usize; 2], query: &str, remark: &str| {
                let change = after as isize - before as isize;
                let sign = if change == 0 {
                    ""
                } else if change < 0 {
                    "−"
                } else {
                    "+"
                };
                let change = Cell::Number(
                    format!("{sign}{}", grouped(change.unsigned_abs())),
                    change.into(),
                );
                let cells = [
                    Cell::text(name),
                    Cell::count(tweets),
                    Cell::count(before),
                    Cell::count(after),
                    change,
                ];
                table.rows.push(Row {
                    remark: remark.into(),
                    ..Row::new(cells).opening(both(&filter, query))
                });
            };
        let [mended, spoiled] =
            [format!("wrong@{old} right@{new}"), format!("right@{old} wrong@{new}")];
        add("fixed tweets", *fixed, [*fixed, 0], &mended, &format!("Only {new} gets these right."));
        add(
            "broken tweets",
            *broken,
            [0, *broken],
            &spoiled,
            &format!("Only {old} gets these right."),
        );
        for (gold, predicted) in
            labels.labels().flat_map(|gold| labels.labels().map(move |predicted| (gold, predicted)))
        {
            let counts =
                confusions.each_ref().map(|confusion| confusion.count(Some(gold), Some(predicted)));
            if gold != predicted && (labels.count() <= FEW_LABELS || counts[0] != counts[1]) {
                let [was, is] =
                    models.map(|model| format!("pred:{}@{model}", quoted(labels.name(predicted))));
                let query = both(
                    &for_cell(Some(gold), None, labels),
                    &format!("{was} -{is} or {is} -{was}"),
                );
                let name = format!("{} taken for {}", labels.name(gold), labels.name(predicted));
                add(
                    &name,
                    confusions[0].count(Some(gold), None),
                    counts,
                    &query,
                    "It opens the tweets that have entered or left this cell.",
                );
            }
        }
        let wrong = [self.outcome(Some(old), progress)?, self.outcome(Some(new), progress)?]
            .map(|outcome| self.wrong(fair, &outcome));
        for (name, query, rows) in self.slices_to_compare(fair, &wrong, progress)? {
            let query = both(&query, &format!("{mended} or {spoiled}"));
            add(
                &name,
                rows.shared(fair),
                wrong.each_ref().map(|wrong| rows.shared(wrong)),
                &query,
                "It opens those of its tweets that were fixed or broken.",
            );
        }
        Ok(table)
    }

    /// The causes, the saved slices, and the worst for the two together: those that were picked for
    /// one model's errors would seem to mend under any other.
    fn slices_to_compare(
        &self,
        fair: &RowSet,
        wrong: &[RowSet; 2],
        progress: &Progress,
    ) -> Result<Vec<(String, String, RowSet)>> {
        let frame = Frame { population: fair.clone(), wrong: wrong[0].or(&wrong[1]) };
        let found = self.discover(&frame, progress)?.0.into_iter();
        let is_cause = |query: &str| {
            TextAttribute::causes().any(|cause| query.strip_prefix("has:") == Some(cause.name()))
        };
        let found = found.filter(|slice| !is_cause(&slice.query)).take(FOUND_SLICES);
        let causes = TextAttribute::causes()
            .map(|cause| (cause.title().into(), format!("has:{}", cause.name())));
        let saved = self.saved.keys().map(|name| (name.clone(), format!("slice:{name}")));
        let all = causes.chain(saved).chain(found.map(|slice| (slice.query.clone(), slice.query)));
        let selected = all.filter_map(|(name, query): (String, String)| {
            Some((name, self.select(&query, progress).ok()?, query))
        });
        let selected = selected.map(|(name, rows, query)| (name, query, rows)).collect();
        progress.check().map(|()| selected)
    }
}
