//! How far annotators agree.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::analysis::agreement::{self, Category, Coefficient};
use crate::analysis::query::{QueryContext, both, quoted};
use crate::base::display::{counted, grouped};
use crate::ops::evaluate::Selection;
use crate::report::{Cell, ReportTable, Row};

/// Cohen's kappa is given for the pairs among so many annotators, since pairs grow with the square.
const MAX_PAIRED: usize = 200;

/// One annotator's label for one tweet. It is their blind one, if they have changed it since.
#[derive(Clone, Copy)]
struct Vote<'l> {
    annotator: &'l str,
    label: Category,
    is_blind: bool,
    queue: Option<&'l str>,
}

/// The votes on one tweet, in order of annotator.
type Unit<'l> = Vec<Vote<'l>>;

/// A coefficient, and the labels behind it.
struct Measure {
    value: Coefficient,
    tweets: usize,
    split: usize,
    /// Tweets whose labels were all given blind.
    blind: usize,
    /// How many of the labels came from each queue.
    queues: BTreeMap<String, usize>,
}

impl Measure {
    fn of(units: &[&[Vote]], coefficient: impl FnOnce(&[&[Category]]) -> Coefficient) -> Self {
        let labels: Vec<Vec<Category>> =
            units.iter().map(|unit| unit.iter().map(|vote| vote.label).collect()).collect();
        let mut queues: BTreeMap<&str, usize> = BTreeMap::new();
        for vote in units.iter().copied().flatten() {
            *queues.entry(vote.queue.unwrap_or("no queue")).or_default() += 1;
        }
        Self {
            value: coefficient(&labels.iter().map(Vec::as_slice).collect::<Vec<_>>()),
            tweets: units.len(),
            split: labels.iter().filter(|unit| unit.iter().any(|label| *label != unit[0])).count(),
            blind: units.iter().filter(|unit| unit.iter().all(|vote| vote.is_blind)).count(),
            queues: queues.into_iter().map(|(queue, count)| (queue.into(), count)).collect(),
        }
    }

    fn row(&self, name: &str, aside: &str) -> Row {
        let value = self.value.map_or(Cell::none(), |value| {
            Cell::Number(format!("{value:.3}").replace("-0.000", "0.000"), value.into())
        });
        let cells = [
            Cell::text(name),
            value,
            Cell::count(self.tweets),
            Cell::count(self.split),
            Cell::count(self.blind),
        ];
        let why = self.value.err().map(|why| format!("Undefined: {why}. ")).unwrap_or_default();
        Row { remark: format!("{why}{aside}{}", self.sources()), ..Row::new(cells) }
    }

    fn sources(&self) -> String {
        let each: Vec<String> = self
            .queues
            .iter()
            .map(|(queue, count)| format!("{} {queue}", grouped(*count)))
            .collect();
        if each.is_empty() {
            String::new()
        } else {
            format!("Labels by queue: {}.", each.join(", "))
        }
    }
}

/// The annotators with the most votes, in order of name. Each vote comes with its unit's place.
fn busiest<'l>(units: &[&[Vote<'l>]]) -> Vec<(&'l str, Vec<(usize, Vote<'l>)>)> {
    let mut votes: BTreeMap<&str, Vec<(usize, Vote)>> = BTreeMap::new();
    for (place, unit) in units.iter().enumerate() {
        for vote in *unit {
            votes.entry(vote.annotator).or_default().push((place, *vote));
        }
    }
    let mut annotators = Vec::from_iter(votes);
    annotators.sort_by_key(|(_, votes)| Reverse(votes.len()));
    annotators.truncate(MAX_PAIRED);
    annotators.sort_by_key(|(name, _)| *name);
    annotators
}

impl Selection {
    /// Each tweet's votes, where it has several, and how many different labels there are.
    fn units(&self) -> (Vec<Unit<'_>>, usize) {
        let data = self.dataset();
        let mut categories: Vec<&str> = data.labels().names().iter().map(String::as_str).collect();
        let mut units = Vec::new();
        for row in self.scope.iter() {
            let votes = self.corrected.ledger.independent_votes(data, row);
            if votes.len() < 2 {
                continue;
            }
            let mut unit = Vec::with_capacity(votes.len());
            for (remark, name) in votes {
                let is_blind = remark.provenance.blind_answer(remark.value).is_some();
                let label =
                    categories.iter().position(|known| *known == name).unwrap_or_else(|| {
                        categories.push(name);
                        categories.len() - 1
                    });
                let queue = remark.provenance.queue.as_deref();
                unit.push(Vote { annotator: remark.annotator, label, is_blind, queue });
            }
            units.push(unit);
        }
        (units, categories.len())
    }

    /// Among annotators: the imported gold and the rulings do not count. `is_ordered` takes the labels
    /// for a scale, whatever their names.
    pub fn agreement(&self, is_ordered: bool) -> ReportTable {
        let labels = self.eval.labels();
        let (units, classes) = self.units();
        let units: Vec<&[Vote]> = units.iter().map(Vec::as_slice).collect();
        let ranks = labels.ranks().or(is_ordered.then(|| labels.labels().map(f64::from).collect()));
        let nominal = Measure::of(&units, |units| agreement::krippendorff(units, classes, None));
        let ordinal = Measure::of(&units, |units| match &ranks {
            Some(_) if classes > labels.count() => Err("some labels are not on the scale"),
            Some(ranks) => agreement::krippendorff(units, classes, Some(ranks)),
            None => Err("these labels are not a scale"),
        });
        let mut sizes: BTreeMap<usize, usize> = BTreeMap::new();
        units.iter().for_each(|unit| *sizes.entry(unit.len()).or_default() += 1);
        let size = sizes.iter().max_by_key(|(_, count)| **count).map_or(2, |(size, _)| *size);
        let complete: Vec<&[Vote]> =
            units.iter().copied().filter(|unit| unit.len() == size).collect();
        let fleiss = Measure::of(&complete, |units| agreement::fleiss(units, classes));

        let columns = [
            ("measure", "measure"),
            ("value", "value"),
            ("tweets", "tweets"),
            ("split", "split"),
            ("blind", "blind"),
        ];
        let mut table = ReportTable::new(
            "agreement",
            format!("Agreement on {}", self.eval.dataset.info.name),
            &columns,
        );
        let mut undefined: BTreeMap<String, &str> = BTreeMap::new();
        let mut add = |name: &str, measure: &Measure, aside: &str, query: &str| {
            table.rows.push(measure.row(name, aside).opening(both(&self.filter, query)));
            undefined.extend(measure.value.err().map(|why| (name.into(), why)));
        };
        add("Krippendorff's α, nominal", &nominal, "", "is:split");
        add("Krippendorff's α, ordinal", &ordinal, "", "is:split");
        let aside = format!("It needs equal numbers, so it takes the tweets with {size} labels. ");
        add(
            "Fleiss's κ",
            &fleiss,
            if sizes.len() > 1 { &aside } else { "" },
            &format!("is:split labels={size}"),
        );
        let (paired, mut cohen) = (busiest(&units), Vec::<Value>::new());
        for (place, (first, first_votes)) in paired.iter().enumerate() {
            for (second, second_votes) in &paired[place + 1..] {
                let shared = |(unit, vote): &(usize, _)| {
                    let at = second_votes.binary_search_by_key(unit, |(unit, _)| *unit).ok()?;
                    Some([*vote, second_votes[at].1])
                };
                let units: Vec<[Vote; 2]> = first_votes.iter().filter_map(shared).collect();
                if units.is_empty() {
                    continue;
                }
                let units: Vec<&[Vote]> = units.iter().map(|unit| &unit[..]).collect();
                let pair = Measure::of(&units, |units| agreement::cohen(units, classes));
                let query = format!("differ:{}", quoted(&format!("{first}+{second}")));
                add(&format!("Cohen's κ, {first} and {second}"), &pair, "", &query);
                cohen.push(json!({ "annotators": [first, second], "kappa": pair.value.ok(), "n": pair.tweets, "blind": pair.blind, "queues": pair.queues }));
            }
        }
        let annotators: BTreeSet<&str> =
            units.iter().copied().flatten().map(|vote| vote.annotator).collect();
        let facts = json!({
            "n": nominal.tweets, "annotators": annotators, "blind": nominal.blind, "queues": nominal.queues,
            "krippendorff_alpha": nominal.value.ok(), "krippendorff_alpha_ordinal": ordinal.value.ok(),
            "fleiss_kappa": fleiss.value.ok(), "cohen_kappa": cohen, "undefined": undefined,
        });
        table.facts = facts.as_object().cloned().unwrap_or_default();
        if units.is_empty() {
            table.rows.clear();
            return table.noting("Agreement is undefined: no tweet has labels from two annotators. Assign work with an overlap, and merge the journals.");
        }
        let caution = match nominal.blind < nominal.tweets {
            true => " Labels that were not given blind may agree for having been seen.",
            false => "",
        };
        let limit = match annotators.len() > paired.len() {
            true => format!(
                " Cohen's κ is for the {MAX_PAIRED} busiest of {} annotators.",
                grouped(annotators.len())
            ),
            false => String::new(),
        };
        let (tweets, blind) = (counted(nominal.tweets, "tweet"), grouped(nominal.blind));
        table.noting(format!("{tweets} with labels from two or more, {blind} of them wholly blind. 1 is full agreement, and 0 is chance.{caution}{limit}"))
    }
}
