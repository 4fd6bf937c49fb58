//! Small tables to edit and write as text.

use transom::Matrix;
use transom_linalg::random;

use crate::support::in_repository;

/// Cells as text. The first row is the header.
#[derive(Clone)]
pub struct Sheet(pub Vec<Vec<String>>);

/// The pair in tests/files: 60 and 45 rows of six columns, and a `label` of 1, 2 or 3.
pub fn pair() -> (Sheet, Sheet) {
    let read = |name| Sheet::parse(&std::fs::read_to_string(in_repository(name)).unwrap());
    (read("tests/files/source.csv"), read("tests/files/target.csv"))
}

/// Standard normal noise.
pub fn noise(rows: usize, columns: usize, seed: u64) -> Matrix {
    random::normal((rows, columns), &mut random::rng(seed, 0))
}

/// Noise about three centres far apart. Row `i` is of class `i % 3`, as in [`Sheet::of`].
pub fn blobs(rows: usize, columns: usize, seed: u64) -> Matrix {
    noise(rows, columns, seed)
        + Matrix::from_shape_fn((rows, columns), |(i, j)| if i % 3 == j % 3 { 6.0 } else { 0.0 })
}

impl Sheet {
    pub fn parse(csv: &str) -> Self {
        Self(csv.lines().map(|line| line.split(',').map(String::from).collect()).collect())
    }

    /// Columns `f0`, `f1`, … and a `label` that cycles through 0, 1 and 2.
    pub fn of(matrix: &Matrix) -> Self {
        let header = (0..matrix.ncols()).map(|j| format!("f{j}")).collect();
        let rows = matrix.outer_iter().map(|row| row.iter().map(f64::to_string).collect());
        Self(std::iter::once(header).chain(rows).collect()).with(matrix.ncols(), "label", |row| row % 3)
    }

    pub fn joined(&self, between_cells: &str, line_end: &str) -> String {
        self.0.iter().map(|row| row.join(between_cells) + line_end).collect()
    }

    pub fn csv(&self) -> String {
        self.joined(",", "\n")
    }

    fn position(&self, name: &str) -> usize {
        self.0[0].iter().position(|own| own == name).unwrap()
    }

    pub fn column(&self, name: &str) -> Vec<String> {
        self.0[1..].iter().map(|row| row[self.position(name)].clone()).collect()
    }

    /// With a new column at `position`, whose cells are made from the row's index.
    pub fn with<T: ToString>(&self, position: usize, name: &str, cell: impl Fn(usize) -> T) -> Self {
        let mut sheet = self.clone();
        sheet.0[0].insert(position, name.to_owned());
        sheet.0[1..]
            .iter_mut()
            .enumerate()
            .for_each(|(index, row)| row.insert(position, cell(index).to_string()));
        sheet
    }

    pub fn without(&self, name: &str) -> Self {
        let (mut sheet, position) = (self.clone(), self.position(name));
        sheet.0.iter_mut().for_each(|row| drop(row.remove(position)));
        sheet
    }

    /// With a column's cells replaced by what `cell` makes of each row's index and old text.
    pub fn edit<T: ToString>(&self, name: &str, cell: impl Fn(usize, &str) -> T) -> Self {
        let old = self.column(name);
        self.without(name).with(self.position(name), name, |row| cell(row, &old[row]))
    }

    /// With one cell replaced. Rows count from 0.
    pub fn set(&self, row: usize, name: &str, text: &str) -> Self {
        self.edit(name, |index, old| if index == row { text } else { old }.to_owned())
    }

    pub fn renamed(&self, old: &str, new: &str) -> Self {
        let mut sheet = self.clone();
        sheet.0[0][self.position(old)] = new.to_owned();
        sheet
    }

    /// The header and the listed rows.
    pub fn rows(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self(
            std::iter::once(0)
                .chain(indices.into_iter().map(|index| index + 1))
                .map(|i| self.0[i].clone())
                .collect(),
        )
    }

    pub fn headless(&self) -> Self {
        Self(self.0[1..].to_vec())
    }
}
