//! The 1-NN evaluator, and the method that is nothing else: no adaptation.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use transom_core::{
    Accepts, Algorithm, Context, Domain, Domains, Fitted, Method, Response, Result, Shape, preprocess,
    require, settings,
};
use transom_graph::{Index, Neighbors, Search};
use transom_linalg::{Matrix, View, rows, simd};

use crate::search::{SEARCH, SearchChoice};
use crate::variogram::Variogram;

/// Neighbours that a confidence looks at.
const RIVALS: usize = 10;
/// About this many rows, evenly spaced, are left out in turn to measure the error of values.
const PROBED_ROWS: usize = 2000;

pub static NEAREST: Method = Method {
    accepts: &[Accepts::Classes, Accepts::Values, Accepts::LabelledTarget],
    preprocess: preprocess::unadapted,
    ..Method::new::<NearestRow>(
        "1nn",
        "NearestNeighbor",
        "No adaptation: the label of the nearest source row",
    )
};

settings! {
    struct NearestRow {
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for NearestRow {
    type Model = Nearest;

    fn memory(&self, shape: Shape) -> f64 {
        12.0 * shape.labelled_rows() as f64 * shape.features as f64
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Nearest> {
        Ok(Nearest::fit(rows::copy(domains.labelled()), domains.response(), self.search.on(domains, context)))
    }
}

/// For each query, the label of the nearest reference row.
pub fn nearest_labels(reference: View, labels: &[usize], queries: View, search: Search) -> Vec<usize> {
    Index::new(reference, search).nearest(reference, queries).into_iter().map(|row| labels[row]).collect()
}

/// Labelled rows that give a new row the label of the nearest; the first of them, among equals.
#[derive(Debug, Serialize, Deserialize)]
pub struct Nearest {
    rows: Matrix,
    labels: Vec<usize>,
    classes: usize,
    search: Search,
    /// For values, in place of labels and classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    values: Option<(Vec<f64>, Variogram)>,
    #[serde(skip)]
    index: OnceLock<Index>,
}

impl Nearest {
    pub fn new(rows: Matrix, labels: Vec<usize>, classes: usize) -> Self {
        let rows = transom_linalg::rows::row_major(rows);
        Self { rows, labels, classes, search: Search::Auto, values: None, index: OnceLock::new() }
    }

    /// For `rows` with these classes or values.
    pub fn fit(rows: Matrix, response: &Response, search: Search) -> Self {
        let mut nearest = Self::new(rows, response.labels().to_vec(), response.classes()).with_search(search);
        if let Response::Values(values) = response {
            let probed = Vec::from_iter((0..values.len()).step_by(values.len().div_ceil(PROBED_ROWS).max(1)));
            let neighbors = nearest.neighbors(rows::select(nearest.rows(), &probed).view(), 2);
            let variogram =
                Variogram::measure(values, &probed, &neighbors, rows::total_variance(nearest.rows()));
            nearest.values = Some((values.clone(), variogram));
        }
        nearest
    }

    pub fn with_search(self, search: Search) -> Self {
        Self { search, index: OnceLock::new(), ..self }
    }

    pub fn rows(&self) -> View<'_> {
        self.rows.view()
    }

    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    fn index(&self) -> &Index {
        // Built outside the cell, whose lock must not be held while other threads help.
        self.index.get().unwrap_or_else(|| {
            let index = Index::new(self.rows(), self.search);
            self.index.get_or_init(|| index)
        })
    }

    /// Scores that fall with the distance to each class's nearest row, on the scale of the query's own
    /// neighbourhood. The nearest row's class always scores highest.
    pub fn probabilities(&self, queries: View) -> Matrix {
        let neighbors = self.neighbors(queries, RIVALS);
        rows::build((queries.nrows(), self.classes), |query, scores| {
            let found = neighbors.of(query);
            let (first, reach) = (found[0].distance, found[found.len() - 1].distance);
            // Classes that are not in the neighbourhood lie beyond its edge, and share one low score.
            scores.fill(-3.0 - (reach / first.max(reach / 100.0)).ln().max(0.0) - (self.classes as f64).ln());
            for neighbor in found.iter().rev() {
                let lag = ((neighbor.distance - first) / (reach - first)).max(0.0);
                scores[self.labels[neighbor.row]] = -3.0 * lag - 1e-6;
            }
            scores[self.labels[found[0].row]] = 0.0;
            simd::softmax(scores);
        })
    }

    /// The `count` nearest stored rows to each query.
    pub fn neighbors(&self, queries: View, count: usize) -> Neighbors {
        self.index().search(self.rows(), queries, count)
    }
}

impl Fitted for Nearest {
    fn transform(&self, rows: View, _: Domain) -> Matrix {
        rows.to_owned()
    }

    fn classes(&self, queries: View, _: Domain) -> Vec<usize> {
        self.index().nearest(self.rows(), queries).into_iter().map(|row| self.labels[row]).collect()
    }

    fn outputs(&self, queries: View, _: Domain) -> Matrix {
        let Some((values, variogram)) = &self.values else { return self.probabilities(queries) };
        let neighbors = self.neighbors(queries, 1);
        rows::build((queries.nrows(), 2), |query, out| {
            let nearest = neighbors.of(query)[0];
            out.copy_from_slice(&[values[nearest.row], variogram.error(nearest.distance)]);
        })
    }

    fn check(&self, width: usize, classes: usize) -> Result<()> {
        let count = match &self.values {
            None => self.labels.len(),
            Some((values, variogram)) if classes == 0 && variogram.is_sound() => values.len(),
            Some(_) => 0,
        };
        let shaped = !self.rows.is_empty() && self.rows.dim() == (count, width);
        let labelled = self.classes == classes && self.labels.iter().all(|&label| label < classes);
        require(
            shaped && labelled && self.rows.iter().all(|value| value.is_finite()),
            "the nearest-neighbour model",
        )
    }
}
