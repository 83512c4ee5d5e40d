//! A queue of work, of which a fixed amount runs at once.

use std::io;
use std::sync::{Arc, Mutex, mpsc};

/// An experiment's memory grows with its threads, and the allocator keeps a heap for each.
const MOST_THREADS: usize = 4;

type Work = Box<dyn FnOnce() + Send>;

/// The sending end of the queue.
pub struct Lane(mpsc::Sender<Work>);

impl Lane {
    /// Each worker has a pool of its own, as short work would wait behind long work in a shared one.
    /// The threads last, so that new work reuses the memory that old work has freed.
    pub fn start(workers: usize) -> io::Result<Self> {
        let (sender, queue) = mpsc::channel::<Work>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..workers {
            let threads = rayon::current_num_threads().min(MOST_THREADS);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let (pool, queue) = (pool.map_err(io::Error::other)?, queue.clone());
            let next = move || queue.lock().ok()?.recv().ok();
            let serve = move || std::iter::from_fn(next).for_each(|work| pool.install(work));
            std::thread::Builder::new().spawn(serve)?;
        }
        Ok(Self(sender))
    }

    /// The work must catch its own panics.
    pub fn queue(&self, work: impl FnOnce() + Send + 'static) {
        self.0.send(Box::new(work)).expect("the workers outlive their lane");
    }
}
