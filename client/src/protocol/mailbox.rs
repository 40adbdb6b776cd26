//! A queue of events that keeps only the newest of each module, so that a slow reader costs bounded memory.

use std::{path::PathBuf, time::Instant};

use hashlink::LinkedHashMap;
use parking_lot::{Condvar, Mutex};

use crate::Event;

/// Events in order of arrival, each with a payload `P`.
pub struct Mailbox<P> {
    state: Mutex<State<P>>,
    filled: Condvar,
}

struct State<P> {
    /// By module and output. `Ready` has neither.
    slots: LinkedHashMap<Option<(String, PathBuf)>, Slot<P>>,
    closed: bool,
}

/// A failure does not displace the last good build, which its reader still needs.
struct Slot<P> {
    built: Option<(Event, P)>,
    later: Option<(Event, P)>,
}

impl<P> Default for Mailbox<P> {
    fn default() -> Self {
        Self { state: Mutex::new(State { slots: LinkedHashMap::new(), closed: false }), filled: Condvar::new() }
    }
}

impl<P> Mailbox<P> {
    pub fn push(&self, mut event: Event, payload: P) {
        let key = event.subject().map(|(module, output)| (module.to_owned(), output.to_owned()));
        let mut state = self.state.lock();
        if key.is_none() {
            // `Ready` speaks for everything before it, so it alone moves to the back.
            state.slots.remove(&key);
        }
        if !state.slots.contains_key(&key) {
            state.slots.insert(key.clone(), Slot { built: None, later: None });
        }
        let slot = &mut state.slots[&key];
        if let Event::Built(update) = &mut event {
            if let Some((Event::Built(skipped), _)) = &slot.built {
                update.changed |= skipped.changed;
                update.interface_changed |= skipped.interface_changed;
            }
            *slot = Slot { built: Some((event, payload)), later: None };
        } else {
            slot.later = Some((event, payload));
        }
        drop(state);
        self.filled.notify_one();
    }

    /// Waits for an event until the deadline, if there is one, or until the mailbox is closed.
    pub fn pop(&self, deadline: Option<Instant>) -> Option<(Event, P)> {
        let mut state = self.state.lock();
        while state.slots.is_empty() && !state.closed {
            match deadline {
                Some(deadline) if deadline <= Instant::now() => return None,
                Some(deadline) => drop(self.filled.wait_until(&mut state, deadline)),
                None => self.filled.wait(&mut state),
            }
        }
        let slot = state.slots.values_mut().next()?;
        let next = slot.built.take().or_else(|| slot.later.take());
        if slot.later.is_none() {
            state.slots.pop_front();
        }
        next
    }

    /// Waits until there is an event, and leaves it there. False once the mailbox is closed and empty.
    pub fn wait(&self) -> bool {
        let mut state = self.state.lock();
        self.filled.wait_while(&mut state, |state| state.slots.is_empty() && !state.closed);
        !state.slots.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().slots.is_empty()
    }

    /// Stops `pop` from waiting.
    pub fn close(&self) {
        self.state.lock().closed = true;
        self.filled.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Failure, Update};

    fn built(module: &str, generation: u64, changed: bool) -> Event {
        let module = module.to_owned();
        Event::Built(Update { module, generation, changed, interface_changed: changed, ..Update::default() })
    }

    fn failed(module: &str) -> Event {
        Event::Failed(Failure { module: module.to_owned(), ..Failure::default() })
    }

    fn delivered(events: impl IntoIterator<Item = Event>) -> Vec<Event> {
        let mailbox = Mailbox::default();
        events.into_iter().for_each(|event| mailbox.push(event, ()));
        mailbox.close();
        std::iter::from_fn(|| mailbox.pop(None)).map(|(event, ())| event).collect()
    }

    #[test]
    fn the_newest_build_inherits_the_changes_that_it_hides() {
        let events = [built("a", 1, true), built("b", 1, false), Event::Ready, built("a", 2, false)];
        assert_eq!(delivered(events), [built("a", 2, true), built("b", 1, false), Event::Ready]);
    }

    #[test]
    fn a_failure_follows_the_last_good_build_until_it_is_mended() {
        assert_eq!(delivered([built("a", 1, true), failed("a"), failed("a")]), [built("a", 1, true), failed("a")]);
        assert_eq!(delivered([failed("a"), built("a", 1, true)]), [built("a", 1, true)]);
    }
}
