//! A cylinder head with its cams.

use backroads_engine::spec::{Cams, Camshaft, Head, Port, Vtec};

use super::curve;
use super::part::BuiltInPart;
use crate::interpreter::ScriptResult;

pub fn read(head: BuiltInPart, cylinder_count: usize) -> ScriptResult<Head> {
    let valvetrain = head.part("valvetrain");
    let cams = |prefix: &str| -> ScriptResult<Cams> {
        let side = |side| {
            let part = valvetrain.part(&format!("{prefix}{side}_camshaft"));
            camshaft(part, cylinder_count)
        };
        Ok(Cams {
            intake: side("intake")?,
            exhaust: side("exhaust")?,
        })
    };
    let vtec = match valvetrain.node() {
        "vtec_valvetrain" => Some(Vtec {
            cams: cams("vtec_")?,
            min_speed_rad_s: valvetrain.number("min_rpm"),
            min_manifold_pressure_pa: valvetrain.number("manifold_vacuum"),
            min_throttle_opening: valvetrain.number("min_throttle_position"),
        }),
        _ => None,
    };
    Ok(Head {
        chamber_volume_m3: head.number("chamber_volume"),
        intake_port: port(head, "intake")?,
        exhaust_port: port(head, "exhaust")?,
        cams: cams("")?,
        vtec,
        flip_display: head.flag("flip_display"),
    })
}

fn port(head: BuiltInPart, side: &str) -> ScriptResult<Port> {
    Ok(Port {
        flow: curve::read(head.part(&format!("{side}_port_flow")))?,
        runner_volume_m3: head.number(&format!("{side}_runner_volume")),
        runner_area_m2: head.number(&format!("{side}_runner_cross_section_area")),
    })
}

fn camshaft(camshaft: BuiltInPart, cylinder_count: usize) -> ScriptResult<Camshaft> {
    let lobes = camshaft.calls("add_lobe").take(cylinder_count);
    let centrelines_rad: Vec<f64> = lobes.map(|lobe| lobe.number("centerline")).collect();
    if centrelines_rad.len() < cylinder_count {
        let lobe_count = centrelines_rad.len();
        return camshaft.site().fail(format!(
            "this `camshaft` has lobes for {lobe_count} of its bank's {cylinder_count} \
            cylinders; call `add_lobe` once for each"
        ));
    }
    Ok(Camshaft {
        lobe: curve::read(camshaft.part("lobe_profile"))?,
        advance_rad: camshaft.number("advance"),
        centrelines_rad,
    })
}
