//! ndarray's and nalgebra's matrices, on their way in and out. Each has one sample a row.

use nalgebra::{DMatrix, DMatrixView, Dim, Dyn, RawStorage};
use ndarray::{ArrayBase, ArrayView2, Data, Ix2, ShapeBuilder};
use transom_core::table::Table;
use transom_linalg::{Matrix, Numbers};

/// A borrowed matrix of ndarray or nalgebra, in any layout. Nothing is copied to view it.
pub trait Rows<'a, T> {
    fn into_rows(self) -> ArrayView2<'a, T>;
}

impl<'a, T> Rows<'a, T> for ArrayView2<'a, T> {
    fn into_rows(self) -> ArrayView2<'a, T> {
        self
    }
}

impl<'a, T, D: Data<Elem = T>> Rows<'a, T> for &'a ArrayBase<D, Ix2> {
    fn into_rows(self) -> ArrayView2<'a, T> {
        self.view()
    }
}

impl<'a, T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Rows<'a, T> for &'a nalgebra::Matrix<T, R, C, S> {
    fn into_rows(self) -> ArrayView2<'a, T> {
        let strides = if self.is_empty() { (0, 0) } else { self.strides() };
        // SAFETY: nalgebra's storage holds a value at each of these strides from its pointer, and the view keeps
        // the matrix borrowed.
        unsafe { ArrayView2::from_shape_ptr(self.shape().strides(strides), self.as_ptr()) }
    }
}

/// A matrix as a table. Messages call it `origin`.
pub fn table<'a, T: Copy + Into<f64> + Sync + 'a>(origin: &str, rows: impl Rows<'a, T>) -> Table {
    Table::new(origin, Numbers::Dense(transom_linalg::rows::copy(rows.into_rows())))
}

/// The engine's results as nalgebra's matrices.
pub trait ToNalgebra {
    /// A view of the same values, with no copy. `None` for an array that is neither row-major nor column-major,
    /// which the engine never returns.
    fn as_dmatrix(&self) -> Option<DMatrixView<'_, f64, Dyn, Dyn>>;

    /// A copy, since nalgebra stores a matrix column by column.
    fn to_dmatrix(&self) -> DMatrix<f64>;
}

impl ToNalgebra for Matrix {
    fn as_dmatrix(&self) -> Option<DMatrixView<'_, f64, Dyn, Dyn>> {
        let (rows, columns) = self.dim();
        let (values, down, across) = match self.as_slice() {
            Some(values) => (values, columns, 1),
            None => (self.t().to_slice()?, 1, rows),
        };
        let strides = if values.is_empty() { (0, 0) } else { (down, across) };
        Some(DMatrixView::from_slice_with_strides_generic(
            values,
            Dyn(rows),
            Dyn(columns),
            Dyn(strides.0),
            Dyn(strides.1),
        ))
    }

    fn to_dmatrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.nrows(), self.ncols(), |row, column| self[[row, column]])
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{array, s};

    use super::*;

    #[test]
    fn views_go_in_and_come_out_with_no_copy() {
        let theirs = DMatrix::from_fn(5, 4, |row, column| (10 * row + column) as f64);
        let part = theirs.view_with_steps((1, 1), (2, 2), (1, 0));
        let seen = (&part).into_rows();
        assert_eq!((seen, seen.as_ptr()), (array![[11.0, 12.0], [31.0, 32.0]].view(), part.as_ptr()));
        assert_eq!((&theirs.rows(5, 0)).into_rows().dim(), (0, 4));

        let ours = transom_linalg::rows::copy((&theirs).into_rows());
        for (ours, theirs) in
            [(ours.clone(), theirs.clone()), (ours.clone().reversed_axes(), theirs.transpose())]
        {
            let view = ours.as_dmatrix().unwrap();
            assert!(view == theirs && view.as_ptr() == ours.as_ptr() && ours.to_dmatrix() == theirs);
        }
        assert!(ours.slice_move(s![.., ..;2]).as_dmatrix().is_none());
    }
}
