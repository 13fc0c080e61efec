//! Packs one annotator's share of an assignment into a file, and opens it elsewhere.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::io::storage::{self, Format, content_hash};
use crate::corpus::{Dataset, LabelSet, Record, Role, TweetKey};
use crate::ops;
use crate::ops::import::Imported;
use crate::workspace::{Assignment, OpenDataset, Workspace, free_name, free_path, read_record};

const PACKAGE: Format = Format { kind: "work package", version: 2 };
const PACKAGE_EXTENSION: &str = "work";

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
    let read = |file: std::fs::File| file.take(31).read_to_string(&mut start);
    let is_read = path.is_file() && std::fs::File::open(path).and_then(read).is_ok();
    is_read && start.starts_with("{\"format\":") && start.contains(",\"work_package_for\"")
        || path.extension().is_some_and(|extension| extension == PACKAGE_EXTENSION)
}

/// Writes a file for each annotator, under a name that nothing has yet.
pub fn write_packages(
    workspace: &Workspace,
    assignment: &Assignment,
    dataset: &OpenDataset,
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    let (data, rows) = (&dataset.data, dataset.data.rows_by_key());
    let record = |row: usize| {
        let columns = data.columns.iter().filter(|(name, _)| !assignment.blind || *name == "topic");
        Record {
            id: data.id(row).into(),
            label: data.gold()[row]
                .filter(|_| !assignment.blind)
                .map(|label| data.labels().name(label).into()),
            text: data.text(row).into(),
            columns: columns.map(|(name, column)| (name.clone(), column.get(row).into())).collect(),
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
            guidelines: workspace.guidelines(Some(&dataset.info.name))?,
            tweets: tweets.iter().filter_map(|key| Some((*key, record(*rows.get(key)?)))).collect(),
        };
        let path = free_path(folder, annotator, PACKAGE_EXTENSION);
        storage::write(&path, PACKAGE.to_json(&package)?.as_bytes()).map(|()| path)
    };
    assignment.work.iter().map(write).collect()
}

/// Returns the dataset, and whose work it is.
pub fn open_package(workspace: &Workspace, path: &Path) -> Result<(Imported, String)> {
    let WorkPackage { work_package_for: annotator, mut assignment, role, guidelines, tweets } =
        read_record(path, &PACKAGE)?;
    let (known, assignments) = (workspace.datasets()?, workspace.assignments()?);
    let is_same =
        |other: &&Assignment| other.name == assignment.name && other.work.contains_key(&annotator);
    let earlier = assignments.iter().find(is_same);
    if let Some(info) =
        earlier.and_then(|earlier| known.iter().find(|info| info.name == earlier.dataset))
    {
        return Ok((Imported::unchanged(info.clone()), annotator));
    }
    let is_taken = |name: &str| known.iter().any(|info| info.name.eq_ignore_ascii_case(name));
    let is_version_1 = assignment.question.is_empty();
    if is_version_1 {
        assignment.question = assignment.dataset.clone();
    }
    assignment.dataset = free_name(&assignment.dataset, is_taken);
    let guidelines_path = workspace.guidelines_path(Some(&assignment.dataset))?;
    let data = Dataset::of_keyed(LabelSet::new(assignment.labels.names())?, &tweets)?;
    ensure!(!data.rows().is_empty(), "{} has no tweets in it", path.display());
    let mut import = Imported::of(assignment.dataset.clone(), role, &data)?;
    import.info.question = assignment.question.clone();
    import.info.unescaped = !is_version_1;
    let record = format!("{}-{}", assignment.name, &content_hash(annotator.as_bytes())[..6]);
    workspace.put_assignment(&record, &assignment)?;
    guidelines.map(|text| storage::write(&guidelines_path, text.as_bytes())).transpose()?;
    ops::import::store_datasets(workspace, std::slice::from_ref(&import))?;
    Ok((import, annotator))
}
