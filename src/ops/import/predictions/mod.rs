//! Adds a file of anyone's predictions as a model, and says how it was read.

mod agreement;
mod ids;
mod labelling;
mod matching;
mod pairing;
mod predicted;
mod request;

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::corpus::read::predictions::{LabelNames, PredictionFile};
use crate::corpus::{LabelSet, ReadOptions, dataset_name};
use crate::model::{FORMAT, Model};
use crate::workspace::{OpenDataset, Workspace};
use request::{Request, Summary};

/// What the user has said about a file of predictions.
#[derive(Clone, Debug, Default)]
pub struct AnswerOptions {
    pub name: Option<String>,
    /// Where they are not the dataset's.
    pub labels: Option<LabelSet>,
    /// `FROM=TO`, for labels that the dataset does not have.
    pub map: Vec<String>,
    /// Whether to go on although some tweets have no row, or some rows no tweet.
    pub is_partial: bool,
    /// Whether the user vouches that the rows are in the dataset's order.
    pub is_in_order: bool,
    /// The number of the dataset's first row, where the user says that the file's ids are row numbers.
    pub count_from: Option<usize>,
    /// Its `label` is the column of predictions.
    pub reading: ReadOptions,
}

/// A file of predictions that has been stored as a model.
#[derive(Serialize)]
pub struct AddedAnswers {
    pub name: String,
    #[serde(flatten)]
    pub summary: Summary,
}

pub fn from_and_to(pair: &str) -> Result<(&str, &str)> {
    pair.split_once('=').with_context(|| format!("write '{pair}' as FROM=TO"))
}

/// A model of predictions may gain those for another dataset, but none is ever replaced.
pub fn add_answers(
    workspace: &Workspace,
    path: &Path,
    dataset: &OpenDataset,
    options: &AnswerOptions,
) -> Result<AddedAnswers> {
    let labels = options.labels.as_ref().unwrap_or(dataset.data.labels());
    let code = |pair: &String| {
        let (from, to) = from_and_to(pair)?;
        anyhow::Ok((from.to_owned(), labels.name(labels.parse(to)?).to_owned()))
    };
    let mut codes = options.map.iter().map(code).collect::<Result<Vec<_>>>()?;
    codes.extend(dataset.info.codes.iter().cloned());
    let names = &LabelNames { labels, codes };
    let file = &PredictionFile::read(path, &options.reading, names)?;
    let roles = &file.roles(&options.reading, names).context(path.display().to_string())?;
    let request =
        Request { file, roles, names, options, data: &dataset.data, name: &dataset.info.name };
    let (recorded, summary) = request.answers()?;

    let mut datasets = vec![dataset.info.name.clone()];
    let Some(name) =
        options.name.as_deref().filter(|name| workspace.check_model_name(name).is_err())
    else {
        let name = options.name.clone().unwrap_or_else(|| dataset_name(path));
        let name = workspace.store_model(&name, &recorded.package(labels, datasets)?)?;
        return Ok(AddedAnswers { name, summary });
    };
    let _lock = workspace.lock_names()?;
    let earlier: Option<Model> = workspace
        .model(name)
        .ok()
        .map(|named| named.model)
        .filter(|model| model.labels() == labels);
    let joined =
        earlier.as_ref().and_then(|model| Some((recorded.joined(model.precomputed()?)?, model)));
    let Some((joined, model)) = joined else {
        workspace.check_model_name(name)?;
        bail!("cannot add to {name}; choose another name")
    };
    datasets.splice(..0, model.manifest.card.answers_for.iter().cloned());
    let package = joined.package(labels, datasets)?;
    workspace.put_parts(&package)?;
    workspace.put_record("models", name, &FORMAT, &package.manifest)?;
    Ok(AddedAnswers { name: name.into(), summary })
}
