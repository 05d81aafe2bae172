//! The keeper as a real process: the test's own binary, started again.

use std::{env, fs, path::Path, process::Command};

use super::{
    clocks::Clocks,
    fake::{self, STATE},
    keeper::{StableClocks, keep},
    library::Gpu,
};

/// Set in the keeper, to the folder that stands for the kernel's devices.
const DEVICES: &str = "RDSCOPE_TEST_DEVICES";
const LIMITS: [&str; 2] = ["0000:03:00.0/tile0/gt0/freq0/min_freq", "0000:03:00.0/tile0/gt0/freq0/max_freq"];

fn be_the_keeper(devices: &Path) -> ! {
    println!();
    STATE.with_borrow_mut(|state| state.limits = LIMITS.map(|name| devices.join(name)).into());
    let kept = keep(|| Clocks::save_in(unsafe { Gpu::choose(fake::open, Some(0x56a0), None) }?, devices));
    std::process::exit(kept.is_err().into())
}

#[test]
fn the_clocks_are_restored_however_either_process_ends() {
    if let Some(devices) = env::var_os(DEVICES) {
        be_the_keeper(devices.as_ref());
    }
    let devices = tempfile::tempdir().unwrap();
    let paths = LIMITS.map(|name| devices.path().join(name));
    fs::create_dir_all(paths[0].parent().unwrap()).unwrap();
    let (own, held) = (["400", "1500"], ["1300", "1300"]);
    paths.iter().zip(own).for_each(|(path, limit)| fs::write(path, limit).unwrap());
    let limits = || paths.each_ref().map(|path| fs::read_to_string(path).unwrap());
    let hold = |gpu| {
        let mut keeper = Command::new(env::current_exe().unwrap());
        keeper.args(["restored_however_either_process_ends", "--nocapture"]).env(DEVICES, devices.path());
        StableClocks::hold(gpu, "Mesa", &mut keeper)
    };

    assert!(hold("llvmpipe").err().unwrap().to_string().ends_with("llvmpipe is none"));
    assert_eq!(limits(), own);

    // An error drops it. A second holder is refused, and undoes nothing.
    let clocks = hold("Intel(R) Arc(tm) A770").unwrap();
    assert_eq!(clocks.megahertz, 1300);
    assert!(hold("Intel").err().unwrap().to_string().contains("another rdscope"));
    assert_eq!(limits(), held);
    drop(clocks);
    assert_eq!(limits(), own);

    // A signal reaches both processes, and the parent dies of it, which only closes the pipe.
    let mut clocks = hold("Intel").unwrap();
    for signal in [libc::SIGINT, libc::SIGHUP, libc::SIGTERM] {
        assert_eq!(unsafe { libc::kill(clocks.keeper.id().cast_signed(), signal) }, 0);
    }
    assert!(clocks.keeper.wait().unwrap().success());
    assert_eq!(limits(), own);

    // The keeper is killed.
    let mut clocks = hold("Intel").unwrap();
    clocks.keeper.kill().unwrap();
    clocks.keeper.wait().unwrap();
    assert_eq!(limits(), held);
    clocks.release().unwrap();
    assert_eq!(limits(), own);
}
