//! Writes a module's JavaScript and its final wasm into the site. `cargo xtask page` runs this.

use std::{env, fs, path::Path};

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let [wasm, site, flags @ ..] = args.as_slice() else { bail!("usage: bind-page WASM SITE [--split] [--strip]") };
    let wasm = Path::new(wasm);
    let site = Path::new(site);
    let splits = flags.iter().any(|flag| flag == "--split");
    let strips = flags.iter().any(|flag| flag == "--strip");

    let name = wasm.file_stem().unwrap_or_default().to_string_lossy();
    let module = if splits { split(wasm, site)? } else { fs::read(wasm)? };
    let mut bindgen = Bindgen::new();
    bindgen.input_bytes(&name, module);
    bindgen.web(true)?.typescript(false).omit_default_module_path(false).demangle(false);
    // The part that is fetched later imports the linker's exports.
    bindgen.keep_lld_exports(splits);
    bindgen.remove_name_section(strips).remove_producers_section(strips);
    bindgen.generate(site)
}

/// Writes the part of the page's module that is fetched later, and gives the rest.
#[cfg(feature = "split")]
fn split(wasm: &Path, site: &Path) -> Result<Vec<u8>> {
    let whole = fs::read(wasm)?;
    let first_part = wasm.with_extension("first.wasm");
    let mut options = wasm_split_cli_support::Options::new(&whole);
    options.output_dir = site;
    options.main_out_path = &first_part;
    options.main_module = "./page.js";
    options.link_name = "./split.js";
    wasm_split_cli_support::transform(options).map_err(|error| anyhow::anyhow!("{error:#}"))?;
    Ok(fs::read(first_part)?)
}

#[cfg(not(feature = "split"))]
fn split(_: &Path, _: &Path) -> Result<Vec<u8>> {
    bail!("--split needs the `split` feature")
}
