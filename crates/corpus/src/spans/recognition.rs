//! Tells from a sample of rows how their labels are written, and which text they belong to.

use super::slurp;
use std::collections::BTreeMap;

use mishear_base::Message;
use mishear_base::Remedy::{ReadSpans, ReadSpansNone, ReadTagNames};
use mishear_base::message;
use mishear_text::unicode::{is_han, is_prose};
use serde_json::{Map, Value};

use super::classes::Classes;
use super::labels::offset;
use super::lists::Form;
use super::scheme::{Notation, Scheme, key_like};
use super::{cluener, offsets, squad, tags, values, winograd};
use crate::row::location::{Location, Step};

const MOST_OBJECTS: usize = 2000;
const MOST_BYTES: usize = 16 << 20;

/// Objects that have a spoken text.
#[derive(Default)]
pub struct Sample {
    /// Each with the keys of its spoken texts.
    objects: Vec<(Map<String, Value>, Vec<String>)>,
    bytes: usize,
}

/// How well the labels fit one text.
#[derive(Default)]
struct Fit {
    is_spoken: bool,
    spans: usize,
    misses: usize,
    first_fault: Option<String>,
}

impl Sample {
    /// The step at which to take some of this many texts.
    pub fn step(texts: usize) -> usize {
        texts.div_ceil(MOST_OBJECTS).max(1)
    }

    pub fn is_full(&self) -> bool {
        self.objects.len() >= MOST_OBJECTS || self.bytes >= MOST_BYTES
    }

    /// `row` is JSON, and has a spoken text at each of these places. `roles` are its columns that are no text.
    pub fn add(&mut self, row: &str, texts: &[Location], roles: &[&String]) {
        let (value, mut keys) = (serde_json::from_str(row).unwrap_or_default(), BTreeMap::<_, Vec<_>>::new());
        for (last, outer) in texts.iter().filter_map(|at| at.0.split_last()) {
            if let Step::Key(key) = last {
                keys.entry(outer).or_default().push(key.clone());
            }
        }
        for (outer, keys) in keys {
            let mut members =
                Location(outer.into()).get(&value).and_then(Value::as_object).cloned().unwrap_or_default();
            members.retain(|key, _| !outer.is_empty() || !roles.contains(&key));
            self.objects.push((members, keys));
        }
        self.bytes += row.len();
    }

    /// The scheme that was `asked` for, or else one that the labels show, with all that a sample tells of it.
    /// `first` is the first text that was named, and `classes` gives the names of a column's numbered tags.
    pub fn settle(
        &self,
        asked: Option<Scheme>,
        first: &str,
        classes: impl Fn(&str) -> Vec<String>,
    ) -> Result<Option<Scheme>, Message> {
        let column_of = |scheme: &Scheme| self.objects.iter().find_map(|(members, _)| scheme.column_in(members));
        let found =
            self.recognise().into_iter().filter_map(|scheme| self.fit(scheme, false, first, &classes).transpose());
        if let Some(asked) = asked {
            for other in
                found.flatten().filter_map(|other| column_of(&other)).filter(|other| Some(*other) != column_of(&asked))
            {
                tracing::warn!("the labels in {other:?} are copied as they are, and will not fit the transcripts");
            }
            return self.fit(asked, true, first, &classes);
        }
        match &found.collect::<Result<Vec<_>, _>>()?[..] {
            [one, other, ..] => Err(message!(
                "it has {} spans and {} spans, and only one kind can follow the text; choose it with {ReadSpans}",
                one.name(),
                other.name()
            )),
            found => Ok(found.first().cloned()),
        }
    }

    /// `None` if nobody asked for these labels, and they are of no spoken text.
    fn fit(
        &self,
        mut scheme: Scheme,
        is_asked: bool,
        first: &str,
        classes: &impl Fn(&str) -> Vec<String>,
    ) -> Result<Option<Scheme>, Message> {
        let column = self.objects.iter().find_map(|(members, _)| scheme.column_in(members));
        let Some(column) = column else { return Ok(Some(scheme)) };
        if scheme.takes_tokens() {
            scheme.classes = classes(column);
            self.read_tagging(&mut scheme, column)?;
        }
        let fits = self.fits(&scheme, is_asked);
        let fitting = || fits.iter().filter(|(_, fit)| fit.spans > fit.misses);
        let fewest = fitting().map(|(_, fit)| fit.misses).min();
        let best = Vec::from_iter(fitting().filter(|(_, fit)| Some(fit.misses) == fewest));
        let has_tokens = self.has_tokens();
        match best[..] {
            [] => {
                // Without a request, labels that fit nowhere are taken for something else, such as times.
                let is_ours = |fit: &&Fit| fit.is_spoken && (is_asked || fit.spans > 0 || scheme.takes_tokens());
                match fits.values().filter(is_ours).find_map(|fit| fit.first_fault.as_ref()) {
                    Some(fault) => Err(message!(
                        "most labels in {column:?} miss their text, as this one does: {fault}; \
                         mend them, or copy them as they are with {ReadSpansNone}"
                    )),
                    None => Ok((is_asked || has_tokens).then_some(scheme)),
                }
            }
            _ if best.iter().all(|(_, fit)| !fit.is_spoken) => Ok((is_asked || has_tokens).then_some(scheme)),
            [(key, _)] => {
                let owns =
                    |(members, _): &(Map<_, _>, _)| members.contains_key(*key) && scheme.is_owner(key, members, first);
                if !self.objects.iter().any(owns) {
                    scheme.text = Some(key.to_string());
                }
                Ok(Some(scheme))
            }
            _ => Err(message!(
                "the labels in {column:?} could belong to any of the texts {:?}; name theirs in {ReadSpans}, as in {}:{column}:{}",
                Vec::from_iter(best.iter().map(|(key, _)| key)),
                scheme.name(),
                best[0].0
            )),
        }
    }

    fn has_tokens(&self) -> bool {
        let is_list = |cell: &Value| cell.as_array().is_some_and(|items| items.first().is_some_and(Value::is_string));
        self.objects.iter().any(|(members, keys)| keys.iter().any(|key| members.get(key).is_some_and(is_list)))
    }

    fn cells(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.objects.iter().filter_map(move |(members, _)| members.get(key_like(members, name)?))
    }

    /// A scheme for each notation that some column seems to be in.
    fn recognise(&self) -> Vec<Scheme> {
        const ANNOTATED: &str = "annot_utt";
        let mut found = Vec::new();
        if self.cells(ANNOTATED).any(|cell| cell.as_str().is_some_and(|text| text.contains(" : "))) {
            let is_spoken = self.objects.iter().any(|(_, keys)| keys.iter().any(|key| key == ANNOTATED));
            found.push(Scheme { column: (!is_spoken).then(|| ANNOTATED.into()), ..Scheme::new(Notation::Brackets) });
        }
        if self.cells(slurp::TOKENS).any(slurp::has_tokens)
            && self.cells("entities").any(|cell| cell[0]["span"].is_array())
        {
            return vec![Scheme::new(Notation::Slurp)];
        }
        for scheme in [Notation::Squad, Notation::Bio, Notation::Offsets, Notation::Values].map(Scheme::new) {
            let present = Vec::from_iter(scheme.columns().into_iter().filter(|name| self.cells(name).next().is_some()));
            match present.iter().position(|name| self.resembles(scheme.kind, name)) {
                // The first that is there needs no naming.
                Some(at) => found.push(Scheme { column: (at > 0).then(|| present[at].into()), ..scheme.clone() }),
                None if scheme.takes_tokens() && self.has_tokens() => {
                    found.push(Scheme { column: Some("tags".into()), ..scheme.clone() })
                }
                None => {}
            }
        }
        found
    }

    fn resembles(&self, notation: Notation, column: &str) -> bool {
        let has_context = || super::scheme::CONTEXTS.iter().any(|name| self.cells(name).next().is_some());
        self.cells(column).any(|cell| {
            let parsed = cell.as_str().filter(|cell| cell.starts_with(['[', '{'])).map(serde_json::from_str::<Value>);
            let parsed = parsed.and_then(Result::ok);
            match (notation, parsed.as_ref().unwrap_or(cell)) {
                (Notation::Squad, cell) => squad::resembles(cell) || cell[0].is_string() && has_context(),
                (Notation::Bio, cell) => Form::read(cell).is_some_and(|(_, tags)| {
                    let are =
                        |test: fn(&str) -> bool| tags.iter().filter_map(Value::as_str).filter(|tag| test(tag)).count();
                    let are_numbers = (column == "ner_tags" || self.has_tokens()) && tags.iter().all(Value::is_u64);
                    tags.len() > 1 && (are_numbers || are(tags::is_labelled) > 0 && are(tags::is_tag) == tags.len())
                }),
                (Notation::Values, cell) => values::list(cell).is_some_and(|slots| !slots.is_empty()),
                (_, cell) => {
                    let is_nested = cluener::entities(cell).is_some_and(|entities| !entities.is_empty());
                    is_nested || offsets::resembles(cell) || winograd::resembles(cell)
                }
            }
        })
    }

    /// Notes the letters of its tags. Refuses numbers whose meaning cannot be told.
    fn read_tagging(&self, scheme: &mut Scheme, column: &str) -> Result<(), Message> {
        let rows = Vec::from_iter(self.cells(column).filter_map(Form::read).map(|(_, tags)| tags));
        let numbers = rows.iter().filter_map(|tags| tags.iter().map(offset).collect::<Option<Vec<_>>>());
        let numbers = Vec::from_iter(numbers.filter(|numbers| !numbers.is_empty()));
        if numbers.is_empty() {
            scheme.classes.clear();
        } else if scheme.classes.is_empty() && !Classes::are_usual(&numbers) {
            return Err(message!(
                "the tags in {column:?} are numbers, and not clearly in the order O, B-X, I-X, B-Y and so on; \
                 list their names with {ReadTagNames}"
            ));
        }
        let names = rows.iter().flatten().filter_map(Value::as_str).chain(scheme.classes.iter().map(String::as_str));
        scheme.letters = tags::letters(names);
        Ok(())
    }

    /// For each text that the labels may belong to.
    fn fits(&self, scheme: &Scheme, is_asked: bool) -> BTreeMap<&str, Fit> {
        let mut fits = BTreeMap::<&str, Fit>::new();
        for (members, spoken) in &self.objects {
            let Some(column) = scheme.column_in(members) else { continue };
            let named = match &scheme.text {
                Some(name) => Some(key_like(members, name)),
                None => scheme.usual_texts().iter().find_map(|name| key_like(members, name)).map(Some),
            };
            let is_copy = |cell: &Value| spoken.iter().any(|key| members.get(key) == Some(cell));
            let has_han = |cell: &Value| cell.as_str().is_some_and(|text| text.contains(is_han));
            let is_chinese = spoken.iter().filter_map(|key| members.get(key)).any(has_han);
            let is_rival = |cell: &Value| {
                !is_asked
                    && cell.as_str().is_some_and(|text| is_prose(text) && (has_han(cell) || !is_chinese))
                    && !is_copy(cell)
            };
            for (key, cell) in members.iter().filter(|(key, _)| *key != column && !scheme.is_question(key)) {
                if !named.map_or_else(|| spoken.contains(key) || is_rival(cell), |named| named == Some(key)) {
                    continue;
                }
                let fit = fits.entry(key).or_default();
                fit.is_spoken |= spoken.contains(key);
                let (faults, unquoted) = match scheme.read_beside(members, key, Some(column)) {
                    Ok(None) => continue,
                    Ok(Some(labels)) => {
                        fit.spans += labels.spans.len();
                        (labels.faults, labels.unquoted)
                    }
                    Err(fault) => (vec![fault], 0),
                };
                // Values that are not in the text are no fault, however many they are.
                fit.misses += faults.len() + if scheme.kind == Notation::Values { 0 } else { unquoted };
                fit.first_fault = fit.first_fault.take().or(faults.into_iter().next());
            }
        }
        fits
    }
}
