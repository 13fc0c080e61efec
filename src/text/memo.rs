//! Remembers what each typed token may stand for, since working that out takes a hundred times
//! longer than all else that is done with it.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use compact_str::CompactString;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::spelling::Spelling;
use super::tokens::TokenKind;
use crate::base::math::kernel::prefetch;

/// The first so many tokens are kept for good, which lets every thread borrow them without a lock
/// or a count. They are nearly all the common ones; any other is worked out each time.
const SLOTS: usize = 1 << 17;
const PROBES: usize = 8;

/// A token's spellings, best first, each with its score out of context.
pub type Ranked = SmallVec<[(Spelling, f32); 1]>;

pub struct Choices(Cow<'static, [(Spelling, f32)]>);

pub enum Chosen {
    Kept(&'static Spelling),
    Own(Box<Spelling>),
}

struct Known {
    typed: CompactString,
    ranked: Ranked,
}

/// With the hash of its token.
type Slot = OnceLock<(u64, &'static Known)>;

#[derive(Default)]
pub struct Memo(OnceLock<Box<[Slot]>>);

impl Memo {
    fn slots(&self, hash: u64) -> &[Slot] {
        let all = self.0.get_or_init(|| (0..SLOTS + PROBES).map(|_| Slot::new()).collect());
        &all[hash as usize % SLOTS..][..PROBES]
    }

    /// Says that a token will soon be recalled.
    pub fn prefetch(&self, typed: &str) {
        prefetch(&self.slots(xxh3_64(typed.as_bytes()))[0]);
    }

    pub fn recall(&self, typed: &str, kind: TokenKind, rank: impl Fn(&str) -> Ranked) -> Choices {
        let unkept = |typed: &str| Choices(rank(typed).into_vec().into());
        // No token is spelled like these stand-ins, and a token's text settles its kind,
        // save for the few emoticons that are words when they touch one.
        let typed = match kind {
            TokenKind::Link => "<link>",
            TokenKind::Mention => "<user>",
            TokenKind::Emoticon if typed.starts_with(char::is_alphanumeric) => {
                return unkept(typed);
            }
            _ if typed.len() > size_of::<CompactString>() => return unkept(typed),
            _ => typed,
        };
        let hash = xxh3_64(typed.as_bytes());
        let keep =
            || (hash, &*Box::leak(Box::new(Known { typed: typed.into(), ranked: rank(typed) })));
        for slot in self.slots(hash) {
            let &(its_hash, known) = slot.get_or_init(keep);
            if its_hash == hash {
                prefetch(known);
                if known.typed == typed {
                    return Choices(known.ranked[..].into());
                }
            }
        }
        unkept(typed)
    }
}

impl Choices {
    pub fn choose(&self, place: usize) -> Chosen {
        match &self.0 {
            Cow::Borrowed(kept) => Chosen::Kept(&kept[place].0),
            Cow::Owned(own) => own[place].0.clone().into(),
        }
    }
}

impl Deref for Choices {
    type Target = [(Spelling, f32)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl From<Spelling> for Chosen {
    fn from(spelling: Spelling) -> Self {
        Self::Own(spelling.into())
    }
}

impl Deref for Chosen {
    type Target = Spelling;

    #[inline(always)]
    fn deref(&self) -> &Spelling {
        match self {
            Self::Kept(spelling) => spelling,
            Self::Own(spelling) => spelling,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_memo_still_gives_each_token_its_own_spelling() {
        let (memo, kind) = (Memo::default(), TokenKind::Number);
        let rank = |typed: &str| [(Spelling::new(typed, kind, ""), 0.0)].into();
        let mut kept = 0;
        for typed in (0..SLOTS + 5000).chain(0..100).map(|number| number.to_string()) {
            let chosen = memo.recall(&typed, kind, rank).choose(0);
            assert_eq!(chosen.normalized, typed);
            kept += usize::from(matches!(chosen, Chosen::Kept(_)));
        }
        assert!((SLOTS * 89 / 100..SLOTS + 200).contains(&kept), "{kept}");
    }
}
