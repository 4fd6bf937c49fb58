//! Preprocessing with its statistics, ready for new rows.

use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, Numbers, Vector, View, rows, simd};

use super::screen::Screen;
use super::step::Step;
use crate::{Context, Domain, Error, Principal, Result, require};

/// `(value − center) / scale`, per column.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scaling {
    pub center: Vector,
    pub scale: Vector,
}

impl Scaling {
    pub fn apply(&self, data: View) -> Matrix {
        (&data - &self.center) / &self.scale
    }
}

/// One fitted step.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Screen(Screen),
    L1,
    L2,
    Sqrt,
    Scale { source: Scaling, target: Scaling },
    Project(Principal),
    Signal { channels: usize },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Preprocessor {
    steps: Vec<Step>,
    stages: Vec<Stage>,
}

impl Preprocessor {
    /// Fits `steps` to the stacked domains, of which the first `source_rows` are the source,
    /// and returns them preprocessed.
    pub fn fit(
        steps: &[Step],
        stacked: Numbers,
        source_rows: usize,
        context: &Context,
    ) -> Result<(Self, Matrix)> {
        Self::fit_weighted(steps, stacked, &vec![1.0; source_rows], context)
    }

    /// As [`Self::fit`], with a weight for each source row in the source's means and deviations.
    pub fn fit_weighted(
        steps: &[Step],
        mut stacked: Numbers,
        weights: &[f64],
        context: &Context,
    ) -> Result<(Self, Matrix)> {
        let source_rows = weights.len();
        let mut stages = Vec::new();
        for &step in steps {
            context.check()?;
            let stage = match step {
                Step::Screen => {
                    let dense = stacked.into_dense();
                    let screen = Screen::find(dense.view(), source_rows);
                    stacked = Numbers::Dense(dense);
                    Stage::Screen(screen)
                }
                Step::L1 => Stage::L1,
                Step::L2 => Stage::L2,
                Step::Sqrt => Stage::Sqrt,
                Step::Signal(channels) => {
                    let dense = stacked.into_dense();
                    transom_signal::instants(dense.view(), channels)?;
                    stacked = Numbers::Dense(dense);
                    Stage::Signal { channels }
                }
                Step::Pca(count) => {
                    if !super::defaults::stays_sparse(&stacked) {
                        stacked = Numbers::Dense(stacked.into_dense());
                    }
                    Stage::Project(principal(&stacked, count, context)?)
                }
                Step::Center | Step::Zscore | Step::ZscoreSource | Step::Damp | Step::DampSource => {
                    let dense = stacked.into_dense();
                    let stage = scaling(step, dense.view(), weights)?;
                    stacked = Numbers::Dense(dense);
                    stage
                }
            };
            stacked = stage.apply(stacked, source_rows);
            stages.push(stage);
        }
        Ok((Self { steps: steps.to_vec(), stages }, stacked.into_dense()))
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// Preprocesses new rows of one domain.
    pub fn apply(&self, data: Numbers, domain: Domain) -> Matrix {
        let source_rows = if domain == Domain::Source { data.nrows() } else { 0 };
        self.stages.iter().fold(data, |data, stage| stage.apply(data, source_rows)).into_dense()
    }

    /// Checks loaded stages against the width of their input, and returns that of their output.
    pub fn check(&self, features: usize) -> Result<usize> {
        self.stages.iter().try_fold(features, |width, stage| {
            let (sound, width) = match stage {
                Stage::L1 | Stage::L2 | Stage::Sqrt => (true, width),
                Stage::Screen(screen) => (screen.fits(width), width),
                Stage::Scale { source, target } => (
                    [source, target].iter().all(|s| s.center.len() == width && s.scale.len() == width),
                    width,
                ),
                &Stage::Signal { channels } => {
                    match transom_signal::instants(Matrix::zeros((0, width)).view(), channels) {
                        Ok(_) => (true, Step::Signal(channels).width(width)),
                        Err(_) => (false, width),
                    }
                }
                Stage::Project(Principal { mean, basis, .. }) => {
                    (mean.len() == width && basis.nrows() == width && !basis.is_empty(), basis.ncols())
                }
            };
            require(sound, "the preprocessing").map(|()| width)
        })
    }
}

fn principal(stacked: &Numbers, count: usize, context: &Context) -> Result<Principal> {
    let principal = match stacked {
        Numbers::Dense(dense) => Principal::fit(dense.view(), count)?,
        Numbers::Sparse(sparse) => {
            context.notice(format!("pca:{count} on large sparse data is a randomised approximation"));
            Principal::fit_sparse(sparse, count, context)?
        }
    };
    match principal.basis.ncols() {
        0 => return Err(Error::input("every row is the same, so there are no principal components")),
        rank if rank < count => {
            context.notice(format!("pca:{count} keeps {rank} components, the rank of the data"))
        }
        _ => {}
    }
    Ok(principal)
}

/// Weighted means and sample variances. The variance of a column that is constant up to rounding is exactly zero.
fn moments(data: View, weights: &[f64]) -> (Vector, Vector) {
    let (mean, mut variance) = rows::weighted_moments(data, weights);
    variance *= data.nrows() as f64 / (data.nrows().max(2) - 1) as f64;
    variance.zip_mut_with(&mean, |variance, mean| {
        if variance.sqrt() <= 1e-12 * mean.abs() {
            *variance = 0.0;
        }
    });
    (mean, variance)
}

fn scaling(step: Step, stacked: View, weights: &[f64]) -> Result<Stage> {
    let (source, target) = stacked.split_at(ndarray::Axis(0), weights.len());
    let (source, target) = (moments(source, weights), moments(target, &vec![1.0; target.nrows()]));
    if !source.1.iter().chain(&target.1).all(|variance| variance.is_finite()) {
        return Err(Error::input("the data holds values too large to standardise"));
    }
    let fit = |(mean, variance): &(Vector, Vector), other: &Vector| {
        if step == Step::Center {
            return Scaling { center: mean.clone(), scale: Vector::ones(mean.len()) };
        }
        let damping =
            if matches!(step, Step::Damp | Step::DampSource) { variance.mean().unwrap_or(0.0) } else { 0.0 };
        // A column that is constant here borrows the other domain's deviation, which is in the same unit.
        let deviation = |(own, other): (&f64, &f64)| {
            [own + damping, *other].into_iter().find(|&v| v > 0.0).map_or(1.0, f64::sqrt)
        };
        Scaling { center: mean.clone(), scale: variance.iter().zip(other).map(deviation).collect() }
    };
    let own = fit(&source, &target.1);
    let per_domain = matches!(step, Step::Center | Step::Zscore | Step::Damp);
    Ok(Stage::Scale { target: if per_domain { fit(&target, &source.1) } else { own.clone() }, source: own })
}

/// Changes the stored values of each row.
fn each_row(mut data: Numbers, work: impl Fn(&mut [f64]) + Sync) -> Numbers {
    match &mut data {
        Numbers::Dense(dense) => rows::for_each(
            dense,
            #[inline(always)]
            |_, row| work(row),
        ),
        Numbers::Sparse(sparse) => (0..sparse.nrows()).for_each(|i| work(sparse.row_values_mut(i))),
    }
    data
}

impl Stage {
    /// Applies the stage to rows of which the first `source_rows` belong to the source.
    fn apply(&self, data: Numbers, source_rows: usize) -> Numbers {
        match self {
            Self::Screen(screen) => {
                let mut dense = data.into_dense();
                screen.apply(&mut dense, source_rows);
                Numbers::Dense(dense)
            }
            Self::L1 => each_row(
                data,
                #[inline(always)]
                |row| {
                    let total = simd::sum_of_magnitudes(row);
                    if total > 0.0 {
                        row.iter_mut().for_each(|v| *v /= total);
                    }
                },
            ),
            #[expect(clippy::redundant_closure, reason = "only a closure can be forced inline")]
            Self::L2 => each_row(
                data,
                #[inline(always)]
                |row| rows::unit(row),
            ),
            Self::Sqrt => each_row(
                data,
                #[inline(always)]
                |row| row.iter_mut().for_each(|v| *v = v.abs().sqrt().copysign(*v)),
            ),
            Self::Scale { source, target } => {
                let mut dense = data.into_dense();
                let [source, target] = [source, target].map(|own| (own.center.to_vec(), own.scale.to_vec()));
                rows::for_each(
                    &mut dense,
                    #[inline(always)]
                    |i, row| {
                        let (center, scale) = if i < source_rows { &source } else { &target };
                        row.iter_mut()
                            .zip(center)
                            .zip(scale)
                            .for_each(|((v, center), scale)| *v = (*v - center) / scale);
                    },
                );
                Numbers::Dense(dense)
            }
            &Self::Signal { channels } => {
                Numbers::Dense(transom_signal::summarise(data.into_dense().view(), channels))
            }
            Self::Project(principal) => Numbers::Dense(match &data {
                Numbers::Dense(dense) => principal.project(dense.view()),
                Numbers::Sparse(sparse) => principal.project_sparse(sparse),
            }),
        }
    }
}
