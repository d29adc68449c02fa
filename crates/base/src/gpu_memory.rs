//! How much of an engine to put on a GPU. An allocation that fails there can end the process, so it is not tried.

use indicatif::HumanBytes;

/// An engine's bytes on a GPU.
pub struct GpuNeeds {
    pub shared: u64,
    pub each_call: u64,
    /// More calls than this at once no longer make a GPU busier.
    pub most_calls: usize,
}

impl GpuNeeds {
    /// How many calls may be under way at once, or why not even one fits.
    ///
    /// Calls after the first take at most half of what is left, since the other stage may need the same GPU.
    /// Each also keeps one of the host's cores busy.
    pub fn calls_within(&self, free: u64, cores: usize) -> Result<usize, String> {
        let least = self.shared + self.each_call;
        let left = free
            .checked_sub(least)
            .ok_or_else(|| format!("has {} free, and {} is needed", HumanBytes(free), HumanBytes(least)))?;
        Ok((1 + (left / 2 / self.each_call) as usize).min(self.most_calls).min(cores))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcer_of_memory_and_cores_decides() {
        let needs = GpuNeeds { shared: 100, each_call: 200, most_calls: 8 };
        let cases = [(300, 16), (699, 16), (700, 16), (1500, 16), (1500, 2), (1 << 40, 16)];
        assert_eq!(cases.map(|(free, cores)| needs.calls_within(free, cores).unwrap()), [1, 1, 2, 4, 2, 8]);
        assert_eq!(needs.calls_within(299, 16).unwrap_err(), "has 299 B free, and 300 B is needed");
    }
}
