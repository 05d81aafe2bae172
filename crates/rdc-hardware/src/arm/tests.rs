use std::{path::Path, time::Duration};

use rdc_replay::counters::sampled::{SampleClock, Sampler};

use super::{
    Mali,
    fake::Driver,
    kernel::{self, COMMAND_STREAM_VERSION, JOB_MANAGER_VERSION, prfcnt, vinstr},
};

const G52: u64 = 0x7402_1000;
const G610: u64 = 0xa867_0000;
const G720: u64 = 0xc870_0000;
const G1: u64 = 0x0e08_0000_f000_0000;

fn refusal(driver: Driver) -> String {
    Mali::new(Box::new(driver)).err().unwrap().to_string()
}

#[test]
fn both_interfaces_give_sums_over_the_blocks_that_exist() {
    let mut short_of_memory = Driver::new(G52, JOB_MANAGER_VERSION, 11, 31);
    short_of_memory.is_short_of_memory = true;
    for (driver, gpu_cycles, filter_cycles) in [
        (short_of_memory, 6.0, 43.0),
        (Driver::new(G52, JOB_MANAGER_VERSION, 11, 31), 6.0, 43.0),
        (Driver::new(G52, JOB_MANAGER_VERSION, 11, 37), 6.0, 43.0),
        (Driver::new(G610, COMMAND_STREAM_VERSION, 1, 14), 4.0, 39.0),
        (Driver::new(G1, COMMAND_STREAM_VERSION, 1, 36), 4.0, 39.0),
    ] {
        let mali = Mali::new(Box::new(driver)).unwrap();
        let keys = ["tiler_busy", "gpu_cycles", "bytes_read", "filter_cycles"].map(|name| format!("arm.{name}"));
        let mut sampling = mali.start(&keys, Duration::ZERO, 100).unwrap().unwrap();
        let mut samples = sampling.finish().unwrap();
        let count = samples.periods().len();
        let values: Vec<_> = samples.values(0..count).unwrap().into_iter().flatten().collect();
        let [cycles, bytes, filtering] =
            [gpu_cycles, 32.0 * 2.0 * 16.0, filter_cycles * 3.0].map(|each| each * count as f64);
        assert_eq!(values, [400.0 / gpu_cycles, cycles, bytes, filtering]);

        let SampleClock::Since(began) = samples.clock() else { panic!("it is on the CPU's clock") };
        assert!(samples.periods().windows(2).all(|pair| pair[0][1] == pair[1][0]));
        assert!(u128::from(samples.periods()[count - 1][1]) <= began.elapsed().as_nanos() * 2);
    }
}

#[test]
fn a_sample_that_failed_or_overflowed_is_left_out() {
    for (flags, kept) in [(0, 1), (1 << 30, 0), (1, 0)] {
        let mut driver = Driver::new(G720, COMMAND_STREAM_VERSION, 1, 25);
        driver.second_flags = flags;
        let mali = Mali::new(Box::new(driver)).unwrap();
        let mut sampling = mali.start(&["arm.tiles".into()], Duration::from_secs(3600), 100).unwrap().unwrap();
        assert_eq!(sampling.finish().unwrap().periods().len(), kept, "{flags:#x}");
    }
}

#[test]
fn each_obstacle_is_named() {
    assert!(kernel::open(Path::new("/nonexistent/mali0")).err().unwrap().to_string().contains("not Panfrost"));
    assert!(Mali::new(kernel::open(Path::new("/dev/null")).unwrap()).err().unwrap().to_string().contains("r21"));
    for unknown in [0x0860_2000, 0x6956_0010, 0x0f08_0000_f000_0000] {
        assert!(
            refusal(Driver::new(unknown, JOB_MANAGER_VERSION, 11, 40))
                .contains(&format!("ID {unknown:#x} are unknown"))
        );
    }
    assert!(refusal(Driver::new(G720, COMMAND_STREAM_VERSION, 1, 14)).contains("too old"));
    for (error, reason) in [(libc::EPERM, "from this user"), (libc::EBUSY, "another profiler")] {
        let mut driver = Driver::new(G610, COMMAND_STREAM_VERSION, 1, 20);
        driver.setup_error = Some(error);
        assert!(refusal(driver).contains(reason));
    }
}

/// Each number holds its structure's size. They are what a C++ compiler makes of Arm's headers.
#[test]
fn requests_have_the_drivers_numbers() {
    let device = [JOB_MANAGER_VERSION, COMMAND_STREAM_VERSION, kernel::SET_FLAGS, kernel::GET_PROPERTIES];
    assert_eq!(device, [0xc004_8000, 0xc004_8034, 0x4004_8001, 0x4010_8003]);
    let older =
        [vinstr::SET_UP, vinstr::BUFFER_SIZE, vinstr::DUMP, vinstr::CLEAR, vinstr::GET_BUFFER, vinstr::PUT_BUFFER];
    assert_eq!(older, [0x4014_8008, 0x8004_be01, 0x4004_be10, 0x4004_be11, 0x8010_be20, 0x4010_be21]);
    let newer = [prfcnt::SET_UP, prfcnt::COMMAND, prfcnt::GET_SAMPLE, prfcnt::PUT_SAMPLE];
    assert_eq!(newer, [0xc010_8039, 0x4010_bf00, 0x8010_bf01, 0x4010_bf10]);
}
