//! svmlight files state neither how many features there are nor whether they count from 0 or from 1.

use transom_core::table::Table;
use transom_linalg::{Csr, Numbers};

use super::schema::{Field, Role, Schema};

/// Shifted indices must fit this much better than those that stand in the files.
const BETTER_FIT: f64 = 0.7;
/// An index that should occur this often, and never does, is not in the file.
const SURELY_SEEN: f64 = 5.0;

/// Whether index 0 occurs, which shows that the file counts from 0.
pub fn uses_first_column(table: &Table) -> bool {
    table.numbers.ncols() > 0 && transom_io::column_values(table, 0).any(|value| value != 0.0)
}

/// What the indices of `other` are more than the source's for the same features: 1, 0 or -1.
pub fn shift(source: &Table, other: &Table) -> isize {
    if !source.open_ended || !other.open_ended {
        return 0;
    }
    match (uses_first_column(source), uses_first_column(other)) {
        (true, false) => isize::from(counts_from_one(other, source)),
        (false, true) => -isize::from(counts_from_one(source, other)),
        _ => 0,
    }
}

/// Whether a table with no index 0 counts from 1, judged by how often each index occurs in one that counts from 0.
fn counts_from_one(table: &Table, from_zero: &Table) -> bool {
    let width = table.numbers.ncols().max(from_zero.numbers.ncols());
    let [own, other] = [table, from_zero].map(|Table { numbers, .. }| {
        let (mut shares, each) = (vec![0.0; width + 1], 1.0 / numbers.nrows() as f64);
        (0..numbers.nrows())
            .for_each(|row| numbers.for_each_nonzero(row, |column, _| shares[column] += each));
        shares
    });
    let misfit = |shift: usize| own[shift..].iter().zip(&other).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let is_one_wider = table.numbers.ncols() == from_zero.numbers.ncols() + 1;
    misfit(1) < BETTER_FIT * misfit(0)
        || is_one_wider && other[0] * table.numbers.nrows() as f64 >= SURELY_SEEN
}

/// The [`shift`] of a table that comes after the fit. Unless it shows otherwise, it counts as the target did.
pub fn shift_of_new(schema: &Schema, table: &Table) -> isize {
    let (uses_zero, width, known) = (uses_first_column(table), table.numbers.ncols(), schema.fields().len());
    match schema.fields()[0].role {
        Role::Number(median) => {
            isize::from(!uses_zero && (schema.target_shift == 1 || median != 0.0 && width == known + 1))
        }
        _ => -isize::from(
            width < known && (uses_zero || schema.target_shift == -1)
                || uses_zero && schema.target_shift == -1,
        ),
    }
}

pub fn notice(shift: isize) -> Option<String> {
    let (own, source) = if shift > 0 { (1, 0) } else { (0, 1) };
    (shift != 0).then(|| {
        format!("its indices count from {own} and the source's from {source}, so they were lined up")
    })
}

/// Renumbers a further source as the first one is numbered.
pub fn line_up(table: &mut Table, first: &Table) {
    let shift = shift(first, table);
    if let (Some(notice), Numbers::Sparse(matrix)) = (notice(shift), &table.numbers) {
        let mut moved = Csr::new(1);
        for row in 0..matrix.nrows() {
            moved.push_row(
                matrix.row(row).filter_map(|(j, value)| Some((j.checked_add_signed(-shift)? as u32, value))),
            );
        }
        table.numbers = Numbers::Sparse(moved);
        table.notices.push(format!("{}: {notice}", table.origin));
    }
}

/// Gives an svmlight source's fields the width of both files, and returns the target's [`shift`].
pub fn settle_width(fields: &mut Vec<Field>, source: &Table, target: &Table) -> isize {
    let shift = shift(source, target);
    let from_zero = uses_first_column(source) || shift == 0 && target.open_ended && uses_first_column(target);
    if let Some(first) = fields.first_mut().filter(|_| !from_zero) {
        first.role = Role::Unused;
    }
    if target.open_ended || (from_zero && target.columns.is_empty()) {
        let width = fields.len().max(target.numbers.ncols().saturating_add_signed(-shift));
        fields.resize(width, Field { name: None, role: Role::Number(0.0), unit: None });
    }
    shift
}
