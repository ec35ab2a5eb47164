//! Measures each engine's voicing once, however many players and renders use it.

use std::sync::{Arc, OnceLock, Weak};

use backroads_engine::EngineModel;
use backroads_engine::acoustics::GainCalibration;
use parking_lot::Mutex;

type Slot = Arc<OnceLock<Arc<GainCalibration>>>;

pub fn of(model: &Arc<EngineModel>) -> Arc<GainCalibration> {
    let slot = slot_of(model);
    Arc::clone(slot.get_or_init(|| Arc::new(GainCalibration::measure(model))))
}

fn slot_of(model: &Arc<EngineModel>) -> Slot {
    static SLOTS: Mutex<Vec<(Weak<EngineModel>, Slot)>> = Mutex::new(Vec::new());
    let mut slots = SLOTS.lock();
    slots.retain(|(model, _)| model.strong_count() > 0);
    if let Some((_, slot)) = slots
        .iter()
        .find(|(known, _)| known.as_ptr() == Arc::as_ptr(model))
    {
        return Arc::clone(slot);
    }
    let slot = Slot::default();
    slots.push((Arc::downgrade(model), Arc::clone(&slot)));
    slot
}
