//! What restoring a wallet costs a light client.
//!
//! The client watches a gap limit of addresses on each branch, and goes through the filters from
//! the wallet's birthday. It fetches each block that matches and keeps it. A used address moves
//! the window on at once, and as earlier filters have not seen the new addresses, another pass
//! follows. A scan finds every match first, and the client is then played over those.

use bitcoin::hashes::Hash;
use bitcoin::{ScriptBuf, WPubkeyHash};
use filterlab_bip158::Params;
use filterlab_chain::bitcoin::{
    MAX_SCRIPTS, Watched, WatchedScript, Watchlist, false_match_chance,
};
use filterlab_chain::{Gap, GapKind};
use filterlab_experiment::Seed;
use serde::Serialize;

use super::scan::{self, Match, ScanScope, Scanned, Slot, chance_fills_gap};
use super::{ChainInput, Error};

/// The wallet that is restored.
pub enum Subject<'a> {
    /// The user's own wallet. To learn what the client misses, the scan begins with `derive`
    /// addresses of each branch.
    Wallet { wallet: &'a Watchlist, derive: u32 },
    /// A wallet of two branches that has used so many addresses, in so many blocks.
    Shape { addresses: u32, blocks: u64, seed: Seed },
}

/// How the client is set up, and how far its cost is projected.
pub struct Settings {
    /// The height at which the client starts.
    pub birthday: Option<u64>,
    /// How many addresses it watches past the last used one, on each branch.
    pub gap_limit: u32,
    /// The height to project to.
    pub tip: Option<u64>,
}

/// The result of `bip158 restore`.
#[derive(Debug, Serialize)]
pub struct Restore {
    /// Whether random scripts stood in for the wallet.
    pub simulated: bool,
    pub birthday: Option<u64>,
    pub gap_limit: u32,
    /// The number of scripts that the client watches in the end.
    pub scripts: u64,
    /// The cost over the filters and blocks of the input.
    pub counted: Cost,
    /// An estimate, made if there is a tip or if the wallet is only a [`Subject::Shape`].
    pub projected: Option<Cost>,
    /// The number of the wallet's blocks that this client never fetches, or in which it overlooks
    /// an address.
    pub blocks_missed: u64,
    /// Those that it misses because of its gap limit, by height. Those that wrong filters hide are
    /// in `scan.missed`.
    pub missed_blocks: Vec<Match>,
    /// The least gap limit with which it would find them all.
    pub gap_limit_needed: Option<u32>,
    /// The scan that the counts come from, which watches more than the client does.
    pub scan: Scanned,
}

/// What the client downloads. A field is `None` where the input cannot tell.
#[derive(Clone, Debug, Serialize)]
pub struct Cost {
    pub filters: u64,
    pub filter_bytes: u64,
    /// Blocks that hold something of the wallet's.
    pub right: Option<Fetches>,
    /// Blocks whose filters matched only by chance.
    pub wrong: Fetches,
    /// Matches that the input can neither confirm nor deny.
    pub unconfirmed: Fetches,
    /// How many times the client goes through the filters.
    pub passes: Option<u64>,
    /// The filters, downloaded once, and all the blocks that are fetched.
    pub download_bytes: Option<u64>,
}

/// Some blocks that the client fetches, and their total size.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Fetches {
    /// A projected number need not be whole.
    pub blocks: f64,
    /// `None` if the size of one of the blocks is unknown.
    pub bytes: Option<u64>,
}

impl Fetches {
    const NONE: Self = Self { blocks: 0.0, bytes: Some(0) };

    fn of<'a>(rows: impl Iterator<Item = &'a Match>) -> Self {
        rows.fold(Self::NONE, |sum, row| Self {
            blocks: sum.blocks + 1.0,
            bytes: sum.bytes.zip(row.block_bytes).map(|(sum, more)| sum + more),
        })
    }
}

impl Cost {
    fn with_total(self) -> Self {
        let parts =
            [self.right.and_then(|right| right.bytes), self.wrong.bytes, self.unconfirmed.bytes];
        let blocks: Option<u64> = parts.into_iter().sum();
        Self { download_bytes: blocks.map(|blocks| blocks + self.filter_bytes), ..self }
    }
}

/// Scans for the wallet, plays the client over the matches, and reports what the input lacks as
/// gaps.
pub fn run(subject: Subject, settings: &Settings, chain: ChainInput) -> Result<Restore, Error> {
    let &Settings { birthday, gap_limit, tip } = settings;
    let (stand_in, mut matches);
    let (wallet, derive, stated_blocks) = match subject {
        Subject::Wallet { wallet, derive } => (wallet, derive, None),
        Subject::Shape { addresses, blocks, seed } => {
            stand_in = absent_wallet(u64::from(addresses) + 2 * u64::from(gap_limit), seed)?;
            (&stand_in, 0, Some(blocks))
        }
    };
    matches = Vec::new();
    let scope = ScanScope::new(derive, Some(gap_limit), birthday);
    let scan = scan::find_matches(wallet, scope, chain, &mut matches)?;
    let unconfirmed_filters = scan.filters - scan.blocks_at_hand;
    let trusts_filters = !chance_fills_gap(gap_limit, unconfirmed_filters);
    let client_with = |gap_limit| RestoringClient {
        windows: vec![gap_limit; scan.watched.len()],
        gap_limit,
        trusts_filters,
    };
    let mut client = client_with(gap_limit);
    let Played { fetched, passes } = client.play(&matches);
    let rows = |was_fetched| {
        matches.iter().zip(&fetched).filter(move |row| *row.1 == was_fetched).map(|row| row.0)
    };
    // Nothing pays a stand-in, so its matches are false with or without their blocks.
    let judged = |row: &Match| match row.relevant {
        _ if stated_blocks.is_some() => Some(false),
        Some(true) if !client.watches_any(&row.held) => (!row.may_hold_more).then_some(false),
        relevant => relevant,
    };
    let fetches = |verdict| Fetches::of(rows(true).filter(|row| judged(row) == verdict));
    let is_real = stated_blocks.is_none();
    let counted = Cost {
        filters: scan.filters,
        filter_bytes: scan.filter_bytes,
        right: is_real.then(|| fetches(Some(true))),
        wrong: fetches(Some(false)),
        unconfirmed: fetches(None),
        passes: (is_real && (trusts_filters || scan.watched.is_empty())).then_some(passes),
        download_bytes: None,
    }
    .with_total();
    let scripts = scan.listed_scripts + client.windows.iter().map(|&w| u64::from(w)).sum::<u64>();
    let span = match (tip, birthday.or(scan.heights.as_ref().map(|heights| heights.first))) {
        (None, _) => None,
        (Some(tip), first) => {
            let span = first.and_then(|first| tip.checked_sub(first)?.checked_add(1));
            Some(span.filter(|&span| span >= scan.filters).ok_or(Error::Tip)?)
        }
    };
    let projected = (span.is_some() || !is_real)
        .then(|| project(&counted, &scan, span.unwrap_or(scan.filters), scripts, stated_blocks));
    let missed_blocks = Vec::from_iter(client.missed(&matches, &fetched).cloned());
    let gap_limit_needed = (!missed_blocks.is_empty()).then(|| least_gap(&matches, client_with));
    // A shape is projected from whichever blocks there are, and nothing of it can be missed.
    let is_sample = !is_real && tip.is_some() && birthday.is_some();
    let mut gaps = Vec::from_iter(match is_real {
        true => scan.missing_from_span(chain),
        false => scan.missing_heights(chain).filter(|_| !is_sample),
    });
    if is_real {
        gaps.extend(scan.wallet_gaps());
        gaps.extend(rows(false).any(|row| row.relevant.is_none()).then(|| {
            Gap::new(
                GapKind::UndecidedRange,
                "Filters match addresses past those that the client watches. If a match is real, \
                 the client misses coins, or costs more than was counted.",
                "`bip158 scan` lists the matches. Save those blocks with `bitcoin-cli getblock HASH \
                 3`, and run this again with them beside the filters.",
            )
        }));
    }
    gaps.into_iter().for_each(|gap| chain.observer.gap(gap));
    Ok(Restore {
        simulated: !is_real,
        birthday,
        gap_limit,
        scripts,
        counted,
        projected,
        blocks_missed: (missed_blocks.len() + scan.missed.len()) as u64,
        missed_blocks,
        gap_limit_needed,
        scan,
    })
}

/// The least gap limit with which the client misses nothing. A wider one never finds less, so
/// bisection gives it.
fn least_gap(matches: &[Match], client_with: impl Fn(u32) -> RestoringClient) -> u32 {
    let (mut low, mut high) = (0, MAX_SCRIPTS as u32);
    while low < high {
        let middle = low.midpoint(high);
        let mut client = client_with(middle);
        let fetched = client.play(matches).fetched;
        if client.missed(matches, &fetched).next().is_some() {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// Estimates the cost over so many `filters`. Every block and filter is taken to have the input's
/// mean size, and the wallet to have no blocks but those that were counted or `stated`.
///
/// ```text
/// wrong fetches = idle blocks × (1 − (1 − 1/M)^scripts)
/// ```
///
/// Here 1/M is BIP158's false-positive rate, and an idle block holds nothing of the wallet's.
fn project(
    counted: &Cost,
    scan: &Scanned,
    filters: u64,
    scripts: u64,
    stated: Option<u64>,
) -> Cost {
    let mean =
        (scan.blocks_at_hand > 0).then(|| scan.block_bytes as f64 / scan.blocks_at_hand as f64);
    let typical =
        |blocks: f64| Fetches { blocks, bytes: mean.map(|mean| (mean * blocks).round() as u64) };
    let right = stated.map(|blocks| typical(blocks.min(filters) as f64)).or(counted.right);
    // A wallet's unconfirmed matches already hold the false ones among those filters.
    let settled = if stated.is_some() { 0 } else { scan.filters - scan.blocks_at_hand };
    let idle = (filters - settled) as f64 - right.map_or(0.0, |right| right.blocks);
    Cost {
        filters,
        filter_bytes: (scan.filter_bytes as f64 * filters as f64 / scan.filters as f64).round()
            as u64,
        right,
        wrong: typical(idle.max(0.0) * false_match_chance(Params::BASIC, scripts)),
        unconfirmed: counted.unconfirmed,
        // Addresses that are used in order are all found in one pass, and the next finds no more.
        passes: stated.map(|blocks| 1 + u64::from(blocks > 0)).or(counted.passes),
        download_bytes: None,
    }
    .with_total()
}

/// A wallet of seeded random scripts, which no block pays.
fn absent_wallet(scripts: u64, seed: Seed) -> Result<Watchlist, Error> {
    if scripts > MAX_SCRIPTS as u64 {
        return Err(Error::TooManyScripts);
    }
    let script = |number: u64| {
        let hash =
            WPubkeyHash::hash([seed.value().to_le_bytes(), number.to_le_bytes()].as_flattened());
        Watched::Script(WatchedScript { script: ScriptBuf::new_p2wpkh(&hash), keys: Vec::new() })
    };
    Ok(Watchlist { entries: (0..scripts).map(script).collect(), ..Watchlist::default() })
}

/// The light client that the module's comment describes.
struct RestoringClient {
    /// How many addresses of each branch it watches.
    windows: Vec<u32>,
    gap_limit: u32,
    /// Whether a match whose block is not at hand is taken for a use.
    trusts_filters: bool,
}

/// What a client did in the course of a restore.
struct Played {
    /// For each match of the scan, whether the client fetched its block.
    fetched: Vec<bool>,
    passes: u64,
}

impl RestoringClient {
    /// Goes through the matches again and again, until a pass widens no window.
    fn play(&mut self, matches: &[Match]) -> Played {
        let (mut fetched, mut passes) = (vec![false; matches.len()], 0);
        loop {
            let before = self.windows.clone();
            passes += 1;
            for (row, fetched) in matches.iter().zip(&mut fetched) {
                *fetched |= self.watches_any(&row.hits);
                if *fetched {
                    self.note_use(if row.may_hold_more && self.trusts_filters {
                        &row.hits
                    } else {
                        &row.held
                    });
                }
            }
            if self.windows == before {
                return Played { fetched, passes };
            }
        }
    }

    /// The wallet's blocks that it did not fetch, or that hold an address which it does not watch.
    fn missed<'a>(&self, rows: &'a [Match], fetched: &[bool]) -> impl Iterator<Item = &'a Match> {
        let sees_all = |row: &Match| row.held.iter().all(|&slot| self.watches(slot));
        let real = rows.iter().zip(fetched).filter(|(row, _)| row.relevant == Some(true));
        real.filter(move |&(row, &fetched)| !fetched || !sees_all(row)).map(|(row, _)| row)
    }

    fn watches_any(&self, slots: &[Slot]) -> bool {
        slots.iter().any(|&slot| self.watches(slot))
    }

    fn watches(&self, slot: Slot) -> bool {
        match slot {
            Slot::Listed(_) => true,
            Slot::Derived { branch, index } => index < self.windows[branch],
        }
    }

    /// The slots of a branch come by index, so each may bring the next into the window.
    fn note_use(&mut self, slots: &[Slot]) {
        for slot in slots {
            if let &Slot::Derived { branch, index } = slot
                && index < self.windows[branch]
            {
                self.windows[branch] =
                    self.windows[branch].max((index + 1).saturating_add(self.gap_limit));
            }
        }
    }
}
