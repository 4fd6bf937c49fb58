//! Nearest neighbours by blocked matrix products, exact or among the nearest cells of a partition.

use ndarray::{Array2, ArrayViewMut1, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, Vector, View, matmul_f32_into, random, rows, simd};

use crate::shortlist::Shortlist;

/// [`Search::Auto`] is exact among at most this many rows.
pub const EXACT_ROWS: usize = 30_000;
/// An approximate search compares each query with about this many rows.
const PROBED_ROWS: usize = 12_000;
/// A block of scores, `QUERY_BLOCK` by `TILE`, stays in a core's own cache.
const TILE: usize = 512;
const QUERY_BLOCK: usize = 192;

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

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Neighbor {
    pub row: usize,
    /// Squared Euclidean distance.
    pub distance: f64,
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

/// Some reference rows as columns `(−r, ‖r‖²/2)`, so that a product with `(q, 1)` orders them by distance from `q`.
#[derive(Debug)]
struct Tile {
    ids: Vec<u32>,
    packed: Array2<f32>,
}

/// Reference rows prepared for search. It borrows nothing: pass the same rows to [`Index::search`].
#[derive(Debug)]
pub struct Index {
    /// Rows are centred and scaled before they are rounded to single precision.
    center: Vector,
    scale: f64,
    /// The greatest length of a packed row.
    radius: f32,
    cells: Vec<Vec<Tile>>,
    /// With more than one cell: their centres, and an index of those.
    router: Option<(Matrix, Box<Index>)>,
}

impl Index {
    /// Prepares `reference`, which has at least one row, and contiguous rows.
    pub fn new(reference: View, search: Search) -> Self {
        let center = rows::mean(reference);
        let spread = rows::variance(reference, &center).sum().sqrt();
        let scale = if spread.is_normal() { 1.0 / spread } else { 1.0 };
        let mut index = Self { center, scale, radius: 0.0, cells: Vec::new(), router: None };
        let mut members = vec![(0..reference.nrows() as u32).collect::<Vec<_>>()];
        if search.is_approximate(reference.nrows()) {
            let centers;
            (centers, members) = partition(reference);
            let router = Box::new(Self::new(centers.view(), Search::Exact));
            index.router = Some((centers, router));
        }
        let tiles = |ids: &Vec<u32>| {
            let size = ids.len().div_ceil(ids.len().div_ceil(TILE)).next_multiple_of(32);
            ids.par_chunks(size).map(|ids| index.tile(reference, ids)).collect()
        };
        index.cells = members.par_iter().map(tiles).collect();
        let halves = index.cells.iter().flatten().flat_map(|tile| tile.packed.row(reference.ncols()));
        index.radius = (2.0 * halves.fold(0.0f32, |top, &half| top.max(half))).sqrt();
        index
    }

    /// Writes the centred, scaled `row` to the start of `out`, and returns its squared length.
    #[inline(always)]
    fn pack(&self, row: &[f64], out: &mut [f32]) -> f32 {
        let center = self.center.as_slice().expect("a vector is contiguous");
        for ((out, value), center) in out.iter_mut().zip(row).zip(center) {
            *out = ((value - center) * self.scale) as f32;
        }
        (simd::squared_distance(row, center) * self.scale * self.scale) as f32
    }

    fn tile(&self, reference: View, ids: &[u32]) -> Tile {
        let width = reference.ncols();
        let mut packed = Array2::zeros((ids.len(), width + 1));
        for (&id, out) in ids.iter().zip(packed.rows_mut()) {
            let out = out.into_slice().expect("rows are contiguous");
            let square = self.pack(rows::row(reference, id as usize), out);
            out.iter_mut().for_each(|value| *value = -*value);
            out[width] = square / 2.0;
        }
        Tile { ids: ids.to_vec(), packed: packed.reversed_axes() }
    }

    /// The `count` nearest reference rows to each query, or all of them if there are fewer.
    /// A query's result does not depend on the other queries.
    pub fn search(&self, reference: View, queries: View, count: usize) -> Neighbors {
        let count = count.clamp(1, reference.nrows());
        let queries = queries.as_standard_layout();
        let most = if self.router.is_some() { 8192 } else { QUERY_BLOCK };
        let block = queries.nrows().div_ceil(queries.nrows().div_ceil(2 * most).max(1) * 2).max(32);
        let mut found = vec![Neighbor::default(); queries.nrows() * count];
        let blocks =
            queries.axis_chunks_iter(Axis(0), block).into_par_iter().zip(found.par_chunks_mut(block * count));
        blocks.for_each(|(queries, out)| {
            let visitors = self.route(reference.nrows(), queries, count);
            simd::dispatch(
                #[inline(always)]
                || self.search_block(reference, queries, &visitors, count, out),
            );
        });
        Neighbors { count, found }
    }

    /// For each cell, the queries that look into it: each looks into its nearest cells until it has seen enough rows.
    fn route(&self, reference_rows: usize, queries: View, count: usize) -> Vec<Vec<usize>> {
        let Some((centers, router)) = &self.router else { return vec![(0..queries.nrows()).collect()] };
        let probes = (2 * PROBED_ROWS * self.cells.len()).div_ceil(reference_rows).max(count);
        let sizes: Vec<usize> =
            self.cells.iter().map(|cell| cell.iter().map(|tile| tile.ids.len()).sum()).collect();
        let mut visitors = vec![Vec::new(); self.cells.len()];
        for (query, cells) in router.search(centers.view(), queries, probes).iter().enumerate() {
            let mut seen = 0;
            for cell in cells {
                visitors[cell.row].push(query);
                seen += sizes[cell.row];
                if seen >= PROBED_ROWS.max(count) {
                    break;
                }
            }
        }
        visitors
    }

    #[inline(always)]
    fn search_block(
        &self,
        reference: View,
        queries: View,
        visitors: &[Vec<usize>],
        count: usize,
        out: &mut [Neighbor],
    ) {
        let width = queries.ncols();
        let rounding = 2.0 * f32::EPSILON * (4.0 + (width as f32).sqrt());
        let mut packed = Array2::<f32>::ones((queries.nrows(), width + 1));
        let mut lists = Vec::with_capacity(queries.nrows());
        for (query, packed) in packed.rows_mut().into_iter().enumerate() {
            let query = rows::row(queries, query);
            let length = self.pack(query, packed.into_slice().expect("rows are contiguous")).sqrt();
            lists.push(Shortlist::new(query, count, rounding * self.radius * (length + self.radius / 2.0)));
        }
        let most = queries.nrows().min(QUERY_BLOCK);
        let (mut gathered, mut scores) = (Array2::zeros((most, width + 1)), vec![0.0; most * TILE]);
        for (cell, visitors) in self.cells.iter().zip(visitors) {
            for visitors in visitors.chunks(QUERY_BLOCK) {
                for (&query, mut row) in visitors.iter().zip(gathered.rows_mut()) {
                    ArrayViewMut1::assign(&mut row, &packed.row(query));
                }
                for tile in cell {
                    let shape = (visitors.len(), tile.ids.len());
                    let block = ndarray::ArrayViewMut2::from_shape(shape, &mut scores)
                        .expect("the buffer is large enough");
                    matmul_f32_into(block, gathered.slice(s![..shape.0, ..]), tile.packed.view());
                    for (&query, scores) in visitors.iter().zip(scores.chunks_exact(shape.1)) {
                        lists[query].scan(scores, &tile.ids, reference);
                    }
                }
            }
        }
        lists.iter().zip(out.chunks_exact_mut(count)).for_each(|(list, out)| list.finish(reference, out));
    }
}

/// About √n cells by a few rounds of k-means on a sample: their centres and their rows. None is empty.
fn partition(reference: View) -> (Matrix, Vec<Vec<u32>>) {
    let group = |data: View, centers: &Matrix| {
        let nearest = Index::new(centers.view(), Search::Exact).search(centers.view(), data, 1);
        let mut members = vec![Vec::new(); centers.nrows()];
        nearest.iter().enumerate().for_each(|(row, cell)| members[cell[0].row].push(row as u32));
        members.retain(|members| !members.is_empty());
        let centers = rows::build((members.len(), data.ncols()), |cell, center| {
            let share = 1.0 / members[cell].len() as f64;
            members[cell]
                .iter()
                .for_each(|&row| simd::add_scaled(center, share, rows::row(data, row as usize)));
        });
        (centers, members)
    };
    let (cells, mut rng) = (reference.nrows().isqrt(), random::rng(0, 0));
    let sample = rows::select(reference, &random::sample(reference.nrows(), 48 * cells, &mut rng));
    let mut centers = rows::select(sample.view(), &random::sample(sample.nrows(), cells, &mut rng));
    for _ in 0..6 {
        centers = group(sample.view(), &centers).0;
    }
    group(reference, &centers)
}
