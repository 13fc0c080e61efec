//! Words a remedy as what to press in the app. The remedies that the app asks about are in `dialogs::questions`.

use super::input::action::Action;
use super::input::keymap::key;
use crate::error::{Listing, Problem, Remedy};

/// An error as the app shows it.
pub fn describe(error: &anyhow::Error) -> String {
    Problem::of(error).worded(advice)
}

/// `None` where the cause says enough.
pub fn advice(remedy: &Remedy) -> Option<String> {
    let press = |action: Action, effect: &str| format!("{} {effect}", key(action));
    Some(match remedy {
        Remedy::NameEncoding => "save the file as UTF-8 CSV".into(),
        Remedy::OrderTasks => "move it to the top of the file".into(),
        Remedy::MergeLabels { usual, .. } => {
            format!("if it means “{usual}”, mend the file and open it again")
        }
        Remedy::LinkQuestion { .. } => {
            press(Action::Team, "merges the journal again, and asks where they count")
        }
        Remedy::ImportAs(name) => format!("open its file, named {name}, to see them"),
        Remedy::ImportWithRole(role) => format!(
            "{} opens a file, and {} makes it a {role} set",
            key(Action::OpenFile),
            key(Action::Manage)
        ),
        Remedy::ImportOrChooseWorkspace => press(Action::OpenFile, "opens a file of tweets"),
        Remedy::NameMirror => {
            format!("try again, or download the files and open them with {}", key(Action::OpenFile))
        }
        Remedy::MapModelLabels | Remedy::MapModelLabel(_) | Remedy::KeepModelLabels => {
            press(Action::MapLabels, "says what the model's labels count as")
        }
        Remedy::FineTune => "choose one that has been trained as a classifier".into(),
        Remedy::AddVectors => press(Action::AddResources, "adds them"),
        Remedy::UsePreset(name) => format!("train from scratch with {name}"),
        Remedy::DropTeacher => "train from scratch with default".into(),
        Remedy::LearnFromTest => press(Action::Train, "lets you choose what is learned from"),
        Remedy::ChooseTrainingSets => "choose the training sets in the training dialog".into(),
        Remedy::ChooseDevSet => press(Action::Manage, "changes a dataset's role"),
        Remedy::ChooseFormat | Remedy::ExportWhole => press(Action::Export, "offers other formats"),
        Remedy::ChooseCsv => "export it as CSV".into(),
        Remedy::RenameExport | Remedy::OverwriteSource { .. } => "choose another name".into(),
        Remedy::FillLabels => "list only the labelled tweets first, with -is:unlabelled".into(),
        Remedy::NameAnnotator => press(Action::Team, "says who is labelling"),
        Remedy::HandIn => press(Action::Team, "sends your work, and so hands it in"),
        Remedy::SendJournal => "ask for the file that misread writes when work is sent".into(),
        Remedy::RemoveResource(_) => {
            press(Action::AddResources, "adds it again from where it now is")
        }
        Remedy::LookUp(Listing::Presets) => press(Action::Train, "lists the presets that can"),
        _ => return None,
    })
}
