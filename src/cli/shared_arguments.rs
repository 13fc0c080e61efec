//! The groups of options that several commands take. The comments here are their help.

use clap::{Args, ValueEnum};

use crate::analysis::Gold;
use crate::model::STARTER;
use crate::ops::training::TrainRequest;

/// The option that names a model.
#[derive(Args)]
pub struct ModelChoice {
    /// A model's name, or a model file
    #[arg(long, value_name = "M", default_value = STARTER)]
    pub model: String,
}

/// What both `train` and `embed learn` take.
#[derive(Args)]
pub struct Settings {
    /// One that `misread presets` lists, or a TOML file
    #[arg(long, value_name = "P", default_value = "default")]
    pub preset: String,
    /// Change one of the preset's settings, as in channels=[sswe,hc] or svm.cost=0.01
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The distant datasets to learn from [default: all of them]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub distant: Vec<String>,
}

impl Settings {
    pub fn request(self) -> TrainRequest {
        TrainRequest { changes: self.set, distant: self.distant, ..TrainRequest::new(&self.preset) }
    }
}

/// The options that name the datasets to train on.
#[derive(Args)]
pub struct Splits {
    /// The datasets to learn from [default: every training set]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub train: Vec<String>,
    /// The datasets to judge by [default: every development set, else a seeded tenth]
    #[arg(long, value_name = "C", value_delimiter = ',')]
    pub dev: Vec<String>,
}

/// The arguments that name a dataset, and choose some of its tweets.
#[derive(Args)]
pub struct DatasetArgs {
    /// One that `misread datasets` lists
    pub dataset: String,
    #[command(flatten)]
    pub filter: Filter,
}

/// Which tweets to take, and how a model's labels count on them.
#[derive(Args, Clone)]
pub struct Filter {
    /// Only the tweets that match, as in 'gold:negative pred:positive has:negation conf>0.8'
    #[arg(
        long,
        value_name = "Q",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    pub query: String,
    /// The labels that count as gold
    #[arg(long, value_enum, default_value_t)]
    pub gold: Gold,
    /// Count a label of the model's as one of the dataset's; FROM= leaves it out
    #[arg(long, value_name = "FROM=TO", value_delimiter = ',')]
    pub map: Vec<String>,
    /// Leave out the tweets whose label the model lacks, such as neutral for a two-way model
    #[arg(long, conflicts_with = "map")]
    pub own_labels: bool,
}

/// The ways in which a command can print a table.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    #[default]
    Text,
    Markdown,
    Csv,
    Latex,
}

/// The option that chooses a [`Layout`].
#[derive(Args)]
pub struct LayoutChoice {
    /// How to print the table
    #[arg(long, value_name = "F", value_enum, default_value_t)]
    pub format: Layout,
}

/// The options that say how to read a table.
#[derive(Args, Default)]
#[command(next_help_heading = "Where a file can be read in several ways")]
pub struct ColumnChoice {
    /// The tweets' column, by its heading or its number
    #[arg(long, value_name = "COLUMN")]
    pub text_column: Option<String>,
    /// The labels' column, or none
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
    /// The ids' column, or none
    #[arg(long, value_name = "COLUMN")]
    pub id_column: Option<String>,
    /// The first row names the columns
    #[arg(long)]
    pub header: bool,
    /// The first row is a tweet
    #[arg(long, conflicts_with = "header")]
    pub no_header: bool,
    /// A spreadsheet's sheet, by its name or its number
    #[arg(long, value_name = "SHEET")]
    pub sheet: Option<String>,
}
