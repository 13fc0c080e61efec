//! The expected values are SciPy 1.18's and scikit-learn 1.9's, by the calls named beside them.

use rand::{RngExt, SeedableRng};

use super::behaviour::{BUILT_IN, Expectation, Suite};
use super::calibration::Reliability;
use super::slices::{Feature, Frame};
use super::statistics::{Errors, false_discovery_rates, mcnemar, wilson};
use super::*;
use crate::base::Random;
use crate::base::progress::Progress;
use crate::corpus::{Label, LabelSet};
use crate::model::Preset;
use crate::text::{Depth, LanguagePack, Pipeline};

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f64>, wanted: &[f64], share: f64) {
    let found: Vec<f64> = found.into_iter().collect();
    let is_near =
        |(found, wanted): (&f64, &f64)| (found - wanted).abs() <= share * wanted.abs() + 1e-17;
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_near), "{found:?}");
}

#[test]
fn intervals_and_tests_match_scipy() {
    // binomtest(k, n).proportion_ci(method="wilson")
    assert_near(wilson(81, 263), &[0.2552885198782742, 0.36620957698280004], 1e-9);
    assert_near(wilson(0, 20), &[0.0, 0.16112515805281935], 1e-9);
    // binomtest(b, b + c).pvalue
    assert_near(
        [mcnemar(6, 16), mcnemar(121, 59)],
        &[0.052478790283203125, 4.4344492637551645e-6],
        1e-6,
    );
    // fisher_exact(table, alternative="greater")
    let within = |wrong, tweets, all_wrong, all| {
        Errors { wrong, tweets }.fisher_exact_p(Errors { wrong: all_wrong, tweets: all })
    };
    assert_near(
        [within(3, 4, 4, 8), within(150, 250, 7150, 20632)],
        &[0.24285714285714283, 1.84428732867509e-16],
        1e-6,
    );
    // false_discovery_control(p), on the fifteen tests of Benjamini and Hochberg's own example
    let smallest = [0.0001, 0.0004, 0.0019, 0.0095, 0.0201, 0.0278, 0.0298, 0.0344, 0.0459];
    assert_near(
        false_discovery_rates(&smallest, 15),
        &[0.0015, 0.003, 0.0095, 0.03562, 0.0603, 0.06386, 0.06386, 0.0645, 0.0765],
        1e-3,
    );
}

fn outcome(labels: impl Iterator<Item = usize>) -> Outcome {
    let three = LabelSet::three_way();
    let probs: Vec<f32> =
        labels.flat_map(|label| [0, 1, 2].map(|class| f32::from(class == label))).collect();
    let predictions =
        Predictions::new(&probs, &three, &three, &LabelMap::between(&three, &three).unwrap());
    Outcome { learned: vec![false; probs.len() / 3], predictions }
}

#[test]
fn a_comparison_matches_scipys_paired_bootstrap_and_leaves_out_what_was_learned() {
    let gold: Vec<Option<Label>> = (0..600).map(|row| Some((row % 3) as Label)).collect();
    let old = outcome((0..600).map(|row| (row + usize::from(row % 5 < 2)) % 3));
    let mut new = outcome((0..600).map(|row| (row + 2 * usize::from(row % 7 < 2)) % 3));
    let compare = |old: &Outcome, new: &Outcome| {
        Comparison::new(&LabelSet::three_way(), &gold, &RowSet::all(600), [old, new])
    };
    let comparison = compare(&old, &new);
    // f1_score(labels=[0, 2], average="macro"); bootstrap(paired=True, method="percentile")
    assert_near(
        [comparison.difference(), comparison.p_value],
        &[0.11410847880299257, 4.461060662733518e-5],
        1e-6,
    );
    assert_near(comparison.interval, &[0.05655, 0.17316], 0.07);
    assert_eq!(
        (comparison.fixed, comparison.broken, comparison.verdict()),
        (170, 102, "+11.4, a real gain".into())
    );
    assert_eq!(compare(&old, &old).verdict(), "0.0, within noise");
    new.learned.fill(true);
    let nothing = compare(&old, &new);
    assert_eq!((nothing.left_out, nothing.interval, nothing.p_value), (600, [0.0; 2], 1.0));
}

#[test]
fn the_calibration_error_matches_scikit_learns_curve() {
    let answer = |row: usize| {
        let confidence = 0.345 + 0.65 * (row % 50) as f64 / 50.0;
        (confidence as f32, ((row * 7 % 10) as f64 / 10.0) < confidence - 0.1)
    };
    // calibration_curve(right, confidence, n_bins=10), weighted by each bin's size
    assert_near([Reliability::of((0..200).map(answer)).error()], &[0.03074], 1e-4);
    assert_eq!(Reliability::of([].into_iter()).error(), 0.0);
}

#[test]
fn empty_counts_have_defined_answers() {
    let none = Errors::default();
    assert_eq!(
        (none.rate(), none.interval(), none.fisher_exact_p(none), mcnemar(0, 0)),
        (0.0, [0.0, 1.0], 1.0, 1.0)
    );
}

/// 300 features of many sizes over 6,000 tweets, with a near copy of feature 40. Tweets are wrong at
/// random, and more often where they have all the `planted` features.
fn discover(seed: u64, planted: &[usize]) -> Vec<String> {
    let mut random = Random::seed_from_u64(seed);
    let mut feature = |number: u32| Feature {
        query: format!("f{number}"),
        rows: (0..6000).filter(|_| random.random_bool(1.0 / f64::from(number + 3))).collect(),
    };
    let mut features: Vec<Feature> = (0..300).map(&mut feature).collect();
    features.push(Feature { query: "copy".into(), rows: features[40].rows[3..].into() });
    let is_planted = |row: u32| {
        !planted.is_empty() && planted.iter().all(|&at| features[at].rows.contains(&row))
    };
    let wrong =
        (0..6000).filter(|&row| random.random_bool(if is_planted(row) { 0.85 } else { 0.3 }));
    let frame = Frame {
        population: RowSet::all(6000),
        wrong: RowSet::of(6000, wrong.map(|row| row as usize)),
    };
    frame
        .discover(features, &Progress::default())
        .unwrap()
        .0
        .into_iter()
        .map(|slice| slice.query)
        .collect()
}

#[test]
fn a_planted_slice_is_found_once_and_so_is_a_planted_pair() {
    assert!(matches!(&discover(1, &[40])[..], [only] if only == "f40" || only == "copy"));
    assert_eq!(discover(2, &[3, 5]), ["f5 f3"]);
}

#[test]
fn random_errors_have_no_slice() {
    let with_any = (0..40).filter(|&seed| !discover(seed, &[]).is_empty()).count();
    assert!(with_any <= 2, "{with_any} of 40");
}

#[test]
fn causes_are_told_from_the_text_alone() {
    let settings = Preset::load("default", &[]).unwrap().text;
    let pipeline = Pipeline::new(LanguagePack::built_in(), settings, Depth::Senses);
    for (text, wanted) in [
        ("the bus leaves at noon", &[][..]),
        ("lovely food and horrible service", &["opposing"]),
        ("not good, just awful", &["negation"]),
        ("c u tmrw #monday", &["spelling", "hashtag"]),
        ("my phone kicked the bucket", &["idiom"]),
        ("I love being ignored", &["opposing", "sarcasm"]),
    ] {
        let found = attributes::find(&pipeline.read(text), |_| false);
        let causes =
            TextAttribute::causes().filter(|cause| found.iter().any(|(other, _)| other == cause));
        assert_eq!(causes.map(TextAttribute::name).collect::<Vec<_>>(), wanted, "{text}");
    }
}

#[test]
fn behaviour_tests_fill_their_slots_alike_and_name_their_faults() {
    let suite = Suite::parse(BUILT_IN).unwrap();
    let cases = suite.cases(&suite.tests[1], [].into_iter()).unwrap();
    assert!(
        cases.len() == 160
            && cases.contains(&["The film was bad.", "The film was not bad."].map(String::from))
    );
    let fault = Suite::parse("[[test]]\nname = 'x'\nexpect = 'same'\ncases = [['{a}', 'b']]")
        .err()
        .unwrap();
    assert_eq!(format!("{fault:#}"), "the test 'x': there is no list 'a' under [words]");
    let judge = |wanted: Expectation, before: [f32; 3], after: [f32; 3]| {
        wanted.is_met([&before, &after], &LabelSet::three_way())
    };
    assert_eq!(judge(Expectation::Counterfactuals, [0.1, 0.1, 0.8], [0.3, 0.4, 0.3]), Some(true));
    assert_eq!(judge(Expectation::Counterfactuals, [0.1, 0.8, 0.1], [0.8, 0.1, 0.1]), None);
    assert_eq!(judge(Expectation::NoWeaker, [0.1, 0.1, 0.8], [0.1, 0.2, 0.7]), Some(false));
}
