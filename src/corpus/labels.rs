//! Label sets, and the many ways in which people write polarity.

use crate::error::{Problem, Remedy};
use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// A place in a [`LabelSet`].
pub type Label = u8;

pub const NEGATIVE: &str = "negative";
pub const NEUTRAL: &str = "neutral";
pub const POSITIVE: &str = "positive";
pub const FIVE_POINTS: [&str; 5] = ["-2", "-1", "0", "1", "2"];

/// The names of a task's classes, in the order of the matrix and of the digit keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelSet(Vec<String>);

/// The polarity that a lower-case label stands for, if any.
pub fn polarity(label: &str) -> Option<&'static str> {
    match label {
        "negative" | "neg" => Some(NEGATIVE),
        "neutral" | "neu" | "objective" | "objective-or-neutral" => Some(NEUTRAL),
        "positive" | "pos" => Some(POSITIVE),
        _ => None,
    }
}

/// A label's one spelling, whatever its case, spacing, quotes or abbreviation.
pub fn canonical(label: &str) -> String {
    let label = label.trim().trim_matches('"').trim().to_lowercase();
    let label = if label.contains(char::is_whitespace) {
        label.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        label
    };
    // A data frame writes whole numbers so, and a word processor a minus.
    let number = || {
        label
            .replace('−', "-")
            .parse::<f64>()
            .ok()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e6)
    };
    let whole = || {
        number()
            .filter(|_| label.contains(['.', '+', '−']))
            .map(|number| (number as i64).to_string())
    };
    polarity(&label).map(String::from).or_else(whole).unwrap_or(label)
}

impl LabelSet {
    pub const MAX_LABELS: usize = 256;

    pub fn new<S: AsRef<str>>(names: &[S]) -> Result<Self> {
        let names: Vec<String> = names.iter().map(|name| canonical(name.as_ref())).collect();
        ensure!(
            (2..=Self::MAX_LABELS).contains(&names.len()),
            Problem::new(
                format!("a label set needs 2 to {} labels", Self::MAX_LABELS),
                Remedy::DeclareLabels
            )
        );
        for (i, name) in names.iter().enumerate() {
            ensure!(!name.is_empty(), "a label cannot be empty");
            ensure!(!names[..i].contains(name), "the label '{name}' is listed twice");
        }
        Ok(Self(names))
    }

    pub fn three_way() -> Self {
        Self([NEGATIVE, NEUTRAL, POSITIVE].map(String::from).into())
    }

    /// SemEval's subtasks C and E.
    pub fn five_point() -> Self {
        Self(FIVE_POINTS.map(String::from).into())
    }

    pub fn two_way() -> Self {
        Self([NEGATIVE, POSITIVE].map(String::from).into())
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn name(&self, label: Label) -> &str {
        &self.0[usize::from(label)]
    }

    pub fn labels(&self) -> impl Iterator<Item = Label> + use<> {
        (0..=Label::MAX).take(self.count())
    }

    /// How many of `given` are each label.
    pub fn tally(&self, given: impl Iterator<Item = Option<Label>>) -> Vec<usize> {
        let mut counts = vec![0; self.count()];
        given.flatten().for_each(|label| counts[usize::from(label)] += 1);
        counts
    }

    /// The label with exactly this name.
    pub fn find(&self, name: &str) -> Option<Label> {
        self.labels().find(|&label| self.name(label) == name)
    }

    /// The label that a user means by `typed`.
    pub fn parse(&self, typed: &str) -> Result<Label> {
        self.find(typed)
            .or_else(|| self.find(&canonical(typed)))
            .with_context(|| format!("there is no label '{typed}'; the labels are {self}"))
    }

    /// The negative and the positive label, where the set has both.
    pub fn poles(&self) -> Option<(Label, Label)> {
        self.find(NEGATIVE).zip(self.find(POSITIVE))
    }

    /// 1 for positive, -1 for negative and 0 for any other label.
    pub fn sign(&self, label: Label) -> i8 {
        i8::from(self.name(label) == POSITIVE) - i8::from(self.name(label) == NEGATIVE)
    }

    /// Each label's place on a scale, where the labels are numbers or degrees of polarity.
    pub fn ranks(&self) -> Option<Vec<f64>> {
        let rank = |name: &String| {
            let (strength, rest) = name.split_once([' ', '-', '_']).unwrap_or(("", name));
            let degree = match strength {
                "" => Some(1.0),
                "very" | "strongly" | "highly" | "extremely" => Some(2.0),
                "somewhat" | "slightly" | "weakly" => Some(0.5),
                _ => None,
            };
            let sign =
                [NEGATIVE, NEUTRAL, POSITIVE].iter().position(|pole| polarity(rest) == Some(pole));
            let polar = degree.zip(sign).map(|(degree, sign)| degree * (sign as f64 - 1.0));
            polar.or(name.parse().ok().filter(|number: &f64| number.is_finite()))
        };
        self.0.iter().map(rank).collect()
    }

    /// Whether both sets have the same labels, in any order.
    pub fn same_as(&self, other: &Self) -> bool {
        self.count() == other.count() && self.is_within(other)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|name| other.0.contains(name))
    }
}

impl fmt::Display for LabelSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}
