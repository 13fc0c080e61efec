//! Saving a query as a named slice, and forgetting one.

use crate::tui::context::Context;
use crate::tui::dialogs::picker::{item, run};
use crate::tui::input::action::Action;
use crate::tui::input::keymap;

/// Asks for a name, and saves the query under it.
pub fn name_slice(context: &mut Context, query: String) {
    if query.is_empty() {
        return context.tell(format!(
            "Filter the tweets with {} first; that is what is saved.",
            keymap::key(Action::Filter)
        ));
    }
    let title = format!("A name for {query}");
    context.ask(&title, "Letters, digits, and . _ -", "", move |context, typed| {
        save_slice(context, context.workspace.slice_name(typed, &query)?, query.clone());
        Ok(())
    });
}

fn save_slice(context: &mut Context, name: String, query: String) {
    let workspace = context.workspace.clone();
    context.runtime.tasks.queue(
        "Saving a slice",
        move |_| workspace.save_slice(&name, &query),
        |context, name| {
            context.tell(format!("Saved; a filter can now say slice:{name}."));
            context.refresh_snapshot();
        },
    );
}

pub fn pick_slice_to_remove(context: &mut Context) {
    let saved = context.snapshot.iter().flat_map(|snapshot| &snapshot.saved);
    let items = saved.map(|(name, query)| {
        let chosen = name.clone();
        item(name, query, run(|context| remove_slice(context, chosen)))
    });
    context.offer("Forget a saved slice", items.collect(), "");
}

fn remove_slice(context: &mut Context, name: String) {
    let workspace = context.workspace.clone();
    context.runtime.tasks.queue(
        "Forgetting a slice",
        move |_| workspace.remove_slice(&name),
        |context, ()| {
            context.tell("The slice is forgotten.");
            context.refresh_snapshot();
        },
    );
}
