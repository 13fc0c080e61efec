//! Tests of the Models screen, by its keys.

use crate::tui::session::Session;

#[test]
fn corrections_of_test_tweets_are_learned_and_left_out_of_the_comparison() {
    let mut session = Session::new();
    session.keys("2j2j1").shows("3 edits").keys("u").shows("Undone").shows("2 edits");
    session.keys("t ").shows("It will learn from 2 corrections");
    session.keys("\n").shows("cnn-2 is ready: ").click("Models");
    session.shows("cnn → cnn-2 on demo-test").shows("238 tweets that neither").shows("2 left out");
    session
        .shows("McNemar")
        .keys("C")
        .shows("From cnn to cnn-2")
        .shows("fixed tweets")
        .click("Models");
    session.keys("\ng").shows("seen in training").shows("cnn-2");
}
