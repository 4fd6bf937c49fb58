//! The loop that TCA, JDA and FIMR-FTL share: project, pseudo-label, and project again.

use transom_core::{Context, Domains, Result, Settings, mmd};
use transom_eval::nearest_labels;
use transom_linalg::{Matrix, Vector, View, matmul, rows};

use crate::pencil::Pencil;
use crate::projection::finish;
use crate::space::Space;
use crate::{Affine, Projection, common};

/// Which discrepancies a fit reduces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mmd {
    /// That between the domains as wholes, in one round.
    Marginal,
    /// Those between each class's rows, starting from the labels of plain 1-NN.
    Conditional,
    Joint,
}

pub(crate) struct Alignment<'a> {
    pub space: &'a Space,
    pub pencil: &'a Pencil,
    pub mmd: Mmd,
    /// The weight of the discrepancy against the pencil's regulariser.
    pub weight: f64,
    /// Whether projections are centred.
    pub center: bool,
}

impl Alignment<'_> {
    pub fn fit(&self, domains: &Domains, settings: &Settings, context: &Context) -> Result<Projection> {
        let (data, labels, classes) = (domains.rows(), domains.labels(), domains.classes());
        let dim = common::dim(settings, self.pencil.rank(), context)?;
        let (unit, search) =
            (common::unit(settings, domains, dim), transom_eval::search(domains, settings, context));
        let rounds = if self.mmd == Mmd::Marginal { 1 } else { settings.count(common::ROUNDS.name) };
        let conditional = self.mmd == Mmd::Conditional;
        let balance = (if conditional { 0.0 } else { classes as f64 }, 1.0);

        let mut pseudo_labels =
            conditional.then(|| nearest_labels(domains.source(), labels, domains.target(), search));
        let (mut directions, mut offset) = (Matrix::zeros((0, 0)), Vector::zeros(dim));
        let mut solver =
            self.pencil.solver(dim, if rounds == 1 && !conditional { 1 } else { 1 + classes })?;
        for round in 0..rounds {
            context.progress("aligning", round, rounds)?;
            let weights =
                mmd::joint(labels, classes, domains.target().nrows(), pseudo_labels.as_deref(), balance);
            directions = solver.leading(self.space.contract(data, weights.view()) * self.weight.sqrt())?;
            if self.center {
                offset = self.space.mean.dot(&directions);
            }
            if rounds == 1 {
                break;
            }
            let projected = finish(self.space.project(data, directions.view()), &offset, unit);
            context.record("shift", shift(projected.view(), weights.view()));
            let (source, target) = domains.split(projected.view());
            let next = nearest_labels(source, labels, target, search);
            if common::settled(pseudo_labels.as_deref(), &next, context) {
                break;
            }
            pseudo_labels = Some(next);
        }
        let map = Affine { weights: self.space.weights(data, directions), offset };
        Ok(Projection::new(domains, self.space.lift.clone(), map, None, unit, search))
    }
}

/// The discrepancy that a round left, as a share of the projected rows' variance.
fn shift(projected: View, weights: View) -> f64 {
    let variance = rows::variance(projected, &rows::mean(projected)).sum();
    let squares = |matrix: View| matrix.fold(0.0, |sum, value| sum + value * value);
    let magnitudes = rows::sum_of(weights, |_, weight| weight.abs() / 2.0);
    squares(matmul(weights.t(), projected).view())
        / (magnitudes.dot(&magnitudes) * variance).max(f64::MIN_POSITIVE)
}
