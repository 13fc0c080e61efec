//! Opening files of tweets, predictions and resources, and downloading public data.

use std::path::PathBuf;

use anyhow::Result;

use super::sign_in::{offer_to_become, work_as};
use super::team::show_merge;
use crate::base::display::{counted, grouped, some_of};
use crate::base::progress::Progress;
use crate::error::Problem;
use crate::ops;
use crate::ops::import::predictions::{AddedAnswers, AnswerOptions};
use crate::ops::import::{
    Added, AddedResources, FetchOptions, ImportOptions, Imported, PUBLIC_DATA, PublicData,
};
use crate::report::{Cell, ReportTable, Row};
use crate::tui::advice::advice;
use crate::tui::context::Context;
use crate::tui::context::requests::Request;
use crate::tui::dialogs::file_prompt::FilePrompt;
use crate::tui::dialogs::notice::Notice;
use crate::tui::dialogs::picker::{Choice, item, nothing, run};
use crate::tui::dialogs::remedies::{ask_about_predictions, ask_about_tweets};
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::ScreenId;
use crate::workspace::Workspace;

/// Files to open, and what has been said of them so far.
#[derive(Clone, Default)]
pub struct Opening {
    pub paths: Vec<PathBuf>,
    pub options: ImportOptions,
}

impl Opening {
    pub fn of(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }

    /// Makes a choice that opens the files again, with one more thing said.
    pub fn with(&self, say: impl FnOnce(&mut ImportOptions)) -> Choice {
        let mut next = self.clone();
        say(&mut next.options);
        run(move |context| open_files(context, next))
    }
}

pub fn ask_for_tweets(context: &mut Context) {
    let prompt = FilePrompt::new("Open tweets, a model or a work package", |context, path| {
        open_files(context, Opening::of(vec![path]))
    });
    context.open_dialog(prompt.or_folder("every file of tweets in this folder"));
}

pub fn ask_for_predictions(context: &mut Context) {
    context.open_dialog(FilePrompt::new("Add predictions for this dataset", |context, path| {
        match_predictions(context, path, AnswerOptions::default())
    }));
}

pub fn ask_for_resources(context: &mut Context) {
    let prompt = FilePrompt::new("Add lexicons, lists or vectors", add_resources);
    context.open_dialog(prompt.or_folder("all that this folder holds"));
}

/// Opens files in the background, and asks whatever has to be asked before they can be read.
pub fn open_files(context: &mut Context, opening: Opening) {
    let workspace = context.workspace.clone();
    let Opening { paths, options } = opening.clone();
    let work = move |progress: &Progress| {
        let added = ops::import::add(&workspace, &paths, &options, progress);
        if progress.is_cancelled() { added.map(Ok) } else { Ok(added) }
    };
    let names = opening.paths.iter().map(|path| path.file_name().unwrap_or_default());
    let names: Vec<String> = names.map(|name| name.to_string_lossy().into()).collect();
    context.runtime.tasks.queue(format!("Opening {}", some_of(&names)), work, |context, added| {
        match added {
            Ok(added) => show_added(context, added),
            Err(error) => ask_about_tweets(context, opening, &error),
        }
    });
}

fn show_added(
    context: &mut Context,
    Added { imports, model, merged, package_for, signed_in }: Added,
) {
    if let Some(owner) = package_for {
        return take_up_work(context, owner, signed_in, &imports)
            .unwrap_or_else(|error| context.fail(&error));
    }
    if let Some(merge) = merged.filter(|_| model.is_none() && imports.is_empty()) {
        return show_merge(context, merge);
    }
    context.tell(match (&model, &imports[..]) {
        (Some(model), _) => format!("Opened the model {model}."),
        (None, [Imported { info, .. }]) => {
            format!("Opened {} as a {} set: {}.", info.name, info.role, info.label_summary())
        }
        (None, _) => format!("Opened {}.", counted(imports.len(), "dataset")),
    });
    report_imports(context, &imports);
    let first = imports.iter().map(|import| &import.info).min_by_key(|info| info.role);
    context.open(first.map(|info| info.name.clone()), model);
    context.show(ScreenId::Tweets);
}

/// Opens a work package's tweets, and asks before going on as anyone else.
fn take_up_work(
    context: &mut Context,
    owner: String,
    signed_in: Option<Workspace>,
    imports: &[Imported],
) -> Result<()> {
    if let Some(workspace) = signed_in {
        work_as(context, workspace);
    }
    context.datasets = context.workspace.datasets()?;
    if owner == context.workspace.annotator() {
        context.resume(imports, context.workspace.bookmark(), None);
        report_imports(context, imports);
        context.tell(format!("Opened {owner}'s work."));
    } else {
        offer_to_become(context, owner, imports.last().map(|import| import.info.name.clone()));
    }
    Ok(())
}

/// Shows what was skipped, guessed or changed, if anything was.
pub fn report_imports(context: &mut Context, imports: &[Imported]) {
    let mut table =
        ReportTable::new("import", "What was read", &[("dataset", "dataset"), ("note", "note")]);
    for import in
        imports.iter().filter(|import| import.status != crate::ops::import::ImportStatus::Unchanged)
    {
        let row = |problem: Problem| {
            let sentence = problem.worded(advice);
            Row {
                remark: sentence.clone(),
                ..Row::new([Cell::text(&import.info.name), Cell::text(sentence)])
            }
        };
        table.rows.extend(import.problems().into_iter().map(row));
    }
    let rows = counted(imports.iter().map(|import| import.info.rows).sum(), "row");
    table.note = match imports {
        [import] => format!(
            "{rows} of {}: {}. {} can choose other columns.",
            import.read_as,
            import.info.label_summary(),
            keymap::key(Action::Manage)
        ),
        _ => format!("{rows} in {}.", counted(imports.len(), "dataset")),
    };
    if !table.rows.is_empty() {
        context.open_dialog(Notice::new(table, None));
    }
}

pub fn pick_public_data(context: &mut Context) {
    let offer = |data: &'static PublicData| {
        let show_terms = move |context: &mut Context| {
            let note = format!(
                "{}. By {}. Terms: {}. It is {} MB, from {}",
                data.description, data.credit, data.terms, data.megabytes, data.address
            );
            let table =
                ReportTable::new("terms", format!("Download {}", data.name), &[]).noting(note);
            context.open_dialog(Notice::new(
                table,
                Some(("download it", run(move |context| fetch(context, data)))),
            ));
        };
        item(data.name, format!("{} MB; shows its terms first", data.megabytes), run(show_terms))
    };
    context.offer("Public data", PUBLIC_DATA.iter().map(offer).collect(), "");
}

fn fetch(context: &mut Context, data: &'static PublicData) {
    let workspace = context.workspace.clone();
    let work = move |progress: &Progress| {
        ops::import::fetch(&workspace, data, &FetchOptions::default(), progress)
    };
    context.runtime.tasks.queue(
        format!("Downloading {}", data.name),
        work,
        |context, (imports, _)| show_added(context, Added { imports, ..Added::default() }),
    );
}

/// Adds predictions for the open dataset. Where the file could be read in several ways, it asks.
pub fn match_predictions(context: &mut Context, path: PathBuf, options: AnswerOptions) {
    let Some(name) = context.eval.as_ref().map(|eval| eval.dataset.info.name.clone()) else {
        return;
    };
    let work = {
        let workspace = context.workspace.clone();
        let path = path.clone();
        let options = options.clone();
        move |_: &Progress| {
            Ok(ops::import::add_answers(&workspace, &path, &workspace.dataset(&name)?, &options))
        }
    };
    context.runtime.tasks.queue("Adding predictions", work, move |context, added| match added {
        Ok(added) => show_predictions(context, added),
        Err(error) => ask_about_predictions(context, &path, &options, &error),
    });
}

fn show_predictions(context: &mut Context, AddedAnswers { name, summary }: AddedAnswers) {
    let tweets = counted(summary.tweets, "tweet");
    let mut notice = format!("Opened {name}: {tweets} {}.", summary.description);
    for note in &summary.notes {
        notice += &format!(" {note}.");
    }
    // The status line is too short to be sure of showing a guess.
    if summary.has_guess {
        let table = ReportTable::new("predictions", "What was read", &[]).noting(notice);
        context.open_dialog(Notice::new(table, None));
    } else {
        context.tell(notice);
    }
    context.open(None, Some(name));
    context.show(ScreenId::Tweets);
}

fn add_resources(context: &mut Context, path: PathBuf) {
    let workspace = context.workspace.clone();
    let work = move |progress: &Progress| {
        ops::import::add_resources(&workspace, &[path], None, None, progress)
    };
    context.runtime.tasks.queue(
        "Adding resources",
        work,
        |context, AddedResources { added, passed_over }| {
            let title = format!("Added {} for new models", counted(added.len(), "resource"));
            let added = added.iter().map(|added| {
                item(
                    &added.info.name,
                    format!("{:<20}{:>8}", added.info.kind, grouped(added.info.entries)),
                    nothing(),
                )
            });
            context.offer(&title, added.collect(), "");
            if !passed_over.is_empty() {
                let passed_over: Vec<String> =
                    passed_over.iter().map(|why| why.worded(advice)).collect();
                let message =
                    format!("The rest was added, but not all: {}", passed_over.join("; "));
                context.request(Request::ShowError(message));
            }
        },
    );
}
