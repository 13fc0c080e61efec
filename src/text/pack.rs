//! The language pack: all the data that a tweet is analysed with, as one value.

use std::sync::{LazyLock, OnceLock};

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::taggers::Taggers;
use crate::base::built_in::built_in;
use crate::lexicon::{Lexicon, LexiconFiles};

/// The hash of the first release's pack. What that release stored records no hash.
pub const FIRST_PACK_HASH: &str = "97e2139c66d75d3a";

/// A language pack is a lexicon with its word tables, and the taggers that were trained with it.
///
/// Each part is opened on first use. A pack lasts as long as the program, since tokens borrow from it.
pub struct LanguagePack {
    lexicon_files: LexiconFiles,
    taggers_file: &'static [u8],
    lexicon: OnceLock<Lexicon>,
    taggers: OnceLock<Taggers>,
    hash: OnceLock<String>,
}

impl LanguagePack {
    fn new(lexicon_files: LexiconFiles, taggers_file: &'static [u8]) -> Self {
        Self {
            lexicon_files,
            taggers_file,
            lexicon: OnceLock::new(),
            taggers: OnceLock::new(),
            hash: OnceLock::new(),
        }
    }

    /// The program's own pack. Code that has a pipeline, a document or a model uses theirs.
    pub fn built_in() -> &'static Self {
        fn open() -> Result<LanguagePack> {
            Ok(LanguagePack::new(LexiconFiles::built_in()?, built_in!("taggers.bin")?))
        }
        static PACK: LazyLock<LanguagePack> =
            LazyLock::new(|| open().expect("the built-in language pack can be read"));
        &PACK
    }

    /// Another pack, with this one's lexicon and other taggers.
    #[cfg(feature = "data-tools")]
    pub fn with_taggers(&self, taggers: Taggers) -> Result<&'static Self> {
        let pack = Self::new(self.lexicon_files, taggers.encode()?.leak());
        Ok(Box::leak(Box::new(Self { taggers: taggers.into(), ..pack })))
    }

    pub fn lexicon(&self) -> &Lexicon {
        let open = || Lexicon::open(self.lexicon_files).expect("a pack's lexicon is valid");
        self.lexicon.get_or_init(open)
    }

    pub fn taggers(&'static self) -> &'static Taggers {
        let open = || Taggers::decode(self.lexicon(), self.taggers_file);
        self.taggers.get_or_init(|| open().expect("a pack's taggers are valid"))
    }

    /// The other content words among the `commonest`, each with its cosine with `word`, nearest first.
    pub fn nearest_words(&'static self, word: &str, commonest: usize) -> Vec<(String, f32)> {
        self.taggers().usage.nearest(self.lexicon(), word, commonest)
    }

    /// Sixteen hexadecimal digits, which change whenever any of the pack's files does.
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| {
            let LexiconFiles { compiled, slang, emoji, expressions, senses } = self.lexicon_files;
            let mut hasher = Xxh3::new();
            // A binary file ends in its own checksum, so the rest of it need not be read.
            for file in [compiled, self.taggers_file] {
                hasher.update(&file[file.len().saturating_sub(size_of::<u64>())..]);
            }
            // Line endings are left out, since a checkout on Windows may change them.
            for table in [slang, emoji, expressions, senses] {
                for line in table.lines() {
                    hasher.update(line.as_bytes());
                    hasher.update(b"\n");
                }
                hasher.update(b"\0");
            }
            format!("{:016x}", hasher.digest())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_follows_every_file_and_opens_none() {
        let own = LanguagePack::built_in();
        let (files, taggers) = (own.lexicon_files, own.taggers_file);
        let crlf = files.slang.lines().flat_map(|line| [line, "\r\n"]).collect::<String>().leak();
        let same = LanguagePack::new(LexiconFiles { slang: crlf, ..files }, taggers);
        assert_eq!(same.hash(), own.hash());
        assert!(same.lexicon.get().is_none() && same.taggers.get().is_none());

        assert_ne!(LanguagePack::new(files, b"other taggers").hash(), own.hash());
        for changed in [
            LexiconFiles { compiled: b"another lexicon", ..files },
            LexiconFiles { slang: "", ..files },
            LexiconFiles { emoji: "", ..files },
            LexiconFiles { expressions: "", ..files },
            LexiconFiles { senses: "", ..files },
        ] {
            assert_ne!(LanguagePack::new(changed, taggers).hash(), own.hash());
        }
    }

    #[test]
    #[cfg(feature = "data-tools")]
    fn the_same_taggers_are_stored_as_the_same_bytes() {
        let own = LanguagePack::built_in();
        let copy = own.with_taggers(own.taggers().clone()).unwrap();
        assert!(copy.taggers_file == own.taggers_file);
    }
}
