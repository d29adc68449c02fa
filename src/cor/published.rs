//! Figures from the COR paper (Yu Ti Huang, arXiv 2509.18200).

use crate::score::Profile;

pub const PROFILES: [Profile; 2] = [
    Profile { name: "cor-main", counts: [101, 222, 258, 102, 13] },
    Profile { name: "cor-cross", counts: [143, 207, 156, 32, 2] },
];
