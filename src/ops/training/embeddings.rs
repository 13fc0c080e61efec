//! Learning, keeping and exporting embeddings. Training reuses any that were made as it would make them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::TrainRequest;
use super::resources::{ResolvedResources, pipeline, resolved_resources};
use super::split::{TrainingSplit, Wants, source_datasets};
use crate::annotation::Ledger;
use crate::base::io::storage::{self, content_hash};
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, extension};
use crate::embedding::{Embeddings, Method, Recipe, Tweet, VectorFormat, write_vectors};
use crate::error::{Listing, Problem, Remedy};
use crate::lexicon::ResourceKind;
use crate::model::Preset;
use crate::text::{FIRST_PACK_HASH, PIPELINE_VERSION, Pipeline};
use crate::workspace::records::embeddings::FORMAT;
use crate::workspace::{EmbeddingInfo, Workspace, free_name};

/// The text that embeddings are learned from, and how it is read.
pub struct EmbeddingCorpus<'a> {
    pub tweets: &'a [Tweet<'a>],
    /// The distant datasets. With none, the embeddings serve one model and are not kept.
    pub sources: &'a [String],
    pub preset: &'a Preset,
    pub pipeline: &'a Pipeline,
    pub resolved_resources: &'a ResolvedResources,
}

impl EmbeddingCorpus<'_> {
    fn keys(&self, recipes: &[Recipe]) -> Vec<String> {
        let text_hash = self.tweets.iter().fold(0, |hash, tweet| {
            xxh3_64_with_seed(tweet.text.as_bytes(), hash ^ tweet.polarity as u64)
        });
        let lists = |kind: ResourceKind| -> Vec<&String> {
            self.resolved_resources.of_kind(kind).map(|info| &info.content).collect()
        };
        let key = |&recipe: &Recipe| {
            let phrases = recipe.has_expressions.then(|| lists(ResourceKind::Expressions));
            let reading = (
                PIPELINE_VERSION,
                self.preset.text.word_choice(),
                lists(ResourceKind::Slang),
                phrases,
            );
            let mut inputs =
                vec![json!(text_hash), json!(reading), self.preset.embeddings.of(recipe)];
            // The first release's keys name no pack, and its embeddings are still good for that pack.
            if self.pipeline.pack.hash() != FIRST_PACK_HASH {
                inputs.push(json!(self.pipeline.pack.hash()));
            }
            content_hash(json!(inputs).to_string().as_bytes())
        };
        recipes.iter().map(key).collect()
    }
}

impl<'a> TrainingSplit<'a> {
    pub fn distant_tweets(&self) -> Vec<Tweet<'a>> {
        let two_way = LabelSet::two_way();
        let tweets = self.distant.iter();
        tweets
            .map(|&(text, label)| Tweet {
                text,
                polarity: label.map_or(0, |label| two_way.sign(label)),
            })
            .collect()
    }
}

/// Learns from the request's distant datasets, with its preset's settings.
pub fn embed(
    workspace: &Workspace,
    methods: &[Method],
    request: &TrainRequest,
    ledger: &Ledger,
    progress: &Progress,
) -> Result<Vec<EmbeddingInfo>> {
    let preset = request.load_preset()?;
    let source_datasets =
        source_datasets(workspace, request, None, Wants { two_way: true, distant: true }, ledger)?;
    let plan = source_datasets.training_split(request, 0, None);
    ensure!(
        !plan.distant.is_empty(),
        Problem::new(
            "there is no distant dataset to learn from",
            Remedy::ImportWithRole("distant")
        )
    );
    let resolved_resources = resolved_resources(workspace, &preset)?;
    let corpus = EmbeddingCorpus {
        tweets: &plan.distant_tweets(),
        sources: &plan.distant_sources,
        pipeline: &pipeline(workspace, &preset, &resolved_resources)?,
        preset: &preset,
        resolved_resources: &resolved_resources,
    };
    let wanted = Method::ALL.into_iter().filter(|method| methods.contains(method));
    let recipes: Vec<Recipe> = wanted.map(Recipe::from).collect();
    obtain_embeddings(workspace, &recipes, &corpus, 0, progress)?;
    let (keys, all) = (corpus.keys(&recipes), workspace.embeddings()?);
    Ok(keys.iter().filter_map(|key| all.iter().rfind(|info| info.key == *key).cloned()).collect())
}

/// One for each recipe, kept or newly learned. `later_stages` are to follow.
pub fn obtain_embeddings(
    workspace: &Workspace,
    recipes: &[Recipe],
    corpus: &EmbeddingCorpus,
    later_stages: usize,
    progress: &Progress,
) -> Result<Vec<(Method, Embeddings)>> {
    let (keys, known) = (corpus.keys(recipes), workspace.embeddings()?);
    let kept =
        |key: &String| workspace.open_embeddings(known.iter().rfind(|info| info.key == *key)?).ok();
    let mut found: Vec<Option<Embeddings>> = keys.iter().map(kept).collect();
    let missing = [true, false].map(|has_expressions| {
        let is_missing =
            |&at: &usize| found[at].is_none() && recipes[at].has_expressions == has_expressions;
        (0..recipes.len()).filter(is_missing).collect::<Vec<usize>>()
    });
    let groups = missing.iter().filter(|group| !group.is_empty());
    progress.plan(groups.clone().count() * Embeddings::STAGES + later_stages);
    for group in groups {
        let methods: Vec<Method> = group.iter().map(|&at| recipes[at].method).collect();
        let EmbeddingCorpus { tweets, pipeline, preset, .. } = corpus;
        let has_expressions = recipes[group[0]].has_expressions;
        let learned = Embeddings::learn(
            &methods,
            has_expressions,
            tweets,
            pipeline,
            &preset.embeddings,
            progress,
        )?;
        for (&at, embeddings) in group.iter().zip(learned) {
            if !corpus.sources.is_empty() {
                keep_embeddings(workspace, recipes[at].method, &keys[at], &embeddings, corpus)?;
            }
            found[at] = Some(embeddings);
        }
    }
    Ok(recipes.iter().map(|recipe| recipe.method).zip(found.into_iter().flatten()).collect())
}

fn keep_embeddings(
    workspace: &Workspace,
    method: Method,
    key: &str,
    embeddings: &Embeddings,
    corpus: &EmbeddingCorpus,
) -> Result<()> {
    let (bytes, vectors) = (FORMAT.encode(embeddings)?, embeddings.vectors());
    let content = content_hash(&bytes);
    workspace.put_part(&content, &bytes)?;
    let _lock = workspace.lock_names()?;
    let is_taken =
        |name: &str| workspace.record_path("embeddings", name).is_ok_and(|path| path.exists());
    let info = EmbeddingInfo {
        name: free_name(method.name(), is_taken),
        vectors: vectors.rows(),
        dimensions: vectors.width(),
        tweets: corpus.tweets.len(),
        learned_from: corpus.sources.into(),
        key: key.into(),
        created: jiff::Timestamp::now(),
        method,
        content,
    };
    workspace.put_record("embeddings", &info.name, &FORMAT, &info)
}

/// With no `format`, a file that ends in `.bin` is binary and any other is text.
pub fn export_embeddings(
    workspace: &Workspace,
    name: &str,
    path: &Path,
    format: Option<VectorFormat>,
) -> Result<()> {
    workspace.check_not_a_source(path)?;
    let info = workspace.embeddings()?.into_iter().find(|info| info.name == name);
    let info = info.with_context(|| {
        let remedy = Remedy::LookUp(Listing::Records("embed".into()));
        Problem::new(format!("there are no embeddings called '{name}'"), remedy)
    })?;
    let embeddings = workspace.open_embeddings(&info)?;
    let format = format.unwrap_or(if extension(path) == "bin" {
        VectorFormat::Binary
    } else {
        VectorFormat::Text
    });
    ensure!(
        path.extension().is_none_or(|ending| ending != "gz"),
        "misread does not compress; leave off the .gz"
    );
    storage::write_with(path, |file| {
        write_vectors(file, &embeddings.names(), embeddings.vectors(), format)
    })
}
