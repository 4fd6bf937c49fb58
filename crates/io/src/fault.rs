//! The wording of what is wrong with a file.

use std::fmt::Display;
use std::io;

use transom_core::{Error, Result};

pub fn unreadable(error: io::Error) -> Error {
    match error.raw_os_error() {
        Some(_) => Error::input(format!("cannot read the file: {error}")),
        None => damaged(error),
    }
}

pub fn damaged(detail: impl Display) -> Error {
    Error::input(format!("the file is cut off or damaged ({detail})"))
}

pub fn no_rows() -> Error {
    Error::input("the file has no rows of data")
}

pub fn at_line(line: usize, message: impl Display) -> Error {
    Error::input(format!("line {line}: {message}"))
}

/// A cell as a message shows it.
pub fn quoted(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    let start: String = text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("'{start}{}'", if text.chars().nth(40).is_some() { "..." } else { "" })
}

pub fn utf8(cell: &[u8], line: usize) -> Result<&str> {
    str::from_utf8(cell).map_err(|_| {
        at_line(
            line,
            format_args!("{} is not UTF-8 text; save the file with the UTF-8 encoding", quoted(cell)),
        )
    })
}

pub fn shape_text(shape: &[usize]) -> String {
    if shape.is_empty() {
        "1".into()
    } else {
        shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ")
    }
}
