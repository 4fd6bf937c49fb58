//! The loop that TCA, JDA and FIMR-FTL share: project, pseudo-label, and project again.

use transom_core::{Context, Domains, Given, Result, choices, mmd};
use transom_eval::nearest_labels;
use transom_graph::Search;
use transom_linalg::{Matrix, Vector, View, matmul, rows};

use crate::pencil::Pencil;
use crate::projection::finish;
use crate::settings::{dimensions, unit_length};
use crate::space::Space;
use crate::{Affine, Projection};

/// Which discrepancies a fit reduces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mmd {
    /// That between the domains as wholes, in one round.
    Marginal,
    /// Those between each class's rows, starting from the labels of plain 1-NN.
    Conditional,
    Joint,
}

choices!(Mmd { Joint = "joint", Marginal = "marginal", Conditional = "conditional" });

pub(crate) struct Alignment<'a> {
    pub space: &'a Space,
    pub pencil: &'a Pencil,
    pub mmd: Mmd,
    /// The weight of the discrepancy against the pencil's regulariser.
    pub weight: f64,
    /// Whether projections are centred.
    pub center: bool,
    pub dim: Given<usize>,
    pub rounds: usize,
    pub unit: Option<bool>,
    pub search: Search,
}

impl Alignment<'_> {
    pub fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let mut directions = if self.mmd == Mmd::Marginal {
            context.progress("aligning", 0, 1)?;
            let gaps = self.gaps(domains, self.weights(domains, None).view());
            self.pencil.once(self.dim.value, gaps)?
        } else {
            self.by_rounds(domains, context)?
        };
        rows::orient_columns(&mut directions);
        let unit = unit_length(self.unit, domains, dimensions(self.dim, directions.ncols(), context)?);
        let map = Affine {
            offset: self.offset(&directions),
            weights: self.space.weights(domains.rows(), directions),
        };
        Projection::new(domains, self.space.lift.clone(), map, None, unit, self.search, context)
    }

    /// The directions of the round after which the pseudo-labels repeat, or of the last.
    fn by_rounds(&self, domains: &Domains, context: &Context) -> Result<Matrix> {
        let (labels, dim) = (domains.labels(), dimensions(self.dim, self.pencil.rank(), context)?);
        let (unit, rounds) = (unit_length(self.unit, domains, dim), self.rounds);
        let mut pseudo_labels = (self.mmd == Mmd::Conditional)
            .then(|| nearest_labels(domains.labelled(), labels, domains.target(), self.search));
        let (mut solver, mut directions) =
            (self.pencil.solver(dim, 1 + domains.classes())?, Matrix::zeros((0, 0)));
        for round in 0..rounds {
            context.progress("aligning", round, rounds)?;
            let weights = self.weights(domains, pseudo_labels.as_deref());
            directions = solver.leading(self.gaps(domains, weights.view()))?;
            if rounds == 1 {
                break;
            }
            let projected = finish(
                self.space.project(domains.rows(), directions.view()),
                &self.offset(&directions),
                unit,
            );
            context.record("shift", shift(projected.view(), weights.view()));
            let (source, target) = domains.split(projected.view());
            let next = nearest_labels(source, labels, target, self.search);
            if settled(pseudo_labels.as_deref(), &next, context) {
                break;
            }
            pseudo_labels = Some(next);
        }
        Ok(directions)
    }

    /// `E` for the MMD matrix `E Eᵀ`.
    fn weights(&self, domains: &Domains, pseudo_labels: Option<&[usize]>) -> Matrix {
        let marginal = if self.mmd == Mmd::Conditional { 0.0 } else { domains.classes().max(1) as f64 };
        mmd::joint(domains.response(), domains.target().nrows(), pseudo_labels, (marginal, 1.0))
    }

    fn gaps(&self, domains: &Domains, weights: View) -> Matrix {
        self.space.contract(domains.rows(), weights) * self.weight.sqrt()
    }

    fn offset(&self, directions: &Matrix) -> Vector {
        if self.center {
            rows::combination(self.space.mean.view(), directions.view())
        } else {
            Vector::zeros(directions.ncols())
        }
    }
}

/// The discrepancy that a round left, as a share of the projected rows' variance.
fn shift(projected: View, weights: View) -> f64 {
    let variance = rows::total_variance(projected);
    let squares = |matrix: View| matrix.fold(0.0, |sum, value| sum + value * value);
    let magnitudes = rows::sum_of(weights, |_, weight| weight.abs() / 2.0);
    squares(matmul(weights.t(), projected).view())
        / (magnitudes.dot(&magnitudes) * variance).max(f64::MIN_POSITIVE)
}

/// Records how many pseudo-labels a round changed, and tells whether that was none.
pub(crate) fn settled(before: Option<&[usize]>, after: &[usize], context: &Context) -> bool {
    let changed =
        before.map_or(after.len(), |before| before.iter().zip(after).filter(|(a, b)| a != b).count());
    context.record("changed labels", changed as f64);
    changed == 0
}
