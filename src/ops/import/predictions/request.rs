//! Joins a file of predictions to a dataset, and refuses a join that would give a wrong score.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::AnswerOptions;
use super::agreement::Agreement;
use super::matching::{Match, MatchedBy};
use super::predicted::Predicted;
use crate::base::display::{counted, points, some_of};
use crate::corpus::read::predictions::{LabelNames, PredictionFile, Roles};
use crate::corpus::{Dataset, Label};
use crate::error::{Matching, Problem, Remedy};
use crate::model::PrecomputedPredictions;

/// A file of predictions, the dataset that it is for, and what the user has said of them.
pub struct Request<'a> {
    pub file: &'a PredictionFile,
    pub roles: &'a Roles,
    pub names: &'a LabelNames<'a>,
    pub options: &'a AnswerOptions,
    pub data: &'a Dataset,
    /// The dataset's name.
    pub name: &'a str,
}

/// How a file was read. A column is given by its heading, or else by its number.
#[derive(Serialize)]
pub struct Summary {
    pub tweets: usize,
    /// `None` if each prediction is the label with the highest score.
    pub prediction_column: Option<String>,
    pub matched_by: MatchedBy,
    pub match_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count_from: Option<usize>,
    /// Whatever else was guessed or left out, a sentence each.
    pub notes: Vec<String>,
    /// Whether one of the notes is of a guess at the labels or the scores.
    #[serde(skip)]
    pub has_guess: bool,
    /// The column and the match in words: `from “bert”, matched by order`.
    #[serde(skip)]
    pub description: String,
}

impl Request<'_> {
    pub fn answers(&self) -> Result<(PrecomputedPredictions, Summary)> {
        let found = self.match_rows()?;
        let gold = self.gold_by_row(&found);
        let predicted = self.predicted(&gold)?;
        let mismatch = self.mismatch(&found, &predicted);
        if let Some(mismatch) = mismatch.as_ref().filter(|_| !self.options.is_partial) {
            let cause =
                format!("{} does not match {}: {mismatch}", self.file.path.display(), self.name);
            bail!(Problem::new(cause, Remedy::AllowPartial));
        }
        let agreement = Agreement::of(&predicted.labels, &gold, self.names.labels.count());
        if found.is_assumed && agreement.is_telling() && !agreement.is_above_chance() {
            // The file's own copy of the gold shows that its rows are in their places.
            let mut columns = self.roles.gold.iter().chain(&self.roles.labels);
            if !columns.any(|&at| self.is_gold(&self.classes(at), &gold)) {
                bail!(self.doubt_about_order(&found, &agreement));
            }
        }

        let mut answers = PrecomputedPredictions::default();
        let mut tweets = 0;
        let has_probabilities = predicted.probabilities.iter().any(Option::is_some);
        for (tweet, row) in found.pairing.pairs() {
            let Some(label) = predicted.labels[row] else { continue };
            let probabilities = predicted.probabilities[row].clone();
            ensure!(
                probabilities.is_some() == has_probabilities,
                "{}: give probabilities on every row, or on none",
                self.file.place(row)
            );
            answers.insert(self.data.key(tweet), label, probabilities);
            tweets += 1;
        }
        ensure!(
            tweets > 0,
            "{} has no prediction for a tweet of {}",
            self.file.path.display(),
            self.name
        );

        let mut summary = Summary {
            tweets,
            prediction_column: predicted.column.map(|at| self.file.heading(at)),
            matched_by: found.by,
            match_column: found.column.map(|at| self.file.heading(at)),
            count_from: found.count_from,
            description: self.describe(&found, &predicted),
            has_guess: !predicted.notes.is_empty(),
            notes: predicted.notes,
        };
        if agreement.is_telling() && agreement.is_perfect() {
            summary.notes.push("Every prediction is the gold label".into());
        }
        summary.notes.extend(mismatch.map(|mismatch| format!("Left out {mismatch}")));
        Ok((answers, summary))
    }

    /// For each row of the file, its tweet's imported label.
    fn gold_by_row(&self, found: &Match) -> Vec<Option<Label>> {
        let own = self.data.labels();
        let places: Vec<Option<Label>> =
            own.names().iter().map(|name| self.names.labels.find(name)).collect();
        let mut gold = vec![None; self.file.rows().len()];
        for (tweet, row) in found.pairing.pairs() {
            gold[row] = self.data.gold()[tweet].and_then(|label| places[usize::from(label)]);
        }
        gold
    }

    /// Names the tweets that have no prediction, and the rows that have no tweet.
    fn mismatch(&self, found: &Match, predicted: &Predicted) -> Option<String> {
        let pairing = &found.pairing;
        let is_missing =
            |&tweet: &usize| pairing.rows[tweet].is_none_or(|row| predicted.labels[row].is_none());
        let missing: Vec<String> =
            self.data.rows().filter(is_missing).map(|tweet| self.data.id(tweet).into()).collect();
        let name = |row: usize| match found.column.filter(|_| found.by != MatchedBy::Text) {
            Some(at) => {
                format!("{} (line {})", self.file.columns[at].id(row), self.file.lines[row])
            }
            None => format!("line {}", self.file.lines[row]),
        };
        let surplus: Vec<String> =
            self.file.rows().filter(|&row| !pairing.is_used[row]).map(name).collect();
        let mut faults = Vec::new();
        if !missing.is_empty() {
            faults.push(format!(
                "{} with no prediction: {}",
                counted(missing.len(), "tweet"),
                some_of(&missing)
            ));
        }
        if !surplus.is_empty() {
            faults.push(format!(
                "{} with no tweet of its own: {}",
                counted(surplus.len(), "row"),
                some_of(&surplus)
            ));
        }
        (!faults.is_empty()).then(|| faults.join("; "))
    }

    fn describe_match(&self, found: &Match) -> String {
        let column = found.column.map(|at| self.file.describe(at)).unwrap_or_default();
        match found.by {
            MatchedBy::Id => format!("by id in {column}"),
            MatchedBy::RowNumber => {
                format!("by row number from {} in {column}", found.count_from.unwrap_or(0))
            }
            MatchedBy::Text => format!("by text in {column}"),
            MatchedBy::Order => "by order".into(),
        }
    }

    fn describe(&self, found: &Match, predicted: &Predicted) -> String {
        let source =
            predicted.column.map_or("the highest score".into(), |at| self.file.describe(at));
        format!("from {source}, matched {}", self.describe_match(found))
    }

    fn doubt_about_order(&self, found: &Match, agreement: &Agreement) -> Problem {
        let matching = match (found.column, found.count_from) {
            (_, Some(first)) if !found.pairing.is_complete() || !found.pairing.is_in_order() => {
                Matching::CountFrom(first)
            }
            (Some(column), None) if !found.pairing.is_complete() => {
                Matching::ById { column, heading: self.file.heading(column) }
            }
            _ => Matching::ByOrder,
        };
        let cause = format!(
            "matched {}, {} has an accuracy of {} on {}, and chance would give {}, so its rows may be in another order",
            self.describe_match(found),
            self.file.path.display(),
            points(agreement.accuracy()),
            self.name,
            points(agreement.chance())
        );
        Problem::new(cause, Remedy::ChooseMatching(vec![matching]))
    }
}
