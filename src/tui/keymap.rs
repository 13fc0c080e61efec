//! Every command and its keys. The help, the palette and the hints are all read from this table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::findings::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Tweets,
    Matrix,
    Slices,
    Review,
    Models,
    Lab,
}

impl Screen {
    pub const ALL: [Self; 6] =
        [Self::Tweets, Self::Matrix, Self::Slices, Self::Review, Self::Models, Self::Lab];

    pub fn name(self) -> &'static str {
        ["Tweets", "Matrix", "Slices", "Review", "Models", "Lab"][self as usize]
    }
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Move),
    Enter,
    Back,
    NextScreen,
    PreviousScreen,
    Show(Screen),
    Filter,
    ShowWrong,
    ShowEdited,
    /// The label with this place in its set.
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
    Merge,
    Backup,
    Restore,
    Percentages,
    Sort,
    ShowView(View),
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
    PickTheme,
    Palette,
    Help,
    Quit,
}

pub struct Command {
    pub action: Action,
    pub keys: &'static [&'static str],
    pub description: &'static str,
}

const fn command(
    action: Action,
    keys: &'static [&'static str],
    description: &'static str,
) -> Command {
    Command { action, keys, description }
}

/// Each digit gives the label with that number.
pub const LABEL_KEYS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// This group's keys work on the Review screen only, and come first there.
const IN_REVIEW: &str = "In Review";

#[rustfmt::skip]
pub const GROUPS: [(&str, &[Command]); 8] = [
    ("Move", &[
        command(Action::Move(Move::Up), &["↑", "k"], "up"),
        command(Action::Move(Move::Down), &["↓", "j"], "down"),
        command(Action::Move(Move::Left), &["←", "h"], "left, or the word before"),
        command(Action::Move(Move::Right), &["→", "l"], "right, or the next word"),
        command(Action::Move(Move::PageUp), &["PgUp"], "a page up"),
        command(Action::Move(Move::PageDown), &["PgDn"], "a page down"),
        command(Action::Move(Move::First), &["Home", "g"], "first"),
        command(Action::Move(Move::Last), &["End", "G"], "last"),
        command(Action::Enter, &["Enter"], "drill in"),
        command(Action::Back, &["Esc"], "go back"),
        command(Action::NextScreen, &["Tab"], "next screen"),
        command(Action::PreviousScreen, &["Shift-Tab"], "previous screen"),
        command(Action::Show(Screen::Tweets), &[], "show the tweets"),
        command(Action::Show(Screen::Matrix), &[], "show the confusion matrix"),
        command(Action::Show(Screen::Models), &[], "show and compare models"),
        command(Action::Show(Screen::Lab), &[], "show the word browser"),
    ]),
    ("Find", &[
        command(Action::Filter, &["/"], "filter the tweets"),
        command(Action::ShowWrong, &["w"], "list wrong predictions"),
        command(Action::ShowEdited, &["E"], "list edited tweets"),
        command(Action::Sort, &["s"], "sort the list"),
        command(Action::SaveSlice, &["S"], "save a filter as a slice"),
        command(Action::RemoveSlice, &[], "forget a saved slice"),
        command(Action::Percentages, &["%"], "counts or percentages"),
        command(Action::SwitchGold, &["v"], "original or corrected gold"),
    ]),
    ("Ask why", &[
        command(Action::Why, &["y"], "why this prediction"),
        command(Action::WhatIf, &["e"], "what if: edit the tweet"),
        command(Action::Browse, &["b"], "browse a word in the Lab"),
        command(Action::Tag, &["a"], "confirm or add a cause"),
        command(Action::ShowView(View::Compare), &["C"], "compare models in full"),
        command(Action::Report, &["P"], "write a report"),
        command(Action::ShowView(View::Causes), &[], "show the causes of errors"),
        command(Action::ShowView(View::Worst), &[], "find the worst slices"),
        command(Action::ShowView(View::Saved), &[], "show the saved slices"),
        command(Action::ShowView(View::Calibration), &[], "show calibration"),
        command(Action::ShowView(View::Behaviour), &[], "run the behaviour tests"),
        command(Action::EditTests, &[], "edit the behaviour tests"),
        command(Action::ShowView(View::Health), &[], "check the data's health"),
    ]),
    ("Correct and retrain", &[
        command(Action::Label(0), &LABEL_KEYS, "set or confirm the label"),
        command(Action::PickLabel, &["c"], "choose a label from a list"),
        command(Action::BulkLabel, &["B"], "label every listed tweet"),
        command(Action::Fix, &["F"], "fix an MWE, sense or spelling"),
        command(Action::Flag, &["f"], "flag the tweet"),
        command(Action::Note, &["n"], "write a note"),
        command(Action::History, &["H"], "show the tweet's history"),
        command(Action::Undo, &["u"], "undo"),
        command(Action::Redo, &["Ctrl-r"], "redo"),
        command(Action::Train, &["t"], "train a new model"),
        command(Action::Embeddings, &["V"], "learn or export embeddings"),
        command(Action::CancelTraining, &["x"], "cancel training"),
    ]),
    (IN_REVIEW, &[
        command(Action::Confirm, &["Enter", "Space"], "confirm and move on"),
        command(Action::Skip, &["s"], "skip the tweet"),
        command(Action::Blind, &["b"], "blind mode on or off"),
        command(Action::Loop, &["L"], "retrain as you label"),
    ]),
    ("Team", &[
        command(Action::Queues, &["r"], "review a queue of tweets"),
        command(Action::Guidelines, &["i"], "read the guidelines"),
        command(Action::Team, &["W"], "share out, send or merge work"),
        command(Action::DefineLabels, &[], "define the dataset's labels"),
        command(Action::AddGuidelines, &[], "add guidelines from a file"),
        command(Action::Assign, &[], "assign the listed tweets"),
        command(Action::Send, &[], "send your work as one file"),
        command(Action::Merge, &[], "merge colleagues' work"),
        command(Action::ShowView(View::Agreement), &[], "show annotators' agreement"),
        command(Action::ShowView(View::Team), &[], "show the team's progress"),
        command(Action::Backup, &[], "back up the workspace"),
        command(Action::Restore, &[], "restore a backup"),
    ]),
    ("Files", &[
        command(Action::PickDataset, &["d"], "choose a dataset"),
        command(Action::PickModel, &["m"], "choose a model"),
        command(Action::OpenFile, &["o"], "open tweets or a model file"),
        command(Action::Export, &["X"], "export the corrected tweets"),
        command(Action::Manage, &["D"], "rename, split or remove"),
        command(Action::Fetch, &[], "download public data"),
        command(Action::AddPretrained, &[], "add a Hugging Face model"),
        command(Action::AddPredictions, &["A"], "add a model's predictions"),
        command(Action::AddResources, &["R"], "add lexicons or vectors"),
        command(Action::MapLabels, &["M"], "map the model's labels"),
    ]),
    ("App", &[
        command(Action::PickTheme, &["T"], "choose a theme"),
        command(Action::Palette, &[":"], "search the commands"),
        command(Action::Help, &["?"], "help"),
        command(Action::Quit, &["q", "Ctrl-c"], "quit"),
    ]),
];

pub fn commands() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

fn group(is_for_review: bool) -> impl Iterator<Item = &'static Command> {
    GROUPS
        .iter()
        .filter(move |group| (group.0 == IN_REVIEW) == is_for_review)
        .flat_map(|group| group.1)
}

/// What a key does wherever no screen has its own use for it.
pub fn action(key: KeyEvent) -> Option<Action> {
    find(key, group(false))
}

pub fn action_on(screen: Screen, key: KeyEvent) -> Option<Action> {
    find(key, group(true).filter(|_| screen == Screen::Review).chain(group(false)))
}

fn find(key: KeyEvent, mut commands: impl Iterator<Item = &'static Command>) -> Option<Action> {
    let name = key_name(key)?;
    commands.find_map(|command| {
        let place = command.keys.iter().position(|key| *key == name)?;
        Some(if matches!(command.action, Action::Label(_)) {
            Action::Label(place as u8)
        } else {
            command.action
        })
    })
}

/// An action's first key.
pub fn key(action: Action) -> &'static str {
    let key = match action {
        Action::Label(place) => LABEL_KEYS.get(usize::from(place)),
        _ => commands()
            .find(|command| command.action == action)
            .and_then(|command| command.keys.first()),
    };
    key.copied().unwrap_or_default()
}

impl Command {
    pub fn shown_keys(&self) -> String {
        match self.keys {
            [first, _, .., last] => format!("{first}–{last}"),
            ["Enter", _] => "Enter".into(),
            keys => keys.join(" "),
        }
    }
}

fn key_name(key: KeyEvent) -> Option<String> {
    let name = match key.code {
        KeyCode::Char(' ') => "Space",
        // Windows reports AltGr as Ctrl with Alt, and some keyboards need it for ordinary signs.
        KeyCode::Char(c) => {
            return match [KeyModifiers::CONTROL, KeyModifiers::ALT]
                .map(|held| key.modifiers.contains(held))
            {
                [true, false] => Some(format!("Ctrl-{c}")),
                [false, true] => None,
                _ => Some(c.into()),
            };
        }
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::Home => "Home",
        KeyCode::End => "End",
        KeyCode::Enter => "Enter",
        KeyCode::Esc => "Esc",
        KeyCode::Tab => "Tab",
        KeyCode::BackTab => "Shift-Tab",
        _ => return None,
    };
    Some(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_commands() {
        for commands in [false, true].map(group) {
            let mut keys: Vec<&str> = commands.flat_map(|command| command.keys).copied().collect();
            keys.sort_unstable();
            assert!(keys.is_sorted_by(|a, b| a < b));
        }
    }

    #[test]
    fn a_digit_with_alt_labels_nothing() {
        assert_eq!(action(KeyCode::Char('2').into()), Some(Action::Label(1)));
        assert_eq!(action(KeyEvent::new(KeyCode::Char('2'), KeyModifiers::ALT)), None);
    }
}
