//! Ranks all of a word's senses by their probability, for display.

use super::{DocContext, SenseModel, as_lemmas};
use crate::base::math::kernel::softmax;
use crate::text::doc::{ChosenSense, Doc, SenseCandidate, SenseRanker, WordSense};

impl SenseRanker for SenseModel {
    fn rank(&self, doc: &Doc, chosen: &[ChosenSense], most: usize) -> Vec<Vec<WordSense>> {
        let doc_context = DocContext::new(doc);
        let rank = |first: usize, synset: u32| {
            let target = self.target(doc, first)?;
            let mut open = self.scores(&target, &doc_context.context(target.tokens)).into_iter();
            let score = |candidate: &SenseCandidate| {
                target.is_open(candidate).then(|| open.next()).flatten()
            };
            let mut probs: Vec<f32> = target
                .all
                .iter()
                .map(score)
                .map(|score| score.unwrap_or(f32::NEG_INFINITY))
                .collect();
            softmax(&mut probs);
            let mut ranked: Vec<(&SenseCandidate, f32)> = target.all.iter().zip(probs).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.count.cmp(&a.0.count)));
            ranked.sort_by_key(|(candidate, _)| candidate.sense.synset != synset);
            let lemmas = match doc.mwe_at(first).filter(|_| target.tokens.count() > 1) {
                Some(mwe) => as_lemmas(&mwe.lemma),
                None => doc.tokens[first].spelling.words[0].lemmas.clone(),
            };
            let describe = |(candidate, probability): (&SenseCandidate, f32)| WordSense {
                token: first,
                out_of: target.all.len(),
                probability,
                ..WordSense::new(
                    doc.lexicon,
                    &lemmas[usize::from(candidate.lemma)].1,
                    candidate.sense,
                )
            };
            Some(ranked.into_iter().take(most.saturating_add(1)).map(describe).collect())
        };
        chosen
            .iter()
            .map(|chosen| rank(chosen.tokens.first(), chosen.sense.synset).unwrap_or_default())
            .collect()
    }
}
