//! What the taggers know of a token out of context. `taggers::profile` works it out.

use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::Tag;
use crate::lexicon::{PartOfSpeech, Sense};

/// The number of values in a word's vector.
pub const DIMENSIONS: usize = 48;

/// A profile holds what the taggers' features need of one spelling. Its words are hashed.
#[derive(Clone, Default)]
pub struct Profile {
    /// The words of its standard spelling.
    pub words: SmallVec<[u64; 2]>,
    /// All of them as one.
    pub form: u64,
    /// For each part of speech: its likeliest lemma, as a place in its first word's list.
    pub bases: [Option<u8>; 4],
    pub lemmas: [u64; 4],
    /// Its other form in a dictionary of phrases, as each part of speech, and then as none.
    pub others: [Option<NonZeroU64>; 5],
    /// Its last one, two, three and four letters.
    pub endings: [u64; 4],
    pub opening: u64,
    pub shape: u8,
    /// How WordNet's uses of it divide among the parts of speech, and whether it is inflected.
    pub parts: u64,
    /// The lexicographer file of its commonest noun and verb senses, from 1.
    pub classes: [u8; 2],
    pub frequency: u8,
    pub usage: WordUsage,
    pub senses: Vec<SenseCandidate>,
    /// Whether it is one word of running text or of a hashtag, or that and a possessive.
    pub is_one_word: bool,
    pub is_in_dictionary: bool,
    pub has_polar_sense: bool,
    /// Whether it has letters, and none of ours.
    pub is_foreign: bool,
}

impl Profile {
    #[inline]
    pub fn other_form(&self, tag: Tag) -> Option<u64> {
        let part = tag.part_of_speech().map_or(PartOfSpeech::ALL.len(), |part| part as usize);
        self.others[part].map(u64::from)
    }
}

/// This is how tweets use one word, as it is stored in the taggers' file.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct WordUsage {
    /// Skip-gram's, all of one length.
    pub vector: [i8; DIMENSIONS],
    /// Among few clusters, and among many. From 1.
    pub clusters: [u8; 2],
    /// From 1 (never capitalised inside a sentence) to 5 (always); 0 if tweets seldom have it.
    pub capitals: u8,
    /// How much it says of a topic, out of 255.
    pub weight: u8,
}

impl Default for WordUsage {
    fn default() -> Self {
        bytemuck::Zeroable::zeroed()
    }
}

/// This is a WordNet sense that a word could have.
#[derive(Clone, Copy)]
pub struct SenseCandidate {
    pub sense: Sense,
    /// A place in the word's list of lemmas.
    pub lemma: u8,
    pub key: u64,
    /// Its uses in WordNet's texts, and those that it is granted for being usual in tweets.
    pub count: u32,
    /// Its place among its lemma's senses.
    pub rank: u8,
    pub is_inflected: bool,
}
