//! The dense types.

/// A row-major matrix with one sample a row.
pub type Matrix = ndarray::Array2<f64>;
/// A borrowed matrix of any layout.
pub type View<'a> = ndarray::ArrayView2<'a, f64>;
/// A vector.
pub type Vector = ndarray::Array1<f64>;
