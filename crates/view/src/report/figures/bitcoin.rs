//! The figures on BIP37 and BIP158.

use filterlab_experiment::Rate;
use filterlab_lab::bip158;
use filterlab_lab::leak::score::Attack;
use filterlab_lab::leak::study::bip37::pollution::Pollution;
use filterlab_lab::leak::study::bip37::sweep::{LeakSweep, Point};
use filterlab_lab::leak::study::bip37::{Basis, ScenarioResult};
use filterlab_lab::leak::study::bip158::UserGrid;
use filterlab_lab::report::Bitcoin;

use super::{Figure, Invocation, Section};
use crate::document::{Cell, Table};
use crate::leak::bip37_studies::{pollution_ending, pollution_table};
use crate::leak::bip158_users;
use crate::report::axis::Axis;
use crate::report::chart::{Chart, Mark, Series, Style};
use crate::words::{self, bytes, count, mean, number, percent};

pub fn sections(results: &Bitcoin, invocation: &Invocation) -> [Section; 2] {
    let bip37 = [
        results.by_addresses.as_ref().and_then(|sweep| recovery(sweep, invocation)),
        results.by_rate.as_ref().and_then(|sweep| trade(sweep, invocation)),
        Some(polluted(&results.pollution, invocation)),
    ];
    let bip158 = [
        results.bip158_users.as_ref().map(|grid| users(grid, invocation)),
        bip158_cost(&results.bip158_costs, invocation),
    ];
    [
        Section {
            title: "Bitcoin's BIP37",
            introduction: "The wallet sends a Bloom filter of its own keys and addresses, and hopes that false \
                positives hide them. The server can test every address that the chain has ever shown.",
            figures: bip37.into_iter().flatten().collect(),
        },
        Section {
            title: "Bitcoin's BIP158",
            introduction: "The server sends a filter of each block, and the wallet fetches the blocks that match. \
                It pays for every filter, and for each block that matches by mistake.",
            figures: bip158.into_iter().flatten().collect(),
        },
    ]
}

fn simulated(basis: &Basis, what: &str) -> String {
    let blocks = words::origin(basis.origin, &words::counted(basis.block_count, "Bitcoin block"));
    let caveat =
        if basis.approximate { " Approximate: some spent scripts are unknown." } else { "" };
    format!("{blocks}{caveat} Simulated: {what}.")
}

fn among_decoys(sweep: &LeakSweep, outcome: &ScenarioResult) -> String {
    let wallets =
        words::counted(sweep.basis.trials, &format!("{} wallet", outcome.summary.profile.name));
    simulated(
        &sweep.basis,
        &format!(
            "{wallets} for each point, among {} candidate addresses, of which those beyond the \
             blocks' own are generated",
            count(outcome.summary.universe.candidates)
        ),
    )
}

fn recovery(sweep: &LeakSweep, invocation: &Invocation) -> Option<Figure> {
    let (first, last) = (sweep.points.first()?, sweep.points.last()?);
    let small = sweep.points.get(1).unwrap_or(first);
    type Measure = fn(&Point) -> Option<Rate>;
    let pair_recall: Measure = |point| point.outcome.score(Attack::PairTest)?.recall;
    let pair_precision: Measure = |point| point.outcome.score(Attack::PairTest)?.precision;
    let scan_precision: Measure = |point| point.outcome.score(Attack::Scan)?.precision;
    let series = |name, rate: Measure| {
        Series::of(name, Style::Both, &sweep.points, |point| {
            Some(Mark::rate(point.value?, rate(point)?))
        })
    };
    let share = |rate: Option<Rate>| rate.map_or("none".into(), |rate| percent(rate.rate));
    Some(Figure {
        title: "What one filter gives away as the wallet grows",
        chart: Some(Chart::Plot {
            x: Axis::log("Addresses of the wallet on chain", number),
            y: Axis::linear("Share (%)", percent),
            series: vec![
                series("Pair test: matches that are the wallet's", pair_precision),
                series("Pair test: the wallet's addresses found", pair_recall),
                series("Plain scan: matches that are the wallet's", scan_precision),
            ],
        }),
        data: Table::of("bip37-recovery", "", &sweep.points)
            .column("addresses", "", |point| point.value.map(Cell::Number))
            .rate("pair_test_precision", "", pair_precision)
            .rate("pair_test_recall", "", pair_recall)
            .rate("scan_precision", "", scan_precision)
            .into(),
        sentence: format!(
            "A plain scan keeps every known address that matches the filter. The pair test keeps one \
             only if its public key matches too. For a wallet of {} addresses, {} of the pair test's \
             answers are right, and {} of a plain scan's. For one of {}, the shares are {} and {}. \
             There the pair test finds {} of the wallet, which is the addresses that it has spent from.",
            count(small.value? as u64),
            share(pair_precision(small)),
            share(scan_precision(small)),
            count(last.value? as u64),
            share(pair_precision(last)),
            share(scan_precision(last)),
            share(pair_recall(last)),
        ),
        origin: among_decoys(sweep, &first.outcome),
        command: invocation.on_wallets("leak bip37 --sweep addresses --filters 1"),
    })
}

fn trade(sweep: &LeakSweep, invocation: &Invocation) -> Option<Figure> {
    let (first, last) = (sweep.points.first()?, sweep.points.last()?);
    let anonymity = |point: &Point, attack| point.outcome.score(attack)?.anonymity_set;
    let series = |name, attack| {
        Series::of(name, Style::Both, &sweep.points, |point| {
            Some(Mark::mean(point.idle_bytes_a_day?, anonymity(point, attack)?))
        })
    };
    let at = |point: &Point| {
        let (rate, download) = (percent(point.value?), bytes(point.idle_bytes_a_day?));
        Some(format!(
            "a target rate of {rate} costs {download} a day and leaves {}",
            mean(anonymity(point, Attack::PairTest), number)
        ))
    };
    Some(Figure {
        title: "Privacy against bandwidth",
        chart: Some(Chart::Plot {
            x: Axis::log("Download for a day of idle blocks (projected)", bytes),
            y: Axis::log("Candidates for each real address", number),
            series: vec![
                series("Against the pair test", Attack::PairTest),
                series("Against a plain scan", Attack::Scan),
            ],
        }),
        data: Table::of("bip37-privacy-and-bandwidth", "", &sweep.points)
            .column("target_fp", "", |point| point.value.map(Cell::Percent))
            .column("idle_bytes_a_day", "", |point| point.idle_bytes_a_day.map(Cell::Bytes))
            .mean("pair_test_anonymity_set", "", number, |point| anonymity(point, Attack::PairTest))
            .mean("scan_anonymity_set", "", number, |point| anonymity(point, Attack::Scan))
            .into(),
        sentence: format!(
            "The more candidates a server is left with for each real address, the better the wallet \
             is hidden. Against the pair test, {} candidates, and {}.",
            at(first)?,
            at(last)?
        ),
        origin: among_decoys(sweep, &first.outcome),
        command: invocation.on_wallets("leak bip37 --sweep rate --filters 1"),
    })
}

fn polluted(pollution: &Pollution, invocation: &Invocation) -> Figure {
    let points = &pollution.points;
    let filters = format!(
        "{} {} filters, with false matches drawn from their fill",
        pollution.basis.trials, pollution.profile.name
    );
    Figure {
        title: "A filter that the node keeps updating",
        chart: Some(Chart::Plot {
            x: Axis::log("Blocks since the filter was loaded", number),
            y: Axis::log("False-positive rate", percent),
            series: vec![
                Series::of(
                    "BIP37, each element (median, 5th-95th percentile)",
                    Style::Both,
                    points,
                    |point| {
                        Some(Mark {
                            x: point.blocks as f64,
                            y: point.fp_from_fill,
                            interval: Some((point.fp_p5, point.fp_p95)),
                        })
                    },
                ),
                Series::of("BIP158, each script", Style::Line, points, |point| {
                    Some(Mark::at(point.blocks as f64, pollution.bip158_fp))
                }),
            ],
        }),
        data: pollution_table("bip37-pollution", pollution),
        sentence: format!(
            "The node adds each matching coin to the filter, so every false match causes more. {}",
            pollution_ending(pollution)
        ),
        origin: simulated(&pollution.basis, &filters),
        command: invocation.on_users("leak bip37 --sweep pollution"),
    }
}

fn users(grid: &UserGrid, invocation: &Invocation) -> Figure {
    Figure {
        title: "What the fetches give away, by the user's habits",
        chart: None,
        data: bip158_users::user_grid("bip158-users", grid),
        sentence: format!("{} {}", bip158_users::answer(grid), bip158_users::REASON),
        origin: bip158_users::origin(grid),
        command: invocation.on_users("leak bip158 --sweep users"),
    }
}

fn bip158_cost(sweep: &bip158::sweep::ParameterSweep, invocation: &Invocation) -> Option<Figure> {
    let (first, last) = (sweep.wallets.first()?, sweep.wallets.last()?);
    let series = |name, style, cost: fn(&bip158::sweep::WalletCosts) -> f64| {
        Series::of(name, style, &sweep.wallets, |wallet| {
            Some(Mark::at(wallet.wallet_scripts as f64, cost(wallet)))
        })
    };
    let blocks = words::origin(sweep.origin, &words::counted(sweep.block_count, "Bitcoin block"));
    Some(Figure {
        title: "Cost by wallet size",
        chart: Some(Chart::Plot {
            x: Axis::log("Scripts that the wallet watches", number),
            y: Axis::linear("Download for a block that is not the wallet's", bytes),
            series: vec![
                series("BIP158: filter and false fetches", Style::Both, |wallet| {
                    wallet.basic.total_bytes
                }),
                series("The cheapest P and M for that size", Style::Both, |wallet| {
                    wallet.cheapest.total_bytes
                }),
                series("BIP158's filter alone", Style::Line, |wallet| wallet.basic.filter_bytes),
            ],
        }),
        data: Table::of("bip158-cost", "", &sweep.wallets)
            .column("wallet_scripts", "", |wallet| wallet.wallet_scripts)
            .column("filter_bytes", "", |wallet| Cell::Bytes(wallet.basic.filter_bytes))
            .column("total_bytes", "", |wallet| Cell::Bytes(wallet.basic.total_bytes))
            .column("cheapest_total_bytes", "", |wallet| Cell::Bytes(wallet.cheapest.total_bytes))
            .column("cheapest_p", "", |wallet| u64::from(wallet.cheapest.p))
            .column("cheapest_m", "", |wallet| wallet.cheapest.m)
            .into(),
        sentence: format!(
            "For a block that holds nothing of its own, a wallet downloads {} if it has {} scripts, and \
             {} if it has {}. For the larger wallet, a filter that errs 1 time in {} would bring that \
             down to {}.",
            bytes(first.basic.total_bytes),
            count(first.wallet_scripts),
            bytes(last.basic.total_bytes),
            count(last.wallet_scripts),
            count(last.cheapest.m),
            bytes(last.cheapest.total_bytes),
        ),
        origin: format!(
            "{blocks} The filters are built, and the false fetches are derived from their rate."
        ),
        command: invocation.on_blocks("bip158 sweep"),
    })
}
