//! Chooses a WordNet sense for each word: the most often tagged, tilted by the part of speech that
//! the word before suggests and by the words that a gloss shares with the tweet (simplified Lesk).

use foldhash::HashSet;

use crate::lexicon::{LEXICON, PartOfSpeech, Sense};
use crate::text::doc::{ChosenSense, Doc, MweSource, PlacedWord, Word};
use crate::text::span::Span;

/// Only so many of a word's likeliest senses have their glosses read.
const GLOSSES_READ: usize = 6;

/// What the context is worth, in natural logarithms of a tag count.
const EXPECTED_PART_OF_SPEECH: f32 = 2.5;
const SHARED_WORD: f32 = 1.0;

/// Words this frequent in Sentiment140 turn up in any gloss by chance.
const TOO_COMMON_TO_TELL: u64 = 3000;

/// A sense for each WordNet expression, and for each other content word that WordNet has.
pub fn choose_senses(doc: &Doc) -> Vec<ChosenSense> {
    let words = doc.words();
    let telling = words.iter().map(|placed| placed.word).filter(|word| is_telling(word));
    let context: HashSet<&str> = telling.flat_map(spellings).collect();
    let mut expressions = doc.mwes.iter().filter(|mwe| mwe.source == MweSource::WordNet).peekable();
    let mut chosen = Vec::new();
    let mut at = 0;
    while let Some(placed) = words.get(at) {
        let mwe = expressions.next_if(|mwe| mwe.words.first() == at);
        let span = mwe.map_or(at..at + 1, |mwe| mwe.words.extent());
        let candidates: Vec<Sense> = match mwe {
            Some(mwe) => LEXICON.wordnet.senses(&mwe.lemma).collect(),
            None if has_own_sense(placed, doc) => word_senses(placed.word),
            None => Vec::new(),
        };
        let expected = at
            .checked_sub(1)
            .map_or(&[][..], |before| parts_expected_after(&words[before].word.form));
        let own: Vec<&str> =
            words[span.clone()].iter().flat_map(|placed| spellings(placed.word)).collect();
        let is_clue = |word: &str| context.contains(word) && !own.contains(&word);
        let tokens = mwe.map_or(Span::one(placed.token), |mwe| mwe.tokens);
        chosen
            .extend(best(candidates, expected, is_clue).map(|sense| ChosenSense { tokens, sense }));
        at = span.end;
    }
    chosen
}

fn is_telling(word: &Word) -> bool {
    !word.is_stop_word
        && !word.lemmas.is_empty()
        && LEXICON.words.count(&word.form) < TOO_COMMON_TO_TELL
}

fn spellings(word: &Word) -> impl Iterator<Item = &str> {
    word.lemmas.iter().map(|(_, lemma)| lemma.as_str()).chain([word.form.as_str()])
}

/// WordNet reads "oh" as Ohio and "may" as a month; an acronym's words have no token of their own.
fn has_own_sense(placed: &PlacedWord, doc: &Doc) -> bool {
    const NOT_IN_WORDNET: [&str; 14] = [
        "oh", "ah", "ha", "hi", "yo", "us", "may", "might", "must", "would", "could", "shall",
        "ok", "rt",
    ];
    let token = &doc.tokens[placed.token];
    let is_whole_token = token.spelling.words.iter().filter(|word| word.form != "'s").count() == 1;
    let word = placed.word;
    let is_lettered = placed.is_prose || doc.typed(placed.token).starts_with('#');
    is_lettered
        && is_whole_token
        && !word.is_stop_word
        && word.form.len() > 1
        && !NOT_IN_WORDNET.contains(&word.form.as_str())
}

fn word_senses(word: &Word) -> Vec<Sense> {
    word.lemmas.iter().flat_map(|(part, lemma)| LEXICON.wordnet.senses_as(lemma, *part)).collect()
}

fn parts_expected_after(word: &str) -> &'static [PartOfSpeech] {
    use PartOfSpeech::{Adjective, Adverb, Noun, Verb};
    match word {
        "the" | "a" | "an" | "my" | "your" | "his" | "our" | "their" | "its" | "'s" | "no"
        | "every" | "of" | "in" | "on" | "at" | "with" | "from" => &[Noun, Adjective],
        "to" | "i" | "we" | "they" | "he" | "she" | "will" | "can" | "would" | "should"
        | "could" | "must" | "don't" | "didn't" | "doesn't" | "can't" | "won't" | "i'll"
        | "i've" => &[Verb, Adverb],
        "so" | "very" | "too" | "pretty" | "how" | "feel" | "feeling" => &[Adjective, Adverb],
        _ => &[],
    }
}

fn best(
    mut likeliest: Vec<Sense>,
    expected: &[PartOfSpeech],
    is_clue: impl Fn(&str) -> bool,
) -> Option<Sense> {
    let prior = |sense: &Sense| {
        let fits = f32::from(expected.contains(&sense.part_of_speech));
        (sense.tag_count as f32 + 1.0).ln() + fits * EXPECTED_PART_OF_SPEECH
    };
    likeliest.sort_by(|a, b| prior(b).total_cmp(&prior(a)));
    let scored = likeliest.into_iter().take(GLOSSES_READ).map(|sense| {
        let synset = LEXICON.wordnet.synset(sense.synset);
        let gloss = [&synset.words.join(" "), &synset.definition, &synset.examples]
            .map(|part| part.to_lowercase());
        let words = gloss.iter().flat_map(|part| part.split(|c: char| !c.is_alphabetic()));
        let shared = words.filter(|word| is_clue(word)).collect::<HashSet<&str>>().len();
        (prior(&sense) + shared as f32 * SHARED_WORD, sense)
    });
    scored
        .reduce(|best, other| if other.0 > best.0 { other } else { best })
        .map(|(_, choice)| choice)
}
