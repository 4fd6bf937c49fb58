//! From blocks of preprocessed rows to predictions, refusing rows that overflow.

use std::ops::Range;

use transom_core::{Domain, Error, Result, Task};
use transom_linalg::{Matrix, View, rows};

use super::decision::Rule;
use super::parts::Model;
use super::predictions::Predictions;

/// Values past this overflow when squared and summed.
const LARGEST: f64 = 1e150;
/// No model overflows on values below this, even in single precision.
const MODEST: f64 = 1e12;
/// Rows enough for fast matrix products, and few enough to be cancelled between.
pub(crate) const BLOCK: usize = 8192;

impl Model {
    fn outputs(&self, rows: View, domain: Domain, place: Place) -> Result<Matrix> {
        place.refuse_overflow(rows)?;
        let outputs = self.fitted().outputs(rows, domain);
        place.refuse_overflow(outputs.view()).map(|()| outputs)
    }

    /// Predictions of no rows yet, which will keep their `probabilities` or not. Values have none.
    pub(crate) fn no_predictions(&self, probabilities: bool) -> Predictions {
        let kept = probabilities && self.task() == Task::Classes;
        Predictions {
            probabilities: kept.then(|| Matrix::zeros((0, self.classes().len()))),
            ..Default::default()
        }
    }

    pub(crate) fn predict_block(
        &self,
        rows: View,
        domain: Domain,
        place: Place,
        out: &mut Predictions,
    ) -> Result<()> {
        self.outputs(rows, domain, place)
            .map(|outputs| out.extend(outputs.view(), self.task(), &self.record.rule))
    }

    /// Only scores can show an overflow, so large values take the long way.
    pub(crate) fn classify(&self, rows: View, domain: Domain, place: Place) -> Result<Vec<usize>> {
        self.require_task(Task::Classes)?;
        if self.record.rule == Rule::Likeliest && rows::largest(rows) < MODEST {
            return Ok(self.fitted().classes(rows, domain));
        }
        let mut predictions = Predictions::default();
        self.predict_block(rows, domain, place, &mut predictions).map(|()| predictions.classes)
    }

    /// Refuses to take the model for one of the other task.
    pub fn require_task(&self, task: Task) -> Result<()> {
        match self.task() {
            own if own == task => Ok(()),
            own => Err(Error::input(format!("the model predicts {own}, not {task}"))),
        }
    }
}

pub(crate) fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK).map(move |start| start..rows.min(start + BLOCK))
}

/// Where a block of rows comes from.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) origin: &'a str,
    pub(crate) rows_before: usize,
}

impl Place<'_> {
    pub(crate) fn refuse_overflow(self, block: View) -> Result<()> {
        if rows::largest(block) < LARGEST {
            return Ok(());
        }
        let sound = block.rows().into_iter().take_while(|row| row.iter().all(|value| value.abs() < LARGEST));
        let row = self.rows_before + sound.count() + 1;
        Err(Error::input(format!("row {row} holds values too large to compute with")).at(self.origin))
    }
}
