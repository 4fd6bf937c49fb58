//! Features that suit a signal of any kind: its level, its shape, and how its power is spread over frequency.

use transom_linalg::{Matrix, View, rows};

use crate::activity::ratio;
use crate::spectrum::Transform;
use crate::windows::center;

const IN_TIME: [&str; 4] = ["level", "log_std", "skew", "log_kurt"];
/// What brings each of those to about the spread of a band that tells classes apart.
const WEIGHTS: [f64; 4] = [0.3, 0.05, 0.05, 0.05];
/// Wider bands lose the tones of machines, and narrower ones move with their speed.
const MOST_BANDS: usize = 64;
/// The deviation of a flat channel, as a share of the window's magnitude.
const LEAST_DEVIATION: f64 = 1e-6;

fn bands(width: usize, channels: usize) -> usize {
    (width / channels / 2).min(MOST_BANDS)
}

/// The names of the columns that [`summarise`] makes of windows with `width` values.
pub fn summary_names(width: usize, channels: usize) -> Vec<String> {
    let own = || {
        IN_TIME
            .map(String::from)
            .into_iter()
            .chain((1..=bands(width, channels)).map(|band| format!("band{band}")))
    };
    let prefix = |channel| if channels == 1 { String::new() } else { format!("channel{channel}_") };
    (1..=channels).flat_map(|channel| own().map(move |name| prefix(channel) + &name)).collect()
}

/// For each channel, four statistics and the fourth root of the share of power in each of up to 64 equal bands.
/// All are on one scale, and only the deviation depends on the signal's unit.
///
/// The rows must be windows, as [`instants`](crate::instants) checks.
pub fn summarise(windows: View, channels: usize) -> Matrix {
    let (length, bands) = (windows.ncols() / channels, bands(windows.ncols(), channels));
    let (transform, each) = (Transform::new(length), IN_TIME.len() + bands);
    rows::build((windows.nrows(), channels * each), |index, row| {
        let magnitude = (windows.row(index).iter().map(|value| value * value).sum::<f64>()
            / windows.ncols() as f64)
            .sqrt();
        for (channel, out) in row.chunks_mut(each).enumerate() {
            let mut values: Vec<f64> =
                windows.row(index).iter().skip(channel).step_by(channels).copied().collect();
            let mean = center(&mut values);
            let moment = |power| values.iter().map(|value| value.powi(power)).sum::<f64>() / length as f64;
            let (variance, third, fourth) = (moment(2), moment(3), moment(4));
            let deviation =
                if magnitude > 0.0 { variance.sqrt().max(LEAST_DEVIATION * magnitude) } else { 1.0 };
            let kurtosis = ratio(fourth, variance * variance).max(1.0);
            let skew = ratio(third, variance * variance.sqrt());
            let in_time = [ratio(mean, magnitude), libm::log(deviation), skew, libm::log(kurtosis)];
            out.iter_mut().zip(in_time).zip(WEIGHTS).for_each(|((out, value), weight)| *out = weight * value);

            let powers: Vec<f64> =
                transform.amplitudes(values).iter().map(|amplitude| amplitude * amplitude).collect();
            let (total, edge) = (powers.iter().sum(), |band: usize| band * powers.len() / bands);
            for (band, out) in out[IN_TIME.len()..].iter_mut().enumerate() {
                *out = ratio(powers[edge(band)..edge(band + 1)].iter().sum(), total).sqrt().sqrt();
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn a_tone_has_its_statistics_and_its_band_whatever_its_phase() {
        let tone = |phase: f64, t: usize| 5.0 + 2.0 * (TAU * (20.0 * t as f64 / 256.0 + phase)).sin();
        let windows =
            Matrix::from_shape_fn(
                (2, 512),
                |(row, j)| if j % 2 == 0 { tone(0.3 * row as f64, j / 2) } else { 0.0 },
            );
        let (rows, names) = (summarise(windows.view(), 2), summary_names(512, 2));
        assert!(rows.iter().all(|value| value.is_finite()) && rows.ncols() == names.len());
        let in_time = [5.0 / 13.5f64.sqrt(), 0.5 * 2f64.ln(), 0.0, 1.5f64.ln()];
        let weighted = (0..4).map(|at| (IN_TIME[at], WEIGHTS[at] * in_time[at]));
        let expected = weighted.chain([("band10", 1.0), ("band11", 0.0)]);
        for (name, value) in expected {
            let column = names.iter().position(|own| *own == format!("channel1_{name}")).unwrap();
            assert!(rows.column(column).iter().all(|own| (own - value).abs() < 1e-5), "{name}");
        }
    }
}
