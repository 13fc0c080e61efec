//! A word's AdaGram and WordNet senses.

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::analysis::Analysis;
use super::canvas::Canvas;
use super::text::{plain, prob, shown, tinted, wrapped};
use crate::analysis::Occurrence;
use crate::base::display::keyword_in_context;
use crate::corpus::Dataset;
use crate::model::SenseUse;
use crate::ops::explain::{Meaning, SenseEntry};
use crate::tui::context::snapshot::ViewSnapshot;

/// The width of the source and the probability before a sense.
const MARGIN: usize = 13;

pub fn source(sense: &SenseEntry) -> &'static str {
    if matches!(sense.meaning, Meaning::AdaGram { .. }) { "AdaGram" } else { "WordNet" }
}

/// Describes a sense in a few words.
pub fn summary(sense: &SenseEntry) -> String {
    match &sense.meaning {
        Meaning::AdaGram { neighbours, .. } => {
            let words: Vec<&str> = neighbours.iter().map(|near| near.word.as_str()).collect();
            format!("like {}", words.join(", "))
        }
        Meaning::WordNet { sense, .. } => {
            format!("{} {}", sense.part_of_speech.abbreviation(), sense.gloss)
        }
    }
}

/// Returns what WordNet and SentiWordNet add to the gloss.
pub fn details(sense: &SenseEntry) -> Vec<String> {
    let Meaning::WordNet { sense, hypernyms, hyponyms } = &sense.meaning else { return Vec::new() };
    let listed = |title: &str, words: &[&str]| {
        (!words.is_empty()).then(|| format!("{title}: {}", words.join(", ")))
    };
    let scores = format!("SentiWordNet +{} −{}", prob(sense.positive), prob(sense.negative));
    let first =
        [scores].into_iter().chain(listed("hypernym", hypernyms)).collect::<Vec<_>>().join(" · ");
    [first].into_iter().chain(listed("hyponyms", hyponyms)).collect()
}

/// Draws the chosen senses always; then, as there is room, their details, their rivals and other
/// tweets.
pub fn in_context(
    canvas: &mut Canvas,
    mut area: Rect,
    senses: &[SenseEntry],
    analysis: &Analysis,
    snapshot: &ViewSnapshot,
) {
    let theme = canvas.theme;
    let room = usize::from(area.width).saturating_sub(MARGIN);
    let indented =
        |spans: Vec<Span<'static>>| Line::from([vec![plain(" ".repeat(MARGIN))], spans].concat());
    let mut lines: Vec<(usize, Line)> = Vec::new();
    let mut rank = 0;
    for (place, sense) in senses.iter().enumerate() {
        let opens = place == 0 || source(&senses[place - 1]) != source(sense);
        rank = if opens || sense.is_chosen { 0 } else { rank + 1 };
        let urgency = if sense.is_chosen { 0 } else { 2 + 2 * rank };
        let title = if sense.is_chosen { source(sense) } else { "" };
        let mut parts = wrapped(&summary(sense), room).into_iter();
        let text = |text: String| if sense.is_chosen { plain(text) } else { canvas.faint(text) };
        let head = [
            tinted(format!("{title:8}"), theme.accent),
            text(format!("{}  ", prob(sense.probability.unwrap_or(0.0)))).bold(),
            text(if sense.is_chosen && source(sense) == "WordNet" {
                parts.next().unwrap_or_default()
            } else {
                summary(sense)
            }),
        ];
        lines.push((urgency, Line::from_iter(head)));
        if !sense.is_chosen {
            continue;
        }
        if source(sense) == "WordNet" {
            lines.extend(parts.map(|part| (1, indented(vec![plain(part)]))));
            let usage = match analysis.explanation.sense_use {
                SenseUse::Nothing => "the model does not use this sense",
                SenseUse::Score => "the model reads this sense's score",
                SenseUse::WneEmbeddings => "the model reads this sense's relatives",
                SenseUse::Both => "the model reads this sense's score and relatives",
            };
            let facts = details(sense).into_iter().zip([2, 5]).chain([(usage.into(), 7)]);
            lines
                .extend(facts.map(|(fact, urgency)| (urgency, indented(vec![canvas.faint(fact)]))));
        } else if let Some(index) = snapshot.eval.index() {
            let others = index.occurrences(&sense.term()).filter(|other| other.row != analysis.row);
            let example =
                |other| indented(context_line(canvas, &snapshot.eval.dataset.data, &other, room));
            lines.extend([5, 9, 13].into_iter().zip(others.map(example)));
        }
    }
    let mut order: Vec<usize> = (0..lines.len()).collect();
    order.sort_by_key(|&place| lines[place].0);
    order.truncate(area.height.into());
    for (_, (_, line)) in lines.into_iter().enumerate().filter(|(place, _)| order.contains(place)) {
        canvas.line(&mut area, line);
    }
}

/// Returns an occurrence in the middle of `width` columns, with what fits of its tweet on either
/// side.
pub fn context_line(
    canvas: &Canvas,
    data: &Dataset,
    line: &Occurrence,
    width: usize,
) -> Vec<Span<'static>> {
    let [before, word, after] =
        keyword_in_context(data.text(line.row), line.bytes.clone(), width, shown);
    vec![canvas.faint(before), tinted(word, canvas.theme.accent).bold(), canvas.faint(after)]
}
