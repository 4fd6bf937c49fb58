//! The candidates for one query's nearest neighbours.
//!
//! Single-precision scores pick out every row that could be among the nearest, given their rounding error.
//! Double-precision distances then decide, so the result is that of a plain search, whatever the blocking.

use transom_linalg::{View, rows, simd};

use crate::Neighbor;

pub(crate) struct Shortlist<'a> {
    query: &'a [f64],
    count: usize,
    /// Twice the largest error of a score.
    slack: f32,
    /// No row that scores above this can be among the nearest.
    limit: f32,
    /// Scores and rows, lowest score first.
    candidates: Vec<(f32, u32)>,
}

impl<'a> Shortlist<'a> {
    pub fn new(query: &'a [f64], count: usize, slack: f32) -> Self {
        Self { query, count, slack, limit: f32::INFINITY, candidates: Vec::with_capacity(count + 4) }
    }

    /// Considers the rows `ids`, which have these `scores`.
    #[inline(always)]
    pub fn scan(&mut self, scores: &[f32], ids: &[u32], reference: View) {
        let (chunks, rest) = scores.as_chunks::<32>();
        if self.candidates.is_empty() && self.count <= 32 && !chunks.is_empty() {
            // Each lane's least score belongs to another row, so they bound the nearest from the start.
            let mut least = chunks[0];
            for chunk in chunks {
                for lane in 0..32 {
                    least[lane] = if chunk[lane] < least[lane] { chunk[lane] } else { least[lane] };
                }
            }
            self.limit = *least.select_nth_unstable_by(self.count - 1, f32::total_cmp).1 + self.slack;
        }
        for (at, chunk) in chunks.iter().enumerate() {
            if !chunk.iter().fold(true, |beyond, &score| beyond & (score > self.limit)) {
                self.offer(chunk, &ids[32 * at..], reference);
            }
        }
        self.offer(rest, &ids[32 * chunks.len()..], reference);
    }

    /// Takes at most 32 scores. One that overflowed to NaN is a candidate too.
    #[inline(always)]
    fn offer(&mut self, scores: &[f32], ids: &[u32], reference: View) {
        #[expect(clippy::neg_cmp_op_on_partial_ord, reason = "NaN must count as near")]
        let near = |(lane, &score): (usize, &f32)| u32::from(!(score > self.limit)) << lane;
        let mut lanes = scores.iter().enumerate().map(near).fold(0, |lanes, lane| lanes | lane);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            self.insert(scores[lane], ids[lane], reference);
            lanes &= lanes - 1;
        }
    }

    fn insert(&mut self, score: f32, id: u32, reference: View) {
        let place = self.candidates.iter().rposition(|other| other.0 <= score).map_or(0, |last| last + 1);
        self.candidates.insert(place, (score, id));
        if let Some(&(last, _)) = self.candidates.get(self.count - 1) {
            self.limit = self.limit.min(last + self.slack);
        }
        while self.candidates.len() > self.count
            && self.candidates.last().is_some_and(|last| last.0 > self.limit)
        {
            self.candidates.pop();
        }
        // Many equal rows would otherwise pile up.
        if self.candidates.len() > 2 * self.count + 32 {
            let mut kept = vec![Neighbor::default(); self.count];
            self.finish(reference, &mut kept);
            self.candidates.retain(|&(_, id)| kept.iter().any(|neighbor| neighbor.row == id as usize));
        }
    }

    /// Writes the nearest candidates to `out`, nearest first, and the lower row first among equals.
    pub fn finish(&self, reference: View, out: &mut [Neighbor]) {
        out.fill(Neighbor { row: usize::MAX, distance: f64::NAN });
        simd::dispatch(
            #[inline(always)]
            || {
                for &(_, id) in &self.candidates {
                    let row = id as usize;
                    let distance =
                        simd::squared_distance(self.query, rows::row(reference, row)).min(f64::INFINITY);
                    let ahead = |other: &Neighbor| (other.distance, other.row) < (distance, row);
                    let place = out.partition_point(ahead);
                    if place < out.len() {
                        out[place..].rotate_right(1);
                        out[place] = Neighbor { row, distance };
                    }
                }
            },
        );
    }
}
