//! A tweet's phrases: which class each pushes towards, how it was read, and its senses.

use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::text::Span;

use super::analysis::Analysis;
use super::canvas::Canvas;
use super::senses;
use super::text::{fitted, plain, short_names, tinted, widest};
use crate::base::display::signed;
use crate::corpus::{Label, LabelSet};
use crate::text::LanguagePack;
use crate::text::Tag;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::Click;
use crate::tui::style::theme::Theme;

/// A phrase drives the prediction if it adds this much to a logit, and this share of the most that
/// any does.
const MIN_PUSH: f32 = 0.1;
const MIN_SHARE: f32 = 0.25;
const MAX_DRIVERS: usize = 6;

/// A tweet's phrases, ranked by how hard each pushes the prediction.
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
        let pushes: Vec<(Label, f32)> =
            analysis.phrases.iter().map(|phrase| analysis.explanation.push(*phrase)).collect();
        let mut by_strength: Vec<usize> = (0..pushes.len()).collect();
        by_strength.sort_by(|a, b| pushes[*b].1.total_cmp(&pushes[*a].1));
        let least =
            MIN_PUSH.max(MIN_SHARE * by_strength.first().map_or(0.0, |&first| pushes[first].1));
        let drivers = by_strength
            .iter()
            .take(MAX_DRIVERS)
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

    pub fn typed(&self, phrase: usize) -> String {
        self.analysis.explanation.typed(self.analysis.phrases[phrase], self.text)
    }

    /// Returns the short name and colour of the class that a phrase pushes towards, if it is a
    /// driver.
    pub fn mark(&self, phrase: usize) -> Option<(&str, Color)> {
        let label = self.pushes[phrase].0;
        self.by_strength[..self.drivers]
            .contains(&phrase)
            .then(|| (&*self.short_names[usize::from(label)], self.theme.label(self.labels, label)))
    }

    /// Returns as many of a class's drivers as fit.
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

    /// Draws the chosen phrase in full, or else a line for each of the strongest.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        mut area: Rect,
        chosen: Option<usize>,
        snapshot: &ViewSnapshot,
    ) {
        if let Some(phrase) = chosen {
            return self.entry(canvas, area, phrase, snapshot);
        }
        let briefs =
            self.by_strength.iter().filter_map(|&phrase| Some((phrase, self.brief(phrase)?)));
        let briefs: Vec<_> = briefs.take(area.height.into()).collect();
        let width = widest(briefs.iter().map(|(phrase, _)| self.typed(*phrase))).min(18);
        for (phrase, brief) in briefs {
            let name = self.name(phrase, &(fitted(&self.typed(phrase), width) + " "));
            let row = canvas.line(&mut area, [vec![name], brief].concat());
            canvas.clicks.push((row, Click::Phrase(phrase)));
        }
    }

    pub fn is_expression(&self, phrase: usize) -> bool {
        self.analysis.phrases[phrase].count() > 1
    }

    fn name(&self, phrase: usize, text: &str) -> Span<'static> {
        tinted(text, self.mark(phrase).map_or(self.theme.text, |(_, colour)| colour)).bold()
    }

    /// Says what kind of word or expression it is, and what it means.
    fn brief(&self, phrase: usize) -> Option<Vec<Span<'static>>> {
        let explanation = &self.analysis.explanation;
        let tokens = self.analysis.phrases[phrase];
        let first = &explanation.tokens[tokens.first()];
        let (kind, meaning) = match explanation.mwe_at(tokens.first()) {
            Some(mwe) => (mwe.kind.name().to_owned(), mwe.gloss.clone().unwrap_or_default()),
            None if LanguagePack::built_in().lexicon().words.is_stop_word(&first.normalized) => {
                return None;
            }
            None => {
                let (_, sense) = first.wordnet_sense.as_ref()?;
                (sense.part_of_speech.abbreviation().into(), sense.gloss.clone())
            }
        };
        Some(vec![tinted(kind + " ", self.theme.faint), plain(meaning)])
    }

    fn entry(&self, canvas: &mut Canvas, mut area: Rect, phrase: usize, snapshot: &ViewSnapshot) {
        let explanation = &self.analysis.explanation;
        let tokens = self.analysis.phrases[phrase];
        let mut heading = vec![self.name(phrase, &self.typed(phrase))];
        let first = &explanation.tokens[tokens.first()];
        if tokens.count() == 1 && (first.tag as usize) < Tag::LEARNED {
            let lemma = if first.lemma == first.normalized {
                String::new()
            } else {
                format!(" “{}”", first.lemma)
            };
            heading.push(canvas.faint(format!(" {}{lemma}", first.tag.name())));
        }
        let lift = |label: Label| (label, explanation.attribution(tokens.iter(), label));
        let mut classes: Vec<(Label, f32)> = self.labels.labels().map(lift).collect();
        classes.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (label, push) in classes.into_iter().take(3).filter(|_| self.pushes[phrase].1 > 0.0) {
            let name = format!("  {} ", self.short_names[usize::from(label)]);
            heading.extend([
                tinted(name, self.theme.label(self.labels, label)),
                canvas.faint(signed(push.into(), 2)),
            ]);
        }
        canvas.line(&mut area, heading);
        canvas.paragraph(&mut area, &explanation.notes(tokens).join("; "), self.theme.expression);
        if let Some((_, entries)) = self.analysis.senses.as_ref().filter(|(own, _)| *own == phrase)
        {
            senses::in_context(canvas, area, entries, self.analysis, snapshot);
        }
    }
}
