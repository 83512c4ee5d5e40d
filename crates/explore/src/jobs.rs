//! Work on answers, which the page asks after until it is done.
//!
//! Each place on an open page has one job at a time. A job ends at its next report of progress once
//! other settings take its place, once its page is left, or once nobody asks after it.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use filterlab_chain::{Observer, Unit};

use crate::ask::Settings;
use crate::field::Fault;
use crate::lane::Lane;

/// How long a request waits before it settles for the progress so far.
const PATIENCE: Duration = Duration::from_millis(100);
/// Work is called off when its page has not asked after it for this long. Our choice.
const ABANDONED_AFTER: Duration = Duration::from_secs(2);
/// Answers that took longer than [`PATIENCE`] are kept for a return visit.
const ANSWERS_KEPT: usize = 32;
/// As many as one view has, so that none of its quick answers waits for another.
const QUICK_AT_ONCE: usize = 3;

/// Slow jobs hold the most memory, so they run one at a time. No quick one waits for them.
#[derive(Clone, Copy)]
pub enum Pace {
    Quick,
    Slow,
}

/// Which answer, and to what.
#[derive(Clone, PartialEq)]
pub struct Question {
    pub answer: String,
    pub settings: Settings,
}

/// How far the work on an answer has come.
#[derive(Clone, Debug)]
pub enum Status {
    Working {
        stage: String,
        done: u64,
        total: u64,
    },
    /// With the answer's HTML.
    Answered(String),
    Refused(Fault),
}

/// All the answers that are being worked on, and a few finished ones that were slow.
pub struct Jobs {
    quick: Lane,
    slow: Lane,
    /// By page and answer.
    places: Mutex<HashMap<(String, String), Arc<Job>>>,
    kept: Arc<Mutex<VecDeque<(Question, Status)>>>,
}

struct Job {
    question: Question,
    state: Mutex<State>,
    finished: Condvar,
}

struct State {
    status: Status,
    /// `None` once the job is superseded.
    wanted_at: Option<Instant>,
}

/// What a job unwinds with, as the experiments have no other way to be stopped midway. A parallel
/// iterator that reports progress needs `panic_fuse`, or it goes on with its other items.
struct Cancelled;

impl Jobs {
    pub fn start() -> io::Result<Self> {
        let (quick, slow) = (Lane::start(QUICK_AT_ONCE)?, Lane::start(1)?);
        Ok(Self { quick, slow, places: Mutex::default(), kept: Arc::default() })
    }

    /// Starts the work unless it is under way, and waits briefly for it.
    pub fn ask(
        &self,
        page: &str,
        question: Question,
        pace: Pace,
        work: impl FnOnce(&dyn Observer) -> Result<String, Fault> + Send + 'static,
    ) -> Status {
        let (place, mut places) = ((page.to_owned(), question.answer.clone()), lock(&self.places));
        places.retain(|_, job| job.is_wanted());
        let job = match places.get(&place) {
            Some(job) if job.question == question => job.clone(),
            earlier => {
                earlier.inspect(|job| job.cancel());
                if let Some((_, status)) = lock(&self.kept).iter().find(|kept| kept.0 == question) {
                    return status.clone();
                }
                let job = Job::new(question);
                self.queue(job.clone(), pace, work);
                places.insert(place, job.clone());
                job
            }
        };
        drop(places);
        job.wait()
    }

    /// Cancels all the work of a page.
    pub fn leave(&self, page: &str) {
        let places = lock(&self.places);
        places.iter().filter(|(place, _)| place.0 == page).for_each(|(_, job)| job.cancel());
    }

    fn queue(
        &self,
        job: Arc<Job>,
        pace: Pace,
        work: impl FnOnce(&dyn Observer) -> Result<String, Fault> + Send + 'static,
    ) {
        let (kept, started) = (self.kept.clone(), Instant::now());
        let lane = match pace {
            Pace::Quick => &self.quick,
            Pace::Slow => &self.slow,
        };
        lane.queue(move || {
            let status = match catch_unwind(AssertUnwindSafe(|| {
                job.begin("Working", 0, Unit::Items);
                work(&*job)
            })) {
                Ok(outcome) => outcome.map_or_else(Status::Refused, Status::Answered),
                Err(cause) if cause.is::<Cancelled>() => return job.cancel(),
                Err(_) => Status::Refused(
                    "filterlab failed on these settings; its terminal says where".into(),
                ),
            };
            if started.elapsed() > PATIENCE && matches!(status, Status::Answered(_)) {
                let mut kept = lock(&kept);
                kept.truncate(ANSWERS_KEPT - 1);
                kept.push_front((job.question.clone(), status.clone()));
            }
            lock(&job.state).status = status;
            job.finished.notify_all();
        });
    }
}

impl Job {
    fn new(question: Question) -> Arc<Self> {
        let status = Status::Working { stage: "Waiting for other work".into(), done: 0, total: 0 };
        let state = Mutex::new(State { status, wanted_at: Some(Instant::now()) });
        Arc::new(Self { question, state, finished: Condvar::new() })
    }

    fn cancel(&self) {
        lock(&self.state).wanted_at = None;
    }

    fn is_wanted(&self) -> bool {
        lock(&self.state).wanted_at.is_some_and(|at| at.elapsed() < ABANDONED_AFTER)
    }

    fn wait(&self) -> Status {
        let mut state = lock(&self.state);
        state.wanted_at = state.wanted_at.map(|_| Instant::now());
        let working = |state: &mut State| matches!(state.status, Status::Working { .. });
        let waited = self.finished.wait_timeout_while(state, PATIENCE, working);
        waited.unwrap_or_else(PoisonError::into_inner).0.status.clone()
    }
}

impl Observer for Job {
    fn begin(&self, label: &str, total: u64, _: Unit) {
        lock(&self.state).status = Status::Working { stage: label.into(), done: 0, total };
        self.advance(0);
    }

    fn advance(&self, more: u64) {
        if !self.is_wanted() {
            resume_unwind(Box::new(Cancelled));
        }
        if let Status::Working { done, .. } = &mut lock(&self.state).status {
            *done += more;
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn question(value: &str) -> Question {
        Question { answer: "answer".into(), settings: [("field", value.into())].into() }
    }

    /// Starts work that never ends by itself. The channel closes when it has been stopped.
    fn endless(jobs: &Jobs) -> mpsc::Receiver<()> {
        let (alive, watch) = mpsc::channel();
        let work = move |observer: &dyn Observer| {
            alive.send(()).unwrap();
            loop {
                observer.advance(1);
                std::thread::sleep(Duration::from_millis(5));
            }
        };
        assert!(matches!(
            jobs.ask("page", question("old"), Pace::Slow, work),
            Status::Working { .. }
        ));
        watch.recv().unwrap();
        watch
    }

    fn answer(jobs: &Jobs, page: &str, pace: Pace) -> String {
        loop {
            if let Status::Answered(html) =
                jobs.ask(page, question("new"), pace, |_| Ok("new".into()))
            {
                return html;
            }
        }
    }

    #[test]
    fn new_settings_stop_the_work_of_their_own_page_only() {
        let jobs = Jobs::start().unwrap();
        let old = endless(&jobs);
        answer(&jobs, "another page", Pace::Quick);
        assert_eq!(old.try_recv(), Err(mpsc::TryRecvError::Empty));
        lock(&jobs.kept).clear();
        assert_eq!(answer(&jobs, "page", Pace::Slow), "new");
        assert_eq!(old.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    }

    #[test]
    fn slow_work_waits_until_the_page_of_other_slow_work_is_left() {
        let jobs = Jobs::start().unwrap();
        let old = endless(&jobs);
        let second = jobs.ask("another page", question("new"), Pace::Slow, |_| Ok("new".into()));
        assert!(matches!(second, Status::Working { stage, .. } if stage.starts_with("Waiting")));
        jobs.leave("page");
        assert!(lock(&jobs.places).iter().all(|(at, job)| job.is_wanted() == (at.0 != "page")));
        assert_eq!(answer(&jobs, "another page", Pace::Slow), "new");
        assert_eq!(old.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    }

    #[test]
    fn work_that_nobody_asks_after_stops() {
        let stopped = endless(&Jobs::start().unwrap()).recv_timeout(ABANDONED_AFTER * 20);
        assert_eq!(stopped, Err(mpsc::RecvTimeoutError::Disconnected));
    }
}
