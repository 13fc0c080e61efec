//! Screens by snapshot. The model is a fixture, so that retraining the starter changes none of them.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use insta::assert_snapshot;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::app::App;
use super::jobs::Message;
use super::view;
use crate::analysis::queues::Queue;
use crate::annotation::AnnotationKind;
use crate::base::progress::Progress;
use crate::cli::Launch;
use crate::model::Device;
use crate::ops;
use crate::ops::team::AssignRequest;
use crate::workspace::Workspace;

struct Session {
    app: App,
    messages: Receiver<Message>,
    folder: TempDir,
    /// Whether each key waits for all that it has started.
    is_patient: bool,
}

impl Session {
    fn new() -> Self {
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

    fn settle(&mut self) {
        while !self.app.is_idle() {
            self.app.receive(self.messages.recv_timeout(Duration::from_secs(120)).unwrap());
        }
    }

    fn send(&mut self, event: Event) -> &mut Self {
        self.app.receive(Message::Input(event));
        if self.is_patient {
            self.settle();
        }
        self
    }

    /// Does something with no pause for any job or task, and only then waits for them.
    fn hurriedly(&mut self, act: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.is_patient = false;
        act(self).is_patient = true;
        self.settle();
        self
    }

    fn as_annotator(&self, name: &str) -> Workspace {
        Workspace::at(self.app.workspace.root().into(), Some(name)).unwrap()
    }

    /// Types each character; `\n`, `\t`, `\x1b` and the arrows stand for their keys, and `»` for Ctrl-n.
    fn keys(&mut self, keys: &str) -> &mut Self {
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
    session.keys("u").shows("tag sarcasm withdrawn");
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
        .keys("/len<8\nSshort ones?\n")
        .shows("cannot be a name")
        .keys("⌫\n")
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
fn review_labels_confirms_skips_flags_and_resumes() {
    let mut session = Session::new();
    std::fs::write(session.app.workspace.guidelines_path(None).unwrap(), GUIDELINES).unwrap();
    assert_snapshot!("queues", session.keys("r").screen());
    assert_snapshot!("review", session.keys("G\n2").screen());
    assert_snapshot!("review_wide", session.keys("nis it irony?\n").screen_at(140, 30));
    session.keys("u\n").shows("confirmed").keys("s").shows("skipped").keys("f").shows("2 done");
    session.keys("uu").shows("3 of 240").keys("s\x1b\n").shows("2 done").shows("driving test");
    session.keys("gH").shows("labelled neutral").shows("query");
}

const GUIDELINES: &str = "# Our rules\n\nLabel what the **author** feels.\n\n- Irony counts as what it means.\n- News is `neutral`.\n";

#[test]
fn blind_mode_shows_the_same_screen_whatever_the_labels_are() {
    let screens = ["positive", "negative"].map(|gold| {
        let mut session = Session::new();
        let text = format!(
            "id,label,text,rating\n1,{gold},what a day,{gold}\n2,{gold},and a night,{gold}\n"
        );
        session.open("days.csv", &text);
        let bob = session.as_annotator("bob");
        let dataset = bob.dataset("days").unwrap();
        for row in 0..2 {
            bob.annotations()
                .unwrap()
                .record(dataset.say(row, AnnotationKind::Label, Some(gold)))
                .unwrap();
            bob.annotations().unwrap().record(dataset.note(row, gold).unwrap()).unwrap();
        }
        let mut screens = vec![session.keys("rGk\n").shows("BLIND").screen()];
        for keys in ["c", "\x1b\n", "\t", "H", "y", "e", "a", "w", "/", "C", "F"] {
            screens.push(session.keys(keys).screen());
        }
        screens.push(session.keys("\x1b2").shows("Saved: neutral").screen());
        screens.push(session.keys("←H").screen());
        let ledger = bob.ledger().unwrap();
        let votes = (0..2).flat_map(|row| ledger.votes(&dataset.data, row));
        assert_eq!(
            votes
                .filter(|(vote, _)| vote.provenance.blind && vote.provenance.sampled.is_some())
                .count(),
            1
        );
        // The header's score is of the whole dataset, which here is two tweets.
        screens
            .iter()
            .map(|screen| screen.split_once('\n').unwrap().1.to_owned())
            .collect::<Vec<_>>()
    });
    assert_eq!(screens[0], screens[1]);
}

#[test]
fn a_disagreement_is_settled_side_by_side() {
    let mut session = Session::new();
    let bob = session.as_annotator("bob");
    let dataset = bob.dataset("demo-test").unwrap();
    for (row, label) in [(0, "negative"), (1, "positive"), (2, "neutral")] {
        bob.annotations()
            .unwrap()
            .record(dataset.say(row, AnnotationKind::Label, Some(label)))
            .unwrap();
    }
    session.keys("\t\x1b2").shows("though bob says negative").keys("j3j2");
    assert_snapshot!("agreement", session.keys("Wagree\n").screen());
    session.keys("G\n").shows("1 of 240").keys("\x1b");
    assert_snapshot!("adjudication", session.keys("rjj\n").screen());
    session.keys("1").shows("settled as negative").shows("All 1 are done");
}

#[test]
fn a_bulk_edit_is_previewed_and_undone_as_one_step() {
    let mut session = Session::new();
    assert_snapshot!("bulk", session.keys("/love\nBpos\n").screen());
    session.keys("\n").shows("as one step").shows(" edits").keys("u").shows("Undone");
    assert!(!session.screen().contains(" edits"));
}

#[test]
fn a_reading_is_corrected_and_reaches_what_if() {
    let mut session = Session::new();
    session.open("one.txt", "they zorbed my plan sideways, gr9\n");
    assert_snapshot!("fix", session.keys("F→ →→→ ").screen());
    session
        .keys("\n")
        .shows("expressions  “zorbed … sideways”")
        .keys("→→\t\ngreat\n")
        .shows("gr9 = great");
    session.keys("\x1be").shows("=great").shows("└─").keys("\x1buue");
    assert!(!session.screen().contains("=great"));
}

#[test]
fn unlabelled_tweets_take_the_users_labels_and_retraining_moves_no_tweet() {
    let mut session = Session::new();
    let tweets: String =
        (0..40).map(|n| format!("{} number {n}\n", ["buy now", "hello friend"][n % 2])).collect();
    session.open("raw.txt", &tweets).keys("Wdefine\n");
    session.send(Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)));
    session.keys("spam, ham\n").shows("now labelled spam, ham").keys("rj\nL10\n");
    for _ in 0..10 {
        let key = if session.screen().lines().nth(3).unwrap().contains("buy") { '1' } else { '2' };
        session.app.receive(Message::Input(Event::Key(KeyCode::Char(key).into())));
        let row = session.app.review.row();
        session.settle();
        assert_eq!(session.app.review.row(), row);
    }
    session.shows("cnn, retrained").shows("10 done");
}

#[test]
fn an_unclear_file_is_previewed_and_its_numbers_are_asked_about() {
    let mut session = Session::new();
    let file = "Our survey\nquestion,reply,mark\nhow is it going,very well thanks,1\nwhat did you think,not much at all,0\n";
    assert_snapshot!("columns", session.open("survey.csv", file).keys("→t→l").screen());
    session
        .keys("\n")
        .shows("The labels 0, 1 mean")
        .keys("\n")
        .shows("skipped 1 row above the table (line 1)");
    session.keys("\n").shows("very well thanks").keys("/gold:pos\n").shows("1 of 2");
}

#[test]
fn a_dataset_is_exported_renamed_split_removed_and_restored() {
    let mut session = Session::new();
    let path = session.folder.path().join("out.csv");
    session
        .keys("2Xcsv\n")
        .send(Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)));
    session
        .send(Event::Paste(path.display().to_string()))
        .keys("\n")
        .shows("Wrote 240 of 240 rows");
    assert!(std::fs::read_to_string(path).unwrap().contains(",neutral,negative,"));
    session
        .keys("Drename\n2\n")
        .shows("demo-test2 · test set")
        .keys("Drole\ndev\n")
        .shows("demo-test2 · dev set");
    session
        .keys("Dremove\nremove\n")
        .shows("annotations are kept")
        .keys("Drestore\n")
        .shows("1 edit");
    session.keys("Dsplit\n\n").shows("192 train, 24 dev, 24 test");
    session
        .click("Models")
        .keys("D\n2\n")
        .shows("cnn is now cnn2")
        .keys("Dremove\nremove\n")
        .shows("starter");
}

#[test]
fn a_sentence_goes_through_the_network_step_by_step() {
    let mut session = Session::new();
    session.keys("N").shows("/ oh great, my flight").keys("/u let me down, sooo not happy\n");
    let steps: String = (0..8).map(|_| (session.screen(), session.keys("→")).0).collect();
    assert_snapshot!("steps", steps);
    session
        .keys("←↓\n")
        .shows("6 of 8")
        .keys("↓↓")
        .shows("◀ largest")
        .click("tokens")
        .shows("1 of 8");
    session.keys("/ \n").shows("type a sentence");
}

#[test]
fn the_lab_lists_filters_maps_words_and_switches_channels_off() {
    let mut session = Session::new();
    assert_snapshot!("filters", session.keys("N3").screen());
    session.keys("\n").shows("/ id:").keys("\x1b").shows("‹3 Filters›");
    assert_snapshot!("map", session.keys("4/good bad love hate zorblax\n").screen());
    let whole = session.keys("5").screen();
    assert_snapshot!("channels", session.keys("\n").screen());
    session.keys("2").shows("without SSMWE");
    assert_eq!(session.keys("5\n").screen(), whole);
}

#[test]
fn the_presentation_has_one_thing_on_each_screen() {
    let mut session = Session::new();
    assert_snapshot!(
        "presenting",
        session
            .keys("p3")
            .shows("change no label")
            .shows("What will")
            .keys("\n")
            .screen_at(120, 36)
    );
    assert_snapshot!("presenting_matrix", session.keys("\t").screen());
}

#[test]
fn the_tour_follows_the_user_or_leads_them() {
    for stops in [["\t", "→→\n", "→", "y", "e", "\x1b", "1", "t \n", "\t\t\t\t"], ["»"; 9]] {
        let mut session = Session::new();
        session.keys("»");
        for (keys, stop) in stops.into_iter().zip(1..) {
            session.shows(&format!("Tour {stop}/10")).keys(keys);
        }
        session.shows("cnn → cnn-2").shows("from cnn, 1 correction").keys("»");
        assert!(!session.screen().contains("Tour"));
    }
}

#[test]
fn a_theme_is_tried_on_and_kept_only_if_chosen() {
    let mut session = Session::new();
    assert_eq!(session.keys("T↓").app.tried_theme.as_ref().unwrap().name, "light");
    assert!(session.keys("\x1b").app.tried_theme.is_none());
    assert_eq!(session.keys("Thigh\n").app.workspace.bookmark().theme.unwrap(), "high-contrast");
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
        "→",
        "→",
        "\t",
        "G\n",
        "F",
        "\x1bn",
        "\x1bH",
        "\x1b\t",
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
        "\x1b\x1bp",
        "\t",
        "N",
        "→",
        "→",
        "→",
        "→",
        "→",
        "→",
        "→",
        "3",
        "4",
        "5↓\n",
        "p",
        "4",
        "2",
        "←",
        "←",
        "←",
        "←",
        "»",
        "»»»»»",
    ] {
        session.keys(keys);
        for (width, height) in
            [(1, 1), (49, 30), (50, 16), (51, 17), (119, 16), (120, 16), (300, 90)]
        {
            let screen = session.screen_at(width, height);
            assert_eq!(screen.contains("Make the window"), width == 49, "{keys:?}\n{screen}");
        }
    }
}

fn assign_to_ann(session: &mut Session, feedback: bool) {
    let request = AssignRequest {
        annotators: vec!["ann".into()],
        queue: Queue::Random,
        size: Some(3),
        overlap: "0".into(),
        blind: true,
        feedback,
    };
    session.app.snapshot.as_ref().unwrap().assign(&request, &Progress::default()).unwrap();
    session.send(Event::FocusGained).shows("BLIND").shows("1 of 3");
}

fn own_blind_labels(session: &Session) -> Vec<String> {
    let snapshot = session.app.snapshot.as_ref().unwrap();
    let votes = session
        .app
        .share
        .rows
        .iter()
        .flat_map(|&row| snapshot.corrected.ledger.votes(&snapshot.eval.dataset.data, row));
    votes
        .filter_map(|(vote, _)| vote.provenance.blind_answer(vote.value).map(String::from))
        .collect()
}

#[test]
fn blind_work_keeps_every_other_screen_closed_and_a_change_stays_blind() {
    let mut session = Session::new();
    assign_to_ann(&mut session, false);
    assert_snapshot!("blind_work", session.keys("1←").screen());
    for keys in ["\x1b", "\t", "b", "r", "H", "e", "y", "w", "/", "p", "N", "X", "P", "m"] {
        session.keys(keys).shows("BLIND").shows("until you hand it in");
        assert!(!session.screen().contains("imported"));
    }
    session
        .keys("2s3")
        .shows("You passed over 1 tweet")
        .keys("\n")
        .shows("2 of 3")
        .keys("1→")
        .shows("Enter hands in");
    assert_eq!(own_blind_labels(&session), ["neutral", "negative", "positive"]);
    session.keys("ddemo-train\n\x1b").shows("[Tweets]").keys("ddemo-test\n").shows("BLIND");
}

#[test]
fn with_feedback_a_label_that_is_changed_in_sight_keeps_its_blind_one() {
    let mut session = Session::new();
    assign_to_ann(&mut session, true);
    session.keys("1").shows("Saved: negative · imported").keys("u2");
    assert_eq!(own_blind_labels(&session), ["negative"]);
}

#[test]
fn enter_settles_a_dispute_only_on_a_label_that_somebody_chose() {
    let mut session = Session::new();
    for (name, label) in [("bob", "neutral"), ("cy", "positive"), ("di", "positive")] {
        session.keys("\x1b");
        let colleague = session.as_annotator(name);
        let step =
            colleague.dataset("demo-test").unwrap().say(0, AnnotationKind::Label, Some(label));
        colleague.annotations().unwrap().record(step).unwrap();
        if name == "cy" {
            session.keys("rjj\n\n").shows("no label to confirm");
        }
    }
    session.keys("r\n\n").shows("settled as positive");
}

#[test]
fn tasks_that_are_asked_for_at_once_all_run_and_all_report() {
    let mut session = Session::new();
    session.hurriedly(|session| session.open("one.txt", "a day\n").open("two.txt", "a night\n"));
    session.shows("Opened one").shows("Opened two").shows("a night");

    let unclear = "question,reply,mark\nhow is it,very well,1\nwhat now,not much,0\n";
    session.hurriedly(|session| session.open("three.csv", unclear).open("four.txt", "noon\n"));
    session.shows("question").keys("\x1b").shows("Opened four");
}

#[test]
fn quitting_asks_about_a_task_and_can_wait_for_it() {
    let mut session = Session::new();
    session.hurriedly(|session| {
        session.open("one.txt", "a day\n").keys("q").shows("Not finished: Opening one.txt");
        assert!(!session.keys("\n").app.is_quitting);
        session
    });
    assert!(session.app.is_quitting && session.app.workspace.dataset("one").is_ok());
}

#[test]
fn a_pasted_note_is_saved_whole_or_refused() {
    let (mut session, note) = (Session::new(), "very long ".repeat(500) + "note");
    session.keys("n").send(Event::Paste("x".repeat(70_000))).shows("none of it was pasted");
    session.keys("\n").send(Event::Paste(note.clone())).keys("\n");
    let snapshot = session.app.snapshot.as_ref().unwrap();
    let saved = snapshot.corrected.ledger.remarks(&snapshot.eval.dataset.data, 0).next().unwrap();
    assert_eq!(saved.value, Some(note.as_str()));
}
