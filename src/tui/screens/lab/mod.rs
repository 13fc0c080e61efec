//! The Lab screen: a word browser, and experiments that show how the network works.

mod experiments;
#[cfg(test)]
mod tests;
mod view;
mod words;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use crossterm::event::Event;
use ratatui::layout::Rect;
use strum::{Display, EnumIter};

use super::{Focus, Hint, Screen, ScreenId, hint_list};
use crate::embedding::{Embeddings, Method};
use crate::tui::context::Context;
use crate::tui::context::requests::Change;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::Click;
use crate::tui::input::action::{Action, Move};
use crate::tui::runtime::queries::Query;
use crate::tui::widgets::canvas::Canvas;
use crate::workspace::Workspace;
use experiments::{Experiments, Step};
use words::WordBrowser;

/// Looks up what the typed text is about. Only one view is showing, so they share the slot.
const LOOK_UP: Query = Query::quick("look up");

/// One of the Lab's tabs.
#[derive(Clone, Copy, Debug, Default, Display, EnumIter, PartialEq, Eq)]
pub enum LabView {
    #[default]
    Words,
    Steps,
    Filters,
    Map,
    Channels,
}

/// The state of the Lab screen.
#[derive(Default)]
pub struct Lab {
    view: LabView,
    /// Whether keys go to the view's line of text.
    is_typing: bool,
    words: WordBrowser,
    experiments: Experiments,
    embeddings: EmbeddingCache,
}

impl Screen for Lab {
    fn act(&mut self, context: &mut Context, action: Action) -> bool {
        let is_on_words = self.view == LabView::Words;
        match action {
            Action::Move(movement) if is_on_words => self.move_in_words(context, movement),
            Action::Move(movement) => self.move_in_experiments(movement),
            Action::Enter if is_on_words => self.open_line(context),
            Action::Enter => self.enter_in_experiments(context),
            Action::Filter if is_on_words => self.start_word(context),
            Action::Filter => self.start_experiment_text(context),
            Action::Sort if is_on_words => self.sort_lines(context),
            _ => return false,
        }
        true
    }

    fn command(&mut self, context: &mut Context, action: Action, focus: &Focus) -> bool {
        match action {
            Action::ShowLab(view) => self.show_view(context, view),
            Action::StepThrough => self.step_through(context, focus.row),
            Action::Browse => self.browse(context, focus.word.as_ref()),
            _ => return false,
        }
        true
    }

    fn click(&mut self, context: &mut Context, click: Click) {
        match click {
            Click::Row(place) if self.view == LabView::Words => self.select_line(context, place),
            Click::Row(place) => self.select_in_experiments(context, place),
            Click::Column(step) => self.show_step(step),
            Click::Sense(place) => self.select_sense(context, place),
            Click::Word(column, row) => self.follow_neighbour(context, column, row),
            _ => {}
        }
    }

    fn on_change(&mut self, context: &mut Context, change: &Change) {
        match change {
            Change::Dataset { .. } => self.words.entry = None,
            Change::Opened => {
                self.experiments.filters = None;
                self.experiments.confusions = None;
            }
            Change::Indexed | Change::Snapshot => self.refresh(context),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot) {
        view::draw(canvas, area, context, self, snapshot);
    }

    fn hints(&self, _: &Context) -> Vec<Hint> {
        const NEXT: (Action, &str) = (Action::Move(Move::Right), "next step");
        const SENTENCE: (Action, &str) = (Action::Filter, "your sentence");
        const DOWN: Action = Action::Move(Move::Down);
        hint_list(match (self.view, self.experiments.step) {
            (LabView::Words, _) => &[
                (Action::Filter, "word"),
                (Action::Move(Move::Right), "senses or tweets"),
                (Action::Sort, "sort"),
                (Action::Enter, "open"),
            ],
            _ if self.is_typing => &[(Action::Enter, "done")],
            (LabView::Steps, Step::Sliding) => {
                &[(DOWN, "slide"), (Action::Enter, "next filter"), NEXT, SENTENCE]
            }
            (LabView::Steps, Step::Pooling) => {
                &[NEXT, (DOWN, "choose"), (Action::Enter, "see it slide"), SENTENCE]
            }
            (LabView::Steps, Step::Matrix) => &[NEXT, (DOWN, "another word"), SENTENCE],
            (LabView::Steps, Step::Softmax) => &[(Action::Move(Move::Left), "back"), SENTENCE],
            (LabView::Steps, _) => &[NEXT, SENTENCE],
            (LabView::Filters, _) => &[(DOWN, "choose"), (Action::Enter, "its tweets")],
            (LabView::Channels, _) => &[(DOWN, "choose"), (Action::Enter, "off or on"), SENTENCE],
            (LabView::Map, _) => &[(Action::Filter, "your words")],
        })
    }

    fn is_typing(&self) -> bool {
        self.is_typing
    }

    fn type_text(&mut self, context: &mut Context, event: &Event) {
        if self.view == LabView::Words {
            self.type_word(context, event);
        } else {
            self.type_experiment_text(context, event);
        }
    }

    fn stop_typing(&mut self) {
        self.is_typing = false;
    }

    fn after_event(&mut self, context: &mut Context) {
        if context.screen() != ScreenId::Lab {
            self.is_typing = false;
        }
    }
}

impl Lab {
    fn show_view(&mut self, context: &mut Context, view: LabView) {
        self.view = view;
        self.experiments.row.at = 0;
        self.is_typing = false;
        context.show(ScreenId::Lab);
    }

    /// Works the view out afresh in the background, if the Lab is showing.
    fn refresh(&self, context: &mut Context) {
        if context.screen() != ScreenId::Lab {
            return;
        }
        let Some(selection) = context.selection() else { return };
        match self.view {
            LabView::Words => self.look_up(context, selection),
            LabView::Steps => self.inspect(context),
            LabView::Filters => Self::list_filters(context, selection),
            LabView::Map => self.map_words(context, selection),
            LabView::Channels => {
                self.score_channels(context, selection);
                self.inspect(context);
            }
        }
    }
}

type Learned = Arc<Vec<(Method, Embeddings)>>;

/// The workspace's newest embeddings once they are open, with how many it had then.
#[derive(Clone, Default)]
struct EmbeddingCache(Arc<Mutex<Option<(usize, Learned)>>>);

impl EmbeddingCache {
    /// Returns the embeddings, and reads them again if more have been learned. A query calls this.
    fn get(&self, workspace: &Workspace) -> Result<Learned> {
        let count = workspace.embeddings()?.len();
        Ok(match &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Some((known, learned)) if *known == count => learned.clone(),
            held => held.insert((count, workspace.newest_embeddings()?.into())).1.clone(),
        })
    }
}
