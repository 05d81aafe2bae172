//! Builds the site, into `target/page`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::mpsc,
};

use anyhow::Result;

use crate::{
    editor, offline, setup,
    shell::{self, entries},
    toolchain::{self, WASM},
};

const MODULES: [&str; 3] = ["page", "decoders", "cpu"];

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

    /// Whether the panels are a file of their own. That shortens only a download.
    fn is_split(self) -> bool {
        self == Self::Dist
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
    build_beside(profile, None)
}

/// Runs a native build meanwhile, since each build has long stretches that use one core.
pub fn build_beside(profile: Profile, native: Option<Command>) -> Result<()> {
    let mut modules = toolchain::cargo_for(WASM, &["build", "--package", "web-ui", "--package", "web-cpu", "--bins"])?;
    modules.args(["--profile", profile.name()]);
    if profile.is_split() {
        modules.args(["--features", "web-ui/split"]);
    }
    let binder = native_build(profile, &["--release", "--bin", "bind-page"]);
    let (binder_is_built, wait_for_binder) = mpsc::channel();
    let native_side = move || {
        shell::run_sharing_cores(binder)?;
        // Nobody waits if the modules failed, and that error is theirs to give.
        _ = binder_is_built.send(());
        native.map_or(Ok(()), shell::run_sharing_cores)
    };
    let wasm_side = move || {
        shell::run_sharing_cores(modules)?;
        wait_for_binder.recv()?;
        assemble(profile)
    };
    shell::together(vec![Box::new(native_side), Box::new(wasm_side)])
}

/// `cargo build` for the binder or the sidecar. Naming both gives their common dependencies one set of features.
pub fn native_build(page: Profile, args: &[&str]) -> Command {
    let mut cargo = shell::cargo(&["build", "--package", "bind-page", "--package", "replay-sidecar"]);
    cargo.args(args).env("RDSCOPE_PAGE", folder());
    if page.is_split() {
        cargo.args(["--features", "bind-page/split"]);
    }
    cargo
}

fn assemble(profile: Profile) -> Result<()> {
    let site = folder();
    fs::create_dir_all(&site)?;
    for module in MODULES {
        bind(module, profile, &site)?;
    }
    add_editor(profile, &site)?;
    let www = shell::root().join("www");
    for file in entries(&www)?.iter().filter(|path| path.is_file()) {
        write_if_changed(&site.join(file.strip_prefix(&www)?), &fs::read(file)?)?;
    }
    write_if_changed(&site.join("style.css"), style_sheet(&www.join("css"))?.as_bytes())?;
    offline::write_list(&site)
}

/// The page works without it, so only the one that is shipped installs npm, or fails for want of it.
fn add_editor(profile: Profile, site: &Path) -> Result<()> {
    if profile == Profile::Dist {
        return setup::install(setup::NODE).and_then(|()| editor::add_to(site));
    }
    if let Err(cause) = editor::add_to(site) {
        eprintln!("warning: the page will edit shaders in a plain text box, as CodeMirror is missing: {cause:#}");
    }
    Ok(())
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
        remove_split_parts(site)?;
        binder.args(profile.is_split().then_some("--split"));
    }
    if profile != Profile::Dev {
        binder.arg("--strip");
    }
    shell::run(&mut binder)?;
    Ok(fs::File::options().write(true).open(bound)?.set_modified(built_at)?)
}

/// Removes what splitting an earlier build wrote, so that it is not embedded with a page that is whole.
fn remove_split_parts(site: &Path) -> Result<()> {
    let is_part = |path: &&PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"split"));
    Ok(entries(site)?.iter().filter(is_part).try_for_each(fs::remove_file)?)
}

/// The shared sheets first, so that a panel's own rules win.
fn style_sheet(css: &Path) -> Result<String> {
    let shared = ["base.css", "widgets.css", "picture.css", "app.css", "navigator.css"].map(|name| css.join(name));
    let sheets = shared.into_iter().chain(entries(&css.join("panels"))?).map(fs::read_to_string);
    Ok(sheets.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// An unchanged file keeps its time, so the binary that embeds it is not built again.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == bytes) {
        fs::write(path, bytes)?;
    }
    Ok(())
}
