//! Axes, and their ticks.

use crate::layout::{number, number_to};

#[derive(Debug, Clone)]
enum Kind {
    Linear,
    /// Ticks fall on whole numbers.
    Counts,
    Log,
    /// The values mean nothing, so there are no ticks.
    Unmarked,
    /// The values are indices of these names.
    Names(Vec<String>),
}

#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) label: String,
    kind: Kind,
}

/// An axis over a range of values.
pub(super) struct Scale {
    low: f64,
    high: f64,
    log: bool,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// The ratio of values from which an axis is logarithmic.
    pub const LOG_SPAN: f64 = 30.0;

    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Linear }
    }

    pub fn counts(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Counts }
    }

    pub fn unmarked(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Unmarked }
    }

    pub fn names(label: impl Into<String>, names: Vec<String>) -> Self {
        Self { label: label.into(), kind: Kind::Names(names) }
    }

    /// The axis that suits `values`: logarithmic if they are positive and span decades.
    pub fn suited(label: impl Into<String>, values: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = range(values.clone());
        let kind = match values.map(f64::fract).all(|fraction| fraction == 0.0) {
            _ if low > 0.0 && high >= Self::LOG_SPAN * low => Kind::Log,
            true => Kind::Counts,
            false => Kind::Linear,
        };
        Self { label: label.into() + if matches!(kind, Kind::Log) { " (log scale)" } else { "" }, kind }
    }

    pub(super) fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        let log = matches!(self.kind, Kind::Log);
        let (low, high) = range(values.map(|value| if log { value.log10() } else { value }));
        let margin = match self.kind {
            Kind::Names(_) => 0.5,
            _ if high - low > 1e-12 * high.abs() => 0.04 * (high - low),
            _ => (0.1 * high.abs()).max(0.5),
        };
        let (low, high) = (low - margin, high + margin);
        let ticks = match &self.kind {
            Kind::Linear => even_ticks(low, high, 0.0),
            Kind::Counts => even_ticks(low, high, 1.0),
            Kind::Log => log_ticks(low, high),
            Kind::Unmarked => Vec::new(),
            Kind::Names(names) => {
                names.iter().enumerate().map(|(index, name)| (index as f64, name.clone())).collect()
            }
        };
        Scale { low, high, log, ticks }
    }
}

impl Scale {
    /// How far along the axis `value` lies, from 0 to 1.
    pub fn at(&self, value: f64) -> f64 {
        (if self.log { value.log10() } else { value } - self.low) / (self.high - self.low)
    }
}

/// The least and the greatest finite value.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let pairs = values.filter(|value| value.is_finite()).map(|value| (value, value));
    pairs.reduce(|all, own| (all.0.min(own.0), all.1.max(own.1))).unwrap_or((0.0, 1.0))
}

/// Up to eight multiples of 1, 2 or 5 times a power of ten, at least `least_step` apart.
fn even_ticks(low: f64, high: f64, least_step: f64) -> Vec<(f64, String)> {
    let rough = ((high - low) / 7.5).max(least_step);
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    let values = (0..8).map(|index| ((low / step).ceil() + f64::from(index)) * step);
    values.filter(|&value| value <= high).map(|value| (value, number_to(value, step / 2.0))).collect()
}

/// Powers of ten between these exponents, and three times each where there is room.
fn log_ticks(low: f64, high: f64) -> Vec<(f64, String)> {
    let factors: &[f64] = if high - low < 3.0 { &[1.0, 3.0] } else { &[1.0] };
    let powers = even_ticks(low.floor(), high, 1.0).into_iter().map(|(exponent, _)| 10f64.powf(exponent));
    let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
    values
        .filter(|value| (low..=high).contains(&value.log10()))
        .map(|value| (value, number(value, 1)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_inside_the_range() {
        let labels = |values: &[f64]| {
            let scale = Axis::suited("", values.iter().copied()).scale(values.iter().copied());
            assert!(scale.ticks.iter().all(|(value, _)| (0.0..=1.0).contains(&scale.at(*value))));
            scale.ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels(&[1.0, 2.0, 3.0]), "1 2 3");
        assert_eq!(labels(&[-0.11, 0.3]), "-0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(&[0.001, 1.0]), "0.001 0.01 0.1 1");
        assert_eq!(labels(&[1013.2, 1013.6]), "1013.2 1013.3 1013.4 1013.5 1013.6");
        assert_eq!(labels(&[0.02, 0.9]), "0.03 0.1 0.3 1");
        assert_eq!(labels(&[4.0]), "4");
    }
}
