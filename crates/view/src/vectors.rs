//! The sentences and tables of test vectors.

use crate::document::{Document, Present, Table};
use crate::words;
use filterlab_conform::Vectors;

impl Present for Vectors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "There are {} for `{}`, generated from seed {}. `--format json` gives their inputs and \
             expected values.",
            words::counted(self.vectors.len() as u64, "test vector"),
            self.filter,
            self.seed.value()
        ));
        document.table(
            Table::of("vectors", "", &self.vectors)
                .column("name", "Vector", |vector| &*vector.name)
                .column("catches", "The mistake that it catches", |vector| vector.catches),
        );
        document
    }
}
