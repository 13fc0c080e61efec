//! A model's predictions for a dataset, kept once made.

use anyhow::{Context, Result};

use super::incremental::IncrementalPredictions;
use crate::analysis::{LabelMap, Outcome, Predictions};
use crate::base::io::storage::Format;
use crate::base::progress::Progress;
use crate::error::{Problem, Remedy};
use crate::model::{Classifier, Cost, Device};
use crate::text::PIPELINE_VERSION;
use crate::workspace::{NamedModel, OpenDataset, Workspace};

/// It holds which tweets the model learned from, so its version rises when the rule for copies changes.
const PREDICTIONS: Format = Format { kind: "predictions", version: 2 };

/// Predicts a dataset, or reads what was predicted before. Without a `map`, the labels must match.
pub fn outcome(
    workspace: &Workspace,
    model: &NamedModel,
    dataset: &OpenDataset,
    map: Option<LabelMap>,
    device: &Device,
    progress: &Progress,
) -> Result<Outcome> {
    incremental_outcome(
        workspace,
        (model, dataset),
        map,
        &IncrementalPredictions::default(),
        device,
        progress,
    )
}

/// The same, with a slow model's predictions in `filling` as they come.
pub fn incremental_outcome(
    workspace: &Workspace,
    (model, dataset): (&NamedModel, &OpenDataset),
    map: Option<LabelMap>,
    incremental: &IncrementalPredictions,
    device: &Device,
    progress: &Progress,
) -> Result<Outcome> {
    let (own, wanted) = (model.model.labels(), dataset.data.labels());
    let map = map.or_else(|| LabelMap::between(own, wanted)).with_context(|| {
        let cause = format!(
            "{} predicts {own}, but {} is labelled {wanted}",
            model.name, dataset.info.name
        );
        let remedy =
            if own.is_within(wanted) { Remedy::KeepModelLabels } else { Remedy::MapModelLabels };
        Problem::new(cause, remedy)
    })?;
    if let Some(answers) = model.model.precomputed() {
        let all: Option<Vec<_>> =
            dataset.data.rows().map(|row| answers.get(dataset.data.key(row))).collect();
        let all = all.with_context(|| {
            format!(
                "{} has {}, and not for all of {}",
                model.name,
                model.model.manifest.card.origin(),
                dataset.info.name
            )
        })?;
        return Ok(Outcome {
            predictions: Predictions::recorded(&all, own, wanted, &map),
            learned: vec![false; all.len()],
        });
    }
    // A model with no encoder predicts the same under any language pack.
    let pack = model.model.classifier().encoder().map_or("", |own| own.pipeline.pack.hash());
    let key = format!(
        "{} {PIPELINE_VERSION} {pack} {}",
        model.model.manifest.identity(),
        dataset.info.content
    );
    let (probabilities, learned) = workspace.kept(&PREDICTIONS, &key, || {
        let texts: Vec<&str> = dataset.data.keyed_texts().map(|(_, text)| text).collect();
        let (classifier, path) =
            (model.model.classifier(), workspace.cache_path("unfinished", &key));
        let probabilities = match model.model.cost().is_slow {
            true => incremental.fill((classifier, device), &texts, &path, progress)?,
            false => predict(classifier, model.model.cost(), &texts, device, progress)?,
        };
        Ok((probabilities, model.model.learned.marks(&texts)))
    })?;
    Ok(Outcome { predictions: Predictions::new(&probabilities, own, wanted, &map), learned })
}

pub fn predict(
    classifier: &dyn Classifier,
    cost: Cost,
    texts: &[&str],
    device: &Device,
    progress: &Progress,
) -> Result<Vec<f32>> {
    progress.begin("Predicting", texts.len());
    // A copy takes with it the projections of all the rare words that so many tweets have.
    let copy = classifier
        .inspectable()
        .filter(|_| texts.len() > 10 * cost.texts_per_pass)
        .map(|cnn| cnn.without(&[]));
    let classifier = copy.as_ref().map_or(classifier, |copy| copy);
    let mut probabilities = Vec::new();
    for texts in texts.chunks(cost.texts_per_pass) {
        probabilities.extend(classifier.predict(texts, device)?);
        progress.advance(texts.len())?;
    }
    Ok(probabilities)
}
