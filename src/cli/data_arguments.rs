//! The grammar of the commands that bring tweets in and take them out. The comments here are their help.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::analysis_arguments::DatasetArgs;
use crate::corpus::Role;
use crate::workspace::ExportFormat;

#[derive(Subcommand)]
pub enum DataCommand {
    /// Add files or folders of tweets to the workspace, a dataset for each file
    Import(Import),
    /// List public data with its terms, or download and import it
    Fetch {
        /// semeval or sentiment140
        name: Option<String>,
        /// A URL or a folder that has the files
        #[arg(long, value_name = "URL", requires = "name")]
        mirror: Option<String>,
        /// Give up when nothing has come for so long
        #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
        timeout: u64,
    },
    /// List the workspace's datasets
    Datasets,
    /// Rename, split or remove a dataset, or change its role or its labels
    Dataset {
        #[command(subcommand)]
        command: Option<DatasetCommand>,
    },
    /// Write a dataset with its corrected labels
    Export(Export),
}

#[derive(Subcommand)]
pub enum DatasetCommand {
    /// List them
    List,
    /// Give one another name
    Rename { dataset: String, name: String },
    /// Say what its tweets are for
    Role {
        dataset: String,
        #[arg(value_enum, ignore_case = true)]
        role: Role,
    },
    /// Give it a label set, in the order of the digit keys
    Labels {
        dataset: String,
        #[arg(value_name = "A,B", allow_hyphen_values = true)]
        labels: String,
    },
    /// Cut it into training, development and test sets that each have their share of every label
    Split {
        dataset: String,
        /// Two are for training and test alone
        #[arg(long, value_name = "A,B,C", default_value = "80,10,10")]
        shares: String,
        /// The same seed gives the same parts
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// Say that two datasets ask the same question, so that an answer in one counts in both
    Link {
        dataset: String,
        /// A dataset, or the name that a colleague's journal has for this one
        other: String,
        /// Keep their answers apart again
        #[arg(long)]
        undo: bool,
    },
    /// Take it out of the workspace. Annotations are always kept
    Remove { dataset: String },
    /// Bring back one that was split, or removed with annotations
    Restore { dataset: String },
}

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

#[derive(Args)]
pub struct Import {
    /// Files or folders; - is standard input
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Make one dataset of this name from all the files
    #[arg(long, value_name = "N")]
    pub name: Option<String>,
    /// What the tweets are for [default: as the file's name says, else train]
    #[arg(long, value_enum)]
    pub role: Option<Role>,
    /// The whole label set, in order [default: as the rows imply]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub labels: Vec<String>,
    /// What the file's labels mean, as in 0=negative,1=positive. FROM= means no label
    #[arg(long, value_name = "FROM=TO", value_delimiter = ',', value_parser = pair, allow_hyphen_values = true)]
    pub map: Vec<(String, String)>,
    /// The tweets, for files that have only ids and labels
    #[arg(long, value_name = "FILE")]
    pub texts: Option<PathBuf>,
    /// These files are a newer copy of the dataset that has their name
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub columns: ColumnChoice,
}

fn pair(typed: &str) -> Result<(String, String), &'static str> {
    typed.split_once('=').map(|(from, to)| (from.into(), to.into())).ok_or("write it as FROM=TO")
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    /// Add this model's predictions
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    /// [default: as the file's name says, else jsonl]
    #[arg(long, value_name = "F", value_enum, ignore_case = true)]
    pub format: Option<ExportFormat>,
    /// By gold, pred, conf, text, len, id, edited or an imported column
    #[arg(long, value_name = "COLUMN", default_value = "row", hide_default_value = true)]
    pub sort: String,
    /// Last row first
    #[arg(long)]
    pub reverse: bool,
    /// Write to a file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Allow that file to be the one that the dataset came from
    #[arg(long, requires = "output")]
    pub overwrite: bool,
}
