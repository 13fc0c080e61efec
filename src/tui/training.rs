//! The training dialog, and the run that it starts.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::{App, Overlay};
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::picker::{list_movement, type_into};
use crate::base::progress::Progress;
use crate::model::Preset;
use crate::workspace::{Tally, TrainRequest};

/// One way to get a new model.
pub struct Way {
    pub title: String,
    pub description: String,
    request: TrainRequest,
}

pub struct TrainDialog {
    pub ways: Vec<Way>,
    pub cursor: Cursor,
    pub name: Input,
    pub learns_from_test: bool,
    /// What the run would learn from, without test tweets and with them, or why it cannot start.
    pub preview: Option<Result<[Tally; 2], String>>,
    pub refusal: Option<String>,
}

impl TrainDialog {
    fn request(&self) -> TrainRequest {
        let way = self.ways[self.cursor.at].request.clone();
        TrainRequest {
            name: self.name.value().into(),
            learn_from_test: self.learns_from_test,
            ..way
        }
    }

    pub fn tally(&self) -> Option<&Tally> {
        self.preview
            .as_ref()?
            .as_ref()
            .ok()
            .map(|tallies| &tallies[usize::from(self.learns_from_test)])
    }
}

impl App {
    pub fn offer_training(&mut self) {
        if self.jobs.is_running(Job::Train) {
            return self.tell(format!(
                "A model is already training; {} cancels it.",
                keymap::key(Action::CancelTraining)
            ));
        }
        let Some(subject) = &self.subject else { return self.tell("Open some tweets first.") };
        let parent = &subject.model.name;
        let request = TrainRequest {
            labels: Some(subject.labels().clone()),
            ..TrainRequest::new(String::new())
        };
        let description = match subject.has_own_labels() {
            true => "keeps what the model knows and adds what is new to it; takes seconds",
            false => "keeps the model's embeddings and filters, and learns these labels with them",
        };
        let from = Some(parent.clone());
        let mut ways = vec![Way {
            title: format!("Continue from {parent}"),
            description: description.into(),
            request: TrainRequest { from, ..request.clone() },
        }];
        ways.extend(Preset::built_in_names().map(|preset| Way {
            title: format!("From scratch, {preset} preset"),
            description: Preset::load(preset).map(|preset| preset.description).unwrap_or_default(),
            request: TrainRequest { preset: preset.into(), ..request.clone() },
        }));
        let name = Input::new(self.workspace.next_model_name(parent));
        let mut dialog = TrainDialog {
            ways,
            name,
            cursor: Cursor::default(),
            learns_from_test: false,
            preview: None,
            refusal: None,
        };
        self.preview(&mut dialog);
        self.overlay = Some(Overlay::Train(dialog));
    }

    fn preview(&mut self, dialog: &mut TrainDialog) {
        let (workspace, request, consensus) =
            (self.workspace.clone(), dialog.request(), self.scribe.consensus());
        let work = move |_: &Progress| {
            Ok(workspace
                .preview_training(&request, &consensus()?)
                .map_err(|error| format!("{error:#}")))
        };
        self.jobs.start(Job::Preview, work, |app, preview| {
            if let Some(Overlay::Train(dialog)) = &mut app.overlay {
                dialog.preview = Some(preview);
            }
        });
    }

    pub fn choose_way(&mut self, place: usize) {
        if let Some(Overlay::Train(mut dialog)) = self.overlay.take() {
            dialog.cursor.at = place;
            self.preview(&mut dialog);
            self.overlay = Some(Overlay::Train(dialog));
        }
    }

    /// Says whether the dialog is done with.
    pub fn edit_training(
        &mut self,
        dialog: &mut TrainDialog,
        event: &Event,
        confirms: bool,
    ) -> bool {
        dialog.refusal = None;
        if confirms {
            dialog.refusal = match self.workspace.check_model_name(dialog.name.value()) {
                Err(error) => Some(error.to_string()),
                Ok(()) if dialog.tally().is_some_and(Tally::is_empty) => {
                    Some("there is nothing to learn from yet".into())
                }
                Ok(()) => None,
            };
            if dialog.refusal.is_none() {
                self.train(dialog.request());
                return true;
            }
        } else if let Some(movement) = list_movement(event) {
            dialog.cursor.step(movement, dialog.ways.len());
            self.preview(dialog);
        } else if event.as_key_event().is_some_and(|key| key.code == KeyCode::Char(' ')) {
            dialog.learns_from_test ^= true;
        } else {
            type_into(&mut dialog.name, event);
        }
        false
    }

    fn train(&mut self, request: TrainRequest) {
        let (workspace, device, consensus) =
            (self.workspace.clone(), self.device.clone(), self.scribe.consensus());
        let work = move |progress: &Progress| {
            let name = workspace.train(&request, &consensus()?, &device, progress)?.name;
            Ok((name, progress.status(), workspace.models()?))
        };
        self.models.unseen = None;
        self.jobs.start(Job::Train, work, |app, (name, status, models)| {
            // A listing from before the model was saved would lose it again.
            app.jobs.cancel(Job::List);
            app.models.list = models;
            app.models.select(&name);
            app.models.unseen = Some(name.clone()).filter(|_| app.screen != Screen::Models);
            app.models.last_run = Some((name, status));
            app.compare();
        });
    }

    pub fn cancel_training(&mut self) {
        let was_running = self.jobs.cancel(Job::Train);
        self.tell(if was_running {
            "Training cancelled; no model was saved."
        } else {
            "Nothing is training."
        });
    }
}
