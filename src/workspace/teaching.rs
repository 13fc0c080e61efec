//! Has a teacher label the texts that a student is to learn from.

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::evaluation::predict;
use super::{NamedModel, Workspace};
use crate::analysis::Predictions;
use crate::base::Random;
use crate::corpus::TweetKey;
use crate::model::{Advice, Course};

impl Workspace {
    /// A file of predictions teaches only the texts that it has answers for.
    pub(super) fn advice<'a>(
        &self,
        teacher: &NamedModel,
        texts: &[(TweetKey, &'a str)],
        course: &Course,
    ) -> Result<Vec<Advice<'a>>> {
        let (name, own) = (&teacher.name, teacher.model.labels());
        let map = self.label_map(own, course.labels).with_context(|| {
            format!(
                "{name} predicts {own}, so it cannot teach {}; choose a teacher with those labels",
                course.labels
            )
        })?;
        let classifier = teacher.model.classifier();
        let answers = classifier.answers();
        let mut texts = texts.to_vec();
        texts.retain(|&(key, _)| answers.is_none_or(|answers| answers.get(key).is_some()));
        ensure!(
            !texts.is_empty(),
            "{name} has no prediction for any text that may be learned from; \
             add its predictions for a training or distant set"
        );
        let most = course.preset.teaching.most_texts;
        if texts.len() > most {
            texts = texts.sample(&mut Random::seed_from_u64(course.seed), most).copied().collect();
        }
        let (keys, texts): (Vec<TweetKey>, Vec<&str>) = texts.into_iter().unzip();
        let predictions = match answers {
            Some(answers) => {
                let all: Vec<_> = keys.iter().filter_map(|&key| answers.get(key)).collect();
                Predictions::recorded(&all, own, course.labels, &map)
            }
            None => {
                let chances = predict(classifier, &texts, course.device, course.progress)?;
                Predictions::new(&chances, own, course.labels, &map)
            }
        };
        let advice =
            |(row, text)| Advice { text, probabilities: predictions.probabilities(row).to_vec() };
        Ok(texts.into_iter().enumerate().map(advice).collect())
    }
}
