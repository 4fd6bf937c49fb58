//! Finds pretrained weights in a folder, in the Hugging Face cache, or on the hub.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use transom_core::{Context, Error, Result};
use transom_io::{AtomicFile, write_atomic};
use ureq::tls::{RootCerts, TlsConfig};

const FILE: &str = "model.safetensors";
const HUB: &str = "https://huggingface.co";

/// The file behind `name`: a file, a folder that holds `model.safetensors`, or a hub name such as `timm/resnet50.a1_in1k`.
pub fn locate(name: &str, context: &Context) -> Result<PathBuf> {
    let path = Path::new(name);
    if path.exists() {
        return Ok(if path.is_dir() { path.join(FILE) } else { path.to_owned() });
    }
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let parts = name.split_once('/').filter(|(owner, model)| is_word(owner) && is_word(model));
    let Some((owner, model)) = parts.filter(|_| !name.ends_with(".safetensors")) else {
        return Err(Error::input(
            "there is no such file or folder, and it is not a hub name like timm/resnet50.a1_in1k",
        ));
    };
    let folder = cache()?.join(format!("models--{owner}--{model}"));
    let cached = fs::read_to_string(folder.join("refs/main")).map(|commit| snapshot(&folder, commit.trim()));
    if let Some(path) = cached.ok().filter(|path| path.is_file()) {
        return Ok(path);
    }
    if env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
    {
        return Err(Error::input("the weights are not in the cache, and HF_HUB_OFFLINE is set"));
    }
    download(name, &folder, context)
}

fn snapshot(folder: &Path, commit: &str) -> PathBuf {
    folder.join("snapshots").join(commit).join(FILE)
}

/// The cache that the hub's own clients use.
fn cache() -> Result<PathBuf> {
    let under =
        |variable, rest| env::var_os(variable).filter(|v| !v.is_empty()).map(|v| Path::new(&v).join(rest));
    under("HF_HUB_CACHE", "")
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| env::home_dir().map(|home| home.join(".cache/huggingface/hub")))
        .ok_or_else(|| Error::failed("there is no home folder to keep the weights in; set HF_HOME"))
}

fn download(name: &str, folder: &Path, context: &Context) -> Result<PathBuf> {
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.to_owned());
    let url = format!("{}/{name}/resolve/main/{FILE}", hub.trim_end_matches('/'));
    let failed = |cause: &dyn std::fmt::Display| Error::failed(format!("cannot download {url}: {cause}"));
    let refused = |error: ureq::Error| match error {
        ureq::Error::StatusCode(401 | 403 | 404) => {
            Error::input(format!("there is no such folder, and no public {url}"))
        }
        error => failed(&error),
    };
    let patience = Some(Duration::from_secs(60));
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_connect(patience)
        .timeout_recv_response(patience);
    let agent = config.build().new_agent();

    // The hub names the commit in its own answer, not in that of the storage it redirects to.
    let head = agent.head(&url).config().max_redirects(0).build().call().map_err(refused)?;
    let commit = head.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let commit = commit.filter(|commit| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit()));
    let commit = commit.ok_or_else(|| failed(&"the answer names no commit"))?;
    let (path, reference) = (snapshot(folder, commit), folder.join("refs/main"));
    for parent in [&path, &reference].into_iter().filter_map(|path| path.parent()) {
        fs::create_dir_all(parent).map_err(|error| Error::failed(error.to_string()).at(parent.display()))?;
    }

    let body = agent.get(&url).call().map_err(refused)?.into_body();
    let (total, mut reader) = (body.content_length().unwrap_or(0) as usize, body.into_reader());
    let (mut file, mut done) = (AtomicFile::create(&path)?, 0);
    loop {
        context.progress("downloading weights", done, total.max(done))?;
        match io::copy(&mut io::Read::take(&mut reader, 1 << 20), &mut file)
            .map_err(|error| failed(&error))?
        {
            0 => break,
            count => done += count as usize,
        }
    }
    file.commit()?;
    write_atomic(reference, commit)?;
    Ok(path)
}
