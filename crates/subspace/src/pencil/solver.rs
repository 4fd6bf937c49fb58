//! One round of the pencil's eigenproblem, by Rayleigh–Ritz on a head and a tail.

use ndarray::{Axis, concatenate, s};
use transom_core::Result;
use transom_linalg::{
    Cholesky, Eigen, Matrix, Reduction, Vector, View, gram, matmul, matmul_into, root, rows,
};

use super::metric::Metric;

/// The error that is left in each eigenvector.
const TOLERANCE: f64 = 1e-8;
/// Eigenvectors in the head past those whose values can be as large as a wanted one.
const MARGIN: usize = 32;
/// With this many shifts the whole basis is the better way.
const MOST_SHIFTS: usize = 12;

#[derive(Debug)]
pub(crate) struct Solver<'a> {
    metric: &'a Metric,
    /// The scatter in the metric's coordinates, and its rank.
    reduction: &'a Reduction,
    rank: usize,
    count: usize,
    /// As many as the last round needed.
    shifts: usize,
    head: Eigen,
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        metric: &'a Metric,
        reduction: &'a Reduction,
        rank: usize,
        count: usize,
        gaps: usize,
    ) -> Result<Self> {
        // Few gaps make shifts cheap. Each gains about two digits, and costs a column for each gap.
        let (head, shifts) = (count + gaps + MARGIN, (56 / gaps).clamp(3, 6));
        let head = if head + shifts * gaps < rank { head } else { rank };
        Ok(Self { metric, reduction, rank, count, shifts, head: reduction.band.leading(head)? })
    }

    #[cfg(test)]
    pub fn head_size(&self) -> usize {
        self.head.values.len()
    }

    /// The leading eigenvectors for `U = gaps`, whose columns must be differences of means.
    pub fn leading(&mut self, gaps: Matrix) -> Result<Matrix> {
        let (metric, reduction) = (self.metric, self.reduction);
        let vectors = self.in_band(reduction.reduce(metric.enter(gaps)).view())?;
        Ok(metric.leave(reduction.restore(vectors)))
    }

    /// Solves `T a = w (I + U Uᵀ) a`, with more shifts until the error is small.
    fn in_band(&mut self, gaps: View) -> Result<Matrix> {
        let (band, rank) = (&self.reduction.band, self.rank);
        // (I + U Uᵀ)⁻¹ = I − Q Qᵀ.
        let q = damped(gaps)?;
        while self.head.values.len() + self.shifts * gaps.ncols() < rank && self.shifts < MOST_SHIFTS {
            let Eigen { values, mut vectors } = self.ritz_pairs(&self.tail(gaps)?, gaps)?;
            let mut weighted = vectors.clone();
            matmul_into(weighted.view_mut(), gaps, matmul(gaps.t(), vectors.view()).view(), 1.0);
            let residuals = band.times(vectors.view()) - weighted * &values;
            let errors = self.beyond_head(band.solve_shifted(&values.to_vec(), residuals.view()));
            // That step ignores `U`, so what it leaves is its own part along `U`.
            let left = rows::sum_of(matmul(q.t(), errors.view()).view(), |_, v| v * v).sqrt();
            if left
                .iter()
                .zip(&values)
                .all(|(left, value)| *left <= TOLERANCE + 1e-15 * self.head.values[0] / value)
            {
                vectors -= &errors;
                rows::normalize_columns(&mut vectors);
                return Ok(vectors);
            }
            self.shifts += self.shifts / 3;
        }
        if self.head.values.len() < rank {
            self.head = band.leading(rank)?;
        }
        let no_tail = Eigen { values: Vector::zeros(0), vectors: Matrix::zeros((band.size(), 0)) };
        Ok(self.ritz_pairs(&no_tail, gaps)?.vectors)
    }

    /// `columns` without their part in the head.
    fn beyond_head(&self, columns: Matrix) -> Matrix {
        let head = self.head.vectors.view();
        let within = matmul(head, matmul(head.t(), columns.view()).view());
        columns - within
    }

    /// The Ritz pairs of `T` in the span of `(T − shift)⁻¹ U` beyond the head, for shifts among the wanted values.
    fn tail(&self, gaps: View) -> Result<Eigen> {
        let (band, values, width) = (&self.reduction.band, &self.head.values, gaps.ncols());
        // By interlacing, the wanted values are at least this far above the tail's.
        let edge = values[values.len() - 1];
        let distance = (values[self.count + width - 1] - edge).max(1e-6 * edge);
        // Chebyshev nodes, on a scale that crowds them towards the tail.
        let [far, near] =
            [(values[0] - edge).max(distance), distance].map(|distance| (edge / distance).ln_1p());
        let shift = |column: usize| {
            let angle = std::f64::consts::PI * ((column / width) as f64 + 0.5) / self.shifts as f64;
            edge + edge / (far + (near - far) * (1.0 - angle.cos()) / 2.0).exp_m1()
        };
        let shifts: Vec<f64> = (0..self.shifts * width).map(shift).collect();
        let gaps = self.beyond_head(gaps.as_standard_layout().into_owned());
        let repeated = rows::build((band.size(), shifts.len()), |i, row| {
            row.chunks_mut(width).for_each(|part| part.copy_from_slice(rows::row(gaps.view(), i)));
        });
        let mut span = self.beyond_head(band.solve_shifted(&shifts, repeated.view()));
        rows::normalize_columns(&mut span);
        // The columns are close to dependent, so one pass leaves them neither orthogonal nor clear of the head.
        let span = independent(self.beyond_head(independent(span)?))?;
        let Eigen { values, vectors } = Eigen::new(matmul(span.t(), band.times(span.view()).view()).view())?;
        Ok(Eigen { values, vectors: matmul(span.view(), vectors.view()) })
    }

    /// The wanted pairs within the span of the head and `tail`, where `T` is a diagonal matrix `Λ`.
    fn ritz_pairs(&self, tail: &Eigen, gaps: View) -> Result<Eigen> {
        let (head, split) = (&self.head, self.head.values.len());
        let diagonal = concatenate![Axis(0), head.values, tail.values];
        let q = damped(
            concatenate![Axis(0), matmul(head.vectors.t(), gaps), matmul(tail.vectors.t(), gaps)].view(),
        )?;
        // The vectors Λ^½ a are those of the symmetric matrix Λ − Λ^½ Q Qᵀ Λ^½.
        let roots = diagonal.mapv(|value| value.max(0.0).sqrt()).insert_axis(Axis(1));
        let mut downdated = -gram((&q * &roots).t());
        downdated.diag_mut().scaled_add(1.0, &diagonal);
        let Eigen { values, vectors } = Eigen::leading(downdated.view(), self.count)?;
        let mut small = vectors * &roots;
        small -= &matmul(q.view(), matmul(q.t(), small.view()).view());
        rows::normalize_columns(&mut small);
        let vectors = matmul(head.vectors.view(), small.slice(s![..split, ..]))
            + matmul(tail.vectors.view(), small.slice(s![split.., ..]));
        Ok(Eigen { values, vectors })
    }
}

/// `Q` such that `(I + U Uᵀ)⁻¹ = I − Q Qᵀ`, for `U = gaps`.
fn damped(gaps: View) -> Result<Matrix> {
    let inner = Cholesky::new(gram(gaps) + Matrix::eye(gaps.ncols()))?;
    Ok(matmul(gaps, inner.solve_upper(Matrix::eye(gaps.ncols())).view()))
}

/// Roughly orthonormal columns that span those of `span` to six digits, by Cholesky QR with pivoting.
fn independent(span: Matrix) -> Result<Matrix> {
    let (_, pivots) = root(gram(span.view()))?;
    let mut mixing = Matrix::zeros((span.ncols(), pivots.rows.len()));
    let inverse = pivots.triangle.solve_upper(Matrix::eye(pivots.rows.len()));
    pivots.rows.iter().zip(inverse.rows()).for_each(|(&row, weights)| mixing.row_mut(row).assign(&weights));
    Ok(matmul(span.view(), mixing.view()))
}
