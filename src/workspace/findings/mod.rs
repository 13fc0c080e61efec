//! What a study finds, as sheets that the app, the command line and the report all show.

mod agreement;
mod behaviour;
mod causes;
mod comparison;
mod examples;
mod filters;
mod health;
mod report;
mod scores;
mod team;

pub use report::ReportFormat;

use anyhow::{Result, ensure};

use super::Study;
use crate::analysis::query::{Ground, both};
use crate::analysis::slices::Frame;
use crate::analysis::statistics::Errors;
use crate::analysis::{Outcome, RowSet};
use crate::base::display::{counted, grouped, points};
use crate::base::progress::Progress;
use crate::base::sheet::{Cell, Gauge, Row};

const RATE_COLUMNS: [(&str, &str); 4] =
    [("tweets", "tweets"), ("wrong", "wrong"), ("error_rate", "rate"), ("interval", "95%")];

/// Whose errors are counted, and in a sentence.
struct Basis {
    frame: Frame,
    summary: String,
}

impl Study {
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

    /// A filter that leaves only errors, such as a cell of the matrix, has no right answers to set them
    /// against. They are then counted among all the tweets that have their gold labels.
    fn basis(&self, progress: &Progress) -> Result<Basis> {
        let (outcome, mut population) = (self.outcome(None, progress)?, self.scored()?);
        let (wrong, gold, labels) =
            (self.wrong(&population, &outcome), self.gold(), self.dataset().labels());
        let mut kind = "tweet".to_owned();
        let is_all_wrong = wrong == population && !self.filter.is_empty();
        if is_all_wrong {
            let counts = labels.tally(wrong.iter().map(|row| gold[row]));
            population = RowSet::all(gold.len())
                .filtered(|row| gold[row].is_some_and(|label| counts[usize::from(label)] > 0));
            let present: Vec<&str> = labels
                .labels()
                .filter(|&label| counts[usize::from(label)] > 0)
                .map(|label| labels.name(label))
                .collect();
            if present.len() < labels.count() {
                kind = format!("{} tweet", present.join(" or "));
            }
        }
        let learned = population.iter().filter(|&row| outcome.learned[row]).count();
        let frame = Frame { population, wrong };
        let overall = frame.overall();
        let (errors, tweets, rate) =
            (grouped(overall.wrong), counted(overall.tweets, &kind), points(overall.rate()));
        let mut summary = match is_all_wrong {
            true => format!("The filter's {errors} errors are {rate}% of the {tweets}."),
            false if self.filter.is_empty() => {
                format!("Overall, {errors} of {tweets} are wrong: {rate}%.")
            }
            false => format!("Within the filter, {errors} of {tweets} are wrong: {rate}%."),
        };
        if learned > 0 {
            summary += &format!(" The model learned from {} of them.", grouped(learned));
        }
        Ok(Basis { frame, summary })
    }

    /// A row that gives some tweets' error rate, and opens them.
    fn rate_row(&self, name: &str, errors: Errors, overall: Errors, query: &str) -> Row {
        rates(name, errors, overall.rate()).opening(both(&self.filter, query))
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
