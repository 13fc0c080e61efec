//! The Matrix screen: the confusion matrix, whose cells open their tweets.

#[cfg(test)]
mod tests;
mod view;

use ratatui::layout::Rect;

use super::{FilterBar, Focus, Hint, Screen, ScreenId, hint_list};
use crate::analysis::query::{both, for_cell};
use crate::corpus::{Label, LabelSet};
use crate::tui::context::Context;
use crate::tui::context::requests::Change;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::Click;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::cursor::Cursor;
use crate::tui::widgets::canvas::Canvas;

/// The state of the Matrix screen.
///
/// Each cursor has a place for every label, and then one for the whole row or column.
#[derive(Default)]
pub struct Matrix {
    gold: Cursor,
    predicted: Cursor,
    shows_percentages: bool,
}

impl Screen for Matrix {
    fn act(&mut self, context: &mut Context, action: Action) -> bool {
        match action {
            Action::Move(movement) => self.step(context, movement),
            Action::Enter => self.drill_down(context),
            _ => return false,
        }
        true
    }

    fn command(&mut self, context: &mut Context, action: Action, _: &Focus) -> bool {
        if action != Action::Percentages {
            return false;
        }
        self.shows_percentages ^= true;
        context.show(ScreenId::Matrix);
        true
    }

    fn click(&mut self, context: &mut Context, click: Click) {
        if let Click::Cell(gold, predicted) = click {
            self.select(gold, predicted);
            self.drill_down(context);
        }
    }

    fn on_change(&mut self, _: &mut Context, change: &Change) {
        if let Change::Dataset { .. } = change {
            *self = Self { shows_percentages: self.shows_percentages, ..Self::default() };
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot) {
        view::draw(canvas, area, context, self, snapshot);
    }

    fn hints(&self, _: &Context) -> Vec<Hint> {
        hint_list(&[
            (Action::Enter, "list the tweets"),
            (Action::Percentages, "percentages"),
            (Action::SwitchGold, "switch gold"),
        ])
    }

    fn filter_bar(&self, _: &Context) -> FilterBar {
        FilterBar::WhenSet
    }
}

impl Matrix {
    pub fn select(&mut self, gold: usize, predicted: usize) {
        self.gold.at = gold;
        self.predicted.at = predicted;
    }

    pub fn is_off_diagonal(&self) -> bool {
        self.gold.at != self.predicted.at
    }

    fn step(&mut self, context: &Context, movement: Move) {
        let places =
            context.snapshot.as_ref().map_or(0, |snapshot| snapshot.eval.labels().count() + 1);
        match movement {
            Move::Left => self.predicted.step(Move::Up, places),
            Move::Right => self.predicted.step(Move::Down, places),
            _ => self.gold.step(movement, places),
        }
    }

    /// Lists the tweets of the selected cell.
    pub fn drill_down(&mut self, context: &mut Context) {
        let Some(labels) = context.snapshot.as_ref().map(|snapshot| snapshot.eval.labels()) else {
            return;
        };
        let [gold, predicted] =
            [&self.gold, &self.predicted].map(|cursor| label_at(cursor.at, labels));
        let filter = context.snapshot.as_ref().map_or("", |snapshot| &snapshot.filter);
        context.list_tweets(both(filter, &for_cell(gold, predicted, labels)));
    }
}

/// Returns the label at a cursor's place. None stands for all of them.
fn label_at(place: usize, labels: &LabelSet) -> Option<Label> {
    labels.labels().nth(place)
}
