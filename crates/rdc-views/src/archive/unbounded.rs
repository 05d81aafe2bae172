//! A capture from an archive that has lost its sizes. Other files may follow it, so its own sections tell where it ends.

use std::rc::Rc;

use rdc_core::{
    Container, Source,
    container::{Section, SectionKind},
};

use super::{Error, Flaw, part::Part};

/// A section's header, with the longest name that RenderDoc gives one.
const USUAL_HEADER_BYTES: usize = 96;
/// How a binary section header begins.
const HEADER_START: [u8; 4] = [0; 4];

/// The capture at the start of `copy`, with the flaw that says whether the cut is inside it.
pub fn read(copy: &Rc<dyn Source>) -> Result<Container, Error> {
    let mut container = Container::read(copy.clone())?;
    let mut flaw = Flaw::Cut;
    if let Some(end) = end_if_whole(&container, copy)? {
        let capture: Rc<dyn Source> = Rc::new(Part::new(copy, 0, end));
        container = Container::read(capture)?;
        flaw = Flaw::CutLater;
    }
    flaw.add_to(&mut container);
    Ok(container)
}

/// The end of the last section. `None` if the capture is cut short.
fn end_if_whole(container: &Container, copy: &dyn Source) -> Result<Option<u64>, Error> {
    let last = container.sections.iter().take_while(|section| has_sound_name(section)).last();
    let Some(last) = last.filter(|last| !last.is_cut) else { return Ok(None) };
    let rest = copy.read_up_to(last.stored.end, USUAL_HEADER_BYTES)?;
    let may_be_header = rest.iter().zip(&HEADER_START).all(|(found, expected)| found == expected);
    let is_cut_in_header = may_be_header && (1..USUAL_HEADER_BYTES).contains(&rest.len());
    let has_frame = container.section(SectionKind::FRAME).is_some();
    Ok((has_frame && !is_cut_in_header).then_some(last.stored.end))
}

/// Another file's first bytes can pass for a section's header, but seldom with text for a name.
fn has_sound_name(section: &Section) -> bool {
    let is_binary = |letter: char| letter.is_control() || letter == char::REPLACEMENT_CHARACTER;
    !section.name.is_empty() && !section.name.contains(is_binary)
}
