//! Screens by snapshot. The model is a fixture, so that retraining the starter changes none of them.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use insta::assert_snapshot;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::app::App;
use super::jobs::Message;
use super::view;
use crate::cli::Launch;
use crate::model::Device;
use crate::workspace::Workspace;

struct Session {
    app: App,
    messages: Receiver<Message>,
    folder: TempDir,
}

impl Session {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path().join("class"), Some("ann")).unwrap();
        workspace.add_demo().unwrap();
        let model = workspace.adopt_model("tests/fixtures/v1/cnn.model".into()).unwrap();
        let launch = Launch {
            workspace,
            device: Device::Cpu,
            datasets: Vec::new(),
            model: Some(model),
            theme: None,
        };
        let (sender, messages) = mpsc::channel();
        let mut session = Self { app: App::new(launch, sender).unwrap(), messages, folder };
        session.settle();
        session
    }

    fn settle(&mut self) {
        while !self.app.jobs.is_idle() {
            self.app.receive(self.messages.recv_timeout(Duration::from_secs(120)).unwrap());
        }
    }

    fn send(&mut self, event: Event) -> &mut Self {
        self.app.receive(Message::Input(event));
        self.settle();
        self
    }

    /// Types each character; `\n`, `\t`, `\x1b` and the arrows stand for their keys.
    fn keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                '↓' => KeyCode::Down,
                '→' => KeyCode::Right,
                _ => KeyCode::Char(key),
            };
            self.send(Event::Key(code.into()));
        }
        self
    }

    fn open(&mut self, name: &str, contents: &str) -> &mut Self {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents).unwrap();
        self.keys("o").send(Event::Paste(path.display().to_string())).keys("\n")
    }

    fn screen_at(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let app = &mut self.app;
        let frame = terminal.draw(|frame| app.clicks = view::draw(app, frame)).unwrap();
        let row = |y: u16| {
            let mut line = String::new();
            while line.width() < width.into() {
                line.push_str(frame.buffer[(line.width() as u16, y)].symbol());
            }
            line.trim_end().to_owned() + "\n"
        };
        (0..height).map(row).collect()
    }

    fn screen(&mut self) -> String {
        self.screen_at(80, 24)
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no '{text}' in\n{screen}");
        self
    }

    fn click(&mut self, text: &str) -> &mut Self {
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

#[test]
fn tweets() {
    let mut session = Session::new();
    assert_snapshot!("tweets", session.screen());
    assert_snapshot!("tweets_wide", session.screen_at(140, 36));
    assert_snapshot!("tweet_expanded", session.keys("jjjj\n→→→→").screen());
}

#[test]
fn a_cell_drills_down_and_escape_comes_back() {
    let mut session = Session::new();
    let matrix = session.keys("\t→→").screen();
    assert_snapshot!("matrix", matrix);
    assert_snapshot!("cell", session.keys("\n").screen());
    assert_eq!(session.keys("\x1b").screen(), matrix);
    session.keys("%").shows("% of each gold label");
}

#[test]
fn a_word_opens_in_the_lab_and_its_concordance_opens_a_tweet() {
    let mut session = Session::new();
    session.keys("/kicked the bucket\n→→→→").shows("idiom “kick the bucket”, in WordNet");
    session.keys("b").shows("pass from physical life");
    assert_snapshot!("lab", session.keys("/love\n").screen());
    assert_snapshot!("lab_wide", session.keys("s").screen_at(140, 36));
    assert_snapshot!("lab_senses", session.keys("→↓↓").screen());
    session.keys("→\n").shows("[Tweets]").shows("love").keys("\x1b").shows("[Lab]");
}

#[test]
fn a_tweet_shows_gaps_spellings_negation_and_unknown_words() {
    let mut session = Session::new();
    session.open("one.txt", "u let me down, im not happy with zorblax #notimpressed\n");
    assert_snapshot!("marks", session.keys("\n").screen());
}

#[test]
fn the_matrix_and_the_causes_follow_the_filter_and_lead_back() {
    let mut session = Session::new();
    assert_snapshot!("causes", session.keys("\t\t").screen());
    session.keys("/has:neg").shows("Tab negation").keys("\t\n").shows("/ has:negation");
    let causes = session.screen();
    session.keys("\n").shows("[Tweets]").shows("/ has:negation cause:");
    assert_eq!(session.keys("\x1b").screen(), causes);
    assert_snapshot!("matrix_filtered", session.click("Matrix").screen());
}

#[test]
fn calibration_behaviour_and_health_drill_down() {
    let mut session = Session::new();
    assert_snapshot!("calibration", session.keys("\t\t").click("Calibration").screen());
    session.keys("\n").shows("/ conf>").keys("\x1b→");
    assert_snapshot!("behaviour_failures", session.keys("\n").screen());
    session.keys("\n").shows("What if").keys("\x1b\x1b→").shows("conflicting labels");
}

#[test]
fn a_training_tweet_is_corrected_from_the_why_view() {
    let mut session = Session::new();
    assert_snapshot!("why", session.keys("wy").screen());
    assert_snapshot!("why_wide", session.keys("↓").screen_at(140, 36));
    session.keys("2").shows("Saved in demo-train").keys("\x1b\x1bE").shows("No tweet matches");
    session.keys("dtrain\nE").shows("1 of 360");
}

#[test]
fn what_if_answers_each_key_and_offers_a_flip() {
    let mut session = Session::new();
    session.open("one.txt", "what a lovely day\n");
    assert_snapshot!("what_if", session.keys("e").screen());
    let before = session.screen();
    assert_ne!(session.keys(" :(").screen(), before);
    session.shows("start again").keys("↓↓↓↓↓↓\n");
    assert!(!session.screen().contains(":("));
}

#[test]
fn tags_are_counted_undone_and_found() {
    let mut session = Session::new();
    session
        .keys("aWorld knowledge\n")
        .shows("✓ world-knowledge")
        .keys("jasarc\n")
        .shows("✓ sarcasm");
    session.keys("u").shows("has the tag sarcasm unset again");
    session
        .keys("\t\t")
        .shows("world-knowledge")
        .keys("G\n")
        .shows("/ tag:world-knowledge")
        .shows("1 of 240");
}

#[test]
fn a_filter_is_saved_as_a_slice_and_lists_sort() {
    let mut session = Session::new();
    session
        .keys("/len<8\nSshort ones\n")
        .shows("slice:short-ones")
        .keys("\x1b\t\t→→")
        .shows("short-ones");
    session.keys("\n").click("conf").shows("conf↓").keys("sconf\n").shows("conf↑");
}

#[test]
fn a_file_of_predictions_is_studied_without_its_model() {
    let mut session = Session::new();
    session
        .open("few-test.tsv", "1\tpositive\tgood day\n2\tnegative\tnot good\n3\tneutral\ta day\n");
    let path = session.folder.path().join("theirs.tsv");
    std::fs::write(&path, "2\tpos\n1\tpos\n").unwrap();
    session
        .keys("A")
        .send(Event::Paste(path.display().to_string()))
        .keys("\n")
        .shows("prediction: 3");
    session.keys("\n↓\n").shows("1 with no prediction left out").shows("no probabilities given");
    session.keys("e").shows("What-if needs a model").keys("\t\t").shows("1 of 2 tweets are wrong");
}

#[test]
fn dialogs() {
    let mut session = Session::new();
    assert_snapshot!("help", session.keys("?").screen());
    assert_snapshot!("palette", session.keys("\x1b:modl").screen());
    assert_snapshot!("datasets", session.keys("\x1bd").screen());
    assert_snapshot!("train", session.keys("\x1b2j2t").screen());
}

#[test]
fn corrections_of_test_tweets_are_learned_and_left_out_of_the_comparison() {
    let mut session = Session::new();
    session.keys("2j2j1").shows("3 edits").keys("u").shows("Undone").shows("2 edits");
    session.keys("t ").shows("It will learn from 2 corrections");
    session.keys("\n").shows("cnn-2 is ready: ").click("Models");
    session.shows("cnn → cnn-2 on demo-test").shows("238 tweets that neither").shows("2 left out");
    session
        .shows("McNemar")
        .keys("C")
        .shows("From cnn to cnn-2")
        .shows("fixed tweets")
        .click("Models");
    session.keys("\ng").shows("seen in training").shows("cnn-2");
}

#[test]
fn the_filter_takes_labels_and_misspelled_words_and_names_its_mistakes() {
    let mut session = Session::new();
    session.keys("/gold:pos buckt").shows("No tweet matches");
    session.keys("\x1b/gold:neg buckt\n").shows("my laptop finally kicked the bucket");
    session.keys("\x1b/gold:x").shows("one of these labels");
}

#[test]
fn a_paste_labels_nothing() {
    let mut session = Session::new();
    let before = session.screen();
    assert_eq!(session.send(Event::Paste("123q".into())).screen(), before);
}

#[test]
fn a_bad_file_is_named_and_a_tweets_escape_codes_are_inert() {
    let mut session = Session::new();
    session.open("bad.tsv", "1\tpositive\tfine\n2\n").shows("That did not work").shows("line 2");
    session.keys("\n").open("odd.txt", "red \x1b[31m\u{202E}text\n").shows("red �[31m�text");
}

#[test]
fn other_labels_are_scored_only_once_they_are_mapped() {
    let mut session = Session::new();
    session.open("moods.csv", "text,label\nso good,joy\nso bad,anger\n");
    session.keys("\t").shows("is labelled");
    session.keys("Mang\n\njoy\n").shows("with the model's labels mapped");
}

#[test]
fn every_screen_draws_at_every_size() {
    let mut session = Session::new();
    for keys in [
        "",
        "\n→",
        "\x1b\t",
        "\t",
        "→",
        "→",
        "→",
        "→",
        "→",
        "\n",
        "→",
        "\t",
        "\t",
        "→↓",
        "\ty↓",
        "\x1be",
        "\x1ba",
        "\x1b/has:",
        "\x1b?",
        "\x1bt",
        "\x1bd",
        "\x1bo",
    ] {
        session.keys(keys);
        for (width, height) in
            [(1, 1), (49, 30), (50, 16), (51, 17), (119, 16), (120, 16), (300, 90)]
        {
            let screen = session.screen_at(width, height);
            assert_eq!(screen.contains("misread"), width >= 50, "{keys:?}\n{screen}");
        }
    }
}
