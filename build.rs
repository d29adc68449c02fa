//! Notes the commit that is being built, and finds CUDA's libraries.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the program is made of. An edit to anything else leaves a build that of its commit.
const CODE: [&str; 7] = ["Cargo.lock", "Cargo.toml", "build.rs", "corpora", "crates", "migrations", "src"];

fn main() {
    // It is given for a copy of a checkout without its history, as in the Dockerfile, and the compiler then sees it too.
    println!("cargo:rerun-if-env-changed=MISHEAR_COMMIT");
    if env::var_os("MISHEAR_COMMIT").is_none()
        && let Some((commit, is_dirty)) = packaged_commit().or_else(checked_out_commit)
    {
        println!("cargo:rustc-env=MISHEAR_COMMIT={commit}{}", if is_dirty { "-dirty" } else { "" });
    }
    if env::var_os("CARGO_FEATURE_CUDA").is_some() && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        link_cuda();
    }
}

/// As `cargo package` recorded it, with whether the code had been edited.
fn packaged_commit() -> Option<(String, bool)> {
    let record: String = fs::read_to_string(".cargo_vcs_info.json").ok()?.split_whitespace().collect();
    let (commit, _) = record.split_once(r#""sha1":""#)?.1.split_once('"')?;
    Some((commit.into(), record.contains(r#""dirty":true"#)))
}

fn checked_out_commit() -> Option<(String, bool)> {
    // A plain source tree may lie inside another project's repository.
    fs::metadata(".git").ok()?;
    let commit = git(&["rev-parse", "HEAD"])?;
    // Not the index, which `git status` writes, and no missing file, which would run this script at every build.
    let branch = git(&["symbolic-ref", "HEAD"]).unwrap_or_else(|| "HEAD".into());
    let heads = git(&["rev-parse", "--git-path", "HEAD", "--git-path", "logs/HEAD", "--git-path", &branch])?;
    for path in heads.lines().chain(CODE).filter(|path| Path::new(path).exists()) {
        println!("cargo:rerun-if-changed={path}");
    }
    let edits =
        git(&[&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--"], &CODE[..]].concat())?;
    Some((commit, !edits.is_empty()))
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// whisper-rs looks only in /usr/local/cuda and /opt/cuda. A toolkit from conda or from a cluster's module is elsewhere.
fn link_cuda() {
    println!("cargo:rerun-if-env-changed=CUDACXX");
    // The compiler that CMake takes.
    let on_path =
        || env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("nvcc")).find(|nvcc| nvcc.exists());
    let Some(nvcc) = env::var_os("CUDACXX").map(PathBuf::from).or_else(on_path) else { return };
    let of_target = format!("targets/{}-linux/lib", env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default());
    let spellings = [nvcc.canonicalize().ok(), Some(nvcc)];
    let toolkits = spellings.iter().flatten().filter_map(|nvcc| nvcc.parent()?.parent());
    let mut folders = toolkits.flat_map(|toolkit| [&*of_target, "lib64", "lib"].map(|folder| toolkit.join(folder)));
    if let Some(folder) = folders.find(|folder| folder.join("libcudart.so").exists()) {
        let folder = folder.display();
        // The stub stands in for the driver while linking only.
        println!("cargo:rustc-link-search=native={folder}\ncargo:rustc-link-search=native={folder}/stubs");
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
