//! `resource` and `embed`.

use anyhow::Result;
use serde_json::json;

use super::Context;
use super::arguments::{EmbedCommand, ResourceCommand};
use super::output::{tell, watched};
use crate::workspace::{EmbeddingInfo, ResourceInfo};

fn summary(info: &ResourceInfo) -> Vec<String> {
    vec![info.name.clone(), info.kind.to_string(), info.size()]
}

pub fn manage(context: &mut Context, command: Option<ResourceCommand>) -> Result<()> {
    let Context { workspace, output, common, .. } = context;
    match command.unwrap_or(ResourceCommand::List) {
        ResourceCommand::Add { paths, kind } => {
            let outcome = watched(|progress| {
                workspace.add_resources(&paths, kind, common.encoding, progress)
            })?;
            outcome.passed_over.iter().for_each(|why| tell(&format!("Passed over: {why}")));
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
            watched(|progress| workspace.embed(&methods, &request, &ledger, progress))?
        }
        EmbedCommand::List => workspace.embeddings()?,
        EmbedCommand::Export { name, file, format } => {
            workspace.export_embeddings(&name, &file, format)?;
            return output.wrote(&name, &file);
        }
    };
    if shown.is_empty() {
        tell("There are no embeddings yet. Learn some with `misread embed learn ssmwe`.");
    }
    output.list(&shown, "<<", |info: &EmbeddingInfo| vec![info.name.clone(), info.summary()])
}
