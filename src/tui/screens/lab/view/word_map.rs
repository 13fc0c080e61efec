//! The same words on two maps, side by side.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;

use crate::base::display::signed;
use crate::ops::explain::WordMap;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::{plain, tinted};

const MEANING: &str = "word2vec puts words together that come in the same contexts, even opposites. \
    SSMWE has also learned from the tweets' sentiment, so it pulls + and − apart. A cosine of 1 means alike.";

pub fn draw(canvas: &mut Canvas, area: Rect, maps: &[WordMap; 2]) {
    let lines = if area.height >= 16 { 2 } else { 0 };
    let [top, bottom] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(lines)]));
    let halves: [Rect; 2] = top.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
    for (half, map) in halves.into_iter().zip(maps) {
        one(canvas, half, map);
    }
    canvas.paragraph(&mut bottom.inner(Margin::new(1, 0)), MEANING, canvas.theme.expression);
}

fn one(canvas: &mut Canvas, area: Rect, map: &WordMap) {
    let mut area = canvas.pane(area, &map.embedding, "");
    let faint = canvas.theme.faint;
    let mut footnote = |line: Vec<_>| {
        area.height = area.height.saturating_sub(1);
        canvas.line(&mut Rect { y: area.bottom(), height: 1, ..area }, line);
    };
    if !map.missing.is_empty() {
        footnote(vec![plain(format!("no vector: {}", map.missing.join(", ")))]);
    }
    let (Some(cosine), [first, second, ..]) = (map.cosine, &map.words[..]) else {
        let key = keymap::key(Action::Filter);
        return canvas.message(
            area,
            &format!("A map needs two words that have vectors. Press {key} and type some."),
        );
    };
    footnote(vec![tinted(
        format!("it shows {:.0}% of their variance", 100.0 * map.explained_variance),
        faint,
    )]);
    footnote(vec![
        plain(format!("cosine of {} and {}: ", first.0, second.0)),
        plain(signed(cosine.into(), 2)).bold(),
    ]);
    area.height = area.height.saturating_sub(1);
    let share = |axis: usize, value: f32| {
        let values = map.words.iter().map(|word| word.2[axis]);
        let [low, high] = [values.clone().fold(value, f32::min), values.fold(value, f32::max)];
        if high - low < 1e-6 { 0.5 } else { (value - low) / (high - low) }
    };
    let mut taken: Vec<Rect> = Vec::new();
    for (word, sign, [across, up]) in &map.words {
        let theme = canvas.theme;
        let (mark, colour) =
            [("−", theme.negative), ("•", theme.text), ("+", theme.positive)][(sign + 1) as usize];
        let label = tinted(format!("{mark}{word}"), colour);
        let width = area.width.min(label.width() as u16);
        let x = area.x + (share(0, *across) * f32::from(area.width - width)).round() as u16;
        let y = area.y
            + ((1.0 - share(1, *up)) * f32::from(area.height.saturating_sub(1))).round() as u16;
        // A word whose place is taken goes to the nearest free one. A row is as tall as two
        // columns.
        let is_free = |place: &Rect| {
            let spaced = Rect { x: place.x.saturating_sub(1), width: width + 2, ..*place };
            place.right() <= area.right() && taken.iter().all(|other| !other.intersects(spaced))
        };
        let places = area.positions().map(|at| Rect::new(at.x, at.y, width, 1));
        let distance = |place: &Rect| {
            u32::from(place.x.abs_diff(x)).pow(2) + u32::from(2 * place.y.abs_diff(y)).pow(2)
        };
        let near = places.filter(|place| distance(place) < 200).filter(is_free);
        if let Some(mut place) = near.min_by_key(distance) {
            taken.push(place);
            canvas.line(&mut place, label);
        }
    }
}
