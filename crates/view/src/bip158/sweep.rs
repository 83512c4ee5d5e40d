//! The sentences and tables of a sweep over P and M.

use crate::document::{Cell, Document, Present, Table};
use crate::words;
use filterlab_lab::bip158::sweep::{Cost, ParameterSweep, WalletCosts};

const PARAMETERS: &str = "A filter wrongly matches one absent script in M, so a larger M makes \
    longer filters and fewer false matches. P tunes how the filter is compressed. BIP158 has P = 19 \
    and M = 784,931.";
const DOWNLOAD: &str = "The download is the block's filter, whose size is counted, and the block \
    itself whenever the filter wrongly matches, whose share is derived from M.";
const RATES: &str = "The rate is the chance that the wallet fetches a block for nothing. The formula \
    for it is 1 - (1 - 1/M)^scripts, which gives the bytes wasted. It is measured with simulated \
    wallets of random scripts.";

impl Present for ParameterSweep {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(&self.wallets));
        document.paragraph(format!(
            "{} The mean block takes {}, and puts {} scripts into its filter.",
            words::origin(self.origin, &words::counted(self.block_count, "Bitcoin block")),
            words::bytes(self.mean_block_bytes),
            words::number(self.mean_elements)
        ));
        document.details("the parts of each download", |details| {
            let basic = self.wallets.iter().map(|wallet| &wallet.basic);
            let cheapest = self.wallets.iter().map(|wallet| &wallet.cheapest);
            let measured =
                basic.clone().chain(cheapest.clone()).filter_map(|cost| cost.fp_measured);
            details
                .table(table("cheapest", "The cheapest setting, for each block.", cheapest))
                .table(table("basic", "BIP158's own setting, for each block.", basic))
                .table(Table { rows_shown: 0, ..table("costs", "Every setting.", &self.costs) })
                .paragraph(format!("{RATES} {}", words::brackets(measured)))
                .hint("`--table costs` shows every setting that was tried.");
        });
        let approximate = (self.approximate_blocks > 0).then(|| {
            let blocks = words::counted(self.approximate_blocks, "block");
            format!("Approximate: the filters of {blocks} lack spent scripts that are unknown.")
        });
        let notes = [PARAMETERS, DOWNLOAD].map(String::from).into_iter().chain(approximate);
        document.table(savings(&self.wallets)).list(notes);
        document
    }
}

fn savings(wallets: &[WalletCosts]) -> Table {
    Table::of(
        Table::UNNAMED,
        "The download for each block that holds nothing of the wallet's.",
        wallets,
    )
    .column("wallet_scripts", "Wallet's scripts", |wallet| wallet.wallet_scripts)
    .column("basic", "Under BIP158", |wallet| Cell::Bytes(wallet.basic.total_bytes))
    .column("p", "Cheapest P", |wallet| u64::from(wallet.cheapest.p))
    .column("m", "Cheapest M", |wallet| wallet.cheapest.m)
    .column("cheapest", "Under those", |wallet| Cell::Bytes(wallet.cheapest.total_bytes))
    .column("saving", "Saving", |wallet| Cell::Percent(wallet.saving))
    .into()
}

fn table<'a>(name: &'static str, title: &str, costs: impl IntoIterator<Item = &'a Cost>) -> Table {
    let two_places = |bits| Cell::Fixed(bits, 2);
    Table::of(name, title, costs)
        .column("wallet_scripts", "Scripts", |cost| cost.wallet_scripts)
        .column("p", "P", |cost| u64::from(cost.p))
        .column("m", "M", |cost| cost.m)
        .column("bits_per_element", "Bits per script", |cost| cost.bits_per_element.map(two_places))
        .column("filter_bytes", "Filter", |cost| Cell::Bytes(cost.filter_bytes))
        .column("false_block_bytes", "Wasted", |cost| Cell::Bytes(cost.false_block_bytes))
        .column("total_bytes", "Total", |cost| Cell::Bytes(cost.total_bytes))
        .column("predicted_fp", "Rate by formula", |cost| Cell::Percent(cost.predicted_fp))
        .rate("fp_measured", "Rate measured", |cost| cost.fp_measured)
        .into()
}

/// For the smallest wallet, and for the largest if that is another.
fn answer(wallets: &[WalletCosts]) -> String {
    let cost = |wallet: &WalletCosts| words::bytes(wallet.basic.total_bytes);
    let size = |wallet: &WalletCosts| words::counted(wallet.wallet_scripts, "script");
    let saving =
        |WalletCosts { basic, cheapest, saving, .. }: &WalletCosts| match (basic.p, basic.m)
            == (cheapest.p, cheapest.m)
        {
            true => "no other parameters that were tried are cheaper".into(),
            false => format!("other parameters would save {}", words::percent(*saving)),
        };
    let Some((first, others)) = wallets.split_first() else { return String::new() };
    let last = others.last().map(|last| {
        format!(" A wallet of {} downloads {}, and {}.", size(last), cost(last), saving(last))
    });
    format!(
        "Under BIP158, a wallet of {} downloads {} for each block that holds nothing of its own, \
         and {}.{}",
        size(first),
        cost(first),
        saving(first),
        last.unwrap_or_default(),
    )
}
