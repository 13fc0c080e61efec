//! Keeps a training run to one question.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::TrainRequest;
use crate::corpus::{LabelSet, Role, TweetKey};
use crate::error::{Problem, Remedy};
use crate::workspace::{DatasetInfo, Workspace};

/// The datasets that have a run's labels but ask something else of its tweets, as `offence` does
/// beside `irony` when both are yes or no. Polarities mean the same whatever a dataset is called.
pub fn rival_datasets(
    workspace: &Workspace,
    request: &TrainRequest,
    named: &[DatasetInfo],
    all: &[DatasetInfo],
    labels: &LabelSet,
) -> Result<Vec<String>> {
    let aliases = workspace.aliases()?;
    let question = |info: &DatasetInfo| aliases.question(info.own_question()).to_owned();
    let alike: Vec<&DatasetInfo> = all.iter().filter(|info| info.labels.same_as(labels)).collect();
    if labels.ranks().is_some() || alike.iter().all(|info| question(info) == question(alike[0])) {
        return Ok(Vec::new());
    }
    let mut tweets: BTreeMap<String, HashSet<TweetKey>> = BTreeMap::new();
    for info in &alike {
        let data = workspace.stored_rows(info)?;
        tweets.entry(question(info)).or_default().extend(data.rows().map(|row| data.key(row)));
    }
    // Splits that were made by hand may have a few tweets in common.
    let are_rivals = |a: &String, b: &String| {
        let (first, second) = (&tweets[a], &tweets[b]);
        a != b && 2 * first.intersection(second).count() > first.len().max(second.len())
    };
    let training = alike.iter().filter(|info| info.role == Role::Train);
    let mut learned: Vec<String> = match named {
        [] => training.map(|info| question(info)).collect(),
        _ => named.iter().map(question).filter(|own| tweets.contains_key(own)).collect(),
    };
    if let Some(wanted) = request.question.as_ref().filter(|own| learned.contains(own)) {
        learned.retain(|other| !are_rivals(wanted, other));
    }
    for (place, first) in learned.iter().enumerate().filter(|_| named.is_empty()) {
        if let Some(second) = learned[..place].iter().find(|second| are_rivals(first, second)) {
            let cause = format!("{second} and {first} ask different questions of the same tweets");
            bail!(Problem::new(cause, Remedy::ChooseTrainingSets));
        }
    }
    let is_rival =
        |info: &&&DatasetInfo| learned.iter().any(|own| are_rivals(own, &question(info)));
    Ok(alike.iter().filter(is_rival).map(|info| info.name.clone()).collect())
}
