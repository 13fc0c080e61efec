//! Reads a Hugging Face folder into our one network.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use candle_core::pickle::PthTensors;
use candle_core::safetensors::BufferedSafetensors;
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;

use super::network::{CLASSES, Design, Head, Network, POSITIONS};
use super::tokenizer::{Recipe, read_tokenizer};
use crate::base::io::storage;
use crate::error::{Problem, Remedy};
use crate::model::train::optimiser::Arithmetic;

const CONFIG: &str = "config.json";
const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];
const TOKENIZERS: [&[&str]; 3] =
    [&["tokenizer.json"], &["vocab.txt"], &["vocab.json", "merges.txt"]];

/// The parts of a layer: our name, BERT's and DistilBERT's.
const LAYER: [[&str; 3]; 8] = [
    ["attend", "attention.self.query", "attention.q_lin"],
    ["attend", "attention.self.key", "attention.k_lin"],
    ["attend", "attention.self.value", "attention.v_lin"],
    ["merge", "attention.output.dense", "attention.out_lin"],
    ["merged", "attention.output.LayerNorm", "sa_layer_norm"],
    ["expand", "intermediate.dense", "ffn.lin1"],
    ["shrink", "output.dense", "ffn.lin2"],
    ["shrunk", "output.LayerNorm", "output_layer_norm"],
];

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Bert,
    Distilbert,
    Roberta,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    model_type: String,
    architectures: Option<Vec<String>>,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    hidden_act: Option<String>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
    problem_type: Option<String>,
    is_decoder: bool,
    id2label: BTreeMap<usize, String>,
    /// Set by `benches/transformer.py`.
    masks_mentions_and_links: bool,
}

impl Config {
    /// Refuses, by name, what the network would get wrong.
    fn read(folder: &Path, wants_classifier: bool) -> Result<(Self, Family)> {
        let config: Self = serde_json::from_slice(&storage::read(&folder.join(CONFIG))?)
            .with_context(|| format!("its {CONFIG} cannot be read"))?;
        let family = match &*config.model_type {
            "bert" => Family::Bert,
            "distilbert" => Family::Distilbert,
            "roberta" | "xlm-roberta" => Family::Roberta,
            other => bail!(
                "its type is '{other}'; only BERT, DistilBERT, RoBERTa and XLM-R are supported"
            ),
        };
        let problem = config.problem_type.clone().filter(|_| wants_classifier);
        for (setting, value, usual) in [
            ("activation", &config.hidden_act, "gelu"),
            ("position_embedding_type", &config.position_embedding_type, "absolute"),
            ("problem_type", &problem, "single_label_classification"),
            ("is_decoder", &Some(config.is_decoder.to_string()), "false"),
        ] {
            let value = value.as_deref().unwrap_or(usual);
            ensure!(value == usual, "its {setting} is {value}, and only {usual} is supported");
        }
        let mut kinds = config.architectures.iter().flatten();
        let other = kinds.find(|kind| !kind.ends_with("ForSequenceClassification"));
        if let Some(kind) = other.filter(|_| wants_classifier) {
            bail!(Problem::new(
                format!("it is a {kind}, which does not classify texts"),
                Remedy::FineTune
            ));
        }
        Ok((config, family))
    }
}

/// Calls `obtain` with each file that is needed, which says whether the model has it. A model that
/// is not supported is refused before its weights are asked for.
pub fn gather(
    mut obtain: impl FnMut(&str) -> Result<Option<PathBuf>>,
    wants_classifier: bool,
) -> Result<Option<PathBuf>> {
    let Some(folder) = obtain(CONFIG)?.and_then(|path| path.parent().map(Path::to_owned)) else {
        return Ok(None);
    };
    Config::read(&folder, wants_classifier)?;
    obtain("tokenizer_config.json")?;
    let mut first_of = |choices: &[&[&str]]| {
        for files in choices {
            let found =
                files.iter().map(|file| obtain(file)).collect::<Result<Option<Vec<_>>>>()?;
            if found.is_some() {
                return anyhow::Ok(true);
            }
        }
        Ok(false)
    };
    let is_whole = first_of(&TOKENIZERS)? && first_of(&[&WEIGHTS[..1], &WEIGHTS[1..]])?;
    Ok(is_whole.then_some(folder))
}

pub fn is_folder(path: &Path) -> bool {
    path.join(CONFIG).is_file()
}

/// A model that has been read from a Hugging Face folder.
pub struct Pretrained {
    pub network: Network,
    pub recipe: Recipe,
    /// Empty, as the network's classes are missing, unless it was read as a classifier.
    pub labels: Vec<String>,
}

type Shelf = Box<dyn Fn(&str) -> candle_core::Result<Option<Tensor>>>;

fn open_weights(folder: &Path) -> Result<Shelf> {
    let [safe, pickled] = WEIGHTS.map(|name| folder.join(name));
    if safe.is_file() {
        let file = BufferedSafetensors::new(storage::read(&safe)?)
            .with_context(|| format!("its {} is damaged or cut short", WEIGHTS[0]))?;
        let load = move |name: &str| {
            file.get(name).ok().map(|_| file.load(name, &Device::Cpu)).transpose()
        };
        return Ok(Box::new(load));
    }
    ensure!(
        pickled.is_file(),
        "it has no {}; weights in several files, or for TensorFlow, Flax or ONNX, are not supported",
        WEIGHTS[0]
    );
    // Candle reads a pickle's tensors, and runs none of its code.
    let file = PthTensors::new(pickled, None)
        .with_context(|| format!("its {} is damaged, or older than PyTorch 1.6", WEIGHTS[1]))?;
    Ok(Box::new(move |name: &str| file.get(name)))
}

impl Pretrained {
    pub fn read(folder: &Path, wants_classifier: bool) -> Result<Self> {
        let (config, family) = Config::read(folder, wants_classifier)?;
        let recipe = Recipe {
            tokenizer: read_tokenizer(folder)?,
            masks_mentions_and_links: config.masks_mentions_and_links,
        };
        let shelf = open_weights(folder)?;
        let take = |name: &str| {
            let older = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
            for prefix in ["", "bert.", "distilbert.", "roberta."] {
                for name in [name, &older] {
                    if let Some(found) = shelf(&format!("{prefix}{name}"))? {
                        return Ok(found.to_dtype(DType::F32)?.contiguous()?);
                    }
                }
            }
            bail!("its weights lack {name}")
        };
        let mut positions = take("embeddings.position_embeddings.weight")?;
        if family == Family::Roberta {
            let first = config.pad_token_id.unwrap_or(1).saturating_add(1);
            positions = positions.narrow(0, first, positions.dim(0)?.saturating_sub(first))?;
        }
        if family != Family::Distilbert {
            // Every token is of the first segment.
            positions = positions
                .broadcast_add(&take("embeddings.token_type_embeddings.weight")?.get(0)?)?;
        }
        let mut weights = BTreeMap::from([(POSITIONS.to_owned(), positions)]);
        let mut add = |ours: &str, theirs: &str| {
            for part in ["weight", "bias"] {
                let (name, mut values) =
                    (format!("{ours}.{part}"), take(&format!("{theirs}.{part}"))?);
                if let Some(earlier) = weights.get(&name) {
                    values = Tensor::cat(&[earlier, &values], 0)?;
                }
                weights.insert(name, values);
            }
            anyhow::Ok(())
        };
        add("norm", "embeddings.LayerNorm")?;
        let (stack, naming) =
            if family == Family::Distilbert { ("transformer", 2) } else { ("encoder", 1) };
        for layer in 0..config.num_hidden_layers {
            for names in LAYER {
                add(
                    &format!("{layer}.{}", names[0]),
                    &format!("{stack}.layer.{layer}.{}", names[naming]),
                )?;
            }
        }
        let (mut head, mut labels) = (Head::Mean, Vec::new());
        if wants_classifier {
            let [pool, classes];
            (head, pool, classes) = match family {
                Family::Bert => (Head::Tanh, "pooler.dense", "classifier"),
                Family::Distilbert => (Head::Relu, "pre_classifier", "classifier"),
                Family::Roberta => (Head::Tanh, "classifier.dense", "classifier.out_proj"),
            };
            add("pool", pool)?;
            add(CLASSES, classes)?;
            let count = weights[&format!("{CLASSES}.bias")].elem_count();
            ensure!(
                count > 1,
                "it gives a single score, and only a choice among labels is supported"
            );
            let name = |label: usize| {
                config.id2label.get(&label).cloned().unwrap_or(format!("label_{label}"))
            };
            labels = (0..count).map(name).collect();
        }
        let design = Design {
            layers: config.num_hidden_layers,
            heads: config.num_attention_heads,
            epsilon: config.layer_norm_eps.unwrap_or(1e-12),
            head,
        };
        let pieces = take("embeddings.word_embeddings.weight")?;
        let network = Network { design, pieces, weights, arithmetic: Arithmetic::Kernels };
        Ok(Self { network, recipe, labels })
    }
}
