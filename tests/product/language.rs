//! The taggers and the word browser, through the command line.

use serde_json::{Value, json};

use crate::real_data::with_real_data;
use crate::sandbox::Sandbox;

#[test]
fn explain_gives_spans_senses_spellings_and_negation() {
    let report = Sandbox::new().json("explain '👍🏽 u let me down, not gr8 #notimpressed'");
    let token = |at: usize, field: &str| report["tokens"][at][field].clone();
    let mwe = &report["mwes"][0];
    assert_eq!(
        [&mwe["tokens"], &mwe["kind"], &mwe["source"]],
        [&json!([2, 4]), &json!("phrasal-verb"), &json!("wordnet")]
    );
    assert!(
        mwe["gloss"].as_str().unwrap().starts_with("fail to meet") && mwe["embedded"].is_boolean()
    );
    assert_eq!([token(2, "sense_key"), token(4, "sense_key")], ["let_down%2:37:00::"; 2]);
    assert_eq!(
        [token(1, "normalized"), token(7, "normalized"), token(8, "words")],
        ["you", "great", "not impressed"]
    );
    assert_eq!(
        [token(6, "negation"), token(7, "negation"), token(2, "part_of_speech")],
        ["cue", "scope", "verb"]
    );
    assert_eq!([token(0, "sense_key"), token(1, "start")], [Value::Null, json!(3)]);
}

#[test]
fn a_word_has_neighbours_senses_labels_and_a_concordance() {
    let sandbox = Sandbox::with_demo();
    let word = sandbox.json("word good --dataset demo-train --sort left");
    let has_bad = |embedding: usize| {
        word["neighbours"][embedding]["words"]
            .as_array()
            .unwrap()
            .iter()
            .any(|near| near["word"] == "bad")
    };
    assert_eq!([has_bad(0), has_bad(1)], [true, false]);
    let wrong = sandbox.rows("export demo-train --query 'word:good wrong'").len();
    assert_eq!(
        [&word["tweets"], &word["wrong"]],
        [sandbox.rows("export demo-train --query word:good").len(), wrong]
    );
    assert!(
        word["senses"]
            .as_array()
            .unwrap()
            .iter()
            .any(|sense| sense["name"] == "good%3:00:01::" && sense["tweets"] != 0)
    );
    assert_eq!(
        sandbox.json("word 'kicking the bucket' --dataset demo-test")["concordance"][0]["match"],
        "kicked the bucket"
    );
}

#[test]
fn the_taggers_are_scored_by_each_tasks_own_measure() {
    let sandbox = Sandbox::new();
    let rows = [
        "1\tThey\tthey\tPRON\tO\t0",
        "2\tlet\tlet\tVERB\tB\t0",
        "3\tme\tme\tPRON\to\t0",
        "4\tdown\tdown\tADP\tI\t2",
        "5\ttoday\ttoday\tNOUN\tI\t4",
    ];
    sandbox.write("mwes.tsv", rows.join("\n"));
    let links = &sandbox.rows("taggers mwes.tsv")[0];
    assert_eq!([&links["precision"], &links["recall"]], [1.0, 0.5]);
    sandbox.write(
        "spellings.json",
        r#"[{"input": ["u", "r", "zzq", "pls"], "output": ["you", "are", "cool", "pls"]}]"#,
    );
    assert!((sandbox.number("taggers spellings.json", "value") - 2.0 / 3.0).abs() < 1e-9);
    sandbox.write("bad.tsv", "1\tThey\n");
    sandbox.refuses("taggers bad.tsv", "line 1");
}

#[test]
fn the_recorded_sense_accuracy_is_what_the_program_scores() {
    let Some((sandbox, data)) = with_real_data() else { return };
    let measured =
        sandbox.number(&format!("taggers '{data}/senses/semeval2007.data.xml'"), "value");
    assert!(
        (measured - sandbox.rows("taggers")[1]["value"].as_f64().unwrap()).abs() < 0.01
            && measured > 0.55
    );
}
