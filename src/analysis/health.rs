//! Repeated texts within a dataset, and texts that two datasets share.

use foldhash::HashMap;
use rayon::prelude::*;

use super::row_set::RowSet;
use crate::corpus::{Dataset, Fingerprint, Label};

/// A dataset's texts, as copies of a tweet are recognised.
pub struct Copies {
    prints: Vec<Fingerprint>,
    /// The first row with each text, and how many have it.
    firsts: HashMap<Fingerprint, (usize, usize)>,
}

impl Copies {
    pub fn of(dataset: &Dataset) -> Self {
        let prints: Vec<Fingerprint> =
            dataset.rows().into_par_iter().map(|row| Fingerprint::of(dataset.text(row))).collect();
        let mut firsts = HashMap::with_capacity_and_hasher(prints.len(), Default::default());
        prints
            .iter()
            .enumerate()
            .for_each(|(row, &print)| firsts.entry(print).or_insert((row, 0)).1 += 1);
        Self { prints, firsts }
    }

    fn rows_where(&self, wanted: impl Fn(usize, &Fingerprint) -> bool) -> RowSet {
        let rows = self.prints.iter().enumerate().filter(|(row, print)| wanted(*row, print));
        RowSet::of(self.prints.len(), rows.map(|(row, _)| row))
    }

    /// How many different texts some rows have.
    pub fn distinct(&self, rows: &RowSet) -> usize {
        rows.iter().map(|row| self.prints[row]).collect::<foldhash::HashSet<_>>().len()
    }

    /// Every row whose text another has too.
    pub fn duplicates(&self) -> RowSet {
        self.rows_where(|_, print| self.firsts[print].1 > 1)
    }

    /// Every row of a text that has more than one label.
    pub fn conflicts(&self, gold: &[Option<Label>]) -> RowSet {
        let mut labels: HashMap<Fingerprint, (Label, bool)> = HashMap::default();
        for (print, label) in
            self.duplicates().iter().filter_map(|row| Some((self.prints[row], gold[row]?)))
        {
            let (first, differs) = labels.entry(print).or_insert((label, false));
            *differs |= *first != label;
        }
        self.rows_where(|_, print| labels.get(print).is_some_and(|found| found.1))
    }

    /// The rows whose text is also in another dataset, each with its first row there.
    pub fn shared_with<'c>(
        &'c self,
        other: &'c Self,
    ) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.prints
            .iter()
            .enumerate()
            .filter_map(|(row, print)| Some((row, other.firsts.get(print)?.0)))
    }
}

/// Every row whose id another has too.
pub fn repeated_ids(dataset: &Dataset) -> RowSet {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    dataset.rows().for_each(|row| *counts.entry(dataset.id(row)).or_default() += 1);
    RowSet::of(dataset.rows().len(), dataset.rows().filter(|&row| counts[dataset.id(row)] > 1))
}
