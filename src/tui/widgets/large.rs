//! Text in letters four rows high, for a projector.

use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use tui_big_text::{BigText, PixelSize};

use super::canvas::{Canvas, take_top};
use super::text::tinted;

/// The columns and the rows of a letter.
const SIZE: usize = 4;

impl Canvas<'_, '_> {
    /// Returns the words wrapped into large lines, if the font has them all and they fit in `area`.
    fn large_lines(&self, area: Rect, words: &[(&str, Color)]) -> Option<Vec<Line<'static>>> {
        let room = usize::from(area.width) / SIZE;
        let mut lines = vec![Line::default()];
        for &(word, colour) in words {
            let word = word.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
            if self.is_ascii || !word.is_ascii() || word.len() > room {
                return None;
            }
            let line = lines.last_mut()?;
            match line.width() {
                0 => line.push_span(tinted(word, colour)),
                width if width + 1 + word.len() <= room => {
                    line.push_span(tinted(format!(" {word}"), colour))
                }
                _ => lines.push(tinted(word, colour).into()),
            }
        }
        (lines.len() * SIZE <= area.height.into()).then_some(lines)
    }

    pub fn fits_large(&self, area: Rect, words: &[(&str, Color)]) -> bool {
        self.large_lines(area, words).is_some()
    }

    /// Draws words at the top of `area`, centred, and takes their rows off it. They are only bold
    /// where they cannot be large.
    pub fn large(&mut self, area: &mut Rect, words: &[(&str, Color)]) {
        let Some(lines) = self.large_lines(*area, words) else {
            let spans =
                words.iter().map(|&(word, colour)| tinted(format!("{word} "), colour).bold());
            self.line(area, Line::from_iter(spans).centered());
            return;
        };
        let place = take_top(area, lines.len() * SIZE);
        let text =
            BigText::builder().pixel_size(PixelSize::Quadrant).centered().lines(lines).build();
        self.frame.render_widget(text, place);
    }
}
