//! Figures as a table writes them.

use transom_core::Task;

pub(super) fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

/// An accuracy in percent, or an error with at least four significant digits.
pub(super) fn score(kind: Task, value: f64) -> String {
    if kind == Task::Classes {
        return percent(value);
    }
    let decimals = if value == 0.0 { 0.0 } else { 3.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 20.0) as usize)
}

/// A p-value.
pub(super) fn chance(p: f64) -> String {
    if p < 1e-3 { format!("{p:.1e}") } else { format!("{p:.3}") }
}
