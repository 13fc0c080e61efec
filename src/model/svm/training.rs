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
use crate::model::course::{Course, Lesson, Revision, Speed, texts};
use crate::model::{Encoder, rehearsal};

/// About right, until it is calibrated.
const USUAL_SHARPNESS: f32 = 1.75;

/// A correction costs as much as so many ordinary tweets.
const CORRECTION_WEIGHT: f32 = 30.0;

impl Svm {
    pub fn train(
        encoder: Encoder,
        mut lexicons: Lexicons,
        distant: &[Lesson],
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let settings = course.preset.svm.clone();
        course.begin("Training the SVM", Self::work(lessons, course));
        if settings.state_features && !lexicons.has_pmi {
            lexicons.add_pmi(distant, &encoder, course.progress)?;
        }
        let pools = !course.preset.channels.is_empty();
        Self::fit(
            Extractor { encoder, lexicons: lexicons.into(), settings, pools },
            lessons,
            course,
        )
    }

    /// Each tweet counts once for its features, and once for each class.
    pub(super) fn work(lessons: &[Lesson], course: &Course) -> usize {
        lessons.len() * (1 + course.labels.count())
    }

    pub(super) fn fit(
        extractor: Extractor,
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let started = Instant::now();
        let weights = vec![vec![0.0; extractor.dense_width()]; course.labels.count()];
        let least = extractor.settings.min_count;
        let mut svm =
            Self::new(extractor, Fit { keys: Vec::new(), weights, sharpness: USUAL_SHARPNESS });
        let rows = svm.admit(&texts(lessons), least, course.progress)?;
        let settings = svm.extractor.settings.clone();
        svm.solve_each(course, lessons.len(), |class| {
            constraints(&rows, lessons, class, course.labels, &settings).collect()
        })?;
        let speed = Speed { examples: lessons.len(), seconds: started.elapsed().as_secs_f64() };
        Ok((svm, speed))
    }

    /// Moves as little as it can from this SVM's weights, and from its margins on rehearsed tweets.
    pub(super) fn revised(&self, revision: &Revision, course: &Course) -> Result<(Self, Speed)> {
        let (started, settings) = (Instant::now(), &self.extractor.settings);
        let lessons = [revision.corrections, revision.lessons].concat();
        course.begin("Learning the corrections", Self::work(&lessons, course));
        let mut svm = Self::new(self.extractor.clone(), self.fit.clone());
        let rows = svm.admit(&texts(&lessons), 1, course.progress)?;
        let (continuing, mut random) =
            (&course.preset.continuing, Random::seed_from_u64(course.seed));
        let rehearsed = rehearsal::tweets(
            continuing.rehearsals,
            revision,
            &self.extractor.encoder.vocabulary,
            &mut random,
        )?;
        let rehearsed: Vec<Row> =
            self.extractor.extract_all(&rehearsed).map(|keyed| self.row(keyed)).collect();
        svm.solve_each(course, lessons.len(), |class| {
            let mut all: Vec<Constraint> =
                constraints(&rows, &lessons, class, course.labels, settings).collect();
            all[..revision.corrections.len()]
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
        Ok((svm, Speed { examples: lessons.len(), seconds: started.elapsed().as_secs_f64() }))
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
        course: &Course,
        work: usize,
        constraints: impl Fn(usize) -> Vec<Constraint<'r>> + Sync,
    ) -> Result<()> {
        let (seed, progress, tolerance) =
            (course.seed, course.progress, self.extractor.settings.tolerance);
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
    lessons: &[Lesson],
    class: usize,
    labels: &LabelSet,
    settings: &SvmSettings,
) -> impl Iterator<Item = Constraint<'r>> {
    rows.iter().zip(lessons).map(move |(row, lesson)| {
        let is_own = usize::from(lesson.label) == class;
        let weight = settings
            .class_weights
            .get(labels.name(lesson.label))
            .filter(|_| is_own || labels.count() == 2);
        let cost = settings.cost * weight.unwrap_or(&1.0);
        Constraint { row, sign: if is_own { 1.0 } else { -1.0 }, margin: 1.0, cost }
    })
}
