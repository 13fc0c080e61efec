//! What every command works with, and how its options become a source or a study.

use std::path::Path;

use anyhow::{Result, anyhow};
use unicode_width::UnicodeWidthStr;

use super::analysis_arguments::{Filter, Selection};
use super::arguments::Common;
use super::data_arguments::ColumnChoice;
use super::output::{Output, tell, watched};
use crate::analysis::LabelMap;
use crate::analysis::query::Mistake;
use crate::base::display::{counted, inert};
use crate::corpus::{ReadOptions, Source};
use crate::model::Device;
use crate::workspace::{NamedModel, OpenDataset, Study, Workspace};

pub struct Context {
    pub common: Common,
    pub workspace: Workspace,
    pub device: Device,
    pub output: Output,
}

impl Context {
    pub fn reading(&self, choice: ColumnChoice) -> ReadOptions {
        let ColumnChoice {
            text_column: text,
            label_column: label,
            id_column: id,
            header,
            no_header,
            sheet,
        } = choice;
        let (header, encoding) = (
            (header || no_header).then_some(header),
            self.common.encoding.map(|own| own.name().into()),
        );
        ReadOptions { encoding, text, label, id, header, sheet, codes: Vec::new() }
    }

    pub fn source(&self, path: &Path, choice: ColumnChoice) -> Result<Source> {
        Source::new(path, self.reading(choice))
    }

    /// The dataset that a selection names, as it is to be used with a model.
    pub fn dataset(&self, selection: &Selection, model: &NamedModel) -> Result<OpenDataset> {
        let dataset = self.workspace.dataset(&selection.dataset)?;
        if selection.filter.own_labels {
            dataset.narrowed(model.model.labels())
        } else {
            Ok(dataset)
        }
    }

    pub fn study(&self, selection: &Selection, model: &str) -> Result<Study> {
        let model = self.workspace.model(model)?;
        self.study_of(self.dataset(selection, &model)?, &selection.filter, model)
    }

    pub fn study_of(
        &self,
        dataset: OpenDataset,
        filter: &Filter,
        model: NamedModel,
    ) -> Result<Study> {
        let map = LabelMap::parse(&filter.map, model.model.labels(), dataset.data.labels())?;
        let subject = self.workspace.subject(dataset.into(), model.into(), map, &self.device);
        if subject.dataset.unanswered > 0 {
            tell(&format!(
                "Left out {} with no prediction.",
                counted(subject.dataset.unanswered, "tweet")
            ));
        }
        let study = Study::new(subject, &self.workspace.ledger()?, filter.gold)?;
        watched(|progress| study.filtered(&filter.query, progress)).map_err(|error| {
            match error.downcast() {
                Ok(Mistake { place, message }) => {
                    let [before, wrong] =
                        [0..place.start, place].map(|bytes| inert(&filter.query[bytes]).width());
                    anyhow!(
                        "{message}\n  {}\n  {}{}",
                        inert(&filter.query),
                        " ".repeat(before),
                        "^".repeat(wrong)
                    )
                }
                Err(other) => other,
            }
        })
    }
}
