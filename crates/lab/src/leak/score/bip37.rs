//! Marks what a BIP37 server suspects against the wallet.

use std::collections::{BTreeMap, HashMap};

use filterlab_bip37::attacker::{Candidate, Census, Evidence};
use filterlab_experiment::{Mean, Rate, Tally};
use serde::Serialize;

use super::{Forecast, NamingScore};
use crate::leak::attacker::bip37::{MatchSource, Suspect};
use crate::leak::attacker::{ConfirmedBy, LIKELY, named};
use crate::leak::world::{Addresses, RecordedChain, Role, Wallet};

/// For each kind of evidence, so many false matches are kept to be shown beside all of the wallet's
/// own. It is our choice, and changes no score.
const STRANGERS_KEPT: u64 = 100;

/// A rule for which matches to report. Each is scored by itself, to show what each step of the
/// attack adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attack {
    /// All that match the first filter.
    Scan,
    /// Those whose key and hash both match the first filter.
    PairTest,
    /// Matches of the first filter that an outpoint or a co-spend confirms.
    Confirmed,
    /// All that match every filter.
    Intersection,
    /// Those that all the evidence makes at least as likely as not.
    Likely,
    /// The server's answer: as many of those as it can name and still expect nine in ten to be right.
    Named,
}

/// Which parts of a candidate the filters hold. This is [`Evidence`] as the output spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchedPart {
    /// Both its public key and its hash, so it passes the pair test.
    KeyAndHash,
    /// Its hash, but not its public key, so it fails the pair test.
    HashButNotKey,
    /// Its public key alone, which the chain shows without an address.
    Key,
    /// Its hash. Its public key is not known.
    Hash,
}

impl From<Evidence> for MatchedPart {
    fn from(evidence: Evidence) -> Self {
        match evidence {
            Evidence::KeyAndHash => Self::KeyAndHash,
            Evidence::HashButNotKey => Self::HashButNotKey,
            Evidence::Key => Self::Key,
            _ => Self::Hash,
        }
    }
}

/// Whose a match really is. The scorer knows this, and the attacker does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ownership {
    /// The wallet's, and the blocks show a spend from it.
    Spent,
    /// The wallet's, and it has been paid but not spent from.
    ReceiveOnly,
    /// The wallet's, and the blocks do not show it.
    Unused,
    /// A real candidate that is somebody else's.
    Other,
    /// A generated candidate.
    Decoy,
}

impl Ownership {
    pub fn is_the_wallets(self) -> bool {
        matches!(self, Self::Spent | Self::ReceiveOnly | Self::Unused)
    }
}

/// A match, with what the attacker thinks of it and, where that is known, the truth.
#[derive(Clone, Debug, Serialize)]
pub struct Recovered {
    /// The hash that matched, in hex. For a public key, it is the key's hash.
    pub element: String,
    pub address: Option<String>,
    pub evidence: MatchedPart,
    pub confirmed_by: Option<ConfirmedBy>,
    pub filters_matched: u64,
    /// The attacker's probability that it is the wallet's.
    pub probability: f64,
    /// `None` if there is no wallet to mark against.
    pub truth: Option<Ownership>,
}

impl Recovered {
    /// One row for each of a suspect's matches that has a name, without the truth.
    pub(in crate::leak) fn of(
        suspect: &Suspect,
        public: Addresses,
        chain: &RecordedChain,
    ) -> Vec<Self> {
        let row = |hash: &[u8], candidate: Option<&Candidate>| Self {
            element: hex::encode(hash),
            address: candidate.and_then(|one| chain.spell(&one.address_script())),
            evidence: suspect.evidence.into(),
            confirmed_by: suspect.confirmed_by,
            filters_matched: suspect.filters_matched.count(),
            probability: suspect.probability,
            truth: None,
        };
        match suspect.who {
            MatchSource::OnChain(id) => {
                vec![row(
                    &public.hash(id),
                    public.graph.names.as_ref().map(|names| names.candidate(id)),
                )]
            }
            MatchSource::Listed(candidate) => vec![row(candidate.hash(), Some(candidate))],
            MatchSource::Unkept => Vec::new(),
            MatchSource::Decoys(hashes) => hashes.iter().map(|hash| row(hash, None)).collect(),
        }
    }

    /// The likeliest first, and otherwise in an order that says nothing.
    pub(in crate::leak) fn sort(all: &mut [Self]) {
        all.sort_by(|a, b| b.probability.total_cmp(&a.probability).then(a.element.cmp(&b.element)));
    }
}

/// How well one attack did, over all the wallets.
#[derive(Clone, Debug, Serialize)]
pub struct AttackScore {
    pub attack: Attack,
    /// How many of each wallet's filters it used.
    pub filters: u64,
    /// The matches that it reported for a wallet.
    pub returned: Option<Mean>,
    /// The false positives among the real candidates.
    pub false_real: Option<Mean>,
    /// The false positives among the decoys.
    pub false_decoys: Option<Mean>,
    /// The share of the reported matches that are the wallet's.
    pub precision: Option<Rate>,
    /// The share of the wallet's addresses on the chain that were reported. The next two split it
    /// by whether they have been spent from.
    pub recall: Option<Rate>,
    pub recall_spent: Option<Rate>,
    pub recall_receive_only: Option<Rate>,
    pub recall_unused: Option<Rate>,
    /// Candidates returned for each of the wallet's among them. `None` if none is the wallet's.
    pub anonymity_set: Option<Mean>,
}

/// What one attack reported for one wallet, counted against the truth.
#[derive(Clone, Copy)]
pub(in crate::leak) struct Marks {
    /// The reported matches that are the wallet's.
    own: u64,
    /// The reported matches that are real candidates, the wallet's own included.
    real: u64,
    decoys: u64,
    /// For each [`Role`], how many of the wallet's addresses were reported, and of how many.
    recall: [Tally; 3],
}

impl Marks {
    pub(in crate::leak) fn naming(&self) -> NamingScore {
        NamingScore {
            exposure: self.recall[Role::Spent as usize] + self.recall[Role::ReceiveOnly as usize],
            precision: Tally::new(self.own, self.real + self.decoys),
        }
    }

    /// The wallet's addresses that the blocks lack, and that were found through a list.
    pub(in crate::leak) fn found_off_chain(&self) -> u64 {
        self.recall[Role::Unused as usize].hits
    }
}

impl AttackScore {
    pub(in crate::leak) fn of(attack: Attack, filters: u64, marks: &[Marks]) -> Self {
        let mean = |count: fn(&Marks) -> u64| Mean::of(marks.iter().map(|one| count(one) as f64));
        let rate = |tally: fn(&Marks) -> Tally| Rate::across(marks.iter().map(tally));
        let hidden = marks.iter().filter(|one| one.own > 0);
        Self {
            attack,
            filters,
            returned: mean(|one| one.real + one.decoys),
            false_real: mean(|one| one.real - one.own),
            false_decoys: mean(|one| one.decoys),
            precision: rate(|one| one.naming().precision),
            recall: rate(|one| one.naming().exposure),
            recall_spent: rate(|one| one.recall[Role::Spent as usize]),
            recall_receive_only: rate(|one| one.recall[Role::ReceiveOnly as usize]),
            recall_unused: rate(|one| one.recall[Role::Unused as usize]),
            anonymity_set: Mean::of(
                hidden.map(|one| (one.real + one.decoys) as f64 / one.own as f64),
            )
            .map(|mean| mean.at_least(1.0)),
        }
    }
}

/// One of a wallet's hashes.
#[derive(Clone, Copy, PartialEq)]
struct Owned {
    role: Role,
    /// One that is only a key inside another address counts for precision, and not for recall.
    is_address: bool,
}

/// Which addresses one wallet really owns, and what the chain shows of them at one time. It marks
/// an attacker's answers, and is never given to one.
pub(in crate::leak) struct Truth<'a> {
    public: Addresses<'a>,
    owned: HashMap<Box<[u8]>, Owned>,
}

impl<'a> Truth<'a> {
    pub(in crate::leak) fn new(wallet: &Wallet, public: Addresses<'a>) -> Self {
        let mut owned = HashMap::new();
        for address in &wallet.addresses {
            let role = address.role(public);
            let mut add = |candidate: Candidate, is_address: bool| {
                let entry =
                    owned.entry(candidate.hash().into()).or_insert(Owned { role, is_address });
                *entry = Owned {
                    role: entry.role.min(role),
                    is_address: entry.is_address || is_address,
                };
            };
            Candidate::from_script(address.script.as_bytes())
                .into_iter()
                .for_each(|one| add(one, true));
            if !(address.script.is_p2pkh() || address.script.is_p2wpkh()) {
                address
                    .keys
                    .iter()
                    .filter_map(|key| Candidate::from_key(key))
                    .for_each(|one| add(one, false));
            }
        }
        Self { public, owned }
    }

    /// The wallet's distinct addresses in this role.
    pub(in crate::leak) fn count(&self, role: Role) -> u64 {
        self.owned.values().filter(|&&owned| owned == Owned { role, is_address: true }).count()
            as u64
    }

    /// Whose a suspect really is.
    pub(in crate::leak) fn about(&self, suspect: &Suspect) -> Ownership {
        match (self.owned(suspect).map(|owned| owned.role), suspect.who) {
            (Some(Role::Spent), _) => Ownership::Spent,
            (Some(Role::ReceiveOnly), _) => Ownership::ReceiveOnly,
            (Some(Role::Unused), _) => Ownership::Unused,
            (None, MatchSource::Decoys(_)) => Ownership::Decoy,
            (None, _) => Ownership::Other,
        }
    }

    /// Marks those of `suspects` that an attack reports. They must come from the `filters` that it uses.
    pub(in crate::leak) fn mark(
        &self,
        attack: Attack,
        suspects: &[Suspect],
        filters: u64,
    ) -> Marks {
        let named = named(suspects.iter().filter(|_| attack == Attack::Named).flat_map(|one| {
            std::iter::repeat_n(
                ((), one.probability),
                if one.probability >= LIKELY { one.count as usize } else { 0 },
            )
        }));
        let is_reported = |one: &&Suspect| match attack {
            Attack::Scan | Attack::Intersection => one.filters_matched.count() == filters,
            Attack::PairTest => one.evidence == Evidence::KeyAndHash,
            Attack::Confirmed => one.confirmed_by.is_some(),
            Attack::Likely => one.probability >= LIKELY,
            Attack::Named => named.last().is_some_and(|least| one.probability >= least.1),
        };
        let recall = [Role::Spent, Role::ReceiveOnly, Role::Unused]
            .map(|role| Tally::new(0, self.count(role)));
        let mut marks = Marks { own: 0, real: 0, decoys: 0, recall };
        for suspect in suspects.iter().filter(is_reported) {
            match suspect.who {
                MatchSource::Decoys(_) => marks.decoys += suspect.count,
                _ => marks.real += suspect.count,
            }
            if let Some(owned) = self.owned(suspect) {
                marks.own += 1;
                marks.recall[owned.role as usize].hits += u64::from(owned.is_address);
            }
        }
        marks
    }

    /// For each probability that the filters alone gave, how many matches had it and were the wallet's.
    pub(in crate::leak) fn forecasts(&self, suspects: &[Suspect]) -> Vec<Forecast> {
        let mut outcomes: BTreeMap<u64, Tally> = BTreeMap::new();
        for suspect in suspects {
            let outcome = Tally::new(self.owned(suspect).is_some().into(), suspect.count);
            *outcomes.entry(suspect.belief.to_bits()).or_default() += outcome;
        }
        let forecast =
            |(belief, outcome)| Forecast { probability: f64::from_bits(belief), outcome };
        outcomes.into_iter().map(forecast).collect()
    }

    /// The wallet's own matches, and the first hundred real and generated others of each kind.
    pub(in crate::leak) fn recovered(
        &self,
        suspects: &[Suspect],
        chain: &RecordedChain,
    ) -> Vec<Recovered> {
        let (mut rows, mut shown) = (Vec::new(), [Census::default(); 2]);
        for suspect in suspects {
            let shown = &mut shown[usize::from(matches!(suspect.who, MatchSource::Decoys(_)))];
            let is_own = self.owned(suspect).is_some();
            let room = if is_own { 1 } else { STRANGERS_KEPT - shown.matches(suspect.evidence) };
            if room == 0 {
                continue;
            }
            for row in Recovered::of(suspect, self.public, chain).into_iter().take(room as usize) {
                rows.push(Recovered { truth: Some(self.about(suspect)), ..row });
                shown.add_matches(suspect.evidence, u64::from(!is_own));
            }
        }
        Recovered::sort(&mut rows);
        rows
    }

    fn owned(&self, suspect: &Suspect) -> Option<Owned> {
        match suspect.who {
            MatchSource::OnChain(id) => self.owned.get(&*self.public.hash(id)).copied(),
            MatchSource::Listed(candidate) => self.owned.get(candidate.hash()).copied(),
            MatchSource::Unkept | MatchSource::Decoys(_) => None,
        }
    }
}
