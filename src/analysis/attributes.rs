//! What can be told of a tweet from its text alone: what it has, and what may make it hard.

use std::ops::Range;

use anyhow::{Result, ensure};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::annotation::Tags;
use crate::text::{Doc, MweKind, Negation, Tag, TokenKind};

/// A word with a weaker score in the lexicons takes no side.
const MIN_POLARITY: f32 = 0.3;

const SARCASM_TAGS: [&str; 9] = [
    "#sarcasm",
    "#sarcastic",
    "#sarcastictweet",
    "#irony",
    "#ironic",
    "#not",
    "#yeahright",
    "#justkidding",
    "#saidnooneever",
];
#[rustfmt::skip]
const SARCASTIC_PAIRS: [[&str; 2]; 13] = [
    ["yeah", "right"], ["oh", "great"], ["just", "great"], ["oh", "joy"], ["oh", "wonderful"],
    ["oh", "goody"], ["gee", "thanks"], ["love", "how"], ["gotta", "love"], ["just", "wonderful"],
    ["oh", "brilliant"], ["lucky", "me"], ["just", "perfect"],
];
/// Praise that opens a complaint, as in "I love being ignored".
#[rustfmt::skip]
const PRAISE: [&str; 13] = [
    "love", "great", "yay", "wonderful", "fantastic", "perfect", "awesome", "lovely", "brilliant",
    "thanks", "nice", "enjoy", "joy",
];

/// Something that a tweet has, such as a negation, which may explain an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TextAttribute {
    Opposing,
    Unseen,
    Spelling,
    Hashtag,
    Negation,
    Idiom,
    Sarcasm,
    Mwe,
    Emoji,
    Emoticon,
    Mention,
    Link,
    Question,
    Exclamation,
    Capitals,
    Name,
}

impl TextAttribute {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    /// The first four are Pandya and Oussalah's.
    pub fn causes() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().take(Self::Sarcasm as usize + 1)
    }

    /// In a query, and in an index.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// A trait's name, if `typed` is another for it.
    pub fn plain_name(typed: &str) -> &str {
        let is_titled =
            |cause: &Self| cause.title().replace(' ', "-") == typed.replace([' ', '_'], "-");
        match typed {
            "oov" | "unknown" => Self::Unseen.name(),
            "url" => Self::Link.name(),
            _ => Self::causes().find(is_titled).map_or(typed, |cause| cause.name()),
        }
    }

    /// A tag as it is stored, and as a query names it.
    pub fn tag_name(typed: &str) -> Result<String> {
        let name = typed.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
        let is_fit = name.len() <= 60
            && name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        ensure!(is_fit, "'{typed}' cannot be a tag; use a few words of letters and digits");
        Ok(Self::plain_name(&name).into())
    }

    /// The causes, doubtful gold, and the users' own tags.
    pub fn tag_names(tags: &Tags) -> Vec<&str> {
        let mut names: Vec<&str> =
            Self::causes().map(|cause| cause.name()).chain(["doubtful-gold", "flagged"]).collect();
        let own: Vec<&str> =
            tags.keys().map(String::as_str).filter(|name| !names.contains(name)).collect();
        names.extend(own);
        names
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Opposing => "opposing polarity",
            Self::Unseen => "unseen words",
            Self::Spelling => "non-standard spelling",
            Self::Sarcasm => "possible sarcasm",
            other => other.name(),
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Opposing => "a positive and a negative word or face, allowing for negation",
            Self::Unseen => "a word that the model has no embedding for",
            Self::Spelling => "slang, an acronym, or a stretched, masked or misspelled word",
            Self::Hashtag => "a hashtag",
            Self::Negation => "a word that negates",
            Self::Idiom => "an expression that does not mean what its words do",
            Self::Sarcasm => "a telling hashtag or phrase, or praise that opens a complaint",
            Self::Mwe => "a multi-word expression of any kind",
            Self::Emoji => "an emoji",
            Self::Emoticon => "a face made of punctuation",
            Self::Mention => "an @name",
            Self::Link => "a link",
            Self::Question => "a question mark",
            Self::Exclamation => "an exclamation mark",
            Self::Capitals => "a word in capitals",
            Self::Name => "a name of a person, a place or a thing",
        }
    }
}

/// Each trait that a tweet has, with the tokens that show it. One may come more than once.
pub fn find(doc: &Doc, is_unseen: impl Fn(usize) -> bool) -> Vec<(TextAttribute, Range<usize>)> {
    let (negations, mut found) = (doc.negations(), Vec::new());
    for (at, token) in doc.tokens.iter().enumerate() {
        let (typed, is_mark) = (doc.typed(at), token.kind == TokenKind::Punctuation);
        let is_shouted = || typed.len() > 2 && typed.bytes().all(|byte| byte.is_ascii_uppercase());
        let tests = [
            (TextAttribute::Unseen, is_unseen(at)),
            (TextAttribute::Spelling, doc.is_respelled(at)),
            (TextAttribute::Hashtag, token.kind == TokenKind::Hashtag),
            (TextAttribute::Negation, negations[at] == Negation::Cue),
            (TextAttribute::Emoji, token.kind == TokenKind::Emoji),
            (TextAttribute::Emoticon, token.kind == TokenKind::Emoticon),
            (TextAttribute::Mention, token.kind == TokenKind::Mention),
            (TextAttribute::Link, token.kind == TokenKind::Link),
            (TextAttribute::Question, is_mark && typed.contains('?')),
            (TextAttribute::Exclamation, is_mark && typed.contains('!')),
            (TextAttribute::Capitals, token.tag != Tag::Name && is_shouted()),
            (TextAttribute::Name, token.tag == Tag::Name && token.kind == TokenKind::Word),
        ];
        found.extend(tests.into_iter().filter(|test| test.1).map(|(shown, _)| (shown, at..at + 1)));
    }
    for mwe in doc.mwes.iter().filter(|mwe| mwe.tokens.count() > 1) {
        found.push((TextAttribute::Mwe, mwe.tokens.extent()));
        found.extend(
            (mwe.kind == MweKind::Idiom).then(|| (TextAttribute::Idiom, mwe.tokens.extent())),
        );
    }
    let side = |at: usize| {
        let polarity = if doc.tokens[at].tag == Tag::Name { 0.0 } else { doc.polarity(at) };
        let side = i8::from(polarity >= MIN_POLARITY) - i8::from(polarity <= -MIN_POLARITY);
        match negations[at] {
            Negation::Cue if doc.tokens[at].kind == TokenKind::Word => 0,
            Negation::None => side,
            _ => -side,
        }
    };
    let sides: Vec<i8> = (0..doc.tokens.len()).map(side).collect();
    if let [Some(a), Some(b)] = [1, -1].map(|wanted| sides.iter().position(|&side| side == wanted))
    {
        found.extend([a.min(b), a.max(b)].map(|at| (TextAttribute::Opposing, at..at + 1)));
    }
    found.extend(sarcasm(doc, &sides).map(|tokens| (TextAttribute::Sarcasm, tokens)));
    found
}

fn sarcasm(doc: &Doc, sides: &[i8]) -> Option<Range<usize>> {
    let words: Vec<&str> = (0..sides.len()).map(|at| doc.normalized(at)).collect();
    let tag = words.iter().position(|word| SARCASM_TAGS.contains(word)).map(|at| at..at + 1);
    let pair = || words.array_windows().position(|pair| SARCASTIC_PAIRS.contains(pair));
    let complaint = || {
        let opening = (0..words.len()).filter(|&at| doc.tokens[at].kind == TokenKind::Word).take(3);
        let praise =
            opening.into_iter().find(|&at| sides[at] > 0 && PRAISE.contains(&words[at]))?;
        let turn = (praise + 1..words.len())
            .find(|&at| sides[at] != 0 || matches!(words[at], "but" | "and"))?;
        (sides[turn] < 0).then_some(praise..turn + 1)
    };
    tag.or_else(|| pair().map(|at| at..at + 2)).or_else(complaint)
}
