//! The leak lab: what a server learns from a light client, and what the client pays.
//!
//! Every privacy figure comes from the same parts.
//!
//! - [`world`] is the chain that it happens on, recorded or generated, and who owns what.
//! - [`client`] says what each kind of client sends and fetches as the blocks pass.
//! - [`attacker`] is the server. It is given what it saw and the public chain, and nothing else.
//! - [`score`] marks the attacker's answers against the truth, across users.
//! - [`price`] says what each client downloads, from the recorded blocks.
//!
//! A [`study`] only chooses settings for those parts, and `compare` only chooses studies. An
//! [`audit`] is an attacker alone, on the user's own observation.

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
