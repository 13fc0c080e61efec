//! Deals a corpus out into training steps, shuffled afresh for each epoch.

use anyhow::Result;
use rand::RngExt;

use super::SsmweSettings;
use super::batch::Batch;
use crate::base::Random;
use crate::base::progress::Progress;
use crate::embedding::corpus::Corpus;

const WINDOWS_PER_STEP: usize = 512;

/// This deals out the batches of each training step.
pub struct Steps<'c> {
    corpus: &'c Corpus,
    settings: &'c SsmweSettings,
    edge: usize,
    random: Random,
    /// What is left of this epoch.
    tweets: Box<dyn Iterator<Item = (&'c [u32], i8)> + Send + 'c>,
    epochs_begun: usize,
    words_done: usize,
    places: Vec<Option<u32>>,
}

impl<'c> Steps<'c> {
    /// `edge` is the number after the last word's.
    pub fn new(
        corpus: &'c Corpus,
        settings: &'c SsmweSettings,
        edge: usize,
        random: Random,
    ) -> Self {
        let (tweets, places) = (Box::new(std::iter::empty()), vec![None; edge + 1]);
        Self { corpus, settings, edge, random, tweets, epochs_begun: 0, words_done: 0, places }
    }

    /// A batch for each of two threads. A last, short step is left out, since the rate is spent.
    pub fn next(&mut self, progress: &Progress) -> Result<Option<[Batch; 2]>> {
        Ok(self.half(progress)?.zip(self.half(progress)?).map(Into::into))
    }

    /// By the end of the last step given.
    pub fn share_done(&self) -> f32 {
        self.words_done as f32 / (self.settings.epochs * self.corpus.words.len()) as f32
    }

    fn half(&mut self, progress: &Progress) -> Result<Option<Batch>> {
        let (mut batch, all) = (Batch::default(), &self.corpus.words);
        while batch.polarities.len() < WINDOWS_PER_STEP / 2 {
            let Some((words, polarity)) = self.next_tweet() else { return Ok(None) };
            batch.add(words, polarity, self.settings.window, self.edge);
            batch.corruptions.extend(words.iter().map(|_| self.random.random_range(0..all.len())));
            self.words_done += words.len();
            progress.advance(1)?;
        }
        batch.corruptions.iter_mut().for_each(|drawn| *drawn = all[*drawn] as usize);
        Ok(Some(batch.renumbered(&mut self.places)))
    }

    fn next_tweet(&mut self) -> Option<(&'c [u32], i8)> {
        let tweet = self.tweets.next();
        if tweet.is_some() || self.epochs_begun == self.settings.epochs {
            return tweet;
        }
        self.tweets = Box::new(self.corpus.shuffled(&mut self.random));
        self.epochs_begun += 1;
        self.tweets.next()
    }
}
