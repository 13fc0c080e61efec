//! A tweet's phrases: which class each pushes towards, how it was read, and its senses.

use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};

use super::canvas::Canvas;
use super::text::{chance, fitted, plain, short_names, signed, tinted, widest, wrapped};
use crate::corpus::{Label, LabelSet};
use crate::text::WordSense;
use crate::tui::app::Click;
use crate::tui::theme::Theme;
use crate::tui::tweets::Analysis;

/// A phrase drives the prediction if it adds this much to a logit, and this share of the most that any does.
const LEAST_PUSH: f32 = 0.1;
const LEAST_SHARE: f32 = 0.25;
const MOST_DRIVERS: usize = 6;

/// With fewer rows than this, each phrase has one line until it is chosen.
const ROWS_FOR_FULL_ENTRIES: u16 = 8;

pub struct Words<'a> {
    pub analysis: &'a Analysis,
    pub text: &'a str,
    theme: &'a Theme,
    /// The model's own, which the dataset's may not be.
    labels: &'a LabelSet,
    short_names: Vec<String>,
    /// For each phrase, the class that it lifts most, and by how much.
    pushes: Vec<(Label, f32)>,
    /// Phrases, strongest first. The first `drivers` of them drive the prediction.
    by_strength: Vec<usize>,
    drivers: usize,
}

impl<'a> Words<'a> {
    pub fn new(
        analysis: &'a Analysis,
        text: &'a str,
        theme: &'a Theme,
        is_predicted: bool,
    ) -> Self {
        let labels = analysis.model.model.labels();
        let pushes: Vec<(Label, f32)> = analysis
            .phrases
            .iter()
            .map(|phrase| analysis.explanation.push(phrase.clone()))
            .collect();
        let mut by_strength: Vec<usize> = (0..pushes.len()).collect();
        by_strength.sort_by(|a, b| pushes[*b].1.total_cmp(&pushes[*a].1));
        let least =
            LEAST_PUSH.max(LEAST_SHARE * by_strength.first().map_or(0.0, |&first| pushes[first].1));
        let drivers = by_strength
            .iter()
            .take(MOST_DRIVERS)
            .take_while(|&&phrase| is_predicted && pushes[phrase].1 >= least)
            .count();
        Self {
            analysis,
            text,
            theme,
            labels,
            short_names: short_names(labels),
            pushes,
            by_strength,
            drivers,
        }
    }

    pub fn typed(&self, phrase: usize) -> &str {
        &self.text[self.analysis.explanation.bytes(self.analysis.phrases[phrase].clone())]
    }

    /// The short name and colour of the class that a phrase pushes towards, if it is a driver.
    pub fn mark(&self, phrase: usize) -> Option<(&str, Color)> {
        let label = self.pushes[phrase].0;
        self.by_strength[..self.drivers]
            .contains(&phrase)
            .then(|| (&*self.short_names[usize::from(label)], self.theme.label(self.labels, label)))
    }

    /// As many of a class's drivers as fit.
    pub fn drivers(&self, class: &str, mut room: usize) -> Vec<Span<'static>> {
        let mut spans = Vec::new();
        for &phrase in &self.by_strength[..self.drivers] {
            let (label, push) = self.pushes[phrase];
            let pair = [
                tinted(self.typed(phrase), self.theme.label(self.labels, label)),
                tinted(format!(" {}", signed(push.into(), 1)), self.theme.faint),
            ];
            let width = pair[0].width() + pair[1].width();
            if self.labels.name(label) == class && width <= room {
                room = room.saturating_sub(width + 2);
                spans.extend(pair.into_iter().chain([plain(if room > 0 { "  " } else { "" })]));
            }
        }
        spans
    }

    /// The chosen phrase and those after it, or else the strongest.
    pub fn draw(&self, canvas: &mut Canvas, mut area: Rect, chosen: Option<usize>) {
        let is_full = chosen.is_some() || area.height >= ROWS_FOR_FULL_ENTRIES;
        let is_telling = |phrase: &usize| {
            self.mark(*phrase).is_some()
                || self.senses(*phrase).next().is_some()
                || self.is_expression(*phrase)
        };
        let order: Vec<usize> = match chosen {
            Some(first) => (first..self.pushes.len()).take(area.height.into()).collect(),
            None => self
                .by_strength
                .iter()
                .copied()
                .filter(is_telling)
                .filter(|&phrase| is_full || self.brief(phrase).len() > 1)
                .take(area.height.into())
                .collect(),
        };
        let width = widest(order.iter().map(|&phrase| self.typed(phrase))).min(16) + 1;
        for (place, phrase) in order.into_iter().enumerate() {
            let lines = if is_full {
                self.entry(phrase, area.width.into())
            } else {
                vec![self.one_line(phrase, width)]
            };
            if place > 0 && lines.len() > area.height.into() {
                break;
            }
            for line in lines {
                let row = canvas.line(&mut area, line);
                canvas.clicks.push((row, Click::Phrase(phrase)));
            }
        }
    }

    pub fn is_expression(&self, phrase: usize) -> bool {
        self.analysis.explanation.mwe_at(self.analysis.phrases[phrase].start).is_some()
    }

    /// One for a word or a WordNet expression; one for each word of any other expression.
    fn senses(&self, phrase: usize) -> impl Iterator<Item = &WordSense> {
        let tokens = self.analysis.phrases[phrase].clone();
        let own = |token: usize| {
            self.analysis.explanation.tokens[token]
                .wordnet_sense
                .as_ref()
                .filter(|sense| sense.tokens.start == token)
        };
        tokens.filter_map(own)
    }

    fn name(&self, phrase: usize, text: &str) -> Span<'static> {
        tinted(text, self.mark(phrase).map_or(self.theme.text, |(_, colour)| colour)).bold()
    }

    /// The senses in a few words; just a space if there are none.
    fn brief(&self, phrase: usize) -> Vec<Span<'static>> {
        let mut spans = vec![plain(" ")];
        let nearest = &self.analysis.neighbours[phrase];
        if !nearest.is_empty() {
            spans.extend([
                tinted("like ", self.theme.faint),
                plain(nearest[..nearest.len().min(2)].join(", ")),
                plain("  "),
            ]);
        }
        if let Some(sense) = self.senses(phrase).next() {
            spans.extend([tinted("WordNet ", self.theme.faint), plain(&sense.gloss)]);
        }
        spans
    }

    fn one_line(&self, phrase: usize, width: usize) -> Line<'static> {
        [self.name(phrase, &fitted(self.typed(phrase), width - 1))]
            .into_iter()
            .chain(self.brief(phrase))
            .collect()
    }

    fn entry(&self, phrase: usize, width: usize) -> Vec<Line<'static>> {
        let (explanation, tokens) =
            (&self.analysis.explanation, self.analysis.phrases[phrase].clone());
        let mut heading = vec![self.name(phrase, self.typed(phrase))];
        let mut classes: Vec<(Label, f32)> = self
            .labels
            .labels()
            .map(|label| (label, explanation.attribution(tokens.clone(), label)))
            .collect();
        classes.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (label, push) in classes.into_iter().take(3).filter(|_| self.pushes[phrase].1 > 0.0) {
            heading.extend([
                tinted(
                    format!("  {} ", self.short_names[usize::from(label)]),
                    self.theme.label(self.labels, label),
                ),
                tinted(signed(push.into(), 2), self.theme.faint),
            ]);
        }

        let mut facts: Vec<(&str, String)> = Vec::new();
        let notes = explanation.notes(tokens.clone(), self.text);
        facts.extend((!notes.is_empty()).then(|| ("", notes.join("; "))));
        if let Some((token, sense)) = explanation.induced_sense(tokens.clone()) {
            let is_part = explanation.mwe_at(tokens.start).is_some_and(|mwe| !mwe.embedded);
            let whose = if is_part {
                format!("{}: ", explanation.tokens[token].normalized)
            } else {
                String::new()
            };
            let which = match sense.out_of {
                1 => "one sense".into(),
                senses => {
                    format!("sense {} of {senses} ({})", sense.number, chance(sense.probability))
                }
            };
            let nearest = self.analysis.neighbours[phrase].join(", ");
            let like = if nearest.is_empty() { "" } else { ", like " };
            facts.push(("AdaGram", format!("{whose}{which}{like}{nearest}")));
        }
        for sense in self.senses(phrase) {
            let part = format!("{:?}", sense.part_of_speech).to_lowercase();
            let scores =
                format!("SentiWordNet +{} −{}", chance(sense.positive), chance(sense.negative));
            let used = if explanation.uses_wordnet_senses {
                "the model reads it as WNE"
            } else {
                "sense unused by the model"
            };
            facts.push((
                "WordNet",
                format!("{}, {part}: {} ({scores}; {used})", sense.lemma, sense.gloss),
            ));
        }

        let mut lines = vec![Line::from(heading)];
        for (source, fact) in facts {
            let indent = if source.is_empty() { 2 } else { 10 };
            for (place, part) in
                wrapped(&fact, width.saturating_sub(indent)).into_iter().enumerate()
            {
                let source =
                    format!("{:indent$}", format!("  {}", if place == 0 { source } else { "" }));
                lines.push(vec![tinted(source, self.theme.faint), plain(part)].into());
            }
        }
        lines
    }
}
