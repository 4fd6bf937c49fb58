//! Devices, and tensors to and from plain numbers.

use burn_tensor::{Device, TensorData};
use ndarray::{Array2, ArrayView2};
use transom_core::{Error, Result};
use transom_linalg::{Matrix, View};

/// Every tensor that crosses a module is a single-precision matrix. A batch of feature maps has a row for each
/// position of each sample, and a column for each channel.
pub type Tensor = burn_tensor::Tensor<2>;
/// A loss: one number that remembers how it was computed.
pub type Loss = burn_tensor::Tensor<1>;

/// The names that [`device`] knows. Each but the first needs the cargo feature of its name.
pub const DEVICES: &[&str] = &["cpu", "cuda", "wgpu"];

pub fn device(name: &str) -> Result<Device> {
    match name {
        "cpu" => Ok(Device::flex()),
        #[cfg(feature = "cuda")]
        "cuda" => Ok(Device::cuda(0)),
        #[cfg(feature = "wgpu")]
        "wgpu" => Ok(Device::wgpu(burn_tensor::DeviceKind::DefaultDevice)),
        _ if DEVICES.contains(&name) => Err(Error::input(format!(
            "this build cannot use the device '{name}'; build with --features {name}"
        ))),
        _ => {
            let hint = transom_core::did_you_mean(name, DEVICES.iter().copied());
            Err(Error::input(format!("unknown device '{name}'; {hint}")))
        }
    }
}

/// A constant from its values in row-major order.
pub fn from_values(values: Vec<f32>, shape: [usize; 2], device: &Device) -> Tensor {
    Tensor::from_data(TensorData::new(values, shape), &device.clone().without_autodiff())
}

pub fn from_array(array: ArrayView2<f32>, device: &Device) -> Tensor {
    let values = array.as_slice().map_or_else(|| array.iter().copied().collect(), <[f32]>::to_vec);
    from_values(values, array.dim().into(), device)
}

/// The listed rows of a row-major array.
pub fn from_rows(array: ArrayView2<f32>, rows: &[usize], device: &Device) -> Tensor {
    let mut values = Vec::with_capacity(rows.len() * array.ncols());
    rows.iter()
        .for_each(|&row| values.extend_from_slice(array.row(row).as_slice().expect("rows are contiguous")));
    from_values(values, [rows.len(), array.ncols()], device)
}

pub fn from_matrix(matrix: View, device: &Device) -> Tensor {
    from_array(matrix.mapv(|value| value as f32).view(), device)
}

/// The values in row-major order.
pub fn values<const RANK: usize>(tensor: &burn_tensor::Tensor<RANK>) -> Vec<f32> {
    constant(tensor).try_into_vec_as().expect("the device returns the values that it has computed")
}

pub fn to_array(tensor: &Tensor) -> Array2<f32> {
    Array2::from_shape_vec(tensor.dims(), values(tensor)).expect("there is a value for each cell")
}

pub fn to_matrix(tensor: &Tensor) -> Matrix {
    to_array(tensor).mapv(f64::from)
}

/// The same values, through which no gradient flows.
pub fn constant<const RANK: usize>(tensor: &burn_tensor::Tensor<RANK>) -> burn_tensor::Tensor<RANK> {
    tensor.clone().without_autodiff()
}

/// The first and the second half of the rows: the source and the target of a stacked batch.
pub fn halves(stacked: &Tensor) -> (Tensor, Tensor) {
    let half = stacked.dims()[0] / 2;
    (stacked.clone().narrow(0, 0, half), stacked.clone().narrow(0, half, half))
}
