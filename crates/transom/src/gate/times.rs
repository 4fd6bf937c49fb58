//! Dates as features: the hour, the weekday and the season. The running time is none, since a target lies outside it.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::f64::consts::TAU;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::table::Labels;
use transom_io::{DateOrder, Moment};

/// From 1989 to 2099, in seconds since 1970.
const UNIX_SECONDS: std::ops::Range<f64> = 6e8..4.1e9;
/// Whole numbers are time stamps only in a column whose name has one of these.
const TIME_WORDS: [&str; 6] = ["time", "date", "stamp", "epoch", "_at", "datum"];
/// Fewer days than this make the weekday a running time, and less of a year than this the season.
const FEWEST_DAYS: usize = 7;
const LEAST_OF_YEAR: f64 = 0.45;
/// The share of cells that must be dates, and of the target's that must fall where the source has some.
const MOST: f64 = 0.9;
/// So few values with a colon and no date may as well be ratios, and make good categories anyway.
const MOST_RATIOS: usize = 12;

/// A part of a date that comes round again. It becomes two features, a sine and a cosine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cycle {
    Hour,
    Weekday,
    Season,
}

impl Cycle {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Weekday => "weekday",
            Self::Season => "season",
        }
    }

    /// How much of the cycle has passed, from 0 to 1.
    fn phase(self, moment: Moment) -> Option<f64> {
        match self {
            Self::Hour => Some(moment.of_day()),
            Self::Weekday => moment.weekday().map(|day| f64::from(day) / 7.0),
            Self::Season => moment.of_year(),
        }
    }

    pub fn features(self, moment: Moment) -> [f64; 2] {
        self.phase(moment).map_or([0.0; 2], |phase| [libm::sin(TAU * phase), libm::cos(TAU * phase)])
    }

    /// Whether the source goes round the cycle, as far as the target needs.
    fn is_useful(self, source: &[Moment], target: &[Moment]) -> bool {
        let days = source.iter().map(|moment| moment.day()).collect::<HashSet<_>>();
        let phases =
            |moments: &[Moment]| moments.iter().filter_map(|&moment| self.phase(moment)).collect::<Vec<_>>();
        let (source, target) = (phases(source), phases(target));
        let earliest = source.iter().copied().fold(1.0, f64::min);
        let (steps, goes_round) = match self {
            Self::Hour => (24.0, days.len() > 1 || days.contains(&None)),
            Self::Weekday => (7.0, days.len() >= FEWEST_DAYS),
            Self::Season => (12.0, source.iter().any(|phase| phase - earliest >= LEAST_OF_YEAR)),
        };
        let step = |phase: &f64| (phase * steps + 1e-9) as usize;
        let seen: HashSet<usize> = source.iter().map(step).collect();
        // A step beside one that was seen needs no guess.
        let is_near = |step: usize| {
            [step, step + 1, step + steps as usize - 1]
                .iter()
                .any(|near| seen.contains(&(near % steps as usize)))
        };
        let covered = target.iter().map(step).filter(|&step| is_near(step)).count();
        goes_round && seen.len() > 1 && covered as f64 >= MOST * target.len() as f64
    }
}

/// A Unix time in seconds or in thousandths of them down to nanoseconds, or a spreadsheet's count of days.
fn from_number(number: f64) -> Option<Moment> {
    let seconds = [1.0, 1e3, 1e6, 1e9].map(|unit| number / unit).into_iter().chain([from_serial(number)]);
    seconds.into_iter().find(|time| UNIX_SECONDS.contains(time)).and_then(Moment::from_unix)
}

fn from_serial(days: f64) -> f64 {
    /// What spreadsheets call 1 January 1970.
    const EPOCH: f64 = 25_569.0;
    ((days - EPOCH) * 86_400.0).round()
}

/// Whether numbers such as this one count time, going by their size and their column's name.
pub fn counts_time(name: Option<&str>, number: f64) -> bool {
    let has =
        |words: &[&str]| name.is_some_and(|name| words.iter().any(|word| name.to_lowercase().contains(word)));
    number >= UNIX_SECONDS.start && has(&TIME_WORDS)
        || UNIX_SECONDS.contains(&from_serial(number)) && has(&["date", "datum"])
}

/// Whether numbers such as this one may be dates like `20240229`, perhaps with minutes or seconds after them.
pub fn may_be_compact(number: f64) -> bool {
    [1.0, 1e4, 1e6].iter().any(|unit| (1.9e7..2.2e7).contains(&(number / unit)))
}

/// A column's distinct cells as dates.
pub struct Dates {
    pub moments: Vec<Option<Moment>>,
    /// How cells such as `01/02/2024` were read, if there are any and it is known.
    pub order: Option<DateOrder>,
    /// Such cells leave their order open, so only their hours can be relied on.
    pub is_doubtful: bool,
}

impl Dates {
    /// `usual` settles what the cells leave open. If `counted`, plain numbers count time.
    pub fn read(cells: &[String], usual: Option<DateOrder>, counted: bool) -> Self {
        let parse = |cell: &str, order| {
            cell.parse().ok().filter(|_| counted).and_then(from_number).or_else(|| Moment::parse(cell, order))
        };
        let read = |order| cells.par_iter().map(|cell| parse(cell, order)).collect::<Vec<_>>();
        let day_first = read(DateOrder::DayFirst);
        let may_differ = cells.iter().any(|cell| cell.bytes().take(3).any(|byte| b"/-".contains(&byte)));
        let month_first = if may_differ { read(DateOrder::MonthFirst) } else { day_first.clone() };
        let [days, months] = [&day_first, &month_first].map(|moments| moments.iter().flatten().count());
        let order = match days.cmp(&months) {
            _ if day_first == month_first => None,
            Ordering::Greater => Some(DateOrder::DayFirst),
            Ordering::Less => Some(DateOrder::MonthFirst),
            Ordering::Equal => usual,
        };
        let is_doubtful = order.is_none() && day_first != month_first;
        Self {
            moments: if order == Some(DateOrder::MonthFirst) { month_first } else { day_first },
            order,
            is_doubtful,
        }
    }

    fn of_rows(&self, cells: &Labels) -> Vec<Moment> {
        cells.codes.iter().filter_map(|&code| self.moments[code?]).collect()
    }
}

/// `None` unless the source's cells are dates. Otherwise, the cycles to use and how the dates were read.
pub fn survey(
    source: &Labels,
    counted: bool,
    target: impl FnOnce() -> Option<Labels>,
) -> Option<(Vec<Cycle>, Dates)> {
    /// Enough cells to see that a column holds no dates.
    const FIRST_CELLS: usize = 8;
    let first = Dates::read(&source.names[..source.names.len().min(FIRST_CELLS)], None, counted);
    first.moments.iter().flatten().next()?;
    let mut dates = Dates::read(&source.names, None, counted);
    let (own, filled) = (dates.of_rows(source), source.codes.iter().flatten().count());
    let are_numbers = source.names.iter().all(|name| name.parse::<f64>().is_ok());
    let are_ratios = source.names.len() <= MOST_RATIOS && own.iter().all(|moment| moment.day().is_none());
    if (own.len() as f64) < filled as f64 * if are_numbers { 1.0 } else { MOST } || are_ratios {
        return None;
    }
    let target = target().unwrap_or_default();
    let later = Dates::read(&target.names, dates.order, true);
    if dates.is_doubtful {
        dates = Dates::read(&source.names, later.order, counted);
    }
    let (own, later) =
        (dates.of_rows(source), if later.is_doubtful { Vec::new() } else { later.of_rows(&target) });
    let all = [Cycle::Hour, Cycle::Weekday, Cycle::Season];
    let reliable = &all[..if dates.is_doubtful { 1 } else { all.len() }];
    Some((reliable.iter().copied().filter(|cycle| cycle.is_useful(&own, &later)).collect(), dates))
}
