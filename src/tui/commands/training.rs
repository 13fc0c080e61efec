//! Training models and embeddings in the background, one run at a time.

use anyhow::ensure;
use clap::ValueEnum;

use crate::base::display::counted;
use crate::base::net::hub;
use crate::base::progress::Progress;
use crate::corpus::Role;
use crate::embedding::Method;
use crate::ops;
use crate::ops::training::TrainRequest;
use crate::report::ReportTable;
use crate::tui::context::Context;
use crate::tui::context::requests::Change;
use crate::tui::dialogs;
use crate::tui::dialogs::notice::Notice;
use crate::tui::dialogs::picker::{item, run};
use crate::tui::dialogs::train::TrainDialog;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::runtime::queries::Query;
use crate::tui::screens::ScreenId;
use crate::workspace::EmbeddingInfo;

/// Training writes, but it is a query so that tasks need not wait behind it.
pub const TRAIN: Query = Query::slow("train").outliving_data();

/// Says whether something is training already, and tells the user if so.
pub fn refuses_second_training(context: &mut Context) -> bool {
    let is_running = context.runtime.queries.is_running(TRAIN);
    if is_running {
        let key = keymap::key(Action::CancelTraining);
        context.tell(format!("Something is already training; {key} cancels it."));
    }
    is_running
}

/// Starts the dialog's usual run, with the edits of test tweets.
pub fn train_on_edits(context: &mut Context) {
    if let Some(dialog) = TrainDialog::new(context) {
        train(context, TrainRequest { learn_from_test: true, ..dialog.request() });
    }
}

/// Starts a run, but asks first if it needs a download.
pub fn train(context: &mut Context, request: TrainRequest) {
    if !request.may_download
        && let Ok(Some(base)) = request.download()
    {
        let note = format!(
            "This preset starts from {base}, which is not on this computer. It would come from {}, once.",
            hub::endpoint()
        );
        let agreed = TrainRequest { may_download: true, ..request };
        let choice = ("download it and train", run(move |context| train(context, agreed)));
        let table = ReportTable::new("download", "Download a pretrained encoder", &[]).noting(note);
        context.open_dialog(Notice::new(table, Some(choice)));
        return;
    }
    let workspace = context.workspace.clone();
    let device = context.device.clone();
    let ledger = context.runtime.writer.ledger();
    let work = move |progress: &Progress| {
        let name = ops::training::train(&workspace, &request, &ledger()?, &device, progress)?.name;
        Ok((name, progress.status(), workspace.models()?))
    };
    context.announce(Change::TrainingStarted);
    context.runtime.queries.start(TRAIN, work, |context, (name, status, models)| {
        context.set_models(models, &name);
        context.announce(Change::Trained { name, status });
    });
}

pub fn cancel_training(context: &mut Context) {
    if !context.runtime.queries.is_running(TRAIN) && context.runtime.tasks.cancel() {
        return;
    }
    let was_running = context.runtime.queries.cancel(TRAIN);
    context.tell(if was_running {
        "Training cancelled; no unfinished model was saved."
    } else {
        "Nothing is training."
    });
}

pub fn pick_embeddings(context: &mut Context) {
    let workspace = context.workspace.clone();
    context.runtime.queries.start(
        dialogs::PREPARE,
        move |_| workspace.embeddings(),
        |context, learned| {
            let learn = Method::ALL.map(|method| {
                let about = method
                    .to_possible_value()
                    .and_then(|value| value.get_help().map(ToString::to_string));
                item(
                    format!("learn {method}"),
                    about.unwrap_or_default(),
                    run(move |context| pick_distant(context, method)),
                )
            });
            let export = learned.iter().map(|info| {
                let name = info.name.clone();
                item(
                    format!("export {}", info.name),
                    info.summary(),
                    run(|context| export_embeddings(context, name)),
                )
            });
            context.offer("Embeddings", learn.into_iter().chain(export).collect(), "");
        },
    );
}

fn pick_distant(context: &mut Context, method: Method) {
    let distant = || context.datasets.iter().filter(|info| info.role == Role::Distant);
    if distant().count() < 2 {
        return learn_embeddings(context, method, Vec::new());
    }
    let offer = |name: &str, rows: usize, names: Vec<String>| {
        item(
            name,
            counted(rows, "tweet"),
            run(move |context| learn_embeddings(context, method, names)),
        )
    };
    let mut items =
        vec![offer("every distant dataset", distant().map(|info| info.rows).sum(), Vec::new())];
    items.extend(distant().map(|info| offer(&info.name, info.rows, vec![info.name.clone()])));
    context.offer(&format!("Learn {method} from"), items, "");
}

fn learn_embeddings(context: &mut Context, method: Method, distant: Vec<String>) {
    if refuses_second_training(context) {
        return;
    }
    let workspace = context.workspace.clone();
    let ledger = context.runtime.writer.ledger();
    let request = TrainRequest { distant, ..TrainRequest::new("default") };
    let work = move |progress: &Progress| {
        ops::training::embed(&workspace, &[method], &request, &ledger()?, progress)
    };
    context.runtime.queries.start(TRAIN, work, |context, learned: Vec<EmbeddingInfo>| {
        for info in learned {
            context.tell(format!(
                "Learned {}; {} exports it.",
                info.summary(),
                keymap::key(Action::Embeddings)
            ));
        }
    });
    context.show(ScreenId::Models);
}

fn export_embeddings(context: &mut Context, name: String) {
    let workspace = context.workspace.clone();
    let work = move |_: &Progress| {
        let path = std::path::absolute(format!("{name}.vec"))?;
        ensure!(!path.exists(), "there is already a file {}; move it first", path.display());
        ops::training::export_embeddings(&workspace, &name, &path, None).map(|()| path)
    };
    context.runtime.tasks.queue("Exporting embeddings", work, |context, path| {
        context.tell(format!("Wrote {}", path.display()))
    });
}
