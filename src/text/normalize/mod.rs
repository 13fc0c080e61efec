//! Lexical normalisation by rule: the standard spellings that a typed word may have.
//! `taggers::speller` chooses among them.

pub mod elongation;
pub mod rules;
pub mod segmentation;

/// Lower-cases a word, and straightens its apostrophes.
pub fn lower_case(typed: &str) -> String {
    if typed.is_ascii() {
        typed.to_ascii_lowercase()
    } else {
        typed.to_lowercase().replace('’', "'")
    }
}
