//! The commands that a team runs on: finding work, sharing it out, and bringing it together.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::json;

use super::annotate::{self, Fix, Labelling, Tweet};
use crate::analysis::Gold;
use crate::analysis::query::QueryContext;
use crate::analysis::queues::Queue;
use crate::annotation::Action;
use crate::base::display::{counted, grouped};
use crate::cli::Context;
use crate::cli::advice::advice;
use crate::cli::output::{tell, watched};
use crate::cli::shared_arguments::{DatasetArgs, Filter, Layout, LayoutChoice, ModelChoice};
use crate::corpus::TweetKey;
use crate::model::STARTER;
use crate::ops;
use crate::ops::team::{AssignRequest, Merge, SendOptions};
use crate::report::{Cell, ReportTable};

/// The commands that annotate tweets and share the work out.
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

/// The arguments of `assign`.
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

pub fn run(context: &mut Context, command: TeamCommand) -> Result<()> {
    use TeamCommand::{Fix, Label, Note, Redo, Relabel, Tag, Undo};
    let is_personal = matches!(
        command,
        Label(_)
            | Relabel { yes: true, .. }
            | Tag { .. }
            | Note { .. }
            | Fix(_)
            | Undo
            | Redo
            | TeamCommand::Send { all: false, .. }
    );
    if is_personal {
        context.workspace.check_name_is_known()?;
    }
    match command {
        TeamCommand::Label(labelling) => annotate::label(context, labelling),
        TeamCommand::Settle(labelling) => annotate::settle(context, labelling),
        TeamCommand::Relabel { dataset_args, label, choice, yes } => {
            annotate::relabel(context, (&dataset_args, &choice.model), &label, yes)
        }
        TeamCommand::Tag { tweet, tag, off, clear } => {
            annotate::tag(context, tweet, &tag, (!clear).then_some(!off))
        }
        TeamCommand::Note { tweet, note } => annotate::note(context, tweet, &note),
        TeamCommand::Fix(fix) => annotate::fix(context, fix),
        TeamCommand::Undo => annotate::retrace(context, Action::Undo),
        TeamCommand::Redo => annotate::retrace(context, Action::Redo),
        TeamCommand::History(tweet) => {
            let dataset = context.workspace.dataset(&tweet.dataset)?;
            // A history comes from the journals, and reading the ledger restores what they have lost.
            context.workspace.ledger()?;
            ops::review::check_nothing_is_hidden(&context.workspace, &dataset, false)?;
            let table =
                ops::review::history(&context.workspace, &dataset, dataset.data.find(&tweet.id)?)?;
            context.output.table(&table, Layout::Text)
        }
        TeamCommand::Suspects { dataset, query, gold, model } => {
            let filter = Filter { query, gold, map: Vec::new(), own_labels: false };
            suspects(context, &DatasetArgs { dataset, filter }, &model)
        }
        TeamCommand::Guidelines { file, dataset } => guidelines(context, file, dataset),
        TeamCommand::Assign(arguments) => assign(context, arguments),
        TeamCommand::Send { output, all, finished } => {
            let options = SendOptions { path: output, is_for_everyone: all, is_finished: finished };
            let sent = watched(|progress| ops::team::send(&context.workspace, &options, progress))?;
            sent.note().inspect(|note| tell(note));
            let said =
                format!("Wrote {} to {}", counted(sent.events, "event"), sent.path.display());
            context.output.either(&json!({ "file": sent.path, "events": sent.events }), &said)
        }
        TeamCommand::Merge { paths } => merge(context, &paths),
        TeamCommand::Agreement { dataset_args, ordered, layout } => {
            let table = context.selection_of_labels(&dataset_args)?.agreement(ordered);
            context.output.table(&table, layout.format)?;
            if layout.format != Layout::Text || context.output.wants_json {
                return Ok(());
            }
            agreement_footnotes(&table).iter().try_for_each(|line| context.output.line(line))
        }
        TeamCommand::Team { dataset_args, layout } => {
            let table = context.selection_of_counts(&dataset_args, STARTER)?.team()?;
            context.output.table(&table, layout.format)
        }
        TeamCommand::Backup { file } => {
            let backup = watched(|progress| context.workspace.back_up(&file, progress))?;
            backup.check(&file)?;
            let files = backup.files;
            let wrote = format!("Wrote {} to {}", counted(files, "file"), file.display());
            context.output.either(
                &serde_json::json!({ "file": file.display().to_string(), "files": files }),
                &wrote,
            )
        }
        TeamCommand::Restore { file } => {
            let restored = watched(|progress| context.workspace.restore(&file, progress))?;
            context.output.either(&restored, &restored.summary())
        }
    }
}

#[derive(Serialize)]
struct Suspect<'a> {
    id: &'a str,
    score: f32,
    suggested: &'a str,
    label: Option<&'a str>,
    key: TweetKey,
    text: &'a str,
}

fn suspects(context: &mut Context, dataset_args: &DatasetArgs, vouched: &[String]) -> Result<()> {
    let selection = context.selection(dataset_args, STARTER)?;
    let opinion = watched(|progress| selection.out_of_fold_predictions(vouched, progress))?;
    let (data, gold, mut rows) =
        (selection.dataset(), selection.gold(), Vec::from_iter(selection.scope.iter()));
    selection.sort_by_doubt(&mut rows, &opinion);
    let suspect = |&row: &usize| Suspect {
        id: data.id(row),
        score: opinion.doubt(row, gold[row]),
        suggested: data.labels().name(opinion.labels()[row]),
        label: gold[row].map(|label| data.labels().name(label)),
        key: data.key(row),
        text: data.text(row),
    };
    let suspects: Vec<Suspect> = rows.iter().map(suspect).collect();
    context.output.list(
        &suspects,
        "<><<",
        |Suspect { id, score, suggested, label, text, .. }| {
            vec![
                id.to_string(),
                format!("{score:.3}"),
                format!("{} → {suggested}", label.unwrap_or("–")),
                text.to_string(),
            ]
        },
    )
}

fn guidelines(context: &mut Context, file: Option<PathBuf>, dataset: Option<String>) -> Result<()> {
    let Context { workspace, output, common, .. } = context;
    let dataset =
        dataset.map(|name| workspace.dataset_info(&name)).transpose()?.map(|info| info.name);
    if let Some(file) = file {
        return output.wrote(
            "the guidelines",
            &workspace.set_guidelines(dataset.as_deref(), &file, common.encoding)?,
        );
    }
    let text = workspace.guidelines(dataset.as_deref())?;
    let text =
        text.context("there are no guidelines yet; add some with `misread guidelines FILE.md`")?;
    match output.wants_json {
        true => output.json(&json!({ "guidelines": text })),
        false => text.lines().try_for_each(|line| output.line(line)),
    }
}

fn assign(context: &mut Context, arguments: Assign) -> Result<()> {
    let Assign { dataset_args, to, overlap, queue, size, sighted, feedback, output, choice } =
        arguments;
    let selection = context.selection_of_counts(&dataset_args, &choice.model)?;
    let request = AssignRequest { annotators: to, queue, size, overlap, blind: !sighted, feedback };
    let assignment = watched(|progress| selection.assign(&request, progress))?;
    let write = |folder: &PathBuf| {
        ops::team::write_packages(&context.workspace, &assignment, &selection.eval.dataset, folder)
    };
    let files = output.as_ref().map(write).transpose()?.unwrap_or_default();
    for (place, (annotator, tweets)) in assignment.work.iter().enumerate() {
        let file = files.get(place);
        let way = file.map_or(format!("misread --annotator {annotator}"), |file| {
            format!("misread {}", file.display())
        });
        let share = json!({ "annotator": annotator, "tweets": tweets.len(), "blind": assignment.blind, "file": file });
        context.output.either(
            &share,
            &format!("{annotator} has {}, and starts with: {way}", counted(tweets.len(), "tweet")),
        )?;
    }
    Ok(())
}

/// Says what needs looking into after a merge.
pub fn tell_notes(merge: &Merge) {
    for note in merge
        .notes
        .iter()
        .cloned()
        .chain(merge.unplaced.iter().map(|some| some.problem().worded(advice)))
    {
        tell(&note);
    }
}

fn merge(context: &mut Context, paths: &[PathBuf]) -> Result<()> {
    let merge = ops::team::merge(&context.workspace, paths)?;
    tell_notes(&merge);
    context.output.list(&merge.annotators, "<>>", |merged| {
        vec![
            merged.annotator.clone(),
            counted(merged.new, "new event"),
            format!("{} already here", grouped(merged.known)),
        ]
    })
}

/// What is said of the overall measures and of any undefined one. Rows that share a note share a line.
fn agreement_footnotes(table: &ReportTable) -> Vec<String> {
    const OVERALL_MEASURES: usize = 3;
    let mut notes: Vec<(Vec<&str>, &str)> = Vec::new();
    for (place, row) in table.rows.iter().enumerate() {
        let is_undefined = matches!(&row.cells[1], Cell::Number(_, value) if value.is_null());
        if row.remark.is_empty() || place >= OVERALL_MEASURES && !is_undefined {
            continue;
        }
        match notes.iter_mut().find(|(_, note)| *note == row.remark) {
            Some((names, _)) => names.push(row.cells[0].shown()),
            None => notes.push((vec![row.cells[0].shown()], &row.remark)),
        }
    }
    let line = |(names, note): (Vec<&str>, &str)| match names.len() {
        ..=OVERALL_MEASURES => format!("{}. {note}", names.join("; ")),
        count => format!("{}; and {} more. {note}", names[0], grouped(count - 1)),
    };
    notes.into_iter().map(line).collect()
}
