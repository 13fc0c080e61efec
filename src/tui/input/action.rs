//! Everything that a key, a click or the palette can ask for.

use crate::tui::screens::ScreenId;
use crate::tui::screens::lab::LabView;

/// A movement of a cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    First,
    Last,
}

/// Something that the user asks the app to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Move),
    Enter,
    Back,
    NextScreen,
    PreviousScreen,
    Show(ScreenId),
    Filter,
    ShowWrong,
    ShowEdited,
    /// Gives the label with this place in its set.
    Label(u8),
    PickLabel,
    Undo,
    Redo,
    Confirm,
    Skip,
    Blind,
    Loop,
    Queues,
    Flag,
    Note,
    History,
    Fix,
    BulkLabel,
    DefineLabels,
    Guidelines,
    AddGuidelines,
    Team,
    Assign,
    Send,
    SignIn,
    Merge,
    Backup,
    Restore,
    Percentages,
    Sort,
    /// Shows the finding with this name.
    ShowFinding(&'static str),
    Why,
    WhatIf,
    Tag,
    SaveSlice,
    RemoveSlice,
    Report,
    EditTests,
    AddPredictions,
    AddPretrained,
    Browse,
    SwitchGold,
    Train,
    CancelTraining,
    PickDataset,
    PickModel,
    OpenFile,
    Fetch,
    Export,
    Manage,
    AddResources,
    Embeddings,
    MapLabels,
    Tour,
    LeaveTour,
    StepThrough,
    Present,
    ResetDemo,
    ShowLab(LabView),
    Copy,
    PickTheme,
    Palette,
    Help,
    Quit,
}

impl Action {
    /// Says whether it records or sends something under the annotator's name.
    pub fn is_signed(self) -> bool {
        use Action::*;
        matches!(
            self,
            Label(_) | PickLabel | BulkLabel | Skip | Flag | Note | Tag | Fix | Undo | Redo | Send
        )
    }
}
