//! Why a model gave a tweet one label and not another: its words, n-grams and channels.

use anyhow::Result;
use serde::Serialize;

use crate::corpus::Label;
use crate::model::{Explanation, Model};
use crate::ops::evaluate::EvalContext;
use crate::text::{Overrides, Span};

const MAX_NGRAMS: usize = 20;

/// What something adds to the first label's lead over the second, in logits.
#[derive(Clone, Serialize)]
pub struct Part {
    pub text: String,
    pub lead: f32,
}

/// The words and the bias add up to the lead, if the attributions are exact. So do the channels and
/// the bias.
#[derive(Clone, Serialize)]
pub struct Why {
    /// The prediction, and the label that it is set against. They are the model's own.
    #[serde(skip)]
    pub sides: [Label; 2],
    pub lead: f32,
    pub bias: f32,
    pub words: Vec<Part>,
    pub ngrams: Vec<Part>,
    pub channels: Vec<Part>,
}

impl Why {
    pub fn new(
        (text, overrides): (&str, &Overrides),
        explanation: &Explanation,
        against: Label,
        model: &Model,
    ) -> Result<Self> {
        let (reasons, sides) = (model.breakdown(text, overrides)?, [explanation.label, against]);
        let lead = |parts: &[f32]| parts[usize::from(sides[0])] - parts[usize::from(against)];
        let strongest = |mut parts: Vec<Part>, most: usize| {
            parts.retain(|part| part.lead != 0.0);
            parts.sort_by(|a, b| b.lead.abs().total_cmp(&a.lead.abs()));
            parts.truncate(most);
            parts
        };
        let word = |phrase: Span| Part {
            text: explanation.typed(phrase, text),
            lead: explanation.contrast(phrase.iter(), sides),
        };
        let ngrams = reasons.ngrams.iter().map(|(&(start, end), parts)| Part {
            text: text[explanation.bytes(start..end)].into(),
            lead: lead(parts),
        });
        let channels = reasons
            .channels
            .iter()
            .map(|(&name, parts)| Part { text: name.into(), lead: lead(parts) });
        Ok(Self {
            lead: lead(&explanation.logits),
            bias: lead(&explanation.logits)
                - explanation.contrast(0..explanation.tokens.len(), sides),
            words: strongest(explanation.phrases().into_iter().map(word).collect(), usize::MAX),
            ngrams: strongest(ngrams.collect(), MAX_NGRAMS),
            channels: strongest(channels.collect(), usize::MAX),
            sides,
        })
    }
}

impl EvalContext {
    /// The model's label for a gold one that it did not predict, or else its runner-up.
    pub fn rival_label(&self, explanation: &Explanation, gold: Option<Label>) -> Label {
        explanation.rival(gold.and_then(|gold| self.model_label(gold)))
    }

    /// The first of the model's labels that counts as one of the dataset's.
    pub fn model_label(&self, label: Label) -> Option<Label> {
        let (own, name) = (self.model.model.labels(), Some(self.labels().name(label)));
        own.find(self.map.as_ref()?.0.iter().find(|(_, target)| target.as_deref() == name)?.0)
    }
}
