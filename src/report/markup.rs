//! A table as plain text, Markdown, CSV or LaTeX. In each, users' text stays text.

use unicode_width::UnicodeWidthStr;

use super::{Cell, ReportTable};
use crate::base::display::{inert, wrapped};
use crate::base::io::csv;

const PAGE_WIDTH: usize = 100;
/// In LaTeX, a column with a longer text is set as a paragraph.
const MAX_UNWRAPPED_LENGTH: usize = 30;

/// The rows with each column's cells padded to one width.
pub fn aligned(rows: &[Vec<String>], is_right: impl Fn(usize) -> bool) -> Vec<Vec<String>> {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.width())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let pad = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if is_right(column) { padding + cell } else { format!("{cell}{padding}") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}

/// The first row is the headings. Cells must already be escaped.
fn markdown_table(rows: &[Vec<String>], is_right: impl Fn(usize) -> bool) -> Vec<String> {
    let mut rows = aligned(rows, &is_right);
    let rule = |(column, heading): (usize, &String)| {
        "-".repeat(heading.width().max(2) - 1) + if is_right(column) { ":" } else { "-" }
    };
    rows.insert(1, rows[0].iter().enumerate().map(rule).collect());
    rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect()
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for c in inert(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' | '!' => {
                escaped.extend(['\\', c])
            }
            // Or an address would become a link.
            '/' if escaped.ends_with(':') => escaped.push_str("\\/"),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn latex_text(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After a row's end, a bracket or a star would be taken for an option of it.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '−' => "$-$".into(),
        '→' => "$\\rightarrow$".into(),
        '–' | '—' | '‘' | '’' | '“' | '”' | '…' | '·' | '£' | '€' | ' '..='~' => {
            c.into()
        }
        'À'..='ÿ' if !"ÐÞðþ".contains(c) => c.into(),
        // pdfLaTeX stops at a character that it has no glyph for.
        _ => format!("{{\\small[U+{:X}]}}", u32::from(c)),
    };
    inert(text).chars().map(escape).collect()
}

fn csv_text(text: &str) -> String {
    csv::text_cell(&inert(text))
}

impl ReportTable {
    /// The headings and the rows. `marks` go round what is marked for, and round what is against.
    fn grid(&self, escape: fn(&str) -> String, marks: [[&str; 2]; 2]) -> Vec<Vec<String>> {
        let piece = |(text, strength): (&str, f32)| match marks[usize::from(strength < 0.0)] {
            [open, close] if strength != 0.0 => format!("{open}{}{close}", escape(text)),
            _ => escape(text),
        };
        let cell = |cell: &Cell| cell.pieces().into_iter().map(piece).collect::<String>();
        let rows = self.rows.iter().map(|row| row.cells.iter().map(cell).collect());
        [self.headings().map(escape).collect()].into_iter().chain(rows).collect()
    }

    pub fn plain_text(&self) -> Vec<String> {
        let mut lines = vec![self.title.clone()];
        lines.extend(wrapped(&self.note, PAGE_WIDTH));
        if !self.rows.is_empty() {
            lines.push(String::new());
            lines.extend(self.plain_table());
        }
        lines
    }

    pub fn plain_table(&self) -> Vec<String> {
        let grid = self.grid(|text| inert(text).into(), [["[", "]"], ["", ""]]);
        aligned(&grid, |column| self.is_numeric(column))
            .iter()
            .map(|row| row.join("  ").trim_end().into())
            .collect()
    }

    pub fn markdown(&self, level: usize) -> Vec<String> {
        let mut lines = vec![format!("{} {}", "#".repeat(level), markdown_text(&self.title))];
        if !self.note.is_empty() {
            lines.extend([String::new(), markdown_text(&self.note)]);
        }
        if !self.rows.is_empty() {
            let grid = self.grid(markdown_text, [["<b>", "</b>"], ["<i>", "</i>"]]);
            lines.push(String::new());
            lines.extend(markdown_table(&grid, |column| self.is_numeric(column)));
        }
        lines
    }

    /// Numbers are as shown, without their commas.
    pub fn csv(&self) -> Vec<String> {
        let cell = |cell: &Cell| match cell {
            Cell::Number(_, serde_json::Value::Null) => String::new(),
            Cell::Number(shown, _) => {
                shown.replace([',', '+'], "").replace('−', "-").replace('–', " to ")
            }
            text => csv_text(text.shown()),
        };
        let rows = self.rows.iter().map(|row| row.cells.iter().map(cell).collect::<Vec<_>>());
        [self.headings().map(csv_text).collect()]
            .into_iter()
            .chain(rows)
            .map(|row| row.join(","))
            .collect()
    }

    /// Without the byte-order mark, Excel would not take it for UTF-8.
    pub fn csv_file(&self) -> String {
        format!("\u{FEFF}{}\n", self.csv().join("\n"))
    }

    /// It needs no package.
    pub fn latex(&self) -> Vec<String> {
        let is_long = |column: &usize| {
            self.rows.iter().any(|row| row.cells[*column].shown().width() > MAX_UNWRAPPED_LENGTH)
        };
        let share = 0.5 / (0..self.columns.len()).filter(is_long).count() as f64;
        let side = |column: usize| match self.is_numeric(column) {
            true => "r".into(),
            false if is_long(&column) => format!("p{{{share:.2}\\linewidth}}"),
            false => "l".into(),
        };
        let sides: String = (0..self.columns.len()).map(side).collect();
        let mut lines = vec![
            "\\begin{table}[htbp]\\centering\\small".into(),
            format!("\\begin{{tabular}}{{{sides}}}\\hline"),
        ];
        for (place, row) in
            self.grid(latex_text, [["\\textbf{", "}"], ["\\textit{", "}"]]).iter().enumerate()
        {
            lines.push(format!(
                "{} \\\\{}",
                row.join(" & "),
                if place == 0 { " \\hline" } else { "" }
            ));
        }
        lines.push("\\hline\\end{tabular}".into());
        lines.push(format!("\\caption{{{}. {}}}", latex_text(&self.title), latex_text(&self.note)));
        lines.push("\\end{table}".into());
        lines
    }
}
