//! Who may cross a junction: the major road first, and otherwise first come, first served.

use super::EntityId;

/// A reservation that is not renewed for this long has lost its driver.
const LAPSE_S: f64 = 0.5;
/// After waiting this long on a minor road, a driver is let in.
const COURTESY_S: f64 = 15.0;

/// One way across one junction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JunctionMovement {
    pub junction: EntityId,
    pub from: usize,
    pub to: usize,
    /// Whether it is straight and wide enough to share with a car that comes the other way.
    pub is_passable: bool,
    /// Whether it comes from the major road.
    pub has_priority: bool,
}

impl JunctionMovement {
    fn conflicts_with(&self, other: &Self) -> bool {
        let is_opposite = (self.from, self.to) == (other.to, other.from);
        self.junction == other.junction
            && self.from != other.from
            && !(is_opposite && self.is_passable && other.is_passable)
    }
}

#[derive(Debug)]
struct Reservation {
    car: EntityId,
    movement: JunctionMovement,
    is_granted: bool,
    /// Since it was renewed.
    age_s: f64,
    waited_s: f64,
}

impl Reservation {
    fn is_urgent(&self) -> bool {
        self.movement.has_priority || self.waited_s > COURTESY_S
    }
}

/// In the order that they were first made.
#[derive(Debug, Default)]
pub(crate) struct Reservations(Vec<Reservation>);

impl Reservations {
    /// The most junctions that one driver holds at once.
    pub const PER_CAR: usize = 4;

    pub fn age(&mut self, dt_s: f64, car_count: usize) {
        self.0.retain_mut(|reservation| {
            reservation.age_s += dt_s;
            reservation.waited_s += dt_s;
            reservation.age_s < LAPSE_S.max(3.0 * dt_s)
        });
        self.0
            .reserve((Self::PER_CAR * car_count).saturating_sub(self.0.len()));
    }

    /// Makes or renews a reservation, and returns whether it is granted. One that `may_go` is
    /// granted once it conflicts with none that is granted or comes before it.
    pub fn request(&mut self, car: EntityId, movement: JunctionMovement, may_go: bool) -> bool {
        let index = self.position(car, movement.junction).unwrap_or_else(|| {
            self.0.push(Reservation {
                car,
                movement,
                is_granted: false,
                age_s: 0.0,
                waited_s: 0.0,
            });
            self.0.len() - 1
        });
        let rank = |index: usize| (!self.0[index].is_urgent(), index);
        let is_opposed = self.0.iter().enumerate().any(|(other, reservation)| {
            (rank(other) < rank(index) || reservation.is_granted)
                && reservation.movement.conflicts_with(&movement)
        });
        let reservation = &mut self.0[index];
        (reservation.movement, reservation.age_s) = (movement, 0.0);
        reservation.is_granted |= may_go && !is_opposed;
        reservation.is_granted
    }

    pub fn is_granted(&self, car: EntityId, junction: EntityId) -> bool {
        self.position(car, junction)
            .is_some_and(|index| self.0[index].is_granted)
    }

    pub fn release(&mut self, car: EntityId, junction: EntityId) {
        if let Some(index) = self.position(car, junction) {
            self.0.remove(index);
        }
    }

    fn position(&self, car: EntityId, junction: EntityId) -> Option<usize> {
        let is_it = |reservation: &Reservation| {
            reservation.car == car && reservation.movement.junction == junction
        };
        self.0.iter().position(is_it)
    }
}
