//! The words that lie nearest to a word in a model's own embeddings.

use crate::embedding::Neighbour;
use crate::model::Encoder;

impl Encoder {
    /// By the vectors of all the channels that have one for each word.
    pub fn word_neighbours(&self, word: &str, count: usize) -> Vec<Neighbour> {
        self.vocabulary.neighbours(word, count, |own, other| self.words.cosine(own, other))
    }

    /// For each of a word's AdaGram senses: its nearest words.
    pub fn sense_neighbours(&self, word: &str, count: usize) -> Vec<Vec<Neighbour>> {
        let Some((senses, number)) = self.senses.as_deref().zip(self.vocabulary.number(word))
        else {
            return Vec::new();
        };
        let of_sense = |sense: usize| {
            self.vocabulary.neighbours(word, count, |_, other| senses.nearness(sense, other))
        };
        senses.of(number).map(of_sense).collect()
    }
}
