//! Labels go under the right name, blind work stays blind, and a crowd is no harder than a team.

use serde_json::{Value, json};

use crate::questions::answers;
use crate::sandbox::{MISREAD, Sandbox};
use crate::terminal::App;

#[test]
fn a_name_is_remembered_until_several_people_share_the_login() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("--annotator maria label demo-test d361 neutral");
    assert_eq!(sandbox.json("label demo-test d361 positive")["annotator"], "maria");
    App::start(&sandbox, &[]).press("", "as maria").press("2", "Saved");
    assert_eq!(answers(&sandbox, "export demo-test")[0], json!({"maria": "neutral"}));

    sandbox.ok("--annotator tom label demo-test d361 positive");
    sandbox.refuses("label demo-test d361 negative", "say who you are");
    let mut app = App::start(&sandbox, &[]);
    app.press("", "F1-PN").press("1", "Who is labelling?").press("maria\r", "as maria");
    app.press("1", "Saved");
    assert_eq!(
        answers(&sandbox, "export demo-test")[0],
        json!({"maria": "negative", "tom": "positive"})
    );
}

#[test]
fn the_name_that_the_app_starts_with_is_kept_before_any_edit() {
    let sandbox = Sandbox::with_demo();
    App::start(&sandbox, &["--annotator", "maria"]).press("", "as maria").quits();
    App::start(&sandbox, &[]).press("", "as maria").press("rG\r", "1 of 240").press("", "as maria");
}

#[test]
fn a_lead_who_opens_a_package_is_asked_before_becoming_its_annotator() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("assign demo-test --to ann --size 3 -o out");
    sandbox.ok("--workspace other import demo-train.tsv");
    for workspace in [".misread", "other"] {
        let mut app = App::start(&sandbox, &["--workspace", workspace, "out/ann.work"]);
        app.press("", "This is ann's work").press("\r", "pred conf").quits();
        let saved = sandbox.json(&format!("--workspace {workspace} label demo-train d001 neutral"));
        assert_ne!(saved["annotator"], "ann");
    }
}

#[test]
fn two_people_with_one_login_stay_two_people() {
    for name in ["", "--annotator student"] {
        let sandbox = Sandbox::new();
        for (workspace, label) in [("one", "positive"), ("two", "negative")] {
            sandbox.ok(&format!("--workspace {workspace} import demo-test.tsv"));
            sandbox.ok(&format!("--workspace {workspace} {name} label demo-test d361 {label}"));
        }
        assert!(
            sandbox.messages("--workspace one merge two").contains("Several people have the login")
        );
        sandbox.ok(&format!("--workspace one {name} label demo-test d361 neutral"));
        let given = &answers(&sandbox, "--workspace one export demo-test")[0];
        let mut labels: Vec<&str> =
            given.as_object().unwrap().values().flat_map(Value::as_str).collect();
        labels.sort();
        assert_eq!(labels, ["negative", "neutral"]);
        assert_eq!(sandbox.json(&format!("--workspace one {name} send"))["events"], 2);
    }
}

#[test]
fn commands_show_nothing_of_blind_work_until_it_is_handed_in() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("assign demo-test --to ann,bob --size 2 --overlap 100%");
    let mut app = App::start(&sandbox, &["--annotator", "ann"]);
    app.press("", "BLIND").press("", "1 of 2").press("1", "1 done").quits();
    sandbox.ok("--annotator ann send");
    for line in
        ["export demo-test", "eval demo-test", "history demo-test d361", "suspects demo-test"]
    {
        sandbox.refuses(&format!("--annotator ann {line}"), "blind work");
    }
    sandbox.ok("--annotator ann send --finished");
    let id = sandbox.json("--annotator ann export demo-test --query by:ann")["id"].clone();

    // Agreement goes by the blind label, whatever is said once the others have been seen.
    let mut app = App::start(&sandbox, &["--annotator", "bob"]);
    app.press("", "1 of 2").press("2", "1 done").press("2", "Enter hands in").press("\r", "Wrote");
    for line in
        [format!("label demo-test {} negative", id.as_str().unwrap()), "undo".into(), "redo".into()]
    {
        sandbox.ok(&format!("--annotator bob {line}"));
        let agreement = sandbox.json("--annotator bob agreement demo-test");
        assert_eq!([&agreement["blind"], &agreement["rows"][0]["split"]], [1, 1]);
    }
}

#[test]
fn one_annotator_shows_a_disagreement_and_only_a_ruling_makes_it_an_error() {
    let sandbox = Sandbox::new();
    let rows: String = (1..=4).map(|id| format!("{id}\tpositive\tday number {id}\n")).collect();
    sandbox.write("days.tsv", rows);
    sandbox.ok("import days.tsv");
    sandbox.ok("assign days --to ann");
    App::start(&sandbox, &["--annotator", "ann"])
        .press("", "1 of 4")
        .press("1133", "All 4 are done")
        .press("\r", "Wrote");
    let team = sandbox.json("team days");
    assert_eq!([&team["disagreement"]["rate"], &team["label_errors"]], [&json!(0.5), &Value::Null]);
    assert!(!sandbox.ok("team days").contains("wrong"));

    let differing = sandbox.rows("export days --query by:ann=negative");
    let settle = |row: usize, label: &str| {
        sandbox.ok(&format!(
            "--annotator lead settle days {} {label}",
            differing[row]["id"].as_str().unwrap()
        ));
        sandbox.json("team days")["label_errors"]["rate"].clone()
    };
    assert_eq!(settle(0, "negative"), Value::Null);
    assert_eq!(settle(1, "positive"), 0.25);
}

#[test]
fn two_thousand_annotators_need_neither_open_files_nor_a_row_for_each_pair() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("--annotator NAME label demo-test d361 neutral");
    let id = sandbox.json("--annotator NAME label demo-test d362 neutral")["event"].clone();
    sandbox.ok("--annotator NAME send -o one.jsonl");
    let sent = String::from_utf8(sandbox.read("one.jsonl")).unwrap();
    let line = sent.lines().last().unwrap();
    let copy = |number: usize| {
        let own = line
            .replace("NAME", &format!("w{number}"))
            .replace(id.as_str().unwrap(), &format!("{number:032x}"));
        own.replace("neutral", ["neutral", "positive"][number % 2]) + "\n"
    };
    sandbox.write("crowd.jsonl", (1..2000).map(copy).collect::<String>());
    let script = format!(
        "ulimit -n 256; set -e; m='{MISREAD}'; $m merge crowd.jsonl; $m label demo-test d363 neutral; \
         $m eval demo-test; $m export demo-test; $m backup all.zip"
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(sandbox.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let agreement = sandbox.json("agreement demo-test");
    assert_eq!(agreement["annotators"].as_array().unwrap().len(), 2000);
    assert!(agreement["krippendorff_alpha"].as_f64().unwrap().abs() < 1e-9);
    assert!(agreement["cohen_kappa"].as_array().unwrap().len() < 20_000);
}
