//! Zero-copy views between `ndarray` and faer.

use faer::{MatMut, MatRef};
use ndarray::{ArrayView2, ArrayViewMut2};

use crate::matrix::Matrix;

pub(crate) fn view<T>(a: ArrayView2<'_, T>) -> MatRef<'_, T> {
    let strides = a.strides();
    // SAFETY: the pointer, shape and strides describe the same borrowed elements as `a`.
    unsafe { MatRef::from_raw_parts(a.as_ptr(), a.nrows(), a.ncols(), strides[0], strides[1]) }
}

pub(crate) fn view_mut<T>(mut a: ArrayViewMut2<'_, T>) -> MatMut<'_, T> {
    let (row_stride, column_stride) = (a.strides()[0], a.strides()[1]);
    // SAFETY: as in `view`; `a` is consumed, so the borrow stays exclusive.
    unsafe { MatMut::from_raw_parts_mut(a.as_mut_ptr(), a.nrows(), a.ncols(), row_stride, column_stride) }
}

pub(crate) fn owned(a: MatRef<'_, f64>) -> Matrix {
    let mut out = Matrix::zeros((a.nrows(), a.ncols()));
    view_mut(out.view_mut()).copy_from(a);
    out
}
