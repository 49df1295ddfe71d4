//! Whether to try a call again, and when.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::{Instant, sleep, timeout};

use super::error::Fault;
use super::{CallError, Cause, DialOptions, Target};

/// Runs `attempt` until it succeeds, fails for good, or has been waited for long enough.
///
/// `attempt` is given its deadline, and says whether it uses a connection that an earlier call
/// opened. `disconnect` is called when that connection should not be used again.
pub(super) async fn retrying<T, Reply>(
    target: &Target,
    options: &DialOptions,
    extra: Duration,
    mut attempt: impl FnMut(Duration) -> (Reply, bool),
    disconnect: impl Fn(),
) -> Result<T, CallError>
where
    Reply: Future<Output = Result<T, Fault>>,
{
    let usual = options.timeout.saturating_add(extra);
    let mut deadline = usual;
    let mut policy = RetryPolicy::new(options);
    loop {
        let started = Instant::now();
        let (reply, is_reused) = attempt(deadline);
        let fault = match timeout(deadline, reply).await {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(fault)) => fault,
            Err(_) => Fault::timeout(usual),
        };
        if matches!(fault.cause, Cause::Timeout | Cause::Connection) {
            // A connection that swallows packets would swallow the retry too.
            disconnect();
        }
        let pause = match policy.pause_after(&fault, started, Instant::now()) {
            Some(pause) => pause,
            // It may be the connection that died, not the server: give a new one a brief try.
            None if fault.cause == Cause::Timeout && is_reused && deadline == usual => {
                deadline = usual / 4;
                Duration::ZERO
            }
            None => return Err(fault.at(target)),
        };
        if let Some(notice) = &options.on_wait
            && policy.is_worth_a_notice(Instant::now())
        {
            notice(&fault.at(target));
        }
        sleep(pause).await;
    }
}

/// The time is an argument of each method, so that no test waits.
struct RetryPolicy {
    wait: Duration,
    wait_if_alive: Duration,
    backoff: ExponentialBackoff,
    first_fault: Option<Instant>,
    /// The start of the present run of faults with no word from the server.
    silent_since: Option<Instant>,
    noticed: bool,
}

impl RetryPolicy {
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
        let mut policy = RetryPolicy::new(&DialOptions::default());
        let start = Instant::now();
        let mut now = start;
        loop {
            let started = now;
            now += Duration::from_secs(each);
            match policy.pause_after(fault, started, now) {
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
