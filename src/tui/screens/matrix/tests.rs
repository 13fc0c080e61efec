//! Tests of the Matrix screen, by its keys.

use insta::assert_snapshot;

use crate::tui::session::Session;

#[test]
fn a_cell_drills_down_and_escape_comes_back() {
    let mut session = Session::new();
    let matrix = session.keys("\t→→").screen();
    assert_snapshot!("matrix", matrix);
    assert_snapshot!("cell", session.keys("\n").screen());
    assert_eq!(session.keys("\x1b").screen(), matrix);
    session.keys("%").shows("% of each gold label");
}

#[test]
fn other_labels_are_scored_only_once_they_are_mapped() {
    let mut session = Session::new();
    session.open("moods.csv", "text,label\nso good,joy\nso bad,anger\n");
    session.keys("\t").shows("is labelled");
    session.keys("Mang\n\njoy\n").shows("with the model's labels mapped");
}
