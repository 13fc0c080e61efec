//! WordNet, sentiment lexicons and word lists, compiled into the program and read in place;
//! and the lists that users add.

#[cfg(feature = "data-tools")]
mod compile;
mod list;
#[cfg(feature = "app")]
mod list_file;
#[cfg(test)]
mod list_tests;
mod morphology;
mod stored;
mod wordnet;
mod words;

use std::sync::LazyLock;

#[cfg(feature = "data-tools")]
pub use compile::compile;
pub use list::{ResourceKind, WordList};
#[cfg(feature = "app")]
pub use list_file::{ListFile, read_list};
pub use wordnet::{PartOfSpeech, Sense, WordNet};
pub use words::{Polarity, Words};

use crate::base::built_in::built_in;

pub struct Lexicon {
    pub wordnet: WordNet,
    pub words: Words,
}

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let open = || -> anyhow::Result<Lexicon> {
        let stored: stored::Stored = stored::FORMAT.decode(built_in!("lexicon.bin")?)?;
        Ok(Lexicon { wordnet: WordNet::open(stored.wordnet)?, words: Words::open(stored.words)? })
    };
    open().expect("the built-in lexicon is valid")
});
