//! Banks and cylinders, and the links from each cylinder to the parts that it shares.

use std::collections::HashMap;

use backroads_engine::spec::{Bank, Cylinder, Journal, Piston, Rod};

use super::head;
use super::part::{BuiltInPart, index_in};
use crate::interpreter::{InstanceIndex, ScriptError, ScriptResult};
use crate::limits;

/// An engine's parts, in the order of the spec's lists.
#[derive(Default)]
pub struct EngineParts<'m> {
    pub crankshafts: Vec<BuiltInPart<'m>>,
    pub banks: Vec<BuiltInPart<'m>>,
    pub cylinders: Vec<CylinderParts<'m>>,
    pub intakes: Vec<BuiltInPart<'m>>,
    pub exhausts: Vec<BuiltInPart<'m>>,
}

pub struct CylinderParts<'m> {
    /// Its `add_cylinder`.
    pub call: BuiltInPart<'m>,
    pub bank: usize,
    intake: usize,
    exhaust: usize,
}

impl<'m> EngineParts<'m> {
    pub fn of(engine: BuiltInPart<'m>) -> ScriptResult<Self> {
        let mut block = Self::default();
        for call in engine.calls("add_crankshaft") {
            if index_in(&mut block.crankshafts, call.part("crankshaft")) == limits::CYLINDERS {
                return too_many(call, "crankshafts");
            }
        }
        for call in engine.calls("add_cylinder_bank") {
            block.add_bank(call)?;
        }
        if block.crankshafts.is_empty() {
            return Err(engine.lacks("add_crankshaft", "crankshaft"));
        }
        if block.banks.is_empty() {
            let first_bank = engine.attached("add_cylinder_bank", "cylinder_bank")?;
            return Err(first_bank.lacks("add_cylinder", "cylinder"));
        }
        Ok(block)
    }

    /// A bank with no cylinders is left out.
    fn add_bank(&mut self, addition: BuiltInPart<'m>) -> ScriptResult<()> {
        let bank = addition.part("cylinder_bank");
        if self.banks.contains(&bank) {
            return addition.site().fail("this bank is already in the engine");
        }
        for call in bank.calls("add_cylinder") {
            if self.cylinders.len() == limits::CYLINDERS {
                return too_many(call, "cylinders");
            }
            self.cylinders.push(CylinderParts {
                call,
                bank: index_in(&mut self.banks, bank),
                intake: index_in(&mut self.intakes, call.part("intake")),
                exhaust: index_in(&mut self.exhausts, call.part("exhaust_system")),
            });
        }
        Ok(())
    }

    pub fn bank_specs(&self) -> ScriptResult<Vec<Bank>> {
        let read = |bank: &BuiltInPart| {
            let head = bank.attached("set_cylinder_head", "head")?;
            Ok(Bank {
                angle_rad: bank.number("angle"),
                bore_m: bank.number("bore"),
                deck_height_m: bank.number("deck_height"),
                position_m: ["position_x", "position_y"].map(|axis| bank.number(axis)),
                head: head::read(head, bank.calls("add_cylinder").count())?,
            })
        };
        self.banks.iter().map(read).collect()
    }

    pub fn cylinder_specs(
        &self,
        ignition: BuiltInPart,
        warnings: &mut Vec<ScriptError>,
    ) -> ScriptResult<Vec<Cylinder>> {
        let journals = self.journals();
        let read = |cylinder: &CylinderParts<'m>| {
            let call = cylinder.call;
            let Some(journal) = journals.get(&call.part("rod_journal").id) else {
                return call.site_of("rod_journal").fail(
                    "this journal is on none of the engine's crankshafts or master rods; pass it \
                    to `add_rod_journal` or `add_slave_journal`",
                );
            };
            Ok(Cylinder {
                bank: cylinder.bank,
                intake: cylinder.intake,
                exhaust: cylinder.exhaust,
                piston: piston(call.part("piston")),
                rod: rod(call.part("connecting_rod")),
                journal: journal.clone(),
                spark_angle_rad: spark_angle_rad(call, ignition, warnings),
                extra_primary_length_m: call.number("primary_length"),
                sound_gain: call.number("sound_attenuation"),
            })
        };
        self.cylinders.iter().map(read).collect()
    }

    /// The pins on the crankshafts and on the cylinders' rods, by their `rod_journal`.
    fn journals(&self) -> HashMap<InstanceIndex, Journal> {
        let mut journals = HashMap::new();
        for (crankshaft, part) in self.crankshafts.iter().enumerate() {
            for pin in part
                .calls("add_rod_journal")
                .map(|call| call.part("rod_journal"))
            {
                journals.entry(pin.id).or_insert_with(|| Journal::Crank {
                    crankshaft,
                    angle_rad: pin.number("angle"),
                });
            }
        }
        for (master_cylinder, master) in self.cylinders.iter().enumerate() {
            let rod = master.call.part("connecting_rod");
            for pin in rod
                .calls("add_slave_journal")
                .map(|call| call.part("rod_journal"))
            {
                journals.entry(pin.id).or_insert_with(|| Journal::Link {
                    master_cylinder,
                    throw_m: rod.number("slave_throw"),
                    angle_rad: pin.number("angle"),
                });
            }
        }
        journals
    }
}

fn too_many<T>(call: BuiltInPart, what: &str) -> ScriptResult<T> {
    let limit = limits::CYLINDERS;
    (call.site()).fail(format!("the engine passes the limit of {limit} {what}"))
}

fn piston(piston: BuiltInPart) -> Piston {
    Piston {
        mass_kg: piston.number("mass"),
        pin_to_crown_m: piston.number("wrist_pin_position") + piston.number("compression_height"),
        dome_volume_m3: piston.number("displacement"),
        blowby_flow: piston.number("blowby"),
    }
}

fn rod(rod: BuiltInPart) -> Rod {
    Rod {
        // In engine-sim the offset moves both pins inwards, and deck heights were set to suit.
        length_m: rod.number("length") - 2.0 * rod.number("center_of_mass"),
        mass_kg: rod.number("mass"),
        inertia_kg_m2: rod.number("moment_of_inertia"),
    }
}

fn spark_angle_rad(
    cylinder: BuiltInPart,
    ignition: BuiltInPart,
    warnings: &mut Vec<ScriptError>,
) -> Option<f64> {
    let wire = cylinder.part("ignition_wire").id;
    let mut connections = (ignition.calls("connect_wire").rev())
        .filter(|connection| connection.part("wire").id == wire);
    let Some(last) = connections.next() else {
        let message = "this wire is not connected, so its cylinder never fires";
        warnings.push(cylinder.site_of("ignition_wire").error(message));
        return None;
    };
    if connections.next().is_some() {
        let message = "this wire is already connected; only this, its last angle, counts";
        warnings.push(last.site().error(message));
    }
    Some(last.number("angle"))
}
