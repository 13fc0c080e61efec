//! Sharing work out, sending it back, and backing it up.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::app::{App, Overlay};
use super::cursor::Cursor;
use super::findings::View;
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::markdown;
use super::menus::{Choice, item, run};
use super::snapshot::ViewSnapshot;
use crate::analysis::queues::Queue;
use crate::annotation::{AnnotationKind, Merged};
use crate::base::display::{counted, some_of};
use crate::base::progress::Progress;
use crate::ops;
use crate::ops::team::{AssignRequest, Merge, SendOptions};
use crate::workspace::{Unplaced, Workspace, free_path};

impl App {
    pub fn pick_team_task(&mut self) {
        let tasks = [
            ("send my work", "one file, for whoever merges it", Action::Send),
            ("say who is labelling", "the name that edits go under", Action::SignIn),
            ("merge colleagues' work", "their files, in any order", Action::Merge),
            ("assign the listed tweets", "a share for each annotator", Action::Assign),
            ("add guidelines", "from a Markdown file", Action::AddGuidelines),
            ("define the labels", "of this dataset", Action::DefineLabels),
            ("show agreement", "kappa and alpha", Action::ShowView(View::Agreement)),
            ("show progress", "and the disagreement with the gold", Action::ShowView(View::Team)),
            ("back up", "the whole workspace, as one file", Action::Backup),
            ("restore a backup", "it replaces only what is damaged", Action::Restore),
        ];
        let tasks = tasks.into_iter().filter(|task| !self.is_hidden(task.2));
        let items =
            tasks.map(|(name, detail, action)| item(name, detail, Choice::Do(action))).collect();
        self.offer(&format!("Teamwork, as {}", self.workspace.annotator()), items, "");
    }

    /// Queues a task that starts once every edit is on disk, and tells what it says.
    fn queue_telling(
        &mut self,
        title: &str,
        work: impl FnOnce(&Workspace, &Progress) -> anyhow::Result<String> + Send + 'static,
    ) {
        let (workspace, written) = (self.workspace.clone(), self.writer.later_ledger());
        let work = move |progress: &Progress| written().and_then(|_| work(&workspace, progress));
        self.tasks.queue(title, work, |app, news| {
            app.tell(news);
            app.catch_up();
        });
    }

    /// Unfinished blind work may be sent as it stands, or handed in for good.
    pub fn send_work(&mut self) {
        let is_left = |snapshot: &ViewSnapshot| {
            let is_done = |row: usize| {
                snapshot.has_said(row, &AnnotationKind::Label)
                    || snapshot.has_said(row, &AnnotationKind::Skip)
            };
            !self.share.rows.iter().all(|&row| is_done(row))
        };
        if self.share.blind_work.is_none() || !self.snapshot.as_ref().is_some_and(is_left) {
            return self.send(false);
        }
        let items = [
            item("send it so far", "and go on labelling blind", run(|app| app.send(false))),
            item("hand it in", "no later label counts as blind", run(|app| app.send(true))),
        ];
        self.offer("Your blind work is not finished", items.into(), "");
    }

    fn send(&mut self, is_finished: bool) {
        self.queue_telling("Sending your work", move |workspace, progress| {
            let sent = ops::team::send(
                workspace,
                &SendOptions { is_finished, ..SendOptions::default() },
                progress,
            )?;
            Ok(format!(
                "Wrote {} to {}, in this folder. Give it to your lead.",
                counted(sent.events, "edit"),
                sent.path.display()
            ))
        });
    }

    pub fn merge_work(&mut self, path: PathBuf) {
        let workspace = self.workspace.clone();
        self.tasks.queue(
            "Merging",
            move |_| ops::team::merge(&workspace, &[path]),
            Self::show_merge,
        );
    }

    pub fn show_merge(&mut self, merge: Merge) {
        self.tell([vec![Merged::summary(&merge.annotators)], merge.notes].concat().join(" "));
        self.catch_up();
        self.ask_about_unplaced(merge.unplaced);
    }

    /// Asks, of each question that no dataset here is known to ask, whether one does.
    fn ask_about_unplaced(&mut self, mut all: Vec<Unplaced>) {
        let Some(unplaced) = all.pop() else { return };
        if unplaced.candidates.is_empty() {
            self.reports.push(unplaced.to_string());
            return self.ask_about_unplaced(all);
        }
        let rest = all.clone();
        let mut items = vec![item(
            "no dataset here",
            "they are kept apart",
            run(move |app| app.ask_about_unplaced(rest.clone())),
        )];
        for dataset in &unplaced.candidates {
            let (name, question, rest) = (dataset.clone(), unplaced.question.clone(), all.clone());
            let link = move |app: &mut App| {
                let (name, question) = (name.clone(), question.clone());
                app.change(move |workspace, ledger| {
                    workspace.link_question(&name, &question, ledger)?;
                    Ok((format!("The labels given in {question} now count in {name}."), Some(name)))
                });
                app.ask_about_unplaced(rest.clone());
            };
            items.push(item(dataset, "it asks the same question", run(link)));
        }
        let title = format!(
            "{} given in “{}” count in",
            counted(unplaced.labels, "label"),
            unplaced.question
        );
        self.offer(&title, items, "");
    }

    pub fn back_up(&mut self) {
        self.queue_telling("Backing up", |workspace, progress| {
            let name =
                format!("{}-{}", workspace.name(), jiff::Timestamp::now().strftime("%Y-%m-%d"));
            let path = free_path(Path::new(""), &name, "zip");
            workspace.back_up(&path, progress)?.check(&path)?;
            Ok(format!("Wrote {}, in the current folder.", path.display()))
        });
    }

    pub fn restore(&mut self, path: PathBuf) {
        self.queue_telling("Restoring", move |workspace, progress| {
            Ok(workspace.restore(&path, progress)?.summary())
        });
    }

    pub fn add_guidelines(&mut self, path: PathBuf) {
        let workspace = self.workspace.clone();
        let dataset = self.eval.as_ref().map(|eval| eval.dataset.info.name.clone());
        self.tasks.queue(
            "Adding guidelines",
            move |_| workspace.set_guidelines(dataset.as_deref(), &path, None),
            |app, _| app.show_guidelines(),
        );
    }

    pub fn show_guidelines(&mut self) {
        let (workspace, dataset) =
            (self.workspace.clone(), self.eval.as_ref().map(|eval| eval.dataset.info.name.clone()));
        let work = move |_: &Progress| {
            Ok(workspace.guidelines(dataset.as_deref())?.map(|text| markdown::blocks(&text)))
        };
        self.jobs.start(Job::Preview, work, |app, blocks| match blocks {
            Some(blocks) => {
                app.review.guidelines = blocks.into();
                app.overlay = Some(Overlay::Guidelines(Cursor::default()));
            }
            None => app.tell(format!(
                "There are no guidelines. To add some, press {} and type guidelines.",
                keymap::key(Action::Palette)
            )),
        });
    }

    /// Asks who, then the overlap, and then where they work.
    pub fn start_assigning(&mut self) {
        let Some(count) = self.snapshot.as_ref().map(|snapshot| snapshot.scope.count()) else {
            return self.tell("Open some tweets first.");
        };
        let title = format!("Share {} among", counted(count, "tweet"));
        self.ask(&title, "The annotators' names, with commas between them.", "", |app, names| {
            ensure!(!names.is_empty(), "name someone");
            let annotators: Vec<String> = names.split([',', ';']).map(String::from).collect();
            let hint = "Agreement is measured on these. Give a share, or a number of tweets.";
            app.ask("Tweets that everyone gets", hint, "10%", move |app, overlap| {
                let request = AssignRequest {
                    annotators: annotators.clone(),
                    queue: Queue::Random,
                    size: None,
                    overlap: overlap.into(),
                    blind: true,
                    feedback: false,
                };
                request.check()?;
                let way = |packs: bool, request: AssignRequest| {
                    run(move |app| app.ask_about_feedback(&request, packs))
                };
                let items = [
                    item(
                        "on their own computers",
                        "writes a file for each",
                        way(true, request.clone()),
                    ),
                    item(
                        "in this workspace",
                        "each runs misread --annotator NAME",
                        way(false, request),
                    ),
                ];
                app.offer("They will label blind", items.into(), "");
                Ok(())
            });
            Ok(())
        });
    }

    fn ask_about_feedback(&mut self, request: &AssignRequest, packs: bool) {
        let way = |feedback: bool| {
            let request = AssignRequest { feedback, ..request.clone() };
            run(move |app| app.assign(request.clone(), packs))
        };
        let items = [
            item("once they hand it in", "keeps their labels independent", way(false)),
            item("after each label", "for training new annotators", way(true)),
        ];
        self.offer("They may see the other answers", items.into(), "");
    }

    fn assign(&mut self, request: AssignRequest, packs: bool) {
        let Some(selection) = self.snapshot.as_ref().map(|snapshot| snapshot.selection.clone())
        else {
            return;
        };
        self.queue_telling("Assigning", move |workspace, progress| {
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
        self.findings = super::findings::Findings::of(View::Team);
        self.screen = Screen::Slices;
    }
}
