//! A trained AdaGram model: which sense a word has in a context, and that sense's vector.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::huffman::{Choice, Tree};
use super::vectors::Vectors;
use crate::base::kernel::softmax;

/// Costs are whole numbers of this part of a nat, so a remembered sum equals a fresh one exactly.
const COST_STEPS: f32 = 256.0;
const COST_BITS: u32 = 18;
const MEMO_BITS: u32 = 21;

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
    /// Recent costs of reaching a node from a sense. A slot holds its key and its cost together.
    #[serde(skip)]
    memo: OnceLock<Box<[AtomicU64]>>,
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
        Self { window, first_senses, shares, prototypes, forks, tree, memo: OnceLock::new() }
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

    /// The likeliest sense of `words[at]`, as a row of [`Self::prototypes`].
    pub fn choose(&self, words: &[u32], at: usize) -> Option<usize> {
        let mut senses = self.of(words[at]);
        if senses.len() < 2 {
            return senses.next();
        }
        senses.min_by_key(|&sense| self.cost(sense, words, at))
    }

    /// The probability of each sense of `words[at]`.
    pub fn posterior(&self, words: &[u32], at: usize) -> Vec<f32> {
        let log_joint = |sense: usize| -(self.cost(sense, words, at) as f32) / COST_STEPS;
        let mut posterior: Vec<f32> = self.of(words[at]).map(log_joint).collect();
        softmax(&mut posterior);
        posterior
    }

    /// The cosine of a sense with the nearest sense of a word; −1 if that has none.
    pub fn nearness(&self, sense: usize, word: usize) -> f32 {
        self.of(word as u32).map(|other| self.prototypes.cosine(sense, other)).fold(-1.0, f32::max)
    }

    /// −log p(sense, context).
    fn cost(&self, sense: usize, words: &[u32], at: usize) -> u64 {
        let memo = self.memo.get_or_init(|| bytemuck::zeroed_slice_box(1 << MEMO_BITS));
        let window = at.saturating_sub(self.window)
            ..words.len().min(at.saturating_add(self.window).saturating_add(1));
        let context = window.filter(|&other| other != at).map(|other| words[other] as usize);
        let context = context.filter(|&word| word < self.word_count());
        // Reading every slot first, with no branch between, lets the cache misses overlap.
        std::hint::black_box(
            context
                .clone()
                .fold(0, |all, word| all ^ self.slot(word, sense, memo).1.load(Ordering::Relaxed)),
        );
        let costs = context.map(|word| self.cost_to(word, sense, memo));
        costs.sum::<u64>() + u64::from((-self.shares[sense].ln() * COST_STEPS) as u32)
    }

    /// A pair's key, and where its cost is kept.
    fn slot<'m>(&self, node: usize, sense: usize, memo: &'m [AtomicU64]) -> (u64, &'m AtomicU64) {
        let key = (node * self.shares.len() + sense + 1) as u64;
        // The senses of a word are asked about together, so they share a cache line where they can.
        let line = (key / 8).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - MEMO_BITS + 3);
        (key, &memo[(line * 8 + key % 8) as usize])
    }

    /// −log p(node | sense). Paths share their upper turns, so a new word costs only its last few.
    fn cost_to(&self, node: usize, sense: usize, memo: &[AtomicU64]) -> u64 {
        let (key, slot) = self.slot(node, sense, memo);
        let held = slot.load(Ordering::Relaxed);
        let most = (1 << COST_BITS) - 1;
        if held >> COST_BITS == key {
            return held & most;
        }
        let Some(turn) = self.tree.turn_into(node) else { return 0 };
        let activation = self.prototypes.dot(sense, &self.forks, turn.fork);
        let step = Choice::at(activation).costs[turn.side] * COST_STEPS;
        let cost = most.min(self.cost_to(turn.parent, sense, memo) + u64::from(step as u32));
        slot.store(key << COST_BITS | cost, Ordering::Relaxed);
        cost
    }
}
