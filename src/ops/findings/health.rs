//! Repeats and conflicts within a dataset, and its overlap with the others.

use anyhow::Result;

use crate::analysis::RowSet;
use crate::analysis::health::repeated_ids;
use crate::analysis::query::{QueryContext, both};
use crate::base::display::{counted, grouped};
use crate::base::progress::Progress;
use crate::corpus::Role;
use crate::ops::evaluate::{EvalContext, Selection};
use crate::report::{Cell, ReportTable, Row};

impl Selection {
    /// The other datasets' fingerprints are held by `keeper`.
    pub fn health(&self, keeper: &EvalContext, progress: &Progress) -> Result<ReportTable> {
        let (eval, data, gold) = (&self.eval, self.dataset(), self.gold());
        let (own, info) = (eval.copies(None)?, &eval.dataset.info);
        let columns = [
            ("check", "check"),
            ("tweets", "tweets"),
            ("texts", "texts"),
            ("conflicting", "labels differ"),
        ];
        let mut table =
            ReportTable::new("health", format!("Data health of {}", info.name), &columns);
        let mut add =
            |name: &str, query: &str, rows: RowSet, conflicts: Option<&RowSet>, remark: String| {
                let rows = rows.and(&self.scope);
                let conflicts =
                    conflicts.map_or(Cell::none(), |conflicts| Cell::count(rows.shared(conflicts)));
                let cells = [
                    Cell::text(name),
                    Cell::count(rows.count()),
                    Cell::count(own.distinct(&rows)),
                    conflicts,
                ];
                table
                    .rows
                    .push(Row { remark, ..Row::new(cells).opening(both(&self.filter, query)) });
            };
        let conflicts = own.conflicts(gold);
        add(
            "duplicates",
            "is:duplicate",
            own.duplicates(),
            Some(&conflicts),
            "Each copy counts in a score, as in SemEval's own.".into(),
        );
        add(
            "conflicting labels",
            "is:conflict",
            conflicts.clone(),
            Some(&conflicts),
            "No model can get every copy of these right.".into(),
        );
        add(
            "repeated ids",
            "is:repeated-id",
            repeated_ids(data),
            Some(&conflicts),
            "Use a tweet's key to tell such rows apart.".into(),
        );
        let mut leaks = RowSet::of(data.rows().len(), []);
        let others: Vec<_> = eval
            .workspace
            .datasets()?
            .into_iter()
            .filter(|other| other.name != info.name)
            .collect();
        for other in &others {
            progress.check()?;
            let theirs = keeper.copies(Some(&other.name))?;
            let pairs = own.shared_with(&theirs);
            let rows = RowSet::of(data.rows().len(), pairs.clone().map(|(row, _)| row));
            if rows.shared(&self.scope) == 0 {
                continue;
            }
            let there = eval.workspace.open_dataset(other.clone())?.data;
            let differs = |&(row, twin): &(usize, usize)| {
                gold[row]
                    .zip(there.gold()[twin])
                    .is_some_and(|(a, b)| data.labels().name(a) != there.labels().name(b))
            };
            let conflicts =
                RowSet::of(data.rows().len(), pairs.filter(differs).map(|(row, _)| row));
            let is_leak = (info.role == Role::Test) != (other.role == Role::Test);
            if is_leak {
                leaks = leaks.or(&rows);
            }
            let remark = if is_leak {
                "misread drops these from training, but another tool may have learned from them."
            } else {
                "Both datasets have these texts."
            };
            let conflicts = Some(&conflicts).filter(|_| {
                there.labels().is_within(data.labels()) || data.labels().is_within(there.labels())
            });
            add(
                &format!("also in {} ({})", other.name, other.role),
                &format!("in:{}", other.name),
                rows,
                conflicts,
                remark.into(),
            );
        }
        Ok(table.noting(format!(
            "{} of {} are in both a test set and data to learn from, among the workspace's {}. Copies include retweets and truncated texts, and may differ in case, spacing, quotes and links.",
            grouped(leaks.shared(&self.scope)), counted(self.scope.count(), "tweet"), counted(others.len() + 1, "dataset")
        )))
    }
}
