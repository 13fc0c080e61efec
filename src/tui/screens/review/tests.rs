//! Tests of the Review screen, by its keys.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use insta::assert_snapshot;

use super::Review;
use crate::analysis::queues::Queue;
use crate::annotation::AnnotationKind;
use crate::base::progress::Progress;
use crate::ops::team::AssignRequest;
use crate::tui::runtime::Message;
use crate::tui::session::Session;

#[test]
fn review_labels_confirms_skips_flags_and_resumes() {
    let mut session = Session::new();
    std::fs::write(session.context().workspace.guidelines_path(None).unwrap(), GUIDELINES).unwrap();
    assert_snapshot!("queues", session.keys("r").screen());
    assert_snapshot!("review", session.keys("G\n2").screen());
    assert_snapshot!("review_wide", session.keys("nis it irony?\n").screen_at(140, 30));
    session.keys("u\n").shows("confirmed").keys("s").shows("skipped").keys("f").shows("2 done");
    session.keys("uu").shows("3 of 240").keys("s\x1b\n").shows("2 done").shows("driving test");
    session.keys("gH").shows("labelled neutral").shows("query");
}

const GUIDELINES: &str = "# Our rules\n\nLabel what the **author** feels.\n\n- Irony counts as what it means.\n- News is `neutral`.\n";

#[test]
fn blind_mode_shows_the_same_screen_whatever_the_labels_are() {
    let screens = ["positive", "negative"].map(|gold| {
        let mut session = Session::new();
        let text = format!(
            "id,label,text,rating\n1,{gold},what a day,{gold}\n2,{gold},and a night,{gold}\n"
        );
        session.open("days.csv", &text);
        let bob = session.as_annotator("bob");
        let dataset = bob.dataset("days").unwrap();
        for row in 0..2 {
            bob.annotations()
                .unwrap()
                .record(dataset.say(row, AnnotationKind::Label, Some(gold)))
                .unwrap();
            bob.annotations().unwrap().record(dataset.note(row, gold).unwrap()).unwrap();
        }
        let mut screens = vec![session.keys("rGk\n").shows("BLIND").screen()];
        for keys in ["c", "\x1b\n", "\t", "H", "y", "e", "a", "w", "/", "C", "F"] {
            screens.push(session.keys(keys).screen());
        }
        screens.push(session.keys("\x1b2").shows("Saved: neutral").screen());
        screens.push(session.keys("←H").screen());
        let ledger = bob.ledger().unwrap();
        let votes = (0..2).flat_map(|row| ledger.votes(&dataset.data, row));
        assert_eq!(
            votes
                .filter(|(vote, _)| vote.provenance.blind && vote.provenance.sampled.is_some())
                .count(),
            1
        );
        // The header's score is of the whole dataset, which here is two tweets.
        screens
            .iter()
            .map(|screen| screen.split_once('\n').unwrap().1.to_owned())
            .collect::<Vec<_>>()
    });
    assert_eq!(screens[0], screens[1]);
}

#[test]
fn a_disagreement_is_settled_side_by_side() {
    let mut session = Session::new();
    let bob = session.as_annotator("bob");
    let dataset = bob.dataset("demo-test").unwrap();
    for (row, label) in [(0, "negative"), (1, "positive"), (2, "neutral")] {
        bob.annotations()
            .unwrap()
            .record(dataset.say(row, AnnotationKind::Label, Some(label)))
            .unwrap();
    }
    session.keys("\t\x1b2").shows("though bob says negative").keys("j3j2");
    assert_snapshot!("agreement", session.keys("Wagree\n").screen());
    session.keys("G\n").shows("1 of 240").keys("\x1b");
    assert_snapshot!("adjudication", session.keys("rjj\n").screen());
    session.keys("1").shows("settled as negative").shows("All 1 are done");
}

#[test]
fn unlabelled_tweets_take_the_users_labels_and_retraining_moves_no_tweet() {
    let mut session = Session::new();
    let tweets: String =
        (0..40).map(|n| format!("{} number {n}\n", ["buy now", "hello friend"][n % 2])).collect();
    session.open("raw.txt", &tweets).keys("Wdefine\n");
    session.send(Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)));
    session.keys("spam, ham\n").shows("now labelled spam, ham").keys("rj\nL10\n");
    for _ in 0..10 {
        let key = if session.screen().lines().nth(3).unwrap().contains("buy") { '1' } else { '2' };
        session.app.receive(Message::Input(Event::Key(KeyCode::Char(key).into())));
        let row = session.app.component::<Review>().unwrap().row();
        session.settle();
        assert_eq!(session.app.component::<Review>().unwrap().row(), row);
    }
    session.shows("cnn, retrained").shows("10 done");
}

fn assign_to_ann(session: &mut Session, feedback: bool) {
    let request = AssignRequest {
        annotators: vec!["ann".into()],
        queue: Queue::Random,
        size: Some(3),
        overlap: "0".into(),
        blind: true,
        feedback,
    };
    session.context().snapshot.as_ref().unwrap().assign(&request, &Progress::default()).unwrap();
    session.send(Event::FocusGained).shows("BLIND").shows("1 of 3");
}

fn own_blind_labels(session: &Session) -> Vec<String> {
    let snapshot = session.context().snapshot.as_ref().unwrap();
    let votes = session
        .context()
        .annotator
        .share
        .rows
        .iter()
        .flat_map(|&row| snapshot.corrected.ledger.votes(&snapshot.eval.dataset.data, row));
    votes
        .filter_map(|(vote, _)| vote.provenance.blind_answer(vote.value).map(String::from))
        .collect()
}

#[test]
fn blind_work_keeps_every_other_screen_closed_and_a_change_stays_blind() {
    let mut session = Session::new();
    assign_to_ann(&mut session, false);
    assert_snapshot!("blind_work", session.keys("1←").screen());
    for keys in ["\x1b", "\t", "b", "r", "H", "e", "y", "w", "/", "p", "N", "X", "P", "m"] {
        session.keys(keys).shows("BLIND").shows("until you hand it in");
        assert!(!session.screen().contains("imported"));
    }
    session
        .keys("2s3")
        .shows("You passed over 1 tweet")
        .keys("\n")
        .shows("2 of 3")
        .keys("1→")
        .shows("Enter hands in");
    assert_eq!(own_blind_labels(&session), ["neutral", "negative", "positive"]);
    session.keys("ddemo-train\n\x1b").shows("[Tweets]").keys("ddemo-test\n").shows("BLIND");
}

#[test]
fn with_feedback_a_label_that_is_changed_in_sight_keeps_its_blind_one() {
    let mut session = Session::new();
    assign_to_ann(&mut session, true);
    session.keys("1").shows("Saved: negative · imported").keys("u2");
    assert_eq!(own_blind_labels(&session), ["negative"]);
}

#[test]
fn enter_settles_a_dispute_only_on_a_label_that_somebody_chose() {
    let mut session = Session::new();
    for (name, label) in [("bob", "neutral"), ("cy", "positive"), ("di", "positive")] {
        session.keys("\x1b");
        let colleague = session.as_annotator(name);
        let step =
            colleague.dataset("demo-test").unwrap().say(0, AnnotationKind::Label, Some(label));
        colleague.annotations().unwrap().record(step).unwrap();
        if name == "cy" {
            session.keys("rjj\n\n").shows("no label to confirm");
        }
    }
    session.keys("r\n\n").shows("settled as positive");
}
