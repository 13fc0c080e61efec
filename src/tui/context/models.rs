//! The workspace's models, and the one of them that comparisons are about.

use super::Context;
use crate::model::Manifest;
use crate::tui::input::cursor::Cursor;

/// The models by name, oldest first, with one of them selected.
pub struct ModelList {
    pub list: Vec<(String, Manifest)>,
    pub cursor: Cursor,
}

impl ModelList {
    pub fn new(list: Vec<(String, Manifest)>) -> Self {
        Self { list, cursor: Cursor::default() }
    }

    pub fn selected(&self) -> Option<&(String, Manifest)> {
        self.list.get(self.cursor.at)
    }

    pub fn select(&mut self, name: &str) {
        self.cursor.at = self.list.iter().position(|(other, _)| other == name).unwrap_or(0);
    }

    pub fn replace_list(&mut self, list: Vec<(String, Manifest)>) {
        let selected = self.selected().map(|(name, _)| name.clone());
        self.list = list;
        self.select(&selected.unwrap_or_default());
    }
}

impl Context {
    /// Returns the model in use and then the selected one. If they are the same, its parent comes
    /// first.
    pub fn models_to_compare(&self) -> Option<[String; 2]> {
        let (eval, (name, manifest)) = self.eval.as_ref().zip(self.models.selected())?;
        let is_listed = |parent: &&String| self.models.list.iter().any(|(name, _)| name == *parent);
        let parent = manifest.card.parent.as_ref().filter(is_listed);
        let rival =
            Some(&eval.model.name).filter(|in_use| *in_use != name).or(parent).unwrap_or(name);
        Some([rival.clone(), name.clone()])
    }
}
