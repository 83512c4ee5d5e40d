//! Which column of a table holds which field or argument.

use filterlab_chain::{ColumnContent, ExportColumn};

use crate::ethereum::fields::Key;
use crate::rename::{Rename, Role};

/// viem and web3.py keep a log's arguments under the first of these, and web3.js under the second.
pub(super) const ARGUMENT_OBJECTS: [&str; 2] = ["args", "returnValues"];

/// Reads each `ours=theirs` of `--column`, given the names of the events' `arguments`.
pub fn parse_renames(texts: &[String], arguments: &[String]) -> Result<Vec<Rename>, String> {
    let mut renames = Vec::new();
    for text in texts {
        let (ours, theirs) =
            text.split_once('=').ok_or("write it as ours=theirs, such as address=token")?;
        let (ours, theirs) = (ours.trim(), theirs.trim());
        let key = Key::of(ours).filter(|key| !matches!(key, Key::From | Key::To));
        let named = Vec::from_iter(arguments.iter().filter(|name| is_named_for(ours, name)));
        if !named.is_empty() && !key.is_some_and(is_of_a_log) {
            renames.extend(named.iter().map(|name| Rename::new(name, theirs, Role::Argument)));
        } else if key.is_some() {
            renames.push(Rename::new(ours, theirs, Role::Field));
        } else {
            let others = match arguments {
                [] => "an argument that `verify --event` declares".into(),
                all => format!("an argument of the event ({})", all.join(", ")),
            };
            return Err(format!(
                "`{ours}` is no field that filterlab reads; ours comes first, such as \
                 block_number, log_index, transaction_hash, address, topic0, data, or {others}"
            ));
        }
    }
    renames.extend(arguments.iter().map(|name| Rename::new(name, "", Role::Declared)));
    Ok(renames)
}

/// Case and separators do not count, so `token_id` and `args.tokenId` are named for `_tokenId`.
fn is_named_for(heading: &str, argument: &str) -> bool {
    let plain = |name| str::chars(name).filter(|c| !"_ -\u{feff}".contains(*c));
    let inner = heading.split_once('.').filter(|(outer, _)| ARGUMENT_OBJECTS.contains(outer));
    let heading = inner.map_or(heading, |(_, inner)| inner);
    plain(heading).flat_map(char::to_lowercase).eq(plain(argument).flat_map(char::to_lowercase))
}

/// Whether a log's value for this key is held against anything.
fn is_of_a_log(key: Key) -> bool {
    use Key::*;
    matches!(key, BlockNumber | BlockHash | ChainId | TransactionHash | TransactionIndex)
        || matches!(key, LogIndex | Index | Address | ContractAddress)
        || matches!(key, Topics | Topic(_) | Data | Removed)
}

/// The renames that apply to a table with these headings, which are then marked as found.
fn applying<'a>(renames: &'a [Rename], role: Role, headings: &[&str]) -> Vec<&'a Rename> {
    let applies = |one: &&Rename| {
        one.role == role && (one.heading.is_empty() || headings.iter().any(|name| one.names(name)))
    };
    renames.iter().filter(applies).inspect(|rename| _ = rename.is_found.set(())).collect()
}

/// A renamed field is read from its column alone, in the tables that have that column.
pub(super) fn keys_of(headings: &[&str], renames: &[Rename]) -> Vec<Option<Key>> {
    let (fields, arguments) =
        (applying(renames, Role::Field, headings), applying(renames, Role::Argument, headings));
    let key = |heading: &&str| {
        let own =
            Key::of(heading).map(|key| if key == Key::Block { Key::BlockNumber } else { key });
        let is_free = |own: &Key| {
            fields.iter().all(|one| Key::of(&one.ours) != Some(*own))
                && !(is_of_a_log(*own) && arguments.iter().any(|one| one.names(heading)))
        };
        let renamed = fields.iter().find(|rename| rename.names(heading));
        renamed.and_then(|rename| Key::of(&rename.ours)).or(own.filter(is_free))
    };
    let mut keys: Vec<_> = headings.iter().map(key).collect();
    // Undecoded data comes with topics. Without them, `data` is rather the argument of that name.
    let has_topics = keys.iter().flatten().any(|key| matches!(key, Key::Topics | Key::Topic(_)));
    for (key, heading) in keys.iter_mut().zip(headings).filter(|_| !has_topics) {
        let is_declared = renames
            .iter()
            .any(|one| one.role == Role::Declared && is_named_for(heading, &one.ours));
        key.take_if(|key| *key == Key::Data && is_declared);
    }
    keys
}

/// Keeps only the keys that say something of a log. Where two name one field, the surer is kept.
pub(super) fn keep_those_of_a_log(keys: &mut [Option<Key>]) {
    let [has_index, has_address, has_list] =
        [Key::LogIndex, Key::Address, Key::Topics].map(|key| keys.contains(&Some(key)));
    for key in keys {
        key.take_if(|key| match key {
            Key::Index => has_index,
            Key::ContractAddress => has_address,
            Key::Topic(_) => has_list,
            key => !is_of_a_log(*key),
        });
    }
}

/// What each column of a table of logs holds, given the keys that were kept.
pub(super) fn columns_of(
    headings: &[&str],
    keys: &[Option<Key>],
    renames: &[Rename],
) -> Vec<ExportColumn> {
    let renamed = applying(renames, Role::Argument, headings);
    let column = |(heading, key): (&&str, &Option<Key>)| {
        let is_own = |one: &&Rename| {
            one.role == Role::Declared
                && key.is_none()
                && is_named_for(heading, &one.ours)
                && renamed.iter().all(|other| other.ours != one.ours)
        };
        let given = renamed.iter().copied().filter(|one| one.names(heading));
        let arguments = given.chain(renames.iter().filter(is_own)).map(|one| one.ours.clone());
        let content = match (Vec::from_iter(arguments), key) {
            (arguments, _) if !arguments.is_empty() => ColumnContent::Arguments(arguments),
            (_, Some(Key::Data)) => ColumnContent::Data,
            (_, Some(_)) => ColumnContent::Field,
            (_, None) => ColumnContent::Unknown,
        };
        ExportColumn { heading: (*heading).into(), content }
    };
    headings.iter().zip(keys).map(column).collect()
}
