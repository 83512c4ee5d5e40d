//! The arguments that log in to a Bitcoin node. No password has a parser, as `clap` would quote it.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use filterlab_node::Endpoint;

use crate::context::Context;

#[derive(clap::Args)]
pub struct LoginArgs {
    /// Log in with the node's .cookie file
    #[arg(long, value_name = "FILE", conflicts_with = "rpc_user")]
    cookie_file: Option<PathBuf>,
    /// Log in as this user
    #[arg(long, value_name = "USER", requires = "rpc_password")]
    rpc_user: Option<String>,
    /// The user's password; the variable keeps it out of the process list
    #[arg(long, value_name = "PASSWORD", allow_hyphen_values = true)]
    #[arg(env = "BITCOIN_RPC_PASSWORD", hide_env_values = true)]
    rpc_password: Option<String>,
}

impl LoginArgs {
    pub fn endpoint(&self, url: &str, context: &Context) -> anyhow::Result<Endpoint> {
        let endpoint = Endpoint::parse(url)?;
        Ok(match (&self.cookie_file, self.rpc_user.as_ref().zip(self.rpc_password.as_ref())) {
            (Some(path), _) => {
                let (user, password) = read_cookie(path, context)?;
                endpoint.with_login(&user, &password)
            }
            (None, Some((user, password))) => endpoint.with_login(user, password),
            (None, None) => endpoint,
        })
    }
}

/// A cookie is one line. Any other file is refused, so that none of it is sent.
fn read_cookie(path: &Path, context: &Context) -> anyhow::Result<(String, String)> {
    let mut lines = context.open_source(path)?.lines()?;
    let mut next = || lines.find(|line| !matches!(line, Ok((_, text)) if text.is_empty()));
    let line = next().transpose()?.filter(|_| next().is_none());
    let line = line.and_then(|(_, line)| String::from_utf8(line).ok()).unwrap_or_default();
    let login = line.trim().split_once(':').map(|(user, password)| (user.into(), password.into()));
    login.with_context(|| {
        format!("{}: not a cookie file, which is one line, user:password", path.display())
    })
}
