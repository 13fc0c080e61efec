//! Trains the part-of-speech tagger, on its own earlier guesses.

use super::adagrad::{AdaGrad, neg_gradients, shuffled_epochs};
use crate::text::doc::Tag;
use crate::text::eval::GoldText;
use crate::text::taggers::Taggers;
use crate::text::taggers::pos::tag_with;
use crate::text::taggers::table::Table;

const MAX_ROWS: usize = 32_000;

pub fn learn(texts: &[&GoldText], taggers: &Taggers) -> Table<{ Tag::LEARNED }> {
    let spell = |text: &&GoldText| {
        let tokens = taggers.spell(&text.text, |_| None);
        (tokens.iter().map(|token| text.tag_of(token)).collect::<Vec<_>>(), tokens)
    };
    let mut examples: Vec<_> = texts.iter().map(spell).collect();
    let mut optimiser = AdaGrad::new(0.2, 0.3);
    for at in shuffled_epochs(examples.len(), 3) {
        let (tags, tokens) = &mut examples[at];
        tag_with(tokens, |sentence, place, of_tags| {
            let features = [&sentence.word_features(place), of_tags].concat();
            let scores = optimiser.sum(&features);
            if let Some(tag) = tags[place] {
                let mut neg_gradient = scores;
                neg_gradients(&mut neg_gradient, tag as usize);
                if neg_gradient[tag as usize] > 0.03 {
                    optimiser.step(features.iter().copied(), neg_gradient);
                }
            }
            scores
        });
    }
    optimiser.finish(MAX_ROWS)
}
