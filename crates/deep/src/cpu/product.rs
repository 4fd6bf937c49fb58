//! A matrix product whose factors are read through tables of offsets.
//!
//! The tables let one kernel serve dense layers, convolutions and both of their gradients, with no matrix of
//! patches ever written out. Each cell is summed in the order of depth, so its value does not depend on how
//! the work is cut up, or on which other rows are in the batch.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// Rows of the tile that is kept in registers.
const TILE_ROWS: usize = 6;
/// The most columns that a tile has on any processor.
const TILE_COLUMNS: usize = 64;
/// Depth and width of the block of the right factor that is kept in the second-level cache.
const BLOCK_DEPTH: usize = 384;
const BLOCK_WIDTH: usize = 256;
/// Multiply-adds below which a second thread costs more than it saves.
const SERIAL_WORK: usize = 1 << 23;

/// The matrix whose cell `(i, j)` is `values[rows[i] + columns[j]]`.
#[derive(Clone, Copy)]
pub struct Gathered<'a> {
    values: &'a [f32],
    rows: &'a [usize],
    columns: &'a [usize],
}

impl<'a> Gathered<'a> {
    pub fn new(values: &'a [f32], rows: &'a [usize], columns: &'a [usize]) -> Self {
        let last = |offsets: &[usize]| *offsets.iter().max().expect("the matrix is not empty");
        assert!(last(rows) + last(columns) < values.len(), "every cell lies within the values");
        Self { values, rows, columns }
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }
}

/// The offsets `0, stride, 2 · stride, …`.
pub fn strided(count: usize, stride: usize) -> Vec<usize> {
    (0..count).map(|index| index * stride).collect()
}

/// What is done to the product while it is still in registers.
#[derive(Clone, Copy, Default)]
pub struct Finish<'a> {
    /// Added to each row.
    pub bias: Option<&'a [f32]>,
    /// Added cell by cell.
    pub shortcut: Option<&'a [f32]>,
    pub relu: bool,
}

/// Writes `finish(left · right)` to the row-major `out`.
pub fn product(out: &mut [f32], left: Gathered, right: Gathered, finish: Finish) {
    let (height, depth, width) = (left.rows.len(), left.columns.len(), right.columns.len());
    assert!(depth == right.rows.len() && out.len() == height * width, "the shapes agree");
    let threads = if height * depth * width < SERIAL_WORK { 1 } else { rayon::current_num_threads() };
    // Every piece packs its own columns of the right factor, so a wide product is cut by columns.
    let (piece_height, piece_width) = if width > height {
        (height, width.div_ceil(threads).next_multiple_of(TILE_COLUMNS))
    } else {
        (height.div_ceil(threads).next_multiple_of(TILE_ROWS), width)
    };
    let (across, out) = (width.div_ceil(piece_width), Shared(out.as_mut_ptr()));
    (0..across * height.div_ceil(piece_height)).into_par_iter().for_each(|index| {
        let (top, start) = (index / across * piece_height, index % across * piece_width);
        let (rows, columns) = (top..height.min(top + piece_height), start..width.min(start + piece_width));
        Arch::new().dispatch(Piece { out: &out, left, right, finish, rows, columns });
    });
}

struct Shared(*mut f32);

// SAFETY: the pieces of one product touch disjoint cells.
unsafe impl Sync for Shared {}

/// A rectangle of the product, computed by one thread.
struct Piece<'a> {
    out: &'a Shared,
    left: Gathered<'a>,
    right: Gathered<'a>,
    finish: Finish<'a>,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl WithSimd for Piece<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.columns.len().div_ceil(S::F32_LANES) {
            1 => self.compute::<S, 1>(simd),
            3.. if S::REGISTER_COUNT >= 32 => self.compute::<S, 4>(simd),
            _ => self.compute::<S, 2>(simd),
        }
    }
}

#[inline(always)]
fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Up to a tile's width of `values` as vectors, padded with zeros.
#[inline(always)]
fn load<S: Simd, const VECTORS: usize>(simd: S, values: &[f32]) -> [S::f32s; VECTORS] {
    let (mut vectors, (whole, rest)) = ([simd.splat_f32s(0.0); VECTORS], S::as_simd_f32s(values));
    if let Some(full) = whole.first_chunk() {
        return *full;
    }
    for (j, vector) in vectors.iter_mut().enumerate() {
        if j <= whole.len() {
            *vector = if j < whole.len() { whole[j] } else { simd.partial_load_f32s(rest) };
        }
    }
    vectors
}

/// Writes as much of `vectors` as `out` holds.
#[inline(always)]
fn store<S: Simd, const VECTORS: usize>(simd: S, out: &mut [f32], vectors: [S::f32s; VECTORS]) {
    let (whole, rest) = S::as_mut_simd_f32s(out);
    for (j, &vector) in vectors.iter().enumerate() {
        if j < whole.len() {
            whole[j] = vector;
        } else if j == whole.len() {
            simd.partial_store_f32s(rest, vector);
        }
    }
}

/// Adds to each row of `sums` the rows of `panel`, each times the value at its offset from that row's start.
///
/// # Safety
/// Every offset from every start must be readable.
#[inline(always)]
unsafe fn accumulate<S: Simd, const VECTORS: usize>(
    simd: S,
    sums: [[S::f32s; VECTORS]; TILE_ROWS],
    starts: [*const f32; TILE_ROWS],
    offsets: &[usize],
    panel: &[[S::f32s; VECTORS]],
) -> [[S::f32s; VECTORS]; TILE_ROWS] {
    // A variable for each row keeps the sums in registers, which an array that is indexed elsewhere does not.
    let [mut a, mut b, mut c, mut d, mut e, mut f] = sums;
    for (&offset, right) in offsets.iter().zip(panel) {
        for (row, start) in [&mut a, &mut b, &mut c, &mut d, &mut e, &mut f].into_iter().zip(starts) {
            // SAFETY: the caller vouches for it.
            let left = simd.splat_f32s(unsafe { *start.add(offset) });
            for j in 0..VECTORS {
                row[j] = simd.mul_add_e_f32s(left, right[j], row[j]);
            }
        }
    }
    [a, b, c, d, e, f]
}

impl Piece<'_> {
    #[inline(always)]
    fn compute<S: Simd, const VECTORS: usize>(&self, simd: S) {
        let (depth, tile_width) = (self.left.columns.len(), VECTORS * S::F32_LANES);
        let block_depth = depth.div_ceil(depth.div_ceil(BLOCK_DEPTH));
        let panels = self.columns.len().min(BLOCK_WIDTH).div_ceil(tile_width);
        let mut packed: Vec<[S::f32s; VECTORS]> = Vec::with_capacity(panels * block_depth);
        for block in blocks(self.columns.clone(), BLOCK_WIDTH) {
            for steps in blocks(0..depth, block_depth) {
                packed.clear();
                for columns in blocks(block.clone(), tile_width) {
                    self.pack(simd, &mut packed, steps.clone(), columns);
                }
                for rows in blocks(self.rows.clone(), TILE_ROWS) {
                    for (panel, columns) in packed.chunks(steps.len()).zip(blocks(block.clone(), tile_width))
                    {
                        self.tile(simd, panel, rows.clone(), steps.clone(), columns);
                    }
                }
            }
        }
    }

    /// Appends a tile-wide panel of the right factor.
    #[inline(always)]
    fn pack<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        packed: &mut Vec<[S::f32s; VECTORS]>,
        steps: Range<usize>,
        columns: Range<usize>,
    ) {
        let (values, rows, columns) =
            (self.right.values, &self.right.rows[steps], &self.right.columns[columns]);
        if columns.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            for row in rows {
                packed.push(load(simd, &values[row + columns[0]..][..columns.len()]));
            }
        } else {
            for row in rows {
                packed.push([simd.splat_f32s(0.0); VECTORS]);
                let cells: &mut [f32] =
                    bytemuck::cast_slice_mut(packed.last_mut().expect("it was just added"));
                cells.iter_mut().zip(columns).for_each(|(cell, column)| *cell = values[row + column]);
            }
        }
    }

    /// Adds the terms of `steps` to one tile. A tile short of rows repeats its last one.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Loops of constant length keep the sums in registers.
    fn tile<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        panel: &[[S::f32s; VECTORS]],
        rows: Range<usize>,
        steps: Range<usize>,
        columns: Range<usize>,
    ) {
        let (width, zero) = (self.right.columns.len(), simd.splat_f32s(0.0));
        let row = |offset: usize| (rows.start + offset).min(rows.end - 1);
        let cells = |offset: usize| {
            // SAFETY: the cells lie in this piece's rectangle of the output, and one slice is in use at a time.
            unsafe {
                std::slice::from_raw_parts_mut(
                    self.out.0.add(row(offset) * width + columns.start),
                    columns.len(),
                )
            }
        };
        let mut sums = [[zero; VECTORS]; TILE_ROWS];
        if steps.start > 0 {
            for i in 0..TILE_ROWS {
                sums[i] = load(simd, cells(i));
            }
        } else if let Some(bias) = self.finish.bias {
            sums = [load(simd, &bias[columns.clone()]); TILE_ROWS];
        }
        let mut starts = [self.left.values.as_ptr(); TILE_ROWS];
        for i in 0..TILE_ROWS {
            starts[i] = starts[i].wrapping_add(self.left.rows[row(i)]);
        }
        // SAFETY: `Gathered::new` has checked the largest sum of a row's and a column's offset.
        let sums = unsafe { accumulate(simd, sums, starts, &self.left.columns[steps.clone()], panel) };
        let finish = if steps.end == self.left.columns.len() { self.finish } else { Finish::default() };
        for i in 0..TILE_ROWS {
            let mut sum = sums[i];
            if let Some(shortcut) = finish.shortcut {
                let shortcut: [_; VECTORS] = load(simd, &shortcut[row(i) * width..][columns.clone()]);
                for j in 0..VECTORS {
                    sum[j] = simd.add_f32s(sum[j], shortcut[j]);
                }
            }
            if finish.relu {
                for j in 0..VECTORS {
                    sum[j] = simd.max_f32s(zero, sum[j]);
                }
            }
            store(simd, cells(i), sum);
        }
    }
}
