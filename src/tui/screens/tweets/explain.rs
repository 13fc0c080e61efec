//! Explaining the selected tweet, and choosing a word in it.

use std::sync::Arc;
use std::time::Duration;

use super::Tweets;
use crate::base::progress::Progress;
use crate::ops::explain::{SenseEntry, senses_in_context};
use crate::text::Overrides;
use crate::tui::context::Context;
use crate::tui::context::requests::deliver;
use crate::tui::input::action::Move;
use crate::tui::runtime::queries::Query;
use crate::tui::screens::ChosenWord;
use crate::tui::widgets::analysis::Analysis;

const EXPLAIN: Query = Query::quick("explain");
const SENSES: Query = Query::quick("senses").outliving_data();

impl Tweets {
    /// Explains the selected tweet in the background, unless the open model has done so already.
    pub(super) fn explain(&mut self, context: &mut Context) {
        context.runtime.queries.cancel(EXPLAIN);
        let Some(snapshot) = &context.snapshot else { return };
        let Some(row) = self.row() else { return };
        let eval = snapshot.eval.clone();
        if self.analysis().is_some_and(|analysis| Arc::ptr_eq(&analysis.model, &eval.model)) {
            return self.ask_why(context);
        }
        context.runtime.queries.cancel(SENSES);
        self.analysis = None;
        self.phrase = None;
        if let Some(why) = &mut self.why {
            why.cursor.at = 0;
        }
        let work = move |progress: &Progress| {
            // Scrolling past tweets must not start a slow explanation of each.
            if eval.model.model.cost().is_slow {
                std::thread::sleep(Duration::from_millis(120));
                progress.check()?;
            }
            Analysis::new(row, eval.dataset.data.text(row), &Overrides::default(), &eval.model)
        };
        context.runtime.queries.start(
            EXPLAIN,
            work,
            deliver(|tweets: &mut Self, context, analysis| {
                tweets.analysis = Some(analysis);
                tweets.ask_why(context);
            }),
        );
    }

    pub(super) fn step_through_phrases(&mut self, context: &mut Context, movement: Move) {
        let Some(count @ 1..) = self.analysis().map(|analysis| analysis.phrases.len()) else {
            return;
        };
        self.choose_phrase(
            context,
            match movement {
                Move::Left => (self.phrase.unwrap_or(0) + count - 1) % count,
                _ => self.phrase.map_or(0, |phrase| phrase + 1) % count,
            },
        );
    }

    pub(super) fn choose_phrase(&mut self, context: &mut Context, phrase: usize) {
        let Some(analysis) = self.analysis() else { return };
        let Some(eval) = context.eval.clone() else { return };
        let Some(&tokens) = analysis.phrases.get(phrase) else { return };
        let row = analysis.row;
        let model = analysis.model.clone();
        let explanation = analysis.explanation.clone();
        self.phrase = Some(phrase);
        let work = move |_: &Progress| {
            let tweet = (eval.dataset.data.text(row), &Overrides::default());
            Ok(senses_in_context(
                tweet,
                (&explanation, tokens),
                model.model.language(),
                eval.index(),
            ))
        };
        context.runtime.queries.start(
            SENSES,
            work,
            deliver(move |tweets: &mut Self, _, senses| {
                if let Some(analysis) = &mut tweets.analysis {
                    analysis.senses = Some((phrase, senses));
                }
            }),
        );
    }

    pub(super) fn chosen_word(&self) -> Option<ChosenWord> {
        let analysis = self.analysis()?;
        let phrase = self.phrase?;
        let first = analysis.phrases[phrase].first();
        let explanation = &analysis.explanation;
        let text = explanation
            .mwe_at(first)
            .map_or(&explanation.tokens[first].normalized, |mwe| &mwe.lemma);
        // An expression with no senses of its own has its words' in the tweet.
        let key = text.replace(' ', "_");
        let is_own = |sense: &&SenseEntry| !text.contains(' ') || sense.name.starts_with(&key);
        let senses: Vec<SenseEntry> = match &analysis.senses {
            Some((own, senses)) if *own == phrase => {
                senses.iter().filter(is_own).cloned().collect()
            }
            _ => Vec::new(),
        };
        Some(ChosenWord { text: text.clone(), senses: (!senses.is_empty()).then_some(senses) })
    }
}
