//! Statistics of a wearable sensor's magnitude, which do not depend on how the sensor is turned.

use transom_linalg::{View, rows};

use crate::spectrum::Transform;
use crate::windows::{Features, Result, Unfit, center, instants};

const AXES: usize = 3;
const IN_TIME: [&str; 9] = ["mean", "std", "min", "max", "median", "iqr", "skew", "kurt", "mcr"];
const IN_FREQUENCY: [&str; 10] =
    ["f1", "a1", "f2", "a2", "spec_centroid", "spec_std", "spec_entropy", "e_0_1hz", "e_1_3hz", "e_3_12hz"];
/// The edges of the three bands, in Hz. Each band includes its upper edge.
const BANDS: [f64; 4] = [0.0, 1.01, 3.01, 12.5];

/// 19 statistics for each three channels, sampled at `rate` Hz. The first sensor's are named as the
/// accelerometer's, and the second's as the gyroscope's.
pub fn activity(windows: View, channels: usize, rate: f64) -> Result<Features> {
    if !channels.is_multiple_of(AXES) {
        return Err(Unfit(format!(
            "activity statistics need three channels for each sensor, not {channels} in all"
        )));
    }
    if !(1e-6..=1e9).contains(&rate) {
        return Err(Unfit(format!("the sampling rate must be from 1e-6 to 1e9 Hz, not {rate}")));
    }
    let (length, each) = (instants(windows, channels)?, IN_TIME.len() + IN_FREQUENCY.len());
    let transform = Transform::new(length);
    let rows = rows::build((windows.nrows(), channels / AXES * each), |index, row| {
        let window = windows.row(index).to_vec();
        for (sensor, out) in row.chunks_mut(each).enumerate() {
            let magnitude =
                |instant: &[f64]| instant[sensor * AXES..][..AXES].iter().map(|v| v * v).sum::<f64>().sqrt();
            let mut values: Vec<f64> = window.chunks(channels).map(magnitude).collect();
            let mean = center(&mut values);
            out[..IN_TIME.len()].copy_from_slice(&in_time(&values, mean));
            out[IN_TIME.len()..].copy_from_slice(&in_frequency(&transform.amplitudes(values), |bin| {
                (bin + 1) as f64 * rate / length as f64
            }));
        }
    });
    let sensors = (0..channels / AXES)
        .map(|n| ["acc", "gyro"].get(n).map_or(format!("sensor{}", n + 1), |name| name.to_string()));
    let names = sensors
        .flat_map(|sensor| IN_TIME.iter().chain(&IN_FREQUENCY).map(move |name| format!("{sensor}_{name}")));
    Ok(Features { rows, names: names.collect() })
}

/// `top / bottom`, or 0 for a flat signal, which has nothing to divide by.
pub fn ratio(top: f64, bottom: f64) -> f64 {
    if bottom > 0.0 { top / bottom } else { 0.0 }
}

fn in_time(centered: &[f64], mean: f64) -> [f64; 9] {
    let moment = |power| centered.iter().map(|value| value.powi(power)).sum::<f64>() / centered.len() as f64;
    let mut sorted = centered.to_vec();
    sorted.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let place = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        mean + below + place.fract() * (above - below)
    };
    let variance = moment(2);
    let crossings = centered.windows(2).filter(|pair| (pair[0] < 0.0) != (pair[1] < 0.0)).count();
    [
        mean,
        variance.sqrt(),
        quantile(0.0),
        quantile(1.0),
        quantile(0.5),
        quantile(0.75) - quantile(0.25),
        ratio(moment(3), variance.powf(1.5)),
        ratio(moment(4) - 3.0 * variance * variance, variance * variance),
        crossings as f64 / (centered.len() - 1) as f64,
    ]
}

fn in_frequency(amplitudes: &[f64], frequency: impl Fn(usize) -> f64) -> [f64; 10] {
    let mut tallest: Vec<usize> = (0..amplitudes.len()).collect();
    tallest.sort_by(|&a, &b| amplitudes[b].total_cmp(&amplitudes[a]));
    let powers =
        || amplitudes.iter().enumerate().map(|(bin, amplitude)| (frequency(bin), amplitude * amplitude));
    let total: f64 = powers().map(|(_, power)| power).sum();
    let shares =
        || powers().map(|(hertz, power)| (hertz, ratio(power, total))).filter(|&(_, share)| share > 0.0);
    let centroid = shares().fold(0.0, |sum, (hertz, share)| sum + share * hertz);
    let spread = shares().fold(0.0, |sum, (hertz, share)| sum + share * (hertz - centroid).powi(2));
    let entropy = shares().fold(0.0, |sum, (_, share)| sum - share * share.ln());
    let band = |index: usize| {
        let within = powers().filter(|&(hertz, _)| BANDS[index] < hertz && hertz <= BANDS[index + 1]);
        within.fold(0.0, |sum, (_, power)| sum + power / 2.0).sqrt()
    };
    [
        frequency(tallest[0]),
        amplitudes[tallest[0]],
        frequency(tallest[1]),
        amplitudes[tallest[1]],
        centroid,
        spread.sqrt(),
        entropy / (amplitudes.len() as f64).ln(),
        band(0),
        band(1),
        band(2),
    ]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use transom_linalg::Matrix;

    use super::*;

    fn statistics(magnitude: impl Fn(f64) -> f64) -> impl Fn(&str) -> f64 {
        let along = [0.6, 0.0, -0.8];
        let window = Matrix::from_shape_fn((1, 125 * AXES), |(_, i)| {
            along[i % AXES] * magnitude((i / AXES) as f64 / 25.0)
        });
        let Features { rows, names } = activity(window.view(), AXES, 25.0).unwrap();
        assert!(rows.iter().all(|value| value.is_finite()));
        move |name| rows[[0, names.iter().position(|known| known == name).unwrap()]]
    }

    #[test]
    fn finds_two_sines() {
        let value = statistics(|t| 10.0 + 2.0 * (TAU * 2.0 * t).sin() + (TAU * 5.0 * t).sin());
        let entropy = -(0.8 * 0.8f64.ln() + 0.2 * 0.2f64.ln()) / 62f64.ln();
        for (name, expected) in [
            ("acc_mean", 10.0),
            ("acc_std", 2.5f64.sqrt()),
            ("acc_f1", 2.0),
            ("acc_a1", 2.0),
            ("acc_f2", 5.0),
            ("acc_a2", 1.0),
            ("acc_spec_centroid", 2.6),
            ("acc_spec_std", 1.2),
            ("acc_spec_entropy", entropy),
            ("acc_e_0_1hz", 0.0),
            ("acc_e_1_3hz", 2f64.sqrt()),
            ("acc_e_3_12hz", 0.5f64.sqrt()),
        ] {
            assert!((value(name) - expected).abs() < 1e-9, "{name} is {}", value(name));
        }
    }

    #[test]
    fn a_sensor_at_rest_has_no_spread() {
        let value = statistics(|_| 9.81);
        assert_eq!(["acc_std", "acc_skew", "acc_kurt", "acc_mcr", "acc_spec_entropy"].map(value), [0.0; 5]);
    }
}
