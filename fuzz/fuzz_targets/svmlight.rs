#![no_main]

libfuzzer_sys::fuzz_target!(init: transom_fuzz::use_one_thread(), |bytes: &[u8]| {
    transom_fuzz::check_text(b"1 1:1\n", bytes);
});
