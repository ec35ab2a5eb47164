//! Where the baked readings are taken: at some speeds, and at each for evenly spaced loads.

/// A node and its share of a blend.
pub(crate) type GridCorner = (usize, f32);

#[derive(Clone, Debug)]
pub(crate) struct SpeedLoadGrid {
    /// Rising, and at least two.
    pub speeds_rad_s: Box<[f64]>,
    /// From 0 to 1, and at least two.
    pub load_count: usize,
}

impl SpeedLoadGrid {
    pub fn node_count(&self) -> usize {
        self.speeds_rad_s.len() * self.load_count
    }

    /// The node for the `visit`-th reading. The path turns at each end, so that every node is next
    /// to the last one and the manifold has little settling to do.
    pub fn visit(&self, visit: usize) -> usize {
        let speed_count = self.speeds_rad_s.len();
        let (lap, along) = (visit / speed_count, visit % speed_count);
        let speed = if lap % 2 == 0 {
            along
        } else {
            speed_count - 1 - along
        };
        (self.load_count - 1 - lap) * speed_count + speed
    }

    /// A node's speed and load.
    pub fn point(&self, node: usize) -> (f64, f64) {
        let speed_count = self.speeds_rad_s.len();
        let load = (node / speed_count) as f64 / (self.load_count - 1) as f64;
        (self.speeds_rad_s[node % speed_count], load)
    }

    /// The four nodes round a point, or round the nearest one on the grid.
    pub fn corners(&self, speed_rad_s: f64, load: f64) -> [GridCorner; 4] {
        let speeds = &self.speeds_rad_s;
        let column = speeds[1..speeds.len() - 1].partition_point(|speed| *speed <= speed_rad_s);
        let (slower, faster) = (speeds[column], speeds[column + 1]);
        let x = ((speed_rad_s - slower) / (faster - slower)).clamp(0.0, 1.0) as f32;
        let position = load.clamp(0.0, 1.0) * (self.load_count - 1) as f64;
        let row = (position as usize).min(self.load_count - 2);
        let y = (position - row as f64) as f32;
        let (low, high) = (
            row * speeds.len() + column,
            (row + 1) * speeds.len() + column,
        );
        [
            (low, (1.0 - x) * (1.0 - y)),
            (low + 1, x * (1.0 - y)),
            (high, (1.0 - x) * y),
            (high + 1, x * y),
        ]
    }
}
