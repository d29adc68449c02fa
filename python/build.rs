//! On Linux, links the C++ library into the module, so that it does not depend on the machine's version of it.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    println!("cargo:rerun-if-env-changed=CXX");
    if !env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        return Ok(());
    }
    let found =
        Command::new(env::var_os("CXX").unwrap_or("c++".into())).arg("-print-file-name=libstdc++.a").output()?;
    let archive = PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
    // Some distributions package it separately. The machine's shared library then serves.
    if archive.is_absolute() {
        // whisper.cpp asks for `-lstdc++`, and the linker takes the first folder that has one.
        let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
        fs::write(folder.join("libstdc++.a"), fs::read(archive)?)?;
        println!("cargo:rustc-link-search=native={}", folder.display());
    }
    Ok(())
}
