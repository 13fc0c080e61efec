//! The Matrix screen's state.

use super::app::App;
use super::cursor::Cursor;
use super::keymap::Move;
use crate::analysis::Gold;
use crate::analysis::query::{both, for_cell};
use crate::corpus::{Label, LabelSet};

/// Each cursor has a place for every label, and then one for the whole row or column.
#[derive(Default)]
pub struct Matrix {
    pub gold: Cursor,
    pub predicted: Cursor,
    pub shows_percentages: bool,
}

/// The label at a cursor's place; none stands for all of them.
pub fn label_at(place: usize, labels: &LabelSet) -> Option<Label> {
    labels.labels().nth(place)
}

impl App {
    pub fn move_in_matrix(&mut self, movement: Move) {
        let places =
            self.snapshot.as_ref().map_or(0, |snapshot| snapshot.eval.labels().count() + 1);
        match movement {
            Move::Left => self.matrix.predicted.step(Move::Up, places),
            Move::Right => self.matrix.predicted.step(Move::Down, places),
            _ => self.matrix.gold.step(movement, places),
        }
    }

    pub fn drill_down(&mut self) {
        let Some(labels) = self.snapshot.as_ref().map(|snapshot| snapshot.eval.labels()) else {
            return;
        };
        let [gold, predicted] =
            [&self.matrix.gold, &self.matrix.predicted].map(|cursor| label_at(cursor.at, labels));
        let filter = self.snapshot.as_ref().map_or("", |snapshot| &snapshot.filter);
        self.list_tweets(both(filter, &for_cell(gold, predicted, labels)));
    }

    pub fn switch_gold(&mut self) {
        self.gold = if self.gold == Gold::Original { Gold::Corrected } else { Gold::Original };
        self.tell(format!("The filter and the findings now use the {} gold.", self.gold.name()));
        self.refilter();
    }
}
