//! Holds a stream of rows against a portrait, in bounded memory.

use rayon::prelude::*;
use transom_core::Feature;
use transom_linalg::Numbers;

use super::portrait::Portrait;
use super::resemblance::{Drift, Resemblance};
use super::sample::read;
use super::spread::{Sorted, Spread};
use crate::reservoir::{Reservoir, scramble};

/// The new rows on which features are compared. Every row is checked for being unusual.
const COMPARED: usize = 2000;
/// The most that each of the three tests may raise a false alarm: on features, on distances and on unusual rows.
const FALSE_ALARM: f64 = 0.003;
/// Smaller gaps do not matter, however sure they are. This is a normal feature's for a move of 0.38 deviations.
const LEAST_GAP: f64 = 0.15;
/// The unusual rows whose places are kept.
const NAMED: usize = 5;

pub struct Watcher<'a> {
    portrait: &'a Portrait,
    rows: usize,
    sample: Reservoir<Vec<f64>>,
    unusual: usize,
    first_unusual: Vec<usize>,
}

impl<'a> Watcher<'a> {
    pub fn new(portrait: &'a Portrait) -> Self {
        Self { portrait, rows: 0, sample: Reservoir::new(COMPARED), unusual: 0, first_unusual: Vec::new() }
    }

    /// Takes rows of features, and says which are unlike any class. A row with no `place` in the input is passed over.
    pub fn take(&mut self, rows: &Numbers, place: impl Fn(usize) -> Option<usize>) -> Vec<bool> {
        let Portrait { features, region, .. } = self.portrait;
        let blank = || vec![0.0; features.len()];
        let is_unusual = |values: &mut Vec<f64>, row: usize| {
            read(rows, row, features, values);
            region.standardise(values);
            !region.holds(values)
        };
        let mut marks: Vec<bool> =
            (0..rows.nrows()).into_par_iter().with_min_len(256).map_init(blank, is_unusual).collect();
        for (row, unusual) in marks.iter_mut().enumerate() {
            let Some(place) = place(row) else {
                *unusual = false;
                continue;
            };
            if let Some(values) = self.sample.entry(scramble(self.rows as u64), blank) {
                read(rows, row, features, values);
            }
            self.rows += 1;
            self.unusual += usize::from(*unusual);
            self.first_unusual.extend((*unusual && self.unusual <= NAMED).then_some(place));
        }
        marks
    }

    /// What the rows so far show, given all of the model's `features`. `None` if there were none.
    pub fn resemblance(&self, features: &[Feature]) -> Option<Resemblance> {
        let (Portrait { features: watched, spreads, region }, sample) = (self.portrait, self.sample.items());
        sample.first_key_value()?;
        let tolerance = |spread: &Spread, tests: usize| {
            spread.chance_gap(sample.len(), FALSE_ALARM / tests as f64).max(LEAST_GAP)
        };
        let drift = |(place, (&feature, spread)): (usize, (&usize, &Spread))| {
            let values = Sorted::new(sample.values().map(|row| row[place]).collect());
            let (Feature { name, category, .. }, gap) = (&features[feature], spread.gap(&values));
            (gap > tolerance(spread, watched.len())).then(|| Drift {
                feature: name.clone(),
                indicator: category.is_some(),
                target: spread.typical,
                new: values.typical(),
                gap,
            })
        };
        let mut moved: Vec<Drift> = watched.iter().zip(spreads).enumerate().filter_map(drift).collect();
        moved.sort_by(|a, b| b.gap.total_cmp(&a.gap));

        let distance = |mut row: Vec<f64>| {
            region.standardise(&mut row);
            region.distance(&row)
        };
        let distances = Sorted::new(sample.values().cloned().map(distance).collect());
        let further = region.distances.gap(&distances) > tolerance(&region.distances, 1)
            && distances.typical().high > region.distances.typical.high;
        // The target's share was measured on few rows, and may be well off.
        let allowed = 1.5 * region.unusual + 0.02 + 5.0 / region.distances.rows() as f64;
        Some(Resemblance {
            rows: self.rows,
            moved,
            further,
            unusual: self.unusual,
            first_unusual: self.first_unusual.clone(),
            unusual_in_target: region.unusual,
            too_many_unusual: exceeds(self.unusual, self.rows, allowed),
            few_rows: tolerance(&spreads[0], watched.len()) > 0.5,
        })
    }
}

/// Whether a `count` of `rows` is too large to have come from this `share`, by Chernoff's bound.
fn exceeds(count: usize, rows: usize, share: f64) -> bool {
    let term = |own: f64, expected: f64| if own > 0.0 { own * (own / expected).ln() } else { 0.0 };
    let own = count as f64 / rows as f64;
    own > share && rows as f64 * (term(own, share) + term(1.0 - own, 1.0 - share)) > -FALSE_ALARM.ln()
}
