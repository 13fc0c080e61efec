//! The public datasets that can be downloaded, and what their files must be.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{ImportOptions, Imported, import};
use crate::base::io::storage;
use crate::base::net::download;
use crate::base::progress::Progress;
use crate::error::{Problem, Remedy};
use crate::workspace::Workspace;

/// A public dataset that `fetch` can download, with its credit and terms.
#[derive(Serialize)]
pub struct PublicData {
    pub name: &'static str,
    pub description: &'static str,
    pub credit: &'static str,
    pub terms: &'static str,
    pub megabytes: u64,
    pub address: &'static str,
    /// Each file's path under that address, and its SHA-256.
    #[serde(skip)]
    files: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
pub const PUBLIC_DATA: [PublicData; 2] = [
    PublicData {
        name: "semeval",
        description: "SemEval 2013–2017 message polarity: 12 splits, 62,618 tweets",
        credit: "Nakov, Rosenthal and colleagues; crowd-labelled",
        terms: "the labels are CC BY 3.0, and the texts are under Twitter's terms of service",
        megabytes: 9,
        address: "https://raw.githubusercontent.com/cbaziotis/datastories-semeval2017-task4/faeee5fd1c2cf38e32179a4676dff53ae01adfa8",
        files: &[
            ("dataset/Subtask_A/downloaded/twitter-2013dev-A.tsv", "e402ab2e9bad766275ef5af490e2c3b0edca8236d60e6e69227589186bffd896"),
            ("dataset/Subtask_A/downloaded/twitter-2013test-A.tsv", "eb98d2342016eefda22dd563aa1ccde18aed399eeba572d8c963bbc56c196164"),
            ("dataset/Subtask_A/downloaded/twitter-2013train-A.tsv", "111969d156c516b40bd504fcedcca52bbd44ec24add6f59290eb94df9b9c392c"),
            ("dataset/Subtask_A/downloaded/twitter-2014sarcasm-A.tsv", "8321459374f88fc32b0b93da76c8740e7a3f30256886dbe9fcebb04b0ae8906f"),
            ("dataset/Subtask_A/downloaded/twitter-2014test-A.tsv", "d6aa09ca41031e3deefb7e5b2f74f53260ab374f993e2275d8e4ccec6b210253"),
            ("dataset/Subtask_A/downloaded/twitter-2015test-A.tsv", "54b3481924c025d31ac9669c049603b91035b40e8becd6629fb9476a6d9a62f4"),
            ("dataset/Subtask_A/downloaded/twitter-2015train-A.tsv", "29780e613f562a511fa427196503c3f95fea6c0298470e157deab88a0e0ed65e"),
            ("dataset/Subtask_A/downloaded/twitter-2016dev-A.tsv", "47bda81cb91db2bf92222a5f20742b5e3edc14eb391e74b882b284e5afd0c8bb"),
            ("dataset/Subtask_A/downloaded/twitter-2016devtest-A.tsv", "c16686ebaa3b61770f4d4d2a60d051715146950faa93e039bb0aefb3523c3b38"),
            ("dataset/Subtask_A/downloaded/twitter-2016test-A.tsv", "c90ee3e9cca3c4b019cc45169190c0bcc1c9e2eda938527e31d12040798dc453"),
            ("dataset/Subtask_A/downloaded/twitter-2016train-A.tsv", "f49f65cf5e94b47d077ab7715d3d0a656c09b5c71608678a672d7378ef79c932"),
            ("dataset/Subtask_A/gold/SemEval2017-task4-test.subtask-A.english.txt", "ba92a90426d19ead3930e241e7babdb1ba8b57b6c34aada236d53d242ae38cd1"),
        ],
    },
    PublicData {
        name: "sentiment140",
        description: "Sentiment140: 1.6 million tweets labelled by their emoticons, and 498 test tweets",
        credit: "Go, Bhayani and Huang, 2009",
        terms: "none are stated, and the texts are under Twitter's terms of service",
        megabytes: 82,
        address: "https://cs.stanford.edu/people/alecmgo",
        files: &[("trainingandtestdata.zip", "004a3772c8a7ff9bbfeb875880f47f0679d93fc63e5cf9cff72d54a8a6162e57")],
    },
];

/// Where to download from, and how long to wait.
#[derive(Default)]
pub struct FetchOptions {
    /// A URL or a folder that has the files.
    pub mirror: Option<String>,
    pub patience: Option<Duration>,
}

impl PublicData {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = PUBLIC_DATA.iter().find(|data| data.name.eq_ignore_ascii_case(name));
        found.with_context(|| {
            format!(
                "there is no public data '{name}'; choose from {}",
                PUBLIC_DATA.map(|data| data.name).join(", ")
            )
        })
    }
}

/// Downloads what is not yet here, checks it and imports it. Also names the files that a mirror lacks.
pub fn fetch(
    workspace: &Workspace,
    data: &PublicData,
    options: &FetchOptions,
    progress: &Progress,
) -> Result<(Vec<Imported>, Vec<String>)> {
    let (mut paths, mut missing): (Vec<PathBuf>, Vec<String>) = Default::default();
    let (base, most) = (
        options.mirror.as_deref().unwrap_or(data.address).trim_end_matches('/'),
        2_000_000 * data.megabytes,
    );
    for (path, checksum) in data.files {
        let name = path.rsplit('/').next().unwrap_or(path);
        let kept = workspace.root().join("downloads").join(name);
        let is_sound = |mut file: File| {
            download::copy(&mut file, &mut std::io::sink(), most, &Progress::default())
                .is_ok_and(|sum| sum == *checksum)
        };
        let places = [path.to_string(), name.into(), format!("{}/{name}", data.name)];
        for place in &places[..if options.mirror.is_some() { places.len() } else { 1 }] {
            if File::open(&kept).is_ok_and(is_sound) {
                break;
            }
            let address = format!("{base}/{place}");
            let download = || {
                let Some((mut input, size)) = download::open(&address, options.patience)? else {
                    return Ok(());
                };
                progress
                    .begin(format!("Downloading {name}"), size.unwrap_or(most / 2) as usize / 1000);
                storage::write_with(&kept, |output| {
                    let sum = download::copy(&mut input, output, most, progress)?;
                    ensure!(
                        sum == *checksum,
                        "its SHA-256 checksum is {sum}, and should be {checksum}"
                    );
                    Ok(())
                })
            };
            download().map_err(|error| {
                let why: Vec<String> = error
                    .chain()
                    .map(ToString::to_string)
                    .filter(|why| !why.starts_with("cannot write"))
                    .collect();
                let cause =
                    format!("cannot fetch {address}: {}. Nothing was imported", why.join(": "));
                Problem::new(cause, Remedy::NameMirror)
            })?;
        }
        match File::open(&kept).is_ok_and(is_sound) {
            true => paths.push(kept),
            false => missing.push(name.into()),
        }
    }
    ensure!(
        missing.is_empty() || options.mirror.is_some() && !paths.is_empty(),
        Problem::new(
            format!("{base} does not have {}", crate::base::display::some_of(&missing)),
            Remedy::NameMirror
        )
    );
    Ok((import(workspace, &paths, &ImportOptions::default(), progress)?, missing))
}
