//! What every command works with, and how its options become a source or a study.

use std::path::Path;

use anyhow::{Result, anyhow};
use unicode_width::UnicodeWidthStr;

use super::arguments::Common;
use super::output::{Output, tell, watched};
use super::shared_arguments::{ColumnChoice, DatasetArgs, Filter};
use crate::analysis::LabelMap;
use crate::analysis::query::QueryError;
use crate::annotation::Ledger;
use crate::base::display::{counted, inert};
use crate::corpus::{ReadOptions, Source};
use crate::model::{Device, STARTER};
use crate::ops;
use crate::ops::evaluate::Selection;
use crate::workspace::{NamedModel, OpenDataset, Workspace};

/// What every command works with: the workspace, the device and the output.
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
    pub fn dataset(&self, dataset_args: &DatasetArgs, model: &NamedModel) -> Result<OpenDataset> {
        let dataset = self.workspace.dataset(&dataset_args.dataset)?;
        if dataset_args.filter.own_labels {
            dataset.narrowed(model.model.labels())
        } else {
            Ok(dataset)
        }
    }

    pub fn selection(&self, dataset_args: &DatasetArgs, model: &str) -> Result<Selection> {
        let model = self.workspace.model(model)?;
        self.selection_of(self.dataset(dataset_args, &model)?, &dataset_args.filter, model)
    }

    pub fn selection_of(
        &self,
        dataset: OpenDataset,
        filter: &Filter,
        model: NamedModel,
    ) -> Result<Selection> {
        let ledger = self.workspace.ledger()?;
        ops::review::check_nothing_is_hidden(&self.workspace, &dataset, true)?;
        self.unchecked_selection(dataset, filter, model, &ledger)
    }

    /// For a command that shows no prediction unless its query asks about one.
    pub fn selection_of_labels(&self, dataset_args: &DatasetArgs) -> Result<Selection> {
        let (model, ledger) = (self.workspace.model(STARTER)?, self.workspace.ledger()?);
        let dataset = self.dataset(dataset_args, &model)?;
        let selection = self.unchecked_selection(dataset, &dataset_args.filter, model, &ledger)?;
        let shows_predictions = selection.eval.outcome().is_some();
        ops::review::check_nothing_is_hidden(
            &self.workspace,
            &selection.eval.dataset,
            shows_predictions,
        )?;
        Ok(selection)
    }

    /// For a command that shows nothing of any one tweet, and so is open to someone with blind work.
    pub fn selection_of_counts(
        &self,
        dataset_args: &DatasetArgs,
        model: &str,
    ) -> Result<Selection> {
        if !dataset_args.filter.query.is_empty() {
            return self.selection(dataset_args, model);
        }
        let model = self.workspace.model(model)?;
        let dataset = self.dataset(dataset_args, &model)?;
        self.unchecked_selection(dataset, &dataset_args.filter, model, &self.workspace.ledger()?)
    }

    fn unchecked_selection(
        &self,
        dataset: OpenDataset,
        filter: &Filter,
        model: NamedModel,
        ledger: &Ledger,
    ) -> Result<Selection> {
        let map = LabelMap::parse(&filter.map, model.model.labels(), dataset.data.labels())?;
        let eval = ops::evaluate::eval_context(
            &self.workspace,
            dataset.into(),
            model.into(),
            map,
            &self.device,
        );
        if eval.dataset.unanswered > 0 {
            tell(&format!(
                "Left out {} with no prediction.",
                counted(eval.dataset.unanswered, "tweet")
            ));
        }
        let selection = Selection::new(eval, ledger, filter.gold)?;
        watched(|progress| selection.filtered(&filter.query, progress)).map_err(|error| match error
            .downcast()
        {
            Ok(QueryError { place, message }) => {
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
        })
    }
}
