//! The stored models of the deep methods.

use std::fs::{self, File};
use std::io::Read;

use crate::models::{assert_predicts, stored_pair};
use crate::support::{Folder, in_repository};

#[test]
fn stored_models_of_tables_still_predict_the_same() {
    let folder = stored_pair();
    for method in transom::methods().filter(|method| transom::is_deep(method.name)) {
        let model = in_repository(&format!("tests/models/deep/{}.model", method.name));
        assert_predicts(&folder, &fs::read(&model).unwrap(), "target.csv", &model.with_extension("csv"));
    }
}

#[test]
fn a_stored_model_of_photos_still_takes_photos_and_nothing_else() {
    let (folder, stored, mut model) = (Folder::new(), in_repository("tests/models/deep"), Vec::new());
    flate2::read::GzDecoder::new(File::open(stored.join("photos.model.gz")).unwrap())
        .read_to_end(&mut model)
        .unwrap();
    for photo in ["red/5.png", "green/5.png", "blue/5.png"] {
        let copy = folder.path("photos").join(photo);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(stored.join("photos").join(photo), copy).unwrap();
    }
    assert_predicts(&folder, &model, "photos", &stored.join("photos.csv"));
    folder.run("predict stored.model target.csv").refused(&["target.csv", "no photos"]);
}
