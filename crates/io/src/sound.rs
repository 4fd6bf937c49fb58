//! WAV files.

use std::io::Cursor;

use transom_core::{Error, Result};
use transom_linalg::Matrix;
use waveadapter::WavReader;

use crate::fault::damaged;
use crate::limits;

pub struct Sound {
    /// A row for each instant and a column for each channel, from -1 to 1 whatever the file's depth.
    pub instants: Matrix,
    /// Instants a second.
    pub rate: u32,
}

pub fn has_header(bytes: &[u8]) -> bool {
    matches!(bytes.get(..4), Some(b"RIFF" | b"RF64" | b"BW64")) && bytes.get(8..12) == Some(b"WAVE")
}

pub fn read(bytes: &[u8]) -> Result<Sound> {
    let mut reader = WavReader::new(Cursor::new(bytes)).map_err(damaged)?;
    let about = reader.params();
    let Some(spec) = about.spec() else {
        return Err(Error::input("this kind of WAV is not supported; save it as PCM or as floats"));
    };
    let present = (bytes.len() as u64).saturating_sub(about.data_offset);
    // A file that was written to a pipe cannot say how long it is.
    let promised = if about.length_is_unknown() { present } else { about.data_length };
    if promised > present {
        return Err(damaged(format_args!("{promised} bytes of sound are promised and {present} are there")));
    }
    limits::cells(&[promised as usize / spec.sample_format.bytes_per_sample()])?;
    let values: Vec<f64> = reader.read_all_to_float().map_err(damaged)?.take_data();
    let shape = (values.len() / spec.channels.max(1), spec.channels);
    Ok(Sound {
        instants: Matrix::from_shape_vec(shape, values).map_err(damaged)?,
        rate: spec.sample_rate as u32,
    })
}
