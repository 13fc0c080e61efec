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
use crate::annotation::Ledger;
use crate::base::display::{counted, inert};
use crate::corpus::{ReadOptions, Source};
use crate::model::{Device, STARTER};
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
        let ledger = self.workspace.ledger()?;
        self.workspace.check_nothing_is_hidden(&dataset, &ledger, true)?;
        self.unchecked_study(dataset, filter, model, &ledger)
    }

    /// For a command that shows no prediction unless its query asks about one.
    pub fn study_of_labels(&self, selection: &Selection) -> Result<Study> {
        let (model, ledger) = (self.workspace.model(STARTER)?, self.workspace.ledger()?);
        let dataset = self.dataset(selection, &model)?;
        let study = self.unchecked_study(dataset, &selection.filter, model, &ledger)?;
        let shows_predictions = study.subject.outcome().is_some();
        self.workspace.check_nothing_is_hidden(
            &study.subject.dataset,
            &ledger,
            shows_predictions,
        )?;
        Ok(study)
    }

    /// For a command that shows nothing of any one tweet, and so is open to someone with blind work.
    pub fn study_of_counts(&self, selection: &Selection, model: &str) -> Result<Study> {
        if !selection.filter.query.is_empty() {
            return self.study(selection, model);
        }
        let model = self.workspace.model(model)?;
        let dataset = self.dataset(selection, &model)?;
        self.unchecked_study(dataset, &selection.filter, model, &self.workspace.ledger()?)
    }

    fn unchecked_study(
        &self,
        dataset: OpenDataset,
        filter: &Filter,
        model: NamedModel,
        ledger: &Ledger,
    ) -> Result<Study> {
        let map = LabelMap::parse(&filter.map, model.model.labels(), dataset.data.labels())?;
        let subject = self.workspace.subject(dataset.into(), model.into(), map, &self.device);
        if subject.dataset.unanswered > 0 {
            tell(&format!(
                "Left out {} with no prediction.",
                counted(subject.dataset.unanswered, "tweet")
            ));
        }
        let study = Study::new(subject, ledger, filter.gold)?;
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
