#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rdscope_fuzz::shader(bytes);
});
