//! Changes some cells in a copy of a workbook, and nothing besides.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::BOOK;
use crate::base::io::decompression::{self, Zip};

fn entry(zip: &mut Zip, name: &str) -> Result<String> {
    let mut text = String::new();
    zip.by_name(name)?.read_to_string(&mut text).map(|_| text).context(name.to_owned())
}

fn sheet_path(zip: &mut Zip, sheet: &str) -> Result<String> {
    let (book, links) = (entry(zip, BOOK)?, entry(zip, "xl/_rels/workbook.xml.rels")?);
    let (book, links) = (Document::parse(&book)?, Document::parse(&links)?);
    let own = book
        .descendants()
        .find(|node| node.has_tag_name("sheet") && node.attribute("name") == Some(sheet));
    let id = own
        .and_then(|node| node.attributes().find(|attribute| attribute.name() == "id"))
        .map(|id| id.value());
    let target = links
        .descendants()
        .find(|node| id.is_some() && node.attribute("Id") == id)
        .and_then(|node| node.attribute("Target"));
    let target = target.context("the workbook does not say where its sheet is")?;
    Ok(target.strip_prefix('/').map_or(format!("xl/{target}"), String::from))
}

/// The workbook with one column of some rows changed. Every other cell, and every style, is as it was.
pub fn with_cells(
    path: &Path,
    sheet: &str,
    column: usize,
    values: &BTreeMap<usize, String>,
) -> Result<Vec<u8>> {
    let mut zip = decompression::open_zip(path)?;
    let name = sheet_path(&mut zip, sheet)?;
    let xml = entry(&mut zip, &name)?;
    let letters = rust_xlsxwriter::utility::column_number_to_name(column as u16);
    let (document, mut changed, mut done, mut number) =
        (Document::parse(&xml)?, String::new(), 0, 0);
    for row in document.descendants().filter(|node| node.has_tag_name("row")) {
        number = row.attribute("r").and_then(|own| own.parse().ok()).unwrap_or(number + 1);
        let Some(value) = values.get(&number) else { continue };
        let mut next = 0;
        let mut place = |cell: &Node| {
            let own =
                cell.attribute("r").map(|own| own.trim_end_matches(|c: char| c.is_ascii_digit()));
            let own = own.map_or(next, |letters| {
                rust_xlsxwriter::utility::column_name_to_number(letters).into()
            });
            next = own + 1;
            own
        };
        let cells: Vec<(usize, Node)> = row
            .children()
            .filter(|node| node.has_tag_name("c"))
            .map(|cell| (place(&cell), cell))
            .collect();
        let (bytes, style) = match cells.iter().find(|(at, _)| *at >= column) {
            Some((at, cell)) if *at == column => (cell.range(), cell.attribute("s")),
            Some((_, later)) => (later.range().start..later.range().start, None),
            None => cells
                .last()
                .map(|(_, last)| (last.range().end..last.range().end, None))
                .context("a row has no cells")?,
        };
        let prefix = xml[row.range()][1..].split_once("row").map_or("", |(prefix, _)| prefix);
        let (kind, content) = match value.parse::<i32>() {
            Ok(_) => ("n", format!("<{prefix}v>{value}</{prefix}v>")),
            Err(_) => (
                "inlineStr",
                format!(
                    "<{prefix}is><{prefix}t>{}</{prefix}t></{prefix}is>",
                    html_escape::encode_text(value)
                ),
            ),
        };
        let style = style.map(|style| format!(" s=\"{style}\"")).unwrap_or_default();
        changed += &xml[std::mem::replace(&mut done, bytes.end)..bytes.start];
        changed += &format!(
            "<{prefix}c r=\"{letters}{number}\"{style} t=\"{kind}\">{content}</{prefix}c>"
        );
    }
    changed += &xml[done..];
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for place in 0..zip.len() {
        if zip.index_for_name(&name) == Some(place) {
            copy.start_file(&name, SimpleFileOptions::default())?;
            copy.write_all(changed.as_bytes())?;
        } else {
            copy.raw_copy_file(zip.by_index_raw(place)?)?;
        }
    }
    Ok(copy.finish()?.into_inner())
}
