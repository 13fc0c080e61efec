//! Turns an error in opening tweets or predictions into a question that the user can answer.

use std::path::Path;

use super::columns::ColumnDialog;
use super::file_prompt::FilePrompt;
use super::picker::{Choice, Item, Picker, item, nothing, run};
use super::questions::{self, Answer};
use crate::base::display::some_of;
use crate::corpus::LabelSet;
use crate::error::{Remedy, remedy_of};
use crate::ops::import::predictions::AnswerOptions;
use crate::tui::commands::import::{Opening, match_predictions};
use crate::tui::context::Context;

/// Asks what would let the files be opened, or else shows the error.
pub fn ask_about_tweets(context: &mut Context, opening: Opening, error: &anyhow::Error) {
    let Some(remedy) = remedy_of(error) else { return context.fail(error) };
    match remedy {
        Remedy::ChooseColumn { role, preview: Some(preview), .. } => {
            let question = format!("It {}.", error.root_cause());
            context.open_dialog(ColumnDialog::new(opening, preview.clone(), *role, question));
        }
        Remedy::NameCodes(codes) => ask_for_meanings(context, opening, codes.clone()),
        Remedy::NameTexts => {
            let title = "That file has ids and labels. Open the one with the tweets";
            context.open_dialog(FilePrompt::new(title, move |context, path| {
                let reopen = opening.with(|options| options.texts = Some(path));
                reopen(context);
            }));
        }
        _ => {
            let Some(question) =
                questions::about_tweets(remedy, &opening.options, &context.datasets)
            else {
                return context.fail(error);
            };
            let offer = |Answer { name, detail, options }| {
                item(name, detail, opening.with(|own| *own = options))
            };
            let decline = question
                .is_consequential
                .then(|| item("open nothing", "mend the file first", nothing()));
            let items =
                decline.into_iter().chain(question.answers.into_iter().map(offer)).collect();
            context.open_dialog(Picker::new(question.title, items).because(format!("{error:#}.")));
        }
    }
}

fn ask_for_meanings(context: &mut Context, opening: Opening, codes: Vec<String>) {
    let meaning = {
        let opening = opening.clone();
        let codes = codes.clone();
        move |names: &[&str]| {
            opening.with(|options| {
                options.reading.codes =
                    codes.iter().cloned().zip(names.iter().map(|&name| name.into())).collect()
            })
        }
    };
    let usual: [&[&str]; 5] = [
        &["negative", "positive"],
        &["positive", "negative"],
        &["negative", "neutral", "positive"],
        &["neutral", "positive", "negative"],
        &["very negative", "negative", "neutral", "positive", "very positive"],
    ];
    let fitting = usual.into_iter().filter(|names| names.len() == codes.len());
    let mut items: Vec<Item> =
        fitting.map(|names| item(names.join(", "), "", meaning(names))).collect();
    let title = format!("The labels {} mean", some_of(&codes));
    let count = codes.len();
    let kept = LabelSet::new(&codes).ok();
    items.extend(kept.map(|labels| {
        item(
            "just themselves",
            "keep the numbers",
            opening.with(|options| options.labels = Some(labels)),
        )
    }));
    let own_title = title.clone();
    let ask = move |context: &mut Context| {
        context.ask(
            &own_title,
            "Give a name for each, in order, with commas between them.",
            "",
            move |context, typed| {
                let names: Vec<&str> = typed.split(',').map(str::trim).collect();
                anyhow::ensure!(names.len() == count, "give {count} names");
                let reopen = meaning(&names);
                reopen(context);
                Ok(())
            },
        )
    };
    items.push(item("something else…", "type their names", run(ask)));
    context.offer(&title, items, "");
}

/// Asks what would let the predictions be matched, or else shows the error.
pub fn ask_about_predictions(
    context: &mut Context,
    path: &Path,
    options: &AnswerOptions,
    error: &anyhow::Error,
) {
    let question =
        remedy_of(error).and_then(|remedy| questions::about_predictions(remedy, options));
    let Some(question) = question else { return context.fail(error) };
    let mut items = vec![item("add nothing", "mend the file first", nothing())];
    for Answer { name, detail, options } in question.answers {
        items.push(item(name, detail, again(path, options)));
    }
    context.open_dialog(Picker::new(question.title, items).because(format!("{error:#}.")));
}

/// Makes a choice that reads the file again, with other options.
fn again(path: &Path, options: AnswerOptions) -> Choice {
    let path = path.to_owned();
    run(move |context| match_predictions(context, path, options))
}
