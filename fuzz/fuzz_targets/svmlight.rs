#![no_main]

use transom_io::{Hint, parse_text};

libfuzzer_sys::fuzz_target!(init: transom_fuzz::use_one_thread(), |bytes: &[u8]| {
    // A sound first line sends every input to the svmlight parser.
    if let Ok(table) = parse_text(&[b"1 1:1\n", bytes].concat(), &Hint::source()) {
        transom_fuzz::check(&table);
    }
});
