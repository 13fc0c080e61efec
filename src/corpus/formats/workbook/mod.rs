//! Excel's xlsx: the rows of the sheet that has the tweets.

mod editing;
mod rows;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

pub use rows::open;

use crate::base::io::decompression;
use crate::corpus::read::detect::layout::{MAX_TITLES, SAMPLED_ROWS, is_start};
use crate::corpus::read::detect::roles::Brief;
use crate::error::{Problem, Remedy};

const MAX_COLUMNS: usize = 1000;
const MAX_BYTES: usize = 1 << 30;
const BOOK: &str = "xl/workbook.xml";

/// The rows that are not empty, with their numbers.
pub type Rows = Vec<(usize, Vec<String>)>;

/// The cells of one sheet, as text.
pub struct Worksheet {
    pub name: String,
    pub rows: Rows,
    /// The place among them of the header, or of the first tweet.
    pub start: usize,
    /// The sheet's column that is the table's first, from 0.
    pub left: usize,
}

pub fn is_workbook(path: &Path) -> bool {
    decompression::is_zip(path)
        && decompression::open_zip(path).is_ok_and(|zip| zip.index_for_name(BOOK).is_some())
}

fn cell_text(cell: &DataRef) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        // Its digits past the fifteenth are lost, and must not be made up.
        DataRef::Float(number) if number.abs() >= 1e15 => format!("{number:E}").replace('E', "E+"),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                .replace(" 00:00:00", "")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn read_sheet(
    book: &mut Xlsx<BufReader<File>>,
    name: &str,
    most: usize,
    brief: Brief,
) -> Result<(Worksheet, bool)> {
    let (mut cells, mut rows, mut bytes) = (book.worksheet_cells_reader(name)?, Rows::new(), 0);
    while let Some(cell) = cells.next_cell()?.filter(|_| rows.len() <= most) {
        let ((row, column), text) = (cell.get_position(), cell_text(cell.get_value()));
        if text.is_empty() {
            continue;
        }
        bytes += text.len() + size_of::<String>();
        ensure!(
            (column as usize) < MAX_COLUMNS,
            "row {} has over {MAX_COLUMNS} columns; delete the stray cells",
            row + 1
        );
        ensure!(bytes < MAX_BYTES, "the sheet holds over 1 GB; save it as CSV");
        if rows.last().is_none_or(|(number, _)| *number != row as usize + 1) {
            rows.push((row as usize + 1, Vec::new()));
        }
        if let Some((_, cells)) = rows.last_mut() {
            bytes += (column as usize).saturating_sub(cells.len()) * size_of::<String>();
            cells.resize(cells.len().max(column as usize + 1), String::new());
            cells[column as usize] = text;
        }
    }
    let left = rows
        .iter()
        .filter_map(|(_, cells)| cells.iter().position(|cell| !cell.is_empty()))
        .min()
        .unwrap_or(0);
    rows.iter_mut().for_each(|(_, cells)| drop(cells.drain(..left)));
    let mut sheet = Worksheet { name: name.into(), rows, start: 0, left };
    let sample = sheet.sample();
    let starts = || 0..sample.len().min(MAX_TITLES + 1);
    let known =
        starts().find(|&start| is_start(&sample[..start], &sample[start..], (true, false), brief));
    let wide =
        starts().find(|&start| sample[start].iter().filter(|cell| !cell.is_empty()).count() > 1);
    sheet.start = wide
        .filter(|&wide| {
            known.is_none_or(|known| {
                wide + 1 == known
                    && !crate::corpus::read::detect::roles::is_header(&sample[known], brief, true)
            })
        })
        .or(known)
        .unwrap_or(0);
    Ok((sheet, known.is_some()))
}

impl Worksheet {
    /// The one that is named, or else the only one that looks like a table of tweets.
    pub fn read(path: &Path, brief: Brief) -> Result<Self> {
        decompression::unzip(path, None, |_| true)?;
        let mut book = Xlsx::new(BufReader::new(File::open(path)?))?;
        let visible = book.sheets_metadata().iter().filter(|sheet| {
            sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
        });
        let mut names: Vec<String> = visible.map(|sheet| sheet.name.clone()).collect();
        if let Some(wanted) = &brief.options.sheet {
            let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            let found = names
                .iter()
                .find(|name| name.to_lowercase() == wanted.to_lowercase())
                .or_else(numbered);
            names = vec![
                found
                    .with_context(|| {
                        format!("there is no sheet '{wanted}'; the sheets are {}", names.join(", "))
                    })?
                    .clone(),
            ];
        } else if names.len() > 1 {
            let mut sheets = names
                .iter()
                .map(|name| read_sheet(&mut book, name, SAMPLED_ROWS, brief))
                .collect::<Result<Vec<_>>>()?;
            let is_any_known = sheets.iter().any(|sheet| sheet.1);
            sheets.retain(|(sheet, is_known)| *is_known == is_any_known && !sheet.rows.is_empty());
            names = sheets.into_iter().map(|(sheet, _)| sheet.name).collect();
        }
        match &names[..] {
            [name] => Ok(read_sheet(&mut book, name, usize::MAX, brief)?.0),
            [] => anyhow::bail!("its sheets are empty"),
            _ => anyhow::bail!(Problem::new(
                "several sheets could hold the tweets",
                Remedy::ChooseSheet(names)
            )),
        }
    }

    /// The table's first rows, all of one width.
    pub fn sample(&self) -> Vec<Vec<String>> {
        let rows = || self.rows.iter().skip(self.start).take(SAMPLED_ROWS).map(|(_, cells)| cells);
        let width = rows().map(Vec::len).max().unwrap_or(0);
        rows()
            .map(|cells| {
                cells.iter().cloned().chain(std::iter::repeat(String::new())).take(width).collect()
            })
            .collect()
    }
}
