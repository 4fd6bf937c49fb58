//! Sheets as text. Whatever a user named stays text in each format.

use transom_core::Task;

use super::sheet::{Figure, Heading, Sheet};
use crate::Summary;
use crate::results::ASSESSMENT_COLUMNS;

/// A terminal table wider than this continues below.
const WIDTH: usize = 120;
const GAP: usize = 2;

pub(super) fn terminal(sheet: &Sheet) -> String {
    let names = sheet.rows.iter().map(|(heading, _)| heading.text());
    let first: Vec<String> = [String::new(), String::new()].into_iter().chain(names).collect();
    let column = |(index, heading): (usize, &Heading)| {
        let figures = sheet.rows.iter().map(|(_, figures)| figures[index].text.clone());
        [heading.name.clone(), heading.detail.clone()].into_iter().chain(figures).collect()
    };
    let columns: Vec<Vec<String>> = sheet.columns.iter().enumerate().map(column).collect();
    let width = |column: &[String]| column.iter().map(|text| text.chars().count()).max().unwrap_or(0);

    // A method stays in one panel with its published figures.
    let mut panels: Vec<(usize, Vec<&[String]>)> = Vec::new();
    for together in columns.chunk_by(|_, next| next[1] == "published") {
        let wanted: usize = together.iter().map(|column| GAP + width(column)).sum();
        match panels.last_mut().filter(|(used, _)| used + wanted <= WIDTH) {
            Some((used, panel)) => {
                *used += wanted;
                panel.extend(together.iter().map(Vec::as_slice));
            }
            None => panels.push((width(&first) + wanted, together.iter().map(Vec::as_slice).collect())),
        }
    }

    let mut lines = vec![sheet.title.clone()];
    for (used, panel) in panels {
        let (margin, widths): (usize, Vec<usize>) =
            (width(&first), panel.iter().map(|column| GAP + width(column)).collect());
        lines.push(String::new());
        for (line, name) in first.iter().enumerate() {
            if line == 2 || sheet.rule.is_some_and(|rule| line == rule + 2) {
                lines.push("-".repeat(used));
            }
            let cells: String = panel
                .iter()
                .zip(&widths)
                .map(|(column, &width)| format!("{:>width$}", column[line]))
                .collect();
            lines.extend(
                Some(format!("{name:margin$}{cells}").trim_end().to_owned()).filter(|text| !text.is_empty()),
            );
        }
    }
    format!("{}\n\n{}\n", lines.join("\n"), sheet.notes.join("\n"))
}

/// The header and then each row, as escaped cells.
fn cells(sheet: &Sheet, escape: fn(&str) -> String, bold: fn(&str) -> String) -> Vec<Vec<String>> {
    let figure =
        |figure: &Figure| if figure.best { bold(&escape(&figure.text)) } else { escape(&figure.text) };
    let header =
        [String::new()].into_iter().chain(sheet.columns.iter().map(|heading| escape(&heading.text())));
    let row = |(heading, figures): &(Heading, Vec<Figure>)| {
        [escape(&heading.text())].into_iter().chain(figures.iter().map(figure)).collect()
    };
    [header.collect()].into_iter().chain(sheet.rows.iter().map(row)).collect()
}

pub(super) fn markdown(sheet: &Sheet) -> String {
    let rows = cells(sheet, escape_markdown, |text| format!("**{text}**"));
    let mut lines: Vec<String> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    lines.insert(1, format!("|---|{}", "--:|".repeat(sheet.columns.len())));
    let notes: Vec<String> = sheet.notes.iter().map(|note| escape_markdown(note)).collect();
    format!("**{}**\n\n{}\n\n{}\n", escape_markdown(&sheet.title), lines.join("\n"), notes.join("\n"))
}

fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub(super) fn latex(sheet: &Sheet) -> String {
    let rows = cells(sheet, escape_latex, |text| format!("\\textbf{{{text}}}"));
    let mut body = String::new();
    for (line, row) in rows.iter().enumerate() {
        if line == 1 || sheet.rule.is_some_and(|rule| line == rule + 1) {
            body += "\\midrule\n";
        }
        body += &format!("{} \\\\\n", row.join(" & "));
    }
    let caption = escape_latex(&format!("{}. {}", sheet.title, sheet.notes.join(" ")));
    let columns = "r".repeat(sheet.columns.len());
    format!(
        "% Needs \\usepackage{{booktabs}}\n\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n\
         \\begin{{tabular}}{{l{columns}}}\n\\toprule\n{body}\\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n"
    )
}

fn escape_latex(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // At the start of a row these would be taken for an argument of the line break before it.
        '[' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        '²' => "$^2$".to_owned(),
        '±' => "$\\pm$".to_owned(),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A line for each series and each task or mean, with accuracies from 0 to 1.
pub(super) fn csv(summary: &Summary) -> String {
    let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
    let (mut lines, mut rows) = (summary.lines(), Vec::new());
    let scored = lines.len();
    lines.extend(summary.unscored().map(|task| (task.name.clone(), Vec::new())));
    for series in &summary.series {
        for (index, (name, tasks)) in lines.iter().enumerate() {
            let (score, overall) = (series.score(tasks), index + 1 == scored);
            let fixed = series.selection == crate::Selection::Fixed;
            let mut cells = vec![
                name.clone(),
                series.label.clone(),
                if fixed { series.detail.clone() } else { String::new() },
                series.selection.name().to_owned(),
                number(score.map(|score| score.main)),
                number(score.and_then(|score| score.deviation)),
                number(score.map(|score| score.second)),
                number(score.and_then(|score| score.fit_seconds)),
                number(summary.published(series, tasks).map(|share| (share * 1e8).round() / 1e8)),
                number(series.mean_rank.filter(|_| overall)),
                number(series.p_value.filter(|_| overall)),
            ];
            let friedman = series.mean_rank.and(summary.friedman).map(|test| test.p_value);
            cells.extend(summary.is_corrected().then(|| number(series.holm_p_value.filter(|_| overall))));
            cells.extend(summary.friedman.map(|_| number(friedman.filter(|_| overall))));
            if !summary.assessed.is_empty() {
                let task = summary
                    .assessed
                    .iter()
                    .position(|task| task.name == *name && tasks.len() < 2 && !overall);
                let own = task.and_then(|task| series.assessment(task));
                cells.push(own.map_or("", |own| own.verdict.name()).to_owned());
                cells.extend((0..3).map(|end| number(own.map(|own| own.expected[end]))));
                cells.push(number(own.map(|own| own.changed)));
            }
            rows.push(cells);
        }
    }
    let (main, second) = if summary.kind == Task::Values { ("rmse", "r2") } else { ("accuracy", "macro_f1") };
    let mut header = vec![
        "task",
        "method",
        "point",
        "selection",
        main,
        "deviation",
        second,
        "fit_seconds",
        "published",
        "mean_rank",
        "p_value",
    ];
    header.extend(summary.is_corrected().then_some("p_holm"));
    header.extend(summary.friedman.map(|_| "p_friedman"));
    header.extend(ASSESSMENT_COLUMNS.into_iter().filter(|_| !summary.assessed.is_empty()));
    crate::to_csv(&header, rows)
}
