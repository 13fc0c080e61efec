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
use crate::base::display::{counted, some_of};
use crate::base::progress::Progress;
use crate::workspace::{AssignRequest, Queue, free_path};

impl App {
    pub fn pick_team_task(&mut self) {
        let tasks = [
            ("send my work", "one file, for whoever merges it", Action::Send),
            ("merge colleagues' work", "their files, in any order", Action::Merge),
            ("assign the listed tweets", "a share for each annotator", Action::Assign),
            ("add guidelines", "from a Markdown file", Action::AddGuidelines),
            ("define the labels", "of this dataset", Action::DefineLabels),
            ("show agreement", "kappa and alpha", Action::ShowView(View::Agreement)),
            ("show progress", "and the share of wrong labels", Action::ShowView(View::Team)),
            ("back up", "the whole workspace, as one file", Action::Backup),
            ("restore a backup", "it replaces nothing", Action::Restore),
        ];
        let tasks = tasks.into_iter().filter(|task| !self.is_hidden(task.2));
        let items =
            tasks.map(|(name, detail, action)| item(name, detail, Choice::Do(action))).collect();
        self.offer(&format!("Teamwork, as {}", self.workspace.annotator()), items, "");
    }

    /// Runs a job once every edit is on disk, and tells what it says.
    fn run_errand(
        &mut self,
        job: impl FnOnce(&crate::workspace::Workspace, &Progress) -> anyhow::Result<String>
        + Send
        + 'static,
    ) {
        let (workspace, written) = (self.workspace.clone(), self.scribe.ledger());
        self.jobs.start(
            Job::Errand,
            move |progress| written().and_then(|_| job(&workspace, progress)),
            |app, news| {
                app.tell(news);
                app.catch_up();
            },
        );
    }

    pub fn send_work(&mut self) {
        self.run_errand(|workspace, _| {
            let (path, events) = workspace.send(None, false)?;
            Ok(format!(
                "Wrote {} to {}, in this folder. Give it to your lead.",
                counted(events, "edit"),
                path.display()
            ))
        });
    }

    pub fn merge_work(&mut self, path: PathBuf) {
        self.run_errand(|workspace, _| {
            Ok(crate::annotation::Merged::summary(&workspace.merge(&[path])?.0))
        });
    }

    pub fn back_up(&mut self) {
        self.run_errand(|workspace, progress| {
            let name =
                format!("{}-{}", workspace.name(), jiff::Timestamp::now().strftime("%Y-%m-%d"));
            let path = free_path(Path::new(""), &name, "zip");
            workspace
                .back_up(&path, progress)
                .map(|_| format!("Wrote {}, in the current folder.", path.display()))
        });
    }

    pub fn restore(&mut self, path: PathBuf) {
        self.run_errand(move |workspace, progress| {
            Ok(workspace.restore(&path, progress)?.summary())
        });
    }

    pub fn add_guidelines(&mut self, path: PathBuf) {
        let (workspace, dataset) = (
            self.workspace.clone(),
            self.subject.as_ref().map(|subject| subject.dataset.info.name.clone()),
        );
        self.jobs.start(
            Job::Errand,
            move |_| workspace.set_guidelines(dataset.as_deref(), &path, None),
            |app, _| app.show_guidelines(),
        );
    }

    pub fn show_guidelines(&mut self) {
        let (workspace, dataset) = (
            self.workspace.clone(),
            self.subject.as_ref().map(|subject| subject.dataset.info.name.clone()),
        );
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
        let Some(count) = self.survey.as_ref().map(|survey| survey.scope.count()) else {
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
                };
                request.check()?;
                let way = |packs: bool, request: AssignRequest| {
                    run(move |app| app.assign(request.clone(), packs))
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

    fn assign(&mut self, request: AssignRequest, packs: bool) {
        let Some(study) = self.survey.as_ref().map(|survey| survey.study.clone()) else { return };
        self.run_errand(move |workspace, progress| {
            let assignment = study.assign(&request, progress)?;
            if !packs {
                return Ok(format!(
                    "Assigned; each sees their share on opening the app. {} shows progress.",
                    keymap::key(Action::Team)
                ));
            }
            let files =
                workspace.write_packages(&assignment, &study.subject.dataset, Path::new(""))?;
            let names: Vec<String> = files.iter().map(|path| path.display().to_string()).collect();
            Ok(format!("Wrote {}; each opens with misread FILE.", some_of(&names)))
        });
        self.findings = super::findings::Findings::of(View::Team);
        self.screen = Screen::Slices;
    }
}
