//! Tests of the Slices screen, by its keys.

use insta::assert_snapshot;

use crate::tui::session::Session;

#[test]
fn the_matrix_and_the_causes_follow_the_filter_and_lead_back() {
    let mut session = Session::new();
    assert_snapshot!("causes", session.keys("\t\t").screen());
    session.keys("/has:neg").shows("Tab negation").keys("\t\n").shows("/ has:negation");
    let causes = session.screen();
    session.keys("\n").shows("[Tweets]").shows("/ has:negation cause:");
    assert_eq!(session.keys("\x1b").screen(), causes);
    assert_snapshot!("matrix_filtered", session.click("Matrix").screen());
}

#[test]
fn calibration_behaviour_and_health_drill_down() {
    let mut session = Session::new();
    assert_snapshot!("calibration", session.keys("\t\t").click("Calibration").screen());
    session.keys("\n").shows("/ conf>").keys("\x1b→");
    assert_snapshot!("behaviour_failures", session.keys("\n").screen());
    session.keys("\n").shows("What if").keys("\x1b\x1b→").shows("conflicting labels");
}

#[test]
fn a_filter_is_saved_as_a_slice_and_lists_sort() {
    let mut session = Session::new();
    session
        .keys("/len<8\nSshort ones?\n")
        .shows("cannot be a name")
        .keys("⌫\n")
        .shows("slice:short-ones")
        .keys("\x1b\t\t→→")
        .shows("short-ones");
    session.keys("\n").click("conf").shows("conf↓").keys("sconf\n").shows("conf↑");
}
