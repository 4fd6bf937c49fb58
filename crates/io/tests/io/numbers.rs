//! Numbers as they are formatted for reading, codes that look like numbers, and dates.

use transom_io::{DateOrder, Moment, column_labels};

use crate::*;

fn first_column(delimiter: char, other: &str, cells: &[&str]) -> Table {
    let rows: String = cells.iter().map(|cell| format!("\"{cell}\"{delimiter}\"{other}\"\n")).collect();
    read(format!("x{delimiter}y\n{rows}"))
}

#[test]
fn formatted_numbers_have_their_values() {
    for (delimiter, other, cells, values, unit) in [
        (',', "1", &["12.5%", "0", "-3%", "NA"][..], &["0.125", "0", "-0.03", ""][..], Some("%")),
        (';', "1", &["12,5 %", "7 %"], &["0.125", "0.07"], Some("%")),
        (',', "1", &["$1,234.50", "-$5", "($20.00)", "$ -"], &["1234.5", "-5", "-20", "0"], Some("$")),
        (',', "1", &["Rs. 1,234.50", "Rs. -5"], &["1234.5", "-5"], Some("Rs.")),
        (';', "1", &["kr 1.234,50", "kr 12"], &["1234.5", "12"], Some("kr")),
        ('\t', "1", &["$1,234", "$2,001"], &["1234", "2001"], Some("$")),
        (';', "1", &["1.234,50 €", "12,00 €"], &["1234.5", "12"], Some("€")),
        (';', "1,5", &["970", "1.971", "1.234.567"], &["970", "1971", "1234567"], None),
        (';', "1,5", &["1.971", "2.345"], &["1971", "2345"], None),
        ('\t', "1", &["970", "1.970"], &["970", "1970"], None),
        (';', "1,5", &["1\u{a0}234,5", "−2"], &["1234.5", "-2"], None),
        (';', "1.5", &["1'234.5", "3"], &["1234.5", "3"], None),
        (',', "1", &["1,234", "12,34,567"], &["1234", "1234567"], None),
        (';', "1,5", &["0.125", "2.5", "3"], &["0.125", "2.5", "3"], None),
    ] {
        let table = first_column(delimiter, other, cells);
        assert_eq!((&table.columns[0].levels, table.columns[0].unit.as_deref()), (&None, unit), "{cells:?}");
        assert_eq!(column(&table, 0), values, "{cells:?}");
    }
}

#[test]
fn many_values_with_one_unit_are_measurements_and_other_text_stays_text() {
    let weights: Vec<String> = (1..=20).map(|i| format!("{i}.5 kg")).collect();
    let table = first_column(',', "1", &weights.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!((&column(&table, 0)[19][..], table.columns[0].unit.as_deref()), ("20.5", Some("kg")));
    for cells in [["25-34", "35-44"], ["S1", "S2"], ["1.2.3", "1.2.4"], ["1st", "2nd"], ["5 mg", "10 mg"]] {
        assert_eq!(first_column(',', "1", &cells).columns[0].levels.as_deref().unwrap(), cells);
    }
}

#[test]
fn codes_that_share_a_float_stay_apart() {
    for (delimiter, cells) in [
        (',', ["1.1", "1.10", "1.2", "1.1"]),
        (';', ["1,1", "1,10", "1,2", "1,1"]),
        (',', ["7", "007", "8", "7"]),
        (',', ["9007199254740992", "9007199254740993", "5", "9007199254740992"]),
    ] {
        let labels = column_labels(&first_column(delimiter, "1", &cells), 0);
        assert_eq!((spelled(&labels), labels.names.len()), (cells.to_vec(), 3));
    }
    assert_eq!(column_labels(&first_column(',', "1", &["1", "1.0", "+1", "2"]), 0).names, ["1", "2"]);
}

#[test]
fn a_twin_far_down_the_file_is_seen() {
    let versions: String = (0..60_000).map(|i| format!("1.{},{i}\n", 1 + i % 9)).collect();
    let labels = column_labels(&read(format!("version,n\n{versions}1.10,0\n")), 0);
    assert_eq!((labels.names.len(), labels.get(0), labels.get(60_000)), (10, Some("1.1"), Some("1.10")));
}

#[test]
fn a_kept_column_keeps_every_spelling() {
    let text = (0..3000).fold("id,x\n".to_owned(), |text, i| text + &format!("{i:05},1\n"));
    let table = read_bytes(text, &Hint { keep: vec!["ID".into()], ..Hint::source() }).unwrap();
    assert_eq!((column_labels(&table, 0).get(2999), &table.columns[0].levels), (Some("02999"), &None));
}

#[test]
fn every_spelling_of_a_date_is_one_moment() {
    let parse = |text| Moment::parse(text, DateOrder::DayFirst);
    let (day, afternoon) = (parse("2024-02-09").unwrap(), parse("2024-02-09 15:00").unwrap());
    assert_eq!((day.weekday(), day.of_year(), afternoon.of_day()), (Some(4), Some(39.0 / 366.0), 0.625));
    for text in [
        "2024/2/9",
        "20240209",
        "09.02.2024",
        "9/2/24",
        "09-Feb-24",
        "9 February 2024",
        "Feb 9, 2024",
        "Feb. 9, 2024",
        "February 9th, 2024",
        "9th of February, 2024",
        "2024-Feb-09",
        "2024年2月9日",
    ] {
        assert_eq!(parse(text), Some(day), "{text}");
    }
    for text in [
        "2024-02-09T15:00:00Z",
        "2024-02-09 15:00:00.000 +01:00",
        "09/02/2024 3:00 PM",
        "2024-02-09 3PM",
        "2024-02-09 15",
        "202402091500",
        "20240209150000",
        "2024:02:09 15:00:00",
        "2024-02-09_15-00-00",
        "2024-02-09 15:00:00,000",
        "09.02.2024 15:00 Uhr",
        "February 9, 2024 at 3:00 PM",
        "Fri Feb 09 2024 15:00:00 GMT+0100 (Central European Standard Time)",
        "Fri, 09 Feb 2024 15:00:00 GMT",
        "Fri Feb  9 15:00:00 2024",
    ] {
        assert_eq!(parse(text), Some(afternoon), "{text}");
    }
    assert_eq!(Moment::parse("02/09/2024", DateOrder::MonthFirst), Some(day));
    assert_eq!(parse("3:00 pm").map(|time| (time.of_day(), time.weekday())), Some((0.625, None)));
    for text in
        ["1.2.10", "2024", "202412", "12345678", "2024-02-30", "May", "2024-02-09 was wet", "10-20-30"]
    {
        assert_eq!(parse(text), None, "{text}");
    }
}

#[test]
fn the_order_of_day_and_month_can_be_given() {
    let read = |order| {
        with_file("day,x\n01/02/2024,1\n", |path| {
            read_table(&format!("{path}:dates={order}"), &Hint::source())
        })
    };
    assert_eq!(column(&read("day-first").unwrap(), 0), ["2024-02-01"]);
    assert_eq!(column(&read("month-first").unwrap(), 0), ["2024-01-02"]);
}

#[test]
fn a_doubtful_point_is_settled_by_later_rows_or_by_the_source() {
    let late = read(format!("a;b\n{}1.971;2,5\n", "1.971;2\n".repeat(300)));
    assert_eq!((&column(&late, 0)[0][..], &late.notices[..]), ("1971", &[][..]));
    let first = |text| column(&read_bytes(text, &Hint::target_of(&late)).unwrap(), 0);
    assert_eq!(
        [first("a;b\n1.971;2\n"), first("a;b\n1.971;2.5\n"), first("a,b\n1.971,2\n")],
        [["1971"], ["1.971"], ["1.971"]]
    );
}

#[test]
fn na_is_a_value_where_the_source_has_it_or_the_column_is_only_copied() {
    let hint = Hint { keep: vec!["note".into()], ..Hint::target_of(&source("awkward.parquet").unwrap()) };
    let table = read_bytes("region,note,other\nNA,NA,NA\n,,u\nEU,v,v\n", &hint).unwrap();
    assert_eq!(cells(&table), [["NA", "NA", ""], ["", "", "u"], ["EU", "v", "v"]]);
}

#[test]
fn grouped_numbers_are_read_in_a_file_as_they_are_alone() {
    let cells = [
        "1,234.50",
        "-12,345,678.9",
        "999.5",
        "1,000.",
        "12,34.5",
        "0,123.5",
        "1,2345.6",
        "1,234.5,6",
        "1,234.5e1",
    ];
    for cell in cells {
        let table = first_column('\t', "0.5", &["0.25", cell]);
        let in_file = table.columns[0].levels.is_none().then(|| dense(&table)[(1, 0)]);
        assert_eq!(
            in_file,
            transom_io::numbers_in(&["0.25", cell], false).map(|amounts| amounts.values[1]),
            "{cell}"
        );
    }
}
