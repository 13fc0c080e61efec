//! Matches rows to tweets by a column of ids, and tells ids from row numbers that only look like them.

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::Request;
use super::matching::{Match, MatchedBy, fingerprint};
use super::pairing::Pairing;
use crate::corpus::TweetKey;
use crate::corpus::read::predictions::{IdColumn, IdKind, has_row_numbers_for_ids};
use crate::error::{Matching, Problem, Remedy};

/// Whether the numbers are `first`, the next, and so on.
fn counts_from(numbers: &[Option<usize>], first: usize) -> bool {
    numbers.iter().copied().eq((first..first + numbers.len()).map(Some))
}

/// A spreadsheet may write even a small number as `1E+01`.
fn whole_number(id: &str) -> Option<usize> {
    if !id.contains('+') {
        return id.parse().ok();
    }
    let number: f64 = id.parse().ok()?;
    (number.fract() == 0.0 && (0.0..1e6).contains(&number)).then_some(number as usize)
}

impl Request<'_> {
    /// The best match that any column of ids gives. A doubt about one counts only if none matches.
    pub fn match_by_id(&self) -> Result<Option<Match>> {
        let rank = |own: &Match| (!own.is_assumed, own.pairing.count());
        let mut best: Option<Match> = None;
        let mut doubt = None;
        for &id in &self.roles.ids {
            match self.match_by_column(id) {
                Ok(Some(own)) if own.pairing.count() > 0 => {
                    if best.as_ref().is_none_or(|best| rank(&own) > rank(best)) {
                        best = Some(own);
                    }
                }
                Ok(_) => {}
                Err(error) => doubt = doubt.or(Some(error)),
            }
            if best.as_ref().is_some_and(|best| !best.is_assumed && best.pairing.is_complete()) {
                break;
            }
        }
        // A bare count of rows must not hide that the file's real ids are in doubt, or for other tweets.
        let is_stand_in = |best: &Match| {
            let mut named = self.roles.ids.iter().filter(|id| id.kind == IdKind::Named).peekable();
            best.is_assumed
                && named.peek().is_some()
                && named.all(|id| Some(id.column) != best.column)
        };
        match (best.filter(|best| !is_stand_in(best)), doubt) {
            (None, Some(doubt)) => Err(doubt),
            (best, _) => Ok(best),
        }
    }

    fn match_by_column(&self, id: IdColumn) -> Result<Option<Match>> {
        let (file, data) = (self.file, self.data);
        let column = &file.columns[id.column];
        let ids: Vec<String> = file.rows().map(|row| column.id(row)).collect();
        if let Some(row) = ids.iter().position(String::is_empty) {
            if id.kind == IdKind::Unnamed {
                return Ok(None);
            }
            bail!("{}: this row has no id, and others have", file.place(row));
        }
        let by_id = |pairing: Pairing| Match::new(pairing, MatchedBy::Id, Some(id.column));
        // The dataset may have been imported with this very column, beside other ids.
        if self.options.count_from.is_none()
            && let Some(own) = data.column(&column.name)
            && data.rows().map(|tweet| own.get(tweet)).collect::<HashSet<_>>().len()
                == data.rows().len()
        {
            let pairing =
                self.unpaired().join(data, |tweet| own.get(tweet), |row| column.cell(row));
            if pairing.has_every_row() || pairing.has_every_tweet() {
                let is_assumed = id.kind == IdKind::Index && pairing.is_in_order();
                return Ok(Some(Match { is_assumed, ..by_id(pairing) }));
            }
        }
        let direct = by_id(self.pair_by_id(&ids));
        // One bad cell must not make ids of a column of row numbers.
        let numbers: Vec<Option<usize>> = ids.iter().map(|id| whole_number(id)).collect();
        if 2 * numbers.iter().flatten().count() > numbers.len() {
            return self.match_by_numbers(id, &numbers, direct);
        }
        Ok((id.kind == IdKind::Named || direct.pairing.has_most()).then_some(direct))
    }

    fn pair_by_id(&self, ids: &[String]) -> Pairing {
        let (file, data) = (self.file, self.data);
        let mut pairing = self.unpaired();
        if ids.iter().any(|id| id.parse::<TweetKey>().is_ok()) {
            pairing =
                pairing.join(data, |tweet| Some(data.key(tweet)), |row| ids[row].parse().ok());
        }
        // A dataset from an earlier version may have kept an id as `101.0`.
        let tweet_id = |tweet: usize| data.id(tweet).strip_suffix(".0").unwrap_or(data.id(tweet));
        let row_id = |row: usize| ids[row].as_str();
        // Rows that share an id are told apart by their topics or their texts, if the file has them.
        if data.rows().map(tweet_id).collect::<HashSet<_>>().len() < data.rows().len() {
            if let Some(topics) = data.column("topic") {
                for column in &file.columns {
                    let tweet_key = |tweet: usize| (tweet_id(tweet), topics.get(tweet));
                    pairing = pairing.join(data, tweet_key, |row| (row_id(row), column.cell(row)));
                }
            }
            for &at in &self.roles.texts {
                let tweet_key = |tweet: usize| (tweet_id(tweet), fingerprint(data.text(tweet)));
                let row_key = |row: usize| (row_id(row), fingerprint(file.columns[at].text(row)));
                pairing = pairing.join(data, tweet_key, row_key);
            }
        }
        pairing.join(data, tweet_id, row_id)
    }

    /// Whole numbers may be ids, or the dataset's rows counted from 0 or 1, or only the file's own
    /// rows. `direct` is the match that takes them for ids.
    fn match_by_numbers(
        &self,
        id: IdColumn,
        numbers: &[Option<usize>],
        direct: Match,
    ) -> Result<Option<Match>> {
        let tweets = self.data.rows().len();
        let are_made_up = has_row_numbers_for_ids(self.data);
        let by_row_number =
            |first: usize| self.match_by_row_number(id, numbers, first, are_made_up);
        if let Some(first) = self.options.count_from {
            return Ok(Some(Match { is_assumed: false, ..by_row_number(first) }));
        }
        let is_counter = counts_from(numbers, 0) || counts_from(numbers, 1);
        let is_fresh_index = id.kind != IdKind::Named && is_counter;
        if is_fresh_index
            && !are_made_up
            && direct.pairing.has_every_row()
            && !direct.pairing.is_in_order()
        {
            bail!(self.doubt_about_index(id));
        }
        if direct.pairing.is_complete() {
            return Ok(Some(Match { is_assumed: is_fresh_index, ..direct }));
        }
        if let Some(whole) =
            [0, 1].map(by_row_number).into_iter().find(|own| own.pairing.is_complete())
        {
            return Ok(Some(whole));
        }
        if id.kind == IdKind::Unnamed {
            let are_long = numbers.iter().flatten().all(|&number| number > 1_000_000);
            return Ok((are_long && direct.pairing.has_most()).then_some(direct));
        }
        // An index with a row for each tweet that fits neither ids nor rows is from some larger table.
        if id.kind == IdKind::Index && numbers.len() == tweets {
            return Ok(None);
        }
        let has_stray_zero =
            numbers.contains(&Some(0)) && self.data.rows().all(|tweet| self.data.id(tweet) != "0");
        let count_from_one =
            self.data.rows().all(|tweet| self.data.id(tweet).parse() == Ok(tweet + 1));
        if are_made_up || count_from_one && (has_stray_zero || id.kind == IdKind::Index) {
            let [from_zero, from_one] = [0, 1].map(by_row_number);
            if !from_zero.pairing.has_most() && !from_one.pairing.has_most() {
                return Ok(None);
            }
            if has_stray_zero {
                return Ok(Some(from_zero));
            }
            // Only a count from 1 reaches the number of the last row.
            if count_from_one && numbers.iter().flatten().max() == Some(&tweets)
                || counts_from(numbers, 1) && direct.pairing.has_every_tweet()
            {
                return Ok(Some(direct));
            }
            bail!(self.doubt_about_first_row(id));
        }
        // A count of rows meets some of any small ids by accident.
        let is_count = id.kind == IdKind::Index || has_stray_zero && is_counter;
        if is_count && !direct.pairing.has_every_row() && !direct.pairing.has_every_tweet() {
            let may_count_rows = has_stray_zero || numbers.len() < tweets;
            return match may_count_rows && by_row_number(0).pairing.has_every_row() {
                true => Err(self.doubt_about_first_row(id).into()),
                false => Ok(None),
            };
        }
        Ok(Some(Match { is_assumed: is_fresh_index, ..direct }))
    }

    fn match_by_row_number(
        &self,
        id: IdColumn,
        numbers: &[Option<usize>],
        first: usize,
        are_made_up: bool,
    ) -> Match {
        let data = self.data;
        let number = |row: usize| numbers[row]?.checked_sub(first);
        let mut pairing = self.unpaired().join(data, Some, number);
        // Ids that were made up count the rows of the imported file, of which this may be a part.
        if are_made_up {
            let place = |tweet: usize| data.id(tweet).parse::<usize>().ok()?.checked_sub(1);
            let in_file = self.unpaired().join(data, place, number);
            if in_file.count() >= pairing.count() {
                pairing = in_file;
            }
        }
        let by_row_number = Match::new(pairing, MatchedBy::RowNumber, Some(id.column));
        Match { count_from: Some(first), is_assumed: true, ..by_row_number }
    }

    fn doubt_about_first_row(&self, id: IdColumn) -> Problem {
        let cause = format!(
            "{} of {} may number some rows of {} from 0, as pandas does, or from 1",
            self.file.describe(id.column),
            self.file.path.display(),
            self.name
        );
        Problem::new(cause, Remedy::ChooseMatching([0, 1].map(Matching::CountFrom).into()))
    }

    fn doubt_about_index(&self, id: IdColumn) -> Problem {
        let cause = format!(
            "{} of {} may be the ids of {}, which has them in another order, or only the file's own row numbers",
            self.file.describe(id.column),
            self.file.path.display(),
            self.name
        );
        let by_id = Matching::ById { column: id.column, heading: self.file.heading(id.column) };
        Problem::new(cause, Remedy::ChooseMatching(vec![by_id, Matching::ByOrder]))
    }
}
