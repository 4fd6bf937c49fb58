//! What is a row, and tables whose samples are columns.

use crate::*;

#[test]
fn a_row_of_empty_cells_keeps_its_place() {
    for text in [
        "a,b\n,\n1,2\n\n,\n3,4\n,\n",
        ",\n1,2\n,\n3,4\n,\n",
        "a\tb\n\t\n1\t2\nNA\tNA\n3\t4\n-\t-\n",
        "a\n\"\"\n1\n\n3\nNA\n\n",
    ] {
        assert_eq!(column(&read(text), 0), ["", "1", "", "3", ""], "{text}");
    }
    assert_eq!(column(&read("a\n\n1\n\n3\n\n"), 0), ["1", "3"]);
    assert_eq!(column(&source("empty_row.xlsx").unwrap(), 0), ["1.5", "0", "", "7", "0"]);
    assert_eq!(column(&read("0:1\n0:2\n\n0:3\n\n"), 0), ["1", "2", "0", "3"]);
}

#[test]
fn a_first_sample_with_words_in_it_is_no_row_of_units() {
    for first in ["s1,ND,ND,u", "s1,oops,2,u", "s1,late,late,", ",#DIV/0!,#DIV/0!,", "s1,high,low,u"] {
        let table = read(format!("id,a,b,label\n{first}\ns2,1,2,u\ns3,3,4,v\ns4,5,6,v\n"));
        assert_eq!(table.numbers.nrows(), 4, "{first}");
    }
}

#[test]
fn two_rows_of_names_tell_the_columns_apart() {
    let body = "1,2,3,4,u\n5,6,7,8,v\n";
    for (header, expected) in [
        (
            "sepal,,petal,,label\nlength,width,length,width,\n",
            ["sepal length", "sepal width", "petal length", "petal width", "label"],
        ),
        ("size,,,,label\na,b,c,d,\n", ["a", "b", "c", "d", "label"]),
    ] {
        let table = read(format!("{header}{body}"));
        assert_eq!((names(&table), table.numbers.nrows()), (expected.to_vec(), 2));
    }
}

const GENES: &str =
    "gene,s1,s2,s3,s4,s5,s6,s7,s8\ng1,1,2,3,4,5,6,7,8.5\ng2,0,0,,0,1,1,1,1\nlabel,u,u,u,u,v,v,v,\"v,w\"\n";

#[test]
fn samples_in_columns_are_turned_into_rows() {
    let hint = Hint { transpose: Some(true), ..Hint::source() };
    let european = GENES.replace(',', ";").replace("8.5", "8,5").replace("v;w", "v,w");
    for text in [
        GENES.into(),
        format!("Expression\n\n{GENES}").replace('\n', "\r\n"),
        european,
        GENES.replace("gene,", ""),
        GENES.replace('\n', ",\n"),
    ] {
        let table = read_bytes(&text, &hint).unwrap();
        assert_eq!((&names(&table)[1..], table.numbers.nrows()), (&["g1", "g2", "label"][..], 8), "{text}");
        assert_eq!(
            [&cells(&table)[2], &cells(&table)[7]],
            [&["s3", "3", "", "u"], &["s8", "8.5", "1", "v,w"]]
        );
    }
    assert_refused(read_bytes(format!("{GENES}g3,1\n"), &hint), "line 5: the table has 9 columns");
}

#[test]
fn samples_in_columns_are_not_read_as_rows_in_silence() {
    let genes = GENES.replace("\"v,w\"", "v");
    for text in [genes.clone(), genes.replace(",u", ",0").replace(",v", ",1")] {
        assert_refused(read_bytes(&text, &Hint::source()), "give --transpose");
        assert!(
            with_file(&text, |path| read_table(&format!("{path}:samples=rows"), &Hint::source())).is_ok()
        );
    }
    let hint = Hint::target_of(&read("g1,g2,label\n1,2,u\n"));
    assert_refused(read_bytes("gene,t1,t2\ng1,1,2\ng2,3,4\n", &hint), "names the source's features");
}

#[test]
fn a_dash_under_each_name_is_a_rule_unless_dashes_mark_gaps() {
    assert_eq!(column(&read("a,b\n-,-\n1,2\n3,4\n"), 0), ["1", "3"]);
    assert_eq!(column(&read("a,b\n-,-\n1,-\n3,4\n"), 0), ["", "1", "3"]);
}

#[test]
fn the_spacer_under_pandas_rows_of_names_is_no_sample() {
    for (spacer, rows) in [(",,", 2), ("id,,", 2), ("0,,", 3)] {
        assert_eq!(
            read(format!(",a,b\n,mm,kg\n{spacer}\n1,1.5,2\n2,3.5,4\n")).numbers.nrows(),
            rows,
            "{spacer}"
        );
    }
}
