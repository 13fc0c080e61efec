//! The throw-away models that doubt a dataset's labels, or learn its annotations.

use anyhow::Result;

use crate::analysis::query::QueryContext;
use crate::analysis::{LabelMap, Predictions};
use crate::annotation::Edit;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::model::out_of_fold::{self, ModelVote, OutOfFoldModel};
use crate::model::{Example, FineTuneData, Preset, STARTER, Start, TrainContext};
use crate::ops::evaluate::Selection;

/// Each further model takes as long to consult as the whole search.
const MAX_CONSULTED: usize = 2;

impl Predictions {
    /// From 0 to 1: the chance that a row's label is something else. A row with none raises no doubt.
    pub fn doubt(&self, row: usize, label: Option<Label>) -> f32 {
        label.map_or(0.0, |label| 1.0 - self.probabilities(row)[usize::from(label)])
    }
}

impl Selection {
    fn in_own_labels(&self, probabilities: &[f32]) -> Predictions {
        let labels = self.eval.labels();
        Predictions::new(
            probabilities,
            labels,
            labels,
            &LabelMap::between(labels, labels).unwrap_or_default(),
        )
    }

    fn texts(&self) -> Vec<&str> {
        self.dataset().keyed_texts().map(|(_, text)| text).collect()
    }

    /// Predictions from models that never saw each tweet's label. Those whose training data is unknown
    /// are consulted only if they are `vouched` for.
    pub fn out_of_fold_predictions(
        &self,
        vouched: &[String],
        progress: &Progress,
    ) -> Result<Predictions> {
        let (eval, labels, texts) = (&self.eval, self.eval.labels(), self.texts());
        let mut names = vouched.to_vec();
        for (name, manifest) in eval.workspace.models()?.into_iter().rev() {
            // A slow model would take minutes, and what an imported one learned from is unknown.
            let spec = manifest.card.system.spec();
            let is_known = !spec.cost.is_slow
                && !matches!(spec.start, Start::Elsewhere)
                && manifest.card.labels.same_as(labels);
            if is_known
                && !names.contains(&name)
                && name != STARTER
                && names.len() < vouched.len() + MAX_CONSULTED
            {
                let learned = eval.workspace.model(&name)?.model.learned;
                names.extend(out_of_fold::qualifies(&learned.marks(&texts)).then_some(name));
            }
        }
        names.retain(|name| name != STARTER);
        let outcomes =
            names.iter().map(|name| eval.outcome_of(name, progress)).collect::<Result<Vec<_>>>()?;
        let label_errors = outcomes
            .iter()
            .filter(|outcome| out_of_fold::qualifies(&outcome.learned))
            .map(|outcome| ModelVote {
                labels,
                probabilities: outcome.predictions.all_probabilities(),
                learned: &outcome.learned,
            });
        let probabilities = OutOfFoldModel::new()?.predict(
            (&texts, self.gold(), labels),
            &label_errors.collect::<Vec<_>>(),
            progress,
        )?;
        Ok(self.in_own_labels(&probabilities))
    }

    /// Most doubtful first, and then those with no label.
    pub fn sort_by_doubt(&self, rows: &mut [usize], opinion: &Predictions) {
        let gold = self.gold();
        // Near 1, a doubt has lost the digits that the chance of the label still has.
        let prob = |row: usize| {
            gold[row].map_or(2.0, |label| opinion.probabilities(row)[usize::from(label)])
        };
        rows.sort_by(|&a, &b| prob(a).total_cmp(&prob(b)));
    }

    /// The predictions of a copy of the model that has learned this dataset's annotations, and is not
    /// kept. None if there is nothing to learn.
    pub fn relearn(&self, progress: &Progress) -> Result<Option<Predictions>> {
        let (eval, data, corrected) = (&self.eval, self.dataset(), &self.corrected);
        let is_quick = eval.classifier().trainable().is_some() && !eval.model.model.cost().is_slow;
        let stand_in = (!is_quick).then(|| eval.workspace.model(STARTER)).transpose()?;
        let model = &stand_in.as_ref().unwrap_or(&eval.model).model;
        let is_same_task = model.labels().same_as(data.labels());
        let labels = if is_same_task { model.labels() } else { data.labels() };
        let example = |row: usize| {
            let is_wanted =
                !is_same_task || matches!(corrected.edits[row], Edit::Confirmed | Edit::Corrected);
            let label =
                labels.find(data.labels().name(corrected.labels[row].filter(|_| is_wanted)?))?;
            Some(Example { text: data.text(row), label })
        };
        let examples: Vec<Example> = data.rows().filter_map(example).collect();
        if examples.is_empty() {
            return Ok(None);
        }
        let (preset, device) = (&Preset::load("default", &[])?, &eval.device);
        let train_context = TrainContext {
            soft_labels: &[],
            checkpoint: None,
            preset,
            labels,
            seed: 1,
            device,
            development: &[],
            judge: &|_| 0.0,
            progress,
            title: "",
        };
        let trained = match is_same_task {
            true => model.trainable()?.fine_tune(
                &FineTuneData { corrections: &examples, examples: &[], familiar: &[] },
                &train_context,
            )?,
            false => model.trainable()?.transfer(model.labels(), &examples, &train_context)?,
        };
        let probabilities = crate::ops::evaluate::predictions::predict(
            &*trained.classifier,
            model.cost(),
            &self.texts(),
            device,
            progress,
        )?;
        let map = LabelMap::between(labels, data.labels()).unwrap_or_default();
        Ok(Some(Predictions::new(&probabilities, labels, data.labels(), &map)))
    }
}
