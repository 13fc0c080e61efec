use std::io::Cursor;
use std::path::Path;

use anyhow::Result;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::ResourceKind::*;
use super::*;

fn read(text: &str) -> Result<ListFile> {
    let lexicon = super::Lexicon::open(super::LexiconFiles::built_in()?)?;
    read_list(Path::new("a.txt"), Box::new(Cursor::new(text.to_owned())), None, None, &lexicon)
}

#[test]
fn each_published_layout_is_known_by_its_rows() {
    for (text, kind, term, value) in [
        (
            "type=weaksubj len=1 word1=dull pos1=adj stemmed1=n priorpolarity=negative",
            Mpqa,
            "dull",
            -0.5,
        ),
        ("A licence.\nglad\tjoy\t1\nglad\tnegative\t0\nglad\tpositive\t1", NrcEmotion, "glad", 1.0),
        ("so #Good\t1.5\t9\t2\n\"\t0.1\t5\t4", NrcPmi, "so #good", 1.5),
        (
            "Emoji,Code,Uses,At,Neg,Neu,Pos\r\n😀,0x1f600,8,0.5,1,2,5,GRIN,Faces",
            Sentiment,
            "😀",
            0.5,
        ),
        ("\u{FEFF}word;score\n\"not bad\";1,5\n;;\nmeh;−1", Sentiment, "not bad", 1.5),
        ("2,fab\r-1,ugh\r", Sentiment, "ugh", -1.0),
        ("fab\tPositive\nugh\tnegative", Sentiment, "ugh", -1.0),
        ("01\tlol\t40\n001\thaha\t7", Clusters, "lol", 5.0),
        ("Idiom\tURL\tPos\nBreak a leg\thttps://example.com\t8", Expressions, "break a leg", 0.0),
        ("{\"words\": [\"Hot\", \"take\"], \"label\": \"x\"}", Expressions, "hot take", 0.0),
        ("spill_the_tea\nrizz\nno  cap \n", Expressions, "no cap", 0.0),
        ("fr\tfor  real\nngl\tnot gonna lie", Slang, "ngl\tnot gonna lie", 0.0),
    ] {
        let file = read(text).unwrap();
        assert_eq!((file.kind, file.list.get(term)), (kind, Some(value)), "{text}");
    }
}

#[test]
fn slang_never_rewrites_an_ordinary_word() {
    let file = read("so\tsignificant other\nbad\tgood\nngl\tnot gonna lie").unwrap();
    assert_eq!((file.list.count(), file.ordinary_words), (1, 2));
}

#[test]
fn a_bad_row_is_named_and_tweets_are_no_lexicon() {
    let error = read("good\t2\nbad\t-2\nugly\tvery").err().unwrap().to_string();
    assert!(error.starts_with("a.txt, line 3: expected a term and its score"), "{error}");
    assert!(
        read("word,score\ngood,n/a\nbad,-2\nugly,-1").err().unwrap().to_string().contains("line 2")
    );
    assert!(read("1\tpositive\tnice day\n2\tnegative\tbad day").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_file_is_read_or_refused_by_name(
        pieces in prop::collection::vec(prop::sample::select(&["\t", "\n", ",", ";", "\"", "{", " ", "_", "0", "1", "nan", "pos", "é", "a b"][..]), 0..30),
    ) {
        match read(&pieces.concat()) {
            Ok(file) => prop_assert!(file.list.entries().all(|(term, value)| !term.is_empty() && value.is_finite())),
            Err(error) => prop_assert!(error.to_string().starts_with("a.txt")),
        }
    }
}
