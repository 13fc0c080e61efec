//! The Huffman tree of a hierarchical softmax: a word's probability is that of the turns to it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

/// The tree numbers its nodes with the words first, then the forks (inner nodes), and the root
/// last.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tree {
    /// For each node but the root: twice its parent's number among the forks, plus its side.
    links: Vec<u32>,
}

/// A turn leads from a fork to one of its two children.
#[derive(Clone, Copy)]
pub struct Turn {
    pub fork: usize,
    pub side: usize,
    /// The fork's number as a node.
    pub parent: usize,
}

/// These are some paths from the root, which share their first steps. Steps are numbered from 1,
/// and 0 is the root.
pub struct Paths {
    pub steps: Vec<Step>,
    /// Each word's last step.
    pub ends: Vec<usize>,
}

/// A step is one turn on a path, with the number of the step before it.
pub struct Step {
    pub turn: Turn,
    pub after: usize,
}

impl Tree {
    pub fn new(counts: &[u32]) -> Self {
        let mut heap: BinaryHeap<_> =
            counts.iter().map(|&count| u64::from(count)).zip(0..).map(Reverse).collect();
        let forks = counts.len().saturating_sub(1);
        let mut links = vec![0; 2 * forks];
        for fork in 0..forks {
            let mut weight = 0;
            for side in 0..2 {
                let Reverse((count, node)) = heap.pop().expect("two nodes are left for each fork");
                links[node] = (2 * fork + side) as u32;
                weight += count;
            }
            heap.push(Reverse((weight, counts.len() + fork)));
        }
        Self { links }
    }

    pub fn forks(&self) -> usize {
        self.links.len() / 2
    }

    /// Whether every node leads up to the root, as it may not in a file from elsewhere.
    pub fn is_whole(&self) -> bool {
        let rises = |node: usize| {
            self.turn_into(node).is_some_and(|turn| turn.parent > node && turn.fork < self.forks())
        };
        (0..self.links.len()).all(rises)
    }

    /// `None` at the root.
    #[inline]
    fn turn_into(&self, node: usize) -> Option<Turn> {
        let link = *self.links.get(node)? as usize;
        Some(Turn { fork: link / 2, side: link % 2, parent: self.forks() + 1 + link / 2 })
    }

    /// The turns that lead to a word, last first.
    #[inline]
    pub fn path(&self, word: usize) -> impl Iterator<Item = Turn> {
        std::iter::successors(self.turn_into(word), |turn| self.turn_into(turn.parent))
    }

    /// The turns that lead to some words, of which `meet` is told each fork. A word that is not in
    /// the tree ends at the root.
    pub fn paths(&self, words: &[u32], meet: impl Fn(usize)) -> Paths {
        // Where two nodes share a slot, a turn is listed twice, which does no harm.
        let mut reached = [(u32::MAX, 0u32); 512];
        let mut paths = Paths {
            steps: Vec::with_capacity(12 * words.len()),
            ends: Vec::with_capacity(words.len()),
        };
        let mut climb = Vec::with_capacity(32);
        for &word in words {
            let (mut node, mut after) = (word as usize, 0);
            while let Some(turn) = self.turn_into(node).filter(|_| word as usize <= self.forks()) {
                let (known, step) = reached[node % reached.len()];
                if known as usize == node {
                    after = step as usize;
                    break;
                }
                meet(turn.fork);
                climb.push((node, turn));
                node = turn.parent;
            }
            while let Some((node, turn)) = climb.pop() {
                paths.steps.push(Step { turn, after });
                after = paths.steps.len();
                reached[node % reached.len()] = (node as u32, after as u32);
            }
            paths.ends.push(after);
        }
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::super::sigmoid::SigmoidTable;
    use super::*;

    #[test]
    fn common_words_have_short_paths_and_probabilities_sum_to_one() {
        let tree = Tree::new(&[45, 16, 13, 12, 9, 5]);
        let lengths: Vec<usize> = (0..6).map(|word| tree.path(word).count()).collect();
        assert_eq!(lengths, [1, 3, 3, 3, 4, 4]);
        let activations = [0.3, -1.2, 2.0, 0.0, -0.4];
        let log_probability =
            |turn: Turn| -SigmoidTable::get().cost(activations[turn.fork], turn.side);
        let total: f32 =
            (0..6).map(|word| tree.path(word).map(log_probability).sum::<f32>().exp()).sum();
        assert!((total - 1.0).abs() < 2e-3);
    }
}
