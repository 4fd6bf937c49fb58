//! What kind of data this is, and the preprocessing that suits it.

use transom_linalg::{Csr, Numbers, rows, simd};

use super::screen::Screen;
use super::size::size_is_signal;
use super::step::Step;
use crate::response::{Supervision, Task};

/// Sparse data with more cells or columns than this is reduced before it is made dense.
const DENSE_CELLS: usize = 1 << 26;
const DENSE_COLUMNS: usize = 8192;
/// Principal components kept of such data.
const SPARSE_COMPONENTS: usize = 256;
/// Fewer columns than this are taken for separate measurements, whatever their sizes.
const MANY_COLUMNS: usize = 32;
/// Columns in one unit have typical values within this factor of the median column's.
const UNIT_SPREAD: f64 = 40.0;
/// Fewer target rows than this say too little about its means and deviations.
const FEW_ROWS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Measurements in their own units or with both signs, or rows whose overall size tells their class.
    Table,
    /// Many non-negative columns in one unit with long tails: histograms, word counts, spectra, activations.
    Counts,
    /// Many non-negative columns that reach a common ceiling.
    Pixels,
    /// Too large to be made dense as it is.
    LargeSparse,
}

/// What default preprocessing may depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Profile {
    pub kind: Kind,
    pub task: Task,
    pub columns: usize,
    pub target_rows: usize,
    /// Whether [`Step::Screen`] has anything to do.
    pub flawed: bool,
}

fn is_large(rows: usize, columns: usize) -> bool {
    columns > DENSE_COLUMNS || rows * columns > DENSE_CELLS
}

pub(super) fn stays_sparse(stacked: &Numbers) -> bool {
    matches!(stacked, Numbers::Sparse(_)) && is_large(stacked.nrows(), stacked.ncols())
}

/// Whether a sparse file holds an ordinary table. Counts of words have no counters or stuck sensors to find.
fn is_mostly_filled(sparse: &Csr) -> bool {
    10 * sparse.values().len() >= sparse.nrows() * sparse.ncols() && !is_large(sparse.nrows(), sparse.ncols())
}

impl Profile {
    /// Looks at the stacked domains, whose first rows `supervision` describes.
    pub fn of(stacked: &Numbers, supervision: &Supervision) -> Self {
        let (source_rows, response) = (supervision.source_rows(), &supervision.response);
        // One wild cell or a counter must not change what the other columns are taken for.
        let screened = match stacked {
            Numbers::Dense(dense) => Screen::find(dense.view(), source_rows),
            Numbers::Sparse(sparse) if is_mostly_filled(sparse) => {
                Screen::find(sparse.to_dense().view(), source_rows)
            }
            Numbers::Sparse(_) => Screen::default(),
        };
        let screened = Some(screened).filter(|screen| !screen.is_empty());
        let sound = screened.as_ref().filter(|_| stacked.ncols() >= MANY_COLUMNS).map(|screen| {
            let mut dense = stacked.clone().into_dense();
            screen.apply(&mut dense, source_rows);
            Numbers::Dense(dense)
        });
        let sound = sound.as_ref().unwrap_or(stacked);
        let kind = match kind(sound) {
            Kind::Counts | Kind::Pixels if size_is_signal(sound, response.labels(), response.classes()) => {
                Kind::Table
            }
            kind => kind,
        };
        let (columns, target_rows) = (stacked.ncols(), stacked.nrows() - source_rows);
        Self { kind, task: response.task(), columns, target_rows, flawed: screened.is_some() }
    }

    /// Whether the target has rows enough to be scaled by its own statistics.
    pub fn own_statistics(&self) -> bool {
        self.target_rows >= FEW_ROWS
    }

    /// [`Step::Screen`] if it is needed, and then these steps.
    pub fn screened(&self, steps: Vec<Step>) -> Vec<Step> {
        self.flawed.then_some(Step::Screen).into_iter().chain(steps).collect()
    }

    fn steps(&self, per_domain: bool) -> Vec<Step> {
        if self.task == Task::Values {
            // A row's size may be what a value depends on, and scaling each domain would hide the shift from the intervals.
            let reduce = (self.kind == Kind::LargeSparse).then_some(Step::Pca(SPARSE_COMPONENTS));
            return reduce.into_iter().chain([Step::ZscoreSource]).collect();
        }
        let (zscore, damp) =
            if per_domain { (Step::Zscore, Step::Damp) } else { (Step::ZscoreSource, Step::DampSource) };
        match self.kind {
            Kind::Table => vec![zscore],
            Kind::Counts => vec![Step::L1, Step::Sqrt, damp, Step::L2],
            Kind::Pixels => vec![Step::L2],
            Kind::LargeSparse => vec![Step::L1, Step::Sqrt, Step::Pca(SPARSE_COMPONENTS), damp, Step::L2],
        }
    }
}

fn kind(stacked: &Numbers) -> Kind {
    if stays_sparse(stacked) {
        return Kind::LargeSparse;
    }
    if stacked.ncols() < MANY_COLUMNS {
        return Kind::Table;
    }
    let Some(mut columns) = tallies(stacked) else { return Kind::Table };
    columns.retain(|column| column.0 > 0.0);
    if columns.len() < MANY_COLUMNS {
        return Kind::Table;
    }
    let sorted = |of: fn(&(f64, f64, f64)) -> f64| {
        let mut values: Vec<f64> = columns.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (typical, tops, last) = (sorted(|c| c.1 / c.0), sorted(|c| c.2), columns.len() - 1);
    let middle = typical[last / 2];
    if typical[last] > UNIT_SPREAD * middle || typical[last / 10] * UNIT_SPREAD < middle {
        Kind::Table
    } else if tops[last / 2] > 0.6 * tops[last] {
        Kind::Pixels
    } else {
        Kind::Counts
    }
}

/// Per column: the count, sum and largest of the values that are not zero. `None` if a value is negative.
fn tallies(stacked: &Numbers) -> Option<Vec<(f64, f64, f64)>> {
    let [mut counts, mut sums, mut tops] = [(); 3].map(|()| vec![0.0f64; stacked.ncols()]);
    let mut negative = false;
    for row in 0..stacked.nrows() {
        let mut tally = |count: &mut f64, sum: &mut f64, top: &mut f64, value: f64| {
            (*count, *sum, *top) = (*count + f64::from(value != 0.0), *sum + value, top.max(value));
            negative |= value < 0.0;
        };
        match stacked {
            Numbers::Dense(dense) if dense.is_standard_layout() => simd::dispatch(
                #[inline(always)]
                || {
                    let columns = counts.iter_mut().zip(&mut sums).zip(&mut tops);
                    for (((count, sum), top), &value) in columns.zip(rows::row(dense.view(), row)) {
                        tally(count, sum, top, value);
                    }
                },
            ),
            _ => stacked
                .for_each_nonzero(row, |j, value| tally(&mut counts[j], &mut sums[j], &mut tops[j], value)),
        }
        if negative {
            return None;
        }
    }
    Some((0..stacked.ncols()).map(|j| (counts[j], sums[j], tops[j])).collect())
}

/// The default of methods that adapt: for classes, columns are scaled within each domain.
pub fn adapting(profile: &Profile) -> Vec<Step> {
    profile.screened(profile.steps(profile.own_statistics()))
}

/// The default of the no-adaptation baseline: nothing is learned from the target.
pub fn unadapted(profile: &Profile) -> Vec<Step> {
    profile.screened(profile.steps(false))
}
