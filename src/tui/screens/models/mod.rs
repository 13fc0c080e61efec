//! The Models screen: the list, and the selected model's scores beside another's.

mod manage;
mod scores;
#[cfg(test)]
mod tests;
mod view;

use ratatui::layout::Rect;

use super::{Hint, Screen, ScreenId, hint_list, training_hint};
use crate::analysis::Gold;
use crate::base::progress::{Progress, Status};
use crate::ops::evaluate::Selection;
use crate::ops::findings;
use crate::tui::context::Context;
use crate::tui::context::requests::{Change, deliver};
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::Click;
use crate::tui::input::action::Action;
use crate::tui::runtime::queries::Query;
use crate::tui::widgets::canvas::Canvas;
use scores::{ModelScores, Results};

const COMPARE: Query = Query::slow("compare").showing_progress(3);

/// The state of the Models screen. The list itself is in the context, since findings use it too.
#[derive(Default)]
pub struct Models {
    scores: Option<ModelScores>,
    /// The model that was last trained, and how its last stage went.
    last_run: Option<(String, Status)>,
    /// A new model whose scores the user has yet to look at.
    unseen: Option<String>,
}

impl Screen for Models {
    fn act(&mut self, context: &mut Context, action: Action) -> bool {
        match action {
            Action::Move(movement) => {
                context.models.cursor.step(movement, context.models.list.len());
                self.compare(context);
            }
            Action::Enter => use_selected_model(context),
            Action::Manage => match context.models.selected() {
                Some((name, _)) => {
                    let name = name.clone();
                    manage::offer_changes(context, name);
                }
                None => return false,
            },
            _ => return false,
        }
        true
    }

    fn click(&mut self, context: &mut Context, click: Click) {
        if let Click::Row(place) = click {
            context.models.cursor.at = place.min(context.models.list.len() - 1);
            self.compare(context);
        }
    }

    fn on_change(&mut self, context: &mut Context, change: &Change) {
        let is_showing = context.screen() == ScreenId::Models;
        match change {
            Change::Opened | Change::Edited => self.compare(context),
            Change::Shown { .. } if is_showing => {
                self.unseen = None;
                self.compare(context);
            }
            Change::TrainingStarted => self.unseen = None,
            Change::Trained { name, status } => {
                self.unseen = (!is_showing).then(|| name.clone());
                self.last_run = Some((name.clone(), status.clone()));
                self.compare(context);
            }
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, _: &ViewSnapshot) {
        view::draw(canvas, area, context, self);
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        hint_list(&[
            (Action::Enter, "use this model"),
            (Action::ShowFinding(findings::COMPARE), "compare in full"),
            training_hint(context),
            (Action::Manage, "rename or remove"),
        ])
    }

    fn news(&self) -> Option<String> {
        let name = self.unseen.as_ref()?;
        let scores = self
            .scores
            .as_ref()
            .filter(|scores| scores.names[1] == *name && scores.names[0] != *name);
        Some(match scores.and_then(|scores| scores.results.as_ref()) {
            Some(results) => format!("✓ {name} is ready: {}", results.comparison().verdict()),
            None => format!("✓ {name} is ready in Models"),
        })
    }
}

impl Models {
    /// Scores the selected model, if that will be seen: on this screen, or in the news of a new
    /// model.
    fn compare(&self, context: &mut Context) {
        let is_wanted = context.screen() == ScreenId::Models || self.unseen.is_some();
        if !is_wanted {
            return;
        }
        let Some(eval) = context.eval.clone() else { return };
        let Some([rival, name]) = context.models_to_compare() else { return };
        let ledger = context.runtime.writer.ledger();
        let work = move |progress: &Progress| {
            let [new, old] = [&name, &rival].map(|name| eval.outcome_of(name, progress).ok());
            let selection = Selection::new(eval, &ledger()?, Gold::Original)?;
            let results = new
                .as_deref()
                .map(|new| Results::new(&selection, [old.as_deref().unwrap_or(new), new]));
            let rival = if old.is_some() { rival } else { name.clone() };
            Ok(ModelScores {
                names: [rival, name],
                dataset: selection.eval.dataset.info.name.clone(),
                results,
            })
        };
        context.runtime.queries.start(
            COMPARE,
            work,
            deliver(|models: &mut Self, _, scores| models.scores = Some(scores)),
        );
    }
}

fn use_selected_model(context: &mut Context) {
    if let Some((name, _)) = context.models.selected() {
        let name = name.clone();
        context.tell(format!("Now showing the predictions of {name}."));
        context.open(None, Some(name));
        context.switch_to(ScreenId::Tweets);
    }
}
