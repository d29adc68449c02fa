//! Classes of characters that any text may hold, whatever its language.

/// Whether `c` is one of 0 to 9, in half or full width.
pub fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '０'..='９')
}

/// Whether `c` is of the Han script.
pub fn is_han(c: char) -> bool {
    matches!(c, '〇' | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// Whether a letter is of the Latin script.
pub fn is_latin(c: char) -> bool {
    matches!(c, ..'\u{370}' | '\u{1E00}'..'\u{1F00}' | 'Ａ'..='ｚ')
}

/// Whether a cell is something to say, and not an id or a label: it has a Han character, or four words.
pub fn is_prose(text: &str) -> bool {
    text.contains(is_han) || text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).nth(3).is_some()
}
