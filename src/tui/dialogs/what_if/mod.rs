//! What-if: a tweet being edited, the model's answer at each key, and changes to try.

mod view;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use tui_input::Input;

use super::{Dialog, Flow};
use crate::analysis::counterfactuals::smallest_counterfactuals;
use crate::analysis::query::QueryContext;
use crate::base::display::inert;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops::explain::switches;
use crate::text::Overrides;
use crate::tui::context::Context;
use crate::tui::context::requests::deliver;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, list_movement, type_into};
use crate::tui::runtime::queries::Query;
use crate::tui::widgets::analysis::Analysis;
use crate::tui::widgets::canvas::Canvas;

const EXPLAIN_EDIT: Query = Query::quick("what if").outliving_data();
const COUNTERFACTUALS: Query = Query::slow("counterfactuals").outliving_data();
const MAX_COUNTERFACTUALS: usize = 3;

/// A version of the tweet, and the model's answer to it.
#[derive(Clone)]
struct Variant {
    description: String,
    text: String,
    overrides: Overrides,
    probabilities: Vec<f32>,
}

/// The dialog in which a tweet is edited to see how the prediction changes. Nothing is saved.
pub struct WhatIf {
    input: Input,
    overrides: Overrides,
    /// The model's own label for the gold, if there is one.
    gold: Option<Label>,
    /// The tweet as it was, once the model has answered.
    original: Option<Variant>,
    /// The text that was last read, which the input may be ahead of.
    reading: Option<(String, Analysis)>,
    /// The phrase under the text's cursor, and the other ways to read it.
    phrase: Option<usize>,
    switches: Vec<Variant>,
    /// None while they are being sought.
    counterfactuals: Option<Vec<Variant>>,
    /// Place 0 is the text itself.
    cursor: Cursor,
}

/// The model's reading of the text, and the other readings of the phrase under the cursor.
struct Explained {
    text: String,
    analysis: Analysis,
    phrase: Option<usize>,
    switches: Vec<Variant>,
}

impl WhatIf {
    fn variants(&self) -> Vec<&Variant> {
        let is_changed = |original: &&Variant| {
            original.text != self.input.value() || original.overrides != self.overrides
        };
        self.counterfactuals
            .iter()
            .flatten()
            .chain(&self.switches)
            .chain(self.original.as_ref().filter(is_changed))
            .collect()
    }

    fn edit(&mut self, context: &mut Context, event: &Event) {
        if let Some(movement) = list_movement(event) {
            return self.cursor.step(movement, self.variants().len() + 1);
        }
        let before = (self.input.value().to_owned(), self.overrides.clone());
        if event.as_key_event().is_some_and(|key| key.code == KeyCode::Enter) {
            let Some(variant) = self
                .cursor
                .at
                .checked_sub(1)
                .and_then(|at| self.variants().get(at).copied().cloned())
            else {
                return;
            };
            self.input = Input::new(variant.text).with_cursor(self.input.cursor());
            self.overrides = variant.overrides;
        } else if type_into(&mut self.input, event) {
            // They count tokens, which an edit may have moved.
            self.overrides = Overrides::default();
        }
        let is_changed = (before.0.as_str(), &before.1) != (self.input.value(), &self.overrides);
        self.explain(context, is_changed);
    }

    /// Puts the text's cursor on a phrase.
    fn go_to_phrase(&mut self, context: &mut Context, phrase: usize) {
        if let Some((text, analysis)) = &self.reading {
            let end = analysis
                .phrases
                .get(phrase)
                .map_or(0, |tokens| analysis.explanation.tokens[tokens.first()].range.end);
            self.input = self.input.clone().with_cursor(text[..end].chars().count());
        }
        self.explain(context, false);
    }

    fn explain(&mut self, context: &mut Context, is_changed: bool) {
        let Some(snapshot) = &context.snapshot else { return };
        let eval = snapshot.eval.clone();
        let ledger = snapshot.corrected.ledger.clone();
        let text = self.input.value().to_owned();
        let overrides = self.overrides.clone();
        let gold = self.gold;
        let byte = text.chars().take(self.input.cursor()).map(char::len_utf8).sum::<usize>();
        self.cursor.at = 0;
        if is_changed {
            let eval = eval.clone();
            let ledger = ledger.clone();
            let text = text.clone();
            let is_plain = overrides == Overrides::default();
            let seek = move |progress: &Progress| {
                // Edits would move the tokens that a switched sense or expression counts.
                if !is_plain {
                    return Ok(Vec::new());
                }
                let model = eval.fixed_model(&ledger)?;
                let explanation = model.model.explain(&text, &Overrides::default())?;
                let counterfactuals = smallest_counterfactuals(
                    (&text, &explanation),
                    model.model.classifier(),
                    (gold, MAX_COUNTERFACTUALS),
                    progress,
                )?;
                let variants = counterfactuals.into_iter().map(|flip| Variant {
                    description: flip.edits.join(", "),
                    text: flip.text,
                    overrides: Overrides::default(),
                    probabilities: flip.probabilities,
                });
                Ok(variants.collect())
            };
            self.counterfactuals = None;
            context.runtime.queries.start(
                COUNTERFACTUALS,
                seek,
                deliver(|dialog: &mut Self, _, counterfactuals: Vec<Variant>| {
                    // They are listed first, and the cursor stays with the row that it was on.
                    if dialog.cursor.at > 0 {
                        dialog.cursor.at += counterfactuals.len();
                    }
                    dialog.counterfactuals = Some(counterfactuals);
                }),
            );
        }
        let read = move |progress: &Progress| {
            let model = eval.fixed_model(&ledger)?;
            let analysis = Analysis::new(usize::MAX, &text, &overrides, &model)?;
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
            let variant = |(description, overrides): (String, Overrides)| {
                progress.check()?;
                let probabilities = model.model.explain(&text, &overrides)?.probabilities;
                Ok(Variant { description, text: text.clone(), overrides, probabilities })
            };
            let variants = others
                .into_iter()
                .flatten()
                .map(variant)
                .collect::<anyhow::Result<Vec<Variant>>>()?;
            Ok(Explained { text, analysis, phrase, switches: variants })
        };
        context.runtime.queries.start(EXPLAIN_EDIT, read, deliver(Self::show_explained));
    }

    fn show_explained(&mut self, _: &mut Context, explained: Explained) {
        let Explained { text, analysis, phrase, switches } = explained;
        self.original.get_or_insert_with(|| Variant {
            description: "start again".into(),
            text: text.clone(),
            overrides: Overrides::default(),
            probabilities: analysis.explanation.probabilities.clone(),
        });
        self.reading = Some((text, analysis));
        self.phrase = phrase;
        self.switches = switches;
    }
}

impl Dialog for WhatIf {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        self.edit(context, event);
        Flow::Stay
    }

    fn click(&mut self, context: &mut Context, click: Click) -> Flow {
        match click {
            Click::Row(row) => {
                self.cursor.at = row;
                self.edit(context, &Event::Key(KeyCode::Enter.into()));
            }
            Click::Phrase(phrase) => self.go_to_phrase(context, phrase),
            _ => {}
        }
        Flow::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        view::draw(canvas, area, self);
    }

    fn draw_footer(&self, canvas: &mut Canvas, area: Rect, _: &Context) -> bool {
        let keys = [
            ("←→", "word", KeyCode::Left),
            ("↑↓", "choose", KeyCode::Down),
            ("Enter", "try it", KeyCode::Enter),
            ("Ctrl-w", "delete a word", KeyCode::Null),
            ("Esc", "close", KeyCode::Esc),
        ];
        canvas.hints(area, keys.map(|(key, what, code)| (key, what.into(), Click::Key(code))));
        true
    }
}

/// Opens the dialog on a tweet, or on an empty line if there is none.
pub fn open_tweet(context: &mut Context, row: Option<usize>) {
    let chosen = context.snapshot.as_ref().zip(row);
    let gold = chosen.and_then(|(snapshot, row)| snapshot.eval.model_label(snapshot.gold()[row]?));
    open_text(
        context,
        chosen.map_or("", |(snapshot, row)| snapshot.dataset().text(row)).into(),
        gold,
    );
}

/// Opens the dialog on any text. `gold` is in the model's own labels.
pub fn open_text(context: &mut Context, text: String, gold: Option<Label>) {
    if context.eval.as_ref().is_none_or(|eval| eval.model.model.precomputed().is_some()) {
        return context.tell("What-if needs a model that can read, and not a file of predictions.");
    }
    let mut dialog = WhatIf {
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
    dialog.explain(context, true);
    context.open_dialog(dialog);
}
