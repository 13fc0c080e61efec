//! Trains the expression tagger, by the likelihood of each text's annotated spans.

use super::adagrad::{AdaGrad, shuffled_epochs};
use super::phrases::{Annotated, add_annotated, count};
use crate::text::dictionaries::Dictionaries;
use crate::text::span::Span;
use crate::text::taggers::mwe::phrases::{PhraseEntries, Phrases};
use crate::text::taggers::mwe::{Lattice, ROLES, visit_roles};
use crate::text::taggers::table::Table;
use crate::text::taggers::usage::Usage;

const MAX_ROWS: usize = 40_000;
/// Each text is matched against what the other groups' annotators marked, as a new tweet would be.
const GROUPS: usize = 5;

struct Example {
    boundaries: Vec<Vec<u64>>,
    /// In order of first token: each candidate, its features, and whether it was annotated.
    candidates: Vec<(Span, Vec<u64>, bool)>,
}

/// `texts` has each text in each of its spacings.
pub fn learn(
    texts: &[&[Annotated]],
    listed: &PhraseEntries,
    dictionaries: &Dictionaries,
    usage: &Usage,
) -> (Phrases, Table<ROLES>) {
    let phrases_without = |group: Option<usize>| {
        let known = texts.iter().enumerate().filter(|(at, _)| Some(at % GROUPS) != group);
        let (known, mut entries) =
            (known.map(|(_, forms)| &forms[0]).collect::<Vec<_>>(), listed.clone());
        add_annotated(&mut entries, &known);
        count(&mut entries, &known, 0);
        Phrases::new(&entries)
    };
    let mut examples = Vec::new();
    for group in 0..GROUPS {
        let phrases = phrases_without(Some(group));
        for Annotated { doc, spans } in texts.iter().skip(group).step_by(GROUPS).copied().flatten()
        {
            let lattice = Lattice::new(doc, usage, phrases.matches(doc, dictionaries.phrases()));
            let mut candidates = Vec::new();
            lattice.candidates(|candidate| {
                let mut features = Vec::new();
                lattice.span_features(&candidate, |key| features.push(key));
                candidates.push((candidate.tokens, features, spans.contains(&candidate.tokens)));
            });
            let boundaries = (0..=doc.tokens.len()).map(|at| lattice.boundary_features(at).into());
            examples.push(Example { boundaries: boundaries.collect(), candidates });
        }
    }
    let mut optimiser = AdaGrad::new(0.06, 1.0);
    for at in shuffled_epochs(examples.len(), 3) {
        examples[at].fit(&mut optimiser);
    }
    (phrases_without(None), optimiser.finish(MAX_ROWS))
}

impl Example {
    fn fit(&self, optimiser: &mut AdaGrad<ROLES>) {
        let sum = |keys: &Vec<u64>| optimiser.sum(keys);
        let boundaries: Vec<[f32; ROLES]> = self.boundaries.iter().map(sum).collect();
        let odds = |(tokens, features, _): &(Span, Vec<u64>, bool)| {
            let mut edges = 0.0;
            visit_roles(*tokens, |at, role| edges += boundaries[at][role]);
            f64::from(edges + sum(features)[0]).exp()
        };
        let odds: Vec<f64> = self.candidates.iter().map(odds).collect();
        let spans = || self.candidates.iter().zip(&odds).map(|(c, &odds)| (c.0.extent(), odds));
        // The total odds of all readings of the tokens before each boundary, and after it.
        let count = boundaries.len() - 1;
        let (mut before, mut after) = (vec![0.0; count + 1], vec![0.0; count + 1]);
        (before[0], after[count]) = (1.0, 1.0);
        for (at, back) in (0..count).zip((0..count).rev()) {
            before[at + 1] += before[at];
            after[back] = after[back + 1];
            for (extent, odds) in spans() {
                if extent.start == at {
                    before[extent.end] += before[at] * odds;
                }
                if extent.start == back {
                    after[back] += odds * after[extent.end];
                }
            }
        }
        let mut neg_gradients = vec![[0.0; ROLES]; count + 1];
        for ((tokens, features, is_gold), (extent, odds)) in self.candidates.iter().zip(spans()) {
            let prob = before[extent.start] * odds * after[extent.end] / before[count];
            let neg_gradient = f32::from(*is_gold) - prob as f32;
            visit_roles(*tokens, |at, role| neg_gradients[at][role] += neg_gradient);
            optimiser.step(
                features.iter().copied(),
                std::array::from_fn(|role| if role == 0 { neg_gradient } else { 0.0 }),
            );
        }
        for (keys, neg_gradient) in self.boundaries.iter().zip(neg_gradients) {
            optimiser.step(keys.iter().copied(), neg_gradient);
        }
    }
}
