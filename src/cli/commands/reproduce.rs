//! `reproduce`.

use anyhow::Result;
use clap::Args;

use super::models::warn;
use crate::cli::Context;
use crate::cli::output::{tell, watched};
use crate::cli::shared_arguments::Splits;
use crate::ops;
use crate::ops::reproduction::Run;
use crate::ops::training::TrainRequest;

/// The arguments of `reproduce`.
#[derive(Args)]
pub struct Reproduce {
    /// One seed only
    #[arg(long, conflicts_with = "seeds")]
    pub quick: bool,
    /// How many times to train each system
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=100))]
    pub seeds: u64,
    #[command(flatten)]
    pub splits: Splits,
    /// The distant datasets to learn from [default: all of them]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub distant: Vec<String>,
    /// Change a setting in every preset
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

pub fn reproduce(context: &mut Context, arguments: Reproduce) -> Result<()> {
    let Reproduce { quick, seeds, splits, distant, set } = arguments;
    let base = TrainRequest {
        train: splits.train,
        dev: splits.dev,
        distant,
        changes: set,
        ..TrainRequest::default()
    };
    let reproduction =
        ops::reproduction::reproduction(&context.workspace, base, if quick { 1 } else { seeds })?;
    warn(&reproduction.missing_resources()?);
    let total = reproduction.runs().len();
    tell("Each finished run is kept: stop with Ctrl-c, and the same command goes on from there.");
    let announce = |number: usize, Run { preset, only_2013, seed }: Run| {
        let data = if only_2013 { " on 2013 alone" } else { "" };
        tell(&format!("Run {number} of {total}: {preset}{data}, seed {seed}"));
    };
    let report = watched(|progress| reproduction.carry_out(&context.device, announce, progress))?;
    let output = &mut context.output;
    if output.wants_json {
        return report.figures().try_for_each(|figure| output.json(figure));
    }
    report.markdown().iter().try_for_each(|line| output.line(line))
}
