//! A BIP158 filter's bits, its parameters, and what the fetches give away.

use filterlab_bip158::Params;
use filterlab_chain::bitcoin::Block;
use filterlab_lab::bip158::sweep::{self, Cost, ParameterSweep, SweepParameters};
use filterlab_lab::inside::golomb::{self, Entry};
use filterlab_lab::leak::client::FetchPolicy;
use filterlab_lab::leak::study::bip158::{self, GridSettings, Reuse, Row, UserGrid};
use filterlab_lab::leak::world::ChainOverrides;
use filterlab_view::report::{Axis, Chart, Mark, Series, Style};
use filterlab_view::words::{self, bytes, count, counted, number, percent};
use filterlab_view::{Present, defence_name};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, INTERVAL, block_field, chosen_block};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::sample::Sample;
use crate::view::{Panel, View};

const ENTRIES: u64 = 5;
const ONES_SHOWN: u64 = 12;

pub const VIEW: View = View {
    path: "/bip158",
    tab: "BIP158",
    question: "What if the server sends the filter instead?",
    lead: "With BIP158 the server hashes a block's scripts to numbers, sorts them, and writes down the \
        gaps. The wallet tests its own scripts in private, and fetches only the blocks that match.",
    uses_blocks: true,
    terms: &[
        ("Script", "What locks a coin. An address is a way to write one."),
        (
            "M",
            "Each of a block's N scripts is hashed to a value below N × M, so an absent script \
                matches 1 time in M. BIP158 has M = 784,931.",
        ),
        (
            "P",
            "The low bits of each gap, which are written in binary. The rest is written as that \
                many ones and a zero: a Golomb-Rice code. BIP158 has P = 19.",
        ),
        (
            "Named",
            "The share of a wallet's addresses that the server picks out from its fetches, aiming \
                to be right 9 times in 10.",
        ),
        (
            "Defences",
            "Decoys are extra fetches at random. A range fetches a block's neighbours too. With \
                several peers, each sees only some fetches.",
        ),
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[
        Panel {
            id: "golomb",
            title: "One block, from scripts to bits",
            introduction: "M sets the rate of false matches. P changes only the size, and is best \
                a little below log2 M.",
            wide: false,
            fields,
            answers: &[coding, cost],
        },
        Panel {
            id: "fetches",
            title: "What the fetches give away",
            introduction: "The server sees which blocks a wallet fetches. This attack needs a long run of blocks, \
                so a chain is generated to the shape of the input; `filterlab leak bip158 PATH` attacks one of yours.",
            wide: false,
            fields: |_| {
                vec![
                    Field::new(
                        "blocks",
                        "Watched for",
                        Kind::choice([(144, "1 day"), (432, "3 days"), (1_008, "7 days")]),
                        1_008,
                    ),
                    Field::new("trials", "Wallets a row", Kind::counts(&[1, 2, 5, 10, 20]), 5),
                ]
            },
            answers: &[fetches],
        },
        Panel {
            id: "users",
            title: "Which users give most away",
            introduction: "The same attack on wallets that differ in which coins they spend, and in how many they had \
                before the server began to watch. With 200 wallets of each kind it takes some 20 seconds.",
            wide: false,
            fields: |_| {
                let transactions = [(2, "2 to 3"), (5, "5 to 9"), (10, "10 to 19")];
                vec![
                    Field::new(
                        "transactions",
                        "Transactions a week",
                        Kind::choice(transactions),
                        10,
                    ),
                    Field::new("wallets", "Wallets of each kind", Kind::counts(&[5, 20, 200]), 200),
                    Field::new("compare", "Compare them", Kind::Switch, ""),
                ]
            },
            answers: &[users],
        },
    ],
};

fn fields(sample: &Sample) -> Vec<Field> {
    let blocks = sample.bitcoin.blocks.iter();
    let choices: Vec<_> = blocks.map(|block| (block.height, bytes(block.size as f64))).collect();
    vec![
        block_field(&choices, 0),
        Field::new("from", "Show from", Kind::Slider(1, 1_000_000), 1),
        Field::new("P", "Binary bits (P)", Kind::Slider(8, 30), Params::BASIC.p()),
        Field::new(
            "M",
            "Inverse rate (M)",
            Kind::WideSlider(100, 1_000_000_000),
            Params::BASIC.m(),
        ),
        Field::new("scripts", "Wallet scripts", Kind::WideSlider(1, 100_000), 1_000),
    ]
}

fn chosen<'a>(ask: &Ask<'a>) -> Result<(&'a Block, Params), Fault> {
    let blocks = ask.blocks().bitcoin;
    let at = chosen_block(blocks.iter().map(|block| block.height), ask.text("block"));
    let block = &blocks[at.ok_or("the input holds no Bitcoin blocks")?];
    let (p, m) = (ask.number("P"), ask.number("M"));
    if m >> p > golomb::LONGEST_UNARY {
        let limit = count(golomb::LONGEST_UNARY);
        return Err(Fault::beside(
            "P",
            format!("too low for this M: each script would take over {limit} bits"),
        ));
    }
    Ok((block, Params::new(p as u8, m)?))
}

fn coding(ask: &Ask) -> Result<Markup, Fault> {
    let (block, params) = chosen(ask)?;
    let coded = golomb::run(block, params, ask.number("from") as usize - 1, ENTRIES as usize)?;
    Ok(html! {
        (parts::slider_end("from", coded.elements.max(1)))
        (parts::figures([
            ("elements", "Scripts (N)", count(coded.elements)),
            ("filter_bytes", "The filter", bytes(coded.bytes as f64)),
            ("bits_per_element", "Bits a script", coded.bits_per_element.map_or("-".into(), number)),
        ]))
        @if coded.approximate { p.note { "Approximate: some spent scripts are unknown." } }
        ol.codes { @for entry in &coded.entries { (code(entry)) } }
    })
}

fn code(entry: &Entry) -> Markup {
    let ones = match entry.quotient {
        few @ ..=ONES_SHOWN => "1".repeat(few as usize),
        many => format!("({} ones)", count(many)),
    };
    html! {
        li value=(entry.rank + 1) {
            code.script { (entry.script) }
            dl {
                div { dt { "SipHash" } dd { (format!("{:016x}", entry.hash)) } }
                div { dt { "Sorted value" } dd data-figure="value" { (count(entry.value)) } }
                div { dt { "Gap" } dd { (count(entry.gap)) } }
                div {
                    dt { "Ones, a zero, P bits" }
                    dd data-figure="code" { b { (ones) "0" } (entry.remainder) }
                }
            }
        }
    }
}

fn cost(ask: &Ask) -> Result<Markup, Fault> {
    let ((block, params), scripts) = (chosen(ask)?, ask.number("scripts"));
    let sweep = |m: &[u64]| -> Result<ParameterSweep, Fault> {
        let settings =
            sweep::Settings { p: Vec::new(), m: m.into(), wallet_scripts: vec![scripts] };
        let sweep = SweepParameters::new(&settings, ask.lab.sample.origin, ask.lab.seed)?;
        Ok(filterlab_experiment::run(&ask.blocks().only(block), sweep)?)
    };
    let (over_p, over_m) = (sweep(&[params.m()])?, sweep(&[])?);
    let at_m = || over_p.costs.iter().filter(|cost| cost.m == params.m());
    let own = at_m().find(|cost| cost.p == params.p()).ok_or("no such setting")?;
    let size = |cost: &Cost| Some(Mark::at(cost.p.into(), cost.bits_per_element?));
    let by_p = Chart::Plot {
        x: Axis::linear("P", number).zoomed(),
        y: Axis::log("Bits a script", number),
        series: vec![
            Series::of("At your M", Style::Line, at_m(), size),
            Series::of("Your P", Style::Highlight, [own], size),
        ],
    };
    let total = |cost: &Cost| Some(Mark::at(cost.m as f64, cost.total_bytes));
    let by_m = Chart::Plot {
        x: Axis::log("M", |m| format!("{m:e}")),
        y: Axis::log("Download for this block", bytes),
        series: vec![
            Series::of("With a P that suits each M", Style::Line, &over_m.costs, total),
            Series::of("Your P and M", Style::Highlight, [own], total),
        ],
    };
    let command =
        format!("bip158 sweep -P {} -M {} --wallet-scripts {scripts} --table costs", own.p, own.m);
    Ok(html! {
        (parts::echo("scripts", &format!("{} for this block", bytes(own.total_bytes))))
        h3 { "For a wallet of " (counted(scripts, "script")) " with nothing in this block" }
        (parts::figures([
            ("predicted_fp", "False match: formula", percent(own.predicted_fp)),
            ("fp_measured", "False match: counted", parts::measured(own.fp_measured)),
            ("total_bytes", "Download: filter and false fetches, derived", bytes(own.total_bytes)),
        ]))
        div.pair { (parts::chart("Size against P", &by_p)?) (parts::chart("Download against M", &by_m)?) }
        (parts::command(&ask.on_block(&command, block.height)))
    })
}

fn fetches(ask: &Ask) -> Result<Markup, Fault> {
    let (blocks, trials) = (ask.number("blocks"), ask.number("trials"));
    let chain = ChainOverrides { blocks: Some(blocks), ..ChainOverrides::default() };
    // The other kinds fetch most of the chain under a defence, and attacking that takes twice the memory.
    let kinds = vec![Reuse::None, Reuse::Always];
    let settings = bip158::Settings { kinds, trials: Some(trials), ..Default::default() }
        .with_clients(FetchPolicy::KNOWN.into());
    let leak = bip158::run(&ask.blocks(), &settings, Some(chain), ask.lab.seed)?
        .fetches
        .ok_or("nothing was simulated")?;
    let command = format!(
        "leak bip158 --simulate --address-reuse none --address-reuse always --chain-blocks {blocks} --trials {trials}"
    );
    Ok(html! {
        @for rows in leak.rows.chunk_by(|a, b| a.reuse == b.reuse) { (defences(rows)) }
        p.note {
            "Simulated. Exposure grows with the time watched. The server knows the defence, and \
                peers do not collude. Naming none is this attacker's limit, not safety."
        }
        (parts::folded(leak.document(), &ask.invocation().on_blocks(&command)))
    })
}

fn users(ask: &Ask) -> Result<Markup, Fault> {
    if ask.text("compare").is_empty() {
        return Ok(html! {});
    }
    let (transactions, wallets) = (ask.number("transactions"), ask.number("wallets"));
    let settings = GridSettings { transactions_a_week: Some(transactions), trials: Some(wallets) };
    let grid = UserGrid::run(&ask.blocks(), settings, ChainOverrides::default(), ask.lab.seed)?;
    let command =
        format!("leak bip158 --sweep users --transactions {transactions} --trials {wallets}");
    Ok(parts::result(grid.document(), &ask.invocation().on_blocks(&command)))
}

fn defences(rows: &[Row]) -> Markup {
    let cost = |row: &Row| row.bytes_a_day.map(|mean| mean.mean);
    let most = rows.iter().filter_map(cost).fold(1.0, f64::max);
    let wallet = match rows[0].reuse {
        Reuse::None => "A wallet that reuses no address",
        Reuse::Some => "A wallet whose addresses are each in 3 to 5 blocks",
        Reuse::Heavy => "A wallet whose addresses are each in 6 to 20 blocks",
        Reuse::Always => "A wallet that keeps to one address",
        Reuse::Supplied => "Your wallet",
    };
    html! {
        table.scale {
            caption { (wallet) }
            thead { tr { th { "Defence" } th { "Named" } th { "Download a day" } } }
            tbody { @for row in rows {
                @let named = row.learnt.at_end.exposure;
                @let named = named.map(|named| (named.rate, words::rate_with_interval(&named)));
                (parts::exposure(&defence_name(row.defence), named, cost(row), most))
            } }
        }
    }
}
