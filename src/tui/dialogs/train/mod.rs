//! The dialog that chooses how to train a new model.

mod view;

use std::time::Duration;

use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use tui_input::Input;

use super::{Dialog, Flow};
use crate::base::progress::Progress;
use crate::corpus::LabelSet;
use crate::model::{DeviceKind, Preset, Start};
use crate::ops;
use crate::ops::training::{MissingResource, Tally, TrainRequest};
use crate::tui::advice::describe;
use crate::tui::commands::training::{refuses_second_training, train};
use crate::tui::context::Context;
use crate::tui::context::requests::deliver;
use crate::tui::dialogs;
use crate::tui::input::action::Action;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, is_enter, key_code, keymap, list_movement, type_into};
use crate::tui::widgets::canvas::Canvas;

const PAUSE_BEFORE_COUNTING: Duration = Duration::from_millis(60);

/// One recipe for a new model, such as a preset or fine-tuning the open one.
struct Recipe {
    title: String,
    description: String,
    suggested_name: String,
    request: TrainRequest,
}

/// The state of the training dialog.
pub struct TrainDialog {
    recipes: Vec<Recipe>,
    cursor: Cursor,
    name: Input,
    learns_from_test: bool,
    /// Whether the name is still the one that was suggested, and so follows the chosen recipe.
    has_suggested_name: bool,
    /// What the run would learn from, without test tweets and with them, or why it cannot start.
    preview: Option<Result<[Tally; 2], String>>,
    /// Whether the dialog now shows what the run lacks, and asks whether to go on.
    is_warning: bool,
    missing_resources: Vec<MissingResource>,
    refusal: Option<String>,
}

impl TrainDialog {
    pub fn request(&self) -> TrainRequest {
        let recipe = self.recipes[self.cursor.at].request.clone();
        TrainRequest {
            name: self.name.value().into(),
            learn_from_test: self.learns_from_test,
            ..recipe
        }
    }

    fn tally(&self) -> Option<&Tally> {
        self.preview
            .as_ref()?
            .as_ref()
            .ok()
            .map(|tallies| &tallies[usize::from(self.learns_from_test)])
    }

    /// Lists the recipes for the open dataset and model, or says why nothing can be trained now.
    pub fn new(context: &mut Context) -> Option<Self> {
        if refuses_second_training(context) {
            return None;
        }
        let Some(eval) = &context.eval else {
            context.tell("Open some tweets first.");
            return None;
        };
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
        let mut recipes = vec![Recipe {
            title: format!("Continue from {parent}"),
            description: description.into(),
            suggested_name: context.workspace.next_model_name(parent),
            request: TrainRequest { from, ..request.clone() },
        }];
        recipes.retain(|_| eval.model.model.precomputed().is_none());
        let can_teach =
            eval.has_own_labels() && (is_slow || eval.model.model.precomputed().is_some());
        recipes.extend(can_teach.then(|| Recipe {
            title: format!("A CNN taught by {parent}"),
            description: "a quick model with exact attributions, which learns this one's answers for the training and distant tweets".into(),
            suggested_name: context.workspace.next_model_name("student"),
            request: TrainRequest { teacher: Some(parent.clone()), ..request.clone() },
        }));
        recipes.extend(Preset::built_in_names().filter_map(|name| {
            let Preset { system, description, .. } = Preset::load(name, &[]).ok()?;
            let start = if matches!(system.spec().start, Start::Pretrained(_)) {
                "Fine-tune"
            } else {
                "From scratch"
            };
            Some(Recipe {
                title: format!("{start}: {name}"),
                suggested_name: context.workspace.next_model_name(name),
                description,
                request: TrainRequest { preset: name.into(), ..request.clone() },
            })
        }));
        let mut dialog = Self {
            recipes,
            name: Input::default(),
            has_suggested_name: true,
            is_warning: false,
            missing_resources: Vec::new(),
            cursor: Cursor::default(),
            learns_from_test: false,
            preview: None,
            refusal: None,
        };
        dialog.count_examples(context);
        Some(dialog)
    }

    /// Counts what the selected recipe would learn from, in the background.
    fn count_examples(&mut self, context: &mut Context) {
        if self.has_suggested_name {
            self.name = Input::new(self.recipes[self.cursor.at].suggested_name.clone());
        }
        self.preview = None;
        let workspace = context.workspace.clone();
        let request = self.request();
        let ledger = context.runtime.writer.ledger();
        let work = move |progress: &Progress| {
            // Scrolling through the recipes must not start a count for each.
            std::thread::sleep(PAUSE_BEFORE_COUNTING);
            progress.check()?;
            Ok(ops::training::preview_training(&workspace, &request, &ledger()?)
                .map_err(|error| describe(&error)))
        };
        context.runtime.queries.start(
            dialogs::PREPARE,
            work,
            deliver(|dialog: &mut Self, _, preview| dialog.preview = Some(preview)),
        );
    }

    /// Starts training, unless the name will not do, or there is a warning to show first.
    fn confirm(&mut self, context: &mut Context) -> Flow {
        let request = self.request();
        self.missing_resources =
            ops::training::missing_resources(&context.workspace, &request).unwrap_or_default();
        if let Err(error) = context.workspace.check_model_name(self.name.value()) {
            self.refusal = Some(error.to_string());
        } else if self.tally().is_some_and(Tally::is_empty) {
            self.refusal = Some("there is nothing to learn from yet".into());
        } else if !self.missing_resources.is_empty() && !self.is_warning {
            self.is_warning = true;
        } else {
            train(context, request);
            return Flow::Close;
        }
        Flow::Stay
    }
}

impl Dialog for TrainDialog {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        self.refusal = None;
        if is_enter(event) {
            return self.confirm(context);
        }
        if self.is_warning {
            if event.as_key_event().and_then(keymap::action) == Some(Action::AddResources) {
                context.act(Action::AddResources);
                return Flow::Close;
            }
        } else if let Some(movement) = list_movement(event) {
            self.cursor.step(movement, self.recipes.len());
            self.count_examples(context);
        } else if key_code(event) == Some(KeyCode::Char(' ')) {
            self.learns_from_test ^= true;
        } else if type_into(&mut self.name, event) {
            self.has_suggested_name = false;
        }
        Flow::Stay
    }

    fn click(&mut self, context: &mut Context, click: Click) -> Flow {
        if let Click::Row(row) = click {
            self.cursor.at = row;
            self.count_examples(context);
        }
        Flow::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context) {
        if self.is_warning {
            view::missing_resources(canvas, area, &self.missing_resources);
        } else {
            view::draw(canvas, area, self, DeviceKind::of(&context.device));
        }
    }
}
