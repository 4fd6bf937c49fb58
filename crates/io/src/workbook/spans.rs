//! The merged cells of an `.ods` file, which calamine does not report.

use std::collections::HashMap;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use transom_core::Result;

use crate::fault::damaged;

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// By the sheet's name, from the file's `content.xml`.
pub fn merged_cells(content: &[u8]) -> Result<HashMap<String, Vec<Dimensions>>> {
    let mut merged: HashMap<String, Vec<Dimensions>> = HashMap::new();
    if memchr::memmem::find(content, b"-spanned=").is_none() {
        return Ok(merged);
    }
    let (mut reader, mut sheet) = (Reader::from_reader(content), String::new());
    let (mut row, mut next_row, mut column) = (0u32, 0u32, 0u32);
    loop {
        let tag = match reader.read_event().map_err(damaged)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(merged),
            _ => continue,
        };
        let count =
            |name: &str| attribute(&tag, name).and_then(|text| text.parse::<u32>().ok()).unwrap_or(1).max(1);
        match tag.name().0 {
            "table:table" => (sheet, next_row) = (attribute(&tag, "table:name").unwrap_or_default(), 0),
            "table:table-row" => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count("table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let below = row.saturating_add(count("table:number-rows-spanned") - 1);
                let end = (below, column.saturating_add(count("table:number-columns-spanned") - 1));
                if end != (row, column) {
                    merged.entry(sheet.clone()).or_default().push(Dimensions { start: (row, column), end });
                }
                column = column.saturating_add(count("table:number-columns-repeated"));
            }
            _ => {}
        }
    }
}
