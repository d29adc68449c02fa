//! A pair's columns, with the punctuation and tags that the normaliser left out put back between them.

use mishear_base::error::Result;
use mishear_text::score::Metric;
use mishear_text::score::diff::{Alignment, Column};
use serde_json::{Value, json};

/// Each item is a string that both sides have, or `[said, heard, wrong]`. Each side, joined, is its whole text.
///
/// An error inside a number may have no character of its own, as when the 十 of 15 is misheard. The number is then
/// followed by how it was counted, in items with a fourth value: for each side, whether it is no part of the text.
pub fn of(text: &str, transcript: &str, metric: Metric) -> Result<Vec<Value>> {
    Ok(to_json(text, transcript, &Alignment::to_show(text, transcript, metric)?.columns()))
}

fn to_json(text: &str, transcript: &str, columns: &[Column]) -> Vec<Value> {
    let (texts, mut done, mut items) = ([text, transcript], [0; 2], Vec::new());
    let mut up_to = |ends: [usize; 2]| {
        [0, 1].map(|side| {
            let start = done[side];
            done[side] = start.max(ends[side]);
            &texts[side][start..done[side]]
        })
    };
    for Column { said, heard, wrong, sources } in columns {
        let sources = sources.each_ref();
        let before = sources.map(|source| if source.is_respelt { source.bytes.end } else { source.bytes.start });
        push(&mut items, up_to(before), false);
        let written = up_to(sources.map(|source| source.bytes.end));
        match sources.map(|source| source.is_respelt) {
            [false, false] => push(&mut items, written, *wrong),
            are_respelt => items.push(json!([said, heard, wrong, are_respelt])),
        }
    }
    push(&mut items, up_to(texts.map(str::len)), false);
    items
}

fn push(items: &mut Vec<Value>, [said, heard]: [&str; 2], wrong: bool) {
    match items.last_mut() {
        _ if wrong || said != heard => items.push(json!([said, heard, wrong])),
        _ if said.is_empty() => {}
        Some(Value::String(same)) => same.push_str(said),
        _ => items.push(said.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_text::score::Norm;

    #[test]
    fn tags_and_punctuation_are_put_back_and_a_number_is_followed_by_how_it_was_counted() {
        let items =
            |said, heard| json!(to_json(said, heard, &Alignment::new(said, heard, Norm::Standard).unwrap().columns()));
        assert_eq!(
            items("m好。", "<unk>n好"),
            json!([["", "<unk>", false], ["m", "n", true], "好", ["。", "", false]])
        );
        let counted =
            json!([["15", "", false], ["十", "是", true, [true, false]], ["五", "五", false, [true, false]], "個"]);
        assert_eq!(items("15個", "是五個"), counted);
    }

    proptest::proptest! {
        #![proptest_config(mishear_base::testing::seeded(300))]

        #[test]
        fn both_texts_are_whole_and_every_mark_is_kept(
            said in "([店電十二15%㎏a ，.<>\u{301}]){0,12}",
            heard in "([店電十二15%㎏a ，.<>\u{301}]){0,12}",
        ) {
            for norm in [Norm::Strict, Norm::Surface, Norm::Standard, Norm::Standard1] {
                let columns = Alignment::to_show(&said, &heard, norm.into()).unwrap().columns();
                let items = to_json(&said, &heard, &columns);
                let side = |index: usize| -> String {
                    items.iter().filter(|item| item[3][index] != true).filter_map(|item| item.as_str().or(item[index].as_str())).collect()
                };
                assert_eq!((&side(0), &side(1)), (&said, &heard));
                let marks: Vec<_> = items.into_iter().filter(|item| item[2] == true).map(|item| json!([item[0], item[1]])).collect();
                let wrong = columns.iter().filter(|column| column.wrong);
                assert_eq!(marks, wrong.map(|column| json!([column.said, column.heard])).collect::<Vec<_>>());
            }
        }
    }
}
