//! Reads a file of another model's predictions, without yet asking which tweets they are for.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use serde_json::{Map, Value};

use super::labels::{Label, LabelSet, canonical};
use super::roles::{ID_NAMES, TEXT_NAMES, column_name};
use crate::base::csv::{CsvSplitter, is_blank_row};
use crate::base::kernel::argmax;
use crate::base::lines::{self, Lines};

/// Where a file has the gold label too, the prediction is the earlier of these.
#[rustfmt::skip]
const LABEL_NAMES: [&str; 13] = [
    "prediction", "predicted", "pred", "predicted_label", "pred_label", "y_pred", "predictions",
    "preds", "output", "label", "sentiment", "class", "polarity",
];
const CONFIDENCE_NAMES: [&str; 5] = ["confidence", "conf", "probability", "prob", "score"];
const PROBABILITY_NAMES: [&str; 4] = ["probs", "probabilities", "scores", "proba"];
const PROBABILITY_PREFIXES: [&str; 6] = ["p_", "prob_", "proba_", "probability_", "score_", ""];
/// Rounded probabilities may add up to so much more or less than 1.
const ROUNDING: f32 = 0.03;

pub struct Answer {
    pub line: usize,
    pub id: Option<String>,
    pub text: Option<String>,
    pub label: Label,
    pub probabilities: Option<Vec<f32>>,
}

/// A dataset's labels, and what else stands for each: its file's numbers, or what the user said.
pub struct LabelNames<'l> {
    pub labels: &'l LabelSet,
    pub codes: Vec<(String, String)>,
}

/// A row's cells by their names.
type Fields = Vec<(String, String)>;

impl LabelNames<'_> {
    fn find(&self, typed: &str) -> Option<Label> {
        let typed = canonical(typed);
        // A data frame writes a column of whole numbers so, and Hugging Face names its classes so.
        let number = typed.strip_suffix(".0").or(typed.strip_prefix("label_")).unwrap_or(&typed);
        let coded =
            self.codes.iter().find(|(code, _)| [&*typed, number].contains(&&*canonical(code)));
        let names = coded
            .map(|(_, name)| canonical(name))
            .into_iter()
            .chain([typed.clone(), number.into()]);
        names.into_iter().find_map(|name| self.labels.find(&name))
    }

    fn parse(&self, typed: &str) -> Result<Label> {
        self.find(typed).with_context(|| {
            format!(
                "'{}' is not one of the dataset's labels ({}); say what each of the file's counts as, \
                 as in --map {0}={}",
                typed.trim(),
                self.labels,
                self.labels.name(0)
            )
        })
    }

    fn of_column(&self, name: &str) -> Option<Label> {
        let bare = PROBABILITY_PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
        let bare = bare.chain(name.strip_suffix("_prob")).chain(name.strip_suffix("_score"));
        bare.into_iter().find_map(|name| self.find(name).or(self.find(&name.replace('_', " "))))
    }

    fn answer(&self, fields: &Fields, line: usize) -> Result<Answer> {
        let field = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| fields.iter().find(|field| field.0 == *name))
                .map(|field| field.1.trim())
        };
        let number = |cell: &str| {
            let chance = cell
                .trim()
                .replace(',', ".")
                .parse::<f32>()
                .ok()
                .filter(|p| (0.0..=1.0).contains(p));
            chance.with_context(|| format!("'{cell}' is not a probability from 0 to 1; apply a softmax, or leave the scores out"))
        };
        let label = field(&LABEL_NAMES).map(|typed| self.parse(typed)).transpose()?;
        let (count, mut chances) = (self.labels.count(), None);
        for (class, cell) in
            fields.iter().filter_map(|(name, cell)| Some((self.of_column(name)?, cell)))
        {
            chances.get_or_insert(vec![0.0; count])[usize::from(class)] += number(cell)?;
        }
        let unnamed =
            fields.iter().filter(|field| field.0.is_empty()).map(|field| number(&field.1));
        match (unnamed.collect::<Result<Vec<f32>>>()?, label) {
            (unnamed, _) if unnamed.is_empty() => {}
            // Only the label can show that they are in the dataset's order.
            (unnamed, Some(label))
                if unnamed.len() == count
                    && unnamed[usize::from(label)] == unnamed[argmax(&unnamed)] =>
            {
                chances = Some(unnamed)
            }
            (unnamed, Some(label)) if unnamed.len() == 1 => {
                chances = Some(spread(unnamed[0], label, count))
            }
            _ => bail!(
                "cannot tell which label each probability is for; name them, with a header such as id,{}",
                self.labels.names().join(",")
            ),
        }
        if let (None, Some(label), Some(cell)) = (&chances, label, field(&CONFIDENCE_NAMES)) {
            chances = Some(spread(number(cell)?, label, count));
        }
        if let Some(chances) = &mut chances {
            let total: f32 = chances.iter().sum();
            ensure!(
                (total - 1.0).abs() <= ROUNDING,
                "the probabilities add up to {total:.2}, not 1; give one for each of {}",
                self.labels
            );
            chances.iter_mut().for_each(|chance| *chance /= total);
        }
        let label = label.or(chances.as_deref().map(|chances| argmax(chances) as Label));
        let id = field(&[&["key"][..], &ID_NAMES].concat()).filter(|id| !id.is_empty());
        Ok(Answer {
            label: label
                .context("there is no prediction here; name its column `label` or `prediction`")?,
            id: id.map(|id| id.trim_matches('"').into()),
            text: field(&TEXT_NAMES).map(String::from),
            probabilities: chances,
            line,
        })
    }

    /// Names the cells of a row that has no header, by where its label is.
    fn unheaded(&self, cells: Vec<String>) -> Fields {
        // The first of several cells is an id, even if it looks like a label's number.
        let is_lone = cells.len() == 1 || cells[0].trim().parse::<f64>().is_err();
        let is_label = |at: &usize| self.find(&cells[*at]).is_some() && (*at > 0 || is_lone);
        let label = (0..cells.len()).find(is_label).unwrap_or(cells.len().min(2) - 1);
        let name = |at: usize, cell: &str| match at {
            _ if at == label => "label",
            0 => "id",
            _ if at > label && cell.trim().replace(',', ".").parse::<f32>().is_ok() => "",
            _ => "other",
        };
        cells.into_iter().enumerate().map(|(at, cell)| (name(at, &cell).into(), cell)).collect()
    }
}

/// The other labels share equally what the predicted one's confidence leaves.
fn spread(confidence: f32, label: Label, count: usize) -> Vec<f32> {
    let mut chances = vec![(1.0 - confidence) / (count - 1) as f32; count];
    chances[usize::from(label)] = confidence;
    chances
}

fn json_fields(line: &str) -> Result<Fields> {
    let object: Map<String, Value> = serde_json::from_str(line)
        .ok()
        .context("this is not one whole JSON object; give one a line")?;
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut fields = Fields::new();
    for (name, value) in object.iter().filter(|(_, value)| !value.is_null()) {
        match (PROBABILITY_NAMES.contains(&&*column_name(name)), value) {
            (true, Value::Object(each)) => fields.extend(
                each.iter().map(|(class, p)| (format!("p_{}", column_name(class)), cell(p))),
            ),
            (true, Value::Array(each)) => {
                fields.extend(each.iter().map(|p| (String::new(), cell(p))))
            }
            _ => fields.push((column_name(name), cell(value))),
        }
    }
    Ok(fields)
}

/// Each row's answer, and the first blank line that has a row after it.
pub fn read(
    path: &Path,
    encoding: Option<&'static Encoding>,
    names: &LabelNames,
) -> Result<(Vec<Answer>, Option<usize>)> {
    let mut lines = Lines::new(lines::open(path)?, encoding);
    let (mut answers, mut blank, mut hole) = (Vec::new(), None, None);
    let mut table: Option<(CsvSplitter, Option<Vec<String>>)> = None;
    let mut delimiter = None;
    let mut read_all = || -> Result<()> {
        while let Some(line) = lines.read()? {
            let number = lines.number;
            if is_blank_row(&line) {
                blank = blank.or(Some(number));
                continue;
            }
            hole = blank;
            if line.trim_start().starts_with('{') {
                answers.push(names.answer(&json_fields(&line)?, number)?);
                continue;
            }
            let is_first = table.is_none();
            if is_first {
                delimiter = ['\t', ';', ','].into_iter().find(|&mark| line.contains(mark));
                if line.trim_start_matches('"').starts_with("sep=") {
                    continue;
                }
            }
            let (splitter, header) = table
                .get_or_insert_with(|| (CsvSplitter::new(delimiter.unwrap_or('\t') as u8), None));
            let cells: Vec<String> = match delimiter {
                // As in SemEval's files, whose tweets open quotes that they never close.
                Some('\t') => line.trim_end().split('\t').map(String::from).collect(),
                None if names.find(&line).is_none() => {
                    line.split_whitespace().map(String::from).collect()
                }
                _ => splitter.split(line, || lines.read())?,
            };
            let is_heading = |cell: &String| {
                LABEL_NAMES.iter().chain(&ID_NAMES).any(|name| *name == column_name(cell))
            };
            let names_classes = cells.len() == names.labels.count()
                && cells.iter().all(|cell| {
                    cell.parse::<f32>().is_err() && names.of_column(&column_name(cell)).is_some()
                });
            if is_first && (names_classes || cells.iter().any(is_heading)) {
                // A data frame's unnamed index is neither an id nor a probability.
                let name = |cell: &String| {
                    Some(column_name(cell))
                        .filter(|name| !name.is_empty())
                        .unwrap_or("other".into())
                };
                *header = Some(cells.iter().map(name).collect());
                continue;
            }
            let fields = match header {
                Some(header) => header.iter().cloned().zip(cells).collect(),
                None => names.unheaded(cells),
            };
            answers.push(names.answer(&fields, number).map_err(|error| match is_first {
                true => anyhow::anyhow!("{error}. If this line is a title, delete it"),
                false => error,
            })?);
        }
        Ok(())
    };
    read_all().with_context(|| lines::place(path, lines.number))?;
    ensure!(!answers.is_empty(), "{} has no predictions in it", path.display());
    Ok((answers, hole))
}
