//! Turns an error in opening tweets or predictions into a question that the user can answer.

use std::path::Path;

use super::columns::ColumnDialog;
use super::file_prompt::FilePrompt;
use super::picker::{Choice, Item, item, nothing, run};
use crate::base::display::some_of;
use crate::base::io::lines::NotUtf8;
use crate::corpus::{AmbiguousInput, LabelSet, Question, dataset_name};
use crate::ops::import::OtherQuestion;
use crate::ops::import::predictions::{Ambiguity, AnswerOptions};
use crate::tui::commands::import::{Opening, match_predictions};
use crate::tui::context::Context;
use crate::tui::context::requests::Request;
use crate::workspace::free_name;

/// Asks what would let the files be opened, or else shows the error.
pub fn ask_about_tweets(context: &mut Context, opening: Opening, error: &anyhow::Error) {
    match error.downcast_ref::<AmbiguousInput>() {
        Some(AmbiguousInput(Question::Columns(preview), why)) => {
            let why = why.split(" with --").next().unwrap_or_default();
            context.open_dialog(ColumnDialog::new(opening, preview.clone(), format!("It {why}.")));
        }
        Some(AmbiguousInput(Question::Codes(codes), _)) => {
            ask_for_meanings(context, opening, codes.clone())
        }
        Some(AmbiguousInput(Question::Sheet(names), _)) => {
            let offer = |name: &String| {
                item(name, "", opening.with(|options| options.reading.sheet = Some(name.clone())))
            };
            context.offer("The sheet that has the tweets", names.iter().map(offer).collect(), "");
        }
        Some(AmbiguousInput(Question::Texts, _)) => {
            let title = "That file has ids and labels. Open the one with the tweets";
            context.open_dialog(FilePrompt::new(title, move |context, path| {
                let reopen = opening.with(|options| options.texts = Some(path));
                reopen(context);
            }));
        }
        None if error.downcast_ref::<NotUtf8>().is_some()
            && opening.options.reading.encoding.is_none() =>
        {
            let encodings = [
                ("windows-1252", "Excel's CSV on Windows, in the West"),
                ("macintosh", "Excel's CSV on an old Mac"),
                ("utf-16", "Unicode text"),
                ("windows-1250", "Central Europe"),
                ("windows-1251", "Cyrillic"),
                ("shift_jis", "Japanese"),
                ("gb18030", "Chinese"),
            ];
            let offer = |(name, about): (&str, &str)| {
                item(
                    name,
                    about,
                    opening.with(|options| options.reading.encoding = Some(name.into())),
                )
            };
            context.offer(
                "This file is not UTF-8. It was saved as",
                encodings.map(offer).into(),
                "",
            );
        }
        None => match error.downcast_ref() {
            Some(question) => ask_about_question(context, &opening, question),
            None => context.fail(error),
        },
    }
}

fn ask_about_question(context: &mut Context, opening: &Opening, question: &OtherQuestion) {
    let OtherQuestion { dataset, old_column, new_column } = question;
    let stem = format!("{dataset}-{}", dataset_name(new_column.as_ref()));
    let name = free_name(&stem, |name| context.datasets.iter().any(|info| info.name == name));
    let items = [
        item(
            "something else",
            format!("open it as {name}"),
            opening.with(|options| options.name = Some(name.clone())),
        ),
        item(
            "the same",
            "keep the annotators' answers",
            opening.with(|options| options.update = true),
        ),
    ];
    context.offer(&format!("Beside “{old_column}”, “{new_column}” asks"), items.into(), "");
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
    if let Some(Ambiguity { title, cause, choices, .. }) = error.downcast_ref() {
        let mut items = vec![item("add nothing", "mend the file first", nothing())];
        for choice in choices {
            items.push(item(&choice.name, &choice.detail, again(path, choice.options.clone())));
        }
        context.offer(title, items, "");
        context.request(Request::ShowError(cause.clone()));
    } else if let Some(AmbiguousInput(Question::Sheet(names), _)) = error.downcast_ref() {
        let offer = |name: &String| {
            let mut options = options.clone();
            options.reading.sheet = Some(name.clone());
            item(name, "", again(path, options))
        };
        context.offer("The sheet that has the predictions", names.iter().map(offer).collect(), "");
    } else {
        context.fail(error);
    }
}

/// Makes a choice that reads the file again, with other options.
fn again(path: &Path, options: AnswerOptions) -> Choice {
    let path = path.to_owned();
    run(move |context| match_predictions(context, path, options))
}
