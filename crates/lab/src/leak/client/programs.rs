//! Whom real BIP158 clients ask for a block, as their source has it. None of them fetches decoys or ranges.

use serde::Serialize;

use super::Defence;

/// How a real BIP158 program chooses the peer that it asks for a block, with its default settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct FetchPolicy {
    /// The program's name as `--client` takes it.
    pub client: &'static str,
    /// Its name in a table.
    pub name: &'static str,
    /// Which of its peers it asks for a block.
    pub asks: &'static str,
    /// Where that was read.
    pub source: &'static str,
    /// How its fetches look to the peer that gets the most.
    #[serde(skip)]
    pub defence: Defence,
}

/// Where both of Neutrino's rows were read.
const NEUTRINO_SOURCE: &str =
    "lightninglabs/neutrino: query/workmanager.go at 3a325f8, query/peer_rank.go at f25dd27";

impl FetchPolicy {
    /// Every program that `--client` can name. One that has several rows has its usual one first.
    pub const KNOWN: [Self; 5] = [
        Self {
            client: "kyoto",
            name: "Kyoto",
            asks: "its one peer",
            source: "2140-dev/kyoto at af976b2: src/node.rs, src/lib.rs",
            defence: Defence::NONE,
        },
        Self {
            client: "bdk",
            name: "BDK",
            asks: "any 1 of 2 peers",
            source: "bdkpython 3.1.1: CbfBuilder, which runs Kyoto",
            defence: Defence::peers(2),
        },
        // All peers begin with one rank, each answer raises a peer's, and the best idle peer is asked. A wallet that
        // keeps up with the chain asks for one thing at a time, so the first peer that answers is asked ever after.
        Self {
            client: "neutrino",
            name: "Neutrino",
            asks: "the best of 8 peers",
            source: NEUTRINO_SOURCE,
            defence: Defence::NONE,
        },
        // Four answers give the highest rank. A long sync keeps all peers busy, and chance then breaks their tie.
        Self {
            client: "neutrino",
            name: "Neutrino, after a long sync",
            asks: "any 1 of 8 peers",
            source: NEUTRINO_SOURCE,
            defence: Defence::peers(8),
        },
        // It keeps the first answer. Each of the three has seen the request, and is taken to send the whole block.
        Self {
            client: "wasabi",
            name: "Wasabi",
            asks: "any 3 of 12 peers",
            source: "WalletWasabi/WalletWasabi at c822778: P2pConnectionManager.cs",
            defence: Defence { peers_asked: 3, ..Defence::peers(12) },
        },
    ];
}
