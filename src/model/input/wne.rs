//! WNE (Pandya and Oussalah, section 4.3): vectors for what lies just above and below a WordNet sense.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::embedding::WordVectors;
use crate::lexicon::WordNet;

/// These are the vectors of WordNet's lemmas, from which each synset's is worked out on first use.
#[derive(Serialize, Deserialize)]
pub struct WneEmbeddings {
    lemmas: WordVectors,
    #[serde(skip)]
    by_synset: OnceLock<Vec<OnceLock<Vec<f32>>>>,
}

impl WneEmbeddings {
    pub fn new(wordnet: &WordNet, word2vec: &WordVectors) -> Self {
        Self {
            lemmas: word2vec.narrowed(|word| wordnet.is_lemma(word)),
            by_synset: OnceLock::new(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.lemmas.vectors().is_whole()
    }

    pub fn width(&self) -> usize {
        2 * self.lemmas.vectors().width()
    }

    /// The mean vector of the words of a synset's hypernyms, and then that of its hyponyms'.
    pub fn of(&self, wordnet: &WordNet, synset: u32) -> &[f32] {
        let mean = |synsets: &Vec<u32>| {
            let words = synsets.iter().flat_map(|&other| &wordnet.synset(other).words);
            self.lemmas.mean(words.map(|word| word.to_lowercase().replace(' ', "_")))
        };
        let by_synset =
            self.by_synset.get_or_init(|| vec![OnceLock::new(); wordnet.synset_count()]);
        by_synset[synset as usize].get_or_init(|| {
            let synset = wordnet.synset(synset);
            [&synset.hypernyms, &synset.hyponyms].map(mean).concat()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::embedding::Vectors;
    use crate::text::LanguagePack;

    #[test]
    fn a_dog_lies_below_canine_and_above_puppy_and_corgi() {
        let words = ["canine", "puppy", "corgi", "dog"].map(String::from).into();
        let vectors = Vectors::quantise(&[1.0, 2.0, 4.0, 8.0], 1);
        let wordnet = &LanguagePack::built_in().lexicon().wordnet;
        let dog = wordnet.senses("dog").next().unwrap().synset;
        assert_eq!(
            WneEmbeddings::new(wordnet, &WordVectors::new(words, vectors)).of(wordnet, dog),
            [1.0, 3.0]
        );
    }
}
