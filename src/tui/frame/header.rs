//! The header: a tab for each screen, and what is open.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Span;
use strum::IntoEnumIterator;

use crate::analysis::{Gold, Metric};
use crate::base::display::{counted, points};
use crate::model::DeviceKind;
use crate::tui::context::Context;
use crate::tui::input::Click;
use crate::tui::input::action::Action;
use crate::tui::screens::{Screen, ScreenId};
use crate::tui::widgets::canvas::{Canvas, take_right};
use crate::tui::widgets::text::{plain, tinted};

pub fn draw(canvas: &mut Canvas, area: Rect, context: &Context, current: &dyn Screen) {
    if area.is_empty() {
        return;
    }
    let theme = canvas.theme;
    let mut area = area.inner(Margin::new(1, 0));
    canvas.button(&mut area, tinted("misread", theme.accent).bold().into(), None, 1);
    for screen in ScreenId::iter() {
        let tab = match screen == context.screen() {
            true => plain(format!("[{screen}]")).bold(),
            false => canvas.faint(screen.to_string()),
        };
        canvas.button(&mut area, tab.into(), Some(Click::Do(Action::Show(screen))), 1);
    }
    let Some(snapshot) = &context.snapshot else { return };
    let eval = &snapshot.eval;
    let mut facts: Vec<(Span, Action)> = vec![
        (plain(&eval.dataset.info.name), Action::PickDataset),
        (plain(&eval.model.name), Action::PickModel),
    ];
    if let Some(evaluation) = snapshot
        .overall
        .as_ref()
        .map(|both| &both[Gold::Original as usize])
        .filter(|e| e.confusion.total() > 0)
    {
        // The Matrix screen says what the star means.
        let star = if evaluation.learned > 0 { "*" } else { "" };
        let score = format!(
            "{} {}{star}",
            Metric::headline(eval.labels()).name(),
            points(evaluation.confusion.headline())
        );
        facts.push((plain(score).bold(), Action::Show(ScreenId::Matrix)));
    }
    if !current.shows_model_in_header() {
        facts.truncate(1);
    }
    if snapshot.edits > 0 {
        facts.push((tinted(counted(snapshot.edits, "edit"), theme.warning), Action::ShowEdited));
    }
    if !context.device.is_cpu() || area.width >= 70 {
        let device = canvas.faint(DeviceKind::of(&context.device).to_string());
        facts.push((device, Action::Show(ScreenId::Models)));
    }
    let gap = if area.width < 50 { "  " } else { " · " };
    let width = |facts: &[(Span, Action)]| {
        let gap = gap.chars().count();
        facts.iter().map(|(fact, _)| fact.width() + gap).sum::<usize>().saturating_sub(gap)
    };
    let is_crowded = |facts: &[(Span, Action)]| {
        width(facts) + 2 * usize::from(facts[0].1 == Action::PickDataset) > area.width.into()
    };
    while is_crowded(&facts) && facts.len() > 1 {
        facts.remove(0);
    }
    let mut area = take_right(&mut area, width(&facts));
    for (fact, action) in facts {
        canvas.button(&mut area, fact.into(), Some(Click::Do(action)), 0);
        canvas.button(&mut area, canvas.faint(gap).into(), None, 0);
    }
}
