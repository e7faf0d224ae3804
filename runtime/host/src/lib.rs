//! What a Pipesmith executable needs of its process: flags, environment, logs and signals.

mod bounded;
pub mod env;
pub mod env_file;
pub mod flags;
pub mod log;
pub mod owner;
mod ready;
pub mod secrets;
pub mod setting;
pub mod stop;
pub mod text;

use std::io;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle, Scope, ScopedJoinHandle};

use pipesmith_core::{Result, error, limits};
use rustix::process::{Resource, getrlimit};

pub use bounded::read_within;
pub use ready::{ReadyDelay, announce_ready, delay_ready, is_ready, is_ready_delayed};

/// Applies the run flags to this process, and makes SIGINT and SIGTERM ask for a stop.
pub fn start(flags: &flags::RunFlags) -> Result<()> {
    flags::CURRENT.get_or_init(|| flags.clone());
    if let Some(level) = flags.log_level {
        log::force_level(level);
    }
    if let Some(bytes) = flags.max_message_bytes {
        limits::set_max_message_bytes(bytes);
    }
    keep_freed_memory();
    env::apply(&flags.env)?;
    env::export()?;
    stop::listen_for_signals()
}

/// Chunks' buffers come and go all the time, and glibc would return each to the kernel, to be faulted in
/// again. Once it has seen a large block freed, it keeps up to twice as much (see `mallopt(3)`).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(2 << 20)));
}

/// Starts a thread whose stack is large enough to run mappings.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let started = thread_builder(name).spawn(owner::inherited_by(work));
    started.map_err(|cause| error!("cannot start a thread: {cause}"))
}

/// As [`spawn`], for a thread that borrows.
pub fn spawn_scoped<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, T>> {
    thread_builder(name).spawn_scoped(scope, owner::inherited_by(work))
}

/// What [`spawn`] starts threads with. A thread that is started from this alone has no [`owner`].
pub fn thread_builder(name: &str) -> thread::Builder {
    thread::Builder::new().name(name.to_owned()).stack_size(stack_bytes())
}

/// The stack of every thread that runs mappings. `ulimit -v` and `-d` count even its unused pages, so
/// under those it shrinks to leave room for the work.
pub fn stack_bytes() -> usize {
    static BYTES: LazyLock<usize> = LazyLock::new(|| {
        let caps =
            [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
        let share = caps.min().and_then(|cap| usize::try_from(cap / 64).ok());
        share.unwrap_or(usize::MAX).clamp(16 << 20, limits::STACK_BYTES)
    });
    *BYTES
}

/// Locks a mutex whether or not it is poisoned: a panic is reported where it happens.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
