//! Adds a file of predictions, and asks whatever has to be asked about it.

use std::path::PathBuf;

use super::app::App;
use super::keymap::Screen;
use super::menus::{Choice, item, run};
use crate::base::display::counted;
use crate::base::progress::Progress;
use crate::workspace::answers::{AnswerOptions, Mismatch};

impl App {
    /// For the open dataset. Where only some rows match, it says which, and then offers to go on.
    pub fn add_predictions(&mut self, path: PathBuf) {
        self.match_predictions(path, false);
    }

    fn match_predictions(&mut self, path: PathBuf, is_partial: bool) {
        let Some(name) = self.subject.as_ref().map(|subject| subject.dataset.info.name.clone())
        else {
            return;
        };
        let workspace = self.workspace.clone();
        let same_path = path.clone();
        let again = run(move |app| app.match_predictions(same_path.clone(), true));
        let work = move |_: &Progress| {
            let options = AnswerOptions { is_partial, ..AnswerOptions::default() };
            let added = workspace.add_answers(&path, &workspace.dataset(&name)?, &options);
            added.map(Ok).or_else(|error| error.downcast::<Mismatch>().map(Err))
        };
        self.tasks.queue("Adding predictions", work, |app, added| match added {
            Ok(added) => {
                app.tell(format!(
                    "Opened {}: predictions for {}.",
                    added.name,
                    counted(added.tweets, "tweet")
                ));
                app.open(None, Some(added.name));
                app.show(Screen::Tweets);
            }
            Err(Mismatch(which)) => {
                let items = [
                    item("add nothing", "mend the file first", Choice::Nothing),
                    item("go on", "study only the tweets that match", again),
                ];
                app.offer("Some rows do not match", items.into(), "");
                app.problem = Some(which);
            }
        });
    }
}
