//! Problems that a user can put right, each with a typed remedy.
//!
//! Code below the front ends never names a flag or a key. It says what went wrong and gives a
//! [`Remedy`], which the command line words as a flag and the app asks as a question.

use crate::base::io::preview::{ColumnRole, Preview};

/// Something that went wrong or was guessed, and what the user can do about it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Problem {
    pub cause: String,
    pub remedy: Option<Remedy>,
}

impl Problem {
    pub fn new(cause: impl Into<String>, remedy: Remedy) -> Self {
        Self { cause: cause.into(), remedy: Some(remedy) }
    }

    /// The workspace has nothing of this kind and name.
    pub fn no_record(kind: &str, name: &str) -> Self {
        let remedy = Remedy::LookUp(Listing::Records(kind.into()));
        Self::new(format!("there is no {kind} '{name}'"), remedy)
    }

    /// The cause, followed by a front end's words for the remedy if it has any.
    pub fn worded(&self, advice: Wording) -> String {
        match self.remedy.as_ref().and_then(advice) {
            Some(advice) => format!("{}; {advice}", self.cause.trim_end_matches('.')),
            None => self.cause.clone(),
        }
    }

    /// The whole chain of an error as one problem.
    pub fn of(error: &anyhow::Error) -> Self {
        Self { cause: format!("{error:#}"), remedy: remedy_of(error).cloned() }
    }
}

impl From<String> for Problem {
    fn from(cause: String) -> Self {
        Self { cause, remedy: None }
    }
}

/// How one front end puts a remedy into words.
pub type Wording = fn(&Remedy) -> Option<String>;

/// The remedy that an error carries, under whatever context has been added to it.
pub fn remedy_of(error: &anyhow::Error) -> Option<&Remedy> {
    #[cfg(feature = "app")]
    if error.is::<crate::base::io::lines::NotUtf8>() {
        return Some(&Remedy::NameEncoding);
    }
    error.downcast_ref::<Problem>()?.remedy.as_ref()
}

/// What a user can do about a [`Problem`].
#[derive(Clone, Debug)]
pub enum Remedy {
    // Reading a file.
    /// Say which of the `names` is the column. The `preview` lets the app show the table.
    ChooseColumn {
        role: ColumnRole,
        names: Vec<String>,
        preview: Option<Preview>,
    },
    ChooseSheet(Vec<String>),
    NameEncoding,
    /// Name the file that has the tweets for a file of ids.
    NameTexts,
    /// Say whether the first line is a header. The value is the one that would fit.
    SetHeader(bool),
    /// Put one question's tasks first in a Label Studio file, and choose that question.
    OrderTasks,

    // Labels.
    DeclareLabels,
    /// Say what these numbers mean.
    NameCodes(Vec<String>),
    /// Give the numbers in a file other meanings than those that were guessed.
    OverrideCodes,
    /// Say which of the `labels` a file's `label` means, or make it one of them.
    MapOrAddLabel {
        label: String,
        labels: Vec<String>,
    },
    /// Say which of the `labels` an annotator's `label` now means, or keep it beside them.
    MapOrKeepLabel {
        label: String,
        labels: Vec<String>,
    },
    MergeLabels {
        rare: String,
        usual: String,
    },

    // Datasets.
    ChooseRole,
    /// Import under another name than this dataset's, or replace it.
    RenameOrUpdate {
        dataset: String,
    },
    /// Say whether a new column of labels asks what the old one did.
    ConfirmQuestion {
        dataset: String,
        old_column: String,
        new_column: String,
    },
    /// Count the answers to a `question` in one of the `datasets`.
    LinkQuestion {
        question: String,
        datasets: Vec<String>,
    },
    /// Import a file under this dataset name.
    ImportAs(String),
    /// Import a file with this role.
    ImportWithRole(&'static str),
    ImportOrChooseWorkspace,
    NameMirror,

    // A file of predictions.
    /// Say which of the dataset's `labels` the file's `label` counts as.
    MapPredictions {
        label: String,
        labels: Vec<String>,
    },
    /// Say what the file's numbers mean. Each of the likely answers is a list of `NUMBER=LABEL`.
    /// Any other answer starts by giving the `first` number one of the `labels`.
    NumberPredictions {
        likely: Vec<Vec<String>>,
        first: String,
        labels: Vec<String>,
    },
    /// Say which of these has the predictions.
    ChoosePredictions(Vec<PredictionSource>),
    AllowPartial,
    /// Vouch for one of these ways of matching rows to tweets.
    ChooseMatching(Vec<Matching>),

    // A model with other labels than a dataset's.
    /// Say what each of the model's labels counts as.
    MapModelLabels,
    /// Say what this label of the model's counts as.
    MapModelLabel(String),
    /// Leave out the tweets whose label the model lacks.
    KeepModelLabels,

    // Training.
    /// Train a classifier from this encoder.
    FineTune,
    AddVectors,
    /// Train with a preset such as this one.
    UsePreset(&'static str),
    DropTeacher,
    AllowDownload,
    LearnFromTest,
    ChooseTrainingSets,
    ChooseDevSet,

    // Exporting.
    ChooseFormat,
    /// Write CSV, which has no limit on size.
    ChooseCsv,
    /// Export the dataset that this one was split from.
    ExportWhole,
    /// Give the file a name whose ending fits the format.
    RenameExport,
    /// Write to another file than the one that this dataset came from.
    OverwriteSource {
        dataset: String,
    },
    /// Export predictions, or only the labelled tweets.
    FillLabels,

    // The workspace and the team.
    NameAnnotator,
    HandIn,
    /// Ask the colleague for a file that misread has written.
    SendJournal,
    /// Keep the demo in another folder.
    MoveDemo,
    RemoveResource(String),
    /// Look the name up among the things of this kind.
    LookUp(Listing),
}

impl Remedy {
    /// Whether it says how to read a file of tweets, which the app can ask before it opens one.
    pub fn is_about_reading(&self) -> bool {
        matches!(
            self,
            Self::ChooseColumn { preview: Some(_), .. }
                | Self::ChooseSheet(_)
                | Self::NameEncoding
                | Self::NameTexts
                | Self::NameCodes(_)
                | Self::MapOrAddLabel { .. }
                | Self::MapOrKeepLabel { .. }
        )
    }
}

/// A way to pair the rows of a file of predictions with a dataset's tweets.
#[derive(Clone, Debug)]
pub enum Matching {
    ByOrder,
    /// By row numbers that start at this one.
    CountFrom(usize),
    /// By the ids in a column, which is counted from 0.
    ById {
        column: usize,
        heading: String,
    },
}

/// A place where a file may have its predictions.
#[derive(Clone, Debug)]
pub enum PredictionSource {
    /// A column, counted from 0, with its first few cells.
    Column {
        column: usize,
        heading: String,
        cells: Vec<String>,
    },
    HighestScore,
}

/// The things that a user can name.
#[derive(Clone, Debug)]
pub enum Listing {
    Tweets,
    Senses,
    Presets,
    /// The workspace's records of one kind, such as `model`.
    Records(String),
}
