//! The hand-crafted features of each unit (Pandya and Oussalah, table 2), and six of our own.

use strum::{EnumCount, VariantNames};

use super::doc::Spelling;
use super::tokens::TokenKind;
use crate::lexicon::Polarity;

/// The paper's nine, our six, and one spare that rounds a unit's size.
pub const FEATURE_COUNT: usize = 16;

/// Features are stored as whole numbers of this step, to keep a million tweets in memory.
pub const FEATURE_STEP: f32 = 1.0 / 32.0;

/// These are one unit's hand-crafted features, in steps of [`FEATURE_STEP`].
pub type Features = [i8; FEATURE_COUNT];

/// A feature names one place in [`Features`].
#[derive(Clone, Copy, EnumCount, VariantNames)]
pub enum Feature {
    #[strum(serialize = "position")]
    Position,
    #[strum(serialize = "near negation")]
    NearNegation,
    #[strum(serialize = "capital")]
    Capitalised,
    #[strum(serialize = "stretched")]
    Stretched,
    #[strum(serialize = "happy face")]
    PositiveEmoticon,
    #[strum(serialize = "sad face")]
    NegativeEmoticon,
    #[strum(serialize = "SentiWordNet")]
    SentiWordNet,
    #[strum(serialize = "negation")]
    Negation,
    #[strum(serialize = "mark")]
    Punctuation,
    #[strum(serialize = "VADER good")]
    VaderPositive,
    #[strum(serialize = "VADER bad")]
    VaderNegative,
    #[strum(serialize = "Hu-Liu good")]
    HuLiuPositive,
    #[strum(serialize = "Hu-Liu bad")]
    HuLiuNegative,
    #[strum(serialize = "all-caps")]
    AllCaps,
    #[strum(serialize = "hashtag")]
    Hashtag,
}

impl Feature {
    /// The paper's features come first, and there are so many of them.
    pub const IN_PAPER: usize = Self::Punctuation as usize + 1;

    pub const NAMES: [&str; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();
}

/// A unit's features are worked out from these.
pub struct FeatureInputs<'a> {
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

impl FeatureInputs<'_> {
    pub fn features(&self) -> Features {
        let flag = f32::from;
        let polarity = self.polarity;
        // The inverse, so that a distant negation looks like none.
        let nearness = if self.from_negation == 0 { 0.0 } else { 1.0 / self.from_negation as f32 };
        let mut features = Features::default();
        for (feature, value) in [
            (Feature::Position, self.position as f32 * FEATURE_STEP),
            (Feature::NearNegation, nearness),
            (Feature::Capitalised, flag(self.spelling.capitalised)),
            (Feature::Stretched, flag(self.spelling.stretched)),
            (Feature::PositiveEmoticon, flag(self.is_emoticon && polarity.vader > 0.0)),
            (Feature::NegativeEmoticon, flag(self.is_emoticon && polarity.vader < 0.0)),
            (Feature::SentiWordNet, 2.0 * polarity.sentiwordnet),
            (Feature::Negation, flag(self.is_negation)),
            (Feature::Punctuation, flag(self.kind == TokenKind::Punctuation)),
            (Feature::VaderPositive, 2.0 * polarity.vader.max(0.0)),
            (Feature::VaderNegative, 2.0 * (-polarity.vader).max(0.0)),
            (Feature::HuLiuPositive, flag(polarity.hu_liu > 0.0)),
            (Feature::HuLiuNegative, flag(polarity.hu_liu < 0.0)),
            (Feature::AllCaps, flag(self.spelling.all_caps)),
            (Feature::Hashtag, flag(self.kind == TokenKind::Hashtag)),
        ] {
            features[feature as usize] = (value / FEATURE_STEP) as i8;
        }
        features
    }
}
