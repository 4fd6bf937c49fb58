//! The files of a folder or a pattern as the parts of one table.

use std::path::Path;

use percent_encoding::percent_decode_str;
use transom_core::table::Table;
use transom_core::{Domain, Error, Result};

use super::listing::{Member, is_pattern, partition_of};
use super::recordings::DEFAULT_WINDOW;
use super::selection::Selection;
use crate::cell::is_label_name;
use crate::columns::{append, column_labels, column_values, text_column};
use crate::fault::no_rows;
use crate::file::{self, Receiver};
use crate::hint::Hint;
use crate::stack::stack;

/// What Hive and pyarrow call the partition of rows whose value is missing.
const MISSING_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// A column with more values than this holds no classes, as far as it helps to tell a table from a recording.
const MOST_CLASSES: usize = 20;
/// A clock and three axes. A short file with more named columns is more likely a table.
const USUAL_CHANNELS: usize = 4;

/// Whether the files are tables of samples. Otherwise they are recordings.
pub fn are_tables(members: &[Member], selection: &Selection, hint: &Hint) -> bool {
    if let Some(recordings) = hint.recordings {
        return !recordings;
    }
    if selection.option("window").or(selection.option("step")).is_some() {
        return false;
    }
    if !partitions(&members[0], selection).is_empty() {
        return true;
    }
    let read = |member: &Member| part(member, selection, hint).transpose();
    let Some(Ok(first)) = members.iter().find_map(read) else { return false };
    let (height, width) = (first.numbers.nrows(), first.numbers.ncols());
    if let Some(features) = hint.features {
        let is_as_wide = (features..=hint.columns.len().max(features) + 1).contains(&width);
        return is_as_wide || first.open_ended || hint.columns.iter().any(|column| column.name.is_some());
    }
    if hint.domain == Some(Domain::Source) && members.iter().all(|member| member.label.is_none()) {
        return hint.labels.is_none() || !first.columns.is_empty() && height < DEFAULT_WINDOW;
    }
    if first.columns.is_empty() {
        return first.labels.is_some() && first.notices.is_empty() && width > 1;
    }
    let names = || first.columns.iter().filter_map(|column| column.name.as_deref());
    let holds_classes = |column: usize| {
        column_values(&first, column).all(|value| value.is_nan() || value.fract() == 0.0)
            && (2..=MOST_CLASSES.min(height / 2)).contains(&column_labels(&first, column).names.len())
    };
    // Subfolders say what the labels are, so it takes more to overrule them.
    if members[0].label.is_some() && selection.path.is_dir() {
        return names().enumerate().any(|(j, name)| {
            hint.label.as_deref() == Some(name) || is_label(name, &first) && holds_classes(j)
        });
    }
    names().any(|name| is_label(name, &first))
        || hint.label.is_some()
        || (0..width).any(holds_classes)
        || names().count() > USUAL_CHANNELS && (height < DEFAULT_WINDOW || 2 * signals(&first) < width)
}

/// The number of columns whose cells depend on those one or two rows above, as the instants of a recording do.
fn signals(table: &Table) -> usize {
    /// In standard errors of a correlation between independent rows.
    const BY_CHANCE: f64 = 4.0;
    let is_signal = |&column: &usize| {
        let cells: Vec<f64> = column_values(table, column).filter(|cell| cell.is_finite()).collect();
        let (count, sum) = (cells.len() as f64, cells.iter().sum::<f64>());
        let product = |lag: usize| {
            let pairs = cells.iter().zip(cells.iter().skip(lag));
            pairs.map(|(a, b)| (a - sum / count) * (b - sum / count)).sum::<f64>()
        };
        product(1).abs().max(product(2).abs()) * count.sqrt() > BY_CHANCE * product(0)
    };
    (0..table.numbers.ncols()).filter(is_signal).count()
}

/// Beside `x`, `y` is an axis.
fn is_label(name: &str, table: &Table) -> bool {
    let has_x = || table.columns.iter().any(|column| matches!(column.name.as_deref(), Some("x" | "X")));
    is_label_name(name) && !(name.eq_ignore_ascii_case("y") && has_x())
}

/// Hands the rows to `each`: a file at a time, or all at once if `chunk_cells` has no bound.
pub fn read(
    members: &[Member],
    selection: &Selection,
    hint: &Hint,
    chunk_cells: usize,
    each: Receiver,
) -> Result<()> {
    let (mut tables, mut rows_before) = (Vec::new(), 0);
    for member in members {
        let Some(table) = part(member, selection, hint)? else { continue };
        let height = table.numbers.nrows();
        if chunk_cells == usize::MAX {
            tables.push(table);
        } else {
            each(Table { rows_before, ..table })?;
        }
        rows_before += height;
    }
    if rows_before == 0 {
        return Err(no_rows().at(selection.path.display()));
    }
    if let [first, .., last] = &tables[..] {
        let notice = format!(
            "read {} files as one table, in the order from {} to {}",
            tables.len(),
            first.origin,
            last.origin
        );
        let mut table = stack(tables)?;
        table.notices.push(notice);
        return each(table);
    }
    tables.pop().map_or(Ok(()), each)
}

/// A file's rows, with a column for each partition that it lies in. `None` if it has no rows, as Spark may leave it.
fn part(member: &Member, selection: &Selection, hint: &Hint) -> Result<Option<Table>> {
    let mut table =
        match file::whole(|cells, each| file::read(&member.path, &selection.names, hint, cells, each)) {
            Err(Error::Input(message)) if message.ends_with(&no_rows().to_string()) => return Ok(None),
            table => table?,
        };
    let mut partitions = partitions(member, selection);
    partitions.retain(|(name, _)| table.columns.iter().all(|column| column.name.as_ref() != Some(name)));
    let column = |(name, value): &(String, String)| {
        text_column(name, std::iter::repeat_n(value, table.numbers.nrows()))
    };
    let columns = partitions.iter().map(column).collect();
    append(&mut table, columns);
    Ok(Some(table))
}

/// The folders called `name=value` between the selection and one of its files.
fn partitions(member: &Member, selection: &Selection) -> Vec<(String, String)> {
    let fixed = selection.path.ancestors().find(|above| above.exists() || !is_pattern(above));
    let below =
        fixed.and_then(|fixed| member.path.parent()?.strip_prefix(fixed).ok()).unwrap_or(Path::new(""));
    let decoded = |text: &str| match text {
        MISSING_PARTITION => String::new(),
        _ => percent_decode_str(text).decode_utf8_lossy().into_owned(),
    };
    below.iter().filter_map(partition_of).map(|(name, value)| (decoded(name), decoded(value))).collect()
}
