//! Principal components of the pooled domains: a projection that knows nothing of the shift.

use transom_core::{Algorithm, Context, Domains, Given, Method, Principal, Result, Shape, Work, settings};
use transom_eval::{SEARCH, SearchChoice};

use crate::settings::{ACCEPTS_VALUES, DIM, UNIT, dimensions};
use crate::{Affine, Projection, memory};

pub static PCA: Method = Method {
    accepts: ACCEPTS_VALUES,
    ..Method::new::<Pca>("pca", "PCA", "Principal components of the two domains pooled")
};

settings! {
    struct Pca {
        dim: Given<usize> = DIM.or("30"),
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

#[derive(PartialEq)]
struct Components(usize);

impl Work for Components {
    type Output = Principal;
}

impl Algorithm for Pca {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::linear(shape, self.dim.value)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let count = self.dim.value;
        let principal = domains.shared(Components(count), || Principal::fit(domains.rows(), count))?;
        dimensions(self.dim, principal.basis.ncols(), context)?;
        let map = Affine::centered(principal.basis.clone(), &principal.mean);
        Projection::linear(domains, map, None, self.unit, self.search.on(domains, context), context)
    }
}
