//! Agreement beyond chance: Cohen's (1960) and Fleiss's (1971) kappa, and Krippendorff's alpha.
//! A unit is the labels that one tweet was given.

use std::collections::BTreeMap;

/// A label's place among all that were given, which may be more than the dataset has.
pub type Category = usize;

/// A coefficient, or why there is none.
pub type Coefficient = Result<f64, &'static str>;

const NOTHING_SHARED: &str = "no tweet has labels from two annotators";
const ONE_LABEL: &str = "every label is the same, so chance alone would give full agreement";

fn beyond_chance(disagreement: f64, by_chance: f64) -> Coefficient {
    if by_chance > 1e-12 { Ok(1.0 - disagreement / by_chance) } else { Err(ONE_LABEL) }
}

fn shares(labels: impl Iterator<Item = Category> + Clone, classes: usize) -> Vec<f64> {
    let (mut shares, total) = (vec![0.0; classes], labels.clone().count() as f64);
    labels.for_each(|label| shares[label] += 1.0 / total);
    shares
}

/// The sum of the distances between every two of a unit's labels, in both orders. It goes by how often
/// each label was given, since a unit may have thousands.
fn total_distance(unit: &[Category], distance: impl Fn(Category, Category) -> f64) -> f64 {
    let mut counts: BTreeMap<Category, f64> = BTreeMap::new();
    for &label in unit {
        *counts.entry(label).or_default() += 1.0;
    }
    let pairs = counts.iter().flat_map(|a| counts.iter().map(move |b| (a, b)));
    pairs.map(|((&a, of_a), (&b, of_b))| of_a * of_b * distance(a, b)).sum()
}

/// The mean over the units of the share of their pairs of labels that differ.
fn disagreement(units: &[&[Category]]) -> f64 {
    let share = |unit: &&[Category]| {
        total_distance(unit, |a, b| f64::from(a != b)) / (unit.len() * (unit.len() - 1)) as f64
    };
    units.iter().map(share).sum::<f64>() / units.len().max(1) as f64
}

/// Each unit has the first annotator's label and then the second's.
pub fn cohen(units: &[&[Category]], classes: usize) -> Coefficient {
    units.first().ok_or(NOTHING_SHARED)?;
    let [first, second] =
        [0, 1].map(|own| shares(units.iter().map(move |unit| unit[own]), classes));
    let alike: f64 = first.iter().zip(second).map(|(a, b)| a * b).sum();
    beyond_chance(disagreement(units), 1.0 - alike)
}

/// Each unit has the same number of labels, two or more.
pub fn fleiss(units: &[&[Category]], classes: usize) -> Coefficient {
    units.first().ok_or(NOTHING_SHARED)?;
    let all = shares(units.iter().copied().flatten().copied(), classes);
    beyond_chance(disagreement(units), 1.0 - all.iter().map(|share| share * share).sum::<f64>())
}

/// Each unit has two labels or more. It is ordinal if the labels have `ranks`, and else nominal.
pub fn krippendorff(units: &[&[Category]], classes: usize, ranks: Option<&[f64]>) -> Coefficient {
    units.first().ok_or(NOTHING_SHARED)?;
    let mut counts = vec![0.0; classes];
    units.iter().copied().flatten().for_each(|&label| counts[label] += 1.0);
    // The ordinal distance is that between the labels' mid-ranks among all that were given.
    let middle = |ranks: &[f64], own: usize| -> f64 {
        let part =
            |(rank, count): (&f64, &f64)| count * (ranks[own].total_cmp(rank) as i8 + 1) as f64;
        ranks.iter().zip(&counts).map(part).sum::<f64>() / 2.0
    };
    let middles: Option<Vec<f64>> =
        ranks.map(|ranks| (0..classes).map(|own| middle(ranks, own)).collect());
    let distance = |a: usize, b: usize| match &middles {
        Some(middles) => (middles[a] - middles[b]).powi(2),
        None => f64::from(a != b),
    };
    let within = |unit: &&[Category]| total_distance(unit, distance) / (unit.len() - 1) as f64;
    let pairs = (0..classes).flat_map(|a| (0..classes).map(move |b| (a, b)));
    let expected: f64 = pairs.map(|(a, b)| counts[a] * counts[b] * distance(a, b)).sum();
    beyond_chance(units.iter().map(within).sum(), expected / (counts.iter().sum::<f64>() - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(coefficient: Coefficient) -> f64 {
        (coefficient.unwrap() * 1000.0).round() / 1000.0
    }

    #[test]
    fn alpha_matches_krippendorffs_example_with_missing_labels() {
        // Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011).
        let units: [&[Category]; 11] = [
            &[0, 0, 0],
            &[1, 1, 2, 1],
            &[2, 2, 2, 2],
            &[2, 2, 2, 2],
            &[1, 1, 1, 1],
            &[0, 1, 2, 3],
            &[3, 3, 3, 3],
            &[0, 0, 1, 0],
            &[1, 1, 1, 1],
            &[4, 4, 4],
            &[0, 0],
        ];
        assert_eq!(rounded(krippendorff(&units, 5, None)), 0.743);
        assert_eq!(rounded(krippendorff(&units, 5, Some(&[1., 2., 3., 4., 5.]))), 0.815);
    }

    #[test]
    fn fleiss_matches_the_textbook_table_of_fourteen_raters() {
        let table = [
            [0, 0, 0, 0, 14],
            [0, 2, 6, 4, 2],
            [0, 0, 3, 5, 6],
            [0, 3, 9, 2, 0],
            [2, 2, 8, 1, 1],
            [7, 7, 0, 0, 0],
            [3, 2, 6, 3, 0],
            [2, 5, 3, 2, 2],
            [6, 5, 2, 1, 0],
            [0, 2, 2, 3, 7],
        ];
        let unit =
            |counts: [usize; 5]| (0..5).flat_map(|label| vec![label; counts[label]]).collect();
        let units: [Vec<Category>; 10] = table.map(unit);
        assert_eq!(rounded(fleiss(&units.each_ref().map(Vec::as_slice), 5)), 0.210);
    }

    #[test]
    fn cohen_matches_the_textbook_tables() {
        for (counts, kappa) in
            [([20, 5, 10, 15], 0.4), ([45, 15, 25, 15], 0.130), ([25, 35, 5, 35], 0.259)]
        {
            let cells: [&[Category]; 4] = [&[0, 0], &[0, 1], &[1, 0], &[1, 1]];
            let units: Vec<_> =
                cells.into_iter().zip(counts).flat_map(|(cell, n)| vec![cell; n]).collect();
            assert_eq!(rounded(cohen(&units, 2)), kappa);
        }
    }

    #[test]
    fn an_undefined_coefficient_says_why() {
        for (units, why) in
            [(&[][..], NOTHING_SHARED), (&[&[1, 1][..], &[1, 1], &[1, 1]][..], ONE_LABEL)]
        {
            assert_eq!(
                [cohen(units, 3), fleiss(units, 3), krippendorff(units, 3, None)],
                [Err(why); 3]
            );
        }
    }
}
