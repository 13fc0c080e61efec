//! Shares tweets out among annotators.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{BlindWork, Queue, Selection, Workspace};
use crate::analysis::query::QueryContext;
use crate::base::io::storage::{Format, content_hash};
use crate::base::progress::Progress;
use crate::corpus::{Dataset, LabelSet, TweetKey};

const FORMAT: Format = Format { kind: "assignment", version: 2 };

/// Some tweets of a dataset, shared out among annotators.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub name: String,
    pub dataset: String,
    /// In version 1 this is missing, and the dataset's name stands for it.
    #[serde(default)]
    pub question: String,
    pub labels: LabelSet,
    pub queue: Queue,
    pub blind: bool,
    /// Whether a blind annotator sees a tweet's other answers once they have labelled it.
    #[serde(default)]
    pub feedback: bool,
    /// Whether the tweets are the whole dataset's random order, from its start.
    pub is_sample: bool,
    /// Each annotator's tweets, in order.
    pub work: BTreeMap<String, Vec<TweetKey>>,
}

#[derive(Clone)]
pub struct AssignRequest {
    pub annotators: Vec<String>,
    pub queue: Queue,
    pub size: Option<usize>,
    /// The tweets that everyone gets: `10%`, `0.1` or `200`.
    pub overlap: String,
    pub blind: bool,
    pub feedback: bool,
}

fn overlap_among(typed: &str, tweets: usize) -> Result<usize> {
    let (number, is_percent) =
        typed.trim().strip_suffix('%').map_or((typed, false), |number| (number, true));
    let share = |number: f64| match number {
        _ if is_percent => Some(number / 100.0).filter(|share| *share <= 1.0),
        ..1.0 => Some(number),
        // Nobody asks for one tweet in common, but 1.0 is all of them.
        1.0 => Some(1.0),
        _ => Some((number / tweets as f64).min(1.0)).filter(|_| number.fract() == 0.0),
    };
    let share = number
        .trim()
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|number| *number >= 0.0)
        .and_then(share);
    let share = share.with_context(|| {
        format!("write the overlap '{typed}' as a share such as 10%, or as a number of tweets")
    })?;
    Ok((share * tweets as f64).round() as usize)
}

impl AssignRequest {
    /// Returns the annotators' names.
    pub fn check(&self) -> Result<BTreeSet<&str>> {
        let typed = self.annotators.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        let names: BTreeSet<&str> = typed.clone().collect();
        ensure!(
            !names.is_empty() && names.len() == typed.count(),
            "name each annotator once, as in ann,bob"
        );
        overlap_among(&self.overlap, 1).map(|_| names)
    }
}

impl Selection {
    /// Shares out the scope. The overlap is spread evenly, so agreement shows from the first day.
    pub fn assign(&self, request: &AssignRequest, progress: &Progress) -> Result<Assignment> {
        let names = request.check()?;
        let mut work: BTreeMap<String, Vec<TweetKey>> =
            names.iter().map(|&name| (name.into(), Vec::new())).collect();
        let mut rows = self.rank(request.queue, self.scope.iter().collect(), false, progress)?.rows;
        rows.truncate(request.size.unwrap_or(usize::MAX));
        ensure!(
            !rows.is_empty(),
            "there is no tweet to assign in the {} queue",
            request.queue.name()
        );
        let (shared, mut turns) =
            (overlap_among(&request.overlap, rows.len())?, names.iter().cycle());
        for (place, &row) in rows.iter().enumerate() {
            let is_shared =
                ((place + 1) * shared).div_ceil(rows.len()) > (place * shared).div_ceil(rows.len());
            let turn = if is_shared { None } else { turns.next() };
            let takers = work.iter_mut().filter(|(name, _)| turn.is_none_or(|turn| turn == name));
            takers.for_each(|(_, tweets)| tweets.push(self.dataset().key(row)));
        }
        let info = &self.eval.dataset.info;
        let question = self.dataset().question.clone();
        let identity = (&work, request.blind, request.feedback, &info.labels, &question);
        let hash = content_hash(serde_json::to_string(&identity)?.as_bytes());
        let assignment = Assignment {
            name: hash[..12].into(),
            dataset: info.name.clone(),
            labels: info.labels.clone(),
            queue: request.queue,
            blind: request.blind,
            feedback: request.feedback,
            question,
            is_sample: request.queue == Queue::Random && self.scope.count() == info.rows,
            work,
        };
        self.eval.workspace.put_assignment(&assignment.name, &assignment)?;
        Ok(assignment)
    }
}

/// One annotator's tweets in a dataset, from all of their assignments.
#[derive(Clone, Default)]
pub struct Share {
    pub rows: Vec<usize>,
    /// Whether they are all part of a random sample.
    pub is_sample: bool,
    pub blind_work: Option<BlindWork>,
    /// The rows of blind work that has been handed in, whose answers may have been seen since.
    pub handed_in: Vec<usize>,
}

/// Each annotator's rows.
type Shares = BTreeMap<String, Vec<usize>>;

impl Workspace {
    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        Ok(self.named_assignments()?.into_iter().map(|(_, assignment)| assignment).collect())
    }

    fn named_assignments(&self) -> Result<Vec<(String, Assignment)>> {
        let mut all: Vec<(String, Assignment)> = self.named_records("assignments", &FORMAT)?;
        for (_, assignment) in all.iter_mut().filter(|(_, own)| own.question.is_empty()) {
            assignment.question = assignment.dataset.clone();
        }
        Ok(all)
    }

    pub(super) fn put_assignment(&self, name: &str, assignment: &Assignment) -> Result<()> {
        self.put_record("assignments", name, &FORMAT, assignment)
    }

    pub(super) fn move_assignments(&self, old: &str, new: &str) -> Result<()> {
        for (name, assignment) in self.named_assignments()? {
            if assignment.dataset == old {
                self.put_assignment(&name, &Assignment { dataset: new.into(), ..assignment })?;
            }
        }
        Ok(())
    }

    /// Each assignment that has tweets of this dataset, with each annotator's rows.
    pub fn assigned_rows(&self, data: &Dataset) -> Result<Vec<(Assignment, Shares)>> {
        let (mut all, aliases) = (self.assignments()?, self.aliases()?);
        all.retain(|assignment| aliases.question(&assignment.question) == data.question);
        let rows = if all.is_empty() { Default::default() } else { data.rows_by_key() };
        let place = |assignment: Assignment| {
            let found = |tweets: &[TweetKey]| {
                tweets.iter().filter_map(|key| rows.get(key).copied()).collect::<Vec<usize>>()
            };
            let work = assignment.work.iter().map(|(name, tweets)| (name.clone(), found(tweets)));
            let work: BTreeMap<_, _> = work.filter(|(_, rows)| !rows.is_empty()).collect();
            (!work.is_empty()).then_some((assignment, work))
        };
        Ok(all.into_iter().filter_map(place).collect())
    }

    /// What this annotator has been given of a dataset.
    pub fn own_share(&self, data: &Dataset) -> Result<Share> {
        let mut share = Share { is_sample: true, ..Share::default() };
        let mut met = BTreeSet::new();
        for (assignment, mut work) in self.assigned_rows(data)? {
            let Some(own) = work.remove(self.annotator()) else { continue };
            if self.has_handed_in(&assignment) {
                share.handed_in.extend(&own);
            }
            share.rows.extend(own.into_iter().filter(|&row| met.insert(row)));
            share.is_sample &= assignment.is_sample;
        }
        share.blind_work = self.blind_work(data)?;
        Ok(share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_is_a_share_or_a_count() {
        for (typed, wanted) in [
            ("10%", 20),
            ("0.1", 20),
            ("0,25", 50),
            ("30", 30),
            ("0", 0),
            ("1.0", 200),
            ("999", 200),
        ] {
            assert_eq!(overlap_among(typed, 200).unwrap(), wanted, "{typed}");
        }
        assert!(
            ["150%", "-1", "2.5", "some", "NaN"]
                .iter()
                .all(|typed| overlap_among(typed, 200).is_err())
        );
    }
}
