use std::io::Cursor;
use std::path::Path;

use anyhow::Result;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::progress::Progress;

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Dataset> {
    let mut builder = DatasetBuilder::default();
    let reader = Reader::new(Path::new(name), Box::new(Cursor::new(bytes.into())), None)?;
    builder.read(reader, &Progress::default())?;
    builder.finish(None)
}

fn rows(dataset: &Dataset) -> Vec<(&str, &str, &str)> {
    let label = |row: usize| dataset.gold()[row].map_or("", |label| dataset.labels().name(label));
    dataset.rows().map(|row| (dataset.id(row), label(row), dataset.text(row))).collect()
}

#[test]
fn one_table_reads_alike_however_it_was_saved() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let files: [(&str, Vec<u8>); 13] = [
("a.tsv", "1\tpositive\tcafé, yes\r2\tneutral\tno\r".into()),
("a.tsv", "café, yes\tpositive\t1\nno\tneutral\t2\n".into()),
("a.tsv", "positive\t1\tcafé, yes\nneutral\t2\tno\n".into()),
("a.csv", "id; label; text\n1; positive; café, yes\n2; neutral; no\n".into()),
        ("a.tsv", "1\tpositive\tcafé, yes\n2\tneutral\tno\n".into()),
        ("a.tsv", "1\tpositive\tcafé\\u002c yes\t\n\n2\tneutral\tno\t".into()),
        ("a.tsv", "1\t7\t\"positive\"\tcafé, yes\r\n2\t8\tobjective-OR-neutral\tno\r\n".into()),
        ("a.txt", utf16("\u{FEFF}1\tPOS\tcafé, yes\r\n2\t Neu \tno\r\n")),
        ("a.csv", "\u{FEFF}ID, Label ,Text\n1,positive,\"café, yes\"\n,,\n2,neutral,no".into()),
        ("a.csv", "text;sentiment;id\ncafé, yes;positive;1\nno;neutral;2\n".into()),
        ("a.csv", "\"4\",\"1\",\"d\",\"q\",\"u\",\"café, yes\"\n2,2,d,q,u,no\n".into()),
        ("a.tsv", "1\tpositive\tcafé, yes\n3\tnegative\tNot Available\n2\tneutral\tno\n".into()),
        (
            "-",
            "{\"id\":1,\"label\":\"pos\",\"text\":\"café, yes\"}\n{\"text\":\"no\",\"label\":\"neu\",\"id\":\"2\"}"
                .into(),
        ),
    ];
    for (name, bytes) in files {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let dataset = read(name, bytes).unwrap();
        assert_eq!(
            rows(&dataset),
            [("1", "positive", "café, yes"), ("2", "neutral", "no")],
            "{shown}"
        );
    }
}

#[test]
fn a_quote_that_closes_on_the_next_row_merges_nothing() {
    let dataset = read("a.tsv", "1\tnegative\t\"so fun\n2\tpositive\tit was\"\n").unwrap();
    assert_eq!(rows(&dataset), [("1", "negative", "\"so fun"), ("2", "positive", "it was\"")]);
}

#[test]
fn a_bad_row_is_named_by_its_file_and_line() {
    for (name, bytes, cause) in [
        ("a.tsv", &b"1\tpositive\tok\n2\tpositive\n"[..], "expected 3 columns"),
        ("a.tsv", b"1\tpositive\tok\n2\tpostive\tok\n", "'postive' is not one of the labels"),
        ("a.tsv", b"1\tpositive\tok\n2\tpositive\tcaf\xE9\n", "--encoding"),
        ("a.csv", b"text,label\n\"never closed,positive\n", "never closes"),
        ("a.jsonl", b"{\"text\":\"ok\"}\n{\"text\":\n", "JSON object"),
    ] {
        let error = format!("{:#}", read(name, bytes).err().unwrap());
        assert!(error.starts_with(&format!("{name}, line 2")) && error.contains(cause), "{error}");
    }
}

#[test]
fn repeats_have_keys_of_their_own_that_other_rows_do_not_move() {
    let twice = read("a.tsv", "1\tpositive\tsame\n1\tnegative\tsame\n").unwrap();
    let among = read("b.tsv", "9\tneutral\tnew\n1\tneutral\tsame\n1\tneutral\tsame\n").unwrap();
    assert_ne!(twice.key(0), twice.key(1));
    assert_eq!([twice.key(0), twice.key(1)], [among.key(1), among.key(2)]);
    assert!(twice.find("1").unwrap_err().to_string().contains(&twice.key(1).to_string()));
    assert_eq!(twice.find(&twice.key(1).to_string()).unwrap(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_survives_csv_and_json(texts in prop::collection::vec("[a-cé👍][a-c ,;\"\t\n\\\\&]{0,12}", 1..6)) {
        let csv: String = texts.iter().map(|text| format!("\"{}\",neutral\n", text.replace('"', "\"\""))).collect();
        let json: String = texts.iter().map(|text| format!("{}\n", serde_json::json!({ "text": text }))).collect();
        for dataset in [read("a.csv", format!("text,label\n{csv}")), read("a.jsonl", json)] {
            let dataset = dataset.unwrap();
            prop_assert_eq!(dataset.rows().map(|row| dataset.text(row)).collect::<Vec<_>>(), texts.clone());
        }
    }

    #[test]
    fn tab_separated_rows_are_never_merged_or_lost(texts in prop::collection::vec("[a-c ,\"\\\\&;u0]{1,12}", 1..6)) {
        let file: String = texts.iter().map(|text| format!("1\tneutral\t{text}\n")).collect();
        prop_assert_eq!(read("a.tsv", file).unwrap().rows().len(), texts.len());
    }

    #[test]
    fn any_file_is_read_or_refused_by_name(
        pieces in prop::collection::vec(prop::sample::select(&["\t", "\n", "\r", ",", ";", "\"", "{", "}", "0", "4", "pos", "text", "label", "é", "\0"][..]), 0..30),
        name in prop::sample::select(&["a.tsv", "a.csv", "a.txt", "a.jsonl"][..]),
    ) {
        if let Err(error) = read(name, pieces.concat()) {
            prop_assert!(error.to_string().starts_with(name), "{:#}", error);
        }
    }
}
