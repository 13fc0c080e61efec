//! Chooses the column that holds the predictions, and reads each row's label and probabilities.

use anyhow::{Context, Result, anyhow, bail, ensure};
use foldhash::{HashMap, HashSet};

use super::Request;
use super::agreement::Agreement;
use super::labelling::{Classes, Meaning};
use crate::base::display::some_of;
use crate::base::math::kernel::argmax;
use crate::corpus::Label;
use crate::corpus::read::predictions::{ScoreColumns, Scores, confidence};
use crate::error::{PredictionSource, Problem, Remedy};

/// Labels are taken to come from the scores beside them if so many have the highest.
const MIN_SHARE_OF_HIGHEST: f64 = 0.9;

/// For each row of the file, what was predicted.
pub struct Predicted {
    /// `None` if each label is the one with the highest score.
    pub column: Option<usize>,
    pub labels: Vec<Option<Label>>,
    pub probabilities: Vec<Option<Vec<f32>>>,
    /// What was guessed on the way.
    pub notes: Vec<String>,
}

/// A column that could hold the predictions. `None` stands for the highest score.
struct Candidate {
    column: Option<usize>,
    classes: Classes,
}

/// Whether two lists differ only in what they call each value, on the rows that both have.
fn is_renaming(first: &[Option<usize>], second: &[Option<usize>]) -> bool {
    let pairs: HashSet<(usize, usize)> =
        first.iter().zip(second).filter_map(|(a, b)| a.zip(*b)).collect();
    let firsts: HashMap<usize, usize> = pairs.iter().copied().collect();
    let seconds: HashSet<usize> = pairs.iter().map(|pair| pair.1).collect();
    !pairs.is_empty() && firsts.len() == pairs.len() && seconds.len() == pairs.len()
}

impl Request<'_> {
    /// `gold` has the dataset's label for each row of the file.
    pub fn predicted(&self, gold: &[Option<Label>]) -> Result<Predicted> {
        let scored = match &self.roles.scores {
            Some(columns) => Some((columns, columns.read(self.file)?)),
            None => None,
        };
        let highest = scored.as_ref().map(|(columns, scores)| Candidate {
            column: None,
            classes: Classes::of_scores(columns, scores),
        });
        let Candidate { column, classes } = self.choose(highest, gold)?;
        let meaning = self.meaning(&classes, gold)?;
        let mut predicted = Predicted {
            column,
            labels: classes.labelled(&meaning.labels),
            probabilities: vec![None; classes.rows.len()],
            notes: Vec::new(),
        };
        if meaning.is_guess {
            let what = if column.is_some() { "numbers" } else { "columns of scores, from 0," };
            let pairs = some_of(&self.pairs(&classes.values, &meaning.labels));
            predicted.notes.push(format!("Took the {what} as {pairs}, which the gold bears out"));
        }
        match scored {
            Some((columns, scores)) => {
                self.add_scores(&mut predicted, columns, &scores, meaning, gold)?
            }
            None => self.add_confidence(&mut predicted)?,
        }
        Ok(predicted)
    }

    fn candidates(&self, columns: &[usize]) -> Vec<Candidate> {
        columns
            .iter()
            .map(|&at| Candidate { column: Some(at), classes: self.classes(at) })
            .collect()
    }

    fn declared(&self, classes: &Classes) -> Option<Vec<Option<Label>>> {
        Some(classes.labelled(&self.declared_labels(&classes.values)?))
    }

    /// Whether a column has the gold label on every row, by whatever names.
    pub fn is_gold(&self, classes: &Classes, gold: &[Option<Label>]) -> bool {
        if let Some(labels) = self.declared(classes) {
            return Agreement::of(&labels, gold, self.names.labels.count()).is_perfect();
        }
        let gold: Vec<Option<usize>> = gold.iter().map(|label| label.map(usize::from)).collect();
        is_renaming(&classes.rows, &gold)
    }

    fn is_same(&self, first: &Candidate, second: &Candidate) -> bool {
        match (self.declared(&first.classes), self.declared(&second.classes)) {
            (Some(own), Some(other)) if second.column.is_none() => {
                Agreement::of(&own, &other, self.names.labels.count()).accuracy()
                    >= MIN_SHARE_OF_HIGHEST
            }
            (Some(own), Some(other)) => own == other,
            _ => is_renaming(&first.classes.rows, &second.classes.rows),
        }
    }

    fn choose(&self, highest: Option<Candidate>, gold: &[Option<Label>]) -> Result<Candidate> {
        let roles = self.roles;
        let count = self.names.labels.count();
        if !roles.predictions.is_empty() {
            let mut named = self.candidates(&roles.predictions);
            // A column such as `prediction_time` has the word, and no labels.
            let is_readable = |own: &Candidate| {
                self.declared(&own.classes).is_some()
                    || !self.numberings(&own.classes.values, gold).is_empty()
            };
            if named.iter().any(is_readable) {
                named.retain(is_readable);
            }
            return self.only(named);
        }
        let mut labels = self.candidates(&roles.labels);
        labels.extend(highest);
        let mut others = self.candidates(&roles.others);
        let is_gold = |own: &Candidate| self.is_gold(&own.classes, gold);
        let has_few_values = |own: &Candidate| (2..=count).contains(&own.classes.values.len());
        if labels.is_empty() {
            if others.iter().any(has_few_values) {
                others.retain(has_few_values);
            }
            labels = std::mem::take(&mut others);
        }
        if !labels.iter().all(is_gold) {
            labels.retain(|own| !is_gold(own));
            return self.only(labels);
        }
        // What repeats the gold is a perfect model only if nothing else could be the model.
        others.retain(|own| has_few_values(own) && !is_gold(own));
        labels.truncate(1);
        labels.extend(others);
        self.only(labels)
    }

    /// The one candidate that there is, apart from its copies.
    fn only(&self, mut candidates: Vec<Candidate>) -> Result<Candidate> {
        candidates.sort_by_key(|own| (own.column.is_none(), self.declared(&own.classes).is_none()));
        match candidates.split_first() {
            Some((first, rest)) if rest.iter().all(|other| self.is_same(first, other)) => {
                Ok(candidates.swap_remove(0))
            }
            Some(_) => Err(self.doubt_about_column(candidates.iter().map(|own| own.column))),
            None if self.roles.confidence.is_some() && self.roles.gold.is_empty() => bail!(
                "{} has one score on each row, and no labels; add a `prediction` column, or a score for each of {}",
                self.file.path.display(),
                self.names.labels
            ),
            None => Err(self.doubt_about_column((0..self.file.columns.len()).map(Some))),
        }
    }

    fn doubt_about_column(&self, columns: impl Iterator<Item = Option<usize>>) -> anyhow::Error {
        let source = |column: Option<usize>| match column {
            Some(column) => {
                let first = self.file.rows().take(3);
                let cells = first.map(|row| self.file.columns[column].cell(row).into()).collect();
                PredictionSource::Column { column, heading: self.file.heading(column), cells }
            }
            None => PredictionSource::HighestScore,
        };
        let cause = format!(
            "cannot tell which column of {} holds the predictions",
            self.file.path.display()
        );
        anyhow!(Problem::new(cause, Remedy::ChoosePredictions(columns.map(source).collect())))
    }

    fn add_scores(
        &self,
        predicted: &mut Predicted,
        columns: &ScoreColumns,
        scores: &Scores,
        meaning: Meaning,
        gold: &[Option<Label>],
    ) -> Result<()> {
        let labels = match predicted.column {
            None => Some(meaning.labels),
            Some(_) => self.labels_of_scores(columns, scores, &predicted.labels, gold),
        };
        let Some(labels) = labels else {
            // A lone score that follows no one label is the confidence in each row's own.
            ensure!(
                columns.columns.len() == 1,
                "{}: cannot tell which label each probability is for; name them, with a header such as id,{}",
                self.file.path.display(),
                self.names.labels.names().join(",")
            );
            return self.add_confidence(predicted);
        };
        for (row, scores) in scores.rows.iter().enumerate() {
            let Some(scores) = scores else { continue };
            let mut probabilities = vec![0.0; self.names.labels.count()];
            for (label, score) in labels.iter().zip(scores) {
                probabilities[usize::from(*label)] += score;
            }
            // Several of the file's classes may count as one label, and outweigh the highest.
            if predicted.column.is_none() {
                predicted.labels[row] = Label::try_from(argmax(&probabilities)).ok();
            }
            predicted.probabilities[row] = Some(probabilities);
        }
        if scores.are_logits {
            predicted.notes.push("Took the scores for logits, and applied a softmax".into());
        }
        Ok(())
    }

    /// The label of each column of scores. Where they have only numbers, the predictions beside them show it.
    fn labels_of_scores(
        &self,
        columns: &ScoreColumns,
        scores: &Scores,
        predicted: &[Option<Label>],
        gold: &[Option<Label>],
    ) -> Option<Vec<Label>> {
        let declared = self.declared_labels(&columns.classes);
        if declared.is_some() && self.roles.are_scores_named {
            return declared;
        }
        let fits = |labels: &Vec<Label>| {
            let mut rows = 0;
            let mut highest = 0;
            for (scores, label) in scores.rows.iter().zip(predicted) {
                let (Some(scores), Some(label)) = (scores, label) else { continue };
                let top = scores[argmax(scores)];
                rows += 1;
                highest += usize::from(
                    labels.iter().zip(scores).any(|(own, score)| own == label && *score == top),
                );
            }
            highest as f64 >= MIN_SHARE_OF_HIGHEST * f64::from(rows)
        };
        let in_order: Vec<Label> = self.names.labels.labels().collect();
        let in_order = (in_order.len() == columns.classes.len()).then_some(in_order);
        declared
            .into_iter()
            .chain(in_order)
            .chain(self.numberings(&columns.classes, gold))
            .find(fits)
    }

    /// The other labels share equally what the predicted one's confidence leaves.
    fn add_confidence(&self, predicted: &mut Predicted) -> Result<()> {
        let Some(column) = self.roles.confidence else { return Ok(()) };
        let count = self.names.labels.count();
        for row in self.file.rows() {
            let cell = self.file.columns[column].cell(row);
            let Some(label) = predicted.labels[row].filter(|_| !cell.is_empty()) else { continue };
            let own = confidence(cell).with_context(|| self.file.place(row))?;
            let mut probabilities = vec![(1.0 - own) / (count - 1) as f32; count];
            probabilities[usize::from(label)] = own;
            predicted.probabilities[row] = Some(probabilities);
        }
        Ok(())
    }
}
