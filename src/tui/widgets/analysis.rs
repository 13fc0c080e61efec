//! One tweet as one model read it, which the marked text and the list of words draw.

use std::sync::Arc;

use anyhow::Result;

use crate::analysis::TextAttribute;
use crate::model::Explanation;
use crate::ops::evaluate::causes_of;
use crate::ops::explain::SenseEntry;
use crate::text::{Overrides, Span};
use crate::workspace::NamedModel;

/// A model's explanation of one tweet, with the tweet's phrases and likely causes of error.
pub struct Analysis {
    pub row: usize,
    pub model: Arc<NamedModel>,
    pub explanation: Arc<Explanation>,
    pub phrases: Vec<Span>,
    pub causes: Vec<TextAttribute>,
    /// The phrase that was last chosen, and its senses.
    pub senses: Option<(usize, Vec<SenseEntry>)>,
}

impl Analysis {
    pub fn new(
        row: usize,
        text: &str,
        overrides: &Overrides,
        model: &Arc<NamedModel>,
    ) -> Result<Self> {
        let explanation = model.model.explain(text, overrides)?;
        Ok(Self {
            row,
            model: model.clone(),
            phrases: explanation.phrases(),
            causes: causes_of(text, overrides, &explanation, model.model.language()),
            explanation: explanation.into(),
            senses: None,
        })
    }
}
