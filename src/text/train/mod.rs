//! Builds `data/taggers.bin`, and measures each tagger on texts that it did not learn from.

mod learner;
pub mod mwe;
mod phrases;
pub mod pos;
mod speller;
mod usage;
pub mod wsd;

use anyhow::Result;
use rayon::prelude::*;

pub use speller::SpellingList;
pub use usage::WordVectors;

use super::dictionaries::Dictionaries;
use super::doc::Doc;
use super::eval::{GoldText, Tally, Task};
use super::pipeline::{Depth, Overrides};
pub use super::taggers::Taggers;
pub use super::taggers::usage::DIMENSIONS;
use phrases::Annotated;

/// Tweets are scored in so many parts, each by taggers that learned from the others.
const FOLDS: usize = 5;
/// The part-of-speech tagger sees DiMSUM so many times for each time that it sees SemCor.
const DIMSUM_REPEATS: usize = 2;

/// All that the taggers learn from.
pub struct TrainingData {
    /// With the collocations of some tweets, as a model would have.
    pub dictionaries: Dictionaries,
    pub spellings: Vec<GoldText>,
    pub spelling_lists: Vec<SpellingList>,
    /// Each of DiMSUM's texts, in each spacing.
    pub dimsum: Vec<[GoldText; 2]>,
    pub idioms: Vec<String>,
    pub semcor: Vec<Vec<GoldText>>,
    /// Never learned from.
    pub sense_check: Vec<GoldText>,
}

fn outside<T>(items: &[T], fold: usize) -> impl Iterator<Item = &T> {
    items.iter().enumerate().filter(move |(at, _)| at % FOLDS != fold).map(|(_, item)| item)
}

fn inside<T>(items: &[T], fold: usize) -> impl Iterator<Item = &T> {
    items.iter().skip(fold).step_by(FOLDS)
}

/// What `learn` makes with each fold held out, and then with none.
fn by_fold<T: Send>(learn: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    (0..=FOLDS).into_par_iter().map(learn).collect()
}

impl Taggers {
    pub fn from_tweets(tweets: &[&str], vectors: &WordVectors) -> Result<Self> {
        Ok(Self { usage: usage::learn(tweets, vectors)?, ..Self::default() })
    }

    fn check<'g>(
        &self,
        texts: impl Iterator<Item = &'g GoldText>,
        examples: &TrainingData,
        depth: Depth,
        tally: &mut Tally,
    ) {
        for gold in texts {
            tally.add(
                gold,
                &self.read(&gold.text, &examples.dictionaries, depth, &Overrides::default()),
            );
        }
    }

    fn record(&mut self, tally: &Tally, task: Task, data: &str) {
        self.scores.retain(|score| score.task != task);
        self.scores.extend(tally.score(task, data));
        self.scores.sort_by_key(|score| score.task as u8);
    }

    pub fn learn_spelling(&mut self, examples: &TrainingData) {
        let unschooled = Self { usage: self.usage.clone(), ..Self::default() };
        let folds = by_fold(|fold| {
            let texts: Vec<&GoldText> = outside(&examples.spellings, fold).collect();
            Self {
                speller: speller::learn(&texts, &examples.spelling_lists, &unschooled),
                ..unschooled.clone()
            }
        });
        let mut tally = Tally::default();
        for (fold, taggers) in folds[..FOLDS].iter().enumerate() {
            taggers.check(
                inside(&examples.spellings, fold),
                examples,
                Depth::Spellings,
                &mut tally,
            );
        }
        self.speller = folds[FOLDS].speller.clone();
        self.record(&tally, Task::Spelling, "W-NUT 2015's training tweets, cross-validated");
    }

    fn tagged<'g>(&self, gold: &'g GoldText) -> Doc<'g> {
        let mut reading = self.read(
            &gold.text,
            &Dictionaries::default(),
            Depth::Spellings,
            &Overrides::default(),
        );
        self.tag(&mut reading.tokens);
        reading
    }

    /// The expression tagger learns from parts of speech that are as often wrong as a new tweet's.
    pub fn learn_expressions(&mut self, examples: &TrainingData) {
        let folds = by_fold(|fold| {
            let dimsum = outside(&examples.dimsum, fold).flatten().filter(|text| text.is_tweet);
            let mut texts: Vec<&GoldText> = dimsum.collect::<Vec<_>>().repeat(DIMSUM_REPEATS - 1);
            texts.extend(
                outside(&examples.dimsum, fold).flatten().chain(examples.semcor.iter().flatten()),
            );
            texts.retain(|text| text.words.iter().any(|word| word.tag.is_some()));
            Self { parts: pos::learn(&texts, self), ..self.clone() }
        });
        let annotate = |at: usize, gold| {
            let reading = folds[at % FOLDS].tagged(gold);
            Annotated { spans: GoldText::spans(gold, &reading.tokens), reading }
        };
        let mut order: Vec<usize> = (0..examples.dimsum.len()).collect();
        order.sort_by_key(|at| at % FOLDS);
        let forms = |at: usize| (at, examples.dimsum[at].each_ref().map(|gold| annotate(at, gold)));
        let annotated: Vec<(usize, [Annotated; 2])> = order.into_iter().map(forms).collect();
        let listed = folds[FOLDS].listed_phrases(examples);
        let folds = by_fold(|fold| {
            let known = annotated.iter().filter(|(at, _)| at % FOLDS != fold);
            let texts: Vec<&[Annotated]> = known.map(|(_, forms)| &forms[..]).collect();
            let (phrases, expressions) =
                mwe::learn(&texts, &listed, &examples.dictionaries, &self.usage);
            Self { phrases, expressions, ..folds[fold].clone() }
        });
        let mut tally = Tally::default();
        for (fold, taggers) in folds[..FOLDS].iter().enumerate() {
            let tweets =
                inside(&examples.dimsum, fold).map(|forms| &forms[0]).filter(|text| text.is_tweet);
            taggers.check(tweets, examples, Depth::Expressions, &mut tally);
        }
        *self = folds[FOLDS].clone();
        for task in [Task::Expressions, Task::PartsOfSpeech] {
            self.record(&tally, task, "DiMSUM's training tweets, cross-validated");
        }
    }

    /// The dictionaries' phrases, with SemCor's counts.
    fn listed_phrases<'l>(&self, examples: &'l TrainingData) -> phrases::Entries {
        let annotate = |gold: &'l GoldText| {
            let reading = self.tagged(gold);
            let words = gold.words.iter();
            let spans =
                words.filter_map(|word| super::Span::of(word.tokens(&reading.tokens))).collect();
            Annotated { reading, spans }
        };
        let semcor: Vec<Annotated> = examples.semcor.iter().flatten().map(annotate).collect();
        let mut listed = phrases::listed(&examples.idioms, &self.usage);
        phrases::count(&mut listed, &semcor.iter().collect::<Vec<_>>(), 1);
        listed
    }

    pub fn learn_senses(&mut self, examples: &TrainingData) {
        self.senses = wsd::learn(&examples.semcor, self, &examples.dictionaries);
        let mut tally = Tally::default();
        self.check(examples.sense_check.iter(), examples, Depth::Senses, &mut tally);
        self.record(
            &tally,
            Task::Senses,
            "SemEval-2007's nouns and verbs, which are harder than most",
        );
    }
}
