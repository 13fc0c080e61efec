//! How far annotators agree, how far each has got, and how many imported labels are wrong.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};

use crate::analysis::agreement::{self, Coefficient};
use crate::analysis::query::{Ground, both, quoted};
use crate::analysis::queues;
use crate::annotation::{Aspect, Edit, Remark};
use crate::base::display::{counted, grouped, points};
use crate::base::sheet::{Cell, Row, Sheet};
use crate::corpus::Label;
use crate::workspace::Study;

/// The votes on one tweet, in order of annotator.
type Unit<'l> = Vec<(Remark<'l>, Label)>;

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
    fn of(units: &[Unit], coefficient: impl FnOnce(&[&[Label]]) -> Coefficient) -> Self {
        let labels: Vec<Vec<Label>> =
            units.iter().map(|unit| unit.iter().map(|vote| vote.1).collect()).collect();
        let mut queues: BTreeMap<String, usize> = BTreeMap::new();
        for (remark, _) in units.iter().flatten() {
            *queues
                .entry(remark.basis.queue.as_deref().unwrap_or("no queue").into())
                .or_default() += 1;
        }
        Self {
            value: coefficient(&labels.iter().map(Vec::as_slice).collect::<Vec<_>>()),
            tweets: units.len(),
            split: labels.iter().filter(|unit| unit.iter().any(|label| *label != unit[0])).count(),
            blind: units.iter().filter(|unit| unit.iter().all(|vote| vote.0.basis.blind)).count(),
            queues,
        }
    }

    fn row(&self, name: &str, aside: &str) -> Row {
        let value = self
            .value
            .map_or(Cell::none(), |value| Cell::Number(format!("{value:.3}"), value.into()));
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

impl Study {
    /// Among annotators: the imported gold and the rulings do not count. `is_ordered` takes the labels
    /// for a scale, whatever their names.
    pub fn agreement(&self, is_ordered: bool) -> Sheet {
        let (data, labels) = (self.dataset(), self.subject.labels());
        let votes = self.scope.iter().map(|row| self.corrected.ledger.votes(data, row));
        let (units, classes): (Vec<Unit>, _) =
            (votes.filter(|unit| unit.len() > 1).collect(), labels.count());
        let ranks = labels.ranks().or(is_ordered.then(|| labels.labels().map(f64::from).collect()));
        let nominal = Measure::of(&units, |units| agreement::krippendorff(units, classes, None));
        let ordinal = Measure::of(&units, |units| match &ranks {
            Some(ranks) => agreement::krippendorff(units, classes, Some(ranks)),
            None => Err("these labels are not a scale"),
        });
        let mut sizes: BTreeMap<usize, usize> = BTreeMap::new();
        units.iter().for_each(|unit| *sizes.entry(unit.len()).or_default() += 1);
        let size = sizes.iter().max_by_key(|(_, count)| **count).map_or(2, |(size, _)| *size);
        let complete: Vec<Unit> = units.iter().filter(|unit| unit.len() == size).cloned().collect();
        let fleiss = Measure::of(&complete, |units| agreement::fleiss(units, classes));

        let columns = [
            ("measure", "measure"),
            ("value", "value"),
            ("tweets", "tweets"),
            ("split", "split"),
            ("blind", "blind"),
        ];
        let mut sheet = Sheet::new(
            "agreement",
            format!("Agreement on {}", self.subject.dataset.info.name),
            &columns,
        );
        let mut undefined: BTreeMap<String, &str> = BTreeMap::new();
        let mut add = |name: &str, measure: &Measure, aside: &str, query: &str| {
            sheet.rows.push(measure.row(name, aside).opening(both(&self.filter, query)));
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
        let mut pairs: BTreeMap<[&str; 2], Vec<Unit>> = BTreeMap::new();
        for unit in &units {
            for (place, first) in unit.iter().enumerate() {
                for second in &unit[place + 1..] {
                    pairs
                        .entry([first.0.annotator, second.0.annotator])
                        .or_default()
                        .push(vec![*first, *second]);
                }
            }
        }
        let mut cohen: Vec<Value> = Vec::new();
        for (names @ [first, second], units) in &pairs {
            let pair = Measure::of(units, |units| agreement::cohen(units, classes));
            let query = format!("differ:{}", quoted(&format!("{first}+{second}")));
            add(&format!("Cohen's κ, {first} and {second}"), &pair, "", &query);
            cohen.push(json!({ "annotators": names, "kappa": pair.value.ok(), "n": pair.tweets, "blind": pair.blind, "queues": pair.queues }));
        }
        let annotators: BTreeSet<&str> = pairs.keys().flatten().copied().collect();
        let facts = json!({
            "n": nominal.tweets, "annotators": annotators, "blind": nominal.blind, "queues": nominal.queues,
            "krippendorff_alpha": nominal.value.ok(), "krippendorff_alpha_ordinal": ordinal.value.ok(),
            "fleiss_kappa": fleiss.value.ok(), "cohen_kappa": cohen, "undefined": undefined,
        });
        sheet.facts = facts.as_object().cloned().unwrap_or_default();
        if units.is_empty() {
            sheet.rows.clear();
            return sheet.noting("Agreement is undefined: no tweet has labels from two annotators. Assign work with an overlap, and merge the journals.");
        }
        let caution = match nominal.blind < nominal.tweets {
            true => " Labels that were not given blind may agree for having been seen.",
            false => "",
        };
        let (tweets, blind) = (counted(nominal.tweets, "tweet"), grouped(nominal.blind));
        sheet.noting(format!("{tweets} with labels from two or more, {blind} of them wholly blind. 1 is full agreement, and 0 is chance.{caution}"))
    }

    pub fn team(&self) -> Result<Sheet> {
        let (data, corrected) = (self.dataset(), &self.corrected);
        let mut assigned: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (name, rows) in
            self.subject.workspace.assigned_rows(data)?.into_iter().flat_map(|(_, work)| work)
        {
            assigned
                .entry(name)
                .or_default()
                .extend(rows.into_iter().filter(|&row| self.scope.contains(row)));
        }
        let mut tallies: BTreeMap<&str, [usize; 3]> =
            assigned.keys().map(|name| (name.as_str(), [0; 3])).collect();
        for row in self.scope.iter() {
            for (remark, label) in corrected.ledger.votes(data, row) {
                let counts =
                    [true, data.gold()[row].is_some_and(|gold| gold != label), remark.basis.blind];
                let tally = tallies.entry(remark.annotator).or_default();
                tally.iter_mut().zip(counts).for_each(|(sum, count)| *sum += usize::from(count));
            }
        }
        let columns = [
            ("annotator", "annotator"),
            ("labelled", "labelled"),
            ("changed", "changed"),
            ("blind", "blind"),
            ("assigned", "assigned"),
            ("left", "left"),
        ];
        let mut sheet =
            Sheet::new("team", format!("Work on {}", self.subject.dataset.info.name), &columns);
        for (name, [labelled, changed, blind]) in tallies {
            let own = || assigned.get(name).into_iter().flatten();
            let left = own().filter(|&&row| !self.has_said(name, row, &Aspect::Label)).count();
            let counts = [labelled, changed, blind, own().count(), left].map(Cell::count);
            let query = (labelled > 0).then(|| both(&self.filter, &format!("by:{}", quoted(name))));
            let row = Row::new([&[Cell::text(name)][..], &counts].concat());
            sheet.rows.push(query.into_iter().fold(row, Row::opening));
        }
        let count =
            |edit: Edit| self.scope.iter().filter(|&row| corrected.edits[row] == edit).count();
        let [confirmed, changed, disputed] =
            [Edit::Confirmed, Edit::Corrected, Edit::Disputed].map(count);
        let (estimate, sentence) = self.label_error_rate();
        let facts = json!({ "confirmed": confirmed, "corrected": changed, "disputed": disputed, "label_errors": estimate });
        sheet.facts = facts.as_object().cloned().unwrap_or_default();
        let [confirmed, changed, disputed] = [confirmed, changed, disputed].map(grouped);
        Ok(sheet.noting(format!(
            "{confirmed} confirmed, {changed} corrected and {disputed} disputed. {sentence}"
        )))
    }

    /// As JSON, and as a sentence.
    fn label_error_rate(&self) -> (Value, String) {
        let sample = queues::sample(self.dataset(), &self.corrected.ledger);
        if sample.blind == 0 {
            return (
                Value::Null,
                "Label the random queue blind to estimate how many imported labels are wrong."
                    .into(),
            );
        }
        let (errors, [low, high]) = (sample.errors, sample.errors.interval().map(points));
        let passed = Some(sample.passed)
            .filter(|&passed| passed > 0)
            .map(|passed| format!(", which passed over {}", grouped(passed)));
        let sentence = format!(
            "About {}% of the imported labels are wrong (95% interval {low}–{high}), by a blind random sample of {}{}.",
            points(errors.rate()),
            grouped(errors.tweets),
            passed.unwrap_or_default()
        );
        let facts = json!({ "rate": errors.rate(), "interval": errors.interval(), "n": errors.tweets, "wrong": errors.wrong, "passed_over": sample.passed });
        (facts, sentence)
    }
}
