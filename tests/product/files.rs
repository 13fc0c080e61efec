//! Files as users have them, and as their other tools want them back.

use std::io::Write;
use std::process::Stdio;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_project};

const AWKWARD: [&str; 10] = [
    "👍🏽 cut it out",
    "=1+1",
    "@you +1, \"yes\"",
    "-_- two\nlines",
    "'=guarded",
    "NA",
    r"C:\users\new &amp; \u2019",
    "red \x1b[31m \u{202E}txet 🇬🇧",
    " spaced\t_x000D_ ",
    "-5",
];

fn fields(rows: &[Value], names: &[&str]) -> Vec<Vec<Value>> {
    rows.iter().map(|row| names.iter().map(|name| row[name].clone()).collect()).collect()
}

fn awkward() -> Sandbox {
    let (sandbox, labels) = (Sandbox::new(), ["negative", "neutral", "positive"]);
    let row = |(n, text): (usize, &&str)| {
        json!({ "id": 620000000000000001u64 + n as u64, "text": text, "label": labels[n % 3] })
            .to_string()
            + "\n"
    };
    sandbox.write("odd.jsonl", AWKWARD.iter().enumerate().map(row).collect::<String>());
    sandbox.ok("import odd.jsonl");
    sandbox.ok("label odd 620000000000000001 positive");
    sandbox
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::best());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[test]
fn every_export_comes_back_unchanged() {
    let sandbox = awkward();
    let wanted = fields(&sandbox.rows("export odd"), &["id", "text", "label"]);
    assert_eq!(wanted[9][0], "620000000000000010");
    for (format, file) in [
        ("csv", "a.csv"),
        ("xlsx", "b.xlsx"),
        ("jsonl", "c.jsonl.gz"),
        ("doccano", "d.jsonl"),
        ("label-studio", "e.json"),
        ("prodigy", "f.jsonl"),
        ("original", "g.jsonl"),
    ] {
        sandbox.ok(&format!("export odd --format {format} -o {file}"));
        sandbox.ok(&format!("--workspace other import {file}"));
        assert_eq!(
            fields(
                &sandbox.rows(&format!("--workspace other export {}", &file[..1])),
                &["id", "text", "label"]
            ),
            wanted,
            "{format}"
        );
    }
    let csv = sandbox.ok("export odd --format csv");
    assert!(csv.contains(",'=1+1,") && csv.contains(",\"'@you") && csv.contains(",''=guarded,"));
    assert!(
        sandbox.ok("export odd --format semeval").starts_with("620000000000000001\tpositive\n")
    );
}

#[test]
fn spans_have_each_tools_own_offsets_out_and_in() {
    let sandbox = awkward();
    sandbox.ok("fix odd 620000000000000001 --mwe 'cut it out'");
    for format in ["doccano", "label-studio", "prodigy"] {
        sandbox.ok(&format!("export odd --format {format} -o {format}.json"));
        sandbox.ok(&format!("--workspace other import {format}.json"));
        assert_eq!(
            sandbox.rows(&format!("--workspace other export {format}"))[0]["spans"][0]["ranges"],
            json!([[3, 13]]),
            "{format}"
        );
    }
    assert_eq!(
        sandbox.rows("export odd --format doccano")[0]["entities"][0].as_array().unwrap()[..2],
        [5, 15]
    );
    assert_eq!(sandbox.rows("export odd --format prodigy")[0]["spans"][0]["start"], 3);
    let tasks: Value = serde_json::from_slice(&sandbox.read("label-studio.json")).unwrap();
    assert_eq!(
        fields(
            &[tasks[0]["annotations"][0]["result"][1]["value"].clone()],
            &["start", "end", "text"]
        ),
        [[json!(3), json!(13), json!("cut it out")]]
    );

    sandbox.ok("fix odd 620000000000000001 --mwe 'cut out'");
    sandbox.ok("export odd --format brat -o brat");
    let [text, annotations] = ["txt", "ann"]
        .map(|ending| String::from_utf8(sandbox.read(&format!("brat/tweets-1.{ending}"))).unwrap());
    assert!(annotations.contains(" 3 6;10 13\tcut out\n") && text.lines().count() == AWKWARD.len());
    for line in annotations.lines().filter(|line| line.starts_with('T')) {
        let [_, place, words] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let offsets: Vec<usize> =
            place.split([' ', ';']).skip(1).map(|offset| offset.parse().unwrap()).collect();
        let pieces: Vec<String> = offsets
            .chunks(2)
            .map(|ends| text.chars().take(ends[1]).skip(ends[0]).collect())
            .collect();
        assert_eq!(pieces.join(" "), words);
    }
    sandbox.refuses("export odd --format brat -o brat", "in the way");
}

#[test]
fn the_original_format_changes_nothing_but_the_labels() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let plain = |text: &str| text.as_bytes().to_vec();
    let latin = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<u8>>();
    let studio = r#"[ {"id": 9, "data": {"id": "1", "text": "a b"}, "annotations": [{"result": [{"value": {"choices": ["§"]}}]}]},
  {"data": {"id": "2", "text": "c d"}, "annotations": [{"result": [{"value": {"choices": ["Neutral"]}}]}]} ]"#;
    type Saving = fn(&str) -> Vec<u8>;
    let files: [(&str, Saving, &str, [&str; 2]); 9] = [
        (
            "a.tsv",
            plain,
            "1\t§\t\"open \\u2019 &amp;\t\r\n\r\n3\tnegative\tNot Available\r\n2\tneutral\tshut\"",
            ["positive", "negative"],
        ),
        (
            "b.csv",
            utf16,
            "\u{FEFF}Survey;;\nText;ID;Label\n\"a; \"\"b\"\"\nc\";1; § \nd é;2;NEU\n",
            ["POS", "NEG"],
        ),
        (
            "c.csv",
            latin,
            "\"§\",\"1\",\"d\",\"NO_QUERY\",\"u\",\"café &lt;3\"\n\"4\",\"2\",\"d\",\"q\",\"u\",\"b\"\n",
            ["4", "0"],
        ),
        (
            "d.jsonl",
            plain,
            "{ \"text\":\"\\u00e9\", \"id\":1, \"label\": [ § ] }\n{\"id\":2,\"text\":\"b\",\"label\":[]}\n",
            ["\"pos\"", "\"neg\""],
        ),
        ("e.json", plain, studio, ["Positive", "Negative"]),
        (
            "f.json",
            plain,
            r#"{"id":{"0":1,"1":2},"text":{"0":"a","1":"b"},"label":{"0":§,"1":0}}"#,
            ["-1", "-1"],
        ),
        (
            "g.json",
            plain,
            "{\"data\": [\n {\"id\": 1, \"text\": \"a\"§}\n], \"meta\": {}}",
            ["", ", \"label\": \"negative\""],
        ),
        ("h.csv", plain, "id,text§\n2,c d\n", ["\n1,a b", ",label\n1,a b,negative"]),
        ("i.tsv", plain, "text\tid\tlabel\n\"a\tb\nc\"\t1\t§\n", ["positive", "negative"]),
    ];
    for (name, encode, template, [before, after]) in files {
        let (sandbox, file) = (Sandbox::new(), |label: &str| encode(&template.replace('§', label)));
        sandbox.write(name, file(before));
        sandbox.ok(&format!("import {name}"));
        sandbox.ok(&format!("label {} 1 negative", &name[..1]));
        sandbox.refuses(&format!("export {} -o {name}", &name[..1]), "--overwrite");
        std::fs::remove_file(sandbox.path().join(name)).unwrap();
        sandbox.ok(&format!("export {} --format original -o out", &name[..1]));
        let tidy =
            |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace("[ ", "[").replace(" ]", "]");
        assert_eq!(tidy(sandbox.read("out")), tidy(file(after)), "{name}");
    }
}

#[test]
fn a_workbook_is_read_from_its_one_table_and_written_back_with_its_other_cells() {
    let (sandbox, mut book) = (Sandbox::new(), rust_xlsxwriter::Workbook::new());
    book.add_worksheet().write(0, 0, "About this survey").unwrap();
    let sheet = book.add_worksheet().write(0, 1, "Moods, 2026").unwrap();
    sheet.write_row(2, 1, ["Tweet ID", " Tweet ", "Sentiment", "Likes"]).unwrap();
    for (row, text, label) in [(3, "one two", "Pos"), (4, "three four", ""), (6, "five six", "Neg")]
    {
        sheet
            .write(row, 1, 6.2e17)
            .unwrap()
            .write_row(row, 2, [text, label])
            .unwrap()
            .write(row, 4, row)
            .unwrap();
    }
    sandbox.write("moods.xlsx", book.save_to_buffer().unwrap());
    let import = sandbox.json("import moods.xlsx");
    assert_eq!(
        [&import["rows"], &import["skipped"][0]["lines"], &import["notes"][0]["rows"]],
        [&json!(3), &json!([[1, 1]]), &json!(3)]
    );
    sandbox.ok("relabel moods neutral --query likes<6 --yes");
    sandbox.ok("export moods -o moods.xlsx --overwrite");
    sandbox.ok("--workspace other import moods.xlsx");
    let rows = sandbox.rows("--workspace other export moods");
    assert_eq!(fields(&rows, &["label"]).concat(), ["neutral", "neutral", "negative"]);
    assert_eq!([&rows[1]["id"], &rows[1]["columns"]["likes"]], ["6.2E+17", "4"]);

    book.add_worksheet()
        .write_row(0, 0, ["text", "label"])
        .unwrap()
        .write_row(1, 0, ["other", "pos"])
        .unwrap();
    sandbox.write("two.xlsx", book.save_to_buffer().unwrap());
    sandbox.refuses("import two.xlsx", "Sheet2, Sheet3 with --sheet");
    assert_eq!(sandbox.json("import two.xlsx --sheet sheet3")["rows"], 1);
}

#[test]
fn tweeteval_finds_its_labels_and_gets_them_back() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        ("test_text.txt", "fish &amp; chips \nso cross \n"),
        ("test_labels.txt", "1\n0\n"),
        ("mapping.txt", "0\tanger\n1\tjoy\n2\tfear"),
    ] {
        sandbox.write(&format!("emotion/{name}"), text);
    }
    let import = sandbox.json("import emotion");
    assert_eq!(
        [&import["name"], &import["role"], &import["labels"]],
        [&json!("emotion-test"), &json!("test"), &json!(["anger", "joy", "fear"])]
    );
    assert_eq!(sandbox.json("import emotion/test_text.txt")["status"], "unchanged");
    sandbox.ok("label test_text 2 fear");
    assert_eq!(sandbox.rows("export emotion-test")[0]["text"], "fish & chips");
    assert_eq!(sandbox.ok("export emotion-test --format original"), "1\n2\n");
    sandbox.write("emotion/test_labels.txt", "1\n");
    sandbox.refuses("import emotion", "more texts than labels");
}

#[test]
fn official_labels_are_joined_to_their_texts_and_five_points_get_an_mae() {
    let (sandbox, id) = (Sandbox::new(), |n: usize| format!("62000000000000000{n}"));
    sandbox.write(
        "gold.txt",
        [(1, 2), (2, -2), (3, 0), (4, 1)]
            .map(|(n, label)| format!("{}\tstar wars\t{label}\n", id(n)))
            .concat(),
    );
    sandbox.write(
        "texts.txt",
        [(2, "the worst film"), (1, "the best film"), (3, "Not Available")]
            .map(|(n, text)| format!("{}\t{text}\n", id(n)))
            .concat(),
    );
    sandbox.refuses("import gold.txt", "--texts");
    let messages = sandbox.messages("import gold.txt texts.txt");
    assert!(
        messages.contains("marked Not Available (line 3)")
            && messages.contains("not in the file of texts (line 4)"),
        "{messages}"
    );
    let scores = sandbox
        .json("eval gold --map negative=-1,neutral=0,positive=1 --query 'topic:\"star wars\"'");
    assert_eq!([&scores["n"], &scores["macro_mae"]], [&json!(2), &json!(1.0)]);
    assert_eq!(
        sandbox.ok("export gold --format semeval"),
        format!("{}\tstar wars\t2\n{}\tstar wars\t-2\n", id(1), id(2))
    );
}

#[test]
fn what_is_unclear_is_asked_with_its_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "question,reply,rater1,rater2\nhow is it going,very well thanks,pos,neu\nwhat did you think,not much at all,neg,neg\n");
    sandbox.refuses("import a.csv", "question, reply with --text-column");
    sandbox.refuses("import a.csv --text-column reply", "rater1, rater2 with --label-column");
    assert_eq!(sandbox.rows("predict a.csv --text-column reply").len(), 2);
    sandbox.ok("import a.csv --text-column reply --label-column 4");
    assert_eq!(sandbox.json("import a.csv")["status"], "unchanged");
    assert_eq!(sandbox.json("export a --query rater1:pos")["label"], "neutral");

    sandbox.write("b.csv", "text,label\ngood,1.0\nbad,0.0\nunsure,\n");
    sandbox.refuses("import b.csv", "--map 0=A,1=B");
    assert_eq!(sandbox.json("import b.csv --labels 0,1")["label_counts"], json!([1, 1]));
    assert_eq!(sandbox.json("import b.csv --map 0=neg,1=pos")["label_counts"], json!([1, 0, 1]));
}

#[test]
fn standard_input_may_be_gzipped_and_a_zip_is_a_folder() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command("import - --name piped")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&gzipped(&sandbox.read("demo-test.tsv"))).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(
        sandbox.ok("export piped --format original").into_bytes(),
        sandbox.read("demo-test.tsv")
    );

    let zipped = |name: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(br#"{"id": 1, "text": "so good", "label": ["Positive"], "Comments": []}"#)
            .unwrap();
        zip.finish().unwrap().into_inner()
    };
    sandbox.write("project.zip", zipped("admin.jsonl"));
    assert_eq!(
        fields(&sandbox.rows("import project.zip"), &["name", "read_as"]),
        [["project", "doccano"]]
    );
    sandbox.write("sly.zip", zipped("../../out.jsonl"));
    sandbox.refuses("import sly.zip", "leads out");
}

#[test]
fn what_is_past_a_limit_is_refused_and_changes_nothing() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("bomb.txt.gz", gzipped(&b"a\n".repeat(1 << 20)).repeat(2000));
    sandbox.write("long.txt", "a ".repeat(40_000));
    sandbox.write(
        "many.csv",
        "text,label\n".to_owned()
            + &(0..300).map(|n| format!("a tweet,class{n}\n")).collect::<String>(),
    );
    sandbox.write("cut.json", r#"[{"text": "a"},"#);
    sandbox.write("cut.xlsx", b"PK\x03\x04\0\0");
    for (file, cause) in [
        ("bomb.txt.gz", "bomb"),
        ("long.txt", "64 kB"),
        ("many.csv", "256"),
        ("cut.json", "cut short"),
        ("cut.xlsx", "whole xlsx"),
    ] {
        sandbox.refuses(&format!("import {file}"), cause);
    }
    for line in [
        "import demo-test.tsv --name ../x",
        "dataset rename demo-test ../x",
        "guidelines tiny.toml --dataset ../x",
    ] {
        sandbox.refuses(line, "'../x'");
    }
    assert_eq!(sandbox.rows("datasets").len(), 2);
}

#[test]
fn a_split_is_stratified_and_seeded_and_removal_keeps_annotations() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("label demo-train d001 neutral");
    let whole = sandbox.rows("datasets")[1]["label_counts"].clone();
    let parts = sandbox.rows("dataset split demo-train --shares 50,25,25");
    assert_eq!(
        fields(&parts, &["role", "rows"]),
        [[json!("train"), json!(180)], [json!("dev"), json!(90)], [json!("test"), json!(90)]]
    );
    assert!((0..3).all(|label| {
        (parts[2]["label_counts"][label].as_f64().unwrap() - whole[label].as_f64().unwrap() / 4.0)
            .abs()
            <= 2.0
    }));
    for (seed, is_same) in [(1, true), (2, false)] {
        parts.iter().for_each(|part| {
            drop(sandbox.ok(&format!("dataset remove {}", part["name"].as_str().unwrap())))
        });
        sandbox.ok("dataset restore demo-train");
        assert_eq!(
            sandbox.rows(&format!("dataset split demo-train --shares 50,25,25 --seed {seed}"))
                == parts,
            is_same
        );
    }
    for line in [
        "dataset restore demo-train",
        "dataset rename demo-train mine",
        "dataset role mine dev",
        "dataset remove mine",
        "dataset restore mine",
    ] {
        sandbox.ok(line);
    }
    assert_eq!(sandbox.json("export mine --query edited")["id"], "d001");
    assert!(sandbox.ok("export mine --format original").starts_with("d001\tneutral\t"));
}

#[test]
fn removing_a_model_frees_its_own_parts_and_spares_those_that_it_shares() {
    let sandbox = Sandbox::with_demo();
    let parts = || sandbox.path().join(".misread/parts").read_dir().unwrap().count();
    let before = parts();
    for line in [
        "train --name a --preset tiny.toml",
        "train --name b --from a --epochs 1",
        "model rename a first",
    ] {
        sandbox.ok(line);
    }
    assert_eq!(sandbox.rows("model list")[2]["parent"], "first");
    for line in ["model remove first", "eval demo-test --model b", "model remove b"] {
        sandbox.ok(line);
    }
    sandbox.refuses("model remove starter", "built in");
    assert_eq!(parts(), before);
}

#[test]
fn an_export_neither_loses_what_the_file_has_nor_adds_rows_that_were_not_asked_for() {
    let (sandbox, file) = (Sandbox::new(), "text,label,notes\ngood day,pos,urgent\nbad day,neg,\n");
    sandbox.write("a.csv", file);
    sandbox.ok("import a.csv demo-train.tsv");
    let table = sandbox.ok("export a --format csv");
    assert!(table.contains("imported_notes") && table.contains("urgent"));
    sandbox.refuses("export a --format original --query good", "keeps every row");
    sandbox.refuses("export a -o b.tsv", "cannot be written as .tsv");
    sandbox.refuses("export a --format original -o b.xlsx", "the original is a .csv file");
    sandbox.write("a.csv", format!("{file}a later row,neu,\n"));
    sandbox.refuses("export a -o a.csv --overwrite", "has changed since");
    sandbox.ok("dataset split demo-train --shares 50,50");
    let part = sandbox.rows("dataset list").into_iter().find(|info| info["name"] != "a").unwrap();
    sandbox.refuses(
        &format!("export {} --format original", part["name"].as_str().unwrap()),
        "only a part",
    );
}

#[test]
fn a_damaged_line_in_a_journal_is_named() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("label demo-train d001 neutral");
    sandbox.ok("send -o sent.jsonl");
    sandbox.write("cut.jsonl", [sandbox.read("sent.jsonl"), b"{\"format\":3,".into()].concat());
    assert!(sandbox.messages("merge cut.jsonl").contains("1 damaged line (cut.jsonl, line 2)"));
}

#[test]
fn a_label_with_a_stray_mark_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox
        .write("moods.csv", "text,label\nso good,joy\nso bad,anger\nso nice,joy\nso fine,joy.\n");
    let said = sandbox.rows("import moods.csv")[0]["notes"].to_string();
    assert!(said.contains("line 5") && said.contains("--map 'joy.=joy'"), "{said}");
    assert_eq!(
        sandbox.json("import moods.csv --map joy.=joy")["label_counts"].as_array().unwrap().len(),
        2
    );
}

fn with_case(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, std::fs::read(in_project("tests/fixtures/cases").join(name)).unwrap());
    sandbox
}

#[test]
fn entities_are_decoded_once_from_any_file_and_exported_as_they_came() {
    let sandbox = with_case("entities.csv");
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_column(0, 0, ["text", "fish &amp; chips &amp;lt;3"]).unwrap();
    sandbox.write("book.xlsx", book.save_to_buffer().unwrap());
    sandbox.write("labels.csv", "id,label\n7.0,positive\n");
    sandbox.write("texts.csv", "id,text\n7,fish &amp; chips &amp;lt;3\n");
    sandbox.ok("import entities.csv book.xlsx");
    sandbox.ok("import labels.csv --texts texts.csv");
    let texts = |name: &str| fields(&sandbox.rows(&format!("export {name}")), &["text"]).concat();
    assert_eq!(texts("entities"), ["that test 😭😭", "fish & chips <3"]);
    assert_eq!([texts("book"), texts("labels")].concat(), ["fish & chips &lt;3"; 2]);
    sandbox.ok("label entities 2 neutral");
    let original = String::from_utf8(sandbox.read("entities.csv")).unwrap();
    assert_eq!(
        sandbox.ok("export entities --format original"),
        original.replace("positive", "neutral")
    );
}

#[test]
fn a_data_frame_keeps_its_index_as_its_ids() {
    let sandbox = with_case("pandas-index.csv");
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 1, ["text", "label"]).unwrap();
    for row in 0..6 {
        sheet.write(row + 1, 0, row).unwrap().write_row(row + 1, 1, ["so good", "pos"]).unwrap();
    }
    sandbox.write("book.xlsx", book.save_to_buffer().unwrap());
    sandbox.ok("import pandas-index.csv book.xlsx");
    for name in ["pandas-index", "book"] {
        let ids = fields(&sandbox.rows(&format!("export {name}")), &["id"]).concat();
        assert_eq!(ids, ["0", "1", "2", "3", "4", "5"]);
    }
}

#[test]
fn minus_one_with_no_other_number_is_a_hidden_label() {
    let sandbox = with_case("hidden-labels.jsonl");
    let counts = |line: &str| sandbox.json(&format!("import {line}"))["label_counts"].clone();
    assert_eq!(counts("hidden-labels.jsonl"), json!([0, 0, 0]));
    sandbox.ok("label hidden-labels 0 positive");
    sandbox.ok("export hidden-labels --format original -o begun.jsonl");
    assert_eq!(counts("begun.jsonl"), json!([0, 0, 1]));
    for (name, labels) in [("a", "-1.0 -1.0"), ("b", "-1 0 1"), ("c", "-1 0 1 2")] {
        let rows: String = labels.split(' ').map(|label| format!("a tweet,{label}\n")).collect();
        sandbox.write(&format!("{name}.csv"), format!("text,label\n{rows}"));
    }
    assert_eq!(counts("a.csv"), json!([0, 0, 0]));
    assert_eq!(counts("a.csv --map -1=negative"), json!([2, 0, 0]));
    assert_eq!(counts("b.csv"), json!([1, 1, 1]));
    sandbox.refuses("import c.csv", "--map -1=,0=A,1=B,2=C");
    assert_eq!(counts("c.csv --map 0=neg,1=neu,2=pos"), json!([1, 1, 1]));
}
