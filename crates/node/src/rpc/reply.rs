//! Reads a response as answers to the calls that were sent, and sorts its errors.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::http::Response;
use crate::fault::{Fault, FaultKind};
use crate::secrets::Secrets;

/// Words in which nodes say that they lack a method.
const NO_SUCH_METHOD: [&str; 4] = ["not found", "not supported", "unsupported", "does not exist"];
/// What a node says of a block that it has not reached, as happens behind a load balancer: geth,
/// reth, proxyd and Avalanche.
const BEHIND: [&str; 5] = [
    "beyond current head",
    "unknown block",
    "block not found",
    "block is out of range",
    "unfinalized data",
];
/// What proxyd and Infura say when a range of logs is too wide to serve in time.
const GAVE_UP: [&str; 2] = ["no backend is currently healthy", "query timeout"];

/// A call's result as served, or why there is none.
pub(super) type Answer = Result<Box<RawValue>, Fault>;

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    id: Value,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
    /// Infura puts a bare error in a batch, without an envelope.
    code: Option<Value>,
    message: Option<Value>,
}

/// The answer to each of the calls with ids from `first_id`, `None` where the server gave none;
/// or the fault of the request as a whole.
pub(super) fn answers(
    response: &Response,
    first_id: u64,
    calls: usize,
    secrets: &Secrets,
) -> Result<Vec<Option<Answer>>, Fault> {
    let envelopes = match response.body.trim_ascii_start() {
        batch @ [b'[', ..] => serde_json::from_slice(batch),
        single => serde_json::from_slice(single).map(|envelope: Envelope| vec![envelope]),
    };
    let slot_of = |envelope: &Envelope| {
        let id = envelope.id.as_u64().or_else(|| envelope.id.as_str()?.parse().ok())?;
        usize::try_from(id.checked_sub(first_id)?).ok().filter(|&slot| slot < calls)
    };
    let error_of = |envelope: &Envelope| {
        let code = envelope.code.as_ref().filter(|_| envelope.result.is_none());
        let bare = code.map(|code| json!({"code": code, "message": envelope.message}));
        let error = envelope.error.as_ref().or(bare.as_ref())?;
        let fault = rpc_fault(error, secrets);
        let is_limit = bare.as_ref().is_some_and(|bare| bare["code"] == -32005)
            || response.status == 429
            || matches!(fault.kind, FaultKind::Throttled(_));
        // Some gateways put `Retry-After` on every reply.
        let lacks_method = fault.kind == FaultKind::NoSuchMethod
            && (error["code"] == -32601 || fault.says(&NO_SUCH_METHOD));
        Some(match response.retry_after {
            _ if lacks_method => fault,
            wait if is_limit || wait.is_some() => {
                Fault { kind: FaultKind::Throttled(wait), ..fault }
            }
            _ => fault,
        })
    };
    if !response.status.is_success() {
        return Err(http_fault(response, envelopes.iter().flatten().find_map(error_of)));
    }
    let envelopes = envelopes.map_err(|error| {
        // A gateway that is in trouble may send its page with status 200.
        let is_page = response.body.trim_ascii_start().starts_with(b"<");
        let kind = match response.retry_after {
            Some(wait) => FaultKind::Throttled(Some(wait)),
            None if error.is_eof() || is_page => FaultKind::Transient,
            None => FaultKind::Refused,
        };
        let text = if error.is_eof() {
            "is cut short"
        } else {
            "is not JSON-RPC; is this the node's URL?"
        };
        Fault::new(kind, format!("the reply {text}"))
    })?;
    let mut slots: Vec<Vec<Answer>> = vec![Vec::new(); calls];
    for envelope in envelopes {
        let null =
            || Fault::new(FaultKind::Null, "the node answered null, as for a block it lacks");
        match (slot_of(&envelope), error_of(&envelope)) {
            (Some(slot), Some(fault)) => slots[slot].push(Err(fault)),
            (Some(slot), None) => slots[slot].push(envelope.result.ok_or_else(null)),
            (None, Some(fault)) => return Err(fault),
            (None, None) => {}
        }
    }
    // Of two answers under one id, neither can be trusted.
    Ok(slots.into_iter().map(|mut slot| slot.pop().filter(|_| slot.is_empty())).collect())
}

fn http_fault(response: &Response, error: Option<Fault>) -> Fault {
    let said = error.as_ref().map(|error| error.kind);
    let (kind, hint) = match (response.status.as_u16(), said) {
        (429, None) | (_, Some(FaultKind::Throttled(_))) => {
            (FaultKind::Throttled(response.retry_after), "")
        }
        (300..=399, _) => {
            (FaultKind::Permanent, "; redirects are not followed, so give the final URL")
        }
        (401, _) => {
            (FaultKind::Permanent, "; check the key, or the cookie file, user and password")
        }
        (413, _) => (FaultKind::TooLarge, ""),
        // Under JSON-RPC 1.0, Bitcoin nodes send every error with a failing status.
        (
            _,
            Some(
                kind @ (FaultKind::Permanent
                | FaultKind::Pruned
                | FaultKind::NoSuchMethod
                | FaultKind::TooLarge
                | FaultKind::Unsettled
                | FaultKind::Overwhelmed),
            ),
        ) => (kind, ""),
        (501 | 505, _) => (FaultKind::Refused, ""),
        (500.., _) if response.retry_after.is_some() => {
            (FaultKind::Throttled(response.retry_after), "")
        }
        (504, _) => (FaultKind::Overwhelmed, ""),
        (408 | 500.., _) => (FaultKind::Transient, ""),
        _ => (FaultKind::Refused, ""),
    };
    let error = error.map_or(String::new(), |error| format!(", {error}"));
    let (code, reason) = (response.status.as_u16(), response.status.canonical_reason());
    let reason = reason.map_or(String::new(), |reason| format!(" {reason}"));
    Fault::new(kind, format!("HTTP {code}{reason}{error}{hint}"))
}

/// Codes are from JSON-RPC 2.0, EIP-1474, the Ethereum execution APIs, geth and Bitcoin Core.
/// Providers add their own, so the words count too.
fn rpc_fault(error: &Value, secrets: &Secrets) -> Fault {
    let code = error["code"].as_i64();
    let message = error["message"].as_str().or(error.as_str()).unwrap_or("no message");
    let words = message.to_ascii_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let kind = match code.unwrap_or_default() {
        _ if says(&[
            "rate limit",
            "too many requests",
            "request limit",
            "request rate",
            "request count",
        ]) =>
        {
            FaultKind::Throttled(None)
        }
        _ if says(&["header not found", "handler crashed"]) => FaultKind::Transient,
        // Bitcoin's nodes use such words for a block that does not exist.
        code if says(&BEHIND) && !(-99..=-1).contains(&code) => FaultKind::Unsettled,
        _ if says(&GAVE_UP) => FaultKind::Overwhelmed,
        _ if says(&["batch", "too large", "too big"]) => FaultKind::TooLarge,
        // The limits on `eth_getLogs`, whose codes are also those of other errors.
        _ if says(&["range", "results", "logs ", "response size", "addresses", "topics"])
            && says(&["exceed", "limit", "max", "more than", "too many", "too wide", "up to"]) =>
        {
            FaultKind::TooLarge
        }
        // The last two are QuickNode's.
        429 | -32005 | -32007 | -32012 => FaultKind::Throttled(None),
        // Some nodes take only a number where the specification allows a hash.
        -32601 | -32004 | -32700 | -32602 => FaultKind::NoSuchMethod,
        -32600 | -32003 => FaultKind::TooLarge,
        _ if says(&["method"]) => FaultKind::NoSuchMethod,
        // Warming up, and an internal error.
        -28 | -32603 => FaultKind::Transient,
        // The timeouts of geth and Nethermind.
        -32002 | -32016 => FaultKind::Overwhelmed,
        // Bitcoin's own errors.
        -99..=-1 => FaultKind::Permanent,
        4444 => FaultKind::Pruned,
        _ => FaultKind::Refused,
    };
    let code = code.map_or(String::new(), |code| format!(" {code}"));
    Fault::new(kind, format!("error{code}: {}", secrets.quote(message)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(status: u16, body: &[u8], calls: usize) -> Result<Vec<Option<Answer>>, Fault> {
        let (status, body) = (status.try_into().unwrap(), body.into());
        answers(&Response { status, retry_after: None, body }, 1, calls, &Secrets::default())
    }

    #[test]
    fn errors_of_real_nodes_are_not_repeated() {
        for (file, status, kind) in [
            ("anvil/error-no-method.json", 200, FaultKind::NoSuchMethod),
            ("anvil/missing-eth_getBlockReceipts.json", 200, FaultKind::Null),
            ("knots/curl-error-v1.json", 500, FaultKind::Permanent),
            ("knots/curl-error-v2.json", 200, FaultKind::Permanent),
        ] {
            let path = filterlab_testkit::repository("tests/node-output").join(file);
            let answer = read(status, &std::fs::read(path).unwrap(), 1);
            let fault = answer.and_then(|mut answers| answers.remove(0).unwrap()).unwrap_err();
            assert_eq!(fault.kind, kind, "{file}");
        }
    }

    #[test]
    fn words_tell_a_limit_on_logs_from_one_on_requests() {
        for (code, message, kind) in [
            (-32005, "Requested range exceeds maximum RPC range limit", FaultKind::TooLarge),
            (-32005, "query returned more than 10000 results", FaultKind::TooLarge),
            (-32602, "query exceeds max block range 100000", FaultKind::TooLarge),
            (-32005, "limit exceeded", FaultKind::Throttled(None)),
            (-32007, "100/second request limit reached", FaultKind::Throttled(None)),
            (-32000, "header not found", FaultKind::Transient),
            (-32603, "method handler crashed", FaultKind::Transient),
            (
                -32016,
                "eth_getLogs request was canceled due to enabled timeout.",
                FaultKind::Overwhelmed,
            ),
            (-5, "Block not found", FaultKind::Permanent),
        ] {
            let error = json!({"code": code, "message": message});
            assert_eq!(rpc_fault(&error, &Secrets::default()).kind, kind, "{message}");
        }
    }

    #[test]
    fn only_a_sole_answer_under_a_known_id_counts() {
        let body = br#"[{"id":"3","result":30},{"id":9,"result":90},{"id":0,"result":0},
            {"id":2,"result":20},{"id":1,"result":10},{"id":2,"result":21}]"#;
        let answers = read(200, body, 4).unwrap().into_iter();
        let results: Vec<_> = answers.map(|answer| Some(answer?.unwrap().to_string())).collect();
        assert_eq!(results, [Some("10".into()), None, Some("30".into()), None]);
    }
}
