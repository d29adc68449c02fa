//! How many jobs this process has the cores and the memory for.

use mishear_base::threads::cores;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const MIB: u64 = 1 << 20;
/// About what the built-in models and the dictionaries take, however many jobs share them.
const SHARED: u64 = 700 * MIB;
/// A little more than one more job costs with the built-in models.
const EACH_JOB: u64 = 800 * MIB;

/// The number of cores to keep busy: as many as were asked for, or all that memory allows.
pub fn count(asked: Option<usize>) -> usize {
    asked.unwrap_or_else(|| fitting(cores(), free_memory())).max(1)
}

fn fitting(cores: usize, free: Option<u64>) -> usize {
    free.and_then(|free| usize::try_from(free.saturating_sub(SHARED) / EACH_JOB).ok()).unwrap_or(cores).min(cores)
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
        assert_eq!(free.map(|free| fitting(16, free)), [16, 0, 1, 9, 16]);
        assert_eq!([Some(0), Some(500)].map(count), [1, 500]);
    }
}
