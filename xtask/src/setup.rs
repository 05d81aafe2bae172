//! Installs what tests and checks need, and says so. Where it cannot, it gives the command.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, bail};

use crate::shell::{self, command, is_on_path, run};

/// Each package manager's command. A [`Need`] names its packages in this order.
const MANAGERS: [&[&str]; 3] = [
    &["apt-get", "install", "-y", "--no-install-recommends"],
    &["dnf", "install", "-y"],
    &["pacman", "-S", "--needed", "--noconfirm"],
];
/// The driver that the expected Vulkan results come from.
const LAVAPIPE: &str = "mesa-lavapipe=26.2.3";

const SWIFTSHADER: &str = "RDSCOPE_SWIFTSHADER";
/// Those of Debian and Arch, of Fedora, and of Google's own package.
const CHROMIUM_FOLDERS: [&str; 3] = ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"];
const NVPERF: &str = "nvidia-cuda-cupti==13.0.85";
const ACTIONLINT: &str = "actionlint=1.7.12";
const SEMVER_CHECKS: &str = "cargo-semver-checks@0.51.0";

pub struct Need(Sign, [&'static str; 3]);

/// What shows that a need is met.
enum Sign {
    /// Any of these.
    Program(&'static [&'static str]),
    Library(&'static str),
    PythonModule(&'static str),
}

pub const BROWSER: &[Need] = &[
    Need(
        Sign::Program(&["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]),
        ["chromium fonts-liberation", "chromium", "chromium"],
    ),
    Need(Sign::Program(&["firefox-esr", "firefox"]), ["firefox-esr", "firefox", "firefox"]),
];
/// The tests of edited shaders hold our own compiler to them.
pub const SHADER_TOOLS: &[Need] = &[
    Need(Sign::Program(&["glslang", "glslangValidator"]), ["glslang-tools", "glslang", "glslang"]),
    Need(Sign::Program(&["spirv-val"]), ["spirv-tools", "spirv-tools", "spirv-tools"]),
];
/// The tests hold real output to the published schemas with it.
pub const SCHEMA_VALIDATOR: &[Need] =
    &[Need(Sign::PythonModule("jsonschema"), ["python3-jsonschema", "python3-jsonschema", "python-jsonschema"])];

/// For GLX, and for Wine.
pub const X_SERVER: &[Need] = &[
    Need(Sign::Program(&["Xvfb"]), ["xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"]),
    Need(Sign::Library("libGLX_mesa.so.0"), ["libglx-mesa0", "mesa-libGL", "mesa"]),
];
/// It gives the tests a terminal.
pub const SCRIPT: &[Need] = &[Need(Sign::Program(&["script"]), ["bsdutils", "util-linux-script", "util-linux"])];
pub const WINE: &[Need] = &[Need(Sign::Program(&["wine"]), ["wine wine64", "wine", "wine"])];
pub const MINGW_GCC: &str = "x86_64-w64-mingw32-gcc";
pub const MINGW: &[Need] = &[Need(
    Sign::Program(&[MINGW_GCC]),
    ["gcc-mingw-w64-x86-64", "mingw64-gcc mingw64-winpthreads-static", "mingw-w64-gcc"],
)];

const PIP: &[Need] = &[Need(Sign::Program(&["pip3", "pip"]), ["python3-pip", "python3-pip", "python-pip"])];
pub const NODE: &[Need] = &[Need(Sign::Program(&["npx"]), ["npm", "npm", "npm"])];
pub const PYTHON: &[Need] = &[
    Need(Sign::PythonModule("numpy"), ["python3-numpy", "python3-numpy", "python-numpy"]),
    Need(Sign::PythonModule("PIL"), ["python3-pil", "python3-pillow", "python-pillow"]),
];
/// The reference, which only the conformance checks run.
pub const RENDERDOC: &[Need] = &[
    Need(Sign::PythonModule("renderdoc"), ["python3-renderdoc", "renderdoc", "renderdoc"]),
    Need(Sign::Program(&["renderdoccmd"]), ["renderdoccmd", "renderdoc", "renderdoc"]),
    Need(Sign::Program(&["xvfb-run"]), ["xvfb libglx-mesa0", "xorg-x11-server-Xvfb", "xorg-server-xvfb"]),
    // `xvfb-run` needs it, and the tests install Xvfb without.
    Need(Sign::Program(&["xauth"]), ["xauth", "xorg-x11-xauth", "xorg-xauth"]),
];
const DRIVERS: &[Need] = &[
    Need(Sign::Library("libEGL.so.1"), ["libegl1", "libglvnd-egl", "libglvnd"]),
    Need(Sign::Library("libEGL_mesa.so.0"), ["libegl-mesa0 libgl1-mesa-dri", "mesa-libEGL mesa-dri-drivers", "mesa"]),
    Need(Sign::Library("libGL.so.1"), ["libgl1", "mesa-libGL", "libglvnd"]),
    Need(Sign::Library("libGLESv2.so.2"), ["libgles2", "libglvnd-gles", "libglvnd"]),
    Need(Sign::Library("libvulkan.so.1"), ["libvulkan1", "vulkan-loader", "vulkan-icd-loader"]),
    Need(
        Sign::Library("libVkLayer_khronos_validation.so"),
        ["vulkan-validationlayers", "vulkan-validation-layers", "vulkan-validation-layers"],
    ),
];
const SYSTEM_LAVAPIPE: &[Need] =
    &[Need(Sign::Library("libvulkan_lvp.so"), ["mesa-vulkan-drivers", "mesa-vulkan-drivers", "vulkan-swrast"])];

impl Sign {
    fn is_there(&self) -> bool {
        match self {
            Self::Program(names) => names.iter().any(|name| is_on_path(name)),
            Self::Library(name) => {
                let multiarch = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
                [&multiarch, "/usr/lib64", "/usr/lib"].iter().any(|folder| Path::new(folder).join(name).exists())
            }
            Self::PythonModule(name) => {
                let mut python = command("/usr/bin/python3", &["-c", &format!("import {name}")]);
                python.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
            }
        }
    }
}

/// Installs the software drivers, and gives the environment that selects the Vulkan one.
pub fn drivers() -> Result<Option<(&'static str, PathBuf)>> {
    install(DRIVERS)?;
    let folder = shell::cache().join("lavapipe");
    let manifest = folder.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH));
    if !manifest.exists() {
        from_conda(&folder, &[LAVAPIPE])?;
    }
    if manifest.exists() {
        return Ok(Some(("VK_ICD_FILENAMES", manifest)));
    }
    eprintln!("Using this system's lavapipe. For the one that the tests were written against, run:\n");
    eprintln!("    micromamba create -y -p {} -c conda-forge {LAVAPIPE}\n", folder.display());
    install(SYSTEM_LAVAPIPE).map(|()| None)
}

/// Gives the environment that names the second Vulkan driver, which comes with Chromium. Only Linux's tests use it.
pub fn swiftshader() -> Result<Option<(&'static str, PathBuf)>> {
    if !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let manifests = CHROMIUM_FOLDERS.map(|folder| Path::new(folder).join("vk_swiftshader_icd.json"));
    let named = std::env::var_os(SWIFTSHADER).map(PathBuf::from);
    let Some(manifest) = named.or_else(|| manifests.into_iter().find(|manifest| manifest.exists())) else {
        bail!("vk_swiftshader_icd.json is in none of {}. Set {SWIFTSHADER} to its path", CHROMIUM_FOLDERS.join(", "));
    };
    Ok(Some((SWIFTSHADER, manifest)))
}

/// Installs NVIDIA's library of counters, which lists and plans them with no GPU, and gives the environment that names it.
pub fn nvperf() -> Result<(&'static str, PathBuf)> {
    let package = shell::cache().join(NVPERF);
    if !package.exists() {
        install(PIP)?;
        eprintln!("Installing {NVPERF} into {}", package.display());
        run(command("python3", &["-m", "pip", "install", "--quiet", "--no-deps", NVPERF, "--target"]).arg(&package))?;
    }
    Ok(("RDSCOPE_NVPERF", package.join("nvidia/cu13/lib")))
}

/// Installs the checker of GitHub workflows, and gives its path.
pub fn actionlint() -> Result<PathBuf> {
    let folder = shell::cache().join(ACTIONLINT.replace('=', "-"));
    let program = folder.join("bin/actionlint");
    if !program.exists() {
        from_conda(&folder, &[ACTIONLINT])?;
    }
    match program.exists() {
        true => Ok(program),
        false if is_on_path("actionlint") => Ok("actionlint".into()),
        false => bail!("install actionlint, or micromamba, which then gets it from conda-forge"),
    }
}

/// Builds `cargo semver-checks`, and gives its path.
pub fn semver_checks() -> Result<PathBuf> {
    let folder = shell::cache().join(SEMVER_CHECKS);
    let program = folder.join(format!("bin/cargo-semver-checks{}", std::env::consts::EXE_SUFFIX));
    if !program.exists() {
        eprintln!("Installing {SEMVER_CHECKS} into {}", folder.display());
        // Optimising it takes far longer than running it unoptimised.
        let settings = ["profile.dev.package.'*'.opt-level=0", "profile.dev.debug=false", "build.incremental=false"];
        let mut install = shell::cargo(&["install", "--locked", "--debug", SEMVER_CHECKS, "--root"]);
        run(install.arg(&folder).args(settings.map(|setting| format!("--config={setting}"))))?;
    }
    Ok(program)
}

pub fn install(needs: &[Need]) -> Result<()> {
    let missing: Vec<_> = needs.iter().filter(|need| !need.0.is_there()).collect();
    // Elsewhere these have other names and places, and a test that lacks one says so.
    if missing.is_empty() || !cfg!(target_os = "linux") {
        return Ok(());
    }
    let packages = |manager: usize| missing.iter().flat_map(move |need| need.1[manager].split(' ')).collect::<Vec<_>>();
    let Some(manager) = MANAGERS.iter().position(|manager| is_on_path(manager[0])) else {
        bail!("install your system's equivalents of these Debian packages: {}", packages(0).join(" "));
    };
    let install = [MANAGERS[manager], &packages(manager)].concat();
    eprintln!("Installing {}", packages(manager).join(" "));
    if install[0] == "apt-get" {
        // One source that fails need not stop the others.
        _ = as_root(&["apt-get", "update"]);
    }
    as_root(&install).or_else(|error| bail!("{error:#}. Install them with:\n\n    sudo {}", install.join(" ")))
}

fn as_root(line: &[&str]) -> Result<()> {
    let sudo: &[&str] = match shell::output(&mut command("id", &["-u"]))?.trim() {
        "0" => &[],
        _ if io::stdin().is_terminal() => &["sudo"],
        _ => &["sudo", "--non-interactive"],
    };
    let line = [sudo, line].concat();
    run(command(line[0], &line[1..]).env("DEBIAN_FRONTEND", "noninteractive"))
}

/// Adds packages to the environment in `folder`. It does nothing on a machine with no conda client.
pub fn from_conda(folder: &Path, packages: &[&str]) -> Result<()> {
    let Some(client) = ["micromamba", "mamba", "conda"].into_iter().find(|client| is_on_path(client)) else {
        return Ok(());
    };
    eprintln!("Installing {} from conda-forge into {}", packages.join(" "), folder.display());
    let verb = if folder.join("conda-meta").exists() { "install" } else { "create" };
    let mut conda = command(client, &[verb, "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    run(conda.arg(folder).args(packages)).with_context(|| format!("{} could not be installed", packages.join(" ")))
}
