//! Listing and opening datasets.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::display::grouped;
use crate::base::io::storage::{Format, content_hash};
use crate::corpus::{Dataset, LabelSet, Preview, Role, Source};
use crate::error::{Problem, Remedy};
use crate::workspace::{NamedModel, Workspace};

/// The format of a dataset's record.
pub const FORMAT: Format = Format { kind: "dataset", version: 3 };
/// The format of its rows.
const ROWS: Format = Format { version: 1, ..FORMAT };
/// Rows that have other columns are followed by them.
const WITH_COLUMNS: Format = Format { version: 2, ..FORMAT };

/// A dataset's record: all that is known of it without opening its rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DatasetInfo {
    pub name: String,
    /// What its labels answer. It is empty in a version 1 record; see [`Self::own_question`].
    #[serde(default)]
    pub question: String,
    /// Whether its texts' entities were decoded before they were stored.
    #[serde(default)]
    pub unescaped: bool,
    pub role: Role,
    pub rows: usize,
    pub labels: LabelSet,
    /// The rows with each imported label.
    pub label_counts: Vec<usize>,
    pub sources: Vec<String>,
    /// What its file wrote for each label, where that is not its name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<(String, String)>,
    /// Each file as it was read. Its bytes are kept as a part, whose hash stands for where they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub originals: Vec<Source>,
    /// The hash of the part that holds the rows.
    pub content: String,
}

/// A dataset's record together with its rows.
pub struct OpenDataset {
    pub info: DatasetInfo,
    pub data: Dataset,
    /// Whether the rows with some labels have been left out, to suit a model that lacks them.
    pub is_narrowed: bool,
    /// How many rows have been left out because a file of predictions lacks them.
    pub unanswered: usize,
}

impl OpenDataset {
    pub fn narrowed(&self, labels: &LabelSet) -> Result<Self> {
        let data = self.data.narrowed(labels)?;
        let content = content_hash(format!("{} {labels}", self.info.content).as_bytes());
        let info = DatasetInfo { rows: data.rows().len(), content, ..self.info.clone() };
        Ok(Self { info, is_narrowed: labels.count() < self.data.labels().count(), data, ..*self })
    }

    /// The rows that a file of predictions answers for, if it has some and not all.
    pub fn answered_by(&self, model: &NamedModel) -> Option<Self> {
        let answers = model.model.precomputed()?;
        let data = self.data.only(|row| answers.get(self.data.key(row)).is_some());
        let content = content_hash(
            format!("{} {}", self.info.content, model.model.manifest.identity()).as_bytes(),
        );
        let info = DatasetInfo { rows: data.rows().len(), content, ..self.info.clone() };
        let unanswered = self.unanswered + self.info.rows - info.rows;
        (1..self.info.rows).contains(&info.rows).then_some(Self { info, data, unanswered, ..*self })
    }
}

impl DatasetInfo {
    /// Its question, before any alias is applied.
    pub fn own_question(&self) -> &str {
        if self.question.is_empty() { &self.name } else { &self.question }
    }

    /// The same record, made fit to be stored under any name.
    pub fn with_question(&self) -> Self {
        Self { question: self.own_question().into(), ..self.clone() }
    }

    /// `3 negative, 5 positive, 2 unlabelled`.
    pub fn label_summary(&self) -> String {
        let unlabelled = self.rows.saturating_sub(self.label_counts.iter().sum());
        let counts =
            self.label_counts.iter().copied().zip(self.labels.names().iter().map(String::as_str));
        let present = counts.chain([(unlabelled, "unlabelled")]).filter(|(count, _)| *count > 0);
        present
            .map(|(count, name)| format!("{} {name}", grouped(count)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn comes_from_file_named(&self, name: &str) -> bool {
        let stems = |source: &String| {
            let path = Path::new(source);
            [path.file_name(), path.file_stem(), path.file_prefix()].contains(&Some(name.as_ref()))
        };
        self.sources.iter().any(stems)
    }
}

impl Workspace {
    pub fn put_dataset(&self, info: &DatasetInfo) -> Result<()> {
        self.put_record("datasets", &info.name, &FORMAT, &info.with_question())
    }

    /// The first rows of the file that a dataset came from, and the columns that were taken.
    pub fn preview(&self, info: &DatasetInfo) -> Result<Preview> {
        Ok(self.originals(info).first().context("it came from no file")?.stream()?.preview)
    }

    /// Test sets first, then development, training and distant ones.
    pub fn datasets(&self) -> Result<Vec<DatasetInfo>> {
        // A rename moves the file first, so its name is the one that counts.
        let named = |(name, info): (String, DatasetInfo)| DatasetInfo { name, ..info };
        let mut datasets: Vec<DatasetInfo> =
            self.named_records("datasets", &FORMAT)?.into_iter().map(named).collect();
        datasets.sort_by_key(|info| info.role);
        Ok(datasets)
    }

    /// Finds a dataset by its name, or else by its file's.
    pub fn dataset_info(&self, name: &str) -> Result<DatasetInfo> {
        let datasets = self.datasets()?;
        ensure!(
            !datasets.is_empty(),
            Problem::new(
                format!("{} has no datasets", self.root.display()),
                Remedy::ImportOrChooseWorkspace
            )
        );
        let mut by_file = datasets.iter().filter(|info| info.comes_from_file_named(name));
        let only_by_file = by_file.next().filter(|_| by_file.next().is_none());
        datasets.iter().find(|info| info.name == name).or(only_by_file).cloned().with_context(
            || {
                let names: Vec<&str> = datasets.iter().map(|info| info.name.as_str()).collect();
                format!("there is no dataset '{name}'; the datasets are {}", names.join(", "))
            },
        )
    }

    pub fn dataset(&self, name: &str) -> Result<OpenDataset> {
        self.open_dataset(self.dataset_info(name)?)
    }

    pub fn open_dataset(&self, info: DatasetInfo) -> Result<OpenDataset> {
        let mut data = self.stored_rows(&info)?;
        if !info.unescaped {
            data = self.unescape(&info, data)?;
        }
        self.attach_question(&mut data, &info)?;
        Ok(OpenDataset { info, data, is_narrowed: false, unanswered: 0 })
    }

    /// Tells some rows which answers are theirs, and what became of any label that was mapped.
    pub fn attach_question(&self, data: &mut Dataset, info: &DatasetInfo) -> Result<()> {
        data.question = self.aliases()?.question(info.own_question()).into();
        data.codes = info.codes.clone();
        Ok(())
    }

    /// Whether a dataset has been imported again, or given other labels, since it was opened.
    pub fn has_changed(&self, open: &OpenDataset) -> Result<bool> {
        let stored = self.datasets()?.into_iter().find(|info| info.name == open.info.name);
        let Some(now) = stored else { return Ok(false) };
        let is_whole = !open.is_narrowed && open.unanswered == 0;
        Ok(now.labels != open.info.labels
            || is_whole && now.content != open.info.content
            || self.aliases()?.question(now.own_question()) != open.data.question)
    }

    pub fn stored_rows(&self, info: &DatasetInfo) -> Result<Dataset> {
        self.part(&info.content).and_then(|bytes| decode(&bytes)).with_context(|| {
            format!(
                "cannot open {}; restoring a backup or importing its file again will mend it",
                info.name
            )
        })
    }
}

pub fn encode(data: &Dataset) -> Result<Vec<u8>> {
    if data.columns.is_empty() {
        ROWS.encode(data)
    } else {
        WITH_COLUMNS.encode(&(data, &data.columns))
    }
}

pub fn decode(bytes: &[u8]) -> Result<Dataset> {
    if bytes.starts_with(ROWS.header().as_bytes()) {
        return ROWS.decode(bytes);
    }
    let (mut data, columns): (Dataset, _) = WITH_COLUMNS.decode(bytes)?;
    data.columns = columns;
    Ok(data)
}
