//! The state of the Why view: a tweet's reasons, and the training tweets nearest to it.

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::Screen;
use crate::analysis::query::QueryContext;
use crate::annotation::Edit;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops::explain::{Near, Why};
use crate::text::Overrides;

#[derive(Default)]
pub struct WhyView {
    /// Each with the row that it is for.
    pub reasons: Option<(usize, Why)>,
    pub nearest: Option<(usize, Vec<Neighbour>)>,
    /// Place 0 is the tweet itself.
    pub cursor: Cursor,
}

pub struct Neighbour {
    pub near: Near,
    pub label: Option<Label>,
    pub edit: Edit,
}

impl WhyView {
    pub fn nearest(&self, row: usize) -> Option<&[Neighbour]> {
        self.nearest.as_ref().filter(|(own, _)| *own == row).map(|(_, all)| &all[..])
    }

    pub fn selected(&self, row: usize) -> Option<&Neighbour> {
        self.nearest(row)?.get(self.cursor.at.checked_sub(1)?)
    }
}

impl App {
    pub fn toggle_why(&mut self) {
        let was_open = self.tweets.why.take().is_some() && self.screen == Screen::Tweets;
        self.screen = Screen::Tweets;
        if !was_open && self.tweets.row().is_some() {
            (self.tweets.why, self.tweets.phrase) = (Some(WhyView::default()), None);
            self.ask_why();
        }
    }

    pub fn ask_why(&mut self) {
        let (Some(snapshot), Some(analysis), Some(_)) =
            (&self.snapshot, self.tweets.analysis(), &self.tweets.why)
        else {
            return;
        };
        let (row, gold, ledger) =
            (analysis.row, snapshot.gold()[analysis.row], self.writer.ledger());
        let (eval, explanation) = (snapshot.eval.clone(), analysis.explanation.clone());
        let find_nearest = {
            let (eval, explanation) = (eval.clone(), explanation.clone());
            move |progress: &Progress| {
                let (data, ledger) = (&eval.dataset.data, ledger()?);
                let nearest = eval.training_sets(progress)?.nearest(
                    data.text(row),
                    &explanation,
                    &eval.model,
                );
                let others = nearest
                    .into_iter()
                    .filter(|near| near.dataset.data.key(near.row) != data.key(row));
                let labelled = others.map(|near| {
                    let (label, edit) = ledger.label(&near.dataset.data, near.row);
                    Neighbour { near, label, edit }
                });
                Ok(labelled.collect())
            }
        };
        let find_reasons = move |_: &Progress| {
            let tweet = (eval.dataset.data.text(row), &Overrides::default());
            Why::new(tweet, &explanation, eval.rival_label(&explanation, gold), &eval.model.model)
        };
        self.jobs.start(Job::Why, find_reasons, move |app, why| {
            app.tweets.why.iter_mut().for_each(|view| view.reasons = Some((row, why.clone())))
        });
        self.jobs.start(Job::Nearest, find_nearest, move |app, nearest| {
            if let Some(view) = &mut app.tweets.why {
                view.nearest = Some((row, nearest));
            }
        });
    }
}
