//! Files that MATLAB itself wrote, from SciPy's test data. The expected values are those of `scipy.io.loadmat`.

use std::f64::consts::{E, FRAC_PI_4, PI, SQRT_2};
use std::path::{Path, PathBuf};

use ndarray::{Array3, ArrayD};
use transom_io::{Array, read_array, read_arrays};

use crate::*;

fn samples() -> PathBuf {
    Path::new(&std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA is set")).join("mat-samples")
}

enum Expected {
    Numbers(&'static str, ArrayD<f64>),
    /// Each string starts like this.
    Text(&'static str, &'static [&'static str]),
    Unsupported(&'static str),
}

fn expected(file: &str) -> Expected {
    use Expected::{Numbers, Text, Unsupported};
    let corner = array![[1., 2., 3., 4., 5.], [2., 0., 0., 0., 0.], [3., 0., 0., 0., 0.]].into_dyn();
    let theta = Matrix::from_shape_fn((1, 9), |(_, j)| FRAC_PI_4 * j as f64).into_dyn();
    let logical = Matrix::from_shape_fn((5, 4), |(i, j)| f64::from(i == 0 && j < 3 || i < 3 && j == 2));
    let counting = Array3::from_shape_fn((2, 3, 4), |(i, j, k)| (1 + i + 2 * j + 6 * k) as f64);
    match file.split(['_', '.']).next().unwrap() {
        _ if file.contains("_4.2c") => Unsupported("MATLAB 4"),
        "big" | "little" => Text("strings", &["hello", "world"]),
        "logical" => Numbers("", logical.into_dyn()),
        "test3dmatrix" => Numbers("", counting.into_dyn()),
        "testbool" => Numbers("", array![[1.], [0.]].into_dyn()),
        "testcell" => Numbers("testcell{4}", array![[1., 2., 3.]].into_dyn()),
        "testdouble" | "testhdf5" => Numbers("", theta),
        "testmatrix" | "testsparse" => Numbers("", corner),
        "testminus" => Numbers("", array![[-1.]].into_dyn()),
        "testmulti" => Numbers("theta", theta),
        "testsimplecell" => Text("s.mycell", &["a", "b", "c"]),
        "testsparsefloat" => Numbers("", array![[1., 0., 2., 0., -3.5, 0.]].into_dyn()),
        "teststringarray" => Text("", &["one  ", "two  ", "three"]),
        "teststruct" => Numbers("doublefield", array![[SQRT_2, E, PI]].into_dyn()),
        "testunicode" => Text("", &["Japanese: \nすべての人間は、"]),
        "testcomplex" => Unsupported("complex numbers"),
        "testfunc" => Unsupported("function handle"),
        "testmatlabstring" => Unsupported("MATLAB string object"),
        "testobject" => Unsupported("MATLAB object"),
        other => panic!("no expectation for {other}"),
    }
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn each_sample_gives_scipys_values_or_names_what_is_unsupported() {
    let paths: Vec<PathBuf> = samples().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() > 50);
    for path in paths {
        let file = path.file_name().unwrap().to_str().unwrap();
        let array = |name: &str| read_array(&format!("{}:{name}", path.display())).unwrap();
        match expected(file) {
            Expected::Numbers(name, values) => {
                let found = array(name).into_numbers().unwrap();
                assert_eq!(found.shape(), values.shape(), "{file}");
                assert!((found - values).iter().all(|gap| gap.abs() < 1e-15), "{file}");
            }
            Expected::Text(name, starts) => {
                let Array::Text(found) = array(name) else { panic!("{file} gave no text") };
                assert_eq!(found.len(), starts.len(), "{file}");
                assert!(found.iter().zip(starts).all(|(text, start)| text.starts_with(start)), "{file}");
            }
            Expected::Unsupported(what) => {
                assert_refused(
                    read_arrays(&path).and_then(|mut entries| entries.remove(0).into_array()),
                    what,
                );
            }
        }
    }
}
