//! The phrases and slang that one model knows, beyond those built into the program.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::spelling::Spelling;
use super::tokens::{TokenKind, tokenise};
use crate::lexicon::WordList;

/// Phrases have `_` between their words.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dictionaries {
    /// Found in the text that the embeddings were learned from.
    pub collocations: WordList,
    /// From users' lists.
    pub expressions: WordList,
    pub slang: BTreeMap<String, String>,
}

impl Dictionaries {
    pub fn new(expression_lists: &[WordList], slang_lists: &[WordList]) -> Result<Self> {
        let pairs = slang_lists.iter().flat_map(WordList::terms).filter_map(|pair| {
            pair.split_once('\t').map(|(typed, standard)| (typed.into(), standard.into()))
        });
        let mut dictionaries = Self { slang: pairs.collect(), ..Self::default() };
        let phrases = expression_lists.iter().flat_map(WordList::terms);
        let phrases: Vec<String> = phrases.filter_map(|phrase| dictionaries.key(&phrase)).collect();
        dictionaries.expressions = WordList::of_terms(phrases)?;
        Ok(dictionaries)
    }

    /// A phrase as it would be read in a tweet. `None` if it could never be found in one.
    fn key(&self, phrase: &str) -> Option<String> {
        let mut forms = Vec::new();
        for (range, kind) in tokenise(phrase) {
            let spelling = (kind == TokenKind::Word).then(|| self.spell(&phrase[range], kind))?;
            forms.extend(spelling.words.iter().map(|word| word.form.clone()));
        }
        (forms.len() > 1).then(|| forms.join("_"))
    }

    pub(super) fn spell(&self, typed: &str, kind: TokenKind) -> Arc<Spelling> {
        let spelling = Spelling::of(typed, kind);
        if self.slang.is_empty() || kind != TokenKind::Word {
            return spelling;
        }
        let as_typed = self.slang.get(&typed.to_lowercase().replace('’', "'"));
        match as_typed.or_else(|| self.slang.get(&spelling.normalized)) {
            Some(standard) => spelling.read_as(standard).into(),
            None => spelling,
        }
    }
}
