//! From an inflected word to its WordNet lemmas, by exception lists and suffix rules.

use super::wordnet::{PartOfSpeech, WordNet};

fn suffix_rules(part_of_speech: PartOfSpeech) -> &'static [(&'static str, &'static str)] {
    match part_of_speech {
        PartOfSpeech::Noun => &[
            ("s", ""),
            ("ses", "s"),
            ("xes", "x"),
            ("zes", "z"),
            ("ches", "ch"),
            ("shes", "sh"),
            ("men", "man"),
            ("ies", "y"),
        ],
        PartOfSpeech::Verb => &[
            ("s", ""),
            ("ies", "y"),
            ("es", ""),
            ("ed", "e"),
            ("ed", ""),
            ("ing", "e"),
            ("ing", ""),
        ],
        PartOfSpeech::Adjective => &[("er", "e"), ("est", "e"), ("er", ""), ("est", "")],
        PartOfSpeech::Adverb => &[],
    }
}

impl WordNet {
    /// The lemmas that `form` may be an inflection of, itself included.
    pub fn lemmatise(&self, form: &str) -> Vec<(PartOfSpeech, String)> {
        let irregular = &self.stored.irregular;
        let first = self.irregular.get(form).copied().unwrap_or(irregular.len());
        let own = self.senses(form).fold(0, |parts, sense| parts | 1 << sense.part_of_speech as u8);
        let exceptions = irregular[first..].iter().take_while(|entry| entry.0 == form);
        let mut lemmas = Vec::new();
        for part in PartOfSpeech::ALL {
            let listed = exceptions.clone().filter(|entry| entry.1 == part).map(|entry| entry.2);
            if own >> part as u8 & 1 == 1 && listed.clone().all(|base| base != form) {
                lemmas.push((part, form.into()));
            }
            lemmas.extend(
                listed.clone().filter(|base| self.has(base, part)).map(|base| (part, base.into())),
            );
            if listed.count() == 0 && !form.ends_with("ss") {
                // Only the first rule that fits counts: "hoping" is "hope", not "hop" as well.
                let mut stripped = suffix_rules(part).iter().filter_map(|(suffix, ending)| {
                    let stem = form.strip_suffix(suffix)?;
                    (stem.len() > 1).then(|| [stem, ending].concat())
                });
                lemmas.extend(stripped.find(|base| self.has(base, part)).map(|base| (part, base)));
            }
        }
        lemmas
    }
}
