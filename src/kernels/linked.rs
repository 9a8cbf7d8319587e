//! Rigid bodies for sweeps that take one group of rows at a time.

use super::body::BodyLine;
use super::jacobian::{
    FIELDS_PER_ROW, GeneralRows, SPHERE_FIELDS, SphereJacobian, StoredJacobian, store_jacobian,
};
use crate::problems::operator::RowGroups;
use crate::problems::operator::rigid::{Geometry, RigidSystem};

/// The bodies' velocity changes, and each group's Jacobian as a pack of one lane.
pub(super) struct LinkedBodies<'a> {
    pub system: &'a RigidSystem,
    pub lines: Vec<BodyLine>,
    links: Vec<StoredLink>,
    fields: Vec<f64>,
}

#[derive(Clone, Copy)]
struct StoredLink {
    bodies: [u32; 2],
    form: LinkForm,
    /// Where its Jacobian starts in [`LinkedBodies::fields`].
    first_field: usize,
}

/// The compact Jacobian, or so many general rows.
#[derive(Clone, Copy)]
enum LinkForm {
    Sphere,
    OneRow,
    TwoRows,
    ThreeRows,
}

impl<'a> LinkedBodies<'a> {
    pub fn new(system: &'a RigidSystem, groups: &RowGroups) -> Self {
        let mut links = Vec::with_capacity(groups.count());
        let mut fields = Vec::new();
        for group in groups.iter() {
            let link = &system.links[group.block];
            let rows = group.rows.len();
            let (form, field_count) = match link.geometry {
                Geometry::Sphere(_) => (LinkForm::Sphere, SPHERE_FIELDS),
                Geometry::Rows(_) => (LinkForm::of_rows(rows), FIELDS_PER_ROW * rows),
            };
            let first_field = fields.len();
            fields.resize(first_field + field_count, 0.0);
            store_jacobian(system, link, group.in_block, &mut fields[first_field..], 1);
            links.push(StoredLink {
                bodies: link.bodies,
                form,
                first_field,
            });
        }
        Self {
            system,
            lines: BodyLine::all_at_rest(system),
            links,
            fields,
        }
    }

    /// The group's rows of Dᵀv.
    #[inline(always)]
    pub fn response(&self, group: usize) -> [f64; 3] {
        let link = self.links[group];
        let first = &self.lines[link.bodies[0] as usize].change();
        let second = &self.lines[link.bodies[1] as usize].change();
        let pack = &self.fields[link.first_field..];
        match link.form {
            LinkForm::Sphere => SphereJacobian::velocity(pack, first, second),
            LinkForm::ThreeRows => GeneralRows::<3>::velocity(pack, first, second),
            LinkForm::TwoRows => GeneralRows::<2>::velocity(pack, first, second),
            LinkForm::OneRow => GeneralRows::<1>::velocity(pack, first, second),
        }
    }

    /// v += M⁻¹D·`impulse`, for an impulse of one group.
    #[inline(always)]
    pub fn push(&mut self, group: usize, impulse: [f64; 3]) {
        let link = self.links[group];
        let pack = &self.fields[link.first_field..];
        let momenta = match link.form {
            LinkForm::Sphere => SphereJacobian::momenta(pack, impulse),
            LinkForm::ThreeRows => GeneralRows::<3>::momenta(pack, impulse),
            LinkForm::TwoRows => GeneralRows::<2>::momenta(pack, impulse),
            LinkForm::OneRow => GeneralRows::<1>::momenta(pack, impulse),
        };
        for side in 0..2 {
            self.lines[link.bodies[side] as usize].receive(&momenta[side]);
        }
    }
}

impl LinkForm {
    fn of_rows(rows: usize) -> Self {
        match rows {
            1 => Self::OneRow,
            2 => Self::TwoRows,
            _ => Self::ThreeRows,
        }
    }
}
