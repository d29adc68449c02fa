//! Rebuilds the crate when a migration is added, which `sqlx::migrate!` cannot notice, and finds CUDA's libraries.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo:rerun-if-changed=migrations");
    if env::var_os("CARGO_FEATURE_CUDA").is_some() && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        link_cuda();
    }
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
