//! One HTTP exchange with the node, and with nobody else.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use filterlab_formats::limits::RECORD_BYTES;
use ureq::Agent;
use ureq::http::StatusCode;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::endpoint::Endpoint;
use crate::fault::{Fault, FaultKind};

/// An HTTP reply, before it is read as JSON-RPC.
pub(super) struct Response {
    pub(super) status: StatusCode,
    pub(super) retry_after: Option<Duration>,
    pub(super) body: Vec<u8>,
}

/// Posts requests to one node over HTTP or HTTPS.
pub(super) struct Transport {
    pub(super) endpoint: Endpoint,
    agent: Agent,
    timeout: Duration,
    /// Until the node has answered once, a failure to connect means a wrong URL, not an outage.
    reached: AtomicBool,
}

impl Transport {
    pub(super) fn new(endpoint: Endpoint, timeout: Duration, connections: usize) -> Self {
        let mut config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .user_agent(concat!("filterlab/", env!("CARGO_PKG_VERSION")));
        if endpoint.uri.scheme_str() == Some("https") {
            config = config.tls_config(system_trust());
        }
        let agent = config.build().new_agent();
        Self { endpoint, agent, timeout, reached: false.into() }
    }

    pub(super) fn post(&self, json: &str) -> Result<Response, Fault> {
        let mut request = self.agent.post(&self.endpoint.uri).content_type("application/json");
        if let Some(authorization) = &self.endpoint.authorization {
            request = request.header("authorization", authorization);
        }
        let (head, body) = request.send(json).map_err(|error| self.explain(error))?.into_parts();
        self.reached.store(true, Ordering::Relaxed);
        let mut reader = body.into_reader().take(RECORD_BYTES as u64 + 1);
        let mut body = Vec::new();
        match reader.read_to_end(&mut body) {
            Ok(length) if length > RECORD_BYTES => {
                let text = format!("over the limit of {} MiB for one reply", RECORD_BYTES >> 20);
                return Err(Fault::new(FaultKind::TooLarge, text));
            }
            Err(error) if head.status.is_success() => return Err(self.explain(error.into())),
            // The status of a failure says enough without its body.
            _ => {}
        }
        let retry_after = head.headers.get("retry-after").and_then(|value| value.to_str().ok());
        let retry_after = retry_after.and_then(|value| wait_of(value, SystemTime::now()));
        Ok(Response { status: head.status, retry_after, body })
    }

    fn explain(&self, error: ureq::Error) -> Fault {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let quote = |error: &dyn ToString| self.endpoint.secrets.quote(&error.to_string());
        let tls = |error: &rustls::Error| {
            let hint = match error {
                rustls::Error::InvalidCertificate(_) => "SSL_CERT_FILE can name your own CA",
                _ => "does it speak plain http?",
            };
            Fault::new(
                FaultKind::Permanent,
                format!("TLS with the node failed: {} ({hint})", quote(error)),
            )
        };
        let unreachable = |cause: &dyn ToString| {
            let outage = self.reached.load(Ordering::Relaxed);
            let kind = if outage { FaultKind::Transient } else { FaultKind::Permanent };
            Fault::new(kind, format!("cannot reach the node: {}", quote(cause)))
        };
        match error {
            ureq::Error::Timeout(_) => {
                let text = format!("no reply within {} s", self.timeout.as_secs_f64());
                Fault::new(FaultKind::Stalled, text)
            }
            ureq::Error::Rustls(error) => tls(&error),
            ureq::Error::Io(error) => {
                match (error.get_ref().and_then(|e| e.downcast_ref()), error.kind()) {
                    (Some(error), _) => tls(error),
                    (_, BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) => {
                        Fault::new(FaultKind::Transient, "the connection was dropped")
                    }
                    _ => unreachable(&error),
                }
            }
            error => unreachable(&error),
        }
    }
}

/// The system's root certificates, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`.
fn system_trust() -> TlsConfig {
    let roots = rustls_native_certs::load_native_certs().certs;
    #[allow(deprecated, reason = "only for lacking post-quantum key exchange")]
    let provider = rustls::crypto::ring::default_provider();
    TlsConfig::builder()
        .root_certs(RootCerts::from(roots.iter().map(|der| Certificate::from_der(der).to_owned())))
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build()
}

/// `Retry-After` holds seconds or a date (RFC 9110, section 10.2.3).
fn wait_of(retry_after: &str, now: SystemTime) -> Option<Duration> {
    match retry_after.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(retry_after).ok()?.duration_since(now).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(946_684_789);
        let wait = |text| wait_of(text, now).map(|wait| wait.as_secs());
        assert_eq!(wait("120"), Some(120));
        assert_eq!(wait("Fri, 31 Dec 1999 23:59:59 GMT"), Some(10));
        assert_eq!(["Thu, 01 Jan 1970 00:00:00 GMT", "-1", "NaN", "soon"].map(wait), [None; 4]);
    }
}
