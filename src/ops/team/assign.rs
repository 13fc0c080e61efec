//! Shares tweets out among annotators.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use crate::analysis::query::QueryContext;
use crate::analysis::queues::Queue;
use crate::base::io::storage::content_hash;
use crate::base::progress::Progress;
use crate::corpus::TweetKey;
use crate::ops::evaluate::Selection;
use crate::workspace::Assignment;

/// Who is to label which tweets, and on what terms.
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
