//! One JSON object as plain fields and spans, whichever tool wrote it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::splitting::{malformed, members};
use crate::corpus::read::detect::roles::{LABEL_NAMES, TEXT_NAMES, column_name};
use crate::corpus::spans::{TextSpan, from_utf16};

/// Their members are fields too. Those of the first two outrank the object's own.
const NESTS: [&str; 5] = ["tweet", "data", "meta", "metadata", "columns"];
/// doccano's and Prodigy's other names for a list of labels.
const LISTS: [&str; 3] = ["cats", "accept", "labels"];
const SEVERAL_LABELS: &str = "with several labels, and so unlabelled";

/// One named value of a JSON object, as text.
pub struct Field {
    pub name: String,
    pub value: String,
    /// The object that it is in, and its key there.
    pub nest: Option<&'static str>,
    pub key: String,
}

/// A JSON object as a row of fields, whatever tool nested them.
#[derive(Default)]
pub struct Flat {
    /// Of two with one name, the first counts.
    pub fields: Vec<Field>,
    /// Each with whether it counts UTF-16 units, as doccano does.
    spans: Vec<(TextSpan, bool)>,
    pub remark: Option<&'static str>,
    pub tool: &'static str,
    /// Whether its `text` is from one of Twitter's own objects, whichever tool has added to it.
    pub is_twitters: bool,
    /// The names of the choices that a Label Studio task has answers to.
    pub questions: Vec<String>,
}

/// Python writes `NaN`, and half of an emoji that was cut short. JSON has neither.
fn standard(json: &str) -> Cow<'_, str> {
    static PARTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#, r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\."]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let whole = |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{FFFD}").to_owned();
    PARTS[0].replace_all(json, |found: &Captures| match found[0].starts_with('"') {
        true => PARTS[1].replace_all(&found[0], whole).into_owned(),
        false => "null".into(),
    })
}

pub fn parsed(json: &str) -> Result<Value> {
    serde_json::from_str(json)
        .or_else(|_| serde_json::from_str(&standard(json)))
        .map_err(|_| malformed())
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Object(_) => None,
        other => Some(other.to_string()),
    }
}

pub fn list<'v>(value: &'v Value, key: &str) -> &'v [Value] {
    value.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The key under which a Label Studio task has its annotations.
pub fn annotations_key(task: &Value) -> Option<&'static str> {
    ["annotations", "completions"]
        .into_iter()
        .find(|key| task[key].is_array() && task["data"].is_object())
}

/// The name of the question that a Label Studio result answers, if it is a choice for the whole text.
pub fn question(result: &Value) -> Option<String> {
    let is_choice = result["value"]["choices"].is_array() && result["value"].get("start").is_none();
    is_choice.then(|| column_name(result["from_name"].as_str().unwrap_or("label")))
}

pub fn is_live(annotation: &Value) -> bool {
    annotation["was_cancelled"] != true
}

impl Flat {
    /// `None` for the notices in Twitter's stream. If it `has_questions`, each of Label Studio's is a
    /// field of its own name, and else the only one is the label.
    pub fn of(json: &str, has_questions: bool) -> Result<Option<Self>> {
        let whole = parsed(json)?;
        let mut flat = Self::default();
        let Some(object) = whole.as_object() else {
            flat.add(None, "text", scalar(&whole).unwrap_or_default());
            return Ok(Some(flat));
        };
        if object.len() == 1 && ["delete", "limit", "meta"].iter().any(|key| whole[key].is_object())
        {
            return Ok(None);
        }
        flat.take_twitters(whole.get("tweet").filter(|inner| inner.is_object()).unwrap_or(&whole));
        flat.take_label_studios(&whole, has_questions);
        if let Some(answer) = whole["answer"]
            .as_str()
            .filter(|answer| ["accept", "reject", "ignore"].contains(answer))
        {
            flat.tool = "Prodigy";
            if answer != "accept" {
                flat.add(None, "label", String::new());
                flat.remark = Some("rejected or ignored in Prodigy, and so unlabelled");
            }
        }
        for nest in [Some(NESTS[0]), Some(NESTS[1]), None]
            .into_iter()
            .chain(NESTS[2..].iter().copied().map(Some))
        {
            if let Some(inner) = nest.map_or(Some(object), |nest| whole[nest].as_object()) {
                flat.take_members(nest, inner, (&whole, json))?;
            }
        }
        if flat.named("text").is_none() && whole["data"].is_string() {
            flat.fields
                .iter_mut()
                .filter(|field| field.name == "data")
                .for_each(|field| field.name = "text".into());
        }
        Ok(Some(flat))
    }

    pub fn named(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    fn add(&mut self, nest: Option<&'static str>, key: &str, value: String) {
        self.add_as(column_name(key), (nest, key), value);
    }

    fn add_as(&mut self, name: String, (nest, key): (Option<&'static str>, &str), value: String) {
        if !name.is_empty() && self.fields.len() < 1000 && self.named(&name).is_none() {
            self.fields.push(Field { name, value, nest, key: key.into() });
        }
    }

    fn only_label(&mut self, mut labels: Vec<String>, remark: &'static str) -> String {
        labels.dedup();
        self.remark = self.remark.or((labels.len() > 1).then_some(remark));
        labels.pop().filter(|_| labels.is_empty()).unwrap_or_default()
    }

    fn take_members(
        &mut self,
        nest: Option<&'static str>,
        object: &Map<String, Value>,
        (whole, json): (&Value, &str),
    ) -> Result<()> {
        for (key, value) in object {
            let name = column_name(key);
            let is_list = LISTS.contains(&&*name);
            let label_name = if is_list { "label".into() } else { name.clone() };
            match value {
                // Its digits as they were written, which a float would round.
                Value::Number(number) if number.is_f64() && nest.is_none() => {
                    self.add_as(
                        name,
                        (nest, key),
                        members(json)
                            .and_then(|all| Some(all.get(key)?.get().into()))
                            .unwrap_or_default(),
                    );
                }
                Value::Array(all) if all.iter().any(|item| scalar(item).is_none()) => {
                    self.take_spans(&name, all)
                }
                Value::Array(all) if is_list || LABEL_NAMES.contains(&&*name) => {
                    let option = |id: &Value| {
                        list(whole, "options")
                            .iter()
                            .find(|option| id.is_number() && option["id"] == *id)
                    };
                    let labels = all
                        .iter()
                        .filter_map(|id| scalar(option(id).map_or(id, |option| &option["text"])))
                        .collect();
                    let label = self.only_label(labels, SEVERAL_LABELS);
                    // An empty `label` is the spans' list where there is another for the label.
                    if !all.is_empty()
                        || is_list
                        || LISTS.iter().all(|other| !object.contains_key(*other))
                    {
                        self.add_as(label_name, (nest, key), label);
                    }
                    self.tool = if self.tool.is_empty() { "doccano" } else { self.tool };
                }
                Value::Object(probs) if name == "cats" => {
                    let is_on = |prob: &Value| {
                        *prob == true || prob.as_f64().is_some_and(|prob| prob > 0.5)
                    };
                    let label = self.only_label(
                        probs
                            .iter()
                            .filter(|(_, prob)| is_on(prob))
                            .map(|(name, _)| name.clone())
                            .collect(),
                        SEVERAL_LABELS,
                    );
                    self.add_as(label_name, (nest, key), label);
                }
                Value::Array(_) | Value::Object(_)
                    if nest.is_none() && (name == TEXT_NAMES[0] || name == LABEL_NAMES[0]) =>
                {
                    bail!("`{key}` must be a string or a number")
                }
                _ => scalar(value)
                    .into_iter()
                    .for_each(|value| self.add_as(name.clone(), (nest, key), value)),
            }
        }
        Ok(())
    }

    fn take_twitters(&mut self, tweet: &Value) {
        let is_twitters = ["id_str", "edit_history_tweet_ids", "author_id"]
            .iter()
            .any(|key| tweet.get(key).is_some());
        fn full(tweet: &Value) -> Option<&str> {
            ["/extended_tweet/full_text", "/note_tweet/text", "/full_text", "/text"]
                .iter()
                .find_map(|path| tweet.pointer(path)?.as_str())
        }
        let Some(text) = full(tweet).filter(|_| is_twitters) else { return };
        // A retweet's own text is cut short.
        let original = &tweet["retweeted_status"];
        let retweet = full(original)
            .zip(original["user"]["screen_name"].as_str())
            .map(|(text, name)| format!("RT @{name}: {text}"));
        self.add(None, "text", retweet.unwrap_or_else(|| text.into()));
        self.is_twitters = true;
        self.add(None, "full_text", String::new());
        tweet["user"]["screen_name"]
            .as_str()
            .into_iter()
            .for_each(|name| self.add(None, "user", name.into()));
        self.tool = "Twitter's JSON";
    }

    /// The annotations must agree, unless one is marked as the ground truth.
    fn take_label_studios(&mut self, task: &Value, has_questions: bool) {
        let Some(key) = annotations_key(task) else { return };
        let has_truth = list(task, key).iter().any(|annotation| annotation["ground_truth"] == true);
        let counted = list(task, key)
            .iter()
            .filter(|own| is_live(own) && (own["ground_truth"] == true) == has_truth);
        let mut answers: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for results in counted.map(|annotation| list(annotation, "result")) {
            for (name, result) in
                results.iter().filter_map(|result| Some((question(result)?, result)))
            {
                answers
                    .entry(name)
                    .or_default()
                    .extend(list(&result["value"], "choices").iter().filter_map(scalar));
            }
            self.take_spans(
                "label",
                &results.iter().map(|result| result["value"].clone()).collect::<Vec<_>>(),
            );
        }
        self.questions = answers.keys().cloned().collect();
        for (name, choices) in answers {
            let label = self
                .only_label(choices, "whose annotations in Label Studio differ, and so unlabelled");
            self.add_as(if has_questions { name } else { "label".into() }, (None, key), label);
        }
        self.tool = "Label Studio";
    }

    fn take_spans(&mut self, name: &str, all: &[Value]) {
        let offset = |value: &Value| value.as_u64().map(|offset| offset as usize);
        let span = |item: &Value| {
            let (ends, label, is_utf16) = match item {
                Value::Array(triple) => ([triple.first()?, triple.get(1)?], triple.get(2)?, true),
                _ if item.get("ranges").is_some() => {
                    return Some((serde_json::from_value(item.clone()).ok()?, false));
                }
                _ if item.get("start_offset").is_some() => {
                    ([&item["start_offset"], &item["end_offset"]], &item["label"], true)
                }
                _ => (
                    [&item["start"], &item["end"]],
                    item.pointer("/labels/0").or(item.get("label"))?,
                    false,
                ),
            };
            Some((
                TextSpan {
                    ranges: vec![[offset(ends[0])?, offset(ends[1])?]],
                    label: scalar(label)?,
                },
                is_utf16,
            ))
        };
        if ["label", "labels", "entities", "spans"].contains(&name) {
            self.spans.extend(all.iter().filter_map(span));
        }
    }

    /// In code points, each once, and whether any had to be left out.
    pub fn spans(&self, text: &str) -> (Vec<TextSpan>, bool) {
        let convert = |(span, is_utf16): &(TextSpan, bool)| {
            let offset =
                |offset: usize| if *is_utf16 { from_utf16(text, offset) } else { Some(offset) };
            let ranges =
                span.ranges.iter().map(|&[start, end]| Some([offset(start)?, offset(end)?]));
            Some(TextSpan { ranges: ranges.collect::<Option<_>>()?, label: span.label.clone() })
                .filter(|span| span.fits(text))
        };
        let mut spans: Vec<TextSpan> = self.spans.iter().filter_map(convert).collect();
        let is_any_lost = spans.len() < self.spans.len();
        spans.sort();
        spans.dedup();
        (spans, is_any_lost)
    }
}
