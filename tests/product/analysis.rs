//! From a cell to causes, counts and a report.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn total(parts: &Value) -> f64 {
    parts.as_array().unwrap().iter().map(|part| part["lead"].as_f64().unwrap()).sum()
}

#[test]
fn words_and_channels_add_up_to_the_lead_and_a_flip_flips() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("train --name svm --preset coooolll --set embeddings.min_count=1");
    for model in ["starter", "svm"] {
        let report = sandbox
            .json(&format!("explain 'I love it, a lovely day out' --against neg --model {model}"));
        let why = &report["why"];
        let owed = why["lead"].as_f64().unwrap() - why["bias"].as_f64().unwrap();
        let odds = report["probs"]["positive"].as_f64().unwrap()
            / report["probs"]["negative"].as_f64().unwrap();
        assert!((odds.ln() - why["lead"].as_f64().unwrap()).abs() < 1e-3, "{why}");
        assert!(
            (total(&why["words"]) - owed).abs() < 1e-3
                && (total(&why["channels"]) - owed).abs() < 1e-3,
            "{why}"
        );
        assert!(why["ngrams"].to_string().contains("love"), "{why}");
        assert_eq!(why["nearest"][0]["dataset"], "demo-train");
        let flipped = why["flips"][0]["text"].as_str().unwrap();
        assert_eq!(
            sandbox.json(&format!("explain '{flipped}' --model {model}"))["label"],
            "negative"
        );
    }
}

#[test]
fn switching_a_sense_or_an_expression_reaches_the_model() {
    let sandbox = Sandbox::new();
    let logit = |switch: &str| {
        sandbox.number(&format!("explain 'they gave up on that cold flight' {switch}"), "logit")
    };
    assert_ne!(logit("--sense cold=cold%3:00:01::"), logit("--sense cold=cold%1:26:00::"));
    assert_ne!(logit("--mwe 'gave up'"), logit("--no-mwe 'gave up'"));
    sandbox.refuses("explain 'so cold' --sense cold=flight%1:04:02::", "has no sense");
}

#[test]
fn every_row_of_every_finding_opens_the_tweets_that_it_counts() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("slice save Short 'len<8 or has:emoji'");
    sandbox.write("more-test.tsv", sandbox.read("demo-test.tsv").repeat(2));
    sandbox.ok("import more-test.tsv");
    let mut rows = [
        sandbox.rows("causes demo-test --query -gold:neutral"),
        sandbox.rows("slices demo-test --saved"),
    ]
    .concat();
    for command in ["calibration demo-test", "health demo-test"] {
        rows.extend(sandbox.json(command)["rows"].as_array().unwrap().clone());
    }
    assert!(rows.len() > 15);
    for row in rows {
        let listed =
            sandbox.rows(&format!("export demo-test --query '{}'", row["query"].as_str().unwrap()));
        assert_eq!(row["tweets"], listed.len(), "{row}");
    }
}

#[test]
fn on_a_filter_of_errors_each_row_counts_the_tweets_and_errors_that_it_opens() {
    let sandbox = Sandbox::new();
    let unlabelled = b"x1\t\tnot a day for the #beach\n";
    sandbox.write("some-test.tsv", [&sandbox.read("demo-test.tsv")[..], unlabelled].concat());
    sandbox.ok("import some-test.tsv");
    sandbox.ok("slice save errors 'wrong len>6'");
    let count = |query: &str| sandbox.rows(&format!("export some-test --query '{query}'")).len();
    assert_eq!(count("is:unlabelled"), 1);
    for (filter, population) in [
        ("", "-is:unlabelled"),
        ("wrong", "-is:unlabelled"),
        ("wrong word:the", "word:the -is:unlabelled"),
        ("slice:errors", "len>6 -is:unlabelled"),
        ("gold:neg pred:pos", "gold:neg -pred:neu"),
    ] {
        let mut rows = sandbox.rows(&format!("causes some-test --query '{filter}'"));
        rows.retain(|row| row["cause"] == "negation");
        assert_eq!(rows[0]["tweets"], count(&format!("{population} has:negation")), "{filter}");
        rows.extend(sandbox.rows(&format!("slices some-test --saved --query '{filter}'")));
        for row in rows {
            let query = row["query"].as_str().unwrap();
            assert_eq!(row["tweets"], count(query), "{row}");
            assert_eq!(row["wrong"], count(&format!("{query} wrong")), "{row}");
        }
    }
}

#[test]
fn a_slice_planted_in_anyones_predictions_is_found() {
    let sandbox = Sandbox::with_demo();
    let spoil = |row: &Value| match (
        row["text"].as_str().unwrap().contains('@'),
        row["label"].as_str().unwrap(),
    ) {
        (true, "neutral") => "positive\n".into(),
        (true, _) => "neutral\n".into(),
        (false, label) => format!("{label}\n"),
    };
    sandbox.write(
        "theirs.txt",
        sandbox.rows("export demo-train").iter().map(spoil).collect::<String>(),
    );
    sandbox.ok("model add theirs.txt --dataset demo-train");
    assert_eq!(sandbox.json("slices demo-train --model theirs")["query"], "has:mention");
    let comparison = sandbox.json("compare demo-train starter theirs");
    let fixed = sandbox.rows(&format!(
        "export demo-train --query '{}'",
        comparison["rows"][0]["query"].as_str().unwrap()
    ));
    assert_eq!(comparison["fixed"], fixed.len());
}

#[test]
fn tags_change_the_tweets_of_a_cause_but_not_its_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("few.tsv", "1\tnegative\tnot good\n2\tpositive\tnot bad\n3\tneutral\ta day\n");
    sandbox.ok("import few.tsv");
    for edit in [
        "1 negation --off",
        "3 negation",
        "3 'World knowledge'",
        "2 doubtful-gold",
        "2 doubtful-gold --clear",
    ] {
        sandbox.ok(&format!("tag few {edit}"));
    }
    let ids = |query: &str| -> Vec<Value> {
        sandbox
            .rows(&format!("export few --query {query}"))
            .iter()
            .map(|row| row["id"].clone())
            .collect()
    };
    assert_eq!(
        [ids("has:negation"), ids("cause:negation"), ids("edited")],
        [&["1", "2"][..], &["2", "3"], &[]]
    );
    let causes = sandbox.rows("causes few");
    let cause = |name: &str| {
        causes
            .iter()
            .find(|row| row["cause"] == name)
            .map(|row| json!([row["tweets"], row["tagged"]]))
    };
    assert_eq!(
        [cause("negation"), cause("world-knowledge"), cause("doubtful-gold")],
        [Some(json!([2, 1])), Some(json!([null, 1])), None]
    );
}

#[test]
fn a_tweet_corrected_to_a_label_that_is_left_out_is_not_scored_by_its_old_one() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("train --name two --preset state-2way");
    let id = sandbox.rows("export demo-test --query gold:negative")[0]["id"].clone();
    sandbox.ok(&format!("label demo-test {} neutral", id.as_str().unwrap()));
    let scored = |gold: &str| {
        sandbox.number(&format!("eval demo-test --model two --own-labels --gold {gold}"), "n")
    };
    assert_eq!(scored("original") - scored("corrected"), 1.0);
}

#[test]
fn the_original_gold_leads_and_the_corrected_stands_beside_it() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("train --name m --preset tiny.toml");
    let before = sandbox.json("eval demo-test");
    assert!(before.get("corrected").is_none());
    sandbox.ok("relabel demo-test positive --query 'wrong pred:positive' --yes");
    let original = sandbox.json("eval demo-test");
    let corrected = sandbox.json("eval demo-test --gold corrected");
    assert_eq!([&original["f1_pn"], &corrected["original"]["f1_pn"]], [&before["f1_pn"]; 2]);
    assert_eq!(original["corrected"]["f1_pn"], corrected["f1_pn"]);

    let [first, second] =
        [&original, &corrected].map(|own| format!("{:.1}", 100.0 * own["f1_pn"].as_f64().unwrap()));
    assert_ne!(first, second);
    for gold in ["original", "corrected"] {
        for command in
            ["eval demo-test", "report demo-test --format md", "compare demo-test starter m"]
        {
            let text = sandbox.ok(&format!("{command} --gold {gold}"));
            assert!(text.find(&first).unwrap() < text.find(&second).unwrap(), "{text}");
        }
    }
}

#[test]
fn training_calibrates_on_development_data_and_compares_with_the_parent() {
    let sandbox = Sandbox::new();
    sandbox.ok("import demo-train.tsv");
    sandbox.ok("import demo-test.tsv --role dev");
    for preset in ["tiny.toml", "nrc"] {
        sandbox.ok(&format!("train --name {preset} --preset {preset}"));
        let rows = sandbox.rows(&format!("export demo-test --model {preset}"));
        let surprise = |factor: f64| -> f64 {
            let sharpened = |chance: &Value| chance.as_f64().unwrap().powf(factor);
            let of_row = |row: &Value| {
                let all: f64 = row["probs"].as_object().unwrap().values().map(sharpened).sum();
                (all / sharpened(&row["probs"][row["label"].as_str().unwrap()])).ln()
            };
            rows.iter().map(of_row).sum()
        };
        assert!(surprise(1.0) < surprise(0.9).min(surprise(1.1)), "{preset}");
    }
    assert!(
        sandbox
            .ok("train --name next --from starter")
            .contains("From starter to next on demo-test: F1-PN")
    );
}

#[test]
fn a_users_behaviour_tests_run_and_their_failures_are_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.toml", "\u{FEFF}[[test]]\r\nname = 'mine'\r\nexpect = 'Neg'\r\ncases = [['I love it'], ['I hate it']]");
    let test = sandbox.json("behaviour --tests mine.toml");
    assert_eq!(
        [&test["cases"], &test["failed"], &test["failures"][0]["text"]],
        [&json!(2), &json!(1), &json!("I love it")]
    );
    sandbox.write("mine.toml", "[[test]]\nname = 'mine'\nexpcet = 'same'");
    sandbox.refuses("behaviour --tests mine.toml", "line 3");
    let suite = "[[test]]\nname = 'mine'\nexpect = 'Flips'\ncases = [['I love it', 'I hate it']]";
    sandbox.write("mine.toml", suite);
    assert_eq!(sandbox.json("behaviour --tests mine.toml")["cases"], 1);
    sandbox.write("mine.toml", suite.replace("Flips", "flops"));
    sandbox.refuses("behaviour --tests mine.toml", "must be same, flips");
}

#[test]
fn a_report_has_every_finding_with_no_nan_and_no_live_tweet() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "odd-test.csv",
        "label,text\nnegative,=cmd I love <img src=x onerror=a> | it\nnegative,so sad\n",
    );
    sandbox.ok("import odd-test.csv");
    for file in ["r.html", "r.md", "r.tex", "tables --format csv"] {
        sandbox.ok(&format!("report -o {file}"));
    }
    for file in ["r.html", "r.md", "r.tex"] {
        let report = String::from_utf8(sandbox.read(file)).unwrap();
        assert!(
            ["Likely causes", "Calibration", "Behaviour tests", "Data health", "onerror"]
                .iter()
                .all(|part| report.contains(part)),
            "{file}"
        );
        assert!(!report.contains("<img") && !report.contains("NaN"), "{file}");
    }
    assert!(String::from_utf8(sandbox.read("tables/cell-examples.csv")).unwrap().contains("'=cmd"));
    sandbox.refuses("report -o odd-test.csv --format markdown", "write to another");
}
