//! From a mainland reading to Taiwan's.
//!
//! Most differences belong to a character, not to a word: 期 is qí wherever the mainland has qī.
//! So the dictionary's note on a character is applied to every word that holds it.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::character::Character;
use super::dictionary;
use super::sentence::Sentence;
use super::syllable::Syllable;

/// What the dictionary does not note, or notes for one sense only: a character, its mainland
/// reading, and Taiwan's.
const CHARACTERS: &str = "\
    血xue4>xie3 攜xie2>xi1 帆fan1>fan2 蹟ji4>ji1 圳zhen4>zun4 薄bao2>bo2 熟shu2>shou2 脊ji2>ji3 蚵he2>e2 崁kan4>kan3 \
    劊gui4>kuai4 穹qiong2>qiong1 蟄zhe2>zhi2 菽shu1>shu2 蹼pu3>pu2 砝fa2>fa3 澎peng1>peng2 檳bing1>bin1 柏bai3>bo2 \
    藩fan1>fan2 頗po1>po3 諷feng3>feng4 濤tao1>tao2 叔shu1>shu2 淑shu1>shu2 崖ya2>yai2 酵jiao4>xiao4 伐fa2>fa1 \
    跌die1>die2 椰ye1>ye2 悄qiao1>qiao3 夾jia1>jia2 拙zhuo1>zhuo2 縛fu4>fu2 馴xun4>xun2 偽wei3>wei4 萎wei3>wei1 \
    妮ni1>ni2 框kuang4>kuang1 眶kuang4>kuang1 剖pou1>pou3 曙shu3>shu4 儲chu3>chu2 貯zhu4>zhu3 綏sui2>sui1 褐he4>he2 \
    哮xiao4>xiao1 穴xue2>xue4 擲zhi4>zhi2 驟zhou4>zou4 轍zhe2>che4 淆xiao2>yao2 辱ru3>ru4 樸pu3>pu2 泊po1>bo2 \
    桿gan1>gan3 勁jin4>jing4 鞠ju1>ju2 掬ju1>ju2 媛yuan4>yuan2 噸dun1>dun4 踱duo2>duo4 咄duo1>duo4 撮cuo1>cuo4 \
    雌ci2>ci1 顫chan4>zhan4 攘rang3>rang2 懾she4>zhe2 遢ta1>ta4 獺ta3>ta4 惋wan3>wan4 紊wen3>wen4 廈sha4>xia4 \
    薇wei1>wei2 巍wei1>wei2 熄xi1>xi2 惜xi1>xi2 昔xi1>xi2 錫xi1>xi2 夕xi1>xi4 汐xi1>xi4 矽xi1>xi4 凸tu1>tu2 \
    寂ji4>ji2 績ji4>ji1 跡ji4>ji1 綜zong1>zong4 播bo1>bo4 檔dang4>dang3 曝bao4>pu4 緝ji1>qi4 菌jun1>jun4 剝bao1>bo1 \
    削xue1>xue4 坯pi1>pei1 坊fang2>fang1 鑰yue4>yao4 謔xue4>nve4 褪tui4>tun4 儘jin4>jin3 識shi2>shi4 摑guai1>guo2 \
    聒guo1>gua1 癬xuan3>xian3 蹬deng1>deng4 釀niang2>niang4 呆ai2>dai1 噶ga2>ge2 胺an4>an1 \
    銻ti1>ti4 蔭yin1>yin4 分fen5>fen4 應ying5>ying4 當dang5>dang4 擔dan5>dan4 散san5>san3 喝he5>he4 和huo5>huo5 \
    蒙meng3>meng2 幢zhuang4>chuang2 朴piao2>pu2 迤yi3>yi2 邳pi1>pei2 莠you3>you4 涿zhuo1>zhuo2 蕃bo1>fan1 \
    璉lian3>lian2";

/// Words that differ as a whole, in Simplified script.
const WORDS: &str = "\
    说服=shui4,fu2 暴露=pu4,lu4 角色=jiao3,se4 主角=zhu3,jiao3 配角=pei4,jiao3 供给=gong1,ji3 胜任=sheng1,ren4 \
    从容=cong1,rong2 纵贯=zong1,guan4 纵横=zong1,heng2 纵谷=zong1,gu3 傍晚=bang1,wan3 人质=ren2,zhi4 部署=bu4,shu4 \
    签署=qian1,shu4 连署=lian2,shu4 混淆=hun4,yao2 提防=ti2,fang2 着急=zhao1,ji2 着凉=zhao1,liang2 骨头=gu2,tou5 \
    巷弄=xiang4,long4 肉燥=rou4,sao4 担仔=dan4,zai3 蚵仔=e2,a3 牛仔=niu2,zai3 马偕=ma3,xie2 一匹=yi1,pi1 \
    马匹=ma3,pi1 华山=hua2,shan1 澎湖=peng2,hu2 给付=ji3,fu4 空位=kong4,wei4 \
    商量=shang1,liang2 打量=da3,liang2 思量=si1,liang2 估量=gu1,liang2 朝鲜=chao2,xian1 \
    模特儿=mo2,te4,er2 分叉=fen1,cha1 署理=shu4,li3 诸葛=zhu1,ge2 卵子=luan3,zi3 种子=zhong3,zi3";

/// The endings and particles that keep the neutral tone. Taiwan gives most other syllables their full tone.
const NEUTRAL: &str = "子頭們麼的得地了著個巴吧呢嗎啊呀啦嘛喲哩兒";

/// These keep it when they are doubled: 媽媽, but not 剛剛.
const DOUBLED: &str = "爸媽哥姐姊弟妹爺奶叔舅姑婆公伯嬸太寶娃謝";

/// Taiwan's reading of a dictionary word.
pub fn word(entry: &dictionary::Entry) -> Vec<Syllable> {
    let chars = &entry.traditional;
    let each = |(index, syllable): (usize, &Syllable)| {
        let (c, repeats) = (chars[index], index > 0 && chars[index - 1] == chars[index]);
        let stays = syllable.tone != 5 || repeats && DOUBLED.contains(c) || NEUTRAL.contains(c);
        listed(c, syllable)
            .unwrap_or_else(|| character(c, if stays { syllable.clone() } else { full_tone(c, syllable) }))
    };
    entry.taiwan.clone().unwrap_or_else(|| entry.syllables.iter().enumerate().map(each).collect())
}

/// Gives the listed words their reading, also inside a longer word.
pub fn amend_words(sentence: &Sentence, syllables: &mut [Option<Syllable>]) {
    static LISTED: LazyLock<HashMap<Vec<char>, &str>> = LazyLock::new(|| {
        let rows = WORDS.split(' ').filter_map(|row| row.split_once('='));
        rows.map(|(word, pinyin)| (word.chars().collect(), pinyin)).collect()
    });
    for (span, pinyin) in sentence.find(&LISTED) {
        syllables[span].iter_mut().zip(pinyin.split(',')).for_each(|(old, new)| *old = Syllable::parse(new));
    }
}

/// Taiwan's reading of a character that the mainland reads as `syllable`.
pub fn character(c: char, syllable: Syllable) -> Syllable {
    let noted = || {
        let entries = own_entries(c).into_iter();
        entries.filter(|entry| !entry.is_name && entry.syllables[0] == syllable).find_map(|entry| entry.taiwan)?.pop()
    };
    listed(c, &syllable).or_else(noted).unwrap_or(syllable)
}

fn listed(c: char, syllable: &Syllable) -> Option<Syllable> {
    static LISTED: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| CHARACTERS.split(' ').filter_map(|row| row.split_once('>')).collect());
    Syllable::parse(LISTED.get(&*format!("{c}{syllable}"))?)
}

fn own_entries(c: char) -> Vec<dictionary::Entry> {
    let entries = dictionary::entries(&c.to_string(), "");
    if entries.is_empty() { dictionary::entries(&c.to_string(), &c.to_string()) } else { entries }
}

fn full_tone(c: char, neutral: &Syllable) -> Syllable {
    let fits = |syllable: &Syllable| syllable.letters == neutral.letters && syllable.tone != 5;
    let own = own_entries(c).into_iter().flat_map(|entry| entry.syllables);
    Character::of(c, c).usual(true).into_iter().chain(own).find(fits).unwrap_or_else(|| neutral.clone())
}
