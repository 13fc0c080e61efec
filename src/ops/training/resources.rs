//! Which of a workspace's resources a preset uses, and which it lacks.

use std::fmt;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::corpus::Role;
use crate::embedding::Recipe;
use crate::error::{Problem, Remedy};
use crate::lexicon::{ResourceKind, WordList};
use crate::model::{Lexicons, Preset, depth, recipes};
use crate::text::{Dictionaries, LanguagePack, Pipeline};
use crate::workspace::{ResourceInfo, Workspace};

/// Something that a preset asks for and the workspace does not have. Training goes on without it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MissingResource {
    pub missing: &'static str,
    pub instead: &'static str,
    pub source: &'static str,
}

impl fmt::Display for MissingResource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "No {}: {}. Get {}", self.missing, self.instead, self.source)
    }
}

impl MissingResource {
    const DISTANT: Self = Self {
        missing: "distant dataset",
        instead: "only the training tweets teach it words",
        source: "Sentiment140 at help.sentiment140.com/for-students, and give it the role distant",
    };

    fn of(kind: ResourceKind) -> Self {
        let without = "it goes without";
        let (missing, instead, source) = match kind {
            ResourceKind::Mpqa => {
                ("MPQA lexicon", without, "it at mpqa.cs.pitt.edu/lexicons/subj_lexicon")
            }
            ResourceKind::NrcEmotion => {
                ("NRC emotion lexicon", without, "it at saifmohammad.com/WebPages/lexicons.html")
            }
            ResourceKind::NrcPmi => (
                "NRC Hashtag or Sentiment140 lexicon",
                "one is built from any distant data",
                "them at saifmohammad.com/WebPages/lexicons.html",
            ),
            ResourceKind::Sentiment => {
                ("other sentiment lexicon", without, "AFINN at github.com/fnielsen/afinn")
            }
            ResourceKind::Clusters => {
                ("Brown clusters", without, "50mpaths2 at cs.cmu.edu/~ark/TweetNLP")
            }
            ResourceKind::Expressions => (
                "MWE list",
                "WordNet and collocations stand in",
                "WikiMWE (wikimwe.json) at cs.cmu.edu/~ark/LexSem",
            ),
            ResourceKind::Slang => {
                ("slang list", "the built-in one stands in", "one at noslang.com")
            }
            ResourceKind::Vectors => (
                "word2vec vectors",
                "it learns skip-gram instead",
                "GoogleNews at code.google.com/archive/p/word2vec",
            ),
        };
        Self { missing, instead, source }
    }
}

/// What a preset needs, matched to what the workspace has.
pub struct ResolvedResources {
    /// The resources that go into the model.
    pub used: Vec<ResourceInfo>,
    pub recipes: Vec<Recipe>,
    pub needs_distant: bool,
    pub missing_resources: Vec<MissingResource>,
}

impl ResolvedResources {
    pub fn of_kind(&self, kind: ResourceKind) -> impl Iterator<Item = &ResourceInfo> {
        self.used.iter().filter(move |info| info.kind == kind)
    }
}

pub fn resolved_resources(workspace: &Workspace, preset: &Preset) -> Result<ResolvedResources> {
    let mut used = workspace.resources()?;
    let is_choice = |info: &&ResourceInfo| {
        info.kind == ResourceKind::Vectors
            && (preset.vectors.is_empty() || info.name == preset.vectors)
    };
    let choice =
        used.iter().filter(is_choice).max_by_key(|info| info.added).map(|info| info.name.clone());
    let takes_vectors = preset.channels.iter().any(|channel| channel.takes_users_vectors());
    if !preset.vectors.is_empty() {
        ensure!(
            choice.is_some(),
            Problem::new(format!("no vectors are called '{}'", preset.vectors), Remedy::AddVectors)
        );
        ensure!(
            takes_vectors,
            Problem::new(
                "only the word2vec and wne channels use added vectors",
                Remedy::UsePreset("word2vec")
            )
        );
    }
    let has_state = preset.uses_lexicons();
    let is_pretrained = preset.pretrained_base().is_some();
    used.retain(|info| match info.kind {
        ResourceKind::Expressions | ResourceKind::Slang => !is_pretrained,
        ResourceKind::Vectors => takes_vectors && Some(&info.name) == choice.as_ref(),
        _ => has_state,
    });

    let has = |kind: ResourceKind| used.iter().any(|info| info.kind == kind);
    let recipes = recipes(&preset.channels, has(ResourceKind::Vectors));
    let needs_distant = !recipes.is_empty()
        || has_state && !has(ResourceKind::NrcPmi)
        || preset.system.spec().has_distant_phase && preset.distant.epochs > 0;
    let wanted =
        preset.resources.iter().copied().chain(takes_vectors.then_some(ResourceKind::Vectors));
    let mut missing_resources: Vec<MissingResource> =
        wanted.filter(|&kind| !has(kind)).map(MissingResource::of).collect();
    if needs_distant && workspace.datasets()?.iter().all(|info| info.role != Role::Distant) {
        missing_resources.push(MissingResource::DISTANT);
    }
    Ok(ResolvedResources { used, recipes, needs_distant, missing_resources })
}

/// The pipeline before it has any collocations.
pub fn pipeline(
    workspace: &Workspace,
    preset: &Preset,
    resolved_resources: &ResolvedResources,
) -> Result<Pipeline> {
    let lists = |kind: ResourceKind| -> Result<Vec<WordList>> {
        resolved_resources.of_kind(kind).map(|info| workspace.open_list(info)).collect()
    };
    let pack = LanguagePack::built_in();
    let dictionaries = Dictionaries::new(
        pack.taggers(),
        &lists(ResourceKind::Expressions)?,
        &lists(ResourceKind::Slang)?,
    )?;
    Ok(Pipeline {
        pack,
        settings: preset.text.clone(),
        dictionaries: dictionaries.into(),
        depth: depth(&preset.channels),
    })
}

pub fn lexicons(workspace: &Workspace, resolved_resources: &ResolvedResources) -> Result<Lexicons> {
    let used =
        resolved_resources.used.par_iter().filter(|info| info.kind <= ResourceKind::Clusters);
    let mut lexicons = Lexicons::default();
    lexicons
        .add(used.map(|info| Ok((info.kind, workspace.open_list(info)?))).collect::<Result<_>>()?);
    Ok(lexicons)
}
