//! The leak lab: what a server learns from a light client, and what the client pays.
//!
//! Every privacy figure comes from the same five parts. `docs/attacks.md` gives their methods.
//!
//! - [`world`] is the chain that it happens on, recorded or generated, and who owns what.
//! - [`client`] says what each kind of client sends and fetches as the blocks pass.
//! - [`attacker`] is the server. It is given what it saw and the public chain, and nothing else.
//! - [`score`] marks the attacker's answers against the truth, across users.
//! - [`price`] says what each client downloads, from the recorded blocks.
//!
//! A [`study`] joins those parts for one `leak` command, and `compare` only chooses studies. An
//! [`audit`] runs an attacker alone, on what the user saw their own client do.
//!
//! # How a figure is made
//!
//! Take `leak bip158`. Its study implements the trait `Study` of `score/follow.rs`, in
//! `study/bip158/wallets.rs`.
//!
//! 1. `Study::users` takes wallets from the world. For each, `client/bip158.rs` works out the
//!    blocks whose filter matches, and `Defence::apply` the ones that the server is asked for.
//! 2. `Study::attack` puts those blocks and the public chain into a `ServerView`. `Suspects::of`
//!    gives each script a score from 0 to 1, and `attacker::named` picks the server's answer from
//!    the scores.
//! 3. Only then does the study look at the truth. It marks the answer as a `NamingScore`.
//! 4. `Schedule::follow` repeats this for more users and for earlier times, runs the null control,
//!    and returns an [`Exposure`](score::Exposure).
//!
//! # Add a client
//!
//! A client that only asks other peers for BIP158 blocks is a row of
//! [`FetchPolicy::KNOWN`](client::FetchPolicy::KNOWN), and another BIP37 wallet is a row of
//! `Profile::KNOWN` in the `bip37` crate. A client that shows the server something new takes these
//! steps. The files called `logs_bloom` are an example of the first and the third.
//!
//! 1. In `client/`, write a function from what the user owns to what the server sees. Take any
//!    randomness from a `Seed`.
//! 2. In `price/`, work out from the recorded blocks what it downloads.
//! 3. In `study/`, implement `Study` with that function and an attacker, and run it with
//!    `Schedule::follow`.
//! 4. To show it in `compare`, add a `ClientKind` in `compare/exposure.rs`, and push an
//!    `ExposureRow::attacked` in `compare/bitcoin.rs` or `compare/ethereum.rs`.
//!
//! # Add an attacker
//!
//! 1. In `attacker/`, write a function from what the server saw and the public chain to a score for
//!    each candidate. It must not be given the wallet, or a `GeneratedChain`, which knows the
//!    owners. `attacker/query_bloom.rs` is the shortest example.
//! 2. If it reads evidence that already has an attacker, join its scores to that one's: in
//!    `Suspects::of` for BIP158, in `Server::suspects` for BIP37, or in `Server::scores` for a list
//!    of contracts. The study of that evidence and `compare` then use it, and so does the audit of
//!    either Bitcoin filter.
//! 3. Otherwise call it from a study's `Study::attack`, pass its scores to `attacker::named`, and
//!    mark the answer with `NamingScore::new`.
//! 4. Let `Study::named_for_strangers` run it on users of whom the server can know nothing. That
//!    null control catches an attacker that only guesses.
//!
//! `docs/architecture.md` adds the steps for the output and the tests.

pub mod attacker;
pub mod audit;
pub mod client;
pub mod price;
pub mod score;
pub mod study;
pub mod world;

/// Bytes that no filter can tell from a compressed public key.
fn random_key(generator: &mut filterlab_experiment::Generator) -> [u8; 33] {
    let mut key = filterlab_experiment::random_bytes(generator);
    key[0] = 2 + (key[0] & 1);
    key
}
