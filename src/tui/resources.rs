//! Adding resources, and learning and exporting embeddings.

use std::path::PathBuf;

use anyhow::ensure;
use clap::ValueEnum;

use super::app::App;
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::menus::{Choice, item};
use crate::base::display::{counted, grouped};
use crate::base::progress::Progress;
use crate::corpus::Role;
use crate::embedding::Method;
use crate::ops;
use crate::ops::import::AddedResources;
use crate::ops::training::TrainRequest;
use crate::workspace::EmbeddingInfo;

impl App {
    pub fn add_resources(&mut self, path: PathBuf) {
        let workspace = self.workspace.clone();
        let work = move |progress: &Progress| {
            ops::import::add_resources(&workspace, &[path], None, None, progress)
        };
        self.tasks.queue("Adding resources", work, |app, AddedResources { added, passed_over }| {
            let title = format!("Added {} for new models", counted(added.len(), "resource"));
            let added = added.iter().map(|added| {
                item(
                    &added.info.name,
                    format!("{:<20}{:>8}", added.info.kind, grouped(added.info.entries)),
                    Choice::Nothing,
                )
            });
            app.offer(&title, added.collect(), "");
            if !passed_over.is_empty() {
                app.problem = Some(format!(
                    "The rest was added, but not all: {}",
                    passed_over
                        .iter()
                        .map(|why| why.worded(super::advice::advice))
                        .collect::<Vec<_>>()
                        .join("; ")
                ));
            }
        });
    }

    pub fn pick_embeddings(&mut self) {
        let workspace = self.workspace.clone();
        self.jobs.start(
            Job::Preview,
            move |_| workspace.embeddings(),
            |app, learned| {
                let learn = Method::ALL.map(|method| {
                    let about = method
                        .to_possible_value()
                        .and_then(|value| value.get_help().map(ToString::to_string));
                    item(
                        format!("learn {method}"),
                        about.unwrap_or_default(),
                        Choice::Embed(method, None),
                    )
                });
                let export = learned.iter().map(|info| {
                    item(
                        format!("export {}", info.name),
                        info.summary(),
                        Choice::ExportEmbeddings(info.name.clone()),
                    )
                });
                app.offer("Embeddings", learn.into_iter().chain(export).collect(), "");
            },
        );
    }

    pub fn pick_distant(&mut self, method: Method) {
        let distant = || self.datasets.iter().filter(|info| info.role == Role::Distant);
        if distant().count() < 2 {
            return self.learn_embeddings(method, Vec::new());
        }
        let offer = |name: &str, rows: usize, names: Vec<String>| {
            item(name, counted(rows, "tweet"), Choice::Embed(method, Some(names)))
        };
        let mut items =
            vec![offer("every distant dataset", distant().map(|info| info.rows).sum(), Vec::new())];
        items.extend(distant().map(|info| offer(&info.name, info.rows, vec![info.name.clone()])));
        self.offer(&format!("Learn {method} from"), items, "");
    }

    pub fn learn_embeddings(&mut self, method: Method, distant: Vec<String>) {
        if self.refuses_second_training() {
            return;
        }
        let (workspace, ledger) = (self.workspace.clone(), self.writer.ledger());
        let request = TrainRequest { distant, ..TrainRequest::new("default") };
        let work = move |progress: &Progress| {
            ops::training::embed(&workspace, &[method], &request, &ledger()?, progress)
        };
        self.jobs.start(Job::Train, work, |app, learned: Vec<EmbeddingInfo>| {
            for info in learned {
                app.tell(format!(
                    "Learned {}; {} exports it.",
                    info.summary(),
                    keymap::key(Action::Embeddings)
                ));
            }
        });
        self.show(Screen::Models);
    }

    pub fn export_embeddings(&mut self, name: String) {
        let workspace = self.workspace.clone();
        let work = move |_: &Progress| {
            let path = std::path::absolute(format!("{name}.vec"))?;
            ensure!(!path.exists(), "there is already a file {}; move it first", path.display());
            ops::training::export_embeddings(&workspace, &name, &path, None).map(|()| path)
        };
        self.tasks.queue("Exporting embeddings", work, |app, path| {
            app.tell(format!("Wrote {}", path.display()))
        });
    }
}
