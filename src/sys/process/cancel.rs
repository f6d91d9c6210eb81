//! A switch that one thread throws to stop the commands of others.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Thrown by a signal. It stops whatever any other switch would.
pub(super) static EVERYTHING: LazyLock<Cancel> = LazyLock::new(Cancel::default);

#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    thrown: bool,
    alarms: Vec<Weak<(PipeReader, PipeWriter)>>,
}

/// A pipe that becomes readable on cancellation, so that `poll` can wait for that too.
pub(super) struct Alarm(Arc<(PipeReader, PipeWriter)>);

impl Alarm {
    pub fn pipe(&self) -> &PipeReader {
        &self.0.0
    }
}

impl Cancel {
    pub fn cancel(&self) {
        let mut state = self.state();
        state.thrown = true;
        state.alarms.drain(..).filter_map(|alarm| alarm.upgrade()).for_each(|pipe| ring(&pipe.1));
    }

    pub fn is_cancelled(&self) -> bool {
        let thrown = self.state().thrown;
        thrown || EVERYTHING.state().thrown
    }

    /// Returns false if cancellation cut the sleep short.
    pub fn sleep(&self, duration: Duration) -> bool {
        let (started, alarm) = (Instant::now(), self.alarm(true).ok());
        while !self.is_cancelled() {
            let Some(left) = duration.checked_sub(started.elapsed()) else { return true };
            let mut pipes: Vec<_> =
                alarm.iter().map(|alarm| PollFd::new(alarm.pipe(), PollFlags::IN)).collect();
            let _ = poll(&mut pipes, Timespec::try_from(left).ok().as_ref());
        }
        false
    }

    pub(super) fn alarm(&self, on_signal: bool) -> io::Result<Alarm> {
        let pipe = Arc::new(io::pipe()?);
        for switch in [Some(self), on_signal.then(|| &*EVERYTHING)].into_iter().flatten() {
            let mut state = switch.state();
            if state.thrown {
                ring(&pipe.1);
            }
            state.alarms.retain(|alarm| alarm.strong_count() > 0);
            state.alarms.push(Arc::downgrade(&pipe));
        }
        Ok(Alarm(pipe))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn ring(mut pipe: &PipeWriter) {
    // It cannot fail: the reader is alive, and the pipe holds a few bytes at most.
    let _ = pipe.write_all(&[0]);
}
