//! A CNN to be taken apart in class: its steps, its channels and its word vectors.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Headword;
use crate::analysis::pca::project_by_pca;
use crate::analysis::query::QueryContext;
use crate::analysis::{Confusion, Predictions};
use crate::base::math::kernel::dot;
use crate::embedding::{Embeddings, Method};
use crate::lexicon::Lexicon;
use crate::model::{Channel, Classifier, Cnn, Device, Explanation, ForwardTrace, STARTER};
use crate::ops::evaluate::Selection;
use crate::text::{Overrides, Span};
use crate::workspace::{NamedModel, Workspace};

/// An experiment on a dataset takes so many of its tweets at most, and so answers at once.
const MAX_TWEETS: usize = 3000;
const MAX_WORDS: usize = 60;

/// A CNN that the Lab can take apart.
pub struct InspectedCnn {
    /// The model in use if it is a CNN of one layer, and otherwise the starter.
    pub model: Arc<NamedModel>,
    /// The stretch of a column that each channel fills.
    pub channels: Vec<(&'static str, Range<usize>)>,
}

/// One sentence's way through an inspected CNN.
pub struct InspectedSentence {
    pub inspected_cnn: Arc<InspectedCnn>,
    pub text: String,
    pub explanation: Explanation,
    pub forward_trace: ForwardTrace,
    /// For each phrase, the words nearest to its AdaGram sense.
    pub sense_words: Vec<Vec<String>>,
}

/// Some words in one embedding.
pub struct WordMap {
    pub embedding: String,
    /// Each word that has a vector, its sign in the sentiment lexicons, and its place.
    pub words: Vec<(String, i8, [f32; 2])>,
    pub missing: Vec<String>,
    /// The share of their variance that the map keeps.
    pub explained_variance: f32,
    /// Of the first two.
    pub cosine: Option<f32>,
}

pub fn inspected_cnn(workspace: &Workspace, in_use: &Arc<NamedModel>) -> Result<InspectedCnn> {
    let model = match in_use.model.classifier().inspectable() {
        Some(_) => in_use.clone(),
        None => workspace.model(STARTER)?.into(),
    };
    let mut channels = model.model.language().channels();
    if let Some(parts) = word_channels(workspace, &model) {
        channels.splice(..1, parts);
    }
    Ok(InspectedCnn { model, channels })
}

/// The channels inside a model's word vectors. Their widths are on the card of the ancestor that
/// was trained from scratch, if that is still here.
fn word_channels(
    workspace: &Workspace,
    model: &NamedModel,
) -> Option<Vec<(&'static str, Range<usize>)>> {
    let (own, models) = (&model.model.manifest, workspace.models().ok()?);
    let mut kin = models.iter().map(|(_, manifest)| manifest).chain([own]);
    let first = kin.find(|other| {
        other.card.parent.is_none()
            && other.parts.get("vocabulary") == own.parts.get("vocabulary")
            && other.card.channels == own.card.channels
    });
    let settings: toml::Table = first?.card.settings.parse().ok()?;
    let dimensions = |method: &str| {
        usize::try_from(settings.get("embeddings")?.get(method)?.get("dimensions")?.as_integer()?)
            .ok()
    };
    let named =
        || own.card.channels.iter().filter_map(|&channel| Some((channel, channel.vectors_name()?)));
    let size = |channel: Channel| match channel {
        Channel::Skipgram => dimensions("skipgram").unwrap_or(0),
        Channel::Sswe | Channel::Ssmwe => dimensions("ssmwe").unwrap_or(0),
        _ => 0,
    };
    let whole = model.model.language().words.width();
    let rest = whole.checked_sub(named().map(|(channel, _)| size(channel)).sum())?;
    let mut end = 0;
    let stretch = |(channel, name): (Channel, &'static str)| {
        let start = end;
        end += if channel == Channel::Word2vec { rest } else { size(channel) };
        (name, start..end)
    };
    let parts: Vec<_> = named().map(stretch).collect();
    (end == whole).then_some(parts)
}

impl Selection {
    /// Up to [`MAX_TWEETS`] of the filter's rows, evenly spaced.
    pub fn spaced_rows(&self) -> Vec<usize> {
        self.scope.iter().step_by(self.scope.count().div_ceil(MAX_TWEETS).max(1)).collect()
    }
}

impl InspectedCnn {
    pub fn cnn(&self) -> Result<&Cnn> {
        self.model.model.classifier().inspectable().context("it is not a CNN of one layer")
    }

    fn stretches(&self, names: &[&str]) -> Vec<Range<usize>> {
        let named = self.channels.iter().filter(|(name, _)| names.contains(name));
        named.map(|(_, stretch)| stretch.clone()).collect()
    }

    /// With the named channels switched `off`.
    pub fn inspect(self: &Arc<Self>, text: String, off: &[&str]) -> Result<InspectedSentence> {
        let cnn = self.cnn()?;
        let explanation = self.model.model.explain(&text, &Overrides::default())?;
        let near = |phrase| {
            let (_, sense) =
                explanation.induced_sense(phrase).filter(|(_, sense)| sense.out_of > 1)?;
            let words =
                cnn.encoder().sense_neighbours(&sense.word, 4).into_iter().nth(sense.number - 1)?;
            Some(words.into_iter().map(|near| near.word).collect())
        };
        let phrases = explanation.phrases().into_iter().take(MAX_WORDS);
        let sense_words = phrases.map(|phrase| near(phrase).unwrap_or_default()).collect();
        let forward_trace = cnn.inspect(&text, &self.stretches(off));
        Ok(InspectedSentence {
            inspected_cnn: self.clone(),
            text,
            explanation,
            forward_trace,
            sense_words,
        })
    }

    /// The confusion matrix on a sample of a selection's tweets with the named channels switched `off`.
    /// None if the model cannot be scored on them.
    pub fn confusion(&self, selection: &Selection, off: &[&str]) -> Result<Option<Confusion>> {
        let (own, data, rows) =
            (self.model.model.labels(), selection.dataset(), selection.spaced_rows());
        let Some(map) = selection.eval.workspace.label_map(own, data.labels()) else {
            return Ok(None);
        };
        let texts: Vec<&str> = rows.iter().map(|&row| data.text(row)).collect();
        let probs = self.cnn()?.without(&self.stretches(off)).predict(&texts, &Device::Cpu)?;
        let predictions = Predictions::new(&probs, own, data.labels(), &map);
        let pairs =
            rows.iter().map(|&row| selection.gold()[row]).zip(predictions.labels().iter().copied());
        Ok(Some(Confusion::new(data.labels(), pairs)).filter(|confusion| confusion.total() > 0))
    }

    /// Words, between spaces or else commas: in the built-in word2vec, and in the workspace's SSMWE
    /// or else the model's own.
    pub fn maps(&self, typed: &str, learned: &[(Method, Embeddings)]) -> [WordMap; 2] {
        let encoder = self.model.model.language();
        let words = typed
            .split(if typed.contains(',') { ',' } else { ' ' })
            .filter(|word| !word.trim().is_empty());
        let words: Vec<Headword> =
            words.take(MAX_WORDS).map(|word| Headword::typed(word, encoder)).collect();
        let own = self
            .channels
            .iter()
            .find(|(name, _)| name.starts_with("SS"))
            .unwrap_or(&self.channels[0]);
        let pack = encoder.pipeline.pack;
        let sentiment = match learned.iter().find(|(method, _)| *method == Method::Ssmwe) {
            Some((method, embeddings)) => {
                WordMap::new(method.to_string(), pack.lexicon(), &words, |key| {
                    Some(
                        embeddings
                            .vectors()
                            .row(embeddings.vocabulary.number(key)? as usize)
                            .collect(),
                    )
                })
            }
            None => WordMap::new(
                format!("{} ({})", own.0, self.model.name),
                pack.lexicon(),
                &words,
                |key| {
                    let row: Vec<f32> =
                        encoder.words.row(encoder.vocabulary.number(key)? as usize).collect();
                    Some(row.get(own.1.clone())?.to_vec())
                },
            ),
        };
        [
            WordMap::new("word2vec (built in)".into(), pack.lexicon(), &words, |key| {
                pack.taggers().usage.vector(key)
            }),
            sentiment,
        ]
    }
}

impl InspectedSentence {
    /// Each phrase that has several senses, with its place among the phrases.
    pub fn ambiguous_phrases(&self) -> Vec<(usize, Span)> {
        let is_ambiguous = |(_, phrase): &(usize, Span)| {
            self.explanation.induced_sense(*phrase).is_some_and(|(_, sense)| sense.out_of > 1)
                || self.explanation.wordnet_senses(*phrase).any(|sense| sense.out_of > 1)
        };
        self.explanation.phrases().into_iter().enumerate().filter(is_ambiguous).collect()
    }
}

impl WordMap {
    fn new(
        embedding: String,
        lexicon: &Lexicon,
        words: &[Headword],
        vector: impl Fn(&str) -> Option<Vec<f32>>,
    ) -> Self {
        let (mut found, mut directions, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            match vector(&word.key).filter(|vector| dot(vector, vector) > 0.0) {
                Some(vector) => {
                    let length = dot(&vector, &vector).sqrt();
                    directions.push(vector.iter().map(|value| value / length).collect::<Vec<_>>());
                    found.push(word);
                }
                None => missing.push(word.word.clone()),
            }
        }
        let (places, explained_variance) = project_by_pca(&directions);
        let placed = |(word, place): (&Headword, [f32; 2])| {
            let score = lexicon.words.polarity(&word.key).map_or(0.0, |own| own.vader + own.hu_liu);
            (word.word.clone(), i8::from(score > 0.0) - i8::from(score < 0.0), place)
        };
        let cosine = directions.first_chunk().map(|[first, second]| dot(first, second));
        Self {
            embedding,
            words: found.into_iter().zip(places).map(placed).collect(),
            missing,
            explained_variance,
            cosine,
        }
    }
}
