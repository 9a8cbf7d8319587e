//! The projection, slip and natural map of a contact with friction sets, on its own rows.

use super::ellipsoid;
use super::polygon::Polygon;
use super::pyramid::Pyramid;
use crate::problems::real::Scalar;
use crate::problems::{BlockVector, FrictionSets, Law};

/// The set K and the velocity û of such a contact's law, K ∋ γ ⊥ û ∈ K*. On dual numbers the same
/// functions give their derivatives.
#[derive(Clone, Copy)]
pub(crate) struct SetLaw<'a> {
    law: Law,
    sets: &'a FrictionSets,
    /// What stands for the one set of a contact of three rows, if the model has facets.
    polygon: Option<Polygon<'a>>,
}

/// Π_K(z).
pub(crate) struct SetProjection<R> {
    pub point: BlockVector<R>,
    /// The normal row and those with friction lay in K, and `point` has their bits.
    pub inside: bool,
}

impl<'a> SetLaw<'a> {
    pub(super) fn new(law: Law, pyramid: Option<&'a Pyramid>, sets: &'a FrictionSets) -> Self {
        let polygon = pyramid
            .filter(|_| sets.takes_facets())
            .map(|pyramid| Polygon {
                pyramid,
                coefficients: [sets.coefficients()[1], sets.coefficients()[2]],
            });
        Self { law, sets, polygon }
    }

    pub fn is_coulomb(self) -> bool {
        self.law == Law::Coulomb
    }

    /// K, if it is a pyramid. Its μ differ between the tangents.
    pub fn pyramid(self) -> Option<&'a Pyramid> {
        self.polygon.map(|polygon| polygon.pyramid)
    }

    pub fn sets(self) -> &'a FrictionSets {
        self.sets
    }

    /// Π_K(z).
    pub fn project<R: Scalar>(self, z: &[R]) -> SetProjection<R> {
        let mut point = BlockVector::from_slice(z);
        let Some(polygon) = self.polygon else {
            let inside = ellipsoid::project(&mut point, self.sets);
            return SetProjection { point, inside };
        };
        let nearest = polygon.nearest([z[0], z[1], z[2]]);
        if let Some(nearest) = nearest {
            point.copy_from_slice(&nearest);
        }
        SetProjection {
            point,
            inside: nearest.is_none(),
        }
    }

    /// What Coulomb's law adds to u_n: Σ_sets ‖μ∘u‖, or on a pyramid max_j(−μ∘d_j·u_T).
    pub fn slip_term<R: Scalar>(self, velocity: &[R]) -> R {
        if let Some(polygon) = self.polygon {
            return polygon.support([-velocity[1], -velocity[2]]);
        }
        let mut sum = velocity[0].constant(0.0);
        for rows in self.sets.spans() {
            let coefficients = &self.sets.coefficients()[rows.clone()];
            sum = sum + ellipsoid::support(&velocity[rows], coefficients);
        }
        sum
    }

    /// û.
    pub fn modified<R: Scalar>(self, velocity: &[R]) -> BlockVector<R> {
        let mut modified = BlockVector::from_slice(velocity);
        if self.is_coulomb() {
            modified[0] = velocity[0] + self.slip_term(velocity);
        }
        modified
    }

    /// Π_K(x − û), for an impulse x that is scaled to a velocity.
    pub fn projected_step<R: Scalar>(self, impulse: &[R], velocity: &[R]) -> SetProjection<R> {
        self.project(&difference(impulse, &self.modified(velocity)))
    }

    /// The natural map F = x − Π_K(x − û). Where x − û lies in K, it is û itself, however large x
    /// is.
    pub fn natural_map<R: Scalar>(self, impulse: &[R], velocity: &[R]) -> BlockVector<R> {
        let modified = self.modified(velocity);
        let nearest = self.project(&difference(impulse, &modified));
        let mut error = difference(impulse, &nearest.point);
        if nearest.inside {
            copy_where_friction_acts(&mut error, &modified, self.sets.coefficients());
        }
        error
    }

    /// G: the natural map under the relaxed law. Under Coulomb's it is Alart and Curnier's
    /// function, which takes each set's projection Π on its section at p = max(0, x_n − u_n):
    ///
    ///   G_n = min(x_n, u_n),   G_set = x_set − Π(x_set − u_set).
    pub fn alart_curnier<R: Scalar>(self, impulse: &[R], velocity: &[R]) -> BlockVector<R> {
        if !self.is_coulomb() {
            return self.natural_map(impulse, velocity);
        }
        let mut nearest = difference(impulse, velocity);
        let pressure = nearest[0].positive_part();
        let mut error = BlockVector::from_slice(impulse);
        error[0] = R::pick(pressure.is_positive(), velocity[0], impulse[0]);
        for rows in self.sets.spans() {
            let coefficients = &self.sets.coefficients()[rows.clone()];
            let sticks =
                self.project_on_section(&mut nearest[rows.clone()], coefficients, pressure);
            for row in rows.clone() {
                error[row] = impulse[row] - nearest[row];
            }
            if sticks {
                copy_where_friction_acts(&mut error[rows.clone()], &velocity[rows], coefficients);
            }
        }
        error
    }

    /// As [`ellipsoid::project_on_section`], for either shape.
    fn project_on_section<R: Scalar>(self, z: &mut [R], coefficients: &[f64], height: R) -> bool {
        let Some(polygon) = self.polygon else {
            return ellipsoid::project_on_section(z, coefficients, height);
        };
        let nearest = polygon.nearest_of_section([z[0], z[1]], height);
        if let Some(nearest) = nearest {
            z.copy_from_slice(&nearest);
        }
        nearest.is_none()
    }
}

/// a − b.
fn difference<R: Scalar>(a: &[R], b: &[R]) -> BlockVector<R> {
    a.iter().zip(b).map(|(&a, &b)| a - b).collect()
}

/// A row with μ_j = 0 never sticks: its error stays its impulse.
fn copy_where_friction_acts<R: Scalar>(error: &mut [R], velocity: &[R], coefficients: &[f64]) {
    for (row, &mu) in coefficients.iter().enumerate() {
        if mu > 0.0 {
            error[row] = velocity[row];
        }
    }
}
