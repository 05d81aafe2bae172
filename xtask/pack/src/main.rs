//! `pack FOLDER zip|tar.gz` writes `FOLDER.EXTENSION`, which holds the folder, and `FOLDER.EXTENSION.sha256`.

use std::{
    env,
    fs::{self, File},
    io::{self, Cursor},
    path::Path,
};

use anyhow::{Context, Result, bail};
use data_encoding::HEXLOWER;
use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};
use zip::{ZipWriter, write::SimpleFileOptions};

fn main() -> Result<()> {
    let [_, folder, extension] = &env::args().collect::<Vec<_>>()[..] else { bail!("usage: pack FOLDER zip|tar.gz") };
    let folder = Path::new(folder);
    let name = name_of(folder)?;
    let bytes = match extension.as_str() {
        "zip" => zip(folder, name)?,
        "tar.gz" => tar_gz(folder, name)?,
        _ => bail!("{extension} is neither zip nor tar.gz"),
    };
    let archive = format!("{name}.{extension}");
    // As `sha256sum --check` reads it.
    let checksum = format!("{}  {archive}\n", HEXLOWER.encode(&Sha256::digest(&bytes)));
    fs::write(folder.with_file_name(&archive), bytes)?;
    fs::write(folder.with_file_name(format!("{archive}.sha256")), checksum)?;
    println!("{}", folder.with_file_name(archive).display());
    Ok(())
}

fn name_of(path: &Path) -> Result<&str> {
    path.file_name().and_then(|name| name.to_str()).with_context(|| format!("{} has no plain name", path.display()))
}

fn tar_gz(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    // Not every unpacker reads GNU's sparse files.
    archive.sparse(false);
    archive.append_dir_all(name, folder)?;
    Ok(archive.into_inner()?.finish()?)
}

fn zip(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    add_to_zip(&mut archive, folder, name)?;
    Ok(archive.finish()?.into_inner())
}

fn add_to_zip(archive: &mut ZipWriter<Cursor<Vec<u8>>>, path: &Path, name: &str) -> Result<()> {
    if path.is_file() {
        archive.start_file(name, SimpleFileOptions::default())?;
        io::copy(&mut File::open(path)?, archive)?;
        return Ok(());
    }
    archive.add_directory(name, SimpleFileOptions::default())?;
    for entry in fs::read_dir(path)? {
        let path = entry?.path();
        add_to_zip(archive, &path, &format!("{name}/{}", name_of(&path)?))?;
    }
    Ok(())
}
