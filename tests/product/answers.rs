//! Anyone's predictions, in the ways that people save them.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn with_tweets() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "few.tsv",
        "11\tpositive\tgood\n12\tnegative\tbad\n13\tneutral\tso so\n12\tnegative\tworse\n",
    );
    sandbox.ok("import few.tsv");
    sandbox
}

fn column(sandbox: &Sandbox, model: &str, field: &str) -> Vec<Value> {
    sandbox
        .rows(&format!("export few --model {model}"))
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

#[test]
fn every_layout_gives_the_same_predictions() {
    let sandbox = with_tweets();
    let layouts = [
        "positive\nnegative\npositive\nneutral",
        "\u{FEFF}Label\r\n POS \r\nNeg\r\npos\r\nobjective\r\n\r\n",
        "13\tpositive\n12\tnegative\n11\tpositive\n12\tneutral\n",
        "sep=,\nlabel,note\npositive,a\tb\nnegative,c;d\npositive,\nneutral,\n",
        "11 positive\n12 negative\n13 positive\n12 neutral\n",
        "11\ttopic\tpositive\n12\ttopic\tnegative\n13\ttopic\tpositive\n12\ttopic\tneutral\n",
        ",id,label,Prediction\n0,11,positive,positive\n1,12,negative,negative\n2,13,neutral,positive\n3,12,negative,neutral\n",
        "id;positive;neutral;negative\n11;0,7;0,2;0,1\n12;0;0;1\n13;1;0;0\n12;0;1;0\n",
        "11,positive,0.1,0.2,0.7\n12,negative,1,0,0\n13,positive,0,0,1\n12,neutral,0,1,0\n",
        "{\"label\":\"POSITIVE\",\"score\":0.7}\n{\"label\":\"NEGATIVE\",\"score\":1}\n{\"label\":\"pos\",\"score\":1}\n{\"label\":\"neu\",\"score\":1}",
        "{\"id\":11,\"probs\":{\"pos\":0.7,\"neg\":0.3}}\n{\"id\":12,\"probs\":{\"neg\":1}}\n{\"id\":\"13\",\"probs\":{\"pos\":1}}\n{\"id\":12,\"probs\":{\"neu\":1}}",
    ];
    for (number, layout) in layouts.into_iter().enumerate() {
        sandbox.write("theirs", layout);
        sandbox.ok(&format!("model add theirs --dataset few --name m{number}"));
        assert_eq!(
            column(&sandbox, &format!("m{number}"), "prediction"),
            ["positive", "negative", "positive", "neutral"],
            "{layout}"
        );
        let chance = column(&sandbox, &format!("m{number}"), "probs")[0]["positive"].as_f64();
        assert_eq!(
            chance.map(|chance| (chance * 100.0).round()),
            (number >= 7).then_some(70.0),
            "{layout}"
        );
    }
}

#[test]
fn numbers_are_the_datasets_own_or_are_asked_about() {
    let sandbox = with_tweets();
    sandbox.write("theirs.txt", "4\n0\n4.0\n0\n");
    sandbox.refuses(
        "model add theirs.txt --dataset few",
        "line 1: '4' is not one of the dataset's labels",
    );
    sandbox.ok("model add theirs.txt --dataset few --map 0=pos,4=neg");
    assert_eq!(column(&sandbox, "theirs", "prediction")[..2], ["negative", "positive"]);
    sandbox.write("s140.tsv", "4\tgood\n0\tbad\n4\tfine\n4\tworse\n");
    sandbox.ok("import s140.tsv");
    sandbox.ok("model add theirs.txt --dataset s140 --name theirs");
    assert_eq!(sandbox.json("eval s140 --model theirs")["accuracy"], 0.75);
    assert_eq!(sandbox.json("eval few --model theirs")["n"], 4);
}

#[test]
fn missing_and_surplus_rows_are_named_and_never_shifted() {
    let sandbox = with_tweets();
    for (file, cause) in [
        ("pos\nneg\npos\n", "has 3 predictions, and few has 4 tweets"),
        ("pos\n\nneg\npos\n", "line 2 is blank"),
        ("pos\nneg\npos\nneg\nneg\n", "from line 5 on are surplus"),
        (
            "text,label\nbad,neg\ngood,pos\nso so,neu\nworse,neg\n",
            "line 2: this is not the text of row 1",
        ),
        ("id,label,score\n11,pos,3.2\n", "not a probability"),
        ("11,pos,0.7,0.2,0.1\n", "which label each probability is for"),
        ("11\tpos\n12\tneg\n13\tneu\n", "2 tweets with no prediction: 12, 12"),
        ("11\tpos\n99\tneg\n13\tpos\n", "1 row with no tweet of its own: 99 (line 2)"),
    ] {
        sandbox.write("theirs.txt", file);
        sandbox.refuses("model add theirs.txt --dataset few", cause);
    }
    sandbox.ok("model add theirs.txt --dataset few --partial");
    assert_eq!(
        sandbox.json("eval few --model theirs")["confusion"],
        json!([[0, 0, 0], [0, 0, 1], [0, 0, 1]])
    );
    assert_eq!(sandbox.json("compare few theirs starter")["n"], 2);
    sandbox.refuses("explain hello --model theirs", "a file of predictions");
}

#[test]
fn our_own_predictions_come_back_as_they_went_out() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("out.jsonl", sandbox.ok("predict demo-test.tsv"));
    sandbox.ok("model add out.jsonl --dataset demo-test");
    let comparison = sandbox.json("compare demo-test starter out");
    assert_eq!([&comparison["fixed"], &comparison["broken"]], [0, 0]);
    assert!(
        sandbox.ok("report --model out --format markdown").contains("Expected calibration error")
    );
}
