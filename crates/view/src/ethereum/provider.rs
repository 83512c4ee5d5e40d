//! How the check of a provider reads.

use filterlab_check::ethereum::provider::{
    Fault, FaultKind, Outcome, Progress, Report, RpcCall, Way,
};

use super::verify::findings;
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted};

impl Present for Report {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self));
        for text in [source(self), self.state.map(progress)].into_iter().flatten() {
            document.paragraph(text);
        }
        document.table(
            Table::of("requests", "", &self.requests)
                .column("way", "Asked by", |row| Cell::name(row.way).worded(name_of(row.way)))
                .column("answered", "Replies", |row| row.answered)
                .column("faulty", "Faulty replies", |row| row.faulty)
                .column("logs_expected", "Logs expected", |row| row.logs_expected)
                .column("logs_missing", "Logs missing", |row| row.logs_missing),
        );
        add_faults(&mut document, self);
        add_unanswered(&mut document, self);
        document.table(
            Table::of("missing_logs", "Logs that a reply lacks.", &self.missing_logs)
                .column("number", "Block", |row| Cell::Id(row.number))
                .column("hash", "", |row| row.hash.map(|hash| hash.to_string()))
                .column("log_index", "Log in block", |row| row.log.log_index.map(Cell::Id))
                .column("transaction_index", "Transaction", |row| {
                    row.log.transaction_index.map(Cell::Id)
                })
                .column("transaction_hash", "", |row| {
                    row.log.transaction_hash.map(|hash| hash.to_string())
                })
                .column("address", "Address", |row| format!("{:#x}", row.address))
                .column("request", "", |row| body(&self.faults[row.fault].request))
                .showing(10),
        );
        document.list(caveats(self));
        if self.outcome == Outcome::Passed && self.logs_proved > 0 {
            document.paragraph(
                "This run proves nothing about other blocks or later replies, nor that these blocks \
                 are on the canonical chain, the one that the network agreed on.",
            );
        }
        document
    }
}

fn name_of(way: Way) -> &'static str {
    match way {
        Way::SingleBlock => "single block",
        Way::BlockHash => "block hash",
        Way::Range => "range",
        Way::Address => "address",
        Way::Topic => "topic",
        Way::AddressAndTopic => "address and topic",
        Way::AddressList => "list of addresses",
        Way::TopicList => "list of topics",
        Way::Spelling => "a library's spelling",
        Way::Own => "your filter",
    }
}

fn body(request: &RpcCall) -> String {
    serde_json::to_string(request).unwrap_or_default()
}

fn command(request: &RpcCall) -> String {
    format!("curl -s \"$ETH_RPC_URL\" -H 'content-type: application/json' -d '{}'", body(request))
}

/// The first fault of each kind, with its request.
fn add_faults(document: &mut Document, report: &Report) {
    let mut faults: Vec<&Fault> = report.faults.iter().collect();
    faults.sort_by_key(|fault| fault.kind);
    for same in faults.chunk_by(|a, b| a.kind == b.kind) {
        let more = (same.len() > 1).then(|| {
            format!(" `--table faults` has {} more like it.", count(same.len() as u64 - 1))
        });
        document.paragraph(sentence(same[0]) + &more.unwrap_or_default());
        document
            .list(same[0].findings.iter().flat_map(findings::sentences))
            .verbatim(command(&same[0].request));
    }
    document.table(
        Table::of("faults", "", &report.faults)
            .column("kind", "Fault", |fault| Cell::name(fault.kind))
            .column("way", "Asked by", |fault| Cell::name(fault.way))
            .column("number", "Block", |fault| fault.number.map(Cell::Id))
            .column("log_index", "First log", |fault| fault.log_index.map(Cell::Id))
            .column("logs", "Logs", |fault| fault.logs)
            .column("request", "Request", |fault| body(&fault.request))
            .showing(0),
    );
}

fn sentence(fault: &Fault) -> String {
    let logs = counted(fault.logs, "log");
    let block = fault.number.map_or("no stated block".into(), |number| format!("block {number}"));
    let what = match fault.kind {
        FaultKind::BadHeader => {
            return format!(
                "The header of {block} fails a check. If this chain hashes its headers otherwise, give --chain or --skip-header-hash."
            );
        }
        FaultKind::BadReceipts => {
            return format!("The receipts of {block} fail a check, so its logs were not compared.");
        }
        FaultKind::BrokenParentLink => {
            return format!(
                "The node keeps serving a {block} that is not the child of the block before it."
            );
        }
        FaultKind::EmptyReply => format!("is empty, and should have {logs}"),
        FaultKind::CutShort => format!("ends {logs} early, without an error"),
        FaultKind::MissingLogs => format!("lacks {logs}"),
        FaultKind::AddressIndexHole => format!(
            "lacks {logs} that no unfiltered reply lacks, which points to a hole in the provider's address index"
        ),
        FaultKind::TopicIndexHole => {
            format!(
                "lacks {logs} that no unfiltered reply lacks, which points to a hole in the provider's topic index"
            )
        }
        FaultKind::MisreadFilter => format!(
            "lacks {logs} that no plainer request lost, so the provider misreads a filter that is written this way"
        ),
        FaultKind::MalformedReply => {
            return format!(
                "Asked by {}, the reply is not a list of well-formed logs: {}.",
                fault.way.map_or("", name_of),
                fault.error.as_deref().unwrap_or_default()
            );
        }
        FaultKind::RepeatedLogs => format!("repeats {logs}"),
        FaultKind::ExtraLogs => {
            format!("has {logs} that the receipts do not hold for this request")
        }
        FaultKind::RemovedLogs => format!("marks {logs} of the chain as removed"),
        FaultKind::RenumberedLogs => format!("gives {logs} a wrong log index"),
        FaultKind::MisattributedLogs => format!("gives {logs} a wrong transaction or block hash"),
    };
    let first = fault.log_index.map_or("a log".into(), |index| format!("log {index}"));
    format!(
        "Asked by {}, the reply {what}. The first is {first} of {block}.",
        fault.way.map_or("", name_of)
    )
}

fn add_unanswered(document: &mut Document, report: &Report) {
    if let Some(first) = report.unanswered.first() {
        let requests = counted(report.unanswered.len() as u64, "request");
        document.paragraph(format!(
            "The provider did not answer {requests}. The first was by {}: {}",
            name_of(first.way),
            first.error
        ));
        document.verbatim(command(&first.request));
    }
    document.table(
        Table::of("unanswered", "", &report.unanswered)
            .column("way", "Asked by", |row| Cell::name(row.way))
            .column("error", "Error", |row| &*row.error)
            .column("request", "Request", |row| body(&row.request))
            .showing(0),
    );
}

fn caveats(report: &Report) -> Vec<String> {
    let unproved = report.unproved.iter().map(|(why, &blocks)| {
        format!("In {}, this went unchecked: the {why}.", counted(blocks, "block"))
    });
    let others = [
        (report.header_hash_unchecked > 0).then(|| {
            format!(
                "The header hash of {} was not checked.",
                counted(report.header_hash_unchecked, "block")
            )
        }),
        report.system_logs.then(|| {
            "This chain's state-sync or system logs are in no root, so they were only compared with the provider's own receipts and other replies.".into()
        }),
        (report.unordered_replies > 0).then(|| {
            format!(
                "The logs of {} were not in the order of the chain. That is no fault, but sort them before you rely on the last.",
                counted(report.unordered_replies, "request")
            )
        }),
        report.state.and_then(|state| state.rewound_to).map(|first| {
            format!("A reorg has replaced blocks that had passed, so the check went back to block {first}.")
        }),
        (report.own_logs == Some(0))
            .then(|| "No log of these blocks matches your filter, so it tested little.".into()),
        (report.reorgs > 0).then(|| {
            format!(
                "Blocks were checked again after {}, which is no fault.",
                counted(report.reorgs, "reorg")
            )
        }),
    ];
    unproved.chain(others.into_iter().flatten()).collect()
}

fn progress(state: Progress) -> String {
    match state.last_passed {
        Some(last) => format!(
            "So far, blocks {} to {last} have passed. The next run goes on from block {}.",
            state.first,
            last.saturating_add(1)
        ),
        None => format!("No block has passed yet. The next run begins at block {}.", state.first),
    }
}

fn answer(report: &Report) -> String {
    let Some(heights) = report.heights() else {
        return format!("Chain {} has no new block to check.", report.chain_id);
    };
    let blocks = match (heights.first(), heights.last()) {
        (first, last) if first == last => format!("block {first}"),
        (first, last) => format!("blocks {first} to {last}"),
    };
    let faults = counted(report.faults.len() as u64, "fault");
    match report.outcome {
        Outcome::Failed if report.missing_logs.is_empty() => {
            format!("Failed: the provider's replies for {blocks} have {faults}.")
        }
        Outcome::Failed => format!(
            "Failed: the provider's replies for {blocks} have {faults}, with {} missing from at \
             least one reply.",
            counted(report.missing_logs.len() as u64, "log"),
        ),
        Outcome::Incomplete => format!(
            "Not proved: no fault was found in {blocks}, but not everything could be checked."
        ),
        Outcome::Passed if report.logs_proved == 0 => {
            format!("Passed, but there was no log to ask for in {blocks}.")
        }
        Outcome::Passed => format!(
            "Passed: the provider's eth_getLogs returned every log of {blocks}, however it was asked."
        ),
    }
}

/// What the replies were compared with. `None` if there was no block to check.
fn source(report: &Report) -> Option<String> {
    let heights = report.heights()?;
    Some(format!(
        "From the provider: {} of chain {}. Its replies were compared with its receipts, which list \
         each transaction's logs. In {}, with {}, the header's hash of the receipts proves that \
         those are complete.",
        counted((heights.last() - heights.first()).saturating_add(1), "block"),
        report.chain_id,
        counted(report.blocks_proved, "block"),
        counted(report.logs_proved, "log"),
    ))
}
