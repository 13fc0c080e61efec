//! An evaluation context with its annotations and a filter: what every list, score and finding is made from.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::EvalContext;
use crate::analysis::health::Copies;
use crate::analysis::query::{self, Completions, QueryContext};
use crate::analysis::{Gold, Index, Order, Outcome, RowSet};
use crate::annotation::{Corrected, Ledger};
use crate::base::progress::Progress;
use crate::corpus::{Dataset, Label};
use crate::ops::explain::Headword;

/// The tweets that a query chooses from an [`EvalContext`], with their annotations.
#[derive(Clone)]
pub struct Selection {
    pub eval: Arc<EvalContext>,
    pub corrected: Arc<Corrected>,
    /// The labels that count as right.
    pub gold: Gold,
    pub saved: BTreeMap<String, String>,
    pub filter: String,
    /// The rows that the filter selected.
    pub scope: Arc<RowSet>,
}

impl Selection {
    /// With no filter.
    pub fn new(eval: Arc<EvalContext>, ledger: &Ledger, gold: Gold) -> Result<Self> {
        let data = &eval.dataset.data;
        Ok(Self {
            corrected: ledger.apply_to(data).into(),
            saved: eval.workspace.saved_slices()?,
            scope: RowSet::all(data.rows().len()).into(),
            filter: String::new(),
            eval,
            gold,
        })
    }

    pub fn select(&self, query: &str, progress: &Progress) -> Result<RowSet> {
        query::select(query, self, progress)
    }

    pub fn filtered(&self, filter: &str, progress: &Progress) -> Result<Self> {
        Ok(Self {
            scope: self.select(filter, progress)?.into(),
            filter: filter.trim().into(),
            ..self.clone()
        })
    }

    pub fn rows(&self, order: &Order, progress: &Progress) -> Result<Vec<usize>> {
        let mut rows: Vec<usize> = self.scope.iter().collect();
        order.sort(&mut rows, self, progress).map(|()| rows)
    }

    pub fn labels_in(&self, gold: Gold) -> &[Option<Label>] {
        if gold == Gold::Original { self.dataset().gold() } else { &self.corrected.labels }
    }

    /// `names` are the workspace's models and its datasets.
    pub fn complete(&self, query: &str, names: [&[String]; 2]) -> Completions {
        query::complete(query, self, self.eval.index(), names)
    }
}

impl QueryContext for Selection {
    fn dataset(&self) -> &Dataset {
        &self.eval.dataset.data
    }

    fn gold(&self) -> &[Option<Label>] {
        self.labels_in(self.gold)
    }

    fn corrected(&self) -> &Corrected {
        &self.corrected
    }

    fn saved_slices(&self) -> &BTreeMap<String, String> {
        &self.saved
    }

    fn outcome(&self, model: Option<&str>, progress: &Progress) -> Result<Arc<Outcome>> {
        self.eval.outcome_of(model.unwrap_or(&self.eval.model.name), progress)
    }

    fn index(&self, progress: &Progress) -> Result<Arc<Index>> {
        self.eval.obtain_index(progress)
    }

    fn copies(&self, dataset: Option<&str>) -> Result<Arc<Copies>> {
        self.eval.copies(dataset)
    }

    fn expression(&self, typed: &str) -> String {
        Headword::typed(typed, self.eval.language()).word
    }
}
