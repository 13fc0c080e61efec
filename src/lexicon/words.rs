//! What is known of single words: frequency, polarity, slang, emoji and stop words.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use fst::raw::Node;

use super::stored::StoredWords;

/// This is a word's polarity out of context. Each score runs from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Polarity {
    pub sentiwordnet: f32,
    pub vader: f32,
    pub hu_liu: f32,
}

/// These tables describe single words, outside WordNet.
pub struct Words {
    counts: fst::Map<&'static [u8]>,
    scores: fst::Map<&'static [u8]>,
    stop_words: HashSet<&'static str>,
    slang: HashMap<&'static str, &'static str>,
    emoji: HashMap<&'static str, &'static str>,
}

fn pairs(table: &'static str) -> HashMap<&'static str, &'static str> {
    table.lines().filter_map(|line| line.split_once('\t')).collect()
}

impl Words {
    pub(super) fn open(
        stored: StoredWords<'static>,
        slang: &'static str,
        emoji: &'static str,
    ) -> Result<Self> {
        Ok(Self {
            counts: fst::Map::new(stored.counts)?,
            scores: fst::Map::new(stored.scores)?,
            stop_words: stored.stop_words.into_iter().collect(),
            slang: pairs(slang),
            emoji: pairs(emoji),
        })
    }

    /// How often Sentiment140 uses a word; 0 for a rare one.
    pub fn count(&self, word: &str) -> u64 {
        self.counts.get(word).unwrap_or(0)
    }

    /// The words used over `least` times that differ from an ASCII word by one letter or by a swap
    /// of two, commonest first.
    pub fn within_one_edit(&self, word: &str, least: u64) -> Vec<(String, u64)> {
        let (words, mut found) = (self.counts.as_fst(), Vec::new());
        let follow =
            |node: Node<'_>, letter: u8| Some(node.transition_addr(node.find_input(letter)?));
        let mut node = words.root();
        for (at, &letter) in word.as_bytes().iter().chain(b" ").enumerate() {
            let (start, rest) = word.as_bytes().split_at(at);
            // `from` is where the start and the first `known` letters of the middle lead.
            let mut offer = |(from, known): (Node<'_>, usize),
                             middle: &[u8],
                             end: Option<&[u8]>| {
                let step = |node: Node<'_>, &letter: &u8| Some(words.node(follow(node, letter)?));
                middle[known..].iter().chain(end?).try_fold(from, step).filter(Node::is_final)?;
                let other = String::from_utf8([start, middle, end?].concat()).ok()?;
                let count = Some(self.count(&other)).filter(|&count| count > least)?;
                found.push((other, count));
                Some(())
            };
            offer((node, 0), &[], rest.get(1..));
            offer((node, 0), &[rest.get(1).copied().unwrap_or(0), letter], rest.get(2..));
            // A slip in the first letter is rare, and the costliest to look for.
            for step in (at > 0).then(|| node.transitions()).into_iter().flatten() {
                let next = (words.node(step.addr), 1);
                offer(next, &[step.inp], Some(rest));
                offer(next, &[step.inp], rest.get(1..));
            }
            let Some(next) = follow(node, letter) else { break };
            node = words.node(next);
        }
        found.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
        found.dedup();
        found
    }

    /// The word's VADER and Hu–Liu scores, if either lists it.
    pub fn polarity(&self, word: &str) -> Option<Polarity> {
        let [vader, hu_liu] =
            (self.scores.get(word)? as u16).to_le_bytes().map(|byte| f32::from(byte as i8));
        Some(Polarity { sentiwordnet: 0.0, vader: vader / 40.0, hu_liu })
    }

    /// Whether NLTK's English list has the word.
    pub fn is_stop_word(&self, word: &str) -> bool {
        self.stop_words.contains(word)
    }

    /// The standard spelling of slang, an acronym or a common slip.
    pub fn standard_spelling(&self, typed: &str) -> Option<&'static str> {
        self.slang.get(typed).copied()
    }

    /// The emoticon or word that stands in for an emoji, which the training data lacks.
    pub fn emoji_reading(&self, emoji: &str) -> Option<&'static str> {
        self.emoji.get(emoji).copied()
    }
}
