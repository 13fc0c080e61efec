//! Errors to quote, with the words behind each marked.

use anyhow::Result;

use crate::analysis::RowSet;
use crate::analysis::query::QueryContext;
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::report::{Cell, Drill, ReportTable, Row};
use crate::text::Overrides;

/// A phrase is marked if it weighs this much beside the tweet's strongest.
const MIN_SHARE: f32 = 0.3;
const MAX_CELLS: usize = 6;
const LEGEND: &str = "Words in bold pushed towards the prediction, and words in italics towards the gold label. \
    The examples run evenly from the model's surest error to its least sure.";

impl Selection {
    /// The errors among some rows, spread evenly over the model's confidence.
    fn sample(&self, rows: &RowSet, count: usize, progress: &Progress) -> Result<Vec<usize>> {
        let outcome = self.outcome(None, progress)?;
        let mut wrong: Vec<usize> = self.wrong(&rows.and(&self.scope), &outcome).iter().collect();
        wrong.sort_by(|&a, &b| {
            outcome.predictions.confidence(b).total_cmp(&outcome.predictions.confidence(a))
        });
        let count = count.min(wrong.len());
        Ok((0..count).map(|place| wrong[place * wrong.len() / count]).collect())
    }

    fn example(&self, group: &str, row: usize, progress: &Progress) -> Result<Row> {
        let (data, outcome) = (self.dataset(), self.outcome(None, progress)?);
        let explanation = self.eval.model.model.explain(data.text(row), &Overrides::default())?;
        let sides = [explanation.label, self.eval.rival_label(&explanation, self.gold()[row])];
        let weights: Vec<_> = explanation
            .phrases()
            .into_iter()
            .map(|phrase| (phrase, explanation.contrast(phrase.iter(), sides)))
            .collect();
        let strongest =
            weights.iter().fold(f32::MIN_POSITIVE, |most, (_, weight)| weight.abs().max(most));
        let strong = weights.iter().filter(|(_, weight)| weight.abs() >= MIN_SHARE * strongest);
        let mut marks: Vec<_> = strong
            .flat_map(|(phrase, weight)| {
                phrase.runs().map(|run| (explanation.bytes(run), *weight / strongest))
            })
            .collect();
        marks.sort_by_key(|(bytes, _)| bytes.start);
        let name = |label| Cell::text(data.labels().name(label));
        let confidence = outcome
            .predictions
            .shown_confidence(row)
            .map_or(Cell::none(), |prob| Cell::Number(format!("{prob:.2}"), prob.into()));
        let (gold, predicted) =
            (self.gold()[row].map_or(Cell::none(), name), name(outcome.predictions.labels()[row]));
        Ok(Row::new([
            Cell::text(group),
            gold,
            predicted,
            confidence,
            Cell::Marked(data.text(row).into(), marks),
        ]))
    }

    fn examples(
        &self,
        name: &str,
        title: &str,
        groups: &[(String, RowSet)],
        each: usize,
        progress: &Progress,
    ) -> Result<ReportTable> {
        let columns = [
            ("group", name),
            ("gold", "gold"),
            ("prediction", "predicted"),
            ("confidence", "conf"),
            ("text", "tweet"),
        ];
        let mut table = ReportTable::new(&format!("{name}-examples"), title, &columns);
        for (group, rows) in groups {
            for row in self.sample(rows, each, progress)? {
                table.rows.push(self.example(group, row, progress)?);
            }
        }
        let has_attributions = self.eval.classifier().explainer().is_some();
        let note = if table.rows.is_empty() {
            "There is no error to show."
        } else if has_attributions {
            LEGEND
        } else {
            ""
        };
        Ok(table.noting(note))
    }

    /// From the largest cells of the matrix that are errors.
    pub fn cell_examples(&self, progress: &Progress) -> Result<ReportTable> {
        let (outcome, gold, labels) =
            (self.outcome(None, progress)?, self.gold(), self.dataset().labels());
        let confusion = self.evaluate(progress)?.confusion;
        let mut cells: Vec<_> = labels
            .labels()
            .flat_map(|a| labels.labels().map(move |b| (Some(a), b)))
            .filter(|(a, b)| *a != Some(*b))
            .collect();
        cells.sort_by_key(|&(gold, predicted)| {
            std::cmp::Reverse(confusion.count(gold, Some(predicted)))
        });
        let rows = |cell| {
            self.scope.filtered(|row| (gold[row], outcome.predictions.labels()[row]) == cell)
        };
        let groups: Vec<_> =
            cells.into_iter().take(MAX_CELLS).map(|cell| (String::new(), rows(cell))).collect();
        let mut table = self.examples("cell", "Examples from each cell", &groups, 4, progress)?;
        table.columns.remove(0);
        table.rows.iter_mut().for_each(|row| drop(row.cells.remove(0)));
        Ok(table)
    }

    /// For each of the first rows of a table of rates.
    pub fn row_examples(
        &self,
        rates: &ReportTable,
        most: usize,
        progress: &Progress,
    ) -> Result<ReportTable> {
        let group = |row: &Row| match &row.drill {
            Some(Drill::Query(query)) => Some(
                self.select(query, progress).map(|rows| (row.cells[0].shown().to_owned(), rows)),
            ),
            _ => None,
        };
        let groups = rates.rows.iter().take(most).filter_map(group).collect::<Result<Vec<_>>>()?;
        let noun = &rates.columns[0].0;
        self.examples(noun, &format!("Examples of each {noun}"), &groups, 3, progress)
    }
}
