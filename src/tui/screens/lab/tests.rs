//! Tests of the Lab screen, by its keys.

use insta::assert_snapshot;

use crate::tui::session::Session;

#[test]
fn a_word_opens_in_the_lab_and_its_concordance_opens_a_tweet() {
    let mut session = Session::new();
    session.keys("/kicked the bucket\n→→→→").shows("idiom “kick the bucket”, in WordNet");
    session.keys("b").shows("pass from physical life");
    assert_snapshot!("lab", session.keys("/love\n").screen());
    assert_snapshot!("lab_wide", session.keys("s").screen_at(140, 36));
    assert_snapshot!("lab_senses", session.keys("→↓↓").screen());
    session.keys("→\n").shows("[Tweets]").shows("love").keys("\x1b").shows("[Lab]");
}

#[test]
fn a_sentence_goes_through_the_network_step_by_step() {
    let mut session = Session::new();
    session.keys("N").shows("/ oh great, my flight").keys("/u let me down, sooo not happy\n");
    let steps: String = (0..8).map(|_| (session.screen(), session.keys("→")).0).collect();
    assert_snapshot!("steps", steps);
    session
        .keys("←↓\n")
        .shows("6 of 8")
        .keys("↓↓")
        .shows("◀ largest")
        .click("tokens")
        .shows("1 of 8");
    session.keys("/ \n").shows("type a sentence");
}

#[test]
fn the_lab_lists_filters_maps_words_and_switches_channels_off() {
    let mut session = Session::new();
    assert_snapshot!("filters", session.keys("N3").screen());
    session.keys("\n").shows("/ id:").keys("\x1b").shows("‹3 Filters›");
    assert_snapshot!("map", session.keys("4/good bad love hate zorblax\n").screen());
    let whole = session.keys("5").screen();
    assert_snapshot!("channels", session.keys("\n").screen());
    session.keys("2").shows("without SSMWE");
    assert_eq!(session.keys("5\n").screen(), whole);
}
