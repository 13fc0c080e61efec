//! Asks whose name the edits go under, wherever that is in doubt.

use crate::ops::review::Exposure;
use crate::tui::context::Context;
use crate::tui::context::requests::Change;
use crate::tui::dialogs::picker::{Item, item, run};
use crate::tui::input::action::Action;
use crate::workspace::Workspace;

/// Asks who is labelling. The action `next` then follows, if the name stays the same.
pub fn pick_annotator(context: &mut Context, next: Option<Action>) {
    let offer = move |name: &str, detail: &str| {
        let chosen = name.to_owned();
        item(name, detail, run(move |context| sign_in(context, &chosen, next)))
    };
    let names = context.workspace.local_annotators();
    let items: Vec<Item> = names.iter().map(|name| offer(name, "")).collect();
    context.offer_or_create("Who is labelling?", items, move |typed| offer(typed, "a new name"));
}

fn sign_in(context: &mut Context, name: &str, next: Option<Action>) {
    let is_same = name == context.workspace.annotator();
    match context.workspace.signed_in(name) {
        Ok(workspace) => work_as(context, workspace),
        Err(error) => return context.fail(&error),
    }
    match next.filter(|_| is_same) {
        Some(action) => context.act(action),
        None if context.eval.is_none() => context.resume(&[], context.workspace.bookmark(), None),
        None => {
            // The queue and the blind work are another person's now.
            context.announce(Change::Annotator);
            context.annotator.exposure = Exposure::default();
            context.open(None, None);
            let again = if next.is_some() { " Press that key again." } else { "" };
            context.tell(format!("You are labelling as {name}.{again}"));
        }
    }
}

/// Makes later edits go under the name of this workspace's annotator.
pub fn work_as(context: &mut Context, workspace: Workspace) {
    context.runtime.writer.switch_to(workspace.clone());
    context.workspace = workspace;
    context.annotator.is_name_in_doubt = false;
}

/// Someone else's work package has been added. Its tweets are opened only once the user has said
/// who they are, since they may be blind work.
pub fn offer_to_become(context: &mut Context, owner: String, dataset: Option<String>) {
    let own = context.workspace.annotator();
    let same = dataset.clone();
    let title = format!("This is {owner}'s work");
    let look = run(move |context| context.open(same.clone(), None));
    let label = format!("I am {owner}");
    let become_owner = move |context: &mut Context| {
        sign_in(context, &owner, None);
        context.open(dataset.clone(), None);
    };
    let items = [
        item(format!("stay {own}"), "to look at it", look),
        item(label, "label under that name", run(become_owner)),
    ];
    context.offer(&title, items.into(), "");
}
