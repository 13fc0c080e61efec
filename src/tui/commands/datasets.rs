//! Choosing a dataset, and renaming, splitting or removing it.

use anyhow::Result;

use super::import::Opening;
use crate::annotation::Ledger;
use crate::base::display::{counted, grouped};
use crate::base::io::preview::ColumnRole;
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, Role};
use crate::ops;
use crate::ops::import::parse_shares;
use crate::tui::context::Context;
use crate::tui::dialogs;
use crate::tui::dialogs::columns::ColumnDialog;
use crate::tui::dialogs::picker::{Item, item, nothing, perform, run};
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::workspace::{DatasetInfo, Workspace};

pub fn pick_dataset(context: &mut Context) {
    let describe = |info: &DatasetInfo| {
        format!("{:<7} {:>16}", info.role.to_string(), counted(info.rows, "tweet"))
    };
    let offer = |info: &DatasetInfo| {
        let name = info.name.clone();
        item(&info.name, describe(info), run(|context| context.open(Some(name), None)))
    };
    let mut items: Vec<Item> = context.datasets.iter().map(offer).collect();
    items.extend([
        item("open a file…", "", perform(Action::OpenFile)),
        item("download public data…", "", perform(Action::Fetch)),
        item("rename, split or remove…", "", perform(Action::Manage)),
    ]);
    let current = context.eval.as_ref().map(|eval| eval.dataset.info.name.clone());
    context.offer(
        &format!("Datasets in {}", context.workspace.name()),
        items,
        &current.unwrap_or_default(),
    );
}

/// What a change to the datasets leaves the app to do.
pub struct Changed {
    pub notice: String,
    /// The dataset to open next. With none, the first that is left is opened.
    pub open: Option<String>,
}

/// Offers the changes that can be made to the open dataset, and the removed ones to restore.
pub fn pick_management(context: &mut Context) {
    let mut items = Vec::new();
    if let Some(info) = context.eval.as_ref().map(|eval| eval.dataset.info.clone()) {
        let offer = |name: &str, detail: &str, command: fn(&mut Context, DatasetInfo)| {
            let info = info.clone();
            item(name, detail, run(move |context| command(context, info)))
        };
        items.extend([
            offer("rename it", "", rename_dataset),
            offer("change its role", &format!("now {}", info.role), pick_role),
            item("define its labels", info.labels.to_string(), perform(Action::DefineLabels)),
            offer("split it", "into training, development and test", split_dataset),
            offer("remove it", "annotations are kept", confirm_removal),
        ]);
        items.extend(
            (info.sources.len() == 1)
                .then(|| offer("choose its columns", "and read its file again", read_again)),
        );
    }
    let restore = |info: DatasetInfo| {
        let title = format!("restore {}", info.name);
        let rows = counted(info.rows, "tweet");
        item(
            title,
            rows,
            run(move |context| {
                change(context, move |workspace, _| {
                    workspace.restore_dataset(&info.name).map(|info| Changed {
                        notice: format!("Restored {}.", info.name),
                        open: Some(info.name),
                    })
                })
            }),
        )
    };
    items.extend(context.workspace.removed_datasets().unwrap_or_default().into_iter().map(restore));
    let title = context
        .eval
        .as_ref()
        .map_or("Datasets".into(), |eval| format!("The dataset {}", eval.dataset.info.name));
    context.offer(&title, items, "");
}

/// Changes the workspace, and then opens a dataset that is still there.
pub fn change(
    context: &mut Context,
    edit: impl FnOnce(&Workspace, &Ledger) -> Result<Changed> + Send + 'static,
) {
    let workspace = context.workspace.clone();
    let ledger = context.runtime.writer.later_ledger();
    let work = move |_: &Progress| Ok((edit(&workspace, &ledger()?)?, workspace.datasets()?));
    context.runtime.tasks.queue("Changing the dataset", work, |context, (changed, datasets)| {
        context.tell(changed.notice);
        context.set_datasets(datasets);
        match changed.open.or(context.datasets.first().map(|info| info.name.clone())) {
            Some(name) => context.open(Some(name), None),
            None => context.close_dataset(),
        }
    });
}

fn rename_dataset(context: &mut Context, info: DatasetInfo) {
    context.ask(
        "A new name",
        "Letters, digits, and . _ -",
        &info.name.clone(),
        move |context, new| {
            let old = info.name.clone();
            let new = new.to_owned();
            change(context, move |workspace, _| {
                workspace
                    .rename_dataset(&old, &new)
                    .map(|_| Changed { notice: format!("{old} is now {new}."), open: Some(new) })
            });
            Ok(())
        },
    );
}

fn pick_role(context: &mut Context, info: DatasetInfo) {
    let roles = [
        (Role::Train, "models learn from it"),
        (Role::Dev, "training is judged on it"),
        (Role::Test, "for scores only; no model learns from it"),
        (Role::Distant, "for embeddings and teachers"),
    ];
    let offer = |(role, meaning): (Role, &str)| {
        let name = info.name.clone();
        item(
            role.to_string(),
            meaning,
            run(move |context| {
                change(context, move |workspace, _| {
                    workspace.set_role(&name, role).map(|_| Changed {
                        notice: format!("{name} is now a {role} set."),
                        open: Some(name),
                    })
                })
            }),
        )
    };
    context.offer(
        &format!("The role of {}", info.name),
        roles.map(offer).into(),
        &info.role.to_string(),
    );
}

fn split_dataset(context: &mut Context, info: DatasetInfo) {
    let hint = "The shares for training, development and test. Each gets its share of every label.";
    context.ask(&format!("Split {}", info.name), hint, "80, 10, 10", move |context, typed| {
        let shares = parse_shares(typed)?;
        let name = info.name.clone();
        change(context, move |workspace, ledger| {
            let parts = ops::import::split_dataset(workspace, &name, shares, 1, ledger)?;
            let sizes: Vec<String> =
                parts.iter().map(|part| format!("{} {}", grouped(part.rows), part.role)).collect();
            let key = keymap::key(Action::PickDataset);
            let notice = format!("Split into {}. {key} chooses among them.", sizes.join(", "));
            Ok(Changed { notice, open: Some(parts[0].name.clone()) })
        });
        Ok(())
    });
}

fn confirm_removal(context: &mut Context, info: DatasetInfo) {
    let title = format!("Remove {}?", info.name);
    let remove = move |context: &mut Context| {
        let name = info.name.clone();
        change(context, move |workspace, ledger| {
            let advice = workspace.remove_dataset(&name, ledger)?.map(|_| {
                format!(
                    " Its annotations are kept, and {} restores it.",
                    keymap::key(Action::Manage)
                )
            });
            let notice = format!("Removed {name}.{}", advice.unwrap_or_default());
            Ok(Changed { notice, open: None })
        })
    };
    context.offer(
        &title,
        vec![
            item("keep it", "", nothing()),
            item("remove it", "your own file is not touched", run(remove)),
        ],
        "",
    );
}

fn read_again(context: &mut Context, info: DatasetInfo) {
    let workspace = context.workspace.clone();
    let opening = Opening::of(info.sources.iter().map(Into::into).collect());
    context.runtime.queries.start(
        dialogs::PREPARE,
        move |_| workspace.preview(&info),
        |context, preview| match preview.rows.is_empty() {
            true => context.tell("This file has no columns to choose among."),
            false => {
                let question = "Annotations stay with each tweet whose text does.";
                context.open_dialog(ColumnDialog::new(
                    opening,
                    preview,
                    ColumnRole::Text,
                    question.into(),
                ))
            }
        },
    );
}

pub fn define_labels(context: &mut Context) {
    let Some(eval) = context.eval.clone() else {
        return context.tell("Open some tweets first.");
    };
    let name = eval.dataset.info.name.clone();
    let current = eval.dataset.info.labels.to_string();
    let hint = "Put commas between them, in the order of the digit keys.";
    context.ask(&format!("The labels of {name}"), hint, &current, move |context, typed| {
        let names: Vec<&str> =
            typed.split([',', ';']).filter(|name| !name.trim().is_empty()).collect();
        anyhow::ensure!(names.len() > 1, "give two labels or more");
        let labels = LabelSet::new(&names)?;
        let workspace = context.workspace.clone();
        let name = name.clone();
        let ledger = context.runtime.writer.later_ledger();
        context.runtime.tasks.queue(
            "Defining the labels",
            move |_| ops::import::define_labels(&workspace, &name, labels, &ledger()?),
            |context, info| {
                context.tell(format!("{} is now labelled {}.", info.name, info.labels));
                context.open(Some(info.name), None);
            },
        );
        Ok(())
    });
}
