//! The state of the Why view: a tweet's reasons, and the training tweets nearest to it.

use super::Tweets;
use crate::analysis::query::QueryContext;
use crate::base::progress::Progress;
use crate::ops::explain::Why;
use crate::text::Overrides;
use crate::tui::commands::edits::Neighbour;
use crate::tui::context::Context;
use crate::tui::context::requests::deliver;
use crate::tui::input::cursor::Cursor;
use crate::tui::runtime::queries::Query;
use crate::tui::screens::ScreenId;

const WHY: Query = Query::quick("why");
const NEAREST: Query = Query::variable("nearest").showing_progress(4);

/// What the Why view has found, and the training tweet that is selected in it.
#[derive(Default)]
pub struct WhyView {
    /// This and `nearest` each come with the row that they are for.
    pub reasons: Option<(usize, Why)>,
    pub nearest: Option<(usize, Vec<Neighbour>)>,
    /// Place 0 is the tweet itself.
    pub cursor: Cursor,
}

impl WhyView {
    pub fn nearest(&self, row: usize) -> Option<&[Neighbour]> {
        self.nearest.as_ref().filter(|(own, _)| *own == row).map(|(_, all)| &all[..])
    }

    pub fn selected(&self, row: usize) -> Option<&Neighbour> {
        self.nearest(row)?.get(self.cursor.at.checked_sub(1)?)
    }
}

impl Tweets {
    pub(super) fn toggle_why(&mut self, context: &mut Context) {
        let was_open = self.why.take().is_some() && context.screen() == ScreenId::Tweets;
        context.switch_to(ScreenId::Tweets);
        if !was_open && self.row().is_some() {
            self.why = Some(WhyView::default());
            self.phrase = None;
            self.ask_why(context);
        }
    }

    /// Finds the reasons and the nearest training tweets in the background, if the view is open.
    pub(super) fn ask_why(&self, context: &mut Context) {
        if self.why.is_none() {
            return;
        }
        let Some(snapshot) = &context.snapshot else { return };
        let Some(analysis) = self.analysis() else { return };
        let row = analysis.row;
        let gold = snapshot.gold()[analysis.row];
        let ledger = context.runtime.writer.ledger();
        let eval = snapshot.eval.clone();
        let explanation = analysis.explanation.clone();
        let find_nearest = {
            let eval = eval.clone();
            let explanation = explanation.clone();
            move |progress: &Progress| {
                let data = &eval.dataset.data;
                let ledger = ledger()?;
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
        context.runtime.queries.start(
            WHY,
            find_reasons,
            deliver(move |tweets: &mut Self, _, why| {
                if let Some(view) = &mut tweets.why {
                    view.reasons = Some((row, why));
                }
            }),
        );
        context.runtime.queries.start(
            NEAREST,
            find_nearest,
            deliver(move |tweets: &mut Self, _, nearest| {
                if let Some(view) = &mut tweets.why {
                    view.nearest = Some((row, nearest));
                }
            }),
        );
    }
}
