//! The sentences and tables of one tested transaction, and of one `merkleblock`.

use filterlab_check::bip37::merkleblock::Proof;
use filterlab_check::bip37::transaction::{Element, Part, TestedTransaction};

use crate::document::{Cell, Document, Present, Table};
use crate::words;

impl Present for TestedTransaction {
    fn document(&self) -> Document {
        let held = |tested| {
            self.elements.iter().filter(move |e| e.in_filter && e.part.is_tested() == tested)
        };
        let mut document = Document::default();
        let because =
            held(true).next().map(|first| format!(", because the filter holds {}", name(first)));
        document.paragraph(match self.matched {
            true if self.matches_everything => {
                "A node would send this transaction, because the filter matches everything.".into()
            }
            true => format!("A node would send this transaction{}.", because.unwrap_or_default()),
            false => "A node would not send this transaction, because the filter holds none of \
                      the elements that a node tests."
                .into(),
        });
        document.paragraph(format!("The transaction is {}.", self.txid));
        document.table(
            Table::of("elements", "", &self.elements)
                .column("part", "Element", |row| Cell::name(row.part))
                .column("index", "Input/output", |row| row.index.map(Cell::Id))
                .column("in_filter", "In filter", |row| row.in_filter)
                .column("data", "Bytes, as they are hashed", |row| match row.data.len() {
                    0..=72 => Cell::from(&*row.data),
                    _ => Cell::from(&*row.data).worded(format!("{:.70}..", row.data)),
                }),
        );
        let untested = held(false)
            .next()
            .map(|first| format!("The filter holds {}, which no node tests.", name(first)));
        let updated = self.updated.then(|| {
            "The node then adds the matching outputs to its copy of the filter, so that the \
             transactions which spend them match too."
                .into()
        });
        let earlier = (!self.matched).then(|| {
            "This tests the filter as it was loaded. A node's copy may have grown since, by the \
             outputs of earlier matches."
                .into()
        });
        document.list([untested, updated, earlier].into_iter().flatten());
        document
    }
}

fn name(element: &Element) -> String {
    let index = element.index.unwrap_or_default();
    match element.part {
        Part::Txid => "its txid".into(),
        Part::OutputPush => format!("a push in output {index}"),
        Part::Outpoint => format!("the outpoint of input {index}"),
        Part::ScriptSigPush => format!("a push in the scriptSig of input {index}"),
        Part::WitnessItem => format!("an item in the witness of input {index}"),
        Part::WholeOutputScript => format!("the whole script of output {index}"),
    }
}

impl Present for Proof {
    fn document(&self) -> Document {
        let mut document = Document::default();
        let proved = words::counted(self.matches.len() as u64, "transaction");
        document.paragraph(match (&self.reason, self.proof_of_work) {
            (Some(reason), _) => format!("This message proves nothing, because {reason}."),
            (None, true) => format!(
                "This merkleblock is valid. It proves {proved} to be in its block, and the \
                 block's header meets its own proof-of-work target."
            ),
            (None, false) => format!(
                "This merkleblock cannot be trusted, although its proof of {proved} fits the header."
            ),
        });
        if !self.proof_of_work {
            document.paragraph(
                "The block's header misses its own proof-of-work target, so it is damaged or made up.",
            );
        }
        let stated = words::counted(self.transactions, "transaction");
        document
            .paragraph(format!("The block is {}, and is said to have {stated} in all.", self.hash));
        document.table(
            Table::of("matches", "", &self.matches)
                .column("index", "Position in block", |row| Cell::Id(row.index))
                .column("txid", "Matched transaction", |row| row.txid.to_string()),
        );
        document.paragraph(
            "A merkleblock cannot show that its block is in the best chain, or that the node left \
             out no match.",
        );
        document
    }
}
