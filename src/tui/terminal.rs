//! Takes over the terminal, and gives it back on quit, panic or signal.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::sync::mpsc::Sender;
use std::{panic, thread};

use anyhow::{Result, ensure};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    self, DisableBracketedPaste, DisableFocusChange, DisableMouseCapture, EnableBracketedPaste,
    EnableFocusChange, EnableMouseCapture, Event, KeyEventKind, MouseEventKind,
};
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::runtime::Message;

/// The terminal in raw mode. Dropping this gives it back.
pub struct TerminalGuard {
    pub terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl TerminalGuard {
    /// From here on, input and signals arrive as messages.
    pub fn enter(sender: Sender<Message>) -> Result<Self> {
        ensure!(
            io::stdout().is_terminal(),
            "the app needs a terminal; `misread --help` lists the commands for scripts"
        );
        // The theme already heeds NO_COLOR, and crossterm's way of doing so would reset bold too.
        crossterm::style::force_color_output(true);
        let on_signal = sender.clone();
        ctrlc::set_handler(move || drop(on_signal.send(Message::Quit)))?;
        let report = panic::take_hook();
        let main = thread::current().id();
        // A worker's panic is caught and shown in the app, which goes on.
        panic::set_hook(Box::new(move |panic| {
            if thread::current().id() == main {
                restore();
                report(panic);
            }
        }));

        let screen = Self {
            terminal: Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
                1 << 16,
                io::stdout(),
            )))?,
        };
        enable_raw_mode()?;
        // Without bracketed paste, a stray paste would type label keys.
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            EnableMouseCapture,
            EnableBracketedPaste,
            EnableFocusChange
        )?;
        thread::spawn(move || {
            while let Ok(event) = event::read() {
                if matters(&event) && sender.send(Message::Input(event)).is_err() {
                    return;
                }
            }
            sender.send(Message::Quit).ok();
        });
        Ok(screen)
    }

    /// Copies text by OSC 52, which reaches the user's own computer over SSH.
    pub fn copy(&mut self, text: &str) -> Result<()> {
        Ok(execute!(self.terminal.backend_mut(), CopyToClipboard::to_clipboard_from(text))?)
    }
}

fn matters(event: &Event) -> bool {
    match event {
        Event::Key(key) => key.kind != KeyEventKind::Release,
        Event::Mouse(mouse) => matches!(
            mouse.kind,
            MouseEventKind::Down(_) | MouseEventKind::ScrollUp | MouseEventKind::ScrollDown
        ),
        _ => true,
    }
}

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        // The hook has already done it, and leaving twice would put the cursor over the report.
        if !thread::panicking() {
            restore();
        }
    }
}

fn restore() {
    execute!(
        io::stdout(),
        DisableFocusChange,
        DisableBracketedPaste,
        DisableMouseCapture,
        LeaveAlternateScreen,
        cursor::Show
    )
    .ok();
    disable_raw_mode().ok();
}
