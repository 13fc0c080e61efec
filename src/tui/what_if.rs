//! What-if: a tweet being edited, the model's answer at each key, and changes to try.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::{App, Overlay};
use super::cursor::Cursor;
use super::jobs::Job;
use super::picker::{list_movement, type_into};
use super::reading::Analysis;
use crate::analysis::counterfactuals::smallest_flips;
use crate::analysis::query::QueryContext;
use crate::base::display::inert;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops::explain::switches;
use crate::text::Overrides;

const MAX_FLIPS: usize = 3;

/// A version of the tweet, and the model's answer to it.
#[derive(Clone)]
pub struct Trial {
    pub description: String,
    pub text: String,
    overrides: Overrides,
    pub probabilities: Vec<f32>,
}

pub struct WhatIf {
    pub input: Input,
    pub overrides: Overrides,
    /// The model's own label for the gold, if there is one.
    pub gold: Option<Label>,
    /// The tweet as it was, once the model has answered.
    pub original: Option<Trial>,
    /// The text that was last read, which the input may be ahead of.
    pub reading: Option<(String, Analysis)>,
    /// The phrase under the text's cursor, and the other ways to read it.
    pub phrase: Option<usize>,
    switches: Vec<Trial>,
    /// None while they are being sought.
    pub counterfactuals: Option<Vec<Trial>>,
    /// Place 0 is the text itself.
    pub cursor: Cursor,
}

impl WhatIf {
    pub fn trials(&self) -> Vec<&Trial> {
        let is_changed = |original: &&Trial| {
            original.text != self.input.value() || original.overrides != self.overrides
        };
        self.counterfactuals
            .iter()
            .flatten()
            .chain(&self.switches)
            .chain(self.original.as_ref().filter(is_changed))
            .collect()
    }
}

impl App {
    pub fn what_if(&mut self) {
        let chosen = self.snapshot.as_ref().zip(self.chosen_row());
        let gold =
            chosen.and_then(|(snapshot, row)| snapshot.eval.model_label(snapshot.gold()[row]?));
        self.start_what_if(
            chosen.map_or("", |(snapshot, row)| snapshot.dataset().text(row)).into(),
            gold,
        );
    }

    pub fn start_what_if(&mut self, text: String, gold: Option<Label>) {
        if self.eval.as_ref().is_none_or(|eval| eval.model.model.precomputed().is_some()) {
            return self
                .tell("What-if needs a model that can read, and not a file of predictions.");
        }
        let mut state = WhatIf {
            input: Input::new(inert(&text).into()),
            overrides: Overrides::default(),
            gold,
            original: None,
            reading: None,
            phrase: None,
            switches: Vec::new(),
            counterfactuals: None,
            cursor: Cursor::default(),
        };
        self.try_out(&mut state, true);
        self.overlay = Some(Overlay::WhatIf(state.into()));
    }

    pub fn edit_what_if(&mut self, state: &mut WhatIf, event: &Event) {
        if let Some(movement) = list_movement(event) {
            return state.cursor.step(movement, state.trials().len() + 1);
        }
        let before = (state.input.value().to_owned(), state.overrides.clone());
        if event.as_key_event().is_some_and(|key| key.code == KeyCode::Enter) {
            let Some(trial) = state
                .cursor
                .at
                .checked_sub(1)
                .and_then(|at| state.trials().get(at).copied().cloned())
            else {
                return;
            };
            (state.input, state.overrides) =
                (Input::new(trial.text).with_cursor(state.input.cursor()), trial.overrides);
        } else if type_into(&mut state.input, event) {
            // They count tokens, which an edit may have moved.
            state.overrides = Overrides::default();
        }
        let is_changed = (before.0.as_str(), &before.1) != (state.input.value(), &state.overrides);
        self.try_out(state, is_changed);
    }

    /// Puts the text's cursor on a phrase.
    pub fn point_in_what_if(&mut self, phrase: usize) {
        let Some(Overlay::WhatIf(mut state)) = self.overlay.take() else { return };
        if let Some((text, analysis)) = &state.reading {
            let end = analysis
                .phrases
                .get(phrase)
                .map_or(0, |tokens| analysis.explanation.tokens[tokens.first()].range.end);
            state.input = state.input.clone().with_cursor(text[..end].chars().count());
        }
        self.try_out(&mut state, false);
        self.overlay = Some(Overlay::WhatIf(state));
    }

    fn try_out(&mut self, state: &mut WhatIf, is_changed: bool) {
        let Some(snapshot) = &self.snapshot else { return };
        let (eval, ledger) = (snapshot.eval.clone(), snapshot.corrected.ledger.clone());
        let (text, overrides, gold) =
            (state.input.value().to_owned(), state.overrides.clone(), state.gold);
        let byte = text.chars().take(state.input.cursor()).map(char::len_utf8).sum::<usize>();
        state.cursor.at = 0;
        if is_changed {
            let (eval, ledger, text, is_plain) =
                (eval.clone(), ledger.clone(), text.clone(), overrides == Overrides::default());
            let seek = move |progress: &Progress| {
                // Edits would move the tokens that a switched sense or expression counts.
                if !is_plain {
                    return Ok(Vec::new());
                }
                let model = eval.fixed_model(&ledger)?;
                let explanation = model.model.explain(&text, &Overrides::default())?;
                let counterfactuals = smallest_flips(
                    (&text, &explanation),
                    model.model.classifier(),
                    (gold, MAX_FLIPS),
                    progress,
                )?;
                let trials = counterfactuals.into_iter().map(|flip| Trial {
                    description: flip.edits.join(", "),
                    text: flip.text,
                    overrides: Overrides::default(),
                    probabilities: flip.probabilities,
                });
                Ok(trials.collect())
            };
            state.counterfactuals = None;
            self.jobs.start(Job::Counterfactuals, seek, |app, counterfactuals: Vec<Trial>| {
                if let Some(Overlay::WhatIf(state)) = &mut app.overlay {
                    state.cursor.at += if state.cursor.at > 0 { counterfactuals.len() } else { 0 };
                    state.counterfactuals = Some(counterfactuals);
                }
            });
        }
        let read = move |progress: &Progress| {
            let model = eval.fixed_model(&ledger)?;
            let analysis = Analysis::new(usize::MAX, (&text, &overrides), &model)?;
            let token =
                analysis.explanation.tokens.iter().rposition(|token| token.range.start <= byte);
            let phrase = token.and_then(|token| {
                analysis.phrases.iter().position(|phrase| phrase.contains(token))
            });
            let others = phrase.map(|at| {
                switches(
                    (&text, &overrides),
                    &analysis.explanation,
                    analysis.phrases[at],
                    &model.model,
                )
            });
            let trial = |(description, overrides): (String, Overrides)| {
                progress.check()?;
                let probabilities = model.model.explain(&text, &overrides)?.probabilities;
                Ok(Trial { description, text: text.clone(), overrides, probabilities })
            };
            let trials =
                others.into_iter().flatten().map(trial).collect::<anyhow::Result<Vec<Trial>>>()?;
            Ok((text, analysis, phrase, trials))
        };
        self.jobs.start(Job::WhatIf, read, |app, (text, analysis, phrase, switches)| {
            if let Some(Overlay::WhatIf(state)) = &mut app.overlay {
                state.original.get_or_insert_with(|| Trial {
                    description: "start again".into(),
                    text: text.clone(),
                    overrides: Overrides::default(),
                    probabilities: analysis.explanation.probabilities.clone(),
                });
                (state.reading, state.phrase, state.switches) =
                    (Some((text, analysis)), phrase, switches);
            }
        });
    }
}
