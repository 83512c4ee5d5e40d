//! Every way to find your own transactions, by what it tells the server and what it costs.

use filterlab_lab::compare::{self, ExposureRow, Settings};
use filterlab_typed::numbers;
use filterlab_view::html::document;
use filterlab_view::report::{Invocation, exposure_section};
use filterlab_view::words::{percent, span};
use filterlab_view::{Present, client_name, named_in_the_week, saturation_of};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, INTERVAL};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::view::{Panel, View};

pub const VIEW: View = View {
    path: "/",
    tab: "Side by side",
    question: "What does a light client give away?",
    lead: "A light client asks a server only for what concerns it, and uses a filter to find out what \
        that is. The less it downloads, the more its requests tend to say about who it is.",
    uses_blocks: true,
    terms: &[
        (
            "Named",
            "The share of a user's addresses or contracts that the server picks out, aiming to be \
                right 9 times in 10. Naming none is this attacker's limit, not safety.",
        ),
        (
            "logsBloom",
            "2,048 bits in each Ethereum header that hint at which contracts logged something.",
        ),
        ("eth_getLogs", "Asking an Ethereum server outright for a contract's logs."),
        ("BIP37", "A Bitcoin wallet sends the server a Bloom filter of its own addresses."),
        (
            "BIP158",
            "The server sends a filter of each Bitcoin block, and the wallet fetches those that match.",
        ),
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[Panel {
        id: "exposure",
        title: "Saturation, cost and privacy",
        introduction: "First what is counted on the blocks. Then attacks on simulated users, which take some seconds. \
            In the chart, lower and further left is better.",
        wide: true,
        fields: |_| {
            vec![
                Field::new(
                    "trials",
                    "Users a row",
                    Kind::choice([("", "Enough"), ("2", "2"), ("10", "10"), ("100", "100")]),
                    "",
                ),
                Field::new(
                    "universe",
                    "Addresses or contracts that the server knows",
                    Kind::choice([
                        ("1000000", "1 million"),
                        ("", "33 million addresses, 10 million contracts"),
                        ("1400000000", "1.4 billion (slow)"),
                    ]),
                    "",
                ),
            ]
        },
        answers: &[counted, simulated],
    }],
};

/// No wallet's filter is shown here, so the least is done for them.
fn counted(ask: &Ask) -> Result<Markup, Fault> {
    let settings = Settings { trials: Some(1), exposure: false, ..Settings::default() };
    let comparison = compare::run(&ask.blocks(), &settings.with_universe(Some(0)), ask.lab.seed)?;
    Ok(html! { div.document { (document(&saturation_of(&comparison, false))) } })
}

fn simulated(ask: &Ask) -> Result<Markup, Fault> {
    let (trials, universe) =
        (ask.parsed("trials", numbers::count)?, ask.parsed("universe", numbers::count)?);
    let settings = Settings { trials, ..Settings::default() }.with_universe(universe);
    let comparison = &compare::run(&ask.blocks(), &settings, ask.lab.seed)?;
    let invocation = Invocation { trials, universe, ..ask.invocation() };
    let figure = exposure_section(comparison, &invocation).figures.remove(0);
    let whole = comparison.document().without_details();
    Ok(html! {
        div.document { (document(&saturation_of(comparison, true))) }
        div.pair {
            div {
                @if let Some(chart) = &figure.chart { (parts::chart(figure.title, chart)?) }
            }
            div { @for rows in comparison.exposure.chunk_by(|a, b| a.chain == b.chain) { (chain(rows)) } }
        }
        p.finding { (figure.sentence) }
        p.note { (figure.origin) }
        (parts::folded(whole, &invocation.on_wallets("compare")))
    })
}

/// The chains differ in what a user has, so each has its own table.
fn chain(rows: &[ExposureRow]) -> Markup {
    let most = rows.iter().filter_map(|row| row.bytes_a_day).fold(1.0, f64::max);
    let named = |row: &ExposureRow, share| {
        if row.client.has_filter() { named_in_the_week(row) } else { percent(share) }
    };
    html! {
        table.scale {
            thead { tr {
                th.chain { (rows[0].chain.name()) }
                th { "Named in " (span(rows[0].days)) ", simulated" }
                th { "Download a day" }
            } }
            tbody { @for row in rows {
                (parts::exposure(&client_name(row), row.exposure.map(|share| (share, named(row, share))), row.bytes_a_day, most))
            } }
        }
    }
}
