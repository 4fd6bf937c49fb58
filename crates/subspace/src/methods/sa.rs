//! Subspace alignment (Fernando et al. 2013): the source's principal subspace `Pₛ` is turned towards the target's `Pₜ`.
//! Source rows map by `Pₛ Pₛᵀ Pₜ`, and target rows by `Pₜ`, each about its own mean.

use transom_core::{Method, load, preprocess};
use transom_eval::SEARCH;
use transom_linalg::matmul;

use crate::common::{self, DIM, UNIT};
use crate::{Affine, Projection};

pub static SA: Method = Method {
    name: "sa",
    title: "SA",
    summary: "Subspace alignment: turns the source's principal subspace towards the target's",
    settings: &[DIM.or("30"), UNIT, SEARCH],
    seeded: false,
    preprocess: preprocess::adapting,
    memory: common::linear_memory,
    fit: |domains, settings, context| {
        let (source, target) = common::subspaces(domains, settings, context)?;
        let turned = matmul(source.basis.view(), matmul(source.basis.t(), target.basis.view()).view());
        let (map, source_map) =
            (Affine::centered(target.basis, &target.mean), Affine::centered(turned, &source.mean));
        Ok(Box::new(common::linear_model(domains, map, Some(source_map), settings, context)))
    },
    load: load::<Projection>,
};
