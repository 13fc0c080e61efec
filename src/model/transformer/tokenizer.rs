//! Cuts a text into the word pieces that a transformer was trained on.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Error, Result, bail, ensure};
use rayon::prelude::*;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokenizers::{Tokenizer, TruncationParams};

use crate::base::io::storage;

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"https?://\S+").expect("a valid pattern"));
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@\w+").expect("a valid pattern"));

/// What is stored of a tokenizer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    /// As in a `tokenizer.json`.
    pub tokenizer: String,
    pub masks_mentions_and_links: bool,
}

/// Cuts a text into the subwords that a transformer reads.
#[derive(Clone)]
pub struct SubwordTokenizer {
    pub recipe: Recipe,
    tokenizer: Tokenizer,
}

impl SubwordTokenizer {
    /// A text of more than `longest` pieces loses its end.
    pub fn new(recipe: Recipe, longest: usize) -> Result<Self> {
        let parsed = Tokenizer::from_bytes(&recipe.tokenizer).map_err(Error::from_boxed);
        let mut tokenizer = parsed.context("its tokenizer cannot be read")?;
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::from_boxed)?;
        let markers = tokenizer.encode_fast("", true).map_err(Error::from_boxed)?.len();
        ensure!((1..longest).contains(&markers), "its tokenizer does not mark where a text starts");
        let truncation = TruncationParams { max_length: longest, ..Default::default() };
        tokenizer.with_truncation(Some(truncation)).map_err(Error::from_boxed)?;
        Ok(Self { recipe, tokenizer })
    }

    pub fn cut(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Vec<u32>>> {
        let cut = |text: &str| {
            let text = match self.recipe.masks_mentions_and_links {
                true => MENTION
                    .replace_all(&LINK.replace_all(text, "http"), "@user")
                    .into_owned()
                    .into(),
                false => Cow::from(text),
            };
            Ok(self
                .tokenizer
                .encode_fast(text, true)
                .map_err(Error::from_boxed)?
                .get_ids()
                .to_vec())
        };
        texts.par_iter().map(|text| cut(text.as_ref())).collect()
    }
}

/// A folder's `tokenizer.json`, or what it would hold, from the files of older models.
pub fn read_tokenizer(folder: &Path) -> Result<String> {
    let has = |name: &str| folder.join(name).is_file();
    let read = |name: &str| anyhow::Ok(String::from_utf8(storage::read(&folder.join(name))?)?);
    if has("tokenizer.json") {
        return read("tokenizer.json");
    }
    let settings =
        has("tokenizer_config.json").then(|| read("tokenizer_config.json")).transpose()?;
    let settings: Value = serde_json::from_str(settings.as_deref().unwrap_or("{}"))?;
    let setting = |name: &str, usual: bool| settings[name].as_bool().unwrap_or(usual);
    let (mut tokenizer, markers) = if has("vocab.txt") {
        let numbered = |(number, piece): (usize, &str)| (piece.into(), number.into());
        let pieces: Map<String, Value> =
            read("vocab.txt")?.lines().enumerate().map(numbered).collect();
        let tokenizer = json!({
            "normalizer": {
                "type": "BertNormalizer", "clean_text": true, "strip_accents": settings["strip_accents"],
                "handle_chinese_chars": setting("tokenize_chinese_chars", true),
                "lowercase": setting("do_lower_case", true),
            },
            "pre_tokenizer": { "type": "BertPreTokenizer" },
            "model": {
                "type": "WordPiece", "vocab": pieces, "unk_token": "[UNK]",
                "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
            },
        });
        (tokenizer, ["[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"])
    } else if has("vocab.json") && has("merges.txt") {
        let merges = read("merges.txt")?;
        let merges: Vec<&str> =
            merges.lines().filter(|line| !line.starts_with("#version")).collect();
        let pieces: Value = serde_json::from_str(&read("vocab.json")?)?;
        let tokenizer = json!({
            "pre_tokenizer": {
                "type": "ByteLevel", "trim_offsets": true,
                "add_prefix_space": setting("add_prefix_space", false),
            },
            "model": { "type": "BPE", "vocab": pieces, "merges": merges },
        });
        (tokenizer, ["<s>", "</s>", "<unk>", "<pad>", "<mask>"])
    } else {
        bail!(
            "it has no tokenizer.json, vocab.txt, or vocab.json with merges.txt; a tokenizer in \
             SentencePiece's or fastBPE's own files is not supported"
        )
    };
    let numbered = markers.map(|marker| (marker, tokenizer["model"]["vocab"][marker].clone()));
    let added = numbered.iter().filter(|(_, number)| number.is_u64()).map(|(marker, number)| {
        json!({
            "id": number, "content": marker, "special": true, "normalized": false,
            "single_word": false, "lstrip": *marker == "<mask>", "rstrip": false,
        })
    });
    tokenizer["added_tokens"] = added.collect();
    tokenizer["post_processor"] =
        json!({ "type": "BertProcessing", "cls": numbered[0], "sep": numbered[1] });
    Ok(tokenizer.to_string())
}
