//! Files of a model on the Hugging Face hub, in the cache that Python's `huggingface_hub` keeps.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use ureq::http::Response;

use super::download;
use crate::base::io::storage;
use crate::base::progress::Progress;

const MAX_BYTES: u64 = 8 << 30;
const MAX_MOVES: usize = 5;

static ID: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[0-9A-Za-z][0-9A-Za-z_.-]*";
    Regex::new(&format!("^(?:https://huggingface.co/)?({name}/{name})/?(?:@({name}))?$"))
        .expect("a valid pattern")
});

/// A model on the hub, as `OWNER/NAME` or `OWNER/NAME@REVISION`.
pub struct Repository {
    pub id: String,
    revision: String,
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> PathBuf {
    let caches = setting("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = caches.unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"));
    setting("HF_HOME").map_or(caches.join("huggingface"), PathBuf::from)
}

fn token() -> Option<String> {
    let path = setting("HF_TOKEN_PATH").map_or(home().join("token"), PathBuf::from);
    setting("HF_TOKEN").or_else(|| std::fs::read_to_string(path).ok())
}

pub fn endpoint() -> String {
    setting("HF_ENDPOINT")
        .map_or("https://huggingface.co".into(), |url| url.trim_end_matches('/').into())
}

fn header<'r, B>(response: &'r Response<B>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

impl Repository {
    /// `None` for what looks more like a mistyped path, which must not be sent anywhere.
    pub fn named(source: &str) -> Option<Self> {
        let parts = ID.captures(source)?;
        let (id, revision) = (&parts[1], parts.get(2).map_or("main", |found| found.as_str()));
        let is_word = |end: &str| end.bytes().all(|letter| letter.is_ascii_alphabetic());
        let is_path = id.rsplit_once('.').is_some_and(|(_, end)| is_word(end))
            || source.starts_with(id) && Path::new(id).parent().is_some_and(Path::exists);
        (!is_path).then(|| Self { id: id.into(), revision: revision.into() })
    }

    fn folder(&self) -> PathBuf {
        let cache = setting("HF_HUB_CACHE").map_or(home().join("hub"), PathBuf::from);
        cache.join(format!("models--{}", self.id.replace('/', "--")))
    }

    fn reference(&self) -> PathBuf {
        self.folder().join("refs").join(&self.revision)
    }

    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        let commit = std::fs::read_to_string(self.reference()).unwrap_or(self.revision.clone());
        Some(self.folder().join("snapshots").join(commit.trim()).join(file))
            .filter(|path| path.is_file())
    }

    /// `None` if the model has no such file.
    pub fn download(&self, file: &str, progress: &Progress) -> Result<Option<PathBuf>> {
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        ensure!(
            !setting("HF_HUB_OFFLINE").is_some_and(is_on),
            "it is not in the Hugging Face cache, and HF_HUB_OFFLINE forbids a download"
        );
        let seconds = setting("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let patience = seconds.map(|seconds: u32| Duration::from_secs(seconds.into()));
        let ask = |method: &str, address: &str, redirects: u32| {
            let mut request = ureq::http::Request::builder().method(method).uri(address);
            if let Some(token) = token() {
                request = request.header("authorization", format!("Bearer {}", token.trim()));
            }
            let response = download::agent(patience, redirects).run(request.body(())?);
            response.with_context(|| format!("no answer came from {}", endpoint()))
        };
        // The hub says which commit and checksum a file has, and then sends us elsewhere for it.
        let mut address = format!("{}/{}/resolve/{}/{file}", endpoint(), self.id, self.revision);
        let mut about = ask("HEAD", &address, 0)?;
        for _ in 0..MAX_MOVES {
            let Some(path) = header(&about, "location").filter(|path| path.starts_with('/')) else {
                break;
            };
            address = endpoint().split('/').take(3).collect::<Vec<_>>().join("/") + path;
            about = ask("HEAD", &address, 0)?;
        }
        match about.status().as_u16() {
            200..=399 => {}
            404 => return Ok(None),
            401 | 403 => {
                bail!("there is no such public model; for a private or gated one, set HF_TOKEN")
            }
            _ => bail!("{} answered {}", endpoint(), about.status()),
        }
        let commit = header(&about, "x-repo-commit").filter(|commit| is_hash(commit, 40));
        let commit = commit.with_context(|| format!("{} is not a Hugging Face hub", endpoint()))?;
        let path = self.folder().join("snapshots").join(commit).join(file);
        if !path.is_file() {
            let mut response = ask("GET", &address, MAX_MOVES as u32)?;
            ensure!(response.status() == 200, "{} answered {}", endpoint(), response.status());
            let size = response.body().content_length().unwrap_or(0);
            progress.begin(
                format!("Downloading {file} ({} MB)", size.div_ceil(1_000_000)),
                (size / 1000) as usize,
            );
            let tag =
                header(&about, "x-linked-etag").or(header(&about, "etag")).unwrap_or_default();
            let expected = Some(tag.trim_matches('"')).filter(|tag| is_hash(tag, 64));
            storage::write_with(&path, |output| {
                let hash = download::copy(
                    &mut response.body_mut().as_reader(),
                    output,
                    MAX_BYTES,
                    progress,
                )?;
                ensure!(
                    expected.is_none_or(|expected| expected == hash),
                    "it arrived damaged; try again"
                );
                Ok(())
            })?;
        }
        if self.revision != commit {
            storage::write(&self.reference(), commit.as_bytes())?;
        }
        Ok(Some(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_path_is_not_a_hub_id() {
        for path in ["src/nothing", "out/best.model", "a/b/c", "../b", "/a/b", "name", "a/b@../c"] {
            assert!(Repository::named(path).is_none(), "{path}");
        }
        for id in
            ["owner/bert-v1.5", "https://huggingface.co/owner/bert-v1.5/", "owner/bert-v1.5@v2"]
        {
            assert_eq!(Repository::named(id).unwrap().id, "owner/bert-v1.5");
        }
    }
}
