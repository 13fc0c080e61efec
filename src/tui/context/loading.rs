//! Opening a dataset and a model, and the chain of queries that follows: predict, then index.

use std::sync::Arc;

use super::Context;
use super::requests::{Change, Request};
use super::snapshot::SNAPSHOT;
use crate::base::progress::Progress;
use crate::model::{Manifest, STARTER};
use crate::ops;
use crate::ops::evaluate::EvalContext;
use crate::ops::import::Imported;
use crate::ops::review::{Exposure, Share, StartingPoint};
use crate::report::ReportTable;
use crate::tui::dialogs::notice::Notice;
use crate::tui::runtime::queries::Query;
use crate::tui::screens::ScreenId;
use crate::workspace::{Bookmark, DatasetInfo, NamedModel};

pub const LOAD: Query = Query::quick("load").outliving_data();
pub const PREDICT: Query = Query::slow("predict").showing_progress(1);
pub const INDEX: Query = Query::slow("index").showing_progress(2);
const LIST: Query = Query::quick("list").outliving_data();
const BOOKMARK: Query = Query::quick("bookmark").unawaited().outliving_data();

impl Context {
    /// Opens one of the datasets just added, or else what was last open. Newly assigned work opens
    /// on its queue.
    pub fn resume(&mut self, imports: &[Imported], bookmark: Bookmark, model: Option<NamedModel>) {
        let added: Vec<DatasetInfo> = imports.iter().map(|import| import.info.clone()).collect();
        let Some(StartingPoint { dataset, mark }) =
            ops::review::starting_point(&self.workspace, &self.datasets, &added, &bookmark)
        else {
            return;
        };
        let is_reviewing = mark.as_ref().is_some_and(|mark| mark.is_open);
        self.screen = if is_reviewing { ScreenId::Review } else { ScreenId::Tweets };
        self.forget_open_data();
        self.announce(Change::Resumed(mark));
        let last_model =
            bookmark.model.filter(|last| self.models.list.iter().any(|(name, _)| name == last));
        self.load(Some(dataset), last_model, model.map(Arc::new));
    }

    /// Leaves nothing open, as when the last dataset has been removed.
    pub fn close_dataset(&mut self) {
        self.forget_open_data();
        self.filter.reset();
        self.screen = ScreenId::Tweets;
        self.announce(Change::Dataset { is_first: false });
    }

    fn forget_open_data(&mut self) {
        self.runtime.queries.invalidate();
        self.eval = None;
        self.snapshot = None;
        self.annotator.share = Share::default();
        self.annotator.exposure = Exposure::default();
    }

    /// Whether the open dataset or model is being replaced, so that the screen is out of date.
    pub fn is_switching(&self) -> bool {
        let queries = &self.runtime.queries;
        self.eval.is_some()
            && (queries.is_running(LOAD) || self.snapshot.is_none() && queries.is_running(SNAPSHOT))
    }

    /// Opens a dataset and a model by name. `None` keeps the one that is open.
    pub fn open(&mut self, dataset: Option<String>, model: Option<String>) {
        let kept = self.eval.as_ref().filter(|_| model.is_none()).map(|eval| eval.model.clone());
        self.load(dataset, model, kept);
    }

    fn load(
        &mut self,
        dataset: Option<String>,
        model: Option<String>,
        loaded_model: Option<Arc<NamedModel>>,
    ) {
        let workspace = self.workspace.clone();
        let open = self.eval.as_ref().map(|eval| eval.dataset.clone());
        let drops_unknown_labels = self.drops_unknown_labels;
        let device = self.device.clone();
        let work = move |_: &Progress| {
            let dataset = dataset.or(open
                .as_ref()
                .filter(|open| open.is_narrowed || open.unanswered > 0)
                .map(|open| open.info.name.clone()));
            let Some(mut dataset) =
                dataset.map(|name| workspace.dataset(&name)).transpose()?.map(Arc::new).or(open)
            else {
                return Ok(None);
            };
            let model = loaded_model.map_or_else(
                || workspace.model(model.as_deref().unwrap_or(STARTER)).map(Arc::new),
                Ok,
            )?;
            let own = model.model.labels();
            let wanted = dataset.data.labels();
            if drops_unknown_labels && own.is_within(wanted) && !own.same_as(wanted) {
                dataset = dataset.narrowed(own)?.into();
            }
            let map = workspace.label_map(own, dataset.data.labels());
            let eval = ops::evaluate::eval_context(&workspace, dataset, model, map, &device);
            Ok(Some((ops::review::own_share(&workspace, &eval.dataset.data)?, eval)))
        };
        self.runtime.queries.start(LOAD, work, |context, loaded| {
            if let Some((share, eval)) = loaded {
                context.set_eval(eval);
                context.take_share(share);
            }
        });
    }

    /// Opens the dataset again after another process has changed it. The digit keys may now mean
    /// other labels, so a dialog stops whoever is typing them.
    pub(super) fn reopen_changed_dataset(&mut self) {
        let is_own_change = !self.runtime.tasks.is_idle() || self.runtime.queries.is_running(LOAD);
        let Some(eval) = self.eval.as_ref().filter(|_| !is_own_change) else { return };
        let name = eval.dataset.info.name.clone();
        self.request(Request::UnlessDialog(Box::new(|context| {
            let note = "Another misread has changed its tweets or its labels, so it has been opened again. Every edit is kept.";
            let table = ReportTable::new("changed", format!("{name} has changed"), &[]).noting(note);
            context.open_dialog(Notice::new(table, None));
            context.open(Some(name), None);
        })));
    }

    /// Makes a dataset and a model the open ones, and starts predicting.
    pub fn set_eval(&mut self, eval: Arc<EvalContext>) {
        self.runtime.queries.invalidate();
        let old = self.eval.replace(eval.clone());
        let has_other_tweets = |old: &Arc<EvalContext>| {
            old.dataset.info.content != eval.dataset.info.content
                || old.dataset.data.question != eval.dataset.data.question
        };
        if old.as_ref().is_none_or(has_other_tweets) {
            self.annotator.exposure = Exposure::default();
            self.filter.reset();
            self.snapshot = None;
            self.announce(Change::Dataset { is_first: old.is_none() });
        }
        self.models.select(&eval.model.name);
        // Words can be looked up while a slow model predicts.
        if eval.model.model.cost().is_slow || !eval.can_predict() {
            self.index();
        }
        if eval.can_predict() {
            let work = move |progress: &Progress| eval.obtain_outcome(progress);
            self.runtime.queries.start(PREDICT, work, |context, _| {
                context.refresh_snapshot();
                context.index();
            });
        }
        self.refilter();
        self.announce(Change::Opened);
        self.remember();
    }

    fn index(&mut self) {
        let Some(eval) = self.eval.clone() else { return };
        self.runtime.queries.start(
            INDEX,
            move |progress| eval.obtain_index(progress),
            |context, _| context.announce(Change::Indexed),
        );
    }

    /// Takes in what other processes have done.
    pub fn catch_up(&mut self) {
        self.refresh_snapshot();
        self.relist();
    }

    fn relist(&mut self) {
        let workspace = self.workspace.clone();
        let eval = self.eval.clone();
        let work = move |_: &Progress| {
            let share = eval
                .as_ref()
                .map(|eval| ops::review::own_share(&eval.workspace, &eval.dataset.data));
            Ok((workspace.datasets()?, workspace.models()?, share.transpose()?.zip(eval)))
        };
        self.runtime.queries.start(LIST, work, |context, (datasets, models, share)| {
            context.datasets = datasets;
            context.models.replace_list(models);
            if let Some((share, eval)) = share
                && context.eval.as_ref().is_some_and(|open| Arc::ptr_eq(open, &eval))
            {
                context.take_share(share);
            }
        });
    }

    /// Takes the list of datasets from a task that has just changed them.
    pub fn set_datasets(&mut self, datasets: Vec<DatasetInfo>) {
        // A listing that began before the change would undo it on screen.
        self.runtime.queries.cancel(LIST);
        self.datasets = datasets;
    }

    /// Takes the list of models from work that has just changed them, and selects one.
    pub fn set_models(&mut self, models: Vec<(String, Manifest)>, selected: &str) {
        self.runtime.queries.cancel(LIST);
        self.models.list = models;
        self.models.select(selected);
    }

    fn take_share(&mut self, share: Share) {
        self.annotator.exposure.show_handed_in(&share);
        if self.annotator.share.blind_work.is_some() && share.blind_work.is_none() {
            self.announce(Change::HandedIn);
        }
        self.annotator.share = share;
    }

    /// Returns the part of the bookmark that belongs to no screen.
    pub fn bookmark(&self) -> Option<Bookmark> {
        let eval = self.eval.as_ref()?;
        Some(Bookmark {
            dataset: Some(eval.dataset.info.name.clone()),
            model: Some(eval.model.name.clone()),
            theme: Some(self.appearance.theme.name.clone()),
            ..Bookmark::default()
        })
    }

    pub fn write_bookmark(&mut self, bookmark: Bookmark) {
        let workspace = self.workspace.clone();
        // A workspace that cannot be written to can still be read, so a failure is not shown.
        let work = move |_: &Progress| Ok(workspace.keep_bookmark(&bookmark).ok());
        self.runtime.queries.start(BOOKMARK, work, |_, _| {});
    }
}
