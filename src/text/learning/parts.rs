//! Teaches the part-of-speech tagger, on its own earlier guesses.

use super::learner::{Learner, rounds, wishes};
use crate::text::dictionaries::Dictionaries;
use crate::text::gold::GoldText;
use crate::text::tagging::parts::tag_with;
use crate::text::tagging::table::Table;
use crate::text::tagging::{Tag, Taggers};

const MOST_ROWS: usize = 32_000;

pub fn learn(texts: &[&GoldText], taggers: &Taggers) -> Table<{ Tag::LEARNED }> {
    let spell = |text: &&GoldText| {
        let tokens = taggers.spell(&text.text, &Dictionaries::default());
        (tokens.iter().map(|token| text.tag_of(token)).collect::<Vec<_>>(), tokens)
    };
    let mut lessons: Vec<_> = texts.iter().map(spell).collect();
    let mut learner = Learner::new(0.2, 0.3);
    for at in rounds(lessons.len(), 3) {
        let (tags, tokens) = &mut lessons[at];
        tag_with(tokens, |sentence, place, of_tags| {
            let features = [&sentence.word_features(place), of_tags].concat();
            let scores = learner.sum(&features);
            if let Some(tag) = tags[place] {
                let mut wish = scores;
                wishes(&mut wish, tag as usize);
                if wish[tag as usize] > 0.03 {
                    learner.step(features.iter().copied(), wish);
                }
            }
            scores
        });
    }
    learner.finish(MOST_ROWS)
}
