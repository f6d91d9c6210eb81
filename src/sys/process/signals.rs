//! SIGINT, SIGTERM and SIGHUP, for the whole program.

use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{fs, io, process, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::cancel::EVERYTHING;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Interrupt = 130,
    /// SIGTERM or SIGHUP.
    Terminate = 143,
}

static RECEIVED: OnceLock<Interrupt> = OnceLock::new();

pub fn interrupted() -> Option<Interrupt> {
    RECEIVED.get().copied()
}

/// From now on a signal cancels every command and calls `on_signal`, on a thread of its own.
/// Another signal exits at once, which leaves the keepers to end their commands.
pub fn handle_signals(on_signal: impl FnOnce(Interrupt) + Send + 'static) -> io::Result<()> {
    let hangup = (!hangup_is_ignored()).then_some(SIGHUP);
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    thread::Builder::new().spawn(move || {
        let mut arrivals = signals.forever();
        let Some(first) = arrivals.next() else { return };
        let kind = if first == SIGINT { Interrupt::Interrupt } else { Interrupt::Terminate };
        RECEIVED.get_or_init(|| kind);
        EVERYTHING.cancel();
        on_signal(kind);
        // `timeout` and closing terminals send two signals for one request.
        let asked = Instant::now();
        if arrivals.any(|_| asked.elapsed() > Duration::from_secs(1)) {
            process::exit(kind as i32);
        }
    })?;
    Ok(())
}

/// As it is under `nohup`.
fn hangup_is_ignored() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask & (1 << (SIGHUP - 1)) != 0)
}
