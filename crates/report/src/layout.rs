//! Numbers as text, and text in aligned columns.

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

/// Sentences in lines that fit a terminal. The first line starts with `lead`, and the others with as many spaces.
pub(crate) fn wrapped(text: &str, lead: &str) -> String {
    const WIDTH: usize = 80;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if lead.len() + line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    format!("{lead}{}", lines.join(&format!("\n{}", " ".repeat(lead.len()))))
}

/// A share from 0 to 1 as `53.8%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A number with about this many significant `digits`, and an exponent only if it is very large or small.
pub fn number(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let exponent = value.abs().log10().floor();
    if !(-4.0..12.0).contains(&exponent) {
        return format!("{value:.*e}", digits - 1);
    }
    let text = format!("{value:.*}", (digits as f64 - 1.0 - exponent).max(0.0) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// As [`number`], with the digits that it takes to tell `value` from one that is `resolution` away.
pub(crate) fn number_to(value: f64, resolution: f64) -> String {
    let digits = 1.0 + value.abs().log10().floor() - resolution.abs().log10().floor();
    if digits < 0.0 { "0".to_owned() } else { number(value, (digits as usize).clamp(1, 15)) }
}

/// A number of the user's data, whole and with its unit. Percentages are held as fractions.
pub(crate) fn amount(value: f64, unit: Option<&str>) -> String {
    let whole = |value: f64| {
        let near =
            |text: &String| text.parse().is_ok_and(|own: f64| (own - value).abs() <= 1e-9 * value.abs());
        (1..=10).map(|digits| number(value, digits)).find(near).unwrap_or_else(|| number(value, 10))
    };
    match unit {
        Some("%") => format!("{}%", whole(100.0 * value)),
        Some(sign @ ("$" | "£" | "¥" | "₹")) if value >= 0.0 => format!("{sign}{}", whole(value)),
        Some(unit) => format!("{} {unit}", whole(value)),
        None => whole(value),
    }
}

/// Such as `a, b or c`.
pub(crate) fn listed(items: &[&str], conjunction: &str) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// The indices of `names` in the order in which a reader looks for them: numbers by size, and then text.
pub fn reading_order(names: &[String]) -> Vec<usize> {
    let number = |index: usize| names[index].parse().unwrap_or(f64::INFINITY);
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| f64::total_cmp(&number(a), &number(b)).then(names[a].cmp(&names[b])));
    order
}

/// The indices of the `count` largest `values`, largest first, and the first of equals before the others.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>, count: usize) -> Vec<usize> {
    let mut ranked: Vec<(usize, f64)> = values.into_iter().enumerate().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.into_iter().take(count).map(|(index, _)| index).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        let texts = [0.0, 1200.4, -0.012_345, 0.5, 3e-9].map(|value| number(value, 3));
        assert_eq!(texts, ["0", "1200", "-0.0123", "0.5", "3.00e-9"]);
        assert_eq!([number_to(1_013.254_9, 0.02), number_to(1e-17, 0.1)], ["1013.25", "0"]);
    }
}
