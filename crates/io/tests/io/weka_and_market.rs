//! ARFF and Matrix Market.

use transom_core::table::Declared;
use transom_linalg::Numbers;

use crate::*;

const HEADER: &str = "% a comment\n@RELATION demo\n@attribute 'leaf length' NUMERIC\n@attribute\tnote string\n\
                      @attribute class {no, 'yes, really'}\n\n@data\n";

#[test]
fn arff_rows_may_be_whole_or_sparse() {
    let whole = "1.5,'it\\'s',no\n% a remark\n?, \"b\" , 'yes, really' % another\n0,c,?\n";
    let sparse = "{0 1.5, 1 'it\\'s'}\n{2 'yes, really',0 ?,1 b}\n{1 c, 2 ?}\n";
    let blanks = "1.5 'it\\'s' no\n?,b,'yes, really',\n0\tc\t?\n";
    for rows in [whole, sparse, blanks] {
        let table = read(format!("\u{feff}{HEADER}{rows}").replace('\n', "\r\n"));
        assert_eq!(names(&table), ["leaf length", "note", "class"]);
        assert_eq!(
            cells(&table),
            [["1.5", "it's", "no"], ["", "b", "yes, really"], ["0", "c", ""]],
            "{rows}"
        );
        assert_eq!(matches!(table.numbers, Numbers::Sparse(_)), rows == sparse);
        assert_eq!(table.columns[2].declared, Declared::Category);
    }
}

#[test]
fn an_arff_header_and_its_rows_may_span_many_blocks() {
    let attributes: String = (0..9000).map(|j| format!("@attribute word{j} numeric\n")).collect();
    let rows: String = (0..30_000).map(|i| format!("{{{} {i}}}\n", i % 9000)).collect();
    let Numbers::Sparse(matrix) = read(format!("@relation r\n{attributes}@data\n{rows}")).numbers else {
        panic!()
    };
    assert_eq!((matrix.nrows(), matrix.ncols()), (30_000, 9000));
    assert!((0..30_000).all(|i| matrix.row(i).eq([(i % 9000, i as f64)])));
}

#[test]
fn arff_faults_give_their_line() {
    for (row, cause) in [
        ("1,a", "line 8: there are 3 attributes, but this row has 2"),
        ("1,a,no,4", "line 8: the row has more values"),
        ("1,a,maybe", "line 8: 'maybe' is not one of the declared values"),
        ("x,a,no", "line 8: 'x' is not a number"),
        ("1,'a,no", "line 8: a quote is never closed"),
        ("1,a,no,{5}", "line 8: the row has a weight"),
        ("{0 1, 1 a", "line 8: a pair lacks"),
        ("{3 1}", "line 8: a pair lacks"),
        ("{0 1, 0 2}", "line 8: index 0 occurs twice"),
    ] {
        assert_refused(read_bytes(format!("{HEADER}{row}\n"), &Hint::source()), cause);
    }
    assert_refused(read_bytes(HEADER.replace("@data", ""), &Hint::source()), "cut off");
    assert_refused(
        read_bytes(HEADER.replace("string", "relational"), &Hint::source()),
        "line 4: attribute 'note'",
    );
}

fn market(rest: &str) -> Result<Table> {
    read_bytes(format!("%%MatrixMarket matrix {rest}"), &Hint::source())
}

#[test]
fn matrix_market_in_each_of_its_forms() {
    for (text, expected) in [
        (
            "coordinate real general\r\n% note\r\n\r\n2 2 3\r\n2 1 5\r\n1 2 1e0\r\n1 2 2\r\n",
            array![[0., 3.], [5., 0.]],
        ),
        ("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", array![[1., 1.], [1., 0.]]),
        ("coordinate integer skew-symmetric\n2 2 1\n2 1 4\n", array![[0., -4.], [4., 0.]]),
        ("array real symmetric\n2 2\n1\n2\n3\n", array![[1., 2.], [2., 3.]]),
        ("array real skew-symmetric\n2 2\n4\n", array![[0., -4.], [4., 0.]]),
    ] {
        assert_eq!(dense(&market(text).unwrap()), expected, "{text}");
    }
}

#[test]
fn matrix_market_faults_are_named() {
    for (text, cause) in [
        ("coordinate real general\n2 2 2\n1 1 1\n", "2 entries are promised and 1 are there"),
        ("coordinate real general\n2 2 1\n1 1\n", "line 3: '1 1' is not 3 numbers"),
        ("coordinate real general\n2 2 1\n0 1 1\n", "do not fit"),
        ("coordinate real general\n99999999 2 0\n", "past the limit"),
        ("array real general\n99999999 99999999\n", "past the limit"),
        ("array real general\n40000 40000\n1\n", "are promised"),
        ("coordinate complex general\n1 1 0\n", "complex"),
        ("coordinate real general\n", "no size"),
    ] {
        assert_refused(market(text), cause);
    }
}
