//! A place in a list, and the part of the list that is on screen.

use std::cell::Cell;
use std::ops::Range;

use super::action::Move;

/// The selected row of a list, which also remembers how far the list has scrolled.
#[derive(Default)]
pub struct Cursor {
    pub at: usize,
    /// The first row and the number of rows last drawn. Only drawing knows the height.
    window: Cell<(usize, usize)>,
}

impl Cursor {
    pub fn step(&mut self, movement: Move, length: usize) {
        let page = self.window.get().1.max(1);
        let wanted = match movement {
            Move::Up => self.at.saturating_sub(1),
            Move::Down => self.at + 1,
            Move::PageUp => self.at.saturating_sub(page),
            Move::PageDown => self.at + page,
            Move::First => 0,
            Move::Last => length,
            Move::Left | Move::Right => self.at,
        };
        self.at = wanted.min(length.saturating_sub(1));
    }

    /// Moves the window itself, for text that has no selected row. Drawing sets the limit.
    pub fn scroll(&mut self, movement: Move) {
        self.at = self.window.get().0;
        self.step(movement, usize::MAX / 2);
        self.window.set((self.at, self.window.get().1));
    }

    /// Returns the rows to draw, scrolled as little as keeps the cursor among them.
    pub fn window(&self, height: impl Into<usize>, length: usize) -> Range<usize> {
        let height = height.into();
        let top = self.window.get().0.min(self.at).max((self.at + 1).saturating_sub(height));
        let top = top.min(length.saturating_sub(height));
        self.window.set((top, height));
        top..length.min(top + height)
    }
}
