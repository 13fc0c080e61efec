//! Turns the remedy for a file that could not be read into a question. Each answer is the options to
//! read the file again with.

use crate::base::display::some_of;
use crate::corpus::{LabelSet, NO_COLUMN, ReadOptions, Role, dataset_name, numbered_column};
use crate::error::{Matching, PredictionSource, Remedy};
use crate::ops::import::ImportOptions;
use crate::ops::import::predictions::AnswerOptions;
use crate::workspace::{DatasetInfo, free_name};

/// The encodings that are offered for a file that is not UTF-8, and where each is usual.
const ENCODINGS: [(&str, &str); 7] = [
    ("windows-1252", "Excel's CSV on Windows, in the West"),
    ("macintosh", "Excel's CSV on an old Mac"),
    ("utf-16", "Unicode text"),
    ("windows-1250", "Central Europe"),
    ("windows-1251", "Cyrillic"),
    ("shift_jis", "Japanese"),
    ("gb18030", "Chinese"),
];

/// A question about a file. `O` is the type of the options that it is read with.
pub struct Question<O> {
    pub title: String,
    pub answers: Vec<Answer<O>>,
    /// Whether a careless answer would change labels or scores, so that none may be the default.
    pub is_consequential: bool,
    /// The options of the attempt that failed, which each answer changes.
    tried: O,
}

/// One answer to a [`Question`].
pub struct Answer<O> {
    pub name: String,
    pub detail: String,
    pub options: O,
}

impl<O: Clone> Question<O> {
    fn new(title: impl Into<String>, tried: &O) -> Self {
        Self {
            title: title.into(),
            answers: Vec::new(),
            is_consequential: false,
            tried: tried.clone(),
        }
    }

    fn offer(
        &mut self,
        name: impl Into<String>,
        detail: impl Into<String>,
        change: impl FnOnce(&mut O),
    ) {
        let mut options = self.tried.clone();
        change(&mut options);
        self.answers.push(Answer { name: name.into(), detail: detail.into(), options });
    }
}

/// The questions that any file may raise. `reading` finds the options that the answers change.
fn about_any_file<O: Clone>(
    remedy: &Remedy,
    tried: &O,
    reading: fn(&mut O) -> &mut ReadOptions,
    contents: &str,
) -> Option<Question<O>> {
    let mut question = Question::new("", tried);
    match remedy {
        Remedy::ChooseSheet(names) => {
            question.title = format!("The sheet that has the {contents}");
            for name in names {
                question.offer(name, "", |own| reading(own).sheet = Some(name.clone()));
            }
        }
        Remedy::NameEncoding if reading(&mut question.tried).encoding.is_none() => {
            question.title = "This file is not UTF-8. It was saved as".into();
            for (name, detail) in ENCODINGS {
                question.offer(name, detail, |own| reading(own).encoding = Some(name.into()));
            }
        }
        &Remedy::SetHeader(is_header) => {
            question.title = "The file's first line".into();
            let name = if is_header { "is a header" } else { "is no header" };
            question.offer(name, "", |own| reading(own).header = Some(is_header));
        }
        _ => return None,
    }
    Some(question)
}

/// `datasets` are those of the workspace, whose names are taken.
pub fn about_tweets(
    remedy: &Remedy,
    tried: &ImportOptions,
    datasets: &[DatasetInfo],
) -> Option<Question<ImportOptions>> {
    let free = |stem: &str| free_name(stem, |name| datasets.iter().any(|info| info.name == name));
    let mut question = Question::new("", tried);
    match remedy {
        Remedy::MapOrAddLabel { label, labels } | Remedy::MapOrKeepLabel { label, labels } => {
            question.title = format!("“{label}” counts as");
            question.is_consequential = true;
            question.tried.keeps_meanings |=
                tried.labels.is_none() && tried.reading.codes.is_empty();
            let map = |own: &mut ImportOptions, to: &str| {
                own.reading.codes.push((label.clone(), to.into()))
            };
            for name in labels {
                question.offer(name, "", |own| map(own, name));
            }
            if matches!(remedy, Remedy::MapOrAddLabel { .. }) {
                question.offer("no label", "its tweets stay unlabelled", |own| map(own, ""));
            }
            if let Ok(more) = LabelSet::new(&[&labels[..], std::slice::from_ref(label)].concat()) {
                question.offer("itself", "a new label", |own| own.labels = Some(more));
            }
        }
        Remedy::ConfirmQuestion { dataset, old_column, new_column } => {
            question.title = format!("Beside “{old_column}”, “{new_column}” asks");
            let name = free(&format!("{dataset}-{}", dataset_name(new_column.as_ref())));
            question
                .offer("something else", format!("open it as {name}"), |own| own.name = Some(name));
            question.offer("the same", "keep the annotators' answers", |own| own.update = true);
        }
        Remedy::RenameOrUpdate { dataset } => {
            question.title = format!("Beside {dataset}, these files are");
            let name = free(dataset);
            question.offer("another dataset", format!("open them as {name}"), |own| {
                own.name = Some(name)
            });
            question.offer("a newer copy", "replace its tweets", |own| own.update = true);
        }
        Remedy::ChooseRole => {
            question.title = "These files together are".into();
            for role in [Role::Test, Role::Train] {
                question.offer(format!("a {role} set"), "", |own| own.role = Some(role));
            }
        }
        _ => return about_any_file(remedy, tried, |own| &mut own.reading, "tweets"),
    }
    Some(question)
}

pub fn about_predictions(
    remedy: &Remedy,
    tried: &AnswerOptions,
) -> Option<Question<AnswerOptions>> {
    let mut question = Question::new("", tried);
    match remedy {
        Remedy::MapPredictions { label, labels } => {
            question.title = format!("The file's “{label}” counts as");
            for name in labels {
                question.offer(name, "", |own| own.map.push(format!("{label}={name}")));
            }
        }
        Remedy::NumberPredictions { likely, first, labels } => {
            question.title = "What the file's numbers mean".into();
            for pairs in likely {
                question.offer(some_of(pairs), "", |own| own.map = pairs.clone());
            }
            for name in labels {
                let pair = format!("{first}={name}");
                question.offer(format!("{pair}, …"), "then say what the others mean", |own| {
                    own.map = vec![pair]
                });
            }
        }
        Remedy::ChoosePredictions(sources) => {
            question.title = "The column that has the predictions".into();
            sources.iter().for_each(|source| offer_source(&mut question, source));
        }
        Remedy::AllowPartial => {
            question.title = "Some rows do not match".into();
            question
                .offer("go on", "study only the tweets that match", |own| own.is_partial = true);
        }
        Remedy::ChooseMatching(ways) => {
            question.title = "How to match the rows to the tweets".into();
            ways.iter().for_each(|way| offer_matching(&mut question, way));
        }
        _ => return about_any_file(remedy, tried, |own| &mut own.reading, "predictions"),
    }
    Some(question)
}

fn offer_source(question: &mut Question<AnswerOptions>, source: &PredictionSource) {
    match source {
        PredictionSource::Column { column, heading, cells } => {
            question.offer(format!("“{heading}”"), cells.join(", "), |own| {
                own.reading.label = Some(numbered_column(*column))
            });
        }
        PredictionSource::HighestScore => {
            question
                .offer("the highest score", "", |own| own.reading.label = Some(NO_COLUMN.into()));
        }
    }
}

fn offer_matching(question: &mut Question<AnswerOptions>, way: &Matching) {
    match *way {
        Matching::ByOrder => {
            let detail = "the rows are in the dataset's order";
            question.offer("match by order", detail, |own| own.is_in_order = true);
        }
        Matching::CountFrom(first) => {
            let detail = format!("the dataset's first tweet is {first}");
            question.offer(format!("count rows from {first}"), detail, |own| {
                own.count_from = Some(first)
            });
        }
        Matching::ById { column, .. } => {
            let detail = "the numbers are the tweets' ids";
            question
                .offer("match by id", detail, |own| own.reading.id = Some(numbered_column(column)));
        }
    }
}
