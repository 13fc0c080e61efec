//! A dataset's rows, with their corrections, in the format that the user's next tool reads.

mod save;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::evaluate::Selection;
use crate::analysis::Order;
use crate::analysis::query::QueryContext;
use crate::annotation::{AnnotationKind, Edit};
use crate::base::display::{counted, grouped, inert, inert_json};
use crate::base::progress::Progress;
use crate::corpus::write::{self, Cell, Tweet};
use crate::corpus::{Dataset, DatasetBuilder, LabelSet, SPANS, TextSpan, TweetKey, relabelled};
use crate::error::{Problem, Remedy};
use crate::text::{FixKind, Overrides, REJECTED};

const ROWS_PER_PASS: usize = 4096;
const OWN_COLUMNS: [&str; 7] = ["id", "text", "label", "original_label", "key", "tags", "notes"];

/// The formats that tweets can be exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// The imported file, with only the corrected labels changed
    #[value(alias = "source")]
    Original,
    /// For Excel; long ids keep their digits
    #[value(alias = "excel")]
    Xlsx,
    /// For any spreadsheet or data frame
    Csv,
    /// JSON Lines, with all that is known of each tweet
    Jsonl,
    /// Ids and labels, for SemEval's scorer
    Semeval,
    /// With expressions as spans
    Doccano,
    /// With expressions as spans
    #[value(alias = "labelstudio")]
    LabelStudio,
    /// With expressions as spans
    Prodigy,
    /// A folder, with expressions and their gaps
    Brat,
}

/// What an imported column is exported as. An earlier export's own are written afresh.
fn heading<'n>(name: &'n str, data: &Dataset) -> Option<Cow<'n, str>> {
    match name {
        "original_label" | "key" if data.column("original_label").is_some() => None,
        _ if OWN_COLUMNS.contains(&name) => Some(format!("imported_{name}").into()),
        _ => Some(name.into()),
    }
}

/// Serialises as `{label: probability}`, in the labels' order.
pub struct LabelProbabilities<'a>(pub &'a LabelSet, pub &'a [f32]);

impl Serialize for LabelProbabilities<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.names().iter().zip(self.1))
    }
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    text: &'a str,
    label: Option<&'a str>,
    original_label: Option<&'a str>,
    key: TweetKey,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disputed: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tags: BTreeMap<&'a str, bool>,
    /// Each annotator's label and note.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotators: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    notes: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    spans: Vec<TextSpan>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prediction: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probs: Option<LabelProbabilities<'a>>,
}

/// Some tweets, and the form in which to write them.
pub struct Export<'s> {
    pub selection: &'s Selection,
    pub format: ExportFormat,
    pub order: Order,
    pub has_predictions: bool,
}

impl<'s> Export<'s> {
    fn row(&self, row: usize) -> Row<'s> {
        let selection = self.selection;
        let (data, labels, corrected) =
            (selection.dataset(), selection.eval.labels(), &*selection.corrected);
        let predictions = selection
            .eval
            .outcome()
            .filter(|_| self.has_predictions)
            .map(|outcome| &outcome.predictions);
        let (imported, key) = (data.spans(row), data.key(row));
        let cells = data.columns.iter().map(|(name, column)| (name.as_str(), column.get(row)));
        let notes = corrected
            .ledger
            .about(key)
            .filter(|annotation| *annotation.kind == AnnotationKind::Note);
        Row {
            id: data.id(row),
            text: data.text(row),
            label: corrected.labels[row].map(|label| labels.name(label)),
            original_label: data.gold()[row].map(|label| labels.name(label)),
            disputed: corrected.edits[row] == Edit::Disputed,
            tags: corrected.tags_of(row).collect(),
            annotators: corrected
                .ledger
                .votes(data, row)
                .into_iter()
                .map(|(vote, label)| (vote.annotator, label))
                .collect(),
            notes: notes
                .filter_map(|annotation| Some((annotation.annotator, annotation.value?)))
                .collect(),
            columns: cells
                .filter(|(name, cell)| !(cell.is_empty() || *name == SPANS && imported.is_some()))
                .collect(),
            spans: self.corrected_spans(row, imported.unwrap_or_default()),
            prediction: predictions.map(|all| labels.name(all.labels()[row])),
            probs: predictions
                .filter(|all| all.has_probabilities)
                .map(|all| LabelProbabilities(labels, all.probabilities(row))),
            key,
        }
    }

    /// The imported spans, with the expressions that users have added to this tweet or rejected in it.
    fn corrected_spans(&self, row: usize, mut spans: Vec<TextSpan>) -> Vec<TextSpan> {
        let data = self.selection.dataset();
        for (target, value) in
            self.selection.corrected.ledger.fixes_in(data.key(row), data.text(row))
        {
            match value.filter(|_| target.kind == FixKind::Mwe).as_deref() {
                Some(REJECTED) => spans.retain(|span| span.ranges != target.ranges),
                Some(_) if spans.iter().all(|span| span.ranges != target.ranges) => {
                    spans.push(TextSpan { ranges: target.ranges, label: "MWE".into() })
                }
                _ => {}
            }
        }
        spans
    }

    /// A dataset that came with no spans is given the expressions that are found in it.
    pub fn tweets(&self, rows: &[usize]) -> Result<Vec<Tweet<'s>>> {
        let selection = self.selection;
        let model = selection.eval.fixed_model(&selection.corrected.ledger)?;
        let pipeline = &model.model.language().pipeline;
        let found = |text: &str| {
            let doc = pipeline.analyse(text, &Overrides::default());
            let span = |mwe: &crate::text::Mwe| TextSpan {
                ranges: mwe
                    .tokens
                    .runs()
                    .map(|run| doc.bytes(run))
                    .map(|bytes| [bytes.start, bytes.end].map(|at| text[..at].chars().count()))
                    .collect(),
                label: mwe.kind.name().into(),
            };
            doc.mwes.iter().filter(|mwe| mwe.tokens.count() > 1).map(span).collect()
        };
        let tweet = |&row: &usize| {
            let Row { id, text, label, original_label, spans, columns, prediction, .. } =
                self.row(row);
            let spans =
                if selection.dataset().column(SPANS).is_some() { spans } else { found(text) };
            let columns = columns
                .into_iter()
                .filter_map(|(name, cell)| Some((heading(name, selection.dataset())?, cell)))
                .chain(prediction.map(|label| ("prediction".into(), label)));
            Tweet { id, text, label, original_label, spans, columns: columns.collect() }
        };
        Ok(rows.par_iter().map(tweet).collect())
    }

    /// A header, and then the rows.
    fn table(&self, rows: Vec<usize>) -> impl Iterator<Item = Vec<Cell<'s>>> {
        let (data, predictions) = (
            self.selection.dataset(),
            self.selection.eval.outcome().filter(|_| self.has_predictions),
        );
        let classes = predictions
            .filter(|outcome| outcome.predictions.has_probabilities)
            .map(|_| data.labels().names());
        let predicted: Vec<String> = predictions
            .map(|_| "prediction".into())
            .into_iter()
            .chain(classes.into_iter().flatten().map(|name| format!("p_{name}")))
            .collect();
        let others: Vec<_> = data
            .columns
            .iter()
            .filter(|(name, _)| !predicted.contains(name))
            .filter_map(|(name, column)| Some((heading(name, data)?, column)))
            .collect();
        let headings = OWN_COLUMNS
            .map(Cow::from)
            .into_iter()
            .chain(others.iter().map(|(name, _)| name.clone()))
            .chain(predicted.into_iter().map(Cow::from));
        let header = headings.map(Cell::Text).collect();
        let cells = move |row: usize| {
            let Row {
                id, text, label, original_label, key, tags, notes, prediction, probs, ..
            } = self.row(row);
            let tags: Vec<&str> =
                tags.into_iter().filter(|(_, is_on)| *is_on).map(|(tag, _)| tag).collect();
            let notes: Vec<String> =
                notes.into_iter().map(|(annotator, note)| format!("{annotator}: {note}")).collect();
            let own = [id, text, label.unwrap_or_default(), original_label.unwrap_or_default()]
                .map(Cow::from)
                .into_iter();
            let own = own.chain([key.to_string(), tags.join(" "), notes.join("\n")].map(Cow::from));
            let texts = own.chain(
                others.iter().map(|(_, column)| column.get(row)).chain(prediction).map(Cow::from),
            );
            texts
                .map(Cell::Text)
                .chain(probs.into_iter().flat_map(|all| all.1).map(|prob| Cell::Number(*prob)))
                .collect()
        };
        [header].into_iter().chain(rows.into_iter().map(cells))
    }

    pub fn rows(&self, progress: &Progress) -> Result<Vec<usize>> {
        if self.has_predictions {
            self.selection.eval.obtain_outcome(progress)?;
        }
        self.selection.rows(&self.order, progress)
    }

    /// Each imported file's name and new bytes, and how many of its labels have changed.
    pub fn originals(&self, progress: &Progress) -> Result<Vec<(PathBuf, Vec<u8>, usize)>> {
        let (selection, info) = (self.selection, &self.selection.eval.dataset.info);
        let sources = selection.eval.workspace.originals(info);
        let refusal = |cause: &str| Problem::new(cause, Remedy::ChooseFormat);
        ensure!(!sources.is_empty(), refusal(&format!("{} came from no file", info.name)));
        ensure!(
            !self.has_predictions && self.order == Order::default(),
            refusal("the original format keeps the file's columns and order")
        );
        ensure!(
            selection.filter.is_empty(),
            refusal("the original format keeps every row, whatever the query")
        );
        let mut whole = DatasetBuilder::default();
        sources.iter().try_for_each(|source| whole.read(source.open()?, progress))?;
        let (whole, data) = (whole.finish(Some(&info.labels))?, selection.dataset());
        ensure!(
            whole.rows().len() <= data.rows().len(),
            Problem::new(
                format!(
                    "{} is only a part of its file, and the original format keeps every row",
                    info.name
                ),
                Remedy::ExportWhole
            )
        );
        ensure!(
            whole.rows() == data.rows() && data.rows().all(|row| whole.text(row) == data.text(row)),
            "the file of {} has changed since; import it again",
            info.name
        );
        let label_of =
            |row: usize| Some(data.labels().name((*selection.corrected.labels.get(row)?)?));
        let files = sources.iter().zip(relabelled(&sources, label_of)?);
        Ok(files.map(|(source, (bytes, changes))| (source.path.clone(), bytes, changes)).collect())
    }

    /// Writes the rows of the scope, and says what it wrote.
    pub fn write(&self, output: &mut dyn Write, progress: &Progress) -> Result<String> {
        let (rows, data) = (self.rows(progress)?, self.selection.dataset());
        let summary = format!("{} of {}", grouped(rows.len()), counted(data.rows().len(), "row"));
        match self.format {
            ExportFormat::Original => match &self.originals(progress)?[..] {
                [(_, bytes, changes)] => {
                    output.write_all(bytes)?;
                    return Ok(format!("the file, with {} changed,", counted(*changes, "label")));
                }
                _ => bail!("this dataset came from several files; name a folder for them with -o"),
            },
            ExportFormat::Brat => bail!("brat needs several files; name a folder for them with -o"),
            ExportFormat::Xlsx => output.write_all(&write::workbook(self.table(rows))?)?,
            ExportFormat::Csv => self
                .table(rows)
                .try_for_each(|cells| write!(output, "{}\r\n", write::csv_line(&cells)))?,
            ExportFormat::Jsonl => self.write_json_lines(&rows, output)?,
            ExportFormat::Semeval => self.write_for_scorer(&rows, output)?,
            ExportFormat::Doccano | ExportFormat::LabelStudio | ExportFormat::Prodigy => {
                self.write_for_tool(&rows, output, progress)?
            }
        }
        Ok(summary)
    }

    fn write_json_lines(&self, rows: &[usize], output: &mut dyn Write) -> Result<()> {
        let line = |&row: &usize| {
            anyhow::Ok(inert_json(&serde_json::to_string(&self.row(row))?).into_owned() + "\n")
        };
        for rows in rows.chunks(ROWS_PER_PASS) {
            output.write_all(rows.par_iter().map(line).collect::<Result<String>>()?.as_bytes())?;
        }
        Ok(())
    }

    fn write_for_scorer(&self, rows: &[usize], output: &mut dyn Write) -> Result<()> {
        for &row in rows {
            let Row { id, label, prediction, columns, .. } = self.row(row);
            let label = prediction
                .or(label)
                .with_context(|| Problem::new(format!("{id} has no label"), Remedy::FillLabels))?;
            let cells = [id].into_iter().chain(columns.get("topic").copied()).chain([label]);
            writeln!(output, "{}", cells.map(inert).collect::<Vec<_>>().join("\t"))?;
        }
        Ok(())
    }

    fn write_for_tool(
        &self,
        rows: &[usize],
        output: &mut dyn Write,
        progress: &Progress,
    ) -> Result<()> {
        let is_array = self.format == ExportFormat::LabelStudio;
        progress.begin("Exporting", rows.len());
        output.write_all(if is_array { b"[\n" } else { b"" })?;
        let mut left = rows.len();
        for rows in rows.chunks(ROWS_PER_PASS) {
            for tweet in self.tweets(rows)? {
                let json = match self.format {
                    ExportFormat::Doccano => write::doccano(&tweet),
                    ExportFormat::LabelStudio => write::label_studio(&tweet),
                    _ => write::prodigy(&tweet, self.selection.eval.labels()),
                };
                left -= 1;
                writeln!(
                    output,
                    "{}{}",
                    inert_json(&json.to_string()),
                    if is_array && left > 0 { "," } else { "" }
                )?;
            }
            progress.advance(rows.len())?;
        }
        Ok(output.write_all(if is_array { b"]\n" } else { b"" })?)
    }
}
