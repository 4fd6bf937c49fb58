//! Nearest neighbours by blocked inner products, exact or among the nearest cells of a partition.

use ndarray::Axis;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, View, rows, simd};

use crate::partition::partition;
use crate::products::{GROUP, Multiplier, Pair};
use crate::rounding::Frame;
use crate::shortlist::{Neighbor, Shortlist};
use crate::tile::{PANEL, Scores, Tile};

/// [`Search::Auto`] is exact among at most this many rows.
pub const EXACT_ROWS: usize = 30_000;
/// An approximate search compares each query with about this many rows.
const PROBED_ROWS: usize = 12_000;
/// It considers at least this many cells, so that searches for a few neighbours all see the same rows.
const LEAST_PROBES: usize = 10;
/// Queries in a piece of parallel work. Routed ones spread over many cells.
const QUERY_BLOCK: usize = 384;
const ROUTED_BLOCK: usize = 8192;
/// Multiply-adds below which a second thread costs more than it saves.
const SERIAL_WORK: usize = 1 << 23;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Search {
    /// Exact up to [`EXACT_ROWS`], and approximate past that.
    Auto,
    Exact,
}

impl Search {
    pub fn is_approximate(self, rows: usize) -> bool {
        self == Self::Auto && rows > EXACT_ROWS
    }
}

/// The same number of neighbours for each query, nearest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbors {
    count: usize,
    found: Vec<Neighbor>,
}

impl Neighbors {
    pub fn of(&self, query: usize) -> &[Neighbor] {
        &self.found[query * self.count..][..self.count]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Neighbor]> {
        self.found.chunks_exact(self.count)
    }
}

/// Reference rows prepared for search. It borrows nothing: pass the same rows to each search.
#[derive(Debug)]
pub struct Index {
    frame: Frame,
    /// The largest rounding error of a row.
    error: f64,
    cells: Vec<Vec<Tile>>,
    /// With more than one cell: their centres, and an index of those.
    router: Option<(Matrix, Box<Index>)>,
}

impl Index {
    /// Prepares `reference`, which has at least one row, and contiguous rows.
    pub fn new(reference: View, search: Search) -> Self {
        let (members, router) = if search.is_approximate(reference.nrows()) {
            let nearest =
                |centers: View, data: View| Self::new(centers, Search::Exact).nearest(centers, data);
            let (centers, members) = partition(reference, nearest);
            let router = Box::new(Self::new(centers.view(), Search::Exact));
            (members, Some((centers, router)))
        } else {
            (vec![(0..reference.nrows() as u32).collect()], None)
        };
        let (frame, most) = (Frame::new(reference), Tile::capacity(reference.ncols()));
        let tiles = |ids: &Vec<u32>| {
            let size = ids.len().div_ceil(ids.len().div_ceil(most)).next_multiple_of(PANEL);
            ids.par_chunks(size).map(|ids| Tile::new(reference, ids, &frame)).collect()
        };
        let cells: Vec<Vec<Tile>> = members.par_iter().map(tiles).collect();
        let error = cells.iter().flatten().fold(0.0, |top, tile| tile.error.max(top));
        Self { frame, error, cells, router }
    }

    /// The `count` nearest reference rows to each query, or all of them if there are fewer.
    /// A query's result does not depend on the other queries.
    pub fn search(&self, reference: View, queries: View, count: usize) -> Neighbors {
        let count = count.clamp(1, reference.nrows());
        let found = self.each(
            reference,
            queries,
            count,
            #[inline(always)]
            |list, out| list.finish(out),
        );
        Neighbors { count, found }
    }

    /// The nearest reference row to each query: the first that [`Self::search`] would give, and sooner.
    pub fn nearest(&self, reference: View, queries: View) -> Vec<usize> {
        self.each(
            reference,
            queries,
            1,
            #[inline(always)]
            |list, out| out[0] = list.winner(),
        )
    }

    /// The `count` results that `finish` makes of each query's shortlist.
    fn each<T: Clone + Default + Send>(
        &self,
        reference: View,
        queries: View,
        count: usize,
        finish: impl Fn(&mut Shortlist, &mut [T]) + Sync,
    ) -> Vec<T> {
        let (queries, width) = (queries.as_standard_layout(), queries.ncols());
        let most =
            if self.router.is_some() { ROUTED_BLOCK } else { ((1 << 17) / width).clamp(48, QUERY_BLOCK) };
        let even = queries.nrows().div_ceil(queries.nrows().div_ceil(2 * most).max(1) * 2);
        let least = SERIAL_WORK / (reference.nrows() * (width + 32) + 4096 * count);
        let block = even.max(least).max(1).next_multiple_of(GROUP);
        let mut found = vec![T::default(); queries.nrows() * count];
        let blocks =
            queries.axis_chunks_iter(Axis(0), block).into_par_iter().zip(found.par_chunks_mut(block * count));
        blocks.for_each(|(queries, out)| {
            let visitors = self.route(reference.nrows(), queries, count);
            simd::dispatch(
                #[inline(always)]
                || {
                    let mut lists = self.shortlists(reference.view(), queries.view(), &visitors, count);
                    for (list, out) in lists.iter_mut().zip(out.chunks_exact_mut(count)) {
                        finish(list, out);
                    }
                },
            );
        });
        found
    }

    /// For each cell, the queries that look into it: each looks into its nearest cells until it has seen enough rows.
    fn route(&self, reference_rows: usize, queries: View, count: usize) -> Vec<Vec<usize>> {
        let Some((centers, router)) = &self.router else { return vec![(0..queries.nrows()).collect()] };
        let probes = (2 * PROBED_ROWS * self.cells.len())
            .div_ceil(reference_rows)
            .max(count)
            .max(LEAST_PROBES)
            .min(self.cells.len());
        let sizes: Vec<usize> =
            self.cells.iter().map(|cell| cell.iter().map(|tile| tile.ids.len()).sum()).collect();
        let mut visitors = vec![Vec::new(); self.cells.len()];
        let nearest = router.each(centers.view(), queries, probes, |list, out| list.roughly(out));
        for (query, cells) in nearest.chunks(probes).enumerate() {
            let mut seen = 0;
            for &cell in cells {
                visitors[cell].push(query);
                seen += sizes[cell];
                if seen >= PROBED_ROWS.max(count) {
                    break;
                }
            }
        }
        visitors
    }

    #[inline(always)]
    fn shortlists<'a>(
        &self,
        reference: View<'a>,
        queries: View<'a>,
        visitors: &[Vec<usize>],
        count: usize,
    ) -> Vec<Shortlist<'a>> {
        let (pairs, multiplier) = (self.frame.pairs(), Multiplier::new());
        let (mut wholes, mut lists) =
            (vec![Pair::default(); queries.nrows() * pairs], Vec::with_capacity(queries.nrows()));
        for (query, out) in wholes.chunks_exact_mut(pairs).enumerate() {
            let query = rows::row(queries, query);
            lists.push(Shortlist::new(reference, self.error, query, self.frame.round(query, out), count));
        }
        let mut scores = Vec::new();
        for (cell, visitors) in self.cells.iter().zip(visitors) {
            for tile in cell {
                scores.resize(scores.len().max(GROUP * tile.panels()), Scores::default());
                for group in visitors.chunks(GROUP) {
                    // A short group is filled up with its last query.
                    let members: [usize; GROUP] = std::array::from_fn(|at| group[at.min(group.len() - 1)]);
                    let rounded = members.map(|query| &wholes[query * pairs..][..pairs]);
                    let lows = tile.score(
                        multiplier,
                        rounded,
                        members.map(|query| lists[query].rounded.step),
                        &mut scores,
                    );
                    for ((&query, scores), lows) in
                        group.iter().zip(scores.chunks(tile.panels())).zip(&lows.0)
                    {
                        lists[query].scan(scores, lows, &tile.ids);
                    }
                }
            }
        }
        lists
    }
}
