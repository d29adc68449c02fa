//! The habits that cannot be measured. Some are assumed, and the others are fitted.

use mishear_text::lang::Language;

use crate::speakers::{Habit, Population, Spread};

/// Nobody speaks as evenly as a synthesiser. These make part of the deletions, and are too weak to be fitted.
pub fn assume(population: &mut Population) {
    let assumed = [(Habit::Unevenness, [0.05, 0.2]), (Habit::Reduction, [0.1, 0.5])];
    population.habits.extend(assumed.map(|(habit, values)| (habit, Spread::of_all(values))));
}

pub fn is_fitted(habit: Habit) -> bool {
    matches!(habit, Habit::Carelessness | Habit::Swallowing | Habit::Restarts | Habit::AddedParticles)
}

/// Habits whose errors grow in step with their amount. A trial has an amount of 1, which is also the most that is fitted.
#[derive(Debug, Clone, Copy)]
pub enum Lever {
    Swallowing,
    Additions,
    Mergers,
}

impl Lever {
    pub const ALL: [Self; 3] = [Self::Swallowing, Self::Additions, Self::Mergers];

    pub fn name(self) -> &'static str {
        ["swallowing", "additions", "mergers"][self as usize]
    }

    pub fn set(self, amount: f64, population: &mut Population, language: &dyn Language) {
        let mut up_to = |habit, most: f64| population.habits.insert(habit, Spread::of_all([0.0, amount * most]));
        match self {
            _ if amount == 0.0 => {}
            Self::Swallowing => drop(up_to(Habit::Swallowing, 0.4)),
            Self::Additions => drop([up_to(Habit::Restarts, 0.1), up_to(Habit::AddedParticles, 0.25)]),
            Self::Mergers => {
                let share = |commonness: f64| (60.0 * amount * commonness).round() / 100.0;
                let shares = language.mergers().iter().map(|merger| (merger.name.into(), share(merger.commonness)));
                population.mergers.extend(shares.filter(|(_, share)| *share > 0.0));
            }
        }
    }
}
