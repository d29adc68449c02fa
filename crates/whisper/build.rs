//! Compiles src/abi.c against the private header of the whisper.cpp that is linked.

use std::path::PathBuf;

fn main() {
    println!("cargo:rerun-if-changed=src/abi.c");
    // Nothing is compiled there, whisper.cpp included.
    if std::env::var_os("DOCS_RS").is_some() {
        return;
    }
    let built = PathBuf::from(std::env::var_os("DEP_WHISPER_ROOT").expect("whisper-rs-sys tells where it built"));
    let folders = ["include", "src"].map(|folder| built.join("whisper.cpp/ggml").join(folder));
    cc::Build::new().file("src/abi.c").includes(folders).compile("mishear_ggml_layout");
}
