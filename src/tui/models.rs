//! The Models screen's state: the list, and the selected model's scores beside another's.

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::Screen;
use crate::analysis::Comparison;
use crate::base::progress::{Progress, Status};
use crate::model::Manifest;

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
    /// None where the selected model's labels are not the dataset's.
    pub comparison: Option<Comparison>,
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

    /// Sets the selected model against the one in use or, if it is that one, against its parent.
    pub fn compare(&mut self) {
        let (Some(subject), Some((name, manifest)), Screen::Models) =
            (self.subject.clone(), self.models.selected(), self.screen)
        else {
            return;
        };
        let parent = manifest
            .card
            .parent
            .as_ref()
            .filter(|parent| self.models.list.iter().any(|(name, _)| name == *parent));
        let rival = Some(&subject.model.name)
            .filter(|in_use| *in_use != name)
            .or(parent)
            .unwrap_or(name)
            .clone();
        let (name, consensus) = (name.clone(), self.scribe.consensus());
        let (workspace, device) = (self.workspace.clone(), self.device.clone());
        let work = move |progress: &Progress| {
            let dataset = &subject.dataset;
            let outcome = |name: &str| {
                let model = if name == subject.model.name {
                    subject.model.clone()
                } else {
                    workspace.model(name)?.into()
                };
                let map = workspace.label_map(model.model.labels(), subject.labels());
                map.map(|map| workspace.outcome(&model, dataset, Some(map), &device, progress))
                    .transpose()
            };
            let (new, old) = (outcome(&name)?, if rival == name { None } else { outcome(&rival)? });
            let corrected = consensus()?.apply_to(&dataset.data);
            let comparison = new.as_ref().map(|new| {
                Comparison::new(
                    &dataset.data,
                    &corrected,
                    [old.as_ref().unwrap_or(new).contender(), new.contender()],
                )
            });
            let rival = if old.is_some() { rival } else { name.clone() };
            Ok(Contest { names: [rival, name], dataset: dataset.info.name.clone(), comparison })
        };
        self.jobs.start(Job::Compare, work, |app, contest| app.models.contest = Some(contest));
    }
}
