//! Labels in a file of their own.

use crate::*;

fn labelled(spec: &str, labels: &str) -> Result<Table> {
    read_table(spec, &Hint { labels: Some(labels.to_owned()), ..Hint::source() })
}

fn labels_of(spec: &str, text: &str) -> Result<Vec<String>> {
    let table = with_file(text, |path| labelled(spec, path))?;
    Ok(spelled(&table.labels.unwrap()).into_iter().map(Into::into).collect())
}

#[test]
fn a_list_is_read_however_it_is_laid_out() {
    let matrix = fixture("dense.mtx");
    for text in [
        "cat\ncafé\ncat\nbird\n",
        "\u{feff}species\r\ncat\r\ncafé\r\ncat\r\nbird\r\n\r\n",
        "cat,café,cat,bird",
        "id,label\np,cat\nq,café\nr,cat\ns,bird\n,\n,\n",
        ",0\n0,cat\n1,café\n2,cat\n3,bird\n",
        "\"x\"\n\"1\" \"cat\"\n\"2\" \"café\"\n\"3\" \"cat\"\n\"4\" \"bird\"\n",
        "batch;label\nA;cat\nA;café\nB;cat\nB;bird\n",
    ] {
        assert_eq!(labels_of(&matrix, text).unwrap(), WORDS, "{text}");
    }
    assert_eq!(labels_of(&matrix, "B cell\nT cell\n\nB cell\n").unwrap(), ["B cell", "T cell", "", "B cell"]);
    assert_eq!(labels_of(&matrix, "1.1\n1.10\nNA\n1.1\n").unwrap(), ["1.1", "1.10", "", "1.1"]);
    let saved = "1.000000000000000000e+00\n0.000000000000000000e+00\n".repeat(2);
    assert_eq!(labels_of(&matrix, &saved).unwrap(), ["1", "0", "1", "0"]);
    assert_refused(labels_of(&matrix, "0\n1\n0\n1\n0\n"), "give the file as FILE:0");
    let named = with_file("0\n1\n0\n1\n0\n", |path| labelled(&matrix, &format!("{path}:0")));
    assert_eq!(spelled(&named.unwrap().labels.unwrap()), ["1", "0", "1", "0"]);
    let slip = with_file("1\n2\n3\n4\n5\n", |table| labels_of(table, "cat\ncat\nCat\ncat\ncat\n"));
    assert_eq!(slip.unwrap(), ["cat"; 5]);
    for labels in
        ["table.csv", "table.csv:label", "table.xlsx", "table.parquet:4", "extra_arrays.npz", "csr.h5ad:kind"]
    {
        assert_eq!(spelled(&labelled(&matrix, &fixture(labels)).unwrap().labels.unwrap()), WORDS, "{labels}");
    }
}

#[test]
fn the_count_turns_an_array_or_is_refused() {
    let matrix = fixture("sparse.mtx");
    assert_eq!(dense(&with_file("a\nb\na\n", |path| labelled(&matrix, path)).unwrap()), features().t());
    assert_refused(labels_of(&matrix, "a\nb\na\nb\na\n"), "there are 5 labels, but");
    assert_refused(labels_of(&fixture("table.csv"), "label\na\nb\na\n"), "there are 3 labels, but");
    assert_refused(labels_of(&matrix, "p,q\na,c\nb,c\na,d\nb,d\n"), "name it as FILE:COLUMN");
}

#[test]
fn ids_in_both_files_decide_the_order() {
    with_file("id,x\ns1,1\ns2,2\ns3,3\n", |table| {
        assert_eq!(labels_of(table, "id,kind\ns3,u\ns9,v\ns1,v\n").unwrap(), ["v", "", "u"]);
        assert_refused(labels_of(table, "id,kind\nt1,u\nt2,v\nt3,v\n"), "most of the ids");
    });
}
