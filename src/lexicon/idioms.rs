//! The table of expressions, with their kinds and meanings.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// An expression belongs to one of these linguistic classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum MweKind {
    Idiom,
    #[strum(serialize = "phrasal verb")]
    PhrasalVerb,
    #[strum(serialize = "light verb")]
    LightVerb,
    Compound,
    Name,
    #[strum(serialize = "fixed phrase")]
    FixedPhrase,
}

impl MweKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// This is what the table says of one expression.
pub struct Idiom {
    pub kind: MweKind,
    pub gloss: &'static str,
}

/// This maps each expression's dictionary form, with `_` between its words, to its entry.
pub type Idioms = HashMap<String, Idiom>;

/// Each row is a phrase and its gloss. A heading names the kind of the rows below it.
pub fn parse(table: &'static str) -> Idioms {
    let mut idioms = Idioms::default();
    let mut kind = MweKind::Idiom;
    for line in table.lines() {
        if let Some((phrase, gloss)) = line.split_once('\t') {
            idioms.insert(phrase.replace(' ', "_"), Idiom { kind, gloss });
        } else if let Some(heading) = line.strip_prefix("## ") {
            kind = heading.parse().unwrap_or(kind);
        }
    }
    idioms
}
