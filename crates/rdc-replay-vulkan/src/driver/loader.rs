//! Finds the library through which Vulkan is called.
//!
//! Soundness: only libraries with the name of Vulkan's loader or of MoltenVK are loaded, from where they are installed.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use rdc_replay::{Result, fault};

use super::instance::{Instance, OLDEST_VERSION};

/// The loader comes first, as it brings layers and other drivers. MoltenVK can also be called without it.
const MACOS_LIBRARIES: [&str; 2] = ["libvulkan.1.dylib", "libMoltenVK.dylib"];
/// Those of Homebrew on Apple silicon; of the SDK's global installation, and Homebrew on Intel; and of MacPorts.
const MACOS_FOLDERS: [&str; 3] = ["/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"];

pub fn load() -> Result<ash::Entry> {
    if cfg!(target_os = "macos") {
        return first_with_device(Installations::find().libraries());
    }
    let loaded = unsafe { ash::Entry::load() };
    loaded.map_err(|error| fault!(Unsupported, "there is no Vulkan loader on this machine: {error}"))
}

/// A loader can be installed with no driver, and the SDK's finds its own only in a shell that has run `setup-env.sh`.
fn first_with_device(libraries: Vec<PathBuf>) -> Result<ash::Entry> {
    let mut failures = Vec::new();
    for library in libraries.iter().filter(|library| library.exists()) {
        match load_with_device(library) {
            Ok(entry) => return Ok(entry),
            Err(fault) => failures.push(format!("{}: {fault}", library.display())),
        }
    }
    if failures.is_empty() {
        let remedy = "install the Vulkan SDK, or run `brew install molten-vk`";
        return Err(fault!(Unsupported, "neither the Vulkan loader nor MoltenVK was found: {remedy}"));
    }
    Err(fault!(Unsupported, "{}", failures.join("; ")))
}

fn load_with_device(library: &Path) -> Result<ash::Entry> {
    let entry = unsafe { ash::Entry::load_from(library) }.map_err(|error| fault!(Unsupported, "{error}"))?;
    Instance::new(entry.clone(), OLDEST_VERSION)?.devices()?;
    Ok(entry)
}

/// Where a Mac's user may have put Vulkan. dyld searches only the first of these by itself.
#[derive(Default)]
struct Installations {
    library_path: Vec<PathBuf>,
    chosen_sdk: Option<PathBuf>,
    homebrew: Option<PathBuf>,
    /// The folders in `~/VulkanSDK`, each named after its version.
    home_sdks: Vec<PathBuf>,
}

impl Installations {
    fn find() -> Self {
        let home_sdks = env::home_dir().and_then(|home| fs::read_dir(home.join("VulkanSDK")).ok());
        Self {
            library_path: env::split_paths(&env::var_os("DYLD_LIBRARY_PATH").unwrap_or_default()).collect(),
            chosen_sdk: env::var_os("VULKAN_SDK").map(PathBuf::from),
            homebrew: env::var_os("HOMEBREW_PREFIX").map(PathBuf::from),
            home_sdks: home_sdks.into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
        }
    }

    /// The files to try, in order. None is relative, since the current folder may have come with a stranger's capture.
    fn libraries(mut self) -> Vec<PathBuf> {
        self.home_sdks.sort_by_key(|sdk| version_of(sdk));
        let mut folders = self.library_path;
        folders.extend([self.chosen_sdk, self.homebrew].into_iter().flatten().map(|prefix| prefix.join("lib")));
        folders.extend(MACOS_FOLDERS.map(PathBuf::from));
        folders.extend(self.home_sdks.iter().rev().map(|sdk| sdk.join("macOS/lib")));

        let mut libraries = Vec::new();
        for library in folders.iter().flat_map(|folder| MACOS_LIBRARIES.map(|name| folder.join(name))) {
            if library.has_root() && !libraries.contains(&library) {
                libraries.push(library);
            }
        }
        libraries
    }
}

fn version_of(sdk: &Path) -> Vec<u32> {
    let name = sdk.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').map_while(|number| number.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_is_searched_from_the_users_choice_to_the_oldest_sdk() {
        let installations = Installations {
            library_path: vec!["/own".into(), "".into(), "relative".into()],
            chosen_sdk: Some("/sdk/macOS".into()),
            homebrew: Some("/usr/local".into()),
            home_sdks: ["1.3.296.0", "1.4.309.0", "1.3.99.0"].map(|name| Path::new("/VulkanSDK").join(name)).into(),
        };
        let folders = [
            "/own",
            "/sdk/macOS/lib",
            "/usr/local/lib",
            "/opt/homebrew/lib",
            "/opt/local/lib",
            "/VulkanSDK/1.4.309.0/macOS/lib",
            "/VulkanSDK/1.3.296.0/macOS/lib",
            "/VulkanSDK/1.3.99.0/macOS/lib",
        ];
        let both = |folder| ["libvulkan.1.dylib", "libMoltenVK.dylib"].map(|name| Path::new(folder).join(name));
        assert_eq!(installations.libraries(), folders.map(both).concat());
        assert_eq!(Installations::default().libraries()[..2], both("/opt/homebrew/lib"));
    }

    #[test]
    fn a_failed_search_names_each_library_or_what_to_install() {
        let failure = |libraries| first_with_device(libraries).err().unwrap().to_string();
        let [absent, no_library] =
            ["absent", "Cargo.toml"].map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
        assert!(failure(vec![absent.clone()]).contains("brew install molten-vk"));
        assert!(failure(vec![absent, no_library.clone()]).starts_with(&format!("{}: ", no_library.display())));
    }
}
