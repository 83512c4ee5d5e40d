//! The intermediate values of a filter, as a vector lists them.

use bitcoin::VarInt;
use bitcoin::consensus::encode::deserialize_partial;
use filterlab_bip158::{Key, Params, plain};
use filterlab_mistakes::bip158::{Coded, Mistake, value, widest};
use serde_json::{Value, json};

use crate::compare::bare_hex;

/// A set on its way to a filter.
pub struct Intermediates {
    /// Each element's hash and value.
    hashed: Vec<(u64, u64)>,
    coded: Coded,
    pub filter: Vec<u8>,
}

impl Intermediates {
    pub fn of(params: Params, key: &Key, elements: &[Vec<u8>], planted: Option<Mistake>) -> Self {
        let (n, planted) = (elements.len(), planted.as_slice());
        let hashes = elements.iter().map(|element| key.hash(element));
        let hashed = Vec::from_iter(hashes.map(|hash| (hash, value(params, hash, n, planted))));
        let coded = Coded::of(params, hashed.iter().map(|&(_, value)| value).collect(), planted);
        Self { hashed, filter: coded.filter(planted), coded }
    }

    pub fn fields(&self) -> Value {
        let element =
            |(hash, value): &(u64, u64)| json!({"siphash": format!("{hash:016x}"), "value": value});
        let mut fields = json!({"n": self.coded.n, "filter": hex::encode(&self.filter)});
        fields["elements"] = self.hashed.iter().map(element).collect();
        fields["sorted_values"] = self.coded.sorted[..].into();
        fields["deltas"] = self.coded.deltas().collect();
        fields
    }
}

/// N, and the values if they can be read, from the filter in a reply.
pub fn decode(params: Params, reply: &Value) -> Option<Value> {
    let filter = hex::decode(bare_hex(reply["filter"].as_str()?)).ok()?;
    let (VarInt(n), start) = deserialize_partial(&filter).ok()?;
    let values = plain::decode(widest(params), n.try_into().ok()?, &filter[start..]).ok()?;
    Some(json!({"n": n, "sorted_values": values}))
}
