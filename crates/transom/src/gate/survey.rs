//! Deciding what each column of the source is.

use transom_core::table::Table;
use transom_core::{Error, Result};
use transom_linalg::{Numbers, column_medians, median};

use super::cells;
use super::schema::{Field, Role};
use crate::limits::MAX_LEVELS;

/// Fewer rows than this can count upwards, or all differ, by chance.
const CHANCE_ROWS: usize = 8;

/// Whether a column numbers or names the rows: it is unnamed under a header, is called an id, or comes
/// first and counts upwards.
pub fn is_index(table: &Table, column: usize) -> bool {
    if table.columns.is_empty() {
        return false;
    }
    let name = cells::name(table, column);
    if name
        .is_some_and(|name| name.is_empty() || name.starts_with("Unnamed: ") || name.starts_with("__index_"))
    {
        return true;
    }
    if cells::levels(table, column).is_some() {
        return false;
    }
    let values = || cells::values(table, column);
    let whole = || values().all(|value| value.is_nan() || value.fract() == 0.0);
    let counts = || values().zip(values().skip(1)).all(|(value, next)| next == value + 1.0);
    (name.is_some_and(is_id_name) && whole())
        || (column == 0 && table.numbers.nrows() >= CHANCE_ROWS && counts())
}

fn is_id_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let camel_case = ["Id", "ID"].iter().filter_map(|end| name.strip_suffix(end));
    ["id", "idx", "index", "rowid", "row_number", "#", "subject", "participant", "patient", "user"]
        .contains(&lower.as_str())
        || lower.strip_suffix("id").is_some_and(|start| start.ends_with(['_', ' ', '.', '-']))
        || camel_case.into_iter().any(|start| start.ends_with(char::is_lowercase))
}

/// The role of each column, judged by the labelled `rows`.
pub fn fields(
    source: &Table,
    rows: &[usize],
    label: Option<usize>,
    ignored: &[usize],
    notices: &mut Vec<String>,
) -> Result<Vec<Field>> {
    let (mut indices, mut empty, mut varied, mut categories) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut fields = Vec::with_capacity(source.numbers.ncols());
    for (column, median) in medians(&source.numbers, rows).into_iter().enumerate() {
        let noted = |list: &mut Vec<usize>, role| {
            list.push(column);
            role
        };
        let role = match (median, cells::levels(source, column)) {
            _ if Some(column) == label => Role::Label,
            _ if ignored.contains(&column) => Role::Unused,
            (None, _) => noted(&mut empty, Role::Unused),
            _ if is_index(source, column) => noted(&mut indices, Role::Unused),
            (Some(median), None) => Role::Number(median),
            (Some(_), Some(levels)) => match text_role(source, column, levels, rows)? {
                Role::Unused => noted(&mut varied, Role::Unused),
                role @ Role::Category { .. } => noted(&mut categories, role),
                role => role,
            },
        };
        fields.push(Field { name: cells::name(source, column).map(str::to_owned), role });
    }
    for (columns, what) in [
        (indices, "left out as an index or id"),
        (empty, "left out as empty"),
        (varied, "left out as ids or free text"),
        (categories, "turned into one indicator per value"),
    ] {
        if !columns.is_empty() {
            let titles = cells::list(columns.iter().map(|&column| cells::title(source, column)));
            notices.push(format!("{}: {what}: column {titles}", source.origin));
        }
    }
    Ok(fields)
}

/// A text column is numbers kept as text, a category, or too varied to use.
fn text_role(source: &Table, column: usize, levels: &[String], rows: &[usize]) -> Result<Role> {
    let all: Vec<f64> = cells::values(source, column).collect();
    let codes = || rows.iter().map(|&row| all[row]).filter(|code| !code.is_nan()).map(|code| code as usize);
    let numbers: Vec<Option<f64>> = levels.iter().map(|level| level.trim().parse().ok()).collect();
    if numbers.iter().all(Option::is_some) {
        return Ok(Role::Number(median(codes().filter_map(|code| numbers[code]).collect()).unwrap_or(0.0)));
    }
    let mut counts = vec![0usize; levels.len()];
    codes().for_each(|code| counts[code] += 1);
    let seen: Vec<usize> = (0..levels.len()).filter(|&code| counts[code] > 0).collect();
    let few = seen.len() <= MAX_LEVELS && (seen.len() < CHANCE_ROWS || 2 * seen.len() <= codes().count());

    // Measurements with a stray word must not pass for ids.
    let stray = numbers.iter().position(Option::is_none).unwrap_or(0);
    if source.columns[column].fault.is_some() || (!few && 2 * numbers.iter().flatten().count() > levels.len())
    {
        return Err(not_a_number(
            source,
            column,
            stray,
            "leave the column out with --ignore if it is no feature",
        ));
    }
    if !few {
        return Ok(Role::Unused);
    }
    let usual = (0..seen.len()).rev().max_by_key(|&index| counts[seen[index]]).unwrap_or(0);
    Ok(Role::Category { levels: seen.iter().map(|&code| levels[code].clone()).collect(), usual })
}

/// The error for a `level` of a text column that should hold numbers. A reader's own account of it comes first.
pub fn not_a_number(table: &Table, column: usize, level: usize, remark: &str) -> Error {
    let fault = table.columns[column].fault.clone().unwrap_or_else(|| {
        let row = cells::values(table, column).position(|code| code == level as f64).unwrap_or(0);
        let text = cells::levels(table, column).map_or("", |levels| &levels[level]);
        let (row, title) = (table.rows_before + row + 1, cells::title(table, column));
        format!("row {row}, column {title}: '{text}' is not a number")
    });
    Error::input(format!("{fault} ({remark})")).at(&table.origin)
}

/// The median of each column over `rows`, or `None` where every cell is missing.
fn medians(numbers: &Numbers, rows: &[usize]) -> Vec<Option<f64>> {
    match numbers {
        Numbers::Dense(matrix) => column_medians(matrix.view(), rows),
        Numbers::Sparse(matrix) => {
            let columns = matrix.select(rows.iter().copied()).transpose();
            let of_column = |column| {
                if 2 * columns.row(column).len() < rows.len() {
                    return Some(0.0);
                }
                let stored = columns.row(column).map(|(_, value)| value);
                median(stored.chain(std::iter::repeat(0.0)).take(rows.len()).collect())
            };
            (0..matrix.ncols()).map(of_column).collect()
        }
    }
}
