//! The scores, the confusion matrix and the reliability of the model's confidence.

use anyhow::{Result, ensure};

use crate::analysis::calibration::{BINS, Reliability};
use crate::analysis::query::{Ground, both};
use crate::analysis::statistics::wilson;
use crate::analysis::{Evaluation, MACRO_MAE, Metric};
use crate::base::display::{counted, grouped, points};
use crate::base::progress::Progress;
use crate::base::sheet::{Cell, Chart, Gauge, Row, Sheet};
use crate::workspace::Study;

impl Study {
    pub fn evaluate(&self, progress: &Progress) -> Result<Evaluation> {
        Ok(self.outcome(None, progress)?.evaluate(
            self.dataset().labels(),
            self.gold(),
            self.scored()?.iter(),
        ))
    }

    /// The scores, and the matrix.
    pub fn scores(&self, progress: &Progress) -> Result<[Sheet; 2]> {
        let (Evaluation { confusion, learned }, subject) =
            (self.evaluate(progress)?, &self.subject);
        let title = format!(
            "{} on {}: {}, {} gold",
            subject.model.name,
            subject.dataset.info.name,
            counted(confusion.total(), "tweet"),
            self.gold.name()
        );
        let mut scores = Sheet::new(
            "scores",
            title,
            &[("measure", "measure"), ("score", "score"), ("meaning", "")],
        );
        if learned > 0 {
            scores.note =
                format!("The model learned from {} of them, which flatters it.", grouped(learned));
        }
        let row = |metric: Metric| {
            Some(Row::new([
                Cell::text(metric.name()),
                Cell::points(confusion.score(metric)?),
                Cell::text(metric.meaning()),
            ]))
        };
        scores.rows.extend(Metric::ALL.into_iter().filter_map(row));
        let distance = |error: f64| {
            Row::new([
                Cell::text(MACRO_MAE[0]),
                Cell::Number(format!("{error:.3}"), error.into()),
                Cell::text(MACRO_MAE[1]),
            ])
        };
        scores.rows.extend(confusion.macro_mae().map(distance));
        let labels = subject.labels();
        let headings = ["gold \\ predicted"]
            .into_iter()
            .chain(labels.names().iter().map(String::as_str))
            .chain(["precision", "recall", "F1"]);
        let mut matrix = Sheet::new(
            "matrix",
            "Confusion matrix",
            &headings.map(|name| (name, name)).collect::<Vec<_>>(),
        );
        for (label, counts) in labels.labels().zip(confusion.counts()) {
            let class = confusion.class(label);
            let cells = [Cell::text(labels.name(label))]
                .into_iter()
                .chain(counts.iter().copied().map(Cell::count));
            let cell =
                |score| if confusion.has_class(label) { Cell::points(score) } else { Cell::none() };
            let class_scores = [class.precision, class.recall, class.f1].map(cell);
            matrix.rows.push(Row::new(cells.chain(class_scores).collect::<Vec<_>>()));
        }
        Ok([scores, Sheet { chart: Some(Chart::Heat), ..matrix }])
    }

    pub fn calibration(&self, progress: &Progress) -> Result<Sheet> {
        let (outcome, gold) = (self.outcome(None, progress)?, self.gold());
        let predictions = &outcome.predictions;
        ensure!(
            predictions.has_probabilities,
            "these predictions came without probabilities, so they have no calibration"
        );
        let rows = self.scored()?;
        let filter = self.scored_filter();
        let reliability = Reliability::of(rows.iter().map(|row| {
            (predictions.confidence(row), gold[row] == Some(predictions.labels()[row]))
        }));
        let columns = [
            ("bin", "confidence"),
            ("tweets", "tweets"),
            ("confidence", "mean"),
            ("accuracy", "right"),
            ("interval", "95%"),
            ("gap", "gap"),
        ];
        let mut sheet = Sheet {
            chart: Some(Chart::Reliability),
            ..Sheet::new("calibration", "Calibration", &columns)
        };
        for (place, bin) in
            reliability.0.into_iter().enumerate().filter(|(_, bin)| bin.errors.tweets > 0)
        {
            let [low, high] = [place, place + 1].map(|edge| edge as f32 / BINS as f32);
            let (tweets, accuracy, confidence) =
                (bin.errors.tweets, bin.accuracy(), bin.confidence());
            let interval = wilson(tweets - bin.errors.wrong, tweets);
            let cells = [
                Cell::text(format!("{low:.1} to {high:.1}")),
                Cell::count(tweets),
                Cell::points(confidence),
                Cell::points(accuracy),
                Cell::interval(interval),
                Cell::change(accuracy - confidence),
            ];
            sheet.rows.push(Row {
                gauge: Some(Gauge { value: accuracy, interval, reference: confidence }),
                remark: format!(
                    "On these it is {}% sure, and {}% right.",
                    points(confidence),
                    points(accuracy)
                ),
                ..Row::new(cells).opening(both(&filter, &format!("conf>{low} conf<={high}")))
            });
        }
        let (error, excess) = (reliability.error(), reliability.overconfidence());
        sheet.facts.extend([
            ("n".into(), rows.count().into()),
            ("ece".into(), error.into()),
            ("overconfidence".into(), excess.into()),
        ]);
        Ok(sheet.noting(format!(
            "Expected calibration error {}: the mean gap between how sure the model is and how often it is right. On the whole it is {} points too {}.",
            points(error), points(excess.abs()), if excess > 0.0 { "sure" } else { "modest" }
        )))
    }
}
