//! From a file to the scripts and branches that are watched.

use std::collections::HashSet;

use bitcoin::{Address, ScriptBuf};
use filterlab_chain::bitcoin::{Branch, Implied, MAX_SCRIPTS, Watched, WatchedScript, Watchlist};
use filterlab_chain::{Cause, Gap, GapKind, Observer, Place, ReadError};
use filterlab_formats::Source;

use crate::content::Content;
use crate::derive::Deriver;
use crate::exports::{self, Export};
use crate::item::{self, Descriptor, Found, Item, Notation};
use crate::sorting::Sorting;
use crate::unwatched::{self, Unwatched};
use crate::{cosigners, implied, layout, line, reached};

/// How far along each branch we look for an address that the file mentions, beyond the index that
/// the file says the wallet has reached. It equals the default of `--derive`.
const ADDRESSES_SEARCHED: u32 = 1_000;

/// Reads a wallet without deriving its ranges. Whatever of it cannot be watched is reported to
/// `observer` as a gap.
pub fn read_watchlist(source: &Source, observer: &dyn Observer) -> Result<Watchlist, ReadError> {
    let fault = |cause| source.error(Place::WholeFile, cause);
    let note = |text: &str| observer.note(&format!("{}: {text}", source.name()));
    let gap = |what: &str, remedy: &str| {
        let what = format!("{}: {what}.", source.name());
        observer.gap(Gap::new(GapKind::Unwatched, what, remedy).in_file(source.name()));
    };
    let content = Content::read(source)?;
    let export = exports::recognise(&content).transpose().map_err(fault)?;
    let Items { listed: mut items, mut aside, mentioned } =
        items_of(source, &content.text, export.as_ref())?;
    cosigners::settle(&mut items, &mut aside, export.is_none().then_some(&content))
        .map_err(fault)?;
    if items.iter().any(|item| item.written() == Some(Notation::KeyOfAnyType)) {
        note(
            "a bare xpub or public key does not say which type of address it pays to, so every \
             single-key type is watched; if it is one key of a multisig wallet, give that \
             wallet's descriptor",
        );
    }
    cosigners::doubts(&items).for_each(note);
    let network = items.iter().find_map(Item::network);
    let mut unwatched = unwatched::beyond(&items, &content, export.is_some());
    let (reached, gap_limit) = (reached::highest_index(&content), reached::gap_limit(&content));
    let list =
        Watchlist { entries: entries_of(items, source, &note)?, network, reached, gap_limit };
    if let Some(export) = export {
        confirm(&export.first_addresses, &list, source)?;
        if !gives_any(&list, &export.likely_addresses)? {
            unwatched.push(unwatched::OWNER_OF_ADDRESSES);
        }
        unwatched.extend(export.unwatched);
        export.note.into_iter().for_each(note);
    }
    unwatched.into_iter().for_each(|Unwatched { what, remedy }| gap(what, remedy));
    if let count @ 1.. = count_unwatched(aside, &list)? {
        gap(
            &format!(
                "some of its addresses, keys or descriptors are not watched, {count} in all. They \
                 stand after a #, or in a column or JSON key that is not named for them"
            ),
            "Move those that are the wallet's under a name such as `address`, `xpub` or \
             `descriptor`, and delete the others.",
        );
    }
    if let count @ 1.. = count_unwatched(mentioned, &list)? {
        note(&format!("addresses or keys in labels and the like, which are not watched: {count}"));
    }
    Ok(list)
}

/// A file's items, by how each was [`Found`].
#[derive(Default)]
struct Items {
    listed: Vec<Item>,
    aside: Vec<Item>,
    mentioned: Vec<Item>,
}

fn items_of(source: &Source, text: &str, export: Option<&Export>) -> Result<Items, ReadError> {
    let fault = |cause| source.error(Place::WholeFile, cause);
    let mut items = Items::default();
    let mut sink = |found| {
        match found {
            Found::Listed(item) => items.listed.push(item),
            Found::Aside(item) => items.aside.push(item),
            Found::Mentioned(item) => items.mentioned.push(item),
        }
        match items.listed.len() {
            0..=MAX_SCRIPTS => Ok(()),
            _ => Err(Cause::OverLimit { limit: MAX_SCRIPTS, of: "scripts in a wallet" }),
        }
    };
    match export {
        Some(export) => export
            .lines
            .iter()
            .try_for_each(|line| line::read_line(line, &mut sink))
            .map_err(fault)?,
        None => layout::each_item(source, text, &mut sink)?,
    }
    if items.listed.is_empty() {
        let has_none = items.aside.is_empty() && items.mentioned.is_empty();
        let place = if has_none { "" } else { " in a column or key named for one" };
        return Err(fault(Cause::Malformed(format!("it holds no {}{place}", item::KINDS))));
    }
    Ok(items)
}

fn entries_of(
    items: Vec<Item>,
    source: &Source,
    note: &dyn Fn(&str),
) -> Result<Vec<Watched>, ReadError> {
    let (mut entries, mut seen, mut implied) = (Vec::new(), HashSet::new(), Vec::new());
    for item in items {
        let is_typed_key = item.written() == Some(Notation::KeyOfOneType);
        let (descriptors, sorting) = match item {
            Item::Script(script, _) => {
                entries.push(Watched::Script(WatchedScript { script, keys: Vec::new() }));
                continue;
            }
            Item::Descriptors { descriptors, sorting, .. } => (descriptors, sorting),
        };
        for descriptor in descriptors.into_iter().filter(|one| seen.insert(sorting.spell(one))) {
            let others = implied::branches(&descriptor);
            if !descriptor.has_wildcard()
                && descriptor.iter_pk().any(|key| key.xkey_network().is_some())
            {
                note(match others.is_empty() {
                    true => "a descriptor has no wildcard (/*), so it gives one address",
                    false => {
                        "a descriptor has no wildcard (/*) and ends at an account's keys, which \
                         implies the branches /0/* and /1/*"
                    }
                });
            }
            let change = implied::native_change(&descriptor).filter(|_| is_typed_key);
            implied.extend(
                others.into_iter().chain(change).map(|(one, why)| (one, sorting.clone(), why)),
            );
            entries.extend(watch(&descriptor, &sorting, None, source)?);
        }
    }
    for (descriptor, sorting, why) in implied {
        if seen.insert(sorting.spell(&descriptor)) {
            entries.extend(watch(&descriptor, &sorting, Some(why), source)?);
        }
    }
    Ok(entries)
}

fn watch(
    descriptor: &Descriptor,
    sorting: &Sorting,
    implied: Option<Implied>,
    source: &Source,
) -> Result<Vec<Watched>, ReadError> {
    let source = source.clone();
    let fault = move |cause| source.error(Place::WholeFile, cause);
    let deriver = Deriver::new(descriptor, sorting).map_err(&fault)?;
    let derive = Box::new(move |range| deriver.scripts(range).map_err(&fault));
    Ok(match descriptor.has_wildcard() {
        true => {
            vec![Watched::Branch(Branch { descriptor: sorting.spell(descriptor), implied, derive })]
        }
        false => derive(0..1)?.into_iter().map(Watched::Script).collect(),
    })
}

/// Strikes from `scripts` those that the list holds among the first `depth` of each branch.
fn strike(scripts: &mut HashSet<ScriptBuf>, list: &Watchlist, depth: u32) -> Result<(), ReadError> {
    for listed in list.scripts() {
        scripts.remove(&listed.script);
    }
    for branch in list.branches() {
        for derived in (branch.derive)(0..if scripts.is_empty() { 0 } else { depth })? {
            scripts.remove(&derived.script);
        }
    }
    Ok(())
}

/// An export that states its first address shows whether its policy was understood.
fn confirm(addresses: &[String], list: &Watchlist, source: &Source) -> Result<(), ReadError> {
    let fault = |cause| source.error(Place::WholeFile, cause);
    let script = |text: &String| match text.parse::<Address<_>>() {
        Ok(address) => Ok(address.assume_checked().script_pubkey()),
        Err(_) => Err(fault(item::bad_address())),
    };
    let mut scripts = addresses.iter().map(script).collect::<Result<_, _>>()?;
    strike(&mut scripts, list, 1)?;
    let text = "its keys do not give the first address that it states, so it is damaged or of a \
                kind that filterlab misreads; export the wallet's descriptor";
    scripts.is_empty().then_some(()).ok_or_else(|| fault(Cause::Malformed(text.into())))
}

/// Whether a branch has one of `addresses`, or there is nothing to compare.
fn gives_any(list: &Watchlist, addresses: &[String]) -> Result<bool, ReadError> {
    let parsed = addresses.iter().filter_map(|text| text.parse::<Address<_>>().ok());
    let scripts: HashSet<_> = parsed.map(|one| one.assume_checked().script_pubkey()).collect();
    if scripts.is_empty() || list.branches().next().is_none() {
        return Ok(true);
    }
    for branch in list.branches() {
        if (branch.derive)(0..searched(list))?.iter().any(|one| scripts.contains(&one.script)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn searched(list: &Watchlist) -> u32 {
    ADDRESSES_SEARCHED + list.reached.min((MAX_SCRIPTS / list.branches().count().max(1)) as u32)
}

fn count_unwatched(aside: Vec<Item>, list: &Watchlist) -> Result<usize, ReadError> {
    let (mut scripts, mut others) = (HashSet::new(), 0);
    for item in aside {
        match item {
            Item::Script(script, _) => drop(scripts.insert(script)),
            Item::Descriptors { .. } => others += 1,
        }
    }
    strike(&mut scripts, list, searched(list))?;
    Ok(scripts.len() + others)
}
