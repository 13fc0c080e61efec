//! Opens the datasets that were stored before each had a question, and before every reader decoded
//! entities. Their records and parts stay as they are.

use anyhow::Result;
use foldhash::HashSet;

use super::SEMEVAL;
use crate::annotation::Aliases;
use crate::base::io::storage::Format;
use crate::corpus::Dataset;
use crate::workspace::{DatasetInfo, Workspace};

const ESCAPED_ROWS: Format = Format { kind: "escaped rows", version: 1 };

impl Workspace {
    /// Works out which of the older datasets share a question, and which question each stored answer
    /// is to. Returns that, if it could not be saved.
    pub fn upgrade(&self) -> Result<Aliases> {
        let (all, known) = (self.all_datasets()?, self.aliases()?);
        let mut found = Aliases::default();
        for info in all.iter().filter(|info| info.question.is_empty()) {
            if !known.upgraded.contains(&info.name) {
                found.upgraded.insert(info.name.clone());
                found
                    .questions
                    .extend(shared_question(info, &all).map(|own| (info.name.clone(), own)));
            }
        }
        if found.upgraded.is_empty() {
            return Ok(found);
        }
        if !self.root.join("journals").exists() && !self.root.join("stores").exists() {
            return Ok(if found.save(&self.root).is_ok() { Aliases::default() } else { found });
        }
        let (found, ledger) = self.find_aliases(found, true)?;
        if found.save(&self.root).is_err() {
            return Ok(found);
        }
        self.hand_in_finished_before_upgrade(&ledger)?;
        for unplaced in self.unplaced(&ledger)? {
            self.notify(&unplaced.question, unplaced.problem());
        }
        Ok(Aliases::default())
    }

    /// Decodes the texts that were stored with their entities. Their keys stay the same.
    pub fn unescape(&self, info: &DatasetInfo, data: Dataset) -> Result<Dataset> {
        let rows = self.kept(&ESCAPED_ROWS, &info.content, || {
            let mut rows = data.escaped_rows();
            // A text that was decoded once, as those of a TSV file were, must not be decoded again.
            if !rows.is_empty()
                && let Ok(undecoded) = self.undecoded_texts(info)
            {
                rows.retain(|&row| undecoded.contains(data.text(row)));
            }
            Ok(rows)
        })?;
        Ok(data.with_unescaped(&rows))
    }

    /// The texts of a dataset's files that were once read with their entities.
    fn undecoded_texts(&self, info: &DatasetInfo) -> Result<HashSet<String>> {
        anyhow::ensure!(!info.originals.is_empty(), "it came from no file");
        let mut texts = HashSet::default();
        for source in self.originals(info) {
            for record in source.stream()? {
                texts.extend(record?.written_text);
            }
        }
        Ok(texts)
    }
}

/// The question of an older dataset, where that is not its own: SemEval's, that of the dataset which
/// it was split from, or that of an earlier work package.
fn shared_question(info: &DatasetInfo, all: &[DatasetInfo]) -> Option<String> {
    if info.is_semeval_sentiment() {
        return Some(SEMEVAL.into());
    }
    if !info.sources.is_empty() {
        return None;
    }
    let (stem, ending) = info.name.rsplit_once('-').unwrap_or_default();
    let is_named_so = ["train", "dev", "test"].contains(&ending)
        || ending.parse::<u8>().is_ok() && info.originals.is_empty();
    let mut same_files = all.iter().filter(|other| other.originals == info.originals);
    let by_name = same_files.clone().find(|other| is_named_so && other.name == stem);
    let is_whole = |other: &&DatasetInfo| !other.sources.is_empty() && !info.originals.is_empty();
    let by_file = same_files.find(is_whole).filter(|_| !same_files.any(|other| is_whole(&other)));
    Some(by_name.or(by_file)?.own_question().into())
}
