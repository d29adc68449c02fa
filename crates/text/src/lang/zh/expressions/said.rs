//! What a rule makes of an expression.

/// How an expression is said.
pub struct Said {
    pub text: String,
    /// Whether it has another likely reading, which nothing around it rules out.
    pub is_guess: bool,
}

impl Said {
    pub fn sure(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_guess: false }
    }

    pub fn guess(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_guess: true }
    }
}
