//! The guided tour: the real app, with a line on what to do next. Each stop waits for the user to
//! do it, or does it for them.

use ratatui::layout::Rect;

use super::app::App;
use super::commands::training::{TRAIN, train_on_edits};
use super::dialogs::what_if::WhatIf;
use super::input::action::{Action, Move};
use super::input::{Click, keymap};
use super::screens::ScreenId;
use super::screens::matrix::Matrix;
use super::screens::tweets::Tweets;
use super::widgets::canvas::Canvas;
use super::widgets::text::wrapped;
use crate::annotation::Edit;
use crate::ops::import::DEMO_TEST;

/// Its label is wrong on purpose, and the starter is right.
const MISLABELLED: &str = "d427";

/// One stop of the tour, which asks the user to do one thing.
struct Stop {
    title: &'static str,
    /// `{name}` stands for the key of the command with that name.
    advice: &'static str,
    prepare: fn(&mut App),
    perform: fn(&mut App),
    is_done: fn(&App, &Tour) -> bool,
}

/// A tour in progress.
pub struct Tour {
    at: usize,
    /// How many models there were when it began.
    model_count: usize,
}

const STOPS: [Stop; 10] = [
    Stop {
        title: "A model at work",
        advice: "A network has labelled these tweets, and ≠ marks where it disagrees with the gold label. Press {next-screen} to count its mistakes.",
        prepare: start_afresh,
        perform: |app| app.apply(|context| context.show(ScreenId::Matrix)),
        is_done: |app, _| app.context().screen() == ScreenId::Matrix,
    },
    Stop {
        title: "A cell",
        advice: "Each cell off the diagonal is a kind of mistake. Press {right} twice, for negative tweets that were taken for positive, and then {enter}.",
        prepare: |app| select_cell(app, 0, 0),
        perform: |app| {
            select_cell(app, 0, 2);
            app.apply(|context| context.update(Matrix::drill_down));
        },
        is_done: |app, _| {
            let is_query_error = app.component().is_some_and(Matrix::is_off_diagonal);
            is_query_error
                && app.context().screen() == ScreenId::Tweets
                && app.context().filter.input.value().contains("pred:")
        },
    },
    Stop {
        title: "A tweet",
        advice: "These are the cell's tweets. Marks under the words show which class each one pushes towards. Press {right} to look at the words one by one.",
        prepare: |_| {},
        perform: |app| on_tweets(app, Action::Move(Move::Right)),
        is_done: |app, _| app.component().is_some_and(Tweets::has_chosen_phrase),
    },
    Stop {
        title: "Why",
        advice: "Each word has a score, and often a sense that its context chose. Go on with {right}, and then press {why} to ask why the model answered as it did.",
        prepare: |_| {},
        perform: |app| on_tweets(app, Action::Why),
        is_done: |app, _| app.component().is_some_and(Tweets::shows_why),
    },
    Stop {
        title: "What if",
        advice: "These are the words that won it for the wrong class, and the training tweets most like it. Would other words have done better? Press {what-if}.",
        prepare: |_| {},
        perform: |app| on_tweets(app, Action::WhatIf),
        is_done: |app, _| app.component::<WhatIf>().is_some(),
    },
    Stop {
        title: "What if",
        advice: "Type or delete words, and watch the bars move. Or take one of the edits below with ↓ and Enter. Press Esc when you have seen enough.",
        prepare: |_| {},
        perform: |_| {},
        is_done: |app, _| app.dialogs().has_only_errors(),
    },
    Stop {
        title: "Correct",
        advice: "Sometimes the model is right and the label is wrong, as here. Press {label} to call this tweet negative. The imported label is kept too.",
        prepare: |app| app.apply(|context| context.list_tweets(format!("id:{MISLABELLED}"))),
        perform: |app| on_tweets(app, Action::Label(0)),
        is_done: |app, _| {
            let context = app.context();
            let chosen = context.snapshot.as_ref().zip(app.screen().focus(context).row);
            chosen.is_some_and(|(snapshot, row)| snapshot.corrected.edits[row] == Edit::Corrected)
                && context.notices.line.is_some()
        },
    },
    Stop {
        title: "Retrain",
        advice: "Press {train} to train a new model. Your edit is of a test tweet, so tick the box with Space, and then press Enter.",
        prepare: |_| {},
        perform: |app| app.apply(train_on_edits),
        is_done: is_training,
    },
    Stop {
        title: "Compare",
        advice: "Training takes a few seconds, and you can go on working. Press {next-screen} until you reach Models, to watch it.",
        prepare: |app| app.apply(|context| context.set_filter(String::new())),
        perform: |app| app.apply(|context| context.show(ScreenId::Models)),
        is_done: |app, _| app.context().screen() == ScreenId::Models,
    },
    Stop {
        title: "Did it help?",
        advice: "Once it has trained, a verdict says if the change is more than noise. That is the whole loop. Next, try {steps} on any tweet, or {help} for all the keys.",
        prepare: |_| {},
        perform: |_| {},
        is_done: |_, _| false,
    },
];

impl Stop {
    fn advice(&self) -> String {
        let fill = |advice: String, command: &keymap::Command| {
            advice.replace(&format!("{{{}}}", command.name), keymap::key(command.action))
        };
        keymap::commands().fold(self.advice.into(), fill)
    }
}

impl Tour {
    /// Starts a tour, if the workspace has the demo.
    pub fn start(app: &mut App) -> Option<Self> {
        if app.context().datasets.iter().all(|info| info.name != DEMO_TEST) {
            app.apply(|context| {
                context.tell("The tour is of the demo: quit, and run misread demo.")
            });
            return None;
        }
        Self { at: 0, model_count: app.context().models.list.len() }.go_to(0, app)
    }

    /// Does what the stop asks, and moves on. Returns the tour unless that ends it.
    pub fn advance(self, app: &mut App) -> Option<Self> {
        app.close_dialogs();
        app.stop_typing();
        (STOPS[self.at].perform)(app);
        let next = self.at + 1;
        self.go_to(next, app)
    }

    /// Moves on if the user has done what the stop asks.
    pub fn follow(self, app: &mut App) -> Option<Self> {
        let next = self.at + 1;
        if (STOPS[self.at].is_done)(app, &self) { self.go_to(next, app) } else { Some(self) }
    }

    fn go_to(self, at: usize, app: &mut App) -> Option<Self> {
        (STOPS.get(at)?.prepare)(app);
        Some(Self { at, ..self })
    }

    /// Returns the rows that the banner needs.
    pub fn height(&self, width: u16) -> u16 {
        wrapped(&STOPS[self.at].advice(), usize::from(width) - 4).len() as u16 + 2
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let stop = &STOPS[self.at];
        let [next, leave] = [Action::Tour, Action::LeaveTour].map(keymap::key);
        let note = match self.at + 1 == STOPS.len() {
            true => format!("{next} ends the tour"),
            false => format!("{next} does it for you · {leave} leaves"),
        };
        let title = format!("Tour {}/{} · {}", self.at + 1, STOPS.len(), stop.title);
        let mut inside = canvas.banner(area, &title, &note);
        canvas.paragraph(&mut inside, &stop.advice(), canvas.theme.text);
        canvas.clicks.push((area, Click::Do(Action::Tour)));
    }
}

fn start_afresh(app: &mut App) {
    app.close_dialogs();
    app.apply(|context| {
        context.appearance.is_presenting = false;
        context.drops_unknown_labels = false;
        context.update(|tweets: &mut Tweets, _| _ = tweets.close_tweet());
        context.set_filter(String::new());
        context.open(Some(DEMO_TEST.into()), None);
        context.show(ScreenId::Tweets);
    });
}

fn select_cell(app: &mut App, gold: usize, predicted: usize) {
    app.apply(|context| {
        context.update(move |matrix: &mut Matrix, _| matrix.select(gold, predicted))
    });
}

fn on_tweets(app: &mut App, action: Action) {
    app.apply(|context| {
        context.switch_to(ScreenId::Tweets);
        context.appearance.is_presenting = false;
    });
    app.act(action);
}

fn is_training(app: &App, tour: &Tour) -> bool {
    let context = app.context();
    context.runtime.queries.is_running(TRAIN) || context.models.list.len() > tour.model_count
}
