//! Finds pretrained weights in a folder, in the Hugging Face cache, or on the hub.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use transom_core::{Context, Error, Result};
use transom_io::{AtomicFile, write_atomic};
use ureq::tls::{RootCerts, TlsConfig};

const WEIGHTS: &str = "model.safetensors";
const CONFIG: &str = "config.json";
const HUB: &str = "https://huggingface.co";
const PATIENCE_SECONDS: u64 = 60;
const MOST_REDIRECTS: usize = 10;

/// The file behind `name`: a file, a folder that holds `model.safetensors`, or a hub name such as `timm/resnet50.a1_in1k`.
pub fn locate(name: &str, context: &Context) -> Result<PathBuf> {
    let path = Path::new(name);
    if path.exists() {
        return Ok(if path.is_dir() { path.join(WEIGHTS) } else { path.to_owned() });
    }
    let model = Model::named(name)?;
    let found = model.fetch(WEIGHTS, context)?;
    found.ok_or_else(|| match model.is_offline {
        true => Error::input("the weights are not in the cache, and HF_HUB_OFFLINE is set"),
        false => {
            Error::input(format!("there is no such folder, and no public {}", model.url("main", WEIGHTS)))
        }
    })
}

/// The `config.json` that goes with the weights, if there is one.
pub fn locate_config(name: &str, context: &Context) -> Result<Option<PathBuf>> {
    let path = Path::new(name);
    if path.exists() {
        let folder =
            if path.is_dir() { Some(path) } else { path.parent().filter(|_| path.ends_with(WEIGHTS)) };
        return Ok(folder.map(|folder| folder.join(CONFIG)).filter(|path| path.is_file()));
    }
    let model = Model::named(name)?;
    match model.fetch(CONFIG, context) {
        // Weights that are in the cache must go on working with no network.
        Err(Error::Failed(cause)) if model.cached(WEIGHTS).is_some() => {
            context.notice(format!("took the weights for a plain ResNet's, unchecked: {cause}"));
            Ok(None)
        }
        found => found,
    }
}

/// A model on the hub, and its folder in the cache that the hub's own clients use.
struct Model {
    name: String,
    folder: PathBuf,
    endpoint: String,
    is_offline: bool,
    /// How long to wait for an answer, or for more of one.
    patience: Duration,
}

/// `variable` gives the environment's values. A `~` at the start of one stands for `home`.
fn cache(variable: impl Fn(&str) -> Option<PathBuf>, home: Option<PathBuf>) -> Option<PathBuf> {
    let under = |name, rest| {
        let path = variable(name).filter(|path| !path.as_os_str().is_empty())?;
        let expanded = path.strip_prefix("~").ok().zip(home.as_ref()).map(|(below, home)| home.join(below));
        Some(expanded.unwrap_or(path).join(rest))
    };
    under("HF_HUB_CACHE", "")
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(home.as_ref()?.join(".cache/huggingface/hub")))
}

impl Model {
    fn named(name: &str) -> Result<Self> {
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
        let cache = cache(|name| env::var_os(name).map(PathBuf::from), env::home_dir())
            .ok_or_else(|| Error::failed("there is no home folder to keep the weights in; set HF_HOME"))?;
        let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|text| text.parse::<u32>().ok());
        Ok(Self {
            name: name.to_owned(),
            folder: cache.join(format!("models--{owner}--{model}")),
            endpoint: env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.to_owned()),
            is_offline: env::var("HF_HUB_OFFLINE")
                .is_ok_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase())),
            patience: Duration::from_secs(seconds.map_or(PATIENCE_SECONDS, u64::from).max(1)),
        })
    }

    fn url(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", self.endpoint.trim_end_matches('/'), self.name)
    }

    fn snapshot(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit).join(file)
    }

    fn cached_commit(&self) -> Option<String> {
        Some(fs::read_to_string(self.folder.join("refs/main")).ok()?.trim().to_owned())
    }

    fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.snapshot(&self.cached_commit()?, file)).filter(|path| path.is_file())
    }

    /// From the cache, or else from the hub. `None` if it is not to be had.
    fn fetch(&self, file: &str, context: &Context) -> Result<Option<PathBuf>> {
        if self.is_offline || self.cached(file).is_some() {
            return Ok(self.cached(file));
        }
        let url = self.url("main", file);
        let failed = |cause: &dyn std::fmt::Display| Error::failed(format!("cannot download {url}: {cause}"));
        let agent = self.agent();
        let answer =
            commit_of(&agent, &url).and_then(|commit| Ok((commit, agent.get(&url).call()?.into_body())));
        let (commit, body) = match answer {
            Err(ureq::Error::StatusCode(401 | 403 | 404)) => return Ok(None),
            answer => answer.map_err(|error| failed(&error))?,
        };
        let commit = commit.ok_or_else(|| failed(&"the answer names no commit"))?;
        // Weights that are there already stay in use, whatever the hub has moved on to.
        let commit = self.cached(WEIGHTS).and(self.cached_commit()).unwrap_or(commit);
        let (path, reference) = (self.snapshot(&commit, file), self.folder.join("refs/main"));
        for parent in [&path, &reference].into_iter().filter_map(|path| path.parent()) {
            fs::create_dir_all(parent)
                .map_err(|error| Error::failed(error.to_string()).at(parent.display()))?;
        }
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
        Ok(Some(path))
    }

    fn agent(&self) -> ureq::Agent {
        let (patience, tls) =
            (Some(self.patience), TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        let config = ureq::Agent::config_builder().tls_config(tls).timeout_connect(patience);
        config.timeout_recv_response(patience).timeout_per_read(patience).build().new_agent()
    }
}

/// The hub names the commit in its own answer, not in that of the storage it redirects to. A model that was renamed is
/// first redirected within the hub, by a relative address.
fn commit_of(agent: &ureq::Agent, url: &str) -> std::result::Result<Option<String>, ureq::Error> {
    let host_end = url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
    let mut next = url.to_owned();
    for _ in 0..MOST_REDIRECTS {
        let head = agent.head(&next).config().max_redirects(0).build().call()?;
        let header = |name: &str| head.headers().get(name).and_then(|value| value.to_str().ok());
        let is_hash = |commit: &&str| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit());
        match (header("x-repo-commit").filter(is_hash), header("location")) {
            (None, Some(path)) if path.starts_with('/') && !path.starts_with("//") => {
                next = format!("{}{path}", &url[..host_end])
            }
            (commit, _) => return Ok(commit.map(str::to_owned)),
        }
    }
    Err(ureq::Error::TooManyRedirects)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpListener;

    use super::*;

    /// A hub on this machine. `old/model` was renamed to `new/model`, and `slow/model` stalls in its body.
    fn serve() -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(io::Result::ok);
                let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let [verb, path, _] = request[0].split(' ').collect::<Vec<_>>()[..] else { continue };
                let (head, body) = match path.split('/').nth(1) {
                    _ if path.ends_with(CONFIG) => ("404 Not Found\r\ncontent-length: 0".to_owned(), ""),
                    Some("old") => (
                        format!("307 Moved\r\ncontent-length: 0\r\nlocation: {}", path.replace("old", "new")),
                        "",
                    ),
                    Some("new") => ("200 OK\r\nx-repo-commit: abc1\r\ncontent-length: 5".to_owned(), "whole"),
                    _ => ("200 OK\r\nx-repo-commit: abc1\r\ncontent-length: 5".to_owned(), "wh"),
                };
                let body = if verb == "GET" { body } else { "" };
                write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}").unwrap();
                // Holds the line until the client hangs up.
                stream.read_to_end(&mut Vec::new()).ok();
            }
        });
        endpoint
    }

    fn model(name: &str, cache: &Path, seconds: u64) -> Model {
        let patience = Duration::from_secs(seconds);
        Model { name: name.into(), folder: cache.into(), endpoint: serve(), is_offline: false, patience }
    }

    #[test]
    fn follows_a_relative_redirect_into_the_cache() {
        let (cache, context) = (tempfile::tempdir().unwrap(), Context::new(0));
        let model = model("old/model", cache.path(), PATIENCE_SECONDS);
        let path = model.fetch(WEIGHTS, &context).unwrap().unwrap();
        assert!(path.ends_with("snapshots/abc1/model.safetensors") && fs::read(&path).unwrap() == b"whole");
        assert_eq!(model.fetch(CONFIG, &context), Ok(None));
        assert_eq!(Model { is_offline: true, ..model }.fetch(WEIGHTS, &context), Ok(Some(path)));
    }

    #[test]
    fn a_stalled_body_fails_and_leaves_no_file() {
        let cache = tempfile::tempdir().unwrap();
        let model = model("slow/model", cache.path(), 1);
        let message = model.fetch(WEIGHTS, &Context::new(0)).unwrap_err().to_string();
        assert!(message.contains("timeout") && !model.snapshot("abc1", WEIGHTS).exists(), "{message}");
    }

    #[test]
    fn a_tilde_is_the_home_folder() {
        let found = cache(|name| (name == "HF_HOME").then(|| "~/models".into()), Some("/home/me".into()));
        assert_eq!(found, Some("/home/me/models/hub".into()));
    }
}
