//! The picture in a file that replaces a texture.

use std::io::Cursor;

use jpeg_decoder::PixelFormat;

/// Every GPU that replays has textures so large.
const LONGEST_SIDE: u32 = 4096;

/// The width, the height, and RGBA rows from the top. An error is a clause about the file.
pub fn read_image(file: &[u8]) -> Result<([u32; 2], Vec<[u8; 4]>), String> {
    let (size, channels, bytes) = match file {
        [0x89, b'P', b'N', b'G', ..] => read_png(file)?,
        [0xff, 0xd8, ..] => read_jpeg(file)?,
        _ => return Err("it is neither a PNG nor a JPEG".into()),
    };
    let rgba = |texel: &[u8]| match *texel {
        [grey] => [grey, grey, grey, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, u8::MAX],
        _ => [texel[0], texel[1], texel[2], texel[3]],
    };
    let texels: Vec<_> = bytes.chunks_exact(channels).map(rgba).collect();
    if texels.len() != (size[0] * size[1]) as usize {
        return Err(damaged("its pixels do not fill its size"));
    }
    Ok((size, texels))
}

/// The size, the bytes in a texel, and the texels.
type Decoded = ([u32; 2], usize, Vec<u8>);

fn read_png(file: &[u8]) -> Result<Decoded, String> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    check_size(reader.info().size().into())?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    bytes.truncate(frame.buffer_size());
    Ok(([frame.width, frame.height], frame.color_type.samples(), bytes))
}

fn read_jpeg(file: &[u8]) -> Result<Decoded, String> {
    let mut decoder = jpeg_decoder::Decoder::new(file);
    decoder.read_info().map_err(damaged)?;
    let info = decoder.info().ok_or_else(|| damaged("it has no picture"))?;
    let size = [info.width, info.height].map(u32::from);
    check_size(size)?;
    if !matches!(info.pixel_format, PixelFormat::L8 | PixelFormat::RGB24) {
        return Err("it is a JPEG of CMYK or of 16 bits. Save it as RGB".into());
    }
    Ok((size, info.pixel_format.pixel_bytes(), decoder.decode().map_err(damaged)?))
}

fn check_size([width, height]: [u32; 2]) -> Result<(), String> {
    if [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Ok(());
    }
    Err(format!("it has {width} × {height} pixels, and a side may have at most {LONGEST_SIDE}"))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged: {cause}")
}
