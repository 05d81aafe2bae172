//! Wavefront OBJ. It holds no text from the capture.

use std::fmt::Write;

use super::{
    geometry::Geometry,
    stream::{Meaning, Stream},
};
use crate::shader::float;

pub fn write(geometry: &Geometry, notes: &mut Vec<String>) -> Vec<u8> {
    let mut unused: Vec<_> = geometry.streams.iter().collect();
    // A line can have texture coordinates, and only a face can have normals.
    let colours = take(&mut unused, Meaning::Colour);
    let coordinates = (geometry.corners > 1).then(|| take(&mut unused, Meaning::TextureCoordinate)).flatten();
    let normals = (geometry.corners > 2).then(|| take(&mut unused, Meaning::Normal)).flatten();

    let mut out = String::from("o mesh\n");
    let mut each_colour = colours.into_iter().flat_map(Stream::vertices);
    for position in &geometry.positions {
        let colour = each_colour.next().unwrap_or_default();
        write_line(&mut out, "v", position.iter().chain(colour.iter().take(3)));
    }
    coordinates.into_iter().flat_map(Stream::vertices).for_each(|it| write_line(&mut out, "vt", it));
    normals.into_iter().flat_map(Stream::vertices).for_each(|it| write_line(&mut out, "vn", &it[..3]));
    for primitive in geometry.indices.chunks(geometry.corners) {
        out.push_str(["p", "l", "f"][geometry.corners - 1]);
        for number in primitive.iter().map(|index| index + 1) {
            _ = match (coordinates, normals) {
                (None, None) => write!(out, " {number}"),
                (Some(_), None) => write!(out, " {number}/{number}"),
                (None, Some(_)) => write!(out, " {number}//{number}"),
                (Some(_), Some(_)) => write!(out, " {number}/{number}/{number}"),
            };
        }
        out.push('\n');
    }

    notes.extend([colours, coordinates, normals].into_iter().flatten().flat_map(Stream::notes));
    if !unused.is_empty() {
        let names: Vec<_> = unused.iter().map(|stream| &*stream.name).collect();
        notes.push(format!("OBJ has no place for all of {}. glTF and CSV keep every attribute.", names.join(", ")));
    }
    out.into_bytes()
}

/// Takes the first stream with a meaning out of `streams`.
fn take<'a>(streams: &mut Vec<&'a Stream>, meaning: Meaning) -> Option<&'a Stream> {
    let index = streams.iter().position(|stream| stream.meaning() == Some(meaning))?;
    Some(streams.remove(index))
}

fn write_line<'a>(out: &mut String, keyword: &str, numbers: impl IntoIterator<Item = &'a f32>) {
    out.push_str(keyword);
    numbers.into_iter().for_each(|number| _ = write!(out, " {}", float(number)));
    out.push('\n');
}
