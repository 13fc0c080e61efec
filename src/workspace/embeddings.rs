//! Learning, keeping and exporting embeddings. Training reuses any that were made as it would make them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::resolved_resources::ResolvedResources;
use super::training_split::{TrainingSplit, Wants};
use super::{TrainRequest, Workspace, free_name};
use crate::annotation::Ledger;
use crate::base::display::counted;
use crate::base::io::storage::{self, Format, content_hash};
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, extension};
use crate::embedding::{Embeddings, Method, Recipe, Tweet, VectorFormat, write_vectors};
use crate::lexicon::ResourceKind;
use crate::model::Preset;
use crate::text::{PIPELINE_VERSION, Pipeline};

const FORMAT: Format = Format { kind: "embeddings", version: 1 };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmbeddingInfo {
    pub name: String,
    pub method: Method,
    pub vectors: usize,
    pub dimensions: usize,
    pub tweets: usize,
    pub learned_from: Vec<String>,
    /// A hash of all that they depend on.
    pub key: String,
    pub content: String,
    pub created: jiff::Timestamp,
}

impl EmbeddingInfo {
    pub fn summary(&self) -> String {
        let (vectors, tweets) = (counted(self.vectors, "vector"), counted(self.tweets, "tweet"));
        format!("{}: {vectors} of {} from {tweets}", self.method, self.dimensions)
    }
}

/// The text that embeddings are learned from, and how it is read.
pub(super) struct EmbeddingCorpus<'a> {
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
            content_hash(
                json!([text_hash, reading, self.preset.embeddings.of(recipe)])
                    .to_string()
                    .as_bytes(),
            )
        };
        recipes.iter().map(key).collect()
    }
}

impl<'a> TrainingSplit<'a> {
    pub(super) fn distant_tweets(&self) -> Vec<Tweet<'a>> {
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

impl Workspace {
    /// Oldest first.
    pub fn embeddings(&self) -> Result<Vec<EmbeddingInfo>> {
        let mut all: Vec<EmbeddingInfo> = self.records("embeddings", &FORMAT)?;
        all.sort_by_key(|info| info.created);
        Ok(all)
    }

    /// The newest embeddings of each method.
    pub fn newest_embeddings(&self) -> Result<Vec<(Method, Embeddings)>> {
        let all = self.embeddings()?;
        let newest = Method::ALL
            .into_iter()
            .filter_map(|method| all.iter().rfind(|info| info.method == method));
        newest.map(|info| Ok((info.method, self.open_embeddings(info)?))).collect()
    }

    /// Learns from the request's distant datasets, with its preset's settings.
    pub fn embed(
        &self,
        methods: &[Method],
        request: &TrainRequest,
        ledger: &Ledger,
        progress: &Progress,
    ) -> Result<Vec<EmbeddingInfo>> {
        let preset = request.load_preset()?;
        let source_datasets =
            self.source_datasets(request, None, Wants { two_way: true, distant: true }, ledger)?;
        let plan = source_datasets.training_split(request, 0, None);
        ensure!(
            !plan.distant.is_empty(),
            "there is no distant dataset to learn from; add one with `misread import FILE --role distant`"
        );
        let resolved_resources = self.resolved_resources(&preset)?;
        let corpus = EmbeddingCorpus {
            tweets: &plan.distant_tweets(),
            sources: &plan.distant_sources,
            pipeline: &self.pipeline(&preset, &resolved_resources)?,
            preset: &preset,
            resolved_resources: &resolved_resources,
        };
        let wanted = Method::ALL.into_iter().filter(|method| methods.contains(method));
        let recipes: Vec<Recipe> = wanted.map(Recipe::from).collect();
        self.obtain_embeddings(&recipes, &corpus, 0, progress)?;
        let (keys, all) = (corpus.keys(&recipes), self.embeddings()?);
        Ok(keys
            .iter()
            .filter_map(|key| all.iter().rfind(|info| info.key == *key).cloned())
            .collect())
    }

    /// One for each recipe, kept or newly learned. `later_stages` are to follow.
    pub(super) fn obtain_embeddings(
        &self,
        recipes: &[Recipe],
        corpus: &EmbeddingCorpus,
        later_stages: usize,
        progress: &Progress,
    ) -> Result<Vec<(Method, Embeddings)>> {
        let (keys, known) = (corpus.keys(recipes), self.embeddings()?);
        let kept =
            |key: &String| self.open_embeddings(known.iter().rfind(|info| info.key == *key)?).ok();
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
                    self.keep_embeddings(recipes[at].method, &keys[at], &embeddings, corpus)?;
                }
                found[at] = Some(embeddings);
            }
        }
        Ok(recipes.iter().map(|recipe| recipe.method).zip(found.into_iter().flatten()).collect())
    }

    fn keep_embeddings(
        &self,
        method: Method,
        key: &str,
        embeddings: &Embeddings,
        corpus: &EmbeddingCorpus,
    ) -> Result<()> {
        let (bytes, vectors) = (FORMAT.encode(embeddings)?, embeddings.vectors());
        let content = content_hash(&bytes);
        self.put_part(&content, &bytes)?;
        let _lock = self.lock_names()?;
        let is_taken =
            |name: &str| self.record_path("embeddings", name).is_ok_and(|path| path.exists());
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
        self.put_record("embeddings", &info.name, &FORMAT, &info)
    }

    fn open_embeddings(&self, info: &EmbeddingInfo) -> Result<Embeddings> {
        FORMAT.decode(&self.part(&info.content)?)
    }

    /// With no `format`, a file that ends in `.bin` is binary and any other is text.
    pub fn export_embeddings(
        &self,
        name: &str,
        path: &Path,
        format: Option<VectorFormat>,
    ) -> Result<()> {
        self.check_not_a_source(path)?;
        let info = self.embeddings()?.into_iter().find(|info| info.name == name);
        let info = info.with_context(|| {
            format!("there are no embeddings called '{name}'; `misread embed list` names them")
        })?;
        let embeddings = self.open_embeddings(&info)?;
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
}
