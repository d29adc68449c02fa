//! Numbers in words, rewritten as digits in the way of Whisper's normaliser.
//!
//! Its oddities are kept, since published error rates have them: `seven thirty` is `730`, and a `second` is a `2nd`.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::numbers::{POWERS, SMALL, TENS, ordinal, plural};
use crate::lang::traced::Traced;

#[derive(Clone, Copy, PartialEq)]
enum Size {
    /// Below 20.
    Small,
    Tens,
    /// A hundred, or a power of 1,000.
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
enum Term {
    Zero,
    /// With the ending of a plural or an ordinal, it closes its number.
    Number(Size, u128, &'static str),
    Sign(char),
    Currency(char),
    Per,
    Percent,
    And,
    Times(usize),
    Point,
}

static TERMS: LazyLock<FxHashMap<String, Term>> = LazyLock::new(|| {
    let small = (0..).zip(SMALL).skip(1).map(|(value, name)| (name, Size::Small, value));
    let tens = (2..).zip(TENS).map(|(tens, name)| (name, Size::Tens, 10 * tens));
    let powers = (1..).zip(POWERS).map(|(power, name)| (name, Size::Scale, 1000_u128.pow(power)));
    let mut terms = FxHashMap::default();
    for (name, size, value) in small.chain(tens).chain(powers).chain([("hundred", Size::Scale, 100)]) {
        // It knows the ninth only by a misspelling.
        let nth = if value == 9 { "nineth".into() } else { ordinal(name) };
        let ending = ["st", "nd", "rd"].get(value.min(4) as usize - 1).unwrap_or(&"th");
        let forms = [(name.into(), ""), (plural(name), "s"), (nth, *ending)];
        terms.extend(forms.map(|(form, ending)| (form, Term::Number(size, value, ending))));
    }
    let others = [
        ("o oh zero", Term::Zero),
        ("zeroth", Term::Number(Size::Small, 0, "th")),
        ("minus negative", Term::Sign('-')),
        ("plus positive", Term::Sign('+')),
        ("pound pounds", Term::Currency('£')),
        ("euro euros", Term::Currency('€')),
        ("dollar dollars", Term::Currency('$')),
        ("cent cents", Term::Currency('¢')),
        ("per", Term::Per),
        ("percent", Term::Percent),
        ("and", Term::And),
        ("double", Term::Times(2)),
        ("triple", Term::Times(3)),
        ("point", Term::Point),
    ];
    terms.extend(others.into_iter().flat_map(|(names, term)| names.split(' ').map(move |name| (name.into(), term))));
    terms
});

/// That of a word which is a cardinal by itself.
fn size_of(word: &str) -> Option<Size> {
    match TERMS.get(word)? {
        Term::Zero => Some(Size::Small),
        Term::Number(size, _, "") => Some(*size),
        _ => None,
    }
}

pub fn is_cardinal(word: &str) -> bool {
    size_of(word).is_some()
}

/// Such as 12 or 1.50.
fn is_numeral(word: &str) -> bool {
    word.splitn(2, '.').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A decimal number times `scale`, if that is whole.
fn whole(digits: &str, scale: u128) -> Option<u128> {
    let (before, after) = digits.split_once('.').unwrap_or((digits, ""));
    let after = after.trim_end_matches('0');
    let all: u128 = format!("0{before}{after}").parse().ok().filter(|_| digits != ".")?;
    let (scaled, divisor) = (all.checked_mul(scale)?, 10_u128.checked_pow(after.len() as u32)?);
    scaled.is_multiple_of(divisor).then_some(scaled / divisor)
}

#[derive(Clone)]
enum Value {
    /// Later words may add to it.
    Sum(u128),
    /// Later words are written after it.
    Digits(String),
}

impl Value {
    fn digits(self) -> String {
        match self {
            Self::Sum(sum) => sum.to_string(),
            Self::Digits(digits) => digits,
        }
    }
}

struct Reader<'a> {
    from: &'a Traced,
    out: Traced,
    value: Option<Value>,
    sign: Option<char>,
    /// The words that have been read and not yet written.
    bytes: Option<Range<usize>>,
}

pub fn as_digits(from: &Traced) -> Traced {
    let mut reader = Reader { from, out: Traced::default(), value: None, sign: None, bytes: None };
    let (mut words, mut before) = (from.words().peekable(), "");
    while let Some(bytes) = words.next() {
        let (word, next) = (&from.text()[bytes.clone()], words.peek().cloned());
        let end = reader.read([before, word, next.clone().map_or("", |next| &from.text()[next])], bytes, next);
        before = words.next_if(|next| next.end <= end).map_or(word, |next| &from.text()[next]);
    }
    reader.close("");
    reader.out
}

impl Reader<'_> {
    /// Gives the byte up to which it has read.
    fn read(&mut self, [before, word, next]: [&str; 3], bytes: Range<usize>, after: Option<Range<usize>>) -> usize {
        let (with_next, end) = (bytes.start..after.map_or(bytes.end, |after| after.end), bytes.end);
        let goes_on = || TERMS.contains_key(next) || is_numeral(next);
        let unsigned = word.strip_prefix(['-', '+', '£', '€', '$', '¢']).unwrap_or(word);
        match TERMS.get(word).copied() {
            None if is_numeral(unsigned) => self.numeral(word, unsigned, bytes),
            Some(Term::Zero) => self.append("0", bytes),
            Some(Term::Number(size, value, ending)) => {
                self.add(size, value, TERMS.get(before).filter(|term| **term != Term::Zero).and(size_of(before)));
                self.take(bytes);
                if !ending.is_empty() {
                    self.close(ending);
                }
            }
            Some(Term::Sign(sign)) if goes_on() => {
                self.close("");
                self.sign = Some(sign);
                self.take(bytes);
            }
            Some(Term::Currency(sign)) if self.value.is_some() => {
                self.sign = Some(sign);
                self.take(bytes);
                self.close("");
            }
            Some(term @ (Term::Per | Term::Percent))
                if self.value.is_some() && (term != Term::Per || next == "cent") =>
            {
                let bytes = if term == Term::Per { with_next } else { bytes };
                self.take(bytes.clone());
                self.close("%");
                return bytes.end;
            }
            Some(Term::And) if goes_on() && size_of(before) == Some(Size::Scale) => {}
            Some(Term::Times(times)) if size_of(next) == Some(Size::Small) => {
                let digit = SMALL.iter().position(|name| *name == next).unwrap_or(0);
                self.append(&digit.to_string().repeat(times), with_next.clone());
                return with_next.end;
            }
            Some(Term::Point) if is_numeral(next) || size_of(next).is_some_and(|size| size != Size::Scale) => {
                self.append(".", bytes);
            }
            Some(Term::Point) if goes_on() => {}
            _ => {
                self.close("");
                self.take(bytes);
                self.write(word);
            }
        }
        end
    }

    fn numeral(&mut self, word: &str, unsigned: &str, bytes: Range<usize>) {
        if matches!(&self.value, Some(Value::Digits(digits)) if digits.ends_with('.')) {
            return self.append(word, bytes);
        }
        self.close("");
        self.sign = word.strip_suffix(unsigned).and_then(|sign| sign.chars().next()).or(self.sign);
        self.value = Some(whole(unsigned, 1).map_or_else(|| Value::Digits(unsigned.into()), Value::Sum));
        self.take(bytes);
    }

    fn append(&mut self, digits: &str, bytes: Range<usize>) {
        let before = self.value.take().filter(|value| !matches!(value, Value::Sum(0))).map(Value::digits);
        self.value = Some(Value::Digits(before.unwrap_or_default() + digits));
        self.take(bytes);
    }

    /// `before` is the size of the word before it.
    fn add(&mut self, size: Size, number: u128, before: Option<Size>) {
        let places = if number < 10 { 10 } else { 100 };
        self.value = Some(match (self.value.clone(), size) {
            (None, _) => Value::Sum(number),
            (Some(Value::Sum(sum)), Size::Scale) => {
                Value::Sum((sum - sum % 1000).saturating_add((sum % 1000).saturating_mul(number)))
            }
            (Some(Value::Digits(digits)), Size::Scale) => Value::Sum(whole(&digits, number).unwrap_or_else(|| {
                self.close("");
                number
            })),
            (Some(Value::Sum(sum)), _) if sum % places == 0 && (size, before) != (Size::Small, Some(Size::Small)) => {
                Value::Sum(sum.saturating_add(number))
            }
            (Some(Value::Digits(mut digits)), _) if number < 10 && before == Some(Size::Tens) => {
                digits.pop();
                Value::Digits(format!("{digits}{number}"))
            }
            (Some(value), _) => Value::Digits(format!("{}{number}", value.digits())),
        });
    }

    fn take(&mut self, bytes: Range<usize>) {
        self.bytes = Some(self.bytes.as_ref().map_or(bytes.start, |earlier| earlier.start)..bytes.end);
    }

    /// Writes the number, if one is open.
    fn close(&mut self, ending: &str) {
        if let Some(value) = self.value.take() {
            self.write(&(value.digits() + ending));
        }
    }

    fn write(&mut self, text: &str) {
        let signed = self.sign.take().map(|sign| format!("{sign}{text}"));
        if !self.out.text().is_empty() {
            self.out.space();
        }
        self.out.write(signed.as_deref().unwrap_or(text), self.from, self.bytes.take().unwrap_or_default());
    }
}
