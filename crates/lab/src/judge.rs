//! What becomes of any method's predictions: scores, an assessment and a listing. Only here are the target's labels read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use transom::{Assessor, Coverage, Errors, Model, Predictions, Prepared, Problem, Scores, Truth};
use transom_core::{Context, Error, Result, Task};

use crate::inputs::Admitted;
use crate::stored::{Assessed, Figures, Measures};
use crate::{Experiment, checksum, to_csv};

pub(crate) struct Judge {
    pub problem: Problem,
    truth: Option<Truth>,
    /// The place of each of the target's rows in its file, from 0.
    places: Vec<usize>,
    assess: bool,
    pub list: bool,
    /// The last seed's, which serves every method.
    assessor: Mutex<Option<(u64, Result<Arc<Assessor>>)>>,
}

/// What a fit came to.
pub(crate) struct Found {
    pub measures: Measures,
    pub notices: Vec<String>,
    /// The predictions as CSV, if they were asked for.
    pub listing: Option<String>,
}

impl Judge {
    pub fn new(Admitted { problem, truth, places }: Admitted, experiment: &Experiment) -> Self {
        let (assess, list) = (experiment.assess || truth.is_none(), experiment.save_predictions);
        Self { problem, truth, places, assess, list, assessor: Mutex::default() }
    }

    /// `fit` is the model that made the predictions and the rows that it saw, unless they come from outside.
    pub fn judge(
        &self,
        predictions: &Predictions,
        fit_seconds: Option<f64>,
        fit: Option<(&Prepared, &Model)>,
        context: &Context,
    ) -> Result<Found> {
        let mut notices = fit.map_or(self.problem.notices(), |(_, model)| model.notices()).to_vec();
        let assessment = match self.assess.then(|| self.assessor(fit, context)) {
            None => None,
            Some(Ok(assessor)) => Some(Assessed::from(assessor.assess(predictions, context))),
            Some(Err(Error::Cancelled)) => return Err(Error::Cancelled),
            Some(Err(error)) => {
                notices.push(format!("not assessed: {error}"));
                None
            }
        };
        notices.extend(context.take_notices());
        let spelled = match self.problem.schema().task() {
            Task::Classes => format!("{:?}", predictions.classes),
            Task::Values => format!("{:?}", predictions.values),
        };
        let measures = Measures {
            figures: self.truth.as_ref().map(|truth| figures(truth, predictions)),
            fit_seconds,
            predictions: checksum::of_text(&spelled)[..16].to_owned(),
            validations: BTreeMap::new(),
            assessment,
            file: None,
        };
        Ok(Found { measures, notices, listing: self.list.then(|| self.listing(predictions)) })
    }

    fn assessor(&self, fit: Option<(&Prepared, &Model)>, context: &Context) -> Result<Arc<Assessor>> {
        if let Some((prepared, model)) = fit.filter(|_| self.problem.has_photos()) {
            return prepared.assessor(model, context).map(Arc::new);
        }
        let mut last = self.assessor.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(seed, _)| *seed != context.seed());
        last.get_or_insert_with(|| (context.seed(), self.problem.assessor(context).map(Arc::new))).1.clone()
    }

    /// A line for each of the target's rows. One that has nothing in it has only its number.
    fn listing(&self, predictions: &Predictions) -> String {
        let numbers = |values: &[f64]| Vec::from_iter(values.iter().map(f64::to_string));
        let intervals: Vec<[f64; 2]> = predictions.intervals(Coverage::default()).collect();
        let end = |side: usize| Vec::from_iter(intervals.iter().map(|ends| ends[side].to_string()));
        let classes = predictions.classes.iter().map(|&class| self.problem.schema().classes()[class].clone());
        let actual = self.truth.iter().flat_map(|truth| {
            let classes = truth.codes().iter().map(|code| code.map(|code| truth.names()[code].clone()));
            classes.chain(truth.values().iter().map(|value| value.map(|value| value.to_string())))
        });
        let mut columns = vec![
            ("prediction", classes.chain(numbers(&predictions.values)).collect()),
            ("confidence", predictions.confidence.iter().map(|own| format!("{own:.4}")).collect()),
            ("lower", end(0)),
            ("upper", end(1)),
            ("actual", actual.map(Option::unwrap_or_default).collect()),
        ];
        columns.retain(|(_, cells)| !cells.is_empty());
        let header = Vec::from_iter(["row"].into_iter().chain(columns.iter().map(|(name, _)| *name)));
        let line = |(row, place): (usize, &usize)| {
            let seen = self.problem.empty_rows().binary_search(&row).err().map(|before| row - before);
            let cells =
                columns.iter().map(move |(_, cells)| seen.map_or(String::new(), |row| cells[row].clone()));
            [(place + 1).to_string()].into_iter().chain(cells)
        };
        to_csv(&header, self.places.iter().enumerate().map(line))
    }
}

fn figures(truth: &Truth, predictions: &Predictions) -> Figures {
    match truth.errors(&predictions.values) {
        Some(Errors { rmse, mae, r2, .. }) => Figures::Values { rmse, mae, r2 },
        None => {
            let Scores { accuracy, macro_f1, .. } = truth.score(&predictions.classes);
            Figures::Classes { accuracy, macro_f1 }
        }
    }
}
