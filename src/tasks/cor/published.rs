//! Figures from the COR paper (Yu Ti Huang, arXiv 2509.18200).

use mishear_text::score::Profile;

pub const PROFILES: [Profile; 2] = [
    Profile { name: "cor-main", counts: [101, 222, 258, 102, 13] },
    Profile { name: "cor-cross", counts: [143, 207, 156, 32, 2] },
];

/// Each method with its accuracy on clean and on ASR text, where the paper gives one.
pub const RULES: (&str, &str, &str) = ("paper: exact rules", "99.86%", "39.51%");
pub const FINE_TUNED: (&str, &str, &str) = ("paper: 13B, fine-tuned on the curriculum", "100%", "98.1%");
pub const NO_COORDINATES: (&str, &str, &str) = ("paper: 13B, text only", "25.0%", "16.2%");
pub const ZERO_SHOT: (&str, &str, &str) = ("paper: 13B, zero-shot", "25.0%", "-");
pub const FEW_SHOT: (&str, &str, &str) = ("paper: 13B, few-shot", "25.9%", "-");
pub const FEW_SHOT_TRACE: (&str, &str, &str) = ("paper: 13B, few-shot with trace", "21.1%", "-");

/// The share of ASR rows on which the paper's rules extract nothing.
pub const RULES_EXTRACTION_FAILURES: &str = "40.80%";
