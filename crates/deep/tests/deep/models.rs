//! A model of each family, as it is now and as it was first stored.

use std::fs;

use ndarray::s;
use transom_core::{Domain, Method};
use transom_deep::methods::a_dada::A_DADA;
use transom_deep::methods::baselines::ADDA;
use transom_deep::methods::mca::MCA;
use transom_deep::methods::sacnet::SACNET;

use crate::support::{Task, stored, tiny_resnet};

fn families(folder: &tempfile::TempDir) -> [(&'static Method, Task, String); 4] {
    [
        (&A_DADA, Task::table(9), "width=8, epochs=10".into()),
        (&ADDA, Task::table(9), "width=8, epochs=10".into()),
        (&SACNET, Task::signals(64), "width=32, epochs=6, batch=8".into()),
        (
            &MCA,
            Task::photos(),
            format!("width=8, epochs=6, batch=4, weights={}", tiny_resnet(folder.path(), None)),
        ),
    ]
}

#[test]
fn a_loaded_model_gives_each_row_alone_what_it_had_in_a_batch() {
    for (method, task, settings) in families(&tempfile::tempdir().unwrap()) {
        let (model, target) = (task.fit(method, &settings), task.domains.target());
        let loaded = (method.load)(&model.to_bytes().unwrap()).unwrap();
        loaded.check(target.ncols(), 3).unwrap();
        assert!(loaded.check(target.ncols() + 1, 3).is_err() && loaded.check(target.ncols(), 4).is_err());
        let (scores, features) =
            (model.outputs(target, Domain::Target), model.transform(target, Domain::Source));
        for row in [0, 5].map(|index| s![index..=index, ..]) {
            assert_eq!(
                loaded.outputs(target.slice(row), Domain::Target),
                scores.slice(row),
                "{}",
                method.name
            );
            assert_eq!(
                loaded.transform(target.slice(row), Domain::Source),
                features.slice(row),
                "{}",
                method.name
            );
        }
    }
}

#[test]
fn stored_models_still_predict_the_same() {
    for (method, task, _) in families(&tempfile::tempdir().unwrap()) {
        let model = (method.load)(&fs::read(stored(&format!("{}.fitted", method.name))).unwrap()).unwrap();
        model.check(task.domains.shape().features, 3).unwrap();
        let expected =
            transom_io::read_array(stored(&format!("{}.npy", method.name)).to_str().unwrap()).unwrap();
        let gaps = expected.into_numbers().unwrap() - model.outputs(task.domains.target(), Domain::Target);
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-4), "{}", method.name);
    }
}

#[test]
fn no_damaged_byte_makes_a_model_panic() {
    let (task, bytes) = (Task::table(9), fs::read(stored("a-dada.fitted")).unwrap());
    for (index, value) in (0..bytes.len()).flat_map(|index| [(index, 0), (index, 0x7f)]) {
        let mut damaged = bytes.clone();
        damaged[index] = value;
        if let Some(model) = (A_DADA.load)(&damaged).ok().filter(|model| model.check(9, 3).is_ok()) {
            assert_eq!(model.outputs(task.domains.target().slice(s![..2, ..]), Domain::Target).dim(), (2, 3));
        }
    }
}

#[test]
#[ignore = "writes to tests/files"]
fn store_missing_models() {
    for (method, task, settings) in families(&tempfile::tempdir().unwrap()) {
        let path = stored(&format!("{}.fitted", method.name));
        if !path.exists() {
            let model = task.fit(method, &settings);
            transom_io::write_matrix(
                path.with_extension("npy"),
                model.outputs(task.domains.target(), Domain::Target).view(),
                None,
                None,
            )
            .unwrap();
            fs::write(path, model.to_bytes().unwrap()).unwrap();
        }
    }
}
