//! Opens a file, and asks whatever has to be asked before it can be read.

use std::path::PathBuf;

use anyhow::Result;
use crossterm::event::{Event, KeyCode};

use super::app::{App, Overlay};
use super::file_prompt::Purpose;
use super::keymap::{self, Action, Move, Screen};
use super::menus::{Choice, item, run};
use super::picker::Item;
use super::prompt::Notice;
use super::questions::{self, Answer};
use crate::base::display::{counted, some_of};
use crate::base::io::preview::ColumnRole;
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, NO_COLUMN, Preview};
use crate::error::{Problem, Remedy};
use crate::ops;
use crate::ops::import::{Added, FetchOptions, ImportOptions, Imported, PUBLIC_DATA, PublicData};
use crate::report::{Cell, ReportTable, Row};
use crate::workspace::Workspace;

/// The keys that make a column the text, the label or the id.
pub const ROLE_KEYS: [char; 3] = ['t', 'l', 'i'];

/// Files to open, and what has been said of them so far.
#[derive(Clone, Default)]
pub struct Opening {
    pub paths: Vec<PathBuf>,
    pub options: ImportOptions,
}

pub struct ColumnDialog {
    opening: Opening,
    pub preview: Preview,
    pub column: usize,
    pub question: String,
}

impl Opening {
    pub fn of(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }

    /// A choice that opens the files again, with one more thing said.
    fn with(&self, say: impl FnOnce(&mut ImportOptions)) -> Choice {
        let mut next = self.clone();
        say(&mut next.options);
        run(move |app| app.open_files(next.clone()))
    }
}

impl App {
    pub fn open_files(&mut self, opening: Opening) {
        let (workspace, Opening { paths, options }) = (self.workspace.clone(), opening.clone());
        let work = move |progress: &Progress| {
            let added = ops::import::add(&workspace, &paths, &options, progress);
            if progress.is_cancelled() { added.map(Ok) } else { Ok(added) }
        };
        let names = opening.paths.iter().map(|path| path.file_name().unwrap_or_default());
        let names: Vec<String> = names.map(|name| name.to_string_lossy().into()).collect();
        self.tasks.queue(format!("Opening {}", some_of(&names)), work, |app, added| match added {
            Ok(added) => app.show_added(added),
            Err(error) => app.ask_about(opening, &error),
        });
    }

    fn show_added(&mut self, Added { imports, model, merged, package_for, signed_in }: Added) {
        if let Some(owner) = package_for {
            return self
                .take_up_work(owner, signed_in, &imports)
                .unwrap_or_else(|error| self.fail(&error));
        }
        if let Some(merge) = merged.filter(|_| model.is_none() && imports.is_empty()) {
            return self.show_merge(merge);
        }
        self.tell(match (&model, &imports[..]) {
            (Some(model), _) => format!("Opened the model {model}."),
            (None, [Imported { info, .. }]) => {
                format!("Opened {} as a {} set: {}.", info.name, info.role, info.label_summary())
            }
            (None, _) => format!("Opened {}.", counted(imports.len(), "dataset")),
        });
        self.report_imports(&imports);
        let first = imports.iter().map(|import| &import.info).min_by_key(|info| info.role);
        self.open(first.map(|info| info.name.clone()), model);
        self.show(Screen::Tweets);
    }

    /// Opens a work package's tweets, and asks before going on as anyone else.
    fn take_up_work(
        &mut self,
        owner: String,
        signed_in: Option<Workspace>,
        imports: &[Imported],
    ) -> Result<()> {
        if let Some(workspace) = signed_in {
            self.work_as(workspace);
        }
        self.datasets = self.workspace.datasets()?;
        if owner == self.workspace.annotator() {
            self.resume(imports, self.workspace.bookmark(), None);
            self.tell(format!("Opened {owner}'s work."));
        } else {
            self.offer_to_become(owner, imports.last().map(|import| import.info.name.clone()));
        }
        Ok(())
    }

    /// Shows what was skipped, guessed or changed, if anything was.
    pub fn report_imports(&mut self, imports: &[Imported]) {
        let mut sheet = ReportTable::new(
            "import",
            "What was read",
            &[("dataset", "dataset"), ("note", "note")],
        );
        for import in imports
            .iter()
            .filter(|import| import.status != crate::ops::import::ImportStatus::Unchanged)
        {
            let row = |problem: Problem| {
                let sentence = problem.worded(super::advice::advice);
                Row {
                    remark: sentence.clone(),
                    ..Row::new([Cell::text(&import.info.name), Cell::text(sentence)])
                }
            };
            sheet.rows.extend(import.problems().into_iter().map(row));
        }
        let rows = counted(imports.iter().map(|import| import.info.rows).sum(), "row");
        sheet.note = match imports {
            [import] => format!(
                "{rows} of {}: {}. {} can choose other columns.",
                import.read_as,
                import.info.label_summary(),
                keymap::key(Action::Manage)
            ),
            _ => format!("{rows} in {}.", counted(imports.len(), "dataset")),
        };
        if !sheet.rows.is_empty() {
            self.overlay = Some(Overlay::Notice(Notice::new(sheet, None)));
        }
    }

    fn ask_about(&mut self, opening: Opening, error: &anyhow::Error) {
        let Some(Problem { cause, remedy: Some(remedy) }) = error.downcast_ref() else {
            return self.fail(error);
        };
        match remedy {
            Remedy::ChooseColumn { role, preview: Some(preview), .. } => {
                self.choose_columns(opening, preview.clone(), *role, format!("It {cause}."));
            }
            Remedy::NameCodes(codes) => self.ask_for_meanings(opening, codes.clone()),
            Remedy::NameTexts => {
                self.ask_for_file(Purpose::Texts);
                self.awaiting_texts = opening;
            }
            _ => match questions::about_tweets(remedy, &opening.options, &self.datasets) {
                Some(question) => {
                    let offer = |Answer { name, detail, options }| {
                        item(name, detail, opening.with(|own| *own = options))
                    };
                    self.offer(
                        &question.title,
                        question.answers.into_iter().map(offer).collect(),
                        "",
                    );
                }
                None => self.fail(error),
            },
        }
    }

    pub fn join_texts(&mut self, path: PathBuf) {
        let choice = self.awaiting_texts.with(|options| options.texts = Some(path));
        self.choose(choice);
    }

    fn ask_for_meanings(&mut self, opening: Opening, codes: Vec<String>) {
        let meaning = {
            let (opening, codes) = (opening.clone(), codes.clone());
            move |names: &[&str]| {
                opening.with(|options| {
                    options.reading.codes =
                        codes.iter().cloned().zip(names.iter().map(|&name| name.into())).collect()
                })
            }
        };
        let usual: [&[&str]; 5] = [
            &["negative", "positive"],
            &["positive", "negative"],
            &["negative", "neutral", "positive"],
            &["neutral", "positive", "negative"],
            &["very negative", "negative", "neutral", "positive", "very positive"],
        ];
        let fitting = usual.into_iter().filter(|names| names.len() == codes.len());
        let mut items: Vec<Item> =
            fitting.map(|names| item(names.join(", "), "", meaning(names))).collect();
        let (title, count, kept) = (
            format!("The labels {} mean", some_of(&codes)),
            codes.len(),
            LabelSet::new(&codes).ok(),
        );
        items.extend(kept.map(|labels| {
            item(
                "just themselves",
                "keep the numbers",
                opening.with(|options| options.labels = Some(labels)),
            )
        }));
        let own_title = title.clone();
        let ask = move |app: &mut App| {
            let meaning = meaning.clone();
            app.ask(
                &own_title,
                "Give a name for each, in order, with commas between them.",
                "",
                move |app, typed| {
                    let names: Vec<&str> = typed.split(',').map(str::trim).collect();
                    anyhow::ensure!(names.len() == count, "give {count} names");
                    app.choose(meaning(&names));
                    Ok(())
                },
            )
        };
        items.push(item("something else…", "type their names", run(ask)));
        self.offer(&title, items, "");
    }

    pub fn choose_columns(
        &mut self,
        opening: Opening,
        preview: Preview,
        role: ColumnRole,
        question: String,
    ) {
        let column = preview.chosen[role as usize].unwrap_or(0);
        self.overlay =
            Some(Overlay::Columns(Box::new(ColumnDialog { opening, preview, column, question })));
    }

    /// Says whether the dialog is done with.
    pub fn edit_columns(&mut self, dialog: &mut ColumnDialog, event: &Event) -> bool {
        let (Some(key), Preview { rows, has_header, chosen }) =
            (event.as_key_event(), &mut dialog.preview)
        else {
            return false;
        };
        let count = rows[0].len();
        match (key.code, keymap::action(key)) {
            (KeyCode::Char(typed), _)
                if let Some(role) = ROLE_KEYS.iter().position(|key| *key == typed) =>
            {
                let had_it = chosen[role] == Some(dialog.column);
                *chosen = chosen.map(|column| column.filter(|&column| column != dialog.column));
                chosen[role] = (!had_it).then_some(dialog.column);
            }
            (KeyCode::Char('h'), _) => *has_header ^= true,
            (_, Some(Action::Move(Move::Left) | Action::PreviousScreen)) => {
                dialog.column = (dialog.column + count - 1) % count
            }
            (_, Some(Action::Move(Move::Right) | Action::NextScreen)) => {
                dialog.column = (dialog.column + 1) % count
            }
            (_, Some(Action::Enter)) if chosen[0].is_none() => {
                dialog.question =
                    format!("Press {} on the column that has the tweets.", ROLE_KEYS[0])
            }
            (_, Some(Action::Enter)) => {
                let names = chosen.map(|column| {
                    Some(column.map_or(NO_COLUMN.into(), |column| format!("#{}", column + 1)))
                });
                self.choose(dialog.opening.with(|ImportOptions { reading, .. }| {
                    [reading.text, reading.label, reading.id] = names;
                    reading.header = Some(*has_header);
                }));
                return true;
            }
            _ => {}
        }
        false
    }

    pub fn pick_public_data(&mut self) {
        let offer = |data: &'static PublicData| {
            let show_terms = move |app: &mut App| {
                let note = format!(
                    "{}. By {}. Terms: {}. It is {} MB, from {}",
                    data.description, data.credit, data.terms, data.megabytes, data.address
                );
                let sheet =
                    ReportTable::new("terms", format!("Download {}", data.name), &[]).noting(note);
                app.overlay = Some(Overlay::Notice(Notice::new(
                    sheet,
                    Some(("download it", run(move |app| app.fetch(data)))),
                )));
            };
            item(
                data.name,
                format!("{} MB; shows its terms first", data.megabytes),
                run(show_terms),
            )
        };
        self.offer("Public data", PUBLIC_DATA.iter().map(offer).collect(), "");
    }

    fn fetch(&mut self, data: &'static PublicData) {
        let workspace = self.workspace.clone();
        let work = move |progress: &Progress| {
            ops::import::fetch(&workspace, data, &FetchOptions::default(), progress)
        };
        self.tasks.queue(format!("Downloading {}", data.name), work, |app, (imports, _)| {
            app.show_added(Added { imports, ..Added::default() })
        });
    }
}
