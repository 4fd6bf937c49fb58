//! Dates and times of day in their usual spellings. A time zone is passed over: the hour is the one written.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use serde::{Deserialize, Serialize};

/// How `01/02/2024` is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// `%B` and `%A` also take the short names of months and weekdays.
const CLEAR_DATES: [&str; 25] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y:%m:%d",
    "%Y%m%d",
    "%Y-%B-%d",
    "%Y年%m月%d日",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %B, %Y",
    "%d %B %Y",
    "%d. %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%d %B %y",
    "%d-%B-%y",
    "%B %d, %Y",
    "%B %d %Y",
    "%B. %d, %Y",
    "%B-%d-%Y",
    "%A %B %d %Y",
    "%d. %m. %Y",
    "%A, %d %B %Y",
    "%A %d %B %Y",
    "%A, %B %d, %Y",
];
const DAY_FIRST: [&str; 4] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
/// The last is how an `.ods` file holds a time of day.
const TIMES: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "PT%HH%MM%SS"];
const TIMES_AFTER_DATES: [&str; 5] = ["%H%M%S", "%H%M", "%H.%M.%S", "%H-%M-%S", "%H:%M:%S,%f"];
/// As C's `ctime` and the `date` command write them.
const WHOLE: [&str; 2] = ["%a %b %e %H:%M:%S %Y", "%a %b %e %H:%M:%S %Z %Y"];
const YEARS: std::ops::Range<i32> = 1800..2200;

/// A date, a time of day, or both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Moment {
    date: Option<NaiveDate>,
    time: Option<NaiveTime>,
}

impl Moment {
    pub fn parse(text: &str, order: DateOrder) -> Option<Self> {
        Self::parse_plain(text.trim(), order).or_else(|| Self::parse_plain(&without_words(text)?, order))
    }

    fn parse_plain(text: &str, order: DateOrder) -> Option<Self> {
        let ordered = if order == DateOrder::DayFirst { DAY_FIRST } else { MONTH_FIRST };
        let dated = |format: &&str| {
            let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
            // Shorter ones are versions such as `1.2.10`, or plain numbers.
            let is_long = text.len() - rest.len() >= 8 || format.contains(['/', 'B']);
            let time = match rest.strip_prefix([' ', 'T', ',', '_', ':']) {
                None if rest.is_empty() => None,
                None if *format == "%Y%m%d" && [4, 6].contains(&rest.len()) => Some(time_after_date(rest)?),
                rest => Some(time_after_date(rest?.trim_start())?),
            };
            (is_long && YEARS.contains(&date.year())).then_some(Self { date: Some(date), time })
        };
        let whole = |format: &&str| NaiveDateTime::parse_from_str(text, format).ok().map(Self::at);
        (CLEAR_DATES.iter().chain(&ordered).find_map(dated))
            .or_else(|| time_in(text, &TIMES).map(|time| Self { date: None, time: Some(time) }))
            .or_else(|| WHOLE.iter().find_map(whole))
    }

    /// In UTC.
    pub fn from_unix(seconds: f64) -> Option<Self> {
        let moment = chrono::DateTime::from_timestamp(seconds.floor() as i64, 0)?.naive_utc();
        YEARS.contains(&moment.year()).then(|| Self::at(moment))
    }

    fn at(moment: NaiveDateTime) -> Self {
        Self { date: Some(moment.date()), time: Some(moment.time()) }
    }

    /// How much of its day has passed, from 0 to 1. A bare date stands for midnight, as spreadsheets write it.
    pub fn of_day(self) -> f64 {
        f64::from(self.time.map_or(0, |time| time.num_seconds_from_midnight())) / 86_400.0
    }

    /// The number of its day, if it has a date.
    pub fn day(self) -> Option<i32> {
        self.date.map(|date| date.num_days_from_ce())
    }

    /// From 0 for Monday.
    pub fn weekday(self) -> Option<u32> {
        self.date.map(|date| date.weekday().num_days_from_monday())
    }

    /// How much of its year has passed, from 0 to 1.
    pub fn of_year(self) -> Option<f64> {
        self.date.map(|date| f64::from(date.ordinal0()) / if date.leap_year() { 366.0 } else { 365.0 })
    }

    /// The spelling of ISO 8601.
    pub(crate) fn spelled(self) -> String {
        let parts = [self.date.map(|date| date.to_string()), self.time.map(|time| time.to_string())];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// `February 9th, 2024 at 15:00 (CET)` as `February 9, 2024 15:00`. `None` if there is nothing to leave out.
fn without_words(text: &str) -> Option<String> {
    let words = text.split_whitespace().take_while(|word| !word.starts_with('('));
    let bare = |word: &str| {
        let day = word.trim_end_matches(',');
        let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending));
        match number.filter(|number| number.parse::<u8>().is_ok()) {
            Some(number) => format!("{number}{}", &word[day.len()..]),
            None => word.to_owned(),
        }
    };
    let kept: Vec<String> = words.filter(|word| !["at", "of", "Uhr"].contains(word)).map(bare).collect();
    Some(kept.join(" ")).filter(|plain| plain != text.trim())
}

fn time_after_date(text: &str) -> Option<NaiveTime> {
    // chrono takes no hour without its minutes.
    let whole_hour = || time_in(&format!("0 {text}"), &["%M %I %p", "%M %H"]);
    time_in(text, TIMES.iter().chain(&TIMES_AFTER_DATES)).or_else(whole_hour)
}

fn time_in<'a>(text: &str, formats: impl IntoIterator<Item = &'a &'a str>) -> Option<NaiveTime> {
    let is_zone = |zone: &str| {
        let offset = zone.trim_start_matches(|c: char| c.is_ascii_uppercase());
        let is_offset = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
        offset.is_empty() || offset.strip_prefix(['+', '-']).is_some_and(is_offset)
    };
    formats.into_iter().find_map(|format| {
        let (time, rest) = NaiveTime::parse_and_remainder(text, format).ok()?;
        is_zone(rest.trim()).then_some(time)
    })
}
