//! Asks whose name the edits go under, wherever that is in doubt.

use super::app::App;
use super::keymap::Action;
use super::menus::{item, run};
use super::picker::Item;
use super::review::Review;
use crate::workspace::Workspace;

impl Action {
    /// Whether it records or sends something under the annotator's name.
    fn is_personal(self) -> bool {
        use Action::*;
        matches!(
            self,
            Label(_) | PickLabel | BulkLabel | Skip | Flag | Note | Tag | Fix | Undo | Redo | Send
        )
    }
}

impl App {
    /// Before the first edit under a login that several people use, this asks who is there. It says
    /// whether it did, and the action then follows if the name stays the same.
    pub fn asks_name_first(&mut self, action: Action) -> bool {
        let confirms = matches!(action, Action::Confirm | Action::Enter) && self.is_reviewing();
        let asks = self.is_name_in_doubt && (action.is_personal() || confirms);
        if asks {
            self.pick_annotator(Some(action));
        }
        asks
    }

    pub fn pick_annotator(&mut self, next: Option<Action>) {
        let offer = move |name: &str, detail: &str| {
            let chosen = name.to_owned();
            item(name, detail, run(move |app| app.sign_in(&chosen, next)))
        };
        let names = self.workspace.local_annotators();
        let items: Vec<Item> = names.iter().map(|name| offer(name, "")).collect();
        self.offer_or_invent("Who is labelling?", items, move |typed| offer(typed, "a new name"));
    }

    fn sign_in(&mut self, name: &str, next: Option<Action>) {
        let is_same = name == self.workspace.annotator();
        match self.workspace.signed_in(name) {
            Ok(workspace) => self.work_as(workspace),
            Err(error) => return self.fail(&error),
        }
        match next.filter(|_| is_same) {
            Some(action) => self.act(action),
            None if self.eval.is_none() => self.resume(&[], self.workspace.bookmark(), None),
            None => {
                // The queue and the blind work are another person's now.
                self.review = Review::resuming(self.review.mark.take());
                self.exposure = Default::default();
                self.open(None, None);
                let again = if next.is_some() { " Press that key again." } else { "" };
                self.tell(format!("You are labelling as {name}.{again}"));
            }
        }
    }

    pub fn work_as(&mut self, workspace: Workspace) {
        self.writer.switch_to(workspace.clone());
        self.workspace = workspace;
        self.is_name_in_doubt = false;
    }

    /// Someone else's work package has been added. Its tweets are opened only once the user has said
    /// who they are, since they may be blind work.
    pub fn offer_to_become(&mut self, owner: String, dataset: Option<String>) {
        let (own, same) = (self.workspace.annotator(), dataset.clone());
        let title = format!("This is {owner}'s work");
        let look = run(move |app| app.open(same.clone(), None));
        let label = format!("I am {owner}");
        let become_owner = move |app: &mut App| {
            app.sign_in(&owner, None);
            app.open(dataset.clone(), None);
        };
        let items = [
            item(format!("stay {own}"), "to look at it", look),
            item(label, "label under that name", run(become_owner)),
        ];
        self.offer(&title, items.into(), "");
    }
}
