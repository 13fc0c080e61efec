//! The training dialog, and the run that it starts.

use std::time::Duration;

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::{App, Overlay};
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::menus::run;
use super::picker::{list_movement, type_into};
use super::prompt::Notice;
use crate::base::net::hub;
use crate::base::progress::Progress;
use crate::corpus::LabelSet;
use crate::model::{Preset, Start};
use crate::ops;
use crate::ops::training::{MissingResource, Tally, TrainRequest};
use crate::report::ReportTable;

const PAUSE_BEFORE_COUNTING: Duration = Duration::from_millis(60);

/// One way to get a new model.
pub struct Way {
    pub title: String,
    pub description: String,
    suggested_name: String,
    request: TrainRequest,
}

pub struct TrainDialog {
    pub ways: Vec<Way>,
    pub cursor: Cursor,
    pub name: Input,
    pub learns_from_test: bool,
    /// Whether the name is still the one that was suggested, and so follows the chosen way.
    has_suggested_name: bool,
    /// What the run would learn from, without test tweets and with them, or why it cannot start.
    pub preview: Option<Result<[Tally; 2], String>>,
    /// Whether the dialog now shows what the run lacks, and asks whether to go on.
    pub is_warning: bool,
    pub missing_resources: Vec<MissingResource>,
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
    pub fn refuses_second_training(&mut self) -> bool {
        let is_running = self.jobs.is_running(Job::Train);
        if is_running {
            let key = keymap::key(Action::CancelTraining);
            self.tell(format!("Something is already training; {key} cancels it."));
        }
        is_running
    }

    pub fn offer_training(&mut self) {
        if self.refuses_second_training() {
            return;
        }
        let Some(eval) = &self.eval else { return self.tell("Open some tweets first.") };
        let parent = &eval.model.name;
        let is_two_way = eval.dataset.is_narrowed && eval.labels().same_as(&LabelSet::two_way());
        let request = TrainRequest {
            labels: Some(eval.labels().clone()),
            question: Some(eval.dataset.data.question.clone()),
            changes: Vec::from_iter(is_two_way.then(|| "two_way=true".into())),
            ..TrainRequest::new("default")
        };
        let is_slow = eval.model.model.cost().is_slow;
        let description = match eval.has_own_labels() {
            true if is_slow => {
                "keeps what the model knows and adds what is new to it; takes minutes"
            }
            false if is_slow => "keeps the model's encoder, and fine-tunes it for these labels",
            true => "keeps what the model knows and adds what is new to it; takes seconds",
            false => "keeps the model's embeddings and filters, and learns these labels with them",
        };
        let from = Some(parent.clone());
        let mut ways = vec![Way {
            title: format!("Continue from {parent}"),
            description: description.into(),
            suggested_name: self.workspace.next_model_name(parent),
            request: TrainRequest { from, ..request.clone() },
        }];
        ways.retain(|_| eval.model.model.precomputed().is_none());
        let can_teach =
            eval.has_own_labels() && (is_slow || eval.model.model.precomputed().is_some());
        ways.extend(can_teach.then(|| Way {
            title: format!("A CNN taught by {parent}"),
            description: "a quick model with exact attributions, which learns this one's answers for the training and distant tweets".into(),
            suggested_name: self.workspace.next_model_name("student"),
            request: TrainRequest { teacher: Some(parent.clone()), ..request.clone() },
        }));
        ways.extend(Preset::built_in_names().filter_map(|name| {
            let Preset { system, description, .. } = Preset::load(name, &[]).ok()?;
            let start = if matches!(system.spec().start, Start::Pretrained(_)) {
                "Fine-tune"
            } else {
                "From scratch"
            };
            Some(Way {
                title: format!("{start}: {name}"),
                suggested_name: self.workspace.next_model_name(name),
                description,
                request: TrainRequest { preset: name.into(), ..request.clone() },
            })
        }));
        let mut dialog = TrainDialog {
            ways,
            name: Input::default(),
            has_suggested_name: true,
            is_warning: false,
            missing_resources: Vec::new(),
            cursor: Cursor::default(),
            learns_from_test: false,
            preview: None,
            refusal: None,
        };
        self.preview(&mut dialog);
        self.overlay = Some(Overlay::Train(dialog));
    }

    fn preview(&mut self, dialog: &mut TrainDialog) {
        if dialog.has_suggested_name {
            dialog.name = Input::new(dialog.ways[dialog.cursor.at].suggested_name.clone());
        }
        dialog.preview = None;
        let (workspace, request, ledger) =
            (self.workspace.clone(), dialog.request(), self.writer.ledger());
        let work = move |progress: &Progress| {
            // Scrolling through the ways must not start a count for each.
            std::thread::sleep(PAUSE_BEFORE_COUNTING);
            progress.check()?;
            Ok(ops::training::preview_training(&workspace, &request, &ledger()?)
                .map_err(|error| super::advice::describe(&error)))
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
            dialog.missing_resources =
                ops::training::missing_resources(&self.workspace, &dialog.request())
                    .unwrap_or_default();
            if dialog.refusal.is_none()
                && !dialog.missing_resources.is_empty()
                && !dialog.is_warning
            {
                dialog.is_warning = true;
            } else if dialog.refusal.is_none() {
                self.train(dialog.request());
                return true;
            }
        } else if dialog.is_warning {
            let wants_to_add =
                event.as_key_event().and_then(keymap::action) == Some(Action::AddResources);
            if wants_to_add {
                self.act(Action::AddResources);
            }
            return wants_to_add;
        } else if let Some(movement) = list_movement(event) {
            dialog.cursor.step(movement, dialog.ways.len());
            self.preview(dialog);
        } else if event.as_key_event().is_some_and(|key| key.code == KeyCode::Char(' ')) {
            dialog.learns_from_test ^= true;
        } else {
            dialog.has_suggested_name &= !type_into(&mut dialog.name, event);
        }
        false
    }

    /// Starts the dialog's usual run, with the edits of test tweets.
    pub fn train_on_edits(&mut self) {
        self.offer_training();
        if let Some(Overlay::Train(dialog)) = self.overlay.take() {
            self.train(TrainRequest { learn_from_test: true, ..dialog.request() });
        }
    }

    fn train(&mut self, request: TrainRequest) {
        if let (false, Ok(Some(base))) = (request.may_download, request.download()) {
            let note = format!(
                "This preset starts from {base}, which is not on this computer. It would come from {}, once.",
                hub::endpoint()
            );
            let agreed = TrainRequest { may_download: true, ..request };
            let choice = ("download it and train", run(move |app| app.train(agreed.clone())));
            let sheet =
                ReportTable::new("download", "Download a pretrained encoder", &[]).noting(note);
            self.overlay = Some(Overlay::Notice(Notice::new(sheet, Some(choice))));
            return;
        }
        let (workspace, device, ledger) =
            (self.workspace.clone(), self.device.clone(), self.writer.ledger());
        let work = move |progress: &Progress| {
            let name =
                ops::training::train(&workspace, &request, &ledger()?, &device, progress)?.name;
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
        if !self.jobs.is_running(Job::Train) && self.tasks.cancel() {
            return;
        }
        let was_running = self.jobs.cancel(Job::Train);
        self.tell(if was_running {
            "Training cancelled; no unfinished model was saved."
        } else {
            "Nothing is training."
        });
    }
}
