//! Every command and its keys. The help, the palette and the hints are all read from this table.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use anyhow::{Context, Result};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::{Action, Move};
use super::key_file::{self, Patch};
use crate::base::io::lines;
use crate::ops::findings::{self, FINDINGS};
use crate::report::{Cell, ReportTable, Row};
use crate::tui::screens::ScreenId;
use crate::tui::screens::lab::LabView;

/// The commands under one heading of the help.
pub struct Group {
    pub title: &'static str,
    /// The screen that the keys belong to, if any. They work only there, and come first there.
    pub screen: Option<ScreenId>,
    pub commands: Vec<Command>,
}

/// An action with its name, its keys and its line in the help.
pub struct Command {
    /// What users' files and the tour call it.
    pub name: &'static str,
    pub action: Action,
    pub default_keys: &'static [&'static str],
    pub description: &'static str,
}

const fn command(
    name: &'static str,
    action: Action,
    default_keys: &'static [&'static str],
    description: &'static str,
) -> Command {
    Command { name, action, default_keys, description }
}

/// Makes the command that shows a finding, from its row in the table of findings.
fn finding(name: &'static str, default_keys: &'static [&'static str]) -> Command {
    let description = findings::named(name).map_or("", |finding| finding.description);
    command(name, Action::ShowFinding(name), default_keys, description)
}

/// Each digit gives the label with that number.
pub const LABEL_KEYS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// The keys that are no letter. Each is shown by the first of its names.
pub const NAMED_KEYS: [(KeyCode, &[&str]); 16] = [
    (KeyCode::Up, &["↑", "Up"]),
    (KeyCode::Down, &["↓", "Down"]),
    (KeyCode::Left, &["←", "Left"]),
    (KeyCode::Right, &["→", "Right"]),
    (KeyCode::PageUp, &["PgUp", "PageUp"]),
    (KeyCode::PageDown, &["PgDn", "PageDown"]),
    (KeyCode::Home, &["Home"]),
    (KeyCode::End, &["End"]),
    (KeyCode::Enter, &["Enter", "Return"]),
    (KeyCode::Esc, &["Esc", "Escape"]),
    (KeyCode::Tab, &["Tab"]),
    (KeyCode::BackTab, &["Shift-Tab"]),
    (KeyCode::Char(' '), &["Space", " "]),
    (KeyCode::Backspace, &["Backspace"]),
    (KeyCode::Delete, &["Delete", "Del"]),
    (KeyCode::Insert, &["Insert"]),
];

static PATCH: OnceLock<Patch> = OnceLock::new();

/// Every command, in the order of the help.
pub static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let mut groups = listed_groups();
    // A finding that is not listed below gets a command with no key.
    let is_listed = |action: Action| {
        groups.iter().flat_map(|group| &group.commands).any(|command| command.action == action)
    };
    let all = FINDINGS.iter().map(|row| finding(row.name, &[]));
    let unlisted: Vec<Command> = all.filter(|command| !is_listed(command.action)).collect();
    if let Some(group) = groups.iter_mut().find(|group| group.title == FINDINGS_GROUP) {
        group.commands.extend(unlisted);
    }
    groups
});

const FINDINGS_GROUP: &str = "Ask why";

#[rustfmt::skip]
fn listed_groups() -> Vec<Group> {
    vec![
        Group { title: "Move", screen: None, commands: vec![
            command("up", Action::Move(Move::Up), &["↑", "k"], "up"),
            command("down", Action::Move(Move::Down), &["↓", "j"], "down"),
            command("left", Action::Move(Move::Left), &["←", "h"], "left, or the word before"),
            command("right", Action::Move(Move::Right), &["→", "l"], "right, or the next word"),
            command("page-up", Action::Move(Move::PageUp), &["PgUp"], "a page up"),
            command("page-down", Action::Move(Move::PageDown), &["PgDn"], "a page down"),
            command("first", Action::Move(Move::First), &["Home", "g"], "first"),
            command("last", Action::Move(Move::Last), &["End", "G"], "last"),
            command("enter", Action::Enter, &["Enter"], "drill in"),
            command("back", Action::Back, &["Esc"], "go back"),
            command("next-screen", Action::NextScreen, &["Tab"], "next screen"),
            command("previous-screen", Action::PreviousScreen, &["Shift-Tab"], "previous screen"),
            command("tweets", Action::Show(ScreenId::Tweets), &[], "show the tweets"),
            command("matrix", Action::Show(ScreenId::Matrix), &[], "show the confusion matrix"),
            command("models", Action::Show(ScreenId::Models), &[], "show and compare models"),
            command("lab", Action::Show(ScreenId::Lab), &[], "show the Lab"),
        ] },
        Group { title: "Find", screen: None, commands: vec![
            command("filter", Action::Filter, &["/"], "filter the tweets"),
            command("wrong", Action::ShowWrong, &["w"], "list wrong predictions"),
            command("edited", Action::ShowEdited, &["E"], "list edited tweets"),
            command("sort", Action::Sort, &["s"], "sort the list"),
            command("save-slice", Action::SaveSlice, &["S"], "save a filter as a slice"),
            command("remove-slice", Action::RemoveSlice, &[], "forget a saved slice"),
            command("percentages", Action::Percentages, &["%"], "counts or percentages"),
            command("switch-gold", Action::SwitchGold, &["v"], "original or corrected gold"),
        ] },
        Group { title: FINDINGS_GROUP, screen: None, commands: vec![
            command("why", Action::Why, &["y"], "why this prediction"),
            command("what-if", Action::WhatIf, &["e"], "what if: edit the tweet"),
            command("browse", Action::Browse, &["b"], "browse a word in the Lab"),
            command("tag", Action::Tag, &["a"], "confirm or add a cause"),
            finding(findings::COMPARE, &["C"]),
            command("report", Action::Report, &["P"], "write a report"),
            finding(findings::CAUSES, &[]),
            finding(findings::WORST, &[]),
            finding(findings::SAVED, &[]),
            finding(findings::CALIBRATION, &[]),
            finding(findings::BEHAVIOUR, &[]),
            command("edit-tests", Action::EditTests, &[], "edit the behaviour tests"),
            finding(findings::HEALTH, &[]),
        ] },
        Group { title: "Correct and retrain", screen: None, commands: vec![
            command("label", Action::Label(0), &LABEL_KEYS, "set or confirm the label"),
            command("pick-label", Action::PickLabel, &["c"], "choose a label from a list"),
            command("bulk-label", Action::BulkLabel, &["B"], "label every listed tweet"),
            command("fix", Action::Fix, &["F"], "fix an MWE, sense or spelling"),
            command("flag", Action::Flag, &["f"], "flag the tweet"),
            command("note", Action::Note, &["n"], "write a note"),
            command("history", Action::History, &["H"], "show the tweet's history"),
            command("undo", Action::Undo, &["u"], "undo"),
            command("redo", Action::Redo, &["Ctrl-r"], "redo"),
            command("train", Action::Train, &["t"], "train a new model"),
            command("embeddings", Action::Embeddings, &["V"], "learn or export embeddings"),
            command("cancel", Action::CancelTraining, &["x"], "cancel training or a task"),
        ] },
        Group { title: "In Review", screen: Some(ScreenId::Review), commands: vec![
            command("confirm", Action::Confirm, &["Enter", "Space"], "confirm and move on"),
            command("skip", Action::Skip, &["s"], "skip the tweet"),
            command("blind", Action::Blind, &["b"], "blind mode on or off"),
            command("loop", Action::Loop, &["L"], "retrain as you label"),
        ] },
        Group { title: "Team", screen: None, commands: vec![
            command("review", Action::Queues, &["r"], "review a queue of tweets"),
            command("guidelines", Action::Guidelines, &["i"], "read the guidelines"),
            command("team", Action::Team, &["W"], "share out, send or merge work"),
            command("annotator", Action::SignIn, &[], "say who is labelling"),
            command("define-labels", Action::DefineLabels, &[], "define the dataset's labels"),
            command("add-guidelines", Action::AddGuidelines, &[], "add guidelines from a file"),
            command("assign", Action::Assign, &[], "assign the listed tweets"),
            command("send", Action::Send, &[], "send your work as one file"),
            command("merge", Action::Merge, &[], "merge colleagues' work"),
            finding(findings::AGREEMENT, &[]),
            finding(findings::TEAM, &[]),
            command("backup", Action::Backup, &[], "back up the workspace"),
            command("restore", Action::Restore, &[], "restore a backup"),
        ] },
        Group { title: "Teach", screen: None, commands: vec![
            command("tour", Action::Tour, &["Ctrl-n"], "take the tour of the demo"),
            command("leave-tour", Action::LeaveTour, &["Ctrl-x"], "leave the tour"),
            command("steps", Action::StepThrough, &["N"], "step through the network"),
            command("present", Action::Present, &["p"], "presentation layout"),
            command("reset-demo", Action::ResetDemo, &[], "reset the demo"),
        ] },
        Group { title: "In the Lab", screen: Some(ScreenId::Lab), commands: vec![
            command("lab-words", Action::ShowLab(LabView::Words), &["1"], "the word browser"),
            command("lab-steps", Action::ShowLab(LabView::Steps), &["2"], "a sentence, step by step"),
            command("lab-filters", Action::ShowLab(LabView::Filters), &["3"], "what each filter looks for"),
            command("lab-map", Action::ShowLab(LabView::Map), &["4"], "a map of words"),
            command("lab-channels", Action::ShowLab(LabView::Channels), &["5"], "switch channels off"),
        ] },
        Group { title: "Files", screen: None, commands: vec![
            command("dataset", Action::PickDataset, &["d"], "choose a dataset"),
            command("model", Action::PickModel, &["m"], "choose a model"),
            command("open", Action::OpenFile, &["o"], "open tweets or a model file"),
            command("export", Action::Export, &["X"], "export the corrected tweets"),
            command("manage", Action::Manage, &["D"], "rename, split or remove"),
            command("fetch", Action::Fetch, &[], "download public data"),
            command("add-pretrained", Action::AddPretrained, &[], "add a Hugging Face model"),
            command("add-predictions", Action::AddPredictions, &["A"], "add a model's predictions"),
            command("add-resources", Action::AddResources, &["R"], "add lexicons or vectors"),
            command("map-labels", Action::MapLabels, &["M"], "map the model's labels"),
        ] },
        Group { title: "App", screen: None, commands: vec![
            command("copy", Action::Copy, &["Y"], "copy the tweet"),
            command("theme", Action::PickTheme, &["T"], "choose a theme"),
            command("palette", Action::Palette, &[":"], "search the commands"),
            command("help", Action::Help, &["?"], "help"),
            command("quit", Action::Quit, &["q"], "quit"),
        ] },
    ]
}

pub fn commands() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|group| &group.commands)
}

fn group(screen: Option<ScreenId>) -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().filter(move |group| group.screen == screen).flat_map(|group| &group.commands)
}

/// Takes in the user's `keys.toml`, if there is one.
pub fn configure(config: Option<&Path>) -> Result<()> {
    if let Some(path) = config.map(|folder| folder.join("keys.toml")).filter(|path| path.exists()) {
        let patch = lines::read_toml(&path).and_then(key_file::parse);
        PATCH.set(patch.with_context(|| path.display().to_string())?).ok();
    }
    Ok(())
}

/// Lists every command with its keys, for `misread keys`.
pub fn keys(config: Option<&Path>) -> Result<ReportTable> {
    configure(config)?;
    let columns = [("group", "group"), ("keys", "keys"), ("does", "does"), ("name", "name")];
    let mut table = ReportTable::new("keys", "Keys", &columns);
    for Group { title, commands, .. } in GROUPS.iter() {
        let row = |own: &Command| {
            Row::new([*title, &own.all_keys(), own.description, own.name].map(Cell::text))
        };
        table.rows.extend(commands.iter().map(row));
    }
    let file = config.map(|folder| {
        format!(" To change one, write NAME = \"KEY\" in {}", folder.join("keys.toml").display())
    });
    Ok(table
        .noting(format!("A command with no key is in the palette.{}", file.unwrap_or_default())))
}

/// Returns what a key does wherever no screen has its own use for it.
pub fn action(key: KeyEvent) -> Option<Action> {
    find(key, group(None))
}

pub fn action_on(screen: ScreenId, key: KeyEvent) -> Option<Action> {
    find(key, group(Some(screen)).chain(group(None)))
}

fn find(key: KeyEvent, mut commands: impl Iterator<Item = &'static Command>) -> Option<Action> {
    let name = key_name(key)?;
    commands.find_map(|command| {
        let place = command.keys().iter().position(|key| *key == name)?;
        Some(if matches!(command.action, Action::Label(_)) {
            Action::Label(place as u8)
        } else {
            command.action
        })
    })
}

/// Returns an action's first key. For one that has none, it is the palette's.
pub fn key(action: Action) -> &'static str {
    let nth = |action: Action, place: u8| {
        commands().find(|command| command.action == action)?.keys().get(usize::from(place)).copied()
    };
    match action {
        Action::Label(place) => nth(Action::Label(0), place),
        _ => nth(action, 0).or(nth(Action::Palette, 0)),
    }
    .unwrap_or_default()
}

impl Command {
    pub fn keys(&self) -> Vec<&'static str> {
        match PATCH.get().and_then(|patch| patch.get(self.name)) {
            Some(own) => own.iter().map(String::as_str).collect(),
            None => self.default_keys.into(),
        }
    }

    fn all_keys(&self) -> String {
        if self.keys() == LABEL_KEYS { "1–9".into() } else { self.keys().join(" ") }
    }

    /// Returns as many of its keys as the help has room for.
    pub fn shown_keys(&self) -> String {
        Some(self.all_keys())
            .filter(|all| all.chars().count() < 10)
            .unwrap_or_else(|| key(self.action).into())
    }
}

fn key_name(key: KeyEvent) -> Option<String> {
    if let Some((_, names)) = NAMED_KEYS.iter().find(|(code, _)| *code == key.code) {
        return Some(names[0].into());
    }
    let held = [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
    match (key.code, held) {
        (KeyCode::F(number), _) => Some(format!("F{number}")),
        (KeyCode::Char(c), [true, false]) => Some(format!("Ctrl-{c}")),
        // Windows reports AltGr as Ctrl with Alt, and some keyboards need it for ordinary signs.
        (KeyCode::Char(c), [true, true] | [false, false]) => Some(c.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::generated;

    #[test]
    fn no_key_or_name_has_two_commands() {
        let keys = |screen| group(screen).flat_map(Command::keys).collect();
        let mut lists: Vec<Vec<&str>> = GROUPS.iter().map(|group| keys(group.screen)).collect();
        lists.push(commands().map(|command| command.name).collect());
        for mut list in lists {
            list.sort_unstable();
            assert!(list.is_sorted_by(|a, b| a < b), "{list:?}");
        }
    }

    #[test]
    fn the_key_reference_is_that_of_the_code() {
        let mut page = "# Keys\n\nThis page is made from the code. A command with no key is in the palette, under `:`. \
            `Ctrl-c` closes a dialog, or quits.\nThe names are for [your own keys](looks.md#your-own-keys).\n".to_owned();
        for Group { title, commands, .. } in GROUPS.iter() {
            page += &format!("\n## {title}\n\n| Keys | Does | Name |\n|---|---|---|\n");
            for command in commands {
                let keys: Vec<String> =
                    command.all_keys().split_whitespace().map(|key| format!("`{key}`")).collect();
                page += &format!(
                    "| {} | {} | `{}` |\n",
                    keys.join(" "),
                    command.description,
                    command.name
                );
            }
        }
        generated::check("docs/keys.md", &page);
    }

    #[test]
    fn every_finding_has_one_command() {
        for finding in FINDINGS {
            let own: Vec<&Command> = commands()
                .filter(|command| command.action == Action::ShowFinding(finding.name))
                .collect();
            assert!(matches!(own[..], [only] if only.name == finding.name), "{}", finding.name);
        }
        assert!(commands().all(|command| !command.description.is_empty()));
    }

    #[test]
    fn a_digit_with_alt_labels_nothing() {
        assert_eq!(action(KeyCode::Char('2').into()), Some(Action::Label(1)));
        assert_eq!(action(KeyEvent::new(KeyCode::Char('2'), KeyModifiers::ALT)), None);
    }
}
