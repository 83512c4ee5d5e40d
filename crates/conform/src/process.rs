//! An implementation that is another program: a case a line in, a reply a line out.
//!
//! Each pipe has a thread, so that no program can block us by not reading or not writing.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::reply::{self, Fault, Implementation, LONGEST_REPLY};

/// How long a program whose work is over may take to exit. This and the two limits below are our
/// own choices, made so that no program can hang a run or flood the terminal.
const GRACE: Duration = Duration::from_secs(2);
/// How many bytes from the start of the program's stderr are passed on.
const STDERR_SHOWN: u64 = 64 << 10;
/// How many from its end.
const STDERR_END_SHOWN: usize = 4 << 10;

/// A running program. Dropping it kills it, and whatever it started.
pub struct Process {
    child: Child,
    group: group::Group,
    cases: Option<Sender<String>>,
    lines: Receiver<Result<Vec<u8>, Fault>>,
    stderr_ended: Receiver<()>,
    timeout: Duration,
}

impl Process {
    /// `timeout` is the time allowed for each reply.
    pub fn start(mut command: Command, timeout: Duration) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, group) = group::spawn(&mut command)?;
        let mut stdin = child.stdin.take().expect("piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("piped"));
        let stderr = child.stderr.take().expect("piped");

        let (cases, to_write) = mpsc::channel::<String>();
        // A failure to write shows as a missing reply.
        thread::spawn(move || {
            to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))
        });
        let (read, lines) = mpsc::sync_channel(0);
        thread::spawn(move || {
            std::iter::from_fn(|| next_line(&mut stdout).transpose())
                .filter(|line| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()))
                .try_for_each(|line| read.send(line))
        });
        let (ended, stderr_ended) = mpsc::channel();
        thread::spawn(move || {
            relay(stderr);
            ended.send(())
        });
        Ok(Self { child, group, cases: Some(cases), lines, stderr_ended, timeout })
    }

    /// Closes the program's input. A line left over means that some reply was another case's.
    pub fn finish(mut self) -> Result<(), Fault> {
        self.cases = None;
        match self.lines.recv_timeout(GRACE) {
            Ok(_) => return Err(Fault::TooMany),
            Err(RecvTimeoutError::Disconnected) => _ = self.exit_status(),
            Err(RecvTimeoutError::Timeout) => {}
        }
        Ok(())
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        let started = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if started.elapsed() < GRACE => thread::sleep(Duration::from_millis(5)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Implementation for Process {
    fn ask(&mut self, case: &Value) -> Result<Value, Fault> {
        if let Some(cases) = &self.cases {
            let _ = cases.send(format!("{case}\n"));
        }
        match self.lines.recv_timeout(self.timeout) {
            Ok(line) => reply::parse(&line?),
            // Something that it started may keep its output open after it has ended.
            Err(RecvTimeoutError::Timeout) => {
                Err(self.child.try_wait()?.map_or(Fault::Timeout(self.timeout), Fault::Ended))
            }
            Err(RecvTimeoutError::Disconnected) => {
                Err(self.exit_status().map_or(Fault::Closed, Fault::Ended))
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group.kill();
        // These fail only if the program has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Its last words come before our error.
        let _ = self.stderr_ended.recv_timeout(GRACE);
    }
}

fn next_line(output: &mut impl BufRead) -> Result<Option<Vec<u8>>, Fault> {
    let mut line = Vec::new();
    match output.take(LONGEST_REPLY as u64 + 1).read_until(b'\n', &mut line)? {
        0 => Ok(None),
        length if length > LONGEST_REPLY => Err(Fault::TooLong),
        _ => Ok(Some(line)),
    }
}

/// Passes on the start of the program's stderr, and its end, where a crash is explained.
fn relay(mut from: impl Read) {
    // With our own stderr closed there is nobody to tell.
    let _ = io::copy(&mut from.by_ref().take(STDERR_SHOWN), &mut io::stderr());
    let (mut end, mut is_cut) = (Vec::new(), false);
    while from.by_ref().take(STDERR_SHOWN).read_to_end(&mut end).is_ok_and(|more| more > 0) {
        is_cut |= end.drain(..end.len().saturating_sub(STDERR_END_SHOWN)).len() > 0;
    }
    if is_cut {
        let shown = STDERR_SHOWN >> 10;
        let _ = writeln!(
            io::stderr(),
            "\nnote: the command's stderr is cut after {shown} KiB. It ends:"
        );
    }
    let _ = io::stderr().write_all(&end);
}

/// A process group, so that a wrapper such as `npx` is stopped along with what it runs.
#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::{Arc, Mutex};

    use nix::sys::signal::{Signal, killpg};
    use nix::unistd::Pid;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    /// The process group, by the id of its leader until it has been killed.
    #[derive(Clone)]
    pub struct Group(Arc<Mutex<Option<Pid>>>);

    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        // The terminal's Ctrl-C does not reach another group.
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
        let child = command.process_group(0).spawn()?;
        let group = Group(Arc::new(Mutex::new(Some(Pid::from_raw(child.id() as i32)))));
        let watched = group.clone();
        std::thread::spawn(move || {
            signals.forever().try_for_each(|signal| {
                watched.kill();
                signal_hook::low_level::emulate_default_handler(signal)
            })
        });
        Ok((child, group))
    }

    impl Group {
        /// Only once, since the number may then be given to another process.
        pub fn kill(&self) {
            if let Some(leader) = self.0.lock().ok().and_then(|mut leader| leader.take()) {
                let _ = killpg(leader, Signal::SIGKILL);
            }
        }
    }
}

#[cfg(not(unix))]
mod group {
    use std::process::{Child, Command};

    /// Other systems have no process groups, so there only the program itself is stopped.
    pub struct Group;

    pub fn spawn(command: &mut Command) -> std::io::Result<(Child, Group)> {
        Ok((command.spawn()?, Group))
    }

    impl Group {
        pub fn kill(&self) {}
    }
}
