//! The only code that touches the network. It runs when a user asks for a download, and never else.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::base::progress::Progress;

const PATIENCE: Duration = Duration::from_secs(30);

/// Uses the system's certificates and proxy settings.
pub fn agent(patience: Option<Duration>, redirects: u32) -> ureq::Agent {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, and builds in a fraction of the time"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::PlatformVerifier);
    let patience = patience.or(Some(PATIENCE));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("misread/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(redirects)
        .redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost)
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_recv_response(patience)
        .timeout_per_read(patience);
    config.build().into()
}

/// Some bytes, and how many they are if that is known.
type Opened = (Box<dyn Read>, Option<u64>);

/// What is at a URL or a path. `None` if nothing is.
pub fn open(address: &str, patience: Option<Duration>) -> Result<Option<Opened>> {
    if !address.starts_with("http://") && !address.starts_with("https://") {
        let path = Path::new(address.strip_prefix("file://").unwrap_or(address));
        let open = || {
            anyhow::Ok((Box::new(File::open(path)?) as Box<dyn Read>, Some(path.metadata()?.len())))
        };
        return path.is_file().then(open).transpose();
    }
    let response = agent(patience, 10).get(address).call().context("no answer came")?;
    match response.status().as_u16() {
        200 => {
            let size = response.body().content_length();
            Ok(Some((Box::new(response.into_body().into_reader()), size)))
        }
        404 => Ok(None),
        _ => bail!("the server answered {}", response.status()),
    }
}

/// Copies at most `most` bytes, and returns their SHA-256. Progress counts kilobytes.
pub fn copy(
    input: &mut dyn Read,
    output: &mut dyn Write,
    most: u64,
    progress: &Progress,
) -> Result<String> {
    let (mut hash, mut buffer, mut done) = (Sha256::new(), vec![0; 1 << 16], 0u64);
    while let length @ 1.. = input.read(&mut buffer).context("it broke off")? {
        progress.advance(((done + length as u64) / 1000 - done / 1000) as usize)?;
        done += length as u64;
        ensure!(done <= most, "it is larger than it should be");
        hash.update(&buffer[..length]);
        output.write_all(&buffer[..length])?;
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
