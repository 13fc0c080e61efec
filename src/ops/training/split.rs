//! Decides which tweets a training run may learn from, and which it is judged on.

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::TrainRequest;
use super::rivals::rival_datasets;
use crate::annotation::{Corrected, Edit, Ledger};
use crate::base::Random;
use crate::corpus::fingerprint::CopyIndex;
use crate::corpus::{Label, LabelSet, Role, TweetKey};
use crate::error::{Problem, Remedy};
use crate::model::{Example, LearnedTexts};
use crate::text::Fixes;
use crate::workspace::{DatasetInfo, OpenDataset, Workspace};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Learn,
    Judge,
    /// Only its annotated tweets are learned from.
    Edits,
    /// It is here for its texts: a test set's to avoid, or a distant one's for embeddings.
    Texts,
}

struct SourceDataset {
    dataset: OpenDataset,
    corrected: Corrected,
    /// For each row, whether a test set that is held out has a copy of its text.
    in_test: Vec<bool>,
    used_to: Use,
    is_distant: bool,
    /// Whether a teacher, if there is one, labels its texts.
    is_taught: bool,
}

/// What a preset needs of the datasets.
pub struct Wants {
    /// Whether to take the negative and positive tweets of any dataset that has both.
    pub two_way: bool,
    pub distant: bool,
}

/// The datasets that bear on one run.
pub struct SourceDatasets {
    pub labels: LabelSet,
    datasets: Vec<SourceDataset>,
    ledger: Ledger,
}

/// The counts that the user is told before and after a run.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// Labelled tweets to learn from, besides the annotated ones.
    pub examples: usize,
    pub corrections: usize,
    pub confirmations: usize,
    /// Annotated tweets that are in a test set, whether or not they are learned from.
    pub test_edits: usize,
    /// Training tweets dropped because a test set repeats them.
    pub repeated_in_test: usize,
    pub development: usize,
    pub distant: usize,
    /// The texts that a teacher labelled.
    pub taught: usize,
    /// Corrected expressions, senses and spellings.
    pub fixes: usize,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.examples + self.corrections + self.confirmations + self.fixes == 0
    }
}

/// The tweets that one run may learn from and be judged on.
#[derive(Default)]
pub struct TrainingSplit<'a> {
    /// Annotated tweets.
    pub edits: Vec<Example<'a>>,
    pub examples: Vec<Example<'a>>,
    /// Training tweets that the parent model has already learned from.
    pub familiar: Vec<&'a str>,
    pub development: Vec<Example<'a>>,
    /// Each distant text, with its label in [`LabelSet::two_way`] if it has one.
    pub distant: Vec<(&'a str, Option<Label>)>,
    /// What a teacher may label.
    pub to_distil: Vec<(TweetKey, &'a str)>,
    pub sources: Vec<String>,
    pub distant_sources: Vec<String>,
    pub fixes: Fixes,
    pub tally: Tally,
}

pub fn source_datasets(
    workspace: &Workspace,
    request: &TrainRequest,
    parent: Option<&LabelSet>,
    Wants { two_way, distant: wants_distant }: Wants,
    ledger: &Ledger,
) -> Result<SourceDatasets> {
    let find = |names: &[String]| {
        names.iter().map(|name| workspace.dataset_info(name)).collect::<Result<Vec<_>>>()
    };
    let (train, dev, all) = (find(&request.train)?, find(&request.dev)?, workspace.datasets()?);
    let distant = find(&request.distant)?;
    if let Some(other) = distant.iter().find(|info| info.role != Role::Distant) {
        bail!(Problem::new(
            format!("{} is not a distant dataset", other.name),
            Remedy::ImportWithRole("distant")
        ));
    }
    let unlabelled = find(&request.unlabelled)?;
    if let Some(test) = unlabelled.iter().find(|info| info.role == Role::Test) {
        bail!("{} is a test set, so no teacher may label it; leave it out", test.name);
    }
    let labels =
        if two_way { LabelSet::two_way() } else { choose_labels(request, &train, &all, parent)? };
    let fits = |info: &DatasetInfo| {
        info.labels.same_as(&labels) || two_way && labels.is_within(&info.labels)
    };
    for info in train.iter().chain(&dev) {
        ensure!(
            fits(info),
            "{} is labelled {}, and the model would predict {labels}; leave it out",
            info.name,
            info.labels
        );
    }
    if let Some(test) = dev.iter().find(|info| info.role == Role::Test) {
        let cause = format!(
            "{} is a test set, and choosing a model by it would spoil its scores",
            test.name
        );
        bail!(Problem::new(cause, Remedy::ChooseDevSet));
    }
    if let Some(test) =
        train.iter().find(|info| info.role == Role::Test && !request.learn_from_test)
    {
        bail!(Problem::new(format!("{} is a test set", test.name), Remedy::LearnFromTest));
    }

    let rivals = rival_datasets(workspace, request, &train, &all, &labels)?;
    let mut datasets = Vec::new();
    for info in all {
        let is_in = |named: &[DatasetInfo]| named.iter().any(|other| other.name == info.name);
        let used_to = match info.role {
            _ if !fits(&info) => Use::Texts,
            _ if is_in(&train) => Use::Learn,
            _ if is_in(&dev) => Use::Judge,
            _ if rivals.contains(&info.name) => Use::Texts,
            Role::Train if train.is_empty() => Use::Learn,
            Role::Dev if dev.is_empty() => Use::Judge,
            Role::Test | Role::Dev if train.is_empty() || info.role == Role::Test => Use::Edits,
            _ => Use::Texts,
        };
        let is_distant = info.role == Role::Distant
            && used_to == Use::Texts
            && (distant.is_empty() || is_in(&distant));
        let is_taught = request.teacher.is_some()
            && (used_to == Use::Learn || is_distant || is_in(&unlabelled));
        let is_distant = is_distant && wants_distant;
        if used_to != Use::Texts || info.role == Role::Test || is_distant || is_taught {
            let dataset = workspace.open_dataset(info)?;
            datasets.push(SourceDataset {
                corrected: ledger.apply_to(&dataset.data),
                dataset,
                in_test: Vec::new(),
                used_to,
                is_distant,
                is_taught,
            });
        }
    }
    mark_test_copies(&mut datasets);
    Ok(SourceDatasets { labels, datasets, ledger: ledger.clone() })
}

fn mark_test_copies(datasets: &mut [SourceDataset]) {
    let held_out = datasets.iter().filter(|m| m.has_role(Role::Test) && m.used_to != Use::Learn);
    let test_texts = held_out.flat_map(|m| m.dataset.data.keyed_texts()).map(|(_, text)| text);
    let test = CopyIndex::of(test_texts);
    for source in datasets {
        let data = &source.dataset.data;
        source.in_test =
            data.rows().into_par_iter().map(|row| test.contains(data.text(row))).collect();
    }
}

fn choose_labels(
    request: &TrainRequest,
    named: &[DatasetInfo],
    all: &[DatasetInfo],
    parent: Option<&LabelSet>,
) -> Result<LabelSet> {
    let training: Vec<&DatasetInfo> = all.iter().filter(|info| info.role == Role::Train).collect();
    let parent_fits = |labels: &&LabelSet| {
        training.is_empty() || training.iter().any(|info| info.labels.same_as(labels))
    };
    let given = request
        .labels
        .as_ref()
        .or(named.first().map(|info| &info.labels))
        .or(parent.filter(parent_fits));
    let labels = match (given, training.first()) {
        (Some(labels), _) => labels,
        (None, Some(first)) if training.iter().all(|info| info.labels.same_as(&first.labels)) => {
            &first.labels
        }
        (None, Some(_)) => {
            bail!(Problem::new(
                "the training sets have different labels",
                Remedy::ChooseTrainingSets
            ))
        }
        (None, None) => {
            bail!(Problem::new("there is no training set", Remedy::ImportWithRole("train")))
        }
    };
    // The parent's order is that of its weights.
    Ok(parent.filter(|parent| parent.same_as(labels)).unwrap_or(labels).clone())
}

impl SourceDataset {
    fn has_role(&self, role: Role) -> bool {
        self.dataset.info.role == role
    }

    /// A row's corrected label, as a place in another label set.
    fn label_in(&self, row: usize, labels: &LabelSet) -> Option<Label> {
        labels.find(self.dataset.data.labels().name(self.corrected.labels[row]?))
    }
}

impl SourceDatasets {
    /// Those of test tweets and their copies are left out, like their labels.
    pub fn fixes(&self, request: &TrainRequest) -> Fixes {
        let tweets =
            self.datasets.iter().flat_map(|m| m.dataset.data.keyed_texts().zip(&m.in_test));
        let open = tweets.filter(|(_, is_test)| request.learn_from_test || !**is_test);
        self.ledger.fixes(open.map(|(tweet, _)| tweet))
    }

    /// `known` is what the parent model has learned from, if it has the same labels.
    pub fn training_split(
        &self,
        request: &TrainRequest,
        min_words: usize,
        known: Option<&LearnedTexts>,
    ) -> TrainingSplit<'_> {
        let mut plan = TrainingSplit::default();
        let mut edited_keys = HashSet::default();
        let two_way = LabelSet::two_way();
        for source in &self.datasets {
            let data = &source.dataset.data;
            let counts = |plan: &TrainingSplit| {
                (plan.edits.len() + plan.examples.len() + plan.to_distil.len(), plan.distant.len())
            };
            let before = counts(&plan);
            for (row, &is_test) in source.in_test.iter().enumerate() {
                let text = data.text(row);
                if source.is_taught && !is_test {
                    plan.to_distil.push((data.key(row), text));
                }
                if source.is_distant && !is_test {
                    plan.distant.push((text, source.label_in(row, &two_way)));
                }
                let label =
                    source.label_in(row, &self.labels).filter(|_| source.used_to != Use::Texts);
                let Some(example) = label.map(|label| Example { text, label }) else { continue };
                let edit = source.corrected.edits[row];
                let is_fixed = || self.ledger.fixes_of(data.key(row)).values().any(Option::is_some);
                let is_named_dev = source.used_to == Use::Judge && !request.dev.is_empty();
                if (matches!(edit, Edit::Corrected | Edit::Confirmed) || is_fixed())
                    && !is_named_dev
                {
                    if edited_keys.insert(data.key(row)) {
                        plan.add_edit(example, edit, is_test, request.learn_from_test);
                    }
                } else if source.used_to == Use::Judge && !is_test {
                    plan.development.push(example);
                } else if source.used_to == Use::Learn && is_test {
                    plan.tally.repeated_in_test += 1;
                } else if source.used_to == Use::Learn
                    && text.split_whitespace().count() >= min_words
                {
                    plan.examples.push(example);
                }
            }
            let (name, after) = (source.dataset.info.name.clone(), counts(&plan));
            if after.1 > before.1 {
                plan.distant_sources.push(name);
            } else if after.0 > before.0 {
                plan.sources.push(name);
            }
        }
        plan.separate(known, request.seed);
        plan.fixes = self.fixes(request);
        plan.tally.fixes = plan.fixes.count();
        plan
    }
}

impl<'a> TrainingSplit<'a> {
    fn add_edit(&mut self, example: Example<'a>, edit: Edit, is_test: bool, learn_from_test: bool) {
        self.tally.test_edits += usize::from(is_test);
        if !is_test || learn_from_test {
            self.edits.push(example);
            self.tally.corrections += usize::from(edit == Edit::Corrected);
            self.tally.confirmations += usize::from(edit != Edit::Corrected);
        }
    }

    /// Sets apart what the parent knows, and makes sure of a development set that nothing learns from.
    fn separate(&mut self, known: Option<&LearnedTexts>, seed: u64) {
        let known_among = |examples: &[Example]| match known {
            Some(known) => known.marks(&texts_of(examples).collect::<Vec<_>>()),
            None => vec![false; examples.len()],
        };
        // A copy of a corrected tweet must not teach its old label back.
        let edited = CopyIndex::of(texts_of(&self.edits));
        self.examples.retain(|example| !edited.contains(example.text));
        // With nothing new at all, continuing means another pass over the training tweets.
        let is_known = known_among(&self.examples);
        if self.to_distil.is_empty() && (!self.edits.is_empty() || is_known.contains(&false)) {
            for (example, is_known) in std::mem::take(&mut self.examples).into_iter().zip(is_known)
            {
                if is_known {
                    self.familiar.push(example.text);
                } else {
                    self.examples.push(example);
                }
            }
        }
        if self.development.is_empty() {
            self.examples.shuffle(&mut Random::seed_from_u64(seed));
            self.development =
                self.examples.split_off(self.examples.len() - self.examples.len() / 10);
        }
        // A teacher labels each text once, and neither overrules a user nor sees what judges it.
        let closed = CopyIndex::of(texts_of(&self.development).chain(texts_of(&self.edits)));
        let originals = CopyIndex::of(self.to_distil.iter().map(|&(_, text)| text)).originals();
        let mut taught = HashSet::default();
        for ((key, text), original) in
            std::mem::take(&mut self.to_distil).into_iter().zip(originals)
        {
            if !closed.contains(text) && taught.insert(original) {
                self.to_distil.push((key, text));
            }
        }
        let learned = CopyIndex::of(texts_of(&self.examples).chain(texts_of(&self.edits)));
        let is_known = known_among(&self.development);
        for (example, is_known) in std::mem::take(&mut self.development).into_iter().zip(is_known) {
            if !is_known && !learned.contains(example.text) {
                self.development.push(example);
            }
        }
        self.tally.examples = self.examples.len();
        self.tally.development = self.development.len();
        self.tally.distant = self.distant.len();
    }

    /// Every text that the run learns from.
    pub fn texts(&self) -> Vec<&'a str> {
        let labelled = texts_of(&self.edits).chain(texts_of(&self.examples));
        let distant = self.distant.iter().map(|&(text, _)| text);
        let to_distil = self.to_distil.iter().map(|&(_, text)| text);
        labelled.chain(distant).chain(to_distil).collect()
    }
}

fn texts_of<'a>(examples: &[Example<'a>]) -> impl Iterator<Item = &'a str> {
    examples.iter().map(|example| example.text)
}
