//! WordNet, sentiment lexicons and word lists, compiled into the program and read in place;
//! and the lists that users add.

#[cfg(feature = "data-tools")]
mod compile;
mod idioms;
mod list;
#[cfg(feature = "app")]
mod list_file;
#[cfg(test)]
mod list_tests;
mod morphology;
mod stored;
mod tweet_senses;
mod wordnet;
mod words;

use std::sync::OnceLock;

use anyhow::Result;

#[cfg(feature = "data-tools")]
pub use compile::compile;
pub use idioms::MweKind;
pub use list::{ResourceKind, WordList};
#[cfg(feature = "app")]
pub use list_file::{ListFile, read_list};
pub use wordnet::{PartOfSpeech, Sense, WordNet};
pub use words::{Polarity, Words};

use crate::base::built_in::built_in;
use idioms::Idioms;
use tweet_senses::TweetSenses;

/// These are the files that a lexicon is read from.
#[derive(Clone, Copy)]
pub struct LexiconFiles {
    /// This is `lexicon.bin`. The others are the tables under `data/words`.
    pub compiled: &'static [u8],
    pub slang: &'static str,
    pub emoji: &'static str,
    pub expressions: &'static str,
    pub senses: &'static str,
}

impl LexiconFiles {
    pub fn built_in() -> Result<Self> {
        Ok(Self {
            compiled: built_in!("lexicon.bin")?,
            slang: include_str!("../../data/words/slang.tsv"),
            emoji: include_str!("../../data/words/emoji.tsv"),
            expressions: include_str!("../../data/words/expressions.tsv"),
            senses: include_str!("../../data/words/senses.txt"),
        })
    }
}

/// The lexicon is the part of a language pack that is looked up, and not learned.
pub struct Lexicon {
    pub wordnet: WordNet,
    pub words: Words,
    files: LexiconFiles,
    idioms: OnceLock<Idioms>,
    tweet_senses: OnceLock<TweetSenses>,
}

impl Lexicon {
    pub fn open(files: LexiconFiles) -> Result<Self> {
        let stored: stored::Stored = stored::FORMAT.decode(files.compiled)?;
        Ok(Self {
            wordnet: WordNet::open(stored.wordnet)?,
            words: Words::open(stored.words, files.slang, files.emoji)?,
            files,
            idioms: OnceLock::new(),
            tweet_senses: OnceLock::new(),
        })
    }

    pub fn idioms(&self) -> &Idioms {
        self.idioms.get_or_init(|| idioms::parse(self.files.expressions))
    }

    pub fn tweet_senses(&self) -> &TweetSenses {
        self.tweet_senses.get_or_init(|| TweetSenses::parse(self.files.senses, &self.wordnet))
    }

    /// Whether a lower-case word is a stop word, or a form of a word in WordNet.
    pub fn is_standard(&self, word: &str) -> bool {
        self.words.is_stop_word(word) || !self.wordnet.lemmatise(word).is_empty()
    }
}
