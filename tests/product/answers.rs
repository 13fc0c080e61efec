//! Anyone's predictions, in the ways that people save them.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_project};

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
            "text,label\none,neg\ntwo,pos\nthree,neu\nworse,neg\n",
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

const GOLD: [&str; 6] = ["positive", "negative", "neutral", "positive", "negative", "neutral"];
/// Five of these are right, so they are neither the gold nor at chance.
const MODEL: [&str; 6] = ["positive", "negative", "neutral", "positive", "negative", "positive"];
const SHUFFLED: [usize; 6] = [4, 2, 0, 5, 3, 1];
const IN_ORDER: [usize; 6] = [0, 1, 2, 3, 4, 5];

fn text(row: usize) -> String {
    format!("tweet {} of six", ["one", "two", "three", "four", "five", "six"][row])
}

fn number(label: &str) -> usize {
    ["negative", "neutral", "positive"].iter().position(|own| *own == label).unwrap()
}

/// A header, and a line for each of `rows` with that row's values in place of the template's names.
fn table(header: &str, template: &str, rows: &[usize]) -> String {
    let line = |&row: &usize| {
        let scores = |high: &str, low: &str| {
            [0, 1, 2].map(|own| if own == number(MODEL[row]) { high } else { low }).join(",")
        };
        let ranked = ["negative", "neutral", "positive"]
            .map(|own| json!({ "label": own, "score": if own == MODEL[row] { 0.8 } else { 0.1 } }));
        let values = [
            ("$text", text(row)),
            ("$gold", GOLD[row].into()),
            ("$model", MODEL[row].into()),
            ("$number", number(MODEL[row]).to_string()),
            ("$probabilities", scores("0.8", "0.1")),
            ("$percentages", scores("80", "10")),
            ("$logits", scores("1.0794", "-1")),
            ("$ranked", json!(ranked).to_string()),
            ("$zero", row.to_string()),
            ("$one", (row + 1).to_string()),
            ("$id", (row + 101).to_string()),
        ];
        values.iter().fold(template.to_owned(), |line, (name, value)| line.replace(name, value))
            + "\n"
    };
    header.to_owned() + &rows.iter().map(line).collect::<String>()
}

/// Six tweets with their own ids, with none, with ids from 1, and with pandas' index.
fn with_six() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("own.csv", table("id,text,label\n", "$id,$text,$gold", &IN_ORDER));
    sandbox.write("none.csv", table("text,label\n", "$text,$gold", &IN_ORDER));
    sandbox.write("one.csv", table("id,text,label\n", "$one,$text,$gold", &IN_ORDER));
    sandbox.write("zero.csv", table(",text,label\n", "$zero,$text,$gold", &IN_ORDER));
    sandbox.ok("import own.csv none.csv one.csv zero.csv");
    sandbox
}

/// Adds a file, checks that each tweet has the prediction that was meant for it, and returns the
/// summary with the first tweet's row.
#[track_caller]
fn add(sandbox: &Sandbox, file: impl AsRef<[u8]>, options: &str) -> (Value, Value) {
    let shown = String::from_utf8_lossy(file.as_ref()).into_owned();
    println!("{options}\n{shown}");
    sandbox.write("theirs", file);
    let added = sandbox.json(&format!("model add theirs --dataset {options}"));
    let dataset = options.split(' ').next().unwrap();
    let rows = sandbox.rows(&format!("export {dataset} --model theirs"));
    assert_eq!(added["tweets"], rows.len());
    for row in &rows {
        let place = (0..6).position(|place| row["text"] == text(place)).unwrap();
        assert_eq!(row["prediction"], MODEL[place]);
    }
    sandbox.ok("model remove theirs");
    (added, rows[0].clone())
}

#[test]
fn files_from_other_tools_get_their_true_scores() {
    for (dataset, file, accuracy, column, by) in [
        ("six", "gold-beside-prediction.csv", 33.0, json!("predicted_sentiment"), "text"),
        ("own-ids", "own-ids-predictions.csv", 100.0, json!("prediction"), "id"),
        ("pandas-index", "from-zero-predictions.csv", 100.0, json!("prediction"), "id"),
        ("pandas-index", "pandas-index-predictions.csv", 100.0, json!("prediction"), "id"),
        ("six", "from-zero-predictions.csv", 100.0, json!("prediction"), "row_number"),
        ("six", "bare-probabilities.tsv", 100.0, Value::Null, "order"),
        ("six", "fasttext-predictions.txt", 100.0, json!("prediction"), "order"),
        ("six", "savetxt-predictions.txt", 100.0, json!("1"), "order"),
    ] {
        let sandbox = Sandbox::new();
        for name in [&format!("{dataset}.csv"), file] {
            sandbox
                .write(name, std::fs::read(in_project("tests/fixtures/cases").join(name)).unwrap());
        }
        sandbox.ok(&format!("import {dataset}.csv"));
        let added = sandbox.json(&format!("model add {file} --dataset {dataset} --name m"));
        assert_eq!([&added["prediction_column"], &added["matched_by"]], [&column, &json!(by)]);
        let score = sandbox.number(&format!("eval {dataset} --model m"), "accuracy");
        assert_eq!((score * 100.0).round(), accuracy, "{file}");
    }
}

#[test]
fn the_gold_is_never_taken_for_the_prediction() {
    let sandbox = with_six();
    for (header, template) in [
        ("label,bert\n", "$gold,$model"),
        ("bert,sentiment\n", "$model,$gold"),
        ("y_true,y_pred\n", "$gold,$number"),
        ("gold,label\n", "$gold,$model"),
        ("label,Model Prediction\n", "$gold,LABEL_$number"),
        ("label,pred_id,pred_label\n", "$gold,$number,$model"),
        ("label,p_neg,p_neu,p_pos\n", "$gold,$probabilities"),
        ("label,logit_0,logit_1,logit_2\n", "$gold,$logits"),
        ("", "$id\t$gold\t$model"),
        ("", r#"{"label": "$gold", "prediction": {"label": "$model", "score": 0.8}}"#),
    ] {
        add(&sandbox, table(header, template, &IN_ORDER), "own");
    }
    for (header, template) in [
        ("label,svm,bert\n", "$gold,neutral,$model"),
        ("pred_svm,bert_pred,bert\n", "neutral,$model,$model"),
        ("label,bert\n", "$gold,$number"),
    ] {
        let file = table(header, template, &IN_ORDER);
        sandbox.write("theirs", &file);
        sandbox.refuses("model add theirs --dataset own", "with --label-column");
        add(&sandbox, file, "own --label-column bert");
    }
    sandbox.write("theirs", table("id,gold\n", "$id,$gold", &IN_ORDER));
    sandbox.refuses("model add theirs --dataset own", "with --label-column");
}

#[test]
fn rows_are_matched_by_id_else_by_text_else_by_order() {
    let sandbox = with_six();
    for (dataset, header, template, by) in [
        ("own", "Run of May, 2026\n\nTweet ID,pred\n", "$id.0,$model", "id"),
        ("own", ",status,pred\n", "$zero,$id,$model", "id"),
        ("own", "id|tweet_id|pred\n", "$one|$id|$model", "id"),
        ("own", "sentence;pred\n", "$text;$model", "text"),
        ("own", "input\tpred\n", "Classify: $text\t$model", "refused"),
        ("own", "id,input,pred\n", "9$id,$text,$model", "text"),
        ("own", ",pred\n", "$zero,$model", "row_number"),
        ("none", "id,pred\n", "$zero,$model", "row_number"),
        ("none", "id,pred\n", "$one,$model", "id"),
        ("one", "Unnamed: 0,pred\n", "$zero,$model", "row_number"),
        ("zero", "\"\",\"x\"\n", "\"$one\",\"$model\"", "row_number"),
        ("zero", ",0\n", "$zero,$number", "id"),
    ] {
        let file = table(header, template, &SHUFFLED);
        if by == "refused" {
            sandbox.write("theirs", file);
            sandbox.refuses("model add theirs --dataset own", "--in-order");
        } else {
            assert_eq!(add(&sandbox, file, dataset).0["matched_by"], by);
        }
    }
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().write(0, 1, "prediction").unwrap();
    for (line, row) in (1..).zip(SHUFFLED) {
        sheet.write(line, 0, row as u32).unwrap().write(line, 1, MODEL[row]).unwrap();
    }
    add(&sandbox, book.save_to_buffer().unwrap(), "zero");
    let by_id = SHUFFLED.map(|row| format!("\"{}\": \"{}\"", row + 101, MODEL[row])).join(", ");
    add(&sandbox, format!("{{{by_id}}}"), "own");
    add(&sandbox, format!("{{\"prediction\": {{{by_id}}}}}"), "own");

    sandbox.write("said.csv", table("id,label,bert\n", "$id,$gold,$model", &SHUFFLED));
    let said = sandbox.ok("model add said.csv --dataset own");
    assert!(said.contains("from “bert”, matched by id in “id”"), "{said}");
    sandbox.write("other.csv", table("textID,pred\n", "x$id,$model", &IN_ORDER));
    sandbox.refuses("model add other.csv --dataset own", "none of the ids");
}

#[test]
fn a_part_of_the_rows_is_never_shifted_by_one() {
    let sandbox = with_six();
    for dataset in ["none", "one", "zero"] {
        let file = table("id,pred\n", "$zero,$model", &[0, 1, 3]);
        assert_eq!(add(&sandbox, file, &format!("{dataset} --partial")).0["tweets"], 3);
    }
    let dirty = table("id,pred\nNA,neutral\n", "$zero,$model", &[0, 1, 3]);
    add(&sandbox, dirty, "none --partial");
    add(&sandbox, table("id,pred\n", "$one,$model", &[2, 5]), "none --partial");
    add(&sandbox, table("id,text,pred\n", "$zero,$text,$model", &[3, 1]), "none --partial");
    for (template, first) in [("$zero,$model", 0), ("$one,$model", 1)] {
        let file = table("id,pred\n", template, &[1, 3]);
        sandbox.write("theirs", &file);
        sandbox.refuses("model add theirs --dataset none --partial", "--count-from");
        add(&sandbox, file, &format!("none --partial --count-from {first}"));
    }
}

#[test]
fn an_assumed_order_that_scores_at_chance_is_asked_about() {
    let sandbox = with_six();
    let mixed = [1, 0, 3, 2, 5, 4];
    let indexed: String = (0..6).map(|row| format!("{row},{}\n", MODEL[mixed[row]])).collect();
    for (dataset, file) in
        [("own", table("", "$model", &mixed)), ("zero", format!(",pred\n{indexed}"))]
    {
        sandbox.write("theirs", file);
        sandbox.refuses(&format!("model add theirs --dataset {dataset}"), "add --in-order");
        sandbox.ok(&format!("model add theirs --dataset {dataset} --in-order --name {dataset}"));
    }
    // The order of a majority baseline cannot be wrong.
    sandbox.write("majority.txt", "neutral\n".repeat(6));
    sandbox.ok("model add majority.txt --dataset own");

    sandbox.write("mixed.csv", table(",text,label\n", "$zero,$text,$gold", &SHUFFLED));
    sandbox.ok("import mixed.csv");
    let file = table(",pred\n", "$zero,$model", &IN_ORDER);
    sandbox.write("theirs", &file);
    sandbox.refuses("model add theirs --dataset mixed", "--id-column 1 or --in-order");
    add(&sandbox, file, "mixed --id-column 1");
}

#[test]
fn scores_are_read_as_probabilities_however_a_tool_writes_them() {
    let sandbox = with_six();
    let list = |template: &str| {
        format!("[{}]", table("", template, &IN_ORDER).trim_end().replace('\n', ",\n"))
    };
    for file in [
        table("", "$probabilities", &IN_ORDER),
        table("", "$probabilities", &IN_ORDER).replace(',', " "),
        table("", "$probabilities", &IN_ORDER).replace(',', ";").replace('.', ","),
        table("", "$probabilities,", &IN_ORDER),
        table("", "$id,$logits", &SHUFFLED),
        table("0,1,2\n", "$probabilities", &IN_ORDER),
        table("negative,neutral,positive\n", "$percentages", &IN_ORDER),
        table("pred,prob_0,prob_1,prob_2\n", "$model,$probabilities", &IN_ORDER),
        table("", "__label__$model 0.8", &IN_ORDER),
        table("", "$ranked", &IN_ORDER),
        table("", r#"{"idx": $zero, "logits": [$logits]}"#, &SHUFFLED),
        list("$ranked"),
        list("[$probabilities]"),
        list(r#"{"label": "LABEL_$number", "score": 0.8}"#),
    ] {
        let probability = add(&sandbox, file, "own").1["probs"]["positive"].as_f64().unwrap();
        assert_eq!((probability * 100.0).round(), 80.0);
    }
    add(&sandbox, list("$number"), "own");

    // The gold shows that these numbers are not in the dataset's order.
    let swapped = table("", "$model", &IN_ORDER)
        .replace("positive", "0")
        .replace("neutral", "1")
        .replace("negative", "2");
    sandbox.write("theirs", &swapped);
    sandbox.refuses("model add theirs --dataset own", "--map");
    add(&sandbox, swapped, "own --map 0=positive,1=neutral,2=negative");
}

#[test]
fn a_lone_score_beside_the_gold_of_two_labels_is_the_prediction() {
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", "text,label\ngood,pos\nbad,neg\nfine,pos\nawful,neg\n");
    sandbox.ok("import two.csv --labels negative,positive");
    sandbox.write("m.csv", "label,score\npos,0.9\nneg,0.2\npos,0.4\nneg,0.1\n");
    sandbox.ok("model add m.csv --dataset two");
    assert_eq!(sandbox.number("eval two --model m", "accuracy"), 0.75);
}

#[test]
fn rows_that_share_an_id_are_told_apart_by_their_topics() {
    let sandbox = Sandbox::new();
    let id = "628949369883000832";
    sandbox.write(
        "b.tsv",
        format!("{id}\ttea\tpositive\ttea wins\n{id}\tcoffee\tnegative\ttea wins\n"),
    );
    sandbox.ok("import b.tsv");
    sandbox.write("m.tsv", format!("{id}\tcoffee\tnegative\n{id}\ttea\tpositive\n"));
    sandbox.ok("model add m.tsv --dataset b");
    assert_eq!(sandbox.number("eval b --model m", "accuracy"), 1.0);
}
