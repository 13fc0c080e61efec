//! Behaviour tests: pairs of texts, and what a model's answers to them should have in common.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use regex::{Captures, NoExpand, Regex};
use serde::Deserialize;

use crate::base::Random;
use crate::base::math::kernel::argmax;
use crate::corpus::{Label, LabelSet};

pub const BUILT_IN: &str = include_str!("../../data/behaviour.toml");
const MAX_CASES: usize = 300;
/// A probability that falls by less has not weakened.
const TOLERANCE: f32 = 0.05;

static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a valid pattern"));

/// A file of behavioural tests, with the word lists that fill their templates.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(default)]
    words: BTreeMap<String, Vec<String>>,
    #[serde(rename = "test")]
    pub tests: Vec<Test>,
}

/// One behavioural test, as the file has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub name: String,
    /// `same`, `flips`, `no weaker`, or a label.
    pub expect: String,
    /// Each is a text, or a text and what it is changed to.
    #[serde(default)]
    cases: Vec<Vec<String>>,
    /// A pattern to replace in the dataset's own tweets.
    replace: Option<String>,
    #[serde(default)]
    with: String,
}

/// What a behavioural test expects of a model's predictions.
#[derive(Clone, Copy)]
pub enum Expectation {
    Same,
    Counterfactuals,
    NoWeaker,
    Is(Label),
}

impl Suite {
    pub fn parse(toml: &str) -> Result<Self> {
        let mut suite: Self = toml::from_str(toml)?;
        suite.tests.iter_mut().for_each(|test| test.expect = test.expect.trim().to_lowercase());
        for test in &suite.tests {
            let check = || {
                ensure!(
                    test.cases.is_empty() == test.replace.is_some(),
                    "it needs either `cases`, or `replace` and `with`"
                );
                let least =
                    if matches!(&*test.expect, "same" | "flips" | "no weaker") { 2 } else { 1 };
                ensure!(
                    test.cases.iter().all(|case| (least..=2).contains(&case.len())),
                    "each case must be [\"before\", \"after\"]"
                );
                test.replace.as_deref().map(Regex::new).transpose()?;
                for slot in test
                    .cases
                    .iter()
                    .flatten()
                    .chain([&test.with])
                    .flat_map(|text| SLOT.captures_iter(text))
                {
                    if suite.words.get(&slot[1]).is_none_or(Vec::is_empty) {
                        bail!("there is no list '{}' under [words]", &slot[1]);
                    }
                }
                Ok(())
            };
            check().with_context(|| format!("the test '{}'", test.name))?;
        }
        Ok(suite)
    }

    /// Fills the slots of some texts. A slot has one word in them all.
    fn fill<const N: usize>(&self, texts: [&str; N], random: &mut Random) -> [String; N] {
        let mut chosen: BTreeMap<String, String> = BTreeMap::new();
        texts.map(|text| {
            let word = |slot: &Captures| {
                let draw = || self.words[&slot[1]].choose(random).cloned().unwrap_or_default();
                chosen.entry(slot[1].into()).or_insert_with(draw).clone()
            };
            SLOT.replace_all(text, word).into_owned()
        })
    }

    /// A test's texts before and after, drawn with a fixed seed.
    pub fn cases<'t>(
        &self,
        test: &Test,
        tweets: impl Iterator<Item = &'t str>,
    ) -> Result<Vec<[String; 2]>> {
        let mut random = Random::seed_from_u64(1);
        if let Some(pattern) = test.replace.as_deref().map(Regex::new).transpose()? {
            let matching: Vec<&str> = tweets.filter(|tweet| pattern.is_match(tweet)).collect();
            let sample: Vec<&&str> = matching.sample(&mut random, MAX_CASES).collect();
            let change = |tweet: &&str| {
                let [with] = self.fill([&test.with], &mut random);
                [(*tweet).into(), pattern.replace_all(tweet, NoExpand(&with)).into()]
            };
            return Ok(sample.into_iter().map(change).collect());
        }
        let (mut cases, mut seen) = (Vec::new(), foldhash::HashSet::default());
        let draws = test.cases.iter().cycle().take(test.cases.len().max(10 * MAX_CASES));
        for case in draws.map(|case| self.fill([&case[0], &case[case.len() - 1]], &mut random)) {
            if cases.len() < MAX_CASES.max(test.cases.len()) && seen.insert(case.clone()) {
                cases.push(case);
            }
        }
        Ok(cases)
    }
}

impl Test {
    pub fn expectation(&self, labels: &LabelSet) -> Result<Expectation> {
        Ok(match self.expect.as_str() {
            "same" => Expectation::Same,
            "flips" => Expectation::Counterfactuals,
            "no weaker" => Expectation::NoWeaker,
            label => Expectation::Is(labels.parse(label).ok().with_context(|| {
                format!("`expect` must be same, flips, no weaker, or one of the model's labels ({labels})")
            })?),
        })
    }
}

impl Expectation {
    /// `None` where the first answer is neutral, which has no opposite and no strength.
    pub fn is_met(self, [before, after]: [&[f32]; 2], labels: &LabelSet) -> Option<bool> {
        let [old, new] = [before, after].map(argmax);
        let is_polar = labels.poles().is_none() || labels.sign(old as Label) != 0;
        match self {
            Self::Same => Some(old == new),
            Self::Counterfactuals => is_polar.then_some(old != new),
            Self::NoWeaker => is_polar.then_some(after[old] >= before[old] - TOLERANCE),
            Self::Is(label) => Some(new == usize::from(label)),
        }
    }
}
