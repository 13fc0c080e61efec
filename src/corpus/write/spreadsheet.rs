//! CSV and xlsx in which no text is ever taken for a formula.

use crate::base::io::csv;
use crate::error::{Problem, Remedy};
use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use rust_xlsxwriter::{Format, Workbook};

const MAX_ROWS: u32 = 1 << 20;

/// One cell of a row that is being written.
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f32),
}

/// Without its ending.
pub fn csv_line(cells: &[Cell]) -> String {
    let cell = |cell: &Cell| match cell {
        Cell::Number(number) => number.to_string(),
        Cell::Text(text) => csv::text_cell(text),
    };
    cells.iter().map(cell).collect::<Vec<_>>().join(",")
}

/// The first row is the header. Every text is stored as one, so an id keeps its eighteen digits.
pub fn workbook<'a>(rows: impl Iterator<Item = Vec<Cell<'a>>>) -> Result<Vec<u8>> {
    let mut book = Workbook::new();
    let (sheet, text) = (book.add_worksheet(), Format::new().set_num_format("@"));
    let heading = text.clone().set_bold();
    for (cells, row) in rows.zip(0..) {
        ensure!(row < MAX_ROWS, Problem::new("a sheet holds a million rows", Remedy::ChooseCsv));
        for (cell, column) in cells.iter().zip(0..) {
            let written = match cell {
                Cell::Number(number) => {
                    sheet.write_number(row, column, (f64::from(*number) * 1e6).round() / 1e6)
                }
                Cell::Text(own) => sheet.write_string_with_format(
                    row,
                    column,
                    &**own,
                    if row == 0 { &heading } else { &text },
                ),
            };
            written.with_context(|| {
                Problem::new(format!("row {} does not fit in a sheet", row + 1), Remedy::ChooseCsv)
            })?;
        }
    }
    sheet
        .set_name("tweets")?
        .set_freeze_panes(1, 0)?
        .set_column_range_width(0, 3, 20)?
        .set_column_width(1, 100)?;
    Ok(book.save_to_buffer()?)
}
