//! What the fuzz targets share.

use transom_core::table::Table;
use transom_io::{Hint, parse_text};

/// Keeps all work on the fuzzer's thread, so that coverage repeats from run to run.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("the first pool");
}

/// Reads `bytes` after a `start` that sends them to one parser, unless they have that start already.
pub fn check_text(start: &[u8], bytes: &[u8]) {
    let text = [start, bytes.strip_prefix(start).unwrap_or(bytes)].concat();
    if let Ok(table) = parse_text(&text, &Hint::source()) {
        check(&table);
    }
}

/// Panics unless the parts of a table agree with one another.
pub fn check(table: &Table) {
    assert!(table.numbers.nrows() > 0);
    assert!(table.columns.is_empty() || table.columns.len() == table.numbers.ncols());
    if let Some(labels) = &table.labels {
        assert_eq!(labels.codes.len(), table.numbers.nrows());
        assert!(labels.codes.iter().flatten().all(|&code| code < labels.names.len()));
    }
    for row in 0..table.numbers.nrows().min(100) {
        table.numbers.for_each_nonzero(row, |column, value| {
            assert!(column < table.numbers.ncols());
            if let Some(levels) = table.columns.get(column).and_then(|column| column.levels.as_ref()) {
                assert!(value.is_nan() || (value as usize) < levels.len());
            }
        });
    }
}
