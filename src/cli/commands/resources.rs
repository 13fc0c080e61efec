//! `resource` and `embed`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use crate::cli::Context;
use crate::cli::advice::advice;
use crate::cli::output::{tell, watched};
use crate::cli::shared_arguments::Settings;
use crate::embedding::{Method, VectorFormat};
use crate::lexicon::ResourceKind;
use crate::ops;
use crate::workspace::{EmbeddingInfo, ResourceInfo};

/// The subcommands of `embed`.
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

/// The subcommands of `resource`.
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

fn summary(info: &ResourceInfo) -> Vec<String> {
    vec![info.name.clone(), info.kind.to_string(), info.size()]
}

pub fn manage(context: &mut Context, command: Option<ResourceCommand>) -> Result<()> {
    let Context { workspace, output, common, .. } = context;
    match command.unwrap_or(ResourceCommand::List) {
        ResourceCommand::Add { paths, kind } => {
            let outcome = watched(|progress| {
                ops::import::add_resources(workspace, &paths, kind, common.encoding, progress)
            })?;
            outcome
                .passed_over
                .iter()
                .for_each(|why| tell(&format!("Passed over: {}", why.worded(advice))));
            for added in &outcome.added {
                added.notes.iter().for_each(|note| tell(&format!("{}: {note}", added.info.name)));
            }
            output.list(&outcome.added, "<<><", |added| {
                [summary(&added.info), vec![added.status.note().into()]].concat()
            })
        }
        ResourceCommand::List => {
            let resources = workspace.resources()?;
            if resources.is_empty() {
                tell("There are no resources yet. Add some with `misread resource add PATH`.");
            }
            output.list(&resources, "<<>", summary)
        }
        ResourceCommand::Remove { name } => {
            workspace.remove_resource(&name)?;
            output.either(&json!({ "name": name }), &format!("Removed {name}"))
        }
    }
}

pub fn embed(context: &mut Context, command: Option<EmbedCommand>) -> Result<()> {
    let Context { workspace, output, .. } = context;
    let shown = match command.unwrap_or(EmbedCommand::List) {
        EmbedCommand::Learn { methods, settings, seed } => {
            let mut request = settings.request();
            request.changes.extend(seed.map(|seed| format!("embeddings.seed={seed}")));
            let ledger = workspace.ledger()?;
            watched(|progress| {
                ops::training::embed(workspace, &methods, &request, &ledger, progress)
            })?
        }
        EmbedCommand::List => workspace.embeddings()?,
        EmbedCommand::Export { name, file, format } => {
            ops::training::export_embeddings(workspace, &name, &file, format)?;
            return output.wrote(&name, &file);
        }
    };
    if shown.is_empty() {
        tell("There are no embeddings yet. Learn some with `misread embed learn ssmwe`.");
    }
    output.list(&shown, "<<", |info: &EmbeddingInfo| vec![info.name.clone(), info.summary()])
}
