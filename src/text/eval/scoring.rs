//! Scores readings of raw text against its annotations, by each shared task's own measure.

use serde::{Deserialize, Serialize};

use super::GoldText;
use crate::lexicon::LEXICON;
use crate::text::doc::Doc;
use crate::text::taggers::Tag;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    Expressions,
    Senses,
    Spelling,
    PartsOfSpeech,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub task: Task,
    /// F1 or accuracy, as [`Task::measure`] says.
    pub value: f64,
    pub precision: f64,
    pub recall: f64,
    /// How many links, words or changes the annotators marked.
    pub items: usize,
    pub data: String,
}

impl Task {
    pub const ALL: [Self; 4] =
        [Self::Expressions, Self::Senses, Self::Spelling, Self::PartsOfSpeech];

    pub fn name(self) -> &'static str {
        ["MWEs", "WordNet senses", "spelling", "parts of speech"][self as usize]
    }

    pub fn measure(self) -> &'static str {
        ["link F1", "accuracy", "F1", "accuracy"][self as usize]
    }
}

/// So many right, out of so many.
#[derive(Clone, Copy, Default)]
struct Share(usize, usize);

impl Share {
    fn add(&mut self, is_right: bool) {
        *self = Self(self.0 + usize::from(is_right), self.1 + 1);
    }

    fn value(self) -> f64 {
        self.0 as f64 / self.1.max(1) as f64
    }
}

/// For each task: of what the taggers said, and of what the annotators said.
#[derive(Default)]
pub struct Tally([[Share; 2]; Task::ALL.len()]);

impl Tally {
    pub fn add(&mut self, gold: &GoldText, reading: &Doc) {
        if let Some(annotated) = &gold.mwes {
            let words = |tokens: &mut dyn Iterator<Item = usize>| {
                let mut words: Vec<usize> =
                    tokens.flat_map(|token| gold.words_under(&reading.tokens[token])).collect();
                words.dedup();
                words
            };
            let shown = reading.mwes.iter().filter(|mwe| mwe.tokens.count() > 1);
            let found: Vec<Vec<usize>> = shown.map(|mwe| words(&mut mwe.tokens.iter())).collect();
            let [said, marked] = &mut self.0[Task::Expressions as usize];
            check_links(&found, annotated, said);
            check_links(annotated, &found, marked);
        }
        for word in &gold.words {
            let tokens = word.tokens(&reading.tokens);
            if let Some(standard) = &word.standard {
                let typed = gold.text[word.range.clone()].to_lowercase();
                let part = |token: usize| match reading.is_respelled(token) {
                    true => reading.normalized(token).to_owned(),
                    false => reading.typed(token).to_lowercase(),
                };
                let is_changed = tokens.clone().any(|token| reading.is_respelled(token));
                let is_right =
                    is_changed && tokens.clone().map(part).collect::<String>() == *standard;
                let [said, marked] = &mut self.0[Task::Spelling as usize];
                is_changed.then(|| said.add(is_right));
                (*standard != typed).then(|| marked.add(is_right));
            }
            if !word.senses.is_empty() {
                let chosen = tokens.clone().next().and_then(|token| reading.sense_at(token));
                let is_right = chosen.is_some_and(|chosen| {
                    let lemma = reading.lemma_of(chosen.tokens.first(), chosen.sense);
                    word.senses.contains(&LEXICON.wordnet.key(lemma, chosen.sense))
                });
                let [said, marked] = &mut self.0[Task::Senses as usize];
                chosen.inspect(|_| said.add(is_right));
                marked.add(is_right);
            }
        }
        for token in reading.tokens.iter().filter(|token| (token.tag as usize) < Tag::LEARNED) {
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
fn check_links(own: &[Vec<usize>], other: &[Vec<usize>], share: &mut Share) {
    for link in own.iter().flat_map(|mwe| mwe.windows(2)) {
        share.add(other.iter().any(|mwe| link.iter().all(|word| mwe.contains(word))));
    }
}
