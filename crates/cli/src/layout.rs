//! Text in aligned columns.

/// Lines of cells two spaces apart. The first `left` columns are aligned left, and the rest right.
pub fn columns<Row: AsRef<[String]>>(rows: &[Row], left: usize) -> String {
    let length = |cell: &String| cell.chars().count();
    let width = |column: usize| rows.iter().filter_map(|row| row.as_ref().get(column).map(length)).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Row| {
        let pad = |(column, (cell, &width)): (usize, (&String, &usize))| {
            let spaces = " ".repeat(width - length(cell));
            if column < left { format!("{cell}{spaces}") } else { format!("{spaces}{cell}") }
        };
        row.as_ref()
            .iter()
            .zip(&widths)
            .enumerate()
            .map(pad)
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A share from 0 to 1 as `53.8%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
