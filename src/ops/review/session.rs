//! Working through a queue: its order, where it resumes, and what each answer records.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::{Exposure, Ranking, Share, own_share};
use crate::analysis::query::{QueryContext, tells_of_labels};
use crate::analysis::queues::Queue;
use crate::analysis::{Order, Predictions};
use crate::annotation::{AnnotationKind, Provenance, Seen, Step};
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops::evaluate::{EvalContext, Selection};
use crate::workspace::{Bookmark, DatasetInfo, ReviewMark, Workspace};

/// The columns that a list can be sorted by without hinting at its labels.
const NEUTRAL_ORDERS: [&str; 4] = ["row", "text", "len", "id"];

/// The dataset that a session opens first, and the queue that it resumes there.
pub struct StartingPoint {
    pub dataset: String,
    pub mark: Option<ReviewMark>,
}

/// Chooses among the datasets just `added`, or else among them all. Newly assigned work comes
/// first and opens on its queue, and otherwise the bookmark decides.
pub fn starting_point(
    workspace: &Workspace,
    datasets: &[DatasetInfo],
    added: &[DatasetInfo],
    bookmark: &Bookmark,
) -> Option<StartingPoint> {
    let candidates = if added.is_empty() { datasets } else { added };
    let last = bookmark.dataset.as_ref();
    let assignments = workspace.assignments().unwrap_or_default();
    let assigned = assignments.iter().find(|given| {
        given.work.contains_key(workspace.annotator())
            && (last.is_none() || !added.is_empty())
            && candidates.iter().any(|info| info.name == given.dataset)
    });
    let wanted = assigned.map(|given| &given.dataset).or(last);
    let first = candidates.iter().min_by_key(|info| (Some(&info.name) != wanted, info.role))?;
    let mark = match assigned {
        Some(given) => Some(ReviewMark {
            queue: Queue::Assigned,
            is_blind: given.blind && !workspace.has_handed_in(given),
            is_open: true,
            ..ReviewMark::default()
        }),
        None => bookmark.review.clone().filter(|_| Some(&first.name) == last),
    };
    Some(StartingPoint { dataset: first.name.clone(), mark })
}

/// A queue's tweets in order, and the annotator's place among them.
pub struct ReviewQueue {
    kind: Queue,
    rows: Arc<Vec<usize>>,
    /// The place in `rows`. One past the last is the end of the queue.
    place: usize,
    /// The furthest place reached. Nothing up to it is ever ranked again.
    frontier: usize,
    /// The predictions of a model that is not kept, where they are not the open model's.
    predictions: Option<Predictions>,
    /// Whether the tweets are a random sample.
    is_sample: bool,
    /// Whether the choice of tweets, or their order, hints at their labels.
    leaks_labels: bool,
}

/// What confirming means at some place in a queue.
#[derive(Debug, PartialEq, Eq)]
pub enum Confirmation {
    /// The tweet gets this label.
    Label(Label),
    /// Nothing is recorded, and the annotator goes to this place.
    GoTo(usize),
    /// There is no label to confirm, or none that may be seen.
    NoLabel,
    /// Every tweet of the queue has been dealt with.
    Finished,
}

/// A label that has been given in a queue.
pub struct Answer {
    pub step: Step,
    /// What the annotator may be told of it.
    pub summary: String,
}

impl ReviewQueue {
    /// Ranks a queue, and goes to its first tweet that is still to do. What has been done comes
    /// before that, and what was skipped comes last.
    pub fn open(
        whole: &Selection,
        mark: &ReviewMark,
        order: &Order,
        progress: &Progress,
    ) -> Result<Self> {
        let selection = whole.filtered(&mark.query, progress)?;
        let (rows, is_sample) = match mark.queue {
            Queue::Assigned => {
                let share = own_share(&whole.eval.workspace, whole.dataset())?;
                (share.rows, share.is_sample)
            }
            Queue::Query => (selection.rows(order, progress)?, false),
            other => (selection.rows(&Order::default(), progress)?, other == Queue::Random),
        };
        let retrains = mark.retrains_every.is_some();
        let Ranking { mut rows, predictions } =
            selection.rank(mark.queue, rows, retrains, progress)?;
        // A dispute that is still listed is not done, whatever the annotator has said of it.
        let is_done = |row: usize| {
            mark.queue != Queue::Disputed && selection.has_said(row, &AnnotationKind::Label)
        };
        rows.sort_by_cached_key(|&row| {
            (!is_done(row), !is_done(row) && selection.has_said(row, &AnnotationKind::Skip))
        });
        let place = rows.partition_point(|&row| is_done(row));
        let leaks_labels = mark.queue == Queue::Query
            && (tells_of_labels(&mark.query) || !NEUTRAL_ORDERS.contains(&&*order.column));
        Ok(Self {
            kind: mark.queue,
            rows: rows.into(),
            place,
            frontier: place,
            predictions,
            is_sample,
            leaks_labels,
        })
    }

    pub fn kind(&self) -> Queue {
        self.kind
    }

    pub fn rows(&self) -> &Arc<Vec<usize>> {
        &self.rows
    }

    pub fn place(&self) -> usize {
        self.place
    }

    pub fn frontier(&self) -> usize {
        self.frontier
    }

    /// Returns the tweet under review. There is none at the end of the queue.
    pub fn row(&self) -> Option<usize> {
        self.rows.get(self.place).copied()
    }

    pub fn go_to(&mut self, place: usize) {
        self.place = place.min(self.rows.len());
        self.frontier = self.frontier.max(self.place);
    }

    /// Takes a new ranking for the tweets that the annotator has not reached yet.
    pub fn reorder(&mut self, ranking: Ranking) {
        let mut rows: Vec<usize> = self.rows.iter().take(self.frontier + 1).copied().collect();
        let reached: HashSet<usize> = rows.iter().copied().collect();
        rows.extend(ranking.rows.into_iter().filter(|row| !reached.contains(row)));
        self.rows = rows.into();
        self.predictions = ranking.predictions;
    }

    /// Returns the kind of annotation that counts as having dealt with a tweet.
    pub fn answer_kind(&self) -> AnnotationKind {
        if self.kind == Queue::Disputed {
            AnnotationKind::Adjudication
        } else {
            AnnotationKind::Label
        }
    }

    /// Returns the predictions to show beside the tweets.
    pub fn suggestions<'a>(&'a self, eval: &'a EvalContext) -> Option<&'a Predictions> {
        self.predictions.as_ref().or_else(|| Some(&eval.outcome()?.predictions))
    }

    /// Says whose predictions those are.
    pub fn suggester(&self, eval: &EvalContext) -> String {
        match self.predictions {
            None => eval.model.name.clone(),
            Some(_) if self.kind == Queue::Doubtful => "second opinion".into(),
            Some(_) => format!("{}, retrained", eval.model.name),
        }
    }

    /// Returns the annotator's own label, or else the tweet's, or else the prediction. In a
    /// dispute, the label that leads among the annotators follows their own ruling.
    pub fn label_to_confirm(&self, selection: &Selection, row: usize) -> Option<Label> {
        let data = selection.dataset();
        let kind = self.answer_kind();
        let mut given = selection.corrected.ledger.labels_of(data, row);
        let own = given.find(|annotation| annotation.is_own && *annotation.kind == kind);
        let own = own.and_then(|annotation| data.labels().find(annotation.value?));
        if kind == AnnotationKind::Adjudication {
            return own.or(selection.leading_label(row));
        }
        let predicted = self.suggestions(&selection.eval).map(|all| all.labels()[row]);
        own.or(selection.corrected.labels[row]).or(predicted)
    }

    /// Says what confirming does here. While labels are hidden it never gives one, and at the end
    /// of the queue it goes back to whatever was passed over.
    pub fn confirmation(&self, selection: &Selection, hides_labels: bool) -> Confirmation {
        let Some(row) = self.row() else {
            let kind = self.answer_kind();
            let left = self.rows.iter().position(|&row| !selection.has_said(row, &kind));
            return left.map_or(Confirmation::Finished, Confirmation::GoTo);
        };
        if !hides_labels {
            self.label_to_confirm(selection, row).map_or(Confirmation::NoLabel, Confirmation::Label)
        } else if selection.has_said(row, &AnnotationKind::Label) {
            Confirmation::GoTo(self.place + 1)
        } else {
            Confirmation::NoLabel
        }
    }

    /// Makes the step that gives the tweet under review a label, with whether that was blind, was
    /// part of a random sample, and what was on screen. Call it once for each label given.
    pub fn answer(
        &self,
        selection: &Selection,
        label: Label,
        is_blind_mode: bool,
        share: &Share,
        exposure: &mut Exposure,
    ) -> Option<Answer> {
        let row = self.row()?;
        let dataset = &selection.eval.dataset;
        let ledger = &selection.corrected.ledger;
        let name = |label: Label| dataset.data.labels().name(label).to_owned();
        let given = name(label);
        let mut step = match self.answer_kind() {
            AnnotationKind::Adjudication => dataset.adjudication(row, label, ledger),
            kind => dataset.say(row, kind, Some(&given)),
        };
        let is_hidden = share.hides_labels(is_blind_mode, selection, row);
        let is_blind = is_hidden
            && !self.leaks_labels
            && exposure.counts_as_blind(&dataset.data, row, ledger, share.blind_work);
        step.provenance = Provenance {
            queue: Some(self.kind.name().into()),
            blind: is_blind,
            sampled: (is_blind && self.is_sample).then(|| given.clone()),
            ..step.provenance
        };
        let prediction = self.suggestions(&selection.eval).map(|all| name(all.labels()[row]));
        if is_hidden {
            step.seen = Seen::default();
            let feedback = share.shows_feedback().then(|| feedback(selection, row, prediction));
            return Some(Answer { step, summary: given + &feedback.unwrap_or_default() });
        }
        let gold = selection.corrected.labels[row].map(name);
        let summary = match &gold {
            _ if self.kind == Queue::Disputed => format!("settled as {given}"),
            Some(old) if *old == given => format!("{old}, confirmed"),
            Some(old) => format!("{old} → {given}"),
            None => given,
        };
        let model = prediction.as_ref().map(|_| self.suggester(&selection.eval));
        step.seen = Seen { gold, prediction, model };
        Some(Answer { step, summary })
    }
}

/// Lists the other answers to a tweet: the imported one, the model's, and each colleague's.
fn feedback(selection: &Selection, row: usize, prediction: Option<String>) -> String {
    let data = selection.dataset();
    let mut text = String::new();
    if let Some(imported) = data.gold()[row] {
        text += &format!(" · imported: {}", data.labels().name(imported));
    }
    if let Some(prediction) = prediction {
        text += &format!(" · model: {prediction}");
    }
    for (vote, label) in selection.corrected.ledger.votes(data, row) {
        if !vote.is_own {
            text += &format!(" · {}: {label}", vote.annotator);
        }
    }
    text
}
