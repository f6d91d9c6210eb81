//! What keeps a call from being made although its task could pay for it: quota, and `maxCost`.

use std::collections::HashMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::config::Settings;
use crate::config::preset::Binding;
use crate::journal::{FailureClass, Halt, Park, Run};

/// How long an adapter rests when its provider names no time.
const GUESS: SignedDuration = SignedDuration::from_mins(1);

pub enum Hold {
    Cost { spent: f64, limit: f64 },
    Quota(Park),
}

impl Hold {
    pub fn halt(&self) -> Halt {
        let (class, detail) = match self {
            Self::Cost { spent, limit } => (
                FailureClass::BudgetExceeded,
                format!("the run has cost ${spent:.2}, and `maxCost` is ${limit:.2}"),
            ),
            Self::Quota(Park { adapter, until, .. }) => {
                (FailureClass::ProviderQuota, format!("{adapter} has no quota until {until:.0}"))
            }
        };
        Halt { class: Some(class), detail: detail.into(), route: None }
    }
}

#[derive(Default)]
pub struct Quota {
    /// What kept units from a free place, when places were last given out.
    pub holds: Vec<Hold>,
    /// Refusals in a row, by adapter.
    refusals: HashMap<String, u8>,
    /// By unit: the adapter of the call in flight, and its refusals when the call began.
    in_flight: HashMap<usize, (String, u8)>,
}

impl Quota {
    pub fn hold(&self, binding: &Binding, run: &Run, settings: &Settings) -> Option<Hold> {
        // Sums of cents are not exact in binary, and reaching the limit must count.
        if let Some(limit) = settings.max_cost.filter(|&limit| run.metered_cost + 1e-9 >= limit) {
            return Some(Hold::Cost { spent: run.metered_cost, limit });
        }
        let park = run.parked.get(&binding.adapter.name)?;
        (park.until > Timestamp::now() || self.has_given_up_on(park))
            .then(|| Hold::Quota(park.clone()))
    }

    pub fn call_started(&mut self, unit: usize, adapter: &str) {
        let refusals = self.refusals.get(adapter).copied().unwrap_or_default();
        self.in_flight.insert(unit, (adapter.to_owned(), refusals));
    }

    /// Parks the adapter of a refused call.
    pub fn call_ended(
        &mut self,
        unit: usize,
        was_refused: bool,
        resume_at: Option<Timestamp>,
    ) -> Option<Park> {
        let (adapter, refusals_then) = self.in_flight.remove(&unit)?;
        let refusals = self.refusals.entry(adapter.clone()).or_default();
        // Calls that were in flight together are refused together, which is one refusal.
        *refusals = if was_refused { (*refusals).max(refusals_then + 1) } else { 0 };
        let until = resume_at.unwrap_or_else(|| Timestamp::now() + GUESS);
        was_refused.then_some(Park { adapter, until, stated: resume_at.is_some() })
    }

    fn has_given_up_on(&self, park: &Park) -> bool {
        self.refusals.get(&park.adapter).is_some_and(|&refusals| refusals >= 2)
    }

    /// Of the parks that units are waiting on, the one that ends first.
    pub fn earliest(&self) -> Option<&Park> {
        let parks = self.holds.iter().filter_map(|hold| match hold {
            Hold::Quota(park) => Some(park),
            Hold::Cost { .. } => None,
        });
        parks.min_by_key(|park| (self.has_given_up_on(park), park.until))
    }

    /// The time until the adapter is tried again. `None` if this process will not try it again.
    pub fn patience(&self, park: &Park) -> Option<Duration> {
        let left =
            Duration::try_from(park.until.duration_since(Timestamp::now())).unwrap_or_default();
        (!self.has_given_up_on(park)).then_some(left)
    }

    pub fn is_worth_waiting(&self, park: &Park, settings: &Settings) -> bool {
        self.patience(park).is_some_and(|left| left <= settings.max_wait.duration())
    }
}
