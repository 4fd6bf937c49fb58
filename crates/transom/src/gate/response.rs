//! From spelled labels to classes or values.

use transom_core::table::Labels;
use transom_core::{Error, Response, Result, Task};

use super::cells::Lookup;
use crate::limits::MAX_CLASSES;

/// The largest magnitude of a value. Sums of the squares of larger ones could overflow.
const LARGEST_VALUE: f64 = 1e100;

/// The number that a label spells, if it is one to compute with.
pub fn number(name: &str) -> Option<f64> {
    name.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST_VALUE)
}

/// Each row's label as a number, or NaN where it has none.
pub fn numbers(labels: &Labels) -> Result<Vec<f64>> {
    let parsed: Vec<Option<f64>> = labels.names.iter().map(|name| number(name)).collect();
    let value = |(row, code): (usize, &Option<usize>)| {
        let Some(code) = *code else { return Ok(f64::NAN) };
        let fault = || format!("row {}: '{}' is not a number of a usable size", row + 1, labels.names[code]);
        parsed[code].ok_or_else(|| Error::input(fault()))
    };
    labels.codes.iter().enumerate().map(value).collect()
}

/// The rows that have a label.
pub fn labelled_rows(labels: &Labels) -> Vec<usize> {
    (0..labels.codes.len()).filter(|&row| labels.codes[row].is_some()).collect()
}

/// What the labels are taken for when the user does not say. Numbers with a few stray words count as numbers.
pub fn evident_task(labels: &Labels) -> Task {
    let mut counts = vec![0usize; labels.names.len()];
    labels.codes.iter().flatten().for_each(|&code| counts[code] += 1);
    let used = labels.names.iter().zip(counts).filter(|&(_, count)| count > 0);
    let (numbers, mut counts): (Vec<f64>, Vec<usize>) =
        used.clone().filter_map(|(name, count)| Some((number(name)?, count))).unzip();
    if 2 * numbers.len() <= used.count() {
        return Task::Classes;
    }
    counts.sort_unstable();
    let (distinct, rows) = (numbers.len(), counts.iter().sum::<usize>());
    let mostly_distinct = 2 * distinct > rows;
    let (low, high) = numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
    // Codes run on with few gaps, and each has many rows. Counts thin out towards their ends, or pile up at one.
    let running = high - low < 2.0 * distinct as f64;
    let typical = counts[distinct / 2];
    let even = counts[distinct / 20] >= 3.max(typical / 4) && counts[distinct - 1] <= 20 * typical;
    let fractional = numbers.iter().any(|number| number.fract() != 0.0);
    let values = match distinct {
        0..=5 => false,
        6..=12 => fractional && mostly_distinct,
        _ if fractional => true,
        13..=50 => mostly_distinct && !running,
        51..=100 => !even,
        101..200 => !(even && running && low.abs() <= 1.0),
        _ => true,
    };
    if values { Task::Values } else { Task::Classes }
}

/// The response of the listed labelled `rows`, and its classes in order of first appearance.
/// `insisted` is whether the user named the task.
pub fn read(labels: &Labels, rows: &[usize], task: Task, insisted: bool) -> Result<(Response, Vec<String>)> {
    if rows.is_empty() {
        return Err(Error::input("they are all missing"));
    }
    let mut classes = Vec::new();
    if task == Task::Values {
        let all = numbers(labels)?;
        if rows.len() == 1 {
            return Err(Error::input(
                "there is only one sample with a value, which says nothing of how values vary",
            ));
        }
        return Ok((Response::Values(rows.iter().map(|&row| all[row]).collect()), classes));
    }
    let mut class_of = vec![None; labels.names.len()];
    let class = |code: usize| {
        *class_of[code].get_or_insert_with(|| {
            classes.push(labels.names[code].clone());
            classes.len() - 1
        })
    };
    let codes = rows.iter().filter_map(|&row| labels.codes[row]).map(class).collect();
    check_classes(&classes, rows.len(), insisted)?;
    Ok((Response::of_classes(codes), classes))
}

/// Adds the labelled rows of `labels` to `response`, and any classes that they bring to `classes`.
pub fn extend(response: &mut Response, classes: &mut Vec<String>, labels: &Labels) -> Result<()> {
    match response {
        Response::Values(values) => {
            values.extend(numbers(labels)?.into_iter().filter(|value| !value.is_nan()))
        }
        Response::Classes { labels: codes, count } => {
            codes.extend(Lookup::codes(classes, labels).into_iter().flatten());
            *count = classes.len();
            check_classes(classes, codes.len(), true)?;
        }
    }
    Ok(())
}

/// Whether so many distinct labels of so many rows look like measurements or ids.
pub fn too_varied(names: &[String], rows: usize) -> bool {
    2 * names.len() > rows && names.len() > if is_fractional(names) { 5 } else { 50 }
}

fn is_fractional(names: &[String]) -> bool {
    let numbers: Option<Vec<f64>> = names.iter().map(|name| number(name)).collect();
    numbers.is_some_and(|numbers| numbers.iter().any(|number| number.fract() != 0.0))
}

fn check_classes(names: &[String], rows: usize, insisted: bool) -> Result<()> {
    let (count, varied) = (names.len(), too_varied(names, rows));
    Err(Error::input(match names {
        [only] => format!("they hold one class, '{only}', and at least two are needed"),
        _ if varied && is_fractional(names) => format!(
            "they take {count} values in {rows} rows, so they are continuous measurements and no classes; \
             predict them with --task values"
        ),
        _ if varied && !insisted => format!(
            "they take {count} values in {rows} rows, so they look like ids; name another column with --label, \
             or insist with --task classes"
        ),
        _ if count > MAX_CLASSES => format!("they hold {count} classes, and the limit is {MAX_CLASSES}"),
        _ => return Ok(()),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measurements_and_large_counts_are_values_and_codes_are_classes() {
        let task = |rows: usize, label: fn(f64) -> f64| {
            evident_task(&Labels::from_numbers((0..rows).map(|row| label(row as f64))))
        };
        assert_eq!(task(2040, |row| 2.0 + row % 51.0), Task::Classes);
        assert_eq!(task(3000, |row| row % 120.0), Task::Classes);
        assert_eq!(task(31, |row| row), Task::Classes);
        assert_eq!(task(400, |row| 0.007 * (row % 4.0)), Task::Classes);
        assert_eq!(task(9000, |row| row % 300.0), Task::Values);
        assert_eq!(task(9000, |row| (row % 200.0).min(125.0)), Task::Values);
        assert_eq!(task(900, |row| (4000.0 / (row + 40.0)).round()), Task::Values);
        assert_eq!(task(900, |row| 0.5 * (row % 30.0)), Task::Values);
        assert_eq!(task(20, |row| 1000.0 + 13.0 * row), Task::Values);
    }
}
