//! Rebuilds `data/lexicon.bin`; `data/rebuild` runs it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use misread::internal::{Role, Source, TokenKind, compile, data_files, storage, tokenise};

/// Rarer words say nothing about which spelling is the likelier.
const MIN_COUNT: u64 = 5;

#[derive(Parser)]
struct Arguments {
    nltk_data: PathBuf,
    sentiment140: PathBuf,
    output: PathBuf,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    for path in data_files(&arguments.sentiment140)? {
        if Role::of(&path) == Role::Test {
            continue;
        }
        for record in Source::new(&path, Default::default())?.open()? {
            let text = record?.text;
            for (range, _) in tokenise(&text).filter(|(_, kind)| *kind == TokenKind::Word) {
                *counts.entry(text[range].to_lowercase()).or_default() += 1;
            }
        }
    }
    counts.retain(|_, count| *count >= MIN_COUNT);
    storage::write(&arguments.output, &compile(&arguments.nltk_data, &counts)?)
}
