//! Large buffers. Faulting their pages in one by one would cost more than parsing what goes into them.

use std::io::Read;

use transom_core::Result;

use crate::fault::unreadable;

/// Smaller buffers hold no whole huge page.
const LARGE_BYTES: usize = 4 << 20;

/// As [`Vec::reserve`], with huge pages for a large buffer.
pub fn reserve<T>(buffer: &mut Vec<T>, additional: usize) {
    let needed = buffer.len() + additional;
    if needed > buffer.capacity() {
        buffer.reserve(additional);
        ask_for_huge_pages(buffer.as_ptr().addr(), buffer.capacity() * size_of::<T>());
    }
}

/// Past the `expected` bytes, which the file's size must vouch for, memory grows with those that really arrive.
pub fn read_all(mut input: impl Read, expected: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let piece = bytes.len().max(1 << 12).max(expected + 1);
        reserve(&mut bytes, piece);
        if input.by_ref().take(piece as u64).read_to_end(&mut bytes).map_err(unreadable)? < piece {
            return Ok(bytes);
        }
    }
}

pub fn zeros(length: usize) -> Vec<f64> {
    let buffer = vec![0.0; length];
    ask_for_huge_pages(buffer.as_ptr().addr(), size_of_val(&buffer[..]));
    buffer
}

fn ask_for_huge_pages(address: usize, bytes: usize) {
    if bytes >= LARGE_BYTES {
        advise(address, bytes);
    }
}

/// Covers the buffer's first and last page too: a mapping that is split could not grow without a copy.
#[cfg(target_os = "linux")]
fn advise(address: usize, bytes: usize) {
    // SAFETY: the advice changes how pages are backed, never what they hold, and a refusal does no harm.
    unsafe {
        let offset = address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise((address - offset) as *mut _, offset + bytes, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_address: usize, _bytes: usize) {}
