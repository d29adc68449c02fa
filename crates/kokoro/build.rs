//! Compiles the GPU's kernels in a `cuda` build. Any other build gets none.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=src/gpu/kernels");
    let image = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("kernels.fatbin");
    if env::var_os("CARGO_FEATURE_CUDA").is_none() {
        return fs::write(image, []).expect("OUT_DIR can be written");
    }
    println!("cargo:rerun-if-env-changed=CUDACXX");
    // The compiler that whisper.cpp's build takes.
    let nvcc = env::var_os("CUDACXX").unwrap_or("nvcc".into());
    // Machine code from the A100 to the H100. The driver compiles the last form for later cards.
    let targets = ["arch=compute_80,code=sm_80", "arch=compute_90,code=sm_90", "arch=compute_80,code=compute_80"];
    let mut command = Command::new(&nvcc);
    command.args(["--fatbin", "--std=c++17", "src/gpu/kernels/all.cu", "-o"]).arg(image);
    let status = command.args(targets.iter().flat_map(|target| ["--generate-code", target])).status();
    assert!(status.as_ref().is_ok_and(|status| status.success()), "{nvcc:?} cannot compile the kernels: {status:?}");
}
