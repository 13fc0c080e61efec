//! Trains a model from a workspace's datasets and annotations, and saves it beside the others.

use anyhow::{Result, ensure};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::curriculum::{Curriculum, Materials, Tally};
use super::{NamedModel, Workspace};
use crate::analysis::Confusion;
use crate::annotation::Consensus;
use crate::base::progress::Progress;
use crate::base::storage::{self, Format};
use crate::corpus::{FingerprintSet, Label, LabelSet};
use crate::embedding::{Embeddings, Tweet};
use crate::model::cnn::{Cnn, Course, Encoder, Lesson, Speed};
use crate::model::{Card, Device, Model, Preset};
use crate::text::PIPELINE_VERSION;

const EMBEDDINGS: Format = Format { kind: "embeddings", version: 1 };

#[derive(Clone, Debug)]
pub struct TrainRequest {
    pub name: String,
    /// A built-in preset's name, or a file.
    pub preset: String,
    /// The model to continue from.
    pub from: Option<String>,
    /// Empty for every dataset with that role.
    pub train: Vec<String>,
    pub dev: Vec<String>,
    /// Which label set to learn, where the workspace has several.
    pub labels: Option<LabelSet>,
    pub epochs: Option<usize>,
    pub seed: u64,
    pub learn_from_test: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    pub name: String,
    pub labels: LabelSet,
    #[serde(flatten)]
    pub tally: Tally,
    /// The headline score on the development set.
    pub dev_score: Option<f64>,
    #[serde(skip)]
    pub speed: Speed,
}

/// All that a run starts from.
struct Setup {
    preset: Preset,
    parent: Option<NamedModel>,
    materials: Materials,
}

impl Setup {
    /// The parent, if the run carries on its task rather than starting another.
    fn continued(&self) -> Option<&Model> {
        self.parent
            .as_ref()
            .map(|parent| &parent.model)
            .filter(|model| *model.labels() == self.materials.labels)
    }

    fn curriculum(&self, request: &TrainRequest) -> Curriculum<'_> {
        self.materials.curriculum(
            request,
            self.preset.min_words,
            self.continued().map(|model| &model.learned),
        )
    }
}

impl TrainRequest {
    pub fn new(name: String) -> Self {
        Self {
            name,
            preset: "default".into(),
            from: None,
            train: Vec::new(),
            dev: Vec::new(),
            labels: None,
            epochs: None,
            seed: 1,
            learn_from_test: false,
        }
    }
}

impl Workspace {
    fn set_up(&self, request: &TrainRequest, consensus: &Consensus) -> Result<Setup> {
        let mut preset = Preset::load(&request.preset)?;
        if let Some(epochs) = request.epochs {
            (preset.supervised.epochs, preset.continuing.phase.epochs) = (epochs, epochs);
            preset.check()?;
        }
        let parent = request.from.as_deref().map(|name| self.model(name)).transpose()?;
        let materials = self.materials(
            request,
            parent.as_ref().map(|parent| parent.model.labels()),
            consensus,
        )?;
        Ok(Setup { preset, parent, materials })
    }

    /// What a run would learn from, without the test tweets' annotations and with them.
    pub fn preview_training(
        &self,
        request: &TrainRequest,
        consensus: &Consensus,
    ) -> Result<[Tally; 2]> {
        let setup = self.set_up(request, consensus)?;
        Ok([false, true].map(|learn_from_test| {
            setup.curriculum(&TrainRequest { learn_from_test, ..request.clone() }).tally
        }))
    }

    pub fn train(
        &self,
        request: &TrainRequest,
        consensus: &Consensus,
        device: &Device,
        progress: &Progress,
    ) -> Result<Trained> {
        self.check_model_name(&request.name)?;
        let setup = self.set_up(request, consensus)?;
        let (plan, labels) = (setup.curriculum(request), &setup.materials.labels);
        let all_lessons = [&plan.lessons[..], &plan.edits].concat();
        ensure!(
            !all_lessons.is_empty(),
            "there is nothing to learn from: import labelled tweets that no test set has, \
             or add --learn-from-test to use your corrections of test tweets"
        );
        let development: Vec<&str> = plan.development.iter().map(|lesson| lesson.text).collect();
        let judge = |predicted: &[Label]| {
            let gold = plan.development.iter().map(|lesson| Some(lesson.label));
            Confusion::new(labels, gold.zip(predicted.iter().copied())).headline()
        };
        let preset = &setup.preset;
        let course = Course {
            preset,
            labels,
            seed: request.seed,
            device,
            development: &development,
            judge: &judge,
            progress,
        };
        let parent = setup.parent.as_ref().map(|parent| &parent.model);
        let (cnn, speed) = match (setup.continued(), parent) {
            (Some(parent), _) => {
                parent.cnn.continue_with(&plan.edits, &plan.lessons, &plan.familiar, &course)?
            }
            (None, Some(parent)) => parent.cnn.transfer(parent.labels(), &all_lessons, &course)?,
            (None, None) => self.train_from_scratch(&plan, &all_lessons, &course)?,
        };

        let card = Card {
            labels: labels.clone(),
            text: parent.map_or(&preset.text, |parent| &parent.manifest.card.text).clone(),
            pipeline_version: PIPELINE_VERSION,
            seed: request.seed,
            preset: request.preset.clone(),
            settings: toml::to_string(preset)?,
            parent: request.from.clone(),
            trained_on: plan.sources.clone(),
            corrections: plan.tally.corrections,
            test_edits: if request.learn_from_test { plan.tally.test_edits } else { 0 },
            created: jiff::Timestamp::now(),
        };
        let inherited = parent.into_iter().flat_map(|parent| parent.learned.iter());
        let learned: FingerprintSet = plan.fingerprints().chain(inherited).collect();
        let dev_score = (!development.is_empty()).then(|| course.score(&cnn)).transpose()?;
        progress.check()?;
        let name = self.store_model(&request.name, &Model::package(card, &learned, &cnn)?)?;
        Ok(Trained { name, labels: labels.clone(), tally: plan.tally, dev_score, speed })
    }

    fn train_from_scratch(
        &self,
        plan: &Curriculum,
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Cnn, Speed)> {
        let preset = course.preset;
        let distant: Vec<Lesson> = plan
            .distant
            .iter()
            .filter_map(|&(text, label)| Some(Lesson { text, label: label? }))
            .collect();
        let tweet = |text, label: Option<Label>, labels: &LabelSet| Tweet {
            text,
            polarity: label.map_or(0, |label| labels.sign(label)),
        };
        let two_way = LabelSet::two_way();
        let tweets: Vec<Tweet> = if plan.distant.is_empty() {
            lessons
                .iter()
                .map(|lesson| tweet(lesson.text, Some(lesson.label), course.labels))
                .collect()
        } else {
            plan.distant.iter().map(|&(text, label)| tweet(text, label, &two_way)).collect()
        };

        let corpus = tweets.iter().fold(0, |hash, tweet| {
            xxh3_64_with_seed(tweet.text.as_bytes(), hash ^ tweet.polarity as u64)
        });
        let key = serde_json::json!([
            PIPELINE_VERSION,
            corpus,
            preset.text.word_choice(),
            preset.embeddings
        ]);
        let path = self.cache_path("embeddings", &key.to_string());
        let kept: Result<Embeddings> =
            storage::read(&path).and_then(|bytes| EMBEDDINGS.decode(&bytes));
        let has_distant_phase = !distant.is_empty() && preset.distant.epochs > 0;
        course.progress.plan(
            usize::from(kept.is_err()) * Embeddings::STAGES + usize::from(has_distant_phase) + 1,
        );
        let embeddings = kept.or_else(|_| {
            let fresh =
                Embeddings::learn(&tweets, &preset.text, &preset.embeddings, course.progress)?;
            storage::write(&path, &EMBEDDINGS.encode(&fresh)?).map(|()| fresh)
        })?;
        Cnn::train(Encoder::new(preset.text.clone(), embeddings), &distant, lessons, course)
    }
}
