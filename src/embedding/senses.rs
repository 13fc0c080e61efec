//! A trained AdaGram model: which sense a word has in a context, and that sense's vector.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::huffman::{Paths, Tree};
use super::sigmoid::SigmoidTable;
use super::vectors::Vectors;
use crate::base::math::kernel::{Matrix, softmax, vectorised};

/// Costs are whole numbers of this part of a nat, so that the order of a sum never matters.
const COST_STEPS: f32 = 256.0;
const MAX_COST: u32 = (1 << 18) - 1;
/// Keeps the work on a long text in step with its length.
const WORDS_AT_ONCE: usize = 16;

/// These are AdaGram's senses of each word, with the model that chooses among them.
#[derive(Serialize, Deserialize)]
pub struct Senses {
    window: usize,
    /// Word `w` has the senses from `first_senses[w]` up to `first_senses[w + 1]`.
    first_senses: Vec<u32>,
    /// Each sense's share of its word's uses.
    shares: Vec<f32>,
    prototypes: Vectors,
    forks: Vectors,
    tree: Tree,
}

impl Senses {
    pub(super) fn new(
        window: usize,
        first_senses: Vec<u32>,
        shares: Vec<f32>,
        prototypes: Vectors,
        forks: Vectors,
        tree: Tree,
    ) -> Self {
        Self { window, first_senses, shares, prototypes, forks, tree }
    }

    /// Whether the parts agree, as they may not in a file from elsewhere.
    pub fn is_whole(&self) -> bool {
        self.first_senses.len() == self.tree.forks() + 2
            && self.first_senses.is_sorted_by(|a, b| a < b)
            && self.first_senses.last() == Some(&(self.shares.len() as u32))
            && self.prototypes.rows() == self.shares.len()
            && (self.forks.rows(), self.forks.width())
                == (self.tree.forks(), self.prototypes.width())
            && self.prototypes.is_whole()
            && self.forks.is_whole()
            && self.tree.is_whole()
    }

    /// The commonest so many words of the vocabulary have senses.
    pub fn word_count(&self) -> usize {
        self.first_senses.len() - 1
    }

    /// One vector for each sense of each word.
    pub fn prototypes(&self) -> &Vectors {
        &self.prototypes
    }

    /// The word's rows in [`Self::prototypes`]; none for a rare word.
    pub fn of(&self, word: u32) -> Range<usize> {
        match self.first_senses.get(word as usize..) {
            Some([first, end, ..]) => *first as usize..*end as usize,
            _ => 0..0,
        }
    }

    pub fn word_of(&self, sense: usize) -> u32 {
        self.first_senses.partition_point(|&first| first as usize <= sense) as u32 - 1
    }

    /// The likeliest sense of each of a tweet's words, as a row of [`Self::prototypes`].
    pub fn choose(&self, words: &[u32]) -> Vec<Option<usize>> {
        let mut chosen: Vec<Option<usize>> =
            words.iter().map(|&word| self.of(word).next()).collect();
        let open: Vec<usize> =
            (0..words.len()).filter(|&at| self.of(words[at]).len() > 1).collect();
        for places in open.chunks(WORDS_AT_ONCE) {
            let mut costs = self.costs(words, places).into_iter();
            for &at in places {
                let senses = self.of(words[at]).zip(costs.by_ref());
                chosen[at] = senses.min_by_key(|(_, cost)| *cost).map(|(sense, _)| sense);
            }
        }
        chosen
    }

    /// The probability of each sense of `words[at]`.
    pub fn posterior(&self, words: &[u32], at: usize) -> Vec<f32> {
        let log_joint = |cost: u64| -(cost as f32) / COST_STEPS;
        let mut posterior: Vec<f32> = self.costs(words, &[at]).into_iter().map(log_joint).collect();
        softmax(&mut posterior);
        posterior
    }

    /// The cosine of a sense with the nearest sense of a word; −1 if that has none.
    pub fn nearness(&self, sense: usize, word: usize) -> f32 {
        self.of(word as u32).map(|other| self.prototypes.cosine(sense, other)).fold(-1.0, f32::max)
    }

    /// −log p(sense, context), for each sense of the word at each of some rising `places`.
    fn costs(&self, words: &[u32], places: &[usize]) -> Vec<u64> {
        let window = |at: usize| {
            at.saturating_sub(self.window)
                ..words.len().min(at.saturating_add(self.window).saturating_add(1))
        };
        let senses: Vec<usize> = places.iter().flat_map(|&at| self.of(words[at])).collect();
        senses.iter().for_each(|&sense| self.prototypes.prefetch(sense));
        let context = window(places[0]).start..window(places[places.len() - 1]).end;
        let paths = self.tree.paths(&words[context.clone()], |fork| self.forks.prefetch(fork));
        let (reaching, lanes) = self.reaching_costs(&paths, &senses);
        let mut costs = Vec::with_capacity(senses.len());
        for &at in places {
            for sense in self.of(words[at]) {
                let others = window(at).filter(|&other| other != at);
                let steps = others.map(|other| paths.ends[other - context.start]);
                let of_context: u64 =
                    steps.map(|step| u64::from(reaching[step * lanes + costs.len()])).sum();
                costs.push(of_context + u64::from((-self.shares[sense].ln() * COST_STEPS) as u32));
            }
        }
        costs
    }

    /// −log p(node | sense), in a row for the root and for each step; and the length of a row.
    /// One matrix product gives every sense's choice at every fork.
    fn reaching_costs(&self, paths: &Paths, senses: &[usize]) -> (Vec<u32>, usize) {
        let (width, lanes) = (self.forks.width(), senses.len().max(1).next_multiple_of(8));
        let (forks, fork_scales) = self.forks.gather(paths.steps.iter().map(|step| step.turn.fork));
        let (mut prototypes, mut scales) = self.prototypes.gather(senses.iter().copied());
        prototypes.resize(lanes * width, 0.0);
        scales.resize(lanes, 0.0);
        let mut against =
            Matrix::new(&forks, width).times(Matrix::new(&prototypes, width).transposed());
        let mut costs = vec![0; lanes + against.len()];
        vectorised(
            #[inline(always)]
            || {
                let rows = against.chunks_exact_mut(lanes).zip(&paths.steps).zip(fork_scales);
                for ((row, step), fork_scale) in rows {
                    let signed = fork_scale * (2.0 * step.turn.side as f32 - 1.0);
                    for (dots, scales) in
                        row.as_chunks_mut::<8>().0.iter_mut().zip(scales.as_chunks::<8>().0)
                    {
                        *dots = std::array::from_fn(|lane| dots[lane] * scales[lane] * signed);
                    }
                }
                SigmoidTable::get().whole_costs(
                    &against,
                    COST_STEPS,
                    MAX_COST,
                    &mut costs[lanes..],
                );
                for (step, place) in paths.steps.iter().zip(1..) {
                    let (earlier, own) = costs.split_at_mut(place * lanes);
                    let so_far = earlier[step.after * lanes..][..lanes].as_chunks::<8>().0;
                    for (own, so_far) in own.as_chunks_mut::<8>().0.iter_mut().zip(so_far) {
                        *own = std::array::from_fn(|lane| MAX_COST.min(own[lane] + so_far[lane]));
                    }
                }
            },
        );
        (costs, lanes)
    }
}
