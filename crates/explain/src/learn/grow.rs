//! The best further condition for a rule.

use std::mem::discriminant;

use super::lessons::{Column, Lessons, Scale, Tally};
use super::tune::softness_range;
use crate::rules::{Condition, Rule, Test};

/// The most levels that one condition names.
const MOST_LEVELS: usize = 4;

/// The condition that keeps the rows on which `rule` helps the others of `tallies`, and sheds those on which it harms.
///
/// Harm counts `severity` times. Below 1, a condition leaves some of it for later ones to remove. A level is named only
/// if that gains `level_cost`.
pub fn best_condition(
    lessons: &Lessons,
    tallies: &[Tally],
    rule: &Rule,
    severity: f64,
    level_cost: f64,
) -> Option<Condition> {
    let gain = |row: usize| {
        let gain = lessons.gain(tallies[row], rule, row);
        (gain != 0.0).then_some((row, if gain < 0.0 { severity * gain } else { gain }))
    };
    let gains = Vec::from_iter(lessons.rows().filter_map(gain));
    let mut best: Option<(f64, Condition)> = None;
    for (variable, column) in lessons.columns.iter().enumerate() {
        let mut sums = vec![0.0; column.known_bins() + 1];
        gains.iter().for_each(|&(row, gain)| sums[column.bins[row] as usize] += gain);
        let tests = match column.scale {
            Scale::Levels(_) => level_tests(&sums, level_cost),
            _ => threshold_tests(column, &sums),
        };
        for (gain, test) in tests.into_iter().flatten() {
            let repeats = |old: &Condition| old.variable == variable && !make_a_range(&old.test, &test);
            if best.as_ref().is_none_or(|(most, _)| gain > *most) && !rule.conditions.iter().any(repeats) {
                best = Some((gain, Condition { variable, test }));
            }
        }
    }
    best.map(|(_, condition)| condition)
}

fn make_a_range(a: &Test, b: &Test) -> bool {
    let is_above = |test: &Test| matches!(test, Test::Beyond { above: true, .. });
    discriminant(a) == discriminant(b) && is_above(a) != is_above(b)
}

/// The best threshold to be below, and the best to be above, each with the gain that it keeps.
fn threshold_tests(column: &Column, sums: &[f64]) -> [Option<(f64, Test)>; 2] {
    let edges = &column.edges;
    let total: f64 = sums[..=edges.len()].iter().sum();
    [false, true].map(|above| {
        let kept = sums[..edges.len()].iter().scan(0.0, |below, sum| {
            *below += sum;
            Some(if above { total - *below } else { *below })
        });
        let (edge, gain) = kept.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (least, most) = softness_range(column);
        let nearby = (edges[(edge + 2).min(edges.len() - 1)] - edges[edge.saturating_sub(2)]) / 2.0;
        Some((gain, Test::Beyond { above, threshold: edges[edge], softness: nearby.clamp(least, most) }))
    })
}

/// The best levels to be among, and the best to be outside.
fn level_tests(sums: &[f64], level_cost: f64) -> [Option<(f64, Test)>; 2] {
    let known = &sums[..sums.len() - 1];
    let strongest = |sign: f64, most: usize| {
        let mut levels = Vec::from_iter((0..known.len()).filter(|&level| sign * known[level] > 0.0));
        levels.sort_by(|&a, &b| (sign * known[b]).total_cmp(&(sign * known[a])));
        let worthy = levels.iter().skip(1).filter(|&&level| sign * known[level] > level_cost).count();
        levels.truncate(most.min(1 + worthy));
        let sum: f64 = levels.iter().map(|&level| known[level]).sum();
        (!levels.is_empty()).then(|| (sum - level_cost * (levels.len() - 1) as f64 * sign, levels))
    };
    let most = MOST_LEVELS.min(known.len().saturating_sub(1));
    [
        strongest(1.0, most).map(|(sum, levels)| (sum, Test::OneOf(levels))),
        // Of two levels, the other one reads better than a denial.
        strongest(-1.0, most)
            .filter(|_| known.len() > 2)
            .map(|(sum, levels)| (sums.iter().sum::<f64>() - sum, Test::NoneOf(levels))),
    ]
}
