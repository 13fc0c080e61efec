//! The grammar of the commands that score and analyse. The comments here are their help.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::arguments::ModelChoice;
use super::data_arguments::ColumnChoice;
use crate::analysis::Gold;
use crate::analysis::concordance::Side;
use crate::workspace::ReportFormat;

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

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    #[default]
    Text,
    Markdown,
    Csv,
    Latex,
}

#[derive(Args)]
pub struct LayoutChoice {
    /// How to print the table
    #[arg(long, value_name = "F", value_enum, default_value_t)]
    pub format: Layout,
}

#[derive(Args)]
pub struct Finding {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    #[command(flatten)]
    pub choice: ModelChoice,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    /// The model to measure from
    #[arg(value_name = "A")]
    pub before: String,
    /// The model that may be better
    #[arg(value_name = "B")]
    pub after: String,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

#[derive(Args)]
pub struct Behaviour {
    /// For the tests that alter real tweets
    pub dataset: Option<String>,
    /// A TOML file [default: the workspace's behaviour.toml, else the built-in tests]
    #[arg(long, value_name = "FILE")]
    pub tests: Option<PathBuf>,
    /// Copy the built-in tests into the workspace, to edit
    #[arg(long, conflicts_with_all = ["dataset", "tests"])]
    pub copy: bool,
    #[command(flatten)]
    pub choice: ModelChoice,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

#[derive(Args)]
pub struct Health {
    /// [default: each in turn]
    pub dataset: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub layout: LayoutChoice,
}

#[derive(Args)]
pub struct Report {
    /// [default: the first test set]
    pub dataset: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub choice: ModelChoice,
    /// Add the change from this model
    #[arg(long, value_name = "M")]
    pub against: Option<String>,
    /// [default: as the file's name says, else html]
    #[arg(long, value_name = "F", value_enum)]
    pub format: Option<ReportFormat>,
    /// Write to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum SliceCommand {
    /// Give a query a name, which other queries use as slice:NAME
    Save {
        name: String,
        #[arg(allow_hyphen_values = true)]
        query: String,
    },
    /// List the saved slices
    List,
    /// Forget one
    Remove { name: String },
}

#[derive(Args)]
pub struct Explain {
    /// The tweet; put -- before one that starts with a dash
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    pub text: Option<String>,
    /// Explain each row of a file instead; - is standard input
    #[arg(long)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub choice: ModelChoice,
    /// Add the n-grams that fired, the channels, the nearest training tweets and the edits that flip it
    #[arg(long)]
    pub why: bool,
    /// Say why it is not this label [default: the row's own, else the runner-up]
    #[arg(long, value_name = "LABEL")]
    pub against: Option<String>,
    /// What if the workspace's corrected expressions, senses and spellings applied
    #[arg(long)]
    pub fixed: bool,
    /// What if a word had this WordNet sense key, or AdaGram sense number
    #[arg(long, value_name = "WORD=SENSE", conflicts_with = "file")]
    pub sense: Vec<String>,
    /// What if these words were an expression
    #[arg(long, value_name = "WORDS", conflicts_with = "file")]
    pub mwe: Vec<String>,
    /// What if these words were no expression
    #[arg(long, value_name = "WORDS", conflicts_with = "file")]
    pub no_mwe: Vec<String>,
    #[command(flatten)]
    pub columns: ColumnChoice,
}

#[derive(Args)]
pub struct Word {
    /// A word, or an expression in quotation marks
    pub word: String,
    /// Add its labels, its error rate and a concordance from this dataset
    #[arg(long, value_name = "D")]
    pub dataset: Option<String>,
    /// The order of the concordance
    #[arg(long, value_enum, default_value_t)]
    pub sort: Side,
    #[command(flatten)]
    pub choice: ModelChoice,
}
