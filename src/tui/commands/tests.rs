//! Tests of opening, exporting and changing files and datasets, by their keys.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use crate::tui::session::Session;

#[test]
fn a_file_of_predictions_is_studied_without_its_model() {
    let mut session = Session::new();
    session
        .open("few-test.tsv", "1\tpositive\tgood day\n2\tnegative\tnot good\n3\tneutral\ta day\n");
    let path = session.folder.path().join("theirs.tsv");
    std::fs::write(&path, "2\tpos\n1\tpos\n").unwrap();
    session
        .keys("A")
        .send(Event::Paste(path.display().to_string()))
        .keys("\n")
        .shows("prediction: 3");
    session.keys("↓\n").shows("1 with no prediction left out").shows("no probabilities given");
    session.keys("e").shows("What-if needs a model").keys("\t\t").shows("1 of 2 tweets are wrong");
}

#[test]
fn a_bad_file_is_named_and_a_tweets_escape_codes_are_inert() {
    let mut session = Session::new();
    session.open("bad.tsv", "1\tpositive\tfine\n2\n").shows("That did not work").shows("line 2");
    session.keys("\n").open("odd.txt", "red \x1b[31m\u{202E}text\n").shows("red �[31m�text");
}

#[test]
fn a_dataset_is_exported_renamed_split_removed_and_restored() {
    let mut session = Session::new();
    let path = session.folder.path().join("out.csv");
    session
        .keys("2Xcsv\n")
        .send(Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)));
    session
        .send(Event::Paste(path.display().to_string()))
        .keys("\n")
        .shows("Wrote 240 of 240 rows");
    assert!(std::fs::read_to_string(path).unwrap().contains(",neutral,negative,"));
    session
        .keys("Drename\n2\n")
        .shows("demo-test2 · test set")
        .keys("Drole\ndev\n")
        .shows("demo-test2 · dev set");
    session
        .keys("Dremove\nremove\n")
        .shows("annotations are kept")
        .keys("Drestore\n")
        .shows("1 edit");
    session.keys("Dsplit\n\n").shows("192 train, 24 dev, 24 test");
    session
        .click("Models")
        .keys("D\n2\n")
        .shows("cnn is now cnn2")
        .keys("Dremove\nremove\n")
        .shows("starter");
}

#[test]
fn a_label_that_does_not_fit_is_asked_about() {
    let mut session = Session::new();
    let rows = "1\tpositive\tgood day\n2\tnegative\tnot good\n3\tpostive\tfine day\n";
    session.open("few-test.tsv", rows).shows("“postive” counts as");
    session.shows("line 3").keys("↓↓↓\n").shows("2 positive");

    // A newer copy is asked about its new slip alone.
    session
        .open("few-test.tsv", &format!("{rows}4\tnegitive\tbad day\n"))
        .shows("“negitive” counts as");
    session.keys("↓\n").shows("2 negative").shows("2 positive");
}

#[test]
fn numbered_predictions_can_be_given_any_meanings_and_may_cover_only_some_rows() {
    let mut session = Session::new();
    let labels = ["positive", "neutral", "negative"];
    let tweet = |row: usize| format!("{}\t{}\tday {row}\n", 9000 + row, labels[row % 3]);
    session.open("few-test.tsv", &(0..30).map(tweet).collect::<String>());
    let rows: String = (5..26).map(|row| format!("{row},LABEL_{}\n", row % 3)).collect();
    let path = session.folder.path().join("theirs.csv");
    std::fs::write(&path, format!(",pred\n{rows}")).unwrap();
    session.keys("A").send(Event::Paste(path.display().to_string())).keys("\n");
    session.shows("count rows from 0").keys("↓\n").shows("numbers mean").keys("0=positive\n");
    session.shows("“LABEL_2” counts as").keys("negative\n").keys("neutral\n");
    session.shows("do not match").keys("↓\n").shows("F1-PN 100.0");
}

#[test]
fn keys_typed_while_another_dataset_opens_are_for_that_dataset() {
    let mut session = Session::new();
    session.open("few-test.tsv", "1\tpositive\tgood day\n2\tpositive\tfine day\n");
    session.keys("ddemo-test\n").shows("demo-test · test set").keys("d");
    session.hurriedly(|session| session.keys("few-test\nG1"));
    session.shows("few-test · test set").shows("1 edit");
}

#[test]
fn the_unknown_labels_of_predictions_are_asked_about_in_turn() {
    let mut session = Session::new();
    session
        .open("few-test.tsv", "1\tpositive\tgood day\n2\tnegative\tnot good\n3\tneutral\ta day\n");
    let path = session.folder.path().join("theirs.csv");
    std::fs::write(&path, "id,prediction\n1,up\n2,down\n3,neutral\n").unwrap();
    session.keys("A").send(Event::Paste(path.display().to_string())).keys("\n");
    assert!(!session.shows("'up'").screen().contains("--"));
    session.shows("“up” counts as").keys("positive\n");
    session.shows("“down” counts as").keys("negative\n").shows("Opened theirs: 3 tweets");
}
