//! Which build this is, for the record of how a run was made.

use std::sync::LazyLock;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The git commit, with `-dirty` after it if the code was edited. `None` for a plain source tree. See build.rs.
pub const COMMIT: Option<&str> = option_env!("MISHEAR_COMMIT");

/// This release's number, and then in parentheses the git commit that was built, if that is known.
pub fn version() -> &'static str {
    static WHOLE: LazyLock<String> =
        LazyLock::new(|| COMMIT.map_or_else(|| VERSION.into(), |commit| format!("{VERSION} ({commit})")));
    &WHOLE
}
