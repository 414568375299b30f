//! Fetching a file from the Hugging Face hub, and keeping it so that an interruption does no harm.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use ureq::tls::{RootCerts, TlsConfig};

use crate::progress::{self, say};
use crate::stored::AtomicFile;

const HUB: &str = "https://huggingface.co";
const PATIENCE: Duration = Duration::from_secs(120);

/// `None` where the repository has no such file. `HF_ENDPOINT` names a mirror, as for the hub's own tools.
pub(super) fn from_hub(id: &str, revision: &str, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.into());
    let address = format!("{}/{id}/resolve/{revision}/{path}", hub.trim_end_matches('/'));
    let failed = || format!("downloading {path} failed");
    let body = match agent().get(&address).call() {
        Err(ureq::Error::StatusCode(404)) => return Ok(None),
        response => response.with_context(failed)?.into_body(),
    };
    say(format_args!("Downloading {path} of {id}, once"));
    let bar = progress::bytes(path, body.content_length().unwrap_or(0));
    let mut bytes = Vec::new();
    bar.wrap_read(body.into_reader()).read_to_end(&mut bytes).with_context(failed)?;
    Ok(Some(bytes))
}

#[expect(deprecated, reason = "ring has no post-quantum exchange, which public files do not need")]
fn agent() -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .build()
        .into()
}

/// The sole right to write one encoder's folder, so that processes started together download once.
pub(super) struct Downloads<'a> {
    folder: &'a Path,
    _lock: File,
}

impl<'a> Downloads<'a> {
    pub fn lock(folder: &'a Path) -> anyhow::Result<Self> {
        let lock = || -> std::io::Result<File> {
            std::fs::create_dir_all(folder)?;
            let lock = File::create(folder.join(".lock"))?;
            lock.lock()?;
            Ok(lock)
        };
        let unwritable = || format!("cannot write to {}; name another --encoder-cache", folder.display());
        Ok(Self { folder, _lock: lock().with_context(unwritable)? })
    }

    pub fn keep(&self, path: &str, bytes: &[u8]) -> std::io::Result<()> {
        let mut file = AtomicFile::create(&self.folder.join(path))?;
        file.write_all(bytes)?;
        file.commit()
    }
}
