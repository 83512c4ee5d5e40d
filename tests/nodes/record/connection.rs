//! Whom the recorder talks to, and what it keeps to itself.

use std::net::TcpListener;

use filterlab_testkit::nodes::{Reply, Server};
use serde_json::json;

use crate::rig::*;
use crate::support::{self, Run, Scratch, filterlab};

/// `user:pass/w0rd`
const TOKEN: &str = "dXNlcjpwYXNzL3cwcmQ=";
const SECRETS: [&str; 4] = ["w0rd", "PathKey123", "QueryKey456", "dXNlcjpwYXNz"];

fn with_secrets(url: &str) -> String {
    url.replace("://", "://user:pass%2Fw0rd@") + "/v3/PathKey123?key=QueryKey456"
}

#[track_caller]
fn assert_discreet(run: &Run) {
    for secret in SECRETS {
        assert!(!run.stdout.contains(secret) && !run.stderr.contains(secret), "{run:?}");
    }
}

#[test]
fn the_url_reaches_the_node_whole_and_the_recording_not_at_all() {
    let server = faithful(replayed_anvil());
    let mut command = filterlab();
    command.args(["record", "ethereum", "--last", "7"]);
    let run = Run::of(command.env("ETH_RPC_URL", with_secrets(&server.url())));
    assert_discreet(&run);
    assert_eq!(run.lines(), anvil_lines());
    for request in server.requests() {
        assert_eq!(request.target, "/v3/PathKey123?key=QueryKey456");
        assert_eq!(request.authorization, Some(format!("Basic {TOKEN}")));
    }
}

#[test]
fn a_server_that_quotes_the_secrets_does_not_get_them_printed() {
    for code in [200, 401, 429, 500] {
        let server = Server::start(move |request| {
            let message =
                format!("no {} for pass/w0rd, {:?}", request.target, request.authorization);
            let reply = json!({"id": request.body["id"], "error": {"code": 7, "message": message}});
            Reply::Http(code, String::new(), reply.to_string())
        });
        let run =
            Run::of(&mut recorder("ethereum --last 1 --retries 1", &with_secrets(&server.url())));
        assert_discreet(&run.refuses(&["no /***/***?key=*** for ***"]));
    }
    let echo = proxy(replayed_knots(), |request, mut reply| {
        reply["result"] = json!(request.target);
        Reply::Json(reply)
    });
    let run = Run::of(&mut recorder("bitcoin --last 1", &with_secrets(&echo.url())));
    assert_discreet(&run.refuses(&["unexpected result"]));
}

#[test]
fn a_node_that_is_not_there_is_reported_at_once() {
    // The port stays ours, as one end of a connection, but nothing listens on it.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let end = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let url = with_secrets(&format!("http://{}", end.local_addr().unwrap()));
    let run = Run::of(&mut recorder("ethereum --last 1", &url)).refuses(&["cannot reach the node"]);
    assert_discreet(&run);
    assert_eq!(run.stderr.lines().count(), 1);
}

#[test]
fn help_and_usage_errors_hide_secrets() {
    let url = with_secrets("http://127.0.0.1");
    for (words, code) in [
        ("record ethereum --help", 0),
        ("record bitcoin --help", 0),
        ("record ethereum", 2),
        ("record URL", 2),
        ("record ethereum --last 1 URL", 2),
        ("record ethereum --blocks URL", 2),
        ("record ethereum --last 1 --rpc-ur=URL", 2),
        ("record ethereum --last 1 --headers-only=URL", 2),
        ("record ethereum --last 1 --rpc-url wsURL", 2),
        ("record bitcoin --last 1 --rpc-user me --rpc-password pass w0rd", 2),
        ("record bitcoin --rpc-user me --rpc-password -w0rd", 2),
    ] {
        let mut command = filterlab();
        command.envs([("ETH_RPC_URL", &url), ("BITCOIN_RPC_URL", &url)]);
        command.env("BITCOIN_RPC_PASSWORD", "w0rd").args(words.replace("URL", &url).split(' '));
        assert_discreet(&Run::of(&mut command).exits(code));
    }
}

#[test]
fn redirects_and_proxy_variables_lead_nowhere() {
    let stranger = faithful(replayed_anvil());
    let location = format!("Location: {}\r\n", with_secrets(&stranger.url()));
    for code in [302, 307] {
        let location = location.clone();
        let server = Server::start(move |_| status(code, &location));
        assert_discreet(&record("ethereum --last 1", &server).refuses(&["not followed"]));
    }
    let server = faithful(replayed_anvil());
    let mut command = recorder("ethereum --last 1", &server.url());
    command.envs(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, stranger.url())));
    Run::of(command.env_remove("no_proxy").env_remove("NO_PROXY")).exits(0);
    assert!(stranger.requests().is_empty());
}

#[test]
fn https_needs_a_trusted_certificate() {
    let (scratch, node) = (Scratch::new(), replayed_anvil());
    let (server, pem) = Server::start_tls(move |request| Reply::Json(answer(&node, request)));
    let command = || recorder("ethereum --blocks 0:6", &with_secrets(&server.url()));
    assert_discreet(&Run::of(&mut command()).refuses(&["certificate", "SSL_CERT_FILE"]));
    assert!(server.requests().is_empty());
    let run = Run::of(command().env("SSL_CERT_FILE", scratch.write("ca.pem", pem)));
    assert_eq!(run.lines(), anvil_lines());
}

#[test]
fn bitcoin_logins_in_every_form() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_knots()));
    let command = |words| recorder(&format!("bitcoin --last 1 {words}"), &server.url());
    let cookie = scratch.write("cookie", "\u{feff}user:pass/w0rd\r\n\r\n");
    for command in [
        &mut command("--rpc-user user --rpc-password pass/w0rd"),
        command("--rpc-user user").env("BITCOIN_RPC_PASSWORD", "pass/w0rd"),
        command("").arg("--cookie-file").arg(cookie).env("BITCOIN_RPC_PASSWORD", "other"),
    ] {
        assert_discreet(&Run::of(command).exits(0));
    }
    let config = scratch.write("bitcoin.conf", "rpcauth=user:w0rd\nserver=1\n");
    let run = Run::of(command("").arg("--cookie-file").arg(config));
    assert_discreet(&run.refuses(&["bitcoin.conf: not a cookie file"]));
    let logins = server.requests().into_iter().map(|request| request.authorization.unwrap());
    assert_eq!(logins.collect::<Vec<_>>(), vec![format!("Basic {TOKEN}"); 9]);
}

#[test]
fn there_is_no_default_node() {
    support::run("record ethereum --last 1", &[]).refuses(&["--rpc-url"]);
    let mut command = filterlab();
    command.args(["record", "ethereum", "--last", "1"]).env("ETH_RPC_URL", "");
    Run::of(&mut command).refuses(&["URL"]);
}
