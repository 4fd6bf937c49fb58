//! The critical-difference diagram: mean ranks on one axis, and bars over those that a test cannot tell apart.

use super::canvas::{Canvas, LINE, TOP, WIDTH};
use super::text::{NAME_WIDTH, widest};
use super::{Axis, Plot, Style};

/// The distance between two bars.
const BAR_PITCH: f64 = 7.0;

pub struct Differences {
    /// Each method's name and mean rank, the best first.
    pub ranks: Vec<(String, f64)>,
    /// How many methods were ranked, which is the worst rank.
    pub methods: usize,
    pub critical: f64,
    /// Whether Friedman's test finds any difference. If not, one bar joins all.
    pub differ: bool,
}

impl Differences {
    /// The first and last method of each longest run that cannot be told apart.
    fn runs(&self) -> Vec<(usize, usize)> {
        let mut runs: Vec<(usize, usize)> = Vec::new();
        for (first, (_, rank)) in self.ranks.iter().enumerate() {
            let last = self.ranks.partition_point(|(_, own)| !self.differ || own - rank < self.critical) - 1;
            if last > first && runs.last().is_none_or(|run| run.1 < last) {
                runs.push((first, last));
            }
        }
        runs
    }

    pub fn draw(self) -> Plot {
        let mut canvas = Canvas::default();
        let labels = canvas.shorten(self.ranks.iter().map(|(name, _)| name), NAME_WIDTH);
        let left = widest(&labels) + 22.0;
        let scale = Axis::counts("").scale([1.0, (self.methods as f64).max(1.0 + self.critical)].into_iter());
        let x = |rank: f64| left + scale.at(rank) * (WIDTH - left - 12.0);

        let (ruler, axis) = (TOP + 18.0, TOP + 50.0);
        canvas.text((x(1.0), TOP + 4.0), "start", &format!("critical difference: {:.2}", self.critical));
        let span = format!("M{:.1} {}v8m0-4H{:.1}m0-4v8", x(1.0), ruler - 4.0, x(1.0 + self.critical));
        canvas.path(&span, "fill='none' stroke='#1c1c1c'");
        let mut ticks = format!("M{:.1} {axis}H{:.1}", x(1.0), x(self.methods as f64));
        for (rank, label) in scale.ticks.iter().filter(|(rank, _)| (1.0..=self.methods as f64).contains(rank))
        {
            ticks += &format!("M{:.1} {axis}v-4", x(*rank));
            canvas.text((x(*rank), axis - 13.0), "middle", label);
        }
        canvas.path(&ticks, "fill='none' stroke='#1c1c1c'");

        let runs = self.runs();
        let y = |method: usize| axis + BAR_PITCH * runs.len() as f64 + LINE * (method + 1) as f64;
        for (method, (label, (_, rank))) in labels.iter().zip(&self.ranks).enumerate() {
            let lead = format!("M{:.1} {axis}V{:.1}H{:.1}", x(*rank), y(method), left - 12.0);
            canvas.path(&lead, "fill='none' stroke='#777'");
            canvas.text((left - 16.0, y(method)), "end", label);
        }
        for (index, (first, last)) in runs.iter().copied().enumerate() {
            let (start, end) = (x(self.ranks[first].1) - 3.0, x(self.ranks[last].1) + 3.0);
            let bar = format!("M{start:.1} {:.1}H{end:.1}", axis + BAR_PITCH * (index + 1) as f64);
            canvas.path(&bar, &format!("stroke='{}' stroke-width='4'", Style::nth(0).color));
        }
        let below = y(labels.len()) + 2.0;
        canvas.text((x(1.0), below), "start", "mean rank; 1 is best");
        canvas.finish("Critical differences", (WIDTH, below + 8.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_join_the_longest_runs_within_the_critical_difference() {
        let ranks = [1.2, 1.9, 2.1, 3.0, 4.9, 6.0].map(|rank| (String::new(), rank)).to_vec();
        let diagram = Differences { ranks, methods: 6, critical: 1.0, differ: true };
        assert_eq!(diagram.runs(), [(0, 2), (2, 3)]);
        assert_eq!(Differences { differ: false, ..diagram }.runs(), [(0, 5)]);
    }
}
