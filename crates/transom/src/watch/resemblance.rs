//! The record of how new rows compare with a model's target.

use transom_core::assessment::Verdict;

use super::spread::Typical;

/// A feature whose values in the new rows are not spread as in the target.
#[derive(Debug, Clone, PartialEq)]
pub struct Drift {
    pub feature: String,
    /// Whether it stands for one level of a category.
    pub indicator: bool,
    pub target: Typical,
    pub new: Typical,
    /// The largest difference between the shares of target and new rows below some value, from 0 to 1.
    pub gap: f64,
}

/// Whether new rows still look like the target that a model was adapted to.
#[derive(Debug, Clone, PartialEq)]
pub struct Resemblance {
    /// The new rows that were not empty.
    pub rows: usize,
    /// The features that moved more than chance explains, the largest gap first.
    pub moved: Vec<Drift>,
    /// Whether the rows as a whole lie further from the classes than the target's did.
    pub further: bool,
    /// How many rows are unlike any class, and the places of the first few, from 0.
    pub unusual: usize,
    pub first_unusual: Vec<usize>,
    /// The share of such rows in the target, and whether there are now more than chance explains.
    pub unusual_in_target: f64,
    pub too_many_unusual: bool,
    /// Whether the new rows or the target's are so few that only a gross change in a feature would show.
    pub few_rows: bool,
}

impl Resemblance {
    /// Good if the rows look like the target's, and poor if most are unlike any class.
    pub fn verdict(&self) -> Verdict {
        match self.too_many_unusual {
            true if 2 * self.unusual > self.rows => Verdict::Poor,
            false if self.moved.is_empty() && !self.further => Verdict::Good,
            _ => Verdict::Check,
        }
    }
}
