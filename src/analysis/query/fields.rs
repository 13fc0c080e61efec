//! The terms that have a name: `wrong`, `gold:negative`, `conf>0.8` and the like.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};

use super::Selector;
use super::syntax::alternatives;
use crate::analysis::health::repeated_ids;
use crate::analysis::{Facet, RowSet, Term, TextAttribute};
use crate::annotation::Edit;
use crate::corpus::Label;
use crate::text::lower_case;

/// As they are offered while typing.
#[rustfmt::skip]
pub const NAMES: [&str; 22] = [
    "gold:", "pred:", "wrong", "right", "conf>", "has:", "cause:", "tag:", "word:", "mwe:", "sense:",
    "len<", "edited", "seen", "slice:", "is:", "in:", "id:", "by:", "differ:", "queue:", "labels>",
];
#[rustfmt::skip]
pub const STATES: [&str; 11] = [
    "duplicate", "conflict", "repeated-id", "unlabelled", "split", "disputed", "settled",
    "blind", "sampled", "noted", "skipped",
];

/// A field, its sign and its value.
pub fn split(term: &str) -> Option<(String, &str, &str)> {
    let (field, rest) = term.split_at(term.find([':', '<', '>', '='])?);
    let length = 1 + usize::from(rest.starts_with("<=") || rest.starts_with(">="));
    let is_name = field.starts_with(char::is_alphabetic)
        && field.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    is_name.then(|| (field.to_lowercase(), &rest[..length], &rest[length..]))
}

/// The name that was typed, or the only one that starts so: the list is then right while typing.
pub fn pick<'n>(
    typed: &str,
    names: impl Iterator<Item = &'n str> + Clone,
    noun: &str,
) -> Result<&'n str> {
    let mut starting =
        names.clone().filter(|name| name.to_lowercase().starts_with(&typed.to_lowercase()));
    let only = starting.next().filter(|_| starting.next().is_none());
    names.clone().find(|name| name.eq_ignore_ascii_case(typed)).or(only).with_context(
        || match names.collect::<Vec<_>>().join(", ") {
            all if all.is_empty() => format!("there is no {noun} yet"),
            all => format!("'{typed}' needs to be one of these {noun}s: {all}"),
        },
    )
}

/// Tests a number against `limit` as `sign` says.
fn compare(sign: &str, limit: &str) -> Result<impl Fn(f64) -> bool + Sync + use<>> {
    let limit: f64 = limit
        .replace(',', ".")
        .parse()
        .ok()
        .with_context(|| format!("put a number after {sign}"))?;
    let wanted = [sign.contains('<'), sign.contains(['=', ':']), sign.contains('>')];
    Ok(move |value: f64| {
        value.partial_cmp(&limit).is_some_and(|order: Ordering| wanted[(order as i8 + 1) as usize])
    })
}

impl Selector<'_> {
    /// `None` if the term is mere text.
    pub(super) fn field(self, term: &str, among: &RowSet) -> Result<Option<RowSet>> {
        let (data, gold) = (self.query_context.dataset(), self.query_context.gold());
        let (own, model) = match term.rsplit_once('@').filter(|(_, model)| !model.contains('"')) {
            Some((own, model)) => (own.to_lowercase(), Some(model)),
            None => (term.to_lowercase(), None),
        };
        let outcome = || self.query_context.outcome(model, self.progress);
        let rows = match (own.as_str(), split(term)) {
            ("wrong" | "right", _) => {
                let (outcome, wants_right) = (outcome()?, own == "right");
                among.filtered(|row| {
                    gold[row].is_some_and(|gold| {
                        (gold == outcome.predictions.labels()[row]) == wants_right
                    })
                })
            }
            ("seen", _) => outcome().map(|outcome| among.filtered(|row| outcome.learned[row]))?,
            ("edited", _) => {
                let edits = &self.query_context.corrected().edits;
                among.filtered(|row| edits[row] != Edit::None)
            }
            (_, Some((field, ":" | "=", _))) if field == "pred" => {
                let (labels, outcome) = (self.labels(&own[field.len() + 1..])?, outcome()?);
                among.filtered(|row| labels.contains(&outcome.predictions.labels()[row]))
            }
            (_, Some((field, sign, limit))) if field == "conf" => {
                let (passes, outcome) =
                    (compare(sign, limit)?, self.query_context.outcome(None, self.progress)?);
                ensure!(
                    passes(1.0 + 1e-9) == passes(1e9),
                    "confidence runs from 0 to 1, as in conf>0.8"
                );
                ensure!(
                    outcome.predictions.has_probabilities,
                    "these predictions came without probabilities"
                );
                // The shortest decimal that names it, so that 0.8 is not over 0.8.
                among.filtered(|row| {
                    passes((f64::from(outcome.predictions.confidence(row)) * 1e7).round() / 1e7)
                })
            }
            (_, Some((field, sign, limit))) if field == "labels" => {
                let (passes, ledger) =
                    (compare(sign, limit)?, &self.query_context.corrected().ledger);
                among.filtered(|row| passes(ledger.votes(data, row).len() as f64))
            }
            (_, Some((field, sign, limit))) if field == "len" => {
                let passes = compare(sign, limit)?;
                among.filtered(|row| passes(data.length(row) as f64))
            }
            (_, Some((field, ":" | "=", value)))
                if NAMES.contains(&format!("{field}:").as_str()) =>
            {
                let rows = |all: RowSet, value: &String| {
                    anyhow::Ok(all.or(&self.value(&field, value, among)?))
                };
                alternatives(value).iter().try_fold(among.without(among), rows)?
            }
            (_, Some((field, sign, value))) => return self.column(&field, sign, value, among),
            _ => return Ok(None),
        };
        Ok(Some(rows))
    }

    pub(super) fn label(self, typed: &str) -> Result<Label> {
        let labels = self.query_context.dataset().labels();
        labels.parse(typed).or_else(|_| {
            labels.parse(pick(typed, labels.names().iter().map(String::as_str), "label")?)
        })
    }

    fn labels(self, value: &str) -> Result<Vec<Label>> {
        alternatives(value).iter().map(|typed| self.label(typed)).collect()
    }

    fn value(self, field: &str, value: &str, among: &RowSet) -> Result<RowSet> {
        let (query_context, data, gold) =
            (self.query_context, self.query_context.dataset(), self.query_context.gold());
        let (lower, tags) = (lower_case(value), &query_context.corrected().tags);
        let with =
            |terms: &[Term]| anyhow::Ok(query_context.index(self.progress)?.rows_with(terms));
        let tagged = |name: &str, is_on: bool| {
            let rows = tags.get(name).into_iter().flatten().filter(|(_, state)| **state == is_on);
            RowSet::of(data.rows().len(), rows.map(|(&row, _)| row))
        };
        let detected = |names: &mut dyn Iterator<Item = TextAttribute>, noun: &str| {
            let names: Vec<&str> = names.map(TextAttribute::name).collect();
            let name = pick(TextAttribute::plain_name(&lower), names.into_iter(), noun)?;
            anyhow::Ok((name, with(&[Term::new(Facet::TextAttribute, name)])?))
        };
        Ok(match field {
            "gold" => {
                self.label(value).map(|label| among.filtered(|row| gold[row] == Some(label)))?
            }
            "has" => detected(&mut TextAttribute::ALL.into_iter(), "feature")?.1,
            "cause"
                if tags.contains_key(&lower)
                    && TextAttribute::causes().all(|cause| cause.name() != lower) =>
            {
                tagged(&lower, true)
            }
            "cause" => {
                let (name, rows) = detected(&mut TextAttribute::causes(), "cause")?;
                rows.or(&tagged(name, true)).without(&tagged(name, false))
            }
            "tag" => tagged(pick(&lower, TextAttribute::tag_names(tags).into_iter(), "tag")?, true),
            "word" => with(&[Facet::Word, Facet::Form].map(|facet| Term::new(facet, &lower)))?,
            "mwe" => with(
                &[lower.replace('_', " "), query_context.expression(&lower)]
                    .map(|name| Term(Facet::Mwe, name)),
            )?,
            "sense" => {
                let (index, name) = (query_context.index(self.progress)?, lower.replace(' ', "_"));
                let is_named = |term: &&Term| {
                    term.1 == name || name.contains('%') || term.1[name.len()..].starts_with('%')
                };
                index.rows_with(
                    index.terms(Facet::Sense, &name).map(|(term, _)| term).filter(is_named),
                )
            }
            "slice" => self.saved(value, among)?,
            "is" => match pick(&lower, STATES.into_iter(), "state")? {
                "duplicate" => query_context.copies(None)?.duplicates(),
                "conflict" => query_context.copies(None)?.conflicts(gold),
                "repeated-id" => repeated_ids(data),
                "unlabelled" => among.filtered(|row| gold[row].is_none()),
                state => self.annotated(state, among),
            },
            "by" | "differ" | "queue" => self.by_team(field, value, among)?,
            "in" => {
                let (own, other) =
                    (query_context.copies(None)?, query_context.copies(Some(value))?);
                RowSet::of(data.rows().len(), own.shared_with(&other).map(|(row, _)| row))
            }
            _ => {
                let key = value.parse().ok();
                among.filtered(|row| data.id(row) == value || Some(data.key(row)) == key)
            }
        })
    }

    fn column(
        self,
        field: &str,
        sign: &str,
        value: &str,
        among: &RowSet,
    ) -> Result<Option<RowSet>> {
        let data = self.query_context.dataset();
        let Some(column) = data.column(field.strip_prefix("column.").unwrap_or(field)) else {
            // "http://", "ok:)" and "x<3" are text.
            if field.len() < 2
                || sign != ":"
                || !value.starts_with(|c: char| c.is_alphanumeric() || c == '"')
            {
                return Ok(None);
            }
            let known = NAMES
                .into_iter()
                .filter_map(|name| name.strip_suffix(':'))
                .chain(data.column_names());
            bail!(
                "there is no '{field}:'; put text in \"quotes\", or use {}",
                known.collect::<Vec<_>>().join(", ")
            );
        };
        if matches!(sign, ":" | "=") {
            let wanted = alternatives(&value.to_lowercase());
            return Ok(Some(
                among.filtered(|row| wanted.contains(&column.get(row).to_lowercase())),
            ));
        }
        let passes = compare(sign, value)?;
        Ok(Some(among.filtered(|row| column.get(row).parse().is_ok_and(&passes))))
    }
}
