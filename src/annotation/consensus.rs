//! The rule that turns everyone's labels into the corrected gold.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Annotation, AnnotationKind, Ledger, located};
use crate::corpus::{Dataset, Label, TweetKey};
use crate::text::{FixList, Fixes};

/// What annotation has done to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    None,
    Confirmed,
    Corrected,
    /// Its annotators disagree, or chose a label that the dataset lacks, so the imported label stands.
    Disputed,
}

/// What the team makes of one tweet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<'l> {
    Unlabelled,
    Agreed(&'l str),
    Settled(&'l str),
    Disputed,
}

/// For each tag, the rows that it has been turned on or off for.
pub type Tags = BTreeMap<String, BTreeMap<usize, bool>>;

pub const ON: &str = "on";
pub const OFF: &str = "off";

/// A dataset's labels with the annotations applied.
pub struct Corrected {
    pub labels: Vec<Option<Label>>,
    pub edits: Vec<Edit>,
    pub tags: Tags,
    pub ledger: Ledger,
}

fn unanimous<'l>(mut remarks: impl Iterator<Item = Annotation<'l>>) -> Option<&'l str> {
    let first = remarks.next()?.value;
    first.filter(|_| remarks.all(|other| other.value == first))
}

impl Ledger {
    /// What is said of a row: the answers to its dataset's question, and all that is about the tweet.
    pub fn annotations_of<'l>(
        &'l self,
        dataset: &'l Dataset,
        row: usize,
    ) -> impl Iterator<Item = Annotation<'l>> + Clone {
        self.about(dataset.key(row)).filter(|annotation| {
            !annotation.kind.is_answer() || annotation.question == dataset.question
        })
    }

    /// A row's labels and rulings, by today's names. One may be a label that the dataset lacks.
    pub fn labels_of<'l>(
        &'l self,
        dataset: &'l Dataset,
        row: usize,
    ) -> impl Iterator<Item = Annotation<'l>> + Clone {
        self.annotations_of(dataset, row).filter(|annotation| annotation.kind.is_label()).map(
            |annotation| Annotation {
                value: annotation.value.map(|name| dataset.current_name(name)),
                ..annotation
            },
        )
    }

    /// Each annotator's label for a row, in order of name. Someone who gave two, on two machines, has none.
    pub fn votes<'l>(&'l self, dataset: &'l Dataset, row: usize) -> Vec<(Annotation<'l>, &'l str)> {
        let given = self
            .labels_of(dataset, row)
            .filter(|annotation| *annotation.kind == AnnotationKind::Label);
        let mut given: Vec<Annotation> = given.collect();
        given.sort_by_key(|annotation| (annotation.annotator, annotation.event));
        let vote = |own: &[Annotation<'l>]| Some((own[0], unanimous(own.iter().copied())?));
        given.chunk_by(|a, b| a.annotator == b.annotator).filter_map(vote).collect()
    }

    /// The votes as agreement counts them: where a label was given blind and changed in sight, the blind one.
    pub fn independent_votes<'l>(
        &'l self,
        dataset: &'l Dataset,
        row: usize,
    ) -> Vec<(Annotation<'l>, &'l str)> {
        let mut votes = self.votes(dataset, row);
        for (annotation, label) in &mut votes {
            if let Some(blind) = annotation.provenance.blind_answer(annotation.value) {
                *label = dataset.current_name(blind);
            }
        }
        votes
    }

    /// Whether the annotator who has the ledger open now says something of one aspect of a row.
    pub fn has_own(&self, dataset: &Dataset, row: usize, kind: &AnnotationKind) -> bool {
        self.annotations_of(dataset, row)
            .any(|annotation| annotation.is_own && annotation.kind == kind)
    }

    /// Whether they have ever labelled a row, even if they have since withdrawn the label.
    pub fn has_ever_labelled(&self, dataset: &Dataset, row: usize) -> bool {
        self.standing(dataset.key(row)).any(|annotation| {
            annotation.is_own
                && *annotation.kind == AnnotationKind::Label
                && annotation.question == dataset.question
        })
    }

    /// A ruling holds while it has weighed every label and ruling that differs from it. Without one,
    /// a label counts when everyone who gave the tweet one agrees. Either must be a label of the dataset.
    pub fn verdict<'l>(&'l self, dataset: &'l Dataset, row: usize) -> Verdict<'l> {
        let all = self.labels_of(dataset, row);
        let holds = |adjudication: &Annotation| {
            let is_answered = |other: Annotation| {
                other.value == adjudication.value
                    || adjudication.provenance.weighed.binary_search(&other.event).is_ok()
            };
            *adjudication.kind == AnnotationKind::Adjudication && all.clone().all(is_answered)
        };
        let is_known = |label: &&str| dataset.all_label_names().any(|own| own == *label);
        let settled = unanimous(all.clone().filter(holds)).filter(is_known);
        match (settled, unanimous(all.clone()).filter(is_known)) {
            (Some(label), _) => Verdict::Settled(label),
            (None, Some(label)) => Verdict::Agreed(label),
            (None, None) if all.clone().next().is_some() => Verdict::Disputed,
            (None, None) => Verdict::Unlabelled,
        }
    }

    pub fn label(&self, dataset: &Dataset, row: usize) -> (Option<Label>, Edit) {
        let original = dataset.gold()[row];
        match self.verdict(dataset, row) {
            Verdict::Unlabelled => (original, Edit::None),
            Verdict::Disputed => (original, Edit::Disputed),
            Verdict::Agreed(name) | Verdict::Settled(name) => match dataset.labels().find(name) {
                given @ Some(_) if given == original => (original, Edit::Confirmed),
                given => (given, Edit::Corrected),
            },
        }
    }

    pub fn apply_to(&self, dataset: &Dataset) -> Corrected {
        let rows = dataset.rows().into_par_iter().with_min_len(1 << 16);
        let (labels, edits) = rows.map(|row| self.label(dataset, row)).unzip();
        let mut tags = Tags::new();
        let has_tags = self.kinds.values.iter().any(|kind| matches!(kind, AnnotationKind::Tag(_)));
        for row in dataset.rows().filter(|_| has_tags) {
            for annotation in self.about(dataset.key(row)) {
                if let AnnotationKind::Tag(tag) = annotation.kind {
                    // A tag is on if anyone has it on.
                    let is_on = tags.entry(tag.clone()).or_default().entry(row).or_default();
                    *is_on |= annotation.value == Some(ON);
                }
            }
        }
        Corrected { labels, edits, tags, ledger: self.clone() }
    }

    /// The corrections to how a tweet is read. One counts unless someone contradicts it.
    pub fn fixes_of(&self, tweet: TweetKey) -> FixList {
        let agreed = |annotation: Annotation| {
            let AnnotationKind::Fix(target) = annotation.kind else { return None };
            let rivals = self.about(tweet).filter(|other| other.kind == annotation.kind);
            Some((target.clone(), unanimous(rivals).map(String::from)))
        };
        self.standing(tweet).filter_map(agreed).collect()
    }

    /// The same, each at its place in the tweet's text.
    pub fn fixes_in(&self, tweet: TweetKey, text: &str) -> FixList {
        let fixes = self.fixes_of(tweet).into_iter();
        // A correction that is made again must outweigh its withdrawal under the older place.
        let (said, withdrawn): (Vec<_>, Vec<_>) = fixes.partition(|(_, value)| value.is_some());
        let all = withdrawn.into_iter().chain(said);
        all.map(|(target, value)| (located(&target, text), value)).collect()
    }

    /// The corrections for everywhere, and those for some tweets.
    pub fn fixes<'t>(&self, tweets: impl Iterator<Item = (TweetKey, &'t str)>) -> Fixes {
        let mut fixes = Fixes::default();
        if self.kinds.values.iter().any(|kind| matches!(kind, AnnotationKind::Fix(_))) {
            fixes.add(None, self.fixes_of(TweetKey::EVERY));
            tweets.for_each(|(tweet, text)| fixes.add(Some(text), self.fixes_in(tweet, text)));
        }
        fixes
    }
}

impl Corrected {
    /// Each tag that is on or off for a row.
    pub fn tags_of(&self, row: usize) -> impl Iterator<Item = (&str, bool)> {
        self.tags.iter().filter_map(move |(name, rows)| Some((name.as_str(), *rows.get(&row)?)))
    }

    pub fn count(&self, edit: Edit) -> usize {
        self.edits.iter().filter(|&&other| other == edit).count()
    }
}
