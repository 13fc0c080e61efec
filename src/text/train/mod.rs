//! Builds `data/taggers.bin`, and measures each tagger on texts that it did not learn from.

mod adagrad;
mod bootstrap;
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

pub use super::doc::DIMENSIONS;
pub use super::taggers::Taggers;

use super::corrections::Overrides;
use super::dictionaries::Dictionaries;
use super::doc::Doc;
use super::eval::{GoldText, Tally};
use super::span::Span;
use super::taggers::Depth;
use super::taggers::mwe::phrases::PhraseEntries;
use super::taggers::score::Task;
use crate::lexicon::Lexicon;
use phrases::Annotated;

/// Tweets are scored in so many parts, each by taggers that learned from the others.
const FOLDS: usize = 5;
/// The part-of-speech tagger sees DiMSUM so many times for each time that it sees SemCor.
const DIMSUM_REPEATS: usize = 2;

/// These are the annotated texts and the lists that the taggers learn from.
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
    fn untrained(lexicon: &'static Lexicon) -> Self {
        Self {
            lexicon,
            usage: Default::default(),
            speller: Default::default(),
            pos: Default::default(),
            phrases: Default::default(),
            mwe: Default::default(),
            wsd: Default::default(),
            scores: Vec::new(),
            bootstrap_speller: None,
        }
    }

    /// Taggers that know how tweets use words, and have yet to learn all else.
    pub fn from_tweets(
        lexicon: &'static Lexicon,
        tweets: &[&str],
        vectors: &WordVectors,
    ) -> Result<Self> {
        let usage = usage::learn(&Self::bootstrap(lexicon), tweets, vectors)?;
        Ok(Self { usage, ..Self::untrained(lexicon) })
    }

    fn check<'g>(
        &self,
        texts: impl Iterator<Item = &'g GoldText>,
        data: &TrainingData,
        depth: Depth,
        tally: &mut Tally,
    ) {
        for gold in texts {
            tally.add(
                gold,
                &self.read(&gold.text, &data.dictionaries, depth, &Overrides::default()),
            );
        }
    }

    fn record(&mut self, tally: &Tally, task: Task, source: &str) {
        self.scores.retain(|score| score.task != task);
        self.scores.extend(tally.score(task, source));
        self.scores.sort_by_key(|score| score.task as u8);
    }

    pub fn learn_spelling(&mut self, data: &TrainingData) {
        let untrained = Self { usage: self.usage.clone(), ..Self::untrained(self.lexicon) };
        let folds = by_fold(|fold| {
            let texts: Vec<&GoldText> = outside(&data.spellings, fold).collect();
            Self {
                speller: speller::learn(&texts, &data.spelling_lists, &untrained),
                ..untrained.clone()
            }
        });
        let mut tally = Tally::default();
        for (fold, taggers) in folds[..FOLDS].iter().enumerate() {
            taggers.check(inside(&data.spellings, fold), data, Depth::Spellings, &mut tally);
        }
        self.speller = folds[FOLDS].speller.clone();
        self.record(&tally, Task::Spelling, "W-NUT 2015's training tweets, cross-validated");
    }

    fn tagged<'g>(&'g self, gold: &'g GoldText) -> Doc<'g> {
        let mut doc = self.read(
            &gold.text,
            &Dictionaries::default(),
            Depth::Spellings,
            &Overrides::default(),
        );
        self.tag(&mut doc.tokens);
        doc
    }

    /// The expression tagger learns from parts of speech that are as often wrong as a new tweet's.
    pub fn learn_expressions(&mut self, data: &TrainingData) {
        let folds = by_fold(|fold| {
            let dimsum = outside(&data.dimsum, fold).flatten().filter(|text| text.is_tweet);
            let mut texts: Vec<&GoldText> = dimsum.collect::<Vec<_>>().repeat(DIMSUM_REPEATS - 1);
            texts.extend(outside(&data.dimsum, fold).flatten().chain(data.semcor.iter().flatten()));
            texts.retain(|text| text.words.iter().any(|word| word.tag.is_some()));
            Self { pos: pos::learn(&texts, self), ..self.clone() }
        });
        let annotate = |at: usize, gold| {
            let doc = folds[at % FOLDS].tagged(gold);
            Annotated { spans: GoldText::spans(gold, &doc.tokens), doc }
        };
        let mut order: Vec<usize> = (0..data.dimsum.len()).collect();
        order.sort_by_key(|at| at % FOLDS);
        let forms = |at: usize| (at, data.dimsum[at].each_ref().map(|gold| annotate(at, gold)));
        let annotated: Vec<(usize, [Annotated; 2])> = order.into_iter().map(forms).collect();
        let listed = folds[FOLDS].listed_phrases(data);
        let folds = by_fold(|fold| {
            let known = annotated.iter().filter(|(at, _)| at % FOLDS != fold);
            let texts: Vec<&[Annotated]> = known.map(|(_, forms)| &forms[..]).collect();
            let (phrases, mwe) = mwe::learn(&texts, &listed, &data.dictionaries, &self.usage);
            Self { phrases, mwe, ..folds[fold].clone() }
        });
        let mut tally = Tally::default();
        for (fold, taggers) in folds[..FOLDS].iter().enumerate() {
            let tweets =
                inside(&data.dimsum, fold).map(|forms| &forms[0]).filter(|text| text.is_tweet);
            taggers.check(tweets, data, Depth::Expressions, &mut tally);
        }
        *self = folds[FOLDS].clone();
        for task in [Task::Expressions, Task::PartsOfSpeech] {
            self.record(&tally, task, "DiMSUM's training tweets, cross-validated");
        }
    }

    /// The dictionaries' phrases, with SemCor's counts.
    fn listed_phrases<'l>(&'l self, data: &'l TrainingData) -> PhraseEntries {
        let annotate = |gold: &'l GoldText| {
            let doc = self.tagged(gold);
            let words = gold.words.iter();
            let spans = words.filter_map(|word| Span::of(word.tokens(&doc.tokens))).collect();
            Annotated { doc, spans }
        };
        let semcor: Vec<Annotated> = data.semcor.iter().flatten().map(annotate).collect();
        let mut listed = phrases::listed(self.lexicon, &data.idioms, &self.usage);
        phrases::count(&mut listed, &semcor.iter().collect::<Vec<_>>(), 1);
        listed
    }

    pub fn learn_senses(&mut self, data: &TrainingData) {
        self.wsd = wsd::learn(&data.semcor, self, &data.dictionaries);
        let mut tally = Tally::default();
        self.check(data.sense_check.iter(), data, Depth::Senses, &mut tally);
        self.record(
            &tally,
            Task::Senses,
            "SemEval-2007's nouns and verbs, which are harder than most",
        );
    }
}
