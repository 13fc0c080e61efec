//! The report as Markdown that also reads well in a terminal.

use super::tables::{Figure, Report, Section, Unit};
use crate::analysis::Spread;
use crate::base::display::{grouped, points, wrapped};
use crate::report::markdown_table;

const PAGE_WIDTH: usize = 100;

impl Report {
    pub fn markdown(&self) -> Vec<String> {
        let mut lines = vec!["# The papers' tables, reproduced".into(), String::new()];
        for (place, paragraph) in self.introduction.iter().enumerate() {
            lines.extend(wrapped(paragraph, PAGE_WIDTH));
            lines.extend((place == 0).then(String::new));
        }
        for section in &self.sections {
            lines.extend([String::new(), format!("## {}", section.title), String::new()]);
            lines.extend(wrapped(&section.note, PAGE_WIDTH));
            lines.push(String::new());
            lines.extend(table(section));
        }
        lines
    }
}

fn table(section: &Section) -> Vec<String> {
    let Some(first) = section.figures.first() else { return Vec::new() };
    let columns = first.measured.iter().map(|measured| measured.column);
    let headings = section
        .headings
        .into_iter()
        .chain(["published"])
        .chain(columns)
        .chain(first.verdict.map(|_| "here"));
    let mut rows: Vec<Vec<String>> = vec![headings.map(String::from).collect()];
    rows.extend(section.figures.iter().map(cells));
    markdown_table(&rows, |column| (2..3 + first.measured.len()).contains(&column))
}

fn cells(figure: &Figure) -> Vec<String> {
    let shown = |value: f64, is_signed: bool| match figure.unit {
        Unit::Tweets => grouped(value.round() as usize),
        Unit::Difference if is_signed => format!("{:+.1}", 100.0 * value),
        _ => points(value),
    };
    let published = match figure.unit {
        Unit::Score => format!("{:.2}", 100.0 * figure.published),
        _ => shown(figure.published, true),
    };
    let measured = figure.measured.iter().map(|measured| match &measured.spread {
        None => "–".into(),
        Some(Spread { mean, deviation: None, .. }) => shown(*mean, true),
        Some(Spread { mean, deviation: Some(deviation), .. }) => {
            format!("{} ± {}", shown(*mean, true), shown(*deviation, false))
        }
    });
    let start = [figure.row.clone(), figure.on.clone(), published];
    start.into_iter().chain(measured).chain(figure.verdict.map(String::from)).collect()
}
