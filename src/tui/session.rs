//! The app on a fresh demo workspace, driven by keys and clicks, for the tests of every screen.
//! Its model is a fixture, so that retraining the starter changes no snapshot.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::app::App;
use super::context::Context;
use super::runtime::Message;
use crate::launch::Launch;
use crate::model::Device;
use crate::ops;
use crate::workspace::Workspace;

/// One run of the app, with no terminal.
pub struct Session {
    pub app: App,
    messages: Receiver<Message>,
    pub folder: TempDir,
    /// Whether each key waits for all that it has started.
    is_patient: bool,
}

impl Session {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path().join("class"), Some("ann")).unwrap();
        ops::import::add_demo(&workspace).unwrap();
        // A model is named after its file.
        let file = folder.path().join("cnn.model");
        std::fs::copy("tests/fixtures/screens.model", &file).unwrap();
        let model = workspace.adopt_model(file.display().to_string()).unwrap();
        let launch = Launch {
            workspace,
            device: Device::Cpu,
            imports: Vec::new(),
            package_for: None,
            merged: None,
            unclear: None,
            model: Some(model),
            looks: Default::default(),
            config: None,
            news: None,
        };
        let (sender, messages) = mpsc::channel();
        let mut session =
            Self { app: App::new(launch, sender).unwrap(), messages, folder, is_patient: true };
        session.settle();
        session
    }

    pub fn context(&self) -> &Context {
        self.app.context()
    }

    /// Waits until nothing is running in the background.
    pub fn settle(&mut self) {
        while !self.app.is_idle() {
            self.app.receive(self.messages.recv_timeout(Duration::from_secs(120)).unwrap());
        }
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.app.receive(Message::Input(event));
        if self.is_patient {
            self.settle();
        }
        self
    }

    /// Does something with no pause for any query or task, and only then waits for them.
    pub fn hurriedly(&mut self, act: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.is_patient = false;
        act(self).is_patient = true;
        self.settle();
        self
    }

    pub fn as_annotator(&self, name: &str) -> Workspace {
        Workspace::at(self.context().workspace.root().into(), Some(name)).unwrap()
    }

    /// Types each character; `\n`, `\t`, `\x1b` and the arrows stand for their keys, and `»` for
    /// Ctrl-n.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                '»' => {
                    self.send(Event::Key(KeyEvent::new(KeyCode::Char('n'), KeyModifiers::CONTROL)));
                    continue;
                }
                '⌫' => KeyCode::Backspace,
                '←' => KeyCode::Left,
                '↓' => KeyCode::Down,
                '→' => KeyCode::Right,
                _ => KeyCode::Char(key),
            };
            self.send(Event::Key(code.into()));
        }
        self
    }

    pub fn open(&mut self, name: &str, contents: &str) -> &mut Self {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents).unwrap();
        self.keys("o").send(Event::Paste(path.display().to_string())).keys("\n")
    }

    pub fn screen_at(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let app = &mut self.app;
        let frame = terminal.draw(|frame| app.draw(frame)).unwrap();
        let row = |y: u16| {
            let mut line = String::new();
            while line.width() < width.into() {
                line.push_str(frame.buffer[(line.width() as u16, y)].symbol());
            }
            line.trim_end().to_owned() + "\n"
        };
        (0..height).map(row).collect()
    }

    pub fn screen(&mut self) -> String {
        self.screen_at(80, 24)
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no '{text}' in\n{screen}");
        self
    }

    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        let place = |(row, line): (usize, &str)| Some((row, line[..line.find(text)?].width()));
        let (row, column) = screen.lines().enumerate().find_map(place).unwrap();
        self.send(Event::Mouse(MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column: column as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        }))
    }
}
