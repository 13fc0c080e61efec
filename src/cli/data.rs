//! `import`, `datasets`, `export` and `label`.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Context;
use super::arguments::{Export, ExportFormat, Import, LabelArguments};
use super::output::{tell, watched};
use crate::base::display::{counted, grouped};
use crate::base::storage;
use crate::corpus::LabelSet;
use crate::workspace::{DatasetInfo, ExportOptions, ImportOptions};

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
    let Export { selection, model, format: ExportFormat::Jsonl, output } = arguments;
    let workspace = &context.workspace;
    let dataset = context.dataset(&selection, model.as_deref())?;
    let options = ExportOptions {
        query: &selection.query,
        gold: selection.gold,
        model: model.as_deref(),
        map: &selection.map,
        device: &context.device,
    };
    let mut rows = 0;
    let mut write = |output: &mut dyn Write| {
        rows = watched(|progress| workspace.export(&dataset, &options, output, progress))?;
        Ok(())
    };
    let Some(path) = output.filter(|path| path != "-") else {
        return write(&mut context.output.stdout);
    };
    workspace.check_not_a_source(&path)?;
    storage::write_with(&path, write)?;
    tell(&format!(
        "Wrote {} of {} to {}",
        grouped(rows),
        counted(dataset.info.rows, "row"),
        path.display()
    ));
    Ok(())
}

pub fn label(context: &mut Context, arguments: LabelArguments) -> Result<()> {
    let LabelArguments { dataset, id, label } = arguments;
    let event = context.workspace.label(&context.workspace.dataset(&dataset)?, &id, &label)?;
    let label = event.label.unwrap_or_default();
    let saved = json!({ "id": id, "key": event.tweet, "label": label, "annotator": event.annotator, "event": event.id });
    context.output.either(&saved, &format!("Saved: {} labels {id} {label}", event.annotator))
}
