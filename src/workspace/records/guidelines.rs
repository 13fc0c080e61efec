//! The team's guidelines, for one dataset or for all.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::Encoding;

use crate::base::io::{lines, storage};
use crate::workspace::Workspace;

const MAX_GUIDELINES_LENGTH: u64 = 1 << 20;

impl Workspace {
    /// Those of one dataset, or those for all.
    pub fn guidelines_path(&self, dataset: Option<&str>) -> Result<PathBuf> {
        match dataset {
            Some(name) => Ok(self.record_path("guidelines", name)?.with_extension("md")),
            None => Ok(self.root.join("guidelines.md")),
        }
    }

    pub fn guidelines(&self, dataset: Option<&str>) -> Result<Option<String>> {
        let paths = [self.guidelines_path(dataset)?, self.guidelines_path(None)?];
        paths.iter().find(|path| path.exists()).map(|path| read_markdown(path, None)).transpose()
    }

    /// Keeps a copy of a Markdown file, and says where.
    pub fn set_guidelines(
        &self,
        dataset: Option<&str>,
        file: &Path,
        encoding: Option<&'static Encoding>,
    ) -> Result<PathBuf> {
        let path = self.guidelines_path(dataset)?;
        storage::write(&path, read_markdown(file, encoding)?.as_bytes()).map(|()| path)
    }
}

fn read_markdown(path: &Path, encoding: Option<&'static Encoding>) -> Result<String> {
    let mut text = String::new();
    let read = lines::decoded(lines::open(path)?, encoding)
        .take(MAX_GUIDELINES_LENGTH)
        .read_to_string(&mut text);
    let is_text =
        read.is_ok_and(|length| (length as u64) < MAX_GUIDELINES_LENGTH) && !text.contains('\0');
    is_text.then(|| text.replace("\r\n", "\n").replace('\r', "\n")).with_context(|| {
        format!(
            "{} is not Markdown or plain text of under 1 MB; save it as UTF-8 text",
            path.display()
        )
    })
}
