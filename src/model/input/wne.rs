//! WNE (Pandya and Oussalah, section 4.3): vectors for what lies just above and below a WordNet sense.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::embedding::WordVectors;
use crate::lexicon::LEXICON;

#[derive(Serialize, Deserialize)]
pub struct WneEmbeddings {
    lemmas: WordVectors,
    #[serde(skip, default = "unknown")]
    by_synset: Vec<OnceLock<Vec<f32>>>,
}

fn unknown() -> Vec<OnceLock<Vec<f32>>> {
    vec![OnceLock::new(); LEXICON.wordnet.synset_count()]
}

pub fn is_lemma(word: &str) -> bool {
    LEXICON.wordnet.senses(word).next().is_some()
}

impl WneEmbeddings {
    pub fn new(word2vec: &WordVectors) -> Self {
        Self { lemmas: word2vec.narrowed(is_lemma), by_synset: unknown() }
    }

    pub fn is_whole(&self) -> bool {
        self.lemmas.vectors().is_whole()
    }

    pub fn width(&self) -> usize {
        2 * self.lemmas.vectors().width()
    }

    /// The mean vector of the words of a synset's hypernyms, and then that of its hyponyms'.
    pub fn of(&self, synset: u32) -> &[f32] {
        let mean = |synsets: &Vec<u32>| {
            let words = synsets.iter().flat_map(|&other| &LEXICON.wordnet.synset(other).words);
            self.lemmas.mean(words.map(|word| word.to_lowercase().replace(' ', "_")))
        };
        self.by_synset[synset as usize].get_or_init(|| {
            let synset = LEXICON.wordnet.synset(synset);
            [&synset.hypernyms, &synset.hyponyms].map(mean).concat()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::embedding::Vectors;

    #[test]
    fn a_dog_lies_below_canine_and_above_puppy_and_corgi() {
        let words = ["canine", "puppy", "corgi", "dog"].map(String::from).into();
        let vectors = Vectors::quantise(&[1.0, 2.0, 4.0, 8.0], 1);
        let dog = LEXICON.wordnet.senses("dog").next().unwrap().synset;
        assert_eq!(WneEmbeddings::new(&WordVectors::new(words, vectors)).of(dog), [1.0, 3.0]);
    }
}
