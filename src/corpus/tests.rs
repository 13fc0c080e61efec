use crate::error::Problem;
use std::io::Cursor;
use std::path::Path;

use anyhow::Result;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::progress::Progress;

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Dataset> {
    let mut builder = DatasetBuilder::default();
    let reader = Reader::new(Path::new(name), Box::new(Cursor::new(bytes.into())))?;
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
    let files: [(&str, Vec<u8>); _] = [
        ("a.csv", "sep=;\nMy survey, 2026;;\n\nid;label;text\n1;positive;café, yes\nid;label;text\n2;neutral;no".into()),
        ("a.csv", "Nr;Wertung;Inhalt\n1;pos;café, yes\n2;neu;no\n".into()),
        ("a.tsv", "Nr\tWertung\tInhalt\n1\tpos\tcafé, yes\n2\tneu\tno\n".into()),
        ("a.txt", "Tweets of May\n1\tpositive\tcafé, yes\n2\tneutral\tno\tThu Aug 06 01:02:03 +0000 2015\n".into()),
        ("a.csv", "textID,airline_sentiment,airline_sentiment_confidence,body\n1,positive,1.0,\"café, yes\"\n2,neutral,0.6,no\n".into()),
        ("a.txt", "id|label|text\n1|pos|café, yes\n2|neu|no\n".into()),
        ("a.tsv", "sms\t1\tpositive\tcafé, yes\nsms\t2\tobjective\tno\n".into()),
        ("a.tsv", "1\t7\tapple\tpositive\tcafé, yes\n2\t8\tapple\tneutral\tno\n".into()),
        ("a.tsv", "1\t7\t0\t1\tpositive\tcafé, yes\n2\t8\t0\t0\tneutral\tno\n".into()),
        ("a.json", "[\n {\"id\": 1, \"label\": \"pos\",\n \"text\": \"café, yes\"},\n {\"id\": 2, \"label\": \"neu\", \"text\": \"no\"}\n]".into()),
        ("a.json", r#"{"id": [1, 2], "text": ["café, yes", "no"], "label": ["pos", "neu"]}"#.into()),
        ("a.jsonl", r#"{"id": 1, "data": "café, yes", "label": ["pos"]} {"id": 2, "text": "no", "cats": ["neu"], "label": []}"#.into()),
        ("a.jsonl", r#"{"text": "café, yes", "meta": {"id": 1}, "accept": [0], "options": [{"id": 0, "text": "pos"}], "answer": "accept"}
            {"text": "no", "meta": {"id": 2}, "label": "NEUTRAL", "answer": "accept"}"#.into()),
("a.tsv", "1\tpositive\tcafé, yes\r2\tneutral\tno\r".into()),
("a.tsv", "café, yes\tpositive\t1\nno\tneutral\t2\n".into()),
("a.tsv", "positive\t1\tcafé, yes\nneutral\t2\tno\n".into()),
("a.csv", "id; label; text\n1; positive; café, yes\n2; neutral; no\n".into()),
        ("a.tsv", "1\tpositive\tcafé, yes\n2\tneutral\tno\n".into()),
        ("a.tsv", "\"label\"\t\"text\"\n\"1\"\t\"pos\"\t\"café, yes\"\n\"2\"\t\"neu\"\t\"no\"\n".into()),
        ("a.tsv", "\"id\"\t\"text\"\t\"label\"\n1\t\"café, yes\"\tpos\n2\t\"no\"\tneu\n".into()),
        ("a.csv", "\"café, yes\",positive,bob\nno,neutral,bob\n".into()),
        ("a.csv", "tweet,content,label\n7,\"café, yes\",pos\n8,no,neu\n".into()),
        ("a.txt", "café, yes;positive\nno;neutral\n".into()),
        ("a.jsonl", "{\"text\":\"café, yes\",\"label\":\"pos\",\"geo\":NaN}\n{\"text\":\"no\",\"label\":\"neu\",\"cut\":\"\\ud83d\"}".into()),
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

fn records(name: &str, file: &str) -> Vec<Record> {
    let reader = Reader::new(Path::new(name), Box::new(Cursor::new(file.to_owned()))).unwrap();
    reader.map(Result::unwrap).collect()
}

#[test]
fn a_tweet_is_decoded_once_from_any_format_and_remembers_how_it_was_read_before() {
    let raw = r"it\u2019s &#128557; &amp;lt;3";
    let json = serde_json::json!(raw);
    let half_decoded = Some(r"it\u2019s 😭 &lt;3");
    for (name, file, written) in [
        ("a.tsv", format!("1\tpositive\t{raw}\n"), None),
        ("a.csv", format!("text,label\n{raw},positive\n"), Some(raw)),
        ("a.txt", format!("{raw}\n"), Some(raw)),
        ("a.jsonl", format!(r#"{{"text": {json}}}"#), Some(raw)),
        ("a.jsonl", format!(r#"{{"id_str": "1", "text": {json}}}"#), half_decoded),
        ("a.csv", format!("4,1,d,q,u,{raw}\n"), half_decoded),
    ] {
        let record = &records(name, &file)[0];
        assert_eq!(record.text, "it’s 😭 &lt;3", "{file}");
        assert_eq!(record.written_text.as_deref(), written, "{file}");
    }
    assert_eq!(records("a.csv", "text\nR&B \\m/\n")[0].written_text, None);
}

#[test]
fn spans_move_with_the_decoded_text() {
    let text = "👍 &amp; cut it out";
    for file in [
        format!(r#"{{"text": "{text}", "entities": [[9, 19, "MWE"], [4, 7, "inside"]]}}"#),
        format!(r#"{{"text": "{text}", "spans": [{{"start": 8, "end": 18, "label": "MWE"}}]}}"#),
        format!(
            r#"{{"data": {{"text": "{text}"}}, "annotations": [{{"result": [{{"value": {{"start": 8, "end": 18, "labels": ["MWE"]}}}}]}}]}}"#
        ),
    ] {
        let dataset = read("a.jsonl", file.clone()).unwrap();
        let spans = dataset.spans(0).unwrap();
        let pieces: Vec<_> = spans.iter().flat_map(|span| span.pieces(dataset.text(0))).collect();
        assert_eq!(pieces, ["cut it out"], "{file}");
    }
}

#[test]
fn a_data_frames_index_and_its_floats_are_ids() {
    for (name, file, written) in [
        ("a.csv", ",text,label\n0,so good,pos\n7,so bad,neg\n", ["", ""]),
        ("a.csv", "Unnamed: 0,text\n0,so good\n7,so bad\n", ["", ""]),
        ("a.tsv", "\ttext\n0\tso good\n7\tso bad\n", ["", ""]),
        ("a.csv", "\"\",\"text\"\n\"0\",\"so good\"\n\"7\",\"so bad\"\n", ["", ""]),
        ("a.tsv", "\"text\"\t\"n\"\n\"0\"\t\"so good\"\t1\n\"7\"\t\"so bad\"\t1\n", ["", ""]),
        ("a.jsonl", "{\"text\":\"so good\",\"idx\":0}\n{\"text\":\"so bad\",\"idx\":7}", ["", ""]),
        ("a.json", r#"{"text": {"0": "so good", "7": "so bad"}}"#, ["", ""]),
        ("a.csv", ",id,text\n5,0.0,so good\n6,7.0,so bad\n", ["0.0", "7.0"]),
        ("a.json", r#"[{"id": 0.0, "text": "a"}, {"id": 7.0, "text": "b"}]"#, ["0.0", "7.0"]),
    ] {
        let records = records(name, file);
        assert_eq!([&records[0].id, &records[1].id], ["0", "7"], "{file}");
        assert_eq!([0, 1].map(|row| records[row].written_id.as_deref()), written.map(Some));
    }
    assert_eq!(read("a.csv", ",text,label\n0,so good,pos\n1,,\n").unwrap().rows().len(), 1);
}

#[test]
fn twitters_json_gives_the_whole_tweet_and_its_exact_id() {
    let tweet = r#"{"id": 620000000000000001, "id_str": "620000000000000001", "text": "tea &amp;…", "extended_tweet": {"full_text": "tea &amp; cake"}}"#;
    let second =
        r#"{"id": "620000000000000001", "edit_history_tweet_ids": [], "text": "tea &amp; cake"}"#;
    for file in [
        format!("{{\"delete\": {{}}}}\n{tweet}\n"),
        format!("window.YTD.tweets.part0 = [ {{\n\"tweet\" : {tweet} }} ]"),
        format!("{{\"statuses\": [{tweet}], \"search_metadata\": {{}}}}"),
        format!("{{\"data\": [{second}]}}"),
        format!("{{\"tweet\": {tweet}}}"),
    ] {
        assert_eq!(
            rows(&read("tweets", file.clone()).unwrap()),
            [("620000000000000001", "", "tea & cake")],
            "{file}"
        );
    }
}

#[test]
fn a_label_that_a_tool_has_not_settled_is_no_label_and_a_span_counts_once() {
    let choice = |label: &str, is_cancelled: bool| {
        format!(
            r#"{{"was_cancelled": {is_cancelled}, "result": [{{"value": {{"choices": ["{label}"]}}}}]}}"#
        )
    };
    let task = |second: bool| {
        format!(
            r#"{{"data": {{"text": "a"}}, "annotations": [{}, {}]}}"#,
            choice("pos", false),
            choice("neg", second)
        )
    };
    let file = [
        task(true),
        task(false),
        r#"{"text": "a", "label": "pos", "answer": "reject"}"#.into(),
        r#"{"text": "👍🏽 cut it out", "cats": ["pos", "neg"], "entities": [[5, 15, "MWE"], [5, 15, "MWE"], [1, 3, "half"]]}"#.into(),
    ];
    let dataset = read("a.jsonl", file.join("\n")).unwrap();
    assert_eq!(dataset.gold(), [Some(2), None, None, None]);
    assert_eq!(
        dataset.spans(3).unwrap(),
        [TextSpan { ranges: vec![[3, 13]], label: "MWE".into() }]
    );
}

#[test]
fn a_quote_that_closes_on_the_next_row_merges_nothing() {
    let dataset = read("a.tsv", "1\tnegative\t\"so fun\n2\tpositive\tit was\"\n").unwrap();
    assert_eq!(rows(&dataset), [("1", "negative", "\"so fun"), ("2", "positive", "it was\"")]);
}

#[test]
fn a_cell_that_goes_on_after_its_closing_quote_is_kept_as_typed() {
    let file = "text,label\n\"Great\" job,neg\n\"say \\\"hi\\\" to me\",pos\n\"a, b\" ,neu\n";
    let dataset = read("a.csv", file).unwrap();
    let texts: Vec<&str> = rows(&dataset).into_iter().map(|row| row.2).collect();
    assert_eq!(texts, ["\"Great\" job", "say \"hi\" to me", "a, b "]);
}

#[test]
fn two_columns_or_questions_that_could_be_the_labels_are_asked_about() {
    let answer = |name: &str, choice: &str| {
        format!(r#"{{"from_name": "{name}", "value": {{"choices": ["{choice}"]}}}}"#)
    };
    let task = format!(
        r#"{{"data": {{"text": "a"}}, "annotations": [{{"result": [{}, {}]}}]}}"#,
        answer("sarcasm", "yes"),
        answer("mood", "joy")
    );
    for (name, file, choices) in [
        ("a.tsv", "ID\tTarget\tTweet\tStance\n1\ttea\tno more tea\tagainst\n", "Target, Stance"),
        ("a.jsonl", &task, "mood, sarcasm"),
        ("a.tsv", "0\tso very bad\n2\tso very good\n0\tquite bad\n", "0, 2"),
        ("a.tsv", "1\tso very good\n0\tso very bad\n1\tquite good\n", "0, 1"),
    ] {
        let error = format!("{:?}", Problem::of(&read(name, file).err().expect(file)).remedy)
            .replace('"', "");
        assert!(error.contains(choices), "{error}");
    }
}

#[test]
fn a_row_keeps_its_key_when_the_other_topics_of_its_tweet_move_or_go() {
    let row = |topic: &str| format!("628949369883000832\t{topic}\tpositive\ttea beats coffee\n");
    let old = read("a.tsv", row("tea") + &row("coffee")).unwrap();
    let mut new = read("a.tsv", row("coffee") + &row("milk")).unwrap();
    new.inherit_keys(&old);
    assert_eq!(new.key(0), old.key(1));
    assert!(![old.key(0), old.key(1)].contains(&new.key(1)));
}

#[test]
fn a_bad_row_is_named_by_its_file_and_line() {
    for (name, bytes, cause) in [
        ("a.tsv", &b"1\tpositive\tok\n2\tpositive\n"[..], "expected 3 columns"),
        ("a.tsv", b"1\tpositive\tok\n2\tpostive\tok\n", "'postive' is not one of the labels"),
        ("a.tsv", b"1\tpositive\tok\n2\tpositive\tcaf\xE9\n", "not UTF-8"),
        ("a.csv", b"text,label\n\"never closed,positive\n", "never closes"),
        ("a.csv", b"label,text\nneg,\"open\npos,he said \"ok\" then\n", "never closes"),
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
        let texts: Vec<_> = texts.iter().map(|text| unescaped(text)).collect();
        for dataset in [read("a.csv", format!("text,label\n{csv}")), read("a.jsonl", json)] {
            let dataset = dataset.unwrap();
            prop_assert_eq!(dataset.rows().map(|row| dataset.text(row)).collect::<Vec<_>>(), texts.clone());
        }
    }

    #[test]
    fn any_text_survives_our_own_csv(texts in prop::collection::vec("['=+@ -]{0,3}[a-c1][a-c ,;\"\t\n']{0,8}", 1..6)) {
        let line = |cells: [&str; 3]| write::csv_line(&cells.map(|cell| write::Cell::Text(cell.into()))) + "\r\n";
        let rows: String = texts.iter().map(|text| line([text, "neutral", "neutral"])).collect();
        let dataset = read("a.csv", line(["text", "label", "original_label"]) + &rows).unwrap();
        prop_assert_eq!(dataset.rows().map(|row| dataset.text(row)).collect::<Vec<_>>(), texts.clone());
    }

    #[test]
    fn a_file_written_back_reads_as_its_tweets_with_their_new_labels(
        tweets in prop::collection::vec(("[a-cé👍][a-c ,;\"\t\n]{0,12}", 0..3u8, 0..3u8), 1..6),
        delimiter in prop::sample::select(&[",", ";", "\t", "json"][..]),
        ending in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        // With a tab and then a line break, a cell's first line cannot be told from a whole row.
        let is_ambiguous = |text: &str| text.split_once('\n').is_some_and(|(first, _)| first.trim_end_matches('\t').contains('\t') || first.ends_with("\t\t"));
        prop_assume!(delimiter != "\t" || !tweets.iter().any(|tweet| is_ambiguous(&tweet.0)));
        let (labels, folder) = (LabelSet::three_way(), tempfile::tempdir().unwrap());
        let row = |(text, old, _): &(String, u8, u8)| match delimiter {
            "json" => serde_json::json!({ "text": text, "label": labels.name(*old) }).to_string(),
            _ => format!("\"{}\"{delimiter}{}", text.replace('"', "\"\""), labels.name(*old)),
        };
        let header = (delimiter != "json").then(|| format!("text{delimiter}label"));
        let file = header.into_iter().chain(tweets.iter().map(row)).collect::<Vec<_>>().join(ending);
        let (path, before) = (folder.path().join("a.txt"), read("a.txt", file.clone()).unwrap());
        std::fs::write(&path, file).unwrap();
        let (source, keys) = (Source::new(&path, Default::default()).unwrap(), before.rows_by_key());
        let [(bytes, _)] = &relabelled(&[source], |row| Some(labels.name(tweets[row].2))).unwrap()[..] else { panic!() };
        let after = read("a.txt", bytes.clone()).unwrap();
        prop_assert_eq!(after.rows_by_key(), keys);
        prop_assert_eq!(after.gold(), tweets.iter().map(|tweet| Some(tweet.2)).collect::<Vec<_>>());
    }

    #[test]
    fn tab_separated_rows_are_never_merged_or_lost(texts in prop::collection::vec("[a-c ,\"\\\\&;u0]{1,12}", 1..6)) {
        let file: String = texts.iter().map(|text| format!("1\tneutral\t{text}\n")).collect();
        prop_assert_eq!(read("a.tsv", file).unwrap().rows().len(), texts.len());
    }

    #[test]
    fn any_file_is_read_or_refused_by_name(
        pieces in prop::collection::vec(prop::sample::select(&["\t", "\n", "\r", ",", ";", "\"", "{", "}", "[", "]", ":", "\"text\"", "0", "4", "pos", "text", "label", "é", "\0"][..]), 0..30),
        name in prop::sample::select(&["a.tsv", "a.csv", "a.txt", "a.jsonl"][..]),
    ) {
        if let Err(error) = read(name, pieces.concat()) {
            prop_assert!(error.to_string().starts_with(name), "{:#}", error);
        }
    }
}
