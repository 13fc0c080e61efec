//! Attributions on our own tokens: what each logit loses when a phrase is cut out of the tweet.

use anyhow::Result;

use super::Transformer;
use crate::base::math::kernel::centre_rows;
use crate::model::explain::explanation::ReadUnit;
use crate::model::{Explanation, Method};
use crate::text::{Overrides, Pipeline, Span};

/// Each cut costs a pass through the network, so a longer text is cut a run of phrases at a time.
const MAX_CUTS: usize = 48;

impl Transformer {
    pub(super) fn occlude(
        &self,
        text: &str,
        overrides: &Overrides,
        pipeline: &Pipeline,
    ) -> Result<Explanation> {
        let analysis = pipeline.analyse(text, overrides);
        let mut explanation = Explanation::of_language(&analysis, self.classes);
        let phrases = explanation.phrases();
        let cuts: Vec<&[Span]> = phrases.chunks(phrases.len().div_ceil(MAX_CUTS).max(1)).collect();
        let without = |cut: &&[Span]| {
            let mut tokens: Vec<usize> = cut.iter().flat_map(|phrase| phrase.iter()).collect();
            tokens.sort_unstable();
            let (mut rest, mut from) = (String::new(), 0);
            for range in tokens.into_iter().map(|token| &explanation.tokens[token].range) {
                rest.push_str(&text[from..range.start.max(from)]);
                // The words on either side stay one space apart.
                if text[range.end..].starts_with(' ') || range.end == text.len() {
                    rest.truncate(rest.trim_end().len());
                }
                from = range.end;
            }
            (rest + &text[from..]).trim_start().to_owned()
        };
        let texts: Vec<String> =
            [text.into()].into_iter().chain(cuts.iter().map(without)).collect();
        let mut logits = self.network.all_logits(&self.tokenizer.cut(&texts)?)?.to_vec2::<f32>()?;
        logits.iter_mut().for_each(|row| centre_rows(row, self.classes));
        let whole = logits.remove(0);
        let mut units = Vec::new();
        for (cut, left) in cuts.iter().zip(&logits) {
            let lost =
                whole.iter().zip(left).map(|(whole, left)| (whole - left) / cut.len() as f32);
            units.extend(cut.iter().map(|&tokens| ReadUnit {
                tokens,
                is_mwe: false,
                is_known: true,
                attributions: lost.clone().collect(),
                induced_sense: None,
            }));
        }
        explanation.take_in(&units, whole);
        explanation.method = Method::Occlusion;
        Ok(explanation)
    }
}
