#![no_main]

use transom::Model;
use transom_core::table::Table;
use transom_core::{Context, Domain};
use transom_linalg::{Matrix, Numbers};

libfuzzer_sys::fuzz_target!(init: transom_fuzz::use_one_thread(), |bytes: &[u8]| {
    // With a right checksum, changes reach the parser and the checks behind it.
    let body = &bytes[..bytes.len().saturating_sub(4)];
    let Ok(model) = Model::from_bytes(&[body, &crc32fast::hash(body).to_le_bytes()].concat()) else { return };

    let columns = model.schema().fields().iter().filter(|field| field.role.features() > 0).count();
    let rows = Table::new("rows", Numbers::Dense(Matrix::from_shape_fn((3, columns), |(i, j)| (i * j) as f64)));
    let context = Context::new(0);
    if let Ok(predictions) = model.predict(&rows, &context) {
        assert_eq!(model.labels(&predictions).count() + predictions.values.len(), 3);
    }
    for domain in [Domain::Source, Domain::Target] {
        let _ = model.transform(&rows, domain, &context);
    }
    let _ = (model.describe(), model.feature_names());
});
