//! Turns a user's word on an expression, a sense or a spelling into a lasting annotation.

use anyhow::{Context, Result, ensure};

use crate::annotation::{AnnotationKind, Ledger, Step, located};
use crate::corpus::TweetKey;
use crate::error::{Listing, Problem, Remedy};
use crate::text::{
    Doc, FixKind, FixTarget, GAP, Overrides, Pipeline, REJECTED, Span, TokenKind, dictionary_form,
    lower_case,
};
use crate::workspace::OpenDataset;

const MAX_SPELLING_LENGTH: usize = 200;

/// What a user says of some tokens of one tweet.
#[derive(Clone, Debug, PartialEq)]
pub enum CorrectionRequest {
    Expression(Span, bool),
    /// A word's first token, and a WordNet sense key.
    Sense(usize, String),
    Spelling(usize, String),
}

/// A correction that someone has made and not withdrawn.
pub struct StandingFix {
    pub annotator: String,
    pub is_own: bool,
    /// [`TweetKey::EVERY`] if it is for everywhere.
    pub tweet: TweetKey,
    pub target: FixTarget,
    pub value: String,
}

/// The tokens that some words name, as close together as they come.
pub fn find_words(doc: &Doc, words: &str) -> Result<Span> {
    let from = |start: usize| {
        let mut places = start..doc.tokens.len().min(start + Span::WIDEST);
        let named = words.split_whitespace().filter(|word| ![GAP, "..."].contains(word));
        let tokens =
            named.map(|word| places.find(|&at| lower_case(doc.typed(at)) == lower_case(word)));
        Span::of(tokens.collect::<Option<Vec<usize>>>()?)
    };
    let tightest = (0..doc.tokens.len()).filter_map(from).min_by_key(|span| span.extent().len());
    tightest.with_context(|| {
        format!("the tweet does not have '{words}'; give its words as they are typed")
    })
}

impl CorrectionRequest {
    /// What it is about in this tweet, what it is about everywhere, and its value.
    fn resolve(&self, text: &str, pipeline: &Pipeline) -> Result<([FixTarget; 2], String)> {
        let mut overrides = Overrides::default();
        match self {
            Self::Expression(tokens, true) => overrides.expressions.push((*tokens, true)),
            Self::Sense(token, key) => overrides.senses.extend(
                pipeline.pack.lexicon().wordnet.by_key(key).map(|key| (*token, key.1.synset)),
            ),
            _ => {}
        }
        let doc = pipeline.analyse(text, &overrides);
        let (kind, tokens, sought, value) = match self {
            Self::Expression(tokens, is_one) => {
                ensure!(tokens.count() > 1, "an expression needs two words or more");
                let word = |token: usize| match token == tokens.first() || token == tokens.last() {
                    true => doc.lemma(token),
                    false => doc.normalized(token),
                };
                let runs = tokens.runs().map(|run| run.map(word).collect::<Vec<_>>().join(" "));
                let found = doc.mwe_at(tokens.first()).filter(|mwe| mwe.tokens == *tokens);
                let lemma =
                    found.map_or_else(|| dictionary_form(&doc, *tokens), |mwe| mwe.lemma.clone());
                let value = if *is_one { lemma } else { REJECTED.into() };
                (FixKind::Mwe, *tokens, runs.collect::<Vec<_>>().join(&format!(" {GAP} ")), value)
            }
            Self::Sense(token, key) => {
                let chosen = doc
                    .sense_at(*token)
                    .filter(|chosen| overrides.senses.contains(&(*token, chosen.sense.synset)));
                let chosen = chosen.with_context(|| {
                    let cause = format!("'{}' has no sense {key} here", doc.typed(*token));
                    Problem::new(cause, Remedy::LookUp(Listing::Senses))
                })?;
                let lemma = key.split('%').next().unwrap_or_default().replace('_', " ");
                (FixKind::Sense, chosen.tokens, lemma, key.clone())
            }
            Self::Spelling(token, standard) => {
                let standard =
                    lower_case(standard).split_whitespace().collect::<Vec<_>>().join(" ");
                let is_word = matches!(
                    doc.tokens[*token].kind,
                    TokenKind::Word | TokenKind::Number | TokenKind::Hashtag
                );
                ensure!(is_word, "only a word, a number or a hashtag has a spelling");
                ensure!(
                    (1..=MAX_SPELLING_LENGTH).contains(&standard.len()),
                    "give the standard spelling, in a few words at most"
                );
                (FixKind::Spelling, Span::one(*token), lower_case(doc.typed(*token)), standard)
            }
        };
        let stretches: Vec<_> = tokens.runs().map(|run| doc.bytes(run)).collect();
        let here = FixTarget {
            kind,
            words: stretches
                .iter()
                .map(|bytes| &text[bytes.clone()])
                .collect::<Vec<_>>()
                .join(&format!(" {GAP} ")),
            ranges: stretches
                .iter()
                .map(|bytes| [bytes.start, bytes.end].map(|at| text[..at].chars().count()))
                .collect(),
        };
        Ok(([here, FixTarget { kind, words: sought, ranges: Vec::new() }], value))
    }
}

impl OpenDataset {
    /// It withdraws the annotator's earlier corrections of the same words, so an expression can be resized.
    pub fn fix(
        &self,
        (row, request, is_for_everywhere): (usize, &CorrectionRequest, bool),
        pipeline: &Pipeline,
        ledger: &Ledger,
    ) -> Result<Step> {
        let ([here, everywhere], value) = request.resolve(self.data.text(row), pipeline)?;
        let (tweet, target) = match is_for_everywhere {
            true => (TweetKey::EVERY, everywhere),
            false => (self.data.key(row), here.clone()),
        };
        let mut step = self.step().with(tweet, AnnotationKind::Fix(target.clone()), Some(&value));
        for annotation in ledger.about(self.data.key(row)).filter(|annotation| annotation.is_own) {
            if matches!(annotation.kind, AnnotationKind::Fix(other) if located(other, self.data.text(row)).overlaps(&here) && *other != target)
            {
                step = step.with(annotation.tweet, annotation.kind.clone(), None);
            }
        }
        Ok(step)
    }

    /// The corrections that bear on a row.
    pub fn fixes_at(&self, row: usize, pipeline: &Pipeline, ledger: &Ledger) -> Vec<StandingFix> {
        let doc = pipeline.analyse(self.data.text(row), &Overrides::default());
        let is_typed = |target: &FixTarget| {
            (0..doc.tokens.len()).any(|at| lower_case(doc.typed(at)) == target.words)
        };
        let remarks = ledger.about(self.data.key(row)).chain(ledger.about(TweetKey::EVERY));
        remarks
            .filter_map(|annotation| match (annotation.kind, annotation.value) {
                (AnnotationKind::Fix(target), Some(value))
                    if is_typed(target)
                        || !located(target, doc.text).places(&doc, value).is_empty() =>
                {
                    Some(StandingFix {
                        annotator: annotation.annotator.into(),
                        is_own: annotation.is_own,
                        tweet: annotation.tweet,
                        target: target.clone(),
                        value: value.into(),
                    })
                }
                _ => None,
            })
            .collect()
    }
}
