//! The guided tour: the real app, with a line on what to do next. Each stop waits for the user to do
//! it, or does it for them.

use super::app::{App, Overlay};
use super::jobs::Job;
use super::keymap::{self, Action, Move, Screen};
use crate::annotation::Edit;
use crate::ops::import::DEMO_TEST;

/// Its label is wrong on purpose, and the starter is right.
const MISLABELLED: &str = "d427";

pub struct Stop {
    pub title: &'static str,
    /// `{name}` stands for the key of the command with that name.
    advice: &'static str,
    prepare: fn(&mut App),
    perform: fn(&mut App),
    is_done: fn(&App) -> bool,
}

pub struct Tour {
    pub at: usize,
    /// How many models there were when it began.
    models: usize,
}

fn has_new_model(app: &App) -> bool {
    app.tour.as_ref().is_some_and(|tour| app.models.list.len() > tour.models)
}

fn on_tweets(app: &mut App, action: Action) {
    (app.screen, app.is_presenting) = (Screen::Tweets, false);
    app.act(action);
}

fn is_training(app: &App) -> bool {
    app.jobs.is_running(Job::Train) || has_new_model(app)
}

pub const STOPS: [Stop; 10] = [
    Stop {
        title: "A model at work",
        advice: "A network has labelled these tweets, and ≠ marks where it disagrees with the gold label. Press {next-screen} to count its mistakes.",
        prepare: |app| app.start_afresh(),
        perform: |app| app.show(Screen::Matrix),
        is_done: |app| app.screen == Screen::Matrix,
    },
    Stop {
        title: "A cell",
        advice: "Each cell off the diagonal is a kind of mistake. Press {right} twice, for negative tweets that were taken for positive, and then {enter}.",
        prepare: |app| (app.matrix.gold.at, app.matrix.predicted.at) = (0, 0),
        perform: |app| {
            (app.matrix.gold.at, app.matrix.predicted.at) = (0, 2);
            app.drill_down();
        },
        is_done: |app| {
            let is_mistake = app.matrix.gold.at != app.matrix.predicted.at;
            is_mistake && app.screen == Screen::Tweets && app.filter.input.value().contains("pred:")
        },
    },
    Stop {
        title: "A tweet",
        advice: "These are the cell's tweets. Marks under the words show which class each one pushes towards. Press {right} to look at the words one by one.",
        prepare: |_| {},
        perform: |app| on_tweets(app, Action::Move(Move::Right)),
        is_done: |app| app.tweets.phrase.is_some(),
    },
    Stop {
        title: "Why",
        advice: "Each word has a score, and often a sense that its context chose. Go on with {right}, and then press {why} to ask why the model answered as it did.",
        prepare: |_| {},
        perform: |app| on_tweets(app, Action::Why),
        is_done: |app| app.tweets.why.is_some(),
    },
    Stop {
        title: "What if",
        advice: "These are the words that won it for the wrong class, and the training tweets most like it. Would other words have done better? Press {what-if}.",
        prepare: |_| {},
        perform: |app| on_tweets(app, Action::WhatIf),
        is_done: |app| matches!(app.overlay, Some(Overlay::WhatIf(_))),
    },
    Stop {
        title: "What if",
        advice: "Type or delete words, and watch the bars move. Or take one of the edits below with ↓ and Enter. Press Esc when you have seen enough.",
        prepare: |_| {},
        perform: |_| {},
        is_done: |app| app.overlay.is_none(),
    },
    Stop {
        title: "Correct",
        advice: "Sometimes the model is right and the label is wrong, as here. Press {label} to call this tweet negative. The imported label is kept too.",
        prepare: |app| app.list_tweets(format!("id:{MISLABELLED}")),
        perform: |app| on_tweets(app, Action::Label(0)),
        is_done: |app| {
            let chosen = app.snapshot.as_ref().zip(app.chosen_row());
            chosen.is_some_and(|(snapshot, row)| snapshot.corrected.edits[row] == Edit::Corrected)
                && app.notice.is_some()
        },
    },
    Stop {
        title: "Retrain",
        advice: "Press {train} to train a new model. Your edit is of a test tweet, so tick the box with Space, and then press Enter.",
        prepare: |_| {},
        perform: |app| app.train_on_edits(),
        is_done: is_training,
    },
    Stop {
        title: "Compare",
        advice: "Training takes a few seconds, and you can go on working. Press {next-screen} until you reach Models, to watch it.",
        prepare: |app| app.set_filter(String::new()),
        perform: |app| app.show(Screen::Models),
        is_done: |app| app.screen == Screen::Models,
    },
    Stop {
        title: "Did it help?",
        advice: "Once it has trained, a verdict says if the change is more than noise. That is the whole loop. Next, try {steps} on any tweet, or {help} for all the keys.",
        prepare: |_| {},
        perform: |_| {},
        is_done: |_| false,
    },
];

impl Stop {
    pub fn advice(&self) -> String {
        let fill = |advice: String, command: &keymap::Command| {
            advice.replace(&format!("{{{}}}", command.name), keymap::key(command.action))
        };
        keymap::commands().fold(self.advice.into(), fill)
    }
}

impl App {
    /// Starts the tour, or does what its stop asks.
    pub fn take_tour(&mut self) {
        let Some(at) = self.tour.as_ref().map(|tour| tour.at) else {
            if self.datasets.iter().all(|info| info.name != DEMO_TEST) {
                return self.tell("The tour is of the demo: quit, and run misread demo.");
            }
            self.tour = Some(Tour { at: 0, models: self.models.list.len() });
            return self.go_to_stop(0);
        };
        (self.overlay, self.filter.is_typing, self.lab.is_typing) = (None, false, false);
        (STOPS[at].perform)(self);
        self.go_to_stop(at + 1);
    }

    /// Moves on, if the user has done what the stop asks.
    pub fn follow_tour(&mut self) {
        if let Some(at) =
            self.tour.as_ref().map(|tour| tour.at).filter(|&at| (STOPS[at].is_done)(self))
        {
            self.go_to_stop(at + 1);
        }
    }

    fn go_to_stop(&mut self, at: usize) {
        self.tour = self.tour.take().filter(|_| at < STOPS.len()).map(|tour| Tour { at, ..tour });
        STOPS.get(at).into_iter().for_each(|stop| (stop.prepare)(self));
    }

    fn start_afresh(&mut self) {
        (self.overlay, self.is_presenting, self.narrows) = (None, false, false);
        self.close_tweet();
        self.set_filter(String::new());
        self.open(Some(DEMO_TEST.into()), None);
        self.show(Screen::Tweets);
    }
}
