//! The solver against LIBLINEAR, the attributions, and the scope of a negation.

use std::process::Command;

use super::training::constraints;
use super::*;
use crate::base::Random;
use crate::base::progress::Progress;
use crate::model::{Package, Preset};

/// Coooolll, with a lexicon and clusters, as trained on the demo.
fn fixture() -> Svm {
    let bytes = std::fs::read("tests/fixtures/6340dba/analysis/svm.model").unwrap();
    Svm::load(&Package::unbundle(&bytes).unwrap().parts, 3).unwrap()
}

fn examples(labels: &LabelSet) -> Vec<Example<'static>> {
    let example = |row: &'static str| {
        let [_, label, text] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        Some(Example { text, label: labels.find(label)? })
    };
    include_str!("../../../data/demo/demo-train.tsv").lines().filter_map(example).collect()
}

/// LIBLINEAR's weights for each class, or `None` where it is not installed.
fn liblinear(rows: &[Row], examples: &[Example], options: &str) -> Option<Vec<(usize, Vec<f32>)>> {
    let line = |(row, example): (&Row, &Example)| {
        let dense = row.dense.iter().zip(0..).map(|(&value, feature)| (feature, value));
        let sorted: BTreeMap<u32, f32> = dense.chain(row.sparse.iter().copied()).collect();
        let cells = sorted.iter().map(|(feature, value)| format!(" {}:{value}", feature + 1));
        format!("{}{}\n", example.label, cells.collect::<String>())
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("rows"),
        rows.iter().zip(examples).map(line).collect::<String>(),
    )
    .unwrap();
    let mut train = Command::new("liblinear-train");
    train.args(options.split(' ')).args(["rows", "model"]).current_dir(&folder);
    assert!(train.output().ok()?.status.success());
    let model = std::fs::read_to_string(folder.path().join("model")).unwrap();
    let (header, weights) = model.split_once("\nw\n").unwrap();
    let order = header.lines().find_map(|line| line.strip_prefix("label ")).unwrap().split(' ');
    let column = |place: usize| {
        weights
            .lines()
            .map(|row| row.split_whitespace().nth(place)?.parse().ok())
            .collect::<Option<_>>()
    };
    Some(
        order
            .enumerate()
            .filter_map(|(place, class)| Some((class.parse().unwrap(), column(place)?)))
            .collect(),
    )
}

#[test]
fn the_solver_agrees_with_liblinear_on_the_same_features() {
    let changes = ["svm.cost=0.05", "svm.class_weights={negative=3.0,neutral=1.0,positive=1.0}"];
    let settings = Preset::load("nrc", &changes.map(String::from)).unwrap().svm;
    for labels in [LabelSet::three_way(), LabelSet::two_way()] {
        let (mut svm, examples, progress) = (fixture(), examples(&labels), Progress::default());
        let rows =
            svm.admit(&crate::model::train::context::texts(&examples), 1, &progress).unwrap();
        let Some(theirs) = liblinear(&rows, &examples, "-s 1 -c 0.05 -w0 3 -e 0.0001") else {
            // The harness hides what a passing test prints, but not what it writes to the stream.
            let line = b"SKIPPED the comparison with LIBLINEAR: liblinear-train is not installed\n";
            return std::io::Write::write_all(&mut std::io::stderr(), line).unwrap();
        };
        assert_eq!(theirs.len(), if labels.count() == 2 { 1 } else { 3 });
        let mut ours = vec![vec![0.0; svm.fit.weights[0].len()]; labels.count()];
        let of_class = |class| constraints(&rows, &examples, class, &labels, &settings).collect();
        let constraints: Vec<_> = (0..labels.count()).map(of_class).collect();
        let mut random = <Random as rand::SeedableRng>::seed_from_u64(1);
        solver::solve(&constraints, &mut ours, 1e-4, &mut random, &progress).unwrap();
        for (class, theirs) in theirs {
            let ours = &ours[class];
            assert!(theirs.len() > 5000 && theirs.iter().any(|weight| weight.abs() > 0.05));
            let worst = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < 1e-4, "class {class} of {labels}: {worst}");
        }
    }
}

#[test]
fn the_tokens_account_for_all_of_a_logit_but_the_bias() {
    let svm = fixture();
    let bias = svm.explain("", &Default::default(), &svm.encoder().pipeline).unwrap().logits;
    for text in ["I do NOT love love this sooo much, it's sad :( #fail!!", "idk 😀", "xqzzy"] {
        let explanation = svm.explain(text, &Default::default(), &svm.encoder().pipeline).unwrap();
        for (class, bias) in bias.iter().enumerate() {
            let sum = explanation.attribution(0..explanation.tokens.len(), class as u8) + bias;
            assert!((sum - explanation.logits[class]).abs() < 1e-4, "{text}");
        }
    }
}

#[test]
fn negation_reaches_to_the_end_of_its_clause() {
    let extractor = fixture().extractor;
    let keys = |text: &str| -> Vec<u64> {
        extractor.extract_all(&[text]).collect::<Vec<_>>()[0]
            .sparse
            .iter()
            .map(|feature| feature.0)
            .collect()
    };
    let shared = |text: &str| keys("good").iter().filter(|key| keys(text).contains(key)).count();
    assert_eq!(shared("not late, good"), keys("good").len());
    assert!(shared("not very good") < keys("good").len());
}
