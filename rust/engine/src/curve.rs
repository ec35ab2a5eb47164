//! A function given by samples.

/// A function of one variable, read from samples through a triangular filter.
///
/// This is linear interpolation when the radius equals the samples' spacing.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    filter_radius: f64,
    /// Sorted by x.
    samples: Vec<(f64, f64)>,
}

impl Curve {
    /// A curve through `(x, y)` samples given in any order.
    pub fn new(filter_radius: f64, samples: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut samples: Vec<_> = samples.into_iter().collect();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            filter_radius,
            samples,
        }
    }

    /// How far from a sample its weight reaches.
    pub fn filter_radius(&self) -> f64 {
        self.filter_radius
    }

    /// The samples, in order of x.
    pub fn samples(&self) -> &[(f64, f64)] {
        &self.samples
    }

    /// The end value outside the samples' range, and zero where no sample is within the radius.
    pub fn at(&self, x: f64) -> f64 {
        let (Some(first), Some(last)) = (self.samples.first(), self.samples.last()) else {
            return 0.0;
        };
        if x <= first.0 {
            return first.1;
        }
        if x >= last.0 {
            return last.1;
        }
        let start = self
            .samples
            .partition_point(|sample| sample.0 <= x - self.filter_radius);
        let (mut sum, mut total_weight) = (0.0, 0.0);
        for &(sample_x, y) in &self.samples[start..] {
            if sample_x >= x + self.filter_radius {
                break;
            }
            let weight = 1.0 - (sample_x - x).abs() / self.filter_radius;
            sum += weight * y;
            total_weight += weight;
        }
        if total_weight > 0.0 {
            sum / total_weight
        } else {
            0.0
        }
    }
}
