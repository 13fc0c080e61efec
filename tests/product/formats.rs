//! What each released format version stored must go on opening. Never regenerate a fixture.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::{Sandbox, in_project};

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn version(number: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_folder(&in_project(&format!("tests/fixtures/v{number}")), sandbox.path());
    sandbox
}

#[track_caller]
fn assert_predicts_as_recorded(sandbox: &Sandbox, model: &str, record: &str) {
    let now = sandbox.rows(&format!("--workspace workspace predict tweets.tsv --model {model}"));
    let record = String::from_utf8(sandbox.read(record)).unwrap();
    assert_eq!(now.len(), record.lines().count());
    for (now, then) in now.iter().zip(record.lines()) {
        let then: Value = serde_json::from_str(then).unwrap();
        for (label, chance) in then["probs"].as_object().unwrap() {
            assert!(
                (now["probs"][label].as_f64().unwrap() - chance.as_f64().unwrap()).abs() < 1e-4
            );
        }
    }
}

#[test]
fn each_versions_workspace_opens_with_its_edits_and_its_model() {
    for sandbox in [1, 2].map(version) {
        let rows = sandbox.rows("--workspace workspace export tweets");
        let labels: Vec<_> =
            rows.iter().map(|row| [&row["original_label"], &row["label"]]).collect();
        assert_eq!(labels[..2], [["negative", "neutral"], ["positive", "positive"]]);
        assert_predicts_as_recorded(&sandbox, "kept", "cnn.jsonl");
    }
}

#[test]
fn each_versions_models_predict_as_they_did() {
    for sandbox in [1, 2].map(version) {
        for kind in ["cnn", "svm", "ensemble"] {
            assert_predicts_as_recorded(
                &sandbox,
                &format!("{kind}.model"),
                &format!("{kind}.jsonl"),
            );
        }
    }
}

#[test]
fn version_2_keeps_columns_tags_slices_and_predictions() {
    let query = "'slice:trips tag:world-knowledge -cause:hashtag pred:positive'";
    let rows = version(2)
        .rows(&format!("--workspace workspace export tweets --model theirs --query {query}"));
    assert_eq!(rows.iter().map(|row| &row["id"]).collect::<Vec<_>>(), ["d361"]);
}

#[test]
fn version_3_keeps_a_teams_work_in_its_workspace_and_in_its_backup() {
    let sandbox = version(3);
    sandbox.ok("--workspace restored restore backup.zip");
    for workspace in ["workspace", "restored"].map(|name| format!("--workspace {name}")) {
        let rows = sandbox.rows(&format!("{workspace} export tweets"));
        assert_eq!(rows[0]["annotators"], serde_json::json!({ "a1": "negative", "a2": "neutral" }));
        assert_eq!([&rows[0]["label"], &rows[4]["label"]], ["neutral", "positive"]);
        assert_eq!(rows[1]["notes"]["a1"], "an idiom");
        let original = sandbox.ok(&format!("{workspace} export tweets --format original"));
        assert!(original.starts_with("d001\tneutral\t"));
        assert!(sandbox.ok(&format!("{workspace} guidelines")).contains("Guidelines"));
    }
    assert_predicts_as_recorded(&sandbox, "kept", "cnn.jsonl");
    assert_predicts_as_recorded(&sandbox, "cnn.model", "cnn.jsonl");
    assert_predicts_as_recorded(&sandbox, "transformer.model", "transformer.jsonl");
    assert_eq!(
        sandbox.json("explain 'the fan oven' --model cnn.model")["mwes"][0]["lemma"],
        "fan oven"
    );
    assert_eq!(sandbox.json("--workspace laptop import a3.work")["rows"], 5);
}
