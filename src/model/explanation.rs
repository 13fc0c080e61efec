//! One tweet as a model read it: the analysis that the app draws and `explain` prints.

use std::ops::Range;

use serde::Serialize;

use crate::base::kernel::{argmax, softmax};
use crate::corpus::Label;
use crate::text::{MweSource, Reading, TokenKind, WordSense, choose_senses};

pub struct Explanation {
    pub label: Label,
    pub probabilities: Vec<f32>,
    /// They sum to zero over the classes.
    pub logits: Vec<f32>,
    pub tokens: Vec<ExplainedToken>,
    pub mwes: Vec<ExplainedMwe>,
    /// Whether the WordNet senses reached the model, or are only shown.
    pub uses_wordnet_senses: bool,
}

pub struct ExplainedToken {
    /// Bytes of the tweet.
    pub range: Range<usize>,
    pub kind: TokenKind,
    pub normalized: String,
    pub reading: TokenUse,
    /// What the token adds to each class's logit. The tokens of a unit share its part equally.
    pub attributions: Vec<f32>,
    pub wordnet_sense: Option<WordSense>,
    pub induced_sense: Option<InducedSense>,
}

/// How much of a token reached the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TokenUse {
    Dropped,
    /// It has no embedding, so only its features count.
    Unknown,
    Read,
}

/// The AdaGram sense whose vector the model used.
#[derive(Clone, Debug, Serialize)]
pub struct InducedSense {
    #[serde(skip)]
    pub(super) id: usize,
    /// From 1, commonest first.
    pub number: usize,
    pub out_of: usize,
    pub probability: f32,
}

#[derive(Serialize)]
pub struct ExplainedMwe {
    #[serde(serialize_with = "as_indices")]
    pub tokens: Range<usize>,
    pub lemma: String,
    pub source: MweSource,
    /// Whether the model read it as one unit. If not, it read the words one by one.
    pub embedded: bool,
}

fn as_indices<S: serde::Serializer>(
    range: &Range<usize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(range.clone())
}

/// What a classifier reports of one unit that it read.
pub(super) struct ReadUnit<'r> {
    pub tokens: Range<usize>,
    pub key: &'r str,
    pub is_known: bool,
    pub attributions: Vec<f32>,
    pub induced_sense: Option<InducedSense>,
}

impl Explanation {
    pub(super) fn new(
        reading: &Reading,
        units: Vec<ReadUnit>,
        logits: Vec<f32>,
        uses_wordnet_senses: bool,
    ) -> Self {
        let unread = |(index, token): (usize, &crate::text::Token)| ExplainedToken {
            range: token.range.clone(),
            kind: token.kind,
            normalized: reading.normalized(index).into(),
            reading: TokenUse::Dropped,
            attributions: vec![0.0; logits.len()],
            wordnet_sense: None,
            induced_sense: None,
        };
        let mut tokens: Vec<ExplainedToken> =
            reading.tokens.iter().enumerate().map(unread).collect();
        for unit in &units {
            for token in &mut tokens[unit.tokens.clone()] {
                token.reading = token.reading.max(if unit.is_known {
                    TokenUse::Read
                } else {
                    TokenUse::Unknown
                });
                token.induced_sense =
                    token.induced_sense.take().or_else(|| unit.induced_sense.clone());
                for (sum, attribution) in token.attributions.iter_mut().zip(&unit.attributions) {
                    *sum += attribution / unit.tokens.len() as f32;
                }
            }
        }
        for sense in choose_senses(reading) {
            for token in &mut tokens[sense.tokens.clone()] {
                token.wordnet_sense = Some(sense.clone());
            }
        }
        // An acronym's words may make an expression, but on the page it is one token.
        let mwes = reading.mwes.iter().filter(|mwe| mwe.tokens.len() > 1).map(|mwe| {
            let from_start =
                &units[units.partition_point(|unit| unit.tokens.start < mwe.tokens.start)..];
            let mut alongside =
                from_start.iter().take_while(|unit| unit.tokens.start == mwe.tokens.start);
            ExplainedMwe {
                tokens: mwe.tokens.clone(),
                lemma: mwe.lemma.replace('_', " "),
                source: mwe.source,
                embedded: alongside.any(|unit| unit.key == mwe.lemma),
            }
        });
        let mut probabilities = logits.clone();
        softmax(&mut probabilities);
        Self {
            label: argmax(&probabilities) as Label,
            probabilities,
            mwes: mwes.collect(),
            logits,
            tokens,
            uses_wordnet_senses,
        }
    }

    /// The tweet in the pieces that a reader weighs: each expression, and each token outside one.
    pub fn phrases(&self) -> Vec<Range<usize>> {
        let mut mwes = self.mwes.iter().peekable();
        let mut phrases = Vec::new();
        let mut next = 0;
        while next < self.tokens.len() {
            let end = mwes
                .next_if(|mwe| mwe.tokens.start <= next)
                .map_or(0, |mwe| mwe.tokens.end)
                .max(next + 1);
            phrases.push(std::mem::replace(&mut next, end)..end);
        }
        phrases
    }

    /// The bytes of the tweet that some tokens span.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }

    pub fn mwe_at(&self, token: usize) -> Option<&ExplainedMwe> {
        self.mwes.iter().find(|mwe| mwe.tokens.contains(&token))
    }

    /// The first of some tokens that has an AdaGram sense, and that sense.
    pub fn induced_sense(&self, mut tokens: Range<usize>) -> Option<(usize, &InducedSense)> {
        tokens.find_map(|token| Some((token, self.tokens[token].induced_sense.as_ref()?)))
    }

    /// What is out of the ordinary in how the model read a phrase of `text`.
    pub fn notes(&self, phrase: Range<usize>, text: &str) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(mwe) = self.mwe_at(phrase.start) {
            let source = match mwe.source {
                MweSource::WordNet => "WordNet",
                MweSource::List => "an added list",
                MweSource::Collocation => "a collocation",
            };
            let read = if mwe.embedded { "read as one unit" } else { "read word by word" };
            notes.push(format!("MWE “{}” ({source}), {read}", mwe.lemma));
        }
        let tokens = &self.tokens[phrase];
        for token in tokens.iter().filter(|token| token.kind == TokenKind::Word) {
            if token.normalized != text[token.range.clone()].to_lowercase().replace('’', "'") {
                notes.push(format!("read as “{}”", token.normalized));
            }
        }
        match tokens.iter().map(|token| token.reading).max() {
            Some(TokenUse::Dropped) => notes.push("dropped: the model never sees it".into()),
            Some(TokenUse::Unknown) => notes.push("no embedding: only any features count".into()),
            _ => {}
        }
        notes
    }

    /// What some tokens add to one class's logit.
    pub fn attribution(&self, tokens: Range<usize>, label: Label) -> f32 {
        self.tokens[tokens].iter().map(|token| token.attributions[usize::from(label)]).sum()
    }

    /// The class that some tokens lift most, and by how much.
    pub fn push(&self, tokens: Range<usize>) -> (Label, f32) {
        let lifts: Vec<f32> = (0..self.logits.len())
            .map(|class| self.attribution(tokens.clone(), class as Label))
            .collect();
        let class = argmax(&lifts);
        (class as Label, lifts[class])
    }
}
