//! The ways in which a file of predictions may write a dataset's labels.

use crate::corpus::labels::{Label, LabelSet, canonical};

pub(super) const FASTTEXT_PREFIX: &str = "__label__";

/// A dataset's labels, and what else stands for each: its file's numbers, or what the user said.
pub struct LabelNames<'l> {
    pub labels: &'l LabelSet,
    pub codes: Vec<(String, String)>,
}

/// A label without what fastText or Hugging Face puts before it.
fn bare(typed: &str) -> String {
    let typed = canonical(typed);
    canonical(
        typed.strip_prefix(FASTTEXT_PREFIX).or(typed.strip_prefix("label_")).unwrap_or(&typed),
    )
}

/// The number in `2`, `2.0`, `LABEL_2` or `__label__2`.
pub fn class_number(typed: &str) -> Option<i32> {
    bare(typed).parse().ok()
}

impl LabelNames<'_> {
    pub fn find(&self, typed: &str) -> Option<Label> {
        let spellings = [canonical(typed), bare(typed)];
        let coded = self.codes.iter().find(|(code, _)| {
            spellings.contains(&canonical(code)) || spellings.contains(&bare(code))
        });
        let meaning = coded.map(|(_, name)| canonical(name));
        meaning.iter().chain(&spellings).find_map(|name| self.labels.find(name))
    }
}
