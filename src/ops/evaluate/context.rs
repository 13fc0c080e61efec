//! A dataset and the model that is being studied on it. Whatever is slow to work out about them is
//! worked out when first asked for, and then held.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use foldhash::HashMap;

use super::incremental::IncrementalPredictions;
use super::index::index;
use super::predictions::{incremental_outcome, outcome};
use crate::analysis::health::Copies;
use crate::analysis::{Index, LabelMap, Outcome, Predictions};
use crate::annotation::Ledger;
use crate::base::progress::Progress;
use crate::corpus::LabelSet;
use crate::model::{Classifier, Device, Encoder};
use crate::ops;
use crate::ops::explain::{InspectedCnn, TrainingSets};
use crate::text::Fixes;
use crate::workspace::{NamedModel, OpenDataset, Workspace};

/// A value that one thread works out while any others wait, and that drawing can look at freely.
struct Held<T> {
    value: OnceLock<Arc<T>>,
    working: Mutex<()>,
}

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), working: Mutex::new(()) }
    }
}

impl<T> Held<T> {
    fn obtain(&self, work_out: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let _working = self.value.get().is_none().then(|| self.working.lock());
        if let Some(value) = self.value.get() {
            return Ok(value.clone());
        }
        let value = Arc::new(work_out()?);
        Ok(self.value.get_or_init(|| value).clone())
    }
}

/// One [`Held`] value for each name.
struct ByName<T>(Mutex<HashMap<String, Arc<Held<T>>>>);

impl<T> ByName<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn obtain(&self, name: &str, work_out: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let held = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(name.into())
            .or_default()
            .clone();
        held.obtain(work_out)
    }
}

/// A dataset and a model, with the predictions and the index once they have been made.
pub struct EvalContext {
    pub workspace: Workspace,
    pub device: Device,
    pub dataset: Arc<OpenDataset>,
    pub model: Arc<NamedModel>,
    /// None where their labels differ and the user has not mapped them.
    pub map: Option<LabelMap>,
    outcome: Held<Outcome>,
    incremental: IncrementalPredictions,
    index: Held<Index>,
    rivals: ByName<Outcome>,
    copies: ByName<Copies>,
    training: Held<TrainingSets>,
    inspected_cnn: Held<InspectedCnn>,
    fixed: Mutex<Option<(Fixes, Arc<NamedModel>)>>,
}

/// With no `map`, the labels must match. A file of predictions leaves out the tweets that it lacks.
pub fn eval_context(
    workspace: &Workspace,
    dataset: Arc<OpenDataset>,
    model: Arc<NamedModel>,
    map: Option<LabelMap>,
    device: &Device,
) -> Arc<EvalContext> {
    let map = map.or_else(|| LabelMap::between(model.model.labels(), dataset.data.labels()));
    Arc::new(EvalContext {
        workspace: workspace.clone(),
        device: device.clone(),
        dataset: dataset.answered_by(&model).map_or(dataset, Arc::new),
        model,
        map,
        outcome: Held::default(),
        incremental: IncrementalPredictions::default(),
        index: Held::default(),
        rivals: ByName::new(),
        copies: ByName::new(),
        training: Held::default(),
        inspected_cnn: Held::default(),
        fixed: Mutex::default(),
    })
}

impl EvalContext {
    pub fn labels(&self) -> &LabelSet {
        self.dataset.data.labels()
    }

    pub fn classifier(&self) -> &dyn Classifier {
        self.model.model.classifier()
    }

    /// What the dataset's tweets are analysed with.
    pub fn language(&self) -> &Encoder {
        self.model.model.language()
    }

    pub fn has_own_labels(&self) -> bool {
        self.model.model.labels().same_as(self.labels())
    }

    /// Whether the model is a file of predictions, for other tweets.
    pub fn is_unanswered(&self) -> bool {
        let data = &self.dataset.data;
        self.model.model.precomputed().is_some_and(|answers| answers.get(data.key(0)).is_none())
    }

    pub fn can_predict(&self) -> bool {
        self.map.is_some() && !self.is_unanswered()
    }

    /// If it is ready.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.value.get().map(Arc::as_ref)
    }

    /// Predictions that have this row, and its place in them. A slow model's come a few at a time,
    /// and asking for one puts it next in line.
    pub fn prediction(&self, row: usize) -> Option<(Cow<'_, Predictions>, usize)> {
        if let Some(outcome) = self.outcome() {
            return Some((Cow::Borrowed(&outcome.predictions), row));
        }
        let (own, map) = (self.model.model.labels(), self.map.as_ref()?);
        Some((
            Cow::Owned(Predictions::new(&self.incremental.ask(row)?, own, self.labels(), map)),
            0,
        ))
    }

    /// If it is ready.
    pub fn index(&self) -> Option<&Index> {
        self.index.value.get().map(Arc::as_ref)
    }

    pub fn obtain_outcome(&self, progress: &Progress) -> Result<Arc<Outcome>> {
        self.outcome.obtain(|| {
            incremental_outcome(
                &self.workspace,
                (&self.model, &self.dataset),
                self.map.clone(),
                &self.incremental,
                &self.device,
                progress,
            )
        })
    }

    pub fn obtain_index(&self, progress: &Progress) -> Result<Arc<Index>> {
        self.index.obtain(|| index(&self.workspace, &self.model, &self.dataset, progress))
    }

    /// Any model's, on this dataset.
    pub fn outcome_of(&self, name: &str, progress: &Progress) -> Result<Arc<Outcome>> {
        if name == self.model.name {
            return self.obtain_outcome(progress);
        }
        self.rivals.obtain(name, || {
            let model = self.workspace.model(name)?;
            let same =
                self.map.clone().filter(|_| model.model.labels() == self.model.model.labels());
            let map =
                same.or_else(|| self.workspace.label_map(model.model.labels(), self.labels()));
            outcome(&self.workspace, &model, &self.dataset, map, &self.device, progress)
        })
    }

    /// Of this dataset, or of the one named.
    pub fn copies(&self, name: Option<&str>) -> Result<Arc<Copies>> {
        self.copies.obtain(name.unwrap_or("/"), || match name {
            Some(name) => Ok(Copies::of(&self.workspace.dataset(name)?.data)),
            None => Ok(Copies::of(&self.dataset.data)),
        })
    }

    /// The model as it reads with the users' corrections, which it has yet to be trained on.
    pub fn fixed_model(&self, ledger: &Ledger) -> Result<Arc<NamedModel>> {
        let fixes = ledger.fixes(self.dataset.data.keyed_texts());
        let mut held = self.fixed.lock().unwrap_or_else(PoisonError::into_inner);
        match &*held {
            _ if fixes.is_empty() => Ok(self.model.clone()),
            Some((same, model)) if *same == fixes => Ok(model.clone()),
            _ => {
                let model = Arc::new(self.workspace.fixed_model(&self.model.name, &fixes)?);
                Ok(held.insert((fixes, model)).1.clone())
            }
        }
    }

    pub fn inspected_cnn(&self) -> Result<Arc<InspectedCnn>> {
        self.inspected_cnn.obtain(|| ops::explain::inspected_cnn(&self.workspace, &self.model))
    }

    pub fn training_sets(&self, progress: &Progress) -> Result<Arc<TrainingSets>> {
        self.training.obtain(|| ops::explain::training_sets(&self.workspace, &self.model, progress))
    }
}
