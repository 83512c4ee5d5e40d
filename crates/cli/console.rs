//! Everything that goes to stderr: notes, gaps, errors and, on a terminal, a progress bar.

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use filterlab_chain::{Account, Gap, Observer, Unit};
use indicatif::{ProgressBar, ProgressStyle};

use filterlab_view::words::printable;

use crate::secrets::screened;

pub struct Console {
    /// Hidden by `indicatif` when stderr is not a terminal.
    bar: ProgressBar,
    noted: Mutex<HashSet<String>>,
    /// Without one, a gap is only a note.
    account: Option<Account>,
}

impl Console {
    pub fn new(account: Option<Account>) -> Self {
        let bar = ProgressBar::no_length().with_style(style(""));
        Self { bar, noted: Mutex::default(), account }
    }

    /// `None` if no account is kept.
    pub fn gaps(&self) -> Option<Vec<Gap>> {
        self.account.as_ref().map(Account::gaps)
    }

    pub fn list_gaps(&self, gaps: &[Gap]) {
        filterlab_view::gap_points(gaps).iter().for_each(|point| self.print("incomplete", point));
    }

    /// Clears the progress bar, so that results start on a clean line.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    pub fn error(&self, message: &str) {
        self.print("error", message);
    }

    fn print(&self, label: &str, message: &str) {
        let message = &screened(message);
        // With stderr closed there is nobody to tell.
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{label}: {}", printable(message)));
    }
}

impl Observer for Console {
    fn note(&self, message: &str) {
        if self.noted.lock().unwrap_or_else(PoisonError::into_inner).insert(message.into()) {
            self.print("note", message);
        }
    }

    fn gap(&self, gap: Gap) {
        match &self.account {
            // It goes into the result too, which is not screened as messages are.
            Some(account) => {
                let file = gap.file.as_deref().map(screened);
                account.gap(Gap { what: screened(&gap.what), file, ..gap })
            }
            None => self.note(&gap.to_string()),
        }
    }

    fn begin(&self, label: &str, total: u64, unit: Unit) {
        let amount = match unit {
            Unit::Bytes => "{decimal_bytes}/{decimal_total_bytes}",
            Unit::Items => "{human_pos}/{human_len}",
        };
        self.bar.reset();
        self.bar.set_style(style(&format!("{{msg}} [{{bar:30}}] {amount}, {{eta}} left")));
        self.bar.set_length(total);
        self.bar.set_message(label.to_owned());
    }

    fn advance(&self, done: u64) {
        self.bar.inc(done);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ")
}
