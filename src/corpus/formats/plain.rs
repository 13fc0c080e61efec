//! Plain text, with a tweet on each line.

use anyhow::{Result, bail};

use super::InputFormat;
use crate::base::io::lines::Lines;
use crate::corpus::read::notes::Notes;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::Source;
use crate::corpus::write::splicing::spliced;
use crate::error::{Problem, Remedy};

/// Blank lines count as rows, so that a file of answers stays aligned with it.
pub struct PlainText(pub Lines);

impl InputFormat for PlainText {
    fn name(&self) -> &'static str {
        "plain text"
    }

    fn next_row(&mut self, line: &mut usize, _: &mut Notes) -> Result<Option<Record>> {
        *line = self.0.number + 1;
        Ok(self.0.read()?.map(|text| Record { text, ..Record::default() }))
    }

    fn relabelled_file(&self, source: &Source, changes: &[(Record, String)]) -> Result<Vec<u8>> {
        spliced(source, None, changes, |_, _| {
            bail!(Problem::new("plain text has no place for labels", Remedy::ChooseFormat))
        })
    }
}
