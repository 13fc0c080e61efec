//! The dialog that corrects a tweet's expressions, senses and spellings.

use std::collections::BTreeSet;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode};

use super::app::{App, Overlay};
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{self, Action, Move};
use crate::annotation::AnnotationKind;
use crate::base::progress::Progress;
use crate::corpus::TweetKey;
use crate::model::Explanation;
use crate::ops::review::{CorrectionRequest, StandingFix};
use crate::text::{FixTarget, Overrides, Span, TokenKind, WordSense};
use crate::workspace::NamedModel;

/// Something that Enter can do.
#[derive(Clone)]
pub enum FixAction {
    Grant(CorrectionRequest),
    AskSpelling,
    Withdraw(TweetKey, FixTarget),
}

/// A tweet as it is read with the corrections.
pub struct FixedReading {
    model: Arc<NamedModel>,
    pub language: Explanation,
    /// For each word that has senses, the chosen one and then the others.
    senses: Vec<(Span, Vec<WordSense>)>,
    /// Each correction that bears on it.
    fixes: Vec<StandingFix>,
}

pub struct FixDialog {
    pub row: usize,
    pub text: String,
    pub reading: FixedReading,
    pub token: usize,
    pub marked: BTreeSet<usize>,
    pub is_for_everywhere: bool,
    pub cursor: Cursor,
}

impl FixDialog {
    /// Each deed with its heading and its description.
    pub fn deeds(&self) -> Vec<(&'static str, String, FixAction)> {
        let (language, mut all) = (&self.reading.language, Vec::new());
        let typed = |tokens: Span| language.typed(tokens, &self.text);
        if let Some(tokens) =
            Span::of(self.marked.iter().copied()).filter(|tokens| tokens.count() > 1)
        {
            all.push((
                "join",
                format!("“{}” is one expression", typed(tokens)),
                FixAction::Grant(CorrectionRequest::Expression(tokens, true)),
            ));
        }
        if let Some(mwe) = language.mwe_at(self.token).filter(|mwe| mwe.tokens.count() > 1) {
            all.push((
                "reject",
                format!("“{}” is no expression", typed(mwe.tokens)),
                FixAction::Grant(CorrectionRequest::Expression(mwe.tokens, false)),
            ));
        }
        let token = &language.tokens[self.token];
        if matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::Hashtag) {
            let now = token.respelling.as_ref().unwrap_or(&token.normalized);
            all.push(("spelling", format!("now “{now}”; type another…"), FixAction::AskSpelling));
        }
        for StandingFix { tweet, target, value, .. } in
            self.reading.fixes.iter().filter(|fix| fix.is_own)
        {
            let scope = if *tweet == TweetKey::EVERY { ", everywhere" } else { "" };
            all.push((
                "withdraw",
                format!("{}{scope}", target.describe(value)),
                FixAction::Withdraw(*tweet, target.clone()),
            ));
        }
        for (tokens, senses) in
            self.reading.senses.iter().filter(|(tokens, _)| tokens.contains(self.token))
        {
            all.extend(senses.iter().enumerate().map(|(place, sense)| {
                let description =
                    format!("{} {}", sense.part_of_speech.abbreviation(), sense.gloss);
                (
                    if place == 0 { "sense ✓" } else { "sense" },
                    description,
                    FixAction::Grant(CorrectionRequest::Sense(tokens.first(), sense.key.clone())),
                )
            }));
        }
        all
    }

    /// What colleagues have corrected here.
    pub fn others(&self) -> impl Iterator<Item = String> {
        let theirs = self.reading.fixes.iter().filter(|fix| !fix.is_own);
        theirs.map(|StandingFix { annotator, target, value, .. }| {
            format!("{annotator}: {}", target.describe(value))
        })
    }

    /// The first mark on a word of an expression takes in all its words, so that it can be resized.
    fn toggle_mark(&mut self) {
        match self.reading.language.mwe_at(self.token).filter(|_| self.marked.is_empty()) {
            Some(mwe) => self.marked.extend(mwe.tokens.iter()),
            None if self.marked.remove(&self.token) => {}
            None => _ = self.marked.insert(self.token),
        }
    }
}

impl App {
    pub fn start_fixing(&mut self) {
        let Some(row) = self.needs_row() else { return };
        let analysis = self.tweets.analysis().filter(|analysis| analysis.row == row);
        let chosen = analysis
            .zip(self.tweets.phrase)
            .and_then(|(analysis, phrase)| analysis.phrases.get(phrase));
        self.open_fix_dialog(row, chosen.map_or(0, |tokens| tokens.first()), false);
    }

    fn open_fix_dialog(&mut self, row: usize, token: usize, is_for_everywhere: bool) {
        let Some(eval) = self.eval.clone() else { return };
        let ledger = self.writer.ledger();
        let work = move |_: &Progress| {
            let (ledger, text) = (ledger()?, eval.dataset.data.text(row).to_owned());
            let model = eval.fixed_model(&ledger)?;
            let pipeline = &model.model.language().pipeline;
            let reading = pipeline.analyse(&text, &Overrides::default());
            anyhow::ensure!(!reading.tokens.is_empty(), "this tweet has no words");
            let ranked = reading.ranked_senses(reading.senses.iter(), usize::MAX);
            let reading = FixedReading {
                senses: reading.senses.iter().map(|chosen| chosen.tokens).zip(ranked).collect(),
                language: Explanation::of_language(&reading, 1),
                fixes: eval.dataset.fixes_at(row, pipeline, &ledger),
                model: model.clone(),
            };
            Ok((text, reading))
        };
        self.jobs.start(Job::Preview, work, move |app, (text, reading)| {
            let (marked, cursor) = Default::default();
            app.overlay = Some(Overlay::Fix(Box::new(FixDialog {
                row,
                text,
                reading,
                token,
                marked,
                is_for_everywhere,
                cursor,
            })));
        });
    }

    /// Says whether another dialog has taken its place.
    pub fn edit_fixes(&mut self, dialog: &mut FixDialog, event: &Event) -> bool {
        let (Some(key), count) = (event.as_key_event(), dialog.reading.language.tokens.len())
        else {
            return false;
        };
        match (key.code, keymap::action(key)) {
            (KeyCode::Char(' '), _) => dialog.toggle_mark(),
            (KeyCode::Tab, _) => dialog.is_for_everywhere ^= true,
            (_, Some(Action::Move(Move::Left))) => {
                dialog.token = (dialog.token + count - 1) % count
            }
            (_, Some(Action::Move(Move::Right))) => dialog.token = (dialog.token + 1) % count,
            (_, Some(Action::Move(movement))) => dialog.cursor.step(movement, dialog.deeds().len()),
            (_, Some(Action::Enter)) => return self.carry_out(dialog),
            (_, Some(action @ (Action::Undo | Action::Redo))) => {
                self.act(action);
                self.open_fix_dialog(dialog.row, dialog.token, dialog.is_for_everywhere);
            }
            _ => {}
        }
        if !matches!(
            keymap::action(key),
            Some(Action::Move(Move::Up | Move::Down) | Action::NextScreen)
        ) {
            dialog.cursor.at = 0;
        }
        false
    }

    fn carry_out(&mut self, dialog: &FixDialog) -> bool {
        let (Some((.., deed)), Some(snapshot)) =
            (dialog.deeds().into_iter().nth(dialog.cursor.at), &self.snapshot)
        else {
            return false;
        };
        let (&FixDialog { row, token, is_for_everywhere, .. }, model) =
            (dialog, dialog.reading.model.clone());
        let (dataset, ledger) = (snapshot.eval.dataset.clone(), snapshot.corrected.ledger.clone());
        let withdrawal = dataset.step();
        let grant = move |app: &mut App, request: CorrectionRequest| {
            let pipeline = &model.model.language().pipeline;
            let step = dataset.fix((row, &request, is_for_everywhere), pipeline, &ledger)?;
            app.save(step, " for what-if now, and for the next training".into());
            app.open_fix_dialog(row, token, is_for_everywhere);
            Ok(())
        };
        match deed {
            FixAction::Grant(request) => {
                grant(self, request).unwrap_or_else(|error| self.fail(&error))
            }
            FixAction::Withdraw(tweet, target) => {
                self.save(
                    withdrawal.with(tweet, AnnotationKind::Fix(target), None),
                    ": it is withdrawn".into(),
                );
                self.open_fix_dialog(row, token, is_for_everywhere);
            }
            FixAction::AskSpelling => {
                let typed = &dialog.text[dialog.reading.language.tokens[token].range.clone()];
                let hint = if is_for_everywhere {
                    "For every tweet that has it."
                } else {
                    "For this tweet."
                };
                self.ask(
                    &format!("The standard spelling of “{typed}”"),
                    hint,
                    "",
                    move |app, word| grant(app, CorrectionRequest::Spelling(token, word.into())),
                );
                return true;
            }
        }
        false
    }
}
