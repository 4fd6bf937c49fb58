//! The options that say how to read a table, which several commands share.

use transom::{Context, Error, Labels, Result, Table};
use transom_io::Hint;

#[derive(clap::Args)]
pub struct LayoutArgs {
    /// In text files and sheets, samples are columns
    #[arg(long)]
    transpose: bool,
}

impl LayoutArgs {
    pub fn hint(&self, hint: Hint) -> Hint {
        Hint { transpose: self.transpose.then_some(true), ..hint }
    }
}

#[derive(clap::Args)]
pub struct KeepArgs {
    /// Columns, such as ids, to copy into the predictions
    #[arg(long = "keep", value_name = "COLUMN,...", value_delimiter = ',', value_parser = kept_name)]
    pub columns: Vec<String>,
}

fn kept_name(name: &str) -> Result<String> {
    if ["prediction", "confidence", "lower", "upper"].contains(&name.trim()) {
        return Err(Error::input("the predictions have a column of that name; give this one by its number"));
    }
    Ok(name.trim().to_owned())
}

impl KeepArgs {
    pub fn hint(&self, hint: Hint) -> Hint {
        Hint { keep: self.columns.clone(), ..hint }
    }

    /// The cells of each kept column, as the file spells them.
    pub fn cells(&self, table: &Table) -> Result<Vec<Labels>> {
        self.columns.iter().map(|name| transom::column(table, name)).collect()
    }

    /// The kept columns that name the source's rows, and so are no features. Keeping any other changes no prediction.
    pub fn ids(&self, source: &Table) -> Vec<String> {
        let is_id = |name: &&String| {
            transom::column(source, name).is_ok_and(|Labels { names, codes }| {
                let is_word = |cell: &String| {
                    cell.parse().map_or(!cell.contains([' ', ':']), |x: f64| x.fract() == 0.0)
                };
                names.len() == codes.iter().flatten().count() && names.iter().all(is_word)
            })
        };
        self.columns.iter().filter(is_id).cloned().collect()
    }
}

/// If `spec` holds photos, the share of each that these `weights` are meant to see.
#[cfg(feature = "deep")]
pub fn crop(spec: &str, weights: Option<String>, context: &Context) -> Result<Option<f64>> {
    weights
        .filter(|_| transom_io::holds_photos(spec))
        .map(|name| transom::photo_crop(&name, context))
        .transpose()
}

#[cfg(not(feature = "deep"))]
pub fn crop(_spec: &str, _weights: Option<String>, _: &Context) -> Result<Option<f64>> {
    Ok(None)
}
