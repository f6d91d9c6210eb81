//! The one loop that owns the journal. Workers are threads, and report to it over a channel.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::Receiver;
use std::thread::{self, Scope};
use std::time::Duration;

use super::Observer;
use super::steps::Report;
use super::trouble::Trouble;
use super::workshop::Workshop;
use crate::journal::{CommandRan, Event, FailureClass, Run, Step, StepStarted};
use crate::store::Store;
use crate::sys::process;

pub enum Message {
    CommandRan(CommandRan),
    /// The worker of this unit has ended.
    Reported(usize, Result<Report, Trouble>),
    /// The worker of a step of the run as a whole has ended.
    Performed,
    Signal,
}

pub struct Driver<'scope, 'env> {
    pub workshop: &'env Workshop<'env>,
    pub observer: &'scope mut dyn Observer,
    scope: &'scope Scope<'scope, 'env>,
    store: Store,
    inbox: Receiver<Message>,
    workers: usize,
    chores: Vec<thread::ScopedJoinHandle<'scope, ()>>,
}

impl<'scope, 'env> Driver<'scope, 'env> {
    pub fn new(
        workshop: &'env Workshop<'env>,
        scope: &'scope Scope<'scope, 'env>,
        store: Store,
        inbox: Receiver<Message>,
        observer: &'scope mut dyn Observer,
    ) -> Self {
        Self { workshop, observer, scope, store, inbox, workers: 0, chores: Vec::new() }
    }

    pub fn run(&self) -> &Run {
        self.store.run()
    }

    /// The only way in which the state changes.
    pub fn record(&mut self, events: &[Event]) -> Result<(), Trouble> {
        if !events.is_empty() {
            self.store.write(events).map_err(Trouble::Journal)?;
        }
        events.iter().for_each(|event| self.observer.recorded(event, self.store.run()));
        Ok(())
    }

    /// Records what is about to be done, and returns once that is on the disk.
    pub fn announce(&mut self, intent: Event) -> Result<(), Trouble> {
        self.record(&[intent])?;
        self.sync()
    }

    pub fn sync(&mut self) -> Result<(), Trouble> {
        self.store.sync().map_err(Trouble::Journal)
    }

    /// Starts a unit's step, whose report comes from [`receive`](Self::receive).
    pub fn spawn(
        &mut self,
        unit: usize,
        intent: Event,
        step: impl FnOnce() -> Result<Report, Trouble> + Send + 'scope,
    ) -> Result<(), Trouble> {
        self.announce(intent)?;
        let outbox = &self.workshop.outbox;
        let worker = move || drop(outbox.send(Message::Reported(unit, contained(step))));
        thread::Builder::new().spawn_scoped(self.scope, worker).map_err(no_thread)?;
        self.workers += 1;
        Ok(())
    }

    /// Takes a step of the run as a whole, while no unit is at work.
    pub fn perform<T: Send>(
        &mut self,
        step: Step,
        work: impl FnOnce(&Workshop<'_>) -> Result<T, Trouble> + Send,
    ) -> Result<T, Trouble> {
        if process::interrupted().is_some() {
            return Err(Trouble::Interrupted);
        }
        self.announce(Event::StepStarted(StepStarted { step, task: None }))?;
        let workshop = self.workshop;
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, || {
                let result = contained(|| work(workshop));
                let _ = workshop.outbox.send(Message::Performed);
                result
            });
            let worker = worker.map_err(no_thread)?;
            let stop_worker = |_: &Trouble| workshop.limits.cancel.cancel();
            while !matches!(self.receive(None).inspect_err(stop_worker)?, Some(Message::Performed))
            {
            }
            worker.join().unwrap_or_else(|_| Err(crashed()))
        })
    }

    /// Tidying that nothing waits for, and whose failure does no harm.
    pub fn in_background(&mut self, chore: impl FnOnce() + Send + 'scope) {
        self.chores.retain(|chore| !chore.is_finished());
        self.chores.extend(thread::Builder::new().spawn_scoped(self.scope, chore));
    }

    /// The next message that is not merely to be recorded. `None` if `patience` runs out first.
    pub fn receive(&mut self, patience: Option<Duration>) -> Result<Option<Message>, Trouble> {
        let message = match patience {
            Some(patience) => self.inbox.recv_timeout(patience).ok(),
            None => self.inbox.recv().ok(),
        };
        match message {
            Some(Message::CommandRan(ran)) => self.record(&[Event::CommandRan(ran)]).map(|()| None),
            Some(Message::Reported(..)) => {
                self.workers -= 1;
                Ok(message)
            }
            _ => Ok(message),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.workers > 0
    }

    /// The lock is held until nothing that was started under it is left.
    pub fn wait_for_workers(&mut self) {
        while self.is_busy() {
            let _ = self.receive(None);
        }
        self.chores.drain(..).for_each(|chore| drop(chore.join()));
    }
}

/// A worker that died without a word would leave the loop waiting for ever.
fn contained<T>(work: impl FnOnce() -> Result<T, Trouble>) -> Result<T, Trouble> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(crashed()))
}

fn crashed() -> Trouble {
    Trouble::new(
        FailureClass::Environment,
        "a worker crashed",
        "this is a fault in harness; please report it",
    )
}

fn no_thread(error: std::io::Error) -> Trouble {
    Trouble::new(
        FailureClass::Environment,
        format!("cannot start a thread: {error}"),
        "lower --jobs",
    )
}
