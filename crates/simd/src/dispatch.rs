//! Choosing vector instructions at run time.
#![allow(unsafe_code)]

use std::sync::LazyLock;

use rten_simd::{SimdOp, isa};

/// Evaluates the body with the widest instructions that may be used. It is compiled once for each set, and all that it
/// calls must be `#[inline(always)]`. Plain loops gain from it too.
#[macro_export]
macro_rules! with_isa {
    (|$isa:pat_param| $body:expr) => {
        match $crate::Instructions::best() {
            #[cfg(target_arch = "x86_64")]
            $crate::Instructions::Avx512(set) => $crate::with_isa!(set, $isa, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Instructions::Avx2(set) => $crate::with_isa!(set, $isa, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Instructions::Neon(set) => $crate::with_isa!(set, $isa, $body),
            $crate::Instructions::Portable(set) => $crate::with_isa!(set, $isa, $body),
        }
    };
    ($set:ident, $isa:pat_param, $body:expr) => {
        $crate::Enable::enable(
            $set,
            #[inline(always)]
            |$isa| $body,
        )
    };
}

/// As [`with_isa`], for an operation.
pub fn dispatch<Op: SimdOp>(op: Op) -> Op::Output {
    with_isa!(|isa| op.eval(isa))
}

#[derive(Clone, Copy)]
pub enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(isa::Avx512Isa),
    #[cfg(target_arch = "x86_64")]
    Avx2(isa::Avx2Isa),
    #[cfg(target_arch = "aarch64")]
    Neon(isa::ArmNeonIsa),
    Portable(isa::GenericIsa),
}

impl Instructions {
    pub fn best() -> Self {
        static BEST: LazyLock<Instructions> = LazyLock::new(|| {
            let vectors = [
                #[cfg(target_arch = "x86_64")]
                isa::Avx512Isa::new().filter(|_| !is_held_to_avx2()).map(Instructions::Avx512),
                #[cfg(target_arch = "x86_64")]
                isa::Avx2Isa::new().map(Instructions::Avx2),
                #[cfg(target_arch = "aarch64")]
                isa::ArmNeonIsa::new().map(Instructions::Neon),
            ];
            vectors.into_iter().flatten().next().unwrap_or(Instructions::Portable(isa::GenericIsa::new()))
        });
        *BEST
    }
}

/// Whether to use no more than AVX2, which shows how an older processor would do.
#[cfg(target_arch = "x86_64")]
pub(crate) fn is_held_to_avx2() -> bool {
    std::env::var_os("MISHEAR_SIMD").is_some_and(|name| name == "avx2")
}

/// A set of instructions that the compiler may be told to use.
pub trait Enable: Sized {
    fn enable<T>(self, work: impl FnOnce(Self) -> T) -> T {
        work(self)
    }
}

impl Enable for isa::GenericIsa {}

#[cfg(target_arch = "aarch64")]
impl Enable for isa::ArmNeonIsa {}

#[cfg(target_arch = "x86_64")]
macro_rules! enable {
    ($set:ty, $features:literal) => {
        impl Enable for $set {
            fn enable<T>(self, work: impl FnOnce(Self) -> T) -> T {
                #[target_feature(enable = $features)]
                fn enabled<T>(set: $set, work: impl FnOnce($set) -> T) -> T {
                    work(set)
                }
                // SAFETY: a value of this type exists only where the processor has those features.
                unsafe { enabled(self, work) }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
enable!(isa::Avx2Isa, "avx2,fma,f16c");
#[cfg(target_arch = "x86_64")]
enable!(isa::Avx512Isa, "avx512f,avx512vl,avx512bw,avx512dq,f16c");
