//! Decodes photos into the rows of [`transom_core::photo`].

use std::io::{self, Cursor};
use std::path::Path;

use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult, RgbImage};
use rayon::prelude::*;
use transom_core::photo::{self, SIDE, WIDTH};
use transom_core::table::Table;
use transom_core::{Error, Result};
use transom_linalg::{Matrix, Numbers};

use super::listing::{Member, labels};

pub fn read(members: &[Member], crop: f64) -> Result<Table> {
    crate::limits::cells(&[members.len(), WIDTH])?;
    let mut rows = Matrix::zeros((members.len(), WIDTH));
    let each = rows.as_slice_mut().expect("the layout is standard").par_chunks_mut(WIDTH).zip(members);
    let fault = each.find_map_first(|(row, member)| {
        let packed = decode(&member.path).map(|image| photo::pack(&centre(&image, crop), row));
        packed
            .err()
            .map(|error| Error::input(format!("cannot read the photo: {error}")).at(member.path.display()))
    });
    fault.map_or_else(
        || {
            Ok(Table {
                labels: labels(members.iter()),
                samples: transom_core::Samples::Photos,
                crop: Some(crop),
                ..Table::new("", Numbers::Dense(rows))
            })
        },
        Err,
    )
}

/// The photo the way up that its camera noted.
fn decode(path: &Path) -> ImageResult<RgbImage> {
    let bytes = std::fs::read(path)?;
    if is_cut_off_jpeg(&bytes) {
        return Err(io::Error::other("the file is cut off").into());
    }
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgb8())
}

/// Whether a JPEG's pixels lack their end marker. The decoder would fill in the rest without a word.
fn is_cut_off_jpeg(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(b"\xff\xd8") else { return false };
    // The segments before the pixels may hold a thumbnail, which has an end marker of its own.
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, b"\xff\xd9").is_none()
}

/// Cuts out the centre and then scales it, which spares scaling the rest.
fn centre(image: &RgbImage, crop: f64) -> RgbImage {
    let (width, height, side) = (image.width(), image.height(), SIDE as u32);
    let kept = (f64::from(width.min(height)) * crop).round().max(1.0) as u32;
    let square = imageops::crop_imm(image, (width - kept) / 2, (height - kept) / 2, kept, kept).to_image();
    if kept == side { square } else { imageops::resize(&square, side, side, FilterType::CatmullRom) }
}
