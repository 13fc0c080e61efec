//! Repeated texts within a dataset, and texts that two datasets share.

use foldhash::HashMap;
use rayon::prelude::*;

use super::row_set::RowSet;
use crate::corpus::fingerprint::CopyIndex;
use crate::corpus::{Dataset, Fingerprint, Label};

/// A dataset's texts, as copies of a tweet are recognised.
pub struct Copies {
    index: CopyIndex,
    /// For each row, the fingerprint of its text's fullest copy.
    originals: Vec<Fingerprint>,
}

impl Copies {
    pub fn of(dataset: &Dataset) -> Self {
        let index = CopyIndex::of(dataset.rows().map(|row| dataset.text(row)));
        Self { originals: index.originals(), index }
    }

    /// How many different texts some rows have.
    pub fn distinct(&self, rows: &RowSet) -> usize {
        rows.iter().map(|row| self.originals[row]).collect::<foldhash::HashSet<_>>().len()
    }

    /// Every row whose text another has too.
    pub fn duplicates(&self) -> RowSet {
        let groups = self.index.groups();
        let mut sizes: HashMap<Fingerprint, usize> = HashMap::default();
        for &group in &groups {
            *sizes.entry(group).or_default() += 1;
        }
        RowSet::all(groups.len()).filtered(|row| sizes[&groups[row]] > 1)
    }

    /// Every row of a text that has more than one label.
    pub fn conflicts(&self, gold: &[Option<Label>]) -> RowSet {
        let mut labels: HashMap<Fingerprint, (Label, bool)> = HashMap::default();
        for (&original, &label) in self.originals.iter().zip(gold) {
            if let Some(label) = label {
                let (first, differs) = labels.entry(original).or_insert((label, false));
                *differs |= *first != label;
            }
        }
        let differs = |row: usize| labels.get(&self.originals[row]).is_some_and(|found| found.1);
        RowSet::all(self.originals.len()).filtered(differs)
    }

    /// The rows whose text is also in another dataset, each with a row that has it there.
    pub fn shared_with(
        &self,
        other: &Self,
    ) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
        let keys = self.index.keys().par_iter();
        let pairs = keys.filter_map(|(key, row)| Some((*row, other.index.find(key)?)));
        pairs.collect::<Vec<_>>().into_iter()
    }
}

/// Every row whose id another has too.
pub fn repeated_ids(dataset: &Dataset) -> RowSet {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    dataset.rows().for_each(|row| *counts.entry(dataset.id(row)).or_default() += 1);
    RowSet::of(dataset.rows().len(), dataset.rows().filter(|&row| counts[dataset.id(row)] > 1))
}
