//! The Models screen's state: the list, and the selected model's scores beside another's.

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::Screen;
use crate::analysis::{Comparison, Gold, Outcome};
use crate::annotation::Edit;
use crate::base::progress::{Progress, Status};
use crate::model::Manifest;
use crate::ops::evaluate::Selection;

pub struct Models {
    pub list: Vec<(String, Manifest)>,
    pub cursor: Cursor,
    pub contest: Option<Contest>,
    /// The model that was last trained, and how its last stage went.
    pub last_run: Option<(String, Status)>,
    /// A new model whose scores the user has yet to look at.
    pub unseen: Option<String>,
}

/// An older model and the selected one, on the open dataset. With no other to hand, both are the same.
pub struct Contest {
    pub names: [String; 2],
    pub dataset: String,
    /// None where the selected model cannot be scored on it.
    pub results: Option<Results>,
}

pub struct Results {
    /// Indexed by [`Gold`].
    pub comparisons: [Comparison; 2],
    /// The gold that leads: the original, unless it has no tweet to compare on.
    pub gold: Gold,
    /// Whether the two would score any tweet differently.
    pub golds_differ: bool,
    /// Rows with a corrected label, learned from or not, and how many each model gets right.
    pub corrections: usize,
    pub corrections_right: [usize; 2],
}

impl Results {
    fn new(selection: &Selection, outcomes: [&Outcome; 2]) -> Self {
        let corrected = &selection.corrected;
        let comparisons = Gold::BOTH.map(|gold| {
            Comparison::new(
                selection.eval.labels(),
                selection.labels_in(gold),
                &selection.scope,
                outcomes,
            )
        });
        let corrections = selection.scope.filtered(|row| corrected.edits[row] == Edit::Corrected);
        let right = |outcome: &Outcome| {
            corrections
                .iter()
                .filter(|&row| corrected.labels[row] == Some(outcome.predictions.labels()[row]))
                .count()
        };
        let [by_original, by_corrected] = &comparisons;
        let compared = by_original.fair.or(&by_corrected.fair);
        let original = selection.labels_in(Gold::Original);
        let has_only_corrected = by_original.fair.count() == 0 && compared.count() > 0;
        Self {
            golds_differ: compared.iter().any(|row| original[row] != corrected.labels[row]),
            corrections: corrections.count(),
            corrections_right: outcomes.map(right),
            gold: if has_only_corrected { Gold::Corrected } else { Gold::Original },
            comparisons,
        }
    }

    pub fn comparison(&self) -> &Comparison {
        &self.comparisons[self.gold as usize]
    }
}

impl Models {
    pub fn new(list: Vec<(String, Manifest)>) -> Self {
        Self { list, cursor: Cursor::default(), contest: None, last_run: None, unseen: None }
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

impl App {
    pub fn select_model(&mut self, place: usize) {
        self.models.cursor.at = place.min(self.models.list.len() - 1);
        self.compare();
    }

    pub fn use_selected_model(&mut self) {
        if let Some((name, _)) = self.models.selected() {
            let name = name.clone();
            self.tell(format!("Now showing the predictions of {name}."));
            self.open(None, Some(name));
            self.screen = Screen::Tweets;
        }
    }

    /// The selected model after the one in use or, if it is that one, after its parent.
    pub fn models_to_compare(&self) -> Option<[String; 2]> {
        let (eval, (name, manifest)) = self.eval.as_ref().zip(self.models.selected())?;
        let is_listed = |parent: &&String| self.models.list.iter().any(|(name, _)| name == *parent);
        let parent = manifest.card.parent.as_ref().filter(is_listed);
        let rival =
            Some(&eval.model.name).filter(|in_use| *in_use != name).or(parent).unwrap_or(name);
        Some([rival.clone(), name.clone()])
    }

    /// Where it will be seen: on the Models screen, or in the news of a new model.
    pub fn compare(&mut self) {
        let is_wanted = self.screen == Screen::Models || self.models.unseen.is_some();
        let (Some(eval), Some([rival, name]), true) =
            (self.eval.clone(), self.models_to_compare(), is_wanted)
        else {
            return;
        };
        let ledger = self.writer.ledger();
        let work = move |progress: &Progress| {
            let [new, old] = [&name, &rival].map(|name| eval.outcome_of(name, progress).ok());
            let selection = Selection::new(eval, &ledger()?, Gold::Original)?;
            let results = new
                .as_deref()
                .map(|new| Results::new(&selection, [old.as_deref().unwrap_or(new), new]));
            let rival = if old.is_some() { rival } else { name.clone() };
            Ok(Contest {
                names: [rival, name],
                dataset: selection.eval.dataset.info.name.clone(),
                results,
            })
        };
        self.jobs.start(Job::Compare, work, |app, contest| app.models.contest = Some(contest));
    }
}
