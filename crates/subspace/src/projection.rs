//! The fitted form of every projection method: lift, project, scale, and predict from the result.

use serde::{Deserialize, Serialize};
use transom_core::{Context, Domain, Domains, Fitted, Result, require};
use transom_eval::{Head, LearnerChoice, Nearest};
use transom_fuzzy::Coverage;
use transom_graph::Search;
use transom_linalg::{Matrix, Vector, View, rows};

use crate::ending::{self, Ending};
use crate::lift::Lift;
use crate::settings::unit_length;

/// The ridge penalty on rules' outputs, for each labelled row. Held-out rows would choose a far weaker one, since they
/// cannot show the wild weights that it leaves to a rule that covers only the target.
const RULE_PENALTY: f64 = 0.01;

/// `features · weights − offset`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Affine {
    pub weights: Matrix,
    pub offset: Vector,
}

impl Affine {
    pub fn linear(weights: Matrix) -> Self {
        Self { offset: Vector::zeros(weights.ncols()), weights }
    }

    /// Projects features after subtracting `mean` from them.
    pub(crate) fn centered(weights: Matrix, mean: &Vector) -> Self {
        Self { offset: rows::combination(mean.view(), weights.view()), weights }
    }

    /// Lifts and projects `data`, and scales the rows to `unit` length if asked.
    pub fn apply(&self, lift: &Lift, data: View, unit: bool) -> Matrix {
        finish(lift.times(data, self.weights.view()), &self.offset, unit)
    }

    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        self.weights.dim() == (inputs, outputs) && self.offset.len() == outputs && outputs > 0
    }
}

/// Subtracts `offset` from projected rows, and scales them to `unit` length if asked.
pub(crate) fn finish(mut projected: Matrix, offset: &Vector, unit: bool) -> Matrix {
    let offset = offset.to_vec();
    rows::for_each(
        &mut projected,
        #[inline(always)]
        |_, row| {
            transom_linalg::simd::add_scaled(row, -1.0, &offset);
            if unit {
                rows::unit(row);
            }
        },
    );
    projected
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Projection {
    pub lift: Lift,
    /// With [`Lift::Rules`], the weights are the rules' consequents: a bias row and a row per feature, rule after rule.
    pub map: Affine,
    /// The source's own map, where it has one.
    pub source_map: Option<Affine>,
    /// Whether projected rows are scaled to unit length.
    pub unit: bool,
    /// For classes: the labelled rows, projected.
    pub nearest: Option<Nearest>,
    /// For values: a learner of projected rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Head>,
    /// With [`Lift::Rules`], what they cover.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
}

impl Projection {
    /// For a linear `map` of the rows themselves, and perhaps another for the source.
    pub(crate) fn linear(
        domains: &Domains,
        map: Affine,
        source_map: Option<Affine>,
        unit: Option<bool>,
        search: Search,
        context: &Context,
    ) -> Result<Self> {
        let unit = unit_length(unit, domains, map.offset.len());
        Self::new(domains, Lift::Identity, map, source_map, unit, search, context)
    }

    pub(crate) fn new(
        domains: &Domains,
        lift: Lift,
        map: Affine,
        source_map: Option<Affine>,
        unit: bool,
        search: Search,
        context: &Context,
    ) -> Result<Self> {
        let project = |rows: View, domain| map_of(domain, &map, &source_map).apply(&lift, rows, unit);
        let learner = match lift {
            // A linear function of rules' outputs is again a set of rules.
            Lift::Rules(_) => (LearnerChoice::Linear, Some(RULE_PENALTY * domains.labelled().nrows() as f64)),
            _ => (LearnerChoice::Ensemble, None),
        };
        let (nearest, head) = ending::fit(domains, project, search, learner, context)?;
        Ok(Self { lift, map, source_map, unit, nearest, head, coverage: None })
    }

    /// For linear maps of the rows themselves, and a `head` that is fitted already.
    pub(crate) fn with_head(map: Affine, source_map: Affine, head: Head) -> Self {
        let (source_map, head) = (Some(source_map), Some(head));
        Self { lift: Lift::Identity, map, source_map, unit: false, nearest: None, head, coverage: None }
    }

    /// The map from a lifted target row straight to its value, if the model predicts values and is linear.
    pub fn to_value(&self) -> Option<Affine> {
        let linear = self.head.as_ref().filter(|_| !self.unit)?.linear()?;
        let offset = self.map.offset.dot(&linear.weights) - linear.intercepts;
        Some(Affine { weights: self.map.weights.dot(&linear.weights), offset })
    }

    fn ending(&self) -> Ending<'_> {
        Ending(&self.nearest, &self.head)
    }
}

fn map_of<'a>(domain: Domain, map: &'a Affine, source_map: &'a Option<Affine>) -> &'a Affine {
    source_map.as_ref().filter(|_| domain == Domain::Source).unwrap_or(map)
}

impl Fitted for Projection {
    fn transform(&self, rows: View, domain: Domain) -> Matrix {
        map_of(domain, &self.map, &self.source_map).apply(&self.lift, rows, self.unit)
    }

    fn outputs(&self, rows: View, domain: Domain) -> Matrix {
        self.ending().outputs(rows, self.transform(rows, domain).view(), domain)
    }

    fn classes(&self, rows: View, domain: Domain) -> Vec<usize> {
        self.ending().classes(rows, self.transform(rows, domain).view(), domain)
    }

    fn check(&self, features: usize, classes: usize) -> Result<()> {
        require(self.lift.fits(features), "the feature map")?;
        let (inputs, outputs) = (self.lift.width(features), self.map.offset.len());
        require(
            self.source_map.iter().chain([&self.map]).all(|map| map.fits(inputs, outputs)),
            "the projection",
        )?;
        if let (Lift::Rules(rules), Some(coverage)) = (&self.lift, &self.coverage) {
            require(coverage.fits(rules, classes), "the rules' coverage")?;
        }
        self.ending().check(features, outputs, classes)
    }
}
