//! How many jobs this process has the cores and the memory for.

use mishear_base::threads::cores;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::engine::Capabilities;

const MIB: u64 = 1 << 20;
/// The dictionaries and the built-in voices' model, however many jobs share them, and a little more than one more job
/// needs to speak.
const SPEECH: [u64; 2] = [550 * MIB, 680 * MIB];
/// The same where every row is a recording.
const RECORDINGS: [u64; 2] = [100 * MIB, 50 * MIB];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Jobs {
    /// How many takes are worked on at once.
    pub count: usize,
    /// The cores that they share. There are more of these where memory, or work, is short.
    pub cores: usize,
}

impl Jobs {
    /// As many as were asked for, or all that memory allows with this recogniser.
    pub fn new(asked: Option<usize>, speaks: bool, asr: Capabilities) -> Self {
        let cores = asked.unwrap_or_else(cores).max(1);
        Self { count: if asked.is_some() { cores } else { fitting(cores, free_memory(), speaks, asr).max(1) }, cores }
    }

    /// No more than there are takes.
    pub fn for_takes(self, takes: usize) -> Self {
        Self { count: self.count.min(takes).max(1), ..self }
    }

    pub fn cores_each(self) -> usize {
        self.cores / self.count
    }
}

fn fitting(cores: usize, free: Option<u64>, speaks: bool, asr: Capabilities) -> usize {
    let [shared, each] = if speaks { SPEECH } else { RECORDINGS };
    let jobs = |free: u64| free.saturating_sub(shared + asr.shared_bytes) / (each + asr.bytes_a_call);
    free.and_then(|free| usize::try_from(jobs(free)).ok()).unwrap_or(cores).min(cores)
}

/// In bytes: what the machine has free, or less where this process's cgroup, or one above it, has a limit.
fn free_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own_limits = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    // Not their `free_memory`, which counts cached files as used although the kernel gives those up.
    let in_group =
        own_limits.or_else(|| system.cgroup_limits()).map(|group| group.total_memory.saturating_sub(group.rss));
    let on_machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    in_group.into_iter().chain(on_machine).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcer_of_cores_and_memory_decides_unless_a_number_is_asked_for() {
        let free = [None, Some(0), Some(2048 * MIB), Some(8192 * MIB), Some(u64::MAX)];
        let base = Capabilities { shared_bytes: 150 * MIB, bytes_a_call: 120 * MIB, ..Capabilities::default() };
        assert_eq!(free.map(|free| fitting(16, free, true, base)), [16, 0, 1, 9, 16]);
        assert_eq!([Some(0), Some(500)].map(|asked| Jobs::new(asked, true, base).count), [1, 500]);
    }

    #[test]
    fn a_larger_model_leaves_room_for_fewer_jobs_and_each_gets_the_cores_that_are_left() {
        let large = Capabilities { shared_bytes: 3000 * MIB, bytes_a_call: 800 * MIB, ..Capabilities::default() };
        assert_eq!([true, false].map(|speaks| fitting(16, Some(8192 * MIB), speaks, large)), [3, 5]);
        assert_eq!([9, 2, 0].map(|takes| Jobs { count: 4, cores: 16 }.for_takes(takes).cores_each()), [4, 8, 16]);
    }
}
