//! Why a spec cannot run, and which of its parts is at fault.

use std::fmt;

use backroads_base::InvalidValue;

/// A part of an [`EngineSpec`](crate::EngineSpec). Indices count from 0, and display from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnginePart {
    /// The engine as a whole.
    Engine,
    /// Its fuel.
    Fuel,
    /// Its throttle linkage or governor.
    Throttle,
    /// Its ignition.
    Ignition,
    /// One of `crankshafts`.
    Crankshaft(usize),
    /// One of `banks`.
    Bank(usize),
    /// The head or cams of one of `banks`.
    Head(usize),
    /// One of `cylinders`, with its piston and rod.
    Cylinder(usize),
    /// One of `intakes`.
    Intake(usize),
    /// One of `exhausts`.
    Exhaust(usize),
}

impl fmt::Display for EnginePart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine => write!(f, "engine"),
            Self::Fuel => write!(f, "fuel"),
            Self::Throttle => write!(f, "throttle"),
            Self::Ignition => write!(f, "ignition"),
            Self::Crankshaft(index) => write!(f, "crankshaft {}", index + 1),
            Self::Bank(index) => write!(f, "bank {}", index + 1),
            Self::Head(index) => write!(f, "head of bank {}", index + 1),
            Self::Cylinder(index) => write!(f, "cylinder {}", index + 1),
            Self::Intake(index) => write!(f, "intake {}", index + 1),
            Self::Exhaust(index) => write!(f, "exhaust {}", index + 1),
        }
    }
}

/// What is wrong with a part.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpecFault {
    /// A number out of range.
    #[error(transparent)]
    Value(#[from] InvalidValue),
    /// Too few or too many of something.
    #[error("it has {count} {what}, but it must have between {least} and {most}")]
    Count {
        /// The things counted.
        what: &'static str,
        /// How many there are.
        count: usize,
        /// The fewest allowed.
        least: usize,
        /// The most allowed.
        most: usize,
    },
    /// An index past the end of its list.
    #[error("it refers to {0}, which the engine does not have")]
    Missing(EnginePart),
    /// A curve that cannot be read.
    #[error("the curve `{name}` {problem}")]
    Curve {
        /// The curve.
        name: &'static str,
        /// Completes the sentence.
        problem: String,
    },
    /// A camshaft that leaves a cylinder without a lobe.
    #[error("a camshaft has {lobes} lobes for {cylinders} cylinders; add a lobe for each")]
    TooFewLobes {
        /// Lobes on the camshaft.
        lobes: usize,
        /// Cylinders in the bank.
        cylinders: usize,
    },
    /// Link rods that hang on each other.
    #[error("its rod hangs on a ring of link rods that never reaches a crankshaft")]
    LinkCycle,
    /// A rod that cannot follow its pin all the way round.
    #[error("its rod is too short to reach the bore through a whole turn; lengthen it")]
    RodTooShort,
    /// A piston that meets the head.
    #[error(
        "its piston leaves {:.1} cc at the top of its stroke; raise the deck or enlarge the chamber",
        clearance_m3 * 1e6
    )]
    NoClearance {
        /// The least volume above the piston.
        clearance_m3: f64,
    },
    /// A piston that stands still.
    #[error("its piston does not move; give the crankshaft a throw")]
    NoStroke,
    /// Nothing to carry the crank between strokes.
    #[error("it has no moment of inertia; give it a flywheel")]
    NoInertia,
}

/// Why a spec cannot run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{part}: {fault}")]
pub struct SpecError {
    /// The part at fault.
    pub part: EnginePart,
    /// What is wrong with it.
    pub fault: SpecFault,
}

impl EnginePart {
    pub(super) fn has(self, fault: SpecFault) -> SpecError {
        SpecError { part: self, fault }
    }
}
