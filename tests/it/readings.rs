//! The kinds of text that are hard to read. No sentence here is among those that the model learns from.

use crate::harness::Folder;
use crate::polyphones::misread_as_marked;

fn assert_read(texts: &str, flags: &str) {
    assert_eq!(misread_as_marked(texts.split_whitespace(), flags), [""; 0]);
}

#[test]
fn wei_is_told_before_a_purpose_from_as_is() {
    assert_read(
        "[為wei4]預防感冒，請勤洗手 校方[為wei4]整修禮堂而募款 [為wei4]趕上末班車，他一路狂奔 她[為wei4]偏鄉的孩子募書 \
         退房時間[為wei2]中午以前 此題的解法[為wei2]何？ 你[為wei4]何不回訊息 這條街以小吃[為wei2]特色吸引遊客",
        "",
    );
}

#[test]
fn a_phrase_that_is_there_by_chance_does_not_decide() {
    assert_read(
        "行李[都dou1]還沒收 內部[都dou1]是木造的 他演說[中zhong1]的用詞 應採何[種zhong3]態度 他[只zhi3]在假日出現 \
         管線的總[長chang2]度 國家[和han4]區域的安全 陸路[和han4]海路 手機普及[率lv4]和網速",
        "",
    );
}

#[test]
fn a_taiwan_spelling_is_read_as_its_word() {
    assert_read(
        "這是[甚shen2]麼味道 砲[彈dan4]的碎片 氣氛很[沈chen2]悶 大家都[沈chen2]默了 [沈shen3]老師 [煞sha4]氣很重 一部[份fen4]",
        "",
    );
    assert_read("没[什shen2]么 显[著zhu4]增加 他[著zhu4]有三本书", "--accent cn");
}

#[test]
fn a_neutral_tone_gets_the_full_tone_of_its_own_word() {
    assert_read("他答[應ying4]了 一部[分fen4]的人 很妥[當dang4] 商[量liang2]一下 力[量liang4]", "");
    assert_read("衣[服fu5] 知[识shi5] 关[系xi5]", "--accent cn");
}

#[test]
fn yi_and_bu_change_tone_only_where_a_reader_does() {
    assert_read(
        "走了[一yi2]段路 [一yi2]段感情 忠孝東路[一yi1]段 [一yi4]年 [一yi1]年級 [一yi1]月[一yi1]日 [一yi2]日遊 統[一yi1]編號 \
         單[一yi1]窗口 唯[一yi1][一yi2]次 星期[一yi1]開會 [一yi2]萬[一yi4]千 二比[一yi1]獲勝 第[一yi1]名 這[一yi2]次 \
         [一yi1]九九八 [不bu2]對 [不bu4]一樣",
        "--all",
    );
}

#[test]
fn a_lexicons_entry_for_a_character_leaves_the_dictionarys_words_alone() {
    let folder = Folder::new();
    folder.write("mine.txt", "和 = he2\n行 = 航\n音樂 = yin1 le4");
    let read = |text: &str, lexicon: &str| folder.ok(&format!("say --pinyin {text}{lexicon}")).stdout;
    assert_eq!(
        read("我和你，行，音樂會", " --lexicon mine.txt"),
        "我/wo3 和/he2 你/ni3 航/hang2 音/yin1 樂/le4 會/hui4\n"
    );
    assert_eq!(read("暖和，附和，旅行", " --lexicon mine.txt"), "暖/nuan3 和/huo5 附/fu4 和/he4 旅/lv3 行/xing2\n");
}
