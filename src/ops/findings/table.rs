//! The table of findings. A new finding is a file beside this one, and a row here.

use anyhow::{Context, Result};

use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::report::ReportTable;

/// One analysis of a selection, whose result is a table.
pub struct Finding {
    /// The name of its command, which users' key files also know it by.
    pub name: &'static str,
    /// One word for its tab.
    pub title: &'static str,
    /// What its command does, for the help and the palette.
    pub description: &'static str,
    pub compute: fn(&FindingInput) -> Result<ReportTable>,
}

/// What any finding may be computed from.
pub struct FindingInput<'a> {
    pub selection: &'a Selection,
    /// Two models to compare, the older first, if there are two.
    pub models: Option<[&'a str; 2]>,
    pub progress: &'a Progress,
}

// The names that other code refers to. A new finding needs no such constant.
pub const CAUSES: &str = "causes";
pub const WORST: &str = "worst-slices";
pub const SAVED: &str = "saved-slices";
pub const COMPARE: &str = "compare";
pub const CALIBRATION: &str = "calibration";
pub const BEHAVIOUR: &str = "behaviour";
pub const HEALTH: &str = "health";
pub const AGREEMENT: &str = "agreement";
pub const TEAM: &str = "team-progress";

/// Every finding, in the order in which the app shows them.
pub static FINDINGS: &[Finding] = &[
    Finding {
        name: CAUSES,
        title: "Causes",
        description: "show the causes of errors",
        compute: |input| input.selection.causes(input.progress),
    },
    Finding {
        name: WORST,
        title: "Worst",
        description: "find the worst slices",
        compute: |input| input.selection.worst_slices(input.progress),
    },
    Finding {
        name: SAVED,
        title: "Saved",
        description: "show the saved slices",
        compute: |input| input.selection.saved_slice_rates(input.progress),
    },
    Finding {
        name: COMPARE,
        title: "Compare",
        description: "compare models in full",
        compute: |input| {
            let models = input.models.context("there is only one model")?;
            input.selection.comparison(models, input.progress)
        },
    },
    Finding {
        name: CALIBRATION,
        title: "Calibration",
        description: "show calibration",
        compute: |input| input.selection.calibration(input.progress),
    },
    Finding {
        name: BEHAVIOUR,
        title: "Behaviour",
        description: "run the behaviour tests",
        compute: |input| input.selection.behaviour(input.progress),
    },
    Finding {
        name: HEALTH,
        title: "Health",
        description: "check the data's health",
        compute: |input| input.selection.health(&input.selection.eval, input.progress),
    },
    Finding {
        name: AGREEMENT,
        title: "Agreement",
        description: "show annotators' agreement",
        compute: |input| Ok(input.selection.agreement(false)),
    },
    Finding {
        name: TEAM,
        title: "Team",
        description: "show the team's progress",
        compute: |input| input.selection.team(),
    },
];

/// Returns the finding with this name.
pub fn named(name: &str) -> Option<&'static Finding> {
    FINDINGS.iter().find(|finding| finding.name == name)
}
