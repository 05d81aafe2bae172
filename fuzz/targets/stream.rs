#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = rdscope_fuzz::stream(bytes));
