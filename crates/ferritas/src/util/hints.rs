//! Hints to the optimiser and the processor. None changes a result.

/// Tells the optimiser to lay the other branch out as straight code.
#[cold]
#[inline]
pub(crate) fn rarely() {}

/// Calls `slow`, which has moved a value in, without inlining it.
///
/// As a plain argument the value would go by address, and so be in memory on the fast path too. Loading
/// it from there can wait for every earlier store, and then the cache misses of a loop no longer overlap.
#[inline(never)]
pub(crate) fn out_of_line<R>(slow: impl FnOnce() -> R) -> R {
    slow()
}

/// Whether a `T` must stay off the fast paths. They are inlined, which in a debug build leaves a dozen copies of the
/// value on the caller's stack.
pub(crate) const fn is_bulky<T>() -> bool {
    size_of::<T>() > 4096
}

/// Asks for memory ahead of its use, so that several cache misses overlap. Only x86-64 takes the hint.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch may name any address.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
