//! How the time of `logs-bloom audit` grows with its headers. No other program does this job, so the
//! audit is held to the truth instead: it must name the watched contract just when that is a candidate.

use std::fs;

use anyhow::{Result, ensure};

use super::recordings::HEADERS;
use super::runner::{Runner, best_of, column, milliseconds};
use crate::markdown::print_table;
use crate::random_hashes;

const RUNS: usize = 3;
const CANDIDATES: usize = 100_000;

pub fn report(runner: Runner) -> Result<()> {
    let addresses = random_hashes().map(|one| format!("0x{}", hex::encode(one)));
    let addresses = Vec::from_iter(addresses.take(CANDIDATES + 1));
    let (watched, recordings) = (&addresses[0], HEADERS.names());
    for recording in &recordings {
        let answers =
            runner.output(&format!("logs-bloom query {recording} --address={watched}"))?;
        let answers = column(&answers, "number")?.into_iter().zip(column(&answers, "answer")?);
        let fetched = answers.filter(|(_, answer)| *answer == "maybe").map(|(number, _)| number);
        fs::write(
            runner.folder.join(format!("{recording}.fetched")),
            Vec::from_iter(fetched).join("\n"),
        )?;
    }
    let mut rows = Vec::new();
    for (name, candidates) in
        [("Is a candidate", &addresses[..CANDIDATES]), ("Is not", &addresses[1..])]
    {
        fs::write(runner.folder.join("candidates"), candidates.join("\n"))?;
        let audits = recordings.each_ref().map(|recording| {
            format!(
                "logs-bloom audit {recording} --fetched={recording}.fetched --candidates=candidates"
            )
        });
        for audit in &audits {
            let is_named = runner.output(audit)?.contains(watched);
            ensure!(is_named == candidates.contains(watched), "{audit}: the answer is wrong");
        }
        let [few, many] =
            best_of(RUNS, || Ok([runner.seconds(&audits[0])?, runner.seconds(&audits[1])?]))?;
        rows.push(vec![
            name.into(),
            milliseconds(few),
            milliseconds(many),
            format!("{:.1}x", many / few),
        ]);
    }
    println!(
        "`logs-bloom audit` of {CANDIDATES} candidates, processor time on one thread, the best of {RUNS}:\n"
    );
    let [few, many] = HEADERS.lengths().map(|count| format!("{count} headers"));
    print_table(&["The watched contract", &few, &many, "Growth"], &rows);
    Ok(())
}
