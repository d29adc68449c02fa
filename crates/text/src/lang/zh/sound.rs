//! How characters sound out of context, and how alike two sounds are.

use han_readings::ToPinyin;

use super::numbers::DIGITS;
use super::syllable::Syllable;

/// The characters with more than one reading in daily use, in Simplified script. Dictionaries also
/// list obscure readings, which would make homophones of characters that are not.
const POLYPHONES: &str = "\
    的de5,di4 地di4,de5 得de2,de5,dei3 了le5,liao3 着zhe5,zhao2,zhuo2,zhu4 著zhe5,zhu4 行xing2,hang2 长chang2,zhang3 \
    重zhong4,chong2 乐le4,yue4 还hai2,huan2 都dou1,du1 为wei4,wei2 会hui4,kuai4 和he2,han4,huo4 好hao3,hao4 中zhong1,zhong4 \
    少shao3,shao4 数shu4,shu3 种zhong3,zhong4 发fa1,fa3,fa4 干gan4,gan1,qian2 只zhi3,zhi1 几ji3,ji1 间jian1,jian4 \
    分fen1,fen4 当dang1,dang4 应ying1,ying4 相xiang1,xiang4 将jiang1,jiang4 调diao4,tiao2 传chuan2,zhuan4 转zhuan3,zhuan4 \
    差cha1,cha4,chai1 处chu4,chu3 便bian4,pian2 觉jue2,jiao4 教jiao4,jiao1 校xiao4,jiao4 角jiao3,jue2 量liang4,liang2 \
    难nan2,nan4 空kong1,kong4 假jia3,jia4 背bei4,bei1 倒dao4,dao3 没mei2,mo4 朝chao2,zhao1 曾ceng2,zeng1 藏cang2,zang4 \
    降jiang4,xiang2 省sheng3,xing3 率lv4,shuai4 弹dan4,tan2 称cheng1,chen4 盛sheng4,cheng2 薄bo2,bao2 露lu4,lou4 \
    血xie3,xue4 给gei3,ji3 供gong1,gong4 更geng4,geng1 兴xing4,xing1 系xi4,ji4 参can1,shen1 强qiang2,qiang3 要yao4,yao1 \
    看kan4,kan1 正zheng4,zheng1 舍she4,she3 散san4,san3 场chang3,chang2 曲qu3,qu1 切qie4,qie1 结jie2,jie1 担dan1,dan4 \
    划hua4,hua2 吧ba1,ba5 啊a1,a5 子zi3,zi5 头tou2,tou5 谁shei2,shui2 那na4,nei4 什shen2,shi2 期qi1,qi2 微wei1,wei2 \
    究jiu1,jiu4 息xi1,xi2 击ji1,ji2 突tu1,tu2 企qi3,qi4 质zhi4,zhi2 亚ya4,ya3 识shi2,shi4 圾ji1,se4 垃la1,le4";

/// Initials that a listener takes for one another.
const CLOSE_INITIALS: [&[&str]; 6] = [
    &["b", "p"],
    &["d", "t"],
    &["g", "k", "h"],
    &["f", "h"],
    &["m", "n", "l", "r"],
    &["z", "c", "s", "zh", "ch", "sh", "j", "q", "x"],
];

/// Initials that many speakers in Taiwan do not tell apart at all.
const MERGED_INITIALS: [&[&str]; 3] = [&["z", "zh"], &["c", "ch"], &["s", "sh"]];

/// The usual readings of a Simplified character or a digit. Anything else has none.
pub fn readings(c: char) -> Vec<Syllable> {
    let c = c.to_digit(10).map_or(c, |digit| DIGITS[digit as usize]);
    match POLYPHONES.split_once(c).filter(|_| !c.is_ascii()) {
        Some((_, after)) => {
            after.split(' ').take(1).flat_map(|list| list.split(',')).filter_map(Syllable::parse).collect()
        }
        None => c.to_pinyin().and_then(|pinyin| Syllable::parse(pinyin.with_tone())).into_iter().collect(),
    }
}

/// How unlike two syllables sound, tone aside, from 0 to 8. The initial and the final each
/// cost 1 if they merge in Taiwan, 2 if they are close, and 4 otherwise.
pub fn distance(a: &Syllable, b: &Syllable) -> u8 {
    let ((initial_a, final_a), (initial_b, final_b)) = (a.parts(), b.parts());
    let grouped =
        |groups: &[&[&str]]| groups.iter().any(|group| group.contains(&initial_a) && group.contains(&initial_b));
    let initial = match () {
        () if initial_a == initial_b => 0,
        () if grouped(&MERGED_INITIALS) => 1,
        () if grouped(&CLOSE_INITIALS) => 2,
        () => 4,
    };
    let (bare_a, bare_b) = (final_a.replace("ng", "n"), final_b.replace("ng", "n"));
    let (short, long) = if bare_a.len() <= bare_b.len() { (&bare_a, &bare_b) } else { (&bare_b, &bare_a) };
    let shared = short.chars().filter(|&c| long.contains(c)).count();
    let rime = match () {
        () if final_a == final_b => 0,
        () if bare_a == bare_b => 1,
        () if shared > 0 && shared + 1 >= long.len() => 2,
        () => 4,
    };
    initial + rime
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings_are_the_everyday_ones() {
        let of = |c| readings(c).iter().map(Syllable::to_string).collect::<Vec<_>>().join(" ");
        assert_eq!(['行', '是', '9', '垃', 'a', ','].map(of), ["xing2 hang2", "shi4", "jiu3", "la1 le4", "", ""]);
    }

    #[test]
    fn distance_grows_from_merged_to_close_to_unlike() {
        let pairs = [
            ("ma", "ma"),
            ("shi", "si"),
            ("yin", "ying"),
            ("mian", "nian"),
            ("liao", "liu"),
            ("ba", "bi"),
            ("ma", "shu"),
        ];
        let between = |(a, b)| distance(&Syllable::parse(a).unwrap(), &Syllable::parse(b).unwrap());
        assert_eq!(pairs.map(between), [0, 1, 1, 2, 2, 4, 8]);
    }
}
