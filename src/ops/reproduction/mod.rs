//! Runs the papers' experiments. Each finished run is kept, so the whole can be stopped and resumed.

mod markdown;
mod published;
mod results;
mod tables;

use anyhow::{Result, ensure};
use serde_json::json;

pub use tables::Report;

use super::training::{MissingResource, TrainRequest};
use crate::analysis::Confusion;
use crate::annotation::Ledger;
use crate::base::io::storage::{self, Format};
use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::corpus::{Label, LabelSet, Role};
use crate::lexicon::ResourceKind;
use crate::model::{Device, Preset};
use crate::ops;
use crate::text::{LanguagePack, PIPELINE_VERSION};
use crate::workspace::{DatasetInfo, Workspace};
use published::{Split, TABLE_4, TABLE_5, TABLE_7, THREE_WAY, TWO_WAY};
use results::{Results, Scored};

const FORMAT: Format = Format { kind: "run", version: 1 };

/// One system, trained once.
#[derive(Clone, Copy, PartialEq)]
pub struct Run {
    pub preset: &'static str,
    /// As Coooolll was, on 2013's training and development sets alone.
    pub only_2013: bool,
    pub seed: u64,
}

/// A run of the papers' experiments on a workspace's splits.
pub struct Reproduction<'w> {
    workspace: &'w Workspace,
    /// Says which datasets to use, and what to change in every preset.
    base: TrainRequest,
    splits: Vec<(Split, DatasetInfo)>,
    seeds: u64,
}

pub fn reproduction(
    workspace: &Workspace,
    base: TrainRequest,
    seeds: u64,
) -> Result<Reproduction<'_>> {
    let three_way = workspace
        .datasets()?
        .into_iter()
        .filter(|info| info.role != Role::Distant && info.labels.same_as(&LabelSet::three_way()));
    let splits: Vec<_> =
        three_way.filter_map(|info| Some((Split::of(&info.name)?, info))).collect();
    ensure!(
        splits.iter().any(|(_, info)| info.role == Role::Test),
        "there is no SemEval test set here; import one, with its year (or sms or livejournal) in its name"
    );
    Ok(Reproduction { workspace, base, splits, seeds })
}

impl Reproduction<'_> {
    pub fn runs(&self) -> Vec<Run> {
        let first = TABLE_4.iter().chain(&TABLE_5).map(|row| row.1).chain(TABLE_7.map(|row| row.1));
        let second = THREE_WAY.iter().chain(&TWO_WAY).map(|row| row.1);
        let early =
            second.clone().filter(|_| !self.sets_of_2013().is_empty()).map(|preset| (preset, true));
        let systems: Vec<_> =
            first.chain(second).map(|preset| (preset, false)).chain(early).collect();
        let mut runs = Vec::new();
        for seed in 1..=self.seeds {
            for &(preset, only_2013) in &systems {
                let run = Run { preset, only_2013, seed };
                if !runs.contains(&run) {
                    runs.push(run);
                }
            }
        }
        runs
    }

    fn sets_of_2013(&self) -> Vec<String> {
        let sets = self
            .splits
            .iter()
            .filter(|(split, info)| *split == Split::Twitter(2013) && info.role != Role::Test);
        sets.map(|(_, info)| info.name.clone()).collect()
    }

    fn request(&self, run: Run) -> TrainRequest {
        let mut request =
            TrainRequest { preset: run.preset.into(), seed: run.seed, ..self.base.clone() };
        request.labels = Some(LabelSet::three_way());
        request.changes.push(format!("embeddings.seed={}", run.seed));
        if run.only_2013 {
            request.train = self.sets_of_2013();
            request.dev.retain(|name| !request.train.contains(name));
        }
        request
    }

    /// What any of the systems would have to do without.
    pub fn missing_resources(&self) -> Result<Vec<MissingResource>> {
        let mut all = Vec::new();
        for run in self.runs().into_iter().filter(|run| run.seed == 1) {
            let new: Vec<_> = ops::training::missing_resources(self.workspace, &self.request(run))?;
            all.extend(new.into_iter().filter(|new| !all.contains(new)).collect::<Vec<_>>());
        }
        Ok(all)
    }

    /// Does the runs that are not yet done, calling `announce` with each and its number.
    pub fn carry_out(
        &self,
        device: &Device,
        announce: impl Fn(usize, Run),
        progress: &Progress,
    ) -> Result<Report> {
        let (workspace, mut results) = (self.workspace, Results::default());
        let (datasets, resources) = (workspace.datasets()?, workspace.resources()?);
        for (run, number) in self.runs().into_iter().zip(1..) {
            let request = self.request(run);
            let preset = Preset { description: String::new(), ..request.load_preset()? };
            let data: Vec<_> =
                datasets.iter().map(|info| (&info.name, info.role, &info.content)).collect();
            let used: Vec<_> = ops::training::resolved_resources(workspace, &preset)?
                .used
                .into_iter()
                .map(|info| info.content)
                .collect();
            let chosen = [&request.train, &request.dev, &request.distant];
            let key = json!([
                env!("CARGO_PKG_VERSION"),
                (PIPELINE_VERSION, LanguagePack::built_in().hash()),
                preset,
                run.seed,
                chosen,
                data,
                used
            ]);
            let path = workspace.cache_path("run", &key.to_string());
            let kept = storage::read(&path).and_then(|bytes| FORMAT.decode(&bytes));
            let scored: Scored = kept.or_else(|_| {
                announce(number, run);
                let scored = self.train_and_score(run, &request, device, progress)?;
                storage::write(&path, &FORMAT.encode(&scored)?).map(|()| scored)
            })?;
            results.add(run, scored, &self.splits);
        }
        let named = |kind: fn(ResourceKind) -> bool| {
            let of_kind = resources.iter().filter(|info| kind(info.kind));
            of_kind
                .map(|info| format!("{} ({})", info.name, info.size()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let stand_ins = tables::StandIns {
            lists: named(|kind| kind == ResourceKind::Expressions),
            vectors: named(|kind| kind == ResourceKind::Vectors),
            lexicons: named(|kind| kind <= ResourceKind::Clusters),
        };
        Ok(Report::new(&results, self.seeds, &stand_ins))
    }

    /// The model is not saved, and no annotation reaches it or its scores.
    fn train_and_score(
        &self,
        run: Run,
        request: &TrainRequest,
        device: &Device,
        progress: &Progress,
    ) -> Result<Scored> {
        let setup = ops::training::set_up(self.workspace, request, &Ledger::default())?;
        let (mut plan, labels) = (setup.training_split(request), &setup.source_datasets.labels);
        let classifier =
            ops::training::fit(self.workspace, &setup, &mut plan, run.seed, device, progress)?
                .0
                .classifier;
        let is_pooled = TABLE_4
            .map(|row| row.1)
            .iter()
            .chain(&TABLE_7.map(|row| row.1))
            .any(|&preset| preset == run.preset);
        let wanted: Vec<_> =
            self.splits.iter().filter(|(_, info)| is_pooled || info.role == Role::Test).collect();
        progress.plan(1);
        progress.begin("Scoring", wanted.iter().map(|(_, info)| info.rows).sum());
        let mut confusions = Vec::new();
        for (_, info) in wanted {
            let data = self.workspace.open_dataset(info.clone())?.data.narrowed(labels)?;
            let probabilities = classifier
                .predict(&data.rows().map(|row| data.text(row)).collect::<Vec<_>>(), device)?;
            let predicted = probabilities.chunks(labels.count()).map(|row| argmax(row) as Label);
            confusions.push((
                info.name.clone(),
                Confusion::new(labels, data.gold().iter().copied().zip(predicted)),
            ));
            progress.advance(info.rows)?;
        }
        Ok(Scored {
            trained_on: plan.sources.clone(),
            training_tweets: plan.tally.examples,
            distant_tweets: plan.tally.distant,
            confusions,
        })
    }
}
