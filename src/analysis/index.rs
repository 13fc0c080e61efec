//! Where each word, expression, sense and trait comes in a dataset.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::row_set::RowSet;

/// The kinds of thing that the index can look up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Facet {
    /// A word's lemma, a face or a hashtag.
    Word,
    /// A word as typed or in its standard spelling, where that is not its lemma.
    Form,
    Mwe,
    /// A WordNet sense key, or an AdaGram sense as `word#2`.
    Sense,
    /// The name of a [`super::TextAttribute`].
    TextAttribute,
}

/// One thing that the index can look up, such as a word or a sense.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term(pub Facet, pub String);

impl Term {
    pub fn new(facet: Facet, name: &str) -> Self {
        Self(facet, name.into())
    }
}

/// Where a term is in a dataset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub row: usize,
    pub bytes: Range<usize>,
}

/// One term's occurrences, each as three variable-length numbers: rows since the last, start, length.
#[derive(Default, Serialize, Deserialize)]
struct Postings {
    packed: ByteBuf,
    tweets: usize,
    last_row: usize,
}

/// An inverted index from each term to the tweets that have it.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    rows: usize,
    terms: BTreeMap<Term, Postings>,
}

/// Gathers the terms of one tweet after another into an [`Index`].
#[derive(Default)]
pub struct IndexBuilder {
    rows: usize,
    terms: HashMap<Term, Postings>,
}

impl IndexBuilder {
    /// Adds the next row: each of its terms, and the bytes that it covers.
    pub fn add_row(&mut self, terms: Vec<(Term, Range<usize>)>) -> Result<()> {
        for (term, bytes) in terms {
            let postings = self.terms.entry(term).or_default();
            let step = self.rows - std::mem::replace(&mut postings.last_row, self.rows);
            postings.tweets += usize::from(step > 0 || postings.packed.is_empty());
            // Doubling would leave a third of a large index empty.
            if postings.packed.capacity() - postings.packed.len() < 16 {
                let more = 16 + postings.packed.len() / 8;
                postings.packed.reserve_exact(more);
            }
            postcard::to_io(&(step, bytes.start, bytes.len()), &mut *postings.packed)?;
        }
        self.rows += 1;
        Ok(())
    }

    pub fn finish(self) -> Index {
        Index { rows: self.rows, terms: self.terms.into_iter().collect() }
    }
}

impl Index {
    pub fn row_count(&self) -> usize {
        self.rows
    }

    /// In order of row.
    pub fn occurrences(&self, term: &Term) -> impl Iterator<Item = Occurrence> + use<'_> {
        let mut packed = self.terms.get(term).map_or(&[][..], |postings| &postings.packed);
        let mut row = 0;
        std::iter::from_fn(move || {
            let (step, start, length): (usize, usize, usize);
            ((step, start, length), packed) = postcard::take_from_bytes(packed).ok()?;
            row += step;
            Some(Occurrence { row, bytes: start..start + length })
        })
    }

    /// The rows that have any of the terms.
    pub fn rows_with<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> RowSet {
        let occurrences = terms.into_iter().flat_map(|term| self.occurrences(term));
        RowSet::of(self.rows, occurrences.map(|occurrence| occurrence.row))
    }

    pub fn tweets_with(&self, term: &Term) -> usize {
        self.terms.get(term).map_or(0, |postings| postings.tweets)
    }

    /// A facet's terms that start with `opening`, in order, each with its number of tweets.
    pub fn terms(&self, facet: Facet, opening: &str) -> impl Iterator<Item = (&Term, usize)> {
        let from = self.terms.range(Term::new(facet, opening)..);
        from.take_while(move |(term, _)| term.0 == facet && term.1.starts_with(opening))
            .map(|(term, postings)| (term, postings.tweets))
    }
}
