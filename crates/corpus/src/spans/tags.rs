//! A tag for each token: `B-LOC` begins a span, and `O` is outside. The other letters depend on the tagging scheme.

use std::ops::Range;

/// The letters that BIO lacks.
const OTHER_LETTERS: &str = "ELMSU";

/// A span of tokens.
pub struct Chunk {
    pub tokens: Range<usize>,
    /// What follows the letter, such as `-LOC`.
    pub suffix: String,
    /// The letter of its first tag.
    pub first: char,
}

impl Chunk {
    pub fn label(&self) -> String {
        self.suffix.get(1..).unwrap_or("span").into()
    }
}

/// Its letter and what follows.
fn split(tag: &str) -> Option<(char, &str)> {
    let suffix = tag.strip_prefix(|c| "BI".contains(c) || OTHER_LETTERS.contains(c))?;
    tag.chars().next().filter(|_| suffix.is_empty() || suffix.starts_with(['-', '_'])).zip(Some(suffix))
}

pub fn is_tag(word: &str) -> bool {
    word == "O" || split(word).is_some()
}

/// Whether it names a label, and so can hardly be anything but a tag.
pub fn is_labelled(word: &str) -> bool {
    split(word).is_some_and(|(_, suffix)| suffix.len() > 1)
}

/// Those of these tags' letters that BIO lacks, in order.
pub fn letters<'a>(tags: impl Iterator<Item = &'a str>) -> String {
    let used = String::from_iter(tags.filter_map(split).map(|(letter, _)| letter));
    OTHER_LETTERS.chars().filter(|&letter| used.contains(letter)).collect()
}

/// As conlleval and seqeval read them: any tag that does not continue a span begins one.
pub fn chunks(tags: &[impl AsRef<str>]) -> Result<Vec<Chunk>, String> {
    let (mut chunks, mut is_open) = (Vec::<Chunk>::new(), false);
    for (index, tag) in tags.iter().map(AsRef::as_ref).enumerate().filter(|(_, tag)| *tag != "O") {
        let unknown = || format!("tag {} is {tag:?}, and not O or one such as B-LABEL", index + 1);
        let (letter, suffix) = split(tag).ok_or_else(unknown)?;
        let goes_on = is_open && "IMEL".contains(letter);
        match chunks.last_mut().filter(|last| goes_on && last.tokens.end == index && last.suffix == suffix) {
            Some(last) => last.tokens.end += 1,
            None => chunks.push(Chunk { tokens: index..index + 1, suffix: suffix.into(), first: letter }),
        }
        is_open = "BIM".contains(letter);
    }
    Ok(chunks)
}

/// The tags of this many tokens, in the scheme that has these [`letters`].
pub fn write(chunks: impl Iterator<Item = Chunk>, length: usize, letters: &str) -> Vec<String> {
    let mut tags = vec!["O".to_owned(); length];
    let middle = if letters.contains('M') { 'M' } else { 'I' };
    let closing = match letters {
        _ if letters.contains(['L', 'U']) => Some(('L', 'U')),
        _ if letters.contains(['E', 'S']) => Some(('E', 'S')),
        _ => None,
    };
    for Chunk { tokens, suffix, first } in chunks.filter(|chunk| !chunk.tokens.is_empty()) {
        tags[tokens.clone()].fill(format!("{middle}{suffix}"));
        // A span that began with an I would now join one that ends just before it.
        let follows_its_like = tags[..tokens.start].last().is_some_and(|tag| tag != "O" && tag[1..] == suffix);
        let begins = if first == 'I' && closing.is_none() && !follows_its_like { 'I' } else { 'B' };
        tags[tokens.start] = format!("{begins}{suffix}");
        if let Some((end, single)) = closing {
            tags[tokens.end - 1] = format!("{}{suffix}", if tokens.len() == 1 { single } else { end });
        }
    }
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_that_grows_or_shrinks_keeps_its_scheme() {
        let cases = [
            ("B-X I-X", "B-X|B-X I-X I-X"),
            ("I-X", "I-X|I-X I-X I-X"),
            ("B-X M-X E-X", "S-X|B-X M-X E-X"),
            ("S-X", "S-X|B-X I-X E-X"),
            ("B-X L-X", "U-X|B-X I-X L-X"),
        ];
        let resized = |tags: &str| {
            let (tags, letters) = (Vec::from_iter(tags.split(' ')), letters(tags.split(' ')));
            let resized =
                |length| chunks(&tags).unwrap().into_iter().map(move |chunk| Chunk { tokens: 0..length, ..chunk });
            [1, 3].map(|length| write(resized(length), length, &letters).join(" ")).join("|")
        };
        assert_eq!(cases.map(|(tags, _)| resized(tags)), cases.map(|case| case.1));
    }

    #[test]
    fn a_tag_that_continues_nothing_begins_a_span() {
        let chunks = chunks(&["I-X", "E-X", "E-X", "B-X", "I-Y", "O", "M-Y", "S-Y"]).unwrap();
        assert_eq!(Vec::from_iter(chunks.into_iter().map(|chunk| chunk.tokens)), [0..2, 2..3, 3..4, 4..5, 6..7, 7..8]);
    }
}
