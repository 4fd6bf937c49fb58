//! Subspace alignment (Fernando et al. 2013): the source's principal subspace `Pₛ` is turned towards the target's `Pₜ`.
//! Source rows map by `Pₛ Pₛᵀ Pₜ`, and target rows by `Pₜ`, each about its own mean.

use transom_core::{Algorithm, Context, Domains, Given, Method, Result, Shape, settings};
use transom_eval::{SEARCH, SearchChoice};
use transom_linalg::matmul;

use crate::settings::{ACCEPTS_VALUES, DIM, UNIT};
use crate::{Affine, Projection, memory, shared};

pub static SA: Method = Method {
    accepts: ACCEPTS_VALUES,
    ..Method::new::<Sa>(
        "sa",
        "SA",
        "Subspace alignment: turns the source's principal subspace towards the target's",
    )
};

settings! {
    struct Sa {
        dim: Given<usize> = DIM.or("30"),
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for Sa {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::linear(shape, self.dim.value)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let (source, target) = shared::subspaces(domains, self.dim, context)?;
        let turned = matmul(source.basis.view(), matmul(source.basis.t(), target.basis.view()).view());
        let (map, source_map) =
            (Affine::centered(target.basis, &target.mean), Affine::centered(turned, &source.mean));
        Projection::linear(
            domains,
            map,
            Some(source_map),
            self.unit,
            self.search.on(domains, context),
            context,
        )
    }
}
