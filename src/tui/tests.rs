//! Tests of the app as a whole: routing, the tour and tasks.

use crossterm::event::Event;

use super::session::Session;

#[test]
fn a_paste_labels_nothing() {
    let mut session = Session::new();
    let before = session.screen();
    assert_eq!(session.send(Event::Paste("123q".into())).screen(), before);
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
        assert!(!session.keys("\n").app.is_quitting());
        session
    });
    assert!(session.app.is_quitting() && session.context().workspace.dataset("one").is_ok());
}
