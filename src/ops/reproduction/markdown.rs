//! The report as Markdown that also reads well in a terminal.

use super::tables::{Figure, Report, Section, Unit};
use crate::analysis::Spread;
use crate::base::display::{grouped, points, wrapped};
use crate::report::{Cell, ReportTable, Row};

const PAGE_WIDTH: usize = 100;

impl Report {
    pub fn markdown(&self) -> Vec<String> {
        let mut lines = vec!["# The papers' tables, reproduced".into(), String::new()];
        for (place, paragraph) in self.introduction.iter().enumerate() {
            lines.extend(wrapped(paragraph, PAGE_WIDTH));
            lines.extend((place == 0).then(String::new));
        }
        for section in &self.sections {
            lines.push(String::new());
            lines.extend(table(section).markdown(2));
        }
        lines
    }
}

fn table(section: &Section) -> ReportTable {
    let mut headings = Vec::from(section.headings);
    headings.push("published");
    if let Some(first) = section.figures.first() {
        headings.extend(first.measured.iter().map(|measured| measured.column));
        headings.extend(first.verdict.map(|_| "here"));
    }
    let columns: Vec<(&str, &str)> = headings.iter().map(|&heading| (heading, heading)).collect();
    let mut table = ReportTable::new("figures", section.title, &columns).noting(&section.note);
    table.rows = section.figures.iter().map(row).collect();
    table
}

fn row(figure: &Figure) -> Row {
    let shown = |value: f64, is_signed: bool| match figure.unit {
        Unit::Tweets => grouped(value.round() as usize),
        Unit::Difference if is_signed => format!("{:+.1}", 100.0 * value),
        _ => points(value),
    };
    let published = match figure.unit {
        Unit::Score => format!("{:.2}", 100.0 * figure.published),
        _ => shown(figure.published, true),
    };
    let mut cells = vec![
        Cell::text(&figure.row),
        Cell::text(&figure.on),
        Cell::Number(published, figure.published.into()),
    ];
    for measured in &figure.measured {
        let Some(Spread { mean, deviation, .. }) = measured.spread else {
            cells.push(Cell::none());
            continue;
        };
        let spread = deviation.map(|deviation| format!(" ± {}", shown(deviation, false)));
        cells.push(Cell::Number(shown(mean, true) + &spread.unwrap_or_default(), mean.into()));
    }
    cells.extend(figure.verdict.map(Cell::text));
    Row::new(cells)
}
