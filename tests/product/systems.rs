//! The papers' systems, their embeddings and resources, and `reproduce`.

use serde_json::Value;

use crate::real_data::with_real_data;
use crate::sandbox::Sandbox;

/// Makes any preset small enough for the demo.
const TINY: &str = "--set embeddings.min_count=2 --set embeddings.mwe_min_count=2 \
    --set embeddings.adagram.min_count=2 --set embeddings.adagram.dimensions=8 \
    --set embeddings.ssmwe.dimensions=8 --set embeddings.skipgram.dimensions=8 \
    --set network.filters=8 --set network.second.filters=8 --set network.least_epoch=600 \
    --set supervised.learning_rate=0.02 --set continuing.phase.learning_rate=0.01 \
    --set continuing.rehearsals=300 --set ensemble.trees=20";

fn with_distant_data() -> Sandbox {
    let sandbox = Sandbox::with_demo();
    sandbox.write("noisy.tsv", sandbox.read("demo-train.tsv"));
    sandbox.ok("import noisy.tsv --role distant");
    sandbox
}

#[test]
fn every_preset_trains_a_model_that_explains_what_it_predicts_and_travels() {
    let sandbox = with_distant_data();
    sandbox.write("odd.txt", "\n😀\n@a http://b.c\nnot bad at all, I gave up on hot dogs\n");
    for preset in sandbox.rows("presets") {
        let preset = preset["name"].as_str().unwrap();
        let name = format!("my-{preset}");
        let base = crate::transformers::TINY_BASE.as_str();
        sandbox.ok(&format!("train --name {name} --preset {preset} {TINY} {base}"));
        let accuracy =
            sandbox.number(&format!("eval demo-train --model {name} --own-labels"), "accuracy");
        assert!(accuracy > if name.ends_with("2way") { 0.5 } else { 0.4 }, "{name}: {accuracy}");

        sandbox.ok(&format!("model export {name} out.model"));
        let predictions = sandbox.rows("--workspace elsewhere predict odd.txt --model out.model");
        let reports = sandbox.rows(&format!("explain --file odd.txt --model {name}"));
        for (prediction, report) in predictions.iter().zip(&reports) {
            let chance = |row: &Value| row["probs"]["positive"].as_f64().unwrap();
            assert!((chance(prediction) - chance(report)).abs() < 0.01, "{name}");
        }
        let tokens = reports[3]["tokens"].as_array().unwrap();
        assert!(tokens.iter().any(|token| token["attribution"].as_f64().unwrap() != 0.0), "{name}");
    }
}

#[test]
fn every_kind_of_model_continues_from_a_correction() {
    for preset in ["coooolll", "swisscheese", "state-2way"] {
        let sandbox = with_distant_data();
        sandbox.ok(&format!("train --name old --preset {preset} {TINY}"));
        let row = &sandbox
            .rows("export demo-train --own-labels --model old --query 'gold:pos pred:pos'")[0];
        sandbox.ok(&format!("label demo-train {} negative", row["id"].as_str().unwrap()));
        sandbox.ok(&format!("train --name new --from old {TINY} --epochs 20"));
        let after = sandbox.json("export demo-train --own-labels --model new --query edited");
        assert_eq!(after["prediction"], "negative", "{preset}");
    }
}

#[test]
fn a_two_way_model_is_scored_without_neutral_tweets_only_on_request() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("train --name m --preset state-2way");
    sandbox.refuses("eval demo-test --model m", "--own-labels");
    let neutral = sandbox.rows("export demo-test --query gold:neutral").len();
    assert_eq!(
        sandbox.number("eval demo-test --model m --own-labels", "n"),
        (240 - neutral) as f64
    );
}

#[test]
fn a_preset_says_what_it_lacks_until_that_is_added() {
    let sandbox = with_distant_data();
    assert!(
        sandbox
            .messages("train --name a --preset nrc")
            .contains("No MPQA lexicon: it goes without. Get it at")
    );
    sandbox.write("lists/mpqa/clues.tff", "type=strongsubj word1=blorp priorpolarity=negative\n");
    sandbox.write("lists/README.txt", "Some words about these lists.\n");
    sandbox.write("lists/photo.jpg", b"\xFF\xD8\0");
    assert!(sandbox.messages("resource add lists").contains("photo.jpg"));
    assert_eq!(sandbox.json("resource add lists")["status"], "unchanged");
    assert!(!sandbox.messages("train --name b --preset nrc").contains("MPQA"));
    let parts = || sandbox.path().join(".misread/parts").read_dir().unwrap().count();
    sandbox.write("unused.txt", "blorp\t2\nzorp\t-1\n");
    let before = parts();
    sandbox.ok("resource add unused.txt");
    sandbox.ok("resource remove unused");
    assert_eq!(parts(), before);
    sandbox.ok("resource remove mpqa-clues");
    sandbox.ok("eval demo-test --model b");
    assert_eq!(sandbox.rows("model list")[2]["resources"][0], "mpqa-clues");
}

#[test]
fn added_expressions_and_slang_go_with_the_model() {
    let (sandbox, elsewhere) = (Sandbox::with_demo(), Sandbox::new());
    sandbox.write("idioms.txt", "spill the tea\n");
    sandbox.write("slang.tsv", "delulu\tdelusional\n");
    sandbox.ok("resource add idioms.txt slang.tsv");
    sandbox.ok("train --name m --preset tiny.toml");
    sandbox.ok("model export m m.model");
    elsewhere.write("m.model", sandbox.read("m.model"));
    let report = elsewhere.json("explain --model m.model 'delulu and spilling the tea'");
    assert_eq!(
        [&report["tokens"][0]["normalized"], &report["mwes"][0]["lemma"]],
        ["delusional", "spill the tea"]
    );
}

#[test]
fn embeddings_are_reused_by_training_and_come_back_in_as_vectors() {
    let sandbox = with_distant_data();
    assert_eq!(sandbox.rows("embed learn ssmwe adagram --preset tiny.toml").len(), 2);
    sandbox.ok("train --name m --preset tiny.toml");
    assert_eq!(sandbox.rows("embed").len(), 2);

    for file in ["out.txt", "out.bin"] {
        sandbox.ok(&format!("embed export ssmwe {file}"));
        let added = sandbox.json(&format!("resource add {file}"));
        assert_eq!(
            added["entries"],
            sandbox.rows("embed list").iter().find(|info| info["name"] == "ssmwe").unwrap()["vectors"]
        );
    }
    assert!(
        !sandbox
            .messages(&format!("train --name w --preset word2vec --vectors out {TINY}"))
            .contains("No word2vec")
    );
    assert_eq!(sandbox.rows("embed").len(), 2);
    sandbox.refuses("embed export ssmwe out.bin", "write to another");
    std::fs::remove_file(sandbox.path().join("out.bin")).unwrap();
    sandbox.refuses("train --name x --preset word2vec", "add it again");
}

#[test]
fn reproduce_covers_the_splits_at_hand_and_resumes() {
    let sandbox = Sandbox::new();
    let (train, test) = (sandbox.read("demo-train.tsv"), sandbox.read("demo-test.tsv"));
    sandbox.write("data/twitter-2013train-A.tsv", train);
    sandbox.write("data/twitter-2013test-A.tsv", &test);
    sandbox.write("data/sms-2013test-A.tsv", &test[..test.len() / 2]);
    sandbox.ok("import data");
    let command = format!("reproduce {TINY} --set supervised.epochs=1");
    let figures = sandbox.rows(&format!("{command} --quick"));
    let figure = |table: &str, row: &str, on: &str| {
        figures
            .iter()
            .find(|figure| figure["table"] == table && figure["row"] == row && figure["on"] == on)
            .unwrap()
    };
    assert_eq!(figure("5", "NRC-Canada", "SMS 2013")["published"], 0.6623);
    assert!(figure("5", "NRC-Canada", "SMS 2013")["measured"][0]["mean"].is_number());
    assert!(figure("5", "NRC-Canada", "Twitter 2016")["measured"][0]["mean"].is_null());

    sandbox.ok("train --name nrc --preset nrc");
    let held_out = &figure("5", "NRC-Canada", "Twitter 2013")["measured"][0]["mean"];
    assert_eq!(held_out, &sandbox.json("eval 2013test --model nrc")["macro_f1"]);
    let [held_out, pooled] = [0, 1]
        .map(|column| figure("4", "+HC", "Twitter 2013")["measured"][column]["mean"].as_f64());
    assert!(pooled > held_out);

    let second = sandbox.messages(&format!("{command} --seeds 2"));
    assert!(second.contains("seed 2") && !second.contains("seed 1"));
}

#[test]
fn the_published_lexicons_are_taken_as_they_are_and_nrc_reaches_its_marks() {
    let Some((sandbox, data)) = with_real_data() else { return };
    let added = sandbox.rows(&format!("resource add '{data}/lexicons' '{data}/mwe/slide.tsv'"));
    let count = |kind: &str| added.iter().filter(|info| info["kind"] == kind).count();
    assert_eq!(
        ["mpqa", "nrc-emotion", "nrc-pmi", "sentiment", "clusters", "expressions"].map(count),
        [1, 1, 3, 5, 1, 1]
    );
    sandbox.ok(&format!("import '{data}/semeval'"));
    sandbox.ok("train --name nrc --preset nrc");
    for (split, mark) in [("2013test", 0.675), ("2014test", 0.665)] {
        assert!(sandbox.number(&format!("eval {split} --model nrc"), "f1_pn") >= mark);
    }
}
