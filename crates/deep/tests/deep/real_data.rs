//! The three methods on small parts of the benchmark data, and the pretrained networks against PyTorch.

use ndarray::{Array1, Ix1};
use transom_core::{Context, Domains, photo};
use transom_deep::methods::a_dada::A_DADA;
use transom_deep::methods::mca::MCA;
use transom_deep::methods::sacnet::SACNET;
use transom_deep::resnet_features;
use transom_io::{Hint, read_array, read_table};
use transom_linalg::rows;

use crate::support::{Task, fall, stored};

const RESNET18: &str = "weights=timm/resnet18.a1_in1k";

fn in_data(spec: &str) -> String {
    format!("{}/{spec}", std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA names the benchmark data"))
}

fn task(source: &str, target: &str) -> Task {
    let [source, target] = [source, target].map(|spec| read_table(&in_data(spec), &Hint::default()).unwrap());
    let [labels, truth] = [source.labels, target.labels].map(Option::unwrap);
    assert_eq!(labels.names, truth.names);
    let [labels, truth]: [Vec<usize>; 2] =
        [labels, truth].map(|labels| labels.codes.into_iter().flatten().collect());
    Task {
        domains: Domains::new(source.numbers.stack(&target.numbers).into_dense(), labels)
            .unwrap()
            .with_samples(source.samples),
        truth,
    }
}

/// Chance is 11%.
#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn sacnet_learns_bearing_faults() {
    let task = task("cwru/*_0.mat:DE_time,window=512,step=4096", "cwru/*_3.mat:DE_time,window=512,step=4096");
    let context = Context::new(0);
    let accuracy = task.accuracy(&*task.try_fit(&SACNET, "epochs=20", &context).unwrap());
    assert!(accuracy > 0.7 && fall(&context, "source cross-entropy") < 0.5, "{accuracy}");
}

/// Chance is 3%.
#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn a_dada_learns_office_photos() {
    let (task, context) = (task("office31/dslr:first=3", "office31/webcam:first=2"), Context::new(0));
    let accuracy =
        task.accuracy(&*task.try_fit(&A_DADA, &format!("{RESNET18}, epochs=100"), &context).unwrap());
    assert!(accuracy > 0.6 && fall(&context, "source cross-entropy") < 0.1, "{accuracy}");
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn mca_tunes_a_block_on_two_photos_a_class() {
    let (task, context) =
        (task("office31/webcam:first=2", "office31/webcam:skip=2,first=1"), Context::new(0));
    let settings = format!("{RESNET18}, tuned=1, epochs=8, reference={}", in_data("office31/amazon:first=1"));
    let accuracy = task.accuracy(&*task.try_fit(&MCA, &settings, &context).unwrap());
    assert!(accuracy > 0.6 && fall(&context, "source cross-entropy") < 0.3, "{accuracy}");
}

/// The classifier's weights or bias, from the hub cache that the features have just filled.
fn classifier(name: &str, part: &str) -> Array1<f64> {
    let path = transom_deep::locate_weights(name, &Context::new(0)).unwrap();
    let bytes = std::fs::read(path).unwrap();
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    file.tensor(part)
        .unwrap()
        .data()
        .as_chunks()
        .0
        .iter()
        .map(|&value| f64::from(f32::from_le_bytes(value)))
        .collect()
}

/// experiments/benchmark/resnet_logits.py writes PyTorch's logits for the same made-up photo.
#[test]
#[ignore = "downloads pretrained weights"]
fn logits_equal_those_of_pytorch() {
    let colour = |(y, x, colour): (usize, usize, usize)| {
        (x * (colour + 1) + y * y / 37 + 90 * ((x / 28 + y / 16) % 2)) as u8
    };
    let colours = ndarray::Array3::from_shape_fn((photo::SIDE, photo::SIDE, 3), colour);
    let photos = rows::build((1, photo::WIDTH), |_, row| photo::pack(colours.as_slice().unwrap(), row));
    for model in ["resnet18", "resnet50"] {
        let name = format!("timm/{model}.a1_in1k");
        let features = resnet_features(photos.view(), &name, "cpu", &Context::new(0)).unwrap();
        let weight = classifier(&name, "fc.weight").into_shape_with_order((1000, features.ncols())).unwrap();
        let logits = weight.dot(&features.row(0)) + classifier(&name, "fc.bias");
        let expected = read_array(stored(&format!("{model}-logits.npy")).to_str().unwrap())
            .unwrap()
            .into_numbers()
            .unwrap();
        let gap = (logits - expected.into_dimensionality::<Ix1>().unwrap())
            .fold(0.0, |top, gap| gap.abs().max(top));
        println!("{model}: the logits differ by at most {gap:e}");
        assert!(gap < 1e-4);
    }
}
