//! Gives a dataset another label set.

use anyhow::{Result, bail};

use super::{Imported, store_datasets};
use crate::annotation::Ledger;
use crate::corpus::LabelSet;
use crate::workspace::{DatasetInfo, OpenDataset, Workspace};

/// No label that a tweet has, or that anyone has given, can go.
pub fn define_labels(
    workspace: &Workspace,
    name: &str,
    labels: LabelSet,
    ledger: &Ledger,
) -> Result<DatasetInfo> {
    let OpenDataset { info, data, .. } = workspace.dataset(name)?;
    let is_lost = |remark: &crate::annotation::Annotation| {
        let given = remark.value.unwrap_or_default();
        labels.find(given).is_none() && data.labels().find(given).is_some()
    };
    if let Some(lost) = data.rows().flat_map(|row| ledger.labels_of(&data, row)).find(is_lost) {
        bail!(
            "{} has labelled a tweet {}; keep it among the labels",
            lost.annotator,
            lost.value.unwrap_or_default()
        );
    }
    let import =
        Imported::derived(info.name.clone(), info.role, &data.with_labels(labels)?, &info)?;
    store_datasets(workspace, std::slice::from_ref(&import)).map(|()| import.info)
}
