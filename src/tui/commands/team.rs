//! Sharing work out, sending it back, and backing it up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use super::datasets::{Changed, change};
use crate::analysis::queues::Queue;
use crate::annotation::Merged;
use crate::base::display::{counted, some_of};
use crate::base::progress::Progress;
use crate::ops::team::{AssignRequest, Merge, SendOptions};
use crate::ops::{self, findings};
use crate::tui::context::Context;
use crate::tui::context::requests::Change;
use crate::tui::dialogs;
use crate::tui::dialogs::file_prompt::FilePrompt;
use crate::tui::dialogs::help::Guidelines;
use crate::tui::dialogs::picker::{item, perform, run};
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::Screen;
use crate::tui::widgets::markdown;
use crate::workspace::{Unplaced, Workspace, free_path};

pub fn pick_task(context: &mut Context, screen: &dyn Screen) {
    let tasks = [
        ("send my work", "one file, for whoever merges it", Action::Send),
        ("say who is labelling", "the name that edits go under", Action::SignIn),
        ("merge colleagues' work", "their files, in any order", Action::Merge),
        ("assign the listed tweets", "a share for each annotator", Action::Assign),
        ("add guidelines", "from a Markdown file", Action::AddGuidelines),
        ("define the labels", "of this dataset", Action::DefineLabels),
        ("show agreement", "kappa and alpha", Action::ShowFinding(findings::AGREEMENT)),
        (
            "show progress",
            "and the disagreement with the gold",
            Action::ShowFinding(findings::TEAM),
        ),
        ("back up", "the whole workspace, as one file", Action::Backup),
        ("restore a backup", "it replaces only what is damaged", Action::Restore),
    ];
    let tasks = tasks.into_iter().filter(|task| screen.refusal(context, task.2).is_none());
    let items = tasks.map(|(name, detail, action)| item(name, detail, perform(action))).collect();
    context.offer(&format!("Teamwork, as {}", context.workspace.annotator()), items, "");
}

/// Queues a task that starts once every edit is on disk, and tells what it says.
fn queue_telling(
    context: &mut Context,
    title: &str,
    work: impl FnOnce(&Workspace, &Progress) -> anyhow::Result<String> + Send + 'static,
) {
    let workspace = context.workspace.clone();
    let written = context.runtime.writer.later_ledger();
    let work = move |progress: &Progress| written().and_then(|_| work(&workspace, progress));
    context.runtime.tasks.queue(title, work, |context, news| {
        context.tell(news);
        context.catch_up();
    });
}

/// Unfinished blind work may be sent as it stands, or handed in for good.
pub fn send_work(context: &mut Context) {
    let share = &context.annotator.share;
    let is_unfinished =
        context.snapshot.as_ref().is_some_and(|snapshot| !share.is_finished(snapshot));
    if share.blind_work.is_none() || !is_unfinished {
        return send(context, false);
    }
    let items = [
        item("send it so far", "and go on labelling blind", run(|context| send(context, false))),
        item("hand it in", "no later label counts as blind", run(|context| send(context, true))),
    ];
    context.offer("Your blind work is not finished", items.into(), "");
}

fn send(context: &mut Context, is_finished: bool) {
    queue_telling(context, "Sending your work", move |workspace, progress| {
        let sent = ops::team::send(
            workspace,
            &SendOptions { is_finished, ..SendOptions::default() },
            progress,
        )?;
        let file = sent.path.display();
        Ok(match sent.note() {
            // What is left may be in another part of a dataset that has been split.
            Some(note) => format!("{note} Wrote your work to {file}, in this folder."),
            None => format!("Wrote your work to {file}, in this folder. Give it to your lead."),
        })
    });
}

pub fn ask_for_journals(context: &mut Context) {
    let prompt = FilePrompt::new("Merge colleagues' work", merge_work);
    context.open_dialog(prompt.or_folder("every journal in this folder"));
}

fn merge_work(context: &mut Context, path: PathBuf) {
    let workspace = context.workspace.clone();
    context.runtime.tasks.queue(
        "Merging",
        move |_| ops::team::merge(&workspace, &[path]),
        show_merge,
    );
}

pub fn show_merge(context: &mut Context, merge: Merge) {
    context.tell([vec![Merged::summary(&merge.annotators)], merge.notes].concat().join(" "));
    context.catch_up();
    ask_about_unplaced(context, merge.unplaced);
}

/// Asks, of each question that no dataset here is known to ask, whether one does.
fn ask_about_unplaced(context: &mut Context, mut all: Vec<Unplaced>) {
    let Some(unplaced) = all.pop() else { return };
    if unplaced.candidates.is_empty() {
        context.notices.reports.push(unplaced.to_string());
        return ask_about_unplaced(context, all);
    }
    let rest = all.clone();
    let mut items = vec![item(
        "no dataset here",
        "they are kept apart",
        run(move |context| ask_about_unplaced(context, rest.clone())),
    )];
    for dataset in &unplaced.candidates {
        let name = dataset.clone();
        let question = unplaced.question.clone();
        let rest = all.clone();
        let link = move |context: &mut Context| {
            change(context, move |workspace, ledger| {
                workspace.link_question(&name, &question, ledger)?;
                let notice = format!("The labels given in {question} now count in {name}.");
                Ok(Changed { notice, open: Some(name) })
            });
            ask_about_unplaced(context, rest.clone());
        };
        items.push(item(dataset, "it asks the same question", run(link)));
    }
    let title =
        format!("{} given in “{}” count in", counted(unplaced.labels, "label"), unplaced.question);
    context.offer(&title, items, "");
}

pub fn back_up(context: &mut Context) {
    queue_telling(context, "Backing up", |workspace, progress| {
        let name = format!("{}-{}", workspace.name(), jiff::Timestamp::now().strftime("%Y-%m-%d"));
        let path = free_path(Path::new(""), &name, "zip");
        workspace.back_up(&path, progress)?.check(&path)?;
        Ok(format!("Wrote {}, in the current folder.", path.display()))
    });
}

pub fn ask_for_backup(context: &mut Context) {
    context.open_dialog(FilePrompt::new("Restore a backup", restore));
}

fn restore(context: &mut Context, path: PathBuf) {
    queue_telling(context, "Restoring", move |workspace, progress| {
        Ok(workspace.restore(&path, progress)?.summary())
    });
}

pub fn ask_for_guidelines(context: &mut Context) {
    context.open_dialog(FilePrompt::new("Add guidelines from a Markdown file", add_guidelines));
}

fn add_guidelines(context: &mut Context, path: PathBuf) {
    let workspace = context.workspace.clone();
    let dataset = context.eval.as_ref().map(|eval| eval.dataset.info.name.clone());
    context.runtime.tasks.queue(
        "Adding guidelines",
        move |_| workspace.set_guidelines(dataset.as_deref(), &path, None),
        |context, _| show_guidelines(context),
    );
}

pub fn show_guidelines(context: &mut Context) {
    let workspace = context.workspace.clone();
    let dataset = context.eval.as_ref().map(|eval| eval.dataset.info.name.clone());
    let work = move |_: &Progress| {
        Ok(workspace.guidelines(dataset.as_deref())?.map(|text| markdown::blocks(&text)))
    };
    context.runtime.queries.start(dialogs::PREPARE, work, |context, blocks| match blocks {
        Some(blocks) => {
            let blocks = Arc::new(blocks);
            context.announce(Change::Guidelines(blocks.clone()));
            context.open_dialog(Guidelines::new(blocks));
        }
        None => context.tell(format!(
            "There are no guidelines. To add some, press {} and type guidelines.",
            keymap::key(Action::Palette)
        )),
    });
}

/// Asks who, then the overlap, and then where they work.
pub fn start_assigning(context: &mut Context) {
    let Some(count) = context.snapshot.as_ref().map(|snapshot| snapshot.scope.count()) else {
        return context.tell("Open some tweets first.");
    };
    let title = format!("Share {} among", counted(count, "tweet"));
    context.ask(
        &title,
        "The annotators' names, with commas between them.",
        "",
        |context, names| {
            ensure!(!names.is_empty(), "name someone");
            let annotators: Vec<String> = names.split([',', ';']).map(String::from).collect();
            let hint = "Agreement is measured on these. Give a share, or a number of tweets.";
            context.ask("Tweets that everyone gets", hint, "10%", move |context, overlap| {
                let request = AssignRequest {
                    annotators: annotators.clone(),
                    queue: Queue::Random,
                    size: None,
                    overlap: overlap.into(),
                    blind: true,
                    feedback: false,
                };
                request.check()?;
                let choice = |packs: bool, request: AssignRequest| {
                    run(move |context| ask_about_feedback(context, &request, packs))
                };
                let items = [
                    item(
                        "on their own computers",
                        "writes a file for each",
                        choice(true, request.clone()),
                    ),
                    item(
                        "in this workspace",
                        "each runs misread --annotator NAME",
                        choice(false, request),
                    ),
                ];
                context.offer("They will label blind", items.into(), "");
                Ok(())
            });
            Ok(())
        },
    );
}

fn ask_about_feedback(context: &mut Context, request: &AssignRequest, packs: bool) {
    let choice = |feedback: bool| {
        let request = AssignRequest { feedback, ..request.clone() };
        run(move |context| assign(context, request.clone(), packs))
    };
    let items = [
        item("once they hand it in", "keeps their labels independent", choice(false)),
        item("after each label", "for training new annotators", choice(true)),
    ];
    context.offer("They may see the other answers", items.into(), "");
}

fn assign(context: &mut Context, request: AssignRequest, packs: bool) {
    let Some(selection) = context.selection() else {
        return;
    };
    queue_telling(context, "Assigning", move |workspace, progress| {
        let assignment = selection.assign(&request, progress)?;
        if !packs {
            return Ok(format!(
                "Assigned; each sees their share on opening the app. {} shows progress.",
                keymap::key(Action::Team)
            ));
        }
        let files = ops::team::write_packages(
            workspace,
            &assignment,
            &selection.eval.dataset,
            Path::new(""),
        )?;
        let names: Vec<String> = files.iter().map(|path| path.display().to_string()).collect();
        Ok(format!("Wrote {}; each opens with misread FILE.", some_of(&names)))
    });
    context.act(Action::ShowFinding(findings::TEAM));
}
