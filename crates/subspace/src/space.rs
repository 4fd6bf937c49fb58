//! The feature matrix `Φ` of the training rows, in whichever form is cheapest.
//!
//! Methods see only products with `Φ`, in the space's own coordinates, and [`Space::weights`] converts a
//! solution for use on new rows. Every form keeps lengths, so regularisers mean the same in each.

use std::ops::Range;

use ndarray::{Axis, s};
use transom_core::{Context, Result};
use transom_fuzzy::Antecedents;
use transom_graph::Graph;
use transom_learn::kernel::Kernel;
use transom_linalg::{Cholesky, Matrix, Pivots, Vector, View, matmul, random, root, rows, symmetric_product};

use crate::{Affine, Lift};

/// Rule features of more values than this are computed a block at a time, and never held.
const HELD_VALUES: usize = 1 << 23;
/// Rows in such a block.
const BLOCK: usize = 4096;

#[derive(Debug)]
enum Form {
    /// The lifted rows, computed when needed.
    Direct,
    /// The lifted rows.
    Held(Matrix),
    /// More features than rows: a factor of their Gram matrix.
    Gram(Matrix, Pivots),
    /// A factor of the kernel matrix, or of its Nyström approximation. The pivots are the lift's landmarks.
    Kernel(Matrix, Pivots),
}

/// Every method takes the same `data` that the space was made from.
#[derive(Debug)]
pub struct Space {
    pub lift: Lift,
    form: Form,
    /// The mean row of `Φ`.
    pub mean: Vector,
}

impl Space {
    pub fn new(lift: Lift, data: View) -> Result<Self> {
        Self::by_way_of(lift, data, data)
    }

    /// As [`Self::new`], given `narrow` rows that have the inner products of `data`.
    pub fn by_way_of(lift: Lift, data: View, narrow: View) -> Result<Self> {
        let width = lift.width(data.ncols());
        let form = if width > data.nrows() {
            let (factor, pivots) = root(lift.gram(data, narrow))?;
            Form::Gram(factor, pivots)
        } else if matches!(lift, Lift::Identity) || data.nrows() * width > HELD_VALUES {
            Form::Direct
        } else {
            Form::Held(lift.apply(data).into_owned())
        };
        Ok(Self::finish(lift, form, data))
    }

    /// Features whose inner products are an RBF kernel: exactly so, unless there are more rows than `landmarks`.
    pub fn kernel(data: View, gamma: f64, landmarks: usize, context: &Context) -> Result<Self> {
        let sample = random::sample(data.nrows(), landmarks, &mut context.rng(1));
        let mut kernel = Kernel { landmarks: rows::select(data, &sample), gamma };
        let (mut factor, mut pivots) = root(kernel.apply(kernel.landmarks.view()))?;
        kernel.landmarks = rows::select(kernel.landmarks.view(), &pivots.rows);
        if data.nrows() > landmarks {
            factor = rows::map_blocks(data, pivots.rows.len(), |block, mut out| {
                out.assign(&pivots.triangle.solve_lower(kernel.apply(block).reversed_axes()).t());
            });
            pivots.rows.iter_mut().for_each(|row| *row = sample[*row]);
        }
        Ok(Self::finish(Lift::Kernel(kernel), Form::Kernel(factor, pivots), data))
    }

    fn finish(lift: Lift, form: Form, data: View) -> Self {
        let mut space = Self { lift, form, mean: Vector::zeros(0) };
        let shares = Matrix::from_elem((data.nrows(), 1), 1.0 / data.nrows() as f64);
        space.mean = space.contract(data, shares.view()).index_axis_move(Axis(1), 0);
        space
    }

    /// All of `Φ`, unless it is computed in blocks.
    pub fn whole<'a>(&'a self, data: View<'a>) -> Option<View<'a>> {
        match (&self.form, &self.lift) {
            (Form::Held(features) | Form::Gram(features, _) | Form::Kernel(features, _), _) => {
                Some(features.view())
            }
            (Form::Direct, Lift::Identity) => Some(data),
            (Form::Direct, _) => None,
        }
    }

    /// All of `Φ`, for the rows themselves or a kernel's features, which are never computed in blocks.
    pub fn held<'a>(&'a self, data: View<'a>) -> View<'a> {
        self.whole(data).expect("only the features of rules are computed in blocks")
    }

    /// `Φ a`.
    pub fn project(&self, data: View, directions: View) -> Matrix {
        match self.whole(data.view()) {
            Some(features) => matmul(features, directions),
            None => self.lift.times(data, directions),
        }
    }

    /// `Φᵀ e`, for `weights` with a row for each row of `Φ`.
    pub fn contract(&self, data: View, weights: View) -> Matrix {
        match self.whole(data.view()) {
            Some(features) => matmul(weights.t(), features).reversed_axes(),
            None => self.lift.transposed_times(data, weights),
        }
    }

    /// The scatter of `Φ` about its mean.
    pub fn scatter(&self, data: View) -> Matrix {
        match self.whole(data.view()) {
            Some(features) => rows::scatter(features, &self.mean),
            None => rows::gram_of((data.nrows(), self.mean.len()), |range| {
                rows::centered(self.lift.apply(data.slice(s![range, ..])).view(), &self.mean)
            }),
        }
    }

    /// `Φᵀ L Φ` for the Laplacian of a graph on the rows.
    pub fn roughness(&self, data: View, graph: &Graph) -> Matrix {
        if let (None, Lift::Rules(rules)) = (self.whole(data.view()), &self.lift) {
            let firing = rules.firing(data);
            return self.quadratic(data, |features, range| {
                rows::build(
                    features.dim(),
                    #[inline(always)]
                    |i, out| {
                        out.copy_from_slice(rows::row(features, i));
                        for (j, weight) in graph.adjacency().row(range.start + i) {
                            Antecedents::add_features(
                                out,
                                -weight,
                                rows::row(firing.view(), j),
                                rows::row(data, j),
                            );
                        }
                    },
                )
            });
        }
        let features = self.whole(data.view()).map_or_else(|| self.lift.apply(data.view()), Into::into);
        self.quadratic(data, |_, range| graph.laplacian_rows(features.view(), range))
    }

    /// The normal equations for regressing the first rows' `labels` on `Φ`, with a penalty on roughness over a graph
    /// of all rows: `ΦₛᵀΦₛ + weight · Φᵀ L Φ` and `Φₛᵀ Y`. For kernel features, which are held whole.
    pub fn graph_regression(
        &self,
        data: View,
        labels: &[usize],
        classes: usize,
        graph: &Graph,
        weight: f64,
    ) -> (Matrix, Matrix) {
        let features = self.held(data.view());
        let normal = self.quadratic(data, |own, range| {
            let mut penalised = graph.laplacian_rows(features, range.clone());
            rows::for_each(
                &mut penalised,
                #[inline(always)]
                |i, row| {
                    let labelled = f64::from(range.start + i < labels.len());
                    row.iter_mut()
                        .zip(rows::row(own, i))
                        .for_each(|(rough, own)| *rough = weight * *rough + labelled * own);
                },
            );
            penalised
        });
        (normal, matmul(features.slice(s![..labels.len(), ..]).t(), rows::one_hot(labels, classes).view()))
    }

    /// `Φᵀ A Φ` for a symmetric `A`. Given some rows of `Φ` and their range, `image` makes those rows of `A Φ`.
    pub fn quadratic(&self, data: View, image: impl Fn(View, Range<usize>) -> Matrix) -> Matrix {
        let count = data.nrows();
        if let Form::Gram(features, pivots) | Form::Kernel(features, pivots) = &self.form
            && count <= BLOCK
        {
            return pivots.symmetric_product(features.view(), image(features.view(), 0..count).view());
        }
        (0..count).step_by(BLOCK).fold(Matrix::zeros((self.mean.len(), self.mean.len())), |sum, start| {
            let range = start..count.min(start + BLOCK);
            let features = match self.whole(data.view()) {
                Some(features) => features.slice_move(s![range.clone(), ..]).into(),
                None => self.lift.apply(data.slice(s![range.clone(), ..])),
            };
            sum + symmetric_product(features.t(), image(features.view(), range).view())
        })
    }

    /// For a kernel's features: the lift, and the factor whose upper solve is [`Self::weights`]. The features,
    /// which are most of the space's size, are freed.
    pub fn into_kernel(self) -> Option<(Lift, Cholesky)> {
        if let Form::Kernel(_, pivots) = self.form { Some((self.lift, pivots.triangle)) } else { None }
    }

    /// The map of lifted rows that centres them and projects them as `directions` projects `Φ`.
    pub fn centered_map(&self, data: View, directions: Matrix) -> Affine {
        let offset = rows::combination(self.mean.view(), directions.view());
        Affine { weights: self.weights(data, directions), offset }
    }

    /// The weights on lifted rows that project them as `directions` projects `Φ`.
    pub fn weights(&self, data: View, directions: Matrix) -> Matrix {
        match &self.form {
            Form::Direct | Form::Held(_) => directions,
            Form::Kernel(_, pivots) => pivots.triangle.solve_upper(directions),
            Form::Gram(_, pivots) => {
                let mut coefficients = Matrix::zeros((data.nrows(), directions.ncols()));
                for (&row, own) in pivots.rows.iter().zip(pivots.triangle.solve_upper(directions).rows()) {
                    coefficients.row_mut(row).assign(&own);
                }
                self.lift.transposed_times(data, coefficients.view())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use transom_fuzzy::{Conjunction, Partition};
    use transom_graph::Search;

    use super::*;

    #[test]
    fn blocks_give_what_the_whole_matrix_gives() {
        let mut rng = random::rng(1, 0);
        let data = random::normal((BLOCK + 300, 5), &mut rng);
        let data = data.view();
        let partition = Partition::fit(data, 3, 1.5, &Context::new(0)).unwrap();
        let lift = Lift::Rules(Antecedents::fit(data, &partition, 1.0, Conjunction::Geometric));
        let spaces = [Space::new(lift.clone(), data).unwrap(), Space::finish(lift, Form::Direct, data)];
        assert!(spaces[0].whole(data).is_some() && spaces[1].whole(data).is_none());
        let (graph, directions) = (Graph::nearest(data, 4, Search::Exact), random::normal((18, 2), &mut rng));
        let [whole, blocks] = spaces.each_ref().map(|space| {
            [
                space.scatter(data),
                space.roughness(data, &graph),
                space.project(data, directions.view()),
                space.contract(data, data),
            ]
        });
        let features = spaces[0].whole(data).unwrap();
        let plain = features.t().dot(&(&features - &graph.adjacency().matmul(features)));
        assert!((plain - &whole[1]).iter().all(|gap| gap.abs() < 1e-9));
        for (whole, blocks) in whole.iter().zip(&blocks) {
            assert!((whole - blocks).iter().all(|gap| gap.abs() < 1e-9));
        }
    }
}
