//! The languages that are built in, and those that a program has added.

use std::sync::Mutex;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;

use super::language::Language;
use super::{basic, en, zh};
use crate::score::Norm;

/// The first is the default.
const BUILT_IN: &[&dyn Language] = &[&zh::Mandarin, &en::English];

static ADDED: Mutex<Vec<&'static dyn Language>> = Mutex::new(Vec::new());

/// The language of a run that names none. It is left out of stored settings.
pub fn default() -> &'static dyn Language {
    BUILT_IN[0]
}

/// The built-in languages, those that were [registered](register), and then Whisper's others, which have only its basic
/// normaliser.
pub fn all() -> Vec<&'static dyn Language> {
    let whole = [BUILT_IN, &lock(&ADDED)].concat();
    let others = basic::ALL.iter().filter(|other| whole.iter().all(|own| own.code() != other.code()));
    whole.iter().copied().chain(others.map(|other| other as _)).collect()
}

/// The language with this code.
pub fn find(code: &str) -> Result<&'static dyn Language> {
    all().into_iter().find(|language| language.code() == code).ok_or_else(|| {
        let known = Vec::from_iter(all().iter().map(|language| language.code())).join(", ");
        Error::Input(message!("there is no language {code:?}; use one of: {known}"))
    })
}

/// Adds a language for the rest of this process. Do so before opening a database that holds a run in it. It may
/// take the place of one that has only the basic normaliser.
pub fn register(language: &'static dyn Language) -> Result<()> {
    let (code, (name, newest)) = (language.code(), language.normaliser());
    let mut added = lock(&ADDED);
    let known = || BUILT_IN.iter().chain(&*added);
    let names = known().map(|other| other.normaliser().0).chain([Norm::Strict, Norm::Surface].map(Norm::name));
    let fault = if known().any(|other| other.code() == code) {
        "there is a language with that code already"
    } else if names.into_iter().any(|other| other == name) || name.starts_with(basic::PREFIX) {
        "there is a normaliser with the name of its own already"
    } else if newest == 0 || name.is_empty() || name.contains('@') {
        "its normaliser needs a name without @, and a version from 1"
    } else {
        added.push(language);
        return Ok(());
    };
    Err(Error::Input(message!("cannot register the language {code:?}: {fault}")))
}
