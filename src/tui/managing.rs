//! Exporting, and renaming, splitting and removing datasets and models.

use anyhow::Result;
use clap::ValueEnum;

use super::app::App;
use super::file_prompt::expand;
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::menus::{Choice, item, run};
use super::opening::Opening;
use crate::analysis::Order;
use crate::annotation::Ledger;
use crate::base::display::counted;
use crate::base::progress::Progress;
use crate::corpus::Role;
use crate::model::STARTER;
use crate::ops;
use crate::ops::evaluate::Selection;
use crate::ops::export::{Export, ExportFormat};
use crate::ops::import::parse_shares;
use crate::workspace::{DatasetInfo, Workspace};

/// What to say, and the dataset to open next.
type Outcome = (String, Option<String>);

impl App {
    pub fn pick_export(&mut self) {
        let Some(selection) = self.snapshot.as_ref().map(|snapshot| snapshot.selection.clone())
        else {
            return self.tell("Open some tweets first.");
        };
        let title = format!("Export {} as", counted(selection.scope.count(), "tweet"));
        let info = &selection.eval.dataset.info;
        let has_file =
            selection.filter.is_empty() && !(info.originals.is_empty() && info.sources.is_empty());
        let formats = ExportFormat::value_variants()
            .iter()
            .filter(|&&format| has_file || format != ExportFormat::Original);
        let offer = |&format: &ExportFormat| {
            let (value, selection) = (format.to_possible_value()?, selection.clone());
            Some(item(
                value.get_name(),
                value.get_help()?.to_string(),
                run(move |app| app.ask_where_to_export(selection.clone(), format)),
            ))
        };
        self.offer(&title, formats.filter_map(offer).collect(), "");
    }

    fn ask_where_to_export(&mut self, selection: Selection, format: ExportFormat) {
        let suggested = selection.suggested_path(format).display().to_string();
        self.ask(
            "Export to",
            "A path from the current folder. The file that you opened is kept as it is.",
            &suggested,
            move |app, typed| {
                let (path, selection, ledger) =
                    (expand(typed), selection.clone(), app.writer.later_ledger());
                anyhow::ensure!(
                    !typed.is_empty() && !path.exists(),
                    "something has that name already"
                );
                let work = move |progress: &Progress| {
                    // An earlier task may have taken the name meanwhile.
                    anyhow::ensure!(!path.exists(), "there is already a file {}", path.display());
                    let selection = &Selection {
                        corrected: ledger()?.apply_to(&selection.eval.dataset.data).into(),
                        ..selection
                    };
                    let has_predictions =
                        format == ExportFormat::Semeval && selection.eval.can_predict();
                    Export { selection, format, order: Order::default(), has_predictions }
                        .save(&path, false, progress)
                };
                app.tasks.queue("Exporting", work, |app, written| app.tell(format!("{written}.")));
                Ok(())
            },
        );
    }

    /// The selected model on the Models screen, and elsewhere the open dataset.
    pub fn pick_management(&mut self) {
        if let (Screen::Models, Some((name, _))) = (self.screen, self.models.selected()) {
            return self.manage_model(name.clone());
        }
        let mut items = Vec::new();
        if let Some(info) = self.eval.as_ref().map(|eval| eval.dataset.info.clone()) {
            let deed = |name: &str, detail: &str, deed: fn(&mut App, DatasetInfo)| {
                let info = info.clone();
                item(name, detail, run(move |app| deed(app, info.clone())))
            };
            items.extend([
                deed("rename it", "", Self::rename_dataset),
                deed("change its role", &format!("now {}", info.role), Self::pick_role),
                item(
                    "define its labels",
                    info.labels.to_string(),
                    Choice::Do(Action::DefineLabels),
                ),
                deed("split it", "into training, development and test", Self::split_dataset),
                deed("remove it", "annotations are kept", Self::confirm_removal),
            ]);
            items.extend(
                (info.sources.len() == 1).then(|| {
                    deed("choose its columns", "and read its file again", Self::read_again)
                }),
            );
        }
        let restore = |info: DatasetInfo| {
            let (title, rows) = (format!("restore {}", info.name), counted(info.rows, "tweet"));
            item(
                title,
                rows,
                run(move |app| {
                    let name = info.name.clone();
                    app.change(move |workspace, _| {
                        workspace
                            .restore_dataset(&name)
                            .map(|info| (format!("Restored {}.", info.name), Some(info.name)))
                    })
                }),
            )
        };
        items
            .extend(self.workspace.removed_datasets().unwrap_or_default().into_iter().map(restore));
        let title = self
            .eval
            .as_ref()
            .map_or("Datasets".into(), |eval| format!("The dataset {}", eval.dataset.info.name));
        self.offer(&title, items, "");
    }

    /// Changes the workspace, and then opens a dataset that is still there.
    pub fn change(
        &mut self,
        deed: impl FnOnce(&Workspace, &Ledger) -> Result<Outcome> + Send + 'static,
    ) {
        let (workspace, ledger) = (self.workspace.clone(), self.writer.later_ledger());
        let work = move |_: &Progress| Ok((deed(&workspace, &ledger()?)?, workspace.datasets()?));
        self.tasks.queue("Changing the dataset", work, |app, ((news, next), datasets)| {
            app.tell(news);
            app.jobs.cancel(Job::List);
            app.datasets = datasets;
            match next.or(app.datasets.first().map(|info| info.name.clone())) {
                Some(name) => app.open(Some(name), None),
                None => {
                    app.jobs.cancel(Job::ViewSnapshot);
                    (app.eval, app.snapshot, app.screen) = (None, None, Screen::Tweets);
                    (app.tweets, app.review, app.filter, app.share) = Default::default();
                }
            }
        });
    }

    fn rename_dataset(&mut self, info: DatasetInfo) {
        self.ask(
            "A new name",
            "Letters, digits, and . _ -",
            &info.name.clone(),
            move |app, new| {
                let (old, new) = (info.name.clone(), new.to_owned());
                app.change(move |workspace, _| {
                    workspace
                        .rename_dataset(&old, &new)
                        .map(|_| (format!("{old} is now {new}."), Some(new)))
                });
                Ok(())
            },
        );
    }

    fn pick_role(&mut self, info: DatasetInfo) {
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
                run(move |app| {
                    let name = name.clone();
                    app.change(move |workspace, _| {
                        workspace
                            .set_role(&name, role)
                            .map(|_| (format!("{name} is now a {role} set."), Some(name)))
                    })
                }),
            )
        };
        self.offer(
            &format!("The role of {}", info.name),
            roles.map(offer).into(),
            &info.role.to_string(),
        );
    }

    fn split_dataset(&mut self, info: DatasetInfo) {
        let hint =
            "The shares for training, development and test. Each gets its share of every label.";
        self.ask(&format!("Split {}", info.name), hint, "80, 10, 10", move |app, typed| {
            let (shares, name) = (parse_shares(typed)?, info.name.clone());
            app.change(move |workspace, ledger| {
                let parts = ops::import::split_dataset(workspace, &name, shares, 1, ledger)?;
                let sizes: Vec<String> = parts
                    .iter()
                    .map(|part| {
                        format!("{} {}", crate::base::display::grouped(part.rows), part.role)
                    })
                    .collect();
                Ok((
                    format!(
                        "Split into {}. {} chooses among them.",
                        sizes.join(", "),
                        keymap::key(Action::PickDataset)
                    ),
                    Some(parts[0].name.clone()),
                ))
            });
            Ok(())
        });
    }

    fn confirm_removal(&mut self, info: DatasetInfo) {
        let title = format!("Remove {}?", info.name);
        let remove = move |app: &mut App| {
            let name = info.name.clone();
            app.change(move |workspace, ledger| {
                let way_back = workspace.remove_dataset(&name, ledger)?.map(|_| {
                    format!(
                        " Its annotations are kept, and {} restores it.",
                        keymap::key(Action::Manage)
                    )
                });
                Ok((format!("Removed {name}.{}", way_back.unwrap_or_default()), None))
            })
        };
        self.offer(
            &title,
            vec![
                item("keep it", "", Choice::Nothing),
                item("remove it", "your own file is not touched", run(remove)),
            ],
            "",
        );
    }

    fn read_again(&mut self, info: DatasetInfo) {
        let (workspace, opening) =
            (self.workspace.clone(), Opening::of(info.sources.iter().map(Into::into).collect()));
        self.jobs.start(
            Job::Preview,
            move |_| workspace.preview(&info),
            |app, preview| match preview.rows.is_empty() {
                true => app.tell("This file has no columns to choose among."),
                false => app.choose_columns(
                    opening,
                    preview,
                    crate::base::io::preview::ColumnRole::Text,
                    "Annotations stay with each tweet whose text does.".into(),
                ),
            },
        );
    }

    fn manage_model(&mut self, name: String) {
        if name == STARTER {
            return self.tell(
                "The starter is built in. Select one of your own models to rename or remove it.",
            );
        }
        let [old, doomed] = [name.clone(), name.clone()];
        let rename = move |app: &mut App| {
            let old = old.clone();
            app.ask("A new name", "Letters, digits, and . _ -", &old.clone(), move |app, new| {
                app.workspace.check_model_name(new)?;
                app.change_model(old.clone(), Some(new.into()));
                Ok(())
            })
        };
        let remove = move |app: &mut App| {
            let (title, name) = (format!("Remove {doomed}?"), doomed.clone());
            let remove = run(move |app| app.change_model(name.clone(), None));
            app.offer(
                &title,
                vec![
                    item("keep it", "", Choice::Nothing),
                    item("remove it", "this cannot be undone", remove),
                ],
                "",
            )
        };
        self.offer(
            &format!("The model {name}"),
            vec![item("rename it", "", run(rename)), item("remove it", "", run(remove))],
            "",
        );
    }

    /// Renames a model, or removes it.
    fn change_model(&mut self, old: String, new: Option<String>) {
        let (workspace, names) = (self.workspace.clone(), (old.clone(), new.clone()));
        let work = move |_: &Progress| {
            names.1.map_or_else(
                || workspace.remove_model(&names.0),
                |new| workspace.rename_model(&names.0, &new),
            )?;
            workspace.models()
        };
        self.tasks.queue("Changing the model", work, move |app, models| {
            app.tell(
                new.as_ref()
                    .map_or(format!("Removed {old}."), |new| format!("{old} is now {new}.")),
            );
            app.jobs.cancel(Job::List);
            (app.models.list, app.models.last_run, app.models.contest) = (models, None, None);
            app.models.select(new.as_deref().unwrap_or(STARTER));
            let in_use = app.eval.as_ref().map(|eval| eval.model.name.clone());
            app.open(None, in_use.filter(|name| *name != old).or(new).or(Some(STARTER.into())));
        });
    }
}
