//! All the findings in one document.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use strum::{EnumCount, VariantArray};

use crate::base::display::counted;
use crate::base::io::storage;
use crate::base::progress::Progress;
use crate::corpus::extension;
use crate::ops::evaluate::Selection;
use crate::report::{ReportTable, page};
use crate::workspace::Workspace;

const SLICES_LISTED: usize = 25;
const SLICES_QUOTED: usize = 6;

/// The formats that a report can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, EnumCount, VariantArray)]
pub enum ReportFormat {
    /// one page with charts, which needs no network
    Html,
    /// text and tables
    #[value(alias = "md")]
    Markdown,
    /// the tables, to put in a paper
    #[value(alias = "tex")]
    Latex,
    /// a folder with a file for each table
    Csv,
}

/// Several findings as one document.
pub struct Report {
    title: String,
    introduction: String,
    tables: Vec<ReportTable>,
}

impl ReportFormat {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn ending(self) -> &'static str {
        match self {
            Self::Html => ".html",
            Self::Markdown => ".md",
            Self::Latex => ".tex",
            Self::Csv => "-tables",
        }
    }

    /// What a file's name implies.
    pub fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(&extension(path), true).ok()
    }
}

impl Selection {
    /// The report by the original gold, whichever is in use. With a `rival`, it has the change from
    /// that model to this one.
    pub fn report(&self, rival: Option<&str>, progress: &Progress) -> Result<Report> {
        self.by_original_gold(progress)?.report_by_own_gold(rival, progress)
    }

    /// The report by the gold in use. Its scores still begin with the original.
    pub fn report_by_own_gold(&self, rival: Option<&str>, progress: &Progress) -> Result<Report> {
        let (model, dataset) = (&self.eval.model, &self.eval.dataset.info.name);
        let mut tables = Vec::from(self.scores(progress)?);
        tables.extend(
            rival.map(|rival| self.comparison([rival, &model.name], progress)).transpose()?,
        );
        let (causes, mut slices) = (self.causes(progress)?, self.worst_slices(progress)?);
        if slices.rows.len() > SLICES_LISTED {
            slices.note +=
                &format!(" Here are the surest {SLICES_LISTED} of {}.", slices.rows.len());
            slices.rows.truncate(SLICES_LISTED);
        }
        let cause_examples = self.row_examples(&causes, usize::MAX, progress)?;
        let slice_examples = (!slices.rows.is_empty())
            .then(|| self.row_examples(&slices, SLICES_QUOTED, progress))
            .transpose()?;
        tables.extend([self.cell_examples(progress)?, causes, cause_examples, slices]);
        tables.extend(slice_examples);
        tables.extend(
            (!self.saved.is_empty()).then(|| self.saved_slice_rates(progress)).transpose()?,
        );
        let has_probabilities = self.eval.obtain_outcome(progress)?.predictions.has_probabilities;
        tables.extend(has_probabilities.then(|| self.calibration(progress)).transpose()?);
        tables.extend(
            self.eval
                .model
                .model
                .precomputed()
                .is_none()
                .then(|| self.behaviour(progress))
                .transpose()?,
        );
        tables.push(self.health(&self.eval, progress)?);
        let filter = if self.filter.is_empty() {
            String::new()
        } else {
            format!(" that match {}", self.filter)
        };
        let introduction = format!(
            "{}{filter}, against the {} gold. The model: {}. Causes and senses are detected automatically, and are sometimes wrong. Made by misread {} on {}.",
            counted(self.scope.count(), "tweet"),
            self.gold.name(),
            model.model.manifest.card.origin(),
            env!("CARGO_PKG_VERSION"),
            jiff::Timestamp::now().strftime("%Y-%m-%d"),
        );
        Ok(Report {
            title: format!("The errors of {} on {dataset}", model.name),
            introduction,
            tables,
        })
    }
}

impl Report {
    pub fn text(&self, format: ReportFormat) -> Result<String> {
        let parts: Vec<Vec<String>> = match format {
            ReportFormat::Html => return Ok(page(&self.title, &self.introduction, &self.tables)),
            ReportFormat::Markdown => {
                let opening =
                    ReportTable::new("", &self.title, &[]).noting(&self.introduction).markdown(1);
                [opening]
                    .into_iter()
                    .chain(self.tables.iter().map(|table| table.markdown(2)))
                    .collect()
            }
            ReportFormat::Latex => self
                .tables
                .iter()
                .filter(|table| !table.rows.is_empty())
                .map(ReportTable::latex)
                .collect(),
            ReportFormat::Csv => {
                bail!("CSV has a file for each table; name a folder for them with -o FOLDER")
            }
        };
        Ok(parts.iter().map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n"))
    }

    pub fn write(&self, format: ReportFormat, path: &Path, workspace: &Workspace) -> Result<()> {
        let files: Vec<_> = match format {
            ReportFormat::Csv => {
                ensure!(
                    !path.is_file(),
                    "{} is a file, and the tables need a folder",
                    path.display()
                );
                self.tables
                    .iter()
                    .map(|table| (path.join(format!("{}.csv", table.name)), table.csv_file()))
                    .collect()
            }
            _ => vec![(path.into(), self.text(format)?)],
        };
        files.iter().try_for_each(|(path, _)| workspace.check_not_a_source(path))?;
        files.iter().try_for_each(|(path, text)| storage::write(path, text.as_bytes()))
    }
}
