//! Whether to try a call again, and when. The time is an argument, so that no test waits.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::Instant;

use super::error::Fault;
use super::{Cause, DialOptions};

pub(super) struct Patience {
    wait: Duration,
    wait_if_alive: Duration,
    backoff: ExponentialBackoff,
    first_fault: Option<Instant>,
    /// The start of the present run of faults with no word from the server.
    silent_since: Option<Instant>,
    noticed: bool,
}

impl Patience {
    pub fn new(options: &DialOptions) -> Self {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(20))
            .with_max_delay(Duration::from_millis(500))
            .with_jitter()
            .without_max_times();
        Self {
            wait: options.wait,
            wait_if_alive: options.wait_if_alive.max(options.wait),
            backoff: backoff.build(),
            first_fault: None,
            silent_since: None,
            noticed: false,
        }
    }

    /// The pause before the next attempt, given that the one begun at `started` has just failed.
    pub fn pause_after(
        &mut self,
        fault: &Fault,
        started: Instant,
        now: Instant,
    ) -> Option<Duration> {
        if !fault.cause.is_passing() {
            return None;
        }
        let first_fault = *self.first_fault.get_or_insert(now);
        let backoff = self.backoff.next()?;
        if let Some(delay) = fault.ask_again_in {
            self.silent_since = None;
            let left = self.wait_if_alive.checked_sub(now - first_fault)?;
            return (delay < left).then(|| delay + backoff / 4);
        }
        // A connection that broke was alive until now; any other attempt heard nothing at all.
        let last_heard = match fault.cause {
            Cause::Connection => now,
            _ => started,
        };
        let silence = now - *self.silent_since.get_or_insert(last_heard);
        let left = self.wait.checked_sub(silence)?;
        (!left.is_zero()).then(|| backoff.min(left))
    }

    /// True once, when the wait has become long enough for a person to wonder.
    pub fn is_worth_a_notice(&mut self, now: Instant) -> bool {
        let is_long = |since| now - since >= Duration::from_secs(1);
        self.first_fault.is_some_and(is_long) && !std::mem::replace(&mut self.noticed, true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seconds until the default options give up on a fault that takes `each` seconds to show.
    fn gives_up_after(fault: &Fault, each: u64) -> u64 {
        let mut patience = Patience::new(&DialOptions::default());
        let start = Instant::now();
        let mut now = start;
        loop {
            let started = now;
            now += Duration::from_secs(each);
            match patience.pause_after(fault, started, now) {
                Some(pause) => now += pause,
                None => return (now - start).as_secs(),
            }
        }
    }

    #[test]
    fn a_dead_server_costs_under_fifteen_seconds() {
        assert_eq!(gives_up_after(&Fault::new(Cause::Port, ""), 0), 8);
        assert_eq!(gives_up_after(&Fault::new(Cause::Timeout, ""), 10), 10);
        assert!(gives_up_after(&Fault::new(Cause::Port, ""), 4) <= 12);
    }

    #[test]
    fn a_server_that_says_it_is_alive_gets_ten_minutes() {
        let mut fitting = Fault::new(Cause::NotReady, "");
        fitting.ask_again_in = Some(Duration::from_millis(100));
        assert!((599..=600).contains(&gives_up_after(&fitting, 0)));
    }

    #[test]
    fn a_refusal_is_final() {
        assert_eq!(gives_up_after(&Fault::new(Cause::Budget, ""), 0), 0);
    }
}
