//! Sets each published figure beside ours, and judges the papers' claims.

use serde::Serialize;

use super::published::*;
use super::results::Protocol::{self, HeldOut, Only2013, Pooled};
use super::results::Results;
use crate::analysis::Metric::{self, F1PN, MacroF1};
use crate::analysis::{Confusion, Spread};
use crate::base::display::grouped;
use crate::corpus::LabelSet;

/// A smaller difference is no finding, however well the seeds agree.
const MIN_EFFECT: f64 = 0.005;

/// The papers' tables, with our figures beside theirs.
pub struct Report {
    pub introduction: Vec<String>,
    pub sections: Vec<Section>,
}

/// One table of the report.
pub struct Section {
    pub title: &'static str,
    pub note: String,
    /// The headings of [`Figure::row`] and [`Figure::on`].
    pub headings: [&'static str; 2],
    pub figures: Vec<Figure>,
}

/// One published figure, and what we measured for it.
#[derive(Serialize)]
pub struct Figure {
    pub table: &'static str,
    pub row: String,
    pub on: String,
    pub unit: Unit,
    pub published: f64,
    pub measured: Vec<Measured>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<&'static str>,
}

/// What a [`Figure`] measures.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Score,
    Difference,
    Tweets,
}

/// Our value for a [`Figure`], by one metric and protocol.
#[derive(Serialize)]
pub struct Measured {
    pub column: &'static str,
    /// None where the workspace lacks the split.
    #[serde(flatten)]
    pub spread: Option<Spread>,
}

/// The workspace's resources, by name. Each is empty where it has none.
pub struct StandIns {
    pub lists: String,
    pub vectors: String,
    pub lexicons: String,
}

type Column = (&'static str, Metric, Protocol);

const HELD_OUT: Column = ("ours", MacroF1, HeldOut);
const POOLED: Column = ("ours, table 4's way", MacroF1, Pooled);
const AS_F1_PN: Column = ("ours as F1-PN", F1PN, HeldOut);

impl Report {
    pub fn new(results: &Results, seeds: u64, stand_ins: &StandIns) -> Self {
        let each = |splits: &[Split]| -> Vec<(String, Vec<Split>)> {
            splits.iter().map(|&split| (split.name(), vec![split])).collect()
        };
        let (first, second) = (each(&FIRST_SPLITS), each(&SECOND_SPLITS));
        let all = [("all test sets".into(), FIRST_SPLITS.into())];
        let tang = [("ours", F1PN, HeldOut), ("ours, trained on 2013", F1PN, Only2013)];
        let section = |title: &'static str, note: &str, figures: Vec<Figure>| Section {
            title,
            note: note.into(),
            headings: ["system", "tested on"],
            figures,
        };
        let sections = vec![
            claims(results),
            section(
                "Pandya and Oussalah, table 4: features",
                "Macro-F1. Each + row adds to the row above. The paper scores each year's training, development and \
                 test tweets together; \"table 4's way\" does the same, so it flatters wherever a year has training tweets.",
                figures("4", &TABLE_4, &first, &[HELD_OUT, POOLED, AS_F1_PN], results),
            ),
            section(
                "Pandya and Oussalah, table 5: baselines",
                "Macro-F1. The four published Coooolll figures up to Twitter 2014 are Tang and others' F1-PN, \
                 repeated there as macro-F1, so set them against our F1-PN.",
                figures("5", &TABLE_5, &first, &[HELD_OUT, AS_F1_PN], results),
            ),
            confusion_matrix(results),
            section(
                "Pandya and Oussalah, table 7: combinations",
                "Macro-F1, on the tweets of all their splits together.",
                figures("7", &TABLE_7, &all, &[HELD_OUT, POOLED], results),
            ),
            section(
                "Tang and others, table 3: three-way",
                "F1-PN. Their models learned from 2013's training and development sets, with C tuned on Twitter 2013's \
                 test set. Ours are tuned on development sets, 2013's among them.",
                figures("3 three-way", &THREE_WAY, &second, &tang, results),
            ),
            section(
                "Tang and others, table 3: two-way",
                "F1-PN, with neutral tweets left out of training and testing.",
                figures("3 two-way", &TWO_WAY, &second, &tang, results),
            ),
        ];
        Self { introduction: introduction(results, seeds, stand_ins), sections }
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.figures)
    }
}

fn scores(
    results: &Results,
    preset: &str,
    splits: &[Split],
    (_, metric, protocol): Column,
) -> Vec<f64> {
    results
        .confusions(preset, splits, protocol)
        .iter()
        .filter_map(|confusion| confusion.score(metric))
        .collect()
}

fn figures<const N: usize>(
    table: &'static str,
    rows: &[Row<N>],
    splits: &[(String, Vec<Split>)],
    columns: &[Column],
    results: &Results,
) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (row, preset, published) in rows {
        for ((on, splits), published) in splits.iter().zip(published) {
            let measure = |&column: &Column| Measured {
                column: column.0,
                spread: Spread::of(scores(results, preset, splits, column)),
            };
            figures.push(Figure {
                table,
                row: row.to_string(),
                on: on.clone(),
                unit: Unit::Score,
                published: (published * 100.0).round() / 1e4,
                measured: columns.iter().map(measure).collect(),
                verdict: None,
            });
        }
    }
    figures
}

fn confusion_matrix(results: &Results) -> Section {
    let labels = LabelSet::three_way();
    let printed = Confusion::from_counts(&labels, TABLE_6.map(Vec::from).into());
    let ours = results.confusions("paper", &FIRST_SPLITS, HeldOut);
    let figure = |row: &str, on: &str, unit: Unit, value: &dyn Fn(&Confusion) -> f64| Figure {
        table: "6",
        row: row.into(),
        on: on.into(),
        published: value(&printed),
        measured: vec![Measured {
            column: "ours",
            spread: Spread::of(ours.iter().map(value).collect()),
        }],
        verdict: None,
        unit,
    };
    let mut figures = Vec::new();
    for (gold, predicted) in
        labels.labels().flat_map(|gold| labels.labels().map(move |other| (gold, other)))
    {
        let count = |confusion: &Confusion| confusion.count(Some(gold), Some(predicted)) as f64;
        figures.push(figure(labels.name(gold), labels.name(predicted), Unit::Tweets, &count));
    }
    figures.push(figure("macro-F1", "all", Unit::Score, &|confusion| {
        confusion.score(MacroF1).unwrap_or(0.0)
    }));
    Section {
        title: "Pandya and Oussalah, table 6: confusion matrix",
        note: "SSMWE + SDWE + HC on all the test sets. The last row is worked out from the published counts; table 7 \
               gives the same model 75.46. (Their table 3 swaps the negative and neutral counts of 2016.)"
            .into(),
        headings: ["gold", "predicted"],
        figures,
    }
}

fn claims(results: &Results) -> Section {
    let mean = |row: &[f64]| row.iter().sum::<f64>() / row.len() as f64 / 100.0;
    let first = |better: &Row<6>, worse: &Row<6>| {
        (better.1, worse.1, mean(&better.2) - mean(&worse.2), MacroF1)
    };
    let second = |better: &Row<5>, worse: &Row<5>| {
        (better.1, worse.1, mean(&better.2) - mean(&worse.2), F1PN)
    };
    let claims = [
        ("SSWE beats word2vec", first(&TABLE_4[1], &TABLE_4[0])),
        ("MWEs help", first(&TABLE_4[2], &TABLE_4[1])),
        ("Senses help", first(&TABLE_4[3], &TABLE_4[2])),
        ("Hand-crafted features help", first(&TABLE_4[4], &TABLE_4[3])),
        ("WNE hurts", first(&TABLE_4[4], &TABLE_4[5])),
        ("The CNN beats NRC", first(&TABLE_5[3], &TABLE_5[0])),
        ("The CNN beats Coooolll", first(&TABLE_5[3], &TABLE_5[1])),
        ("The CNN beats SwissCheese", first(&TABLE_5[3], &TABLE_5[2])),
        ("Tang: SSWE adds to STATE", second(&THREE_WAY[1], &THREE_WAY[2])),
        ("Tang: SSWE beats W2V", second(&THREE_WAY[0], &THREE_WAY[3])),
    ];
    let figure =
        |(claim, (better, worse, published, metric)): (&str, (&str, &str, f64, Metric))| {
            let splits: &[Split] = if metric == F1PN { &SECOND_SPLITS } else { &FIRST_SPLITS };
            // The published difference is a mean over splits, so ours is too.
            let gains = splits.iter().map(|split| {
                let [better, worse] = [better, worse]
                    .map(|preset| scores(results, preset, &[*split], ("", metric, HeldOut)));
                better.iter().zip(worse).map(|(better, worse)| better - worse).collect::<Vec<f64>>()
            });
            let gains: Vec<Vec<f64>> = gains.filter(|gains| !gains.is_empty()).collect();
            let of_seed = |seed: usize| {
                gains.iter().map(|gains| gains[seed]).sum::<f64>() / gains.len() as f64
            };
            let spread = Spread::of((0..gains.first().map_or(0, Vec::len)).map(of_seed).collect());
            Figure {
                table: "claims",
                row: claim.into(),
                on: format!("{better} − {worse}"),
                unit: Unit::Difference,
                published,
                verdict: Some(spread.as_ref().map_or("untested", verdict)),
                measured: vec![Measured { column: "ours", spread }],
            }
        };
    Section {
        title: "Which claims hold",
        note: "Each difference is a mean over its paper's test sets, in macro-F1 or, for Tang and others, F1-PN. It is \
               clear if it is over half a point and every seed agrees on its sign; with one seed, if it is over a point."
            .into(),
        headings: ["claim", "presets"],
        figures: claims.into_iter().map(figure).collect(),
    }
}

fn verdict(gain: &Spread) -> &'static str {
    let least = if gain.values.len() > 1 { MIN_EFFECT } else { 2.0 * MIN_EFFECT };
    let is_clear =
        gain.mean.abs() > least && gain.values.iter().all(|value| value * gain.mean > 0.0);
    match (is_clear, gain.mean > 0.0) {
        (true, true) => "holds",
        (true, false) => "reversed",
        (false, _) => "no clear effect",
    }
}

fn introduction(results: &Results, seeds: u64, stand_ins: &StandIns) -> Vec<String> {
    let training = |preset: &str, only_2013: bool| {
        results.of(preset, only_2013).map(|scored| {
            format!("{} ({} tweets)", scored.trained_on.join(", "), grouped(scored.training_tweets))
        })
    };
    let tested = results.of("coooolll", false).into_iter().flat_map(|scored| &scored.confusions);
    let tested: Vec<String> = tested
        .map(|(name, confusion)| format!("{name} ({})", grouped(confusion.total())))
        .collect();
    let distant = results.of("coooolll", false).map_or(0, |scored| scored.distant_tweets);
    let or = |names: &str, otherwise: &str| {
        if names.is_empty() { otherwise.to_owned() } else { names.into() }
    };
    let spread = match seeds {
        1 => "of one seed".into(),
        _ => format!(
            "the mean ± the standard deviation of {seeds} seeds, each with its own embeddings"
        ),
    };
    vec![
        format!(
            "Published figures are as printed. Ours are {spread}, against the original gold labels, on test tweets that \
             no model learned from. A dash marks a split that the workspace lacks."
        ),
        format!(
            "- Training data: {}. The runs on 2013 alone: {}.",
            training("coooolll", false).unwrap_or_default(),
            training("coooolll", true).unwrap_or("none".into())
        ),
        format!("- Test data: {}.", tested.join(", ")),
        format!(
            "- For Sentiment140's 1.6 million tweets, and Tang and others' 10 million: {} distant tweets.",
            grouped(distant)
        ),
        format!(
            "- For WikiMWE: WordNet's multi-word lemmas, collocations from the distant tweets, and {}.",
            or(&stand_ins.lists, "no added list")
        ),
        format!(
            "- For GoogleNews: {}.",
            or(&stand_ins.vectors, "skip-gram, learned from the distant tweets")
        ),
        format!(
            "- The SVMs' lexicons and clusters: Hu and Liu's, and {}.",
            or(&stand_ins.lexicons, "PMI from the distant tweets")
        ),
    ]
}
