//! A sentence's passage through the network, a step at a time.

mod heat_map;
mod network;
mod reading;

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use strum::EnumCount;

use crate::ops::explain::InspectedSentence;
use crate::tui::context::Context;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::screens::lab::Lab;
use crate::tui::screens::lab::experiments::Step;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{plain, tinted};

/// Each step's short name, its title, and what happens in it.
const STEPS: [[&str; 3]; Step::COUNT] = [
    ["tokens", "Tokens", "The text is cut into words, marks, faces and hashtags."],
    [
        "spelling",
        "Normalisation",
        "Slang and stretched words get a standard spelling, and hashtags are split.",
    ],
    [
        "MWEs",
        "Multi-word expressions",
        "Words that mean something together are joined, if the whole has a vector.",
    ],
    [
        "senses",
        "Word senses",
        "The context chooses each word's sense, and so its vector and its score.",
    ],
    [
        "matrix",
        "The sentence matrix",
        "Each word becomes a row of numbers, which are all that the network sees.",
    ],
    [
        "filters",
        "Filters sliding",
        "A filter is a short pattern. It slides along, and responds where rows match.",
    ],
    [
        "pooling",
        "Max-pooling",
        "Each filter keeps only its strongest response, and votes with that.",
    ],
    [
        "softmax",
        "Softmax",
        "Each class adds up its votes. Its probability is its share of the e^sums.",
    ],
];

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    lab: &Lab,
    inspection: &InspectedSentence,
) {
    let state = &lab.experiments;
    let place = lab.experiments.step as usize;
    let [short, title, meaning] = STEPS[place];
    let model = &inspection.inspected_cnn.model.name;
    let note = match context.eval.as_ref().filter(|eval| eval.model.name != *model) {
        _ if !state.off.is_empty() => format!("without {}", state.off.join(", ")),
        Some(eval) => format!("{model}, as {} is no plain CNN", eval.model.name),
        None => model.clone(),
    };
    let mut area = canvas.pane(area, &format!("{} of {} · {title}", place + 1, STEPS.len()), &note);
    if inspection.forward_trace.units.is_empty() {
        let key = keymap::key(Action::Filter);
        return canvas.message(
            area,
            &format!("Press {key} and type a sentence that has a word which the model reads."),
        );
    }
    let gap = usize::from(area.height >= 17);
    let trail_rows = 1 + usize::from(area.height > 22);
    match context.appearance.is_presenting {
        true if area.height >= 28 => canvas.large(&mut area, &[(short, canvas.theme.accent)]),
        false if area.width >= 74 => trail(canvas, take_top(&mut area, trail_rows), place),
        _ => {}
    }
    canvas.paragraph(&mut area, meaning, canvas.theme.expression);
    take_top(&mut area, gap);
    match state.step {
        Step::Tokens => reading::tokens(canvas, area, inspection),
        Step::Spelling => reading::spellings(canvas, area, inspection),
        Step::Expressions => reading::expressions(canvas, area, inspection),
        Step::Senses => reading::senses(canvas, area, inspection, &state.row),
        Step::Matrix => heat_map::draw(canvas, area, inspection, &state.row),
        Step::Sliding => network::sliding(canvas, area, inspection, context, lab),
        Step::Pooling => network::pooling(canvas, area, inspection, &state.row),
        Step::Softmax => network::softmax(canvas, area, inspection),
    }
}

fn trail(canvas: &mut Canvas, mut area: Rect, current: usize) {
    for (place, [name, ..]) in STEPS.into_iter().enumerate() {
        if place > 0 {
            canvas.button(&mut area, tinted("→", canvas.theme.border).into(), None, 1);
        }
        let name =
            if place == current { plain(name).bold().underlined() } else { canvas.faint(name) };
        canvas.button(&mut area, name.into(), Some(Click::Column(place)), 1);
    }
}
