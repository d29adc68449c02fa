//! The ways in which a scene is put into words.

use mishear_base::random::Random;

use super::compass::Relation;
use super::map::Map;
use super::scene::Scene;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variation {
    None,
    WordOrder,
    RelationSynonym,
    VerbSynonym,
    LandmarkSynonym,
    Referential,
    Disfluency,
    Underspecified,
    VagueDirection,
}

impl Variation {
    pub const LINGUISTIC: [Self; 4] =
        [Self::WordOrder, Self::RelationSynonym, Self::VerbSynonym, Self::LandmarkSynonym];
    pub const AMBIGUOUS: [Self; 4] = [Self::Referential, Self::Disfluency, Self::Underspecified, Self::VagueDirection];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::WordOrder => "word_order",
            Self::RelationSynonym => "relation_synonym",
            Self::VerbSynonym => "verb_synonym",
            Self::LandmarkSynonym => "landmark_synonym",
            Self::Referential => "referential",
            Self::Disfluency => "disfluency",
            Self::Underspecified => "underspecified",
            Self::VagueDirection => "vague_direction",
        }
    }
}

pub struct Phrased {
    pub text: String,
    /// For a vague direction, the other relation that it could mean.
    pub or: Option<Relation>,
}

/// Returns `None` where the scene cannot take this variation. Every phrasing leaves enough to
/// answer by: at most one of the places is blurred.
pub fn phrase(scene: &Scene, variation: Variation, map: &Map, random: &mut Random) -> Option<Phrased> {
    let mut opening = format!("我現在在{}", scene.speaker.name);
    // Each clause as its relation, its verb and its landmark.
    let mut clauses: Vec<_> =
        scene.clauses.iter().map(|(relation, place)| (relation.word().to_owned(), "是", place.name.clone())).collect();
    let chosen = random.below(clauses.len());
    let mut or = None;
    match variation {
        Variation::None => {}
        Variation::WordOrder => return Some(Phrased { text: reorder(scene, &opening, random), or }),
        Variation::RelationSynonym => {
            let words = random.pick([
                ["前方", "後方", "左側", "右側"],
                ["正前方", "正後方", "左手邊", "右手邊"],
                ["面前", "背後", "左手邊", "右手邊"],
            ]);
            clauses
                .iter_mut()
                .zip(&scene.clauses)
                .for_each(|(clause, (relation, _))| clause.0 = words[*relation as usize].into());
        }
        Variation::VerbSynonym => {
            opening =
                format!("{}{}", random.pick(["我目前在", "我人在", "我現在位於", "我現在站在"]), scene.speaker.name);
            let verb = random.pick(["有", "就是", "看得到"]);
            clauses.iter_mut().for_each(|clause| clause.1 = verb);
        }
        Variation::LandmarkSynonym => {
            let others: Vec<_> = clauses
                .iter()
                .enumerate()
                .filter_map(|(index, clause)| Some((index, map.synonym(&clause.2)?)))
                .collect();
            let (index, other) = others.get(random.below(others.len()))?.clone();
            clauses[index].2 = other;
        }
        Variation::Referential => clauses[chosen].2 = map.generic(&clauses[chosen].2).into(),
        Variation::Disfluency => {
            opening = format!(
                "{}{}",
                random.pick(["嗯，我現在在", "呃，我現在應該在", "那個，我好像在", "我看一下喔，我現在在"]),
                scene.speaker.name
            );
            clauses[chosen].1 = random.pick(["應該是", "好像是", "是，呃，", "是那個，"]);
        }
        Variation::Underspecified if random.below(2) == 0 => {
            opening = random.pick(["我現在在某個地方", "我現在在這附近", "我人在這邊"]).into()
        }
        Variation::Underspecified => {
            clauses[chosen].2 = random.pick(["某個地方", "那邊的一個地方", "一個我不認得的地方"]).into()
        }
        Variation::VagueDirection => {
            let [(relation, _)] = scene.clauses[..] else { return None };
            let beside = if relation <= Relation::Back {
                [Relation::Left, Relation::Right]
            } else {
                [Relation::Front, Relation::Back]
            };
            let other = random.pick(beside);
            let corner: String = [relation.max(other), relation.min(other)]
                .iter()
                .filter_map(|side| side.word().chars().next())
                .collect();
            let (before, after) = random.pick([("", "方一點"), ("大概", "方"), ("稍微偏", "方")]);
            (clauses[0].0, or) = (format!("{before}{corner}{after}"), Some(other));
        }
    }
    let clauses = clauses.iter().map(|(relation, verb, name)| format!("，{relation}{verb}{name}"));
    Some(Phrased { text: opening + &clauses.collect::<String>(), or })
}

fn reorder(scene: &Scene, opening: &str, random: &mut Random) -> String {
    let style = random.below(if scene.clauses.len() > 1 { 3 } else { 2 });
    let mut parts = vec![opening.to_owned()];
    parts.extend(scene.clauses.iter().map(|(relation, place)| match style {
        0 => format!("{}在我的{}", place.name, relation.word()),
        _ => format!("{}是{}", relation.word(), place.name),
    }));
    match style {
        0 => {}
        1 => parts.rotate_left(1),
        _ => parts[1..].reverse(),
    }
    parts.join("，")
}
