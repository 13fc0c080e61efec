//! Finds the files that an import reads, in folders, zip files and pipes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::ImportOptions;
use crate::base::io::decompression;
use crate::corpus::{Source, Texts, data_files, dataset_name, is_data_file, is_workbook};
use crate::error::{Remedy, remedy_of};

const MAX_PIPE_LENGTH: u64 = 8 << 30;

/// Holds what comes from pipes and zip files, until the import is over.
#[derive(Default)]
pub struct Scratch(Vec<tempfile::TempDir>);

impl Scratch {
    fn folder(&mut self) -> Result<PathBuf> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().into();
        self.0.push(folder);
        Ok(path)
    }

    /// Where a file's bytes can be read more than once.
    fn settle(&mut self, path: &Path) -> Result<PathBuf> {
        let pipe: Box<dyn Read> = match path {
            _ if path == Path::new("-") => Box::new(io::stdin()),
            _ if path.is_file() || !path.exists() => return Ok(path.into()),
            _ => Box::new(File::open(path)?),
        };
        let copy = self.folder()?.join("pipe");
        ensure!(
            io::copy(&mut pipe.take(MAX_PIPE_LENGTH), &mut File::create(&copy)?)? < MAX_PIPE_LENGTH,
            "the input is over 8 GB long"
        );
        Ok(copy)
    }
}

pub fn gather(
    paths: &[PathBuf],
    options: &ImportOptions,
    scratch: &mut Scratch,
) -> Result<Vec<Source>> {
    let mut sources: Vec<Source> = Vec::new();
    for path in paths.iter().map(|path| data_files(path)).collect::<Result<Vec<_>>>()?.concat() {
        let file = scratch.settle(&path)?;
        if !decompression::is_zip(&file)
            || is_workbook(&file)
            || crate::corpus::extension(&path) != "zip"
        {
            let source = Source::new(&path, options.reading.clone())?;
            let source = if source.texts.is_none() { Source { file, ..source } } else { source };
            sources.extend((!sources.contains(&source)).then_some(source));
            continue;
        }
        let folder = scratch.folder()?;
        let is_wanted = |name: &Path| is_data_file(name) && !name.starts_with("__MACOSX");
        let names = decompression::unzip(&file, Some(&folder), is_wanted)
            .with_context(|| format!("cannot unpack {}", path.display()))?;
        ensure!(!names.is_empty(), "{} holds no tweet files", path.display());
        for name in &names {
            // doccano calls its one file after the user.
            let shown = match (&names[..], name.extension()) {
                ([_], Some(extension)) => {
                    PathBuf::from(format!("{}.{}", dataset_name(&path), extension.display()))
                }
                _ => name.file_name().unwrap_or_default().into(),
            };
            sources.push(Source {
                path: path.join(shown),
                file: folder.join(name),
                texts: None,
                options: options.reading.clone(),
            });
        }
    }
    let lacks_texts = |source: &Source| {
        source.open().is_err_and(|error| matches!(remedy_of(&error), Some(Remedy::NameTexts)))
    };
    let texts = match (&options.texts, &sources[..]) {
        (Some(path), _) => Some((path.clone(), scratch.settle(path)?)),
        (None, [labels, texts] | [texts, labels]) if lacks_texts(labels) && !lacks_texts(texts) => {
            Some((texts.path.clone(), texts.file.clone()))
        }
        _ => None,
    };
    if let Some((path, file)) = texts {
        sources.retain(|source| source.path != path);
        ensure!(!sources.is_empty(), "name the file of labels too");
        sources.iter_mut().for_each(|source| {
            source.texts = Some(Texts { path: path.clone(), file: file.clone(), is_by_line: false })
        });
    }
    Ok(sources)
}
