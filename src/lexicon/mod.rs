//! WordNet, sentiment lexicons and word lists, compiled into the program and read in place.

mod compile;
mod morphology;
mod stored;
mod wordnet;
mod words;

use std::sync::LazyLock;

pub use compile::compile;
pub use wordnet::{PartOfSpeech, Sense, Synset, WordNet};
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
