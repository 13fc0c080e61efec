//! Adds a file of anyone's predictions as a model. No row is ever matched to a tweet by guesswork.

use std::collections::VecDeque;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use foldhash::HashMap;

use super::{OpenDataset, Workspace};
use crate::base::display::{counted, some_of};
use crate::base::lines::place;
use crate::corpus::answer_file::{self, Answer, LabelNames};
use crate::corpus::{Dataset, Fingerprint, LabelSet, dataset_name};
use crate::model::{Answers, FORMAT, Model};

#[derive(Clone, Default)]
pub struct AnswerOptions {
    pub name: Option<String>,
    /// Where they are not the dataset's.
    pub labels: Option<LabelSet>,
    /// `FROM=TO`, for labels that the dataset does not have.
    pub map: Vec<String>,
    /// Whether to go on although some tweets have no row, or some rows no tweet.
    pub is_partial: bool,
    pub encoding: Option<&'static Encoding>,
}

pub struct AddedAnswers {
    pub name: String,
    pub tweets: usize,
    /// What did not match, in a partial file.
    pub mismatch: Option<String>,
}

/// Some tweets have no row, or some rows no tweet. The rest could still be used.
#[derive(Debug)]
pub struct Mismatch(pub String);

impl std::error::Error for Mismatch {}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}. Mend it, or add --partial to study only the tweets that match", self.0)
    }
}

pub(super) fn from_and_to(pair: &str) -> Result<(&str, &str)> {
    pair.split_once('=').with_context(|| format!("write '{pair}' as FROM=TO"))
}

/// For each row of the dataset, its answer; and what was missing or surplus.
fn pair<'a>(
    answers: &'a [Answer],
    dataset: &OpenDataset,
    path: &Path,
    hole: Option<usize>,
) -> Result<(Vec<Option<&'a Answer>>, Option<String>)> {
    let (data, name) = (&dataset.data, &dataset.info.name);
    if answers.iter().any(|answer| answer.id.is_some()) {
        return pair_by_id(answers, data, path);
    }
    let (found, wanted) = (answers.len(), data.rows().len());
    if found != wanted {
        let surplus = answers
            .get(wanted)
            .map(|first| format!("those from line {} on are surplus", first.line));
        let gap = hole.map(|line| format!("line {line} is blank"));
        let which = surplus.or(gap).unwrap_or(format!(
            "the last {} would have none",
            counted(wanted.saturating_sub(found), "tweet")
        ));
        bail!(
            "{} has {}, and {name} has {}: {which}. Mend the file, or put each tweet's id before its label",
            path.display(),
            counted(found, "prediction"),
            counted(wanted, "tweet")
        );
    }
    let is_other = |(row, answer): &(usize, &Answer)| {
        answer
            .text
            .as_ref()
            .is_some_and(|text| Fingerprint::of(text) != Fingerprint::of(data.text(*row)))
    };
    // A few texts may differ in their escapes, but most do once the rows are out of step.
    let differing: Vec<(usize, &Answer)> = answers.iter().enumerate().filter(is_other).collect();
    if let Some((row, answer)) = differing.first().filter(|_| 5 * differing.len() > wanted) {
        bail!(
            "{}: this is not the text of row {} of {name}; keep the dataset's order, or add an `id` column",
            place(path, answer.line),
            row + 1
        );
    }
    Ok((answers.iter().map(Some).collect(), None))
}

/// Rows that share an id take its answers in order.
fn pair_by_id<'a>(
    answers: &'a [Answer],
    data: &Dataset,
    path: &Path,
) -> Result<(Vec<Option<&'a Answer>>, Option<String>)> {
    let mut waiting: HashMap<&str, VecDeque<&Answer>> = HashMap::default();
    for answer in answers {
        let id = answer.id.as_deref().with_context(|| {
            format!("{}: this row has no id, and others have", place(path, answer.line))
        })?;
        waiting.entry(id).or_default().push_back(answer);
    }
    let mut rows_of: HashMap<&str, Vec<usize>> = HashMap::default();
    data.rows().for_each(|row| rows_of.entry(data.id(row)).or_default().push(row));
    let mut paired: Vec<Option<&Answer>> =
        data.rows().map(|row| waiting.get_mut(&*data.key(row).to_string())?.pop_front()).collect();
    for (id, rows) in rows_of {
        let Some(own) = waiting.get_mut(id) else { continue };
        if own.len() >= rows.len() {
            rows.iter().for_each(|&row| paired[row] = own.pop_front());
        } else if rows
            .iter()
            .all(|&row| Fingerprint::of(data.text(row)) == Fingerprint::of(data.text(rows[0])))
        {
            // They are one tweet, so its answer serves them all.
            let first = own.front().copied();
            rows.iter().for_each(|&row| paired[row] = own.pop_front().or(first));
        }
    }
    let missing: Vec<String> =
        data.rows().filter(|&row| paired[row].is_none()).map(|row| data.id(row).into()).collect();
    let mut surplus: Vec<&Answer> = waiting.into_values().flatten().collect();
    surplus.sort_by_key(|answer| answer.line);
    let surplus: Vec<String> = surplus
        .iter()
        .map(|answer| {
            format!("{} (line {})", answer.id.as_deref().unwrap_or_default(), answer.line)
        })
        .collect();
    let faults =
        [(missing, "tweet", "with no prediction"), (surplus, "row", "with no tweet of its own")];
    let faults = faults.iter().filter(|fault| !fault.0.is_empty()).map(|(names, noun, fault)| {
        format!("{} {fault}: {}", counted(names.len(), noun), some_of(names))
    });
    Ok((paired, Some(faults.collect::<Vec<_>>().join("; ")).filter(|faults| !faults.is_empty())))
}

impl Workspace {
    /// A model of predictions may gain those for another dataset, but none is ever replaced.
    pub fn add_answers(
        &self,
        path: &Path,
        dataset: &OpenDataset,
        options: &AnswerOptions,
    ) -> Result<AddedAnswers> {
        let (data, labels) =
            (&dataset.data, options.labels.as_ref().unwrap_or(dataset.data.labels()));
        let code = |pair: &String| {
            let (from, to) = from_and_to(pair)?;
            anyhow::Ok((from.to_owned(), labels.name(labels.parse(to)?).to_owned()))
        };
        let mut codes = options.map.iter().map(code).collect::<Result<Vec<_>>>()?;
        codes.extend(dataset.info.codes.iter().cloned());
        let (answers, hole) =
            answer_file::read(path, options.encoding, &LabelNames { labels, codes })?;
        let (paired, mismatch) = pair(&answers, dataset, path, hole)?;
        let tweets = paired.iter().flatten().count();
        ensure!(
            tweets > 0,
            "{} has none of the ids of {}; is it for another dataset?",
            path.display(),
            dataset.info.name
        );
        if let Some(mismatch) = mismatch.as_ref().filter(|_| !options.is_partial) {
            bail!(Mismatch(format!(
                "{} does not match {}: {mismatch}",
                path.display(),
                dataset.info.name
            )));
        }
        if let Some(bare) = answers
            .iter()
            .find(|answer| answer.probabilities.is_some() != answers[0].probabilities.is_some())
        {
            bail!("{}: give probabilities on every row, or on none", place(path, bare.line));
        }
        let mut recorded = Answers::default();
        for (row, answer) in
            paired.into_iter().enumerate().filter_map(|(row, answer)| Some((row, answer?)))
        {
            recorded.insert(data.key(row), answer.label, answer.probabilities.clone());
        }
        let mut datasets = vec![dataset.info.name.clone()];
        let Some(name) =
            options.name.as_deref().filter(|name| self.check_model_name(name).is_err())
        else {
            let name = options.name.clone().unwrap_or_else(|| dataset_name(path));
            let name = self.store_model(&name, &recorded.package(labels, datasets)?)?;
            return Ok(AddedAnswers { name, tweets, mismatch });
        };
        let _lock = self.lock_names()?;
        let earlier: Option<Model> =
            self.model(name).ok().map(|named| named.model).filter(|model| model.labels() == labels);
        let joined = earlier
            .as_ref()
            .and_then(|model| Some((recorded.joined(model.classifier().answers()?)?, model)));
        let Some((joined, model)) = joined else {
            self.check_model_name(name)?;
            bail!("cannot add to {name}; choose another name")
        };
        datasets.splice(..0, model.manifest.card.answers_for.iter().cloned());
        let package = joined.package(labels, datasets)?;
        self.put_parts(&package)?;
        self.put_record("models", name, &FORMAT, &package.manifest)?;
        Ok(AddedAnswers { name: name.into(), tweets, mismatch })
    }
}
