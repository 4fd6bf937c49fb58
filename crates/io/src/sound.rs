//! WAV files.

use hound::{SampleFormat, WavReader};
use transom_core::{Error, Result};
use transom_linalg::Matrix;

use crate::fault::damaged;
use crate::{limits, memory};

pub struct Sound {
    /// A row for each instant and a column for each channel, from -1 to 1 whatever the file's depth.
    pub instants: Matrix,
    /// Instants a second.
    pub rate: u32,
}

pub fn has_header(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WAVE")
}

pub fn read(bytes: &[u8]) -> Result<Sound> {
    let explain = |error| match error {
        hound::Error::Unsupported | hound::Error::TooWide => {
            Error::input("this kind of WAV is not supported; save it as PCM or as 32-bit floats")
        }
        error => damaged(error),
    };
    let mut reader = WavReader::new(bytes).map_err(explain)?;
    let (spec, shape) = (reader.spec(), (reader.duration() as usize, usize::from(reader.spec().channels)));
    let count = limits::cells(&[shape.0, shape.1])?;
    if count > bytes.len() {
        return Err(damaged(format_args!("{count} values are promised in {} bytes", bytes.len())));
    }
    let (mut values, scale) = (memory::zeros(count), 0.5f64.powi(i32::from(spec.bits_per_sample) - 1));
    match spec.sample_format {
        SampleFormat::Float => (values.iter_mut().zip(reader.samples::<f32>()))
            .try_for_each(|(out, value)| value.map(|value| *out = f64::from(value))),
        SampleFormat::Int => (values.iter_mut().zip(reader.samples::<i32>()))
            .try_for_each(|(out, value)| value.map(|value| *out = scale * f64::from(value))),
    }
    .map_err(explain)?;
    Ok(Sound { instants: Matrix::from_shape_vec(shape, values).map_err(damaged)?, rate: spec.sample_rate })
}
