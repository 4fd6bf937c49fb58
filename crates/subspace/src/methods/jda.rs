//! Joint distribution adaptation (Long et al. 2013), and its first round, transfer component analysis (Pan et al. 2011).
//!
//! Both keep the directions `a` of most variance for their discrepancy: `S a = w (λ I + Φᵀ M Φ) a`, where `M` is the
//! MMD matrix of the domains (TCA), plus that of each class under the current pseudo-labels (JDA).

use transom_core::{
    Algorithm, Context, Domains, Given, Method, Range, Result, Setting, Shape, Work, settings,
};
use transom_eval::{SEARCH, SearchChoice};

use crate::align::{Alignment, Mmd};
use crate::pencil::Pencil;
use crate::settings::{ACCEPTS, ACCEPTS_VALUES, DIM, GAMMA, KernelChoice, LANDMARKS, ROUNDS, UNIT};
use crate::{Projection, memory, shared};

const LAMBDA: Setting = Setting::new(
    "auto",
    Range::Real(1e-9, 1e9),
    "Regularisation; smaller adapts more strongly; auto is 0.1 on rows of unit length, and grows with longer ones",
);
const KERNEL: Setting = Setting::new("primal", KernelChoice::CHOICES, "The kernel, or primal for none");

pub static TCA: Method = Method {
    accepts: ACCEPTS_VALUES,
    ..Method::new::<Tca>(
        "tca",
        "TCA",
        "Transfer component analysis: a projection that brings the domains' means together",
    )
};

pub static JDA: Method = Method {
    accepts: ACCEPTS,
    ..Method::new::<Jda>(
        "jda",
        "JDA",
        "Joint distribution adaptation: brings the domains' means and each class's means together",
    )
};

settings! {
    struct Tca {
        dim: Given<usize> = DIM,
        lambda: Option<f64> = LAMBDA,
        kernel: KernelChoice = KERNEL,
        gamma: Option<f64> = GAMMA,
        landmarks: Option<usize> = LANDMARKS,
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

settings! {
    struct Jda {
        dim: Given<usize> = DIM,
        lambda: Option<f64> = LAMBDA,
        kernel: KernelChoice = KERNEL,
        rounds: usize = ROUNDS,
        gamma: Option<f64> = GAMMA,
        landmarks: Option<usize> = LANDMARKS,
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

/// The pencil of the features under that key, in the primal form or the kernel's.
#[derive(PartialEq)]
struct PencilOf {
    features: Option<shared::Rbf>,
    primal: bool,
}

impl Work for PencilOf {
    type Output = Pencil;
}

impl Algorithm for Tca {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::by_kernel(shape, self.dim.value, self.kernel, self.landmarks)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let Self { dim, lambda, kernel, gamma, landmarks, unit, search } = *self;
        Jda { dim, lambda, kernel, rounds: 1, gamma, landmarks, unit, search }.align(
            Mmd::Marginal,
            domains,
            context,
        )
    }
}

impl Algorithm for Jda {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::by_kernel(shape, self.dim.value, self.kernel, self.landmarks)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        self.align(Mmd::Joint, domains, context)
    }
}

impl Jda {
    fn align(&self, mmd: Mmd, domains: &Domains, context: &Context) -> Result<Projection> {
        let (space, features) = shared::space(domains, self.kernel, self.gamma, self.landmarks, context)?;
        let primal = self.kernel == KernelChoice::Primal;
        let pencil = domains.shared(PencilOf { features, primal }, || {
            let (data, count) = (domains.rows(), domains.shape().rows());
            match space.whole(data) {
                _ if primal => Pencil::primal(space.scatter(data)),
                Some(features) if 10 * features.ncols() >= 9 * count => Pencil::kernel(features),
                _ => Pencil::dual(space.scatter(data), &space.mean, count),
            }
        })?;
        let alignment = Alignment {
            space: &space,
            pencil: &pencil,
            mmd,
            weight: 1.0 / self.lambda.map_or_else(|| lambda(domains, self.kernel), Ok)?,
            center: false,
            dim: self.dim,
            rounds: self.rounds,
            unit: self.unit,
            search: self.search.on(domains, context),
        };
        alignment.fit(domains, context)
    }
}

/// What 0.1 is to rows of unit length.
fn lambda(domains: &Domains, kernel: KernelChoice) -> Result<f64> {
    Ok(0.1
        * match kernel {
            KernelChoice::Primal => shared::squared_length(domains)?,
            KernelChoice::Linear => shared::squared_length(domains)?.powi(2),
            KernelChoice::Rbf => 1.0,
        })
}
