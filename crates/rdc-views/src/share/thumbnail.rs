//! The capture's thumbnail, made small enough for a link.

use jpeg_decoder::{Decoder, PixelFormat};
use jpeg_encoder::{ColorType, Encoder};

const LONGEST_SIDE: usize = 320;
const QUALITY: u8 = 70;
/// RenderDoc's own are at most 2,048 wide.
const LONGEST_SIDE_READ: u16 = 8192;

/// Whether bytes from a link are such as [`shrink`] gives. Others could make a browser decode a huge picture.
pub fn is_thumbnail(jpeg: &[u8]) -> bool {
    let mut decoder = Decoder::new(jpeg);
    jpeg.starts_with(&[0xff, 0xd8])
        && decoder.read_info().is_ok()
        && decoder.info().is_some_and(|it| usize::from(it.width.max(it.height)) <= LONGEST_SIDE)
}

/// `None` if `jpeg` cannot be read. It is always encoded anew, so that nothing but pixels is passed on.
pub fn shrink(jpeg: &[u8]) -> Option<Vec<u8>> {
    let mut decoder = Decoder::new(jpeg);
    decoder.read_info().ok()?;
    decoder
        .info()
        .filter(|it| it.pixel_format == PixelFormat::RGB24 && it.width.max(it.height) <= LONGEST_SIDE_READ)?;
    let (width, height) = decoder.scale(LONGEST_SIDE as u16, LONGEST_SIDE as u16).ok()?;
    let (width, height, pixels) = (usize::from(width), usize::from(height), decoder.decode().ok()?);
    let pixels: &[[u8; 3]] = pixels.as_chunks().0;

    let step = width.max(height).div_ceil(LONGEST_SIDE).max(1);
    let (columns, rows) = (width.div_ceil(step), height.div_ceil(step));
    let mut sums = vec![([0; 3], 0); columns * rows];
    for (at, pixel) in pixels.iter().enumerate().take(width * height) {
        let (sum, count) = &mut sums[at / width / step * columns + at % width / step];
        *sum = [0, 1, 2].map(|channel| sum[channel] + u32::from(pixel[channel]));
        *count += 1;
    }
    let small: Vec<_> = sums.into_iter().flat_map(|(sum, count)| sum.map(|it| (it / count.max(1)) as u8)).collect();

    let mut file = Vec::new();
    Encoder::new(&mut file, QUALITY).encode(&small, columns as u16, rows as u16, ColorType::Rgb).ok()?;
    Some(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_small_jpeg_is_a_thumbnail() {
        let mut wide = Vec::new();
        Encoder::new(&mut wide, QUALITY).encode(&[0; 3 * 1000], 1000, 1, ColorType::Rgb).unwrap();
        assert!(is_thumbnail(&shrink(&wide).unwrap()));
        assert!(!is_thumbnail(&wide) && !is_thumbnail(b"\x89PNG") && !is_thumbnail(&[]));
    }
}
