//! Adds a file of predictions, and asks whatever has to be asked about it.

use std::path::{Path, PathBuf};

use super::app::{App, Overlay};
use super::keymap::Screen;
use super::menus::{Choice, item, run};
use super::prompt::Notice;
use super::questions::{self, Answer};
use crate::base::display::counted;
use crate::base::progress::Progress;
use crate::error::remedy_of;
use crate::ops;
use crate::ops::import::predictions::{AddedAnswers, AnswerOptions};
use crate::report::ReportTable;

/// A choice that reads the file again, with other options.
fn again(path: &Path, options: AnswerOptions) -> Choice {
    let path = path.to_owned();
    run(move |app| app.match_predictions(path.clone(), options.clone()))
}

impl App {
    /// For the open dataset. Where the file could be read in several ways, it says why, and offers each.
    pub fn add_predictions(&mut self, path: PathBuf) {
        self.match_predictions(path, AnswerOptions::default());
    }

    fn match_predictions(&mut self, path: PathBuf, options: AnswerOptions) {
        let Some(name) = self.eval.as_ref().map(|eval| eval.dataset.info.name.clone()) else {
            return;
        };
        let work = {
            let workspace = self.workspace.clone();
            let path = path.clone();
            let options = options.clone();
            move |_: &Progress| {
                Ok(ops::import::add_answers(
                    &workspace,
                    &path,
                    &workspace.dataset(&name)?,
                    &options,
                ))
            }
        };
        self.tasks.queue("Adding predictions", work, move |app, added| match added {
            Ok(added) => app.show_predictions(added),
            Err(error) => app.ask_about_predictions(&path, &options, &error),
        });
    }

    fn show_predictions(&mut self, AddedAnswers { name, summary }: AddedAnswers) {
        let tweets = counted(summary.tweets, "tweet");
        let mut notice = format!("Opened {name}: {tweets} {}.", summary.description);
        for note in &summary.notes {
            notice += &format!(" {note}.");
        }
        // The status line is too short to be sure of showing a guess.
        if summary.has_guess {
            let sheet = ReportTable::new("predictions", "What was read", &[]).noting(notice);
            self.overlay = Some(Overlay::Notice(Notice::new(sheet, None)));
        } else {
            self.tell(notice);
        }
        self.open(None, Some(name));
        self.show(Screen::Tweets);
    }

    fn ask_about_predictions(
        &mut self,
        path: &Path,
        options: &AnswerOptions,
        error: &anyhow::Error,
    ) {
        let remedy = remedy_of(error);
        let Some(question) =
            remedy.and_then(|remedy| questions::about_predictions(remedy, options))
        else {
            return self.fail(error);
        };
        let mut items = vec![item("add nothing", "mend the file first", Choice::Nothing)];
        for Answer { name, detail, options } in question.answers {
            items.push(item(name, detail, again(path, options)));
        }
        self.offer(&question.title, items, "");
        self.problem = Some(format!("{error:#}"));
    }
}
