use super::*;

const TWEET: &str =
    "The night train was late again, but tea & cake <3 http://t.co/abcdef made up for it 😀 all";

fn are_copies(a: &str, b: &str) -> bool {
    let found = CopyIndex::of([a]).contains(b);
    assert_eq!(found, CopyIndex::of([b]).contains(a), "{a} / {b}");
    let both = CopyIndex::of([a, b]);
    for fingerprints in [both.groups(), both.originals()] {
        assert_eq!(found, fingerprints[0] == fingerprints[1], "{a} / {b}");
    }
    found
}

#[test]
fn case_spacing_quotes_links_and_entities_hide_no_copy() {
    let tweet = Fingerprint::of("It’s \"on\" & on :) http://t.co/a");
    for copy in [
        "it's  on & on :) https://t.co/b ",
        "It&#39;s &quot;on&quot; &amp; on :)http://t.co/c",
        "It's on &amp;amp; on :)",
    ] {
        assert_eq!(tweet, Fingerprint::of(copy), "{copy}");
    }
    assert_ne!(tweet, Fingerprint::of("it's on & on :("));
    assert_ne!(Fingerprint::of("http://t.co/a"), Fingerprint::of("http://t.co/b"));
}

#[test]
fn a_retweet_is_a_copy() {
    let marks =
        ["RT @a_1: ", "rt @a ", "MT @a: ", "RT @a: RT @b: ", "RT@a:", "RT: @a ", "\"RT @a : "];
    let trailing_off = "all good things must come to an end now...";
    for tweet in [TWEET, "@ann yes", ":) hi", "http://t.co/a", "well...", trailing_off] {
        for mark in marks {
            assert_eq!(
                Fingerprint::of(tweet),
                Fingerprint::of(&format!("{mark}{tweet}")),
                "{mark}"
            );
        }
    }
    assert!(!are_copies("RT @ann:", "RT @bob:") && !are_copies("RT if you agree", "if you agree"));
    assert!(!are_copies("@ann thank you", "@bob thank you"));
}

#[test]
fn a_text_truncated_anywhere_is_a_copy() {
    let escaped = TWEET.replace('&', "&amp;").replace('<', "&lt;").replace('😀', "&#128512;");
    for (end, _) in escaped.char_indices().skip(38) {
        for ending in ["…", "...", " ...", "… https://t.co/x", "...http://t.co/x", "&hellip;"] {
            let cut = format!("RT @ann: {}{ending}", &escaped[..end]);
            assert!(are_copies(TWEET, &cut), "{cut}");
            assert!(are_copies(&format!("{}...", &TWEET[..80]), &cut), "{cut}");
        }
    }
    assert!(are_copies("Great day http://t.co/abcdef", "RT @ann: Great day htt…"));
    assert!(are_copies("Great day http://t.co/abcdef", "Great day http://t.co/a ..."));
}

#[test]
fn tweets_that_only_begin_alike_are_not_copies() {
    let opening = "The night train was late again, and the buffet car was";
    for (a, b) in [
        (format!("{opening} open"), format!("{opening} shut")),
        (format!("{opening} open…"), format!("{opening} shut…")),
        (opening.into(), format!("{opening} shut")),
        (opening.into(), format!("{opening} shut…")),
        ("The night train…".into(), opening.into()),
        ("The night train was late again, and the...".into(), opening.into()),
        ("…".into(), opening.into()),
    ] {
        assert!(!are_copies(&a, &b), "{a} / {b}");
    }
    let texts = ["…", " open", " shut"].map(|end| format!("{opening}{end}"));
    let index = CopyIndex::of(texts.iter().map(String::as_str));
    let (groups, originals) = (index.groups(), index.originals());
    assert!(groups[0] == groups[1] && groups[1] == groups[2]);
    assert!(originals[0] == originals[1] && originals[1] != originals[2]);
}

proptest::proptest! {
    #[test]
    fn no_text_causes_a_panic(text in r#"(RT|@é|[ :.…&#;"ςİ😀]|amp|https?|://|h){0,40}"#) {
        CopyKey::of(&text);
        legacy_fingerprints(&text);
    }
}
