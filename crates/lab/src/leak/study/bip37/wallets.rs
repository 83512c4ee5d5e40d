//! The wallets of one scenario, the filters that they send, and the server that attacks them.

use std::ops::Range;

use filterlab_bip37::attacker::Candidate;
use filterlab_chain::Observer;
use filterlab_experiment::Seed;
use rayon::prelude::*;

use super::Settings;
use crate::Error;
use crate::leak::attacker::UniverseSize;
use crate::leak::attacker::bip37::{FilterSet, ReceivedFilters, Search, Searcher, Server, Suspect};
use crate::leak::client::bip37::{Program, SentFilter};
use crate::leak::price::BlockPrice;
use crate::leak::score::bip37::{Marks, Truth};
use crate::leak::score::{Attack, NamingScore, Study};
use crate::leak::world::{
    AddressPools, Addresses, BITCOIN_BLOCKS_A_DAY, BitcoinWorld, Population, Wallet,
};

/// On recorded blocks, the server sees a wallet start twice, which is the fewest that shows what an
/// intersection adds.
const FILTERS: u64 = 2;
/// Our limit on the filters of one wallet. A `FilterSet` has room for 32, and a rival's takes one
/// more.
pub(super) const MOST_FILTERS: u64 = 20;

/// The study of one scenario: the wallets that its settings call for, in one world.
pub(super) struct WalletStudy<'a> {
    pub(super) world: BitcoinWorld<'a>,
    /// The settings, adjusted to the addresses that the blocks can supply.
    pub(super) settings: Settings,
    /// The blocks that each filter is sent for.
    pub(super) syncs: Vec<Range<usize>>,
    source: Source<'a>,
    seed: Seed,
    observer: &'a dyn Observer,
}

/// Where a wallet's addresses come from.
enum Source<'a> {
    Supplied(Wallet),
    Sampled { pools: AddressPools, addresses: u64 },
    Generated(Population<'a>),
}

/// One wallet, before it connects.
pub(super) struct Owner {
    pub(super) wallet: Wallet,
    seed: Seed,
}

/// One wallet, and the server that it has sent its filters to.
pub(super) struct ConnectedWallet {
    pub(super) owner: Owner,
    /// The first filter that it sent.
    pub(super) first: SentFilter,
    pub(super) server: Server,
    pub(super) universe: UniverseSize,
    /// Whether the server also holds a filter of an unrelated wallet, after this one's.
    pub(super) has_rival: bool,
}

impl<'a> WalletStudy<'a> {
    pub(super) fn new(
        world: BitcoinWorld<'a>,
        settings: &Settings,
        seed: Seed,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        settings.check_limits()?;
        let (graph, blocks, mut settings) =
            (world.graph(), world.blocks() as usize, settings.clone());
        let source = match (world.generated, &settings.wallet) {
            (Some(chain), _) => Source::Generated(chain.population(settings.user)),
            (None, Some(wallet)) => {
                Source::Supplied(Wallet::supplied(graph, wallet, settings.assume_paid))
            }
            (None, None) => {
                let mut pools = AddressPools::of(graph, settings.profile.segwit());
                // Blocks with too few addresses of the old kind make do with segwit ones, and then with fewer.
                if settings.addresses.is_none() && pools.available() < Settings::ADDRESSES {
                    let with_segwit = AddressPools::of(graph, true);
                    if with_segwit.available() > pools.available() {
                        (pools, settings.profile) =
                            (with_segwit, settings.profile.with_segwit(true));
                    }
                }
                let addresses =
                    settings.addresses.unwrap_or(Settings::ADDRESSES.min(pools.available()));
                Source::Sampled { pools, addresses }
            }
        };
        let syncs = match world.generated {
            None => vec![0..blocks; settings.filters.unwrap_or(FILTERS) as usize],
            Some(_) => {
                let daily = world.blocks().div_ceil(BITCOIN_BLOCKS_A_DAY).min(MOST_FILTERS);
                let count = (settings.filters.unwrap_or(daily) as usize).min(blocks);
                (0..count).map(|at| at * blocks / count..(at + 1) * blocks / count).collect()
            }
        };
        Ok(Self { world, settings, syncs, source, seed, observer })
    }

    pub(super) fn owners(&self, numbers: Range<u64>) -> Result<Vec<Owner>, Error> {
        let (graph, profile) = (self.world.graph(), &self.settings.profile);
        let seeds = numbers.clone().map(|number| self.seed.derive("wallet", number));
        let wallets: Vec<Wallet> = match &self.source {
            Source::Supplied(wallet) => numbers.map(|_| wallet.clone()).collect(),
            Source::Sampled { pools, addresses } => {
                let sample = |seed: Seed| {
                    Ok(Wallet::of(graph, &pools.sample(*addresses, &mut seed.generator())?, false))
                };
                seeds.clone().map(sample).collect::<Result<_, Error>>()?
            }
            Source::Generated(population) => population
                .scripts(numbers)
                .iter()
                .map(|own| Wallet::of(graph, own, profile.segwit()))
                .collect(),
        };
        // The user's wallet has no transactions on a generated chain, so there it only says how much is watched.
        let watched = self
            .world
            .generated
            .and(self.settings.wallet.as_ref())
            .map_or(0, |own| own.entries.len());
        let unused = u64::from(profile.unused_keys()).max(watched as u64);
        let complete = |(wallet, seed): (Wallet, Seed)| Owner {
            wallet: wallet.completed(unused, &mut seed.derive("unused", 0).generator()),
            seed,
        };
        Ok(wallets.into_iter().zip(seeds).map(complete).collect())
    }

    /// What a block costs these wallets. In either world it is priced for a few wallets of the recorded blocks, so that
    /// it has one value.
    pub(super) fn price(&self) -> Result<BlockPrice, Error> {
        let recorded = BitcoinWorld { generated: None, ..self.world };
        let wallets = WalletStudy::new(
            recorded,
            &Settings { filters: Some(1), ..self.settings.clone() },
            self.seed,
            self.observer,
        )?;
        let owners = wallets
            .owners(0..self.settings.trials.unwrap_or(u64::MAX).min(Settings::FIXED_TRIALS))?;
        let send =
            |owner: &Owner| wallets.program().filters(&owner.wallet, recorded.graph(), owner.seed);
        let sent = owners.iter().map(send).collect::<Result<Vec<_>, _>>()?;
        Ok(recorded.recorded.prices.bip37(sent.iter().flatten().map(|one| &one.filter)))
    }

    pub(super) fn filters_of_absent_twin(&self, owner: &Owner) -> Result<Vec<SentFilter>, Error> {
        self.program().filters_of_absent_twin(&owner.wallet, self.world.graph(), owner.seed)
    }

    /// The chain after so many blocks, and what a server suspects by then.
    pub(super) fn suspects<'s>(
        &self,
        server: &'s Server,
        blocks: u64,
    ) -> (Addresses<'a>, Vec<Suspect<'s>>) {
        let public = self.world.graph().addresses(blocks as usize);
        let sent = self.syncs.iter().filter(|sync| sync.start < blocks as usize).count();
        (public, server.suspects(public, FilterSet::before(sent)))
    }

    fn program(&self) -> Program<'_> {
        let Settings { profile, padded, between, .. } = &self.settings;
        Program { profile, padded: *padded, between: *between, syncs: &self.syncs }
    }

    /// One server for each list of filters.
    fn search(
        &self,
        filters: Vec<Vec<SentFilter>>,
        also_listed: &[Candidate],
    ) -> Result<(Vec<Server>, UniverseSize), Error> {
        let graph = self.world.graph();
        // An address that is first used in a later sync may be missing from the filters before that.
        let newer =
            self.syncs.iter().enumerate().filter(|(_, sync)| sync.start > 0).map(|(at, sync)| {
                Search {
                    filters: FilterSet::from(at),
                    addresses: graph.addresses(sync.start).count..graph.addresses(sync.end).count,
                }
            });
        let further_searches = Vec::from_iter(newer);
        let received = |sent: Vec<SentFilter>| ReceivedFilters {
            filters: sent.into_iter().map(|one| one.filter).collect(),
            further_searches: further_searches.clone(),
        };
        let (public, universe) = (Some(graph.all_addresses()), &self.settings.universe);
        let searcher =
            Searcher { public, universe, also_listed, seed: self.seed, observer: self.observer };
        searcher.search(filters.into_iter().map(received).collect())
    }

    /// The user's addresses, if the server is to know them although the blocks lack them.
    fn assumed_paid(&self) -> Vec<Candidate> {
        let is_assumed = self.settings.assume_paid && self.world.generated.is_none();
        let scripts =
            self.settings.wallet.iter().filter(|_| is_assumed).flat_map(|wallet| wallet.scripts());
        scripts.filter_map(|script| Candidate::from_script(script.as_bytes())).collect()
    }
}

impl Study for WalletStudy<'_> {
    type User = ConnectedWallet;
    type Outcome = Marks;

    fn users(&self, numbers: Range<u64>) -> Result<Vec<ConnectedWallet>, Error> {
        let owners = self.owners(numbers.start..numbers.end.min(self.settings.most_wallets()))?;
        let send =
            |owner: &Owner| self.program().filters(&owner.wallet, self.world.graph(), owner.seed);
        let mut filters = owners.par_iter().map(send).collect::<Result<Vec<_>, _>>()?;
        let rival = |at: usize| {
            let next = (at + 1) % owners.len();
            let is_unrelated = next != at
                && !matches!(self.source, Source::Supplied(_))
                && !owners[at].wallet.shares_an_address_with(&owners[next].wallet);
            filters[next].get(1).filter(|_| is_unrelated).cloned()
        };
        let rivals = Vec::from_iter((0..owners.len()).map(rival));
        let firsts = Vec::from_iter(
            filters.iter().zip(&rivals).map(|(own, rival)| (own[0].clone(), rival.is_some())),
        );
        filters.iter_mut().zip(rivals).for_each(|(own, rival)| own.extend(rival));
        let (servers, universe) = self.search(filters, &self.assumed_paid())?;
        let client = |((owner, server), (first, has_rival))| ConnectedWallet {
            owner,
            first,
            server,
            universe,
            has_rival,
        };
        Ok(owners.into_iter().zip(servers).zip(firsts).map(client).collect())
    }

    fn attack(&self, client: &ConnectedWallet, blocks: u64) -> Marks {
        let (public, suspects) = self.suspects(&client.server, blocks);
        Truth::new(&client.owner.wallet, public).mark(
            Attack::Named,
            &suspects,
            self.syncs.len() as u64,
        )
    }

    fn naming(marks: &Marks) -> NamingScore {
        marks.naming()
    }

    fn named_for_strangers(&self, like: &[ConnectedWallet]) -> Result<Vec<u64>, Error> {
        let twins = like.par_iter().map(|client| self.filters_of_absent_twin(&client.owner));
        let (servers, _) = self.search(twins.collect::<Result<_, _>>()?, &self.assumed_paid())?;
        let named = |server: &Server| {
            let (public, suspects) = self.suspects(server, self.world.blocks());
            let marks = Truth::new(&Wallet::default(), public).mark(
                Attack::Named,
                &suspects,
                self.syncs.len() as u64,
            );
            marks.naming().precision.trials
        };
        Ok(servers.par_iter().map(named).collect())
    }
}
