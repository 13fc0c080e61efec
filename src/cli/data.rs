//! `import`, `datasets` and `export`.

use std::io::Write;

use anyhow::Result;

use super::Context;
use super::arguments::{Export, ExportFormat, Import};
use super::output::{tell, watched};
use crate::analysis::Order;
use crate::annotation::Merged;
use crate::base::display::{counted, grouped};
use crate::base::storage;
use crate::corpus::LabelSet;
use crate::model::STARTER;
use crate::workspace::{Added, DatasetInfo, ImportOptions};

fn summary(info: &DatasetInfo) -> Vec<String> {
    vec![info.name.clone(), info.role.to_string(), counted(info.rows, "row"), info.label_summary()]
}

pub fn import(context: &mut Context, arguments: Import) -> Result<()> {
    let Import { paths, name, role, labels, update } = arguments;
    let labels = (!labels.is_empty()).then(|| LabelSet::new(&labels)).transpose()?;
    let options = ImportOptions { name, role, labels, update, encoding: context.common.encoding };
    let Added { imports, model, merged, annotator } =
        watched(|progress| context.workspace.add(&paths, &options, progress))?;
    model.inspect(|name| tell(&format!("Added the model {name}.")));
    annotator.inspect(|name| tell(&format!("This is {name}'s work; `misread` opens it.")));
    if !merged.is_empty() {
        tell(&Merged::summary(&merged));
    }
    for import in &imports {
        for sentence in import.revision.iter().flat_map(|revision| revision.sentences()) {
            tell(&format!("{}: {sentence}", import.info.name));
        }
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
