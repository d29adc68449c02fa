//! Compiles src/abi.c and src/internals.cpp against the private parts of the whisper.cpp that is linked.

use std::path::PathBuf;
use std::{env, fs};

/// In whisper.cpp's source, all that comes before this is a structure or is `static`.
const FIRST_UNUSED: &str = "static bool whisper_decode_internal(";

fn main() {
    println!("cargo:rerun-if-changed=src/abi.c");
    println!("cargo:rerun-if-changed=src/internals.cpp");
    // Nothing is compiled there, whisper.cpp included.
    if env::var_os("DOCS_RS").is_some() {
        return;
    }
    let [built, out] = ["DEP_WHISPER_ROOT", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).expect(name)));
    let folders = ["ggml/include", "ggml/src", "include", "src"].map(|folder| built.join("whisper.cpp").join(folder));
    cc::Build::new().file("src/abi.c").includes(&folders).compile("mishear_ggml_layout");

    let source = fs::read_to_string(folders[3].join("whisper.cpp")).expect("whisper-rs-sys keeps its source");
    let (private, _) = source.split_once(FIRST_UNUSED).expect("this is the release that Cargo.toml pins");
    fs::write(out.join("whisper-private.h"), private).expect("OUT_DIR can be written");
    let mut internals = cc::Build::new();
    internals.cpp(true).std("c++17").opt_level(2).warnings(false).define("NDEBUG", None);
    internals.file("src/internals.cpp").includes(&folders).include(out).compile("mishear_whisper_internals");
}
