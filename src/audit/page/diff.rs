//! A pair's columns, with the punctuation and tags that the normaliser left out put back between them.

use std::ops::Range;

use serde_json::{Value, json};

use crate::score::diff::Column;

/// Each item is `[said, heard, wrong]`, or a string that both sides have. Each side, joined, is its whole text.
/// The columns must hold pieces of the two texts, in order and without overlap.
pub fn to_json(text: &str, transcript: &str, columns: &[Column]) -> Vec<Value> {
    let said = cut(text, columns.iter().map(|column| column.said.as_str()).collect());
    let heard = cut(transcript, columns.iter().map(|column| column.heard.as_str()).collect());
    let wrong = columns.iter().flat_map(|column| [false, column.wrong]).chain([false]);
    let mut items = Vec::new();
    for ((said, heard), wrong) in said.into_iter().zip(heard).zip(wrong) {
        match items.last_mut() {
            _ if wrong || said != heard => items.push(json!([said, heard, wrong])),
            _ if said.is_empty() => {}
            Some(Value::String(same)) => same.push_str(said),
            _ => items.push(said.into()),
        }
    }
    items
}

/// The whole text in order: what comes before each piece, the piece, and at last what follows them all.
fn cut<'a>(text: &'a str, pieces: Vec<&str>) -> Vec<&'a str> {
    // The furthest that each piece can end and still leave room for those after it.
    let (mut limits, mut limit) = (vec![0; pieces.len()], text.len());
    for (index, piece) in pieces.iter().enumerate().rev() {
        limits[index] = limit;
        limit = text[..limit].rfind(piece).unwrap_or(limit);
    }
    let (mut parts, mut done) = (Vec::new(), 0);
    for (piece, limit) in pieces.into_iter().zip(limits) {
        let rest = &text[done..limit.max(done)];
        let Range { start, end } = find_outside_tags(rest, piece);
        parts.extend([&rest[..start], &rest[start..end]]);
        done += end;
    }
    parts.push(&text[done..]);
    parts
}

/// The `n` of `<unk>` was compared only if no other `n` will do.
fn find_outside_tags(text: &str, piece: &str) -> Range<usize> {
    let outside = |&start: &usize| text[..start].rfind(['<', '[']) <= text[..start].rfind(['>', ']']);
    let start = text.match_indices(piece).map(|(start, _)| start).find(outside).or_else(|| text.find(piece));
    start.map_or(0..0, |start| start..start + piece.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Norm;
    use crate::score::diff::Alignment;

    #[test]
    fn a_mark_is_not_put_in_a_tag_that_was_left_out() {
        assert_eq!(cut("<unk>n[noise]好", vec!["n", "", "好"]), ["<unk>", "n", "", "", "[noise]", "好", ""]);
        assert_eq!(cut("[no]n", vec!["n", "o", "n"]), ["[", "n", "", "o", "]", "n", ""]);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn both_texts_are_whole_and_every_mark_is_kept(
            said in "([店電十二1㎏a ，.<>]|e\u{301}){0,12}",
            heard in "([店電十二1㎏a ，.<>]|e\u{301}){0,12}",
        ) {
            for norm in Norm::ALL {
                let columns = Alignment::new(&said, &heard, norm).unwrap().columns();
                let items = to_json(&said, &heard, &columns);
                let side = |index: usize| -> String {
                    items.iter().filter_map(|item| item.as_str().or(item[index].as_str())).collect()
                };
                assert_eq!((&side(0), &side(1)), (&said, &heard));
                let marks: Vec<_> = items.into_iter().filter(|item| item[2] == true).collect();
                let wrong = columns.iter().filter(|column| column.wrong);
                assert_eq!(marks, wrong.map(|column| json!([column.said, column.heard, true])).collect::<Vec<_>>());
            }
        }
    }
}
