use mishear_base::files::sha256;
use mishear_base::random::Random;
use mishear_base::testing::seeded;
use proptest::prelude::*;

use crate::lang::zh::numbers::cardinal;
use crate::lang::zh::{G2p, Token};
use crate::score::{Norm, Score};

fn score(said: &str, heard: &str) -> Score {
    Score::of(said, heard, Norm::Standard).unwrap()
}

/// Each case is a reference and a transcript, parted by an arrow. `␣` is a space.
#[track_caller]
fn check(cases: &str, is_right: fn(u64) -> bool) {
    let cases = cases.split_whitespace().map(|case| case.replace('␣', " "));
    let errors = |case: &String| {
        let (said, heard) = case.split_once('→').unwrap();
        [Norm::Standard2, Norm::Standard].map(|norm| Score::of(said, heard, norm).unwrap().errors)
    };
    let wrong: Vec<_> =
        cases.map(|case| (errors(&case), case)).filter(|(errors, _)| !errors.iter().all(|&n| is_right(n))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_transcript_that_says_what_was_said_has_no_error() {
    check(
        "NT$800→新台幣800元 NT$1,280元→一千兩百八十塊 US$3萬→30000美元 $2→兩元 €5→5歐元 3/4杯→四分之三杯 1½杯→一又二分之一杯
         四萬五→45000 4萬500→四萬零五百 2.5萬→兩萬五 二點五億→250000000 3億2000萬→三億兩千萬 壹萬貳仟元→12000元 參佰元→300元
         一百一十→110 一百十→110 二〇三〇年→2030年 二○三○年→2030年 101大樓→一零一大樓 8.5折→85折 7.25→七點二五 12%→百分之12
         100%→百分之百 5-10%→5%到10% 5~10%→百分之五至十 7:30→七點半 7:05→7點5分 18:00→十八點整 9:00-17:30→9點到17點30分 3:2→三比二
         2030-01-02→2030年1月2號 12/25→十二月二十五日 2030/07→二零三零年七月 03月08日→3月8日 4-6天→四至六天 週二~週六→週二到週六
         -12度→零下十二度 80km/h→時速八十公里 80km/h→80KM/H 5mg→5毫克 38.5℃→攝氏三十八點五度 20m²→二十平方公尺 5G→5g 3F→三樓
         (03)300-0123→033000123 +886-2-2000-0123→八八六二二零零零零一二三 8-3=5→八減三等於五 6x7→6乘以7 ②③→二三 10⁴→十的四次方
         出口-5號→出口五號 COVID-19→covid19 No.3→三號 7-11→seven␣eleven R&B→R和B 出口5，萬華→出口五萬華 餐廳1，200公尺→餐廳1,200公尺
         37.5度→三十七度五 1␣1/2杯→一又二分之一杯 1，000元→一千元 .5→零點五 50元/斤→五十元一斤 華氏98°F→華氏98度 2^3→二的三次方
         廿五日→25日 第Ⅱ型→第2型 Ⅲ→iii 9am→早上九點 很好😀→很好 往左→往␣左 3萬5000元→3␣萬␣5␣0␣0␣0␣元",
        |errors| errors == 0,
    );
}

#[test]
fn another_value_is_an_error() {
    check(
        "2.5公斤→25公斤 0.5→5 -8度→8度 8度→-8度 餘額-500→餘額500 4-6天→46天 100-200元→100200元 1000-2000→10002000 7:00→700 7:05→7.5
         3/4→34 3/4→4/3 1/11→11/1 12%→12 12%→12‰ NT$5→US$5 NT$500→500 5km→5kg 5m→5mm 兩三天→23天 一百五→105 一萬二→10002 007→7
         10⁴→104 ①②→12個 3:2→32 3-2→32 1+1→11 5>3→5<3 2.5萬→25萬 隊伍→隊五 甚至→什至 1½→112
         30°C→30°F 30℉→30℃ -$5→$5 .5→5 1␣1/2→11/2 √2→2 2^10→20 3.30元→3:30元",
        |errors| errors > 0,
    );
}

#[test]
fn one_misheard_character_is_one_error() {
    check(
        "三碗→三萬 三碗→30000 80000元→八碗元 兩千萬→兩千玩 二十個→二是個 一億→一義 酒吧1→酒吧億 3500→三千五白 6,083.2→六千零八是三點二
         九千零九十一點四→九千零九十一點是 NT$500→新台幣五白元 25%→百分隻二十五 8:45→八點四十五粉 三百萬→三萬 千萬別→千玩別 3.25→3.26
         瞭解→瞭姐 回覆→會覆 甚麼→什摸 大陸一直→大陸衣直 2030/1/2→2030年1月2入 出口9，百貨→出口9，白貨",
        |errors| errors == 1,
    );
}

#[test]
fn tags_are_not_speech() {
    check(
        "你好→<|zh|><|HAPPY|>你好<|0.00|> 你好→[noise]你好<unk> 你好→<s>▁你▁好</s> 你好→你好[SPEAKER_01] 你好→(音樂)你好【掌聲】
         [laughter]你好→你好 你好→♪你好(Music) 按[Enter]鍵→按enter鍵 按[Enter]鍵→按[Enter]鍵 好(笑)→好(笑) 尺寸(S)→尺寸S",
        |errors| errors == 0,
    );
    check("你好嗎→你<UNK>嗎 按[A]鍵→按鍵 你好→你好(A)", |errors| errors == 1);
    assert_eq!(score("音樂", "[音樂]"), Score { errors: 2, ref_chars: 2 });
}

#[test]
fn variants_are_script() {
    check(
        "為甚麼→为什么 帳戶→账户 賬單→帳單 妳們→你们 牠們→它们 姊姊→姐姐 部份→部分 身分證→身份证 計畫→计划 答覆→答复 香菸→香烟
         沈默→沉默 佈置→布置 週末→周末 裏面→裡面 爲了→為了 祕密→秘密 傢俱→家具 其它→其他 藉口→借口 想像→想象 著名→著名 汙染→污染",
        |errors| errors == 0,
    );
    check("她來了→他來了 畫家→划家 一份→一分", |errors| errors == 1);
}

#[test]
fn a_lost_number_costs_what_it_takes_to_say() {
    assert_eq!(score("共12345元", "共元"), Score { errors: 9, ref_chars: 11 });
}

#[test]
fn a_passage_too_long_for_one_table_is_scored_like_its_sentences() {
    let passage = |sentence: &str| sentence.repeat(300);
    let whole = score(&passage("這杯賣NT$150，比去年貴12.5%。"), &passage("這杯買一百五十塊比去年貴百分之12.5"));
    assert_eq!(whole, Score { errors: 300, ref_chars: 300 * 22 });
}

/// If this fails, a released normaliser has changed. Add a version beside it instead.
#[test]
fn released_results_stay_as_they_are() {
    let parts: Vec<_> = "0 1 2 5 12 30 100 2030 . , : / - ~ % + = NT$ km °C 一 兩 五 十 百 萬 億 點 分 月 日 年 個 折 瞭 解 了 甚 麼 店 <unk> ， \
         kg km/h m² ² ½ ① Ⅱ $ US$ x & > ( ) No. [noise] 😀 零 三 千 廿 伍 仟 元 號 妳 你 部 份 覆 回 著 Ａ"
        .split(' ')
        .collect();
    let mut random = Random::new(0, "released");
    let mut text = || (0..6).map(|_| parts[random.below(parts.len())]).collect::<String>();
    let pairs: Vec<_> = (0..10_000).map(|_| (text(), text())).collect();
    let digest = |norm| {
        let scores = pairs.iter().map(|(said, heard)| Score::of(said, heard, norm).unwrap());
        sha256(scores.map(|score| format!("{}/{} ", score.errors, score.ref_chars)).collect::<String>())[..16]
            .to_owned()
    };
    assert_eq!(
        [Norm::Standard1, Norm::Standard2, Norm::Standard].map(digest),
        ["b38974ebb140fbb0", "375d48f80bb12826", "3c66b9ad8b44d3c4"]
    );
}

/// Numbers in the forms that people write them, among words that decide how they are read.
fn with_numbers() -> impl Strategy<Value = String> {
    let form = prop_oneof![
        "[1-9][0-9]{0,8}(\\.[0-9]{1,2})?",
        "[1-9][0-9]{0,2}(,[0-9]{3}){1,2}",
        "[1-9][0-9]?(\\.5)?[萬億]",
        "[1-9]萬[1-9](000|千)?",
        "(-|NT\\$|US\\$|\\$|#|No\\.)[1-9][0-9]{0,3}",
        "(NT\\$)?[1-9][0-9]{0,3} ?[-~] ?[1-9][0-9]{0,3}",
        "[1-9][0-9]?(\\.[0-9])?([-~][1-9][0-9])? ?(%|km/h|mg/L|kg|°C|℃|°F|ml|m²|F|V|pm)",
        "(20[0-3][0-9]|11[0-9])(/0?[1-9]/0?[1-9]|-0[1-9]-1[0-9]|/0[1-9])",
        "[1-9][0-2]?/[1-9][0-9]?([-~][1-9]/[1-9])?",
        "[01]?[0-9]:[0-5][0-9](:[0-5][0-9])?([-~]2[0-3]:[03]0)?",
        "0[1-9]月0[1-9]日|[1-9]月[-~][1-9]月|週[一二][-~]週[五六]",
        "(0[2-8]-|\\(0[2-8]\\) ?|\\+?886-2-)?[2-8][0-9]{3}-[0-9]{4}|09[0-9]{2} [0-9]{3} [0-9]{3}",
        "[1-9][0-9]?[-+×÷x*][1-9]=-?[1-9]",
        "-?[1-9]~-[1-9]度|-\\$[1-9]|[1-9] 1/[2-9]|[1-9]\\^[1-9]|[1-9]0元/斤|[1-9]F-[1-9]|[1-9]，000|192\\.168\\.1\\.[1-9]",
        "[①-⑨]{1,3}|[1-9][½¾²³]",
        "(殲|米格|A|淨利)[-‑－][1-9][0-9]{0,3}(F|-[1-9])?",
        "[12][0-9]{0,3}[至到或、∼‐][1-9][0-9]{0,3}",
        "[1-9][0-9]?[週天樓][-~][1-9][週天樓]?",
        "[1-9][0-9]{0,2}(，[0-9]{3}){1,2}|[１-９]，[０-９]{3}|[1-9][0-9]?[·‧][0-9]{1,2}%?|[一三]‧五",
        "2|[⺠⻄⻑⼈]|幺幺零|café|donʼt|\\[beep\\]好|[1-9]≠[1-9]",
    ];
    ("(|電話|比數|驗證碼是|共|在|第|氣溫|民國|以|星期|每週)", form, "(|元|個|年|號|的人|獲勝|出發|折|路|週|公里|元素)")
        .prop_map(|(before, number, after)| format!("{before}{number}{after}"))
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn what_the_built_in_voices_say_has_no_error(text in with_numbers()) {
        let word = |token| match token {
            Token::Word(word) => word.into_iter().map(|(c, _)| c).collect(),
            Token::Latin(letters) => letters,
            _ => String::new(),
        };
        let said: String = G2p::default().read(&text).unwrap().into_iter().map(word).collect();
        prop_assert_eq!(score(&text, &said).errors, 0, "{} is said as {}", text, said);
    }

    #[test]
    fn two_quantities_are_equal_only_if_their_values_are(a in "[1-9](0|0|[0-9]){0,9}", b in "[1-9](0|0|[0-9]){0,9}") {
        let spelt = cardinal(b.parse().unwrap());
        for heard in [&b, &spelt] {
            prop_assert_eq!(score(&format!("{a}元"), &format!("{heard}元")).errors == 0, a == b);
        }
        prop_assert_eq!(score(&b, &spelt).errors, 0);
    }

    #[test]
    fn one_character_changed_in_a_han_number_is_one_error(digits in "[1-9](0|[0-9]){0,9}", at in 0..30_usize) {
        let mut chars: Vec<char> = cardinal(digits.parse().unwrap()).chars().collect();
        let (spelt, at) = (String::from_iter(&chars), at % chars.len());
        chars[at] = '啊';
        for said in [digits, spelt] {
            prop_assert_eq!(score(&said, &String::from_iter(&chars)).errors, 1);
        }
    }

    #[test]
    fn any_text_equals_itself_and_has_one_length(
        said in "(\\PC|[0-9 ,.:/~%$+<>十百萬點-]){0,16}", heard in "[0-9 ,.:/%十百萬點店-]{0,16}",
    ) {
        let (same, lost) = (score(&said, &said), score(&said, ""));
        prop_assert_eq!((same.errors, lost.errors), (0, lost.ref_chars));
        prop_assert_eq!([same.ref_chars, score(&said, &heard).ref_chars], [lost.ref_chars; 2]);
    }
}

proptest::proptest! {
    #![proptest_config(mishear_base::testing::seeded(300))]

    #[test]
    fn a_narrow_band_gives_the_spellings_of_the_whole_table(said in "[一二兩十百點0125.%店]{0,30}", heard in "[一二两十百点0125.%電]{0,30}") {
        let [said, heard] = [said, heard].map(|text| super::reference_pieces(&text, super::Version::Three, super::Script::fold));
        let whole = super::lattice::cheapest_from(&said, &heard, 10_000);
        assert_eq!(super::lattice::cheapest_from(&said, &heard, 0), whole);
        assert_eq!(super::lattice::cheapest(&said, &heard), whole);
    }
}
