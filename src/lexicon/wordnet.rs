//! WordNet 3.0's lemmas, senses and glosses, with SentiWordNet 3.0's scores.

use std::io::Read;
use std::sync::OnceLock;

use anyhow::Result;
use flate2::bufread::DeflateDecoder;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use super::stored::{SCORE_STEPS, SYNSETS_PER_BLOCK, StoredWordNet};

/// WordNet files each sense under one of these parts of speech.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumCount,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PartOfSpeech {
    Noun,
    Verb,
    #[strum(serialize = "adj")]
    Adjective,
    #[strum(serialize = "adv")]
    Adverb,
}

impl PartOfSpeech {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn abbreviation(self) -> &'static str {
        self.into()
    }
}

/// A sense is one meaning of one lemma.
#[derive(Clone, Copy, Debug)]
pub struct Sense {
    pub synset: u32,
    pub part_of_speech: PartOfSpeech,
    /// How often WordNet's tagged texts use it.
    pub tag_count: u32,
    pub positive: f32,
    pub negative: f32,
    synset_type: u8,
    lexicographer_file: u8,
    lex_id: u8,
}

/// A synset is a set of synonyms, with their definition and their neighbours in the hierarchy.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Synset {
    pub words: Vec<String>,
    pub definition: String,
    pub examples: String,
    /// The synsets immediately above and below it, instances included.
    pub hypernyms: Vec<u32>,
    pub hyponyms: Vec<u32>,
    /// For a satellite adjective, the `word:id` that ends its sense keys.
    pub(super) head: Option<String>,
}

impl Sense {
    /// Its lexicographer file, such as that of the nouns for food.
    pub fn class(&self) -> u8 {
        self.lexicographer_file
    }

    /// SentiWordNet's positive score less its negative one.
    pub fn polarity(&self) -> f32 {
        self.positive - self.negative
    }
}

/// WordNet is read in place, and each block of synsets is inflated on first use.
pub struct WordNet {
    lemmas: fst::Map<&'static [u8]>,
    pub(super) stored: StoredWordNet<'static>,
    /// Where each irregular form first comes in the stored list.
    pub(super) irregular: HashMap<&'static str, usize>,
    inflated: Vec<OnceLock<Vec<Synset>>>,
}

impl WordNet {
    pub(super) fn open(stored: StoredWordNet<'static>) -> Result<Self> {
        let inflated = vec![OnceLock::new(); stored.blocks.len()];
        let places = stored.irregular.iter().enumerate().rev();
        let irregular = places.map(|(place, entry)| (entry.0, place)).collect();
        Ok(Self { lemmas: fst::Map::new(stored.lemmas)?, irregular, inflated, stored })
    }

    /// Every lemma, in lower case with `_` between its words.
    pub fn lemmas(&self) -> &fst::raw::Fst<&'static [u8]> {
        self.lemmas.as_fst()
    }

    /// A lemma's senses, in WordNet's order within each part of speech.
    pub fn senses(&self, lemma: &str) -> impl Iterator<Item = Sense> + Clone + use<> {
        let entry = self.lemmas.get(lemma).unwrap_or(0) as usize;
        let senses = &self.stored.senses.as_chunks::<4>().0[entry >> 7..][..entry & 127];
        let synsets = self.stored.synsets.as_chunks::<4>().0;
        senses.iter().map(move |&bytes| {
            let packed = u32::from_le_bytes(bytes);
            let [synset_type, lexicographer_file, positive, negative] =
                synsets[packed as usize >> 15];
            Sense {
                synset: packed >> 15,
                part_of_speech: match synset_type {
                    1 => PartOfSpeech::Noun,
                    2 => PartOfSpeech::Verb,
                    4 => PartOfSpeech::Adverb,
                    _ => PartOfSpeech::Adjective,
                },
                tag_count: packed & 2047,
                positive: f32::from(positive) / SCORE_STEPS,
                negative: f32::from(negative) / SCORE_STEPS,
                synset_type,
                lexicographer_file,
                lex_id: (packed >> 11 & 15) as u8,
            }
        })
    }

    pub fn senses_as(
        &self,
        lemma: &str,
        part: PartOfSpeech,
    ) -> impl Iterator<Item = Sense> + use<> {
        self.senses(lemma).filter(move |sense| sense.part_of_speech == part)
    }

    /// [`Self::senses_as`] for each, with one search for the lemmas that are spelled alike.
    pub fn senses_of_each<'l>(
        &'l self,
        lemmas: &'l [(PartOfSpeech, String)],
    ) -> impl Iterator<Item = impl Iterator<Item = Sense> + Clone> {
        lemmas.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| {
            let all = self.senses(&alike[0].1);
            alike
                .iter()
                .map(move |(part, _)| all.clone().filter(|sense| sense.part_of_speech == *part))
        })
    }

    /// A sense key, such as `flight%1:04:02::`.
    pub fn key(&self, lemma: &str, sense: Sense) -> String {
        let Sense { synset_type, lexicographer_file, lex_id, .. } = sense;
        // Only a satellite adjective's key needs the synset, which is slow to open.
        let head = (synset_type == 5).then(|| self.synset(sense.synset).head.as_deref()).flatten();
        format!("{lemma}%{synset_type}:{lexicographer_file:02}:{lex_id:02}:{}", head.unwrap_or(":"))
    }

    /// The lemma and the sense that a sense key names.
    pub fn by_key<'k>(&self, key: &'k str) -> Option<(&'k str, Sense)> {
        let (lemma, rest) = key.split_once('%')?;
        let is_named = |sense: &Sense| {
            rest.starts_with(char::from(b'0' + sense.synset_type)) && self.key(lemma, *sense) == key
        };
        Some((lemma, self.senses(lemma).find(is_named)?))
    }

    pub fn is_lemma(&self, word: &str) -> bool {
        self.senses(word).next().is_some()
    }

    pub fn has(&self, lemma: &str, part: PartOfSpeech) -> bool {
        self.senses_as(lemma, part).next().is_some()
    }

    pub fn synset_count(&self) -> usize {
        self.stored.synsets.len() / 4
    }

    pub fn synset(&self, number: u32) -> &Synset {
        let (block, place) =
            (number as usize / SYNSETS_PER_BLOCK, number as usize % SYNSETS_PER_BLOCK);
        let inflate = || -> Result<Vec<Synset>> {
            let mut bytes = Vec::new();
            DeflateDecoder::new(&self.stored.blocks[block][..]).read_to_end(&mut bytes)?;
            Ok(postcard::from_bytes(&bytes)?)
        };
        &self.inflated[block].get_or_init(|| inflate().expect("the built-in lexicon is valid"))
            [place]
    }
}
