#![no_main]

use transom_io::{Hint, parse_text};

libfuzzer_sys::fuzz_target!(init: transom_fuzz::use_one_thread(), |bytes: &[u8]| {
    if let Ok(turned) = parse_text(bytes, &Hint { transpose: Some(true), ..Hint::source() }) {
        transom_fuzz::check(&turned);
    }
    if let Ok(source) = parse_text(bytes, &Hint::source()) {
        transom_fuzz::check(&source);
        if let Ok(target) = parse_text(&bytes[bytes.len() / 2..], &Hint::target_of(&source)) {
            transom_fuzz::check(&target);
        }
    }
});
