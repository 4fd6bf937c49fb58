//! The candidates for one query's nearest neighbours.
//!
//! Scores of rounded rows pick out every row that could be among the nearest, given their error. Double-precision
//! distances then decide, so the result is that of a plain search, whatever the blocking.

use transom_linalg::{View, rows, simd};

use crate::rounding::Rounded;
use crate::tile::{Half, PANEL, Scores};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Neighbor {
    pub row: usize,
    /// Squared Euclidean distance.
    pub distance: f64,
}

pub(crate) struct Shortlist<'a> {
    reference: View<'a>,
    query: &'a [f64],
    pub rounded: Rounded,
    /// The largest rounding error of a reference row.
    error: f64,
    count: usize,
    /// The least score at each place of the half-panels. Each belongs to another row.
    lows: Half,
    /// No row that scores above this can be among the nearest.
    limit: f32,
    candidates: Vec<(f32, u32)>,
}

impl<'a> Shortlist<'a> {
    pub fn new(reference: View<'a>, error: f64, query: &'a [f64], rounded: Rounded, count: usize) -> Self {
        let (lows, candidates) = ([f32::INFINITY; _], Vec::with_capacity(2 * count + 4));
        Self { reference, query, rounded, error, count, lows, limit: f32::MAX, candidates }
    }

    /// Considers the rows `ids`, which have these `scores`, of which `lows` are the least.
    #[inline(always)]
    pub fn scan(&mut self, scores: &[Scores], lows: &Half, ids: &[u32]) {
        if within(lows, self.limit) == 0 {
            return;
        }
        for (own, &low) in self.lows.iter_mut().zip(lows) {
            *own = if low < *own { low } else { *own };
        }
        if self.count <= lows.len() {
            self.bound(ranked(&self.lows, self.count));
        }
        // For each place, a bit for each half-panel that has a candidate there.
        let (mut hits, mut bit, limit) = ([0u32; PANEL / 2], 1u32, self.limit);
        for panel in scores {
            for half in &panel.0 {
                for at in 0..hits.len() {
                    hits[at] |= if half[at] <= limit { bit } else { 0 };
                }
                bit <<= 1;
            }
        }
        for at in simd::bits(within(lows, limit).into()) {
            for half in simd::bits(hits[at].into()) {
                self.candidates.push((scores[half / 2].0[half % 2][at], ids[half * hits.len() + at]));
            }
        }
        if self.candidates.len() > 4 * self.count + 32 {
            self.prune();
        }
    }

    /// Takes note that `count` rows score no more than this.
    #[inline(always)]
    fn bound(&mut self, score: f32) {
        self.limit = self.limit.min(self.rounded.limit(score, self.error));
    }

    fn prune(&mut self) {
        let (_, &mut (last, _), _) =
            self.candidates.select_nth_unstable_by(self.count - 1, |a, b| a.0.total_cmp(&b.0));
        self.bound(last);
        self.candidates.retain(|candidate| candidate.0 <= self.limit);
        // Many equal rows would otherwise pile up.
        if self.candidates.len() > 2 * self.count + 16 {
            let mut kept = vec![Neighbor::default(); self.count];
            simd::dispatch(
                #[inline(always)]
                || self.measure(&mut kept),
            );
            kept.sort_unstable_by_key(|neighbor| neighbor.row);
            self.candidates
                .retain(|&(_, id)| kept.binary_search_by_key(&(id as usize), |own| own.row).is_ok());
        }
    }

    /// The nearest row. Its distance is measured only if it has a rival.
    #[inline(always)]
    pub fn winner(&mut self) -> usize {
        self.candidates.retain(|candidate| candidate.0 <= self.limit);
        let mut best = [Neighbor { row: self.candidates[0].1 as usize, distance: 0.0 }];
        if self.candidates.len() > 1 {
            self.measure(&mut best);
        }
        best[0].row
    }

    /// Writes the nearest rows to `out`, nearest first, and the lower row first among equals.
    #[inline(always)]
    pub fn finish(&mut self, out: &mut [Neighbor]) {
        // In the order of their scores they are nearly sorted, and the last need no measuring.
        self.candidates.retain(|candidate| candidate.0 <= self.limit);
        self.candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.bound(self.candidates[self.count - 1].0);
        self.candidates.truncate(self.candidates.partition_point(|candidate| candidate.0 <= self.limit));
        self.measure(out);
    }

    /// Writes the rows of least score to `out`, in that order. They are the nearest but for rounding.
    pub fn roughly(&self, out: &mut [usize]) {
        let key =
            |&(score, id): &(f32, u32)| i64::from(ordered(score.to_bits() as i32)) << 32 | i64::from(id);
        let mut keys: Vec<i64> = self.candidates.iter().map(key).collect();
        keys.select_nth_unstable(out.len() - 1);
        keys[..out.len()].sort_unstable();
        out.iter_mut().zip(keys).for_each(|(out, key)| *out = key as u32 as usize);
    }

    #[inline(always)]
    fn measure(&self, out: &mut [Neighbor]) {
        for (seen, &(_, id)) in self.candidates.iter().enumerate() {
            let row = id as usize;
            let distance =
                simd::squared_distance(self.query, rows::row(self.reference, row)).min(f64::INFINITY);
            let mut place = seen.min(out.len());
            while place > 0 && (distance, row) < (out[place - 1].distance, out[place - 1].row) {
                if place < out.len() {
                    out[place] = out[place - 1];
                }
                place -= 1;
            }
            if place < out.len() {
                out[place] = Neighbor { row, distance };
            }
        }
    }
}

/// A bit for each score that is at most `limit`.
#[inline(always)]
fn within(scores: &Half, limit: f32) -> u32 {
    (0..scores.len()).fold(0, |mask, at| mask | if scores[at] <= limit { 1 << at } else { 0 })
}

/// The value that has this `rank` from 1 for the least, without a branch that depends on the values.
#[inline(always)]
fn ranked(values: &Half, rank: usize) -> f32 {
    let mut reached = *values;
    if rank > 1 {
        let mut ranks = [0u32; PANEL / 2];
        for &other in values {
            for lane in 0..ranks.len() {
                ranks[lane] += u32::from(other <= values[lane]);
            }
        }
        for lane in 0..ranks.len() {
            reached[lane] = if ranks[lane] >= rank as u32 { values[lane] } else { f32::INFINITY };
        }
    }
    // The least of integers is found in vectors.
    let least = reached.iter().fold(i32::MAX, |least, value| least.min(ordered(value.to_bits() as i32)));
    f32::from_bits(ordered(least) as u32)
}

/// Turns a float's bits into an integer of the same order, and back.
#[inline(always)]
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}
