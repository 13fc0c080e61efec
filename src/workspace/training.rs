//! Trains a model from a workspace's datasets and annotations, and saves it beside the others.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::curriculum::{Curriculum, Materials, Tally, Wants};
use super::embeddings::Grounds;
use super::supplies::{Shortfall, Supplies};
use super::{NamedModel, Workspace, pretrained};
use crate::analysis::Confusion;
use crate::annotation::Ledger;
use crate::base::progress::Progress;
use crate::corpus::{FingerprintSet, Label, LabelSet};
use crate::embedding::{Tweet, choose_vocabulary};
use crate::lexicon::ResourceKind;
use crate::model::{
    self, Card, Channel, Course, Device, Ingredients, Lesson, Model, Preset, Revision, Speed,
    System, Taught, Transformer, is_lemma,
};
use crate::text::{Depth, PIPELINE_VERSION};

/// Files of vectors list their commonest words first. So many are kept, for tweets yet unseen.
const COMMON_VECTORS: usize = 30_000;

#[derive(Clone, Debug, Default)]
pub struct TrainRequest {
    pub name: String,
    /// A built-in preset's name, or a file.
    pub preset: String,
    /// `KEY=VALUE` changes to the preset.
    pub changes: Vec<String>,
    /// The model to continue from.
    pub from: Option<String>,
    /// The model whose probabilities are to be learned.
    pub teacher: Option<String>,
    /// What the teacher labels besides the training and distant sets.
    pub unlabelled: Vec<String>,
    /// Each is empty for every dataset with that role.
    pub train: Vec<String>,
    pub dev: Vec<String>,
    pub distant: Vec<String>,
    /// Which label set to learn, where the workspace has several.
    pub labels: Option<LabelSet>,
    pub seed: u64,
    pub learn_from_test: bool,
    /// Whether the user has agreed to download a preset's pretrained encoder.
    pub may_download: bool,
}

impl TrainRequest {
    pub fn new(preset: &str) -> Self {
        Self { preset: preset.into(), seed: 1, ..Self::default() }
    }

    pub(super) fn load_preset(&self) -> Result<Preset> {
        Preset::load(&self.preset, &self.changes)
    }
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
pub(super) struct Setup {
    preset: Preset,
    supplies: Supplies,
    parent: Option<NamedModel>,
    teacher: Option<NamedModel>,
    pub materials: Materials,
}

impl Setup {
    /// The kind of model that the run makes.
    fn system(&self) -> System {
        self.parent.as_ref().map_or(self.preset.system, |parent| parent.model.manifest.card.system)
    }

    /// The parent, if the run carries on its task rather than starting another.
    fn continued(&self) -> Option<&Model> {
        self.parent
            .as_ref()
            .map(|parent| &parent.model)
            .filter(|model| *model.labels() == self.materials.labels)
    }

    pub fn curriculum(&self, request: &TrainRequest) -> Curriculum<'_> {
        self.materials.curriculum(
            request,
            self.preset.min_words,
            self.continued().map(|model| &model.learned),
        )
    }

    fn card(&self, request: &TrainRequest, plan: &Curriculum) -> Result<Card> {
        let parent = self.parent.as_ref().map(|parent| &parent.model.manifest.card);
        let used = self.supplies.used.iter().map(|info| info.name.clone());
        Ok(Card {
            labels: self.materials.labels.clone(),
            system: self.system(),
            channels: parent.map_or(&self.preset.channels, |card| &card.channels).clone(),
            two_way: self.preset.two_way,
            pipeline_version: parent.map_or(PIPELINE_VERSION, |card| card.pipeline_version),
            seed: request.seed,
            preset: request.preset.clone(),
            settings: toml::to_string(&self.preset)?,
            parent: request.from.clone(),
            teacher: request.teacher.clone(),
            source: parent.and_then(|card| card.source.clone()),
            trained_on: [&plan.sources[..], &plan.distant_sources].concat(),
            resources: parent.map_or_else(|| used.collect(), |card| card.resources.clone()),
            corrections: plan.tally.corrections,
            test_edits: if request.learn_from_test { plan.tally.test_edits } else { 0 },
            created: jiff::Timestamp::now(),
            answers_for: Vec::new(),
        })
    }
}

impl Workspace {
    pub(super) fn set_up(&self, request: &TrainRequest, ledger: &Ledger) -> Result<Setup> {
        let mut preset = request.load_preset()?;
        let supplies = self.supplies(&preset)?;
        let parent = request.from.as_deref().map(|name| self.model(name)).transpose()?;
        let inherited = parent.as_ref().map(|parent| parent.model.labels());
        let keeps_labels = request.labels.is_none() || request.labels.as_ref() == inherited;
        preset.two_way |=
            keeps_labels && parent.iter().any(|parent| parent.model.manifest.card.two_way);
        let wants =
            Wants { two_way: preset.two_way, distant: supplies.needs_distant && parent.is_none() };
        let materials = self.materials(request, inherited, wants, ledger)?;
        let fixes = materials.fixes(request);
        let parent = match parent {
            Some(parent) if !fixes.is_empty() => Some(self.fixed_model(&parent.name, &fixes)?),
            parent => parent,
        };
        let teacher = request.teacher.as_deref().map(|name| self.model(name)).transpose()?;
        let setup = Setup { preset, supplies, parent, teacher, materials };
        ensure!(
            setup.teacher.is_none() || setup.system() == System::Cnn,
            "only a CNN learns from a teacher; choose a preset such as default, or leave out --teacher"
        );
        Ok(setup)
    }

    /// What a run would have to do without. One that continues has all that its parent had.
    pub fn shortfalls(&self, request: &TrainRequest) -> Result<Vec<Shortfall>> {
        let shortfalls = self.supplies(&request.load_preset()?)?.shortfalls;
        Ok(if request.from.is_some() { Vec::new() } else { shortfalls })
    }

    /// What a run would learn from, without the test tweets' annotations and with them.
    pub fn preview_training(&self, request: &TrainRequest, ledger: &Ledger) -> Result<[Tally; 2]> {
        let setup = self.set_up(request, ledger)?;
        let tally = |learn_from_test: bool| {
            setup.curriculum(&TrainRequest { learn_from_test, ..request.clone() }).tally
        };
        Ok([false, true].map(tally))
    }

    pub fn train(
        &self,
        request: &TrainRequest,
        ledger: &Ledger,
        device: &Device,
        progress: &Progress,
    ) -> Result<Trained> {
        self.check_model_name(&request.name)?;
        if let Some(base) = request.download()?.filter(|_| !request.may_download) {
            bail!(
                "this preset starts from {base}, which is not on this computer; add --download to get it from Hugging Face"
            );
        }
        let setup = self.set_up(request, ledger)?;
        let mut plan = setup.curriculum(request);
        let (Taught { classifier, speed }, dev_score) =
            self.teach(&setup, &mut plan, request.seed, device, progress)?;
        let elders = setup.parent.iter().chain(&setup.teacher);
        let inherited = elders.flat_map(|elder| elder.model.learned.iter());
        let learned: FingerprintSet = plan.fingerprints().chain(inherited).collect();
        let package = Model::package(setup.card(request, &plan)?, &learned, &*classifier)?;
        progress.check()?;
        let name = self.store_model(&request.name, &package)?;
        if let Some(checkpoint) = self.checkpoint(&setup, &plan, request.seed)? {
            std::fs::remove_file(checkpoint).ok();
        }
        Ok(Trained {
            name,
            labels: package.manifest.card.labels,
            tally: plan.tally,
            dev_score,
            speed,
        })
    }

    /// The same for any two runs that would make the same model. Only a transformer's run keeps one.
    fn checkpoint(&self, setup: &Setup, plan: &Curriculum, seed: u64) -> Result<Option<PathBuf>> {
        if setup.system() != System::Transformer {
            return Ok(None);
        }
        let lessons =
            plan.edits.iter().chain(&plan.lessons).map(|lesson| (lesson.text, lesson.label));
        let parent = setup.parent.as_ref().map(|parent| parent.model.manifest.identity());
        let run =
            (&setup.preset, seed, parent, &setup.materials.labels, lessons.collect::<Vec<_>>());
        Ok(Some(self.cache_path("checkpoint", &serde_json::to_string(&run)?)))
    }

    /// A classifier, and its score on the development set.
    pub(super) fn teach(
        &self,
        setup: &Setup,
        plan: &mut Curriculum,
        seed: u64,
        device: &Device,
        progress: &Progress,
    ) -> Result<(Taught, Option<f64>)> {
        let (labels, lessons) =
            (&setup.materials.labels, [&plan.lessons[..], &plan.edits].concat());
        ensure!(
            !lessons.is_empty()
                || !plan.untaught.is_empty()
                || plan.tally.fixes > 0 && setup.continued().is_some(),
            "there is nothing to learn from: import labelled tweets that no test set has, \
             or add --learn-from-test to use your corrections of test tweets"
        );
        let judge = |predicted: &[Label]| {
            let gold = plan.development.iter().map(|lesson| Some(lesson.label));
            Confusion::new(labels, gold.zip(predicted.iter().copied())).headline()
        };
        let (preset, development) = (&setup.preset, &plan.development[..]);
        let checkpoint = self.checkpoint(setup, plan, seed)?;
        let course = Course {
            checkpoint: checkpoint.as_deref(),
            preset,
            labels,
            seed,
            device,
            development,
            judge: &judge,
            progress,
            advice: &[],
            title: "",
        };
        let advise = |teacher: &NamedModel| self.advice(teacher, &plan.untaught, &course);
        let advice = setup.teacher.as_ref().map(advise).transpose()?.unwrap_or_default();
        let course = Course { advice: &advice, ..course };
        plan.tally.taught = advice.len();
        let revision =
            Revision { corrections: &plan.edits, lessons: &plan.lessons, familiar: &plan.familiar };
        let mut taught = match (setup.continued(), &setup.parent) {
            (Some(parent), _) if advice.is_empty() => {
                parent.classifier().revise(&revision, &course)?
            }
            (_, Some(NamedModel { model, .. })) => {
                model.classifier().transfer(model.labels(), &lessons, &course)?
            }
            (_, None) if preset.system == System::Transformer => {
                let base = &preset.transformer.base;
                let folder =
                    pretrained::obtain(base, false, progress).with_context(|| base.clone())?;
                Transformer::train(&folder, &lessons, &course)?
            }
            (_, None) => self.teach_from_scratch(&setup.supplies, plan, &lessons, &course)?,
        };
        let score = course.finish(&mut *taught.classifier)?;
        Ok((taught, score))
    }

    fn teach_from_scratch(
        &self,
        supplies: &Supplies,
        plan: &Curriculum,
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<Taught> {
        let Course { preset, progress, .. } = *course;
        let distant: Vec<Lesson> = plan
            .distant
            .iter()
            .filter_map(|&(text, label)| Some(Lesson { text, label: label? }))
            .collect();
        let own: Vec<Tweet> = lessons
            .iter()
            .map(|lesson| Tweet { text: lesson.text, polarity: course.labels.sign(lesson.label) })
            .collect();
        let pipeline = self.pipeline(preset, supplies)?;
        let advised = course.advice.iter().map(|advice| Tweet { text: advice.text, polarity: 0 });
        let (own_words, _) = choose_vocabulary(
            &own.iter().copied().chain(advised).collect::<Vec<_>>(),
            &pipeline.no_deeper_than(Depth::Spellings),
            (if course.advice.is_empty() { 1 } else { preset.teaching.min_count }, None),
            progress,
        )?;
        ensure!(own_words.count() > 0, "the training tweets have no word that this preset keeps");

        let tweets = if plan.distant.is_empty() { own } else { plan.distant_tweets() };
        let grounds = Grounds {
            tweets: &tweets,
            sources: &plan.distant_sources,
            preset,
            pipeline: &pipeline,
            supplies,
        };
        let vectors = supplies.of_kind(ResourceKind::Vectors).next();
        let later_stages = usize::from(vectors.is_some()) + preset.stages(!distant.is_empty());
        let learned =
            self.obtain_embeddings(&supplies.recipes, &grounds, later_stages, progress)?;

        let has = |channel: Channel| preset.channels.contains(&channel);
        let is_needed = |word: &str, row: usize| {
            let mut vocabularies =
                learned.iter().map(|learned| &learned.1.vocabulary).chain([&own_words]);
            has(Channel::Word2vec)
                && (row < COMMON_VECTORS || vocabularies.any(|known| known.number(word).is_some()))
                || has(Channel::Wne) && is_lemma(word)
        };
        let users_vectors =
            vectors.map(|info| info.read_vectors(is_needed, progress)).transpose()?;
        let encoder = Ingredients { pipeline, learned, users_vectors, own_words }.combine(preset);
        let encoder = encoder.with_fixes(plan.fixes.over(&Default::default()));
        ensure!(
            encoder.vocabulary.count() > 0,
            "the added vectors have no word that a tweet could have"
        );
        model::train(encoder, self.lexicons(supplies)?, &distant, lessons, course)
    }
}
