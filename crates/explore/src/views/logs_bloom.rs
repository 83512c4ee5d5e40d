//! One real block's logsBloom, log by log.

use filterlab_chain::ethereum::{Block, Log, hex};
use filterlab_lab::inside::logs_bloom::{Dropped, Filling, Tested};
use filterlab_logs_bloom::Bloom;
use filterlab_typed::items;
use filterlab_view::words::{count, counted, percent, quoted};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, FILL, INTERVAL, block_field, chosen_block, saturation};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts::{self, Tone};
use crate::sample::Sample;
use crate::view::{Panel, View};

const COLUMNS: u16 = 64;
const MOST_LOGS: u64 = 1_000_000;
const SETTERS_SHOWN: usize = 8;
const TETHER: &str = "0xdac17f958d2ee523a2206206994597c13d831ec7";
const TRANSFER: &str = "Transfer(address,address,uint256)";

pub const VIEW: View = View {
    path: "/logs-bloom",
    tab: "logsBloom",
    question: "How much can 2,048 bits say about an Ethereum block?",
    lead: "Every Ethereum header has a Bloom filter of its block's logs. Each address and topic sets \
        three bits, and the filter never grows, so the busier the block, the less it rules out.",
    uses_blocks: true,
    terms: &[
        ("Log", "A record that a contract emits: its own address, and up to four topics."),
        ("Topic", "32 bytes to search by. The first is usually the hash of the event's signature."),
        ("Distinct items", "Addresses and topics, each counted once. A repeat sets no new bit."),
        FILL,
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[
        Panel {
            id: "block",
            title: "A real block's bloom",
            introduction: "Scrub through the logs and watch it fill. Click a bit to see what set it.",
            wide: false,
            fields,
            answers: &[answer],
        },
        saturation::PANEL,
    ],
};

fn fields(sample: &Sample) -> Vec<Field> {
    let blocks = &sample.ethereum.blocks;
    let logs = |block: &Block| block.logs().count() as u64;
    let remark = |block: &Block| {
        if block.has_logs() { counted(logs(block), "log") } else { "header only".into() }
    };
    let choices: Vec<_> = blocks.iter().map(|block| (block.number(), remark(block))).collect();
    let mut by_size: Vec<_> = (0..blocks.len()).collect();
    by_size.sort_by_key(|&at| logs(&blocks[at]));
    vec![
        block_field(&choices, by_size.get(blocks.len() / 2).copied().unwrap_or(0)),
        Field::new("logs", "Logs so far", Kind::Slider(0, MOST_LOGS), "")
            .hint("Blank for all of them."),
        Field::new("test", "Test an address, event or topic", Kind::Line, TETHER)
            .hint("A topic in hex looks like a private key, so it must be a padded address or be in these blocks' logs.")
            .public_if(is_logged_topic),
        Field::new("bit", "Inspect bit", Kind::Slider(0, Bloom::BITS as u64 - 1), 1_443),
        Field::new("drop", "Drop log", Kind::Slider(1, MOST_LOGS), 1),
    ]
}

fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let blocks = ask.blocks().ethereum;
    let at = chosen_block(blocks.iter().map(Block::number), ask.text("block"));
    let block = &blocks[at.ok_or("the input holds no Ethereum blocks")?];
    block
        .bloom()
        .ok_or(Fault::beside("block", "the input has neither its logsBloom nor its logs"))?;
    let filling = Filling::of(block, ask.number("logs") as usize);
    let (bloom, logs, bit) = (filling.bloom, filling.logs(), ask.number("bit") as u16);
    let sought = ask.parsed("test", |text| readings(text, block))?.unwrap_or_default();
    let tested: Vec<_> = sought.iter().map(|reading| filling.test(&reading.item)).collect();
    let number = ask.number("drop");
    let dropped = filling.without(number as usize);
    let query = |Reading { flag, .. }: &Reading| {
        format!("logs-bloom query {flag} {}", quoted(ask.text("test")))
    };
    let commands = ["saturation".into()].into_iter().chain(sought.iter().map(query));
    let commands: Vec<_> = commands.map(|command| ask.on_block(&command, block.number())).collect();
    let verdicts: Vec<_> =
        sought.iter().zip(&tested).map(|(reading, tested)| test(reading.role, tested)).collect();
    let gists: Vec<_> =
        verdicts.iter().map(|(_, word, reason)| format!("{word} {reason}")).collect();
    let known = |value: Option<u64>| value.map_or("unknown".into(), count);
    let all = filling.log_count as u64;
    let of_all = if logs < all { format!(" (of {})", count(all)) } else { String::new() };
    Ok(html! {
        @if !block.has_logs() {
            p.note { "The input has only this block's header, so there are no logs to scrub through or drop." }
        }
        (parts::slider_end("logs", all))
        (parts::slider_end("drop", logs.max(1)))
        (parts::echo("test", &gists.join(" ")))
        (parts::echo("logs", &format!("{} of the bits are set.", percent(bloom.fill()))))
        (parts::figures([
            ("logs", "Logs", known(block.has_logs().then_some(logs)) + &of_all),
            ("distinct_items", "Distinct items", known(filling.distinct_items())),
            ("bits_set", "Bits set", format!("{} ({})", count(bloom.bits_set().into()), percent(bloom.fill()))),
            ("fp_from_fill", "False positives: fill cubed", percent(bloom.false_positive_rate())),
        ]))
        (grid(&bloom, bit, &tested, dropped.as_ref()))
        (parts::legend(&[("set", "set"), ("ring", "tested"), ("probed", "inspected"), ("lost", "only the dropped log sets it")]))
        @if filling.matches_header == Some(false) {
            (parts::verdict(Tone::Wrong, "These logs do not make the header's bloom.", html! {
                "This is the bloom of the logs. " code { "filterlab verify" } " may tell why they differ."
            }))
        }
        div.cards {
            section {
                h3 { @if logs < all { "Is it in the logs so far?" } @else { "Is it in the block?" } }
                @if sought.is_empty() { p { "Nothing is being tested. Type something, or try one of these." } }
                @else { p { "Tested: " code.tested { (ask.text("test")) } } }
                @for (tone, word, reason) in &verdicts { (parts::verdict(*tone, word, html! { (reason) })) }
                p.actions {
                    (parts::setter("tether", "test", TETHER, "Tether"))
                    (parts::setter("transfer", "test", TRANSFER, "Transfer"))
                    (parts::setter("made-up", "test", "MadeUp(uint256)", "A made-up event"))
                }
            }
            @if block.has_logs() { section { (dropping(&filling, number, dropped.as_ref())) } }
            @if block.has_logs() { section.whole { (setters(&filling, bit)) } }
        }
        @if logs < all { p.note { "The commands show the whole block." } }
        (parts::command(&commands.join("\n")))
    })
}

fn is_logged_topic(sample: &Sample, text: &str) -> bool {
    let logs = sample.ethereum.blocks.iter().flat_map(Block::logs);
    items::topic(text).is_ok_and(|topic| logs.flat_map(Log::items).any(|item| item == topic))
}

/// One way in which a log can hold what was typed.
struct Reading {
    flag: &'static str,
    role: &'static str,
    item: Vec<u8>,
}

/// An address has two: a wallet's never emits a log, but is a topic of its token transfers.
fn readings(text: &str, block: &Block) -> Result<Vec<Reading>, String> {
    let reading = |flag, role, item: &[u8]| Reading { flag, role, item: item.into() };
    if text.contains(['(', '{']) {
        return Ok(vec![reading("--event", "as a topic", &items::event(text)?)]);
    }
    let topic = items::topic(text).map_err(|_| {
        format!("give an address or a topic in hex, or an event such as {TRANSFER}")
    })?;
    let contract = items::address(text).map(|own| reading("--address", "as its contract", &own));
    let is_event = block.logs().any(|log| log.items().nth(1) == Some(&topic));
    let flag = if is_event { "--event" } else { "--indexed" };
    Ok(contract.into_iter().chain([reading(flag, "as a topic", &topic)]).collect())
}

fn grid(bloom: &Bloom, inspected: u16, tested: &[Tested], dropped: Option<&Dropped>) -> Markup {
    let corner = |bit: u16| (bit % COLUMNS * 10, bit / COLUMNS * 10);
    let path = |bits: &Bloom, shape: &str| -> String {
        bits.positions().map(corner).map(|(x, y)| format!("M{x} {y}{shape}")).collect()
    };
    let (x, y) = corner(inspected);
    html! {
        svg.grid viewBox="0 0 640 320" data-pick="bit" data-columns=(COLUMNS) role="img"
            aria-label={ (bloom.bits_set()) " of 2,048 bits are set" } {
            path.set d=(path(bloom, "m1 1h8v8h-8z")) {}
            @if let Some(dropped) = dropped {
                path.lost d=(path(&dropped.lost, "m-2-2l14 14m0-14l-14 14")) {}
            }
            @for (x, y) in tested.iter().flat_map(|tested| tested.positions).map(corner) {
                circle cx=(x + 5) cy=(y + 5) r="9" {}
            }
            rect x=(i32::from(x) - 2) y=(i32::from(y) - 2) width="14" height="14" {}
        }
    }
}

fn test(role: &str, tested: &Tested) -> (Tone, &'static str, String) {
    let (tone, word, reason) = match (tested.maybe, tested.present) {
        (false, _) => {
            (Tone::Sure, "No.", format!("are not all set, so no log here holds it {role}."))
        }
        (_, Some(true)) => {
            (Tone::Maybe, "Maybe.", format!("are set, and a log here does hold it {role}."))
        }
        (_, Some(false)) => (
            Tone::Wrong,
            "Maybe: a false positive.",
            format!("are set, but no log here holds it {role}."),
        ),
        (_, None) => (
            Tone::Maybe,
            "Maybe.",
            format!("are set. Only the logs could tell whether one holds it {role}."),
        ),
    };
    let [a, b, c] = tested.positions;
    (tone, word, format!("Bits {a}, {b} and {c} {reason}"))
}

fn dropping(filling: &Filling, number: u64, dropped: Option<&Dropped>) -> Markup {
    let heading = html! { h3 { "Would it notice if log " (count(number)) " were dropped?" } };
    let Some(dropped) = dropped else {
        let (number, logs) = (count(number), counted(filling.logs(), "log"));
        let absent = format!("There is no log {number} to drop: this bloom is of {logs}.");
        return html! { (heading) p { (absent) } (parts::echo("drop", &absent)) };
    };
    let own = counted(dropped.bits.bits_set().into(), "bit");
    let (tone, word, reason) = match dropped.lost.bits_set() {
        0 => (
            Tone::Wrong,
            "Unnoticed.",
            format!("Other logs set all of its {own}, so the bloom would not change."),
        ),
        lost => (Tone::Sure, "Noticed.", format!("It alone sets {lost} of its {own}.")),
    };
    html! {
        (heading)
        (parts::verdict(tone, word, html! { (reason) }))
        (parts::echo("drop", &format!("{word} {reason}")))
        p.note {
            "It is from " code { (hex(dropped.log.address)) } ". Of " (counted(filling.logs(), "log")) ", "
            b data-figure="logs_hidden_by_bloom" { (count(filling.hidden_logs())) } " could each go unnoticed."
        }
    }
}

fn setters(filling: &Filling, bit: u16) -> Markup {
    let setters = filling.setters(bit);
    let heading = match setters.len() as u64 {
        0 => format!("Bit {bit} is clear"),
        items => format!("Bit {bit} was set by {}", counted(items, "item")),
    };
    html! {
        h3 { (heading) }
        (parts::echo("bit", &format!("{heading}.")))
        ul.items { @for setter in setters.iter().take(SETTERS_SHOWN) { li {
            code { (hex(setter.item)) }
            span.note {
                @if setter.item.len() == 20 { "A contract" } @else { "A topic" }
                " in " (counted(setter.logs, "log")) ", from log " (count(setter.first_log as u64))
            }
        } } }
        @if setters.len() > SETTERS_SHOWN { p.note { "These are the first " (SETTERS_SHOWN) "." } }
    }
}
