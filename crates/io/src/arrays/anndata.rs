//! AnnData's `.h5ad`: a matrix `X`, the names of its columns in `var`, and what is known of its rows in `obs`.

use hdf5_reader::Attribute;
use hdf5_reader::group::Group;
use transom_core::table::{Column, Declared, Table};
use transom_core::{Error, Result, did_you_mean};
use transom_linalg::Numbers;

use super::array::{Array, compressed_columns};
use super::hdf5::{self, Budget, last_part};
use crate::columns::{Loose, append, column_labels, named, text_column};
use crate::fault::{damaged, no_rows};

/// The groups that hold further matrices with the same rows.
const OTHER_MATRICES: [&str; 2] = ["layers", "obsm"];

pub fn recognise(root: &Group) -> bool {
    ["obs", "var"].iter().all(|name| root.group(name).is_ok() || root.dataset(name).is_ok())
}

fn text<E>(attribute: std::result::Result<Attribute, E>) -> Option<String> {
    attribute.ok()?.read_string().ok()
}

/// `names` may give a matrix other than `X`, and the column of `obs` that holds the labels.
pub fn read(root: &Group, mut budget: Budget, names: &[String]) -> Result<Table> {
    let too_old =
        |_| Error::input("files of AnnData 0.6 and older are not supported; read and write it again");
    let obs = read_frame(&root.group("obs").map_err(too_old)?, &mut budget)?;
    let mut matrices = vec![(root.clone(), "X".to_owned(), "X".to_owned())];
    matrices.extend(root.group("raw").map(|raw| (raw, "X".to_owned(), "raw".to_owned())));
    for group in OTHER_MATRICES.iter().filter_map(|name| root.group(name).ok()) {
        let (groups, datasets) = group.member_names().map_err(damaged)?;
        matrices.extend(
            groups.iter().chain(&datasets).map(|name| (group.clone(), last_part(name), last_part(name))),
        );
    }
    let obs_names = || obs.iter().filter_map(|(column, _)| column.name.as_deref());
    let (mut matrix, mut label) = (&matrices[0], None);
    for name in names {
        match (matrices.iter().find(|matrix| matrix.2 == *name), obs_names().position(|own| own == name)) {
            (Some(found), _) => matrix = found,
            (None, Some(column)) => label = Some(column),
            (None, None) => {
                let hint =
                    did_you_mean(name, matrices.iter().map(|matrix| matrix.2.as_str()).chain(obs_names()));
                return Err(Error::input(format!(
                    "no matrix and no column of obs is named '{name}'; {hint}"
                )));
            }
        }
    }
    let (parent, member, name) = matrix;
    let mut table = Table::new("", read_matrix(parent, member, &mut budget)?);
    let (height, width) = (table.numbers.nrows(), table.numbers.ncols());
    if height == 0 || width == 0 {
        return Err(no_rows());
    }
    table.columns = match last_part(parent.name()).as_str() {
        "obsm" => (0..width).map(|at| named(&format!("{name}[{at}]"))).collect(),
        "raw" => column_names(&parent.group("var").map_err(too_old)?, &mut budget)?,
        _ => column_names(&root.group("var").map_err(too_old)?, &mut budget)?,
    };
    if table.columns.len() != width || obs.iter().any(|(_, cells)| cells.len() != height) {
        return Err(damaged("obs and var do not fit the matrix"));
    }
    append(&mut table, obs);
    table.labels = label.map(|column| column_labels(&table, width + column));
    Ok(table)
}

fn read_matrix(parent: &Group, name: &str, budget: &mut Budget) -> Result<Numbers> {
    let no_matrix = || {
        Error::input(format!("'{name}' is no matrix of numbers; name one of layers or obsm after a colon"))
    };
    let Ok(group) = parent.group(name) else {
        let array =
            budget.array(&parent.dataset(name).map_err(|_| no_matrix())?, false)?.ok_or_else(no_matrix)?;
        return array.into_numbers()?.into_dimensionality().map(Numbers::Dense).map_err(|_| no_matrix());
    };
    let size = group.attribute("shape").map_err(|_| no_matrix())?;
    let size = hdf5::element(&size.datatype).and_then(|element| element.decode(&size.raw_data));
    let Some(&[height, width]) = size.as_deref() else { return Err(no_matrix()) };
    let (height, width) = (height as usize, width as usize);
    let mut part = |name| budget.numbers(&group.dataset(name).map_err(damaged)?)?.ok_or_else(no_matrix);
    let (starts, indices, values) = (part("indptr")?, part("indices")?, part("data")?);
    Ok(Numbers::Sparse(match text(group.attribute("encoding-type")).as_deref() {
        Some("csr_matrix") => compressed_columns(&[width, height], &starts, &indices, &values)?,
        Some("csc_matrix") => compressed_columns(&[height, width], &starts, &indices, &values)?.transpose(),
        _ => return Err(no_matrix()),
    }))
}

fn index_name(frame: &Group) -> String {
    text(frame.attribute("_index")).unwrap_or_else(|| "_index".to_owned())
}

fn column_names(var: &Group, budget: &mut Budget) -> Result<Vec<Column>> {
    let (index, codes) =
        read_column(var, &index_name(var), budget)?.ok_or_else(|| damaged("var has no index"))?;
    let name = |&code: &f64| match &index.levels {
        Some(levels) if !code.is_nan() => named(&levels[code as usize]),
        _ => named(&code.to_string()),
    };
    Ok(codes.iter().map(name).collect())
}

/// The columns of `obs` that hold numbers or text, and then its index.
fn read_frame(frame: &Group, budget: &mut Budget) -> Result<Vec<Loose>> {
    let mut names =
        frame.attribute("column-order").and_then(|order| order.read_strings()).unwrap_or_default();
    let index = index_name(frame);
    names.retain(|name| *name != index);
    let mut columns = Vec::new();
    for name in names.iter().chain([&index]) {
        let Some((column, cells)) = read_column(frame, name, budget)? else { continue };
        let name = if name == "_index" { "obs_names" } else { name };
        columns
            .push((Column { name: Some(name.to_owned()), declared: Declared::Annotation, ..column }, cells));
    }
    Ok(columns)
}

fn read_column(frame: &Group, name: &str, budget: &mut Budget) -> Result<Option<Loose>> {
    let mut plain = |parent: &Group, name: &str| -> Result<Option<Loose>> {
        let Ok(dataset) = parent.dataset(name) else { return Ok(None) };
        Ok(match budget.array(&dataset, false)? {
            Some(Array::Dense(numbers)) => Some((Column::default(), numbers.into_iter().collect())),
            Some(Array::Text(cells)) => Some(text_column(name, cells)),
            _ => None,
        })
    };
    let (values, categories, mask) = match frame.group(name) {
        Ok(group) => match plain(&group, "codes")? {
            Some(codes) => {
                // The categories are themselves an array, or one with a mask.
                let masked = group.group("categories").map_or(Ok(None), |inner| plain(&inner, "values"))?;
                (
                    Some(codes),
                    masked.map_or_else(|| plain(&group, "categories"), |masked| Ok(Some(masked)))?,
                    None,
                )
            }
            None => (plain(&group, "values")?, None, plain(&group, "mask")?),
        },
        // AnnData 0.7 keeps the categories of all columns in one group.
        Err(_) => (
            plain(frame, name)?,
            frame.group("__categories").map_or(Ok(None), |all| plain(&all, name))?,
            None,
        ),
    };
    let Some((mut column, mut cells)) = values else { return Ok(None) };
    if let Some((categories, meanings)) = categories {
        let meaning =
            |code: f64| meanings.get(code as usize).copied().filter(|_| code >= 0.0).unwrap_or(f64::NAN);
        cells.iter_mut().for_each(|code| *code = meaning(*code));
        column = categories;
    }
    let masked =
        cells.iter_mut().zip(mask.into_iter().flat_map(|(_, mask)| mask)).filter(|(_, mask)| *mask != 0.0);
    masked.for_each(|(cell, _)| *cell = f64::NAN);
    Ok(Some((column, cells)))
}
