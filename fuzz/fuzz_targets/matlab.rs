#![no_main]

use transom_io::{Hint, parse_matlab};

libfuzzer_sys::fuzz_target!(init: transom_fuzz::use_one_thread(), |bytes: &[u8]| {
    if let Ok(table) = parse_matlab(bytes, &Hint::source()) {
        transom_fuzz::check(&table);
    }
});
