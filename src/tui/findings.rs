//! The Slices screen's state: which finding is shown, and what its rows lead to.

use std::path::PathBuf;

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{self, Action, Move, Screen};
use super::menus::{Choice, item};
use crate::base::progress::Progress;
use crate::ops;
use crate::ops::findings::ReportFormat;
use crate::report::{Drill, ReportTable, Row};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Causes,
    Worst,
    Saved,
    Compare,
    Calibration,
    Behaviour,
    Health,
    Agreement,
    Team,
}

impl View {
    pub const ALL: [Self; 9] = [
        Self::Causes,
        Self::Worst,
        Self::Saved,
        Self::Compare,
        Self::Calibration,
        Self::Behaviour,
        Self::Health,
        Self::Agreement,
        Self::Team,
    ];
}

#[derive(Default)]
pub struct Findings {
    pub view: View,
    /// Or why there is none.
    pub sheet: Option<Result<ReportTable, String>>,
    pub cursor: Cursor,
    /// What a row of it has opened.
    pub inner: Option<(ReportTable, Cursor)>,
    /// The column that it is sorted by, and whether that is reversed.
    order: Option<(usize, bool)>,
}

impl Findings {
    pub fn of(view: View) -> Self {
        Self { view, ..Self::default() }
    }

    pub fn shown(&self) -> Option<(&ReportTable, &Cursor)> {
        let outer = || Some((self.sheet.as_ref()?.as_ref().ok()?, &self.cursor));
        self.inner.as_ref().map(|(sheet, cursor)| (sheet, cursor)).or_else(outer)
    }

    fn shown_mut(&mut self) -> Option<(&mut ReportTable, &mut Cursor)> {
        match &mut self.inner {
            Some((sheet, cursor)) => Some((sheet, cursor)),
            None => Some((self.sheet.as_mut()?.as_mut().ok()?, &mut self.cursor)),
        }
    }

    pub fn row(&self) -> Option<&Row> {
        self.shown().and_then(|(sheet, cursor)| sheet.rows.get(cursor.at))
    }
}

impl App {
    pub fn show_view(&mut self, view: View) {
        (self.findings, self.screen) = (Findings::of(view), Screen::Slices);
        self.find();
    }

    pub fn find(&mut self) {
        let (Some(snapshot), Screen::Slices) = (&self.snapshot, self.screen) else { return };
        let (selection, view) = (snapshot.selection.clone(), self.findings.view);
        let pair = self.models_to_compare().map(|[old, new]| {
            let newest_other =
                self.models.list.iter().map(|(name, _)| name).rfind(|name| **name != new);
            [newest_other.filter(|_| old == new).cloned().unwrap_or(old), new]
        });
        let train = keymap::key(Action::Train);
        let work = move |progress: &Progress| {
            let sheet = match (view, &pair) {
                (View::Causes, _) => selection.causes(progress),
                (View::Worst, _) => selection.worst_slices(progress),
                (View::Saved, _) => selection.saved_slice_rates(progress),
                (View::Compare, Some([old, new])) if old != new => {
                    selection.comparison([old, new], progress)
                }
                (View::Compare, _) => {
                    Err(anyhow::anyhow!("there is only one model; press {train} to train another"))
                }
                (View::Calibration, _) => selection.calibration(progress),
                (View::Behaviour, _) => selection.behaviour(progress),
                (View::Agreement, _) => Ok(selection.agreement(false)),
                (View::Team, _) => selection.team(),
                (View::Health, _) => selection.health(&selection.eval, progress),
            };
            Ok(sheet.map_err(|error| super::advice::describe(&error)))
        };
        self.jobs.start(Job::Find, work, |app, mut sheet| {
            let findings = &mut app.findings;
            if let Ok(sheet) = &mut sheet {
                findings
                    .order
                    .filter(|order| order.0 < sheet.columns.len())
                    .inspect(|&(column, is_reversed)| sheet.sort(column, is_reversed));
                findings.cursor.at = findings.cursor.at.min(sheet.rows.len().saturating_sub(1));
            }
            findings.sheet = Some(sheet);
        });
    }

    pub fn move_in_findings(&mut self, movement: Move) {
        let after =
            |steps: usize| View::ALL[(self.findings.view as usize + steps) % View::ALL.len()];
        match movement {
            Move::Left => self.show_view(after(View::ALL.len() - 1)),
            Move::Right => self.show_view(after(1)),
            _ => self
                .findings
                .shown_mut()
                .into_iter()
                .for_each(|(sheet, cursor)| cursor.step(movement, sheet.rows.len())),
        }
    }

    /// A second click opens the row.
    pub fn select_finding(&mut self, place: usize) {
        if self
            .findings
            .shown_mut()
            .is_some_and(|(_, cursor)| std::mem::replace(&mut cursor.at, place) == place)
        {
            self.open_finding();
        }
    }

    pub fn open_finding(&mut self) {
        match self.findings.row().and_then(|row| row.drill.clone()) {
            Some(Drill::Query(query)) => self.list_tweets(query),
            Some(Drill::ReportTable(sheet)) => {
                self.findings.inner = Some((*sheet, Cursor::default()))
            }
            Some(Drill::Text(text)) => self.start_what_if(text, None),
            None => {}
        }
    }

    pub fn pick_column(&mut self) {
        let headings = self.findings.shown().into_iter().flat_map(|(sheet, _)| sheet.headings());
        let items =
            headings.enumerate().map(|(column, heading)| item(heading, "", Choice::Column(column)));
        self.offer("Sort by", items.collect(), "");
    }

    /// Choosing the same column again reverses the order.
    pub fn sort_findings(&mut self, column: usize) {
        let is_reversed = self.findings.order == Some((column, false));
        self.findings.order = Some((column, is_reversed));
        if let Some((sheet, cursor)) = self.findings.shown_mut() {
            sheet.sort(column, is_reversed);
            cursor.at = 0;
        }
    }

    /// On the Worst view it is the selected slice that is saved, and elsewhere the filter.
    pub fn name_slice(&mut self) {
        let is_on_worst = self.screen == Screen::Slices && self.findings.view == View::Worst;
        let query = match self
            .findings
            .row()
            .and_then(|row| row.drill.as_ref())
            .filter(|_| is_on_worst)
        {
            Some(Drill::Query(query)) => query.clone(),
            _ => self.snapshot.as_ref().map(|snapshot| snapshot.filter.clone()).unwrap_or_default(),
        };
        if query.is_empty() {
            return self.tell(format!(
                "Filter the tweets with {} first; that is what is saved.",
                keymap::key(Action::Filter)
            ));
        }
        let title = format!("A name for {query}");
        self.ask(&title, "Letters, digits, and . _ -", "", move |app, typed| {
            app.save_slice(app.workspace.slice_name(typed, &query)?, query.clone());
            Ok(())
        });
    }

    fn save_slice(&mut self, name: String, query: String) {
        let workspace = self.workspace.clone();
        self.tasks.queue(
            "Saving a slice",
            move |_| workspace.save_slice(&name, &query),
            |app, name| {
                app.tell(format!("Saved; a filter can now say slice:{name}."));
                app.refresh_snapshot();
            },
        );
    }

    pub fn pick_slice_to_remove(&mut self) {
        let saved = self.snapshot.iter().flat_map(|snapshot| &snapshot.saved);
        let items = saved.map(|(name, query)| item(name, query, Choice::RemoveSlice(name.clone())));
        self.offer("Forget a saved slice", items.collect(), "");
    }

    pub fn remove_slice(&mut self, name: String) {
        let workspace = self.workspace.clone();
        self.tasks.queue(
            "Forgetting a slice",
            move |_| workspace.remove_slice(&name),
            |app, ()| {
                app.tell("The slice is forgotten.");
                app.refresh_snapshot();
            },
        );
    }

    pub fn copy_behaviour_tests(&mut self) {
        let workspace = self.workspace.clone();
        self.tasks.queue(
            "Copying the behaviour tests",
            move |_| ops::findings::own_behaviour_tests(&workspace),
            |app, path| app.tell(format!("Edit {}", path.display())),
        );
    }

    pub fn pick_report(&mut self) {
        let offer = |format: ReportFormat| {
            let about = clap::ValueEnum::to_possible_value(&format)
                .and_then(|value| value.get_help().map(ToString::to_string));
            item(
                ["HTML", "Markdown", "LaTeX", "CSV"][format as usize],
                about.unwrap_or_default(),
                Choice::Report(format),
            )
        };
        self.offer("Write a report on the listed tweets", ReportFormat::ALL.map(offer).into(), "");
    }

    /// Into the current folder, under a name that nothing has yet.
    pub fn write_report(&mut self, format: ReportFormat) {
        let Some(selection) = self.snapshot.as_ref().map(|snapshot| snapshot.selection.clone())
        else {
            return;
        };
        let eval = selection.eval.clone();
        let rival =
            self.models_to_compare().into_iter().flatten().find(|name| *name != eval.model.name);
        let work = move |progress: &Progress| {
            let stem = format!("report-{}-{}", eval.dataset.info.name, eval.model.name);
            let path = |stem: &str| PathBuf::from(format!("{stem}{}", format.ending()));
            let path = path(&crate::workspace::free_name(&stem, |stem| path(stem).exists()));
            let rival = rival.filter(|rival| {
                selection
                    .compare([rival, &eval.model.name], progress)
                    .is_ok_and(|pair| pair.fair.count() > 0)
            });
            selection.report(rival.as_deref(), progress)?.write(format, &path, &eval.workspace)?;
            Ok(path)
        };
        self.tell("Writing the report…");
        self.tasks.queue("Writing the report", work, |app, path| {
            app.tell(format!("Wrote {} in the current folder.", path.display()))
        });
    }
}
