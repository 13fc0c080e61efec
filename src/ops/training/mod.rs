//! Trains a model from a workspace's datasets and annotations, and saves it beside the others.

mod distillation;
mod embeddings;
mod resources;
mod rivals;
mod setup;
mod split;

pub use distillation::soft_labels;
pub use embeddings::{embed, export_embeddings, obtain_embeddings};
pub use resources::{MissingResource, lexicons, pipeline, resolved_resources};
pub use setup::{TrainRequest, missing_resources, preview_training, set_up};
pub use split::Tally;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::import::pretrained;
use crate::analysis::Confusion;
use crate::annotation::Ledger;
use crate::base::progress::Progress;
use crate::corpus::{Label, LabelSet};
use crate::embedding::{Tweet, choose_vocabulary};
use crate::error::{Listing, Problem, Remedy};
use crate::lexicon::ResourceKind;
use crate::model::{
    Channel, Device, Encoder, EncoderParts, Example, FineTuneData, LearnedTexts, Model,
    ScratchInput, Speed, Start, TrainContext, TrainOutput,
};
use crate::text::Depth;
use crate::workspace::{NamedModel, Workspace};
use embeddings::EmbeddingCorpus;
use resources::ResolvedResources;
use setup::Setup;
use split::TrainingSplit;

/// Files of vectors list their commonest words first. So many are kept, for tweets yet unseen.
const COMMON_VECTORS: usize = 30_000;

/// What a finished training run reports.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    pub name: String,
    pub labels: LabelSet,
    #[serde(flatten)]
    pub tally: Tally,
    /// The headline score on the development set.
    pub dev_score: Option<f64>,
    #[serde(skip)]
    pub speed: Speed,
}

pub fn train(
    workspace: &Workspace,
    request: &TrainRequest,
    ledger: &Ledger,
    device: &Device,
    progress: &Progress,
) -> Result<Trained> {
    workspace.check_model_name(&request.name)?;
    if let Some(base) = request.download()?.filter(|_| !request.may_download) {
        let cause = format!("this preset starts from {base}, which is not on this computer");
        bail!(Problem::new(cause, Remedy::AllowDownload));
    }
    let setup = set_up(workspace, request, ledger)?;
    let mut plan = setup.training_split(request);
    let (TrainOutput { classifier, speed }, dev_score) =
        fit(workspace, &setup, &mut plan, request.seed, device, progress)?;
    let elders = setup.parent.iter().chain(&setup.teacher);
    let inherited: Vec<&LearnedTexts> = elders.map(|elder| &elder.model.learned).collect();
    let learned = LearnedTexts::new(&plan.texts(), &inherited);
    let package = Model::package(setup.card(request, &plan)?, &learned, &*classifier)?;
    progress.check()?;
    let name = workspace.store_model(&request.name, &package)?;
    if let Some(checkpoint) = checkpoint(workspace, &setup, &plan, request.seed)? {
        std::fs::remove_file(checkpoint).ok();
    }
    Ok(Trained { name, labels: package.manifest.card.labels, tally: plan.tally, dev_score, speed })
}

/// The same for any two runs that would make the same model. Only a slow model's run keeps one.
fn checkpoint(
    workspace: &Workspace,
    setup: &Setup,
    plan: &TrainingSplit,
    seed: u64,
) -> Result<Option<PathBuf>> {
    if !setup.system().spec().cost.is_slow {
        return Ok(None);
    }
    let examples =
        plan.edits.iter().chain(&plan.examples).map(|example| (example.text, example.label));
    let parent = setup.parent.as_ref().map(|parent| parent.model.manifest.identity());
    let run =
        (&setup.preset, seed, parent, &setup.source_datasets.labels, examples.collect::<Vec<_>>());
    Ok(Some(workspace.cache_path("checkpoint", &serde_json::to_string(&run)?)))
}

/// A classifier, and its score on the development set.
pub fn fit(
    workspace: &Workspace,
    setup: &Setup,
    plan: &mut TrainingSplit,
    seed: u64,
    device: &Device,
    progress: &Progress,
) -> Result<(TrainOutput, Option<f64>)> {
    let (labels, examples) =
        (&setup.source_datasets.labels, [&plan.examples[..], &plan.edits].concat());
    ensure!(
        !examples.is_empty()
            || !plan.to_distil.is_empty()
            || plan.tally.fixes > 0 && setup.continued().is_some(),
        Problem::new(
            "there is nothing to learn from: import labelled tweets that no test set has",
            Remedy::LearnFromTest
        )
    );
    let judge = |predicted: &[Label]| {
        let gold = plan.development.iter().map(|example| Some(example.label));
        Confusion::new(labels, gold.zip(predicted.iter().copied())).headline()
    };
    let (preset, development) = (&setup.preset, &plan.development[..]);
    let checkpoint = checkpoint(workspace, setup, plan, seed)?;
    let train_context = TrainContext {
        checkpoint: checkpoint.as_deref(),
        preset,
        labels,
        seed,
        device,
        development,
        judge: &judge,
        progress,
        soft_labels: &[],
        title: "",
    };
    let advise =
        |teacher: &NamedModel| soft_labels(workspace, teacher, &plan.to_distil, &train_context);
    let soft_labels = setup.teacher.as_ref().map(advise).transpose()?.unwrap_or_default();
    let train_context = TrainContext { soft_labels: &soft_labels, ..train_context };
    plan.tally.taught = soft_labels.len();
    let fine_tune_data = FineTuneData {
        corrections: &plan.edits,
        examples: &plan.examples,
        familiar: &plan.familiar,
    };
    let mut trained = match (setup.continued(), &setup.parent) {
        (Some(parent), _) if soft_labels.is_empty() => {
            parent.trainable()?.fine_tune(&fine_tune_data, &train_context)?
        }
        (_, Some(NamedModel { model, .. })) => {
            model.trainable()?.transfer(model.labels(), &examples, &train_context)?
        }
        (_, None) => match preset.system.spec().start {
            Start::Pretrained(train) => {
                let base = &preset.transformer.base;
                let folder =
                    pretrained::obtain(base, false, progress).with_context(|| base.clone())?;
                train(&folder, &examples, &train_context)?
            }
            Start::Embeddings(train) => {
                let distant = distant_examples(plan);
                let resources = &setup.resolved_resources;
                let encoder = build_encoder(workspace, resources, plan, &examples, &train_context)?;
                let lexicons = lexicons(workspace, resources)?;
                train(
                    ScratchInput { encoder, lexicons, distant: &distant, examples: &examples },
                    &train_context,
                )?
            }
            Start::Elsewhere => bail!(Problem::new(
                "no model can be trained as that system",
                Remedy::LookUp(Listing::Presets)
            )),
        },
    };
    let score = train_context.finish(&mut *trained.classifier)?;
    Ok((trained, score))
}

fn distant_examples<'a>(plan: &TrainingSplit<'a>) -> Vec<Example<'a>> {
    plan.distant.iter().filter_map(|&(text, label)| Some(Example { text, label: label? })).collect()
}

/// Learns or reuses the embeddings that the preset needs, and puts them together.
fn build_encoder(
    workspace: &Workspace,
    resolved_resources: &ResolvedResources,
    plan: &TrainingSplit,
    examples: &[Example],
    train_context: &TrainContext,
) -> Result<Encoder> {
    let TrainContext { preset, progress, .. } = *train_context;
    let has_distant_labels = plan.distant.iter().any(|(_, label)| label.is_some());
    let own: Vec<Tweet> = examples
        .iter()
        .map(|example| Tweet {
            text: example.text,
            polarity: train_context.labels.sign(example.label),
        })
        .collect();
    let pipeline = pipeline(workspace, preset, resolved_resources)?;
    let advised = train_context
        .soft_labels
        .iter()
        .map(|soft_labels| Tweet { text: soft_labels.text, polarity: 0 });
    let (own_words, _) = choose_vocabulary(
        &own.iter().copied().chain(advised).collect::<Vec<_>>(),
        &pipeline.no_deeper_than(Depth::Spellings),
        (if train_context.soft_labels.is_empty() { 1 } else { preset.teaching.min_count }, None),
        progress,
    )?;
    ensure!(own_words.count() > 0, "the training tweets have no word that this preset keeps");

    let tweets = if plan.distant.is_empty() { own } else { plan.distant_tweets() };
    let corpus = EmbeddingCorpus {
        tweets: &tweets,
        sources: &plan.distant_sources,
        preset,
        pipeline: &pipeline,
        resolved_resources,
    };
    let vectors = resolved_resources.of_kind(ResourceKind::Vectors).next();
    let later_stages = usize::from(vectors.is_some()) + preset.stages(has_distant_labels);
    let learned =
        obtain_embeddings(workspace, &resolved_resources.recipes, &corpus, later_stages, progress)?;

    let has = |channel: Channel| preset.channels.contains(&channel);
    let is_needed = |word: &str, row: usize| {
        let mut vocabularies =
            learned.iter().map(|learned| &learned.1.vocabulary).chain([&own_words]);
        has(Channel::Word2vec)
            && (row < COMMON_VECTORS || vocabularies.any(|known| known.number(word).is_some()))
            || has(Channel::Wne) && pipeline.pack.lexicon().wordnet.is_lemma(word)
    };
    let users_vectors = vectors.map(|info| info.read_vectors(is_needed, progress)).transpose()?;
    let encoder = EncoderParts { pipeline, learned, users_vectors, own_words }.combine(preset);
    let encoder = encoder.with_fixes(plan.fixes.over(&Default::default()));
    ensure!(
        encoder.vocabulary.count() > 0,
        "the added vectors have no word that a tweet could have"
    );
    Ok(encoder)
}
