//! Asks for a file or a folder, and lists those that fit what has been typed.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use tui_input::Input;

use super::{Dialog, Flow, WIDTH, draw_keys};
use crate::tui::context::Context;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, list_movement, type_into};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::{plain, tinted};

/// What is done with the chosen path.
type Answer = Box<dyn Fn(&mut Context, PathBuf)>;

/// A dialog in which a path is typed, pasted or chosen from a list.
pub struct FilePrompt {
    title: &'static str,
    /// What choosing a folder means, if one can be chosen.
    folder_meaning: Option<&'static str>,
    input: Input,
    /// Names in the typed folder. A folder's ends with a separator, and an empty one is the folder
    /// itself.
    entries: Vec<String>,
    cursor: Cursor,
    answer: Answer,
}

impl FilePrompt {
    pub fn new(title: &'static str, answer: impl Fn(&mut Context, PathBuf) + 'static) -> Self {
        let mut prompt = Self {
            title,
            folder_meaning: None,
            input: Input::default(),
            entries: Vec::new(),
            cursor: Cursor::default(),
            answer: Box::new(answer),
        };
        prompt.list();
        prompt
    }

    /// Lets a folder be chosen too, and says what that means.
    pub fn or_folder(self, meaning: &'static str) -> Self {
        Self { folder_meaning: Some(meaning), ..self }
    }

    /// Returns the path once one has been chosen.
    fn edit(&mut self, event: &Event) -> Option<PathBuf> {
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

    /// Returns the folder, and the start of a name in it. A file dropped on a terminal arrives in
    /// quotes.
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
        if start.is_empty() && !folder.is_empty() && self.folder_meaning.is_some() {
            entries.insert(0, String::new());
        }
        if "..".starts_with(start) {
            entries.push(format!("..{MAIN_SEPARATOR}"));
        }
        self.entries = entries;
        self.cursor.at = 0;
    }
}

impl Dialog for FilePrompt {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        let Some(path) = self.edit(event) else { return Flow::Stay };
        (self.answer)(context, path);
        Flow::Close
    }

    fn click(&mut self, context: &mut Context, click: Click) -> Flow {
        let Click::Row(row) = click else { return Flow::Stay };
        self.cursor.at = row;
        self.handle(context, &Event::Key(KeyCode::Enter.into()))
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let mut area = canvas.dialog(area, (WIDTH, 15), self.title, "type or paste a path");
        draw_keys(
            canvas,
            &mut area,
            &[
                ("Enter", "open", KeyCode::Enter),
                ("Tab", "complete", KeyCode::Tab),
                ("Esc", "close", KeyCode::Esc),
            ],
        );
        canvas.input(&mut area, tinted("› ", canvas.theme.accent), &self.input);
        if self.entries.is_empty() {
            canvas.line(&mut area, canvas.faint("  No file has this name."));
        }
        for place in self.cursor.window(area.height, self.entries.len()) {
            let name = match self.entries[place].as_str() {
                "" => tinted(self.folder_meaning.unwrap_or_default(), canvas.theme.accent),
                name => plain(name),
            };
            canvas.row(&mut area, place, place == self.cursor.at, [name]);
        }
    }
}

/// Reads `~` as a shell would.
pub fn expand(path: &str) -> PathBuf {
    let in_home = Path::new(path).strip_prefix("~").ok().zip(dirs::home_dir());
    in_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
