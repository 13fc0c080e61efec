//! Writing the listed tweets, or a report on them, to a file.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::analysis::Order;
use crate::base::display::counted;
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::ops::export::{Export, ExportFormat};
use crate::ops::findings::ReportFormat;
use crate::tui::context::Context;
use crate::tui::dialogs::file_prompt::expand;
use crate::tui::dialogs::picker::{item, run};

pub fn pick_format(context: &mut Context) {
    let Some(selection) = context.selection() else {
        return context.tell("Open some tweets first.");
    };
    let title = format!("Export {} as", counted(selection.scope.count(), "tweet"));
    let info = &selection.eval.dataset.info;
    let has_file =
        selection.filter.is_empty() && !(info.originals.is_empty() && info.sources.is_empty());
    let formats = ExportFormat::value_variants()
        .iter()
        .filter(|&&format| has_file || format != ExportFormat::Original);
    let offer = |&format: &ExportFormat| {
        let value = format.to_possible_value()?;
        let selection = selection.clone();
        Some(item(
            value.get_name(),
            value.get_help()?.to_string(),
            run(move |context| ask_where_to_export(context, selection.clone(), format)),
        ))
    };
    context.offer(&title, formats.filter_map(offer).collect(), "");
}

fn ask_where_to_export(context: &mut Context, selection: Selection, format: ExportFormat) {
    let suggested = selection.suggested_path(format).display().to_string();
    context.ask(
        "Export to",
        "A path from the current folder. The file that you opened is kept as it is.",
        &suggested,
        move |context, typed| {
            let path = expand(typed);
            let selection = selection.clone();
            let ledger = context.runtime.writer.later_ledger();
            anyhow::ensure!(!typed.is_empty() && !path.exists(), "something has that name already");
            let work = move |progress: &Progress| {
                // An earlier task may have taken the name meanwhile.
                anyhow::ensure!(!path.exists(), "there is already a file {}", path.display());
                let selection = &Selection {
                    corrected: ledger()?.apply_to(&selection.eval.dataset.data).into(),
                    ..selection
                };
                let has_predictions =
                    format == ExportFormat::Semeval && selection.eval.can_predict();
                Export { selection, format, order: Order::default(), has_predictions }
                    .save(&path, false, progress)
            };
            context
                .runtime
                .tasks
                .queue("Exporting", work, |context, written| context.tell(format!("{written}.")));
            Ok(())
        },
    );
}

pub fn pick_report(context: &mut Context) {
    let offer = |format: ReportFormat| {
        let about = clap::ValueEnum::to_possible_value(&format)
            .and_then(|value| value.get_help().map(ToString::to_string));
        item(
            ["HTML", "Markdown", "LaTeX", "CSV"][format as usize],
            about.unwrap_or_default(),
            run(move |context| write_report(context, format)),
        )
    };
    context.offer("Write a report on the listed tweets", ReportFormat::ALL.map(offer).into(), "");
}

/// Writes a report into the current folder, under a name that nothing has yet.
fn write_report(context: &mut Context, format: ReportFormat) {
    let Some(selection) = context.selection() else {
        return;
    };
    let eval = selection.eval.clone();
    let rival =
        context.models_to_compare().into_iter().flatten().find(|name| *name != eval.model.name);
    let work = move |progress: &Progress| {
        let stem = format!("report-{}-{}", eval.dataset.info.name, eval.model.name);
        let path = |stem: &str| PathBuf::from(format!("{stem}{}", format.ending()));
        let path = path(&crate::workspace::free_name(&stem, |stem| path(stem).exists()));
        let rival = rival.filter(|rival| {
            selection
                .compare([rival, &eval.model.name], progress)
                .is_ok_and(|pair| pair.fair.count() > 0)
        });
        selection.report(rival.as_deref(), progress)?.write(format, &path, &eval.workspace)?;
        Ok(path)
    };
    context.tell("Writing the report…");
    context.runtime.tasks.queue("Writing the report", work, |context, path| {
        context.tell(format!("Wrote {} in the current folder.", path.display()))
    });
}
