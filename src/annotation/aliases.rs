//! The other names by which events may know a question or a tweet. Journals are never rewritten, so
//! these are applied as each event is read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::event::{Change, Event};
use crate::base::io::storage::{self, Format, content_hash};
use crate::corpus::TweetKey;

pub const FOLDER: &str = "aliases";
const FORMAT: Format = Format { kind: "aliases", version: 1 };

/// A workspace keeps several of these, and goes by all of them together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Aliases {
    /// Each name, and the question that it stands for.
    pub questions: BTreeMap<String, String>,
    /// The question of each version 3 answer whose dataset's name did not lead to its tweet.
    pub moved: BTreeMap<String, BTreeMap<TweetKey, String>>,
    /// What is said of the first key is said of the second too.
    pub tweets: BTreeSet<(TweetKey, TweetKey)>,
    /// The datasets from before there were questions that have been given theirs.
    pub upgraded: BTreeSet<String>,
}

impl Aliases {
    pub fn load(workspace: &Path) -> Result<Self> {
        let mut all = Self::default();
        for (_, path) in storage::list(&workspace.join(FOLDER), "json")? {
            all.extend(FORMAT.read_record(&path)?.unwrap_or_default());
        }
        Ok(all)
    }

    /// Keeps these beside the workspace's others.
    pub fn save(&self, workspace: &Path) -> Result<()> {
        if *self == Self::default() {
            return Ok(());
        }
        let name = format!("{}.json", self.hash()?);
        storage::write(&workspace.join(FOLDER).join(name), FORMAT.to_json(self)?.as_bytes())
    }

    /// Takes a name out of whichever of the workspace's files has it.
    pub fn forget_question(workspace: &Path, name: &str) -> Result<()> {
        for (_, path) in storage::list(&workspace.join(FOLDER), "json")? {
            let mut some: Self = FORMAT.read_record(&path)?.unwrap_or_default();
            if some.questions.remove(name).is_some() {
                storage::write(&path, FORMAT.to_json(&some)?.as_bytes())?;
            }
        }
        Ok(())
    }

    pub fn extend(&mut self, other: Self) {
        self.questions.extend(other.questions);
        for (name, tweets) in other.moved {
            self.moved.entry(name).or_default().extend(tweets);
        }
        self.tweets.extend(other.tweets);
        self.upgraded.extend(other.upgraded);
    }

    fn hash(&self) -> Result<String> {
        Ok(content_hash(&serde_json::to_vec(self)?))
    }

    /// Changes whenever the same events would give another ledger.
    pub(super) fn signature(&self) -> Result<String> {
        Ok(content_hash(&serde_json::to_vec(&(&self.questions, &self.moved, &self.tweets))?))
    }

    /// The question that a name stands for, which is usually itself.
    pub fn question<'a>(&'a self, mut name: &'a str) -> &'a str {
        let mut passed = Vec::new();
        while let Some(next) = self.questions.get(name) {
            // Two workspaces may each have linked to the other's name, and then met in a restore.
            if let Some(start) = passed.iter().position(|earlier| *earlier == name) {
                return passed[start..].iter().copied().min().unwrap_or(name);
            }
            passed.push(name);
            name = next;
        }
        name
    }

    /// The question that a change answers, or an empty name if it is about the tweet alone.
    pub(super) fn question_of<'a>(
        &'a self,
        event: &'a Event,
        change: &'a Change,
        tweet: TweetKey,
    ) -> &'a str {
        if !change.kind.is_answer() {
            return "";
        }
        if let Some(question) = &change.question {
            return self.question(question);
        }
        let named = self.question(&event.dataset);
        match self.moved.get(named).and_then(|tweets| tweets.get(&tweet)) {
            Some(other) => self.question(other),
            None => named,
        }
    }

    /// A key, and then the others of the same tweet.
    pub fn keys_of(&self, tweet: TweetKey) -> impl Iterator<Item = TweetKey> {
        let others = self.tweets.range((tweet, TweetKey(0))..=(tweet, TweetKey(u64::MAX)));
        std::iter::once(tweet).chain(others.map(|&(_, other)| other))
    }
}
