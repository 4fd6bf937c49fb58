//! FIMR-FTL: feature transfer by fuzzy inference and manifold regularisation.
//!
//! The outputs of a TSK fuzzy system are the shared features. With `G` the rules' features, the consequents `c` solve
//! `S c = w (I + α Gᵀ M G + β Gᵀ L G) c`, where `M` is the MMD matrix and `L` the Laplacian of each domain's neighbour graph.
//! For values, ridge regression on those outputs makes a TSK system of one output, the prediction.

use ndarray::CowArray;
use transom_core::{
    Algorithm, Context, Domains, Error, Given, Method, Range, Result, Setting, Shape, Task, Work, settings,
};
use transom_eval::{SEARCH, SearchChoice};
use transom_fuzzy::{Antecedents, Conjunction, Coverage, Partition, safe_fuzzifier};
use transom_graph::Search;
use transom_linalg::{Cholesky, random, rows};

use crate::align::{Alignment, Mmd};
use crate::pencil::Pencil;
use crate::settings::{ACCEPTS_VALUES, DIM, NEIGHBORS, ROUNDS, UNIT, require_variation};
use crate::space::Space;
use crate::{Lift, Projection, memory, shared};

/// Fuzzy c-means looks at no more rows than this.
const CLUSTERED_ROWS: usize = 30_000;

pub static FIMR: Method = Method {
    accepts: ACCEPTS_VALUES,
    seeded: true,
    ..Method::new::<Fimr>(
        "fimr",
        "FIMR",
        "FIMR-FTL: readable fuzzy rules map both domains to a space where they match and keep their neighbours",
    )
};

settings! {
    struct Fimr {
        rules: usize = Setting::new("4", Range::Count(1, 200), "Number of fuzzy rules"),
        dim: Given<usize> = DIM.or("40"),
        alpha: Option<f64> = Setting::new(
            "auto",
            Range::Real(0.0, 1e9),
            "Weight of the discrepancy between the domains; auto is 10 over the rows' mean squared length, and at most 10",
        ),
        beta: Option<f64> = Setting::new(
            "auto",
            Range::Real(0.0, 1e9),
            "Weight of the graph that keeps neighbours together; auto is a tenth of alpha's auto",
        ),
        neighbors: usize = NEIGHBORS.or("5"),
        fuzzifier: Option<f64> = Setting::new(
            "auto",
            Range::Real(1.001, 10.0),
            "Softness of fuzzy c-means; auto keeps the rules apart",
        ),
        width: f64 =
            Setting::new("1", Range::Real(1e-6, 1e6), "Factor on the variance of each membership function"),
        conjunction: Conjunction = Setting::new(
            "geometric",
            Conjunction::CHOICES,
            "A rule's strength: the geometric mean of its memberships, or the paper's product",
        ),
        mmd: Given<Mmd> = Setting::new("joint", Mmd::CHOICES, "Which discrepancies to reduce; values take marginal"),
        rounds: usize = ROUNDS,
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for Fimr {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::of_order(shape, self.rules * (shape.features + 1), self.dim.value)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let mmd = self.discrepancy(domains.task())?;
        let (wanted, neighbors) = (self.rules, self.neighbors);
        // On long rows, fixed weights would drown the identity, and each domain would be embedded by its own graph alone.
        let length = shared::squared_length(domains)?;
        let (alpha, beta) = (self.alpha.unwrap_or(10.0 / length), self.beta.unwrap_or(1.0 / length));
        let search = self.search.on(domains, context);
        let Self { fuzzifier, width, conjunction, .. } = *self;
        let key = RuleShape {
            count: wanted,
            fuzzifier,
            width,
            conjunction,
            seed: (wanted > 1).then_some(context.seed()),
        };

        context.progress("finding rules", 0, 2)?;
        require_variation(shared::row_space(domains)?.mean.len())?;
        let rules = domains.shared(key, || rules(domains, key, context))?;
        if rules.count < wanted {
            context.notice(format!(
                "fewer rules than asked: the data gives {} distinct ones, not {wanted}",
                rules.count
            ));
        }
        if domains.shape().rows() > CLUSTERED_ROWS {
            context.notice(format!("the rules' conditions come from a sample of {CLUSTERED_ROWS} rows"));
        }
        context.progress("finding rules", 1, 2)?;
        let pencil = domains.shared(RulePencil { rules: key, beta, neighbors, search }, || {
            let graph = shared::domain_graphs(domains, neighbors, search)?;
            context.check()?;
            let roughness = rules.space.roughness(domains.rows(), &graph);
            let regulariser = rows::plus_identity(roughness * (beta * rules.gain), 1.0);
            context.check()?;
            let (regulariser, scatter) =
                rayon::join(|| Cholesky::new(regulariser), || rules.space.scatter(domains.rows()));
            Pencil::regularised(scatter, regulariser?)
        })?;
        let weight = alpha * rules.gain;
        let alignment = Alignment {
            space: &rules.space,
            pencil: &pencil,
            mmd,
            weight,
            center: true,
            dim: self.dim,
            rounds: self.rounds,
            unit: self.unit,
            search,
        };
        let mut model = alignment.fit(domains, context)?;
        if let Lift::Rules(antecedents) = &model.lift {
            model.coverage = Some(Coverage::measure(antecedents, domains, &model, &mut context.rng(2)));
        }
        Ok(model)
    }
}

impl Fimr {
    /// The discrepancy to reduce. It refuses the settings that values do not allow.
    fn discrepancy(&self, task: Task) -> Result<Mmd> {
        match task {
            Task::Classes => Ok(self.mmd.value),
            _ if self.mmd.given && self.mmd.value != Mmd::Marginal => {
                Err(Error::input("values have no classes to match, so fimr needs mmd=marginal for them"))
            }
            _ if self.unit == Some(true) => Err(Error::input(
                "for values fimr needs unit=no, or its rules would not add up to the prediction",
            )),
            Task::Values => Ok(Mmd::Marginal),
        }
    }
}

/// The rules' features, and the factor on their squares that gives the firing strengths a mean squared length of 1,
/// so that `alpha` and `beta` mean the same for any number of rules.
struct Rules {
    space: Space,
    count: usize,
    gain: f64,
}

/// All that the rules depend on.
#[derive(Clone, Copy, PartialEq)]
struct RuleShape {
    count: usize,
    fuzzifier: Option<f64>,
    width: f64,
    conjunction: Conjunction,
    seed: Option<u64>,
}

impl Work for RuleShape {
    type Output = Rules;
}

#[derive(PartialEq)]
struct RulePencil {
    rules: RuleShape,
    beta: f64,
    neighbors: usize,
    search: Search,
}

impl Work for RulePencil {
    type Output = Pencil;
}

fn rules(domains: &Domains, shape: RuleShape, context: &Context) -> Result<Rules> {
    let chosen = random::sample(domains.shape().rows(), CLUSTERED_ROWS, &mut context.rng(1));
    let span = shared::row_space(domains)?;
    let narrow = span.held(domains.rows());
    let [sample, clustered] = [domains.rows(), narrow].map(|all| {
        if chosen.len() < all.nrows() { rows::select(all, &chosen).into() } else { CowArray::from(all) }
    });
    let fuzzifier = shape.fuzzifier.map_or_else(|| safe_fuzzifier(clustered.view()), Ok)?;
    let partition = Partition::fit(clustered.view(), shape.count, fuzzifier, context)?;
    let antecedents = Antecedents::fit(sample.view(), &partition, shape.width, shape.conjunction);
    let gain = sample.nrows() as f64 / antecedents.firing(sample.view()).pow2().sum();
    Ok(Rules {
        count: antecedents.rules(),
        gain,
        space: Space::by_way_of(Lift::Rules(antecedents), domains.rows(), narrow)?,
    })
}
