//! Refining the source model's probabilities by what the target's own rows show.
//!
//! Other class shares add a constant to each class's log odds. So do Gaussian clusters with one covariance, along with a
//! term that is linear in the row. Every refinement is therefore a [`Tilt`], and applies to new rows too.

use ndarray::Axis;
use serde::{Deserialize, Serialize};
use transom_core::{Context, Principal, Result};
use transom_learn::linear::Linear;
use transom_linalg::{Matrix, Vector, View, gram, matmul, rows};

use crate::recipe::Refinement;
use crate::shares;
use crate::study::mean_confidence;

/// The most directions in which clusters are sought, and the rows that each direction needs.
const DIRECTIONS: (usize, usize) = (32, 6);
const ROUNDS: usize = 15;
/// How firmly balanced clusters are held to the source's shares.
const FIRMNESS: f64 = 0.8;
/// The share of probability that is spread evenly first, so that the source's model can be overruled.
const DOUBT: f64 = 0.003;

/// Terms that are added to the logarithms of probabilities.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tilt {
    pub clusters: Option<Linear>,
    pub biases: Vector,
}

/// A tilt, and the log odds that it gives the rows it was fitted to, had each been left out.
pub(crate) struct Refined {
    pub tilt: Tilt,
    pub log_odds: Matrix,
    /// How sure the clusters alone are of those rows, on average.
    pub clarity: f64,
}

impl Refined {
    /// The odds of each class multiplied by its factor.
    fn by_factors(probabilities: &Matrix, factors: Vector) -> Self {
        let tilt = Tilt { clusters: None, biases: factors.ln() };
        Self { log_odds: logarithms(probabilities) + &tilt.biases, tilt, clarity: 0.0 }
    }

    pub fn unchanged(probabilities: &Matrix) -> Self {
        Self::by_factors(probabilities, Vector::ones(probabilities.ncols()))
    }
}

/// The target's rows in the few directions in which they vary most.
pub(crate) struct Landscape {
    principal: Principal,
    pub rows: Matrix,
}

impl Landscape {
    pub fn new(features: View, context: &Context) -> Result<Self> {
        let count = (features.nrows() / DIRECTIONS.1).clamp(1, DIRECTIONS.0);
        let principal = Principal::fit_roughly(features, count, context)?;
        Ok(Self { rows: principal.project(features), principal })
    }
}

fn logarithms(probabilities: &Matrix) -> Matrix {
    let floor = DOUBT / probabilities.ncols() as f64;
    probabilities.mapv(|chance| (chance + floor).ln())
}

impl Tilt {
    /// Refines the `probabilities` of the rows of `landscape`. The source has the class shares `source`.
    pub fn fit(
        refinement: Refinement,
        probabilities: &Matrix,
        landscape: &Landscape,
        source: &Vector,
    ) -> Result<Refined> {
        let by_factors = |factors: Vector| Refined::by_factors(probabilities, factors);
        let balancing = || shares::leaning(probabilities, source, 1.0, 20).clamp(1e-6, 1e6);
        Ok(match refinement {
            Refinement::NewShares => by_factors(shares::most_likely(probabilities, source) / source),
            Refinement::SameShares => by_factors(balancing()),
            Refinement::Clusters if landscape.rows.ncols() > 0 => {
                cluster(Refined::unchanged(probabilities), landscape, None)?
            }
            Refinement::BalancedClusters if landscape.rows.ncols() > 0 => {
                cluster(by_factors(balancing()), landscape, Some(source))?
            }
            _ => Refined::unchanged(probabilities),
        })
    }

    pub fn log_odds(&self, probabilities: &Matrix, features: View) -> Matrix {
        let log_odds = logarithms(probabilities) + &self.biases;
        self.clusters.iter().fold(log_odds, |log_odds, clusters| log_odds + clusters.scores(features))
    }

    pub fn fits(&self, features: usize, classes: usize) -> bool {
        self.biases.len() == classes && self.clusters.iter().all(|clusters| clusters.fits(features, classes))
    }
}

/// EM for one Gaussian a class, with one covariance. Each row's prior is what `start` gives it, which ties each cluster to
/// its class, and the row is left out of the means that judge it, so that no mistake can confirm itself.
fn cluster(start: Refined, landscape: &Landscape, balance: Option<&Vector>) -> Result<Refined> {
    let (data, priors) = (landscape.rows.view(), start.log_odds.clone());
    let (total, mut refined) = (gram(data), start);
    let first_biases = refined.tilt.biases.clone();
    for round in 1..=ROUNDS {
        let members = rows::softmax(refined.log_odds);
        let masses = members.sum_axis(Axis(0)) + 1e-3;
        let sums = matmul(data.t(), members.view());
        let means = &sums / &masses;
        let factor = shares::shrunk((&total - matmul(sums.view(), means.t())) / data.nrows() as f64, 0.05)?;
        let (whitened, centers) =
            (factor.solve_lower(data.t().to_owned()), factor.solve_lower(means.clone()));
        let mut densities = rows::squared_distances(whitened.t(), centers.t());
        densities *= &((&masses / (&masses - &members).mapv(|rest| rest.max(1e-3))).pow2() * -0.5);

        let mut log_odds = &priors + &densities;
        let lean = balance.map_or_else(
            || Vector::zeros(masses.len()),
            |shares| shares::leaning(&(rows::softmax(log_odds.clone()) + 1e-12), shares, FIRMNESS, 20).ln(),
        );
        log_odds += &lean;
        refined.log_odds = log_odds;
        if round == ROUNDS {
            let slopes = factor.solve(means.clone());
            let weights = matmul(landscape.principal.basis.view(), slopes.view());
            let intercepts =
                (&means * &slopes).sum_axis(Axis(0)) * -0.5 - landscape.principal.mean.dot(&weights);
            refined.tilt =
                Tilt { clusters: Some(Linear { weights, intercepts }), biases: &first_biases + &lean };
            refined.clarity = mean_confidence(rows::softmax(densities + masses.ln()).view());
        }
    }
    Ok(refined)
}
