//! The command line's grammar. The comments here are its help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use encoding_rs::Encoding;

use super::commands::data::DataCommand;
use super::commands::explain::Explain;
use super::commands::findings::{Behaviour, Compare, Finding, Health, Report, SliceCommand};
use super::commands::language::Word;
use super::commands::models::{ModelCommand, Train};
use super::commands::reproduce::Reproduce;
use super::commands::resources::{EmbedCommand, ResourceCommand};
use super::commands::scores::{Eval, Predict};
use super::commands::team::TeamCommand;
use super::shared_arguments::ModelChoice;
use crate::corpus::encoding;
use crate::launch::Looks;
use crate::model::DeviceKind;

/// Find out why a tweet classifier is wrong, and fix it.
///
/// With no command, opens the app on the nearest workspace, or on the demo if there is none.
#[derive(Parser)]
#[command(name = "misread", version, subcommand_precedence_over_arg = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Files or folders of tweets, models, work packages or journals to add before the app opens
    pub paths: Vec<PathBuf>,
    /// The model that the app opens with [default: the one last used]
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    #[command(flatten)]
    pub looks: Looks,
    #[command(flatten)]
    pub common: Common,
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Common {
    /// The folder of datasets, models and annotations [default: the nearest .misread]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Whose annotations these are [default: your login name]
    #[arg(long, global = true, value_name = "NAME")]
    pub annotator: Option<String>,
    /// Where the network runs
    #[arg(long, global = true, value_enum, default_value_t)]
    pub device: DeviceKind,
    /// The encoding of input files, such as windows-1252 [default: UTF-8]
    #[arg(long, global = true, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Print one JSON object, or one a line for a list
    #[arg(long, global = true)]
    pub json: bool,
}

/// Every command. The comment on each is its line in the help.
#[derive(Subcommand)]
pub enum Command {
    /// Open the app on the built-in demo
    Demo {
        /// Start it afresh, moving your edits and models aside
        #[arg(long)]
        reset: bool,
        #[command(flatten)]
        looks: Looks,
    },
    #[command(flatten)]
    Data(DataCommand),
    #[command(flatten)]
    Team(TeamCommand),
    /// Predict each row of a file, as JSON Lines
    Predict(Predict),
    /// Show a tweet's prediction, expressions, senses and the words that drove it
    Explain(Explain),
    /// Show a word's neighbours, senses, labels and tweets
    Word(Word),
    /// Show how accurate the taggers of MWEs, senses and spellings are, or score them on files
    Taggers {
        /// In DiMSUM's columns, W-NUT 2015's .json, or Raganato's .data.xml with its .gold.key.txt
        files: Vec<PathBuf>,
        #[command(flatten)]
        choice: ModelChoice,
    },
    /// Score a model on a dataset
    Eval(Eval),
    /// Count the likely causes of errors, each with its error rate
    Causes(Finding),
    /// Find the words, expressions, senses and pairs of them where a model does worst
    Slices {
        #[command(flatten)]
        finding: Finding,
        /// Score the saved slices instead
        #[arg(long)]
        saved: bool,
    },
    /// Save, list or remove named queries
    Slice {
        #[command(subcommand)]
        command: Option<SliceCommand>,
    },
    /// Show what one model fixes and breaks of another's, and whether that is more than noise
    Compare(Compare),
    /// Show whether a model is right as often as it is sure
    Calibration(Finding),
    /// Test that negation flips a model's answer, that a name does not, and the like
    Behaviour(Behaviour),
    /// Show the n-grams that excite each of a CNN's filters most, and the class that it votes for
    Filters(Finding),
    /// Find duplicates, conflicting labels, and overlap between training and test sets
    Health(Health),
    /// Write all the findings as one HTML page, or as Markdown, LaTeX or CSV
    Report(Report),
    /// Train a model, from scratch or from another
    Train(Train),
    /// Add, export, list, rename or remove models
    #[command(subcommand)]
    Model(ModelCommand),
    /// List the built-in presets, or print all the settings of one
    Presets { preset: Option<String> },
    /// Learn, list or export embeddings
    Embed {
        #[command(subcommand)]
        command: Option<EmbedCommand>,
    },
    /// Add, list or remove lexicons, clusters, MWE lists, slang lists and vectors
    Resource {
        #[command(subcommand)]
        command: Option<ResourceCommand>,
    },
    /// Run the papers' experiments, and print their figures beside ours
    Reproduce(Reproduce),
    /// List the app's keys, with the names by which keys.toml changes them
    Keys,
    /// Print a script that completes misread's commands in a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

/// The options that say how to match a file of predictions to a dataset.
#[derive(Args)]
#[command(next_help_heading = "For a file of predictions")]
pub struct PredictionChoice {
    /// Go on with the tweets that match, if some ids are missing or surplus
    #[arg(long, requires = "dataset")]
    pub partial: bool,
    /// Match the rows to the tweets by their order, whatever they then score
    #[arg(long, requires = "dataset", conflicts_with_all = ["count_from", "id_column"])]
    pub in_order: bool,
    /// The file's ids are the numbers of the dataset's rows, counted from 0 or 1
    #[arg(long, value_name = "N", requires = "dataset", value_parser = clap::value_parser!(u8).range(0..=1))]
    pub count_from: Option<u8>,
    /// The predictions' column, by its heading or its number; none takes the highest score
    #[arg(long, value_name = "COLUMN", requires = "dataset")]
    pub label_column: Option<String>,
    /// The ids' column, or none
    #[arg(long, value_name = "COLUMN", requires = "dataset")]
    pub id_column: Option<String>,
    /// The tweets' column, or none
    #[arg(long, value_name = "COLUMN", requires = "dataset")]
    pub text_column: Option<String>,
    /// The first row names the columns
    #[arg(long, requires = "dataset")]
    pub header: bool,
    /// The first row is a prediction
    #[arg(long, requires = "dataset", conflicts_with = "header")]
    pub no_header: bool,
    /// A spreadsheet's sheet, by its name or its number
    #[arg(long, value_name = "SHEET", requires = "dataset")]
    pub sheet: Option<String>,
}
