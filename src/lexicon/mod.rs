//! WordNet, sentiment lexicons and word lists, compiled into the program and read in place;
//! and the lists that users add.

mod compile;
mod list;
mod list_file;
#[cfg(test)]
mod list_tests;
mod morphology;
mod stored;
mod wordnet;
mod words;

use std::sync::LazyLock;

pub use compile::compile;
pub use list::{ResourceKind, WordList};
pub use list_file::{ListFile, read_list};
pub use wordnet::{PartOfSpeech, Sense, WordNet};
pub use words::{Polarity, Words};

pub struct Lexicon {
    pub wordnet: WordNet,
    pub words: Words,
}

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let open = || -> anyhow::Result<Lexicon> {
        let stored: stored::Stored =
            stored::FORMAT.decode(include_bytes!("../../data/lexicon.bin"))?;
        Ok(Lexicon { wordnet: WordNet::open(stored.wordnet)?, words: Words::open(stored.words)? })
    };
    open().expect("the built-in lexicon is valid")
});
