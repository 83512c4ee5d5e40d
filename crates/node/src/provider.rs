//! Fetches blocks, then asks `eth_getLogs` about them and has the replies judged.
//!
//! What to ask depends on the answers so far, so here the node drives the check.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use filterlab_chain::{BlockRange, Observer, Unit};
use filterlab_check::ethereum::provider::{
    ExpectedBlock, JudgedReply, LogQuery, Report, Unanswered, Window,
};
use filterlab_check::ethereum::{Filter, Rules};
use filterlab_formats::ethereum::parse_logs;
use serde_json::json;

use crate::chain::Chain;
use crate::ethereum::Ethereum;
use crate::fault::{Fault, FaultKind};
use crate::rpc::{Limits, RpcClient};
use crate::watch::Watch;
use crate::{Endpoint, RecordError, Selection, Span, StateFile, workers};

const GET_LOGS: &str = "eth_getLogs";
/// How often the same blocks are begun again before the chain is called unsettled. The figure is
/// our own choice, so that a range at a restless tip ends in an error and not in a loop.
const REORGS: u32 = 4;
/// How often a request for a single block may stall. We keep it low, because each stall costs the
/// whole timeout, which is 60 s by default.
const STALLS: u32 = 3;
/// A range that stalls is cut into this many parts. We chose more than two for the same reason:
/// eight takes 10,000 blocks down to one in five steps.
const PARTS_AFTER_STALL: u64 = 8;

/// One run of `verify-provider`: which blocks to check, at which provider, and how fast.
pub struct ProviderCheck {
    pub endpoint: Endpoint,
    pub limits: Limits,
    pub span: Span,
    pub rules: Rules,
    /// The user's own filter, asked beside those that cover every log.
    pub filter: Option<Filter>,
    pub state: Option<StateFile>,
    pub observer: Arc<dyn Observer>,
}

/// The node under test, with what has been learnt of its limits.
struct Provider {
    node: Ethereum,
    /// The most blocks that are asked for at once. It shrinks when the node states a limit.
    widest: AtomicU64,
}

/// What came of some requests.
#[derive(Default)]
struct Replies {
    judged: Vec<JudgedReply>,
    unanswered: Vec<Unanswered>,
    /// A failure after which nothing more is asked.
    fatal: Option<Fault>,
}

impl ProviderCheck {
    /// Checks the blocks. A failure of the node is an error only if no block was checked before it,
    /// and is otherwise part of the report.
    pub fn run(&self) -> Result<Report, RecordError> {
        let client = RpcClient::new(self.endpoint.clone(), &self.limits, self.observer.clone());
        let node = Ethereum::connect(client, false, self.rules)?;
        let watch = self.state.as_ref().map(|file| Watch::begin(file, self.span, &node));
        let mut watch = watch.transpose()?;
        let all = Selection { span: self.span, every: std::num::NonZeroU64::MIN };
        let heights = match &watch {
            Some(watch) => watch.heights,
            None => Some(all.heights(&node, None)?.range()),
        };
        let mut report = Report::new(node.chain_id, heights);
        let provider = Arc::new(Provider { node, widest: u64::MAX.into() });
        let (mut left, mut stopped) = (heights, None);
        while let Some(heights) = left.take() {
            match self.check_window(&provider, heights, &mut report, watch.as_mut()) {
                Ok(tip) => {
                    left =
                        tip.checked_add(1).and_then(|next| BlockRange::new(next, heights.last()));
                }
                Err(error) if report.is_empty() => return Err(error),
                Err(error) => stopped = Some(error.to_string()),
            }
        }
        report.state = watch.map(|watch| watch.progress);
        Ok(report.finish(stopped, &*self.observer))
    }

    /// Checks the first of the heights that are `left`, and returns the last that it covered. What
    /// a reorg may explain is checked again.
    fn check_window(
        &self,
        provider: &Arc<Provider>,
        left: BlockRange,
        report: &mut Report,
        watch: Option<&mut Watch>,
    ) -> Result<u64, RecordError> {
        let (from, last) = (left.first(), left.last());
        let follows_another = Some(from) > report.first
            || watch.as_ref().is_some_and(|watch| watch.progress.last_passed.is_some());
        let mut earlier_links = Vec::new();
        for _ in 0..=REORGS {
            // Asked for anew, since a reorg may have replaced the last window's tip.
            let before = follows_another.then(|| provider.node.hash_at(from - 1)).transpose()?;
            let window = Window::after(before.and_then(|hash| hash.parse().ok()));
            let (window, cut) = self.fill(window, provider, from, last);
            let Some((tip, hash)) = window.tip() else { return cut.map_or(Ok(last), Err) };
            let (links, mut window) = (window.broken_links(), Arc::new(window));
            // A link that is broken twice running is the node's fault.
            if links.is_empty() || links == std::mem::replace(&mut earlier_links, links.clone()) {
                let Replies { judged, unanswered, fatal } = self.ask(provider, &mut window);
                let is_clean = unanswered.is_empty() && !judged.iter().any(JudgedReply::is_faulty);
                if is_clean
                    || Some(provider.node.hash_at(tip)?) == hash.map(|hash| hash.to_string())
                {
                    report.add(&window, judged, unanswered);
                    if let Some(watch) = watch.filter(|_| report.is_spotless()) {
                        watch.advance(&window)?;
                    }
                    return fatal.map(RecordError::from).or(cut).map_or(Ok(tip), Err);
                }
            }
            report.reorgs += 1;
            self.observer.note(&format!(
                "the chain was reorganised meanwhile; beginning again at block {from}"
            ));
        }
        Err(RecordError::Node(format!(
            "the blocks from {from} on keep changing; choose a range further from the tip"
        )))
    }

    /// As many blocks as fit a window, or those before a failure.
    fn fill(
        &self,
        mut window: Window,
        provider: &Arc<Provider>,
        from: u64,
        last: u64,
    ) -> (Window, Option<RecordError>) {
        let (provider, rules, count) =
            (provider.clone(), self.rules, (last - from).saturating_add(1));
        let fetch = move |at| {
            provider.node.block(from + at).map(|block| ExpectedBlock::of(from + at, &block, rules))
        };
        self.observer.begin("Proving receipts", count, Unit::Items);

        for block in workers::in_order(count, self.limits.concurrency.get(), fetch) {
            match block {
                Ok(block) => window.push(block),
                Err(error) => return (window, Some(error)),
            }
            self.observer.advance(1);
            if window.is_full() {
                break;
            }
        }
        (window, None)
    }

    /// Single blocks come first: they show which system logs there are, and the soonest that a
    /// provider answers nothing.
    fn ask(&self, provider: &Arc<Provider>, window: &mut Arc<Window>) -> Replies {
        let mut all = self.ask_each(provider, window, window.plan_blocks(|_| true));
        let mut asks = Vec::new();
        if all.judged.iter().any(JudgedReply::has_unknown_system_logs) {
            let adopted = Arc::make_mut(window).adopt_system_logs(&all.judged);
            all.judged.retain(|reply| !adopted.contains(&reply.first_block()));
            asks = window.plan_blocks(|number| adopted.contains(&number));
        }
        if all.fatal.is_none() {
            asks.extend(window.plan_range(self.filter.as_ref()));
            let rest = self.ask_each(provider, window, asks);
            all.judged.extend(rest.judged);
            all.unanswered.extend(rest.unanswered);
            all.fatal = rest.fatal;
        }
        all
    }

    fn ask_each(
        &self,
        provider: &Arc<Provider>,
        window: &Arc<Window>,
        asks: Vec<LogQuery>,
    ) -> Replies {
        let (provider, window) = (provider.clone(), window.clone());
        let (count, mut all) = (asks.len() as u64, Replies::default());
        self.observer.begin("Asking eth_getLogs", count, Unit::Items);
        let ask = move |at: u64| provider.ask(&window, asks[at as usize].clone());
        for replies in workers::in_order(count, self.limits.concurrency.get(), ask) {
            self.observer.advance(1);
            all.judged.extend(replies.judged);
            all.unanswered.extend(replies.unanswered);
            if replies.fatal.is_some() {
                return Replies { fatal: replies.fatal, ..all };
            }
        }
        all
    }
}

impl Provider {
    /// Splits the request for as long as the node refuses it.
    fn ask(&self, window: &Window, ask: LogQuery) -> Replies {
        let (mut replies, mut waiting) = (Replies::default(), vec![ask]);
        while let Some(ask) = waiting.pop() {
            if let Some(parts) = ask.split_after(self.widest.load(Relaxed)) {
                waiting.extend(parts.into_iter().rev());
                continue;
            }
            if !window.is_worth_asking(&ask) {
                continue;
            }
            let judge = || self.judge(window, &ask);
            // The node may have been on another branch for a moment.
            let fault = match judge()
                .and_then(|first| if first.has_other_hash { judge() } else { Ok(first) })
            {
                Ok(judged) => {
                    replies.judged.push(judged);
                    continue;
                }
                Err(fault) => fault,
            };
            match self.smaller(&ask, &fault) {
                Some(parts) => waiting.extend(parts.into_iter().rev()),
                None => {
                    replies.unanswered.push(Unanswered::new(&ask, fault.to_string()));
                    // Only a limit leaves hope for the other parts.
                    if fault.kind != FaultKind::TooLarge {
                        replies.fatal = Some(fault).filter(|fault| {
                            matches!(fault.kind, FaultKind::Permanent | FaultKind::Stalled)
                        });
                        break;
                    }
                }
            }
        }
        replies
    }

    /// Providers word their limits in many ways, so any refusal is met with a smaller request.
    fn smaller(&self, ask: &LogQuery, fault: &Fault) -> Option<[LogQuery; 2]> {
        let (says, half) = (|phrases: &[&str]| fault.says(phrases), ask.blocks().div_ceil(2));
        let narrow = |blocks| {
            ask.split_after(blocks).inspect(|_| _ = self.widest.fetch_min(blocks, Relaxed))
        };
        match fault.kind {
            FaultKind::Stalled => narrow(ask.blocks().div_ceil(PARTS_AFTER_STALL)),
            _ if is_too_wide(fault) => narrow(half),
            // Such words may also be about the rate, so these were tried again first.
            FaultKind::Permanent if says(&["timeout", "timed out", ": limit exceeded"]) => {
                narrow(half)
            }
            FaultKind::Permanent | FaultKind::Pruned | FaultKind::Unsettled => None,
            _ if says(&["addresses", "topics"]) => {
                ask.split_list().or_else(|| ask.split_after(half))
            }
            kind => {
                if kind == FaultKind::TooLarge
                    && ask.blocks() > 1
                    && says(&["range", " blocks"])
                    && !says(&["results", "size"])
                {
                    self.widest.fetch_min(half, Relaxed);
                }
                ask.split_after(half).or_else(|| ask.split_list())
            }
        }
    }

    /// Sends one request, again and again while that may help.
    fn judge(&self, window: &Window, ask: &LogQuery) -> Result<JudgedReply, Fault> {
        let (client, stalls) = (&self.node.client, Cell::new(0));
        let may_pass = |fault: &Fault| match fault.kind {
            _ if ask.blocks() > 1 && is_too_wide(fault) => false,
            FaultKind::Stalled => stalls.replace(stalls.get() + 1) + 1 < STALLS,
            // A node that lags will catch up, but a block that a reorg undid will not come back.
            FaultKind::Unsettled => ask.hash().is_none_or(|asked| {
                self.node.hash_at(ask.first).is_ok_and(|now| now == asked.to_string())
            }),
            _ => fault.is_worth_repeating(),
        };
        let reply = match client.call_while(GET_LOGS, &json!([ask.filter()]), may_pass) {
            // Go writes an empty list as `null`.
            Err(fault) if fault.kind == FaultKind::Null => {
                return Ok(window.judge(ask.clone(), &[]));
            }
            reply => reply?,
        };
        Ok(match parse_logs(reply.get().as_bytes()) {
            Ok(logs) => window.judge(ask.clone(), &logs),
            Err(_) => {
                // The parser cuts short what it quotes, and half a key would not be recognised.
                let cause = parse_logs(client.scrub(reply.get().into()).as_bytes()).err();
                let cause = cause.map_or("it cannot be read".into(), |cause| cause.to_string());
                JudgedReply::malformed(ask.clone(), client.quote(cause))
            }
        })
    }
}

/// Some nodes have no limit but the time that they take, and some send theirs under the code of a
/// rate limit or an internal error.
fn is_too_wide(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Stalled | FaultKind::Overwhelmed)
        || (fault.is_worth_repeating() && fault.says(&["range", " blocks"]))
}
