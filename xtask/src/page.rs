//! Builds the site, into `target/page`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::Options;

use crate::{
    shell::{self, entries},
    toolchain,
};

const MODULES: [&str; 2] = ["page", "decoders"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// Quick to build.
    Dev,
    /// What users get.
    Small,
}

pub fn folder() -> PathBuf {
    shell::target().join("page")
}

pub fn build(profile: Profile) -> Result<()> {
    let (name, output) = if profile == Profile::Dev { ("dev", "debug") } else { ("wasm", "wasm") };
    shell::run(&mut toolchain::cargo_for(
        toolchain::WASM,
        &["build", "--package", "web-ui", "--bins", "--profile", name],
    )?)?;
    let (site, built) = (folder(), shell::target().join("wasm").join(toolchain::WASM).join(output));
    fs::create_dir_all(&site)?;
    for module in MODULES {
        bind(&built.join(format!("{module}.wasm")), profile, &site)?;
    }
    let www = shell::root().join("www");
    for file in entries(&www)?.iter().filter(|path| path.is_file()) {
        write_if_changed(&site.join(file.strip_prefix(&www)?), &fs::read(file)?)?;
    }
    write_if_changed(&site.join("style.css"), style_sheet(&www.join("css"))?.as_bytes())
}

/// Writes a module's JavaScript and its final wasm, unless they are those of this very build.
fn bind(wasm: &Path, profile: Profile, site: &Path) -> Result<()> {
    let name = wasm.file_stem().unwrap_or_default().to_string_lossy();
    let (bound, built_at) = (site.join(format!("{name}_bg.wasm")), wasm.metadata()?.modified()?);
    if bound.metadata().and_then(|bound| bound.modified()).is_ok_and(|bound_at| bound_at == built_at) {
        return Ok(());
    }
    let is_small = profile == Profile::Small;
    let mut bindgen = Bindgen::new();
    bindgen.input_bytes(&name, if name == "page" { split(wasm, site)? } else { fs::read(wasm)? });
    bindgen.web(true)?.typescript(false).omit_default_module_path(false).demangle(false);
    bindgen.keep_lld_exports(name == "page");
    bindgen.remove_name_section(is_small).remove_producers_section(is_small).generate(site)?;
    Ok(fs::File::options().write(true).open(bound)?.set_modified(built_at)?)
}

/// Writes the part of the page's module that is fetched later, and gives the rest.
fn split(wasm: &Path, site: &Path) -> Result<Vec<u8>> {
    let (whole, rest) = (fs::read(wasm)?, wasm.with_extension("first.wasm"));
    let mut options = Options::new(&whole);
    (options.output_dir, options.main_out_path) = (site, &rest);
    (options.main_module, options.link_name) = ("./page.js", "./split.js");
    wasm_split_cli_support::transform(options).map_err(|error| anyhow!("{error:#}"))?;
    Ok(fs::read(rest)?)
}

/// The shared sheets first, so that a panel's own rules win.
fn style_sheet(css: &Path) -> Result<String> {
    let shared = ["base.css", "widgets.css", "app.css"].map(|name| css.join(name));
    let sheets = shared.into_iter().chain(entries(&css.join("panels"))?).map(fs::read_to_string);
    Ok(sheets.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// An unchanged file keeps its time, so the binary that embeds it is not built again.
fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == bytes) {
        fs::write(path, bytes)?;
    }
    Ok(())
}
