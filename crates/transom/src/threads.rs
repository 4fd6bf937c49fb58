//! Threads for the engine.

use rayon::{ThreadPool, ThreadPoolBuilder};
use transom_core::{Error, Result};

/// A pool of `count` threads, or of one per core for 0. Work that is installed in it uses no others.
pub fn thread_pool(count: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(8 << 20).build();
    pool.map_err(|error| Error::failed(format!("cannot start threads: {error}")))
}
