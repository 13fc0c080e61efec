//! Checks on the public data. They run where `MISREAD_DATA` names its folder.

use serde_json::json;

use crate::sandbox::{Sandbox, needed_variable};

/// A sandbox, and the data folder.
pub fn with_real_data() -> Option<(Sandbox, String)> {
    let folder = std::path::absolute(needed_variable("MISREAD_DATA")?).unwrap();
    Some((Sandbox::new(), folder.display().to_string()))
}

#[test]
fn every_row_of_semeval_and_sentiment140_is_read_and_unescaped() {
    let Some((sandbox, data)) = with_real_data() else { return };
    let imports = sandbox.rows(&format!("import '{data}/semeval' '{data}/sentiment140'"));
    let rows = |wanted: &dyn Fn(&str, &str) -> bool| -> u64 {
        let chosen = imports.iter().filter(|import| {
            wanted(import["name"].as_str().unwrap(), import["role"].as_str().unwrap())
        });
        chosen.map(|import| import["rows"].as_u64().unwrap()).sum()
    };
    assert_eq!(rows(&|_, role| role == "train" || role == "dev"), 21_826);
    assert_eq!(rows(&|_, role| role == "distant"), 234_551);
    assert_eq!(rows(&|name, role| name == "2014sarcasm" && role == "test"), 86);
    assert_eq!(rows(&|name, role| name.starts_with("testdata") && role == "test"), 498);
    let largest = imports.iter().find(|import| import["name"] == "2016test").unwrap();
    assert_eq!(largest["label_counts"], json!([3231, 10342, 7059]));
    for row in sandbox.rows("export 2013train") {
        let text = row["text"].as_str().unwrap();
        assert!(
            !["\\u002c", "\\u2019", "\\\""].iter().any(|escape| text.contains(escape)),
            "{text}"
        );
    }
}

#[test]
fn the_starter_reaches_its_marks_on_tweets_that_it_never_saw() {
    let Some((sandbox, data)) = with_real_data() else { return };
    sandbox.ok(&format!("import '{data}/semeval'"));
    for (split, mark) in
        [("2013test", 0.73), ("2014test", 0.755), ("2015test", 0.675), ("2016test", 0.645)]
    {
        let scores = sandbox.json(&format!("eval {split}"));
        assert!(
            scores["f1_pn"].as_f64().unwrap() >= mark && scores["learned_from"] == 0,
            "{scores}"
        );
    }
}

#[test]
fn continuing_on_200_rows_learns_the_corrections_and_forgets_little() {
    let Some((sandbox, data)) = with_real_data() else { return };
    let demo = String::from_utf8(sandbox.read("demo-train.tsv")).unwrap();
    sandbox.write("mine.tsv", demo.lines().take(200).collect::<Vec<_>>().join("\n"));
    sandbox.ok("import mine.tsv");
    for row in sandbox.rows("export mine --query wrong") {
        let (id, label) = (row["id"].as_str().unwrap(), row["label"].as_str().unwrap());
        sandbox.ok(&format!("label mine {id} {label}"));
    }
    sandbox.ok("train --name next --from starter");
    assert!(sandbox.number("eval mine --query edited --model next", "accuracy") > 0.75);

    sandbox.ok(&format!("import '{data}/semeval/twitter-2016test-A.tsv'"));
    let score = |model: &str| sandbox.number(&format!("eval 2016test --model {model}"), "f1_pn");
    assert!(score("starter") - score("next") < 0.01);
}
