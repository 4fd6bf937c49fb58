//! Delimited text as people and programs save it.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use transom_io::{parse_text, read_chunks};

use crate::*;

const CLEAN: &str = "a,b,label\n1.5,-2,cat\n0.25,40,dog\n7,0.5,cat\n";

fn fault(text: &str) -> Option<String> {
    read(text).columns.into_iter().find_map(|column| column.fault)
}

#[test]
fn every_way_of_saving_gives_the_clean_table() {
    let clean = read(CLEAN);
    assert_eq!(cells(&clean), [["1.5", "-2", "cat"], ["0.25", "40", "dog"], ["7", "0.5", "cat"]]);
    let decimal_commas = |delimiter| CLEAN.replace(',', delimiter).replace('.', ",");
    let texts = [
        decimal_commas(";"),
        decimal_commas("\t"),
        decimal_commas(" "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', "    ").replace('\n', " \n  "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replacen('\n', "\n--,--,--\n", 1),
        CLEAN.replace(',', " | ").replacen('\n', "\n----+----+----\n", 1) + "(3 rows)\n",
        CLEAN.replace(',', "  ").replacen('\n', "\n=== === =====\n", 1) + "--------\n",
        CLEAN.replacen('\n', "\nmm,%,\n", 1),
        CLEAN.replacen('\n', "\n,[m/s],-\n", 1),
        CLEAN.replacen('\n', "\ncontinuous,continuous,discrete\n", 1),
        CLEAN.replacen('\n', "\nmm,kg,\n", 1).replace("dog\n", "dog\na,b,label\nmm,kg,\n"),
        format!("size,size,kind\n{CLEAN}"),
        CLEAN.replace("dog\n", "dog\n# a remark\na,b,label\n"),
        CLEAN.replace("1.5", "\"1,5\"").replace("0.25", "\"0,25\"").replace("0.5", "\"0,5\""),
        CLEAN.replace("cat", " \"cat\" ").replace("40", "\"4e1\""),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("sep=;\n{}", decimal_commas(";")),
        format!("Results of May\n\n{CLEAN}"),
        format!("Results,,\nExported:,2024-05-01,\n,,\n{CLEAN}").replace(",2024-05-01", ","),
        format!("# made by a script, in May\n# {CLEAN}"),
    ];
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        let (table, shown) = (read(&text), String::from_utf8_lossy(&text));
        assert_eq!((names(&table), cells(&table)), (names(&clean), cells(&clean)), "{shown}");
    }
}

#[test]
fn a_header_is_told_from_data() {
    for (text, header) in [
        ("1.5,2,cat\n3,4,dog\n", vec![]),
        ("id1,2,cat\nid2,4,cat\n", vec![]),
        ("1,2,3\n4,5,6\n", vec![]),
        ("#ff0,2,3\n#0ff,5,6\n", vec![]),
        ("x,tags\n1,a|b|c|d\n2,e|f|g|h\n", vec!["x", "tags"]),
        ("12%,2,3\n4,5,6\n", vec![]),
        ("NA,NA,3\n4,5,6\n", vec![]),
        ("Title,,\n1,2,3\n4,5,6\n", vec![]),
        ("0,1,2\n0.5,5,6\n1,1,1\n", vec!["0", "1", "2"]),
        (",0,1,label\n0,0.5,6,x\n1,1,1,y\n", vec!["", "0", "1", "label"]),
        ("2019,2020,y\n5,4,1\n7,9,0\n", vec!["2019", "2020", "y"]),
        ("colour,kind\nred,x\nblue,y\n", vec!["colour", "kind"]),
        ("\"a\" \"b\"\n\"1\" 0.5 2\n\"2\" 1.5 3\n", vec!["", "a", "b"]),
        ("#,a\n1,5\n2,6\n", vec!["#", "a"]),
    ] {
        let table = read(text);
        assert_eq!((names(&table), table.numbers.nrows()), (header, 2), "{text}");
    }
}

#[test]
fn one_new_row_is_read_as_the_source_was() {
    let hint = Hint::target_of(&read("x,code,label\n1,a,u\n2,b,v\n3,007,u\n4,a,u\n"));
    let table = read_bytes("code,x\n007,none\n", &hint).unwrap();
    assert_eq!(cells(&table), [["007", ""]]);
    assert_eq!(cells(&read_bytes("5,b\n", &hint).unwrap()), [["5", "b"]]);
    assert_eq!(cells(&read_bytes("5,\n", &hint).unwrap()), [["5", ""]]);
    let words = Hint::target_of(&read("colour,kind\nred,x\nblue,y\n"));
    assert_eq!(cells(&read_bytes("red,y\n", &words).unwrap()), [["red", "y"]]);
}

#[test]
fn missing_cells_are_nan_but_none_can_be_a_category() {
    let table = read("x,fault\n1,none\n,inner\nn/a ,Na\n?,NA\n-,none\nNone,\ninf,inner\n");
    let columns: (Vec<_>, Vec<_>) =
        cells(&table).into_iter().map(|row| (row[0].clone(), row[1].clone())).unzip();
    assert_eq!(columns.0, ["1", "", "", "", "", "", "inf"]);
    assert_eq!(columns.1, ["none", "inner", "Na", "", "none", "", "inner"]);
    assert_eq!(table.columns[0].levels, None);
}

#[test]
fn numbers_with_a_stray_cell_carry_a_fault() {
    for stray in ["\"1,2\"", "12%", "$5", "oops", "<0.1", "#DIV/0!", "3 kg"] {
        let message = fault(&format!("x,y\n1.5,a\n2,b\n{stray},a\n4,b\n")).expect(stray);
        assert!(
            message.starts_with(&format!("line 4, column 'x': '{}'", stray.trim_matches('"'))),
            "{message}"
        );
    }
    let column =
        |cell: fn(usize) -> String| (1..=20).fold("x,y\n".to_owned(), |text, i| text + &cell(i) + ",1\n");
    assert!(fault(&column(|i| format!("{i}.5 {}", ["kg", "g"][i % 2]))).is_some());
    assert!(fault(&column(|i| format!("{}{i}", ["$", "€"][i % 2]))).is_some());
    assert!(fault("x\ty\n1,234\t1\n5,678\t2\n").is_some());
    assert_eq!(fault(&column(|i| ["2", "4", "more"][i % 3].into())), None);
    assert_eq!(fault(&column(|i| ["5 mg", "10 mg"][i % 2].into())), None);
    assert_eq!(fault(&column(|i| format!("{i:02}.05.2024"))), None);
}

#[test]
fn a_sign_that_may_separate_thousands_is_never_read_in_silence() {
    for (sign, thousands) in [(',', "point"), ('.', "comma")] {
        let text = format!("x;y\n950;a\n1{sign}234;b\n");
        assert!(fault(&text).unwrap().contains(":decimal=point or :decimal=comma"));
        let told =
            with_file(text, |path| read_table(&format!("{path}:decimal={thousands}"), &Hint::source()));
        assert_eq!(column(&told.unwrap(), 0), ["950", "1234"]);
    }
    let fixed = read("x;y\n9,500;1\n1,234;2\n");
    assert_eq!(dense(&fixed), array![[9.5, 1.0], [1.234, 2.0]]);
    assert!(fixed.notices[0].contains("as decimal commas"));
    assert_eq!(dense(&read("x;y\n950;0,5\n1,234;2\n")), array![[950.0, 0.5], [1.234, 2.0]]);
}

#[test]
fn numeric_labels_keep_their_first_spelling() {
    let spellings = read("x,y\n1,+1\n2,-1.0\n3,1\n").columns.remove(1).spellings;
    assert_eq!(spellings, [(-1.0, "-1.0".into()), (1.0, "+1".into())]);
}

#[test]
fn slips_of_spelling_join_the_usual_value() {
    let usual = "1,café noir\n".repeat(4);
    for slip in ["Café noir", "café noir.", "cafe\u{301} noir", "café\u{a0}noir"] {
        let table = read(format!("x,y\n1,{slip}\n{usual}"));
        assert_eq!(table.columns[1].levels.as_deref().unwrap(), ["café noir"], "{slip}");
    }
    let genes = read("x,y\n1,AABB\n2,aabb\n3,AABB\n");
    assert_eq!(genes.columns[1].levels.as_deref().unwrap(), ["AABB", "aabb"]);
    assert!(genes.notices[0].contains("as different values"));
}

#[test]
fn what_cannot_be_read_is_named() {
    for (text, cause) in [
        (&b"a,b\n1,2\n3,4\n5\n"[..], "line 4: the table has 2 columns, but this row has 1"),
        (b"a,b\n1,2\n3,4\n5,6,7\n", "line 4: the table has 2 columns, but this row has 3"),
        (b"a,b\n1,x\n3,\"y\n5,z\n", "line 3: a quote is never closed"),
        (b"a,b\n1,x\n3,caf\xe9\n", "line 3: 'caf\u{fffd}' is not UTF-8"),
        (b"a,b\n1.5,2,3\n4.5,5,6\n", "the header has 2 names"),
        (b"y,b\nu,1\nv,2\nTotal,3\n", "line 4: the last row holds totals"),
        (b"a\0,\0b\0", "neither UTF-8 text"),
        (b"[{\"a\": 1}]", "JSON"),
        (b"\"a,b,c\"\n\"1,2,3\"\n", "in a single cell"),
        (b"a,b\n", "no rows"),
        (b"", "no rows"),
    ] {
        assert_refused(read_bytes(text, &Hint::source()), cause);
    }
}

/// Longer than several batches, with quoted line breaks, and a column that turns to text at the very end.
fn long_table(rows: usize) -> String {
    let mut text = "n,note,label\n".to_owned();
    (0..rows).for_each(|i| writeln!(text, "{i},\"a\n{}\",0{}", i % 7, i % 3).unwrap());
    text + "-1,end,other\n"
}

#[test]
fn a_late_word_leaves_earlier_cells_as_they_were_spelled() {
    let table = read(long_table(100_000));
    assert_eq!(table.columns[2].levels.as_deref().unwrap(), ["00", "01", "02", "other"]);
    assert_eq!(cells(&table)[99_998], ["99998", "a\n3", "02"]);
}

#[test]
fn chunks_add_up_to_the_file_and_errors_give_its_lines() {
    let (rows, mut chunks, mut seen) = (1_200_000, 0, 0);
    let outcome = with_file(long_table(rows) + "1,2\n", |path| {
        read_chunks(path, &Hint::default(), |chunk| {
            assert_eq!(chunk.rows_before, seen);
            assert!(dense(&chunk).column(0).iter().zip(seen..).all(|(&value, row)| value == row as f64));
            (chunks, seen) = (chunks + 1, seen + chunk.numbers.nrows());
            Ok(())
        })
    });
    assert!(chunks > 1);
    assert_refused(outcome, &format!("line {}: the table has 3 columns", 2 * rows + 3));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn reads_back_what_the_csv_crate_writes(
        rows in prop::collection::vec((prop::num::f64::NORMAL, "w[a-c,;\t\" \né]{0,6}z"), 1..30),
        delimiter in prop::sample::select(b",;\t|".to_vec()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["x", "text"]).unwrap();
        rows.iter().for_each(|(number, text)| writer.write_record([&format!("{number:e}"), text]).unwrap());
        let table = parse_text(&writer.into_inner().unwrap(), &Hint::source()).unwrap();
        let expected: Vec<_> = rows.into_iter().map(|(number, text)| vec![number.to_string(), text]).collect();
        prop_assert_eq!(cells(&table), expected);
    }
}
