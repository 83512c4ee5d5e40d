//! The attacker on filters whose content is known.

use bitcoin::hashes::{Hash, sha256};
use filterlab_bip37::attacker::{
    Attacker, Candidate, CandidateKind, Census, Evidence, Link, estimate_elements, recognise,
};
use filterlab_bip37::{Filter, Profile, Size, Update};
use proptest::prelude::*;

fn keyed(index: u32) -> Candidate {
    let key = [&[2][..], sha256::Hash::hash(&index.to_le_bytes()).as_ref()].concat();
    Candidate::from_key(&key).expect("a key")
}

/// The filter of a wallet that has used keys `first..first + used`; its unused keys are private.
fn wallet(profile: &Profile, first: u32, used: u32, tweak: u32) -> Filter {
    let unused = (0..profile.unused_keys()).map(|index| u32::MAX - first * 1_000 - index);
    let mut elements = Vec::new();
    for candidate in (first..first + used).chain(unused).map(keyed) {
        elements.push(candidate.hash().to_vec());
        elements.extend(candidate.key().filter(|_| profile.inserts_keys()).map(Vec::from));
    }
    profile.filter(&elements, tweak).expect("a size")
}

fn census(attacker: &Attacker, chain: &[Candidate]) -> Census {
    let mut census = Census::default();
    chain.iter().for_each(|candidate| _ = attacker.examine(candidate, &mut census));
    census
}

#[test]
fn each_profile_is_recognised_and_its_elements_estimated() {
    for profile in Profile::KNOWN {
        let filter = wallet(profile, 0, 30, 7);
        let elements = f64::from((30 + profile.unused_keys()) << u32::from(profile.inserts_keys()));
        assert!((estimate_elements(&filter).unwrap() / elements - 1.0).abs() < 0.05);
        // An older bitcoinj wallet with as many keys would send the very same filter.
        let alike = (profile == &Profile::BITCOINJ_0_12).then_some(Profile::BITCOINJ_0_11);
        assert_eq!(recognise(&filter), Vec::from_iter(alike.into_iter().chain([*profile])));
    }
    assert_eq!(recognise(&wallet(&Profile::BREADWALLET.with_target_fp(0.01), 0, 30, 7)), []);
}

#[test]
fn every_script_type_is_a_candidate() {
    let (short, long) = ("11".repeat(20), "22".repeat(32));
    for (script, hash, kind) in [
        (format!("76a914{short}88ac"), &short, CandidateKind::P2pkh),
        (format!("a914{short}87"), &short, CandidateKind::P2sh),
        (format!("0014{short}"), &short, CandidateKind::P2wpkh),
        (format!("0020{long}"), &long, CandidateKind::P2wsh),
        (format!("5120{long}"), &long, CandidateKind::P2tr),
    ] {
        let candidate = Candidate::from_script(&hex::decode(&script).unwrap()).unwrap();
        assert_eq!((candidate.kind(), &hex::encode(candidate.hash())), (kind, hash));
        assert_eq!(hex::encode(candidate.address_script()), script);
    }
    let bare = Candidate::from_script(&hex::decode(format!("2102{long}ac")).unwrap()).unwrap();
    let filter = Profile::BITCOINJ_0_11.filter(&[bare.key().unwrap()], 0).unwrap();
    assert_eq!(Attacker::new(&filter).evidence(&bare), Some(Evidence::Key));
    assert_eq!(Candidate::from_script(&[0x6a]), None);
}

#[test]
fn the_joint_rate_holds_whether_or_not_filters_share_a_tweak() {
    let filter = |bytes, tweak| {
        let mut filter = Filter::new(Size::new(bytes, 2).unwrap(), tweak, Update::None);
        filter.extend((0..200u32).map(u32::to_be_bytes));
        filter
    };
    let probes: Vec<_> = (0..200_000u32).map(|n| sha256::Hash::hash(&n.to_le_bytes())).collect();
    for (bytes, tweak) in [(60, 1), (60, 0), (120, 0), (77, 0), (60, 0xfba4_c795)] {
        let attacker = Attacker::new(&filter(60, 0)).intersect(&filter(bytes, tweak));
        let hits = probes.iter().filter(|probe| attacker.contains(probe.as_byte_array())).count();
        let expected = attacker.false_positive_rate() * probes.len() as f64;
        assert!(
            (hits as f64 - expected).abs() < 3.3 * expected.sqrt(),
            "{bytes}: {hits}, {expected}"
        );
    }
}

#[test]
fn probabilities_follow_the_excess_over_chance() {
    let filter = wallet(&Profile::BITCOINJ_0_12, 0, 20, 7);
    let (attacker, rate) = (Attacker::new(&filter), filter.false_positive_rate());
    let probability = |pairs| {
        let mut census = Census::default();
        census.add_tested(56_000_000, 0);
        census.add_matches(Evidence::HashButNotKey, (56e6 * rate) as u64);
        census.add_matches(Evidence::KeyAndHash, pairs);
        attacker.weigh(&census).probability(Evidence::KeyAndHash)
    };
    // Chance alone gives one or two pairs.
    assert!(probability(1) < 0.2 && probability(2) < 0.2);
    assert!((0.88..0.97).contains(&probability(21)), "{}", probability(21));
}

#[test]
fn filters_are_linked_only_when_they_share_a_wallet() {
    let chain: Vec<_> = (0..50_000).map(keyed).collect();
    let linked = |a: &Filter, b: &Filter, chain: &[Candidate]| {
        Link::new(a, b, &census(&Attacker::new(a).intersect(b), chain)).same_wallet()
    };
    for profile in Profile::KNOWN {
        let own = wallet(profile, 0, 20, 1);
        assert!(linked(&own, &wallet(profile, 0, 25, 2), &chain), "{}", profile.name());
        assert!(!linked(&own, &wallet(profile, 100, 20, 2), &chain), "{}", profile.name());
        assert!(!linked(&own, &wallet(profile, 100, 20, 1), &chain), "{}", profile.name());
        assert!(linked(&own, &own, &[]), "{}", profile.name());
    }
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(128))]

    #[test]
    fn any_filter_and_counts_give_probabilities(
        (bytes, hashes, inserted) in (0..200u32, 0..8u32, 0..400u32),
        counts in prop::array::uniform6((any::<u64>(), 0..64u32).prop_map(|(n, shift)| n >> shift)),
    ) {
        let mut filter = Filter::new(Size::new(bytes, hashes).unwrap(), 0, Update::All);
        filter.extend((0..inserted).map(u32::to_le_bytes));
        let mut census = Census::default();
        census.add_tested(counts[4], counts[5]);
        Evidence::ALL.iter().zip(counts).for_each(|(&kind, count)| census.add_matches(kind, count));
        let beliefs = Attacker::new(&filter).weigh(&census);
        prop_assert!(Evidence::ALL.iter().all(|&kind| (0.0..=1.0).contains(&beliefs.probability(kind))));
        prop_assert!((0.0..=1.0).contains(&Link::new(&filter, &filter, &census).chance()));
    }
}
