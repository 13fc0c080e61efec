//! The tour's banner.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::text::wrapped;
use crate::tui::app::Click;
use crate::tui::keymap::{self, Action};
use crate::tui::tour::{STOPS, Tour};

pub fn height(tour: &Tour, width: u16) -> u16 {
    wrapped(&STOPS[tour.at].advice(), usize::from(width) - 4).len() as u16 + 2
}

pub fn draw(canvas: &mut Canvas, area: Rect, tour: &Tour) {
    let (stop, [next, leave]) =
        (&STOPS[tour.at], [Action::Tour, Action::LeaveTour].map(keymap::key));
    let note = match tour.at + 1 == STOPS.len() {
        true => format!("{next} ends the tour"),
        false => format!("{next} does it for you · {leave} leaves"),
    };
    let title = format!("Tour {}/{} · {}", tour.at + 1, STOPS.len(), stop.title);
    let mut inside = canvas.banner(area, &title, &note);
    canvas.paragraph(&mut inside, &stop.advice(), canvas.theme.text);
    canvas.clicks.push((area, Click::Do(Action::Tour)));
}
