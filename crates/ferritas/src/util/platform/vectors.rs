//! Choosing, at run time, between the portable code of a loop and that for AVX2.
#![allow(unsafe_code)]

/// Which of the two to run.
#[derive(Clone, Copy)]
pub(crate) struct Vectors {
    /// Only true if the processor has it.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    avx2: bool,
}

impl Vectors {
    /// With whatever features the program is built with.
    pub(crate) const PORTABLE: Self = Self { avx2: false };

    /// The widest that the processor has, if there is an operating system to ask.
    #[inline]
    pub(crate) fn widest() -> Self {
        #[cfg(all(target_arch = "x86_64", feature = "std"))]
        return Self {
            avx2: std::is_x86_feature_detected!("avx2")
                && std::is_x86_feature_detected!("bmi1")
                && std::is_x86_feature_detected!("bmi2")
                && std::is_x86_feature_detected!("popcnt"),
        };
        #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
        Self::PORTABLE
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn are_avx2(self) -> bool {
        self.avx2
    }

    /// Runs `work`, which must be `inline(always)`, compiled for these.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: `avx2` is true only if the processor has these features.
            return unsafe { with_avx2(work) };
        }
        work()
    }
}
