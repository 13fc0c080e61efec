//! The training tweets that are most like a tweet.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use crate::analysis::{Facet, Index, Term};
use crate::base::progress::Progress;
use crate::corpus::Role;
use crate::model::Explanation;
use crate::ops;
use crate::text::TokenKind;
use crate::workspace::{NamedModel, OpenDataset, Workspace};

const NEAREST: usize = 12;
/// A longer text is compared by its first words.
const MAX_WORDS: usize = 200;

/// A training tweet.
#[derive(Clone)]
pub struct Near {
    pub dataset: Arc<OpenDataset>,
    pub row: usize,
    /// From 0 to 1.
    pub likeness: f32,
    pub is_learned: bool,
}

/// A workspace's training sets, each with its index.
pub struct TrainingSets(Vec<(Arc<OpenDataset>, Index)>);

pub fn training_sets(
    workspace: &Workspace,
    model: &NamedModel,
    progress: &Progress,
) -> Result<TrainingSets> {
    let mut sets = Vec::new();
    for info in workspace.datasets()?.into_iter().filter(|info| info.role == Role::Train) {
        let dataset = workspace.open_dataset(info)?;
        // A near tweet is shown with its label, which blind work hides.
        if !ops::review::is_held_to_blind_work(workspace, &dataset.data)? {
            let index = ops::evaluate::index(workspace, model, &dataset, progress)?;
            sets.push((dataset.into(), index));
        }
    }
    Ok(TrainingSets(sets))
}

impl TrainingSets {
    /// By the words that they share, each weighed by its rarity and by its part in the prediction.
    pub fn nearest(&self, text: &str, explanation: &Explanation, model: &NamedModel) -> Vec<Near> {
        let sets = &self.0;
        let total: usize = sets.iter().map(|set| set.1.row_count()).sum();
        let push = |token: usize| {
            explanation.tokens[token]
                .attributions
                .iter()
                .fold(0.0, |most: f32, part| part.abs().max(most))
        };
        let strongest = (0..explanation.tokens.len()).map(push).fold(f32::MIN_POSITIVE, f32::max);
        let mut weights: BTreeMap<Term, f32> = BTreeMap::new();
        for (at, token) in explanation.tokens.iter().enumerate().take(MAX_WORDS) {
            if !matches!(token.kind, TokenKind::Link | TokenKind::Mention | TokenKind::Punctuation)
            {
                let term = Term(Facet::Word, token.lemma.to_lowercase());
                let tweets: usize = sets.iter().map(|set| set.1.tweets_with(&term)).sum();
                let rarity = ((total + 1) as f32 / (tweets + 1) as f32).ln();
                weights.insert(term, rarity * (1.0 + 2.0 * push(at) / strongest));
            }
        }
        let (whole, length) =
            (weights.values().sum::<f32>(), text.split_whitespace().count().max(1));
        let mut nearest = Vec::new();
        for (dataset, index) in sets {
            let mut shared: HashMap<usize, f32> = HashMap::default();
            for (term, weight) in &weights {
                index
                    .rows_with([term])
                    .iter()
                    .for_each(|row| *shared.entry(row).or_default() += weight / whole);
            }
            // A long tweet shares words with any other.
            let likeness = |row: usize, share: f32| {
                share * (length as f32 / dataset.data.length(row).max(length) as f32).sqrt()
            };
            let others = shared.into_iter().filter(|&(_, share)| share > 0.0);
            nearest.extend(others.map(|(row, share)| (likeness(row, share), dataset, row)));
        }
        nearest.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.data.id(a.2).cmp(b.1.data.id(b.2))));
        // Some training sets repeat others, and one annotation serves every copy.
        nearest.dedup_by_key(|(_, dataset, row)| dataset.data.key(*row));
        let near = |(likeness, dataset, row): (f32, &Arc<OpenDataset>, usize)| {
            let is_learned = model.model.learned.marks(&[dataset.data.text(row)])[0];
            Near { dataset: dataset.clone(), row, likeness, is_learned }
        };
        nearest.into_iter().take(NEAREST).map(near).collect()
    }
}
