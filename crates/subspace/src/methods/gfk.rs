//! The geodesic flow kernel (Gong et al. 2012): inner products integrated over all subspaces on the path from the
//! source's principal subspace to the target's. The kernel has rank `2 · dim`, so it is kept as a map.

use transom_core::{Algorithm, Context, Domains, Given, Method, Result, Shape, settings};
use transom_eval::{SEARCH, SearchChoice};
use transom_linalg::{Matrix, Svd, matmul};

use crate::settings::{ACCEPTS_VALUES, DIM, UNIT};
use crate::{Affine, Projection, memory, shared};

pub static GFK: Method = Method {
    accepts: ACCEPTS_VALUES,
    ..Method::new::<Gfk>(
        "gfk",
        "GFK",
        "Geodesic flow kernel: averages over the subspaces between the source's and the target's",
    )
};

settings! {
    struct Gfk {
        dim: Given<usize> = DIM.or("20"),
        unit: Option<bool> = UNIT,
        search: SearchChoice = SEARCH,
    }
}

impl Algorithm for Gfk {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        memory::linear(shape, self.dim.value)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let map = flow(domains, self.dim, context)?;
        Projection::linear(domains, map, None, self.unit, self.search.on(domains, context), context)
    }
}

/// Centres rows and maps them by `W`, where `W Wᵀ = ∫ Φ(t) Φ(t)ᵀ dt` over the path `Φ`.
pub(super) fn flow(domains: &Domains, dim: Given<usize>, context: &Context) -> Result<Affine> {
    let (source, target) = shared::subspaces(domains, dim, context)?;
    let angles = Svd::new(matmul(source.basis.t(), target.basis.view()).view())?;
    let (starts, ends) =
        (matmul(source.basis.view(), angles.u.view()), matmul(target.basis.view(), angles.v.view()));
    let mut map = Matrix::zeros((starts.nrows(), 2 * starts.ncols()));
    for (index, (start, end)) in starts.columns().into_iter().zip(ends.columns()).enumerate() {
        // Each principal vector turns in its own plane. There the integral is diagonal along the bisector and the chord.
        let (bisector, chord) = (&start + &end, &end - &start);
        let (across, along) = (chord.dot(&chord).sqrt(), bisector.dot(&bisector).sqrt());
        let angle = 2.0 * across.atan2(along);
        let sinc = if angle > 1e-6 { angle.sin() / angle } else { 1.0 };
        map.column_mut(2 * index).scaled_add(((1.0 + sinc) / 2.0).sqrt() / along, &bisector);
        map.column_mut(2 * index + 1).scaled_add(((1.0 - sinc) / 2.0).sqrt() / across.max(1e-6), &chord);
    }
    let share = domains.source().nrows() as f64 / domains.shape().rows() as f64;
    Ok(Affine::centered(map, &(source.mean * share + target.mean * (1.0 - share))))
}
