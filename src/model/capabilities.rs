//! What a model can do. Every model predicts; the rest it may or may not offer.

use anyhow::Result;
use candle_core::Device;

use super::{
    Cnn, Encoder, Example, Explanation, FineTuneData, LogitBreakdown, Parts,
    PrecomputedPredictions, TrainContext, TrainOutput,
};
use crate::corpus::LabelSet;
use crate::text::{LanguagePack, Overrides, Pipeline};

/// A model that gives texts their labels' probabilities.
pub trait Classifier: Send + Sync {
    /// The probability of each label for each text, one text after another.
    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>>;

    /// Returns what turns our words, expressions and senses into its input, if it reads those.
    fn encoder(&self) -> Option<&Encoder> {
        None
    }

    fn explainer(&self) -> Option<&dyn Explainer> {
        None
    }

    fn trainable(&self) -> Option<&dyn Trainable> {
        None
    }

    /// Returns the network, if it is a CNN of one layer, which the Lab can take apart.
    fn inspectable(&self) -> Option<&Cnn> {
        None
    }

    /// Returns its predictions by tweet, if it has only those and cannot read a new text.
    fn precomputed(&self) -> Option<&PrecomputedPredictions> {
        None
    }
}

impl dyn Classifier + '_ {
    /// The language pack that tweets are analysed with beside this classifier.
    pub fn pack(&self) -> &'static LanguagePack {
        self.encoder().map_or_else(LanguagePack::built_in, |encoder| encoder.pipeline.pack)
    }
}

/// A model that can say what each token of a text adds to each label.
pub trait Explainer {
    /// A model with no encoder of its own gives its attributions to the tokens that `pipeline` finds.
    fn explain(
        &self,
        text: &str,
        overrides: &Overrides,
        pipeline: &Pipeline,
    ) -> Result<Explanation>;

    /// The logits shared out among n-grams and channels, if it has such things.
    fn breakdown(&self, _text: &str, _overrides: &Overrides) -> Result<LogitBreakdown> {
        Ok(LogitBreakdown::default())
    }
}

/// A model that has weights: it can learn more, be calibrated and be stored.
pub trait Trainable: Classifier {
    /// Returns a copy that has learned more of the same task.
    fn fine_tune(&self, data: &FineTuneData, train_context: &TrainContext) -> Result<TrainOutput>;

    /// Returns a copy that has learned the context's labels instead of the `old` ones.
    fn transfer(
        &self,
        old: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput>;

    /// Multiplies its logits, as temperature scaling does.
    fn scale_logits(&mut self, factor: f32);

    fn store(&self, parts: &mut Parts) -> Result<()>;
}
