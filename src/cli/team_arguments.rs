//! The grammar of the commands that annotate. The comments here are their help.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::analysis_arguments::{DatasetArgs, LayoutChoice};
use super::arguments::ModelChoice;
use crate::analysis::Gold;
use crate::workspace::Queue;

#[derive(Subcommand)]
pub enum TeamCommand {
    /// Correct or confirm one tweet's label
    Label(Labelling),
    /// Give one label to every tweet that a query selects, as one step
    Relabel {
        #[command(flatten)]
        dataset_args: DatasetArgs,
        #[arg(allow_negative_numbers = true)]
        label: String,
        #[command(flatten)]
        choice: ModelChoice,
        /// Do it. Without this, it only shows what would change
        #[arg(long)]
        yes: bool,
    },
    /// Confirm, reject or add a cause or a tag of your own on one tweet
    Tag {
        #[command(flatten)]
        tweet: Tweet,
        /// A cause such as sarcasm, flagged, or any name of your own
        tag: String,
        /// Say that it does not apply, though it may have been detected
        #[arg(long)]
        off: bool,
        /// Take back what you said of it
        #[arg(long, conflicts_with = "off")]
        clear: bool,
    },
    /// Write a note on one tweet. An empty one takes yours back
    Note {
        #[command(flatten)]
        tweet: Tweet,
        #[arg(allow_hyphen_values = true)]
        note: String,
    },
    /// Correct an expression, a sense or a spelling, in one tweet or everywhere
    Fix(Fix),
    /// Undo your last step
    Undo,
    /// Redo the step that you last undid
    Redo,
    /// Show all that has been said of one tweet
    History(Tweet),
    /// Rank every row by how doubtful its label is
    Suspects {
        dataset: String,
        /// List only the tweets that match
        #[arg(
            long,
            value_name = "Q",
            default_value = "",
            hide_default_value = true,
            allow_hyphen_values = true
        )]
        query: String,
        /// The labels to doubt
        #[arg(long, value_enum, default_value = "corrected")]
        gold: Gold,
        /// Also consult these models, which you know never saw these labels
        #[arg(long, value_name = "M", value_delimiter = ',')]
        model: Vec<String>,
    },
    /// Show the annotators' guidelines, or take them from a Markdown file
    Guidelines {
        file: Option<PathBuf>,
        /// For this dataset alone
        #[arg(long, value_name = "D")]
        dataset: Option<String>,
    },
    /// Share tweets out among annotators
    Assign(Assign),
    /// Write your annotations as one file, to send to whoever merges them
    Send {
        /// [default: NAME-journal.jsonl]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Everyone's, and not only yours
        #[arg(long)]
        all: bool,
        /// Hand in your blind work although some of its tweets are left
        #[arg(long)]
        finished: bool,
    },
    /// Take in colleagues' annotations, in any order and as often as you like
    Merge {
        /// Files that `send` wrote, or other workspaces
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Show how far annotators agree: Cohen's and Fleiss's kappa, and Krippendorff's alpha
    Agreement {
        #[command(flatten)]
        dataset_args: DatasetArgs,
        /// Take your own labels, in their order, for a scale
        #[arg(long)]
        ordered: bool,
        #[command(flatten)]
        layout: LayoutChoice,
    },
    /// Show each annotator's progress, and how often they differ from the imported labels
    Team {
        #[command(flatten)]
        dataset_args: DatasetArgs,
        #[command(flatten)]
        layout: LayoutChoice,
    },
    /// Settle a disagreement on one tweet
    Settle(Labelling),
    /// Write the whole workspace as one file
    Backup { file: PathBuf },
    /// Add what a backup has and the workspace lacks. Only damaged files are replaced
    Restore { file: PathBuf },
}

#[derive(Args)]
pub struct Tweet {
    pub dataset: String,
    /// The tweet's id, or its key where the id names several rows
    pub id: String,
}

#[derive(Args)]
pub struct Labelling {
    #[command(flatten)]
    pub tweet: Tweet,
    #[arg(allow_negative_numbers = true)]
    pub label: String,
}

#[derive(Args)]
pub struct Fix {
    #[command(flatten)]
    pub tweet: Tweet,
    #[command(flatten)]
    pub request: CorrectionArgs,
    /// In every tweet that has these words
    #[arg(long)]
    pub everywhere: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct CorrectionArgs {
    /// These words, which may have others between them, are one expression
    #[arg(long, value_name = "WORDS")]
    pub mwe: Option<String>,
    /// These words are no expression
    #[arg(long, value_name = "WORDS")]
    pub no_mwe: Option<String>,
    /// A word has this WordNet sense key
    #[arg(long, value_name = "WORD=KEY")]
    pub sense: Option<String>,
    /// A word has this standard spelling
    #[arg(long, value_name = "WORD=SPELLING")]
    pub spelling: Option<String>,
}

#[derive(Args)]
pub struct Assign {
    #[command(flatten)]
    pub dataset_args: DatasetArgs,
    /// The annotators' names
    #[arg(long, required = true, value_name = "A,B", value_delimiter = ',')]
    pub to: Vec<String>,
    /// The share, or the number, of tweets that everyone gets
    #[arg(long, value_name = "N", default_value = "10%")]
    pub overlap: String,
    /// The order in which tweets are taken
    #[arg(long, value_enum, default_value_t)]
    pub queue: Queue,
    /// Take only so many from the queue
    #[arg(long, value_name = "N")]
    pub size: Option<usize>,
    /// Let them see the gold, the predictions and each other's labels
    #[arg(long)]
    pub sighted: bool,
    /// Show them those for each tweet once they have labelled it blind
    #[arg(long, conflicts_with = "sighted")]
    pub feedback: bool,
    /// Also write a work package for each into this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub choice: ModelChoice,
}
