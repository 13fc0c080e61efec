//! Fits a theme and a frame to a terminal that has few colours, or only ASCII.

use anstyle::{Ansi256Color, RgbColor};
use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use super::theme::{TERMINAL, Theme};
use crate::launch::Colours;

/// Each of the app's signs, and what stands for it.
const ASCII: [(&str, char); 20] = [
    ("─━–—−", '-'),
    ("│┃", '|'),
    ("╭╮╰╯┌┐└┘├┤┬┴┼±▒", '+'),
    ("█▇▆▓", '#'),
    ("▅▄≡", '='),
    ("░·…▃▂", '.'),
    ("▁", '_'),
    ("┊", ':'),
    ("╌", '~'),
    ("▶›→", '>'),
    ("◀‹←", '<'),
    ("↑", '^'),
    ("↓▼✓", 'v'),
    ("≠✗×", 'x'),
    ("✎●•", '*'),
    ("¬⚑", '!'),
    ("“”", '"'),
    ("‘’", '\''),
    ("α", 'a'),
    ("κ", 'k'),
];

pub fn rgb(colour: Color) -> Option<[u8; 3]> {
    let RgbColor(r, g, b) = match colour {
        Color::Rgb(r, g, b) => RgbColor(r, g, b),
        Color::Indexed(number) => {
            anstyle_lossy::xterm_to_rgb(Ansi256Color(number), anstyle_lossy::palette::VGA)
        }
        _ => return None,
    };
    Some([r, g, b])
}

/// The one of the terminal's six hues that is nearest, or its own text colour for a grey.
fn hue(colour: Color) -> Color {
    use Color::{Blue, Cyan, Green, Magenta, Red, Reset, Yellow};
    let Some([r, g, b]) = rgb(colour) else { return colour };
    let least = r.min(g).min(b);
    let most = r.max(g).max(b);
    let is_on = |value: u8| usize::from(most - least > 48 && value - least > (most - least) / 2);
    [Reset, Red, Green, Yellow, Blue, Magenta, Cyan][(is_on(r) + 2 * is_on(g) + 4 * is_on(b)) % 7]
}

impl Theme {
    /// Fits the theme to the terminal. With sixteen colours or none, the background and the greys
    /// are the terminal's own.
    pub fn within(self, colours: Colours) -> Result<Self> {
        let plain =
            |colour: Color| if colours == Colours::None { Color::Reset } else { hue(colour) };
        if colours >= Colours::Indexed {
            return Ok(self);
        }
        let [accent, expression, warning, negative, neutral, positive] = [
            self.accent,
            self.expression,
            self.warning,
            self.negative,
            self.neutral,
            self.positive,
        ]
        .map(plain);
        let name = self.name;
        let labels = self.labels.map(plain);
        Ok(Self {
            name,
            accent,
            expression,
            warning,
            negative,
            neutral,
            positive,
            labels,
            ..Self::load(TERMINAL, None)?
        })
    }
}

/// Dark grey is unreadable in some terminals' own colours, so it stands for dimmed text, and behind
/// text for bold.
pub fn finish(buffer: &mut Buffer, colours: Colours, is_ascii: bool) {
    for at in 0..buffer.content.len() {
        let cell = &mut buffer.content[at];
        for (colour, modifier) in [(&mut cell.fg, Modifier::DIM), (&mut cell.bg, Modifier::BOLD)] {
            match *colour {
                Color::DarkGray => {
                    (*colour, cell.modifier) = (Color::Reset, cell.modifier | modifier)
                }
                Color::Rgb(r, g, b) if colours < Colours::All => {
                    *colour = Color::Indexed(anstyle_lossy::rgb_to_xterm(RgbColor(r, g, b)).0);
                }
                _ => {}
            }
        }
        if is_ascii && !cell.symbol().is_ascii() {
            let sign = cell.symbol();
            let width = cell.symbol().width();
            let style = cell.style();
            let is_dots = sign.starts_with(|c| ('\u{2800}'..='\u{28FF}').contains(&c));
            let own = ASCII.iter().find(|(signs, _)| signs.contains(sign)).map(|(_, plain)| *plain);
            cell.set_char(own.unwrap_or(if is_dots { '*' } else { '?' }));
            for covered in buffer.content.iter_mut().skip(at).take(width) {
                covered.set_style(style);
            }
        }
    }
}
