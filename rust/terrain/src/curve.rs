//! The curve that reshapes a noise layer.

use backroads_base::{InvalidValue, check};

/// A point of a [`HeightCurve`], as in Godot's `Curve`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The value that goes in.
    pub input: f64,
    /// The value that comes out.
    pub output: f64,
    /// The slope on arriving.
    pub left_slope: f64,
    /// The slope on leaving.
    pub right_slope: f64,
}

/// A cubic Hermite curve. With no points it changes nothing, and past its ends it is level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeightCurve {
    /// In order of input.
    pub points: Vec<CurvePoint>,
}

impl HeightCurve {
    /// A curve with no corners, from each point's input, output and slope.
    pub fn through(points: &[[f64; 3]]) -> Self {
        let point = |&[input, output, slope]: &[f64; 3]| CurvePoint {
            input,
            output,
            left_slope: slope,
            right_slope: slope,
        };
        Self {
            points: points.iter().map(point).collect(),
        }
    }

    /// The output for `input`.
    pub fn apply(&self, input: f64) -> f64 {
        let next = self.points.partition_point(|point| point.input <= input);
        match (self.points[..next].last(), self.points.get(next)) {
            (None, None) => input,
            (Some(end), None) | (None, Some(end)) => end.output,
            (Some(from), Some(to)) => {
                let width = to.input - from.input;
                let t = (input - from.input) / width;
                let rise = to.output - from.output;
                let leaving = from.right_slope * width - rise;
                let arriving = to.left_slope * width - rise;
                from.output + t * (rise + (1.0 - t) * (leaving * (1.0 - t) - arriving * t))
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        for point in &self.points {
            for value in [
                point.input,
                point.output,
                point.left_slope,
                point.right_slope,
            ] {
                check::within("height_curve", value, -1e6..=1e6)?;
            }
        }
        Ok(())
    }
}
