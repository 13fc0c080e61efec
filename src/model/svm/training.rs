//! Fits an SVM, one class against the rest, from scratch or from another.

use std::time::Instant;

use anyhow::Result;
use foldhash::HashMap;
use rand::SeedableRng;
use rayon::prelude::*;

use super::solver::{Constraint, Row, TOGETHER, solve};
use super::{Extractor, Fit, Keyed, Lexicons, Svm, SvmSettings};
use crate::base::Random;
use crate::base::progress::Progress;
use crate::corpus::LabelSet;
use crate::model::Encoder;
use crate::model::train::context::{Example, FineTuneData, Speed, TrainContext, texts};
use crate::model::train::rehearsal;

/// About right, until it is calibrated.
const DEFAULT_INVERSE_TEMPERATURE: f32 = 1.75;

/// A correction costs as much as so many ordinary tweets.
const CORRECTION_WEIGHT: f32 = 30.0;

impl Svm {
    pub fn train(
        encoder: Encoder,
        mut lexicons: Lexicons,
        distant: &[Example],
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let settings = train_context.preset.svm.clone();
        train_context.begin("Training the SVM", Self::work(examples, train_context));
        if settings.state_features && !lexicons.has_pmi {
            lexicons.add_pmi(distant, &encoder, train_context.progress)?;
        }
        let pools = !train_context.preset.channels.is_empty();
        Self::fit(
            Extractor { encoder, lexicons: lexicons.into(), settings, pools },
            examples,
            train_context,
        )
    }

    /// Each tweet counts once for its features, and once for each class.
    pub(super) fn work(examples: &[Example], train_context: &TrainContext) -> usize {
        examples.len() * (1 + train_context.labels.count())
    }

    pub(super) fn fit(
        extractor: Extractor,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let started = Instant::now();
        let weights = vec![vec![0.0; extractor.dense_width()]; train_context.labels.count()];
        let least = extractor.settings.min_count;
        let mut svm = Self::new(
            extractor,
            Fit { keys: Vec::new(), weights, inverse_temperature: DEFAULT_INVERSE_TEMPERATURE },
        );
        let rows = svm.admit(&texts(examples), least, train_context.progress)?;
        let settings = svm.extractor.settings.clone();
        svm.solve_each(train_context, examples.len(), |class| {
            constraints(&rows, examples, class, train_context.labels, &settings).collect()
        })?;
        let speed = Speed { examples: examples.len(), seconds: started.elapsed().as_secs_f64() };
        Ok((svm, speed))
    }

    /// Moves as little as it can from this SVM's weights, and from its margins on rehearsed tweets.
    pub(super) fn fine_tuned(
        &self,
        fine_tune_data: &FineTuneData,
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let (started, settings) = (Instant::now(), &self.extractor.settings);
        let examples = [fine_tune_data.corrections, fine_tune_data.examples].concat();
        train_context.begin("Learning the corrections", Self::work(&examples, train_context));
        let mut svm = Self::new(self.extractor.clone(), self.fit.clone());
        let rows = svm.admit(&texts(&examples), 1, train_context.progress)?;
        let (continuing, mut random) =
            (&train_context.preset.continuing, Random::seed_from_u64(train_context.seed));
        let rehearsed = rehearsal::tweets(
            continuing.rehearsals,
            fine_tune_data,
            &self.extractor.encoder.vocabulary,
            &mut random,
        )?;
        let rehearsed: Vec<Row> =
            self.extractor.extract_all(&rehearsed).map(|keyed| self.row(keyed)).collect();
        svm.solve_each(train_context, examples.len(), |class| {
            let mut all: Vec<Constraint> =
                constraints(&rows, &examples, class, train_context.labels, settings).collect();
            all[..fine_tune_data.corrections.len()]
                .iter_mut()
                .for_each(|new| new.cost *= CORRECTION_WEIGHT);
            for row in &rehearsed {
                let (old, cost) = (row.dot(&self.fit.weights[class]), settings.cost);
                all.extend([1.0, -1.0].map(|sign| Constraint {
                    row,
                    sign,
                    margin: sign * old,
                    cost,
                }));
            }
            all
        })?;
        Ok((svm, Speed { examples: examples.len(), seconds: started.elapsed().as_secs_f64() }))
    }

    /// The texts' rows, once the new features that at least so many of them have are given weights.
    pub(super) fn admit(
        &mut self,
        texts: &[&str],
        least: u32,
        progress: &Progress,
    ) -> Result<Vec<Row>> {
        let counted =
            self.extractor.extract_all(texts).map(|keyed| progress.advance(1).map(|()| keyed));
        let keyed: Vec<Keyed> = counted.collect::<Result<_>>()?;
        let mut counts: HashMap<u64, u32> = HashMap::default();
        let mut new = Vec::new();
        for &(key, _) in keyed.iter().flat_map(|keyed| &keyed.sparse) {
            let count = counts.entry(key).or_default();
            *count += 1;
            new.extend((*count == least.max(1) && !self.numbers.contains_key(&key)).then_some(key));
        }
        // The commonest features' weights then lie together, and stay in the processor's cache.
        new.sort_by_cached_key(|key| std::cmp::Reverse(counts[key]));
        let first = (self.extractor.dense_width() + self.fit.keys.len()) as u32;
        self.numbers.extend(new.iter().copied().zip(first..));
        self.fit.keys.extend(new);
        let width = self.extractor.dense_width() + self.fit.keys.len();
        self.fit.weights.iter_mut().for_each(|weights| weights.resize(width, 0.0));
        Ok(keyed.into_par_iter().map(|keyed| self.row(keyed)).collect())
    }

    fn solve_each<'r>(
        &mut self,
        train_context: &TrainContext,
        work: usize,
        constraints: impl Fn(usize) -> Vec<Constraint<'r>> + Sync,
    ) -> Result<()> {
        let (seed, progress, tolerance) =
            (train_context.seed, train_context.progress, self.extractor.settings.tolerance);
        self.fit.weights.par_chunks_mut(TOGETHER).enumerate().try_for_each(|(group, weights)| {
            let classes = (group * TOGETHER..).take(weights.len());
            let all: Vec<Vec<Constraint>> = classes.map(&constraints).collect();
            solve(&all, weights, tolerance, &mut Random::seed_from_u64(seed), progress)?;
            progress.advance(work * weights.len())
        })
    }
}

/// As in LIBLINEAR, a class's weight counts only in its own problem, unless there are just two.
pub fn constraints<'r>(
    rows: &'r [Row],
    examples: &[Example],
    class: usize,
    labels: &LabelSet,
    settings: &SvmSettings,
) -> impl Iterator<Item = Constraint<'r>> {
    rows.iter().zip(examples).map(move |(row, example)| {
        let is_own = usize::from(example.label) == class;
        let weight = settings
            .class_weights
            .get(labels.name(example.label))
            .filter(|_| is_own || labels.count() == 2);
        let cost = settings.cost * weight.unwrap_or(&1.0);
        Constraint { row, sign: if is_own { 1.0 } else { -1.0 }, margin: 1.0, cost }
    })
}
