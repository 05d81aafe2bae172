//! Builds the site, into `target/page`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    shell::{self, entries},
    toolchain::{self, WASM},
};

const MODULES: [&str; 2] = ["page", "decoders"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// Unoptimised, with its functions' names.
    Dev,
    /// Quick to run and to build, for a page that comes from the user's own machine.
    Local,
    /// Small, for a page that crosses a network.
    Dist,
}

impl Profile {
    /// `Local`, unless the environment asks for the page that is shipped, as CI's does.
    pub fn optimised() -> Self {
        if env::var_os("RDSCOPE_DIST_PAGE").is_some() { Self::Dist } else { Self::Local }
    }

    /// Its name in the workspace's manifest.
    fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Local => "page",
            Self::Dist => "page-dist",
        }
    }

    /// Where cargo leaves its modules.
    fn output(self) -> PathBuf {
        let folder = if self == Self::Dev { "debug" } else { self.name() };
        toolchain::target_folder().join(WASM).join(folder)
    }
}

pub fn folder() -> PathBuf {
    shell::target().join("page")
}

pub fn build(profile: Profile) -> Result<()> {
    build_beside(profile, Vec::new())
}

/// Runs `others` meanwhile, since each build has long stretches that use one core.
pub fn build_beside(profile: Profile, others: Vec<Command>) -> Result<()> {
    let modules = toolchain::cargo_for(WASM, &["build", "--package", "web-ui", "--bins", "--profile", profile.name()])?;
    let binder = native_build(&["--release", "--bin", "bind-page"]);
    let page = Box::new(move || {
        shell::run_together(vec![modules, binder])?;
        assemble(profile)
    });
    shell::together(vec![page, Box::new(|| shell::run_together(others))])
}

/// `cargo build` for the binder or the sidecar. Naming both gives their common dependencies one set of features.
pub fn native_build(args: &[&str]) -> Command {
    let mut cargo = shell::cargo(&["build", "--package", "bind-page", "--package", "replay-sidecar"]);
    cargo.args(args).env("RDSCOPE_PAGE", folder());
    cargo
}

fn assemble(profile: Profile) -> Result<()> {
    let site = folder();
    fs::create_dir_all(&site)?;
    for module in MODULES {
        bind(module, profile, &site)?;
    }
    let www = shell::root().join("www");
    for file in entries(&www)?.iter().filter(|path| path.is_file()) {
        write_if_changed(&site.join(file.strip_prefix(&www)?), &fs::read(file)?)?;
    }
    write_if_changed(&site.join("style.css"), style_sheet(&www.join("css"))?.as_bytes())
}

/// Writes a module's JavaScript and its final wasm, unless they are those of this very build.
fn bind(module: &str, profile: Profile, site: &Path) -> Result<()> {
    let built = profile.output().join(format!("{module}.wasm"));
    let built_at = built.metadata()?.modified()?;
    let bound = site.join(format!("{module}_bg.wasm"));
    if bound.metadata().and_then(|bound| bound.modified()).is_ok_and(|bound_at| bound_at == built_at) {
        return Ok(());
    }
    shell::announce("Binding", &format!("{module}.wasm"));
    let mut binder = shell::command(shell::binary("release", "bind-page"), &[]);
    binder.arg(&built).arg(site);
    if module == "page" {
        binder.arg("--split");
    }
    if profile != Profile::Dev {
        binder.arg("--strip");
    }
    shell::run(&mut binder)?;
    Ok(fs::File::options().write(true).open(bound)?.set_modified(built_at)?)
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
