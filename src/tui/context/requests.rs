//! How screens, dialogs and results ask for navigation, and reach one another.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::Context;
use crate::base::progress::Status;
use crate::tui::advice::describe;
use crate::tui::dialogs::Dialog;
use crate::tui::input::action::Action;
use crate::tui::runtime::Update;
use crate::tui::screens::ScreenId;
use crate::tui::widgets::markdown::Block;
use crate::workspace::ReviewMark;

/// Something that only the app can do, since it owns the screens and the dialogs.
pub enum Request {
    Act(Action),
    /// Tells every screen of a change.
    Announce(Change),
    /// Runs something on the screen or the open dialog that has this type.
    Update(TypeId, ComponentUpdate),
    OpenDialog(Box<dyn Dialog>),
    ShowError(String),
    /// Runs something, unless that would interrupt the user in a dialog.
    UnlessDialog(Update),
    SaveBookmark,
    /// Sends text to the terminal's clipboard.
    Copy(String),
    Exit(Exit),
}

type ComponentUpdate = Box<dyn FnOnce(&mut dyn Any, &mut Context)>;

/// Why the app stops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Quit,
    /// It starts again on a fresh demo.
    ResetDemo,
}

/// A change to the shared state. Every screen hears of each, whether or not it is showing.
pub enum Change {
    /// A session starts or resumes, on this review queue if any.
    Resumed(Option<ReviewMark>),
    /// Row numbers now mean other tweets. `is_first` says that none were open before.
    Dataset {
        is_first: bool,
    },
    /// A dataset and a model have been opened. Either may be the same as before.
    Opened,
    /// The dataset's index of words is ready.
    Indexed,
    /// The filter has listed these rows afresh, in its order. A snapshot follows.
    Listed(Vec<usize>),
    /// There is a new snapshot.
    Snapshot,
    /// The tweets behind something on another screen are about to be listed. The cursor is to
    /// start on this row, if one is given.
    DrilledDown(Option<usize>),
    /// An edit has been sent to the annotation writer.
    Edited,
    /// Someone else is labelling now.
    Annotator,
    /// The annotator's blind work has been handed in.
    HandedIn,
    /// The guidelines have been read again.
    Guidelines(Arc<Vec<Block>>),
    TrainingStarted,
    /// A model has been trained and saved. The status is that of its last stage.
    Trained {
        name: String,
        status: Status,
    },
    /// The user has asked for a screen, which may be the one that was showing.
    Shown {
        previous: ScreenId,
    },
}

impl Context {
    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Returns the screen that is showing.
    pub fn screen(&self) -> ScreenId {
        self.screen
    }

    /// Goes to a screen, and takes in what other processes have done meanwhile.
    pub fn show(&mut self, screen: ScreenId) {
        let previous = std::mem::replace(&mut self.screen, screen);
        self.catch_up();
        self.announce(Change::Shown { previous });
    }

    /// Goes to a screen as one step of a command, which refreshes whatever it needs itself.
    pub fn switch_to(&mut self, screen: ScreenId) {
        self.screen = screen;
    }

    /// Performs an action as if its key had been pressed.
    pub fn act(&mut self, action: Action) {
        self.request(Request::Act(action));
    }

    pub fn announce(&mut self, change: Change) {
        self.request(Request::Announce(change));
    }

    /// Runs something on the screen or the dialog of a type. If that dialog has closed, nothing
    /// runs.
    pub fn update<T: Any>(&mut self, update: impl FnOnce(&mut T, &mut Self) + 'static) {
        let update = |component: &mut dyn Any, context: &mut Self| {
            if let Some(component) = component.downcast_mut() {
                update(component, context);
            }
        };
        self.request(Request::Update(TypeId::of::<T>(), Box::new(update)));
    }

    pub fn open_dialog(&mut self, dialog: impl Dialog) {
        self.request(Request::OpenDialog(Box::new(dialog)));
    }

    /// Shows an error over everything, until it is dismissed.
    pub fn fail(&mut self, error: &anyhow::Error) {
        self.request(Request::ShowError(describe(error)));
    }

    /// Saves where the user is, so that the next session can start there.
    pub fn remember(&mut self) {
        self.request(Request::SaveBookmark);
    }
}

/// Makes the callback of a query, a task or an edit whose result belongs to one screen or dialog.
pub fn deliver<C: Any, T: 'static>(
    receive: impl FnOnce(&mut C, &mut Context, T) + Send + 'static,
) -> impl FnOnce(&mut Context, T) + Send + 'static {
    |context, value| context.update(|component, context| receive(component, context, value))
}
