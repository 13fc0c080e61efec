//! Finds the dataset of each annotation that names its question or its tweet in another way than
//! this workspace does, and keeps what it finds as aliases.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;

use super::{is_other_topic, name_and_topic};
use crate::annotation::{Aliases, Annotation, Annotations, Ledger};
use crate::base::io::storage::Format;
use crate::corpus::TweetKey;
use crate::workspace::{DatasetInfo, Workspace};

const KEY_CHANGES: Format = Format { kind: "key changes", version: 1 };

/// A dataset, with as much of it as is needed to tell which annotations are its own.
struct Holder {
    info: DatasetInfo,
    question: String,
    tweets: HashSet<TweetKey>,
}

impl Holder {
    fn holds(&self, annotation: &Annotation) -> bool {
        let is_asked = !annotation.kind.is_answer() || annotation.question == self.question;
        is_asked && self.tweets.contains(&annotation.tweet)
    }

    fn could_hold(&self, annotation: &Annotation) -> bool {
        let label = annotation.value.filter(|_| annotation.kind.is_label());
        self.tweets.contains(&annotation.tweet)
            && label.is_none_or(|label| self.info.labels.find(label).is_some())
    }
}

impl Workspace {
    /// Call this when datasets or journals have been added. Returns the ledger as it then is.
    pub fn place_annotations(&self) -> Result<Ledger> {
        if !self.root.join("journals").exists() {
            return Ok(Ledger::default());
        }
        let (found, ledger) = self.find_aliases(Aliases::default(), false)?;
        found.save(&self.root).map(|()| ledger)
    }

    /// Adds to the aliases that have been `found` so far. `is_upgrade` says that the journals were last
    /// read by a misread that counted each label wherever its tweet was.
    pub fn find_aliases(&self, mut found: Aliases, is_upgrade: bool) -> Result<(Aliases, Ledger)> {
        // Each step may bring annotations within reach of the next.
        let mut step = 0;
        loop {
            let mut location = self.location();
            location.unsaved.extend(found.clone());
            let aliases = location.aliases()?;
            let ledger = Annotations::open(&location, None)?.ledger().clone();
            let holders = self.holders(&aliases, &ledger)?;
            let is_stray = |annotation: &Annotation| {
                annotation.tweet != TweetKey::EVERY
                    && !holders.iter().any(|own| own.holds(annotation))
            };
            let strays: Vec<Annotation> = ledger.all_standing().filter(is_stray).collect();
            let mut more = Aliases::default();
            while more == Aliases::default() && !strays.is_empty() && step < 3 {
                match step {
                    0 => more.tweets = self.other_keys(&strays, &holders, &aliases),
                    1 => more.questions = named_after_datasets(&strays, &holders),
                    _ => more.moved = found_by_tweet(&strays, &holders, &ledger, is_upgrade),
                }
                step += 1;
            }
            if more == Aliases::default() {
                return Ok((found, ledger));
            }
            found.extend(more);
        }
    }

    /// Every dataset that can be opened. Only its annotated tweets are kept, to save memory.
    fn holders(&self, aliases: &Aliases, ledger: &Ledger) -> Result<Vec<Holder>> {
        let annotated: HashSet<TweetKey> =
            ledger.all_standing().map(|annotation| annotation.tweet).collect();
        let mut holders = Vec::new();
        for info in self.all_datasets()? {
            let Ok(data) = self.stored_rows(&info) else { continue };
            let keys = data.rows().map(|row| data.key(row));
            holders.push(Holder {
                question: aliases.question(info.own_question()).into(),
                tweets: keys.filter(|key| annotated.contains(key)).collect(),
                info,
            });
        }
        Ok(holders)
    }

    /// A tweet with entities has one key where it was imported with them, and another where they were
    /// decoded. This leads each stray key to the one that a dataset here has.
    fn other_keys(
        &self,
        strays: &[Annotation],
        holders: &[Holder],
        known: &Aliases,
    ) -> BTreeSet<(TweetKey, TweetKey)> {
        let strays: HashSet<TweetKey> = strays.iter().map(|annotation| annotation.tweet).collect();
        let mut found = BTreeSet::new();
        for Holder { info, .. } in holders {
            let changes = self.kept(&KEY_CHANGES, &info.content, || {
                self.stored_rows(info)?.other_keys(&self.originals(info))
            });
            let is_new = |pair: &(TweetKey, TweetKey)| {
                strays.contains(&pair.0) && !known.tweets.contains(pair)
            };
            found.extend(changes.unwrap_or_default().into_iter().filter(is_new));
        }
        found
    }
}

/// A question that nobody here asks is that of the dataset which has its name and its tweets.
fn named_after_datasets(strays: &[Annotation], holders: &[Holder]) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for stray in strays.iter().filter(|stray| stray.kind.is_answer()) {
        if holders.iter().any(|own| own.question == stray.question) {
            continue;
        }
        // A second work package was once given a name like `corpus-2`.
        let numbered = stray.question.rsplit_once('-').filter(|(_, end)| end.parse::<u8>().is_ok());
        let stem = numbered
            .filter(|_| stray.is_upgraded && stray.provenance.queue.as_deref() == Some("assigned"));
        let (name, topic) = name_and_topic(stray.question);
        let is_named = |own: &&Holder| {
            own.info.name == name && !is_other_topic(own.info.own_question(), topic)
                || stem.is_some_and(|(stem, _)| own.info.name == stem)
        };
        if let Some(own) = holders.iter().filter(is_named).find(|own| own.could_hold(stray)) {
            found.insert(stray.question.to_owned(), own.question.clone());
        }
    }
    found
}

/// A version 3 answer names only a dataset, which may have been renamed since. It belongs to the one
/// question that has its tweet and its label. A colleague's may be to a question that is not asked
/// here at all, so it moves only if its labels speak for themselves, as polarities do.
fn found_by_tweet(
    strays: &[Annotation],
    holders: &[Holder],
    ledger: &Ledger,
    is_upgrade: bool,
) -> BTreeMap<String, BTreeMap<TweetKey, String>> {
    let answered: HashSet<&str> =
        ledger.all_standing().map(|annotation| annotation.question).collect();
    let mut moved: BTreeMap<String, BTreeMap<TweetKey, String>> = BTreeMap::new();
    for stray in strays.iter().filter(|stray| stray.is_upgraded) {
        let is_candidate = |own: &&Holder| {
            own.could_hold(stray)
                && (is_upgrade || stray.question.is_empty() || own.info.labels.poles().is_some())
        };
        let mut questions: BTreeSet<&str> =
            holders.iter().filter(is_candidate).map(|own| own.question.as_str()).collect();
        // One that was answered under its present name is less likely to be the renamed one.
        if questions.len() > 1 && !stray.question.is_empty() {
            questions.retain(|question| !answered.contains(question));
        }
        if let (Some(only), 1) = (questions.first(), questions.len()) {
            moved.entry(stray.question.into()).or_default().insert(stray.tweet, only.to_string());
        }
    }
    moved
}
