//! Predictions in JSON: objects, a data frame, bare lists, and what a Hugging Face pipeline returns.

use std::io::{BufRead, Cursor};

use anyhow::Result;
use serde_json::Value;
use serde_json::value::RawValue;

use super::fields::{Flat, parsed, scalar};
use super::splitting::{Splitter, items, malformed, place_in};
use crate::base::io::lines::NotUtf8;
use crate::corpus::read::detect::roles::column_name;
use crate::corpus::read::predictions::{is_known, is_prediction, is_scores, ranked_fields};

type Fields = Vec<(String, String)>;

/// Gives `push` each row's line and fields, for a task with so many `labels`. It leaves in `line`
/// the number of the line that it is on.
pub fn read_predictions(
    mut input: impl BufRead,
    labels: usize,
    line: &mut usize,
    mut push: impl FnMut(usize, Fields),
) -> Result<()> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let whole = String::from_utf8(bytes).map_err(|_| NotUtf8)?;
    if let Some(rows) = bare_rows(&whole) {
        let mut counted = 0;
        for row in rows {
            let start = place_in(&whole, row.get()).start;
            *line += whole[counted..start].matches('\n').count();
            counted = start;
            push(*line, fields(row.get(), labels)?);
        }
        return Ok(());
    }
    let mut splitter = Splitter::new(Box::new(Cursor::new(whole)));
    splitter.has_predictions = true;
    loop {
        let element = splitter.next();
        *line = splitter.line;
        let Some(element) = element? else { return Ok(()) };
        let own = fields(&element.text, labels)?;
        match predictions_by_id(&element.text, &own, labels) {
            Some(rows) => rows.into_iter().for_each(|row| push(*line, row)),
            None => push(*line, own),
        }
    }
}

/// The rows of a list of labels or of lists, or of a file that has a list on each line.
fn bare_rows(whole: &str) -> Option<Vec<&RawValue>> {
    if !whole.trim_start().starts_with('[') {
        return None;
    }
    let values = serde_json::Deserializer::from_str(whole).into_iter::<&RawValue>();
    let values: Vec<&RawValue> = values.collect::<Result<_, _>>().ok()?;
    match values[..] {
        [only] => items(only.get()),
        _ => Some(values),
    }
}

/// The rows of one object whose keys are ids, such as `{"17": "positive", "18": "neutral"}`.
fn predictions_by_id(json: &str, own: &Fields, labels: usize) -> Option<Vec<Fields>> {
    if own.iter().any(|(heading, _)| is_known(&column_name(heading))) {
        return None;
    }
    let whole = parsed(json).ok()?;
    let object = whole.as_object()?;
    if !object.keys().all(|key| key.contains(|c: char| c.is_ascii_digit()))
        || object.len() <= labels
    {
        return None;
    }
    let row = |(id, value): (&String, &Value)| {
        let mut row = fields(&value.to_string(), labels).ok()?;
        row.insert(0, ("id".into(), id.clone()));
        Some(row)
    };
    object.iter().map(row).collect()
}

fn fields(json: &str, labels: usize) -> Result<Fields> {
    let row = parsed(json)?;
    let Some(object) = row.as_object() else {
        return match scalar(&row) {
            Some(label) => Ok(vec![("prediction".into(), label)]),
            None => Some(nested_fields("p", &row, labels))
                .filter(|own| !own.is_empty())
                .ok_or_else(malformed),
        };
    };
    let flat = Flat::of(json, false)?.unwrap_or_default();
    let mut fields: Fields =
        flat.fields.into_iter().map(|field| (field.key, field.value)).collect();
    // A zero-shot pipeline lists the labels and their scores side by side.
    if let (Some(names), Some(scores)) = (row["labels"].as_array(), row["scores"].as_array()) {
        let ranked = names.iter().zip(scores);
        let ranked: Fields =
            ranked.filter_map(|(name, score)| scalar(name).zip(scalar(score))).collect();
        fields.retain(|(key, _)| key != "labels");
        fields.extend(ranked_fields(&ranked, labels));
        return Ok(fields);
    }
    for (key, value) in object {
        let name = column_name(key);
        if is_scores(&name) || is_prediction(&name) {
            let prefix = if name.contains("logit") { "logit" } else { "p" };
            fields.extend(nested_fields(prefix, value, labels));
        }
    }
    Ok(fields)
}

/// The fields of a list or an object that holds a prediction, or a score for each label.
fn nested_fields(prefix: &str, value: &Value, labels: usize) -> Fields {
    let labelled = |item: &Value| Some((scalar(item.get("label")?)?, scalar(&item["score"])?));
    let score = |class: String, value: &Value| Some((format!("{prefix}_{class}"), scalar(value)?));
    match value {
        Value::Object(_) if let Some(only) = labelled(value) => ranked_fields(&[only], labels),
        Value::Object(scores) => {
            scores.iter().filter_map(|(class, value)| score(class.clone(), value)).collect()
        }
        Value::Array(items) => match &items[..] {
            [Value::Object(_), ..] => {
                ranked_fields(&items.iter().filter_map(labelled).collect::<Fields>(), labels)
            }
            [only @ Value::Array(_)] => nested_fields(prefix, only, labels),
            [only] => Vec::from_iter(scalar(only).map(|label| ("prediction".into(), label))),
            _ => items
                .iter()
                .enumerate()
                .filter_map(|(at, value)| score(at.to_string(), value))
                .collect(),
        },
        _ => Fields::new(),
    }
}
