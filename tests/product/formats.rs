//! What each released format version stored must go on opening. Never regenerate a fixture.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::questions::answers;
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

/// A copy of a folder under `tests/fixtures`.
fn fixture(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_folder(&in_project(&format!("tests/fixtures/{folder}")), sandbox.path());
    sandbox
}

#[track_caller]
fn assert_predicts_as_recorded(sandbox: &Sandbox, model: &str, record: &str) {
    let tweets =
        if sandbox.path().join("tweets.tsv").exists() { "tweets.tsv" } else { "tweets.txt" };
    let now = sandbox.rows(&format!("--workspace workspace predict {tweets} --model {model}"));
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
fn each_kind_of_model_predicts_as_it_did() {
    let sandbox = fixture("6340dba/analysis");
    for kind in ["svm", "ensemble", "wne"] {
        assert_predicts_as_recorded(&sandbox, &format!("{kind}.model"), &format!("{kind}.jsonl"));
    }
}

#[test]
fn columns_tags_slices_and_predictions_are_kept() {
    let query = "'slice:trips tag:world-knowledge pred:positive'";
    let rows = fixture("6340dba/analysis")
        .rows(&format!("--workspace workspace export tweets --model theirs --query {query}"));
    assert_eq!(rows.len(), 1);
    assert_eq!([&rows[0]["id"], &rows[0]["columns"]["topic"]], ["t3", "travel"]);
}

#[test]
fn resources_and_embeddings_are_kept_and_used_again() {
    let sandbox = fixture("6340dba/analysis");
    let embeddings = sandbox.rows("--workspace workspace embed list");
    sandbox.ok("--workspace workspace embed learn sswe --preset tiny.toml");
    assert_eq!(sandbox.rows("--workspace workspace embed list"), embeddings);
    sandbox.ok("--workspace workspace embed export sswe sswe.txt");
    assert!(sandbox.read("sswe.txt").starts_with(b"61 6\n, 0.60830 0.12507 "));

    sandbox.ok("--workspace workspace train --name new --preset nrc --dev tweets --train noisy");
    let record: Value = serde_json::from_slice(&sandbox.read("workspace/models/new.json")).unwrap();
    assert_eq!(record["card"]["resources"], json!(["scores", "clusters", "idioms", "slang"]));
}

#[test]
fn a_model_from_before_the_first_release_is_refused_and_can_be_removed() {
    let sandbox = fixture("v3");
    let record = String::from_utf8(sandbox.read("workspace/models/kept.json")).unwrap();
    for format in [1, 2] {
        let older = record.replace("\"format\":3", &format!("\"format\":{format}"));
        sandbox.write("workspace/models/kept.json", older);
        sandbox.refuses("--workspace workspace predict tweets.tsv --model kept", "train it again");
    }
    sandbox.ok("--workspace workspace model remove kept");
}

#[test]
fn a_model_from_another_language_pack_opens_whole_and_its_card_says_so() {
    let (sandbox, path) = (fixture("v3"), "workspace/models/kept.json");
    let notes = || sandbox.ok("--workspace workspace model list").matches("language pack").count();
    sandbox.ok("--workspace workspace train --name new --preset nrc");
    let cards = sandbox.rows("--workspace workspace model list");
    let pack =
        |name: &str| &cards.iter().find(|card| card["name"] == name).unwrap()["language_pack"];
    assert_eq!(pack("new").as_str().unwrap().len(), 16);
    // A card with no hash has the first release's pack, which is still the built-in one.
    assert!(pack("kept").is_null());
    assert_eq!(notes(), 0);

    // A transformer reads with no pack, so its card has nothing to say.
    for path in [path, "workspace/models/bert.json"] {
        let mut record: Value = serde_json::from_slice(&sandbox.read(path)).unwrap();
        record["card"]["language_pack"] = json!("0123456789abcdef");
        sandbox.write(path, record.to_string());
    }
    assert_eq!(notes(), 1);
    assert_predicts_as_recorded(&sandbox, "kept", "cnn.jsonl");
    sandbox.ok("--workspace workspace model export kept kept.model");
    sandbox.ok("--workspace other model add kept.model");
    assert!(sandbox.ok("--workspace other model list").contains("different language pack"));

    sandbox.ok("--workspace workspace train --name continued --from kept");
    assert_eq!(notes(), 1);
}

#[test]
fn version_3_keeps_a_teams_work_in_its_workspace_and_in_its_backup() {
    let sandbox = fixture("v3");
    sandbox.ok("--workspace restored restore backup.zip");
    for workspace in ["workspace", "restored"].map(|name| format!("--workspace {name}")) {
        let rows = sandbox.rows(&format!("{workspace} export tweets"));
        assert_eq!(rows[0]["annotators"], json!({ "a1": "negative", "a2": "neutral" }));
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

#[track_caller]
fn assert_each_answer_is_in_its_own_question(sandbox: &Sandbox, workspace: &str) {
    let [yes, no] = ["yes", "no"].map(|label| json!({ "ann": label }));
    let none = Value::Null;
    let irony = answers(sandbox, &format!("--workspace {workspace} export irony"));
    assert_eq!(irony, [yes.clone(), no.clone(), yes.clone(), none.clone(), none.clone()]);
    let offence = answers(sandbox, &format!("--workspace {workspace} export offence"));
    assert_eq!(offence, [no, yes, none.clone(), json!({ "bob": "yes" }), none]);
}

#[test]
fn answers_from_before_there_were_questions_find_theirs() {
    let sandbox = fixture("6340dba");
    assert_each_answer_is_in_its_own_question(&sandbox, "workspace");
    assert_predicts_as_recorded(&sandbox, "continued", "continued.jsonl");

    // These were given before the dataset was renamed and split.
    let rows = sandbox.rows("--workspace workspace export diner-test");
    assert_eq!([&rows[0]["text"], &rows[0]["label"]], ["fish & chips were spot on", "neutral"]);
    assert_eq!(
        [&rows[0]["notes"], &rows[1]["annotators"]],
        [&json!({ "ann": "ampersand" }), &json!({ "ann": "positive" })]
    );
    let rows = sandbox.rows("--workspace workspace export diner-train");
    assert_eq!(rows[0]["text"], "salt & vinegar gone & they called the order off");
    assert_eq!(rows[0]["spans"][0]["ranges"], json!([[27, 33], [44, 47]]));
    assert_eq!([&rows[2]["text"], &rows[2]["label"]], ["cold soup again 😭", "neutral"]);

    sandbox.ok("--workspace workspace import posts.csv --name irony --update");
    assert_each_answer_is_in_its_own_question(&sandbox, "workspace");
    sandbox.ok("--workspace workspace --annotator ann label irony 3 no");
    assert_eq!(answers(&sandbox, "--workspace workspace export irony")[2], json!({ "ann": "no" }));
    let original = sandbox.ok("--workspace workspace export irony --format original");
    assert!(original.contains("3,tea &amp; cake with my sister,no,no"));
}

#[test]
fn older_journals_and_packages_reach_a_fresh_import_of_tweets_with_entities() {
    let sandbox = fixture("6340dba");
    for name in ["irony", "offence"] {
        sandbox
            .ok(&format!("--workspace fresh import posts.csv --name {name} --label-column {name}"));
    }
    sandbox.ok("--workspace fresh merge bob-journal.jsonl ann-journal.jsonl");
    assert_each_answer_is_in_its_own_question(&sandbox, "fresh");

    sandbox.ok("--workspace laptop import cy.work");
    sandbox.ok("--workspace laptop label offence 3 yes");
    assert_eq!(
        sandbox.json("--workspace laptop export offence --query id:3")["text"],
        "tea & cake with my sister"
    );
    for workspace in ["fresh", "workspace"] {
        sandbox.ok(&format!("--workspace {workspace} merge laptop"));
        assert_eq!(
            answers(&sandbox, &format!("--workspace {workspace} export offence"))[2],
            json!({ "cy": "yes" })
        );
    }
}

#[test]
fn a_version_2_store_gives_back_what_its_journal_has_lost() {
    let sandbox = fixture("6340dba");
    let journal = "workspace/journals/ann-3dd441ab/b82f2ff9ec5d.jsonl";
    let whole = String::from_utf8(sandbox.read(journal)).unwrap();
    sandbox.write(journal, whole.lines().take(8).flat_map(|line| [line, "\n"]).collect::<String>());
    let rows = sandbox.rows("--workspace workspace --annotator ann export diner-test");
    assert_eq!([&rows[0]["label"], &rows[0]["notes"]["ann"]], ["neutral", "ampersand"]);
}
