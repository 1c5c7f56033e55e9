//! The instruction sets that the kernels can run on.

use std::{error::Error, fmt, str::FromStr};

use fearless_simd::{Level, Simd};

/// An instruction set that this machine has. The default is its best.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(super) level: Level,
}

/// Every level that this machine has, best last.
pub fn simd_levels() -> Vec<SimdLevel> {
    available().collect()
}

/// A name that is not among [`simd_levels`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLevel(String);

impl SimdLevel {
    /// The width of its vectors.
    pub fn vector_bits(self) -> usize {
        match self.name {
            "avx512" => 512,
            "avx2" => 256,
            _ => 128,
        }
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        available().last().unwrap_or(Self { name: "baseline", level: Level::baseline() })
    }
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for SimdLevel {}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for SimdLevel {
    type Err = UnknownLevel;

    fn from_str(name: &str) -> Result<Self, UnknownLevel> {
        available().find(|level| level.name.eq_ignore_ascii_case(name)).ok_or_else(|| UnknownLevel(name.into()))
    }
}

impl fmt::Display for UnknownLevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = available().map(|level| level.name).collect();
        write!(f, "this machine has no SIMD level `{}`; it has {}", self.0, names.join(", "))
    }
}

impl Error for UnknownLevel {}

fn available() -> impl Iterator<Item = SimdLevel> {
    let best = Level::new();
    let levels = [
        ("scalar", best.is_fallback().then_some(best)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", best.as_sse2().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Simd::level)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Simd::level)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Simd::level)),
    ];
    levels.into_iter().filter_map(|(name, level)| Some(SimdLevel { name, level: level? }))
}
