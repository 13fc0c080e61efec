//! The filter bar, and what the footer says while it is being typed in.

use ratatui::layout::{Margin, Rect};
use ratatui::style::{Style, Stylize};
use unicode_width::UnicodeWidthStr;

use crate::analysis::Gold;
use crate::base::display::{counted, grouped};
use crate::tui::context::Context;
use crate::tui::context::filter::Filter;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::{Canvas, take_right};
use crate::tui::widgets::text::{plain, shown, tinted};

pub fn draw(canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot) {
    let filter = &context.filter;
    let total = snapshot.eval.dataset.info.rows;
    let mut area = area.inner(Margin::new(1, 0));
    let count = match snapshot.scope.count() {
        listed if listed == total => counted(total, "tweet"),
        listed => format!("{} of {}", grouped(listed), grouped(total)),
    };
    let gold = if context.filter.gold == Gold::Original && snapshot.edits > 0 {
        "by original gold · "
    } else {
        ""
    };
    let count = canvas.faint(format!(" {gold}{count}"));
    canvas.line(&mut take_right(&mut area, count.width()), count);
    canvas.clicks.push((area, Click::Do(Action::Filter)));
    let prompt = tinted(format!("{} ", keymap::key(Action::Filter)), canvas.theme.accent).bold();
    let typed = filter.input.value();
    let indent = prompt.width();
    let row = match typed {
        _ if filter.is_typing => canvas.input(&mut area, prompt, &filter.input),
        "" => canvas.line(&mut area, vec![prompt, canvas.faint("filter by label, cause or text")]),
        _ => canvas.line(&mut area, vec![prompt, plain(typed)]),
    };
    let fits = indent + shown(typed).width() + 2 <= row.width.into();
    let place = filter
        .query_error
        .as_ref()
        .filter(|_| fits && filter.completions.choices.is_empty())
        .map(|query_error| query_error.place.clone());
    if let Some((before, wrong)) =
        place.and_then(|place| typed.get(..place.start).zip(typed.get(place)))
    {
        let place = Rect {
            x: row.x + (indent + shown(before).width()) as u16,
            width: shown(wrong).width() as u16,
            ..row
        };
        canvas
            .frame
            .buffer_mut()
            .set_style(place.intersection(row), Style::new().fg(canvas.theme.warning).reversed());
    }
}

/// Draws completions, an error or examples in the footer, and says whether there was anything to
/// say.
pub fn footer(canvas: &mut Canvas, mut area: Rect, filter: &Filter) -> bool {
    if filter.is_typing && !filter.completions.choices.is_empty() {
        canvas.button(&mut area, tinted("Tab", canvas.theme.accent).bold().into(), None, 1);
        for (place, choice) in filter.completions.choices.iter().enumerate() {
            let choice = if place == 0 { plain(choice).bold() } else { canvas.faint(choice) };
            canvas.button(&mut area, choice.into(), Some(Click::Completion(place)), 2);
        }
    } else if let Some(query_error) = &filter.query_error {
        canvas.line(&mut area, tinted(&query_error.message, canvas.theme.warning));
    } else if filter.is_typing {
        canvas.line(
            &mut area,
            canvas.faint("gold:neg wrong conf>0.8 has:negation \"a phrase\" /regex/ -not (a or b)"),
        );
    }
    filter.is_typing || filter.query_error.is_some()
}
