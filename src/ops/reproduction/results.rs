//! The runs' confusion matrices, and the scores that any choice of datasets gives.

use serde::{Deserialize, Serialize};

use super::Run;
use super::published::Split;
use crate::analysis::Confusion;
use crate::corpus::Role;
use crate::workspace::DatasetInfo;

/// What is kept of a run.
#[derive(Serialize, Deserialize)]
pub struct Scored {
    pub trained_on: Vec<String>,
    pub training_tweets: usize,
    pub distant_tweets: usize,
    pub confusions: Vec<(String, Confusion)>,
}

/// Which tweets of a split are scored.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    HeldOut,
    /// Training and development tweets too, as in table 4.
    Pooled,
    /// Held out, with a model that learned from 2013's sets alone.
    Only2013,
}

struct Outcome {
    run: Run,
    scored: Scored,
    /// For each confusion matrix, its split and whether it is of a test set.
    places: Vec<Option<(Split, bool)>>,
}

/// The confusion matrices of every run that has finished.
#[derive(Default)]
pub struct Results(Vec<Outcome>);

impl Results {
    pub fn add(&mut self, run: Run, scored: Scored, splits: &[(Split, DatasetInfo)]) {
        let place = |(name, _): &(String, Confusion)| {
            let found = splits.iter().find(|(_, info)| info.name == *name);
            found.map(|(split, info)| (*split, info.role == Role::Test))
        };
        self.0.push(Outcome { run, places: scored.confusions.iter().map(place).collect(), scored });
    }

    pub fn of(&self, preset: &str, only_2013: bool) -> Option<&Scored> {
        self.outcomes(preset, only_2013).next().map(|outcome| &outcome.scored)
    }

    fn outcomes(&self, preset: &str, only_2013: bool) -> impl Iterator<Item = &Outcome> {
        self.0.iter().filter(move |outcome| {
            outcome.run.preset == preset && outcome.run.only_2013 == only_2013
        })
    }

    /// For each seed, one matrix for all the tweets of some splits. Empty if they have no test set.
    pub fn confusions(&self, preset: &str, splits: &[Split], protocol: Protocol) -> Vec<Confusion> {
        let pooled = |outcome: &Outcome| {
            let has = |split: Split| {
                splits.contains(&split) && outcome.places.contains(&Some((split, true)))
            };
            let counts = |place: &Option<(Split, bool)>| {
                place.is_some_and(|(split, is_test)| {
                    has(split) && (is_test || protocol == Protocol::Pooled)
                })
            };
            let chosen = outcome
                .scored
                .confusions
                .iter()
                .zip(&outcome.places)
                .filter(|(_, place)| counts(place));
            chosen.map(|((_, confusion), _)| confusion.clone()).reduce(Confusion::plus)
        };
        self.outcomes(preset, protocol == Protocol::Only2013).filter_map(pooled).collect()
    }
}
