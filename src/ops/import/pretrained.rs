//! Finds Hugging Face models, and adds classifiers among them to the workspace.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::predictions::from_and_to;
use crate::base::net::hub::Repository;
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, dataset_name};
use crate::model::{Card, LearnedTexts, Model, ModelKind, Transformer, pretrained};
use crate::ops::training::TrainRequest;
use crate::workspace::Workspace;

/// Whether `source` is a Hugging Face folder, or a model's id on the hub.
pub fn is_pretrained(source: &Path) -> bool {
    pretrained::is_folder(source) || Repository::named(&source.to_string_lossy()).is_some()
}

/// The folder that `source` names, or the cache's for that id. `None` if it takes a download.
fn at_hand(source: &str, wants_classifier: bool) -> Result<Option<PathBuf>> {
    if pretrained::is_folder(Path::new(source)) {
        return Ok(Some(source.into()));
    }
    let Some(repository) = Repository::named(source) else {
        bail!("it is neither a folder with a config.json, nor a Hugging Face id such as OWNER/NAME")
    };
    pretrained::gather(|file| Ok(repository.cached(file)), wants_classifier)
}

pub fn obtain(source: &str, wants_classifier: bool, progress: &Progress) -> Result<PathBuf> {
    let folder = match (at_hand(source, wants_classifier)?, Repository::named(source)) {
        (None, Some(repository)) => {
            progress.begin(format!("Looking for {}", repository.id), 0);
            pretrained::gather(|file| repository.download(file, progress), wants_classifier)?
        }
        (folder, _) => folder,
    };
    folder.context(
        "there is no such model with a config.json, a tokenizer.json or vocabulary, and one model.safetensors",
    )
}

impl TrainRequest {
    /// The pretrained encoder that the run would have to download, if any.
    pub fn download(&self) -> Result<Option<String>> {
        let preset = self.load_preset()?;
        let Some(base) = preset.pretrained_base().filter(|_| self.from.is_none()).map(String::from)
        else {
            return Ok(None);
        };
        Ok(at_hand(&base, false).with_context(|| base.clone())?.is_none().then_some(base))
    }
}

/// Each of `renames` is `FROM=TO`, for one of the classifier's labels. Returns the model's name
/// and its labels.
pub fn add_pretrained(
    workspace: &Workspace,
    source: &str,
    name: Option<&str>,
    renames: &[String],
    progress: &Progress,
) -> Result<(String, LabelSet)> {
    name.map(|name| workspace.check_model_name(name)).transpose()?;
    let open = || {
        let folder = obtain(source, true, progress)?;
        progress.begin("Reading the model", 0);
        Transformer::open(&folder)
    };
    let (classifier, mut names) = open().with_context(|| source.to_owned())?;
    let own = LabelSet::new(&names)?;
    for pair in renames {
        let (from, to) = from_and_to(pair)?;
        names[usize::from(own.parse(from)?)] = to.into();
    }
    let labels = LabelSet::new(&names)?;
    let card = Card {
        source: Some(source.into()),
        ..Card::imported(labels.clone(), ModelKind::Transformer)
    };
    let package = Model::package(card, &LearnedTexts::default(), &classifier)?;
    progress.check()?;
    let own_name = Path::new(source).canonicalize().unwrap_or(source.into());
    Ok((workspace.store_once(name, &dataset_name(&own_name), &package)?, labels))
}
