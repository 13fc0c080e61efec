//! Cuts a dataset into training, development and test sets.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::{Imported, store_datasets};
use crate::annotation::Ledger;
use crate::base::Random;
use crate::corpus::fingerprint::CopyIndex;
use crate::corpus::{Fingerprint, Label, Role};
use crate::workspace::{DatasetInfo, OpenDataset, Workspace};

/// The training, development and test sets' shares, from `80,10,10` or `0.9/0.1`. Two are for training and test.
pub fn parse_shares(typed: &str) -> Result<[f64; 3]> {
    let parts = typed.split([',', '/', ':', ' ', '%']).filter(|part| !part.is_empty());
    let shares = match parts
        .map(|part| part.parse().ok().filter(|share: &f64| (0.0..1e9).contains(share)))
        .collect::<Option<Vec<f64>>>()
        .as_deref()
    {
        Some(&[train, test]) => [train, 0.0, test],
        Some(&[train, dev, test]) => [train, dev, test],
        _ => [0.0; 3],
    };
    ensure!(
        shares.iter().filter(|&&share| share > 0.0).count() > 1,
        "give the shares for training, development and test, as in 80,10,10"
    );
    Ok(shares.map(|share| share / shares.iter().sum::<f64>()))
}

/// Each label keeps its share in each part, and the copies of a text stay together. The whole is
/// set aside, or training would meet every tweet twice.
pub fn split_dataset(
    workspace: &Workspace,
    name: &str,
    shares: [f64; 3],
    seed: u64,
    ledger: &Ledger,
) -> Result<Vec<DatasetInfo>> {
    let OpenDataset { info, data, .. } = workspace.dataset(name)?;
    let mut copies: BTreeMap<Fingerprint, Vec<usize>> = BTreeMap::new();
    let groups = CopyIndex::of(data.rows().map(|row| data.text(row))).groups();
    for (row, group) in groups.into_iter().enumerate() {
        copies.entry(group).or_default().push(row);
    }
    let mut strata: BTreeMap<Option<Label>, Vec<Vec<usize>>> = BTreeMap::new();
    copies
        .into_values()
        .for_each(|rows| strata.entry(ledger.label(&data, rows[0]).0).or_default().push(rows));
    let (mut parts, mut random) = (vec![0; data.rows().len()], Random::seed_from_u64(seed));
    // What each part is owed carries over from label to label, so that the sizes come out right too.
    let mut owed = [0.0; 3];
    for mut groups in strata.into_values() {
        groups.shuffle(&mut random);
        groups.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        for rows in groups {
            owed = std::array::from_fn(|part| owed[part] + shares[part] * rows.len() as f64);
            let part = (0..3)
                .filter(|&part| shares[part] > 0.0)
                .max_by(|&a, &b| owed[a].total_cmp(&owed[b]))
                .unwrap_or(0);
            owed[part] -= rows.len() as f64;
            rows.into_iter().for_each(|row| parts[row] = part);
        }
    }
    let mut imports = Vec::new();
    for (part, role) in [Role::Train, Role::Dev, Role::Test]
        .into_iter()
        .enumerate()
        .filter(|(part, _)| shares[*part] > 0.0)
    {
        let (name, rows) = (format!("{}-{role}", info.name), data.only(|row| parts[row] == part));
        workspace.check_dataset_name(&name, "")?;
        ensure!(!rows.rows().is_empty(), "{name} would have no tweets; give it a larger share");
        let mut import = Imported::derived(name, role, &rows, &info)?;
        // Opening the file again must not put all of it in one part.
        import.info.sources.clear();
        imports.push(import);
    }
    store_datasets(workspace, &imports)?;
    workspace.set_aside(&info)?;
    Ok(imports.into_iter().map(|import| import.info).collect())
}
