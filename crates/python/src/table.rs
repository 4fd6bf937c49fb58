//! From the plain arrays of `transom/_tables.py` to the table that a file would have given.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use transom::ndarray::ShapeBuilder;
use transom::{Column, Csr, Matrix, Numbers, Samples};

#[derive(FromPyObject)]
pub struct Table<'py> {
    origin: String,
    dense: Option<PyReadonlyArray2<'py, f64>>,
    sparse: Option<Sparse<'py>>,
    /// Each column's name, and its distinct cells if they are text.
    columns: Vec<(Option<String>, Option<Vec<String>>)>,
    /// The values per instant, if the rows are flattened windows.
    channels: Option<usize>,
}

/// Compressed rows in SciPy's canonical form, which SciPy has checked.
#[derive(FromPyObject)]
struct Sparse<'py> {
    width: usize,
    starts: PyReadonlyArray1<'py, usize>,
    indices: PyReadonlyArray1<'py, u32>,
    values: PyReadonlyArray1<'py, f64>,
}

/// Distinct labels, and each row's index into them, which is negative where the label is missing.
#[derive(FromPyObject)]
pub struct Labels<'py> {
    names: Vec<String>,
    codes: PyReadonlyArray1<'py, isize>,
}

/// What a fit may learn labels from.
#[derive(FromPyObject)]
pub struct Training<'py> {
    source: Table<'py>,
    labels: Labels<'py>,
    /// Labelled rows of the target.
    target: Option<(Table<'py>, Labels<'py>)>,
    domains: Option<Labels<'py>>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
}

impl Training<'_> {
    pub fn copy(self) -> PyResult<transom::Training> {
        let labelled =
            |(rows, labels): (Table, Labels)| -> PyResult<_> { Ok(rows.copy()?.with_labels(labels.copy()?)) };
        Ok(transom::Training {
            sources: vec![labelled((self.source, self.labels))?],
            target: self.target.map(labelled).transpose()?,
            domains: self.domains.map(Labels::copy).transpose()?,
            weights: self.weights.map(|weights| weights.to_vec()).transpose()?,
        })
    }
}

impl Table<'_> {
    /// A copy, since Python may change the arrays once the GIL is released.
    pub fn copy(self) -> PyResult<transom::Table> {
        let mut numbers = match (&self.dense, &self.sparse) {
            (Some(array), _) => {
                let shape = (array.shape()[0], array.shape()[1]).set_f(!array.is_c_contiguous());
                let matrix = Matrix::from_shape_vec(shape, array.as_slice()?.to_vec());
                Numbers::Dense(matrix.map_err(|error| PyValueError::new_err(error.to_string()))?)
            }
            (None, Some(sparse)) => Numbers::Sparse(sparse.copy()?),
            (None, None) => return Err(PyValueError::new_err("the table has no cells")),
        };
        let column = |(index, (name, cells)): (usize, (_, Option<Vec<String>>))| {
            let levels = match (cells, &mut numbers) {
                (Some(cells), Numbers::Dense(matrix)) => levels(&cells, matrix.column_mut(index)),
                _ => None,
            };
            Column { name, levels, ..Column::default() }
        };
        let columns = self.columns.into_iter().enumerate().map(column).collect();
        let samples = self.channels.map_or(Samples::Table, |channels| Samples::Windows { channels });
        Ok(transom::Table { columns, samples, ..transom::Table::new(self.origin, numbers) })
    }
}

/// Reads text as a file's: trimmed, and with markers such as `NA` missing. `codes` move from `cells` to the levels.
fn levels<'a>(cells: &[String], codes: impl IntoIterator<Item = &'a mut f64>) -> Option<Vec<String>> {
    let mut levels = transom_core::table::Levels::default();
    let code = |text: &str| {
        if transom_io::is_missing(text.as_bytes()) { f64::NAN } else { levels.code(text) as f64 }
    };
    let moved: Vec<f64> = cells.iter().map(|cell| cell.trim()).map(code).collect();
    codes.into_iter().filter(|code| !code.is_nan()).for_each(|code| *code = moved[*code as usize]);
    Some(levels.names).filter(|names| !names.is_empty())
}

impl Sparse<'_> {
    fn copy(&self) -> PyResult<Csr> {
        let (indices, values, mut matrix) =
            (self.indices.as_slice()?, self.values.as_slice()?, Csr::new(self.width));
        for span in self.starts.as_slice()?.windows(2) {
            matrix.push_row((span[0]..span[1]).map(|entry| (indices[entry], values[entry])));
        }
        Ok(matrix)
    }
}

impl Labels<'_> {
    pub fn copy(self) -> PyResult<transom::Labels> {
        let distinct = transom::Labels::from_text(self.names.iter().map(Some));
        let code = |&code: &isize| distinct.codes[usize::try_from(code).ok()?];
        Ok(transom::Labels {
            codes: self.codes.as_slice()?.iter().map(code).collect(),
            names: distinct.names,
        })
    }
}

/// Hands a matrix that the engine has gathered, and so is row-major, to NumPy with no copy.
pub fn to_array(py: Python, matrix: Matrix) -> PyResult<Bound<PyArray2<f64>>> {
    let shape = matrix.dim();
    PyArray1::from_vec(py, matrix.into_raw_vec_and_offset().0).reshape(shape)
}
