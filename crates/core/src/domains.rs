//! The data that a method is fitted to.

use std::sync::Arc;

use ndarray::{Axis, s};
use transom_linalg::{Matrix, View, rows};

use crate::error::{Error, Result};
use crate::response::{Response, Supervision, Task};
use crate::shared::{Cache, Work};
use crate::table::Samples;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Source,
    Target,
}

/// The size of a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// The rows of all sources.
    pub source_rows: usize,
    pub labelled_target_rows: usize,
    /// The target's rows that have no label.
    pub target_rows: usize,
    pub features: usize,
    /// 0 for values.
    pub classes: usize,
    pub samples: Samples,
}

impl Shape {
    /// For a matrix of this size, whose first rows `supervision` describes.
    pub fn of((rows, features): (usize, usize), supervision: &Supervision, samples: Samples) -> Self {
        Self {
            source_rows: supervision.source_rows(),
            labelled_target_rows: supervision.labelled_target_rows(),
            target_rows: rows - supervision.response.rows(),
            features,
            classes: supervision.response.classes(),
            samples,
        }
    }

    pub fn labelled_rows(&self) -> usize {
        self.source_rows + self.labelled_target_rows
    }

    pub fn rows(&self) -> usize {
        self.labelled_rows() + self.target_rows
    }
}

/// What a column of [`Domains::rows`] stands for.
#[derive(Debug, Clone, PartialEq)]
pub struct Feature {
    /// The name of a number's column, or `column=level` for an indicator.
    pub name: String,
    /// `None` for a number. The indicators of one category are adjacent, and share its column's index here.
    pub category: Option<usize>,
    /// For a number that some source rows lack: the value that stands in for it, before any preprocessing.
    pub filled: Option<f64>,
}

/// The source's rows, the target rows that were given to learn from, and the unlabelled target, in that order.
/// There is no place for the labels of the last part.
///
/// It also keeps [`Work`] such as graphs and factorisations, so that fits to the same `Domains` share it.
#[derive(Debug)]
pub struct Domains {
    rows: Matrix,
    supervision: Supervision,
    features: Option<Arc<[Feature]>>,
    samples: Samples,
    cache: Cache,
}

impl Domains {
    /// `rows` holds a row for each label, and then the unlabelled target. A `Vec<usize>` of classes or a
    /// [`Response`] stands for one source.
    pub fn new(rows: Matrix, supervision: impl Into<Supervision>) -> Result<Self> {
        let supervision = supervision.into();
        supervision.check()?;
        if rows.nrows() <= supervision.response.rows() {
            return Err(Error::input("the target has no rows"));
        }
        if rows.ncols() == 0 {
            return Err(Error::input("the data has no features"));
        }
        if !rows::all_finite(rows.view()) {
            return Err(Error::input("the data holds NaN or infinity, or values too large to compute with"));
        }
        let rows = rows::row_major(rows);
        Ok(Self { rows, supervision, features: None, samples: Samples::Table, cache: Cache::default() })
    }

    /// Stacks the labelled rows and the target.
    pub fn from_parts(labelled: View, supervision: impl Into<Supervision>, target: View) -> Result<Self> {
        let supervision = supervision.into();
        let (count, labels) = (labelled.nrows(), supervision.response.rows());
        if count != labels {
            return Err(Error::input(format!("the source has {count} rows but {labels} labels")));
        }
        if labelled.ncols() != target.ncols() {
            let (own, other) = (labelled.ncols(), target.ncols());
            return Err(Error::input(format!("the source has {own} features but the target has {other}")));
        }
        Self::new(rows::stack(labelled, target), supervision)
    }

    /// With an account of each column, if there is one for each.
    pub fn with_features(self, features: Option<Arc<[Feature]>>) -> Self {
        Self { features: features.filter(|features| features.len() == self.rows.ncols()), ..self }
    }

    pub fn with_samples(self, samples: Samples) -> Self {
        Self { samples, ..self }
    }

    /// Other rows with the same columns.
    pub fn with_rows(&self, rows: Matrix, supervision: impl Into<Supervision>) -> Result<Self> {
        Ok(Self::new(rows, supervision)?.with_features(self.features.clone()).with_samples(self.samples))
    }

    /// The `labelled` rows, the source's first, and any rows as the unlabelled `target`. Both lists index
    /// [`Self::rows`], so labelled rows can stand in for a target, without their labels.
    pub fn select(&self, labelled: &[usize], target: &[usize]) -> Result<Self> {
        let rows = rows::select(self.rows(), &[labelled, target].concat());
        self.with_rows(rows, self.supervision.select(labelled))
    }

    /// The labelled rows and then the unlabelled target's.
    pub fn rows(&self) -> View<'_> {
        self.rows.view()
    }

    /// The source's rows and then the labelled target rows: one for each label.
    pub fn labelled(&self) -> View<'_> {
        self.split(self.rows()).0
    }

    /// The rows of all sources.
    pub fn source(&self) -> View<'_> {
        self.rows.slice(s![..self.supervision.source_rows(), ..])
    }

    /// The target rows that were given to learn from. They are preprocessed as target rows.
    pub fn labelled_target(&self) -> View<'_> {
        self.labelled().slice_move(s![self.supervision.source_rows().., ..])
    }

    /// The target's rows that have no label.
    pub fn target(&self) -> View<'_> {
        self.split(self.rows()).1
    }

    /// The labelled part and the unlabelled part of a matrix with a row for each of [`Self::rows`].
    pub fn split<'a>(&self, stacked: View<'a>) -> (View<'a>, View<'a>) {
        stacked.split_at(Axis(0), self.response().rows())
    }

    /// The labelled rows after a `map` that treats each domain in its own way.
    pub fn map_labelled(&self, map: impl Fn(View, Domain) -> Matrix) -> Matrix {
        let (source, target) = (map(self.source(), Domain::Source), self.labelled_target());
        if target.nrows() == 0 {
            source
        } else {
            rows::stack(source.view(), map(target, Domain::Target).view())
        }
    }

    pub fn supervision(&self) -> &Supervision {
        &self.supervision
    }

    pub fn response(&self) -> &Response {
        &self.supervision.response
    }

    pub fn task(&self) -> Task {
        self.response().task()
    }

    /// The class of each labelled row. Empty for values.
    pub fn labels(&self) -> &[usize] {
        self.response().labels()
    }

    /// The number of classes, which is 0 for values.
    pub fn classes(&self) -> usize {
        self.response().classes()
    }

    /// The value of each labelled row. Empty for classes.
    pub fn values(&self) -> &[f64] {
        self.response().values()
    }

    /// The weight of each labelled row, unless all weigh the same.
    pub fn weights(&self) -> Option<&[f64]> {
        self.supervision.weights.as_deref()
    }

    /// For each source row, the index of its source domain.
    pub fn source_domains(&self) -> &[usize] {
        &self.supervision.source_domains
    }

    /// What each column stands for, unless a projection has mixed them.
    pub fn features(&self) -> Option<&[Feature]> {
        self.features.as_deref()
    }

    pub fn shape(&self) -> Shape {
        Shape::of(self.rows.dim(), &self.supervision, self.samples)
    }

    /// The work kept under `key`, made by `make` on first use. Give notices outside `make`, which later fits skip.
    pub fn shared<W: Work>(
        &self,
        key: W,
        make: impl FnOnce() -> Result<W::Output>,
    ) -> Result<Arc<W::Output>> {
        self.cache.get(key, make)
    }

    /// The same rows under other labels, with the shared work that depends on the rows alone.
    pub fn relabel(self, response: Response) -> Result<Self> {
        if response.rows() != self.response().rows() {
            return Err(Error::input("each labelled row needs one new label"));
        }
        let supervision = Supervision { response, ..self.supervision };
        supervision.check()?;
        self.cache.forget_labels();
        Ok(Self { supervision, ..self })
    }

    /// How many pieces of shared work have been made so far, as opposed to reused.
    pub fn pieces_made(&self) -> usize {
        self.cache.made()
    }

    /// Frees all but the `count` pieces of shared work that were used last.
    pub fn keep_recent(&self, count: usize) {
        self.cache.keep_recent(count);
    }

    /// Frees all shared work.
    pub fn forget(&self) {
        self.keep_recent(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(PartialEq)]
    struct Key<const LABELS: bool>(char);

    impl<const LABELS: bool> Work for Key<LABELS> {
        type Output = u8;
        const USES_LABELS: bool = LABELS;
    }

    #[test]
    fn shared_work_goes_when_it_is_old_or_its_labels_change() {
        let domains = Domains::new(Matrix::zeros((3, 1)), vec![0, 1]).unwrap();
        let by_rows =
            |domains: &Domains, key, fresh| *domains.shared(Key::<false>(key), || Ok(fresh)).unwrap();
        let by_labels = |domains: &Domains, fresh| *domains.shared(Key::<true>('a'), || Ok(fresh)).unwrap();
        assert_eq!(
            [by_rows(&domains, 'a', 1), by_rows(&domains, 'b', 2), by_rows(&domains, 'a', 3)],
            [1, 2, 1]
        );
        assert_eq!(domains.pieces_made(), 2);
        domains.keep_recent(1);
        assert_eq!([by_rows(&domains, 'a', 4), by_rows(&domains, 'b', 5), by_labels(&domains, 6)], [1, 5, 6]);

        let domains = domains.relabel(Response::of_classes(vec![1, 0])).unwrap();
        assert_eq!((by_rows(&domains, 'a', 7), by_labels(&domains, 8)), (1, 8));
    }

    #[test]
    fn a_selection_keeps_each_row_with_its_label_weight_and_domain() {
        let supervision = Supervision {
            response: Response::Values(vec![10.0, 11.0, 12.0, 13.0]),
            weights: Some(vec![1.0, 2.0, 3.0, 4.0]),
            source_domains: vec![0, 0, 1],
        };
        let all = Domains::new(Matrix::from_shape_fn((5, 1), |(row, _)| row as f64), supervision).unwrap();
        let some = all.select(&[2, 3], &[0, 4]).unwrap();
        let parts =
            [some.source(), some.labelled_target(), some.target()].map(|part| part.column(0).to_vec());
        assert_eq!(parts, [vec![2.0], vec![3.0], vec![0.0, 4.0]]);
        assert_eq!((some.values(), some.weights()), (&[12.0, 13.0][..], Some(&[3.0, 4.0][..])));
        assert_eq!(some.source_domains(), [1]);
    }
}
