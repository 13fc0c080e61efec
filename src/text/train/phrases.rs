//! Gathers the phrases that dictionaries and annotators know, and how often each is meant as one.

use foldhash::HashMap;
use fst::Streamer;

use crate::lexicon::Lexicon;
use crate::text::doc::Doc;
use crate::text::span::Span;
use crate::text::taggers::mwe::describe::dictionary_form;
use crate::text::taggers::mwe::phrases::{PhraseEntries, Phrases, enter, source};
use crate::text::taggers::usage::Usage;

/// WordNet's classes of them. Their Latin names are left out, to save room.
const ANIMALS_AND_PLANTS: [u8; 2] = [5, 20];

/// This is a tagged text, with the spans that its annotators joined.
pub struct Annotated<'t> {
    pub doc: Doc<'t>,
    pub spans: Vec<Span>,
}

/// WordNet's phrases, the built-in table's and the `idioms`.
pub fn listed(lexicon: &Lexicon, idioms: &[String], usage: &Usage) -> PhraseEntries {
    let (mut entries, mut lemmas) = (PhraseEntries::default(), lexicon.wordnet.lemmas().stream());
    while let Some((lemma, _)) = lemmas.next() {
        let lemma = String::from_utf8_lossy(lemma);
        let is_species = || {
            lexicon.wordnet.senses(&lemma).all(|sense| ANIMALS_AND_PLANTS.contains(&sense.class()))
        };
        if lemma.contains('_')
            && !(is_species() && lemma.split('_').any(|word| usage.row(word).is_none()))
        {
            enter(&mut entries, &lemma, source::WORDNET);
        }
    }
    for idiom in lexicon.idioms().keys() {
        enter(&mut entries, idiom, source::IDIOMS);
    }
    for idiom in idioms {
        let phrase = idiom.to_lowercase().replace("someone's", "one's");
        let words = phrase.split(' ').filter(|word| !matches!(*word, "someone" | "something"));
        enter(&mut entries, &words.collect::<Vec<_>>().join("_"), source::SLIDE);
    }
    entries
}

/// Adds the expressions of some texts.
pub fn add_annotated(entries: &mut PhraseEntries, texts: &[&Annotated]) {
    let phrases = Phrases::new(entries);
    for Annotated { doc, spans } in texts {
        let matches = phrases.matches(doc, &PhraseEntries::default());
        for &span in spans.iter().filter(|&&span| matches.iter().all(|found| found.tokens != span))
        {
            enter(entries, &dictionary_form(doc, span), source::ANNOTATED);
        }
    }
}

/// Counts how often each phrase is met in a corpus, and how often it is joined.
pub fn count(entries: &mut PhraseEntries, texts: &[&Annotated], corpus: usize) {
    let (phrases, mut counts) = (Phrases::new(entries), HashMap::<u64, [u32; 2]>::default());
    for Annotated { doc, spans } in texts {
        for found in phrases.matches(doc, &PhraseEntries::default()) {
            let is_joined =
                spans.iter().any(|span| found.tokens.iter().all(|at| span.contains(at)));
            if is_joined || !found.tokens.has_gap() {
                let [joined, met] = counts.entry(found.key).or_default();
                (*joined, *met) = (*joined + u32::from(is_joined), *met + 1);
            }
        }
    }
    for (key, counts) in counts {
        let scale = counts[1].div_ceil(i8::MAX as u32);
        entries.entry(key).or_default().counts[corpus] = counts.map(|count| (count / scale) as u8);
    }
}
