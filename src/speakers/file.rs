//! A population's TOML file, and the one that is built in.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::{files, message};
use mishear_text::lang::{self, Language};
use toml::{Table, Value};

use super::habit::Habit;
use super::population::Population;
use super::spread::Spread;

const BUILT_IN: [(&str, &str); 1] = [("everyday", include_str!("../../voices/populations/everyday.toml"))];
/// A built-in population's name and a language's code, with what was fitted to speakers of that language.
const IN_OTHER_LANGUAGES: [(&str, &str, &str); 1] =
    [("everyday", "en", include_str!("../../voices/populations/everyday-en.toml"))];
/// Raised when an earlier release would misread what this one writes.
const FORMAT: i64 = 1;
const MOST_SPEAKERS: i64 = 10_000;
const MOST_BYTES: u64 = 1 << 20;

impl Population {
    /// `everyday`, which is built in, or the population that a TOML file describes. Loads no model.
    pub fn find(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let text = match BUILT_IN.iter().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name)) {
            Some((name, text)) => return Self::parse(text, Path::new(name)),
            None if !path.exists() && path.extension().is_none() => {
                let names = BUILT_IN.map(|(name, _)| name).join(", ");
                return Err(Error::Input(message!("there is no population {path:?}; give a file's path, or {names}")));
            }
            None if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) => {
                return Err(Error::Input(message!("{} is over 1 MiB, and so no population file", path.display())));
            }
            None => files::read_text(path).cannot("read the population file", path)?,
        };
        Self::parse(&text, path)
    }

    /// A built-in population has other voices and habits in each language. In one that it was never fitted to, it keeps
    /// its habits. Any other population is as its file says.
    pub(crate) fn in_language(&self, language: &dyn Language) -> Result<Self> {
        let is_built_in = BUILT_IN.iter().any(|(name, _)| *name == self.name) && *self == Self::find(&self.name)?;
        match IN_OTHER_LANGUAGES.iter().find(|(name, code, _)| (*name, *code) == (&self.name, language.code())) {
            _ if !is_built_in || language.code() == lang::default().code() => Ok(self.clone()),
            Some((name, _, text)) => Self::parse(text, Path::new(name)),
            None => Ok(Self { habits: self.habits.clone(), ..Self::plain(&self.name) }),
        }
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let refuse = |cause: String| Error::Input(message!("population file {}: {cause}", path.display()));
        let table: Table = files::parse_toml(text).map_err(refuse)?;
        let mut population = Self::plain(&path.file_stem().unwrap_or_default().to_string_lossy());
        population.folder = files::folder_of(path).into();
        let mut seen = BTreeSet::new();
        if table.is_empty() {
            return Err(refuse("it is empty; give it voices or habits, such as carelessness = [0, 1.5]".into()));
        }
        // The format first: a later one explains any key that is unknown.
        let (format, others): (Vec<_>, Vec<_>) = table.iter().partition(|(key, _)| *key == "format");
        for (written, value) in format.into_iter().chain(others) {
            let key = written.to_lowercase().replace(['-', ' '], "_");
            let set = if seen.insert(key.clone()) { population.set(&key, value) } else { Err("is given twice".into()) };
            set.map_err(|cause| refuse(format!("{}{written} {cause}", line_of(written, text))))?;
        }
        if population.habits.contains_key(&Habit::RoomRt60) && !population.habits.contains_key(&Habit::RoomDrr) {
            return Err(refuse("room_rt60 needs room_drr, which says how loud the echoes are".into()));
        }
        Ok(population)
    }

    /// From what a run's settings record of it. Its voices are recorded apart.
    pub(crate) fn recorded(settings: &serde_json::Value) -> Result<Self> {
        let mut population = Self::plain(settings["name"].as_str().unwrap_or_default());
        let habits = settings["habits"].as_object().into_iter().flatten().map(|(name, spread)| (name.as_str(), spread));
        for (key, value) in habits.chain(["size", "mergers"].map(|key| (key, &settings[key]))) {
            let set =
                Value::try_from(value).map_err(|cause| cause.to_string()).and_then(|value| population.set(key, &value));
            set.map_err(|cause| Error::Input(message!("the recorded population's {key} {cause}")))?;
        }
        Ok(population)
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match (key, value) {
            ("format", Value::Integer(FORMAT)) => {}
            ("format", _) => return Err(format!("is not {FORMAT}, the only one that this mishear reads; upgrade it")),
            ("description", Value::String(text)) => self.description = text.clone(),
            ("description", _) => return Err("must be a text in quotation marks".into()),
            ("size", Value::Integer(size @ 1..=MOST_SPEAKERS)) => self.size = *size as usize,
            ("size", _) => return Err(format!("must be a whole number from 1 to {MOST_SPEAKERS}")),
            ("voices", _) => {
                let names = list(value).iter().map(|name| name.as_str().map(String::from)).collect::<Option<Vec<_>>>();
                self.voices = names.filter(|names| !names.is_empty()).ok_or("must list one or more voices")?;
            }
            ("mergers", Value::Table(shares)) => {
                for (name, value) in shares {
                    let hint = if Habit::find(name).is_some() { "; a habit goes above [mergers]" } else { "" };
                    let share = share(value).ok().filter(|_| hint.is_empty());
                    self.mergers.insert(
                        name.clone(),
                        share.ok_or(format!("has {name}, which is no merger with a share from 0 to 1{hint}"))?,
                    );
                }
            }
            ("mergers", _) => return Err("must give each its share of speakers, as in { zh-z = 0.3 }".into()),
            _ => {
                let known = || Vec::from_iter(Habit::ALL.iter().map(|habit| habit.name())).join(", ");
                let unknown =
                    || format!("is not a key of a population; use description, size, voices, mergers, {}", known());
                let habit = Habit::find(key).ok_or_else(unknown)?;
                self.habits.insert(habit, spread(habit, value)?);
            }
        }
        Ok(())
    }

    /// The text of its file, with a comment for each habit.
    pub fn to_toml(&self) -> String {
        let mut text = format!("{}\nformat = {FORMAT}\n", Self::FIRST_LINE);
        let mut line = |key: &str, value: String, about: &str| {
            let _ = writeln!(text, "{}", format!("{:<52} {about}", format!("{key} = {value}")).trim_end());
        };
        line("description", Value::from(&*self.description).to_string(), "");
        line("size", self.size.to_string(), "# how many speakers a run draws");
        if !self.voices.is_empty() {
            line("voices", Value::from(self.voices.clone()).to_string(), "");
        }
        for (habit, Spread { share, values }) in &self.habits {
            let values = if let [one] = values[..] { format!("{one:?}") } else { format!("{values:?}") };
            let value = if *share == 1.0 { values } else { format!("{{ share = {share:?}, values = {values} }}") };
            line(habit.name(), value, &format!("# {}", habit.about()));
        }
        if !self.mergers.is_empty() {
            let shares = self.mergers.iter().map(|(name, share)| (name.clone(), Value::from(*share)));
            line("mergers", Value::Table(shares.collect()).to_string(), "# the share of speakers who have each");
        }
        text
    }

    const FIRST_LINE: &str = "# A population of speakers. A list rises from the least value to the greatest, with as many speakers in each gap.";
}

fn spread(habit: Habit, value: &Value) -> Result<Spread, String> {
    const FORMS: &str = "must be a number, a list of numbers, or { share = 0.3, values = [..] }";
    let (share, values) = match value {
        Value::Table(table) => match (table.get("share"), table.get("values"), table.len()) {
            (Some(part), Some(values), 2) => (share(part)?, values),
            _ => return Err(FORMS.into()),
        },
        values => (1.0, values),
    };
    let values = list(values).iter().map(number).collect::<Option<Vec<_>>>();
    let (values, range) = (values.filter(|values| !values.is_empty()).ok_or(FORMS)?, habit.range());
    if let Some(value) = values.iter().find(|value| !range.contains(value)) {
        return Err(format!("has {value}, but must be from {} to {}", range.start(), range.end()));
    } else if !values.is_sorted() {
        return Err(format!("has {values:?}, but must rise from its least value to its greatest"));
    }
    Ok(Spread { share, values })
}

fn share(value: &Value) -> Result<f64, &'static str> {
    number(value).filter(|share| (0.0..=1.0).contains(share)).ok_or("must have a share from 0 to 1")
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// One value stands for a list of it.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// `line 3: `, for a key at the top of the file.
fn line_of(key: &str, text: &str) -> String {
    let table = toml::de::DeTable::parse(text).ok();
    let start = table.and_then(|table| Some(table.get_ref().keys().find(|known| known.get_ref() == key)?.span().start));
    start.map(|start| format!("line {}: ", text[..start].matches('\n').count() + 1)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Population> {
        Population::parse(text, Path::new("everyday"))
    }

    #[test]
    fn a_population_is_read_as_it_was_written() {
        let own = parse("agc = { share = 0.5, values = 6 }").unwrap();
        assert_eq!(parse(&own.to_toml()).unwrap(), own);
        assert_eq!(
            parse("Pitch-Range = 1\r\nVOICES = 'a'").unwrap(),
            parse("pitch_range = [1.0]\nvoices = ['a']").unwrap()
        );
    }

    #[test]
    fn a_bad_file_is_refused_with_its_line_and_its_cause() {
        let cases = [
            ("", "it is empty"),
            ("size = 3\npace = ", "line 2: "),
            ("size = 3\n\npase = 1", "line 3: pase is not a key of a population; use description"),
            ("pace = [1, 9]", "pace has 9, but must be from 0.4 to 2"),
            ("pace = nan", "pace has NaN"),
            ("pace = [1, 0.5]", "must rise"),
            ("pace = []", "must be a number"),
            ("pace = 'fast'", "must be a number"),
            ("pace = { mean = 1, sd = 0.1 }", "must be a number"),
            ("pace = 1\nPace = 1", "is given twice"),
            ("agc = { share = 30, values = 6 }", "a share from 0 to 1"),
            ("size = 0", "from 1 to 10000"),
            ("voices = []", "one or more voices"),
            ("[mergers]\nzh-z = 2", "mergers has zh-z"),
            ("[mergers]\npace = 1", "a habit goes above [mergers]"),
            ("room_rt60 = 0.3", "needs room_drr"),
            ("breath = 1\nformat = 2", "upgrade"),
        ];
        for (text, cause) in cases {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.starts_with("population file everyday: ") && error.contains(cause), "{error}");
        }
    }
}
