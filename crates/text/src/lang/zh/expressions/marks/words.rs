//! The words that say what kind of number stands beside them.

use super::around::Around;
use crate::lang::zh::notation;

/// Words that count things, before which 2 is 兩. 號, 樓, 月 and the like name one thing and take 二.
const MEASURES: &str = "\
    個 位 名 人 隻 條 張 本 件 臺 輛 家 間 杯 碗 瓶 份 次 天 週 年 歲 點 塊 元 種 篇 顆 支 雙 層 倍 秒 分 百 千 萬 億 兆 站 場 部 \
    座 棟 包 盒 箱 片 句 首 圈 趟 步 晚 夜 成 坪 封 艘 通 架 棵 株 朵 枝 根 頭 匹 尾 把 套 組 對 副 串 束 堆 批 群 排 列 行 袋 罐 \
    桶 盤 碟 鍋 壺 匙 勺 滴 粒 枚 幅 頂 盞 扇 面 道 門 堂 節 項 筆 則 款 樣 類 遍 回 下 聲 口 餐 頓 局 盆 捲 冊 戶 房 廳 衛 床 席 \
    票 球 隊 輪 波 劑 針 錠 例 起 處 所 款 打 斤 兩 克 噸 磅 米 里 吋 寸 尺 呎 碼 度 升 甲 畝 毛 角 字 手 腳 邊 \
    小時 鐘頭 公里 公尺 公斤 公分 公升 公克 公頃 公噸 毫 微 奈米 平方 立方 英里 英尺 英吋 盎司 加侖 美元 美金 日圓 日幣 \
    歐元 英鎊 星期 禮拜 大 小 學期 學分 多 餘 菜 湯 茶匙 班車 班公車 班飛機 班捷運";
/// These only look as if they began with one.
const NOT_MEASURES: &str = "\
    位於 位在 位置 名字 名叫 本身 本來 臺北 臺灣 臺中 臺南 年級 只有 只是 人潮 家樂 天橋 對面 對嗎 對吧 \
    面前 面對 面向 面朝 門口 門前 所在 所以 下面 下方 下車 下午 通往 通知 通常 分機 分行 分店 分之 回來 回去 回家 起來 起飛 打開 \
    打電 大樓 大門 大概 大約 大道 大地震 大選 小姐 小隊 多少 行走 行政 道路 處理 邊上 手機 口味 把我 例如 則是 房間 房號 \
    節目 項目 類似 成功 站在 部分 週年 周圍 周邊 次方 次列車 里長 人力 手車 手書 手貨 手市場 手煙 手菸 次大戰 次世界 度就業 分音符 \
    晚會 大勝 大敗 小勝 小負 小輸 首勝 首敗 打敗 打平";

/// What a number with a sign or with decimals measures.
const UNITS: &str = "度 元 塊 分 萬 億 兆 倍 秒 米 桿 公尺 公里 公斤 公分 公升 美元 個百分點";
const NOT_UNITS: &str =
    "元素 元件 分子 分別 分解 分裂 分析 分為 分布 分佈 分離 分成 分類 分隊 分配 分泌 度過 萬一 米格";

const SCORE_WORDS: &str = "\
    比數 比分 比例 比率 勝 敗 贏 輸 領先 落後 平手 戰平 踢平 打平 逼平 逆轉 力克 不敵 擊退 橫掃 完封 淘汰 戰和 告負 惜負 負於 拿下 讓分 晉級 局數 稀釋 調配 混合";

impl Around<'_> {
    pub fn is_measured(self) -> bool {
        self.precedes(MEASURES) && !self.precedes(NOT_MEASURES)
    }

    pub fn is_score(self) -> bool {
        self.follows("以") || self.is_near(SCORE_WORDS)
    }

    pub(super) fn precedes_a_unit(self) -> bool {
        // One letter is as likely to be part of a name: 米格-21F.
        let is_written = notation::unit(self.after).is_some_and(|(length, _)| length > 1) || self.precedes("%");
        is_written || self.precedes(UNITS) && !self.precedes(NOT_UNITS)
    }
}
