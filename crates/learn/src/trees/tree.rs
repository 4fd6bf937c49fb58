//! Fitted trees. Their serialised fields are part of the model file format.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_linalg::{Matrix, View, rows};

use super::bins::{Bins, MISSING};

/// Marks a leaf in [`Node::test`].
const LEAF: u32 = 1;
/// Marks a split that sends missing cells to the right.
const MISSING_RIGHT: u32 = 2;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "(u32, f32, u32)", into = "(u32, f32, u32)")]
struct Node {
    /// Two marker bits, and above them a split's column or a leaf's count of entries.
    test: u32,
    /// Cells above it go to the right.
    threshold: f32,
    /// A split's left child, which the right one follows, or a leaf's first entry.
    next: u32,
}

impl From<(u32, f32, u32)> for Node {
    fn from((test, threshold, next): (u32, f32, u32)) -> Self {
        Self { test, threshold, next }
    }
}

impl From<Node> for (u32, f32, u32) {
    fn from(node: Node) -> Self {
        (node.test, node.threshold, node.next)
    }
}

/// A test on binned cells: those in bins above `bin` go to the right.
#[derive(Debug, Clone, Copy)]
pub(super) struct Split {
    pub column: usize,
    pub bin: u8,
    pub missing_right: bool,
}

impl Split {
    #[inline(always)]
    pub fn goes_right(self, cell: u8) -> bool {
        (cell > self.bin) | ((cell == MISSING) & self.missing_right)
    }

    /// Moves the rows that go left to the front, keeping the order on each side, and counts them.
    pub fn partition(self, bins: &Bins, listed: &mut [u32], spare: &mut [u32]) -> usize {
        let (cells, mut left, mut right) = (bins.column(self.column), 0, 0);
        for at in 0..listed.len() {
            let row = listed[at];
            let goes_right = usize::from(self.goes_right(cells[row as usize]));
            (listed[left], spare[right]) = (row, row);
            (left, right) = (left + 1 - goes_right, right + goes_right);
        }
        listed[left..].copy_from_slice(&spare[..right]);
        left
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Tree {
    /// The root is first, and children come after their parents.
    nodes: Vec<Node>,
    /// The leaves' entries: an output, and what is added to it.
    entries: Vec<(u16, f32)>,
}

impl Tree {
    /// A tree whose root, node 0, is yet to be made a split or a leaf.
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], entries: Vec::new() }
    }

    /// Makes `node` a split, and returns its two children.
    pub fn split(&mut self, node: usize, split: Split, bins: &Bins) -> (usize, usize) {
        let (left, missing) = (self.nodes.len(), if split.missing_right { MISSING_RIGHT } else { 0 });
        let threshold = bins.threshold(split.column, split.bin);
        self.nodes[node] = Node { test: (split.column as u32) << 2 | missing, threshold, next: left as u32 };
        self.nodes.extend([Node::default(); 2]);
        (left, left + 1)
    }

    /// Makes `node` a leaf with a value for each output.
    pub fn leaf(&mut self, node: usize, values: impl Iterator<Item = f32>) {
        let first = self.entries.len();
        self.entries.extend((0..).zip(values).filter(|entry| entry.1 != 0.0));
        let count = (self.entries.len() - first) as u32;
        self.nodes[node] = Node { test: count << 2 | LEAF, threshold: 0.0, next: first as u32 };
    }

    /// Adds the values of the row's leaf to `out`.
    #[inline(always)]
    pub fn add(&self, row: &[f64], out: &mut [f64]) {
        let mut node = self.nodes[0];
        while node.test & LEAF == 0 {
            let cell = row[(node.test >> 2) as usize] as f32;
            let right = (cell > node.threshold) | (cell.is_nan() & (node.test & MISSING_RIGHT != 0));
            node = self.nodes[node.next as usize + usize::from(right)];
        }
        for &(output, value) in &self.entries[node.next as usize..][..(node.test >> 2) as usize] {
            out[usize::from(output)] += f64::from(value);
        }
    }

    fn fits(&self, features: usize, outputs: usize) -> bool {
        let sound = |(index, node): (usize, &Node)| match ((node.test >> 2) as usize, node.next as usize) {
            (count, first) if node.test & LEAF != 0 => first + count <= self.entries.len(),
            (column, left) => column < features && left > index && left + 1 < self.nodes.len(),
        };
        !self.nodes.is_empty()
            && self.nodes.iter().enumerate().all(sound)
            && self.entries.iter().all(|entry| usize::from(entry.0) < outputs)
    }
}

/// Scores that are `base` plus `factor` times the sum of the trees' leaves.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trees {
    pub(super) trees: Vec<Tree>,
    pub(super) base: Vec<f64>,
    pub(super) factor: f64,
}

impl Trees {
    pub fn scores(&self, data: View) -> Matrix {
        /// Rows that pass through a tree together, while it is in the cache.
        const BLOCK: usize = 256;
        let (mut scores, width) = (Matrix::zeros((data.nrows(), self.base.len())), self.base.len());
        let blocks = scores.as_slice_mut().expect("the layout is standard").par_chunks_mut(BLOCK * width);
        blocks.enumerate().for_each(|(block, scores)| {
            let listed: Vec<&[f64]> =
                (0..scores.len() / width).map(|at| rows::row(data, block * BLOCK + at)).collect();
            for tree in &self.trees {
                listed.iter().zip(scores.chunks_exact_mut(width)).for_each(|(row, out)| tree.add(row, out));
            }
        });
        scores * self.factor + ndarray::aview1(&self.base)
    }

    pub fn fits(&self, features: usize, outputs: usize) -> bool {
        self.base.len() == outputs && self.trees.iter().all(|tree| tree.fits(features, outputs))
    }

    /// The mean of models that have equal factors.
    pub(super) fn mean(models: Vec<Self>) -> Self {
        let (share, mut base) = (1.0 / models.len() as f64, vec![0.0; models[0].base.len()]);
        models.iter().for_each(|model| transom_linalg::simd::add_scaled(&mut base, share, &model.base));
        let factor = models[0].factor * share;
        Self { trees: models.into_iter().flat_map(|model| model.trees).collect(), base, factor }
    }
}
