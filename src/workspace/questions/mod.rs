//! Which question each dataset asks. An answer counts only in the datasets that ask its question.

mod placing;
mod upgrade;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use regex::Regex;

use super::{DatasetInfo, Workspace, free_name};
use crate::annotation::{Aliases, Annotation, Ledger};
use crate::base::display::{counted, some_of};
use crate::corpus::{Dataset, LabelSet, TweetKey};
use crate::error::{Problem, Remedy};

/// The question that all of SemEval's message-polarity files ask. No dataset can have this name.
pub const SEMEVAL: &str = "SemEval sentiment";

static SEMEVAL_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\w+-20\d\d[a-z]+-A|SemEval2017-task4-test\.subtask-A)\.")
        .expect("a valid pattern")
});

/// Labels that are safe in the journals, but count in no dataset here.
#[derive(Clone)]
pub struct Unplaced {
    pub question: String,
    pub labels: usize,
    /// The datasets that have some of their tweets, and so may ask the same.
    pub candidates: Vec<String>,
}

impl fmt::Display for Unplaced {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let labels = counted(self.labels, "label");
        write!(f, "Kept {labels} given in '{}', which is no dataset here.", self.question)
    }
}

impl Unplaced {
    pub fn problem(&self) -> Problem {
        let remedy = match self.candidates.is_empty() {
            true => Remedy::ImportAs(name_and_topic(&self.question).0.into()),
            false => Remedy::LinkQuestion {
                question: self.question.clone(),
                datasets: self.candidates.clone(),
            },
        };
        Problem::new(self.to_string(), remedy)
    }
}

/// The two parts of a question such as `posts (irony)`. A dataset's name has no space in it.
fn name_and_topic(question: &str) -> (&str, Option<&str>) {
    match question.strip_suffix(')').and_then(|rest| rest.split_once(" (")) {
        Some((name, topic)) => (name, Some(topic)),
        None => (question, None),
    }
}

/// Whether a question is known to be about something other than `topic`.
pub fn is_other_topic(question: &str, topic: Option<&str>) -> bool {
    name_and_topic(question).1.zip(topic).is_some_and(|(own, other)| own != other)
}

impl DatasetInfo {
    pub fn is_semeval_sentiment(&self) -> bool {
        let is_official = |source: &String| {
            let name = Path::new(source).file_name().unwrap_or_default();
            SEMEVAL_FILE.is_match(&name.to_string_lossy())
        };
        !self.sources.is_empty()
            && self.sources.iter().all(is_official)
            && self.labels.same_as(&LabelSet::three_way())
    }
}

impl Workspace {
    /// The datasets that are in use, and then those that have been set aside.
    pub fn all_datasets(&self) -> Result<Vec<DatasetInfo>> {
        Ok([self.datasets()?, self.removed_datasets()?].concat())
    }

    /// The question of a dataset that is not a newer copy of one in `known`. It is named after the
    /// dataset and the `topic` of its label column, as in `posts (irony)`, so that colleagues who import
    /// a file alike can merge their answers.
    pub fn new_question(
        &self,
        new: &DatasetInfo,
        topic: Option<&str>,
        known: &[DatasetInfo],
    ) -> Result<String> {
        let removed = self.removed_datasets()?;
        let comes_back = |old: &&DatasetInfo| {
            old.name == new.name
                && !self.reads_other_labels(old, new)
                && !is_other_topic(old.own_question(), topic)
        };
        if let Some(old) = removed.iter().find(comes_back) {
            return Ok(old.own_question().into());
        }
        // A file is imported a second time to be asked something else.
        if new.is_semeval_sentiment() && known.iter().all(|other| other.sources != new.sources) {
            return Ok(SEMEVAL.into());
        }
        let aliases = self.aliases()?;
        let is_taken = |name: &str| {
            aliases.questions.contains_key(name)
                || known.iter().chain(&removed).any(|other| other.own_question() == name)
        };
        let named = |stem: &str| match topic {
            Some(topic) if topic != new.name.to_lowercase() => format!("{stem} ({topic})"),
            _ => stem.to_owned(),
        };
        Ok(named(&free_name(&new.name, |stem| is_taken(&named(stem)))))
    }

    /// Whether two imports were told to take their labels from different columns.
    fn reads_other_labels(&self, old: &DatasetInfo, new: &DatasetInfo) -> bool {
        let column = |info: &DatasetInfo| info.originals.first()?.options.label.clone();
        column(old).zip(column(new)).is_some_and(|(old, new)| !old.eq_ignore_ascii_case(&new))
    }

    /// Counts the answers given in `other` as answers in a dataset, and the dataset's in `other`.
    /// `other` is a dataset, or the name of a question that came in a colleague's journal.
    pub fn link_question(&self, dataset: &str, other: &str, ledger: &Ledger) -> Result<()> {
        ensure!(dataset != other, "name two different datasets");
        let aliases = self.aliases()?;
        let info = self.dataset_info(dataset)?;
        let named = self.question_named(other)?;
        ensure!(
            self.dataset_info(other).is_ok()
                || aliases.questions.contains_key(&named)
                || ledger.all_standing().any(|annotation| annotation.question == named),
            "there is no dataset '{other}', and nobody has answered a question of that name"
        );
        let [own, theirs] = [info.own_question(), &named].map(|name| aliases.question(name));
        if own != theirs {
            let questions = [(theirs.to_owned(), own.to_owned())].into();
            Aliases { questions, ..Aliases::default() }.save(&self.root)?;
        }
        self.place_annotations().map(drop)
    }

    /// Takes back what [`Self::link_question`] did. What has been answered since stays with the dataset.
    pub fn unlink_question(&self, dataset: &str, other: &str) -> Result<()> {
        let aliases = self.aliases()?;
        let [own, theirs] = [self.question_named(dataset)?, self.question_named(other)?];
        let is_linked = aliases.question(&own) == aliases.question(&theirs);
        let joined = [theirs, own].into_iter().find(|name| aliases.questions.contains_key(name));
        match joined.filter(|_| is_linked) {
            Some(name) => Aliases::forget_question(&self.root, &name),
            None => bail!("'{other}' is not linked to {dataset}"),
        }
    }

    fn question_named(&self, name: &str) -> Result<String> {
        let dataset = self.datasets()?.into_iter().find(|info| info.name == name);
        Ok(dataset.as_ref().map_or(name, DatasetInfo::own_question).into())
    }

    /// Tells the user of labels that count nowhere, where a dataset that `is_new` has their tweets.
    pub fn notify_of_unplaced(&self, ledger: &Ledger, is_new: impl Fn(&str) -> bool) -> Result<()> {
        for unplaced in self.unplaced(ledger)? {
            if unplaced.candidates.iter().any(|name| is_new(name)) {
                self.notify(&unplaced.question, unplaced.problem());
            }
        }
        Ok(())
    }

    /// The labels whose question no dataset here asks.
    pub fn unplaced(&self, ledger: &Ledger) -> Result<Vec<Unplaced>> {
        let (aliases, datasets) = (self.aliases()?, self.all_datasets()?);
        let asked: BTreeSet<&str> =
            datasets.iter().map(|info| aliases.question(info.own_question())).collect();
        let mut tweets: BTreeMap<&str, Vec<TweetKey>> = BTreeMap::new();
        for label in given_labels(ledger).filter(|label| !asked.contains(label.question)) {
            tweets.entry(label.question).or_default().push(label.tweet);
        }
        let mut all: Vec<Unplaced> = Vec::new();
        for (&question, tweets) in &tweets {
            all.push(Unplaced {
                question: question.into(),
                labels: tweets.len(),
                candidates: Vec::new(),
            });
        }
        if all.is_empty() {
            return Ok(all);
        }
        for info in self.datasets()? {
            let Ok(dataset) = self.open_dataset(info) else { continue };
            let rows = dataset.data.rows_by_key();
            for (unplaced, tweets) in all.iter_mut().zip(tweets.values()) {
                if tweets.iter().any(|tweet| rows.contains_key(tweet)) {
                    unplaced.candidates.push(dataset.info.name.clone());
                }
            }
        }
        Ok(all)
    }
}

/// Every label that stands and has not been taken back.
fn given_labels(ledger: &Ledger) -> impl Iterator<Item = Annotation<'_>> {
    ledger.all_standing().filter(|own| own.kind.is_label() && own.value.is_some())
}

/// How often annotators have given each label that a dataset lacks.
pub fn foreign_labels<'l>(data: &'l Dataset, ledger: &'l Ledger) -> BTreeMap<&'l str, usize> {
    let mut counts = BTreeMap::new();
    let given = data.rows().flat_map(|row| ledger.labels_of(data, row));
    for label in given.filter_map(|annotation| annotation.value) {
        if data.all_label_names().all(|own| own != label) {
            *counts.entry(label).or_default() += 1;
        }
    }
    counts
}

/// Says which labels those are, and what has become of them.
pub fn foreign_label_note(name: &str, data: &Dataset, ledger: &Ledger) -> Option<String> {
    let counts = foreign_labels(data, ledger);
    let names: Vec<String> = counts.keys().map(|label| format!("'{label}'")).collect();
    (!names.is_empty()).then(|| {
        format!(
            "{name} has no label {}, which annotators gave {}. Each such tweet is disputed until it is settled or the label is added.",
            some_of(&names),
            counted(counts.values().sum(), "time")
        )
    })
}

/// Says how many labels were given to tweets that no dataset of their question has, if any were.
pub fn labels_without_tweets(workspace: &Workspace, ledger: &Ledger) -> Result<Option<String>> {
    let mut left: BTreeMap<&str, HashMap<TweetKey, usize>> = BTreeMap::new();
    for label in given_labels(ledger) {
        *left.entry(label.question).or_default().entry(label.tweet).or_default() += 1;
    }
    let (aliases, mut asked) = (workspace.aliases()?, BTreeSet::new());
    for info in workspace.all_datasets()? {
        let question = aliases.question(info.own_question());
        let Some(tweets) = left.get_mut(question) else { continue };
        let Ok(data) = workspace.stored_rows(&info) else { continue };
        for row in data.rows() {
            tweets.remove(&data.key(row));
        }
        asked.insert(question.to_owned());
    }
    left.retain(|question, _| asked.contains(*question));
    let count: usize = left.values().flat_map(HashMap::values).sum();
    Ok((count > 0).then(|| {
        format!(
            "Kept {} for tweets that are not here, or have another text here. Such a label counts once its tweet is imported.",
            counted(count, "label")
        )
    }))
}
