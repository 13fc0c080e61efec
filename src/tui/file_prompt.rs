//! Asks for a file or a folder, and lists those that fit what has been typed.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::cursor::Cursor;
use super::picker::{list_movement, type_into};

#[derive(Clone, Copy, Default)]
pub enum Purpose {
    /// Or a model file.
    #[default]
    Tweets,
    Texts,
    Predictions,
    /// Lexicons, lists and vectors.
    Resources,
    Guidelines,
    Journals,
    Backup,
}

impl Purpose {
    /// The dialog's title, and what choosing a folder means, if one can be chosen.
    pub fn titles(self) -> (&'static str, &'static str) {
        match self {
            Self::Tweets => {
                ("Open tweets, a model or a work package", "every file of tweets in this folder")
            }
            Self::Texts => ("That file has ids and labels. Open the one with the tweets", ""),
            Self::Predictions => ("Add predictions for this dataset", ""),
            Self::Resources => ("Add lexicons, lists or vectors", "all that this folder holds"),
            Self::Guidelines => ("Add guidelines from a Markdown file", ""),
            Self::Journals => ("Merge colleagues' work", "every journal in this folder"),
            Self::Backup => ("Restore a backup", ""),
        }
    }
}

#[derive(Default)]
pub struct FilePrompt {
    pub purpose: Purpose,
    pub input: Input,
    /// Names in the typed folder; a folder's ends with a separator. An empty one is the folder itself.
    pub entries: Vec<String>,
    pub cursor: Cursor,
}

impl FilePrompt {
    pub fn new(purpose: Purpose) -> Self {
        let mut prompt = Self { purpose, ..Self::default() };
        prompt.list();
        prompt
    }

    /// Returns the path once one has been chosen.
    pub fn handle(&mut self, event: &Event) -> Option<PathBuf> {
        let code = event.as_key_event().map(|key| key.code);
        if let Some(movement) = list_movement(event) {
            self.cursor.step(movement, self.entries.len());
        } else if matches!(code, Some(KeyCode::Enter | KeyCode::Tab)) {
            let (folder, start) = self.typed();
            let entry = self.entries.get(self.cursor.at).map_or(start, String::as_str);
            let path = format!("{folder}{entry}");
            if code == Some(KeyCode::Enter) && !entry.ends_with(is_separator) && !path.is_empty() {
                return Some(expand(&path));
            }
            self.input = Input::new(path);
            self.list();
        } else if type_into(&mut self.input, event) {
            self.list();
        }
        None
    }

    /// The folder, and the start of a name in it. A file dropped on a terminal arrives in quotes.
    fn typed(&self) -> (&str, &str) {
        let typed = self.input.value().trim().trim_matches(['\'', '"']);
        typed.split_at(typed.rfind(is_separator).map_or(0, |at| at + 1))
    }

    fn list(&mut self) {
        let (folder, start) = self.typed();
        let found = Path::new(".").join(expand(folder)).read_dir().into_iter().flatten().flatten();
        let named = found.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)));
        let fits = |name: &str| {
            name.to_lowercase().starts_with(&start.to_lowercase())
                && (!name.starts_with('.') || !start.is_empty())
        };
        let marked = |(name, entry): (String, std::fs::DirEntry)| {
            if entry.path().is_dir() { format!("{name}{MAIN_SEPARATOR}") } else { name }
        };
        let mut entries: Vec<String> = named.filter(|(name, _)| fits(name)).map(marked).collect();
        entries.sort_by_cached_key(|name| {
            (name.trim_end_matches(is_separator) != start, name.to_lowercase())
        });
        if start.is_empty() && !folder.is_empty() && !self.purpose.titles().1.is_empty() {
            entries.insert(0, String::new());
        }
        if "..".starts_with(start) {
            entries.push(format!("..{MAIN_SEPARATOR}"));
        }
        (self.entries, self.cursor.at) = (entries, 0);
    }
}

/// Reads `~` as a shell would.
pub fn expand(path: &str) -> PathBuf {
    let in_home = Path::new(path).strip_prefix("~").ok().zip(dirs::home_dir());
    in_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
