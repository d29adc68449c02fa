//! Which rules a text is read by.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Two,
    Three,
}

/// A reference's hyphen means what its writer meant. A recogniser writes one for whatever it heard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextRole {
    Reference,
    Transcript,
}
