//! Gets the cells of a file of predictions from the readers that import tweets.

use std::path::Path;

use anyhow::{Context, Result};

use super::headings::{Shape, has_header, is_header, shape};
use super::label_names::{FASTTEXT_PREFIX, LabelNames};
use super::{Column, PredictionFile, ranked_fields};
use crate::base::io::csv::is_blank_row;
use crate::base::io::lines::{self, Lines};
use crate::corpus::escapes::unquoted;
use crate::corpus::formats::json;
use crate::corpus::formats::table::{BLANK_ROW, TextTable};
use crate::corpus::formats::workbook::{Rows, Worksheet, is_workbook};
use crate::corpus::read::detect::layout::{MAX_TITLES, Sample, find_table, first_lines, is_json};
use crate::corpus::read::detect::profile::{is_id, is_number};
use crate::corpus::read::detect::roles::{Brief, Columns, Dialect, has_row_names};
use crate::corpus::read::notes::Notes;
use crate::corpus::{ReadOptions, extension};

pub fn read(path: &Path, options: &ReadOptions, names: &LabelNames) -> Result<PredictionFile> {
    let brief = Brief { options, needs_labels: true, has_texts: true, predictions: Some(names) };
    if is_workbook(path) {
        let sheet = Worksheet::read(path, brief).context(path.display().to_string())?;
        return Ok(of_sheet(sheet, options, names));
    }
    let mut lines = Lines::new(lines::open(path)?, options.encoding()?);
    let first = first_lines(&mut lines, false).context(path.display().to_string())?;
    let extension = extension(path);
    let is_list = first.first().is_some_and(|(_, line)| line.trim_start().starts_with('['));
    let mut line = 1;
    let mut read_rows = |mut lines: Lines| {
        if is_json(&first, &extension)? || is_list && extension != "csv" {
            let mut file = PredictionFile::default();
            let push = |line, fields| file.push_fields(line, fields);
            json::read_predictions(lines.into_rest(), names.labels.count(), &mut line, push)?;
            return Ok(file);
        }
        let is_wide = |table: &Sample| {
            2 * table.rows.iter().filter(|row| row.len() > 1).count() > table.rows.len()
        };
        if let Some(table) = find_table(&first, &extension, brief).filter(is_wide) {
            return of_table(lines, &table, options, names, &mut line);
        }
        let mut rows = Rows::new();
        line = 1;
        while let Some(text) = lines.read()? {
            if !is_blank_row(&text) {
                rows.push((line, vec![text.trim().to_owned()]));
            }
            line += 1;
        }
        anyhow::Ok(of_one_column(rows, options, names))
    };
    let file = read_rows(lines);
    file.with_context(|| lines::place(path, line))
}

fn headed(header: Option<&[String]>) -> PredictionFile {
    let columns = header.unwrap_or_default().iter().map(|heading| Column::new(heading)).collect();
    PredictionFile { columns, has_header: header.is_some(), ..PredictionFile::default() }
}

/// The first line that is skipped between two rows of a line each.
fn first_gap(lines: &[usize]) -> Option<usize> {
    lines.array_windows().find(|[line, next]| line + 1 < *next).map(|[line, _]| line + 1)
}

fn of_rows(header: Option<&[String]>, rows: &[(usize, Vec<String>)]) -> PredictionFile {
    let mut file = headed(header);
    for (line, cells) in rows {
        file.push_cells(*line, cells.iter());
    }
    file.blank_line = first_gap(&file.lines);
    file
}

fn of_sheet(sheet: Worksheet, options: &ReadOptions, names: &LabelNames) -> PredictionFile {
    let sample = sheet.sample();
    if sample.first().is_none_or(|row| row.len() == 1) {
        return of_one_column(sheet.rows, options, names);
    }
    let has_header = options.header.unwrap_or_else(|| has_header(&sample, names));
    let body = &sheet.rows[sheet.start + usize::from(has_header)..];
    of_rows(has_header.then_some(&sample[0]), body)
}

fn of_table(
    lines: Lines,
    sample: &Sample,
    options: &ReadOptions,
    names: &LabelNames,
    line: &mut usize,
) -> Result<PredictionFile> {
    let mut rows = sample.rows.clone();
    if has_row_names(&rows) {
        rows[0].insert(0, String::new());
    }
    let has_header = options.header.unwrap_or_else(|| has_header(&rows, names));
    let mut file = headed(has_header.then_some(&rows[0]));
    let is_tabbed = sample.delimiter == b'\t';
    let widest = rows.iter().map(Vec::len).max().unwrap_or(0);
    let count = if is_tabbed { widest } else { rows[0].len() };
    let is_our_export = file.columns.iter().any(|column| column.name == "original_label");
    let columns = Columns {
        count,
        header: has_header.then(|| sample.rows[0].clone()),
        dialect: if is_our_export { Dialect::Guarded } else { Dialect::Plain },
        others: (0..count).map(|at| (at, String::new())).collect(),
        ..Columns::default()
    };
    let mut table = TextTable::new(lines, columns, sample.delimiter, sample.line);
    let mut notes = Notes::default();
    while let Some(record) = table.next(line, &mut notes)? {
        let cells = record.columns.iter().map(|(_, cell)| cell.as_str());
        match is_tabbed {
            true => file.push_cells(*line, cells.map(|cell| unquoted(cell, false))),
            false => file.push_cells(*line, cells),
        }
    }
    if let (Some(&first), Some(&last)) = (file.lines.first(), file.lines.last()) {
        let blanks = notes.skipped.iter().filter(|note| note.reason == BLANK_ROW);
        let mut starts = blanks.flat_map(|note| &note.lines).map(|[start, _]| *start);
        file.blank_line = starts.find(|line| (first..last).contains(line));
    }
    Ok(file)
}

/// Rows with no delimiter: a label each, fastText's output, or cells with spaces between them.
fn of_one_column(mut rows: Rows, options: &ReadOptions, names: &LabelNames) -> PredictionFile {
    let Some(last) = rows.last().map(|(_, cells)| cells.concat()) else {
        return PredictionFile::default();
    };
    if last.starts_with(FASTTEXT_PREFIX) {
        return of_fasttext(&rows, names);
    }
    let words: Vec<&str> = last.split_whitespace().collect();
    let is_spaced = names.find(&last).is_none()
        && matches!(words[..], [first, .., end] if is_id(first) || is_number(end));
    if is_spaced {
        for (_, cells) in &mut rows {
            *cells = spaced_cells(&cells.concat(), names);
        }
    }
    let width = rows.last().map_or(1, |(_, cells)| cells.len());
    let start = match options.header {
        Some(has_header) => usize::from(has_header),
        None => first_prediction(&rows, width, names),
    };
    let mut header = rows[..start].last().map(|(_, cells)| cells.clone()).unwrap_or_default();
    // R gives its row names no heading.
    if header.len() + 1 == width && start > 0 {
        header.insert(0, String::new());
    }
    of_rows((header.len() == width).then_some(&header), &rows[start..])
}

fn spaced_cells(line: &str, names: &LabelNames) -> Vec<String> {
    // NumPy puts this before a header.
    let line = line.trim_start_matches("# ");
    match line.split_once(' ') {
        Some((id, label)) if names.find(label).is_some() => vec![id.into(), label.trim().into()],
        _ => line.split_whitespace().map(String::from).collect(),
    }
}

/// The place of the first row that is neither a title nor a header.
fn first_prediction(rows: &Rows, width: usize, names: &LabelNames) -> usize {
    let is_prediction = |at: usize| {
        let cells = &rows[at].1;
        let is_repeated = || rows[at + 1..].iter().any(|(_, later)| later == cells);
        let has_value = cells.iter().any(|cell| shape(cell, names) != Shape::Other);
        let next: Vec<Vec<String>> = rows[at..].iter().take(3).map(|row| row.1.clone()).collect();
        cells.len() == width
            && !is_header(cells, names)
            && (has_value && (width == 1 || !has_header(&next, names)) || is_repeated())
    };
    let found = (0..rows.len().min(MAX_TITLES + 2)).find(|&at| is_prediction(at));
    found.unwrap_or_else(|| usize::from(is_header(&rows[0].1, names)))
}

/// Each line has some labels, each perhaps followed by its probability.
fn of_fasttext(rows: &Rows, names: &LabelNames) -> PredictionFile {
    let mut file = PredictionFile::default();
    for (line, cells) in rows {
        let mut ranked: Vec<(String, String)> = Vec::new();
        for word in cells.iter().flat_map(|cell| cell.split_whitespace()) {
            if let Some(label) = word.strip_prefix(FASTTEXT_PREFIX) {
                ranked.push((label.into(), String::new()));
            } else if let Some((_, score)) = ranked.last_mut()
                && score.is_empty()
                && is_number(word)
            {
                *score = word.into();
            }
        }
        if !ranked.is_empty() {
            file.push_fields(*line, ranked_fields(&ranked, names.labels.count()));
        }
    }
    file.blank_line = first_gap(&file.lines);
    file
}
