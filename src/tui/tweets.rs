//! The Tweets screen's state: the list and its order.

use super::app::App;
use super::cursor::Cursor;
use super::keymap::Move;
use super::menus::{Choice, item};
use super::reading::Analysis;
use super::why::WhyView;
use crate::analysis::{COLUMNS, Order};

#[derive(Default)]
pub struct Tweets {
    /// The dataset's rows in the list.
    pub rows: Vec<usize>,
    pub order: Order,
    pub cursor: Cursor,
    pub analysis: Option<Analysis>,
    /// The place of the chosen word or expression among the tweet's phrases.
    pub phrase: Option<usize>,
    /// While presenting: whether its answer has been revealed.
    pub is_expanded: bool,
    pub why: Option<WhyView>,
}

impl Tweets {
    pub fn row(&self) -> Option<usize> {
        self.rows.get(self.cursor.at).copied()
    }

    /// The analysis, if it is of the selected tweet.
    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref().filter(|analysis| Some(analysis.row) == self.row())
    }

    /// The cursor stays with its tweet if that is still listed.
    pub fn replace_rows(&mut self, rows: Vec<usize>) {
        self.cursor.at =
            self.row().and_then(|row| rows.iter().position(|&other| other == row)).unwrap_or(0);
        self.rows = rows;
    }
}

impl App {
    pub fn move_in_tweets(&mut self, movement: Move) {
        let (row, tweets) = (self.tweets.row().unwrap_or(0), &mut self.tweets);
        let movement = match (&mut tweets.why, movement) {
            (Some(_), Move::Left) => Move::Up,
            (Some(_), Move::Right) => Move::Down,
            (Some(why), _) => {
                return why.cursor.step(movement, why.nearest(row).map_or(0, <[_]>::len) + 1);
            }
            (None, Move::Left | Move::Right) => return self.step_through_phrases(movement),
            (None, _) => movement,
        };
        tweets.is_expanded &= !self.is_presenting;
        tweets.cursor.step(movement, tweets.rows.len());
        self.explain();
    }

    pub fn select_tweet(&mut self, place: usize) {
        self.tweets.cursor.at = place.min(self.tweets.rows.len().saturating_sub(1));
        self.explain();
    }

    /// Goes back to the list, and says whether there was anything to close.
    pub fn close_tweet(&mut self) -> bool {
        let tweets = &mut self.tweets;
        tweets.why.take().is_some()
            || std::mem::take(&mut tweets.is_expanded) | tweets.phrase.take().is_some()
    }

    pub fn pick_order(&mut self) {
        const MEANINGS: [&str; COLUMNS.len()] = [
            "as in the file",
            "the gold label",
            "the prediction",
            "confidence",
            "the tweet",
            "words",
            "",
            "",
        ];
        let own = self.eval.iter().flat_map(|eval| eval.dataset.data.column_names());
        let columns =
            COLUMNS.into_iter().zip(MEANINGS).chain(own.map(|name| (name, "an imported column")));
        let current = self.tweets.order.column.clone();
        let items = columns.map(|(name, meaning)| {
            item(
                name,
                if name == current { "reverse the order" } else { meaning },
                Choice::Order(name.into()),
            )
        });
        self.offer("Sort the tweets by", items.collect(), &current);
    }

    /// Choosing the same column again reverses the order. The surest come first.
    pub fn sort_tweets(&mut self, column: String) {
        let old = &self.tweets.order;
        let is_reversed = if old.column == column {
            !old.is_reversed
        } else {
            matches!(&*column, "conf" | "edited")
        };
        self.tweets = Tweets { order: Order { column, is_reversed }, ..Tweets::default() };
        self.refilter();
    }
}
