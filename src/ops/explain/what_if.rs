//! The other ways in which a phrase could be read.

use anyhow::{Context, Result};

use super::{Meaning, senses_in_context};
use crate::error::{Listing, Problem, Remedy};
use crate::model::{Explanation, Model, SenseUse};
use crate::ops::review::find_words;
use crate::text::{Overrides, Span, TokenKind};

const MAX_SENSES: usize = 12;

impl Overrides {
    fn with_expression(&self, tokens: Span, is_one: bool) -> Self {
        let mut changed = self.clone();
        changed.expressions.retain(|(other, _)| tokens.iter().all(|at| !other.contains(at)));
        changed.expressions.push((tokens, is_one));
        changed
    }
}

/// Each switch of a phrase's sense or extent that the model would notice, and its description.
pub fn switches(
    tweet @ (text, overrides): (&str, &Overrides),
    explanation: &Explanation,
    phrase: Span,
    model: &Model,
) -> Vec<(String, Overrides)> {
    let mut all = Vec::new();
    let Some(encoder) = model.classifier().encoder() else { return all };
    let is_word =
        |at: &usize| explanation.tokens.get(*at).is_some_and(|token| token.kind == TokenKind::Word);
    if is_word(&phrase.first()) {
        if phrase.count() > 1 {
            all.push((
                format!("read “{}” word by word", explanation.typed(phrase, text)),
                overrides.with_expression(phrase, false),
            ));
        }
        for (place, next) in (phrase.last() + 1..=phrase.last() + 4).take_while(is_word).enumerate()
        {
            let (joined, changed) =
                (phrase.with(next), overrides.with_expression(phrase.with(next), true));
            let doc = encoder.pipeline.analyse(text, &changed);
            let is_known =
                doc.mwe_at(next).is_some_and(|mwe| encoder.vocabulary.number(&mwe.lemma).is_some());
            if is_known || place == 0 {
                all.push((
                    format!("read “{}” as one expression", explanation.typed(joined, text)),
                    changed,
                ));
            }
        }
    }
    let induced = explanation.induced_sense(phrase).map(|(token, _)| token);
    for sense in senses_in_context(tweet, (explanation, phrase), encoder, None)
        .into_iter()
        .filter(|sense| !sense.is_chosen)
        .take(MAX_SENSES)
    {
        let mut changed = overrides.clone();
        let description = match (&sense.meaning, induced) {
            (Meaning::AdaGram { number, neighbours }, Some(token)) => {
                changed.induced.retain(|(other, _)| *other != token);
                changed.induced.push((token, *number));
                let words: Vec<&str> = neighbours.iter().map(|near| near.word.as_str()).collect();
                format!("AdaGram's sense like {}", words.join(", "))
            }
            (Meaning::WordNet { sense, .. }, _) if explanation.sense_use != SenseUse::Nothing => {
                changed.senses.retain(|(other, _)| *other != sense.token);
                changed.senses.push((sense.token, sense.synset));
                format!("WordNet's “{}”", sense.gloss)
            }
            _ => continue,
        };
        all.push((description, changed));
    }
    all
}

/// Overrides that name a tweet's words: `senses` as `WORD=SENSE`, and words to join or to part.
pub fn named_overrides(
    text: &str,
    model: &Model,
    senses: &[String],
    [joined, parted]: [&[String]; 2],
) -> Result<Overrides> {
    anyhow::ensure!(
        model.classifier().encoder().is_some() || [senses, joined, parted].concat().is_empty(),
        "this model is given no expressions or senses, so they cannot be switched; edit the text"
    );
    let encoder = model.language();
    let mut overrides = Overrides::default();
    let plain = encoder.pipeline.analyse(text, &overrides);
    let find = |words: &str| find_words(&plain, words);
    for (all, is_one) in [(joined, true), (parted, false)] {
        for words in all {
            overrides = overrides.with_expression(find(words)?, is_one);
        }
    }
    for pair in senses {
        let (word, sense) =
            pair.split_once('=').with_context(|| format!("write '{pair}' as WORD=SENSE"))?;
        let (token, advice) = (find(word)?.first(), || {
            Problem::new(
                format!("'{word}' has no sense {sense} here"),
                Remedy::LookUp(Listing::Senses),
            )
        });
        if let Ok(number) = sense.rsplit('#').next().unwrap_or(sense).parse::<usize>() {
            let doc = encoder.pipeline.analyse(text, &overrides);
            let unit = encoder.units(&doc).into_iter().find(|unit| unit.tokens.first() == token);
            unit.and_then(|unit| encoder.induced_input(unit.word?, number)).with_context(advice)?;
            overrides.induced.push((token, number));
        } else {
            let synset = encoder
                .pipeline
                .pack
                .lexicon()
                .wordnet
                .by_key(sense)
                .with_context(advice)?
                .1
                .synset;
            overrides.senses.push((token, synset));
            let doc = encoder.pipeline.analyse(text, &overrides);
            doc.sense_at(token)
                .filter(|chosen| chosen.sense.synset == synset)
                .with_context(advice)?;
        }
    }
    Ok(overrides)
}
