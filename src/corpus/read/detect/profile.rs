//! What a cell or a column looks like.

use foldhash::HashSet;

use crate::corpus::labels::{canonical, polarity};

pub fn is_polarity(cell: &str) -> bool {
    cell.len() < 40 && polarity(&canonical(cell)).is_some()
}

pub fn is_word(cell: &str) -> bool {
    !cell.trim().contains(' ')
}

pub fn is_id(cell: &str) -> bool {
    is_word(cell) && cell.contains(|c: char| c.is_ascii_digit())
}

pub fn is_number(cell: &str) -> bool {
    is_id(cell) && cell.trim().replace(',', ".").parse::<f64>().is_ok()
}

pub fn is_twitters_id(cell: &str) -> bool {
    cell.len() >= 15 && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// What one column holds, in the rows that were looked at.
pub struct Profile<'r>(pub Vec<&'r str>);

impl<'r> Profile<'r> {
    pub fn of(rows: &'r [Vec<String>], column: usize) -> Self {
        Self(
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.trim())
                .filter(|cell| !cell.is_empty())
                .collect(),
        )
    }

    pub fn is_mostly(&self, test: fn(&str) -> bool) -> bool {
        5 * self.0.iter().filter(|cell| test(cell)).count() >= 4 * self.0.len().max(1)
    }

    pub fn distinct(&self) -> usize {
        self.0.iter().collect::<HashSet<_>>().len()
    }

    /// The mean number of words, of which a date has few.
    pub fn words(&self) -> f32 {
        let is_prose = |word: &&str| !word.contains(|c: char| c.is_ascii_digit());
        self.0.iter().map(|cell| cell.split_whitespace().filter(is_prose).count()).sum::<usize>()
            as f32
            / self.0.len().max(1) as f32
    }

    pub fn is_short(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|cell| cell.split_whitespace().count() <= 4)
    }

    pub fn is_categorical(&self) -> bool {
        self.is_short() && 2 * self.distinct() <= self.0.len()
    }

    pub fn is_unique(&self) -> bool {
        self.is_mostly(is_id) && 10 * self.distinct() >= 9 * self.0.len()
    }
}
