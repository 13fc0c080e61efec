//! The Tweets screen: the filtered list, and the selected tweet as the model read it.

mod bulk;
mod explain;
mod tags;
#[cfg(test)]
mod tests;
mod view;
mod why;

use ratatui::layout::Rect;

use super::{FilterBar, Focus, Hint, Screen, ScreenId, hint_list, training_hint};
use crate::analysis::{COLUMNS, Order};
use crate::annotation;
use crate::tui::commands::edits;
use crate::tui::context::Context;
use crate::tui::context::requests::Change;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::dialogs::picker::{item, run_on};
use crate::tui::input::Click;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::cursor::Cursor;
use crate::tui::widgets::analysis::Analysis;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::short_names;
use bulk::pick_bulk_label;
use why::WhyView;

/// With more labels than this, the footer offers the list of labels in place of their keys.
const MAX_HINTED_LABELS: usize = 5;

/// The state of the Tweets screen.
#[derive(Default)]
pub struct Tweets {
    /// The dataset's rows in the list.
    rows: Vec<usize>,

    cursor: Cursor,
    analysis: Option<Analysis>,
    /// The place of the chosen word or expression among the tweet's phrases.
    phrase: Option<usize>,
    /// Whether the tweet fills the screen or, in a presentation, its answer has been revealed.
    is_expanded: bool,
    why: Option<WhyView>,
}

impl Screen for Tweets {
    fn act(&mut self, context: &mut Context, action: Action) -> bool {
        match action {
            Action::Move(movement) => self.step(context, movement),
            Action::Enter => self.is_expanded = !self.is_expanded && self.row().is_some(),
            Action::Back => return self.close_tweet(),
            Action::Sort => pick_order(context),
            Action::Tag => self.pick_tag(context),
            Action::BulkLabel => pick_bulk_label(context),
            Action::Label(label) => {
                let neighbour =
                    self.why.as_ref().zip(self.row()).and_then(|(why, row)| why.selected(row));
                edits::label(context, self.row(), label, neighbour);
            }
            _ => return false,
        }
        true
    }

    fn command(&mut self, context: &mut Context, action: Action, focus: &Focus) -> bool {
        match action {
            Action::Back if focus.follows_filter => context.back_out(),
            Action::Back => context.show(ScreenId::Tweets),
            Action::Filter => {
                context.start_filter();
                self.close_tweet();
                if !focus.follows_filter {
                    context.switch_to(ScreenId::Tweets);
                }
            }
            Action::ShowWrong => toggle_filter(context, "wrong"),
            Action::ShowEdited => toggle_filter(context, "edited"),
            Action::Why => self.toggle_why(context),
            Action::Undo => edits::retrace(context, annotation::Action::Undo, Self::show_retraced),
            Action::Redo => edits::retrace(context, annotation::Action::Redo, Self::show_retraced),
            Action::Tag => context.tell(tags::NO_TWEET),
            Action::BulkLabel => context.tell(bulk::NO_LIST),
            _ => return false,
        }
        true
    }

    fn click(&mut self, context: &mut Context, click: Click) {
        match click {
            Click::Row(place) => match &mut self.why {
                Some(why) => why.cursor.at = place,
                None => self.select(context, place),
            },
            Click::Column(column) => self.sort(context, COLUMNS[column].into()),
            Click::Phrase(phrase) => self.choose_phrase(context, phrase),
            _ => {}
        }
    }

    fn on_change(&mut self, context: &mut Context, change: &Change) {
        match change {
            Change::Dataset { .. } => *self = Self::default(),
            Change::DrilledDown(row) => {
                *self = Self { rows: Vec::from_iter(*row), ..Self::default() }
            }
            Change::Listed(rows) => self.replace_rows(rows.clone()),
            Change::Snapshot => self.explain(context),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot) {
        view::draw(canvas, area, context, self, snapshot);
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        let labels = context.snapshot.as_ref().map(|snapshot| snapshot.eval.labels());
        let mut hints = match labels.filter(|_| !context.appearance.is_presenting) {
            Some(labels) if labels.count() > MAX_HINTED_LABELS => {
                hint_list(&[(Action::PickLabel, "label")])
            }
            Some(labels) => labels.labels().map(Action::Label).zip(short_names(labels)).collect(),
            None => Vec::new(),
        };
        let own: &[(Action, &str)] = if self.why.is_some() {
            &[
                (Action::Move(Move::Right), "next tweet"),
                (Action::WhatIf, "what if"),
                (Action::Back, "back"),
                (Action::Undo, "undo"),
            ]
        } else if self.phrase.is_some() {
            &[
                (Action::Browse, "browse the word"),
                (Action::WhatIf, "what if"),
                (Action::Back, "back"),
            ]
        } else if context.appearance.is_presenting {
            &[
                (Action::Enter, "answer"),
                (Action::Move(Move::Down), "next"),
                (Action::StepThrough, "steps"),
                (Action::WhatIf, "what if"),
            ]
        } else if self.is_expanded {
            &[
                (Action::Back, "list"),
                (Action::Why, "why"),
                (Action::WhatIf, "what if"),
                (Action::StepThrough, "steps"),
                (Action::Tag, "tag"),
                (Action::Undo, "undo"),
            ]
        } else {
            &[
                (Action::Why, "why"),
                (Action::WhatIf, "what if"),
                training_hint(context),
                (Action::NextScreen, "matrix"),
                (Action::Undo, "undo"),
                (Action::Tag, "tag"),
                (Action::Sort, "sort"),
            ]
        };
        hints.extend(hint_list(own));
        hints
    }

    fn focus(&self, _: &Context) -> Focus {
        let chosen = self
            .analysis()
            .zip(self.phrase)
            .and_then(|(analysis, phrase)| analysis.phrases.get(phrase));
        Focus {
            row: self.row(),
            token: chosen.map_or(0, |tokens| tokens.first()),
            word: self.chosen_word(),
            hides_labels: false,
            follows_filter: true,
        }
    }

    fn filter_bar(&self, context: &Context) -> FilterBar {
        if context.appearance.is_presenting { FilterBar::WhenSet } else { FilterBar::Always }
    }
}

impl Tweets {
    fn row(&self) -> Option<usize> {
        self.rows.get(self.cursor.at).copied()
    }

    /// Returns the analysis, if it is of the selected tweet.
    fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref().filter(|analysis| Some(analysis.row) == self.row())
    }

    /// Takes a new list. The cursor stays with its tweet if that is still listed.
    fn replace_rows(&mut self, rows: Vec<usize>) {
        self.cursor.at =
            self.row().and_then(|row| rows.iter().position(|&other| other == row)).unwrap_or(0);
        self.rows = rows;
    }

    pub fn has_chosen_phrase(&self) -> bool {
        self.phrase.is_some()
    }

    pub fn shows_why(&self) -> bool {
        self.why.is_some()
    }

    fn step(&mut self, context: &mut Context, movement: Move) {
        let row = self.row().unwrap_or(0);
        let movement = match (&mut self.why, movement) {
            (Some(_), Move::Left) => Move::Up,
            (Some(_), Move::Right) => Move::Down,
            (Some(why), _) => {
                return why.cursor.step(movement, why.nearest(row).map_or(0, <[_]>::len) + 1);
            }
            (None, Move::Left | Move::Right) => {
                return self.step_through_phrases(context, movement);
            }
            (None, _) => movement,
        };
        self.is_expanded &= !context.appearance.is_presenting;
        self.cursor.step(movement, self.rows.len());
        self.explain(context);
    }

    fn select(&mut self, context: &mut Context, place: usize) {
        self.cursor.at = place.min(self.rows.len().saturating_sub(1));
        self.explain(context);
    }

    /// Goes back to the list, and says whether there was anything to close.
    pub fn close_tweet(&mut self) -> bool {
        if self.why.take().is_some() {
            return true;
        }
        let was_open = self.is_expanded || self.phrase.is_some();
        self.is_expanded = false;
        self.phrase = None;
        was_open
    }

    /// Sorts by a column, or reverses the order if it is by that one already. The surest come
    /// first.
    fn sort(&mut self, context: &mut Context, column: String) {
        let old = &context.filter.order;
        let is_reversed = if old.column == column {
            !old.is_reversed
        } else {
            matches!(&*column, "conf" | "edited")
        };
        context.filter.order = Order { column, is_reversed };
        *self = Self::default();
        context.refilter();
    }

    fn show_retraced(&mut self, context: &mut Context, event: annotation::Event) {
        if let Some(place) = edits::report_retraced(context, &event, &self.rows) {
            self.select(context, place);
        }
    }
}

fn toggle_filter(context: &mut Context, word: &str) {
    context.toggle_filter(word);
    context.switch_to(ScreenId::Tweets);
}

fn pick_order(context: &mut Context) {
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
    let own = context.eval.iter().flat_map(|eval| eval.dataset.data.column_names());
    let columns =
        COLUMNS.into_iter().zip(MEANINGS).chain(own.map(|name| (name, "an imported column")));
    let current = context.filter.order.column.clone();
    let items = columns.map(|(name, meaning)| {
        let column = name.to_owned();
        item(
            name,
            if name == current { "reverse the order" } else { meaning },
            run_on(|tweets: &mut Tweets, context| tweets.sort(context, column)),
        )
    });
    context.offer("Sort the tweets by", items.collect(), &current);
}
