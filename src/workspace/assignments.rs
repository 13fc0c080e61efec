//! Shares tweets out among annotators, and packs one annotator's share into a file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Imported, OpenDataset, Queue, Study, Workspace, free_name};
use crate::analysis::query::Ground;
use crate::annotation::installation;
use crate::base::progress::Progress;
use crate::base::storage::{self, Format, content_hash};
use crate::corpus::{Dataset, LabelSet, Record, Role, TweetKey};

const FORMAT: Format = Format { kind: "assignment", version: 1 };
const PACKAGE: Format = Format { kind: "work package", version: 1 };
const PACKAGE_START: &str = "{\"format\":1,\"work_package_for\":";
const PACKAGE_EXTENSION: &str = "work";

#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub name: String,
    pub dataset: String,
    pub labels: LabelSet,
    pub queue: Queue,
    pub blind: bool,
    /// Whether the tweets are the whole dataset's random order, from its start.
    pub is_sample: bool,
    /// Each annotator's tweets, in order.
    pub work: BTreeMap<String, Vec<TweetKey>>,
}

#[derive(Clone)]
pub struct AssignRequest {
    pub annotators: Vec<String>,
    pub queue: Queue,
    pub size: Option<usize>,
    /// The tweets that everyone gets: `10%`, `0.1` or `200`.
    pub overlap: String,
    pub blind: bool,
}

/// All that one annotator needs. A blind one holds no label, nor any column that might hint at one.
#[derive(Serialize, Deserialize)]
struct WorkPackage {
    work_package_for: String,
    assignment: Assignment,
    role: Role,
    guidelines: Option<String>,
    tweets: Vec<(TweetKey, Record)>,
}

pub fn is_work_package(path: &Path) -> bool {
    let mut start = String::new();
    let read =
        |file: std::fs::File| file.take(PACKAGE_START.len() as u64).read_to_string(&mut start);
    path.is_file() && std::fs::File::open(path).and_then(read).is_ok() && start == PACKAGE_START
        || path.extension().is_some_and(|extension| extension == PACKAGE_EXTENSION)
}

fn overlap_among(typed: &str, tweets: usize) -> Result<usize> {
    let (number, is_percent) =
        typed.trim().strip_suffix('%').map_or((typed, false), |number| (number, true));
    let share = |number: f64| match number {
        _ if is_percent => Some(number / 100.0).filter(|share| *share <= 1.0),
        ..1.0 => Some(number),
        // Nobody asks for one tweet in common, but 1.0 is all of them.
        1.0 => Some(1.0),
        _ => Some((number / tweets as f64).min(1.0)).filter(|_| number.fract() == 0.0),
    };
    let share = number
        .trim()
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|number| *number >= 0.0)
        .and_then(share);
    let share = share.with_context(|| {
        format!("write the overlap '{typed}' as a share such as 10%, or as a number of tweets")
    })?;
    Ok((share * tweets as f64).round() as usize)
}

impl AssignRequest {
    /// Returns the annotators' names.
    pub fn check(&self) -> Result<BTreeSet<&str>> {
        let typed = self.annotators.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        let names: BTreeSet<&str> = typed.clone().collect();
        ensure!(
            !names.is_empty() && names.len() == typed.count(),
            "name each annotator once, as in ann,bob"
        );
        overlap_among(&self.overlap, 1).map(|_| names)
    }
}

impl Study {
    /// Shares out the scope. The overlap is spread evenly, so agreement shows from the first day.
    pub fn assign(&self, request: &AssignRequest, progress: &Progress) -> Result<Assignment> {
        let names = request.check()?;
        let mut work: BTreeMap<String, Vec<TweetKey>> =
            names.iter().map(|&name| (name.into(), Vec::new())).collect();
        let mut rows = self.rank(request.queue, self.scope.iter().collect(), false, progress)?.rows;
        rows.truncate(request.size.unwrap_or(usize::MAX));
        ensure!(
            !rows.is_empty(),
            "there is no tweet to assign in the {} queue",
            request.queue.name()
        );
        let (shared, mut turns) =
            (overlap_among(&request.overlap, rows.len())?, names.iter().cycle());
        for (place, &row) in rows.iter().enumerate() {
            let is_shared =
                ((place + 1) * shared).div_ceil(rows.len()) > (place * shared).div_ceil(rows.len());
            let turn = if is_shared { None } else { turns.next() };
            let takers = work.iter_mut().filter(|(name, _)| turn.is_none_or(|turn| turn == name));
            takers.for_each(|(_, tweets)| tweets.push(self.dataset().key(row)));
        }
        let info = &self.subject.dataset.info;
        let hash =
            content_hash(serde_json::to_string(&(&work, request.blind, &info.labels))?.as_bytes());
        let assignment = Assignment {
            name: hash[..12].into(),
            dataset: info.name.clone(),
            labels: info.labels.clone(),
            queue: request.queue,
            blind: request.blind,
            is_sample: request.queue == Queue::Random && self.scope.count() == info.rows,
            work,
        };
        self.subject.workspace.put_record("assignments", &assignment.name, &FORMAT, &assignment)?;
        Ok(assignment)
    }
}

/// Each annotator's rows.
type Shares = BTreeMap<String, Vec<usize>>;

impl Workspace {
    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        self.records("assignments", &FORMAT)
    }

    pub(super) fn move_assignments(&self, old: &str, new: &str) -> Result<()> {
        let names = storage::list(&self.root.join("assignments"), "json")?
            .into_iter()
            .map(|(name, _)| name);
        let mut moved =
            names.zip(self.assignments()?).filter(|(_, assignment)| assignment.dataset == old);
        moved.try_for_each(|(name, assignment)| {
            self.put_record(
                "assignments",
                &name,
                &FORMAT,
                &Assignment { dataset: new.into(), ..assignment },
            )
        })
    }

    /// Each assignment that has tweets of this dataset, with each annotator's rows.
    pub fn assigned_rows(&self, data: &Dataset) -> Result<Vec<(Assignment, Shares)>> {
        let mut all = self.assignments()?;
        all.retain(|assignment| assignment.labels.same_as(data.labels()));
        let rows = if all.is_empty() { Default::default() } else { data.rows_by_key() };
        let place = |assignment: Assignment| {
            let found = |tweets: &[TweetKey]| {
                tweets.iter().filter_map(|key| rows.get(key).copied()).collect::<Vec<usize>>()
            };
            let work = assignment.work.iter().map(|(name, tweets)| (name.clone(), found(tweets)));
            let work: BTreeMap<_, _> = work.filter(|(_, rows)| !rows.is_empty()).collect();
            (!work.is_empty()).then_some((assignment, work))
        };
        Ok(all.into_iter().filter_map(place).collect())
    }

    /// This annotator's rows, and whether they are all part of a random sample.
    pub fn own_rows(&self, data: &Dataset) -> Result<(Vec<usize>, bool)> {
        let (mut rows, mut met, mut is_sample) = (Vec::new(), BTreeSet::new(), true);
        for (assignment, mut work) in self.assigned_rows(data)? {
            if let Some(own) = work.remove(&self.annotator) {
                rows.extend(own.into_iter().filter(|&row| met.insert(row)));
                is_sample &= assignment.is_sample;
            }
        }
        Ok((rows, is_sample))
    }

    /// Writes a file for each annotator, under a name that nothing has yet.
    pub fn write_packages(
        &self,
        assignment: &Assignment,
        dataset: &OpenDataset,
        folder: &Path,
    ) -> Result<Vec<PathBuf>> {
        let (data, rows) = (&dataset.data, dataset.data.rows_by_key());
        let record = |row: usize| {
            let columns =
                data.columns.iter().filter(|(name, _)| !assignment.blind || *name == "topic");
            Record {
                id: data.id(row).into(),
                label: data.gold()[row]
                    .filter(|_| !assignment.blind)
                    .map(|label| data.labels().name(label).into()),
                text: data.text(row).into(),
                columns: columns
                    .map(|(name, column)| (name.clone(), column.get(row).into()))
                    .collect(),
                ..Record::default()
            }
        };
        let write = |(annotator, tweets): (&String, &Vec<TweetKey>)| {
            let package = WorkPackage {
                work_package_for: annotator.clone(),
                assignment: Assignment {
                    work: [(annotator.clone(), tweets.clone())].into(),
                    ..assignment.clone()
                },
                role: dataset.info.role,
                guidelines: self.guidelines(Some(&dataset.info.name))?,
                tweets: tweets
                    .iter()
                    .filter_map(|key| Some((*key, record(*rows.get(key)?))))
                    .collect(),
            };
            let path = free_path(folder, annotator, PACKAGE_EXTENSION);
            storage::write(&path, PACKAGE.to_json(&package)?.as_bytes()).map(|()| path)
        };
        assignment.work.iter().map(write).collect()
    }

    /// Returns the dataset, and whose work it is. A new package makes that this installation's annotator.
    pub(super) fn open_package(&self, path: &Path) -> Result<(Imported, String)> {
        let package: WorkPackage = PACKAGE
            .parse_json(&storage::read(path)?)
            .with_context(|| path.display().to_string())?;
        let WorkPackage { work_package_for: annotator, mut assignment, role, guidelines, tweets } =
            package;
        let (known, assignments) = (self.datasets()?, self.assignments()?);
        let is_same = |other: &&Assignment| {
            other.name == assignment.name && other.work.contains_key(&annotator)
        };
        let earlier = assignments.iter().find(is_same);
        if let Some(info) =
            earlier.and_then(|earlier| known.iter().find(|info| info.name == earlier.dataset))
        {
            return Ok((Imported::unchanged(info.clone()), annotator));
        }
        let is_taken = |name: &str| known.iter().any(|info| info.name.eq_ignore_ascii_case(name));
        assignment.dataset = free_name(&assignment.dataset, is_taken);
        let guidelines_path = self.guidelines_path(Some(&assignment.dataset))?;
        let data = Dataset::of_keyed(LabelSet::new(assignment.labels.names())?, &tweets)?;
        ensure!(!data.rows().is_empty(), "{} has no tweets in it", path.display());
        let import = Imported::of(assignment.dataset.clone(), role, &data)?;
        let record = format!("{}-{}", assignment.name, &content_hash(annotator.as_bytes())[..6]);
        self.put_record("assignments", &record, &FORMAT, &assignment)?;
        guidelines.map(|text| storage::write(&guidelines_path, text.as_bytes())).transpose()?;
        storage::write(&annotator_path(&self.root), annotator.as_bytes())?;
        self.store_datasets(std::slice::from_ref(&import))?;
        Ok((import, annotator))
    }
}

/// Holds the name that a work package gave to whoever opened it here.
pub(super) fn annotator_path(root: &Path) -> PathBuf {
    root.join("annotators").join(installation())
}

/// A file in `folder` that is named after something, and does not yet exist.
pub fn free_path(folder: &Path, name: &str, extension: &str) -> PathBuf {
    let stem: String = name
        .chars()
        .take(60)
        .map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' })
        .collect();
    let path = |stem: &str| folder.join(format!("{stem}.{extension}"));
    path(&free_name(&stem, |stem| path(stem).exists()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_is_a_share_or_a_count() {
        for (typed, wanted) in [
            ("10%", 20),
            ("0.1", 20),
            ("0,25", 50),
            ("30", 30),
            ("0", 0),
            ("1.0", 200),
            ("999", 200),
        ] {
            assert_eq!(overlap_among(typed, 200).unwrap(), wanted, "{typed}");
        }
        assert!(
            ["150%", "-1", "2.5", "some", "NaN"]
                .iter()
                .all(|typed| overlap_among(typed, 200).is_err())
        );
    }
}
