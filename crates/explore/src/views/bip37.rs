//! A BIP37 filter from the server's side.

use filterlab_bip37::attacker::Candidate;
use filterlab_bip37::{Filter, Profile};
use filterlab_experiment::Mean;
use filterlab_formats::bitcoin::payload;
use filterlab_formats::secrets::refuse_secret_name;
use filterlab_lab::leak::attacker::{LIKELY, Universe};
use filterlab_lab::leak::audit::bip37 as audit;
use filterlab_lab::leak::score::{Attack, AttackScore};
use filterlab_lab::leak::study::bip37::{self, Leak, Settings};
use filterlab_lab::leak::world::RecordedChain;
use filterlab_typed::numbers;
use filterlab_view::Present;
use filterlab_view::words::{self, bytes, count, counted, number, percent};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, INTERVAL, universe_field};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::view::{Panel, View};

const MOST_DOTS: u64 = 600;
const SUSPECTS_SHOWN: usize = 8;

/// Each attack, its name and what it does.
const STEPS: [(Attack, &str, &str); 5] = [
    (Attack::Scan, "Scan", "Test every candidate against the filter."),
    (Attack::PairTest, "Pair test", "Keep those whose public key matches too."),
    (Attack::Confirmed, "History", "Keep those that an outpoint or a shared spend confirms."),
    (
        Attack::Intersection,
        "Second filter",
        "Keep those that still match after the wallet restarts. That helps only if it hashes afresh.",
    ),
    (
        Attack::Likely,
        "All the evidence",
        "Weigh all three, and keep those at least as likely as not to be the wallet's.",
    ),
];

pub const VIEW: View = View {
    path: "/bip37",
    tab: "BIP37",
    question: "What can a server learn from a wallet's filter?",
    lead: "A BIP37 wallet sends a Bloom filter of its own addresses, and hopes that false positives hide \
        them. But the server knows every address on the chain, and can test them all.",
    uses_blocks: true,
    terms: &[
        (
            "Candidate",
            "An address or key that the server tests. Those of the blocks are real; generated \
                decoys stand in for the rest of the chain.",
        ),
        ("Profile", "How one wallet program fills and sizes its filter."),
        ("Outpoint", "The name of a coin. Some wallets put their own into the filter."),
        ("filterload", "The message that carries a wallet's filter to the server."),
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[
        Panel {
            id: "attack",
            title: "Be the server",
            introduction: "One simulated wallet, made of real addresses from the blocks, sends \
                you its filter.",
            wide: false,
            fields: |_| {
                let names = Profile::KNOWN.iter().map(|profile| (profile.name(), profile.name()));
                let rates = ["0.001%", "0.01%", "0.1%", "1%", "5%"].map(|rate| (rate, rate));
                vec![
                    Field::new(
                        "profile",
                        "Wallet program",
                        Kind::choice(names),
                        Profile::BITCOINJ_0_12.name(),
                    ),
                    Field::new(
                        "addresses",
                        "Its used addresses",
                        Kind::counts(&[2, 5, 20, 50, 200, 1_000]),
                        20,
                    ),
                    Field::new(
                        "rate",
                        "Its target rate",
                        Kind::choice([("", "The program's own")].into_iter().chain(rates)),
                        "",
                    ),
                    universe_field(),
                    Field::new("reveal", "Reveal the truth", Kind::Curtain, ""),
                ]
            },
            answers: &[attack],
        },
        Panel {
            id: "audit",
            title: "Audit your own filter",
            introduction: "It goes only to the program on this machine, and stays out of the URL.",
            wide: false,
            fields: |_| {
                vec![
                    Field::new("filter", "A filterload, in hex", Kind::Pasted, "")
                        .hint("The payload or the whole message. Never a private key."),
                ]
            },
            answers: &[own_filter],
        },
    ],
};

fn attack(ask: &Ask) -> Result<Markup, Fault> {
    let (name, addresses, size) =
        (ask.text("profile"), ask.number("addresses"), ask.number("universe"));
    let known =
        Profile::KNOWN.iter().find(|profile| profile.name() == name).ok_or("no such profile")?;
    let rate = ask.parsed("rate", numbers::rate)?;
    let settings = Settings {
        profile: known.with_target_fp(rate.unwrap_or(known.target_fp())),
        addresses: Some(addresses),
        universe: Universe { size, ..Universe::default() },
        trials: Some(1),
        ..Settings::default()
    };
    let leak =
        bip37::run(&ask.blocks(), &settings, None, ask.lab.seed).map_err(|error| match error {
            filterlab_lab::Error::TooFewAddresses { .. } => Fault::beside("addresses", error),
            error => error.into(),
        })?;
    let rate = rate.map(|rate| format!(" --fp-rate {rate}")).unwrap_or_default();
    let command = format!(
        "leak bip37 --profile {name} --addresses {addresses}{rate} --universe {size} --trials 1"
    );
    let (outcome, filter) = (&leak.outcome, &leak.outcome.summary.filter);
    Ok(html! {
        (parts::figures([
            ("candidates", "Candidates", count(outcome.summary.universe.candidates)),
            ("bytes", "The filter", words::mean(filter.bytes, bytes)),
            ("fill", "Its fill", words::mean(filter.fill, percent)),
            ("fp_measured", "False positives", parts::measured(filter.fp_measured)),
        ]))
        ol.funnel { @for (attack, name, method) in STEPS {
            @if attack == Attack::PairTest {
                li.fork { "Three ways to cut the scan's list, each on its own:" }
            }
            @if let Some(score) = outcome.score(attack) {
                (step(name, method, score, outcome.summary.wallet.on_chain()))
            }
        } }
        div.truth { (parts::legend(&[("own", "the wallet's"), ("dot", "a false positive")])) }
        (suspects(&leak))
        (parts::folded(leak.document(), &ask.invocation().on_blocks(&command)))
    })
}

fn step(name: &str, method: &str, score: &AttackScore, on_chain: u64) -> Markup {
    let whole = |mean: Option<Mean>| mean.map_or(0, |mean| mean.mean as u64);
    let (left, wrong) =
        (whole(score.returned), whole(score.false_real) + whole(score.false_decoys));
    let each = 10u64.pow(
        left.div_ceil(MOST_DOTS).saturating_sub(1).checked_ilog10().map_or(0, |digits| digits + 1),
    );
    let (dots, own) = (left.div_ceil(each), (left - wrong).div_ceil(each));
    html! {
        li.cut[!matches!(score.attack, Attack::Scan | Attack::Likely)] {
            div { b data-figure="returned" { (count(left)) } h3 { (name) } }
            div {
                p.note { (method) @if each > 1 { " Each dot is up to " (count(each)) "." } }
                // Spread evenly, as the server cannot tell them from the rest.
                div.dots aria-hidden="true" {
                    @for at in 0..dots { i.own[(at + 1) * own / dots > at * own / dots] {} }
                }
                p.truth {
                    b data-figure="own" { (count(left - wrong)) } " of them are the wallet's"
                    @if let Some(recall) = score.recall {
                        ": " (percent(recall.rate)) " of its " (counted(on_chain, "used address"))
                    }
                    "."
                }
            }
        }
    }
}

fn suspects(leak: &Leak) -> Markup {
    let likely: Vec<_> = leak
        .recovered
        .iter()
        .filter(|one| one.probability >= LIKELY)
        .take(SUSPECTS_SHOWN)
        .collect();
    html! {
        h3 {
            @if likely.is_empty() { "This attacker names none, which is not safety" }
            @else { "The server's best guesses" }
        }
        ul.items { @for one in likely { li {
            code { (one.address.as_ref().unwrap_or(&one.element)) }
            span.note {
                // An inference is never certain, even where the arithmetic rounds to one.
                (percent(one.probability.min(0.9999))) " likely"
                b.truth {
                    @if one.truth.is_some_and(|truth| !truth.is_the_wallets()) { " ✗ wrong" }
                    @else { " ✓ the wallet's" }
                }
            }
        } } }
    }
}

fn own_filter(ask: &Ask) -> Result<Markup, Fault> {
    let text = ask.text("filter");
    if text.is_empty() {
        return Ok(html! {
            p { "Paste a filter to see what it gives away, or try one that holds a few of the blocks' addresses." }
            p.actions { (parts::setter("example", "filter", &example(ask)?, "Use an example")) }
        });
    }
    let read = || Ok::<_, Fault>(Filter::from_filterload(&payload::from_hex(text, "filterload")?)?);
    // A key in hex has no mark of its own, but it is no filter either.
    let filter = read().map_err(|fault| match refuse_secret_name(text) {
        Ok(()) => Fault::beside("filter", fault.message),
        Err(refusal) => Fault::secret("filter", refusal),
    })?;
    let audit =
        audit::run(&RecordedChain::read(&ask.blocks())?, &[filter], &Universe::default(), None)?;
    let command = ask.on_block("bip37 audit --filter-file filterload.hex", None);
    Ok(html! {
        (parts::figures([
            ("match_count", "Matches in the blocks", count(audit.match_count)),
            ("expected_false_scan", "False among 33 million, derived", number(audit.outlook.expected_false_scan)),
        ]))
        (parts::result(audit.document(), &command))
    })
}

fn example(ask: &Ask) -> Result<String, Fault> {
    let scripts = ask.blocks().bitcoin.iter().flat_map(|block| block.output_scripts());
    let candidates: Vec<_> =
        scripts.filter_map(|script| Candidate::from_script(script.as_bytes())).take(12).collect();
    let hashes: Vec<_> = candidates.iter().map(Candidate::hash).collect();
    Ok(hex::encode(Profile::BREADWALLET.filter(&hashes, 0)?.to_filterload()))
}
