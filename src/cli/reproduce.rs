//! `reproduce`.

use anyhow::Result;

use super::Context;
use super::arguments::Reproduce;
use super::models::warn;
use super::output::{tell, watched};
use crate::workspace::{Run, TrainRequest};

pub fn reproduce(context: &mut Context, arguments: Reproduce) -> Result<()> {
    let Reproduce { quick, seeds, splits, distant, set } = arguments;
    let base = TrainRequest {
        train: splits.train,
        dev: splits.dev,
        distant,
        changes: set,
        ..TrainRequest::default()
    };
    let reproduction = context.workspace.reproduction(base, if quick { 1 } else { seeds })?;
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
