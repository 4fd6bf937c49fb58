//! Rows as features in the data's own units, for those who change them and ask the model again.

use ndarray::aview2;
use transom_core::table::Table;
use transom_core::{Context, Domain, Error, Result};
use transom_linalg::Numbers;

use super::parts::Model;
use super::predictions::Predictions;
use super::scoring::{Place, blocks};
use crate::gate::{Encoder, Matching, Repairs, empty};

/// Rows of a table before preprocessing.
#[derive(Debug, Clone)]
pub struct Encoded {
    /// A column for each of [`Schema::feature_names`](crate::Schema::feature_names).
    pub features: Numbers,
    /// Where the table has each of the schema's fields.
    pub columns: Vec<Option<usize>>,
}

impl Model {
    /// The listed rows of `table`, which count from 0 and rise. Those in which every feature is missing are left out.
    pub fn encode(&self, table: &Table, rows: &[usize], context: &Context) -> Result<Encoded> {
        if let Some(row) = rows.iter().find(|&&row| row >= table.numbers.nrows()) {
            return Err(Error::input(format!("there is no row at the index {row}")).at(&table.origin));
        }
        let (schema, mut notices, mut repairs) = (self.schema(), table.notices.clone(), Repairs::default());
        let matching = Matching::new(schema, table, &[], &mut notices)?;
        let filled = empty::without(rows.iter().copied(), &matching.empty_rows(schema, table));
        let features =
            Encoder::new(schema, table, &matching, &mut notices)?.encode(table, &filled, &mut repairs)?;
        for (index, row) in filled.iter().enumerate() {
            let mut largest = 0.0;
            features.for_each_nonzero(index, |_, value| largest = value.abs().max(largest));
            Place { origin: &table.origin, rows_before: table.rows_before + row }
                .refuse_overflow(aview2(&[[largest]]))?;
        }
        notices.extend(
            repairs.notices(&table.origin).chain(empty::notice(&table.origin, rows.len() - filled.len())),
        );
        notices.into_iter().for_each(|notice| context.notice(notice));
        Ok(Encoded { features, columns: matching.columns })
    }

    /// As [`Self::predict`] with probabilities, for [`Encoded::features`].
    pub fn predict_encoded(&self, features: &Numbers, context: &Context) -> Result<Predictions> {
        let (found, wanted) = (features.ncols(), self.schema().features());
        if found != wanted {
            return Err(Error::input(format!(
                "the rows have {found} features, and the model takes {wanted}"
            )));
        }
        let mut predictions = self.no_predictions(true);
        for run in blocks(features.nrows()) {
            context.progress("predicting", run.start, features.nrows())?;
            let place = Place { origin: "the encoded rows", rows_before: run.start };
            let rows = self.preprocessor().apply(features.slice(run), Domain::Target);
            self.predict_block(rows.view(), Domain::Target, place, &mut predictions)?;
        }
        Ok(predictions)
    }
}
