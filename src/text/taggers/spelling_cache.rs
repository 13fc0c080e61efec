//! Remembers what each typed token may stand for, since working that out takes a hundred times
//! longer than all else that is done with it.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use compact_str::CompactString;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::math::kernel::prefetch;
use crate::text::doc::{Spelling, SpellingRef};
use crate::text::tokens::TokenKind;

/// The first so many tokens are kept for good, which lets every thread borrow them without a lock
/// or a count. They are nearly all the common ones; any other is worked out each time.
const SLOTS: usize = 1 << 17;
const PROBES: usize = 8;

/// These are a token's spellings, best first, each with its score out of context.
pub type RankedSpellings = SmallVec<[(Spelling, f32); 1]>;

/// These are a token's ranked spellings, borrowed from the cache if it had room for them.
pub struct SpellingChoices(Cow<'static, [(Spelling, f32)]>);

struct Cached {
    typed: CompactString,
    ranked: RankedSpellings,
}

/// A slot holds the hash of a token, and its spellings.
type Slot = OnceLock<(u64, &'static Cached)>;

/// The cache maps typed tokens to their ranked spellings. All threads share it.
#[derive(Default)]
pub struct SpellingCache(OnceLock<Box<[Slot]>>);

impl SpellingCache {
    fn slots(&self, hash: u64) -> &[Slot] {
        let all = self.0.get_or_init(|| (0..SLOTS + PROBES).map(|_| Slot::new()).collect());
        &all[hash as usize % SLOTS..][..PROBES]
    }

    /// Says that a token will soon be recalled.
    pub fn prefetch(&self, typed: &str) {
        prefetch(&self.slots(xxh3_64(typed.as_bytes()))[0]);
    }

    pub fn get_or_rank(
        &self,
        typed: &str,
        kind: TokenKind,
        rank: impl Fn(&str) -> RankedSpellings,
    ) -> SpellingChoices {
        let uncached = |typed: &str| SpellingChoices(rank(typed).into_vec().into());
        // No token is spelled like these stand-ins, and a token's text settles its kind,
        // save for the few emoticons that are words when they touch one.
        let typed = match kind {
            TokenKind::Link => "<link>",
            TokenKind::Mention => "<user>",
            TokenKind::Emoticon if typed.starts_with(char::is_alphanumeric) => {
                return uncached(typed);
            }
            _ if typed.len() > size_of::<CompactString>() => return uncached(typed),
            _ => typed,
        };
        let hash = xxh3_64(typed.as_bytes());
        let insert =
            || (hash, &*Box::leak(Box::new(Cached { typed: typed.into(), ranked: rank(typed) })));
        for slot in self.slots(hash) {
            let &(its_hash, cached) = slot.get_or_init(insert);
            if its_hash == hash {
                prefetch(cached);
                if cached.typed == typed {
                    return SpellingChoices(cached.ranked[..].into());
                }
            }
        }
        uncached(typed)
    }
}

impl SpellingChoices {
    pub fn choose(&self, place: usize) -> SpellingRef {
        match &self.0 {
            Cow::Borrowed(kept) => SpellingRef::Cached(&kept[place].0),
            Cow::Owned(own) => own[place].0.clone().into(),
        }
    }
}

impl Deref for SpellingChoices {
    type Target = [(Spelling, f32)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::{Lexicon, LexiconFiles};

    #[test]
    fn a_full_memo_still_gives_each_token_its_own_spelling() {
        let (cache, kind) = (SpellingCache::default(), TokenKind::Number);
        let lexicon = Lexicon::open(LexiconFiles::built_in().unwrap()).unwrap();
        let rank = |typed: &str| [(Spelling::new(&lexicon, typed, kind, ""), 0.0)].into();
        let mut kept = 0;
        for typed in (0..SLOTS + 5000).chain(0..100).map(|number| number.to_string()) {
            let chosen = cache.get_or_rank(&typed, kind, rank).choose(0);
            assert_eq!(chosen.normalized, typed);
            kept += usize::from(matches!(chosen, SpellingRef::Cached(_)));
        }
        assert!((SLOTS * 89 / 100..SLOTS + 200).contains(&kept), "{kept}");
    }
}
