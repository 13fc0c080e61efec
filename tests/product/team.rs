//! A team's week: finding wrong labels, sharing the work out, merging it and settling it.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_project};
use crate::terminal::App;

fn ids(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["id"].as_str().unwrap()).collect()
}

#[test]
fn suspects_lists_every_row_and_puts_the_planted_errors_near_the_top() {
    let sandbox = Sandbox::new();
    sandbox.ok("import demo-train.tsv demo-test.tsv --name all --role test");
    let rows = sandbox.rows("suspects all");
    let planted = std::fs::read_to_string(in_project("data/demo/wrong-on-purpose.tsv")).unwrap();
    let found =
        ids(&rows[..60]).into_iter().filter(|id| planted.contains(&format!("{id}\t"))).count();
    assert!(rows.len() == 600 && found >= 14, "{found}");
    assert!(rows.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
}

#[test]
fn suspects_works_for_own_labels_and_ignores_a_model_that_learned_the_tweets() {
    let sandbox = Sandbox::new();
    let row = |n: usize| {
        let (topic, words) =
            [("food", "pizza for dinner"), ("sport", "the match went to penalties")][n % 2];
        format!("{n},{},{words} on day {n}\n", if n == 7 { "food" } else { topic })
    };
    sandbox.write(
        "topics.csv",
        format!("id,label,text\n{}90,,no label\n", (0..60).map(row).collect::<String>()),
    );
    sandbox.ok("import topics.csv");
    let rows = sandbox.rows("suspects topics");
    assert_eq!([&rows[0]["id"], &rows[0]["suggested"], &rows[60]["id"]], ["7", "sport", "90"]);
    sandbox.ok("train --name m --preset tiny.toml");
    assert_eq!(sandbox.rows("suspects topics --model m"), rows);
}

#[test]
fn packages_go_out_blind_and_journals_come_back_to_be_settled() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("rules.md", "# Rules\r\nMind the *irony*.\r\n");
    sandbox.ok("guidelines rules.md");
    let shares = sandbox.rows("assign demo-test --to ann,bob --size 8 --overlap 50% -o out");
    assert_eq!([&shares[0]["tweets"], &shares[1]["tweets"]], [6, 6]);
    for (name, keys) in [("ann", "111111"), ("bob", "122222")] {
        let mut app = App::start(&sandbox, &["--workspace", name, &format!("out/{name}.work")]);
        app.press("", "BLIND")
            .press("", "Mind the irony")
            .press(&keys[..2], "2 done")
            .press("q", "");
        app.child.wait().unwrap();
        App::start(&sandbox, &["--workspace", name])
            .press("", "3 of 6")
            .press(&keys[2..], "All 6 are done");
        assert!(
            sandbox
                .rows(&format!("--workspace {name} export demo-test"))
                .iter()
                .all(|row| row["original_label"].is_null())
        );
        sandbox.ok(&format!("--workspace {name} send"));
    }
    sandbox.ok("merge bob-journal.jsonl ann-journal.jsonl");
    assert_eq!(sandbox.json("merge ann")["new"], 0);
    let agreement = sandbox.json("agreement demo-test");
    assert_eq!(
        [&agreement["n"], &agreement["blind"], &agreement["queues"]],
        [&json!(4), &json!(4), &json!({ "assigned": 8 })]
    );
    assert_eq!(agreement["cohen_kappa"][0]["kappa"], 0.0);
    assert!((agreement["krippendorff_alpha"].as_f64().unwrap() + 0.4).abs() < 1e-9);
    let team = sandbox.json("team demo-test");
    assert_eq!(
        [&team["disputed"], &team["disagreement"]["n"], &team["rows"][0]["left"]],
        [3, 8, 0]
    );

    let disputed =
        sandbox.rows("export demo-test --query 'is:disputed differ:ann+bob by:bob=neutral'");
    assert!(
        disputed.len() == 3 && disputed.iter().all(|row| row["label"] == row["original_label"])
    );
    let id = ids(&disputed)[0];
    sandbox.ok(&format!("settle demo-test {id} positive"));
    assert_eq!(sandbox.json("export demo-test --query is:settled")["label"], "positive");
    assert_eq!(sandbox.json("agreement demo-test"), agreement);
}

#[test]
fn undefined_agreement_says_why() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("--annotator ann label demo-test d361 neutral");
    assert!(sandbox.ok("agreement demo-test").contains("no tweet has labels from two"));
    sandbox.ok("--annotator bob label demo-test d361 neutral");
    assert!(sandbox.json("agreement demo-test")["krippendorff_alpha"].is_null());
    assert!(sandbox.ok("agreement demo-test").contains("every label is the same"));
}

#[test]
fn a_bad_journal_is_refused_whole() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("--workspace other import demo-test.tsv");
    sandbox.ok("--workspace other label demo-test d361 neutral");
    sandbox.ok("--workspace other send -o sent.jsonl");
    let sent = String::from_utf8(sandbox.read("sent.jsonl")).unwrap();
    for (rest, cause) in
        [("id,label\n".into(), "line 2"), (sent.replace("neutral", "positive"), "altered")]
    {
        sandbox.write("bad.jsonl", sent.clone() + &rest);
        sandbox.refuses("merge bad.jsonl", cause);
    }
    assert!(sandbox.rows("export demo-test --query edited").is_empty());
}

#[test]
fn a_bulk_edit_needs_a_yes_and_is_one_step() {
    let sandbox = Sandbox::with_demo();
    let edited = || sandbox.rows("export demo-test --query edited").len();
    let planned =
        sandbox.json("relabel demo-test neutral --query gold:negative")["changes"].clone();
    assert_eq!(edited(), 0);
    sandbox.ok("relabel demo-test neutral --query gold:negative --yes");
    assert!(planned == edited() && edited() > 50);
    assert_eq!((sandbox.json("undo")["changes"].clone(), edited()), (planned.clone(), 0));
    sandbox.ok("redo");
    assert!(planned == edited() && sandbox.rows("history demo-test d361").len() == 3);
}

#[test]
fn corrected_readings_reach_what_if_at_once_and_the_model_at_the_next_training() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "few.tsv",
        "1\tnegative\t👍🏽 they binned the plan away, gr9 bank\n2\tpositive\tshe let me down\n",
    );
    sandbox.ok("import few.tsv");
    for fix in [
        "1 --mwe 'binned away' --everywhere",
        "1 --spelling gr9=great --everywhere",
        "1 --sense bank=bank%1:17:00::",
        "2 --mwe 'let me'",
        "2 --mwe 'let me down'",
        "2 --no-mwe 'let me down'",
    ] {
        sandbox.ok(&format!("fix few {fix}"));
    }
    sandbox.ok("train --name m --from starter");
    sandbox.ok("model export m m.model");
    for way in ["--fixed", "--workspace elsewhere --model m.model"] {
        let other = sandbox.json(&format!("explain {way} 'we bin it away, gr9'"));
        assert_eq!(
            [&other["mwes"][0]["tokens"], &other["mwes"][0]["embedded"]],
            [&json!([1, 3]), &json!(true)]
        );
        assert_eq!(other["tokens"][5]["normalized"], "great");
        let own = sandbox.rows(&format!("explain {way} --file few.tsv"));
        assert_eq!(
            [&own[0]["tokens"][8]["sense_key"], &own[1]["mwes"]],
            [&json!("bank%1:17:00::"), &json!([])]
        );
    }
    assert_eq!(sandbox.json("explain 'we bin it away, gr9'")["tokens"][5]["normalized"], "gr9");
}

#[test]
fn a_newer_copy_keeps_the_annotations_of_unchanged_tweets_and_reports_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("set.tsv", "1\tpositive\tsame\n2\tpositive\tbefore\n3\tpositive\tgone\n");
    sandbox.write("set-v2.tsv", "4\tpositive\tnew\n2\tpositive\tafter\n1\tneutral\tsame\n");
    sandbox.ok("import set.tsv");
    (1..=3).for_each(|id| drop(sandbox.ok(&format!("label set {id} negative"))));
    sandbox.refuses("import set-v2.tsv --name set", "--update");
    let expected = json!({
        "unchanged": 1, "changed": 1, "removed": 1, "added": 1, "annotations_kept": 1,
        "annotations_left_behind": ["2", "3"], "annotated_and_relabelled": ["1"],
    });
    assert_eq!(sandbox.json("import set-v2.tsv --name set --update")["revision"], expected);
    assert_eq!(ids(&sandbox.rows("export set --query edited")), ["1"]);
}
