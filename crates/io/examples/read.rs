//! Reads a table and prints the seconds that took, its rows and its columns. The readers' benchmark runs it.

use std::time::Instant;

use transom_core::{Error, Result};
use transom_io::{Hint, read_table};

fn main() -> Result<()> {
    let spec = std::env::args().nth(1).ok_or_else(|| Error::input("usage: read FILE"))?;
    let start = Instant::now();
    let table = read_table(&spec, &Hint::source())?;
    println!("{} {} {}", start.elapsed().as_secs_f64(), table.numbers.nrows(), table.numbers.ncols());
    Ok(())
}
