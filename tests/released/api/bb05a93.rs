//! Written by `scripts/released-api` from a release. Never edit it.

mod logs_bloom {
    use filterlab_logs_bloom::*;

    const _: () = { fn f<'a>(a: impl IntoIterator<Item = (&'a Address, &'a [Topic])>) -> Bloom { Bloom::from_logs(a) } };
    const _: () = { const C: usize = Bloom::BYTES; };
    const _: () = { const C: usize = Bloom::BITS; };
    const _: () = { const C: usize = Bloom::HASHES; };
    const _: () = { const C: Bloom = Bloom::EMPTY; };
    const _: () = { const C: Bloom = Bloom::FULL; };
    const _: () = { const fn f(a: [u8; 256]) -> Bloom { Bloom::from_bytes(a) } };
    const _: () = { const fn f(a: &Bloom) -> &[u8; 256] { Bloom::as_bytes(a) } };
    const _: () = { fn f(a: &mut Bloom, b: &[u8]) { Bloom::insert(a, b) } };
    const _: () = { fn f(a: &mut Bloom, b: ItemBits) { Bloom::insert_bits(a, b) } };
    const _: () = { fn f(a: &Bloom, b: &[u8]) -> bool { Bloom::contains(a, b) } };
    const _: () = { fn f(a: &Bloom, b: ItemBits) -> bool { Bloom::contains_bits(a, b) } };
    const _: () = { fn f(a: &Bloom, b: &Bloom) -> bool { Bloom::covers(a, b) } };
    const _: () = { fn f(a: &Bloom, b: &Bloom) -> Bloom { Bloom::difference(a, b) } };
    const _: () = { fn f(a: &Bloom) -> bool { Bloom::is_empty(a) } };
    const _: () = { fn f(a: &Bloom) -> u32 { Bloom::bits_set(a) } };
    const _: () = { fn f(a: &Bloom) -> impl Iterator<Item = u16> + use<> { Bloom::positions(a) } };
    const _: () = { fn f(a: &Bloom) -> f64 { Bloom::fill(a) } };
    const _: () = { fn f(a: &Bloom) -> f64 { Bloom::false_positive_rate(a) } };
    const _: () = { fn f(a: &Bloom) -> Option<f64> { Bloom::estimate_items(a) } };
    const _: () = { fn f(a: u64) -> f64 { Bloom::expected_fill(a) } };
    const _: () = { fn f(a: u64) -> f64 { Bloom::predicted_fp(a) } };
    const _: () = { fn g<T: AsRef<[u8]>, S: Extend<T>>() {} fn f<T: AsRef<[u8]>>() { g::<T, Bloom>() } };
    const _: () = { fn g<T: AsRef<[u8]>, S: FromIterator<T>>() {} fn f<T: AsRef<[u8]>>() { g::<T, Bloom>() } };
    const _: () = { fn g<S: From<Bloom>>() {} fn f() { g::<[u8; 256]>() } };
    const _: () = { fn g<'r, S: TryFrom<&'r [u8], Error = ParseBloomError>>() {} fn f<'r>() { g::<Bloom>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash + Default + From<[u8; 256]> + std::ops::BitOr<Output = Bloom> + std::ops::BitOrAssign + std::ops::BitAnd<Output = Bloom> + FromIterator<Bloom> + FromIterator<ItemBits> + std::str::FromStr<Err = ParseBloomError> + std::fmt::Display + std::fmt::Debug>() {} fn f() { g::<Bloom>() } };

    const _: () = { fn f(a: Address) -> [u8; 20] { a } };

    const _: () = { fn f<T: AsRef<[u8]>>(a: impl IntoIterator<Item = T>) -> Vec<ItemBits> { ItemBits::of_each(a) } };
    const _: () = { fn f(a: &[u8]) -> ItemBits { ItemBits::of(a) } };
    const _: () = { fn f(a: ItemBits) -> [u16; 3] { ItemBits::positions(a) } };
    const _: () = { fn g<S: FromIterator<ItemBits>>() {} fn f() { g::<Bloom>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash>() {} fn f() { g::<ItemBits>() } };

    const _: () = { fn f(a: Topic) -> [u8; 32] { a } };

    const _: () = { fn f(a: &Address) -> Topic { address_topic(a) } };

    const _: () = { fn f(a: &str) -> Topic { event_topic(a) } };

    const _: () = { fn f(a: &[u8]) -> [u8; 32] { keccak256(a) } };

    const _: () = { const C: usize = Query::MAX_TOPICS; };
    const _: () = { fn f(a: &[Address], b: &[Vec<Topic>]) -> Result<Query, QueryError> { Query::new(a, b) } };
    const _: () = { fn f(a: &Query, b: &Bloom) -> bool { Query::matches_bloom(a, b) } };
    const _: () = { fn f(a: &Query, b: &Address, c: &[Topic]) -> bool { Query::matches_log(a, b, c) } };
    const _: () = { fn f(a: &Query, b: f64) -> f64 { Query::false_positive_rate(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<Query>() } };

    const _: () = { fn f(a: &QueryError) { match a { QueryError::TooManyPositions(f0) => { let _: &usize = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<QueryError>() } };

    const _: () = { fn f(a: &ParseBloomError) { match a { ParseBloomError::ByteCount(f0) => { let _: &usize = f0; } ParseBloomError::DigitCount(f0) => { let _: &usize = f0; } ParseBloomError::NotHex(f0) => { let _: &char = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<ParseBloomError>() } };
}

mod bip37 {
    use filterlab_bip37::*;

    const _: () = { fn f(a: &attacker::Beliefs, b: attacker::Evidence) -> f64 { attacker::Beliefs::probability(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f() { g::<attacker::Beliefs>() } };

    const _: () = { fn f(a: &[u8]) -> Option<attacker::Candidate> { attacker::Candidate::from_script(a) } };
    const _: () = { fn f(a: &[u8]) -> Option<attacker::Candidate> { attacker::Candidate::from_key(a) } };
    const _: () = { fn f(a: &mut attacker::Candidate, b: &attacker::Candidate) -> bool { attacker::Candidate::learn_key(a, b) } };
    const _: () = { fn f(a: &attacker::Candidate) -> attacker::CandidateKind { attacker::Candidate::kind(a) } };
    const _: () = { fn f(a: &attacker::Candidate) -> &[u8] { attacker::Candidate::hash(a) } };
    const _: () = { fn f(a: &attacker::Candidate) -> Option<&[u8]> { attacker::Candidate::key(a) } };
    const _: () = { fn f(a: &attacker::Candidate) -> Vec<u8> { attacker::Candidate::address_script(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash>() {} fn f() { g::<attacker::Candidate>() } };

    const _: () = { fn f(a: &attacker::CandidateKind) { match a { attacker::CandidateKind::P2pkh => {} attacker::CandidateKind::P2sh => {} attacker::CandidateKind::P2wpkh => {} attacker::CandidateKind::P2wsh => {} attacker::CandidateKind::P2tr => {} attacker::CandidateKind::BareKey => {} _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash>() {} fn f() { g::<attacker::CandidateKind>() } };

    const _: () = { fn f(a: &mut attacker::Census, b: u64, c: u64) { attacker::Census::add_tested(a, b, c) } };
    const _: () = { fn f(a: &mut attacker::Census, b: attacker::Evidence, c: u64) { attacker::Census::add_matches(a, b, c) } };
    const _: () = { fn f(a: &attacker::Census, b: attacker::Evidence) -> u64 { attacker::Census::matches(a, b) } };
    const _: () = { fn f(a: &attacker::Census) -> u64 { attacker::Census::total_matches(a) } };
    const _: () = { fn f(a: attacker::Census, b: &attacker::Census) -> attacker::Census { attacker::Census::without_matches_of(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::ops::AddAssign>() {} fn f() { g::<attacker::Census>() } };

    const _: () = { fn f(a: &attacker::Evidence) { match a { attacker::Evidence::KeyAndHash => {} attacker::Evidence::Hash => {} attacker::Evidence::HashButNotKey => {} attacker::Evidence::Key => {} _ => {} } } };
    const _: () = { const C: &[attacker::Evidence] = attacker::Evidence::ALL; };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<attacker::Evidence>() } };

    const _: () = { fn f(a: &Filter) -> Option<f64> { attacker::estimate_elements(a) } };

    const _: () = { fn f(a: &Filter) -> Vec<Profile> { attacker::recognise(a) } };

    const _: () = { fn f(a: &Filter, b: &Filter, c: &attacker::Census) -> attacker::Link { attacker::Link::new(a, b, c) } };
    const _: () = { fn f(a: &attacker::Link) -> bool { attacker::Link::same_wallet(a) } };
    const _: () = { fn f(a: &attacker::Link) -> u64 { attacker::Link::shared(a) } };
    const _: () = { fn f(a: &attacker::Link) -> f64 { attacker::Link::expected(a) } };
    const _: () = { fn f(a: &attacker::Link) -> f64 { attacker::Link::chance(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f() { g::<attacker::Link>() } };

    const _: () = { fn f(a: &Filter) -> attacker::Attacker { attacker::Attacker::new(a) } };
    const _: () = { fn f(a: attacker::Attacker, b: &Filter) -> attacker::Attacker { attacker::Attacker::intersect(a, b) } };
    const _: () = { fn f(a: &attacker::Attacker) -> f64 { attacker::Attacker::false_positive_rate(a) } };
    const _: () = { fn f(a: &attacker::Attacker, b: &[u8]) -> bool { attacker::Attacker::contains(a, b) } };
    const _: () = { fn f(a: &attacker::Attacker, b: &attacker::Candidate) -> Option<attacker::Evidence> { attacker::Attacker::evidence(a, b) } };
    const _: () = { fn f(a: &attacker::Attacker, b: &attacker::Candidate, c: &mut attacker::Census) -> Option<attacker::Evidence> { attacker::Attacker::examine(a, b, c) } };
    const _: () = { fn f(a: &attacker::Attacker, b: Option<&[u8]>) -> attacker::Evidence { attacker::Attacker::pair_test(a, b) } };
    const _: () = { fn f(a: &attacker::Attacker, b: &attacker::Census) -> attacker::Beliefs { attacker::Attacker::weigh(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<attacker::Attacker>() } };

    const _: () = { use filterlab_bip37::bitcoin as _; };

    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<ElementTooLong>() } };

    const _: () = { fn f(a: Size, b: u32, c: Update) -> Filter { Filter::new(a, b, c) } };
    const _: () = { fn f(a: &mut Filter, b: &[u8]) { Filter::insert(a, b) } };
    const _: () = { fn f(a: &mut Filter, b: &[u8]) -> Result<(), ElementTooLong> { Filter::filteradd(a, b) } };
    const _: () = { fn f(a: &Filter, b: &[u8]) -> bool { Filter::contains(a, b) } };
    const _: () = { fn f(a: &Filter, b: &[u8]) -> impl Iterator<Item = u32> { Filter::positions(a, b) } };
    const _: () = { fn f(a: &Filter) -> impl Iterator<Item = u32> { Filter::seeds(a) } };
    const _: () = { fn f(a: &Filter) -> &[u8] { Filter::as_bytes(a) } };
    const _: () = { fn f(a: &Filter) -> Size { Filter::size(a) } };
    const _: () = { fn f(a: &Filter) -> u32 { Filter::tweak(a) } };
    const _: () = { fn f(a: &Filter) -> Update { Filter::update(a) } };
    const _: () = { fn f(a: &Filter) -> u32 { Filter::bits_set(a) } };
    const _: () = { fn f(a: &Filter) -> f64 { Filter::fill(a) } };
    const _: () = { fn f(a: &Filter) -> f64 { Filter::false_positive_rate(a) } };
    const _: () = { fn f(a: &Filter) -> bool { Filter::matches_everything(a) } };
    const _: () = { fn f(a: &[u8]) -> Result<Filter, FilterloadError> { Filter::from_filterload(a) } };
    const _: () = { fn f(a: &Filter) -> Vec<u8> { Filter::to_filterload(a) } };
    const _: () = { fn f(a: &mut Filter, b: &bitcoin::Transaction) -> bool { Filter::match_transaction(a, b) } };
    const _: () = { fn f(a: &mut Filter, b: &bitcoin::Block) -> Result<BlockMatch, MerkleblockError> { Filter::match_block(a, b) } };
    const _: () = { fn f(a: &mut Filter, b: &bitcoin::Block, c: &[bitcoin::Txid]) -> Result<BlockMatch, MerkleblockError> { Filter::match_block_with_txids(a, b, c) } };
    const _: () = { fn g<Element: AsRef<[u8]>, S: Extend<Element>>() {} fn f<Element: AsRef<[u8]>>() { g::<Element, Filter>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Filter>() } };

    const _: () = { fn f(a: &Update) { match a { Update::None => {} Update::All => {} Update::P2pubkeyOnly => {} _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Update>() } };

    const _: () = { fn f(a: &FilterloadError) { match a { FilterloadError::Truncated => {} FilterloadError::Length => {} FilterloadError::TrailingBytes(f0) => { let _: &usize = f0; } FilterloadError::OverLimit(f0) => { let _: &SizeError = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + std::error::Error + std::fmt::Display>() {} fn f() { g::<FilterloadError>() } };

    const _: () = { fn f(a: &BlockMatch) -> &bitcoin::block::Header { BlockMatch::header(a) } };
    const _: () = { fn f(a: &BlockMatch) -> &[bitcoin::Txid] { BlockMatch::txids(a) } };
    const _: () = { fn f(a: &BlockMatch) -> &[u32] { BlockMatch::indices(a) } };
    const _: () = { fn f(a: &BlockMatch) -> Vec<u8> { BlockMatch::to_merkleblock(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<BlockMatch>() } };

    const _: () = { fn f(a: &MerkleblockError) { match a { MerkleblockError::NoTransactions => {} MerkleblockError::TxidCount { .. } => {} MerkleblockError::Malformed { reason: f0, .. } => { let _: &String = f0; } MerkleblockError::Proof { reason: f0, .. } => { let _: &String = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<MerkleblockError>() } };

    const _: () = { fn f(a: &[u8]) -> Result<BlockMatch, MerkleblockError> { verify_merkleblock(a) } };

    const _: () = { fn f(a: u32, b: &[u8]) -> u32 { murmur3(a, b) } };

    const _: () = { fn f(a: &Capacity) { match a { Capacity::Headroom(f0) => { let _: &u32 = f0; } Capacity::Fixed(f0) => { let _: &u32 = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<Capacity>() } };

    const _: () = { fn f(a: &Outpoints) { match a { Outpoints::None => {} Outpoints::ExceptP2pkh => {} Outpoints::All => {} _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<Outpoints>() } };

    const _: () = { const C: Profile = Profile::BITCOINJ_0_11; };
    const _: () = { const C: Profile = Profile::BITCOINJ_0_12; };
    const _: () = { const C: Profile = Profile::BITCOINJ_0_17; };
    const _: () = { const C: Profile = Profile::BREADWALLET; };
    const _: () = { const C: Profile = Profile::BCOIN; };
    const _: () = { const C: &[Profile] = Profile::KNOWN; };
    const _: () = { const fn f(a: &Profile) -> &'static str { Profile::name(a) } };
    const _: () = { const fn f(a: &Profile) -> bool { Profile::segwit(a) } };
    const _: () = { const fn f(a: Profile, b: bool) -> Profile { Profile::with_segwit(a, b) } };
    const _: () = { const fn f(a: &Profile) -> bool { Profile::inserts_keys(a) } };
    const _: () = { const fn f(a: Profile, b: bool) -> Profile { Profile::with_inserts_keys(a, b) } };
    const _: () = { const fn f(a: &Profile) -> Outpoints { Profile::outpoints(a) } };
    const _: () = { const fn f(a: Profile, b: Outpoints) -> Profile { Profile::with_outpoints(a, b) } };
    const _: () = { const fn f(a: &Profile) -> u32 { Profile::unused_keys(a) } };
    const _: () = { const fn f(a: Profile, b: u32) -> Profile { Profile::with_unused_keys(a, b) } };
    const _: () = { const fn f(a: &Profile) -> f64 { Profile::target_fp(a) } };
    const _: () = { const fn f(a: Profile, b: f64) -> Profile { Profile::with_target_fp(a, b) } };
    const _: () = { const fn f(a: &Profile) -> Capacity { Profile::capacity(a) } };
    const _: () = { const fn f(a: Profile, b: Capacity) -> Profile { Profile::with_capacity(a, b) } };
    const _: () = { const fn f(a: &Profile) -> TweakPolicy { Profile::tweak_policy(a) } };
    const _: () = { const fn f(a: Profile, b: TweakPolicy) -> Profile { Profile::with_tweak_policy(a, b) } };
    const _: () = { const fn f(a: &Profile) -> Update { Profile::update(a) } };
    const _: () = { const fn f(a: Profile, b: Update) -> Profile { Profile::with_update(a, b) } };
    const _: () = { const fn f(a: &Profile) -> Sizing { Profile::sizing(a) } };
    const _: () = { const fn f(a: Profile, b: Sizing) -> Profile { Profile::with_sizing(a, b) } };
    const _: () = { const fn f(a: &Profile, b: u32) -> u32 { Profile::capacity_for(a, b) } };
    const _: () = { fn f(a: &Profile, b: u32) -> Result<Size, SizeError> { Profile::size_for(a, b) } };
    const _: () = { fn f(a: &Profile, b: &[impl AsRef<[u8]>], c: u32) -> Result<Filter, SizeError> { Profile::filter(a, b, c) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq>() {} fn f() { g::<Profile>() } };

    const _: () = { fn f(a: &TweakPolicy) { match a { TweakPolicy::PerStart => {} TweakPolicy::PerPeer => {} TweakPolicy::Fixed => {} _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<TweakPolicy>() } };

    const _: () = { fn f(a: &Filter) -> Scanner { Scanner::new(a) } };
    const _: () = { fn f<const LENGTH: usize>(a: &Scanner, b: &[[u8; LENGTH]]) -> Vec<usize> { Scanner::scan(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<Scanner>() } };

    const _: () = { const C: u32 = Size::MAX_BYTES; };
    const _: () = { const C: u32 = Size::MAX_HASHES; };
    const _: () = { fn f(a: u32, b: u32) -> Result<Size, SizeError> { Size::new(a, b) } };
    const _: () = { fn f(a: Size) -> u32 { Size::bytes(a) } };
    const _: () = { fn f(a: Size) -> u32 { Size::bits(a) } };
    const _: () = { fn f(a: Size) -> u32 { Size::hashes(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Size>() } };

    const _: () = { fn f(a: &SizeError) { match a { SizeError::TooManyBytes(f0) => { let _: &u64 = f0; } SizeError::TooManyHashes(f0) => { let _: &u32 = f0; } SizeError::NoElements => {} SizeError::Rate(f0) => { let _: &f64 = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + std::error::Error + std::fmt::Display>() {} fn f() { g::<SizeError>() } };

    const _: () = { fn f(a: &Sizing) { match a { Sizing::Core => {} Sizing::Bitcoinj => {} _ => {} } } };
    const _: () = { fn f(a: Sizing, b: u32, c: f64) -> Result<Size, SizeError> { Sizing::size(a, b, c) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Sizing>() } };
}

mod bip158 {
    use filterlab_bip158::*;

    const _: () = { fn f(a: Params, b: &[u64]) -> Result<Vec<u8>, BuildError> { plain::encode(a, b) } };

    const _: () = { fn f(a: Params, b: u32, c: &[u8]) -> Result<Vec<u64>, DecodeError> { plain::decode(a, b, c) } };

    const _: () = { fn f<'a, T: AsRef<[u8]> + ?Sized + 'a>(a: &'a bitcoin::Block, b: impl IntoIterator<Item = &'a T>) -> Result<Vec<&'a [u8]>, BuildError> { basic_elements(a, b) } };

    const _: () = { use filterlab_bip158::bitcoin as _; };

    const _: () = { use filterlab_bip158::FilterHash as _; };

    const _: () = { use filterlab_bip158::FilterHeader as _; };

    const _: () = { fn f(a: &BuildError) { match a { BuildError::TooManyElements(f0) => { let _: &usize = f0; } BuildError::ValueOutOfRange(f0) => { let _: &u64 = f0; } BuildError::SpentScripts { inputs: f0, scripts: f1, .. } => { let _: &usize = f0; let _: &usize = f1; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<BuildError>() } };

    const _: () = { fn f(a: &DecodeError) { match a { DecodeError::BadCount => {} DecodeError::CountTooLarge(f0) => { let _: &u64 = f0; } DecodeError::Truncated => {} DecodeError::ValueOutOfRange => {} DecodeError::BadPadding => {} DecodeError::TrailingBytes(f0) => { let _: &usize = f0; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<DecodeError>() } };

    const _: () = { fn f(a: &ParamsError) { match a { ParamsError::P(f0) => { let _: &u8 = f0; } ParamsError::M(f0) => { let _: &u64 = f0; } ParamsError::Unbalanced { p: f0, m: f1, .. } => { let _: &u8 = f0; let _: &u64 = f1; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<ParamsError>() } };

    const _: () = { fn f<'a, T: AsRef<[u8]> + ?Sized + 'a>(a: &'a bitcoin::Block, b: impl IntoIterator<Item = &'a T>) -> Result<Filter, BuildError> { Filter::basic(a, b) } };
    const _: () = { fn f<'a, T: AsRef<[u8]> + ?Sized + 'a>(a: Params, b: &Key, c: impl IntoIterator<Item = &'a T>) -> Result<Filter, BuildError> { Filter::build(a, b, c) } };
    const _: () = { fn f(a: Params, b: Vec<u64>) -> Result<Filter, BuildError> { Filter::from_values(a, b) } };
    const _: () = { fn f(a: Params, b: &[u8]) -> Result<Filter, DecodeError> { Filter::decode(a, b) } };
    const _: () = { fn f(a: &Filter) -> Params { Filter::params(a) } };
    const _: () = { fn f(a: &Filter) -> u32 { Filter::n(a) } };
    const _: () = { fn f(a: &Filter) -> Vec<u64> { Filter::values(a) } };
    const _: () = { fn f(a: &Filter) -> &[u8] { Filter::as_bytes(a) } };
    const _: () = { fn f(a: &Filter) -> bitcoin::bip158::FilterHash { Filter::filter_hash(a) } };
    const _: () = { fn f(a: &Filter, b: bitcoin::bip158::FilterHeader) -> bitcoin::bip158::FilterHeader { Filter::filter_header(a, b) } };
    const _: () = { fn f(a: &Filter, b: &Key, c: &[u8]) -> bool { Filter::matches(a, b, c) } };
    const _: () = { fn f(a: &Filter, b: &Key, c: &Query) -> bool { Filter::matches_any(a, b, c) } };
    const _: () = { fn f(a: &Filter, b: &Key, c: &Query) -> Vec<usize> { Filter::matching(a, b, c) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + PartialEq + Eq + std::hash::Hash + std::fmt::Debug>() {} fn f() { g::<Filter>() } };

    const _: () = { const fn f(a: [u8; 16]) -> Key { Key::from_bytes(a) } };
    const _: () = { fn f(a: bitcoin::BlockHash) -> Key { Key::from_block_hash(a) } };
    const _: () = { const fn f(a: &Key) -> &[u8; 16] { Key::as_bytes(a) } };
    const _: () = { fn f(a: &Key, b: &[u8]) -> u64 { Key::hash(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Key>() } };

    const _: () = { const C: Params = Params::BASIC; };
    const _: () = { fn f(a: u8, b: u64) -> Result<Params, ParamsError> { Params::new(a, b) } };
    const _: () = { const fn f(a: Params) -> u8 { Params::p(a) } };
    const _: () = { const fn f(a: Params) -> u64 { Params::m(a) } };
    const _: () = { fn f(a: Params) -> f64 { Params::false_positive_rate(a) } };
    const _: () = { fn f(a: Params) -> f64 { Params::expected_bits_per_element(a) } };
    const _: () = { fn f(a: Params, b: u64, c: u32) -> u64 { Params::map_to_range(a, b, c) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Params>() } };

    const _: () = { fn f<T: AsRef<[u8]>>(a: impl IntoIterator<Item = T>) -> Query { Query::new(a) } };
    const _: () = { fn f(a: &Query) -> usize { Query::len(a) } };
    const _: () = { fn f(a: &Query) -> bool { Query::is_empty(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<Query>() } };
}

mod sketch {
    use filterlab_sketch::*;

    const _: () = { fn f(a: u64, b: u32) -> Result<sizing::BloomShape, Error> { sizing::BloomShape::new(a, b) } };
    const _: () = { fn f(a: u64, b: f64) -> Result<sizing::BloomShape, Error> { sizing::BloomShape::textbook(a, b) } };
    const _: () = { fn f(a: u64, b: u64) -> Result<sizing::BloomShape, Error> { sizing::BloomShape::for_bits(a, b) } };
    const _: () = { fn f(a: u64, b: f64) -> Result<sizing::BloomShape, Error> { sizing::BloomShape::roomiest(a, b) } };
    const _: () = { fn f(a: u64, b: f64) -> Result<sizing::BloomShape, Error> { sizing::BloomShape::smallest(a, b) } };
    const _: () = { fn f(a: u64, b: f64, c: u32) -> Result<sizing::BloomShape, Error> { sizing::BloomShape::smallest_with_hashes(a, b, c) } };
    const _: () = { fn f(a: sizing::BloomShape) -> u64 { sizing::BloomShape::bits(a) } };
    const _: () = { fn f(a: sizing::BloomShape) -> u32 { sizing::BloomShape::hashes(a) } };
    const _: () = { fn f(a: sizing::BloomShape) -> u64 { sizing::BloomShape::bytes(a) } };
    const _: () = { fn f(a: sizing::BloomShape) -> u64 { sizing::BloomShape::counting_bytes(a) } };
    const _: () = { fn f(a: sizing::BloomShape, b: u64) -> f64 { sizing::BloomShape::predicted_fp(a, b) } };
    const _: () = { fn f(a: sizing::BloomShape, b: f64) -> Result<u64, Error> { sizing::BloomShape::capacity(a, b) } };
    const _: () = { fn f(a: sizing::BloomShape, b: impl Into<Key>) -> impl Iterator<Item = u64> { sizing::BloomShape::positions(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<sizing::BloomShape>() } };

    const _: () = { fn f(a: u64, b: u32) -> Result<sizing::CountMinShape, Error> { sizing::CountMinShape::new(a, b) } };
    const _: () = { fn f(a: f64, b: f64) -> Result<sizing::CountMinShape, Error> { sizing::CountMinShape::for_error(a, b) } };
    const _: () = { fn f(a: sizing::CountMinShape) -> u64 { sizing::CountMinShape::width(a) } };
    const _: () = { fn f(a: sizing::CountMinShape) -> u32 { sizing::CountMinShape::depth(a) } };
    const _: () = { fn f(a: sizing::CountMinShape) -> u64 { sizing::CountMinShape::bytes(a) } };
    const _: () = { fn f(a: sizing::CountMinShape) -> f64 { sizing::CountMinShape::epsilon(a) } };
    const _: () = { fn f(a: sizing::CountMinShape) -> f64 { sizing::CountMinShape::delta(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<sizing::CountMinShape>() } };

    const _: () = { fn f(a: &sizing::CuckooLayout) { match a { sizing::CuckooLayout::Plain => {} sizing::CuckooLayout::SemiSorted => {} _ => {} } } };
    const _: () = { fn f(a: sizing::CuckooLayout, b: f64) -> Result<f64, Error> { sizing::CuckooLayout::bits_per_item(a, b) } };
    const _: () = { fn f(a: sizing::CuckooLayout) -> f64 { sizing::CuckooLayout::first_wins_below(a) } };
    const _: () = { fn f(a: sizing::CuckooLayout) -> f64 { sizing::CuckooLayout::always_wins_below(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<sizing::CuckooLayout>() } };

    const _: () = { const C: u64 = sizing::CuckooShape::BUCKET_SLOTS; };
    const _: () = { fn f(a: u64, b: u32) -> Result<sizing::CuckooShape, Error> { sizing::CuckooShape::new(a, b) } };
    const _: () = { fn f(a: u64, b: f64) -> Result<sizing::CuckooShape, Error> { sizing::CuckooShape::for_rate(a, b) } };
    const _: () = { fn f(a: sizing::CuckooShape) -> u64 { sizing::CuckooShape::buckets(a) } };
    const _: () = { fn f(a: sizing::CuckooShape) -> u32 { sizing::CuckooShape::fingerprint_bits(a) } };
    const _: () = { fn f(a: sizing::CuckooShape) -> u64 { sizing::CuckooShape::slots(a) } };
    const _: () = { fn f(a: sizing::CuckooShape) -> u64 { sizing::CuckooShape::capacity(a) } };
    const _: () = { fn f(a: sizing::CuckooShape) -> u64 { sizing::CuckooShape::bytes(a) } };
    const _: () = { fn f(a: sizing::CuckooShape, b: u64) -> f64 { sizing::CuckooShape::predicted_fp(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<sizing::CuckooShape>() } };

    const _: () = { fn f(a: u32) -> Result<sizing::HllShape, Error> { sizing::HllShape::new(a) } };
    const _: () = { fn f(a: f64) -> Result<sizing::HllShape, Error> { sizing::HllShape::for_error(a) } };
    const _: () = { fn f(a: sizing::HllShape) -> u32 { sizing::HllShape::precision(a) } };
    const _: () = { fn f(a: sizing::HllShape) -> u64 { sizing::HllShape::registers(a) } };
    const _: () = { fn f(a: sizing::HllShape) -> f64 { sizing::HllShape::standard_error(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<sizing::HllShape>() } };

    const _: () = { fn f(a: u64, b: u64, c: u32) -> Option<f64> { sizing::exact_fp(a, b, c) } };

    const _: () = { fn f(a: u64, b: u64, c: u32) -> f64 { sizing::expected_fill(a, b, c) } };

    const _: () = { fn f(a: f64, b: u32) -> f64 { sizing::fp_from_fill(a, b) } };

    const _: () = { fn f(a: f64, b: u64, c: u32) -> Option<f64> { sizing::items_from_fill(a, b, c) } };

    const _: () = { fn f(a: u64, b: u64, c: u32) -> f64 { sizing::predicted_fp(a, b, c) } };

    const _: () = { fn f(a: sizing::BloomShape) -> Result<BloomFilter, Error> { BloomFilter::new(a) } };
    const _: () = { fn f(a: &BloomFilter) -> sizing::BloomShape { BloomFilter::shape(a) } };
    const _: () = { fn f(a: &mut BloomFilter, b: impl Into<Key>) { BloomFilter::insert(a, b) } };
    const _: () = { fn f(a: &BloomFilter, b: impl Into<Key>) -> bool { BloomFilter::contains(a, b) } };
    const _: () = { fn f(a: &BloomFilter, b: impl IntoIterator<Item: Into<Key>>) -> impl Iterator<Item = bool> { BloomFilter::contains_each(a, b) } };
    const _: () = { fn f(a: &BloomFilter, b: u64) -> bool { BloomFilter::bit(a, b) } };
    const _: () = { fn f(a: &BloomFilter) -> u64 { BloomFilter::bits_set(a) } };
    const _: () = { fn f(a: &BloomFilter) -> f64 { BloomFilter::fill(a) } };
    const _: () = { fn f(a: &BloomFilter) -> Option<f64> { BloomFilter::estimate_items(a) } };
    const _: () = { fn f(a: &mut BloomFilter, b: &BloomFilter) -> Result<(), Error> { BloomFilter::merge(a, b) } };
    const _: () = { fn g<Item: Into<Key>, S: Extend<Item>>() {} fn f<Item: Into<Key>>() { g::<Item, BloomFilter>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<BloomFilter>() } };

    const _: () = { fn f(a: sizing::CountMinShape) -> Result<CountMin, Error> { CountMin::new(a) } };
    const _: () = { fn f(a: &CountMin) -> sizing::CountMinShape { CountMin::shape(a) } };
    const _: () = { fn f(a: &CountMin) -> u64 { CountMin::total(a) } };
    const _: () = { fn f(a: &mut CountMin, b: impl Into<Key>, c: u64) { CountMin::add(a, b, c) } };
    const _: () = { fn f(a: &CountMin, b: impl Into<Key>) -> u64 { CountMin::estimate(a, b) } };
    const _: () = { fn f(a: &mut CountMin, b: &CountMin) -> Result<(), Error> { CountMin::merge(a, b) } };
    const _: () = { fn g<Item: Into<Key>, S: Extend<Item>>() {} fn f<Item: Into<Key>>() { g::<Item, CountMin>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<CountMin>() } };

    const _: () = { const C: u8 = CountingBloomFilter::SATURATED; };
    const _: () = { fn f(a: sizing::BloomShape) -> Result<CountingBloomFilter, Error> { CountingBloomFilter::new(a) } };
    const _: () = { fn f(a: &CountingBloomFilter) -> sizing::BloomShape { CountingBloomFilter::shape(a) } };
    const _: () = { fn f(a: &mut CountingBloomFilter, b: impl Into<Key>) { CountingBloomFilter::insert(a, b) } };
    const _: () = { fn f(a: &CountingBloomFilter, b: impl Into<Key>) -> bool { CountingBloomFilter::contains(a, b) } };
    const _: () = { fn f(a: &mut CountingBloomFilter, b: impl Into<Key>) -> Result<(), Error> { CountingBloomFilter::remove(a, b) } };
    const _: () = { fn f(a: &CountingBloomFilter, b: u64) -> u8 { CountingBloomFilter::counter(a, b) } };
    const _: () = { fn g<Item: Into<Key>, S: Extend<Item>>() {} fn f<Item: Into<Key>>() { g::<Item, CountingBloomFilter>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<CountingBloomFilter>() } };

    const _: () = { fn f(a: sizing::CuckooShape) -> Result<CuckooFilter, Error> { CuckooFilter::new(a) } };
    const _: () = { fn f(a: &CuckooFilter) -> sizing::CuckooShape { CuckooFilter::shape(a) } };
    const _: () = { fn f(a: &CuckooFilter) -> u64 { CuckooFilter::len(a) } };
    const _: () = { fn f(a: &CuckooFilter) -> bool { CuckooFilter::is_empty(a) } };
    const _: () = { fn f(a: &CuckooFilter) -> u64 { CuckooFilter::stashed(a) } };
    const _: () = { fn f(a: &mut CuckooFilter, b: impl Into<Key>) -> Result<(), Error> { CuckooFilter::insert(a, b) } };
    const _: () = { fn f(a: &CuckooFilter, b: impl Into<Key>) -> bool { CuckooFilter::contains(a, b) } };
    const _: () = { fn f(a: &mut CuckooFilter, b: impl Into<Key>) -> Result<(), Error> { CuckooFilter::remove(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<CuckooFilter>() } };

    const _: () = { fn f(a: &Error) { match a { Error::OutOfRange { name: f0, allowed: f1, .. } => { let _: &&'static str = f0; let _: &&'static str = f1; } Error::TooLarge => {} Error::OutOfMemory => {} Error::ShapeMismatch => {} Error::Full => {} Error::Absent => {} _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<Error>() } };

    const _: () = { fn f(a: sizing::HllShape) -> Result<HyperLogLog, Error> { HyperLogLog::new(a) } };
    const _: () = { fn f(a: &HyperLogLog) -> sizing::HllShape { HyperLogLog::shape(a) } };
    const _: () = { fn f(a: &mut HyperLogLog, b: impl Into<Key>) { HyperLogLog::insert(a, b) } };
    const _: () = { fn f(a: &HyperLogLog) -> f64 { HyperLogLog::estimate(a) } };
    const _: () = { fn f(a: &mut HyperLogLog, b: &HyperLogLog) -> Result<(), Error> { HyperLogLog::merge(a, b) } };
    const _: () = { fn g<Item: Into<Key>, S: Extend<Item>>() {} fn f<Item: Into<Key>>() { g::<Item, HyperLogLog>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<HyperLogLog>() } };

    const _: () = { fn f(a: impl AsRef<[u8]>) -> Key { Key::new(a) } };
    const _: () = { fn g<'r, T: 'r + AsRef<[u8]> + ?Sized, S: From<&'r T>>() {} fn f<'r, T: 'r + AsRef<[u8]> + ?Sized>() { g::<T, Key>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<Key>() } };
}

mod log_index {
    use filterlab_log_index::*;

    const _: () = { fn f(a: maps::Params, b: u64) -> Result<maps::Indexer, Error> { maps::Indexer::new(a, b) } };
    const _: () = { fn f(a: &maps::Indexer) -> u64 { maps::Indexer::next_index(a) } };
    const _: () = { fn f(a: &mut maps::Indexer, b: &[maps::Value]) -> Result<u64, Error> { maps::Indexer::add_log(a, b) } };
    const _: () = { fn f(a: &mut maps::Indexer) -> Result<(), Error> { maps::Indexer::add_delimiter(a) } };
    const _: () = { fn f(a: &mut maps::Indexer) -> Vec<maps::Map> { maps::Indexer::take_finished(a) } };
    const _: () = { fn f(a: maps::Indexer) -> Vec<maps::Map> { maps::Indexer::finish(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug>() {} fn f() { g::<maps::Indexer>() } };

    const _: () = { fn f(a: &maps::Found) { match a { maps::Found { indexes: f0, rows_read: f1, marks_read: f2, .. } => { let _: &Vec<u64> = f0; let _: &u64 = f1; let _: &u64 = f2; } } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default + PartialEq + Eq>() {} fn f() { g::<maps::Found>() } };

    const _: () = { fn f(a: &maps::Map) -> u32 { maps::Map::number(a) } };
    const _: () = { fn f(a: &maps::Map) -> &[u64] { maps::Map::marks_by_layer(a) } };
    const _: () = { fn f(a: &maps::Map, b: u32) -> &[u32] { maps::Map::row(a, b) } };
    const _: () = { fn f(a: &maps::Map) -> impl Iterator<Item = (u32, &[u32])> { maps::Map::rows(a) } };
    const _: () = { fn f(a: &maps::Map) -> [u8; 32] { maps::Map::digest(a) } };
    const _: () = { fn f(a: &maps::Map, b: &maps::Value) -> maps::Found { maps::Map::find(a, b) } };
    const _: () = { fn f(a: &maps::Map, b: &[maps::Value]) -> maps::Found { maps::Map::find_any(a, b) } };
    const _: () = { fn f(a: &maps::Map, b: &maps::Pattern) -> maps::Found { maps::Map::search(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<maps::Map>() } };

    const _: () = { const fn f(a: u32, b: u8) -> maps::Layer { maps::Layer::new(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<maps::Layer>() } };

    const _: () = { const C: maps::Params = maps::Params::GETH; };
    const _: () = { fn f(a: u8, b: u8, c: u8, d: &[maps::Layer]) -> Result<maps::Params, Error> { maps::Params::new(a, b, c, d) } };
    const _: () = { const fn f(a: &maps::Params) -> u32 { maps::Params::rows(a) } };
    const _: () = { const fn f(a: &maps::Params) -> u64 { maps::Params::indexes_per_map(a) } };
    const _: () = { fn f(a: &maps::Params, b: u32) -> u32 { maps::Params::row_limit(a, b) } };
    const _: () = { fn f(a: &maps::Params, b: u32) -> u32 { maps::Params::maps_sharing_a_row(a, b) } };
    const _: () = { fn f(a: &maps::Params, b: &maps::Value, c: u32, d: u32) -> u32 { maps::Params::row(a, b, c, d) } };
    const _: () = { fn f(a: &maps::Params, b: &maps::Value, c: u64) -> u32 { maps::Params::column(a, b, c) } };
    const _: () = { fn f(a: &maps::Params) -> f64 { maps::Params::false_match_chance(a) } };
    const _: () = { fn f(a: &maps::Params, b: u64, c: u64) -> u64 { maps::Params::bytes(a, b, c) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<maps::Params>() } };

    const _: () = { fn f(a: &[Address], b: &[Vec<Topic>]) -> Result<maps::Pattern, Error> { maps::Pattern::new(a, b) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq>() {} fn f() { g::<maps::Pattern>() } };

    const _: () = { fn f(a: &[u8]) -> maps::Value { maps::Value::of(a) } };
    const _: () = { fn f(a: &Address, b: &[Topic]) -> Vec<maps::Value> { maps::Value::of_log(a, b) } };
    const _: () = { const fn f(a: &maps::Value) -> &[u8; 32] { maps::Value::as_bytes(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash>() {} fn f() { g::<maps::Value>() } };

    const _: () = { const C: &[u64] = tables::TABLE_SIZES; };

    const _: () = { fn f(a: &tables::Key) { match a { tables::Key::Block(f0) => { let _: &[u8; 32] = f0; } tables::Key::Transaction(f0) => { let _: &[u8; 32] = f0; } tables::Key::Address(f0) => { let _: &Address = f0; } tables::Key::Topic(f0, f1) => { let _: &u8 = f0; let _: &Topic = f1; } _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash>() {} fn f() { g::<tables::Key>() } };

    const _: () = { fn f(a: [u8; 32], b: u64) -> tables::Entry { tables::Entry::block(a, b) } };
    const _: () = { fn f(a: [u8; 32], b: u64, c: u32, d: u32) -> tables::Entry { tables::Entry::transaction(a, b, c, d) } };
    const _: () = { fn f(a: &Address, b: &[Topic], c: u64, d: u32, e: u32) -> Result<Vec<tables::Entry>, Error> { tables::Entry::of_log(a, b, c, d, e) } };
    const _: () = { fn f(a: &tables::Entry) -> &[u8] { tables::Entry::as_bytes(a) } };
    const _: () = { fn f(a: &tables::Entry) -> u64 { tables::Entry::block_number(a) } };
    const _: () = { fn f(a: &tables::Entry) -> Option<u32> { tables::Entry::transaction_index(a) } };
    const _: () = { fn f(a: &tables::Entry) -> Option<u32> { tables::Entry::log_index(a) } };
    const _: () = { fn f(a: &tables::Entry) -> Option<u32> { tables::Entry::logs_before(a) } };
    const _: () = { fn g<S: FromIterator<tables::Entry>>() {} fn f() { g::<tables::Table>() } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash + std::fmt::Debug>() {} fn f() { g::<tables::Entry>() } };

    const _: () = { fn f(a: &tables::Table) -> &[tables::Entry] { tables::Table::entries(a) } };
    const _: () = { fn f(a: &tables::Table, b: tables::Key) -> &[tables::Entry] { tables::Table::find(a, b) } };
    const _: () = { fn f(a: &tables::Table) -> [u8; 32] { tables::Table::root(a) } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default + PartialEq + Eq + FromIterator<tables::Entry>>() {} fn f() { g::<tables::Table>() } };

    const _: () = { fn f(a: &Error) { match a { Error::OutOfRange { name: f0, given: f1, least: f2, most: f3, .. } => { let _: &&'static str = f0; let _: &u64 = f1; let _: &u64 = f2; let _: &u64 = f3; } Error::TooManyTopics(f0) => { let _: &usize = f0; } Error::NoItems => {} _ => {} } } };
    const _: () = { fn g<S: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::error::Error + std::fmt::Display>() {} fn f() { g::<Error>() } };

    const _: () = { fn f(a: Address) -> [u8; 20] { a } };

    const _: () = { fn f(a: Topic) -> [u8; 32] { a } };
}
