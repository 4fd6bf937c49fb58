//! Each format gives the same table.

use ndarray::s;
use transom_core::Domain;
use transom_core::table::Declared;
use transom_io::{read_array, read_arrays, split_spec};
use transom_linalg::Numbers;

use crate::*;

#[test]
fn array_files_give_features_and_labels() {
    let numbers = ["3", "7", "3", "42"];
    let long = ["9007199254740992", "9007199254740993", "9007199254740992", "9007199254740994"];
    for (spec, labels) in [
        ("domains.mat", numbers),
        ("domains.mat:X_src", numbers),
        ("domains.mat:X_tar,Y_src", numbers),
        ("sparse.mat", numbers),
        ("struct.mat", WORDS),
        ("struct.mat:X,set.y", WORDS),
        ("characters.mat", WORDS),
        ("hdf5.mat", numbers),
        ("hdf5.mat:sparse,words", WORDS),
        ("extra_arrays.npz", WORDS),
        ("extra_arrays.npz:X,subject", ["1", "1", "2", "2"]),
        ("one_hot.npz", ["0", "1", "0", "2"]),
        ("svmlight.dat", numbers),
        ("plain.h5", WORDS),
        ("samples.mat", WORDS),
        ("hdf5_samples.mat", numbers),
        ("sets.mat:set(1).X,set(1).y", numbers),
        ("long_labels.npz", long),
        ("long_labels.mat", long),
    ] {
        let table = source(spec).unwrap();
        assert_eq!(dense(&table), if spec.contains("X_tar") { -features() } else { features() }, "{spec}");
        assert_eq!(spelled(&table.labels.unwrap()), labels, "{spec}");
    }
}

#[test]
fn bare_matrices_have_no_labels_and_sparse_ones_stay_sparse() {
    for spec in [
        "fortran_big_endian.npy",
        "scipy_csr.npz",
        "scipy_csc.npz",
        "scipy_coo.npz",
        "scipy_repeated.npz",
        "dense.mtx",
        "sparse.mtx",
        "unclear.npz:first",
    ] {
        let table = source(spec).unwrap();
        assert_eq!((dense(&table), &table.labels), (features(), &None), "{spec}");
        assert_eq!(matches!(table.numbers, Numbers::Sparse(_)), spec.starts_with('s'));
    }
}

#[test]
fn tables_give_named_columns() {
    for spec in [
        "table.csv",
        "table.tsv.gz",
        "table.parquet",
        "table.xlsx",
        "table.xls",
        "table.ods",
        "table.arff",
        "records.mat",
        "two_sheets.xlsx:Data",
    ] {
        let table = source(spec).unwrap();
        assert_eq!(names(&table), ["a", "b", "c", "label"], "{spec}");
        assert_eq!(dense(&table).slice(s![.., ..3]), features(), "{spec}");
        assert_eq!(cells(&table).iter().map(|row| &row[3]).collect::<Vec<_>>(), WORDS, "{spec}");
    }
}

#[test]
fn parquet_types_keep_their_values() {
    let table = source("kinds.parquet").unwrap();
    assert_eq!(names(&table)[6..], ["embedding[0]", "embedding[1]"]);
    let expected = [
        ["1", "True", "-1.25", "4000000000", "0.5", "2024-02-29", "1", "2"],
        ["", "False", "30.5", "1", "-2", "", "3", "4"],
    ];
    assert_eq!(cells(&table), expected);
}

#[test]
fn parquet_keeps_text_codes_and_rows_and_marks_what_is_no_feature() {
    let table = source("awkward.parquet").unwrap();
    assert_eq!(names(&table), ["region", "code", "tags", "pair[0]", "pair[1]", "image", "specimen"]);
    assert_eq!(column(&table, 0), ["NA", "EU", "", "NA"]);
    assert_eq!(column(&table, 1)[1], "9007199254740993");
    assert_eq!(column(&table, 4), ["2", "", "4", "6"]);
    let faults: Vec<_> = table.columns.iter().filter_map(|column| column.fault.as_deref()).collect();
    assert_eq!(
        faults,
        ["column 'tags' holds lists of different lengths", "column 'image' holds binary data"]
    );
    assert_eq!(table.columns[6].declared, Declared::Annotation);
}

#[test]
fn merged_cells_give_each_row_their_value() {
    for spec in ["merged.xlsx", "merged.xls", "merged.ods"] {
        let table = source(spec).unwrap();
        assert_eq!(column(&table, 0), ["u", "u", "v", "v", "v"], "{spec}");
        assert_eq!(column(&table, 2), ["6", "7", "8", "", "9"], "{spec}");
    }
    let groups = source("groups.xlsx").unwrap();
    assert_eq!(names(&groups), ["", "left x", "left y", "right x", "label"]);
    assert_eq!(dense(&groups).slice(s![.., 1..4]), features());
}

#[test]
fn anndata_gives_its_matrix_and_what_is_known_of_the_rows() {
    for spec in ["dense.h5ad", "csr.h5ad", "csc.h5ad"] {
        let table = source(spec).unwrap();
        assert_eq!(names(&table), ["a", "b", "c", "kind", "donor", "obs_names"], "{spec}");
        assert_eq!(dense(&table).slice(s![.., ..3]), features(), "{spec}");
        assert_eq!([column(&table, 3), column(&table, 4)], [WORDS, ["1", "", "2", "2"]], "{spec}");
        assert!(table.columns[3..].iter().all(|column| column.declared == Declared::Annotation));
    }
    let table = source("csr.h5ad:X_pca,kind").unwrap();
    assert_eq!(dense(&table).slice(s![.., ..2]), -features().slice(s![.., ..2]).to_owned());
    assert_eq!(spelled(&table.labels.unwrap()), WORDS);
}

#[test]
fn a_sound_is_cut_into_windows_whatever_its_depth() {
    let instants = features().slice(s![.., ..2]).to_owned() / 16.0;
    for name in ["whole.wav", "float.wav", "double.wav"] {
        let table = source(&format!("{name}:window=2")).unwrap();
        assert!(dense(&table).iter().eq(&instants) && table.numbers.nrows() == 2, "{name}");
        assert!(table.notices[0].ends_with("2 × 2 channels at 8000 Hz"));
        assert_eq!(dense(&source(&format!("{name}:2,window=4")).unwrap()).row(0), instants.column(1));
    }
}

#[test]
fn the_hint_picks_the_domain_and_orients_an_unlabelled_array() {
    let hint = Hint::target_of(&source("domains.mat").unwrap());
    let target = read_table(&fixture("domains.mat"), &hint).unwrap();
    assert_eq!(dense(&target), -features());
    assert_eq!(spelled(&target.labels.unwrap()), ["42", "3", "7", "3"]);
    let unlabelled = read_table(&fixture("domains.mat:X_tar"), &hint).unwrap();
    assert_eq!((dense(&unlabelled), unlabelled.labels), (-features(), None));
    let one_row =
        read_table(&fixture("extra_arrays.npz:subject"), &Hint { features: Some(4), ..hint }).unwrap();
    assert_eq!(dense(&one_row), array![[1.0, 1.0, 2.0, 2.0]]);
}

#[test]
fn arrays_are_listed_and_read_by_name() {
    let entries = read_arrays(fixture("extra_arrays.npz").as_ref()).unwrap();
    let listed: Vec<String> = entries.iter().map(ToString::to_string).collect();
    assert_eq!(listed, ["X (4 × 3)", "X_axes (4 × 2)", "y (4, text)", "subject (4)"]);
    assert_eq!(
        read_array(&fixture("sparse.mat:fts")).unwrap().into_numbers().unwrap(),
        features().into_dyn()
    );
}

#[test]
fn what_is_unclear_or_unsupported_is_named() {
    for (spec, cause) in [
        ("unclear.npz", "first (4 × 3), second (2 × 3)"),
        ("domains.mat:Z", "no array is named 'Z'"),
        ("extra_arrays.npz:X,X_axes", "neither a vector of labels"),
        ("one_hot.npz:feature_names,target", "there are 4 labels"),
        ("complex.mat", "complex numbers"),
        ("pickled.npz", "pickled objects"),
        ("hdf5.mat:hollow", "more than the file can hold"),
        ("two_sheets.xlsx", "(Data, Data Copy)"),
        ("two_sheets.xlsx:Data Copy", "row 4 has a formula"),
        ("two_sheets.xlsx:Dta", "did you mean 'Data'"),
        ("table.csv:X", "no named parts"),
        ("absent.mat:X,y", "absent.mat: cannot open"),
        ("csr.h5ad:knid", "did you mean 'kind'"),
        ("table.csv:decimal=dot", "must be point or comma"),
    ] {
        assert_refused(source(spec), cause);
    }
    assert_refused(read_table(&fixture("domains.mat"), &Hint::default()), "X_src (3 × 4)");
}

#[test]
fn a_drive_letter_is_no_array_name() {
    assert_eq!(split_spec(r"C:\data\a.mat"), (r"C:\data\a.mat".into(), vec![]));
    assert_eq!(split_spec(r"C:\a.mat:X, y"), (r"C:\a.mat".into(), vec!["X".into(), "y".into()]));
}

#[test]
fn svmlight_indices_are_columns_whether_or_not_zero_occurs() {
    let table = read_bytes("+1 3:2 1:5 # note\r\n\n-1\n2:1e1\n", &Hint::source()).unwrap();
    assert_eq!(dense(&table), array![[0.0, 5.0, 0.0, 2.0], [0.0; 4], [0.0, 0.0, 10.0, 0.0]]);
    assert_eq!(spelled(table.labels.as_ref().unwrap()), ["+1", "-1", ""]);
    assert!(table.open_ended);
}

#[test]
fn an_svmlight_target_may_lack_labels_or_repeat_a_dummy() {
    let hint = Hint { domain: Some(Domain::Target), ..Hint::default() };
    for text in ["0 0:1\n0 1:2\n", "0:1\n1:2\n", "? 0:1\n? 1:2\n"] {
        let table = read_bytes(text, &hint).unwrap();
        assert_eq!((dense(&table), table.labels), (array![[1.0, 0.0], [0.0, 2.0]], None), "{text}");
    }
}

#[test]
fn svmlight_labels_may_carry_a_remark_or_mark_a_row_as_unlabelled() {
    assert_eq!(spelled(&read("1;10.0 1:1\n2;10.0 1:2\n1;50.0 1:3\n").labels.unwrap()), ["1", "2", "1"]);
    assert_eq!(spelled(&read("+1 1:1\n0 1:2\n-1 1:3\n").labels.unwrap()), ["+1", "", "-1"]);
    assert_eq!(spelled(&read("1 1:1\n0 1:2\n-1 1:3\n").labels.unwrap()), ["1", "0", "-1"]);
}

#[test]
fn svmlight_faults_give_their_line() {
    for (line, cause) in [
        ("1 2:x", "line 2: '2:x' is not a pair"),
        ("1 2:", "line 2: '2:' is not a pair"),
        ("1 2:1 2:3", "line 2: index 2 occurs twice"),
        ("1,2 2:1", "line 2: '1,2' gives several labels"),
        ("1 99999999999999999999999:1", "past the limit"),
    ] {
        assert_refused(read_bytes(format!("1 1:1\n{line}\n"), &Hint::source()), cause);
    }
}

#[test]
fn a_sound_must_have_the_rate_of_the_source() {
    let hint = Hint::target_of(&source("whole.wav:window=2").unwrap());
    assert!(read_table(&fixture("double.wav:window=2"), &hint).is_ok());
    let faster = Hint { rate: Some(16_000), ..hint };
    assert_refused(read_table(&fixture("double.wav"), &faster), "at 8000 Hz, but the source at 16000 Hz");
}

#[test]
fn pandas_own_spans_and_ranges_are_restored() {
    let table = source("grouped.ods").unwrap();
    assert_eq!(
        [column(&table, 0), column(&table, 1)],
        [["u", "u", "u", "v", "v", "w", "w"], ["n", "n", "s", "s", "s", "n", "n"]]
    );
    let table = source("ranged.parquet").unwrap();
    assert_eq!(
        (names(&table), column(&table, 2)),
        (vec!["a", "seen", "id"], ["5", "7"].map(String::from).to_vec())
    );
    assert_eq!(table.columns[2].declared, transom_core::table::Declared::Annotation);
    assert!(table.notices[0].contains("'seen' in UTC, not in Asia/Tokyo"));
}
