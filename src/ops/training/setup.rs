//! What a training run is asked for, and all that it starts from.

use anyhow::{Result, ensure};

use super::resources::{MissingResource, ResolvedResources, resolved_resources};
use super::split::{SourceDatasets, Tally, TrainingSplit, Wants, source_datasets};
use crate::annotation::Ledger;
use crate::corpus::LabelSet;
use crate::error::{Problem, Remedy};
use crate::model::{Card, Model, ModelKind, Preset};
use crate::text::{LanguagePack, PIPELINE_VERSION};
use crate::workspace::{NamedModel, Workspace};

/// What the user has asked to be trained.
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
    /// Which question to learn, where the same tweets have been asked several with those labels.
    pub question: Option<String>,
    pub seed: u64,
    pub learn_from_test: bool,
    /// Whether the user has agreed to download a preset's pretrained encoder.
    pub may_download: bool,
}

impl TrainRequest {
    pub fn new(preset: &str) -> Self {
        Self { preset: preset.into(), seed: 1, ..Self::default() }
    }

    pub fn load_preset(&self) -> Result<Preset> {
        Preset::load(&self.preset, &self.changes)
    }
}

/// All that a run starts from.
pub struct Setup {
    pub preset: Preset,
    pub resolved_resources: ResolvedResources,
    pub parent: Option<NamedModel>,
    pub teacher: Option<NamedModel>,
    pub source_datasets: SourceDatasets,
}

impl Setup {
    /// The kind of model that the run makes.
    pub fn system(&self) -> ModelKind {
        self.parent.as_ref().map_or(self.preset.system, |parent| parent.model.manifest.card.system)
    }

    /// The parent, if the run carries on its task rather than starting another.
    pub fn continued(&self) -> Option<&Model> {
        self.parent
            .as_ref()
            .map(|parent| &parent.model)
            .filter(|model| *model.labels() == self.source_datasets.labels)
    }

    pub fn training_split(&self, request: &TrainRequest) -> TrainingSplit<'_> {
        self.source_datasets.training_split(
            request,
            self.preset.min_words,
            self.continued().map(|model| &model.learned),
        )
    }

    pub fn card(&self, request: &TrainRequest, plan: &TrainingSplit) -> Result<Card> {
        let parent = self.parent.as_ref().map(|parent| &parent.model.manifest.card);
        let used = self.resolved_resources.used.iter().map(|info| info.name.clone());
        Ok(Card {
            labels: self.source_datasets.labels.clone(),
            system: self.system(),
            channels: parent.map_or(&self.preset.channels, |card| &card.channels).clone(),
            two_way: self.preset.two_way,
            pipeline_version: parent.map_or(PIPELINE_VERSION, |card| card.pipeline_version),
            language_pack: Some(LanguagePack::built_in().hash().into()),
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

pub fn set_up(workspace: &Workspace, request: &TrainRequest, ledger: &Ledger) -> Result<Setup> {
    let setup = set_up_without_teacher(workspace, request, ledger)?;
    let teacher = request.teacher.as_deref().map(|name| workspace.model(name)).transpose()?;
    Ok(Setup { teacher, ..setup })
}

/// Enough to count what a run would learn from. A teacher may be large, so it is left unopened.
fn set_up_without_teacher(
    workspace: &Workspace,
    request: &TrainRequest,
    ledger: &Ledger,
) -> Result<Setup> {
    let mut preset = request.load_preset()?;
    let resolved_resources = resolved_resources(workspace, &preset)?;
    let parent = request.from.as_deref().map(|name| workspace.model(name)).transpose()?;
    let inherited = parent.as_ref().map(|parent| parent.model.labels());
    let keeps_labels = request.labels.is_none() || request.labels.as_ref() == inherited;
    preset.two_way |=
        keeps_labels && parent.iter().any(|parent| parent.model.manifest.card.two_way);
    let wants = Wants {
        two_way: preset.two_way,
        distant: resolved_resources.needs_distant && parent.is_none(),
    };
    let source_datasets = source_datasets(workspace, request, inherited, wants, ledger)?;
    let fixes = source_datasets.fixes(request);
    let parent = match parent {
        Some(parent) if !fixes.is_empty() => Some(workspace.fixed_model(&parent.name, &fixes)?),
        parent => parent,
    };
    let setup = Setup { preset, resolved_resources, parent, teacher: None, source_datasets };
    if let Some(teacher) = &request.teacher {
        if !workspace.names_a_file(teacher) {
            workspace.check_has_model(teacher)?;
        }
        ensure!(
            setup.system().spec().learns_soft_labels,
            Problem::new("only a CNN learns from a teacher", Remedy::DropTeacher)
        );
    }
    Ok(setup)
}

/// What a run would have to do without. One that continues has all that its parent had.
pub fn missing_resources(
    workspace: &Workspace,
    request: &TrainRequest,
) -> Result<Vec<MissingResource>> {
    let missing_resources =
        resolved_resources(workspace, &request.load_preset()?)?.missing_resources;
    Ok(if request.from.is_some() { Vec::new() } else { missing_resources })
}

/// What a run would learn from, without the test tweets' annotations and with them.
pub fn preview_training(
    workspace: &Workspace,
    request: &TrainRequest,
    ledger: &Ledger,
) -> Result<[Tally; 2]> {
    let setup = set_up_without_teacher(workspace, request, ledger)?;
    let tally = |learn_from_test: bool| {
        setup.training_split(&TrainRequest { learn_from_test, ..request.clone() }).tally
    };
    Ok([false, true].map(tally))
}
