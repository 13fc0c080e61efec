//! The sentiment lexicons and word clusters that an SVM carries with it.

use std::collections::BTreeMap;

use anyhow::Result;
use compact_str::CompactString;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::progress::Progress;
use crate::corpus::LabelSet;
use crate::lexicon::{ResourceKind, WordList};
use crate::model::{Encoder, Example};

/// Rarer terms get no PMI score, as in NRC's lexicons.
const MIN_COUNT: u32 = 5;

/// What [`Lexicons::values`] has found so far.
pub(super) type LookedUp = HashMap<CompactString, Box<[Option<f32>]>>;

/// A list of words with sentiment scores, as the SVM reads it.
#[derive(Serialize, Deserialize)]
pub struct SentimentLexicon {
    pub list: WordList,
    /// Brings a typical score to 1, whatever the lexicon's own scale.
    pub scale: f32,
    pub has_pairs: bool,
}

/// The sentiment lexicons and word clusters that an SVM takes features from.
#[derive(Default, Serialize, Deserialize)]
pub struct Lexicons {
    pub sentiment: Vec<SentimentLexicon>,
    pub clusters: Vec<WordList>,
    pub has_pmi: bool,
}

impl Lexicons {
    /// Takes the lists that are of a kind that an SVM uses.
    pub fn add(&mut self, lists: Vec<(ResourceKind, WordList)>) {
        self.has_pmi |= lists.iter().any(|(kind, _)| *kind == ResourceKind::NrcPmi);
        let (clusters, others): (Vec<_>, Vec<_>) =
            lists.into_iter().partition(|(kind, _)| *kind == ResourceKind::Clusters);
        self.clusters.extend(clusters.into_iter().map(|(_, list)| list));
        let sentiment =
            others.into_par_iter().filter(|(kind, list)| kind.is_sentiment() && list.count() > 0);
        self.sentiment.par_extend(sentiment.map(|(_, list)| {
            let (mut squares, mut has_pairs) = (0.0, false);
            for (term, score) in list.entries() {
                squares += f64::from(score).powi(2);
                has_pairs |= term.contains(' ');
            }
            let scale = (list.count() as f64 / squares.max(1e-12)).sqrt() as f32;
            SentimentLexicon { list, scale, has_pairs }
        }));
    }

    /// A word's value in each list of clusters, and then in each sentiment lexicon.
    pub(super) fn values<'l>(&self, word: &str, looked_up: &'l mut LookedUp) -> &'l [Option<f32>] {
        let lists = self.clusters.iter().chain(self.sentiment.iter().map(|lexicon| &lexicon.list));
        looked_up.entry(word.into()).or_insert_with(|| lists.map(|list| list.get(word)).collect())
    }

    /// Adds lexicons of words and of pairs, scored as NRC's are: PMI with positive tweets less PMI
    /// with negative ones. `distant` is labelled in [`LabelSet::two_way`].
    pub fn add_pmi(
        &mut self,
        distant: &[Example],
        encoder: &Encoder,
        progress: &Progress,
    ) -> Result<()> {
        let mut counts: [HashMap<String, [u32; 2]>; 2] = Default::default();
        let labels = LabelSet::two_way();
        for example in distant {
            progress.check()?;
            let reading = encoder.pipeline.read(example.text);
            let keys: Vec<&str> = encoder.units(&reading).iter().map(|unit| unit.key).collect();
            for (counts, length) in counts.iter_mut().zip(1..) {
                for term in keys.windows(length) {
                    let side = usize::from(labels.sign(example.label) > 0);
                    counts.entry(term.join(" ")).or_default()[side] += 1;
                }
            }
        }
        for counts in counts {
            let totals =
                [0, 1].map(|side| counts.values().map(|uses| f64::from(uses[side])).sum::<f64>());
            let common = counts.into_iter().filter(|(_, uses)| uses[0] + uses[1] >= MIN_COUNT);
            let scored = common.map(|(term, uses)| {
                let share = |side: usize| f64::from(uses[side] + 1) / (totals[side] + 1.0);
                (term, (share(1) / share(0)).ln() as f32)
            });
            self.add(vec![(
                ResourceKind::NrcPmi,
                WordList::new(scored.collect::<BTreeMap<_, _>>())?,
            )]);
        }
        Ok(())
    }
}
