//! What a selection finds, as tables that the app, the command line and the report all show.

mod agreement;
mod behaviour;
mod causes;
mod comparison;
mod examples;
mod filters;
mod golds;
mod health;
mod report;
mod scores;
mod table;
mod team;

pub use behaviour::{behaviour, own_behaviour_tests};
pub use comparison::first_comparison;

pub use report::ReportFormat;
pub use table::*;

use anyhow::{Result, ensure};

use super::evaluate::Selection;
use crate::analysis::query::{QueryContext, Relaxation, both};
use crate::analysis::slices::Frame;
use crate::analysis::statistics::Errors;
use crate::analysis::{Outcome, RowSet};
use crate::base::display::{counted, grouped, points};
use crate::base::progress::Progress;
use crate::report::{Cell, Gauge, Row};

const RATE_COLUMNS: [(&str, &str); 4] =
    [("tweets", "tweets"), ("wrong", "wrong"), ("error_rate", "rate"), ("interval", "95%")];

/// The tweets among which errors are counted.
struct ErrorPopulation {
    frame: Frame,
    /// It selects exactly the frame's population.
    query: String,
    summary: String,
}

impl ErrorPopulation {
    /// A row that gives the error rate of the tweets that `query` selects, and opens them.
    fn rate_row(&self, name: &str, errors: Errors, query: &str) -> Row {
        rates(name, errors, self.frame.overall().rate()).opening(both(&self.query, query))
    }
}

impl Selection {
    fn labelled(&self, rows: &RowSet) -> RowSet {
        let gold = self.gold();
        rows.filtered(|row| gold[row].is_some())
    }

    fn wrong(&self, rows: &RowSet, outcome: &Outcome) -> RowSet {
        let gold = self.gold();
        rows.filtered(|row| gold[row].is_some_and(|gold| gold != outcome.predictions.labels()[row]))
    }

    /// The labelled rows of the scope, of which there must be some.
    fn scored(&self) -> Result<RowSet> {
        let rows = self.labelled(&self.scope);
        ensure!(
            rows.count() > 0,
            "there is nothing to score: none of these tweets has a label in the {} gold",
            self.gold.name()
        );
        Ok(rows)
    }

    /// The filter, narrowed to the tweets that have a label.
    fn scored_filter(&self) -> String {
        match self.labelled(&self.scope) == *self.scope {
            true => self.filter.clone(),
            false => both(&self.filter, "-is:unlabelled"),
        }
    }

    /// A filter that leaves only errors, such as a cell of the matrix, has no right answers to set them
    /// against. The right answers that match the rest of the filter then join them.
    fn error_population(&self, progress: &Progress) -> Result<ErrorPopulation> {
        let outcome = self.outcome(None, progress)?;
        let mut population = self.scored()?;
        let wrong = self.wrong(&population, &outcome);
        let mut query = self.scored_filter();
        let mut opening =
            String::from(if self.filter.is_empty() { "Overall" } else { "Within the filter" });
        if wrong == population
            && let Some(rest) = self.rest_of_filter(progress)?
        {
            let right = both(&rest, "right");
            population = population.or(&self.select(&right, progress)?);
            if self.select(&rest, progress)? == population {
                opening = if rest.is_empty() { "Overall".into() } else { format!("Within {rest}") };
                query = rest;
            } else {
                let place = if rest.is_empty() { "the dataset" } else { &rest };
                opening = format!("Among the filter's errors and the right answers in {place}");
                query = format!("{query} or {right}");
            }
        }
        let learned = population.iter().filter(|&row| outcome.learned[row]).count();
        let frame = Frame { population, wrong };
        let overall = frame.overall();
        let mut summary = format!(
            "{opening}, {} of {} are wrong: {}%.",
            grouped(overall.wrong),
            counted(overall.tweets, "tweet"),
            points(overall.rate())
        );
        if learned > 0 {
            summary += &format!(" The model learned from {} of them.", grouped(learned));
        }
        Ok(ErrorPopulation { frame, query, summary })
    }

    /// The filter without `wrong`, and without `pred:` too if that is what it takes to reach some
    /// right answers. None if there are none either way.
    fn rest_of_filter(&self, progress: &Progress) -> Result<Option<String>> {
        for drops_predictions in [false, true] {
            let model = &self.eval.model.name;
            let relaxation = Relaxation { model, drops_predictions, saved_slices: &self.saved };
            let rest = relaxation.apply(&self.filter);
            // Expanding saved slices may nest more brackets than a query is allowed.
            if self.select(&both(&rest, "right"), progress).is_ok_and(|rows| rows.count() > 0) {
                return Ok(Some(rest));
            }
        }
        progress.check().map(|()| None)
    }
}

/// A name, the counts, the rate and its interval, with a gauge against `reference`.
fn rates(name: &str, errors: Errors, reference: f64) -> Row {
    let gauge = Gauge { value: errors.rate(), interval: errors.interval(), reference };
    let gauge = (errors.tweets > 0).then_some(gauge);
    let cells = [
        Cell::text(name),
        Cell::count(errors.tweets),
        Cell::count(errors.wrong),
        Cell::rate(errors.wrong, errors.tweets),
        gauge.map_or(Cell::none(), |gauge| Cell::interval(gauge.interval)),
    ];
    Row { gauge, ..Row::new(cells) }
}
