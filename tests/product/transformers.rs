//! Hugging Face classifiers, fine-tuning and teaching. `tests/fixtures/transformers/make.py` made the
//! tiny models, and recorded what the `transformers` library predicts with them.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use serde_json::Value;

use crate::sandbox::{Sandbox, in_project};
use crate::server::{Reply, serve};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

fn fixture(name: &str) -> String {
    in_project("tests/fixtures/transformers").join(name).display().to_string()
}

pub static TINY_BASE: LazyLock<String> = LazyLock::new(|| {
    let base = fixture("distilbert");
    format!(
        "--set 'transformer.base={base}' --set transformer.learning_rate=0.003 --set transformer.epochs=5"
    )
});

fn tuning() -> String {
    format!("--preset minilm {}", *TINY_BASE)
}

#[track_caller]
fn assert_predicts_as_transformers(sandbox: &Sandbox, model: &str, source: &str) {
    let expected: Value =
        serde_json::from_slice(&fs::read(fixture("expected.json")).unwrap()).unwrap();
    let ours = sandbox.rows(&format!("predict '{}' --model {model}", fixture("texts.txt")));
    assert_eq!(ours.len(), expected[source].as_array().unwrap().len());
    for (ours, theirs) in ours.iter().zip(expected[source].as_array().unwrap()) {
        for (label, chance) in theirs.as_object().unwrap() {
            let gap = ours["probs"][label].as_f64().unwrap() - chance.as_f64().unwrap();
            assert!(gap.abs() < 1e-4, "{source}: {ours}, and not {theirs}");
        }
    }
}

#[test]
fn each_family_predicts_as_the_transformers_library_does() {
    let sandbox = Sandbox::new();
    for family in ["bert", "distilbert", "roberta", "xlm-roberta"] {
        assert_eq!(sandbox.json(&format!("model add '{}'", fixture(family)))["name"], family);
        assert_predicts_as_transformers(&sandbox, family, family);
    }
    sandbox.ok("model export roberta sent.model");
    assert_predicts_as_transformers(&sandbox, "sent.model", "roberta");
}

/// Runs where `MISREAD_DOWNLOADS` is set, since it fetches 268 MB.
#[test]
fn a_real_two_way_classifier_comes_from_the_hub_and_is_scored_only_on_the_users_terms() {
    if crate::sandbox::needed_variable("MISREAD_DOWNLOADS").is_none() {
        return;
    }
    let (mut sandbox, id) =
        (Sandbox::with_demo(), "distilbert/distilbert-base-uncased-finetuned-sst-2-english");
    sandbox.1.clear();
    sandbox.ok(&format!("model add {id} --name sst"));
    assert_predicts_as_transformers(&sandbox, "sst", id);
    sandbox.refuses("eval demo-test --model sst", "--own-labels");
    assert!(sandbox.number("eval demo-test --model sst --own-labels", "accuracy") > 0.6);
}

#[test]
fn a_download_happens_once_on_request_and_is_checked() {
    let (mut sandbox, requests) = (Sandbox::with_demo(), Arc::new(AtomicUsize::new(0)));
    let counted = requests.clone();
    let hub = serve(move |path| {
        counted.fetch_add(1, Ordering::Relaxed);
        let [_, owner, family, _, _, file] = path.split('/').collect::<Vec<_>>()[..] else {
            panic!("{path}")
        };
        let tag = if owner == "damaged" { "0".repeat(64) } else { String::new() };
        let headers = format!("X-Repo-Commit: {COMMIT}\r\nETag: \"{tag}\"");
        fs::read(fixture(&format!("{family}/{file}")))
            .map_or(Reply::Missing, |bytes| Reply::Headed(headers, bytes))
    });
    sandbox.refuses("model add owner/bert", "HF_HUB_OFFLINE");
    sandbox.1 = vec![("HF_ENDPOINT", hub)];
    let train =
        "train --name tuned --preset minilm --set transformer.base=owner/distilbert --epochs 1";
    sandbox.refuses(train, "--download");
    sandbox.refuses("model add models/best.model", "best.model");
    assert_eq!(requests.load(Ordering::Relaxed), 0);

    sandbox.ok(&format!("{train} --download"));
    sandbox.refuses("model add owner/nothing", "no such model");
    sandbox.refuses("model add damaged/bert", "arrived damaged");
    sandbox.ok("model add owner/roberta");
    assert!(
        sandbox
            .path()
            .join(format!("hf/hub/models--owner--roberta/snapshots/{COMMIT}/merges.txt"))
            .exists()
    );
    let before = requests.load(Ordering::Relaxed);
    sandbox.ok("model add owner/roberta --name again");
    assert_eq!(requests.load(Ordering::Relaxed), before);
    assert_predicts_as_transformers(&sandbox, "again", "roberta");
}

#[test]
fn what_is_unsupported_or_damaged_is_named() {
    let sandbox = Sandbox::new();
    let own = |file: &str| fs::read(fixture(&format!("bert/{file}"))).unwrap();
    let config = |from: &str, to: &str| {
        String::from_utf8(own("config.json")).unwrap().replace(from, to).into_bytes()
    };
    for (file, bytes, cause) in [
        ("config.json", config("\"bert\"", "\"deberta-v2\""), "its type is 'deberta-v2'"),
        ("config.json", config("gelu", "relu"), "its activation is relu"),
        ("config.json", config("ForSequenceClassification", "ForMaskedLM"), "BertForMaskedLM"),
        ("config.json", config("heads\": 2", "heads\": 0"), "do not fit"),
        ("config.json", config("layers\": 2", "layers\": 3"), "lack encoder.layer.2"),
        ("model.safetensors", own("model.safetensors")[..9000].into(), "cut short"),
        ("vocab.txt", b"just\nwords\n".into(), "tokenizer"),
    ] {
        for whole in ["config.json", "model.safetensors", "vocab.txt"] {
            sandbox.write(&format!("theirs/{whole}"), own(whole));
        }
        sandbox.write(&format!("theirs/{file}"), bytes);
        sandbox.refuses("model add theirs", cause);
    }
}

#[test]
fn an_attribution_is_what_the_logit_loses_without_that_word() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok(&format!("model add '{}' --map neutral=mixed", fixture("roberta")));
    let [whole, rest] = ["a lovely walk", "a walk"]
        .map(|text| sandbox.json(&format!("explain '{text}' --model roberta")));
    let logit = |row: &Value| {
        let log = |chance: &Value| chance.as_f64().unwrap().ln();
        let mean = row["probs"].as_object().unwrap().values().map(log).sum::<f64>() / 3.0;
        log(&row["probs"][whole["label"].as_str().unwrap()]) - mean
    };
    let lovely = whole["tokens"][1]["attribution"].as_f64().unwrap();
    assert!(
        lovely.abs() > 0.01 && (lovely - (logit(&whole) - logit(&rest))).abs() < 1e-4,
        "{whole}"
    );
    sandbox.refuses(
        "explain 'a lovely walk' --model roberta --mwe 'lovely walk'",
        "cannot be switched",
    );
    sandbox.ok("report demo-test --model roberta --map mixed=neutral -o report.html");
}

#[test]
fn a_fine_tuned_model_learns_and_then_takes_a_correction() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok(&format!("train --name tuned {}", tuning()));
    let before = sandbox.number("eval demo-train --model tuned", "accuracy");
    assert!(before > 0.7, "{before}");
    let row =
        &sandbox.rows("export demo-train --model tuned --query 'gold:positive pred:positive'")[0];
    sandbox.ok(&format!("label demo-train {} negative", row["id"].as_str().unwrap()));
    sandbox.ok("train --name later --from tuned --set transformer.learning_rate=0.001");
    let after = sandbox.json("export demo-train --model later --query edited");
    assert!(after["probs"]["negative"].as_f64() > row["probs"]["negative"].as_f64());
    assert!(sandbox.number("eval demo-train --model later", "accuracy") > before - 0.1);
}

#[test]
fn an_interrupted_run_resumes_and_ends_with_the_same_model() {
    let sandbox = Sandbox::with_demo();
    let train = format!("train {} --set transformer.checkpoint_seconds=0 --name", tuning());
    let mut run = sandbox.command(&format!("{train} resumed")).spawn().unwrap();
    let has_checkpoint = || {
        let mut kept =
            fs::read_dir(sandbox.path().join(".misread/cache")).into_iter().flatten().flatten();
        kept.any(|file| file.path().extension().is_some_and(|kind| kind == "checkpoint"))
    };
    while !has_checkpoint() {
        assert!(run.try_wait().unwrap().is_none());
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let [rest, all] = ["resumed", "unbroken"].map(|name| {
        let report = sandbox.json(&format!("{train} {name}"));
        report["seconds"].as_f64().unwrap() * report["examples_per_second"].as_f64().unwrap()
    });
    assert!(rest < all - 1.0 && !has_checkpoint());
    let [resumed, unbroken] = ["resumed", "unbroken"]
        .map(|model| sandbox.ok(&format!("export demo-test --model {model}")));
    assert_eq!(resumed, unbroken);
}

#[test]
fn a_student_learns_its_teachers_answers_and_no_test_tweet() {
    let sandbox = Sandbox::with_demo();
    let test_tweet = sandbox.rows("export demo-test")[0]["text"].as_str().unwrap().to_owned();
    let mut texts: Vec<String> =
        (0..300).map(|at| format!("the {} was number {at}", ["blorp", "snarf"][at % 2])).collect();
    texts.push(test_tweet);
    sandbox.write("more.txt", texts.join("\n"));
    let answer = |text: &String| if text.contains("blorp") { "positive\n" } else { "negative\n" };
    sandbox.write("theirs.txt", texts.iter().map(answer).collect::<String>());
    sandbox.ok("import more.txt --role distant --labels a,b");
    sandbox.ok("model add theirs.txt --dataset more --labels negative,neutral,positive");
    let train = "train --name student --preset tiny.toml --teacher theirs --set teaching.phase.learning_rate=0.01";
    sandbox.refuses(&format!("{train} --unlabelled demo-test"), "is a test set");
    sandbox.refuses("train --name student --preset nrc --teacher theirs", "only a CNN");
    let taught = sandbox.number(train, "taught");
    assert!((2.0..=300.0).contains(&taught));
    for (word, label) in [("blorp", "positive"), ("snarf", "negative")] {
        assert_eq!(
            sandbox.json(&format!("explain 'the {word} was here' --model student"))["label"],
            label
        );
    }
    assert_eq!(sandbox.number("eval demo-test --model student", "learned_from"), 0.0);
    sandbox.ok("train --name second --from student --teacher starter");
    assert_eq!(sandbox.rows("model list").last().unwrap()["teacher"], "starter");
}
