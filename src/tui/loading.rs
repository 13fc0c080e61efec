//! The chain of jobs behind the screens: open a dataset and a model, predict, then survey.

use std::path::PathBuf;
use std::sync::Arc;

use super::app::App;
use super::jobs::Job;
use super::keymap::Screen;
use super::matrix::Matrix;
use super::tweets::Tweets;
use crate::analysis::{Gold, Index, LabelMap, Query};
use crate::annotation::{Corrected, Edit};
use crate::base::display::counted;
use crate::base::progress::Progress;
use crate::corpus::LabelSet;
use crate::model::STARTER;
use crate::workspace::{
    Added, Bookmark, DatasetInfo, Evaluation, ImportOptions, NamedModel, OpenDataset, Outcome,
};

/// A dataset and the model that is being studied on it.
#[derive(Clone)]
pub struct Subject {
    pub dataset: Arc<OpenDataset>,
    pub model: Arc<NamedModel>,
    /// None where their labels differ and the user has not mapped them.
    pub map: Option<LabelMap>,
    pub outcome: Option<Arc<Outcome>>,
    pub index: Option<Arc<Index>>,
}

/// A subject with the annotations applied and the scores worked out.
pub struct Survey {
    pub subject: Subject,
    pub corrected: Arc<Corrected>,
    pub edits: usize,
    /// Indexed by [`Gold`].
    pub evaluations: Option<[Evaluation; 2]>,
}

impl Subject {
    pub fn labels(&self) -> &LabelSet {
        self.dataset.data.labels()
    }

    pub fn has_own_labels(&self) -> bool {
        self.model.model.labels().same_as(self.labels())
    }
}

impl App {
    /// Opens what was asked for, or else what was last open.
    pub fn resume(
        &mut self,
        added: &[DatasetInfo],
        last_dataset: Option<String>,
        model: Option<NamedModel>,
        last_model: Option<String>,
    ) {
        let candidates = if added.is_empty() { &self.datasets } else { added };
        let first = candidates
            .iter()
            .min_by_key(|info| (Some(&info.name) != last_dataset.as_ref(), info.role));
        let Some(dataset) = first.map(|info| info.name.clone()) else { return };
        let last_model =
            last_model.filter(|last| self.models.list.iter().any(|(name, _)| name == last));
        self.load(Some(dataset), last_model, model.map(Arc::new));
    }

    /// `None` keeps the dataset or the model that is open.
    pub fn open(&mut self, dataset: Option<String>, model: Option<String>) {
        let kept =
            self.subject.as_ref().filter(|_| model.is_none()).map(|subject| subject.model.clone());
        self.load(dataset, model, kept);
    }

    fn load(
        &mut self,
        dataset: Option<String>,
        model: Option<String>,
        loaded_model: Option<Arc<NamedModel>>,
    ) {
        let (workspace, open) =
            (self.workspace.clone(), self.subject.as_ref().map(|subject| subject.dataset.clone()));
        let narrows = self.narrows;
        let work = move |_: &Progress| {
            let dataset = dataset.or(open
                .as_ref()
                .filter(|open| open.is_narrowed)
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
            Ok(Some(Subject { dataset, model, map, outcome: None, index: None }))
        };
        self.jobs.start(Job::Load, work, |app, subject| {
            subject.into_iter().for_each(|subject| app.study(subject))
        });
    }

    pub fn study(&mut self, subject: Subject) {
        let old = self.subject.replace(subject.clone());
        if old.as_ref().is_none_or(|old| old.dataset.info.content != subject.dataset.info.content) {
            (self.tweets, self.survey) = (Tweets::default(), None);
            self.lab.entry = None;
            self.matrix =
                Matrix { shows_percentages: self.matrix.shows_percentages, ..Matrix::default() };
        }
        self.models.select(&subject.model.name);
        self.jobs.cancel(Job::Predict);
        self.jobs.cancel(Job::Index);
        if subject.map.is_none() {
            self.index();
        } else {
            let (workspace, device) = (self.workspace.clone(), self.device.clone());
            let work = move |progress: &Progress| {
                workspace.outcome(&subject.model, &subject.dataset, subject.map, &device, progress)
            };
            self.jobs.start(Job::Predict, work, |app, outcome| {
                if let Some(subject) = &mut app.subject {
                    subject.outcome = Some(Arc::new(outcome));
                }
                app.refilter();
                app.index();
            });
        }
        self.refilter();
        self.compare();
        self.remember();
    }

    fn index(&mut self) {
        let Some(Subject { model, dataset, .. }) = self.subject.clone() else { return };
        let workspace = self.workspace.clone();
        let work = move |progress: &Progress| workspace.index(&model, &dataset, progress);
        self.jobs.start(Job::Index, work, |app, index| {
            if let Some(subject) = &mut app.subject {
                subject.index = Some(Arc::new(index));
            }
            app.resurvey();
        });
    }

    /// Makes the list afresh. An edit alone does not, so a corrected tweet stays in sight.
    pub fn refilter(&mut self) {
        self.tweets.is_stale = true;
        self.resurvey();
    }

    pub fn resurvey(&mut self) {
        let Some(subject) = self.subject.clone() else { return };
        let query: Option<Query> = self.tweets.is_stale.then(|| self.tweets.query.clone());
        let (consensus, gold) = (self.scribe.consensus(), self.gold);
        let work = move |progress: &Progress| {
            let (dataset, outcome) = (&subject.dataset, subject.outcome.as_deref());
            let corrected = consensus()?.apply_to(&dataset.data);
            let rows = query
                .map(|query| dataset.select(&query, gold, &corrected, outcome, progress))
                .transpose()?;
            let evaluate = |outcome: &Outcome| {
                Gold::BOTH.map(|gold| {
                    outcome.evaluate(
                        subject.labels(),
                        dataset.gold(gold, &corrected),
                        dataset.data.rows(),
                    )
                })
            };
            let (evaluations, edits) =
                (outcome.map(evaluate), corrected.edits.len() - corrected.count(Edit::None));
            Ok((Survey { subject, corrected: corrected.into(), edits, evaluations }, rows))
        };
        self.jobs.start(Job::Survey, work, |app, (survey, rows)| {
            app.survey = Some(survey);
            if let Some(rows) = rows {
                app.tweets.replace_rows(rows);
            }
            app.explain();
            app.look_up();
        });
    }

    /// Takes in what other processes have done.
    pub fn catch_up(&mut self) {
        self.resurvey();
        self.relist();
    }

    fn relist(&mut self) {
        let workspace = self.workspace.clone();
        let work = move |_: &Progress| Ok((workspace.datasets()?, workspace.models()?));
        self.jobs.start(Job::List, work, |app, (datasets, models)| {
            app.datasets = datasets;
            app.models.replace_list(models);
        });
    }

    pub fn add_file(&mut self, path: PathBuf) {
        let workspace = self.workspace.clone();
        let work =
            move |progress: &Progress| workspace.add(&[path], &ImportOptions::default(), progress);
        self.jobs.start(Job::Add, work, |app, Added { datasets, model }| {
            match (&model, &datasets[..]) {
                (Some(model), _) => app.tell(format!("Opened the model {model}.")),
                (None, [info]) => app.tell(format!(
                    "Opened {} as a {} set: {}.",
                    info.name,
                    info.role,
                    info.label_summary()
                )),
                (None, _) => app.tell(format!("Opened {}.", counted(datasets.len(), "dataset"))),
            }
            app.open(
                datasets.iter().min_by_key(|info| info.role).map(|info| info.name.clone()),
                model,
            );
            app.show(Screen::Tweets);
        });
    }

    pub fn remember(&mut self) {
        let Some(subject) = &self.subject else { return };
        let bookmark = Bookmark {
            dataset: Some(subject.dataset.info.name.clone()),
            model: Some(subject.model.name.clone()),
            theme: Some(self.theme.name.into()),
        };
        let workspace = self.workspace.clone();
        // A workspace that cannot be written to can still be read.
        self.jobs.start(
            Job::Bookmark,
            move |_| Ok(workspace.keep_bookmark(&bookmark).ok()),
            |_, _| {},
        );
    }
}
