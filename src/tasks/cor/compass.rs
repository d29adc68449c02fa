//! Directions, relations and places, and the rotation that ties them together.

use std::fmt;

/// In clockwise order, so that turning is addition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    North,
    East,
    South,
    West,
}

/// In the order that an utterance gives them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Front,
    Back,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    pub fn label(self) -> &'static str {
        ["North", "East", "South", "West"][self as usize]
    }

    pub fn han(self) -> char {
        ['北', '東', '南', '西'][self as usize]
    }

    pub fn step(self) -> (i32, i32) {
        [(0, 1), (1, 0), (0, -1), (-1, 0)][self as usize]
    }

    /// Where `relation` points for someone who faces this way.
    pub fn towards(self, relation: Relation) -> Self {
        Self::ALL[(self as usize + relation.quarter_turns()) % 4]
    }

    /// Which way someone faces who has a place that lies this way at `relation`.
    pub fn facing_if(self, relation: Relation) -> Self {
        Self::ALL[(self as usize + 4 - relation.quarter_turns()) % 4]
    }
}

impl Relation {
    pub const ALL: [Self; 4] = [Self::Front, Self::Back, Self::Left, Self::Right];

    pub fn word(self) -> &'static str {
        ["前面", "後面", "左邊", "右邊"][self as usize]
    }

    /// Every way of saying it.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Front => &["前面", "前方", "面前"],
            Self::Back => &["後面", "後方", "背後"],
            Self::Left => &["左邊", "左側", "左手邊", "左方"],
            Self::Right => &["右邊", "右側", "右手邊", "右方"],
        }
    }

    fn quarter_turns(self) -> usize {
        [0, 2, 3, 1][self as usize]
    }
}

/// +x is east and +y is north.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub name: String,
    pub x: i32,
    pub y: i32,
}

impl Place {
    pub fn vector_to(&self, other: &Self) -> (i64, i64) {
        (i64::from(other.x) - i64::from(self.x), i64::from(other.y) - i64::from(self.y))
    }

    pub fn direction_of(&self, other: &Self) -> Direction {
        match self.vector_to(other) {
            (dx, dy) if dx.abs() > dy.abs() => {
                if dx > 0 {
                    Direction::East
                } else {
                    Direction::West
                }
            }
            (_, dy) => {
                if dy > 0 {
                    Direction::North
                } else {
                    Direction::South
                }
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({},{})", self.name, self.x, self.y)
    }
}

/// The model's input: what was said, and where everything is.
pub fn multimodal_input(utterance: &str, landmarks: &str) -> String {
    format!("Audio: {utterance} | Coordinates: {landmarks}")
}
