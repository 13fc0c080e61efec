//! `import`, `datasets`, `export` and `label`.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Context;
use super::arguments::{Export, ExportFormat, Import, LabelArguments, Tag};
use super::output::{tell, watched};
use crate::analysis::Order;
use crate::base::display::{counted, grouped};
use crate::base::storage;
use crate::corpus::LabelSet;
use crate::model::STARTER;
use crate::workspace::{DatasetInfo, ImportOptions};

fn summary(info: &DatasetInfo) -> Vec<String> {
    vec![info.name.clone(), info.role.to_string(), counted(info.rows, "row"), info.label_summary()]
}

pub fn import(context: &mut Context, arguments: Import) -> Result<()> {
    let Import { paths, name, role, labels } = arguments;
    let labels = (!labels.is_empty()).then(|| LabelSet::new(&labels)).transpose()?;
    let options = ImportOptions { name, role, labels, encoding: context.common.encoding };
    let imports = watched(|progress| context.workspace.import(&paths, &options, progress))?;
    for import in &imports {
        if import.unavailable > 0 {
            tell(&format!(
                "{}: left out {} marked Not Available",
                import.info.name,
                counted(import.unavailable, "row")
            ));
        }
    }
    context.output.list(&imports, "<<><<", |import| {
        [summary(&import.info), vec![import.status.note().into()]].concat()
    })
}

pub fn list(context: &mut Context) -> Result<()> {
    let datasets = context.workspace.datasets()?;
    if datasets.is_empty() {
        tell("There are no datasets yet. Add some with `misread import FILE`.");
    }
    context.output.list(&datasets, "<<><", summary)
}

pub fn export(context: &mut Context, arguments: Export) -> Result<()> {
    let Export { selection, model, format: ExportFormat::Jsonl, sort, reverse, output } = arguments;
    let study = context.study(&selection, model.as_deref().unwrap_or(STARTER))?;
    let order = Order { column: sort.to_lowercase(), is_reversed: reverse };
    let write = |output: &mut dyn Write| {
        watched(|progress| {
            model.as_ref().map(|_| study.subject.obtain_outcome(progress)).transpose()?;
            study.export(&order, output, progress)
        })
    };
    let Some(path) = output.filter(|path| path != "-") else {
        return write(&mut context.output.stdout);
    };
    context.workspace.check_not_a_source(&path)?;
    storage::write_with(&path, write)?;
    let rows = counted(study.subject.dataset.info.rows, "row");
    tell(&format!("Wrote {} of {rows} to {}", grouped(study.scope.count()), path.display()));
    Ok(())
}

pub fn tag(context: &mut Context, arguments: Tag) -> Result<()> {
    let Tag { dataset, id, tag, off, clear } = arguments;
    let state = (!clear).then_some(!off);
    let event = context.workspace.tag(&context.workspace.dataset(&dataset)?, &id, &tag, state)?;
    let saved = json!({ "id": id, "key": event.tweet, "tag": event.tag, "on": state, "annotator": event.annotator, "event": event.id });
    let (tag, state) = (event.tag.unwrap_or_default(), event.label.unwrap_or("cleared".into()));
    context.output.either(&saved, &format!("Saved: {tag} is {state} for {id}"))
}

pub fn label(context: &mut Context, arguments: LabelArguments) -> Result<()> {
    let LabelArguments { dataset, id, label } = arguments;
    let event = context.workspace.label(&context.workspace.dataset(&dataset)?, &id, &label)?;
    let label = event.label.unwrap_or_default();
    let saved = json!({ "id": id, "key": event.tweet, "label": label, "annotator": event.annotator, "event": event.id });
    context.output.either(&saved, &format!("Saved: {} labels {id} {label}", event.annotator))
}
