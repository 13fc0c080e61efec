//! The built-in table of expressions, with their kinds and meanings.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::text::doc::MweKind;

pub struct Idiom {
    pub kind: MweKind,
    pub gloss: &'static str,
}

/// By dictionary form, with `_` between its words.
pub static IDIOMS: LazyLock<HashMap<String, Idiom>> = LazyLock::new(|| {
    let (mut idioms, mut kind) = (HashMap::default(), MweKind::Idiom);
    for line in include_str!("../../../data/words/expressions.tsv").lines() {
        if let Some((phrase, gloss)) = line.split_once('\t') {
            idioms.insert(phrase.replace(' ', "_"), Idiom { kind, gloss });
        } else if let Some(heading) = line.strip_prefix("## ") {
            kind = heading.parse().unwrap_or(kind);
        }
    }
    idioms
});

/// What the table says that an expression means.
pub fn gloss(lemma: &str) -> Option<&'static str> {
    Some(IDIOMS.get(lemma)?.gloss)
}
