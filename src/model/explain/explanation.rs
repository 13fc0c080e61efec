//! One tweet as a model read it: the analysis that the app draws and `explain` prints.

use std::ops::Range;

use serde::Serialize;

use crate::base::math::kernel::{argmax, softmax};
use crate::corpus::Label;
use crate::text::{Doc, MweKind, MweSource, Negation, Span, Tag, TokenKind, WordSense};

/// A prediction, with the tweet's analysis and what each token added to it.
pub struct Explanation {
    pub label: Label,
    pub probabilities: Vec<f32>,
    /// They sum to zero over the classes.
    pub logits: Vec<f32>,
    pub tokens: Vec<ExplainedToken>,
    pub mwes: Vec<ExplainedMwe>,
    pub sense_use: SenseUse,
    pub method: Method,
}

/// How the attributions were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// With the bias, they add up to the logit.
    Exact,
    /// Each is what the logit loses without that word.
    Occlusion,
    None,
}

/// What reaches the model of each word's WordNet sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SenseUse {
    Nothing,
    Score,
    WneEmbeddings,
    Both,
}

/// One token of an [`Explanation`].
pub struct ExplainedToken {
    /// Bytes of the tweet.
    pub range: Range<usize>,
    pub kind: TokenKind,
    pub normalized: String,
    /// The standard spelling where it is not what was typed, or a hashtag's words.
    pub respelling: Option<String>,
    pub lemma: String,
    pub tag: Tag,
    pub negation: Negation,
    pub usage: TokenUse,
    /// Whether the model has no embedding for it, whether or not it is dropped for that.
    pub is_unknown: bool,
    /// What the token adds to each class's logit. The tokens of a unit share its part equally.
    pub attributions: Vec<f32>,
    pub wordnet_sense: Option<(Span, WordSense)>,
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
    /// The word or expression, with `_` between its words.
    #[serde(skip)]
    pub word: String,
    /// From 1, commonest first.
    pub number: usize,
    pub out_of: usize,
    pub probability: f32,
    /// Of each of the word's senses, in this context.
    pub probabilities: Vec<f32>,
}

/// One multi-word expression of an [`Explanation`].
#[derive(Serialize)]
pub struct ExplainedMwe {
    pub tokens: Span,
    pub lemma: String,
    pub kind: MweKind,
    pub source: MweSource,
    pub gloss: Option<String>,
    /// What the built-in table says that it means, even where WordNet has it too.
    #[serde(skip)]
    table_gloss: Option<&'static str>,
    /// Whether the model read it as one unit. If not, it read the words one by one.
    pub embedded: bool,
}

/// What a classifier reports of one unit that it read.
pub struct ReadUnit {
    pub tokens: Span,
    pub is_mwe: bool,
    pub is_known: bool,
    pub attributions: Vec<f32>,
    pub induced_sense: Option<InducedSense>,
}

impl Explanation {
    /// What the taggers say of a tweet that no model has read.
    pub fn of_language(doc: &Doc, classes: usize) -> Self {
        let token =
            |((index, token), negation): ((usize, &crate::text::Token), Negation)| ExplainedToken {
                range: token.range.clone(),
                kind: token.kind,
                normalized: doc.normalized(index).into(),
                respelling: doc.respelling(index),
                lemma: doc.lemma(index).into(),
                tag: token.tag,
                negation,
                usage: TokenUse::Read,
                is_unknown: false,
                attributions: vec![0.0; classes],
                wordnet_sense: None,
                induced_sense: None,
            };
        let mut tokens: Vec<ExplainedToken> =
            doc.tokens.iter().enumerate().zip(doc.negations()).map(token).collect();
        for (chosen, ranked) in doc.senses.iter().zip(doc.ranked_senses(doc.senses.iter(), 0)) {
            for token in chosen.tokens.iter() {
                tokens[token].wordnet_sense =
                    ranked.first().map(|sense| (chosen.tokens, sense.clone()));
            }
        }
        // An acronym's words make an expression, but on the page it is one token.
        let mwes = doc.mwes.iter().filter(|mwe| mwe.tokens.count() > 1).map(|mwe| {
            let sense = tokens[mwe.tokens.first()].wordnet_sense.as_ref();
            let sense =
                sense.filter(|(span, _)| *span == mwe.tokens).map(|(_, sense)| &*sense.gloss);
            let table_gloss = doc.lexicon.idioms().get(&mwe.lemma).map(|idiom| idiom.gloss);
            ExplainedMwe {
                tokens: mwe.tokens,
                lemma: mwe.lemma.replace('_', " "),
                kind: mwe.kind,
                source: mwe.source,
                gloss: sense.or(table_gloss).map(String::from),
                table_gloss,
                embedded: false,
            }
        });
        Self {
            mwes: mwes.collect(),
            tokens,
            label: 0,
            probabilities: vec![1.0 / classes as f32; classes],
            logits: vec![0.0; classes],
            sense_use: SenseUse::Nothing,
            method: Method::None,
        }
    }

    /// Adds what a model made of the tweet. Any token in none of its `units` was dropped.
    pub fn take_in(&mut self, units: &[ReadUnit], logits: Vec<f32>) {
        self.tokens.iter_mut().for_each(|token| token.usage = TokenUse::Dropped);
        for unit in units {
            let mwe = self.mwes.binary_search_by_key(&unit.tokens, |mwe| mwe.tokens).ok();
            if let Some(mwe) = mwe.filter(|_| unit.is_mwe) {
                self.mwes[mwe].embedded = true;
            }
            for place in unit.tokens.iter() {
                let token = &mut self.tokens[place];
                let usage = if unit.is_known { TokenUse::Read } else { TokenUse::Unknown };
                token.usage = token.usage.max(usage);
                token.induced_sense =
                    token.induced_sense.take().or_else(|| unit.induced_sense.clone());
                for (sum, attribution) in token.attributions.iter_mut().zip(&unit.attributions) {
                    *sum += attribution / unit.tokens.count() as f32;
                }
            }
        }
        self.probabilities.clone_from(&logits);
        softmax(&mut self.probabilities);
        (self.label, self.logits) = (argmax(&self.probabilities) as Label, logits);
    }

    /// The tweet in the pieces that a reader weighs: each expression, and each token outside one.
    pub fn phrases(&self) -> Vec<Span> {
        let phrase = |token: usize| self.mwe_at(token).map_or(Span::one(token), |mwe| mwe.tokens);
        let phrases = (0..self.tokens.len()).map(|token| (token, phrase(token)));
        phrases
            .filter(|(token, phrase)| phrase.first() == *token)
            .map(|(_, phrase)| phrase)
            .collect()
    }

    /// The bytes of the tweet that some tokens span.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }

    /// Some tokens of `text` as they were typed, with `…` for a gap.
    pub fn typed(&self, tokens: Span, text: &str) -> String {
        tokens.runs().map(|run| &text[self.bytes(run)]).collect::<Vec<_>>().join(" … ")
    }

    pub fn mwe_at(&self, token: usize) -> Option<&ExplainedMwe> {
        let begun = self.mwes.partition_point(|mwe| mwe.tokens.first() <= token);
        self.mwes[..begun].last().filter(|mwe| mwe.tokens.contains(token))
    }

    /// Whether a token lies between the parts of an expression.
    pub fn is_in_gap(&self, token: usize) -> bool {
        let begun = self.mwes.partition_point(|mwe| mwe.tokens.first() <= token);
        self.mwes[..begun].last().is_some_and(|mwe| mwe.tokens.gap().any(|at| at == token))
    }

    /// The first of some tokens that has an AdaGram sense, and that sense.
    pub fn induced_sense(&self, tokens: Span) -> Option<(usize, &InducedSense)> {
        tokens.iter().find_map(|token| Some((token, self.tokens[token].induced_sense.as_ref()?)))
    }

    /// One for a word or a WordNet expression; one for each word of any other expression.
    pub fn wordnet_senses(&self, tokens: Span) -> impl Iterator<Item = &WordSense> {
        tokens.iter().filter_map(|token| {
            let (span, sense) = self.tokens[token].wordnet_sense.as_ref()?;
            (span.first() == token).then_some(sense)
        })
    }

    /// What is out of the ordinary in a phrase, or in how the model read it.
    pub fn notes(&self, phrase: Span) -> Vec<String> {
        let mut notes = Vec::new();
        let tokens = || phrase.iter().map(|token| &self.tokens[token]);
        if let Some(mwe) = self.mwe_at(phrase.first()) {
            let own_gloss = mwe.table_gloss.filter(|_| mwe.source == MweSource::Idioms);
            let meaning = own_gloss.map(|gloss| format!(": {gloss}")).unwrap_or_default();
            notes.push(format!("{} “{}”, {}{meaning}", mwe.kind.name(), mwe.lemma, mwe.source));
            let read = if mwe.embedded {
                "has an embedding"
            } else {
                "no embedding, so read word by word"
            };
            notes.extend((self.method != Method::None).then(|| read.into()));
        }
        notes.extend(
            tokens().filter_map(|token| Some(format!("read as “{}”", token.respelling.as_ref()?))),
        );
        if tokens().any(|token| token.negation == Negation::Scope) {
            notes.push("in the scope of a negation".into());
        }
        if tokens().any(|token| token.is_unknown) {
            notes.push("unknown to the model".into());
        }
        if tokens().all(|token| token.usage == TokenUse::Dropped) {
            notes.push("dropped: the model never sees it".into());
        }
        notes
    }

    /// What some tokens add to one class's logit.
    pub fn attribution(&self, tokens: impl Iterator<Item = usize>, label: Label) -> f32 {
        tokens.map(|token| self.tokens[token].attributions[usize::from(label)]).sum()
    }

    /// What some tokens add to the first label's lead over the second.
    pub fn contrast(
        &self,
        tokens: impl Iterator<Item = usize> + Clone,
        [first, second]: [Label; 2],
    ) -> f32 {
        self.attribution(tokens.clone(), first) - self.attribution(tokens, second)
    }

    /// The label to set the prediction against: the `wanted` one if it lost, or else the runner-up.
    pub fn rival(&self, wanted: Option<Label>) -> Label {
        let mut others = self.logits.clone();
        others[usize::from(self.label)] = f32::NEG_INFINITY;
        wanted.filter(|&wanted| wanted != self.label).unwrap_or(argmax(&others) as Label)
    }

    /// The class that some tokens lift most, and by how much.
    pub fn push(&self, tokens: Span) -> (Label, f32) {
        let lift = |class: usize| self.attribution(tokens.iter(), class as Label);
        let lifts: Vec<f32> = (0..self.logits.len()).map(lift).collect();
        let class = argmax(&lifts);
        (class as Label, lifts[class])
    }
}
