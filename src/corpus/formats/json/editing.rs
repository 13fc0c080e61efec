//! Changes the label in a JSON object's text, and not a byte besides.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::fields::{Field, annotations_key, is_live, list, question};
use super::splitting::{items, members, place_in};
use crate::corpus::write::label_studio_choice;

/// Replaces what a path of keys and places leads to. Its last step is added if it is missing.
fn set(json: &str, path: &[&str], value: &Value) -> Option<String> {
    let Some((step, rest)) = path.split_first() else { return Some(value.to_string()) };
    let (inner, is_empty, entry) = match members(json) {
        Some(all) => (all.get(*step).copied(), all.is_empty(), format!("{}: {value}", json!(step))),
        None => items(json).map(|all| {
            (
                step.parse().ok().and_then(|at: usize| all.get(at).copied()),
                all.is_empty(),
                value.to_string(),
            )
        })?,
    };
    let (bytes, new) = match inner {
        Some(inner) => (place_in(json, inner.get()), set(inner.get(), rest, value)?),
        None => {
            let end = json[..json.len() - 1].trim_end().len();
            (end..end, if is_empty { entry } else { format!(", {entry}") })
        }
    };
    Some([&json[..bytes.start], &new, &json[bytes.end..]].concat())
}

/// `field` is where the row has its label. If it has none, one called `name` is added.
pub fn relabelled(
    row: &str,
    field: Option<&Field>,
    (name, is_question): (&str, bool),
    label: &str,
) -> Result<String> {
    let whole: Value = serde_json::from_str(row)?;
    let like = |old: &Value| match label.parse::<i64>() {
        Ok(number) if !old.is_string() => json!(number),
        _ if old.is_boolean() => label.parse::<bool>().map_or(json!(label), Value::from),
        _ => json!(label),
    };
    let mut edits: Vec<(Vec<String>, Value)> = Vec::new();
    if !whole.is_object() {
        edits.push((Vec::new(), like(&whole)));
    } else if let Some(key) =
        annotations_key(&whole).filter(|key| field.is_none_or(|field| field.key == *key))
    {
        for (place, annotation) in
            list(&whole, key).iter().enumerate().filter(|(_, own)| is_live(own))
        {
            let is_choice =
                |result: &Value| question(result).is_some_and(|own| !is_question || own == name);
            let path = |at: usize| {
                format!("{key}/{place}/result/{at}/value/choices/0")
                    .split('/')
                    .map(String::from)
                    .collect()
            };
            edits.extend(
                list(annotation, "result")
                    .iter()
                    .position(is_choice)
                    .map(|at| (path(at), json!(label))),
            );
        }
        if edits.is_empty() {
            let mut choice = label_studio_choice(label);
            if is_question && name != "label" {
                choice["from_name"] = name.into();
            }
            edits.push((vec![key.into(), usize::MAX.to_string()], json!({ "result": [choice] })));
        }
    } else {
        let is_prodigys =
            whole["answer"].is_string() && whole.get("options").or(whole.get("accept")).is_some();
        let spare = if whole.get(name).is_some() { "cats" } else { name };
        let (nest, key) = if is_prodigys {
            (None, "accept")
        } else {
            field.map_or((None, spare), |field| (field.nest, &field.key))
        };
        let old = &nest.map_or(&whole, |nest| &whole[nest])[key];
        let option = list(&whole, "options").iter().find(|option| {
            option["id"].is_number()
                && option["text"].as_str().is_some_and(|text| text.eq_ignore_ascii_case(label))
        });
        let new = match old {
            Value::Object(probs) => probs
                .keys()
                .map(String::as_str)
                .chain([label])
                .map(|name| (name, u8::from(name == label)))
                .collect(),
            _ if old.is_array() || ["accept", "cats"].contains(&key) => {
                json!([option.map_or(like(&old[0]), |option| option["id"].clone())])
            }
            _ => like(old),
        };
        edits.push((nest.into_iter().chain([key]).map(String::from).collect(), new));
        if whole["answer"] == "reject" || whole["answer"] == "ignore" {
            edits.push((vec!["answer".into()], json!("accept")));
        }
    }
    let apply = |row: String, (path, value): &(Vec<String>, Value)| {
        set(&row, &path.iter().map(String::as_str).collect::<Vec<_>>(), value)
    };
    edits.iter().try_fold(row.to_owned(), apply).context("a row has no place for its label")
}
