//! What a Bitcoin wallet downloads with each filter, and then what its fetches give away.

use filterlab_lab::successors::bitcoin::{self, Filter, Successors};
use filterlab_view::Present;
use filterlab_view::successors::bitcoin::{is_of_one_type, name, origin};
use filterlab_view::words::{bytes, counted, rate_with_interval};
use maud::{Markup, html};

use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::view::Panel;

pub const PANEL: Panel = Panel {
    id: "filters",
    title: "Syncing a Bitcoin wallet",
    introduction: "What a wallet downloads on a day without a transaction of its own, with each filter.",
    wide: false,
    fields: |_| {
        vec![
            Field::new(
                "scripts",
                "The wallet's scripts",
                Kind::counts(&[20, 100, 1_000, 10_000]),
                1_000,
            ),
            Field::new("attack", "Simulate the server", Kind::Switch, "")
                .hint("Shows how much of a wallet its fetches give away. It takes some seconds."),
            Field::new("trials", "Wallets", Kind::counts(&[10, 50]), 10)
                .shown_if("attack", &["yes"]),
        ]
    },
    answers: &[downloads, exposure],
};

/// With the command that prints the same.
fn run(ask: &Ask, trials: u64) -> Result<(Successors, String), Fault> {
    let scripts = ask.number("scripts");
    let settings = bitcoin::Settings {
        wallet_scripts: vec![scripts],
        trials: Some(trials),
        ..Default::default()
    };
    let command = format!("successors bitcoin --wallet-scripts {scripts} --trials {trials}");
    let result = bitcoin::run(&ask.blocks(), settings, ask.lab.seed)?;
    Ok((result, ask.invocation().on_blocks(&command)))
}

fn downloads(ask: &Ask) -> Result<Markup, Fault> {
    let (result, command) = run(ask, 0)?;
    let general = result.costs.iter().filter(|cost| !is_of_one_type(cost.filter));
    let best = general.min_by(|a, b| a.bytes_a_day.total_cmp(&b.bytes_a_day));
    let basic = result.costs.iter().find(|cost| cost.filter == Filter::Basic);
    let (basic, best) = basic.zip(best).ok_or("no filter was built")?;
    let rows: Vec<_> =
        result.costs.iter().map(|cost| (name(cost.filter), cost.bytes_a_day)).collect();
    Ok(html! {
        p.finding {
            "A wallet of " (counted(basic.wallet_scripts, "script")) " downloads "
            b { (bytes(basic.bytes_a_day)) } " a day with BIP158's basic filter. "
            @if best.filter == Filter::Basic { "No other that holds every type of script does better." }
            @else {
                "The best that holds every type of script (" (name(best.filter)) ") takes "
                b { (bytes(best.bytes_a_day)) } "."
            }
        }
        (parts::downloads("Download a day, projected from these blocks", &rows))
        p.note { "A filter of one type of script serves only a wallet of that type." }
        (parts::origin(&origin(&result)))
        (parts::folded(result.document(), &command))
    })
}

fn exposure(ask: &Ask) -> Result<Markup, Fault> {
    if ask.text("attack").is_empty() {
        return Ok(html! {});
    }
    let (result, command) = run(ask, ask.number("trials"))?;
    let most = result.costs.iter().map(|cost| cost.bytes_a_day).fold(1.0, f64::max);
    Ok(html! {
        table.scale {
            caption { "The share of a wallet's used scripts that the server names, simulated" }
            thead { tr { th { "Filter" } th { "Named" } th { "Download a day" } } }
            tbody { @for cost in &result.costs {
                @let named = cost.exposure.and_then(|after| after.exposure);
                @let named = named.map(|named| (named.rate, rate_with_interval(&named)));
                (parts::exposure(name(cost.filter), named, Some(cost.bytes_a_day), most))
            } }
        }
        (parts::folded(result.document(), &command))
    })
}
