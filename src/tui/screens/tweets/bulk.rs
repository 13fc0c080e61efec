//! Giving one label to every listed tweet.

use crate::base::display::counted;
use crate::corpus::Label;
use crate::tui::commands::edits::save;
use crate::tui::context::Context;
use crate::tui::dialogs;
use crate::tui::dialogs::notice::Notice;
use crate::tui::dialogs::picker::{item, run};

pub const NO_LIST: &str = "Filter the tweets on the Tweets screen first.";

pub fn pick_bulk_label(context: &mut Context) {
    let Some(snapshot) = &context.snapshot else { return context.tell(NO_LIST) };
    let labels = snapshot.eval.labels();
    let offer = |label: Label| {
        item(labels.name(label), "", run(move |context| preview_bulk_label(context, label)))
    };
    let title = format!("Label the {} listed", counted(snapshot.scope.count(), "tweet"));
    context.offer(&title, labels.labels().map(offer).collect(), "");
}

fn preview_bulk_label(context: &mut Context, label: Label) {
    let Some(selection) = context.selection() else {
        return;
    };
    context.runtime.queries.start(
        dialogs::PREPARE,
        move |_| Ok(selection.relabelling(label)),
        |context, (step, table)| {
            let count = counted(step.changes.len(), "label");
            let confirm = (!step.changes.is_empty()).then(|| {
                (
                    "label them",
                    run(move |context| save(context, step, format!(": {count}, as one step"))),
                )
            });
            context.open_dialog(Notice::new(table, confirm));
        },
    );
}
