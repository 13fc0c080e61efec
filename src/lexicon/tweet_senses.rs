//! Where tweets use words differently from WordNet's tagged texts, which are from 1961.

use foldhash::HashSet;

use super::wordnet::WordNet;

/// This table adjusts WordNet's sense counts for tweets.
pub struct TweetSenses {
    /// The lemma and synset of each sense that tweets often mean, and WordNet's texts seldom do.
    pub usual: HashSet<(&'static str, u32)>,
    /// The lemmas whose usual sense in tweets is newer than WordNet.
    pub newer_than_wordnet: HashSet<&'static str>,
}

impl TweetSenses {
    /// Each row is a sense key, a lemma or a comment.
    pub(super) fn parse(table: &'static str, wordnet: &WordNet) -> Self {
        let senses = table.lines().filter_map(|key| wordnet.by_key(key));
        Self {
            usual: senses.map(|(lemma, sense)| (lemma, sense.synset)).collect(),
            newer_than_wordnet: table.lines().filter(|line| !line.contains(['%', '#'])).collect(),
        }
    }
}
