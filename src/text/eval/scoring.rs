//! Scores readings of raw text against its annotations, by each shared task's own measure.

use strum::EnumCount;

use super::GoldText;
use crate::text::doc::{Doc, Tag};
use crate::text::taggers::score::{Score, Task};

/// So many right, out of so many.
#[derive(Clone, Copy, Default)]
struct Ratio(usize, usize);

impl Ratio {
    fn add(&mut self, is_right: bool) {
        *self = Self(self.0 + usize::from(is_right), self.1 + 1);
    }

    fn value(self) -> f64 {
        self.0 as f64 / self.1.max(1) as f64
    }
}

/// A tally counts, for each task, how many of the taggers' answers were right and how many of the
/// annotators' were found.
#[derive(Default)]
pub struct Tally([[Ratio; 2]; Task::COUNT]);

impl Tally {
    pub fn add(&mut self, gold: &GoldText, doc: &Doc) {
        if let Some(annotated) = &gold.mwes {
            let words = |tokens: &mut dyn Iterator<Item = usize>| {
                let mut words: Vec<usize> =
                    tokens.flat_map(|token| gold.words_under(&doc.tokens[token])).collect();
                words.dedup();
                words
            };
            let shown = doc.mwes.iter().filter(|mwe| mwe.tokens.count() > 1);
            let found: Vec<Vec<usize>> = shown.map(|mwe| words(&mut mwe.tokens.iter())).collect();
            let [said, marked] = &mut self.0[Task::Expressions as usize];
            check_links(&found, annotated, said);
            check_links(annotated, &found, marked);
        }
        for word in &gold.words {
            let tokens = word.tokens(&doc.tokens);
            if let Some(standard) = &word.standard {
                let typed = gold.text[word.range.clone()].to_lowercase();
                let part = |token: usize| match doc.is_respelled(token) {
                    true => doc.normalized(token).to_owned(),
                    false => doc.typed(token).to_lowercase(),
                };
                let is_changed = tokens.clone().any(|token| doc.is_respelled(token));
                let is_right =
                    is_changed && tokens.clone().map(part).collect::<String>() == *standard;
                let [said, marked] = &mut self.0[Task::Spelling as usize];
                if is_changed {
                    said.add(is_right);
                }
                if *standard != typed {
                    marked.add(is_right);
                }
            }
            if !word.senses.is_empty() {
                let chosen = tokens.clone().next().and_then(|token| doc.sense_at(token));
                let is_right = chosen.is_some_and(|chosen| {
                    let lemma = doc.lemma_of(chosen.tokens.first(), chosen.sense);
                    word.senses.contains(&doc.lexicon.wordnet.key(lemma, chosen.sense))
                });
                let [said, marked] = &mut self.0[Task::Senses as usize];
                if chosen.is_some() {
                    said.add(is_right);
                }
                marked.add(is_right);
            }
        }
        for token in doc.tokens.iter().filter(|token| (token.tag as usize) < Tag::LEARNED) {
            if let Some(tag) = gold.tag_of(token) {
                self.0[Task::PartsOfSpeech as usize]
                    .iter_mut()
                    .for_each(|share| share.add(tag == token.tag));
            }
        }
    }

    /// `None` if the texts had no annotation for the task.
    pub fn score(&self, task: Task, data: &str) -> Option<Score> {
        let [said, marked] = self.0[task as usize];
        let (precision, recall) = (said.value(), marked.value());
        let value = match task {
            Task::Senses | Task::PartsOfSpeech => recall,
            _ => 2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE),
        };
        (marked.1 > 0).then(|| Score {
            task,
            value,
            precision,
            recall,
            items: marked.1,
            data: data.into(),
        })
    }
}

/// DiMSUM's measure: a link joins two successive words of an expression, and is right if the other
/// side has both in one of its own.
fn check_links(own: &[Vec<usize>], other: &[Vec<usize>], share: &mut Ratio) {
    for link in own.iter().flat_map(|mwe| mwe.windows(2)) {
        share.add(other.iter().any(|mwe| link.iter().all(|word| mwe.contains(word))));
    }
}
