//! Searches for the fewest edits of a tweet that change a model's answer.

use std::ops::Range;

use anyhow::Result;
use serde::Serialize;

use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::model::{Classifier, Device, Explanation};
use crate::text::{LanguagePack, Negation, Span, Tag};

const MAX_EDITS: usize = 3;
/// Only the phrases that weigh most are edited, and only the first few of those replaced.
const PHRASES_EDITED: usize = 24;
const WORDS_REPLACED: usize = 3;
const REPLACEMENTS: usize = 8;
/// The near misses that get another edit.
const BEAM: usize = 4;
const COMMON_WORDS: usize = 4000;
/// Each candidate is predicted whole, so a round tries only as many as fit in this many bytes.
/// That is all of them for a tweet, and two for the longest text.
const BYTES_PER_ROUND: usize = 128_000;

/// An edited tweet that the model gives another label.
#[derive(Clone, Serialize)]
pub struct Counterfactual {
    pub edits: Vec<String>,
    pub text: String,
    #[serde(skip)]
    pub probabilities: Vec<f32>,
}

struct Edit {
    phrase: Span,
    /// In order: some bytes, and what takes their place.
    changes: Vec<(Range<usize>, String)>,
    description: String,
}

impl Edit {
    fn is_drop(&self) -> bool {
        self.changes[0].1.is_empty()
    }
}

fn edits(text: &str, explanation: &Explanation, pack: &'static LanguagePack) -> Vec<Edit> {
    let lexicon = pack.lexicon();
    let mut phrases = explanation.phrases();
    let weight = |phrase: &Span| explanation.attribution(phrase.iter(), explanation.label);
    phrases.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let (mut edits, mut replaced) = (Vec::new(), 0);
    for phrase in phrases.into_iter().take(PHRASES_EDITED) {
        let (typed, token) = (explanation.typed(phrase, text), &explanation.tokens[phrase.first()]);
        let with_space = |bytes: Range<usize>| text[..bytes.start].trim_end().len()..bytes.end;
        let changes =
            phrase.runs().map(|run| (with_space(explanation.bytes(run)), String::new())).collect();
        edits.push(Edit { phrase, changes, description: format!("drop “{typed}”") });
        if token.tag == Tag::Adjective && token.negation == Negation::None && weight(&phrase) > 0.0
        {
            let changes = vec![(token.range.start..token.range.start, "not ".into())];
            edits.push(Edit {
                phrase,
                changes,
                description: format!("put “not” before “{typed}”"),
            });
        }
        let is_content = matches!(token.tag, Tag::Noun | Tag::Verb | Tag::Adjective | Tag::Adverb);
        if phrase.count() == 1
            && is_content
            && replaced < WORDS_REPLACED
            && !lexicon.words.is_stop_word(&token.normalized)
        {
            replaced += 1;
            let part = token.tag.part_of_speech();
            let nearest = pack
                .nearest_words(&token.normalized, COMMON_WORDS)
                .into_iter()
                .map(|(word, _)| word);
            let fits = |word: &String| {
                lexicon.wordnet.lemmatise(word).iter().any(|lemma| Some(lemma.0) == part)
            };
            edits.extend(nearest.filter(fits).take(REPLACEMENTS).map(|word| Edit {
                description: format!("“{typed}” → “{word}”"),
                changes: vec![(token.range.clone(), word)],
                phrase,
            }));
        }
    }
    edits
}

fn apply(text: &str, edits: &[&Edit]) -> String {
    let mut changes: Vec<&(Range<usize>, String)> =
        edits.iter().flat_map(|edit| &edit.changes).collect();
    changes.sort_by_key(|(bytes, _)| bytes.start);
    let (mut edited, mut done) = (String::new(), 0);
    for (bytes, new) in changes {
        edited.extend([&text[done..bytes.start.max(done)], new]);
        done = bytes.end.max(done);
    }
    (edited + &text[done..]).trim().into()
}

/// Up to `most` ways to reach `target`, or else any other label, all with the fewest edits that do.
pub fn smallest_counterfactuals(
    (text, explanation): (&str, &Explanation),
    classifier: &dyn Classifier,
    (target, most): (Option<Label>, usize),
    progress: &Progress,
) -> Result<Vec<Counterfactual>> {
    let edits = edits(text, explanation, classifier.pack());
    let predicted = usize::from(explanation.label);
    let target = target.map(usize::from).filter(|&target| target != predicted);
    let max_tries = (BYTES_PER_ROUND / text.len().max(1)).max(1);
    let mut beam: Vec<Vec<usize>> = vec![Vec::new()];
    for _ in 0..MAX_EDITS {
        progress.check()?;
        let mut tries: Vec<Vec<usize>> = Vec::new();
        for (earlier, next) in
            beam.iter().flat_map(|earlier| (0..edits.len()).map(move |next| (earlier, next)))
        {
            let mut chosen = [&earlier[..], &[next]].concat();
            chosen.sort_unstable();
            if earlier.iter().all(|&other| edits[other].phrase != edits[next].phrase)
                && !tries.contains(&chosen)
            {
                tries.push(chosen);
            }
        }
        if tries.len() > max_tries {
            // The sort is stable, so the weightiest phrases stay first. Dropping one is the surest edit.
            tries.sort_by_key(|places| places.iter().filter(|&&at| !edits[at].is_drop()).count());
            tries.truncate(max_tries);
        }
        let chosen = |places: &[usize]| places.iter().map(|&at| &edits[at]).collect::<Vec<_>>();
        let texts: Vec<String> = tries.iter().map(|places| apply(text, &chosen(places))).collect();
        let answers = classifier
            .predict(&texts.iter().map(String::as_str).collect::<Vec<_>>(), &Device::Cpu)?;
        let answers: Vec<&[f32]> = answers.chunks(explanation.logits.len()).collect();
        let nearness =
            |at: usize| target.map_or(-answers[at][predicted], |target| answers[at][target]);
        let mut order: Vec<usize> = (0..tries.len()).filter(|&at| !texts[at].is_empty()).collect();
        order.sort_by(|&a, &b| nearness(b).total_cmp(&nearness(a)));
        let counterfactuals = |&at: &usize| {
            target.map_or(argmax(answers[at]) != predicted, |target| argmax(answers[at]) == target)
        };
        let mut found: Vec<usize> = order.iter().copied().filter(counterfactuals).collect();
        // Dropping a word is the smaller change.
        found.sort_by_key(|&at| chosen(&tries[at]).iter().filter(|edit| !edit.is_drop()).count());
        if !found.is_empty() {
            let flip = |at: usize| Counterfactual {
                edits: chosen(&tries[at]).iter().map(|edit| edit.description.clone()).collect(),
                text: texts[at].clone(),
                probabilities: answers[at].into(),
            };
            return Ok(found.into_iter().take(most).map(flip).collect());
        }
        beam = order.into_iter().take(BEAM).map(|at| tries[at].clone()).collect();
    }
    Ok(Vec::new())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::model::{Model, Package};
    use crate::text::Overrides;

    /// Always gives the same answer, and counts the bytes that it is asked to predict.
    struct Constant {
        probabilities: Vec<f32>,
        bytes: AtomicUsize,
    }

    impl Classifier for Constant {
        fn predict(&self, texts: &[&str], _: &Device) -> Result<Vec<f32>> {
            self.bytes.fetch_add(texts.concat().len(), Ordering::Relaxed);
            Ok(self.probabilities.repeat(texts.len()))
        }
    }

    #[test]
    fn a_long_text_is_predicted_only_a_few_times() {
        let text = "a lovely day and a dull film, ".repeat(2000);
        let starter = Model::unpack(Package::starter().unwrap()).unwrap();
        let explanation = starter.explain(&text, &Overrides::default()).unwrap();
        let model = Constant { probabilities: explanation.probabilities.clone(), bytes: 0.into() };
        let counterfactuals = smallest_counterfactuals(
            (&text, &explanation),
            &model,
            (None, 5),
            &Progress::default(),
        );
        assert!(counterfactuals.unwrap().is_empty());
        assert!((text.len()..10 * text.len()).contains(&model.bytes.into_inner()));
    }
}
