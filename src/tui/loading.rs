//! The chain of jobs behind the screens: open a dataset and a model, predict, then survey.

use std::sync::Arc;

use super::app::{App, Overlay};
use super::filter::Filter;
use super::findings::Findings;
use super::jobs::Job;
use super::keymap::Screen;
use super::matrix::Matrix;
use super::prompt::Notice;
use super::review::Review;
use super::tweets::Tweets;
use crate::analysis::queues::Queue;
use crate::base::progress::Progress;
use crate::model::STARTER;
use crate::ops;
use crate::ops::evaluate::EvalContext;
use crate::ops::import::{Imported, is_pretrained};
use crate::report::ReportTable;
use crate::workspace::{Bookmark, DatasetInfo, NamedModel, ReviewMark};

impl App {
    /// Opens what was asked for, or else what was last open. Newly assigned work opens on its queue.
    pub fn resume(&mut self, imports: &[Imported], bookmark: Bookmark, model: Option<NamedModel>) {
        let Bookmark { dataset: last_dataset, model: last_model, review, .. } = bookmark;
        let added: Vec<DatasetInfo> = imports.iter().map(|import| import.info.clone()).collect();
        let candidates = if added.is_empty() { &self.datasets } else { &added };
        let assignments = self.workspace.assignments().unwrap_or_default();
        let assigned = assignments.iter().find(|given| {
            given.work.contains_key(self.workspace.annotator())
                && (last_dataset.is_none() || !added.is_empty())
                && candidates.iter().any(|info| info.name == given.dataset)
        });
        let wanted = assigned.map(|given| &given.dataset).or(last_dataset.as_ref());
        let first = candidates.iter().min_by_key(|info| (Some(&info.name) != wanted, info.role));
        let Some(dataset) = first.map(|info| info.name.clone()) else { return };
        let assigned = assigned.map(|given| ReviewMark {
            queue: Queue::Assigned,
            is_blind: given.blind && !self.workspace.has_handed_in(given),
            is_open: true,
            ..ReviewMark::default()
        });
        let mark = assigned.or(review.filter(|_| Some(&dataset) == last_dataset.as_ref()));
        self.screen = if mark.as_ref().is_some_and(|mark| mark.is_open) {
            Screen::Review
        } else {
            Screen::Tweets
        };
        (self.review, self.eval, self.snapshot) = (Review::resuming(mark), None, None);
        (self.share, self.exposure) = Default::default();
        self.jobs.cancel(Job::ViewSnapshot);
        self.jobs.cancel(Job::Rank);
        self.report_imports(imports);
        let last_model =
            last_model.filter(|last| self.models.list.iter().any(|(name, _)| name == last));
        self.load(Some(dataset), last_model, model.map(Arc::new));
    }

    /// `None` keeps the dataset or the model that is open.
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
        let (workspace, open) =
            (self.workspace.clone(), self.eval.as_ref().map(|eval| eval.dataset.clone()));
        let (narrows, device) = (self.narrows, self.device.clone());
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
            let (own, wanted) = (model.model.labels(), dataset.data.labels());
            if narrows && own.is_within(wanted) && !own.same_as(wanted) {
                dataset = dataset.narrowed(own)?.into();
            }
            let map = workspace.label_map(own, dataset.data.labels());
            let eval = ops::evaluate::eval_context(&workspace, dataset, model, map, &device);
            Ok(Some((ops::review::own_share(&workspace, &eval.dataset.data)?, eval)))
        };
        self.jobs.start(Job::Load, work, |app, loaded| {
            if let Some((share, eval)) = loaded {
                app.selection(eval);
                app.take_share(share);
            }
        });
    }

    /// Another process has changed the open dataset. The digit keys may now mean other labels, so a
    /// dialog stops whoever is typing them.
    pub fn reopen_changed_dataset(&mut self) {
        let is_own_change = !self.tasks.is_idle() || self.jobs.is_running(Job::Load);
        let Some(eval) = self.eval.as_ref().filter(|_| !is_own_change) else { return };
        let name = eval.dataset.info.name.clone();
        if self.overlay.is_none() {
            let note = "Another misread has changed its tweets or its labels, so it has been opened again. Every edit is kept.";
            let sheet =
                ReportTable::new("changed", format!("{name} has changed"), &[]).noting(note);
            self.overlay = Some(Overlay::Notice(Notice::new(sheet, None)));
            self.open(Some(name), None);
        }
    }

    pub fn selection(&mut self, eval: Arc<EvalContext>) {
        let old = self.eval.replace(eval.clone());
        let is_other = |old: &Arc<EvalContext>| {
            old.dataset.info.content != eval.dataset.info.content
                || old.dataset.data.question != eval.dataset.data.question
        };
        if old.as_ref().is_none_or(is_other) {
            self.exposure = Default::default();
            (self.tweets, self.filter, self.snapshot) =
                (Tweets::default(), Filter::default(), None);
            self.lab.entry = None;
            if old.is_some() {
                self.jobs.cancel(Job::Rank);
                self.review = Review::default();
            }
            self.matrix =
                Matrix { shows_percentages: self.matrix.shows_percentages, ..Matrix::default() };
        }
        (self.experiments.filters, self.experiments.confusions) = (None, None);
        self.jobs.cancel(Job::Experiment);
        self.findings = Findings::of(self.findings.view);
        self.models.select(&eval.model.name);
        for job in
            [Job::Predict, Job::Index, Job::Explain, Job::Find, Job::LookUp, Job::Why, Job::Nearest]
        {
            self.jobs.cancel(job);
        }
        // Words can be looked up while a slow model predicts.
        if eval.model.model.cost().is_slow || !eval.can_predict() {
            self.index();
        }
        if eval.can_predict() {
            self.jobs.start(
                Job::Predict,
                move |progress| eval.obtain_outcome(progress),
                |app, _| {
                    app.refresh_snapshot();
                    app.index();
                },
            );
        }
        self.refilter();
        self.compare();
        self.open_queue();
        self.remember();
    }

    fn index(&mut self) {
        let Some(eval) = self.eval.clone() else { return };
        self.jobs.start(
            Job::Index,
            move |progress| eval.obtain_index(progress),
            |app, _| app.refresh_lab(),
        );
    }

    /// Takes in what other processes have done.
    pub fn catch_up(&mut self) {
        self.refresh_snapshot();
        self.relist();
    }

    fn relist(&mut self) {
        let (workspace, eval) = (self.workspace.clone(), self.eval.clone());
        let work = move |_: &Progress| {
            let share = eval
                .as_ref()
                .map(|eval| ops::review::own_share(&eval.workspace, &eval.dataset.data));
            Ok((workspace.datasets()?, workspace.models()?, share.transpose()?.zip(eval)))
        };
        self.jobs.start(Job::List, work, |app, (datasets, models, share)| {
            app.datasets = datasets;
            app.models.replace_list(models);
            if let Some((share, eval)) = share
                && app.eval.as_ref().is_some_and(|open| Arc::ptr_eq(open, &eval))
            {
                app.take_share(share);
            }
        });
    }

    pub fn ask_for_pretrained(&mut self) {
        let advice = "Give the folder of a BERT-like classifier, or its id to download it, \
            as in cardiffnlp/twitter-roberta-base-sentiment-latest.";
        self.ask("Add a Hugging Face model", advice, "", |app, typed| {
            let (workspace, source) = (app.workspace.clone(), typed.trim().to_owned());
            anyhow::ensure!(
                is_pretrained(source.as_ref()),
                "that is neither a model's folder nor an id like OWNER/NAME"
            );
            let work = move |progress: &Progress| {
                ops::import::add_pretrained(&workspace, &source, None, &[], progress)
            };
            app.tasks.queue("Adding the model", work, |app, (name, labels)| {
                app.tell(format!("Opened {name}, which predicts {labels}."));
                app.open(None, Some(name));
                app.show(Screen::Tweets);
            });
            Ok(())
        });
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        let eval = self.eval.as_ref()?;
        Some(Bookmark {
            dataset: Some(eval.dataset.info.name.clone()),
            model: Some(eval.model.name.clone()),
            theme: Some(self.theme.name.clone()),
            review: self
                .review
                .mark
                .clone()
                .map(|mark| ReviewMark { is_open: self.screen == Screen::Review, ..mark }),
        })
    }

    pub fn remember(&mut self) {
        let Some(bookmark) = self.bookmark() else { return };
        let workspace = self.workspace.clone();
        // A workspace that cannot be written to can still be read.
        self.jobs.start(
            Job::Bookmark,
            move |_| Ok(workspace.keep_bookmark(&bookmark).ok()),
            |_, _| {},
        );
    }
}
