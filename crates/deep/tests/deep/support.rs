//! Small made-up problems, and fitting them.

use std::path::{Path, PathBuf};

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use transom_core::{Context, Domain, Domains, Fitted, Method, Result, Samples, photo};
use transom_linalg::{Matrix, random, rows};

pub fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

pub struct Task {
    pub domains: Domains,
    pub truth: Vec<usize>,
}

impl Task {
    /// `count` rows in each domain, of three classes in turn. `value` takes a class, a column and noise.
    fn new(count: usize, columns: usize, shift: f64, value: impl Fn(usize, usize, f64) -> f64) -> Self {
        let noise = random::normal((2 * count, columns), &mut random::rng(0, 0));
        let cell = |(i, j)| value(i % count % 3, j, noise[[i, j]]) + if i < count { 0.0 } else { shift };
        let truth: Vec<usize> = (0..count).map(|row| row % 3).collect();
        Self {
            domains: Domains::new(Matrix::from_shape_fn(noise.dim(), cell), truth.clone()).unwrap(),
            truth,
        }
    }

    pub fn table(columns: usize) -> Self {
        Self::new(60, columns, 0.5, |class, column, noise| {
            noise + if column % 3 == class { 3.0 } else { 0.0 }
        })
    }

    pub fn signals(length: usize) -> Self {
        Self::new(48, length, 0.5, |class, instant, noise| {
            (0.5 * ((class + 1) * instant) as f64).sin() + 0.3 * noise
        })
    }

    /// Stripes of the class's colour.
    pub fn photos() -> Self {
        let truth = vec![0, 1, 2, 0, 1, 2];
        let rows = rows::build((12, photo::WIDTH), |row, out| {
            let colour = |i: usize| if i % 3 == row % 3 { 250 - 5 * row } else { i / 3 % (40 + row) } as u8;
            photo::pack(&(0..6 * photo::WIDTH).map(colour).collect::<Vec<_>>(), out);
        });
        Self { domains: Domains::new(rows, truth.clone()).unwrap().with_samples(Samples::Photos), truth }
    }

    /// `settings` are `name=value` pairs with commas between.
    pub fn try_fit(&self, method: &Method, settings: &str, context: &Context) -> Result<Box<dyn Fitted>> {
        let pairs: Vec<_> = settings.split(", ").filter_map(|pair| pair.split_once('=')).collect();
        (method.fit)(&self.domains, &method.configure(&pairs)?, context)
    }

    pub fn fit(&self, method: &Method, settings: &str) -> Box<dyn Fitted> {
        self.try_fit(method, settings, &Context::new(0)).unwrap()
    }

    pub fn refusal(&self, method: &Method, settings: &str) -> String {
        self.try_fit(method, settings, &Context::new(0)).map(drop).unwrap_err().to_string()
    }

    pub fn accuracy(&self, model: &dyn Fitted) -> f64 {
        let predicted = rows::argmax(model.outputs(self.domains.target(), Domain::Target).view());
        predicted.iter().zip(&self.truth).filter(|(a, b)| a == b).count() as f64 / predicted.len() as f64
    }
}

/// The last value of a curve, as a share of its first.
pub fn fall(context: &Context, name: &str) -> f64 {
    let values = context.take_curves().into_iter().find(|curve| curve.name == name).unwrap().values;
    values[values.len() - 1] / values[0]
}

/// Writes a random ResNet with a stem of 2 channels and a block a stage, and any `extra` tensor, to `folder`.
pub fn tiny_resnet(folder: &Path, extra: Option<&str>) -> String {
    let mut layers = vec![("conv1".to_owned(), "bn1".to_owned(), [2, 3, 7, 7])];
    for (stage, inputs, outputs) in [(1, 2, 2), (2, 2, 4), (3, 4, 8), (4, 8, 16)] {
        let name = |part: &str| format!("layer{stage}.0.{part}");
        layers.push((name("conv1"), name("bn1"), [outputs, inputs, 3, 3]));
        layers.push((name("conv2"), name("bn2"), [outputs, outputs, 3, 3]));
        layers.extend(
            (stage > 1).then(|| (name("downsample.0"), name("downsample.1"), [outputs, inputs, 1, 1])),
        );
    }
    let bytes =
        |values: Matrix| values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect::<Vec<_>>();
    let mut tensors: Vec<_> = extra.map(|name| (name.to_owned(), vec![1], vec![0; 4])).into_iter().collect();
    for (index, (conv, norm, shape)) in layers.into_iter().enumerate() {
        let terms: usize = shape[1..].iter().product();
        let weight =
            random::normal((shape[0], terms), &mut random::rng(1, index as u64)) / (terms as f64).sqrt();
        tensors.push((format!("{conv}.weight"), shape.to_vec(), bytes(weight)));
        for (part, value) in [("weight", 1.3), ("bias", 0.2), ("running_mean", 0.1), ("running_var", 0.8)] {
            tensors.push((
                format!("{norm}.{part}"),
                vec![shape[0]],
                bytes(Matrix::from_elem((1, shape[0]), value)),
            ));
        }
    }
    let views = tensors
        .iter()
        .map(|(name, shape, bytes)| (name, TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap()));
    std::fs::write(folder.join("model.safetensors"), safetensors::serialize(views, None).unwrap()).unwrap();
    folder.display().to_string()
}
