//! Matches the rows of a file of predictions to tweets: by id, else by text, else by order.

use anyhow::{Result, bail};
use serde::Serialize;

use super::Request;
use super::pairing::Pairing;
use crate::base::display::counted;
use crate::corpus::read::predictions::IdKind;
use crate::corpus::{Fingerprint, unescaped};
use crate::error::{Matching, Problem, Remedy};

/// What paired the rows of a file with a dataset's tweets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchedBy {
    Id,
    /// A column has the numbers of the dataset's rows, and not their ids.
    RowNumber,
    Text,
    Order,
}

/// A pairing of rows with tweets, and how it was made.
pub struct Match {
    pub pairing: Pairing,
    pub by: MatchedBy,
    pub column: Option<usize>,
    /// The number of the first row, in a match by row number.
    pub count_from: Option<usize>,
    /// Whether it assumes an order that neither the file nor the user has confirmed.
    pub is_assumed: bool,
}

impl Match {
    pub fn new(pairing: Pairing, by: MatchedBy, column: Option<usize>) -> Self {
        Self { pairing, by, column, count_from: None, is_assumed: false }
    }
}

impl Request<'_> {
    pub fn match_rows(&self) -> Result<Match> {
        if self.options.is_in_order {
            return self.match_by_order();
        }
        let by_id = self.match_by_id();
        let Some((column, by_text)) = self.pair_by_text() else {
            return match by_id? {
                Some(by_id) => Ok(by_id),
                None => self.assume_order(),
            };
        };
        // A few texts may differ in their escapes, but most do once the rows are out of step.
        let is_borne_out =
            |pairing: &Pairing| 5 * self.same_texts(pairing, column) >= 4 * by_text.count();
        if let Ok(Some(by_id)) = by_id
            && is_borne_out(&by_id.pairing)
            && by_id.pairing.count() >= by_text.count()
        {
            return Ok(Match { is_assumed: false, ..by_id });
        }
        if !by_text.is_complete()
            && let Ok(by_order) = self.match_by_order()
            && self.same_texts(&by_order.pairing, column) >= by_text.count()
            && 5 * by_text.count() >= 4 * self.data.rows().len()
        {
            return Ok(by_order);
        }
        Ok(Match::new(by_text, MatchedBy::Text, Some(column)))
    }

    /// The column that has most of the tweets' texts, if any has, and the pairs that it gives.
    fn pair_by_text(&self) -> Option<(usize, Pairing)> {
        let data = self.data;
        let pair = |&at: &usize| {
            let column = &self.file.columns[at];
            let tweet = |tweet: usize| data.text(tweet).trim();
            let text = |row: usize| column.text(row).trim();
            // Fingerprints come last, since they also make one text of a tweet and its near copies.
            let pairing = self
                .unpaired()
                .join(data, tweet, text)
                .join(data, |own| tweet(own).into(), |row| unescaped(text(row)))
                .join(data, |own| fingerprint(tweet(own)), |row| fingerprint(text(row)));
            (at, pairing)
        };
        let found = self.roles.texts.iter().rev().map(pair).filter(|(_, own)| own.has_most());
        found.max_by_key(|(_, pairing)| pairing.count())
    }

    /// How many pairs have the same text in the dataset and in the file.
    fn same_texts(&self, pairing: &Pairing, column: usize) -> usize {
        let is_same = |&(tweet, row): &(usize, usize)| self.is_same_text(tweet, row, column);
        pairing.pairs().filter(is_same).count()
    }

    fn is_same_text(&self, tweet: usize, row: usize, column: usize) -> bool {
        let texts = [self.data.text(tweet), self.file.columns[column].text(row)];
        texts[0] == texts[1] || fingerprint(texts[0]) == fingerprint(texts[1])
    }

    /// The match by order, unless the file's own ids or texts speak against it.
    fn assume_order(&self) -> Result<Match> {
        let (file, name) = (self.file, self.name);
        let objection =
            |cause: String| Problem::new(cause, Remedy::ChooseMatching(vec![Matching::ByOrder]));
        if let Some(id) = self.roles.ids.iter().find(|id| id.kind == IdKind::Named) {
            bail!(objection(format!(
                "{} has none of the ids of {name} in {}, so it may be for another dataset",
                file.path.display(),
                file.describe(id.column)
            )));
        }
        let by_order = self.match_by_order()?;
        if let Some(&column) = self.roles.texts.first().filter(|_| self.roles.is_text_named)
            && let Some(row) = file.rows().find(|&row| !self.is_same_text(row, row, column))
        {
            let place = file.place(row);
            bail!(objection(format!(
                "{place}: this is not the text of row {} of {name}, and most of the file's texts are not in it",
                row + 1
            )));
        }
        Ok(Match { is_assumed: true, ..by_order })
    }

    fn match_by_order(&self) -> Result<Match> {
        let file = self.file;
        let found = file.rows().len();
        let wanted = self.data.rows().len();
        if found == wanted {
            return Ok(Match::new(Pairing::in_order(found), MatchedBy::Order, None));
        }
        let which = if let Some(line) = file.lines.get(wanted) {
            format!("those from line {line} on are surplus")
        } else if let Some(line) = file.blank_line {
            format!("line {line} is blank")
        } else {
            format!("the last {} would have none", counted(wanted - found, "tweet"))
        };
        let remedy = match file.lines[0] {
            1 if found == wanted + 1 => Some(Remedy::SetHeader(true)),
            2 if found + 1 == wanted => Some(Remedy::SetHeader(false)),
            _ => None,
        };
        let cause = format!(
            "{} has {}, and {} has {}: {which}. Mend the file, or put each tweet's id before its label",
            file.path.display(),
            counted(found, "prediction"),
            self.name,
            counted(wanted, "tweet")
        );
        bail!(Problem { cause, remedy });
    }

    pub fn unpaired(&self) -> Pairing {
        Pairing::empty(self.data.rows().len(), self.file.rows().len())
    }
}

pub fn fingerprint(text: &str) -> Fingerprint {
    Fingerprint::of(&unescaped(text))
}
