//! The keys that the footer offers.

use super::text::short_names;
use crate::annotation::AnnotationKind;
use crate::tui::app::App;
use crate::tui::experiments::{Experiments, LabView, Step};
use crate::tui::findings::View;
use crate::tui::jobs::Job;
use crate::tui::keymap::{Action, LABEL_KEYS, Move, Screen};

/// The keys worth knowing here, most useful first.
pub fn hints(app: &App) -> Vec<(Action, String)> {
    let mut hints: Vec<(Action, String)> = Vec::new();
    let labels = app.snapshot.as_ref().map(|snapshot| snapshot.eval.labels());
    match labels.filter(|_| app.screen == Screen::Tweets && !app.is_presenting) {
        Some(labels) if labels.count() > LABEL_KEYS.len().min(5) => {
            hints.push((Action::PickLabel, "label".into()))
        }
        Some(labels) => hints.extend(labels.labels().map(Action::Label).zip(short_names(labels))),
        None => {}
    }
    let cancel = app.jobs.is_running(Job::Train).then_some((Action::CancelTraining, "cancel"));
    let train = cancel.unwrap_or((Action::Train, "retrain"));
    let own: &[(Action, &str)] = match app.screen {
        _ if labels.is_none() => &[(Action::OpenFile, "open a file")],
        Screen::Tweets if app.tweets.why.is_some() => &[
            (Action::Move(Move::Right), "next tweet"),
            (Action::WhatIf, "what if"),
            (Action::Back, "back"),
            (Action::Undo, "undo"),
        ],
        Screen::Tweets if app.tweets.phrase.is_some() => &[
            (Action::Browse, "browse the word"),
            (Action::WhatIf, "what if"),
            (Action::Back, "back"),
        ],
        Screen::Tweets if app.is_presenting => &[
            (Action::Enter, "answer"),
            (Action::Move(Move::Down), "next"),
            (Action::StepThrough, "steps"),
            (Action::WhatIf, "what if"),
        ],
        Screen::Tweets if app.tweets.is_expanded => &[
            (Action::Back, "list"),
            (Action::Why, "why"),
            (Action::WhatIf, "what if"),
            (Action::StepThrough, "steps"),
            (Action::Tag, "tag"),
            (Action::Undo, "undo"),
        ],
        Screen::Tweets => &[
            (Action::Why, "why"),
            (Action::WhatIf, "what if"),
            train,
            (Action::NextScreen, "matrix"),
            (Action::Undo, "undo"),
            (Action::Tag, "tag"),
            (Action::Sort, "sort"),
        ],
        Screen::Slices if app.findings.shown().is_none_or(|(sheet, _)| sheet.rows.is_empty()) => &[
            (Action::Move(Move::Right), "next view"),
            (Action::Filter, "filter"),
            (Action::Team, "teamwork"),
        ],
        Screen::Slices if app.findings.inner.is_some() => {
            &[(Action::Enter, "what if"), (Action::Back, "back"), (Action::Sort, "sort")]
        }
        Screen::Slices if app.findings.view == View::Behaviour => &[
            (Action::Enter, "failures"),
            (Action::Move(Move::Right), "next view"),
            (Action::WhatIf, "edit the tests"),
        ],
        Screen::Slices => &[
            (Action::Enter, "list the tweets"),
            (Action::Move(Move::Right), "next view"),
            (Action::Sort, "sort"),
            (Action::Filter, "filter"),
            (Action::Report, "report"),
            (Action::SaveSlice, "save"),
        ],
        Screen::Review if app.review.row().is_none() => &[
            (Action::Enter, "choose"),
            (Action::Team, "teamwork"),
            (Action::Guidelines, "guidelines"),
        ],
        Screen::Review => &[
            (Action::Skip, "skip"),
            (Action::Flag, "flag"),
            (Action::Note, "note"),
            (Action::Undo, "undo"),
            (Action::Move(Move::Left), "back"),
            (Action::Fix, "fix"),
            (Action::Blind, if app.is_blind() { "reveal" } else { "blind" }),
            (Action::Back, "queues"),
            (Action::Loop, "retrain"),
            (Action::History, "history"),
            (Action::Guidelines, "guidelines"),
        ],
        Screen::Matrix => &[
            (Action::Enter, "list the tweets"),
            (Action::Percentages, "percentages"),
            (Action::SwitchGold, "switch gold"),
        ],
        Screen::Models => &[
            (Action::Enter, "use this model"),
            (Action::ShowView(View::Compare), "compare in full"),
            train,
            (Action::Manage, "rename or remove"),
        ],
        Screen::Lab if app.is_experimenting() && app.lab.is_typing => &[(Action::Enter, "done")],
        Screen::Lab if app.is_experimenting() => experiment_hints(&app.experiments),
        Screen::Lab => &[
            (Action::Filter, "word"),
            (Action::Move(Move::Right), "senses or tweets"),
            (Action::Sort, "sort"),
            (Action::Enter, "open"),
        ],
    };
    let everywhere = [
        (Action::PickDataset, "dataset"),
        (Action::PickModel, "model"),
        (Action::Palette, "commands"),
        (Action::Quit, "quit"),
    ];
    let everywhere = match () {
        () if app.lab.is_typing => &[][..],
        () if app.is_presenting => &[(Action::Present, "stop presenting")],
        () if app.is_blind() => &everywhere[2..],
        () => &everywhere,
    };
    let is_of_use = |(action, _): &&(Action, &str)| {
        !app.is_hidden(*action)
            && (*action != Action::Blind || app.review.kind() == AnnotationKind::Label)
    };
    hints.extend(
        own.iter().filter(is_of_use).chain(everywhere).map(|&(action, what)| (action, what.into())),
    );
    hints
}

fn experiment_hints(state: &Experiments) -> &'static [(Action, &'static str)] {
    const NEXT: (Action, &str) = (Action::Move(Move::Right), "next step");
    const SENTENCE: (Action, &str) = (Action::Filter, "your sentence");
    const DOWN: Action = Action::Move(Move::Down);
    match (state.view, state.step) {
        (LabView::Steps, Step::Sliding) => {
            &[(DOWN, "slide"), (Action::Enter, "next filter"), NEXT, SENTENCE]
        }
        (LabView::Steps, Step::Pooling) => {
            &[NEXT, (DOWN, "choose"), (Action::Enter, "see it slide"), SENTENCE]
        }
        (LabView::Steps, Step::Matrix) => &[NEXT, (DOWN, "another word"), SENTENCE],
        (LabView::Steps, Step::Softmax) => &[(Action::Move(Move::Left), "back"), SENTENCE],
        (LabView::Steps, _) => &[NEXT, SENTENCE],
        (LabView::Filters, _) => &[(DOWN, "choose"), (Action::Enter, "its tweets")],
        (LabView::Channels, _) => &[(DOWN, "choose"), (Action::Enter, "off or on"), SENTENCE],
        _ => &[(Action::Filter, "your words")],
    }
}
