//! Nodes to record from, real or replayed, and a proxy that stands between them and the program.

pub mod ethereum_chain;
pub mod knots;
pub mod peer;
pub mod regtest_chain;
mod replay;
pub mod wallet_chain;
pub mod watched_wallet;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use filterlab_testkit::nodes::{Reply, Request, Server};
use serde_json::{Value, json};

pub use self::replay::{anvil_lines, is_selected, replayed, replayed_anvil, replayed_knots};
use crate::support::{Run, filterlab};

/// Answers a method and its parameters with a result or an error.
pub type Node = Arc<dyn Fn(&str, &Value) -> Result<Value, Value> + Send + Sync>;

/// A server that has `node` answer each call, and lets `meddle` choose what is sent instead.
pub fn proxy(
    node: Node,
    meddle: impl Fn(&Request, Value) -> Reply + Send + Sync + 'static,
) -> Server {
    Server::start(move |request| meddle(request, answer(&node, request)))
}

pub fn faithful(node: Node) -> Server {
    proxy(node, |_, reply| Reply::Json(reply))
}

/// A proxy that meddles with the first `times` requests for `method`.
pub fn flaky(
    node: Node,
    method: &'static str,
    times: usize,
    meddle: impl Fn(Value) -> Reply + Send + Sync + 'static,
) -> Server {
    let seen = AtomicUsize::new(0);
    proxy(node, move |request, reply| {
        let chosen = request.method() == method && seen.fetch_add(1, Ordering::SeqCst) < times;
        if chosen { meddle(reply) } else { Reply::Json(reply) }
    })
}

/// `node`, with `edit` applied to each result of `method`.
pub fn edited(
    node: Node,
    method: &'static str,
    edit: impl Fn(&mut Value) + Send + Sync + 'static,
) -> Node {
    Arc::new(move |called, params| {
        let mut result = node(called, params)?;
        if called == method {
            edit(&mut result);
        }
        Ok(result)
    })
}

/// `node`, answering `method` with an error.
pub fn failing(node: Node, method: &'static str, code: i64, message: &'static str) -> Node {
    Arc::new(move |called, params| match called == method {
        true => Err(json!({"code": code, "message": message})),
        false => node(called, params),
    })
}

pub fn answer(node: &Node, request: &Request) -> Value {
    let answer = |call: &Value| match node(call["method"].as_str().unwrap(), &call["params"]) {
        Ok(result) => json!({"jsonrpc": "2.0", "id": call["id"], "result": result}),
        Err(error) => json!({"jsonrpc": "2.0", "id": call["id"], "error": error}),
    };
    match &request.body {
        Value::Array(calls) => calls.iter().map(answer).collect(),
        call => answer(call),
    }
}

pub fn status(code: u16, headers: &str) -> Reply {
    Reply::Http(code, headers.into(), "<html>sorry</html>".into())
}

/// The requests that `server` has had for `method`.
pub fn requests_for(server: &Server, method: &str) -> Vec<Request> {
    server.requests().into_iter().filter(|request| request.method() == method).collect()
}

/// `filterlab record`, then `words` and the URL.
pub fn recorder(words: &str, url: &str) -> assert_cmd::Command {
    let mut command = filterlab();
    command.arg("record").args(words.split_whitespace()).args(["--rpc-url", url]);
    command.env_remove("BITCOIN_RPC_PASSWORD").timeout(Duration::from_secs(120));
    command
}

pub fn record(words: &str, server: &Server) -> Run {
    Run::of(&mut recorder(words, &server.url()))
}

pub fn record_to(file: &Path, words: &str, server: &Server) -> Run {
    Run::of(recorder(words, &server.url()).arg("-o").arg(file))
}

/// A recorder at work, killed when dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(words: &str, server: &Server, output: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_filterlab"));
        command.arg("record").args(words.split_whitespace()).args(["--rpc-url", &server.url()]);
        command.arg("-o").arg(output).stdout(Stdio::piped()).stderr(Stdio::null());
        Self(command.spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn partial_of(file: &Path) -> PathBuf {
    format!("{}.partial", file.display()).into()
}

pub fn lines_of(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The value of `key` in each of `rows`.
pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| row.get(key).unwrap()).collect()
}

pub fn quantity(value: &Value) -> u64 {
    u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap()
}

impl Run {
    /// Asserts a message on stderr that holds `phrase`.
    #[track_caller]
    pub fn says(self, phrase: &str) -> Self {
        assert!(self.stderr.contains(phrase), "no {phrase:?} in: {}", self.stderr);
        self
    }

    /// The lines that a successful run streamed.
    #[track_caller]
    pub fn lines(self) -> Vec<Value> {
        lines_of(&self.exits(0).stdout)
    }
}
