mod centre_line;
mod heights;
mod network;
mod saved_state;
mod script;
mod wav;

use crate::Target;

/// Every target.
pub static TARGETS: [Target; 7] = [
    Target {
        name: "csv",
        check: centre_line::check,
        made_seeds: Vec::new,
        is_text: true,
    },
    Target {
        name: "gpx",
        check: centre_line::check,
        made_seeds: Vec::new,
        is_text: true,
    },
    Target {
        name: "heights",
        check: heights::check,
        made_seeds: heights::seeds,
        is_text: false,
    },
    Target {
        name: "network",
        check: network::check,
        made_seeds: network::seeds,
        is_text: false,
    },
    Target {
        name: "saved-state",
        check: saved_state::check,
        made_seeds: saved_state::seeds,
        is_text: false,
    },
    Target {
        name: "script",
        check: script::check,
        made_seeds: script::seeds,
        is_text: true,
    },
    Target {
        name: "wav",
        check: wav::check,
        made_seeds: wav::seeds,
        is_text: false,
    },
];

/// The same text with a BOM and CRLF, or as UTF-16, unless it already has such marks. A longer
/// input is left alone, since these bytes could take it past a limit.
fn as_windows_saves(input: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(input).ok()?;
    if text.contains(['\r', '\u{feff}']) || text.len() > 30_000 {
        return None;
    }
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    Some(match input.len() % 3 {
        0 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.into(),
    })
}
