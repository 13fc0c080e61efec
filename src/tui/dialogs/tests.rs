//! Tests of the dialogs, by their keys.

use crossterm::event::Event;
use insta::assert_snapshot;

use crate::tui::session::Session;

#[test]
fn dialogs() {
    let mut session = Session::new();
    assert_snapshot!("help", session.keys("?").screen());
    assert_snapshot!("palette", session.keys("\x1b:modl").screen());
    assert_snapshot!("datasets", session.keys("\x1bd").screen());
    assert_snapshot!("train", session.keys("\x1b2j2t").screen());
}

#[test]
fn what_if_answers_each_key_and_offers_a_flip() {
    let mut session = Session::new();
    session.open("one.txt", "what a lovely day\n");
    assert_snapshot!("what_if", session.keys("e").screen());
    let before = session.screen();
    assert_ne!(session.keys(" :(").screen(), before);
    session.shows("start again").keys("↓↓↓↓↓↓\n");
    assert!(!session.screen().contains(":("));
}

#[test]
fn a_reading_is_corrected_and_reaches_what_if() {
    let mut session = Session::new();
    session.open("one.txt", "they zorbed my plan sideways, gr9\n");
    assert_snapshot!("fix", session.keys("F→ →→→ ").screen());
    session
        .keys("\n")
        .shows("expressions  “zorbed … sideways”")
        .keys("→→\t\ngreat\n")
        .shows("gr9 = great");
    session.keys("\x1be").shows("=great").shows("└─").keys("\x1buue");
    assert!(!session.screen().contains("=great"));
}

#[test]
fn a_theme_is_tried_on_and_kept_only_if_chosen() {
    let mut session = Session::new();
    assert_eq!(session.keys("T↓").app.dialogs().previewed_theme().unwrap().name, "light");
    assert!(session.keys("\x1b").app.dialogs().previewed_theme().is_none());
    assert_eq!(
        session.keys("Thigh\n").context().workspace.bookmark().theme.unwrap(),
        "high-contrast"
    );
}

#[test]
fn a_pasted_note_is_saved_whole_or_refused() {
    let mut session = Session::new();
    let note = "very long ".repeat(500) + "note";
    session.keys("n").send(Event::Paste("x".repeat(70_000))).shows("none of it was pasted");
    session.keys("\n").send(Event::Paste(note.clone())).keys("\n");
    let snapshot = session.context().snapshot.as_ref().unwrap();
    let saved =
        snapshot.corrected.ledger.annotations_of(&snapshot.eval.dataset.data, 0).next().unwrap();
    assert_eq!(saved.value, Some(note.as_str()));
}

#[test]
fn an_unclear_file_is_previewed_and_its_numbers_are_asked_about() {
    let mut session = Session::new();
    let file = "Our survey\nquestion,reply,mark\nhow is it going,very well thanks,1\nwhat did you think,not much at all,0\n";
    assert_snapshot!("columns", session.open("survey.csv", file).keys("→t→l").screen());
    session
        .keys("\n")
        .shows("The labels 0, 1 mean")
        .keys("\n")
        .shows("skipped 1 row above the table (line 1)");
    session.keys("\n").shows("very well thanks").keys("/gold:pos\n").shows("1 of 2");
}
