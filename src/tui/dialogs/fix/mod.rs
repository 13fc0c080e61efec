//! The dialog that corrects a tweet's expressions, senses and spellings.

mod view;

use std::collections::BTreeSet;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;

use super::{Dialog, Flow};
use crate::annotation::AnnotationKind;
use crate::base::progress::Progress;
use crate::corpus::TweetKey;
use crate::model::Explanation;
use crate::ops::review::{CorrectionRequest, StandingFix};
use crate::text::{FixTarget, Overrides, Span, TokenKind, WordSense};
use crate::tui::commands::edits::save;
use crate::tui::context::Context;
use crate::tui::dialogs;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::Canvas;
use crate::workspace::NamedModel;

/// A correction that Enter can make or take back.
#[derive(Clone)]
enum FixAction {
    Apply(CorrectionRequest),
    AskSpelling,
    Withdraw(TweetKey, FixTarget),
}

/// A tweet as it is read with the corrections.
struct CorrectedDoc {
    model: Arc<NamedModel>,
    language: Explanation,
    /// For each word that has senses, the chosen one and then the others.
    senses: Vec<(Span, Vec<WordSense>)>,
    /// Each correction that bears on it.
    fixes: Vec<StandingFix>,
}

/// One row of the list of corrections.
struct FixOption {
    heading: &'static str,
    description: String,
    action: FixAction,
}

/// The dialog's state: the tweet, the word that the cursor is on, and the marked words.
struct FixDialog {
    row: usize,
    text: String,
    doc: CorrectedDoc,
    token: usize,
    marked: BTreeSet<usize>,
    is_for_everywhere: bool,
    cursor: Cursor,
}

impl FixDialog {
    /// Returns what can be done to the word that the cursor is on.
    fn options(&self) -> Vec<FixOption> {
        let language = &self.doc.language;
        let typed = |tokens: Span| language.typed(tokens, &self.text);
        let mut all = Vec::new();
        let mut offer =
            |heading, description, action| all.push(FixOption { heading, description, action });
        if let Some(tokens) =
            Span::of(self.marked.iter().copied()).filter(|tokens| tokens.count() > 1)
        {
            let action = FixAction::Apply(CorrectionRequest::Expression(tokens, true));
            offer("join", format!("“{}” is one expression", typed(tokens)), action);
        }
        if let Some(mwe) = language.mwe_at(self.token).filter(|mwe| mwe.tokens.count() > 1) {
            let action = FixAction::Apply(CorrectionRequest::Expression(mwe.tokens, false));
            offer("reject", format!("“{}” is no expression", typed(mwe.tokens)), action);
        }
        let token = &language.tokens[self.token];
        if matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::Hashtag) {
            let now = token.respelling.as_ref().unwrap_or(&token.normalized);
            offer("spelling", format!("now “{now}”; type another…"), FixAction::AskSpelling);
        }
        for StandingFix { tweet, target, value, .. } in
            self.doc.fixes.iter().filter(|fix| fix.is_own)
        {
            let scope = if *tweet == TweetKey::EVERY { ", everywhere" } else { "" };
            let action = FixAction::Withdraw(*tweet, target.clone());
            offer("withdraw", format!("{}{scope}", target.describe(value)), action);
        }
        for (tokens, senses) in
            self.doc.senses.iter().filter(|(tokens, _)| tokens.contains(self.token))
        {
            for (place, sense) in senses.iter().enumerate() {
                let heading = if place == 0 { "sense ✓" } else { "sense" };
                let description =
                    format!("{} {}", sense.part_of_speech.abbreviation(), sense.gloss);
                let request = CorrectionRequest::Sense(tokens.first(), sense.key.clone());
                offer(heading, description, FixAction::Apply(request));
            }
        }
        all
    }

    /// Returns what colleagues have corrected here.
    fn others(&self) -> impl Iterator<Item = String> {
        let theirs = self.doc.fixes.iter().filter(|fix| !fix.is_own);
        theirs.map(|StandingFix { annotator, target, value, .. }| {
            format!("{annotator}: {}", target.describe(value))
        })
    }

    /// The first mark on a word of an expression takes in all its words, so that it can be resized.
    fn toggle_mark(&mut self) {
        match self.doc.language.mwe_at(self.token).filter(|_| self.marked.is_empty()) {
            Some(mwe) => self.marked.extend(mwe.tokens.iter()),
            None if self.marked.remove(&self.token) => {}
            None => _ = self.marked.insert(self.token),
        }
    }

    /// Makes the selected correction.
    fn apply_selected(&self, context: &mut Context) -> Flow {
        let Some(option) = self.options().into_iter().nth(self.cursor.at) else {
            return Flow::Stay;
        };
        let Some(snapshot) = &context.snapshot else { return Flow::Stay };
        let &Self { row, token, is_for_everywhere, .. } = self;
        let model = self.doc.model.clone();
        let dataset = snapshot.eval.dataset.clone();
        let ledger = snapshot.corrected.ledger.clone();
        let withdrawal = dataset.step();
        let apply = move |context: &mut Context, request: CorrectionRequest| {
            let pipeline = &model.model.language().pipeline;
            let step = dataset.fix((row, &request, is_for_everywhere), pipeline, &ledger)?;
            save(context, step, " for what-if now, and for the next training".into());
            open(context, row, token, is_for_everywhere);
            Ok(())
        };
        match option.action {
            FixAction::Apply(request) => {
                apply(context, request).unwrap_or_else(|error| context.fail(&error))
            }
            FixAction::Withdraw(tweet, target) => {
                save(
                    context,
                    withdrawal.with(tweet, AnnotationKind::Fix(target), None),
                    ": it is withdrawn".into(),
                );
                open(context, row, token, is_for_everywhere);
            }
            FixAction::AskSpelling => {
                let typed = &self.text[self.doc.language.tokens[token].range.clone()];
                let hint = if is_for_everywhere {
                    "For every tweet that has it."
                } else {
                    "For this tweet."
                };
                context.ask(
                    &format!("The standard spelling of “{typed}”"),
                    hint,
                    "",
                    move |context, word| {
                        apply(context, CorrectionRequest::Spelling(token, word.into()))
                    },
                );
                return Flow::Close;
            }
        }
        Flow::Stay
    }
}

impl Dialog for FixDialog {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        let Some(key) = event.as_key_event() else { return Flow::Stay };
        let count = self.doc.language.tokens.len();
        match (key.code, keymap::action(key)) {
            (KeyCode::Char(' '), _) => self.toggle_mark(),
            (KeyCode::Tab, _) => self.is_for_everywhere ^= true,
            (_, Some(Action::Move(Move::Left))) => self.token = (self.token + count - 1) % count,
            (_, Some(Action::Move(Move::Right))) => self.token = (self.token + 1) % count,
            (_, Some(Action::Move(movement))) => self.cursor.step(movement, self.options().len()),
            (_, Some(Action::Enter)) => return self.apply_selected(context),
            (_, Some(action @ (Action::Undo | Action::Redo))) => {
                context.act(action);
                // The tweet is read again after the app has passed the undo or redo on.
                let &mut Self { row, token, is_for_everywhere, .. } = self;
                context.update(move |_: &mut Self, context| {
                    open(context, row, token, is_for_everywhere)
                });
            }
            _ => {}
        }
        if !matches!(
            keymap::action(key),
            Some(Action::Move(Move::Up | Move::Down) | Action::NextScreen)
        ) {
            self.cursor.at = 0;
        }
        Flow::Stay
    }

    fn click(&mut self, context: &mut Context, click: Click) -> Flow {
        match click {
            Click::Row(row) => {
                self.cursor.at = row;
                return self.apply_selected(context);
            }
            Click::Phrase(token) => {
                self.token = token;
                self.cursor.at = 0;
            }
            _ => {}
        }
        Flow::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        view::draw(canvas, area, self);
    }

    fn draw_footer(&self, canvas: &mut Canvas, area: Rect, context: &Context) -> bool {
        if context.notices.line.is_some() {
            return false;
        }
        let keys = [
            ("←→", "word", KeyCode::Right),
            ("Space", "mark", KeyCode::Char(' ')),
            ("↑↓", "choose", KeyCode::Down),
            ("Enter", "save", KeyCode::Enter),
            ("Tab", "where", KeyCode::Tab),
            ("Esc", "close", KeyCode::Esc),
        ];
        canvas.hints(area, keys.map(|(key, what, code)| (key, what.into(), Click::Key(code))));
        true
    }
}

/// Reads a tweet with the corrections so far, and opens the dialog on one of its tokens.
pub fn open(context: &mut Context, row: usize, token: usize, is_for_everywhere: bool) {
    let Some(eval) = context.eval.clone() else { return };
    let ledger = context.runtime.writer.ledger();
    let work = move |_: &Progress| {
        let ledger = ledger()?;
        let text = eval.dataset.data.text(row).to_owned();
        let model = eval.fixed_model(&ledger)?;
        let pipeline = &model.model.language().pipeline;
        let doc = pipeline.analyse(&text, &Overrides::default());
        anyhow::ensure!(!doc.tokens.is_empty(), "this tweet has no words");
        let ranked = doc.ranked_senses(doc.senses.iter(), usize::MAX);
        let doc = CorrectedDoc {
            senses: doc.senses.iter().map(|chosen| chosen.tokens).zip(ranked).collect(),
            language: Explanation::of_language(&doc, 1),
            fixes: eval.dataset.fixes_at(row, pipeline, &ledger),
            model: model.clone(),
        };
        Ok((text, doc))
    };
    context.runtime.queries.start(dialogs::PREPARE, work, move |context, (text, doc)| {
        context.open_dialog(FixDialog {
            row,
            text,
            doc,
            token,
            marked: BTreeSet::new(),
            is_for_everywhere,
            cursor: Cursor::default(),
        });
    });
}
