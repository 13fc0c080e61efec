//! Importing, labelling, predicting, explaining and scoring.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn one_bad_file_stops_the_whole_import() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.tsv", "1\tpositive\tfine\n2\tpositive\n");
    sandbox.refuses("import demo-test.tsv bad.tsv", "bad.tsv, line 2");
    assert!(!sandbox.path().join(".misread").exists());
}

#[test]
fn a_correction_is_exported_beside_the_gold_and_scored_apart() {
    let sandbox = Sandbox::with_demo();
    let before = sandbox.json("eval demo-test");
    let wrong = &sandbox.rows("export demo-test --query wrong")[0];
    let (id, predicted) = (wrong["id"].as_str().unwrap(), wrong["prediction"].as_str().unwrap());
    sandbox.ok(&format!("label demo-test {id} {predicted}"));

    let edited = sandbox.json("export demo-test --query edited");
    assert_eq!(
        [&edited["label"], &edited["original_label"]],
        [&wrong["prediction"], &wrong["label"]]
    );
    let mut after = sandbox.json("eval demo-test");
    assert!(after.as_object_mut().unwrap().remove("corrected").is_some());
    assert_eq!(after, before);
    let gain = sandbox.number("eval demo-test --gold corrected", "accuracy")
        - before["accuracy"].as_f64().unwrap();
    assert!((gain * before["n"].as_f64().unwrap() - 1.0).abs() < 1e-6);
}

#[test]
fn an_id_that_names_two_rows_is_refused_with_their_keys() {
    let sandbox = Sandbox::new();
    sandbox.write("twice.tsv", "7\tpositive\tsame\n7\tnegative\tsame\n");
    sandbox.ok("import twice.tsv");
    let key = sandbox.rows("export twice")[1]["key"].as_str().unwrap().to_owned();
    sandbox.refuses("label twice 7 neutral", &key);
    sandbox.ok(&format!("label twice {key} neutral"));
    let labels: Vec<Value> =
        sandbox.rows("export twice").iter().map(|row| row["label"].clone()).collect();
    assert_eq!(labels, ["positive", "neutral"]);
}

#[test]
fn an_export_never_replaces_an_imported_file() {
    Sandbox::with_demo().refuses("export demo-test -o demo-train.tsv", "write to another");
}

#[test]
fn predict_answers_a_pipe_line_by_line_and_needs_no_workspace() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("predict -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (text, label) in
        [("I love this so much", "positive"), ("this is awful, I hate it", "negative")]
    {
        writeln!(input, "{text}").unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["label"], label);
    }
    drop(input);
    assert!(child.wait().unwrap().success() && !sandbox.path().join(".misread").exists());
}

#[test]
fn explain_counts_code_points_and_names_expressions_and_senses() {
    let report = Sandbox::new().json("explain '😀 it kicked the bucket, sooo sad'");
    let tokens = report["tokens"].as_array().unwrap();
    assert_eq!([&tokens[2]["start"], &tokens[2]["end"]], [5, 11]);
    assert_eq!(report["mwes"][0]["tokens"], json!([2, 3, 4]));
    assert!(tokens[2..5].iter().all(|token| token["sense_key"] == "kick_the_bucket%2:30:00::"));
    assert_eq!([&tokens[6]["normalized"], &report["label"]], ["so", "negative"]);
    assert!(tokens[7]["attribution"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_model_is_not_scored_on_labels_that_are_not_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("moods.csv", "text,label\nI love it,joy\nI hate it,anger\n");
    sandbox.ok("import moods.csv");
    sandbox.refuses("eval moods", "--map");
    let mapped = "eval moods --map positive=joy,negative=anger,neutral=";
    assert_eq!(sandbox.number(mapped, "accuracy"), 1.0);
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_build_without_cuda_says_how_to_get_it() {
    Sandbox::new().refuses("predict demo-test.tsv --device cuda", "--features cuda");
}
