//! The same data, however it was saved, gives the same predictions.

use crate::sheet::{Sheet, pair};
use crate::support::{Folder, each_method, in_repository};

#[test]
fn text_as_people_save_it() {
    let (source, target) = pair();
    let [source, target] =
        [source, target].map(|sheet| sheet.edit("mass", |row, old| format!("{old}.{}5", row % 10)));
    let aligned = |sheet: &Sheet| -> String {
        sheet
            .0
            .iter()
            .map(|row| row.iter().map(|cell| format!("{cell:>9}")).collect::<String>() + "\n")
            .collect()
    };
    type Save<'a> = &'a dyn Fn(&Sheet) -> String;
    let ways: [(&str, Save); 8] = [
        ("decimal commas", &|sheet| sheet.joined(";", "\n").replace('.', ",")),
        ("tabs", &|sheet| sheet.joined("\t", "\n")),
        ("aligned", &aligned),
        ("byte-order mark", &|sheet| format!("\u{feff}{}", sheet.csv())),
        ("CRLF", &|sheet| sheet.joined(",", "\r\n")),
        ("blank lines", &|sheet| format!("\n{}", sheet.joined(",", "\n\n"))),
        ("title", &|sheet| format!("Measurements of spring\n\n{}", sheet.csv())),
        ("no header", &|sheet| sheet.headless().csv()),
    ];
    let folder = Folder::with(&source, &target);
    each_method(|method| {
        let clean = folder.fit(method, "");
        for (way, save) in ways {
            folder.write("a.txt", save(&source));
            folder.write("b.txt", save(&target));
            let fit = folder.fit_files("a.txt", "b.txt", &format!("--method {method}"));
            assert_eq!((&fit.csv, fit.accuracy()), (&clean.csv, clean.accuracy()), "{method}, {way}");
        }
    });
}

#[test]
fn a_header_on_one_side_only() {
    let ((source, target), clean) = (pair(), Folder::new().fit("1nn", "").csv);
    let indexed = target.with(0, "", |row| row);
    let cases = [
        (source.headless(), indexed),
        (source.clone(), target.headless()),
        (source, target.without("label").headless()),
    ];
    for (source, target) in cases {
        assert_eq!(Folder::with(&source, &target).fit("1nn", "").noted(&["by position"]).csv, clean);
    }
}

#[test]
fn row_numbers_do_not_shift_a_target_with_no_header() {
    let (source, target) = pair();
    let numbered = |sheet: &Sheet| sheet.with(0, "", |row| row).headless();
    let target = numbered(&target.without("label"));
    Folder::with(&source.headless(), &target).adapt("1nn", "").refused(&["target.csv", "numbers the rows"]);
    assert_eq!(
        Folder::with(&numbered(&source), &target).fit("1nn", "").csv,
        Folder::new().fit("1nn", "").csv
    );
}

/// Each of these sources, with target.npy, must give the clean pair's predictions.
fn same_as_clean(sources: &[&str]) {
    let folder = Folder::new();
    each_method(|method| {
        let clean = folder.fit(method, "").csv;
        for source in sources {
            let fit = folder.fit_files(source, "target.npy", &format!("--method {method}"));
            assert_eq!(fit.csv, clean, "{method}, {source}");
        }
    });
}

#[test]
fn arrays_of_any_type_and_order() {
    same_as_clean(&["f32.npz", "integer.npz", "fortran.npz:X,y"]);
}

#[test]
fn matlab_files_of_any_arrangement() {
    same_as_clean(&["sparse.mat", "transposed.mat", "struct.mat", "unclear.mat:first,y"]);
    Folder::new().run("adapt --source unclear.mat --target target.npy").refused(&["first", "second", "60"]);
}

#[test]
fn compressed_text_workbooks_and_parquet() {
    same_as_clean(&["source.csv.gz", "source.xlsx", "source.parquet"]);
}

fn svmlight(sheet: &Sheet, first_index: usize) -> String {
    let line = |row: &Vec<String>| {
        let (label, cells) = row.split_last().unwrap();
        let pairs = (first_index..).zip(cells).filter(|(_, cell)| *cell != "0");
        format!("{label}{}\n", pairs.map(|(index, cell)| format!(" {index}:{cell}")).collect::<String>())
    };
    sheet.0[1..].iter().map(line).collect()
}

#[test]
fn svmlight_lines_up_whichever_indices_occur() {
    let (source, target) = pair();
    let zeroed = |sheet: &Sheet| sheet.edit("length", |_, _| 0).edit("heat", |_, _| 0);
    for (source, target) in [(source.clone(), zeroed(&target)), (zeroed(&source), target)] {
        let folder = Folder::with(&source, &target);
        each_method(|method| {
            let clean = folder.fit(method, "");
            for first_index in [0, 1] {
                folder.write("a", svmlight(&source, first_index));
                folder.write("b", svmlight(&target, first_index));
                let fit = folder.fit_files("a", "b", &format!("--method {method} --save m"));
                assert_eq!(
                    (&fit.csv, fit.accuracy()),
                    (&clean.csv, clean.accuracy()),
                    "{method}, {first_index}"
                );
                assert_eq!(folder.run("predict m b").ok().stdout, clean.csv, "{method}, {first_index}");
            }
        });
    }
}

#[test]
fn svmlight_files_that_count_differently_are_lined_up() {
    let ((source, target), folder) = (pair(), Folder::new());
    let clean = folder.fit("1nn", "").csv;
    for first_index in [0, 1] {
        folder.write("a", svmlight(&source, first_index));
        folder.write("b", svmlight(&target, 1 - first_index));
        folder.write("c", svmlight(&target, first_index));
        assert_eq!(folder.fit_files("a", "b", "--method 1nn --save m").noted(&["lined up"]).csv, clean);
        folder.fit_files("a", "c", "--method 1nn --save n");
        for run in ["m b", "m c", "n b"] {
            assert_eq!(folder.run(&format!("predict {run}")).ok().stdout, clean, "{run}, {first_index}");
        }
    }
    folder.write(
        "b",
        svmlight(&target.edit("label", |row, old| if row < 5 { "0" } else { old }.to_owned()), 1),
    );
    assert_eq!(folder.fit_files("a", "b", "--method 1nn").summary["classes"].as_array().unwrap().len(), 3);
}

#[test]
fn what_a_file_says_about_its_columns_is_followed() {
    let folder = Folder::new();
    let features = |name: &str, options: &str| {
        let file = name.split(':').next().unwrap();
        folder.write(file, std::fs::read(in_repository(&format!("crates/io/tests/files/{file}"))).unwrap());
        folder.fit_files(name, name, &format!("--method 1nn {options}")).summary["features"].clone()
    };
    assert_eq!(features("csr.h5ad", "--label kind"), 3);
    assert_eq!(features("dense.h5ad:X_pca,kind", ""), 2);
    assert_eq!(features("awkward.parquet", "--label region --ignore tags,image,pair"), 3, "the long codes");
    folder
        .run("adapt --source awkward.parquet --target awkward.parquet --label region")
        .refused(&["'tags'", "--ignore"]);
    let rows = "@data\n1,0.5,u\n2,0.1,v\n3,0.2,u\n";
    folder.write(
        "a.arff",
        format!("@relation r\n@attribute zone {{1,2,3}}\n@attribute x real\n@attribute kind {{u,v}}\n{rows}"),
    );
    let fit = folder.fit_files("a.arff", "a.arff", "--method 1nn");
    assert_eq!((&fit.summary["features"], &fit.summary["label"]), (&4.into(), &"kind".into()));
}

#[test]
fn svmlight_beside_another_format() {
    let ((source, target), folder) = (pair(), Folder::new());
    let clean = folder.fit("1nn", "").csv;
    for first_index in [0, 1] {
        folder.write("a", svmlight(&source, first_index));
        folder.write("b", svmlight(&target, first_index));
        assert_eq!(folder.fit_files("a", "target.csv", "--method 1nn").csv, clean);
        assert_eq!(folder.fit_files("source.csv", "b", "--method 1nn").csv, clean);
    }
    folder.write("b", svmlight(&target.edit("heat", |_, _| 0), 1));
    folder.run("adapt --source source.csv --target b").refused(&["count from 0 or from 1"]);
}

#[test]
fn a_cut_off_file_is_refused_by_name() {
    let folder = Folder::new();
    for name in [
        "f32.npz",
        "target.npy",
        "sparse.mat",
        "struct.mat",
        "source.csv.gz",
        "source.xlsx",
        "source.parquet",
    ] {
        let (bytes, cut) = (folder.bytes(name), format!("cut-{name}"));
        for length in [0, 7, bytes.len() / 2, bytes.len() - 9] {
            folder.write(&cut, &bytes[..length]);
            folder.run(&format!("adapt --source source.csv --target {cut}")).refused(&[&cut]);
        }
    }
}

#[test]
fn a_header_that_promises_too_much_is_refused_by_name() {
    let folder = Folder::new();
    let mut bytes = folder.bytes("target.npy");
    let (honest, inflated) = (b"(45, 6), }       ", b"(300000000, 6), }");
    let start = bytes.windows(honest.len()).position(|window| window == honest).unwrap();
    bytes[start..start + honest.len()].copy_from_slice(inflated);
    folder.write("inflated.npy", bytes);
    folder.run("adapt --source source.csv --target inflated.npy").refused(&["inflated.npy"]);
}
