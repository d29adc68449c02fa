//! The default number of jobs under a cgroup's memory limit. The cgroups are plain files, which the
//! binary finds through a mount namespace of its own.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use crate::harness::Folder;
use crate::stand_ins::Services;

/// The process's line in /proc/self/cgroup, the mount's type and options, and the files of the limit and the usage.
const VERSIONS: [[&str; 4]; 2] = [
    ["4:memory:/job/task", "cgroup cgroup rw,memory", "memory.limit_in_bytes", "memory.usage_in_bytes"],
    ["0::/job/task", "cgroup2 cgroup2 rw", "memory.max", "memory.current"],
];

const NO_LIMIT: u64 = 1 << 62;

/// What a run says when the groups `job` and `job/task` have these limits, and cached files fill both.
fn run_within([membership, mount, limit_file, usage_file]: [&str; 4], job: u64, task: u64) -> String {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("groups/job/task")).unwrap();
    for (group, limit) in [("groups", NO_LIMIT), ("groups/job", job), ("groups/job/task", task)] {
        folder.write(&format!("{group}/{limit_file}"), limit.to_string());
        folder.write(&format!("{group}/{usage_file}"), job.min(task).to_string());
        folder.write(&format!("{group}/memory.stat"), "anon 1000\ntotal_rss 1000\n");
    }
    let mounts = format!("1 0 0:1 / {} rw - {mount}\n", folder.path("groups").display());
    folder.write("cgroup", membership).write("mountinfo", mounts).write("a.txt", "甲\n乙\n");
    let script = r#"mount --bind cgroup /proc/$$/cgroup && mount --bind mountinfo /proc/$$/mountinfo && exec "$@""#;
    let mut command = Command::new("unshare");
    command.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        script,
        "sh",
        env!("CARGO_BIN_EXE_mishear"),
        "run",
        "a.txt",
    ]);
    command.args(Services::start(&folder, || {}).options.split(' ')).current_dir(folder.path(""));
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

#[test]
#[ignore = "needs unshare, two cores and 3 GB of free memory"]
fn the_default_jobs_fit_a_limit_on_the_cgroup_or_on_its_parent() {
    const GIB: u64 = 1 << 30;
    for version in VERSIONS {
        for (job, task, jobs) in [(NO_LIMIT, 3 * GIB / 2, 1), (3 * GIB / 2, NO_LIMIT, 1), (3 * GIB, NO_LIMIT, 2)] {
            let said = run_within(version, job, task);
            assert!(said.contains(&format!("; {jobs} at a time")), "{version:?} with {job} and {task}: {said}");
        }
    }
}
