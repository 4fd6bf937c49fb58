//! Assessing any method's predictions, by a fit of `auto` to the same problem.

use transom_auto::{AUTO, Auto, Predicted};
use transom_core::assessment::{Assessment, Move};
use transom_core::{Context, Domain, Result, Task};
use transom_linalg::{random, rows};

use crate::methods::baseline;
use crate::model::{Model, Predictions};
use crate::pipeline::{Prepared, Problem};

/// Rows of each domain that an assessment learns from.
const ROWS: usize = 10_000;
/// The same for photos, each of which must pass through the network once more.
const PHOTOS: usize = 500;
/// The most cells on which the features' moves are measured.
const MOVE_CELLS: usize = 1 << 24;
/// The most moves that are listed, and the least move in standard deviations.
const MOVES: (usize, f64) = (5, 0.2);

/// What `auto` has learned of one problem. It can assess the predictions of any number of methods.
#[derive(Debug)]
pub struct Assessor {
    prepared: Prepared,
    model: Model,
    /// The places in the target of the rows that it has seen.
    places: Vec<usize>,
    whole: bool,
    moved: Vec<Move>,
}

/// At most about `most` of the source's rows with every labelled target row, and the places of as many in the target.
fn sample(
    source: usize,
    labelled: usize,
    target: usize,
    most: usize,
    context: &Context,
) -> (Vec<usize>, Vec<usize>) {
    let mut rng = context.rng(17);
    let own = random::sample(source, most, &mut rng).into_iter().chain(source..labelled).collect();
    (own, random::sample(target, most, &mut rng))
}

impl Problem {
    /// Fits `auto` to this problem, or to a sample of a large one. For photos, see [`Prepared::assessor`].
    pub fn assessor(&self, context: &Context) -> Result<Assessor> {
        let shape = self.shape();
        let (labelled, places) =
            sample(shape.source_rows, shape.labelled_rows(), shape.target_rows, ROWS, context);
        let some = self.select(&labelled, &places);
        let (steps, whole) = (some.steps(&AUTO, None), some.shape() == shape);
        let context = &context.inner(context.seed());
        Assessor::fit(some.prepare(&steps, context)?, places, whole, self.moves(), context)
    }

    /// The features whose means differ most between the domains, in their own units.
    pub(crate) fn moves(&self) -> Vec<Move> {
        let (shape, features) = (self.shape(), self.schema().feature_list());
        if self.has_photos() || self.signal_step().is_some() {
            return Vec::new();
        }
        let step = |count: usize| count.div_ceil((MOVE_CELLS / shape.features).max(1)).max(1);
        let [(source, source_variance), (target, target_variance)] =
            [0..shape.source_rows, shape.source_rows..shape.rows()].map(|part| {
                rows::moments(
                    self.rows()
                        .select(&Vec::from_iter(part.clone().step_by(step(part.len()))))
                        .into_dense()
                        .view(),
                )
            });
        // A move that chance could give in one of so many features is none.
        let by_chance = (2.0 * (1.0 + shape.features as f64).ln() + 2.0).sqrt()
            / (shape.source_rows.min(shape.target_rows) as f64).sqrt();
        let moves = features.into_iter().enumerate().map(|(column, feature)| {
            let (source, target) = (source[column], target[column]);
            let deviation = source_variance[column]
                .midpoint(target_variance[column])
                .sqrt()
                .max(0.01 * (target - source).abs());
            let (indicator, deviations) = (feature.category.is_some(), (target - source) / deviation);
            Move { feature: feature.name, indicator, source, target, deviations }
        });
        let mut moves: Vec<Move> =
            moves.filter(|own| own.deviations.abs() >= MOVES.1.max(by_chance)).collect();
        moves.sort_by(|a, b| b.deviations.abs().total_cmp(&a.deviations.abs()));
        moves.truncate(MOVES.0);
        moves
    }
}

impl Prepared {
    /// Fits `auto` to a sample of the rows as a `model` that was fitted here sees them. Only a network can read photos.
    pub fn assessor(&self, model: &Model, context: &Context) -> Result<Assessor> {
        let (domains, shape) = (self.domains(), self.domains().shape());
        let (labelled, places) =
            sample(shape.source_rows, shape.labelled_rows(), shape.target_rows, PHOTOS, context);
        let some = domains
            .select(&labelled, &Vec::from_iter(places.iter().map(|place| place + shape.labelled_rows())))?;
        let seen = |rows: transom_linalg::View, domain| model.fitted().transform(rows, domain);
        let features =
            rows::stack(some.map_labelled(seen).view(), seen(some.target(), Domain::Target).view());
        let prepared = self.with_domains(transom_core::Domains::new(features, some.supervision().clone())?);
        Assessor::fit(prepared, places, false, Vec::new(), &context.inner(context.seed()))
    }

    /// For a `model` of `auto` that has just been fitted here, the model of `unadapted` that it started from.
    pub(crate) fn unadapted(&self, model: &Model) -> Option<Model> {
        let fitted = Box::new(model.fitted().downcast::<Auto>()?.unadapted()?);
        Some(self.model(baseline(), &baseline().configure(&[]).ok()?, fitted, &Context::new(model.seed())))
    }

    /// For such a model, the assessment of its own `predictions`.
    pub(crate) fn own_assessment(
        &self,
        model: &Model,
        predictions: &Predictions,
        moved: Vec<Move>,
    ) -> Option<Assessment> {
        let places = Vec::from_iter(0..self.domains().shape().target_rows);
        model.fitted().downcast::<Auto>()?.recipe()?;
        judge(self, model, &places, moved, predictions, &self.likeliest(model), &Context::default())
    }

    /// The target's classes with no regard to costs or thresholds, if the model has any.
    pub(crate) fn likeliest(&self, model: &Model) -> Option<Vec<usize>> {
        let decided = model.decision() != crate::model::Decision::Likeliest;
        decided.then(|| model.fitted().classes(self.domains().target(), Domain::Target))
    }
}

impl Assessor {
    fn fit(
        prepared: Prepared,
        places: Vec<usize>,
        whole: bool,
        moved: Vec<Move>,
        context: &Context,
    ) -> Result<Self> {
        let prepared = prepared.without_notices();
        let model = prepared.fit(&AUTO, &AUTO.configure(&[])?, context)?;
        Ok(Self { prepared, model, places, whole, moved })
    }

    /// Assesses a prediction for each of the problem's target rows. The context is told what the user must not miss:
    /// that they are far from those of no adaptation or lose whole classes, or that the two files share rows.
    pub fn assess(&self, predictions: &Predictions, context: &Context) -> Assessment {
        self.assess_decided(predictions, &None, context)
    }

    /// As [`Self::assess`], where costs or a threshold have moved the predictions away from the `likeliest` classes.
    pub(crate) fn assess_decided(
        &self,
        predictions: &Predictions,
        likeliest: &Option<Vec<usize>>,
        context: &Context,
    ) -> Assessment {
        self.model.notices().iter().for_each(|notice| context.notice(notice));
        judge(&self.prepared, &self.model, &self.places, self.moved.clone(), predictions, likeliest, context)
            .expect("auto has just been fitted")
    }

    /// The model of `unadapted` and the rows as it takes them, unless the problem had to be sampled.
    pub(crate) fn unadapted(&self) -> Option<(&Prepared, Model)> {
        Some((&self.prepared, self.prepared.unadapted(&self.model).filter(|_| self.whole)?))
    }
}

/// `auto` was fitted to `prepared`, whose target is the rows at these `places` among those that were predicted.
fn judge(
    prepared: &Prepared,
    auto: &Model,
    places: &[usize],
    moved: Vec<Move>,
    predictions: &Predictions,
    likeliest: &Option<Vec<usize>>,
    context: &Context,
) -> Option<Assessment> {
    fn pick<T: Copy>(all: &[T], places: &[usize]) -> Vec<T> {
        places.iter().filter_map(|&place| all.get(place).copied()).collect()
    }
    let (given, values) = (pick(&predictions.classes, places), pick(&predictions.values, places));
    let likeliest = pick(likeliest.as_ref().unwrap_or(&predictions.classes), places);
    let predicted = match auto.task() {
        Task::Classes => Predicted::Classes { given: &given, likeliest: &likeliest },
        Task::Values => Predicted::Values(&values),
    };
    let assessment =
        auto.fitted().downcast::<Auto>()?.assess(prepared.domains(), predicted, auto.classes(), context)?;
    Some(Assessment { moved, ..assessment })
}
