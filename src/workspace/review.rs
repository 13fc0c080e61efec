//! The queues that tweets are reviewed in, and the throw-away models that order them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Study;
use crate::analysis::query::Ground;
use crate::analysis::{LabelMap, Predictions, queues};
use crate::annotation::{Aspect, Edit};
use crate::base::progress::Progress;
use crate::corpus::{Fingerprint, Label};
use crate::model::probe::{self, Opinion, Probe};
use crate::model::{Course, Lesson, Preset, Revision, STARTER, System};

/// Each further model takes as long to consult as the whole search.
const MOST_CONSULTED: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Queue {
    /// The tweets that you were given
    #[value(skip)]
    Assigned,
    /// Labels that are likely to be wrong, worst first
    Doubtful,
    /// Varied tweets that the model is least sure of
    Uncertain,
    /// Annotators disagree: settle them side by side
    Disputed,
    /// A random sample. Blind, it estimates the label-error rate
    #[default]
    Random,
    /// Those that the filter lists, in their order
    Query,
}

impl Queue {
    pub const ALL: [Self; 6] = [
        Self::Assigned,
        Self::Doubtful,
        Self::Uncertain,
        Self::Disputed,
        Self::Random,
        Self::Query,
    ];

    pub fn name(self) -> &'static str {
        ["assigned", "doubtful", "uncertain", "disputed", "random", "query"][self as usize]
    }
}

/// A queue's rows, and the predictions that ordered them if those are not the model's own.
pub struct Ranking {
    pub rows: Vec<usize>,
    pub predictions: Option<Predictions>,
}

impl Predictions {
    /// From 0 to 1: the chance that a row's label is something else. A row with none raises no doubt.
    pub fn doubt(&self, row: usize, label: Option<Label>) -> f32 {
        label.map_or(0.0, |label| 1.0 - self.probabilities(row)[usize::from(label)])
    }
}

impl Study {
    fn in_own_labels(&self, probabilities: &[f32]) -> Predictions {
        let labels = self.subject.labels();
        Predictions::new(
            probabilities,
            labels,
            labels,
            &LabelMap::between(labels, labels).unwrap_or_default(),
        )
    }

    fn texts(&self) -> Vec<&str> {
        self.dataset().keyed_texts().map(|(_, text)| text).collect()
    }

    /// Predictions from models that never saw each tweet's label. Those whose training data is unknown
    /// are consulted only if they are `vouched` for.
    pub fn second_opinion(&self, vouched: &[String], progress: &Progress) -> Result<Predictions> {
        let (subject, labels, texts) = (&self.subject, self.subject.labels(), self.texts());
        let mut names = vouched.to_vec();
        for (name, manifest) in subject.workspace.models()?.into_iter().rev() {
            // A transformer would take minutes.
            let is_known = ![System::Predictions, System::Transformer]
                .contains(&manifest.card.system)
                && manifest.card.labels.same_as(labels);
            if is_known
                && !names.contains(&name)
                && name != STARTER
                && names.len() < vouched.len() + MOST_CONSULTED
            {
                let learned = subject.workspace.model(&name)?.model.learned;
                let seen: Vec<bool> =
                    texts.iter().map(|text| learned.contains(Fingerprint::of(text))).collect();
                names.extend(probe::qualifies(&seen).then_some(name));
            }
        }
        names.retain(|name| name != STARTER);
        let outcomes = names
            .iter()
            .map(|name| subject.outcome_of(name, progress))
            .collect::<Result<Vec<_>>>()?;
        let opinions =
            outcomes.iter().filter(|outcome| probe::qualifies(&outcome.learned)).map(|outcome| {
                Opinion {
                    labels,
                    probabilities: outcome.predictions.all_probabilities(),
                    learned: &outcome.learned,
                }
            });
        let probabilities = Probe::new()?.predict(
            (&texts, self.gold(), labels),
            &opinions.collect::<Vec<_>>(),
            progress,
        )?;
        Ok(self.in_own_labels(&probabilities))
    }

    /// Most doubtful first, and then those with no label.
    pub fn sort_by_doubt(&self, rows: &mut [usize], opinion: &Predictions) {
        let gold = self.gold();
        // Near 1, a doubt has lost the digits that the chance of the label still has.
        let chance = |row: usize| {
            gold[row].map_or(2.0, |label| opinion.probabilities(row)[usize::from(label)])
        };
        rows.sort_by(|&a, &b| chance(a).total_cmp(&chance(b)));
    }

    /// The predictions of a copy of the model that has learned this dataset's annotations, and is not
    /// kept. None if there is nothing to learn.
    pub fn relearn(&self, progress: &Progress) -> Result<Option<Predictions>> {
        let (subject, data, corrected) = (&self.subject, self.dataset(), &self.corrected);
        let is_quick =
            subject.classifier().answers().is_none() && !subject.classifier().reads_pieces();
        let stand_in = (!is_quick).then(|| subject.workspace.model(STARTER)).transpose()?;
        let model = &stand_in.as_ref().unwrap_or(&subject.model).model;
        let is_same_task = model.labels().same_as(data.labels());
        let labels = if is_same_task { model.labels() } else { data.labels() };
        let lesson = |row: usize| {
            let is_wanted =
                !is_same_task || matches!(corrected.edits[row], Edit::Confirmed | Edit::Corrected);
            let label =
                labels.find(data.labels().name(corrected.labels[row].filter(|_| is_wanted)?))?;
            Some(Lesson { text: data.text(row), label })
        };
        let lessons: Vec<Lesson> = data.rows().filter_map(lesson).collect();
        if lessons.is_empty() {
            return Ok(None);
        }
        let (preset, device) = (&Preset::load("default", &[])?, &subject.device);
        let course = Course {
            advice: &[],
            checkpoint: None,
            preset,
            labels,
            seed: 1,
            device,
            development: &[],
            judge: &|_| 0.0,
            progress,
            title: "",
        };
        let taught = match is_same_task {
            true => model.classifier().revise(
                &Revision { corrections: &lessons, lessons: &[], familiar: &[] },
                &course,
            )?,
            false => model.classifier().transfer(model.labels(), &lessons, &course)?,
        };
        let probabilities =
            super::evaluation::predict(&*taught.classifier, &self.texts(), device, progress)?;
        let map = LabelMap::between(labels, data.labels()).unwrap_or_default();
        Ok(Some(Predictions::new(&probabilities, labels, data.labels(), &map)))
    }

    /// Orders some rows, and leaves out those that the queue is not for. With `relearns`, the model
    /// first learns what has been labelled.
    pub fn rank(
        &self,
        queue: Queue,
        mut rows: Vec<usize>,
        relearns: bool,
        progress: &Progress,
    ) -> Result<Ranking> {
        let (data, corrected, own) =
            (self.dataset(), &self.corrected, self.subject.workspace.annotator());
        // Two people need not check one label, unless they were asked to.
        let is_open = |row: &usize| {
            let mut labels = corrected.ledger.labels_of(data, *row);
            corrected.edits[*row] == Edit::None || labels.any(|remark| remark.annotator == own)
        };
        let relearns = relearns || queue == Queue::Uncertain && !self.subject.can_predict();
        let mut predictions = match queue {
            Queue::Doubtful => Some(self.second_opinion(&[], progress)?),
            _ if relearns => self.relearn(progress)?,
            _ => None,
        };
        match (queue, &mut predictions) {
            (Queue::Doubtful, Some(opinion)) => {
                rows.retain(|row| is_open(row) && self.gold()[*row].is_some());
                self.sort_by_doubt(&mut rows, opinion);
            }
            (Queue::Uncertain, learned) => {
                let is_partly_labelled = data.gold().contains(&None);
                rows.retain(|row| {
                    is_open(row) && !(is_partly_labelled && data.gold()[*row].is_some())
                });
                let outcome = (learned.is_none() && self.subject.can_predict())
                    .then(|| self.outcome(None, progress));
                let outcome = outcome.transpose()?;
                match learned.as_ref().or(outcome.as_ref().map(|outcome| &outcome.predictions)) {
                    Some(predictions) => queues::sort_by_uncertainty(&mut rows, data, predictions),
                    None => queues::shuffle(&mut rows, data),
                }
            }
            (Queue::Disputed, _) => rows.retain(|&row| corrected.edits[row] == Edit::Disputed),
            (Queue::Random, _) => queues::shuffle(&mut rows, data),
            _ => {}
        }
        Ok(Ranking { rows, predictions })
    }

    /// Whether this annotator has said something of one aspect of a row.
    pub fn has_said(&self, annotator: &str, row: usize, aspect: &Aspect) -> bool {
        let (data, ledger) = (self.dataset(), &self.corrected.ledger);
        let is_own = |remark: crate::annotation::Remark| {
            remark.annotator == annotator && remark.aspect == aspect
        };
        match aspect.is_label() {
            true => ledger.labels_of(data, row).any(is_own),
            false => ledger.about(data.key(row)).any(is_own),
        }
    }
}
