//! When each cylinder of a layout fires.

use super::{Arrangement, CrankPlane, EngineLayout, LayoutError};

/// The cycle angle of each cylinder's firing top dead centre, by its number.
pub(super) fn angles_rad(layout: &EngineLayout) -> Result<Vec<f64>, LayoutError> {
    let count = layout.cylinder_count;
    let gaps_deg = &layout.firing_gaps_degrees;
    if layout.arrangement == Arrangement::Radial {
        if !layout.firing_order.is_empty() {
            return Err(LayoutError::RadialFiring("firing_order"));
        }
        if !gaps_deg.is_empty() {
            return Err(LayoutError::RadialFiring("firing_gaps_degrees"));
        }
    }
    let order = if layout.firing_order.is_empty() {
        usual_order(layout)
    } else {
        layout.firing_order.clone()
    };
    if order.len() != count || !(1..=count).all(|number| order.contains(&number)) {
        return Err(LayoutError::FiringOrder(count));
    }
    let is_a_cycle = gaps_deg.len() == count
        && gaps_deg.iter().all(|gap| *gap >= 0.0)
        && (gaps_deg.iter().sum::<f64>() - 720.0).abs() < 0.5;
    if !gaps_deg.is_empty() && !is_a_cycle {
        return Err(LayoutError::FiringGaps(count));
    }

    let even_deg = 720.0 / count as f64;
    let shares_pins =
        layout.arrangement == Arrangement::V && (layout.shared_crank_pins || count == 2);
    // On a shared pin the second bank follows by the bank angle, not by a whole number of gaps.
    let lag_deg =
        layout.bank_angle_degrees - (layout.bank_angle_degrees / even_deg).round() * even_deg;
    let mut angles_rad = vec![0.0; count];
    for (turn, number) in order.into_iter().enumerate() {
        let angle_deg = if gaps_deg.is_empty() {
            let lags = shares_pins && layout.bank_of(number - 1) == 1;
            turn as f64 * even_deg + if lags { lag_deg } else { 0.0 }
        } else {
            gaps_deg[..turn].iter().sum()
        };
        angles_rad[number - 1] = angle_deg.to_radians();
    }
    Ok(angles_rad)
}

fn usual_order(layout: &EngineLayout) -> Vec<usize> {
    match (layout.arrangement, layout.cylinder_count) {
        (Arrangement::Inline, count) => inline_order(count),
        (Arrangement::V, 8) if layout.crank_plane == CrankPlane::Cross => {
            vec![1, 8, 7, 2, 6, 5, 4, 3]
        }
        (Arrangement::Flat, 4) => vec![1, 3, 2, 4],
        (Arrangement::V | Arrangement::Flat, count) if count % 2 == 0 => {
            let pairs = inline_order(count / 2).into_iter();
            pairs.flat_map(|row| [2 * row - 1, 2 * row]).collect()
        }
        (_, count) => odds_then_evens(count),
    }
}

fn inline_order(count: usize) -> Vec<usize> {
    match count {
        4 => vec![1, 3, 4, 2],
        5 => vec![1, 2, 4, 5, 3],
        6 => vec![1, 5, 3, 6, 2, 4],
        8 => vec![1, 6, 2, 5, 8, 3, 7, 4],
        _ => odds_then_evens(count),
    }
}

fn odds_then_evens(count: usize) -> Vec<usize> {
    (1..=count)
        .step_by(2)
        .chain((2..=count).step_by(2))
        .collect()
}
