//! The hand-crafted features of each unit (Pandya and Oussalah, table 2), and six of our own.

use super::spelling::Spelling;
use super::tokens::TokenKind;
use crate::lexicon::Polarity;

/// The paper's nine, our six, and one spare that rounds a unit's size.
pub const FEATURE_COUNT: usize = 16;

/// Features are stored as whole numbers of this step, to keep a million tweets in memory.
pub const FEATURE_STEP: f32 = 1.0 / 32.0;

pub type Features = [i8; FEATURE_COUNT];

/// What the features of a word or an expression are worked out from.
pub struct Facts<'a> {
    pub spelling: &'a Spelling,
    pub kind: TokenKind,
    /// Words from the start of the tweet.
    pub position: usize,
    /// Words from the nearest negation: positive after it, negative before, 0 without one.
    pub from_negation: isize,
    pub is_negation: bool,
    pub is_emoticon: bool,
    pub polarity: Polarity,
}

impl Facts<'_> {
    pub fn features(&self, hand_crafted: bool, extra: bool) -> Features {
        let flag = f32::from;
        let polarity = self.polarity;
        let mut values = [0.0; FEATURE_COUNT];
        if hand_crafted {
            values[..9].copy_from_slice(&[
                self.position as f32 * FEATURE_STEP,
                // The inverse, so that a distant negation looks like none.
                if self.from_negation == 0 { 0.0 } else { 1.0 / self.from_negation as f32 },
                flag(self.spelling.capitalised),
                flag(self.spelling.stretched),
                flag(self.is_emoticon && polarity.vader > 0.0),
                flag(self.is_emoticon && polarity.vader < 0.0),
                2.0 * polarity.sentiwordnet,
                flag(self.is_negation),
                flag(self.kind == TokenKind::Punctuation),
            ]);
        }
        if extra {
            values[9..15].copy_from_slice(&[
                2.0 * polarity.vader.max(0.0),
                2.0 * (-polarity.vader).max(0.0),
                flag(polarity.hu_liu > 0.0),
                flag(polarity.hu_liu < 0.0),
                flag(self.spelling.all_caps),
                flag(self.kind == TokenKind::Hashtag),
            ]);
        }
        values.map(|value| (value / FEATURE_STEP) as i8)
    }
}
