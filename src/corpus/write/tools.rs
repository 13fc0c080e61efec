//! The JSON of doccano, Label Studio and Prodigy. doccano counts UTF-16 units, as its editor does,
//! and the others count code points.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Tweet;
use crate::corpus::LabelSet;
use crate::corpus::spans::{piece, to_utf16};

impl Tweet<'_> {
    /// Its columns, then its id and its original label.
    fn details(&self) -> BTreeMap<&str, &str> {
        let own =
            [Some(("id", self.id)), self.original_label.map(|label| ("original_label", label))];
        self.columns
            .iter()
            .map(|(name, cell)| (&**name, *cell))
            .chain(own.into_iter().flatten())
            .collect()
    }
}

/// `label` is for a project that classifies. `cats` and `entities` are for one that also has spans.
pub fn doccano(tweet: &Tweet) -> Value {
    let entity = |([start, end], label): ([usize; 2], &str)| {
        json!([to_utf16(tweet.text, start), to_utf16(tweet.text, end), label])
    };
    let mut row = json!(tweet.details());
    row["text"] = json!(tweet.text);
    (row["label"], row["cats"]) = (json!(tweet.label.as_slice()), json!(tweet.label.as_slice()));
    row["entities"] = tweet.stretches().into_iter().map(entity).collect();
    row
}

pub fn label_studio_choice(label: &str) -> Value {
    json!({ "from_name": "sentiment", "to_name": "text", "type": "choices", "value": { "choices": [label] } })
}

pub fn label_studio(tweet: &Tweet) -> Value {
    let span = |(range, label): ([usize; 2], &str)| {
        let value = json!({ "start": range[0], "end": range[1], "text": piece(tweet.text, range), "labels": [label] });
        json!({ "from_name": "label", "to_name": "text", "type": "labels", "value": value })
    };
    let result: Vec<Value> = tweet
        .label
        .map(label_studio_choice)
        .into_iter()
        .chain(tweet.stretches().into_iter().map(span))
        .collect();
    let mut data = json!(tweet.details());
    data["text"] = json!(tweet.text);
    json!({ "data": data, "annotations": Vec::from_iter((!result.is_empty()).then(|| json!({ "result": result }))) })
}

/// A task for the choice interface.
pub fn prodigy(tweet: &Tweet, labels: &LabelSet) -> Value {
    let span = |([start, end], label): ([usize; 2], &str)| json!({ "start": start, "end": end, "label": label });
    let mut task = json!({
        "text": tweet.text,
        "options": labels.names().iter().map(|name| json!({ "id": name, "text": name })).collect::<Value>(),
        "accept": tweet.label.as_slice(),
        "spans": tweet.stretches().into_iter().map(span).collect::<Value>(),
        "meta": tweet.details(),
    });
    if tweet.label.is_some() {
        task["answer"] = json!("accept");
    }
    task
}
