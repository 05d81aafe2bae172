//! A 7z file, by its directory. Its files lie in blocks, each of which is decoded from its start.

use std::io::{self, Read};

use rdc_core::limits;
use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, EncoderMethod, Error as SevenZipError, Password};

use super::{
    MOST_MEMORY_KIB, cut_7z,
    directory_size::{self, DirectorySize},
    meter::Meter,
    picker::Picker,
};
use crate::archive::{Error, Member};

const MOST_DIRECTORY_KIB: usize = (limits::ARCHIVE_DIRECTORY_BYTES >> 10) as usize;
/// The directory's dictionary, and a mebibyte for the decoder's tables.
const MOST_DIRECTORY_DECODER_KIB: usize = (limits::ARCHIVE_DIRECTORY_DICTIONARY_BYTES >> 10) as usize + 1024;
/// With more, the crate would hold whole blocks in memory.
const THREADS: u32 = 1;

pub fn walk(meter: &mut Meter, picker: &mut Picker) -> Result<(), Error> {
    // The crate has one limit for the directory and its decoder. Only a directory that is known to fit gets the higher.
    let most_kib = match directory_size::read(meter) {
        // The crate would search for one, in time that can grow with the square of the bytes searched.
        DirectorySize::Unwritten => return cut_7z::walk(meter, picker),
        DirectorySize::Unpacked(..=limits::ARCHIVE_DIRECTORY_BYTES) => MOST_DIRECTORY_DECODER_KIB,
        DirectorySize::Unpacked(_) | DirectorySize::Unknown => MOST_DIRECTORY_KIB,
    };
    let directory = Archive::read_with_memory_limit(&mut meter.input_from(0), &Password::empty(), most_kib);
    let mut archive = match directory.map_err(|error| cause(&error)) {
        Ok(archive) if archive.files.len() <= limits::ARCHIVE_ENTRIES => archive,
        Ok(_) => return Err(Error::TooManyEntries),
        Err(Error::Dictionary) => return Err(Error::Directory),
        Err(Error::Damaged(_)) => return cut_7z::walk(meter, picker),
        Err(error) => return Err(error),
    };
    // The picker checks the one file that matters. The crate would give up a block at any file's mismatch.
    let crcs: Vec<_> = archive.files.iter().map(|file| file.has_crc.then_some(file.crc as u32)).collect();
    archive.files.iter_mut().for_each(|file| file.has_crc = false);

    let mut blocks = vec![Vec::new(); archive.blocks.len()];
    for ((file, block), crc) in archive.files.iter().zip(&archive.stream_map.file_block_index).zip(crcs) {
        if let Some(files) = block.and_then(|block| blocks.get_mut(block)).filter(|_| file.has_stream) {
            files.push(File { member: Member { name: file.name.clone(), size: file.size }, crc });
        }
    }
    for (block, files) in blocks.into_iter().enumerate() {
        if !picker.is_satisfied() {
            walk_block(&archive, block, files, meter, picker)?;
        }
    }
    Ok(())
}

#[derive(Clone)]
struct File {
    member: Member,
    crc: Option<u32>,
}

/// `files` are those of the block that have bytes.
fn walk_block(
    archive: &Archive,
    block: usize,
    files: Vec<File>,
    meter: &mut Meter,
    picker: &mut Picker,
) -> Result<(), Error> {
    let password = Password::empty();
    let mut input = meter.input_from(0);
    let memory = MOST_MEMORY_KIB as usize;
    let decoder = BlockDecoder::new_with_memory_limit(THREADS, memory, block, archive, &password, &mut input);

    let mut files = files.into_iter();
    let decoded = decoder.for_each_entries(&mut |entry: &ArchiveEntry, contents: &mut dyn Read| {
        let Some(file) = entry.has_stream.then(|| files.next()).flatten() else { return Ok(true) };
        let contents = &mut meter.measure(contents);
        picker.offer(file.member, file.crc, contents).map_err(io::Error::other)?;
        let goes_on = files.len() > 0 && !picker.is_satisfied();
        if goes_on {
            // The crate would pass over the rest by itself, but unmetered.
            io::copy(contents, &mut io::sink())?;
        }
        Ok(goes_on)
    });
    let failure = match decoded {
        Ok(_) => return Ok(()),
        Err(SevenZipError::Io(error, _)) => Error::recover(error)?.into(),
        Err(failure) => failure,
    };
    files.try_for_each(|file| picker.offer_unreadable(file.member, cause(&failure)))
}

fn cause(error: &SevenZipError) -> Error {
    match error {
        SevenZipError::PasswordRequired => Error::Encrypted,
        // The crate names a method that it was built without.
        SevenZipError::UnsupportedCompressionMethod(name) if name == EncoderMethod::AES256_SHA256.name() => {
            Error::Encrypted
        }
        SevenZipError::UnsupportedCompressionMethod(name) => Error::Method(name.clone()),
        SevenZipError::MaxMemLimited { .. } => Error::Dictionary,
        SevenZipError::Io(error, _) => Error::Damaged(error.to_string()),
        other => Error::Damaged(other.to_string()),
    }
}
