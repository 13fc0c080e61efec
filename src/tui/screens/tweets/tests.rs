//! Tests of the Tweets screen, by its keys.

use insta::assert_snapshot;

use crate::tui::session::Session;

#[test]
fn tweets() {
    let mut session = Session::new();
    assert_snapshot!("tweets", session.screen());
    assert_snapshot!("tweets_wide", session.screen_at(140, 36));
    assert_snapshot!("tweet_expanded", session.keys("jjjj\n→→→→").screen());
}

#[test]
fn a_tweet_shows_gaps_spellings_negation_and_unknown_words() {
    let mut session = Session::new();
    session.open("one.txt", "u let me down, im not happy with zorblax #notimpressed\n");
    assert_snapshot!("marks", session.keys("\n").screen());
}

#[test]
fn a_training_tweet_is_corrected_from_the_why_view() {
    let mut session = Session::new();
    assert_snapshot!("why", session.keys("wy").screen());
    assert_snapshot!("why_wide", session.keys("↓").screen_at(140, 36));
    session.keys("2").shows("Saved in demo-train").keys("\x1b\x1bE").shows("No tweet matches");
    session.keys("dtrain\nE").shows("1 of 360");
}

#[test]
fn tags_are_counted_undone_and_found() {
    let mut session = Session::new();
    session
        .keys("aWorld knowledge\n")
        .shows("✓ world-knowledge")
        .keys("jasarc\n")
        .shows("✓ sarcasm");
    session.keys("u").shows("tag sarcasm withdrawn");
    session
        .keys("\t\t")
        .shows("world-knowledge")
        .keys("G\n")
        .shows("/ tag:world-knowledge")
        .shows("1 of 240");
}

#[test]
fn a_bulk_edit_is_previewed_and_undone_as_one_step() {
    let mut session = Session::new();
    assert_snapshot!("bulk", session.keys("/love\nBpos\n").screen());
    session.keys("\n").shows("as one step").shows(" edits").keys("u").shows("Undone");
    assert!(!session.screen().contains(" edits"));
}

#[test]
fn the_filter_takes_labels_and_misspelled_words_and_names_its_errors() {
    let mut session = Session::new();
    session.keys("/gold:pos buckt").shows("No tweet matches");
    session.keys("\x1b/gold:neg buckt\n").shows("my laptop finally kicked the bucket");
    session.keys("\x1b/gold:x").shows("one of these labels");
}

#[test]
fn the_presentation_has_one_thing_on_each_screen() {
    let mut session = Session::new();
    assert_snapshot!(
        "presenting",
        session
            .keys("p3")
            .shows("change no label")
            .shows("What will")
            .keys("\n")
            .screen_at(120, 36)
    );
    assert_snapshot!("presenting_matrix", session.keys("\t").screen());
}
