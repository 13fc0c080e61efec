//! The Slices screen: a tab for each row of the table of findings.

mod saved;
#[cfg(test)]
mod tests;
mod view;

use anyhow::Result;
use ratatui::layout::Rect;

use super::{FilterBar, Focus, Hint, Screen, ScreenId, hint_list};
use crate::base::progress::Progress;
use crate::ops;
use crate::ops::findings::{self, FINDINGS, Finding, FindingInput};
use crate::report::{Drill, ReportTable, Row};
use crate::tui::advice::describe;
use crate::tui::context::Context;
use crate::tui::context::requests::{Change, deliver};
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::dialogs::picker::{item, run_on};
use crate::tui::dialogs::what_if;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, keymap};
use crate::tui::runtime::queries::Query;
use crate::tui::widgets::canvas::Canvas;

const FIND: Query = Query::variable("find").showing_progress(5);

/// The state of the Slices screen.
#[derive(Default)]
pub struct Slices {
    /// The place in [`FINDINGS`] of the one that is shown.
    tab: usize,
    /// The finding's table once it is ready, or why there is none.
    table: Option<Result<ReportTable, String>>,
    cursor: Cursor,
    /// The table that one of its rows has opened.
    inner: Option<(ReportTable, Cursor)>,
    /// The column that it is sorted by, and whether that is reversed.
    order: Option<(usize, bool)>,
}

impl Screen for Slices {
    fn act(&mut self, context: &mut Context, action: Action) -> bool {
        match action {
            Action::Move(movement) => self.step(context, movement),
            Action::Enter => self.open_row(context),
            Action::Back => return self.inner.take().is_some(),
            Action::Sort => self.pick_column(context),
            Action::WhatIf
                if self.finding().name == findings::BEHAVIOUR && self.inner.is_none() =>
            {
                copy_behaviour_tests(context)
            }
            // Among the worst slices it is the selected one that is saved, and not the filter.
            Action::SaveSlice if self.finding().name == findings::WORST => {
                match self.row().and_then(|row| row.drill.as_ref()) {
                    Some(Drill::Query(query)) => saved::name_slice(context, query.clone()),
                    _ => return false,
                }
            }
            _ => return false,
        }
        true
    }

    fn command(&mut self, context: &mut Context, action: Action, _: &Focus) -> bool {
        match action {
            Action::ShowFinding(name) => {
                if let Some(tab) = FINDINGS.iter().position(|finding| finding.name == name) {
                    self.show_tab(context, tab);
                }
            }
            Action::SaveSlice => {
                let filter = context.snapshot.as_ref().map(|snapshot| snapshot.filter.clone());
                saved::name_slice(context, filter.unwrap_or_default());
            }
            Action::RemoveSlice => saved::pick_slice_to_remove(context),
            Action::EditTests => copy_behaviour_tests(context),
            _ => return false,
        }
        true
    }

    fn click(&mut self, context: &mut Context, click: Click) {
        match click {
            Click::Row(place) => self.select(context, place),
            Click::Column(column) => self.sort(column),
            _ => {}
        }
    }

    fn on_change(&mut self, context: &mut Context, change: &Change) {
        match change {
            Change::Opened => *self = Self { tab: self.tab, ..Self::default() },
            Change::Snapshot => self.find(context),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot) {
        view::draw(canvas, area, context, self, snapshot);
    }

    fn hints(&self, _: &Context) -> Vec<Hint> {
        const NEXT: (Action, &str) = (Action::Move(Move::Right), "next view");
        hint_list(if self.shown().is_none_or(|(table, _)| table.rows.is_empty()) {
            &[NEXT, (Action::Filter, "filter"), (Action::Team, "teamwork")]
        } else if self.inner.is_some() {
            &[(Action::Enter, "what if"), (Action::Back, "back"), (Action::Sort, "sort")]
        } else if self.finding().name == findings::BEHAVIOUR {
            &[(Action::Enter, "failures"), NEXT, (Action::WhatIf, "edit the tests")]
        } else {
            &[
                (Action::Enter, "list the tweets"),
                NEXT,
                (Action::Sort, "sort"),
                (Action::Filter, "filter"),
                (Action::Report, "report"),
                (Action::SaveSlice, "save"),
            ]
        })
    }

    fn filter_bar(&self, _: &Context) -> FilterBar {
        FilterBar::WhenSet
    }
}

impl Slices {
    fn finding(&self) -> &'static Finding {
        &FINDINGS[self.tab]
    }

    fn shown(&self) -> Option<(&ReportTable, &Cursor)> {
        let outer = || Some((self.table.as_ref()?.as_ref().ok()?, &self.cursor));
        self.inner.as_ref().map(|(table, cursor)| (table, cursor)).or_else(outer)
    }

    fn shown_mut(&mut self) -> Option<(&mut ReportTable, &mut Cursor)> {
        match &mut self.inner {
            Some((table, cursor)) => Some((table, cursor)),
            None => Some((self.table.as_mut()?.as_mut().ok()?, &mut self.cursor)),
        }
    }

    fn row(&self) -> Option<&Row> {
        self.shown().and_then(|(table, cursor)| table.rows.get(cursor.at))
    }

    fn show_tab(&mut self, context: &mut Context, tab: usize) {
        *self = Self { tab, ..Self::default() };
        context.switch_to(ScreenId::Slices);
        self.find(context);
    }

    /// Works the finding out in the background, if this screen is showing.
    fn find(&self, context: &mut Context) {
        if context.screen() != ScreenId::Slices {
            return;
        }
        let Some(selection) = context.selection() else { return };
        let finding = self.finding();
        let pair = two_models(context);
        let work = move |progress: &Progress| {
            if finding.name == findings::COMPARE && pair.is_none() {
                let key = keymap::key(Action::Train);
                return Ok(Err(format!("there is only one model; press {key} to train another")));
            }
            let models = pair.as_ref().map(|[old, new]| [old.as_str(), new.as_str()]);
            let table =
                (finding.compute)(&FindingInput { selection: &selection, models, progress });
            Ok(table.map_err(|error| describe(&error)))
        };
        context.runtime.queries.start(FIND, work, deliver(Self::show_found));
    }

    fn show_found(&mut self, _: &mut Context, mut found: Result<ReportTable, String>) {
        if let Ok(table) = &mut found {
            if let Some((column, is_reversed)) = self.order
                && column < table.columns.len()
            {
                table.sort(column, is_reversed);
            }
            self.cursor.at = self.cursor.at.min(table.rows.len().saturating_sub(1));
        }
        self.table = Some(found);
    }

    fn step(&mut self, context: &mut Context, movement: Move) {
        let count = FINDINGS.len();
        match movement {
            Move::Left => self.show_tab(context, (self.tab + count - 1) % count),
            Move::Right => self.show_tab(context, (self.tab + 1) % count),
            _ => {
                if let Some((table, cursor)) = self.shown_mut() {
                    cursor.step(movement, table.rows.len());
                }
            }
        }
    }

    /// Selects a row, or opens it if it is selected already.
    fn select(&mut self, context: &mut Context, place: usize) {
        let Some((_, cursor)) = self.shown_mut() else { return };
        if std::mem::replace(&mut cursor.at, place) == place {
            self.open_row(context);
        }
    }

    fn open_row(&mut self, context: &mut Context) {
        match self.row().and_then(|row| row.drill.clone()) {
            Some(Drill::Query(query)) => context.list_tweets(query),
            Some(Drill::ReportTable(table)) => self.inner = Some((*table, Cursor::default())),
            Some(Drill::Text(text)) => what_if::open_text(context, text, None),
            None => {}
        }
    }

    fn pick_column(&self, context: &mut Context) {
        let headings = self.shown().into_iter().flat_map(|(table, _)| table.headings());
        let items = headings.enumerate().map(|(column, heading)| {
            item(heading, "", run_on(move |slices: &mut Self, _| slices.sort(column)))
        });
        context.offer("Sort by", items.collect(), "");
    }

    /// Sorts by a column, or reverses the order if it is by that one already.
    fn sort(&mut self, column: usize) {
        let is_reversed = self.order == Some((column, false));
        self.order = Some((column, is_reversed));
        if let Some((table, cursor)) = self.shown_mut() {
            table.sort(column, is_reversed);
            cursor.at = 0;
        }
    }
}

/// Returns two different models to compare, the older first, if the workspace has two.
fn two_models(context: &Context) -> Option<[String; 2]> {
    let [old, new] = context.models_to_compare()?;
    if old != new {
        return Some([old, new]);
    }
    let (newest_other, _) = context.models.list.iter().rfind(|(name, _)| *name != new)?;
    Some([newest_other.clone(), new])
}

fn copy_behaviour_tests(context: &mut Context) {
    let workspace = context.workspace.clone();
    context.runtime.tasks.queue(
        "Copying the behaviour tests",
        move |_| ops::findings::own_behaviour_tests(&workspace),
        |context, path| context.tell(format!("Edit {}", path.display())),
    );
}
