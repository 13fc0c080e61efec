//! The scores, the confusion matrix and the reliability of the model's confidence.

use anyhow::{Result, ensure};

use crate::analysis::calibration::{BINS, Reliability};
use crate::analysis::query::{QueryContext, both};
use crate::analysis::statistics::wilson;
use crate::analysis::{Confusion, Evaluation, Gold, MACRO_MAE, Metric};
use crate::base::display::{counted, grouped, points};
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::report::{Cell, Chart, Gauge, ReportTable, Row};

impl Selection {
    pub fn evaluate(&self, progress: &Progress) -> Result<Evaluation> {
        Ok(self.outcome(None, progress)?.evaluate(
            self.dataset().labels(),
            self.gold(),
            self.scored()?.iter(),
        ))
    }

    /// The scores, and the matrix.
    pub fn scores(&self, progress: &Progress) -> Result<[ReportTable; 2]> {
        let confusion = self.evaluate(progress)?.confusion;
        Ok([self.score_sheet(progress)?, self.matrix_sheet(&confusion)])
    }

    /// The table has a column for each gold. The one in use has the key `score`.
    fn score_sheet(&self, progress: &Progress) -> Result<ReportTable> {
        let golds = self.golds();
        let mut evaluations = Vec::new();
        let mut columns = vec![("measure", "measure")];
        for &gold in &golds {
            evaluations.push(self.against(gold).evaluate(progress)?);
            let key = if gold == self.gold { "score" } else { gold.name() };
            columns.push((key, if golds.len() > 1 { gold.name() } else { "score" }));
        }
        columns.push(("meaning", ""));
        let Evaluation { confusion: leading, learned } = &evaluations[0];
        let mut title = format!(
            "{} on {}: {}, {} gold",
            self.eval.model.name,
            self.eval.dataset.info.name,
            counted(leading.total(), "tweet"),
            golds[0].name()
        );
        if let Some(corrected) = evaluations.get(1) {
            title += &match corrected.confusion.total() {
                same if same == leading.total() => ", and corrected".into(),
                tweets => format!("; {}, corrected", grouped(tweets)),
            };
        }
        let mut table = ReportTable::new("scores", title, &columns);
        if *learned > 0 {
            table.note =
                format!("The model learned from {} of them, which flatters it.", grouped(*learned));
        }
        let mut add = |[name, meaning]: [&str; 2], score: &dyn Fn(&Confusion) -> Option<Cell>| {
            let scores: Vec<Option<Cell>> =
                evaluations.iter().map(|evaluation| score(&evaluation.confusion)).collect();
            if scores.iter().any(Option::is_some) {
                let mut cells = vec![Cell::text(name)];
                cells.extend(scores.into_iter().map(|score| score.unwrap_or(Cell::none())));
                cells.push(Cell::text(meaning));
                table.rows.push(Row::new(cells));
            }
        };
        for metric in Metric::ALL {
            add([metric.name(), metric.meaning()], &|own| own.score(metric).map(Cell::points));
        }
        let distance = |error: f64| Cell::Number(format!("{error:.3}"), error.into());
        add(MACRO_MAE, &|own| own.macro_mae().map(distance));
        Ok(table)
    }

    fn matrix_sheet(&self, confusion: &Confusion) -> ReportTable {
        let labels = self.eval.labels();
        let corner = match self.gold {
            Gold::Original => "gold \\ predicted",
            Gold::Corrected => "corrected gold \\ predicted",
        };
        let headings = [corner]
            .into_iter()
            .chain(labels.names().iter().map(String::as_str))
            .chain(["precision", "recall", "F1"]);
        let mut matrix = ReportTable::new(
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
        matrix.columns[0].0 = "gold \\ predicted".into();
        ReportTable { chart: Some(Chart::Heat), ..matrix }
    }

    pub fn calibration(&self, progress: &Progress) -> Result<ReportTable> {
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
        let mut table = ReportTable {
            chart: Some(Chart::Reliability),
            ..ReportTable::new("calibration", "Calibration", &columns)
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
            table.rows.push(Row {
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
        table.facts.extend([
            ("n".into(), rows.count().into()),
            ("ece".into(), error.into()),
            ("overconfidence".into(), excess.into()),
        ]);
        Ok(table.noting(format!(
            "Expected calibration error {}: the mean gap between how sure the model is and how often it is right. On the whole it is {} points too {}.",
            points(error), points(excess.abs()), if excess > 0.0 { "sure" } else { "modest" }
        )))
    }
}
