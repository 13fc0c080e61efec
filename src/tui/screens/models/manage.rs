//! Renaming and removing a model.

use super::Models;
use crate::base::progress::Progress;
use crate::model::STARTER;
use crate::tui::context::Context;
use crate::tui::dialogs::picker::{item, nothing, run};

pub fn offer_changes(context: &mut Context, name: String) {
    if name == STARTER {
        return context.tell(
            "The starter is built in. Select one of your own models to rename or remove it.",
        );
    }
    let [old, removed] = [name.clone(), name.clone()];
    let rename = move |context: &mut Context| {
        context.ask(
            "A new name",
            "Letters, digits, and . _ -",
            &old.clone(),
            move |context, new| {
                context.workspace.check_model_name(new)?;
                change_model(context, old.clone(), Some(new.into()));
                Ok(())
            },
        )
    };
    let remove = move |context: &mut Context| {
        let title = format!("Remove {removed}?");
        let name = removed.clone();
        let remove = run(move |context| change_model(context, name, None));
        context.offer(
            &title,
            vec![
                item("keep it", "", nothing()),
                item("remove it", "this cannot be undone", remove),
            ],
            "",
        )
    };
    context.offer(
        &format!("The model {name}"),
        vec![item("rename it", "", run(rename)), item("remove it", "", run(remove))],
        "",
    );
}

/// Renames a model, or removes it.
fn change_model(context: &mut Context, old: String, new: Option<String>) {
    let workspace = context.workspace.clone();
    let from = old.clone();
    let to = new.clone();
    let work = move |_: &Progress| {
        match to {
            Some(to) => workspace.rename_model(&from, &to)?,
            None => workspace.remove_model(&from)?,
        }
        workspace.models()
    };
    context.runtime.tasks.queue("Changing the model", work, move |context, models| {
        context.tell(
            new.as_ref().map_or(format!("Removed {old}."), |new| format!("{old} is now {new}.")),
        );
        context.set_models(models, new.as_deref().unwrap_or(STARTER));
        context.update(|screen: &mut Models, _| {
            screen.last_run = None;
            screen.scores = None;
        });
        let in_use = context.eval.as_ref().map(|eval| eval.model.name.clone());
        context.open(None, in_use.filter(|name| *name != old).or(new).or(Some(STARTER.into())));
    });
}
