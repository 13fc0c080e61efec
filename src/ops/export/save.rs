//! Where an export goes: its name, its format, and the files that it must not replace.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Export, ExportFormat};
use crate::base::display::counted;
use crate::base::io::storage;
use crate::base::progress::Progress;
use crate::corpus::{extension, write};
use crate::error::{Problem, Remedy};
use crate::ops::evaluate::Selection;
use crate::workspace::sources::source_name;

impl Selection {
    /// The format that a file's name asks for.
    pub fn format_for(&self, path: &Path) -> Result<ExportFormat> {
        let originals = self.eval.workspace.originals(&self.eval.dataset.info);
        let is_own = |own: &str| originals.iter().any(|source| extension(&source.path) == own);
        Ok(match &*extension(path) {
            _ if originals.iter().any(|source| source.path == Path::new(&source_name(path))) => {
                ExportFormat::Original
            }
            "csv" => ExportFormat::Csv,
            "xlsx" => ExportFormat::Xlsx,
            own @ ("tsv" | "tab" | "txt") if is_own(own) => ExportFormat::Original,
            other @ ("tsv" | "tab" | "xls" | "ods") => {
                bail!(Problem::new(
                    format!("this dataset cannot be written as .{other}, but can as .csv or .xlsx"),
                    Remedy::RenameExport
                ))
            }
            _ => ExportFormat::Jsonl,
        })
    }

    /// A name in the current folder that nothing has yet.
    pub fn suggested_path(&self, format: ExportFormat) -> PathBuf {
        let info = &self.eval.dataset.info;
        let own = match &self.eval.workspace.originals(info)[..] {
            [source] => format!(
                ".{}",
                Some(extension(&source.path)).filter(|own| !own.is_empty()).unwrap_or("txt".into())
            ),
            _ => String::new(),
        };
        let endings = [
            &own,
            ".xlsx",
            ".csv",
            ".jsonl",
            "-scorer.txt",
            "-doccano.jsonl",
            "-label-studio.json",
            "-prodigy.jsonl",
            "-brat",
        ];
        let path = |stem: &str| PathBuf::from(format!("{stem}{}", endings[format as usize]));
        path(&crate::workspace::free_name(&format!("{}-corrected", info.name), |stem| {
            path(stem).exists()
        }))
    }
}

impl Export<'_> {
    /// Whole or not at all, and over an imported file only if it `may_overwrite`.
    pub fn save(&self, path: &Path, may_overwrite: bool, progress: &Progress) -> Result<String> {
        let (eval, mut summary) = (&self.selection.eval, String::new());
        let originals = eval.workspace.originals(&eval.dataset.info);
        if !(may_overwrite
            && originals.iter().any(|source| source.path == Path::new(&source_name(path))))
        {
            eval.workspace.check_not_a_source(path)?;
        } else if path.exists() {
            let (now, mut kept) = (storage::file_hash(path)?, originals.iter());
            ensure!(
                kept.any(|source| storage::file_hash(&source.file).is_ok_and(|hash| hash == now)),
                "{} has changed since it was imported, and those changes would be lost; import it again first",
                path.display()
            );
        }
        if let (ExportFormat::Original, [source]) = (self.format, &originals[..]) {
            let [own, asked] = [&source.path, path].map(extension);
            ensure!(
                own == asked || own != "xlsx" && asked != "xlsx" || asked.is_empty(),
                Problem::new(
                    format!(
                        "the original is a .{own} file, which a name ending in .{asked} would hide"
                    ),
                    Remedy::RenameExport
                )
            );
        }
        if self.format == ExportFormat::Brat {
            let tweets = self.tweets(&self.rows(progress)?)?;
            let files = write::brat_files(&tweets)?;
            storage::write_folder(
                path,
                files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())),
            )?;
            summary = counted(tweets.len(), "row");
        } else if self.format == ExportFormat::Original && originals.len() > 1 {
            let (files, mut names) = (self.originals(progress)?, Vec::<String>::new());
            for (path, ..) in &files {
                let name = path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .trim_end_matches(".gz")
                    .to_owned();
                names.push(if names.contains(&name) {
                    format!("{}-{name}", names.len() + 1)
                } else {
                    name
                });
            }
            storage::write_folder(
                path,
                names.iter().zip(&files).map(|(name, file)| (name.as_str(), &file.1[..])),
            )?;
            summary = format!(
                "{}, with {} changed,",
                counted(files.len(), "file"),
                counted(files.iter().map(|file| file.2).sum(), "label")
            );
        } else {
            let mut fill = |output: &mut dyn Write| {
                // Without the byte-order mark, Excel would not take it for UTF-8.
                output.write_all(if self.format == ExportFormat::Csv {
                    "\u{FEFF}".as_bytes()
                } else {
                    b""
                })?;
                self.write(output, progress).map(|written| summary = written)
            };
            storage::write_with(path, |output| {
                match path.extension().is_some_and(|extension| extension == "gz") {
                    true => {
                        let mut packed = GzEncoder::new(output, Compression::default());
                        fill(&mut packed).and_then(|()| Ok(packed.try_finish()?))
                    }
                    false => fill(output),
                }
            })?;
        }
        Ok(format!("Wrote {summary} to {}", path.display()))
    }
}
