//! A node's URL and credentials. The type has no `Debug` or `Display`, as any part may be secret.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

use crate::RecordError;
use crate::secrets::Secrets;

/// A label of the host name that is this long is kept secret, because some providers put the key
/// there. The figure is our own choice, above the length of ordinary labels.
const KEY_LABEL_BYTES: usize = 12;

/// Where a node is, and how to log in to it.
#[derive(Clone)]
pub struct Endpoint {
    /// Without user and password.
    pub(crate) uri: Uri,
    pub(crate) authorization: Option<String>,
    pub(crate) secrets: Secrets,
}

impl Endpoint {
    /// Reads `http[s]://[user[:password]@]host[:port][/path][?query]`.
    pub fn parse(url: &str) -> Result<Self, RecordError> {
        let (scheme, rest) = url
            .trim()
            .split_once("://")
            .filter(|(scheme, _)| ["http", "https"].iter().any(|s| scheme.eq_ignore_ascii_case(s)))
            .ok_or(RecordError::Url("must start with http:// or https://"))?;
        let (login, location) = rest.rsplit_once('@').unwrap_or(("", rest));
        if login.contains(['/', '?', '#']) {
            // A wrong guess would send the password to a stranger.
            return Err(RecordError::Url(
                "is ambiguous: in a password write / ? # as %2F %3F %23, and in a path @ as %40",
            ));
        }
        let uri = format!("{}://{location}", scheme.to_ascii_lowercase())
            .parse()
            .ok()
            .filter(has_host_and_valid_port)
            .ok_or(RecordError::Url("is not valid; it should read like http://localhost:8545"))?;
        let mut endpoint = Self { secrets: secrets_of(&uri), uri, authorization: None };
        if !login.is_empty() {
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            [user, password].iter().for_each(|part| endpoint.secrets.add(part));
            let login = format!("{user}:{password}");
            endpoint.authorize(&percent_decode_str(&login).collect::<Vec<u8>>());
        }
        Ok(endpoint)
    }

    /// Logs in by HTTP basic authentication, in place of any user in the URL.
    pub fn with_login(mut self, user: &str, password: &str) -> Self {
        self.secrets.add(password);
        self.authorize(format!("{user}:{password}").as_bytes());
        self
    }

    fn authorize(&mut self, login: &[u8]) {
        let token = BASE64_STANDARD.encode(login);
        self.secrets.add(token.trim_end_matches('='));
        self.authorization = Some(format!("Basic {token}"));
    }
}

/// `Uri` takes a port that is not a number for no port at all.
fn has_host_and_valid_port(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default();
    let names_port = uri.authority().is_some_and(|authority| authority.as_str() != host);
    !host.is_empty() && names_port == uri.port_u16().is_some()
}

fn secrets_of(uri: &Uri) -> Secrets {
    let labels = uri.host().unwrap_or_default().split('.');
    let pairs = uri.query().unwrap_or_default().split('&');
    let mut secrets = Secrets::default();
    labels
        .filter(|label| label.len() >= KEY_LABEL_BYTES)
        .chain(uri.path().split('/'))
        .chain(pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)))
        .for_each(|part| secrets.add(part));
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_login_moves_to_a_header() {
        // The example of RFC 7617.
        let endpoint = Endpoint::parse(" HTTP://Aladdin:open%20sesame@[::1]:8332/a?b=c\r").unwrap();
        assert_eq!(endpoint.uri, "http://[::1]:8332/a?b=c");
        assert_eq!(endpoint.authorization.unwrap(), "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
    }

    #[test]
    fn a_key_is_secret_wherever_it_stands() {
        for url in [
            "https://0123456789abcdef.example/",
            "https://node.example/v3/0123456789abcdef",
            "https://node.example/?chain=1&key=0123456789abcdef",
            "https://node.example/?0123456789abcdef",
            "https://0123456789abcdef@node.example",
            "https://:0123456789abcdef@node.example",
        ] {
            let secrets = Endpoint::parse(url).unwrap().secrets;
            assert_eq!(secrets.quote("bad key 0123456789abcdef"), "bad key ***", "{url}");
        }
    }

    #[test]
    fn doubtful_urls_are_refused() {
        for url in [
            "localhost:8545",
            "wss://node.example",
            "http://",
            "http://:8545",
            "http://node.example:99999",
            "http://user:password",
            "http://user:12/34@node.example",
            "http://node example",
        ] {
            assert!(matches!(Endpoint::parse(url), Err(RecordError::Url(_))), "{url}");
        }
    }
}
