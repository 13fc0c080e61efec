//! What a token says in standard spelling, and what the lexicon knows of its words.

use std::ops::Deref;

use compact_str::CompactString;
use smallvec::{SmallVec, smallvec};

use super::Profile;
use crate::lexicon::{Lexicon, PartOfSpeech, Polarity, Sense};
use crate::text::normalize::elongation::is_stretched;
use crate::text::normalize::lower_case;
use crate::text::tokens::TokenKind;

const NEGATIONS: [&str; 12] = [
    "no", "not", "never", "none", "nobody", "nothing", "nowhere", "neither", "nor", "cannot",
    "without", "hardly",
];

type Words = SmallVec<[Word; 1]>;

/// A spelling is one standard form of a token, with all that is known of it out of context.
#[derive(Clone)]
pub struct Spelling {
    /// The standard spelling; empty for a link, a mention or another script, which are their own.
    pub normalized: CompactString,
    /// What a model reads: usually one word, but `idk` is three.
    pub words: Words,
    pub capitalised: bool,
    pub all_caps: bool,
    pub stretched: bool,
    pub profile: Profile,
}

/// This is one word of a standard spelling, with what the lexicon says of it.
#[derive(Clone)]
pub struct Word {
    pub form: CompactString,
    pub lemmas: Vec<(PartOfSpeech, String)>,
    pub is_stop_word: bool,
    pub is_negation: bool,
    pub is_emoticon: bool,
    pub polarity: Polarity,
}

impl Spelling {
    /// A word or a hashtag is read as the words of `standard`.
    pub fn new(lexicon: &Lexicon, typed: &str, kind: TokenKind, standard: &str) -> Self {
        let lower = lower_case(typed);
        let (normalized, words) = match kind {
            TokenKind::Word => (standard.into(), dictionary_words(lexicon, standard)),
            TokenKind::Hashtag => (lower.as_str().into(), dictionary_words(lexicon, standard)),
            TokenKind::Link | TokenKind::Mention => ("".into(), smallvec![Word::symbol(typed)]),
            TokenKind::Number => (typed.into(), smallvec![Word::symbol("<number>")]),
            TokenKind::Emoticon => (typed.into(), smallvec![Word::emoticon(&lower)]),
            TokenKind::Emoji => (typed.into(), smallvec![Word::emoji(lexicon, typed)]),
            TokenKind::Punctuation => {
                (typed.into(), smallvec![Word::symbol(plain_punctuation(typed))])
            }
        };
        let letters = || typed.chars().filter(|c| c.is_alphabetic());
        let is_text = matches!(kind, TokenKind::Word | TokenKind::Hashtag);
        Self {
            normalized,
            words,
            capitalised: is_text && letters().next().is_some_and(char::is_uppercase),
            all_caps: is_text && letters().count() > 1 && letters().all(char::is_uppercase),
            stretched: is_text && is_stretched(&lower),
            profile: Profile::default(),
        }
    }

    /// Its likeliest lemma as a part of speech, if it can be one.
    pub(in crate::text) fn base(&self, part: PartOfSpeech) -> Option<&str> {
        Some(&self.words[0].lemmas[usize::from(self.profile.bases[part as usize]?)].1)
    }
}

/// Splits at spaces, at hyphens that the dictionary doesn't have, and before a possessive.
fn dictionary_words(lexicon: &Lexicon, standard: &str) -> Words {
    let mut words = Words::new();
    for form in standard.split(' ') {
        let owner = form
            .strip_suffix("'s")
            .filter(|owner| !lexicon.words.is_stop_word(owner) && *owner != "let");
        let word = Word::new(lexicon, owner.unwrap_or(form));
        if word.lemmas.is_empty() && word.form.contains('-') {
            words.extend(word.form.split('-').map(|part| Word::new(lexicon, part)));
        } else {
            words.push(word);
        }
        words.extend(owner.map(|_| Word::symbol("'s")));
    }
    words
}

/// One spelling for each mark, and for each kind of run of marks.
fn plain_punctuation(typed: &str) -> &str {
    match typed {
        "“" | "”" => "\"",
        "‘" | "’" | "`" => "'",
        "–" | "—" => "-",
        "…" => "...",
        _ if typed.len() == 1 || !typed.is_ascii() => typed,
        _ if typed.starts_with('.') => "...",
        _ if typed.contains('!') && typed.contains('?') => "?!",
        _ => &typed[..2],
    }
}

impl Word {
    fn new(lexicon: &Lexicon, form: &str) -> Self {
        let lemmas = lexicon.wordnet.lemmatise(form);
        let is_stop_word = lexicon.words.is_stop_word(form);
        let spellings = std::iter::once(form).chain(lemmas.iter().map(|(_, lemma)| lemma.as_str()));
        let listed = spellings.into_iter().find_map(|word| lexicon.words.polarity(word));
        let senses = lexicon.wordnet.senses_of_each(&lemmas).flatten();
        let sentiwordnet = sentiwordnet_prior(senses.take_while(|_| !is_stop_word));
        Self {
            form: form.into(),
            lemmas,
            is_stop_word,
            is_negation: NEGATIONS.contains(&form) || form.ends_with("n't"),
            is_emoticon: false,
            polarity: Polarity { sentiwordnet, ..listed.unwrap_or_default() },
        }
    }

    fn symbol(form: &str) -> Self {
        Self {
            form: form.into(),
            lemmas: Vec::new(),
            is_stop_word: false,
            is_negation: false,
            is_emoticon: false,
            polarity: Polarity::default(),
        }
    }

    /// Faces are folded into a few families, since each variant alone is too rare to learn.
    fn emoticon(lower: &str) -> Self {
        let has = |marks: &str| lower.contains(|c| marks.contains(c));
        let (family, score) = match lower {
            _ if lower.starts_with("</") => (":(", -0.6),
            _ if lower.starts_with('<') => ("<3", 0.6),
            _ if lower.starts_with(['(', '^', '\\']) => (":)", 0.5),
            _ if lower.starts_with([')', 'd', 't']) || lower.starts_with(";_") => (":(", -0.5),
            _ if lower.starts_with(';') && has(")]") => (";)", 0.3),
            _ if has(")]*3") => (":)", 0.5),
            _ if has("d") => (":d", 0.6),
            _ if has("p") => (":p", 0.3),
            _ if has("([@") => (":(", -0.5),
            _ if has("o0") => (":o", 0.0),
            _ => (":/", -0.35),
        };
        let polarity = Polarity { vader: score, ..Polarity::default() };
        Self { is_emoticon: true, polarity, ..Self::symbol(family) }
    }

    /// An emoji is read by its first character, which leaves out skin tones and joined parts.
    fn emoji(lexicon: &Lexicon, typed: &str) -> Self {
        let base = &typed[..typed.chars().next().map_or(0, char::len_utf8)];
        match lexicon.words.emoji_reading(base) {
            Some(word) if word.starts_with(char::is_alphabetic) => Self::new(lexicon, word),
            Some(face) => Self::emoticon(&face.to_lowercase()),
            None => Self::symbol(base),
        }
    }
}

/// SentiWordNet's positive minus negative score, averaged over the senses by how often each is used.
pub fn sentiwordnet_prior(senses: impl Iterator<Item = Sense>) -> f32 {
    let (mut sum, mut total) = (0.0, 0.0);
    for sense in senses {
        let weight = sense.tag_count as f32 + 0.5;
        sum += weight * sense.polarity();
        total += weight;
    }
    sum / f32::max(total, 0.5)
}

pub fn strongest(scores: impl Iterator<Item = f32>) -> f32 {
    scores.fold(0.0, |best, score| if score.abs() > best.abs() { score } else { best })
}

/// A token borrows its spelling from the speller's cache where it can, and otherwise owns it.
pub enum SpellingRef {
    Cached(&'static Spelling),
    Owned(Box<Spelling>),
}

impl From<Spelling> for SpellingRef {
    fn from(spelling: Spelling) -> Self {
        Self::Owned(spelling.into())
    }
}

impl Deref for SpellingRef {
    type Target = Spelling;

    #[inline(always)]
    fn deref(&self) -> &Spelling {
        match self {
            Self::Cached(spelling) => spelling,
            Self::Owned(spelling) => spelling,
        }
    }
}
