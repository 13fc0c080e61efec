//! The app in a pseudo-terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::sandbox::{MISREAD, Sandbox};

pub struct App {
    pub child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    terminal: vt100::Parser,
    /// All that it has written.
    written: Vec<u8>,
    pty: Box<dyn MasterPty + Send>,
}

impl App {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::run(sandbox, MISREAD, arguments)
    }

    pub fn run(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> Self {
        let size = PtySize { rows: 24, cols: 80, ..PtySize::default() };
        let pty = native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.cwd(sandbox.path());
        command.env("HOME", sandbox.path());
        command.env("MISREAD_CONFIG", sandbox.path().join("config"));
        for name in ["XDG_DATA_HOME", "NO_COLOR", "COLORTERM", "LC_ALL", "LC_CTYPE"] {
            command.env_remove(name);
        }
        let usual = [("TERM", "xterm-256color".into()), ("LANG", "C.UTF-8".into())];
        usual.iter().chain(&sandbox.1).for_each(|(name, value)| command.env(name, value));
        let (sender, output) = mpsc::channel();
        let mut screen = pty.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 8192];
            while let Ok(length @ 1..) = screen.read(&mut bytes) {
                sender.send(bytes[..length].to_vec()).ok();
            }
        });
        Self {
            child: pty.slave.spawn_command(command).unwrap(),
            keyboard: pty.master.take_writer().unwrap(),
            output,
            terminal: vt100::Parser::new(
                size.rows.try_into().unwrap(),
                size.cols.try_into().unwrap(),
                0,
            ),
            written: Vec::new(),
            pty: pty.master,
        }
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        while !is_done(self.terminal.screen()) {
            let Ok(bytes) = self.output.recv_timeout(Duration::from_secs(60)) else {
                panic!("gave up waiting on\n{}", self.terminal.screen().contents());
            };
            self.terminal.process(&bytes);
            self.written.extend(bytes);
        }
        self
    }

    #[track_caller]
    pub fn press(&mut self, keys: &str, expected: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.wait_until(|screen| screen.contents().contains(expected))
    }

    #[track_caller]
    pub fn quits(&mut self) {
        self.signal("TERM").gives_the_terminal_back();
    }

    fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.terminal = vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0);
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    fn wrote(&self, pattern: &str) -> bool {
        regex::bytes::Regex::new(pattern).unwrap().is_match(&self.written)
    }

    fn signal(&mut self, name: &str) -> &mut Self {
        let process = self.child.process_id().unwrap().to_string();
        assert!(Command::new("kill").args(["-s", name, &process]).status().unwrap().success());
        self
    }

    #[track_caller]
    fn gives_the_terminal_back(&mut self) {
        self.wait_until(|screen| {
            !(screen.alternate_screen() || screen.bracketed_paste() || screen.hide_cursor())
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn with_no_workspace_the_demo_opens_and_quitting_restores_the_terminal() {
    let sandbox = Sandbox::new();
    let mut app = App::start(&sandbox, &[]);
    app.press("", "starter  F1-PN").press("q", "").gives_the_terminal_back();
    assert!(!sandbox.path().join(".misread").exists());
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in ["TERM", "INT", "HUP"] {
        let sandbox = Sandbox::new();
        App::start(&sandbox, &["demo"]).press("", "F1-PN").signal(signal).gives_the_terminal_back();
    }
}

#[test]
fn edits_from_the_app_and_from_beside_it_outlive_a_kill() {
    let sandbox = Sandbox::new();
    let mut app = App::start(&sandbox, &["demo-test.tsv"]);
    app.press("", "F1-PN").press("2", "negative → neutral").press("j1", "positive → negative");
    app.press("u", "Undone");
    sandbox.ok("label demo-test d365 positive");
    app.signal("KILL").child.wait().unwrap();

    App::start(&sandbox, &[]).press("", "2 edits");
    let edited = sandbox.rows("export demo-test --query edited");
    let edits: Vec<_> = edited.iter().map(|row| [&row["id"], &row["label"]]).collect();
    assert_eq!(edits, [["d361", "neutral"], ["d365", "positive"]]);
}

#[test]
fn browsing_goes_on_during_training_and_cancelling_saves_nothing() {
    let sandbox = Sandbox::with_demo();
    let mut app = App::start(&sandbox, &[]);
    app.press("", "F1-PN").press("t", "It will learn from").press("\r", "loss");
    app.press("\t", "Confusion matrix").press("x", "Training cancelled");
    app.press("q", "").gives_the_terminal_back();
    assert_eq!(sandbox.rows("model list").len(), 1);
}

#[test]
fn the_tour_is_offered_once_and_a_reset_keeps_the_old_demo_aside() {
    let sandbox = Sandbox::new();
    let mut app = App::start(&sandbox, &[]);
    app.press("", "New here?").press("", "F1-PN").press("2", "1 edit").quits();
    let mut app = App::start(&sandbox, &[]);
    assert!(!app.press("", "1 edit").wrote("New here"));
    app.press(":reset\r", "afresh").press("reset\r", "The demo is as new");
    app.press("", "F1-PN").press("E", "No tweet matches").quits();
    let old = crate::layers::files_under(sandbox.path(), "jsonl");
    assert!(old.len() == 1 && old[0].to_string_lossy().contains("demo-old"), "{old:?}");
    sandbox.refuses("demo --reset --workspace mine", "only the demo's own folder");
}

#[test]
fn plain_terminals_get_only_what_they_can_show() {
    let [indexed, exact, ansi, beyond_ascii] =
        [r"8;5;(1[6-9]|[2-9]\d|\d{3})", "8;2;", r"8;5;\d[;m]", r"(?-u)[\x80-\xff]"];
    for (variable, value, wanted, unwanted) in [
        ("COLORTERM", "truecolor", exact, r"\x07"),
        ("TERM", "xterm-256color", indexed, exact),
        ("TERM", "linux", ansi, indexed),
        ("NO_COLOR", "1", r"\x1b\[1m", "8;[25];"),
        ("LANG", "C", r"\+---", beyond_ascii),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.1.push((variable, value.into()));
        sandbox.write("config/themes/dark.toml", "accent = '#40a0ff'");
        let mut app = App::start(&sandbox, &[]);
        app.press("", "F1-PN")
            .press("\t", "Confusion")
            .press("N", "1 of 8")
            .press("llll", "above 0");
        assert!(app.wrote(wanted) && !app.wrote(unwanted), "{variable}={value}");
    }
}

#[test]
fn a_users_keys_work_and_are_shown_and_a_bad_file_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("config/keys.toml", "why = 'F2'\ncopy = 'y'");
    let mut app = App::start(&sandbox, &[]);
    app.press("", "F1-PN").press("g", "F2 why").press("y", "clipboard");
    assert!(app.wrote(r"\x1b\]52;c;b2ggZ3JlYXQs"), "“oh great,” in base 64");
    app.press("\x1bOQ", "Why positive");
    sandbox.write("config/keys.toml", "why = 'w'");
    App::start(&sandbox, &[]).press("", "keys.toml: w is the key of both");
    sandbox.refuses("keys", "keys.toml");
}

#[test]
fn a_resize_redraws_at_once() {
    let sandbox = Sandbox::new();
    let mut app = App::start(&sandbox, &[]);
    app.press("", "F1-PN").resize(40, 10).press("", "Make the window at least");
    app.resize(160, 50).press("", "demo-test · starter");
}
