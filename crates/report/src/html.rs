//! One HTML document with no script, which loads nothing. All text passes through [`escape`].

use std::fmt::Display;

use transom_lab::table::{Figure, Heading, Sheet};

use crate::Plot;

/// Text as it must be written in HTML or SVG, between tags or quotes.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            // XML has no way to write these.
            '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.push('\u{fffd}'),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escape(text))
}

/// Names and their values, or nothing if there are none.
fn definitions(pairs: &[[String; 2]]) -> String {
    let items = pairs.iter().map(|[name, value]| element("dt", name) + &element("dd", value));
    if pairs.is_empty() { String::new() } else { format!("<dl>{}</dl>", items.collect::<String>()) }
}

/// A report: an HTML document, and the plots in it.
#[derive(Debug, Clone)]
pub struct Page {
    title: String,
    /// What each file was to the work, and its name.
    files: Vec<[String; 2]>,
    body: Vec<String>,
    plots: Vec<Plot>,
}

impl Page {
    /// The whole document.
    pub fn html(&self) -> String {
        format!(
            "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n\
             <meta name='viewport' content='width=device-width, initial-scale=1'>\n\
             <meta http-equiv='Content-Security-Policy' \
             content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <link rel='icon' href='data:,'>\n{}\n<style>\n{}</style>\n{}\n{}\n{}\n\
             <footer>Made by transom {}</footer>\n</html>\n",
            element("title", &self.title),
            include_str!("page.css"),
            element("h1", &self.title),
            definitions(&self.files),
            self.body.join("\n"),
            env!("CARGO_PKG_VERSION")
        )
    }

    /// The page's plots, in order.
    pub fn plots(&self) -> &[Plot] {
        &self.plots
    }

    /// Names the files that the page is about under its title, each after its role, such as `Source`.
    pub fn with_files<'a>(mut self, files: impl IntoIterator<Item = (&'a str, impl Display)>) -> Self {
        self.files.extend(files.into_iter().map(|(role, name)| [role.to_owned(), name.to_string()]));
        self
    }

    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), files: Vec::new(), body: Vec::new(), plots: Vec::new() }
    }

    pub(crate) fn heading(&mut self, text: &str) {
        self.body.push(element("h2", text));
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        self.body.push(element("p", text));
    }

    /// Lines under a heading, or nothing if there are none. Their own spacing is kept.
    pub(crate) fn lines(&mut self, heading: &str, lines: &[String]) {
        if !lines.is_empty() {
            self.heading(heading);
            self.body.extend(lines.iter().map(|line| format!("<p class='line'>{}</p>", escape(line))));
        }
    }

    pub(crate) fn facts(&mut self, facts: &[[String; 2]]) {
        self.body.push(definitions(facts));
    }

    /// A box in the colour of its `kind`, with a headline, the figures, and each finding with its advice.
    pub(crate) fn verdict<'a>(
        &mut self,
        kind: &'static str,
        headline: &str,
        figures: &[String],
        reasons: impl Iterator<Item = [&'a str; 2]>,
    ) {
        let figures: String = figures.iter().map(|figure| element("p", figure)).collect();
        let item = |[finding, advice]: [&str; 2]| {
            format!("<li>{}<br><b>Next:</b> {}</li>", escape(finding), escape(advice))
        };
        self.body.push(format!(
            "<section class='verdict {kind}'>{}{figures}<ul>{}</ul></section>",
            element("h2", headline),
            String::from_iter(reasons.map(item))
        ));
    }

    /// Tables of a title row and a few more, which wrap to fit a phone and stand side by side where there is room.
    pub(crate) fn small_tables(&mut self, tables: impl Iterator<Item = Vec<Vec<String>>>) {
        let row = |(index, cells): (usize, &Vec<String>)| {
            let tag = if index == 0 { "th" } else { "td" };
            format!("<tr>{}</tr>", String::from_iter(cells.iter().map(|cell| element(tag, cell))))
        };
        let table =
            |rows: Vec<_>| format!("<table>{}</table>", String::from_iter(rows.iter().enumerate().map(row)));
        self.body.push(format!("<div class='small'>{}</div>", String::from_iter(tables.map(table))));
    }

    /// Blocks of aligned text, side by side where there is room.
    pub(crate) fn listings(&mut self, texts: impl IntoIterator<Item = String>) {
        let blocks: String = texts.into_iter().map(|text| element("pre", &text)).collect();
        self.body.push(format!("<div class='listings'>{blocks}</div>"));
    }

    pub(crate) fn table(&mut self, sheet: &Sheet) {
        let header = |scope: &str, Heading { name, detail }: &Heading| {
            format!("<th scope='{scope}'><div>{} {}</div></th>", escape(name), element("small", detail))
        };
        let cell = |Figure { text, best }: &Figure| match best {
            true => format!("<td>{}</td>", element("b", text)),
            false => element("td", text),
        };
        let mut rows = format!(
            "<tr><th></th>{}</tr>",
            String::from_iter(sheet.columns.iter().map(|c| header("col", c)))
        );
        for (index, (heading, figures)) in sheet.rows.iter().enumerate() {
            let class = if index == 0 || Some(index) == sheet.rule { " class='ruled'" } else { "" };
            rows += &format!(
                "\n<tr{class}>{}{}</tr>",
                header("row", heading),
                String::from_iter(figures.iter().map(cell))
            );
        }
        self.body.push(format!("<div class='scroll'><table>{rows}</table></div>"));
        let notes = sheet.notes.iter().map(String::as_str).chain(sheet.marks());
        self.body.extend(notes.map(|note| format!("<p class='note'>{}</p>", escape(note))));
    }

    /// Plots side by side where there is room, each with a link that saves it.
    pub(crate) fn show(&mut self, plots: impl IntoIterator<Item = Plot>) {
        let mut figures = String::new();
        for mut plot in plots {
            let stem = plot.name.clone();
            for copy in 2.. {
                if self.plots.iter().all(|other| other.name != plot.name) {
                    break;
                }
                plot.name = format!("{stem}-{copy}");
            }
            let address =
                plot.svg.replace('%', "%25").replace('#', "%23").replace('&', "%26").replace('\n', "%0A");
            let names = match definitions(&plot.shortened) {
                list if list.is_empty() => list,
                list => format!(
                    "<details><summary>Names with … are shortened. See them whole</summary>{list}</details>"
                ),
            };
            figures += &format!(
                "<figure{}><div class='scroll'>{}</div>\n\
                 <a download='{}.svg' href=\"data:image/svg+xml,{address}\">Save as SVG</a>{names}</figure>\n",
                if plot.wide { " class='wide'" } else { "" },
                plot.svg,
                plot.name
            );
            self.plots.push(plot);
        }
        self.body.push(format!("<div class='plots'>{figures}</div>"));
    }
}
