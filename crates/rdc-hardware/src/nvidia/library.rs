//! Finds NvPerf where its packages put it, and calls it.

use std::{
    env::{self, consts},
    ffi::CString,
    path::{Path, PathBuf},
    ptr,
    sync::OnceLock,
};

use rdc_replay::{Fault, FaultKind, Result, fault};

use super::functions::{ConfigCreate, Function, Handle, InitializeHost, SetLibraryLoadPaths};

/// Names the library's folder, in place of the search.
const VARIABLE: &str = "RDSCOPE_NVPERF";
/// CUDA's, and the Nsight Perf SDK's.
const STEMS: [&str; 2] = ["nvperf_host", "nvperf_grfx_host"];
const ROOT_VARIABLES: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"];
const ROOTS: [&str; 5] = ["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda", "/usr/local", "/usr"];
/// Within a root: where the CUDA toolkit, conda and pip put it.
const FOLDERS: [&str; 6] = [
    "extras/CUPTI/lib64",
    "lib64",
    "targets/*/lib",
    "lib/python3*/*-packages/nvidia/*/lib",
    "Lib/site-packages/nvidia/*/bin",
    "Lib/site-packages/nvidia/*/bin/*",
];

pub struct Library(libloading::Library);

/// Bytes for the library, which wants them aligned to eight.
#[derive(Clone, Default)]
pub struct Image {
    words: Vec<u64>,
    pub size: usize,
}

impl Image {
    pub fn new(size: usize) -> Self {
        Self { words: vec![0; size.div_ceil(8)], size }
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.words.as_ptr().cast()
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
    }

    /// Makes it so many zeros. It keeps its memory if it can, as the kernel is slow to hand out pages.
    pub fn reset(&mut self, size: usize) {
        match self.words.get_mut(..size.div_ceil(8)) {
            Some(words) => words.fill(0),
            // What is to spare costs nothing until it is written.
            None => *self = Self::new(size + size / 4),
        }
        self.size = size;
    }

    /// It stays at its address. `other` has its size.
    pub fn overwrite(&mut self, other: &Self) {
        self.words.copy_from_slice(&other.words);
    }
}

impl Library {
    /// It is loaded once and never unloaded, as it hooks into the driver.
    pub fn get() -> Result<&'static Self> {
        static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();
        LIBRARY.get_or_init(Self::find).as_ref().map_err(Fault::clone)
    }

    fn find() -> Result<Self> {
        let advice = format!(
            "Install the CUDA toolkit 13 or `pip install --user nvidia-cuda-cupti`, or name its folder in {VARIABLE}"
        );
        let mut refusal = None;
        for path in candidates() {
            // SAFETY: it is NVIDIA's library, from a folder that the user or the system owns.
            match unsafe { libloading::Library::new(&path) }.map(|library| Self(library).initialise(&path)) {
                Ok(Ok(library)) => return Ok(library),
                Ok(Err(fault)) => refusal = Some(format!("{} cannot be used: {fault}", path.display())),
                Err(error) if path.is_absolute() => refusal = Some(error.to_string()),
                Err(_) => {}
            }
        }
        let missing = || format!("{} was not found", file_name(STEMS[0]));
        Err(fault!(Unsupported, "{}. {advice}", refusal.unwrap_or_else(missing)))
    }

    fn initialise(self, path: &Path) -> Result<Self> {
        self.function::<ConfigCreate>()?;
        // It loads its other half from the same folder.
        let folder = path.parent().filter(|_| path.is_absolute());
        if let Some(folder) = folder.and_then(|folder| CString::new(folder.to_str()?).ok()) {
            unsafe { self.call(SetLibraryLoadPaths { count: 1, paths: &folder.as_ptr() }) }?;
        }
        unsafe { self.call(InitializeHost {}) }?;
        Ok(self)
    }

    fn function<F: Function>(&self) -> Result<unsafe extern "C" fn(*mut Call<F>) -> u32> {
        // SAFETY: every function of the library has this signature.
        let found = unsafe { self.0.get(F::SYMBOL.as_bytes()) }.map(|symbol| *symbol);
        found.map_err(|_| fault!(Unsupported, "it is too old, as it lacks {}", F::SYMBOL))
    }

    /// Gives the structure back, with its results.
    ///
    /// # Safety
    /// Each pointer in it is null where the function allows that, or is valid for the length that goes with it.
    pub unsafe fn call<F: Function>(&self, fields: F) -> Result<F> {
        let mut call = Call { size: size_of::<Call<()>>() + F::SIZE, private: ptr::null_mut(), fields };
        match unsafe { self.function()?(&raw mut call) } {
            0 => Ok(call.fields),
            status => Err(status_fault(status, F::SYMBOL)),
        }
    }
}

#[repr(C)]
struct Call<F> {
    size: usize,
    private: Handle,
    fields: F,
}

fn file_name(stem: &str) -> String {
    format!("{}{stem}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
}

/// Files that exist, and then bare names for the system's own search.
fn candidates() -> Vec<PathBuf> {
    let names = STEMS.map(file_name);
    if let Some(folder) = env::var_os(VARIABLE).and_then(|folder| std::path::absolute(folder).ok()) {
        return names.iter().map(|name| folder.join(name)).filter(|path| path.exists()).collect();
    }
    let named = ROOT_VARIABLES.into_iter().filter_map(env::var_os).map(PathBuf::from);
    let named = named.chain(env::home_dir().map(|home| home.join(".local"))).filter(|root| root.is_absolute());
    let roots = named.map(|root| glob::Pattern::escape(&root.to_string_lossy())).chain(ROOTS.map(String::from));
    let folders = roots.flat_map(|root| FOLDERS.map(|folder| format!("{root}/{folder}")));
    let patterns = folders.flat_map(|folder| names.each_ref().map(|name| format!("{folder}/{name}")));
    let found = patterns.flat_map(|pattern| glob::glob(&pattern).into_iter().flatten().flatten());
    found.chain(names.iter().map(PathBuf::from)).collect()
}

fn status_fault(status: u32, function: &str) -> Fault {
    let cause = match status {
        4 => "NvPerf cannot load libnvperf_target, which belongs beside it",
        10 => "NvPerf finds no NVIDIA driver",
        11 => "there is no memory for NvPerf's samples",
        14 => "NvPerf does not support this GPU",
        15 => "the NVIDIA driver is too old for this NvPerf",
        17 | 25 => {
            "the driver keeps its counters from this user. Run as root, or allow them: on Linux with the module option \
             NVreg_RestrictProfilingToAdminUsers=0, and on Windows in the control panel's developer settings"
        }
        20 => "another profiler holds the GPU's counters, such as Nsight or DCGM",
        24 => "NvPerf does not support virtual GPUs",
        _ => return fault!(Driver, "{function} failed with status {status}"),
    };
    Fault::new(FaultKind::Unsupported, cause)
}
