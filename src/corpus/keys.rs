//! The key by which a tweet is known everywhere.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A tweet's identity: a hash of its source id, its text and which repeat of that pair it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TweetKey(pub(crate) u64);

impl TweetKey {
    /// What is said of this is said of every tweet.
    pub const EVERY: Self = Self(0);
}

impl fmt::Display for TweetKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "k{:016x}", self.0)
    }
}

/// A text is no [`TweetKey`]. This is cheap to make, since every id of a file may be tried as one.
#[derive(Debug, thiserror::Error)]
#[error("a key is k and then up to 16 hexadecimal digits")]
pub struct NotAKey;

impl FromStr for TweetKey {
    type Err = NotAKey;

    fn from_str(key: &str) -> Result<Self, NotAKey> {
        let hex = key.strip_prefix('k').ok_or(NotAKey)?;
        u64::from_str_radix(hex, 16).map(Self).map_err(|_| NotAKey)
    }
}

impl TryFrom<String> for TweetKey {
    type Error = NotAKey;

    fn try_from(key: String) -> Result<Self, NotAKey> {
        key.parse()
    }
}

impl From<TweetKey> for String {
    fn from(key: TweetKey) -> Self {
        key.to_string()
    }
}
