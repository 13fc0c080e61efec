//! Error rates by cause, by saved slice and by the slices that a search finds.

use std::ops::Range;

use anyhow::Result;

use super::{ErrorPopulation, RATE_COLUMNS};
use crate::analysis::query::{QueryContext, both, column_field, quoted};
use crate::analysis::slices::{FALSE_DISCOVERY_RATE, Feature, Frame, Slice};
use crate::analysis::statistics::Errors;
use crate::analysis::{Facet, RowSet, Term, TextAttribute};
use crate::base::display::{counted, percent};
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::report::{Cell, Chart, ReportTable, Row};

/// In words.
const LENGTHS: [(&str, Range<usize>); 2] = [("len<10", 0..10), ("len>25", 26..usize::MAX)];

fn rate_sheet(name: &str, title: &str, first: (&str, &str), more: &[(&str, &str)]) -> ReportTable {
    ReportTable {
        chart: Some(Chart::Intervals),
        ..ReportTable::new(name, title, &[&[first], &RATE_COLUMNS[..], more].concat())
    }
}

fn against_overall(errors: Errors, overall: Errors) -> Cell {
    if errors.tweets > 0 { Cell::change(errors.rate() - overall.rate()) } else { Cell::none() }
}

impl Selection {
    /// Rates come from detection alone, since people tag the errors and not the right answers.
    pub fn causes(&self, progress: &Progress) -> Result<ReportTable> {
        let error_population = self.error_population(progress)?;
        let ErrorPopulation { frame, summary, .. } = &error_population;
        let index = self.index(progress)?;
        let (overall, tags) = (frame.overall(), &self.corrected.tags);
        let more = [("against_overall", "vs all"), ("tagged", "tagged")];
        let mut table = rate_sheet(
            "causes",
            "Likely causes",
            ("cause", "cause"),
            &more[..1 + usize::from(!tags.is_empty())],
        );
        let tagged = |name: &str, is_on: bool| {
            let rows = tags.get(name).into_iter().flatten();
            rows.filter(|(row, state)| **state == is_on && frame.population.contains(**row)).count()
        };
        let errors_of = |cause: TextAttribute| {
            frame.errors(&index.rows_with([&Term::new(Facet::TextAttribute, cause.name())]))
        };
        let mut causes: Vec<(TextAttribute, Errors)> =
            TextAttribute::causes().map(|cause| (cause, errors_of(cause))).collect();
        causes.sort_by(|a, b| b.1.excess_over(overall).total_cmp(&a.1.excess_over(overall)));
        for (cause, errors) in causes {
            let name = cause.name();
            let field = if tags.contains_key(name) { "has" } else { "cause" };
            let mut row =
                error_population.rate_row(cause.title(), errors, &format!("{field}:{name}"));
            row.cells.push(against_overall(errors, overall));
            row.cells.extend((!tags.is_empty()).then(|| Cell::count(tagged(name, true))));
            row.remark = format!(
                "Tweets with {}: {} of the errors, and {} of the rest.",
                cause.meaning(),
                percent(errors.wrong, overall.wrong),
                percent(errors.tweets - errors.wrong, overall.tweets - overall.wrong)
            );
            if tags.contains_key(name) {
                row.remark += &format!(
                    " You confirmed or added {}, and rejected {}.",
                    tagged(name, true),
                    tagged(name, false)
                );
            }
            table.rows.push(row);
        }
        for name in
            tags.keys().filter(|name| TextAttribute::causes().all(|cause| cause.name() != *name))
        {
            let mut cells = vec![Cell::none(); table.columns.len() - 1];
            cells[0] = Cell::text(name);
            cells.push(Cell::count(tagged(name, true)));
            let remark =
                "A tag has a count and no rate, since only some tweets have been looked at.".into();
            table.rows.push(Row {
                remark,
                ..Row::new(cells)
                    .opening(both(&error_population.query, &format!("tag:{}", quoted(name))))
            });
        }
        Ok(table
            .noting(format!("{summary} A cause explains errors only if its rate is above that. The surest come first, and 95% is the rate's Wilson interval.")))
    }

    pub fn saved_slice_rates(&self, progress: &Progress) -> Result<ReportTable> {
        let error_population = self.error_population(progress)?;
        let frame = &error_population.frame;
        let mut table = rate_sheet(
            "saved-slices",
            "Saved slices",
            ("slice", "slice"),
            &[("against_overall", "vs all")],
        );
        for (name, query) in &self.saved {
            // A slice may name a column or a label that only another dataset has.
            let (rows, remark) = match self.select(query, progress) {
                Ok(rows) => (rows, query.clone()),
                Err(error) => (RowSet::of(self.gold().len(), []), format!("{query}: {error}")),
            };
            let errors = frame.errors(&rows);
            let mut row = error_population.rate_row(name, errors, &format!("slice:{name}"));
            row.cells.push(against_overall(errors, frame.overall()));
            table.rows.push(Row { remark, ..row });
        }
        progress.check()?;
        Ok(table.noting(if self.saved.is_empty() {
            "No query has been saved as a slice yet.".into()
        } else {
            error_population.summary
        }))
    }

    /// Plainer names come first, for the search to prefer.
    fn features(&self, least: usize, progress: &Progress) -> Result<Vec<Feature>> {
        let (index, data, mut features) = (self.index(progress)?, self.dataset(), Vec::new());
        for (facet, field) in [
            (Facet::TextAttribute, "has"),
            (Facet::Mwe, "mwe"),
            (Facet::Word, "word"),
            (Facet::Sense, "sense"),
        ] {
            for (term, _) in index.terms(facet, "").filter(|(_, tweets)| *tweets >= least) {
                let form = (facet == Facet::Word).then(|| Term::new(Facet::Form, &term.1));
                let rows = index
                    .rows_with([term].into_iter().chain(&form))
                    .iter()
                    .map(|row| row as u32)
                    .collect();
                features.push(Feature { query: format!("{field}:{}", quoted(&term.1)), rows });
            }
        }
        for (name, column) in
            data.column_names().filter_map(|name| Some((name, data.column(name)?)))
        {
            let field = column_field(name);
            let values = column.rows_by_value().into_iter().filter(|(_, rows)| rows.len() >= least);
            features.extend(values.map(|(value, rows)| Feature {
                query: format!("{field}:{}", quoted(&value)),
                rows,
            }));
        }
        let lengths: Vec<usize> = data.rows().map(|row| data.length(row)).collect();
        for (query, range) in LENGTHS {
            let rows =
                data.rows().filter(|&row| range.contains(&lengths[row])).map(|row| row as u32);
            features.push(Feature { query: query.into(), rows: rows.collect() });
        }
        Ok(features)
    }

    pub fn discover(&self, frame: &Frame, progress: &Progress) -> Result<(Vec<Slice>, usize)> {
        frame.discover(self.features(frame.smallest_slice(), progress)?, progress)
    }

    pub fn worst_slices(&self, progress: &Progress) -> Result<ReportTable> {
        let error_population = self.error_population(progress)?;
        let (slices, tests) = self.discover(&error_population.frame, progress)?;
        let mut table = rate_sheet(
            "slices",
            "Where the model does worst",
            ("slice", "slice"),
            &[("q_value", "q")],
        );
        let overall = error_population.frame.overall();
        for Slice { query, errors, q_value } in &slices {
            let mut row = error_population.rate_row(query, *errors, query);
            row.cells.push(Cell::Number(
                if *q_value < 0.001 { "<.001".into() } else { format!("{q_value:.3}")[1..].into() },
                (*q_value).into(),
            ));
            let excess = errors.wrong as f64 - errors.tweets as f64 * overall.rate();
            let glosses =
                query.split(' ').filter_map(|term| self.gloss(term.strip_prefix("sense:")?));
            let remark = format!(
                "{query}: {excess:.0} more errors than the overall rate would give.{}",
                glosses.collect::<String>()
            );
            table.rows.push(Row { remark, ..row });
        }
        let tested = counted(tests, "slice");
        let finding = match slices.len() {
            0 => format!("None of {tested} is worse than chance allows."),
            _ => format!(
                "Of {tested} tested, these are worse, with false discoveries held to {}%. q is the least such rate at which each is found.",
                100.0 * FALSE_DISCOVERY_RATE
            ),
        };
        Ok(table.noting(format!("{} {finding}", error_population.summary)))
    }

    fn gloss(&self, sense: &str) -> Option<String> {
        let wordnet = &self.eval.model.model.classifier().pack().lexicon().wordnet;
        let meaning = match sense.split_once('#') {
            Some((word, number)) => {
                let nearest = self
                    .eval
                    .language()
                    .sense_neighbours(word, 4)
                    .into_iter()
                    .nth(number.parse::<usize>().ok()?.checked_sub(1)?)?;
                format!(
                    "like {}",
                    nearest.into_iter().map(|near| near.word).collect::<Vec<_>>().join(", ")
                )
            }
            None => wordnet.synset(wordnet.by_key(sense)?.1.synset).definition.clone(),
        };
        Some(format!(" The sense: {meaning}."))
    }
}
