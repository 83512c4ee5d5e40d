//! A JSON-RPC client that outlasts a flaky server and gives up at once on a firm refusal.

mod http;
mod pace;
mod reply;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread::sleep;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use filterlab_chain::Observer;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use self::http::Transport;
use self::pace::Pacer;
use self::reply::Answer;
use crate::endpoint::Endpoint;
use crate::fault::{Fault, FaultKind};

/// The waits between attempts, which double. Both ends are our own choice: short enough that a
/// hiccup costs little, and long enough to outlast a restart.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(30));
/// The longest wait that a server may ask for. The limit is our own: a server that asks for more
/// has usually run out of quota for the day.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);

/// How hard the node is pressed.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Requests in flight.
    pub concurrency: NonZeroUsize,
    /// Calls in one request.
    pub batch_size: NonZeroUsize,
    /// The time from one call to the next. Each call of a batch counts.
    pub call_interval: Duration,
    /// For one request, from connecting to the reply's last byte.
    pub timeout: Duration,
    /// Further attempts after a failure that may pass.
    pub retries: u32,
}

/// Sends calls to one node, with batching, pacing and retries. All threads share one.
pub(crate) struct RpcClient {
    transport: Transport,
    pacer: Pacer,
    retries: u32,
    /// Shrinks when the server refuses a batch.
    batch_size: AtomicUsize,
    next_id: AtomicU64,
    observer: Arc<dyn Observer>,
}

impl RpcClient {
    pub(crate) fn new(endpoint: Endpoint, limits: &Limits, observer: Arc<dyn Observer>) -> Self {
        // A batch is a burst, so it holds no more than a second's calls.
        let per_second = limits.call_interval.as_secs_f64().recip().round() as usize;
        Self {
            transport: Transport::new(endpoint, limits.timeout, limits.concurrency.get()),
            pacer: Pacer::new(limits.call_interval),
            retries: limits.retries,
            batch_size: limits.batch_size.get().min(per_second).max(1).into(),
            next_id: 1.into(),
            observer,
        }
    }

    pub(crate) fn batch_size(&self) -> usize {
        self.batch_size.load(Relaxed)
    }

    pub(crate) fn note(&self, message: &str) {
        self.observer.note(message);
    }

    /// Text that may hold the node's words, made fit for a message.
    pub(crate) fn quote(&self, text: impl ToString) -> String {
        self.transport.endpoint.secrets.quote(&text.to_string())
    }

    /// JSON from the node, made fit for a file.
    pub(crate) fn scrub(&self, json: String) -> String {
        self.transport.endpoint.secrets.scrub(json)
    }

    /// Reads the result of `method`.
    pub(crate) fn parse<'a, T: Deserialize<'a>>(
        &self,
        method: &str,
        result: &'a RawValue,
    ) -> Result<T, Fault> {
        serde_json::from_str(result.get()).map_err(|error| {
            Fault::new(
                FaultKind::Permanent,
                format!("{method}: unexpected result: {}", self.quote(error)),
            )
        })
    }

    /// Repeats `work` from its start while it finds the node unsettled.
    pub(crate) fn settled<T>(&self, work: impl Fn() -> Result<T, Fault>) -> Result<T, Fault> {
        self.retry(Fault::is_unsettled, work)
    }

    /// A result other than `null`, as served.
    pub(crate) fn call(&self, method: &str, params: Value) -> Result<Box<RawValue>, Fault> {
        Ok(self.call_each(method, &[params])?.remove(0))
    }

    /// The same, where the caller says which faults are worth another attempt.
    pub(crate) fn call_while(
        &self,
        method: &str,
        params: &Value,
        may_pass: impl Fn(&Fault) -> bool,
    ) -> Result<Box<RawValue>, Fault> {
        self.retry(may_pass, || {
            let mut result = None;
            let (_, fault) = fill(vec![&mut result], self.exchange(method, &[params]));
            result.ok_or_else(|| {
                fault.unwrap_or_else(|| silence(FaultKind::Transient)).of_method(method)
            })
        })
    }

    /// The result for each of `params`, in their order, by as few requests as the server allows.
    pub(crate) fn call_each(
        &self,
        method: &str,
        params: &[Value],
    ) -> Result<Vec<Box<RawValue>>, Fault> {
        let mut results: Vec<Option<Box<RawValue>>> = vec![None; params.len()];
        let (mut size, mut carried) = (usize::MAX, None);
        while results.iter().any(Option::is_none) {
            let mut attempts = 0;
            self.retry(Fault::is_worth_repeating, || {
                attempts += 1;
                carried.take().map_or(Ok(()), Err)?;
                size = size.min(self.batch_size());
                let open = params.iter().zip(&mut results).filter(|(_, result)| result.is_none());
                let (params, slots): (Vec<_>, Vec<_>) = open.take(size).unzip();
                let (answered, fault) = fill(slots, self.exchange(method, &params));
                let Some(fault) = fault.map(|fault| fault.of_method(method)) else { return Ok(()) };
                let half = params.len().div_ceil(2);
                match fault.kind {
                    // Progress earns a new round of retries, in which this is the first failure.
                    _ if fault.is_worth_repeating() && answered => carried = Some(fault),
                    // Some servers time out on a large batch, or throttle it, every time.
                    _ if fault.is_worth_repeating() && attempts > 1 => {
                        size = half;
                        return Err(fault);
                    }
                    _ if fault.is_unsettled() && answered => {}
                    _ if fault.is_unsettled() => return Err(self.naming(params[0], fault)),
                    FaultKind::TooLarge if params.len() > 1 => {
                        self.note("the node refuses large batches; splitting them");
                        self.batch_size.fetch_min(half, Relaxed);
                    }
                    _ => return Err(fault),
                }
                Ok(())
            })?;
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// Adds what the call with these parameters was about, such as a transaction's hash.
    fn naming(&self, params: &Value, fault: Fault) -> Fault {
        match params[0].as_str() {
            Some(asked) => {
                Fault::new(fault.kind, format!("{fault}; asked for {}", self.quote(asked)))
            }
            None => fault,
        }
    }

    /// One request. A lone call is not wrapped as a batch, which some servers do not take.
    fn exchange(&self, method: &str, params: &[&Value]) -> Result<Vec<Option<Answer>>, Fault> {
        let first_id = self.next_id.fetch_add(params.len() as u64, Relaxed);
        let call =
            |(id, params)| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let request = match &(first_id..).zip(params).map(call).collect::<Vec<Value>>()[..] {
            [call] => call.to_string(),
            calls => Value::from(calls).to_string(),
        };
        self.pacer.admit(params.len());
        let secrets = &self.transport.endpoint.secrets;
        let response = self.transport.post(&request)?;
        reply::answers(&response, first_id, params.len(), secrets).map_err(|fault| {
            match fault.kind {
                // The same method has no trouble alone, for all we know.
                FaultKind::Refused | FaultKind::NoSuchMethod if params.len() > 1 => {
                    Fault { kind: FaultKind::TooLarge, ..fault }
                }
                _ => fault,
            }
        })
    }

    /// Repeats `work` after each fault that `may_pass`. Once it gives up, the fault is permanent.
    fn retry<T>(
        &self,
        may_pass: impl Fn(&Fault) -> bool,
        work: impl FnMut() -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let retry = work.retry(BACKOFF.with_max_times(self.retries as usize)).sleep(sleep);
        let retry =
            retry.when(|fault| may_pass(fault) && fault.retry_after() <= LONGEST_RETRY_AFTER);
        let retry = retry.notify(|fault, delay| match fault.kind {
            FaultKind::Throttled(_) => {
                self.note(&format!("{fault}; slowing down (see --requests-per-second)"));
                self.pacer.pause(delay.max(fault.retry_after()));
            }
            _ => self.note(&format!("{fault}; trying again")),
        });
        retry.call().map_err(|fault| {
            let why = match fault.retry_after() {
                _ if !may_pass(&fault) => return fault,
                wait if wait > LONGEST_RETRY_AFTER => {
                    format!("; it asks for a wait of {} s", wait.as_secs())
                }
                _ if self.retries == 0 => String::new(),
                _ => format!(" (tried {} times)", u64::from(self.retries) + 1),
            };
            Fault::new(FaultKind::Permanent, format!("{fault}{why}"))
        })
    }
}

/// Stores the results among `answers`. Returns whether there were any, and the fault to act on.
fn fill(
    slots: Vec<&mut Option<Box<RawValue>>>,
    answers: Result<Vec<Option<Answer>>, Fault>,
) -> (bool, Option<Fault>) {
    let answers = match answers {
        Ok(answers) => answers,
        Err(fault) => return (false, Some(fault)),
    };
    let if_silent = if slots.len() > 1 { FaultKind::TooLarge } else { FaultKind::Transient };
    let (mut answered, mut faults) = (false, Vec::new());
    for (slot, answer) in slots.into_iter().zip(answers) {
        match answer {
            Some(Ok(result)) => (*slot, answered) = (Some(result), true),
            Some(Err(fault)) => faults.push(fault),
            None => {}
        }
    }
    let fault = faults.into_iter().min_by_key(|fault| match fault.kind {
        FaultKind::Permanent | FaultKind::Pruned | FaultKind::Refused | FaultKind::NoSuchMethod => {
            0
        }
        FaultKind::Throttled(_) => 1,
        FaultKind::Transient
        | FaultKind::Stalled
        | FaultKind::Overwhelmed
        | FaultKind::TooLarge => 2,
        FaultKind::Unsettled | FaultKind::Null => 3,
    });
    (answered, fault.or_else(|| (!answered).then(|| silence(if_silent))))
}

fn silence(kind: FaultKind) -> Fault {
    Fault::new(kind, "the reply does not answer the call")
}
