//! Correlation alignment (Sun et al. 2016): source rows are whitened by their own covariance and coloured by the
//! target's, `(x − μₛ) (Cₛ + λI)^-½ (Cₜ + λI)^½ + μₜ`. Target rows stay as they are.

use serde::{Deserialize, Serialize};
use transom_core::{
    Algorithm, Context, Domain, Domains, Fitted, Method, Principal, Range, Result, Setting, Shape, require,
    settings,
};
use transom_eval::{Head, LearnerChoice, Nearest, SEARCH, SearchChoice};
use transom_linalg::{Matrix, Vector, View, add_product, matmul, rows, symmetric_product};

use crate::ending::{self, Ending};
use crate::settings::ACCEPTS_VALUES;
use crate::{memory, shared};

pub static CORAL: Method = Method {
    accepts: ACCEPTS_VALUES,
    ..Method::new::<Coral>(
        "coral",
        "CORAL",
        "Correlation alignment: gives the source the target's mean and covariance",
    )
};

settings! {
    struct Coral {
        lambda: f64 = Setting::new(
            "1",
            Range::Real(1e-9, 1e9),
            "Added to each covariance's diagonal, in units of the mean variance",
        ),
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for Coral {
    type Model = Recoloring;

    fn memory(&self, shape: Shape) -> f64 {
        2.0 * memory::of_order(shape, shape.features, shape.features)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Recoloring> {
        let features = domains.shape().features;
        let (source, target) = shared::principals(domains, features)?;
        let variance = (source.variances.sum() + target.variances.sum()) / (2 * features) as f64;
        let ridge = self.lambda * variance;
        let (whiten, color) = (Power::new(&source, ridge, -0.5), Power::new(&target, ridge, 0.5));
        let map = |rows: View, domain| recolor(&whiten, &color, rows, domain);
        let (nearest, head) = ending::fit(
            domains,
            map,
            self.search.on(domains, context),
            (LearnerChoice::Ensemble, None),
            context,
        )?;
        Ok(Recoloring { whiten, color, nearest, head })
    }
}

/// A power of `I + C/λ` as the identity plus a low-rank part, so that wide data needs no square matrix.
#[derive(Debug, Serialize, Deserialize)]
struct Power {
    mean: Vector,
    basis: Matrix,
    gains: Vector,
}

impl Power {
    fn new(principal: &Principal, ridge: f64, power: f64) -> Self {
        let gains = principal.variances.mapv(|variance| (1.0 + variance / ridge).powf(power) - 1.0);
        Self { mean: principal.mean.clone(), basis: principal.basis.clone(), gains }
    }

    fn square(&self) -> Matrix {
        rows::plus_identity(symmetric_product((&self.basis * &self.gains).view(), self.basis.t()), 1.0)
    }

    fn apply(&self, mut centered: Matrix) -> Matrix {
        let along = matmul(centered.view(), self.basis.view()) * &self.gains;
        add_product(&mut centered, along.view(), self.basis.t());
        centered
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Recoloring {
    whiten: Power,
    color: Power,
    nearest: Option<Nearest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    head: Option<Head>,
}

fn recolor(whiten: &Power, color: &Power, rows: View, domain: Domain) -> Matrix {
    if domain == Domain::Target {
        return rows.to_owned();
    }
    let (centered, (count, features)) = (rows::centered(rows, &whiten.mean), rows.dim());
    let ranks = whiten.gains.len() + color.gains.len();
    // With rows enough, making one square matrix of the two costs less than it saves.
    let moved = if features * (ranks + 2 * features + 2 * count) < 4 * ranks * count {
        matmul(centered.view(), matmul(whiten.square().view(), color.square().view()).view())
    } else {
        color.apply(whiten.apply(centered))
    };
    moved + &color.mean
}

impl Fitted for Recoloring {
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        recolor(&self.whiten, &self.color, rows, domain)
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        Ending(&self.nearest, &self.head).outputs(rows, self.transform(rows, domain).view(), domain)
    }

    fn classes(&self, rows: View, domain: Domain) -> Vec<usize> {
        Ending(&self.nearest, &self.head).classes(rows, self.transform(rows, domain).view(), domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        let fits = |power: &Power| {
            power.mean.len() == features && power.basis.dim() == (features, power.gains.len())
        };
        require(fits(&self.whiten) && fits(&self.color), "a covariance")?;
        Ending(&self.nearest, &self.head).check(features, features, classes)
    }
}
