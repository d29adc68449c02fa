//! What `standard@3` counts, where it differs from `standard@2`.

use mishear::{ErrorUnit, Norm, Score};
use proptest::prelude::*;

use crate::harness::seeded;

/// Each case is a reference and a transcript, parted by an arrow. `␣` is a space.
#[track_caller]
fn check(unit: ErrorUnit, errors: u64, cases: &str) {
    let cases = cases.split_whitespace().map(|case| case.replace('␣', " "));
    let count = |case: &str| {
        let (said, heard) = case.split_once('→').unwrap();
        Score::in_units(said, heard, Norm::Standard, unit).unwrap().errors
    };
    let wrong = Vec::from_iter(cases.map(|case| (count(&case), case)).filter(|(found, _)| *found != errors));
    assert!(wrong.is_empty(), "{wrong:?}");
}

fn length(reference: &str) -> u64 {
    Score::of(reference, "", Norm::Standard).unwrap().ref_chars
}

#[test]
fn another_way_to_write_what_was_said_has_no_error() {
    check(
        ErrorUnit::Char,
        0,
        "蘇-27戰機→蘇27戰機 蘇27→苏-27 鈽-239元素→鈽二三九元素 鈷-60分解→鈷六十分解 ω-3→ω3 米格-21F→米格21F A1-2→A一二
         打幺幺九→打119 119→么么九 G幺二→G12 幺兒→幺兒 ⺠⻝⾭→民食青 it's→itʼs café→cafe 3∼5天→三到五天 3‑5天→3到5天
         ３，５００人→三千五百人 3,500人→3，500人 出口1，200公尺→出口一，兩百公尺 9·11事件→911事件 9‧11事件→9.11事件 3‧5%→3.5%
         三‧五公里→3.5公里 1368至1644年→一三六八至一六四四年 10︰30→十點半 7.5~8.5折→七五到八五折",
    );
    assert_eq!(["蘇-27", "1368至1644年", "10-12週", "週一~週五", "３，５００"].map(length), [4, 10, 5, 5, 4]);
}

#[test]
fn a_hyphen_is_only_what_the_words_around_it_allow() {
    check(
        ErrorUnit::Char,
        1,
        "4-8週→四減八週 4-8週→四比八週 10-12週→十減十二週 10-12週→十比十二週 以5-3獲勝→以五減三獲勝 以5-3獲勝→以五到三獲勝
         21-15→二十一減十五 1000-2000元→一千減兩千元 2019-2023年→2019減2023年 3月-5月→三月減五月 3月-5月→三月五月 4週-8週→四週負八週
         台北-高雄→台北減高雄 COVID-19→COVID減19 蘇-27→蘇減27 9:00-17:30→九點減十七點半 -5度→減5度 9-4=5→九到四等於五
         餘額-500→餘額500 淨利-300→淨利300 日經-1.5→日經1.5 海溝-8000公尺→海溝8000公尺 氣溫5度→氣溫-5度
         0-6歲→零減六歲 0-6歲→零六歲 GDP-3%→GDP3%",
    );
    check(
        ErrorUnit::Char,
        0,
        "4-8週→四至八週 以5-3獲勝→以五比三獲勝 9-4=5→九減四等於五 9-4是多少→九減四是多少 九減四→9-4 x-3=5→x減三等於五 10-20→十比二十
         12-1號→十二之一號 方案-3→方案負三 以0-3落敗→以零比三落敗 2022-23年→二零二二到二三年 2011-12年→2011至12年
         幻象-2000-5→幻象兩千五 以2.5-1.5獲勝→以2.5比1.5獲勝 0-6歲→零到六歲 0-5kg→零到五公斤",
    );
}

#[test]
fn liang_is_two_only_where_it_counts() {
    check(
        ErrorUnit::Char,
        1,
        "第二名→第兩名 第2名→第兩名 十二個→十兩個 12個→十兩個 2月→兩月 星期二→星期兩 2樓→兩樓 二胡→兩胡 兩岸→二岸 3.2→三點兩
         二十→兩十 1/2→兩分之一 餐廳2→餐廳兩 兩個→第兩個 2個→第兩個 250元→兩白五十元 2kg→兩工斤 2:30→兩店半",
    );
    check(
        ErrorUnit::Char,
        0,
        "2個→兩個 兩個→二個 两个→2個 兩岸→2岸 第2000名→第兩千名 2200→二千兩百 2-3天→兩到三天 2、3天→兩三天 2kg→兩公斤 每週2次→每週兩次
         十兩銀子→10两银子 20，2個→二十兩個 2:05→兩點零五分",
    );
}

#[test]
fn tags_in_a_reference_are_not_speech() {
    check(
        ErrorUnit::Char,
        0,
        "[beep]你好→你好 <v-noise>你好→你好 app␣<space>␣store→app␣store {lipsmack}你好<NON>→你好 [DOOR_SLAM]你好→你好 你好[笑聲]→你好
         (ppb)你好(笑)→你好 [beep]你好→[beep]你好[beep] 按[enter]鍵→按enter鍵 下載[PDF]→下載PDF 唱<Yesterday>→唱yesterday
         古典(音樂)→古典音樂",
    );
    assert_eq!(["[beep]你好", "a<b or c>d", "<v-noise>", "<script>"].map(length), [2, 6, 0, 6]);
}

#[test]
fn a_unit_counts_no_error_for_how_a_right_word_is_written() {
    check(
        ErrorUnit::Mixed,
        0,
        "B5紙→B五紙 B五紙→B5紙 4K電視→四K電視 PS5→PS␣五 Wi-Fi→WiFi COVID-19→covid十九 3kg→三公斤 5%→百分之5",
    );
    check(ErrorUnit::Mixed, 1, "B5紙→B六紙");
    check(ErrorUnit::Mixed, 2, "iPhone→i␣phone");
    check(
        ErrorUnit::Word,
        0,
        "long␣term→long-term long–term→long␣term so␣I→so—I e-mail→email app<space>store→app␣store",
    );
    check(ErrorUnit::Word, 1, "long-term␣plan→long-turn␣plan");
    check(ErrorUnit::Word, 2, "long␣term→longterm");
    assert_eq!(Score::in_units("a well-known fact", "", Norm::Standard, ErrorUnit::Word).unwrap().ref_chars, 4);
}

#[test]
fn words_are_not_counted_in_chinese_that_is_not_cut_into_words() {
    let refusal = |pairs: &[(&str, &str)]| ErrorUnit::Word.check(pairs.iter().copied()).err().map(|e| e.to_string());
    let (cut, uncut) = ("前面 是 中華民國 的 書店", "前面是中華民國的書店");
    assert!(refusal(&[(uncut, uncut)]).unwrap().starts_with("the references are"));
    assert!(refusal(&[(cut, uncut)]).unwrap().contains("the transcripts are Chinese that is not cut into words (10.0"));
    assert!(refusal(&[("請開燈", "請開燈")]).unwrap().contains("`ErrorUnit::Mixed`"));
    assert!(refusal(&[("我想要用 iPhone 拍一張照片", "")]).is_some());
    let english = "word ".repeat(100);
    assert_eq!([refusal(&[(cut, cut), ("謝謝你們", "")]), refusal(&[(&english, ""), (uncut, "")])], [None, None]);
    assert!(ErrorUnit::Mixed.check([(uncut, uncut)]).is_ok());
}

/// Ways to write one thing, with no space in them.
const SPELLINGS: [&[&str]; 12] = [
    &["4", "四", "４"],
    &["15", "十五"],
    &["A", "a", "Ａ"],
    &["pro", "Pro"],
    &["'", "ʼ", ""],
    &["", "-", "，", ".", "—", "[noise]"],
    &["紙", "纸"],
    &["西", "⻄"],
    &["5%", "百分之五", "百分之5"],
    &["2kg", "兩公斤", "2公斤"],
    &["1.5", "一點五", "1點5"],
    &["NT$30", "新台幣30元"],
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_range_or_a_score_that_is_heard_as_a_subtraction_has_an_error(
        text in "(約|氣溫|中華隊以|從|)[1-9][0-9]{0,3}-[1-9][0-9]{0,3}(週|歲|元|年|度|%|kg|獲勝|之間|)",
    ) {
        prop_assert!(Score::of(&text, &text.replace('-', "減"), Norm::Standard).unwrap().errors > 0);
    }

    #[test]
    fn no_unit_counts_an_error_where_characters_count_none(
        parts in prop::collection::vec((0..SPELLINGS.len(), 0..6_usize, 0..6_usize, prop::bool::weighted(0.2)), 1..6),
    ) {
        let (mut said, mut heard) = (String::new(), String::new());
        for (part, ours, theirs, is_spaced) in parts {
            let (ways, space) = (SPELLINGS[part], if is_spaced { " " } else { "" });
            said.extend([ways[ours % ways.len()], space]);
            heard.extend([ways[theirs % ways.len()], space]);
        }
        let errors = [ErrorUnit::Char, ErrorUnit::Word, ErrorUnit::Mixed]
            .map(|unit| Score::in_units(&said, &heard, Norm::Standard, unit).unwrap().errors);
        prop_assert!(errors[0] > 0 || errors == [0; 3], "{said} as {heard}: {errors:?}");
    }
}
