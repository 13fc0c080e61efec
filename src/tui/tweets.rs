//! The Tweets screen's state: the list, its order, and labelling.

use super::app::App;
use super::cursor::Cursor;
use super::keymap::{self, Move, Screen};
use super::menus::{Choice, item};
use super::reading::Analysis;
use super::why::WhyView;
use crate::analysis::{COLUMNS, Order};
use crate::annotation::{self, Action, Seen};
use crate::corpus::Label;

#[derive(Default)]
pub struct Tweets {
    /// The dataset's rows in the list.
    pub rows: Vec<usize>,
    pub order: Order,
    pub cursor: Cursor,
    pub analysis: Option<Analysis>,
    /// The place of the chosen word or expression among the tweet's phrases.
    pub phrase: Option<usize>,
    pub is_expanded: bool,
    pub why: Option<WhyView>,
}

impl Tweets {
    pub fn row(&self) -> Option<usize> {
        self.rows.get(self.cursor.at).copied()
    }

    /// The analysis, if it is of the selected tweet.
    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref().filter(|analysis| Some(analysis.row) == self.row())
    }

    /// The cursor stays with its tweet if that is still listed.
    pub fn replace_rows(&mut self, rows: Vec<usize>) {
        self.cursor.at =
            self.row().and_then(|row| rows.iter().position(|&other| other == row)).unwrap_or(0);
        self.rows = rows;
    }
}

impl App {
    pub fn move_in_tweets(&mut self, movement: Move) {
        let (row, tweets) = (self.tweets.row().unwrap_or(0), &mut self.tweets);
        let movement = match (&mut tweets.why, movement) {
            (Some(_), Move::Left) => Move::Up,
            (Some(_), Move::Right) => Move::Down,
            (Some(why), _) => {
                return why.cursor.step(movement, why.nearest(row).map_or(0, <[_]>::len) + 1);
            }
            (None, Move::Left | Move::Right) => return self.step_through_phrases(movement),
            (None, _) => movement,
        };
        tweets.cursor.step(movement, tweets.rows.len());
        self.explain();
    }

    pub fn select_tweet(&mut self, place: usize) {
        self.tweets.cursor.at = place.min(self.tweets.rows.len().saturating_sub(1));
        self.explain();
    }

    /// Goes back to the list, and says whether there was anything to close.
    pub fn close_tweet(&mut self) -> bool {
        let tweets = &mut self.tweets;
        tweets.why.take().is_some()
            || std::mem::take(&mut tweets.is_expanded) | tweets.phrase.take().is_some()
    }

    pub fn pick_order(&mut self) {
        const MEANINGS: [&str; COLUMNS.len()] = [
            "as in the file",
            "the gold label",
            "the prediction",
            "confidence",
            "the tweet",
            "words",
            "",
            "",
        ];
        let own = self.subject.iter().flat_map(|subject| subject.dataset.data.column_names());
        let columns =
            COLUMNS.into_iter().zip(MEANINGS).chain(own.map(|name| (name, "an imported column")));
        let current = self.tweets.order.column.clone();
        let items = columns.map(|(name, meaning)| {
            item(
                name,
                if name == current { "reverse the order" } else { meaning },
                Choice::Order(name.into()),
            )
        });
        self.offer("Sort the tweets by", items.collect(), &current);
    }

    /// Choosing the same column again reverses the order. The surest come first.
    pub fn sort_tweets(&mut self, column: String) {
        let old = &self.tweets.order;
        let is_reversed = if old.column == column {
            !old.is_reversed
        } else {
            matches!(&*column, "conf" | "edited")
        };
        self.tweets = Tweets { order: Order { column, is_reversed }, ..Tweets::default() };
        self.refilter();
    }

    /// Of the selected tweet, or of the training tweet that is selected beside it.
    pub fn label(&mut self, label: Label) {
        let (Some(survey), Some(row), Screen::Tweets) =
            (&self.survey, self.tweets.row(), self.screen)
        else {
            return self.tell("Select a tweet on the Tweets screen to label it.");
        };
        let (subject, labels) = (&survey.subject, survey.subject.labels());
        if usize::from(label) >= labels.count() {
            return self.tell(format!("There are only {} labels: {labels}.", labels.count()));
        }
        let name = |label: Label| labels.name(label).to_owned();
        let (dataset, row, seen) = match self.tweets.why.as_ref().and_then(|why| why.selected(row))
        {
            Some(other) => {
                let gold =
                    other.label.map(|label| other.near.dataset.data.labels().name(label).into());
                (&other.near.dataset, other.near.row, Seen { gold, ..Seen::default() })
            }
            None => {
                let prediction =
                    subject.outcome().map(|outcome| name(outcome.predictions.labels()[row]));
                let model = prediction.as_ref().map(|_| subject.model.name.clone());
                (
                    &subject.dataset,
                    row,
                    Seen { gold: survey.corrected.labels[row].map(name), prediction, model },
                )
            }
        };
        if dataset.data.labels().find(labels.name(label)).is_none() {
            return self.tell(format!(
                "{} has other labels: {}.",
                dataset.info.name,
                dataset.data.labels()
            ));
        }
        let place = if dataset.info.name == subject.dataset.info.name {
            String::new()
        } else {
            format!(" in {}", dataset.info.name)
        };
        let notice = match (&seen.gold, name(label)) {
            (Some(old), new) if *old == new => format!("Saved{place}: {new}, confirmed."),
            (Some(old), new) => format!("Saved{place}: {old} → {new}."),
            (None, new) => format!("Saved{place}: {new}."),
        };
        let (dataset, tweet, label) =
            (dataset.info.name.clone(), dataset.data.key(row), name(label));
        self.scribe.edit(
            move |annotations| annotations.label(&dataset, tweet, &label, seen).map(Some),
            move |app, _| {
                app.tell(format!("{notice} {} undoes it.", keymap::key(keymap::Action::Undo)))
            },
        );
        self.after_edit();
    }

    pub fn retrace(&mut self, action: Action) {
        let (verb, done) =
            if action == Action::Undo { ("undo", "Undone") } else { ("redo", "Redone") };
        let report = move |app: &mut App, event: Option<annotation::Event>| {
            let Some(event) = event else {
                return app.tell(format!("There is nothing to {verb}."));
            };
            let listed = |survey: &super::survey::Survey| {
                app.tweets
                    .rows
                    .iter()
                    .position(|&row| survey.subject.dataset.data.key(row) == event.tweet)
            };
            let place = app.survey.as_ref().and_then(listed);
            let which = if place.is_some() {
                "this tweet".into()
            } else {
                format!("a tweet in {}", event.dataset)
            };
            let state = match (event.tag, event.label) {
                (Some(tag), state) => {
                    format!("has the tag {tag} {}", state.unwrap_or("unset".into()))
                }
                (None, Some(label)) => format!("is labelled {label}"),
                (None, None) => "is as imported".into(),
            };
            app.tell(format!("{done}: {which} {state} again."));
            if let Some(place) = place {
                app.select_tweet(place);
            }
        };
        self.scribe.edit(move |annotations| annotations.retrace(action), report);
        self.after_edit();
    }

    fn after_edit(&mut self) {
        self.resurvey();
        self.compare();
    }
}
