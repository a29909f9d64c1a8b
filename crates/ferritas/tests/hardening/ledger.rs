//! Values that account for their drops, and a tripwire that makes any one call into user code panic.
//!
//! Both are kept for each thread, so tests do not disturb each other.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

#[derive(Default)]
struct Ledger {
    issued: u64,
    live: BTreeSet<u64>,
    weightless: usize,
    dropped_twice: usize,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
    static CALLS_UNTIL_PANIC: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Checks that every token made on this thread has been dropped, once.
#[track_caller]
pub fn assert_balanced() {
    let (leaked, dropped_twice) =
        LEDGER.with_borrow(|ledger| (ledger.live.len() + ledger.weightless, ledger.dropped_twice));
    assert!(leaked == 0 && dropped_twice == 0, "{leaked} values were leaked and {dropped_twice} dropped twice");
}

/// The payload of an injected panic: the kind of user code that raised it.
pub struct Tripped(pub &'static str);

/// Marks a call into user code.
pub fn trip(site: &'static str) {
    if let Some(calls) = CALLS_UNTIL_PANIC.get() {
        CALLS_UNTIL_PANIC.set(calls.checked_sub(1));
        if calls == 0 {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(Tripped(site)));
        }
    }
}

/// Runs `action`, in which the call into user code that follows `calls` others panics. Returns its kind,
/// or `None` if there are not that many. Fails if the panic is swallowed.
pub fn panic_after(calls: usize, action: impl FnOnce()) -> Option<&'static str> {
    CALLS_UNTIL_PANIC.set(Some(calls));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(action));
    let tripped = CALLS_UNTIL_PANIC.take().is_none();
    match outcome.map_err(|payload| payload.downcast::<Tripped>()) {
        Ok(()) => {
            assert!(!tripped, "the panic did not reach the caller");
            None
        }
        Err(Ok(tripped)) => Some(tripped.0),
        Err(Err(other)) => std::panic::resume_unwind(other),
    }
}

#[derive(Debug)]
pub struct Token(u64);

impl Token {
    pub fn new() -> Self {
        LEDGER.with_borrow_mut(|ledger| {
            ledger.issued += 1;
            ledger.live.insert(ledger.issued);
            Self(ledger.issued)
        })
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        assert!(LEDGER.with_borrow(|ledger| ledger.live.contains(&self.0)), "a dropped value was cloned");
        trip("clone");
        Self::new()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        LEDGER.with_borrow_mut(|ledger| ledger.dropped_twice += usize::from(!ledger.live.remove(&self.0)));
        trip("drop");
    }
}

/// A zero-sized token. Having no identity, these are only counted.
#[derive(Debug)]
pub struct Weightless(());

impl Weightless {
    pub fn new() -> Self {
        LEDGER.with_borrow_mut(|ledger| ledger.weightless += 1);
        Self(())
    }
}

impl Clone for Weightless {
    fn clone(&self) -> Self {
        trip("clone");
        Self::new()
    }
}

impl Drop for Weightless {
    fn drop(&mut self) {
        LEDGER.with_borrow_mut(|ledger| match ledger.weightless.checked_sub(1) {
            Some(rest) => ledger.weightless = rest,
            None => ledger.dropped_twice += 1,
        });
        trip("drop");
    }
}

/// A key whose every trait is user code.
#[derive(Clone, Debug)]
pub struct Label {
    pub number: u32,
    _token: Token,
}

impl Label {
    pub fn new(number: u32) -> Self {
        Self { number, _token: Token::new() }
    }
}

impl Hash for Label {
    fn hash<H: Hasher>(&self, state: &mut H) {
        trip("hash");
        self.number.hash(state);
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        trip("eq");
        self.number == other.number
    }
}

impl Eq for Label {}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        trip("cmp");
        self.number.cmp(&other.number)
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
