//! Cut-off files and headers that lie. Any test here fails if it sets aside a large block of memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;

use crate::*;

const LARGEST_BLOCK: usize = 256 << 20;

struct Capped;

// SAFETY: every request is either refused with a null pointer or passed on unchanged.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_BLOCK { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Capped = Capped;

const BINARY_FILES: [&str; 19] = [
    "domains.mat",
    "sparse.mat",
    "struct.mat",
    "hdf5.mat",
    "fortran_big_endian.npy",
    "extra_arrays.npz",
    "scipy_csr.npz",
    "table.parquet",
    "kinds.parquet",
    "table.xlsx",
    "table.tsv.gz",
    "samples.mat",
    "hdf5_samples.mat",
    "scipy_coo.npz",
    "awkward.parquet",
    "table.xls",
    "merged.ods",
    "csr.h5ad",
    "plain.h5",
];

#[test]
fn a_cut_off_file_is_refused_by_name() {
    for name in BINARY_FILES {
        let bytes = fs::read(fixture(name)).unwrap();
        for length in [bytes.len() / 3, bytes.len() * 2 / 3 + 1, bytes.len() - 9] {
            with_file(&bytes[..length], |path| {
                assert_refused(read_table(path, &Hint::source()), &format!("{path}: the file is cut off"));
            });
        }
    }
}

#[test]
fn a_cut_off_sound_is_refused() {
    let bytes = fs::read(fixture("whole.wav")).unwrap();
    for length in [20, bytes.len() - 1] {
        assert_refused(read_bytes(&bytes[..length], &Hint::source()), "the file is cut off");
    }
}

#[test]
fn a_huge_number_anywhere_gives_a_table_or_an_error() {
    for name in BINARY_FILES {
        let bytes = fs::read(fixture(name)).unwrap();
        let mut refused = 0;
        // Large as a little-endian integer, and as a Thrift varint.
        for huge in [&[0xff, 0xff, 0xff, 0x7f][..], &[0xfe, 0xff, 0xff, 0xff, 0x0f]] {
            for at in (0..bytes.len() - huge.len()).step_by(1 + bytes.len() / 300) {
                let changed = [&bytes[..at], huge, &bytes[at + huge.len()..]].concat();
                refused += usize::from(read_bytes(changed, &Hint::source()).is_err());
            }
        }
        assert!(refused > 10, "{name}");
    }
}

fn npy(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &[0; 16]].concat()
}

#[test]
fn an_npy_header_cannot_promise_more_than_the_file_holds() {
    assert_eq!(dense(&read_bytes(npy("(1, 2)"), &Hint::source()).unwrap()), array![[0.0, 0.0]]);
    assert_refused(read_bytes(npy("(40000, 40000)"), &Hint::source()), "40000 × 40000 holds 2 values");
    assert_refused(read_bytes(npy("(4000000, 4000000)"), &Hint::source()), "past the limit");
    assert_refused(read_bytes(npy("(9999999999, 9999999999, 9999999999)"), &Hint::source()), "");
    assert_refused(read_bytes(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}", &Hint::source()), "header is too long");
}

#[test]
fn python_2_wrote_long_integers_in_shapes() {
    assert_eq!(dense(&read(npy("(1L, 2L)"))), array![[0.0, 0.0]]);
    assert_eq!(dense(&read(npy("(2L,)"))), array![[0.0], [0.0]]);
}

#[test]
fn an_endless_line_is_refused() {
    let text = format!("a,b\n{}3,\"{}", "1,2\n".repeat(20), "x".repeat(transom_io::limits::LINE_BYTES));
    assert_refused(read_bytes(text, &Hint::source()), "line 22: the line is past the limit");
}
