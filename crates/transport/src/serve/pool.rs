//! Room that callers share, such as connections or the bytes of requests, and that no one of them
//! can use up.
//!
//! A share starts out *pending*: its holder has yet to send what it came to send. When room runs
//! out, the pending share that has been idle for longest is evicted, so a silent peer never keeps
//! another out. A *settled* share is never evicted, and a named caller may hold at most three
//! quarters of the room for those.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio_util::sync::CancellationToken;

use super::Caller;

/// A bounded amount of something. Clones share it.
#[derive(Clone)]
pub struct Pool(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    capacity: usize,
    settled_capacity: usize,
    used: usize,
    settled: usize,
    settled_by: HashMap<Caller, usize>,
    /// The amount of each pending share, in the order in which they last grew.
    pending: BTreeMap<u64, (usize, CancellationToken)>,
    next_turn: u64,
}

/// A part of a [`Pool`], given back when it is dropped.
pub struct Share {
    pool: Pool,
    standing: Standing,
    evicted: CancellationToken,
}

enum Standing {
    Pending { turn: Option<u64> },
    Settled { caller: Caller, amount: usize },
}

impl Pool {
    /// A pool with room for `settled`, and `spare` more that only pending shares may use.
    pub fn new(settled: usize, spare: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            capacity: settled + spare,
            settled_capacity: settled,
            ..State::default()
        })))
    }

    /// A pending share, unless settled ones leave no room for it.
    pub fn take(&self, amount: usize) -> Option<Share> {
        let mut share = Share {
            pool: self.clone(),
            standing: Standing::Pending { turn: None },
            evicted: CancellationToken::new(),
        };
        share.grow(amount).then_some(share)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn release_pending(&mut self, turn: Option<u64>) -> usize {
        let held = turn.and_then(|turn| self.pending.remove(&turn));
        let amount = held.map_or(0, |(amount, _)| amount);
        self.used -= amount;
        amount
    }
}

impl Share {
    /// Adds to a pending share. If that fails, the share is lost.
    pub fn grow(&mut self, more: usize) -> bool {
        let Standing::Pending { turn } = &mut self.standing else {
            return false;
        };
        let mut state = self.pool.state();
        let amount = state.release_pending(turn.take()) + more;
        if self.evicted.is_cancelled() || state.settled + amount > state.capacity {
            self.evicted.cancel();
            return false;
        }
        while state.used + amount > state.capacity
            && let Some((_, (freed, evicted))) = state.pending.pop_first()
        {
            state.used -= freed;
            evicted.cancel();
        }
        let next = state.next_turn;
        state.pending.insert(next, (amount, self.evicted.clone()));
        state.next_turn += 1;
        state.used += amount;
        *turn = Some(next);
        true
    }

    /// Makes the share safe from eviction, if there is room for it and `caller` has not had its
    /// part. Otherwise it stays pending.
    pub fn settle(&mut self, caller: &Caller) -> bool {
        let Standing::Pending { turn } = self.standing else {
            return true;
        };
        let mut state = self.pool.state();
        let Some(&(amount, _)) = turn.and_then(|turn| state.pending.get(&turn)) else {
            return false;
        };
        let room = state.settled_capacity;
        let held = state.settled_by.get(caller).copied().unwrap_or(0);
        // Without TLS one name stands for everyone.
        let is_fair = caller.is_anonymous() || held + amount <= room - room / 4;
        if !is_fair || state.settled + amount > room {
            return false;
        }
        state.release_pending(turn);
        state.used += amount;
        state.settled += amount;
        state.settled_by.insert(caller.clone(), held + amount);
        let caller = caller.clone();
        self.standing = Standing::Settled { caller, amount };
        true
    }

    /// Resolves if the share is evicted. Its holder must then give up what the share stood for.
    pub fn eviction(&self) -> impl Future<Output = ()> + use<> {
        self.evicted.clone().cancelled_owned()
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut state = self.pool.state();
        match &self.standing {
            Standing::Pending { turn } => drop(state.release_pending(*turn)),
            Standing::Settled { caller, amount } => {
                state.used -= amount;
                state.settled -= amount;
                let held = state.settled_by.remove(caller).unwrap_or(*amount);
                if held > *amount {
                    state.settled_by.insert(caller.clone(), held - amount);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_that_has_been_idle_longest_makes_room() {
        let pool = Pool::new(10, 0);
        let (mut first, mut second) = (pool.take(4).unwrap(), pool.take(4).unwrap());
        assert!(first.grow(1));
        let _third = pool.take(2).unwrap();
        assert!(!second.grow(0) && !second.settle(&Caller::default()));
        assert!(first.settle(&Caller::default()));
        assert!(pool.take(6).is_none());
        drop(first);
        assert!(pool.take(10).is_some());
    }

    #[test]
    fn a_named_caller_leaves_a_quarter_for_the_others() {
        let pool = Pool::new(8, 1);
        let settled = |name, amount| {
            let mut share = pool.take(amount)?;
            share.settle(&Caller::named(name)).then_some(share)
        };
        let north = settled("north", 6).unwrap();
        assert!(settled("north", 1).is_none());
        let _south = settled("south", 2).unwrap();
        assert!(settled("east", 1).is_none() && pool.take(1).is_some());
        drop(north);
        assert!(settled("north", 6).is_some());
    }
}
