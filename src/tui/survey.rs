//! The open subject with the annotations and the filter applied, which is what the screens draw.

use std::ops::Deref;
use std::sync::Arc;

use super::app::App;
use super::jobs::Job;
use crate::analysis::query::{Ground, Mistake};
use crate::analysis::{Evaluation, Gold, RowSet};
use crate::annotation::{Aspect, Edit};
use crate::base::progress::Progress;
use crate::workspace::Study;

pub struct Survey {
    pub study: Study,
    pub edits: usize,
    /// How many of the review queue's tweets this annotator has dealt with.
    pub reviewed: usize,
    /// Of the whole dataset, and of the filter's tweets. Each is indexed by [`Gold`].
    pub overall: Option<[Evaluation; 2]>,
    pub evaluations: Option<[Evaluation; 2]>,
}

impl Deref for Survey {
    type Target = Study;

    fn deref(&self) -> &Study {
        &self.study
    }
}

impl Survey {
    fn new(study: Study, (queue, aspect): &(Option<Arc<Vec<usize>>>, Aspect)) -> Self {
        let is_done = |row: &&usize| study.has_said(**row, aspect);
        let evaluate = |rows: &RowSet| {
            let outcome = study.subject.outcome()?;
            Some(Gold::BOTH.map(|gold| {
                outcome.evaluate(study.subject.labels(), study.labels_in(gold), rows.iter())
            }))
        };
        Self {
            edits: study.corrected.edits.len() - study.corrected.count(Edit::None),
            reviewed: queue.iter().flat_map(|rows| rows.iter()).filter(is_done).count(),
            overall: evaluate(&RowSet::all(study.dataset().rows().len())),
            evaluations: evaluate(&study.scope),
            study,
        }
    }
}

impl App {
    /// Makes the list afresh. An edit alone does not, so a corrected tweet stays in sight.
    pub fn refilter(&mut self) {
        self.filter.is_stale = true;
        self.resurvey();
    }

    pub fn resurvey(&mut self) {
        let Some(subject) = self.subject.clone() else { return };
        let (typed, order) = (self.filter.input.value().to_owned(), self.tweets.order.clone());
        let earlier =
            self.survey.as_ref().map(|survey| (survey.filter.clone(), survey.scope.clone()));
        let (ledger, gold, is_stale) = (self.scribe.ledger(), self.gold, self.filter.is_stale);
        let models: Vec<String> = self.models.list.iter().map(|(name, _)| name.clone()).collect();
        let datasets: Vec<String> = self.datasets.iter().map(|info| info.name.clone()).collect();
        let queue = (self.review.rows.clone(), self.review.aspect());
        let work = move |progress: &Progress| -> anyhow::Result<_> {
            let ledger = ledger()?;
            progress.check()?;
            let whole = Study::new(subject, &ledger, gold)?;
            progress.check()?;
            if let Some((filter, scope)) = earlier.clone().filter(|_| !is_stale) {
                return Ok((Survey::new(Study { filter, scope, ..whole }, &queue), None));
            }
            let (study, mistake) = match whole.filtered(&typed, progress) {
                Ok(study) => (study, None),
                Err(error) => {
                    let mistake: Mistake = error.downcast()?;
                    let last =
                        earlier.and_then(|(filter, _)| whole.filtered(&filter, progress).ok());
                    (last.unwrap_or(whole), Some(mistake))
                }
            };
            // The order may be by a prediction that this model cannot make.
            let rows =
                study.rows(&order, progress).unwrap_or_else(|_| study.scope.iter().collect());
            let completions = study.complete(&typed, [&models, &datasets]);
            Ok((Survey::new(study, &queue), Some((rows, mistake, completions))))
        };
        let work = move |progress: &Progress| {
            let (survey, listing) = work(progress)?;
            let has_changed = survey.subject.workspace.has_changed(&survey.subject.dataset)?;
            Ok((survey, listing, has_changed))
        };
        self.jobs.start(Job::Survey, work, |app, (survey, listing, has_changed)| {
            if has_changed {
                app.reopen_changed_dataset();
            }
            app.survey = Some(survey);
            if let Some((rows, mistake, completions)) = listing {
                (app.filter.mistake, app.filter.completions, app.filter.is_stale) =
                    (mistake, completions, false);
                app.tweets.replace_rows(rows);
            }
            app.explain();
            app.refresh_lab();
            app.find();
        });
    }
}
