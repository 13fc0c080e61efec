//! The command line's grammar. The comments here are its help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use encoding_rs::Encoding;

use super::analysis_arguments::{
    Behaviour, Compare, DatasetArgs, Explain, Finding, Health, Report, SliceCommand, Word,
};
use super::data_arguments::{ColumnChoice, DataCommand};
use super::looks::Looks;
use super::team_arguments::TeamCommand;
use crate::corpus::encoding;
use crate::embedding::{Method, VectorFormat};
use crate::lexicon::ResourceKind;
use crate::model::{DeviceKind, STARTER};
use crate::workspace::TrainRequest;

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

#[derive(Args)]
pub struct ModelChoice {
    /// A model's name, or a model file
    #[arg(long, value_name = "M", default_value = STARTER)]
    pub model: String,
}

#[derive(Args)]
pub struct Predict {
    /// Any file that import reads; - is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub choice: ModelChoice,
    #[command(flatten)]
    pub columns: ColumnChoice,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    #[command(flatten)]
    pub choice: ModelChoice,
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

#[derive(Args)]
pub struct Splits {
    /// The datasets to learn from [default: every training set]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub train: Vec<String>,
    /// The datasets to judge by [default: every development set, else a seeded tenth]
    #[arg(long, value_name = "C", value_delimiter = ',')]
    pub dev: Vec<String>,
}

#[derive(Args)]
pub struct Reproduce {
    /// One seed only
    #[arg(long, conflicts_with = "seeds")]
    pub quick: bool,
    /// How many times to train each system
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=100))]
    pub seeds: u64,
    #[command(flatten)]
    pub splits: Splits,
    /// The distant datasets to learn from [default: all of them]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub distant: Vec<String>,
    /// Change a setting in every preset
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Subcommand)]
pub enum EmbedCommand {
    /// Learn embeddings from the distant datasets. Training reuses them
    Learn {
        #[arg(
            required = true,
            value_enum,
            value_name = "METHOD",
            value_delimiter = ',',
            ignore_case = true
        )]
        methods: Vec<Method>,
        #[command(flatten)]
        settings: Settings,
        /// The same seed and data give the same embeddings [default: the preset's]
        #[arg(long, value_name = "N")]
        seed: Option<u32>,
    },
    /// List the embeddings that have been learned
    List,
    /// Write embeddings in word2vec's format, which gensim reads
    Export {
        name: String,
        file: PathBuf,
        /// [default: binary for a .bin file, else text]
        #[arg(long, value_name = "F", value_enum)]
        format: Option<VectorFormat>,
    },
}

#[derive(Subcommand)]
pub enum ResourceCommand {
    /// Add files, or all that a folder holds. Models trained from then on use them
    Add {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// What the files are [default: as their rows show]
        #[arg(long, value_enum)]
        kind: Option<ResourceKind>,
    },
    /// List the resources
    List,
    /// Stop using one in new models
    Remove { name: String },
}

#[derive(Args)]
pub struct Train {
    /// The new model's name
    #[arg(long, value_name = "M")]
    pub name: String,
    #[command(flatten)]
    pub settings: Settings,
    /// Continue from this model instead of starting from scratch
    #[arg(long, value_name = "M")]
    pub from: Option<String>,
    /// Learn this model's probabilities for the training and distant tweets
    #[arg(long, value_name = "M")]
    pub teacher: Option<String>,
    /// More datasets for the teacher to label
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "teacher")]
    pub unlabelled: Vec<String>,
    #[command(flatten)]
    pub splits: Splits,
    /// The added vectors for the word2vec and wne channels [default: the newest]
    #[arg(long, value_name = "NAME")]
    pub vectors: Option<String>,
    /// Passes over the training tweets [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub epochs: Option<u16>,
    /// The same seed and data give the same model
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Also learn from annotated test tweets, and from test sets named in --train
    #[arg(long)]
    pub learn_from_test: bool,
    /// Get a transformer preset's encoder from Hugging Face, if it is not on this computer
    #[arg(long)]
    pub download: bool,
}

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

#[derive(Subcommand)]
pub enum ModelCommand {
    /// Add a model file, a Hugging Face classifier, or a file of any model's predictions
    Add {
        /// A file, a Hugging Face folder, or an id such as OWNER/NAME to download
        source: PathBuf,
        /// [default: the file's name]
        #[arg(long, value_name = "M")]
        name: Option<String>,
        /// The dataset that the predictions are for
        #[arg(long, value_name = "D")]
        dataset: Option<String>,
        /// The labels that the predictions choose among [default: the dataset's]
        #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "dataset")]
        labels: Vec<String>,
        /// Count a label in the file as one of the dataset's, or rename a classifier's
        #[arg(long, value_name = "FROM=TO", value_delimiter = ',', allow_hyphen_values = true)]
        map: Vec<String>,
        #[command(flatten)]
        predictions: Box<PredictionChoice>,
    },
    /// Write a model as one file
    Export { model: String, file: PathBuf },
    /// Give a model another name
    Rename { model: String, name: String },
    /// Delete a model
    Remove { model: String },
    /// List the models
    List,
}
