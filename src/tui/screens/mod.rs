//! The screens, and the trait that the app knows them by.
//!
//! To add a screen, write its folder, and list it in [`ScreenId`]. Any commands of its own go in
//! `input/action.rs` and `input/keymap.rs`.

pub mod lab;
pub mod matrix;
pub mod models;
pub mod review;
pub mod slices;
pub mod tweets;

use std::any::Any;

use crossterm::event::Event;
use ratatui::layout::Rect;
use strum::{Display, EnumCount, EnumIter, IntoEnumIterator};

use super::commands::training::TRAIN;
use super::context::Context;
use super::context::loading::PREDICT;
use super::context::requests::Change;
use super::context::snapshot::ViewSnapshot;
use super::input::action::Action;
use super::input::{Click, keymap};
use super::widgets::canvas::Canvas;
use crate::ops::evaluate::EvalContext;
use crate::ops::explain::SenseEntry;
use crate::workspace::Bookmark;

/// A screen's name. The tabs come in this order.
#[derive(Clone, Copy, Debug, Display, EnumCount, EnumIter, PartialEq, Eq)]
pub enum ScreenId {
    Tweets,
    Matrix,
    Slices,
    Review,
    Models,
    Lab,
}

impl ScreenId {
    fn create(self) -> Box<dyn Screen> {
        match self {
            Self::Tweets => Box::<tweets::Tweets>::default(),
            Self::Matrix => Box::<matrix::Matrix>::default(),
            Self::Slices => Box::<slices::Slices>::default(),
            Self::Review => Box::<review::Review>::default(),
            Self::Models => Box::<models::Models>::default(),
            Self::Lab => Box::<lab::Lab>::default(),
        }
    }

    pub fn next(self) -> Self {
        self.after(1)
    }

    pub fn previous(self) -> Self {
        self.after(Self::COUNT - 1)
    }

    fn after(self, steps: usize) -> Self {
        Self::iter().cycle().nth(self as usize + steps).unwrap_or(self)
    }
}

/// One tab of the app, which owns its state.
///
/// Every screen lives for the whole session. Methods are called on the one that is showing, unless
/// they say otherwise.
pub trait Screen: Any {
    /// Handles an action, and says whether it did.
    fn act(&mut self, context: &mut Context, action: Action) -> bool;

    /// Handles an action that this screen offers from anywhere, and says whether it did. Every
    /// screen is asked, once the one that is showing has declined in [`Self::act`].
    fn command(&mut self, _context: &mut Context, _action: Action, _focus: &Focus) -> bool {
        false
    }

    /// Handles a click on something that it drew.
    fn click(&mut self, context: &mut Context, click: Click);

    /// Follows a change to the shared state. Every screen hears of each.
    fn on_change(&mut self, context: &mut Context, change: &Change);

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot);

    /// Returns the keys for the footer, most useful first.
    fn hints(&self, context: &Context) -> Vec<Hint>;

    /// Returns what its cursor is on, for the commands that work on that.
    fn focus(&self, context: &Context) -> Focus {
        Focus { follows_filter: self.filter_bar(context) != FilterBar::Never, ..Focus::default() }
    }

    fn filter_bar(&self, _context: &Context) -> FilterBar {
        FilterBar::Never
    }

    /// Says whether keys go to [`Self::type_text`], and not through the keymap.
    fn is_typing(&self) -> bool {
        false
    }

    fn type_text(&mut self, _context: &mut Context, _event: &Event) {}

    fn stop_typing(&mut self) {}

    /// Returns why an action is not allowed now. Menus and hints leave such actions out.
    fn refusal(&self, _context: &Context, _action: Action) -> Option<String> {
        None
    }

    /// Says whether an action that is no edit elsewhere would be one here.
    fn signs(&self, _action: Action) -> bool {
        false
    }

    /// Says whether it is keeping labels and predictions from the user.
    fn is_blind(&self) -> bool {
        false
    }

    fn shows_model_in_header(&self) -> bool {
        true
    }

    /// Returns news for the footer. Every screen is asked.
    fn news(&self) -> Option<String> {
        None
    }

    /// Adds what the next session should start from. Every screen is asked.
    fn add_to_bookmark(&self, _context: &Context, _bookmark: &mut Bookmark) {}

    /// Runs on every screen after each event, before anything is drawn.
    fn after_event(&mut self, _context: &mut Context) {}
}

/// When a screen shows the filter bar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FilterBar {
    Always,
    /// The bar shows while there is a filter, or one is being typed.
    WhenSet,
    /// The screen does not follow the filter.
    Never,
}

/// What the cursor is on in the screen that is showing.
#[derive(Default)]
pub struct Focus {
    /// The selected tweet.
    pub row: Option<usize>,
    /// The first token of the chosen word or expression, or else 0.
    pub token: usize,
    pub word: Option<ChosenWord>,
    /// Whether the tweet's labels must be kept from the user.
    pub hides_labels: bool,
    /// Whether the screen shows only what the filter selects.
    pub follows_filter: bool,
}

/// A word or an expression that has been chosen in a tweet.
pub struct ChosenWord {
    pub text: String,
    /// Its senses as that tweet ranks them, if it has any.
    pub senses: Option<Vec<SenseEntry>>,
}

/// An action for the footer, with a word or two on what it does here.
pub type Hint = (Action, String);

pub fn hint_list(hints: &[(Action, &str)]) -> Vec<Hint> {
    hints.iter().map(|&(action, what)| (action, what.into())).collect()
}

/// Returns the hint that starts training, or that cancels it while it runs.
fn training_hint(context: &Context) -> (Action, &'static str) {
    if context.runtime.queries.is_running(TRAIN) {
        (Action::CancelTraining, "cancel")
    } else {
        (Action::Train, "retrain")
    }
}

/// One of each screen, in the order of the tabs.
pub struct Screens(Vec<Box<dyn Screen>>);

impl Screens {
    pub fn new() -> Self {
        Self(ScreenId::iter().map(ScreenId::create).collect())
    }

    pub fn get(&self, id: ScreenId) -> &dyn Screen {
        self.0[id as usize].as_ref()
    }

    pub fn get_mut(&mut self, id: ScreenId) -> &mut dyn Screen {
        self.0[id as usize].as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Screen> {
        self.0.iter().map(Box::as_ref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut dyn Screen> {
        self.0.iter_mut().map(Box::as_mut)
    }
}

/// Says why there are no predictions, and what to do about it.
fn no_predictions(context: &Context, eval: &EvalContext) -> String {
    if eval.is_unanswered() {
        let model = &eval.model.name;
        let origin = eval.model.model.manifest.card.origin();
        let key = keymap::key(Action::PickModel);
        return format!("{model} has {origin} only. Press {key} to choose another model.");
    }
    if eval.map.is_some() {
        return if context.runtime.queries.is_running(PREDICT) {
            "Predicting…".into()
        } else {
            "The model could not predict these tweets.".into()
        };
    }
    let [train, map, pick] = [Action::Train, Action::MapLabels, Action::PickModel].map(keymap::key);
    let remedy = match eval.model.model.labels().is_within(eval.labels()) {
        true => "leave out the other tweets",
        false => "map the model's labels to these",
    };
    format!(
        "{} predicts {}, but {} is labelled {}. Press {map} to {remedy}, {train} to train a model on these \
         labels, or {pick} to choose another model.",
        eval.model.name,
        eval.model.model.labels(),
        eval.dataset.info.name,
        eval.labels()
    )
}
