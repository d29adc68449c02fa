//! The rule that a run's takes share one compute backend, unless the user allows a mix.

/// Why takes from `backend` may not join a run whose takes were made on `earlier`, if they may not.
pub fn conflict<'a>(earlier: impl IntoIterator<Item = &'a String>, backend: &str) -> Option<String> {
    let other = earlier.into_iter().find(|earlier| *earlier != backend)?;
    Some(format!("has takes made on {other}, and {backend} may transcribe differently"))
}
