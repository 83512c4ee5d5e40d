//! The sentences and table of logsBloom under other conditions.

use filterlab_lab::successors::what_if::{Answer, Row, WhatIf};

use super::blocks;
use crate::calculator::exact_rate;
use crate::document::{Cell, Document, Present, Table};
use crate::words::{bytes, count, counted, number, percent};

impl Present for WhatIf {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(origin(self));
        document.table(table("traffic", self)).list(notes(self));
        document
    }
}

fn rows<'a>(result: &'a WhatIf, answer: &'a Answer) -> impl DoubleEndedIterator<Item = &'a Row> {
    result.rows.iter().filter(|row| row.eip_7708 == answer.eip_7708)
}

/// Completes a sentence about today's bloom: its rate now, and when that reaches one half.
fn outlook(result: &WhatIf, answer: &Answer) -> Option<String> {
    let (first, last) = (rows(result, answer).next()?, rows(result, answer).next_back()?);
    let half = match answer.half_wrong_at {
        Some(1.0) => String::new(),
        Some(traffic) => format!(
            ", and {} half the time at about {} times their traffic",
            if answer.projected { "is projected to do so" } else { "would do so" },
            number(traffic),
        ),
        None if last.traffic == 1 => ", and they cannot show what more traffic would do".into(),
        None => {
            format!(", and still less than half the time at {} times their traffic", last.traffic)
        }
    };
    let blocks = match result.merged_blocks < result.coverage.block_count {
        true => format!("{} of these blocks", count(result.merged_blocks)),
        false => "these blocks".into(),
    };
    Some(format!(
        "wrongly answers \"maybe\" {} of the time in {blocks}{half}. To err only {} of the time \
         at their present traffic, a bloom needs {} and {}",
        percent(first.fp_today.mean),
        exact_rate(result.target_fp),
        bytes(first.bytes_for_target as f64),
        counted(first.hashes_for_target, "hash"),
    ))
}

pub(crate) fn answer(result: &WhatIf) -> String {
    let today = result.answers.iter().find(|answer| !answer.eip_7708);
    today.and_then(|answer| outlook(result, answer)).map_or_else(String::new, |outlook| {
        format!("Today's logsBloom {outlook}, where today's has 256 B and 3.")
    })
}

pub(crate) fn origin(result: &WhatIf) -> String {
    let merging = match result.answers.first().and_then(|answer| answer.growth_exponent) {
        Some(_) => format!(
            "A busier block is made by merging consecutive ones, so every figure is of the {} that \
             make whole groups.",
            counted(result.merged_blocks, "block"),
        ),
        None => "A busier block is made by merging consecutive ones, and too few of these are \
            consecutive and hold logs."
            .into(),
    };
    format!("{} {merging}", blocks(result.origin, &result.coverage))
}

pub(crate) fn notes(result: &WhatIf) -> Vec<String> {
    let growth = result.answers.first().and_then(|answer| answer.growth_exponent);
    let projection = growth.filter(|_| result.rows.iter().any(|row| row.projected)).map(|power| {
        format!(
            "The rows marked * are projected. In the merged blocks, distinct items grow as the \
             traffic to the power {power:.2}."
        )
    });
    let method = "The rates follow from the bits set in each rebuilt bloom, and the sizes from the \
        Bloom formula. Brackets give the range in which the mean rate probably lies (95% confidence).";
    [Some(eip_7708(result)), projection, Some(method.into())].into_iter().flatten().collect()
}

fn eip_7708(result: &WhatIf) -> String {
    let transfers = &result.transfers;
    let with_logs = result.answers.iter().find(|answer| answer.eip_7708);
    let outlook = with_logs.and_then(|answer| outlook(result, answer));
    let sentences = [
        Some("EIP-7708 would add a log for each transfer of ETH.".into()),
        outlook.map(|outlook| format!("With those logs, today's bloom {outlook}.")),
        (transfers.counted_blocks > 0).then(|| {
            format!(
                "The input has the full transactions of {}, with {}. Transfers that contracts make \
                 are missing from that count.",
                counted(transfers.counted_blocks, "block"),
                counted(transfers.counted, "transfer"),
            )
        }),
        (transfers.assumed_blocks > 0).then(|| {
            format!(
                "The input lacks the transactions of {}, so each is assumed to have {} between new \
                 addresses.",
                counted(transfers.assumed_blocks, "block"),
                counted(transfers.assumed_a_block, "transfer"),
            )
        }),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}

pub(crate) fn table(name: &'static str, result: &WhatIf) -> Table {
    let traffic = |row: &Row| {
        let mark = if row.projected { "*" } else { "" };
        Cell::from(row.traffic).worded(format!("{mark}{}x", row.traffic))
    };
    let other = format!(
        "Rate with {} bits, {}",
        count(result.other_bloom.bits),
        counted(result.other_bloom.hashes, "hash")
    );
    let target = format!("Size to err {}", exact_rate(result.target_fp));
    Table::of(name, "", &result.rows)
        .column("eip_7708", "With EIP-7708", |row| row.eip_7708)
        .column("traffic", "Traffic", traffic)
        .column("projected", "", |row| row.projected)
        .mean("distinct_items", "Distinct items", number, |row| Some(row.distinct_items))
        .brief()
        .mean("fp_today", "Rate of today's bloom", percent, |row| Some(row.fp_today))
        .mean("fp_other", &other, percent, |row| Some(row.fp_other))
        .brief()
        .column("bytes_for_target", &target, |row| Cell::Bytes(row.bytes_for_target as f64))
        .column("hashes_for_target", "Its hashes", |row| row.hashes_for_target)
        .column("bytes_with_three_hashes", "Its size with 3 hashes", |row| {
            Cell::Bytes(row.bytes_with_three_hashes as f64)
        })
        .into()
}
