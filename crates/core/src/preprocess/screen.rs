//! Finding the columns that cannot carry over from the source to the target, and cells that would rule a column's statistics.

use std::f64::consts::GOLDEN_RATIO;

use ndarray::{ArrayView1, Axis};
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, View, median, rows};

/// Fewer rows than this can be equal, or rise, by chance.
const CHANCE_ROWS: usize = 8;
/// The most distinct whole numbers that are taken for the names of sites, versions or years.
const NAMES: usize = 12;
/// A wild cell is this many times as far from the median as every ordinary one.
const GAP: f64 = 8.0;
/// At most one cell in so many is wild, and in so many if they all hold one code, such as -999.
const RARITY: (usize, usize) = (100, 20);
/// Rows that give a first idea of a column's range.
const GLANCE: usize = 16;

/// Why a column says nothing about the target's labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Flaw {
    /// It counts rows or time.
    Counter,
    /// The target has one value only, outside the source's range.
    Stuck,
    /// It holds a few whole numbers, and the target has none of the source's.
    NewCodes,
}

/// What is done about flawed columns and wild cells. Its fields are part of the model file format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Screen {
    /// Columns that are set to zero.
    blanked: Vec<(usize, Flaw)>,
    /// For the source and for the target: a column, and the least and greatest value that it may have.
    limits: [Vec<(usize, f64, f64)>; 2],
}

impl Screen {
    /// Looks at the stacked domains, of which the first `source_rows` are the source. Sound data takes one pass.
    pub fn find(stacked: View, source_rows: usize) -> Self {
        let (source, target) = stacked.split_at(Axis(0), source_rows);
        if source.is_empty() || target.is_empty() {
            return Self::default();
        }
        let ranges = [source, target].map(rows::ranges);
        let flawed = |column: usize| {
            let (own, other) = (ranges[0][column], ranges[1][column]);
            Some((
                column,
                flaw(source.column(column), target.column(column), own.1 < other.0 || other.1 < own.0)?,
            ))
        };
        let mut blanked: Vec<_> = (0..stacked.ncols()).filter_map(flawed).collect();
        // With nothing else to go by, such columns are better than none.
        let is_blanked = |column: usize| blanked.iter().any(|own| own.0 == column);
        if (0..stacked.ncols()).all(|column| is_blanked(column) || ranges[0][column].0 == ranges[0][column].1)
        {
            blanked.clear();
        }
        let limits = [(source, &ranges[0]), (target, &ranges[1])].map(|(data, ranges)| {
            let open = suspects(data, ranges)
                .into_iter()
                .filter(|&column| blanked.iter().all(|own| own.0 != column));
            open.filter_map(|column| limits(data.column(column)).map(|(low, high)| (column, low, high)))
                .collect()
        });
        Self { blanked, limits }
    }

    pub fn is_empty(&self) -> bool {
        self.blanked.is_empty() && self.limits.iter().all(Vec::is_empty)
    }

    /// Screens rows of which the first `source_rows` belong to the source.
    pub(super) fn apply(&self, data: &mut Matrix, source_rows: usize) {
        rows::for_each(data, |index, row| {
            self.blanked.iter().for_each(|&(column, _)| row[column] = 0.0);
            for &(column, low, high) in &self.limits[usize::from(index >= source_rows)] {
                row[column] = row[column].max(low).min(high);
            }
        });
    }

    pub(super) fn fits(&self, features: usize) -> bool {
        self.blanked.iter().all(|own| own.0 < features)
            && self.limits.iter().flatten().all(|own| own.0 < features)
    }

    /// What was done, given the features' names.
    pub fn notices(&self, names: &[String]) -> Vec<String> {
        let blanked = |flaw: Flaw| self.blanked.iter().filter(|own| own.1 == flaw).map(|own| own.0).collect();
        let limited = |domain: usize| self.limits[domain].iter().map(|own| own.0).collect();
        let groups: [(Vec<usize>, &str); 5] = [
            (blanked(Flaw::Counter), "left out as a counter or clock"),
            (
                blanked(Flaw::Stuck),
                "left out, since the target has one value there, outside the source's range",
            ),
            (
                blanked(Flaw::NewCodes),
                "left out, since the target has none of the source's few values (if they name domains, say so with --domain)",
            ),
            (limited(0), "pulled in a few wild cells of the source"),
            (limited(1), "pulled in a few wild cells of the target"),
        ];
        let sentence = |(columns, what): (Vec<usize>, &str)| {
            let shown: Vec<String> = columns
                .iter()
                .take(5)
                .filter_map(|&column| Some(format!("'{}'", names.get(column)?)))
                .collect();
            let rest =
                if columns.len() > 5 { format!(" and {} more", columns.len() - 5) } else { String::new() };
            (!shown.is_empty()).then(|| format!("{what}: column {}{rest}", shown.join(", ")))
        };
        groups.into_iter().filter_map(sentence).collect()
    }
}

/// Whether nine steps in ten from one row to the next pass the test. Files that were joined may start again.
fn mostly(cells: ArrayView1<f64>, test: impl Fn(f64) -> bool) -> bool {
    let mut failures = (1..cells.len()).filter(|&row| !test(cells[row] - cells[row - 1]));
    // Most columns fail within the first few rows.
    let early =
        (1..cells.len().min(CHANCE_ROWS)).filter(|&row| !test(cells[row] - cells[row - 1])).nth(2).is_some();
    !early && failures.nth(cells.len() / 10).is_none()
}

/// The two domains' ranges are `apart` if they have no value in common.
fn flaw(source: ArrayView1<f64>, target: ArrayView1<f64>, apart: bool) -> Option<Flaw> {
    let both =
        |test: fn(f64) -> bool| source.len() >= CHANCE_ROWS && mostly(source, test) && mostly(target, test);
    if !apart {
        return (source[0].fract() == 0.0 && both(|step| step == 1.0) && target.len() >= CHANCE_ROWS)
            .then_some(Flaw::Counter);
    }
    let distinct = |cells: ArrayView1<f64>| {
        let mut sorted = cells.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.dedup();
        sorted
    };
    let (own, other, enough) = (distinct(source), distinct(target), target.len() >= CHANCE_ROWS);
    let whole = own.iter().chain(&other).all(|value| value.fract() == 0.0);
    // Running numbers stay distinct and close together when the rows are shuffled or thinned.
    let numbered = own.len() == source.len()
        && other.len() == target.len()
        && own[own.len() - 1] - own[0] < 10.0 * own.len() as f64;
    let ticks = own.len() > NAMES && (both(|step| step >= 0.0) || both(|step| step <= 0.0));
    if ticks || (whole && numbered && own.len() > NAMES) {
        Some(Flaw::Counter)
    } else if other.len() == 1 && (enough || (own.len() == 1 && source.len() >= CHANCE_ROWS)) {
        Some(Flaw::Stuck)
    } else {
        let few = own.len().max(other.len()) <= NAMES && source.len() >= CHANCE_ROWS * own.len();
        (whole && few && enough).then_some(Flaw::NewCodes)
    }
}

/// The columns that may have wild cells, judged without another pass over the rows.
fn suspects(data: View, ranges: &[(f64, f64)]) -> Vec<usize> {
    let (count, columns) = (data.nrows(), 0..data.ncols());
    if count < RARITY.1 {
        return Vec::new();
    }
    // Among many columns of counts, any one is mostly small with a few large cells. Only the others can show it up.
    let mut tops: Vec<f64> = ranges.iter().filter(|range| range.0 == 0.0).map(|range| range.1).collect();
    if tops.len() >= 32 && 10 * tops.len() >= 9 * ranges.len() {
        let place = tops.len() * 9 / 10;
        let usual = *tops.select_nth_unstable_by(place, f64::total_cmp).1;
        return columns.filter(|&column| ranges[column].0 < 0.0 || ranges[column].1 > 30.0 * usual).collect();
    }
    // Steps of the golden ratio spread evenly, and do not fall in with a glitch that comes every 25 or 60 rows.
    let places = (0..GLANCE).map(|at| ((at as f64 * GOLDEN_RATIO).fract() * count as f64) as usize);
    let usual = rows::extremes::<4>(rows::select(data, &Vec::from_iter(places)).view());
    let suspect = |&column: &usize| {
        let ((low, high), (usual_low, usual_high)) = (ranges[column], usual[column]);
        (low, high) != (0.0, 1.0) && high - low > GAP * (usual_high - usual_low)
    };
    columns.filter(suspect).collect()
}

/// Limits at twice the reach of a column's ordinary cells, if it has wild ones. Those then remain its most extreme.
fn limits(cells: ArrayView1<f64>) -> Option<(f64, f64)> {
    let center = median(cells.to_vec())?;
    let mut distances: Vec<f64> =
        cells.iter().map(|cell| (cell - center).abs()).filter(|&distance| distance > 0.0).collect();
    // Where most cells are equal, the few others are the column's whole meaning.
    let most = (cells.len() / RARITY.1).min(distances.len() / 4);
    if most == 0 {
        return None;
    }
    distances.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    distances[..most].sort_unstable_by(|a, b| b.total_cmp(a));
    let is_rare = |count: usize| count <= 1 + cells.len() / RARITY.0 || distances[0] == distances[count - 1];
    let wild =
        (1..=most).rev().find(|&count| is_rare(count) && distances[count - 1] > GAP * distances[count])?;
    let reach = distances[wild];
    // A column that is otherwise never negative stays so, or counts would no longer pass for counts.
    let signed = cells.iter().any(|&cell| cell < 0.0 && cell >= center - reach);
    Some(((center - 2.0 * reach).max(if signed { f64::MIN } else { 0.0 }), center + 2.0 * reach))
}

#[cfg(test)]
mod tests {
    use transom_linalg::random;

    use super::*;

    /// A cell from its row and some noise.
    type Cell = fn(usize, f64) -> f64;

    /// The screen of 200 source and 100 target rows of noise, whose middle column is replaced.
    fn screen(cell: impl Fn(usize, f64) -> f64) -> Screen {
        let mut data = random::normal((300, 3), &mut random::rng(0, 0));
        data.column_mut(1).indexed_iter_mut().for_each(|(row, value)| *value = cell(row, *value));
        Screen::find(data.view(), 200)
    }

    #[test]
    fn columns_that_cannot_carry_over_are_blanked() {
        let cases: [(Cell, Flaw); 8] = [
            (|row, _| row as f64, Flaw::Counter),
            (|row, _| (row % 200) as f64, Flaw::Counter),
            (|row, noise| 1.7e9 + 60.0 * row as f64 + noise, Flaw::Counter),
            (|row, _| -((row / 5) as f64), Flaw::Counter),
            (|row, _| (row / 200 * 400 + row * 77 % 200) as f64, Flaw::Counter),
            (|row, noise| if row < 200 { noise } else { -999.0 }, Flaw::Stuck),
            (|row, _| if row < 200 { 104.0 } else { 230.0 }, Flaw::Stuck),
            (|row, _| (row / 200 * 90 + row % 3) as f64, Flaw::NewCodes),
        ];
        for (index, (cell, flaw)) in cases.into_iter().enumerate() {
            assert_eq!(screen(cell).blanked, [(1, flaw)], "case {index}");
        }
    }

    #[test]
    fn drifted_sorted_skewed_and_rare_columns_are_left_alone() {
        let cases: [Cell; 6] = [
            |row, noise| noise + if row < 200 { 0.0 } else { 50.0 },
            |row, noise| (30.0 * noise + if row < 200 { 0.0 } else { 900.0 }).round(),
            |row, _| 0.37 * (row % 200) as f64,
            |_, noise| (1.5 * noise).exp(),
            |row, _| if row % 70 == 0 { 5000.0 } else { 0.0 },
            |row, noise| if row < 200 { noise } else { 0.5 },
        ];
        cases
            .into_iter()
            .enumerate()
            .for_each(|(index, cell)| assert!(screen(cell).is_empty(), "case {index}"));
    }

    #[test]
    fn a_code_that_comes_at_a_regular_interval_is_found() {
        let periods = [20, 24, 25, 30, 50, 60, 100].into_iter();
        for (period, phase) in periods.flat_map(|period| (0..period).map(move |phase| (period, phase))) {
            let screen = screen(|row, noise| if row % period == phase { -999.0 } else { noise });
            assert_eq!(screen.limits.map(|limits| limits.len()), [1, 1], "rows {phase} + {period} i");
        }
    }

    #[test]
    fn wild_cells_are_pulled_in_and_stay_the_most_extreme() {
        let screen = screen(|row, noise| {
            if row == 7 {
                1e6
            } else if row > 200 && row % 25 == 0 {
                -999.0
            } else {
                noise
            }
        });
        let mut data = ndarray::array![[0.0, 1e6, 0.0], [0.0, 1.5, 0.0], [0.0, -999.0, 0.0]];
        screen.apply(&mut data, 2);
        assert!(
            (4.0..8.0).contains(&data[[0, 1]]) && data[[1, 1]] == 1.5 && (-8.0..-4.0).contains(&data[[2, 1]])
        );
    }
}
