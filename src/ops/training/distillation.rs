//! Has a teacher label the texts that a student is to learn from.

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use crate::analysis::Predictions;
use crate::base::Random;
use crate::corpus::TweetKey;
use crate::model::{SoftLabel, TrainContext};
use crate::ops::evaluate::predictions::predict;
use crate::workspace::{NamedModel, Workspace};

/// A file of predictions teaches only the texts that it has answers for.
pub fn soft_labels<'a>(
    workspace: &Workspace,
    teacher: &NamedModel,
    texts: &[(TweetKey, &'a str)],
    train_context: &TrainContext,
) -> Result<Vec<SoftLabel<'a>>> {
    let (name, own) = (&teacher.name, teacher.model.labels());
    let map = workspace.label_map(own, train_context.labels).with_context(|| {
        format!(
            "{name} predicts {own}, so it cannot teach {}; choose a teacher with those labels",
            train_context.labels
        )
    })?;
    let classifier = teacher.model.classifier();
    let answers = classifier.precomputed();
    let mut texts = texts.to_vec();
    texts.retain(|&(key, _)| answers.is_none_or(|answers| answers.get(key).is_some()));
    ensure!(
        !texts.is_empty(),
        "{name} has no prediction for any text that may be learned from; \
         add its predictions for a training or distant set"
    );
    let most = train_context.preset.teaching.most_texts;
    if texts.len() > most {
        texts =
            texts.sample(&mut Random::seed_from_u64(train_context.seed), most).copied().collect();
    }
    let (keys, texts): (Vec<TweetKey>, Vec<&str>) = texts.into_iter().unzip();
    let predictions = match answers {
        Some(answers) => {
            let all: Vec<_> = keys.iter().filter_map(|&key| answers.get(key)).collect();
            Predictions::recorded(&all, own, train_context.labels, &map)
        }
        None => {
            let probs = predict(
                classifier,
                teacher.model.cost(),
                &texts,
                train_context.device,
                train_context.progress,
            )?;
            Predictions::new(&probs, own, train_context.labels, &map)
        }
    };
    let soft_labels =
        |(row, text)| SoftLabel { text, probabilities: predictions.probabilities(row).to_vec() };
    Ok(texts.into_iter().enumerate().map(soft_labels).collect())
}
