//! The rules of queues and of blind labels, on the demo's test set.

use std::sync::Arc;

use tempfile::TempDir;

use super::*;
use crate::analysis::queues::Queue;
use crate::analysis::{Gold, Order};
use crate::annotation::{AnnotationKind, ON, Step};
use crate::base::progress::Progress;
use crate::model::{Device, STARTER};
use crate::ops::evaluate::{EvalContext, Selection, eval_context};
use crate::ops::import::{DEMO_TEST, add_demo};
use crate::ops::team::AssignRequest;
use crate::workspace::{Bookmark, ReviewMark, Workspace};

/// One annotator's session on the demo's test set, whose first tweet is negative.
struct Fixture {
    eval: Arc<EvalContext>,
    share: Share,
    exposure: Exposure,
    _folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path().join("class"), Some("ann")).unwrap();
        add_demo(&workspace).unwrap();
        let dataset = workspace.dataset(DEMO_TEST).unwrap().into();
        let model = workspace.model(STARTER).unwrap().into();
        let eval = eval_context(&workspace, dataset, model, None, &Device::Cpu);
        Self { eval, share: Share::default(), exposure: Exposure::default(), _folder: folder }
    }

    fn selection(&self) -> Selection {
        Selection::new(self.eval.clone(), &self.eval.workspace.ledger().unwrap(), Gold::Corrected)
            .unwrap()
    }

    fn open_sorted(&self, queue: Queue, filter: &str, column: &str) -> ReviewQueue {
        let order = Order { column: column.into(), is_reversed: false };
        let mark = self.share.new_mark(queue, filter);
        ReviewQueue::open(&self.selection(), &mark, &order, &Progress::default()).unwrap()
    }

    fn open(&self, queue: Queue) -> ReviewQueue {
        self.open_sorted(queue, "", "row")
    }

    fn record(&self, step: Step) {
        self.eval.workspace.annotations().unwrap().record(step).unwrap();
    }

    /// Labels the tweet under review as neutral.
    fn answer(&mut self, queue: &ReviewQueue, is_blind_mode: bool) -> session::Answer {
        let answer = queue
            .answer(&self.selection(), 1, is_blind_mode, &self.share, &mut self.exposure)
            .unwrap();
        self.record(answer.step.clone());
        answer
    }

    fn label_as(&self, annotator: &str, label: &str) {
        let colleague = Workspace::at(self.eval.workspace.root().into(), Some(annotator)).unwrap();
        let step = self.eval.dataset.say(0, AnnotationKind::Label, Some(label));
        colleague.annotations().unwrap().record(step).unwrap();
    }

    fn assign(&mut self, feedback: bool) {
        let request = AssignRequest {
            annotators: vec!["ann".into()],
            queue: Queue::Random,
            size: Some(3),
            overlap: "0".into(),
            blind: true,
            feedback,
        };
        self.selection().assign(&request, &Progress::default()).unwrap();
        self.share = own_share(&self.eval.workspace, &self.eval.dataset.data).unwrap();
    }
}

#[test]
fn only_a_blind_label_in_a_random_queue_is_sampled() {
    let mut fixture = Fixture::new();
    let mut queue = fixture.open(Queue::Random);
    let blind = fixture.answer(&queue, true);
    assert!(blind.step.provenance.blind);
    assert_eq!(blind.step.provenance.sampled.as_deref(), Some("neutral"));
    assert_eq!(blind.step.seen.gold, None);
    assert_eq!(blind.summary, "neutral");

    queue.go_to(1);
    let sighted = fixture.answer(&queue, false).step;
    assert!(!sighted.provenance.blind && sighted.provenance.sampled.is_none());
    assert!(sighted.seen.gold.is_some());

    let listed = fixture.answer(&fixture.open_sorted(Queue::Query, "love", "len"), true).step;
    assert!(listed.provenance.blind && listed.provenance.sampled.is_none());
}

#[test]
fn a_queue_whose_filter_or_order_hints_at_labels_is_never_blind() {
    let mut fixture = Fixture::new();
    for (filter, column) in [("gold:positive", "row"), ("", "gold")] {
        let mut queue = fixture.open_sorted(Queue::Query, filter, column);
        queue.go_to(5);
        assert!(!fixture.answer(&queue, true).step.provenance.blind, "{filter} by {column}");
    }
}

#[test]
fn a_label_is_not_blind_once_the_answers_could_have_been_seen() {
    let mut fixture = Fixture::new();
    let mut queue = fixture.open(Queue::Random);
    fixture.answer(&queue, true);
    assert!(fixture.answer(&queue, true).step.provenance.blind);
    fixture.exposure.leave_blind_mode();
    assert!(!fixture.answer(&queue, true).step.provenance.blind);

    queue.go_to(1);
    fixture.exposure.show(queue.row().unwrap());
    assert!(!fixture.answer(&queue, true).step.provenance.blind);
}

#[test]
fn feedback_reveals_a_tweet_only_once_it_is_labelled() {
    let mut fixture = Fixture::new();
    fixture.assign(true);
    let queue = fixture.open(Queue::Assigned);
    let row = queue.row().unwrap();
    assert!(fixture.share.hides_labels(true, &fixture.selection(), row));
    assert!(fixture.answer(&queue, true).summary.starts_with("neutral · imported: "));
    assert!(!fixture.share.hides_labels(true, &fixture.selection(), row));
    assert!(!fixture.answer(&queue, true).step.provenance.blind);
}

#[test]
fn blind_work_opens_first_and_allows_no_other_queue() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.share.forced_mark(None), None);
    fixture.assign(false);
    let forced = fixture.share.forced_mark(None).unwrap();
    assert!(forced.queue == Queue::Assigned && forced.is_blind);
    assert_eq!(fixture.share.forced_mark(Some(&forced)), None);
    let sighted = ReviewMark { is_blind: false, ..forced.clone() };
    let random = ReviewMark { queue: Queue::Random, ..forced.clone() };
    for other in [sighted, random] {
        assert_eq!(fixture.share.forced_mark(Some(&other)).as_ref(), Some(&forced));
    }

    let workspace = &fixture.eval.workspace;
    let datasets = workspace.datasets().unwrap();
    let start = starting_point(workspace, &datasets, &[], &Bookmark::default()).unwrap();
    assert_eq!(start.dataset, DEMO_TEST);
    assert_eq!(start.mark, Some(ReviewMark { is_open: true, ..forced }));
}

#[test]
fn a_queue_resumes_after_what_is_done_and_keeps_skipped_tweets_for_last() {
    let fixture = Fixture::new();
    let dataset = &fixture.eval.dataset;
    fixture.record(dataset.say(7, AnnotationKind::Label, Some("neutral")));
    fixture.record(dataset.say(0, AnnotationKind::Skip, Some(ON)));
    let mut queue = fixture.open(Queue::Query);
    assert_eq!(queue.rows()[..3], [7, 1, 2]);
    assert_eq!(queue.rows().last(), Some(&0));
    assert_eq!(queue.row(), Some(1));

    queue.go_to(2);
    queue.go_to(0);
    queue.reorder(Ranking { rows: vec![9, 2, 8], predictions: None });
    assert_eq!(queue.rows()[..], [7, 1, 2, 9, 8]);
}

#[test]
fn confirming_gives_the_label_in_sight_and_never_a_hidden_one() {
    let mut fixture = Fixture::new();
    let mut queue = fixture.open(Queue::Query);
    assert_eq!(queue.confirmation(&fixture.selection(), false), Confirmation::Label(0));
    assert_eq!(queue.confirmation(&fixture.selection(), true), Confirmation::NoLabel);
    fixture.answer(&queue, true);
    assert_eq!(queue.confirmation(&fixture.selection(), false), Confirmation::Label(1));
    assert_eq!(queue.confirmation(&fixture.selection(), true), Confirmation::GoTo(1));
    queue.go_to(usize::MAX);
    assert_eq!(queue.confirmation(&fixture.selection(), false), Confirmation::GoTo(1));
}

#[test]
fn a_dispute_is_confirmed_only_with_a_label_that_leads() {
    let fixture = Fixture::new();
    fixture.label_as("bob", "neutral");
    fixture.label_as("cy", "positive");
    let queue = fixture.open(Queue::Disputed);
    assert_eq!(queue.confirmation(&fixture.selection(), false), Confirmation::NoLabel);
    fixture.label_as("di", "positive");
    assert_eq!(queue.confirmation(&fixture.selection(), false), Confirmation::Label(2));
}
