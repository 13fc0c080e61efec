//! What a blind random sample says of the imported labels. One annotator who differs from a label
//! shows only a disagreement. It takes several annotators, or a ruling, to show an error.

use std::collections::BTreeMap;

use super::queues::shuffle;
use super::statistics::Errors;
use crate::annotation::{Ledger, Verdict};
use crate::corpus::Dataset;

/// The figures of a dataset's random sample.
#[derive(Debug, Default, PartialEq)]
pub struct Sample {
    /// The tweets, and those on which most of the annotators differ from the imported label.
    pub disagreement: Errors,
    /// The tweets that can tell, and those whose imported label is wrong. None if no tweet can.
    pub errors: Option<Errors>,
    /// How many tweets were labelled blind in the random queue.
    pub blind: usize,
    /// Tweets that the queue has gone past with no label.
    pub passed: usize,
}

/// What was said of one tweet of the sample.
struct Evidence {
    /// Whether it was labelled blind in the random queue, and not in some other.
    is_sampled: bool,
    annotators: usize,
    differs: bool,
    /// Whether its imported label is wrong, where a ruling or several annotators say.
    is_wrong: Option<bool>,
}

fn evidence(data: &Dataset, row: usize, ledger: &Ledger) -> Option<Evidence> {
    let gold = data.labels().name(data.gold()[row]?);
    let votes = ledger.votes(data, row);
    let sampled =
        votes.iter().filter_map(|(annotation, _)| annotation.provenance.sampled.as_deref());
    let mut given: Vec<&str> = sampled.map(|label| data.current_name(label)).collect();
    let is_sampled = !given.is_empty();
    if !is_sampled {
        given = votes.iter().map(|(_, label)| *label).collect();
    }
    let mut against: BTreeMap<&str, usize> = BTreeMap::new();
    for label in given.iter().filter(|label| **label != gold) {
        *against.entry(label).or_default() += 1;
    }
    let is_majority = |count: usize| 2 * count > given.len();
    let (differs, is_wrong) = match ledger.verdict(data, row) {
        Verdict::Settled(label) if given.is_empty() => (label != gold, Some(label != gold)),
        _ if given.is_empty() => return None,
        Verdict::Settled(label) => (is_majority(against.values().sum()), Some(label != gold)),
        _ => {
            let agree_on_another = against.values().any(|&count| is_majority(count));
            (is_majority(against.values().sum()), (given.len() > 1).then_some(agree_on_another))
        }
    };
    Some(Evidence { is_sampled, annotators: given.len(), differs, is_wrong })
}

impl Sample {
    /// The sample is the random order, up to its last blind label. Tweets in it that had been labelled
    /// in another queue count too, since leaving them out would leave out the suspects.
    pub fn of(data: &Dataset, ledger: &Ledger) -> Self {
        let mut rows: Vec<usize> = data.rows().filter(|&row| data.gold()[row].is_some()).collect();
        shuffle(&mut rows, data);
        let is_sampled = |&row: &usize| {
            ledger.labels_of(data, row).any(|annotation| annotation.provenance.sampled.is_some())
        };
        rows.truncate(rows.iter().rposition(is_sampled).map_or(0, |last| last + 1));
        let all: Vec<Evidence> =
            rows.iter().filter_map(|&row| evidence(data, row, ledger)).collect();
        let passed = rows.len() - all.len();
        let blind = all.iter().filter(|tweet| tweet.is_sampled).count();
        // Where the queue has gaps, the tweets from other queues are thinned to match.
        let weight_of_others = blind as f64 / (blind + passed).max(1) as f64;
        let count = |is_counted: &dyn Fn(&Evidence) -> bool| {
            let weight = |tweet: &Evidence| if tweet.is_sampled { 1.0 } else { weight_of_others };
            all.iter().filter(|tweet| is_counted(tweet)).map(weight).sum::<f64>().round() as usize
        };
        let tweets = count(&|_| true);
        let is_checked = |tweet: &Evidence| tweet.is_wrong.is_some();
        let errors = if all.iter().any(is_checked)
            && all.iter().all(|tweet| is_checked(tweet) || !tweet.differs)
        {
            // Every disagreement has been looked into, so the whole sample can tell.
            Errors { tweets, wrong: count(&|tweet| tweet.is_wrong == Some(true)) }
        } else {
            // Rulings fall mostly on disagreements, so only the overlap is still a fair sample.
            let is_shared = |tweet: &Evidence| tweet.is_sampled && tweet.annotators > 1;
            let wrong = count(&|tweet| is_shared(tweet) && tweet.is_wrong == Some(true));
            Errors { tweets: count(&is_shared), wrong }
        };
        Self {
            disagreement: Errors { tweets, wrong: count(&|tweet| tweet.differs) },
            errors: (errors.tweets > 0).then_some(errors),
            blind,
            passed,
        }
    }
}
