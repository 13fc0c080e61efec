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
        let first = irregular.partition_point(|entry| entry.0.bytes().lt(form.bytes()));
        let own: Vec<PartOfSpeech> = self.senses(form).map(|sense| sense.part_of_speech).collect();
        let exceptions = irregular[first..].iter().take_while(|entry| entry.0 == form);
        let mut lemmas = Vec::new();
        for part in PartOfSpeech::ALL {
            let is_lemma = |lemma: &String| {
                if lemma == form { own.contains(&part) } else { self.has(lemma, part) }
            };
            let listed = exceptions.clone().filter(|entry| entry.1 == part);
            let mut bases: Vec<String> = listed.map(|entry| entry.2.into()).collect();
            if bases.is_empty() && !form.ends_with("ss") {
                // Only the first rule that fits counts: "hoping" is "hope", not "hop" as well.
                let stripped = suffix_rules(part).iter().filter_map(|(suffix, ending)| {
                    let stem = form.strip_suffix(suffix)?;
                    (stem.len() > 1).then(|| format!("{stem}{ending}"))
                });
                bases.extend(stripped.filter(is_lemma).take(1));
            }
            if !bases.iter().any(|base| base == form) {
                bases.insert(0, form.into());
            }
            lemmas.extend(bases.into_iter().filter(is_lemma).map(|lemma| (part, lemma)));
        }
        lemmas
    }
}
