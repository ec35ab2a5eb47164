//! A recorded impulse response, as a script names it.

use backroads_engine::spec::ImpulseResponse;
use backroads_engine_script::{EngineScript, limits, load};

use super::script::{self, ROOT, TWIN};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_le_bytes();
    [name, &length, body, &[0][..body.len() % 2]].concat()
}

fn file(tag: u16, channels: u16, bits: u16, extension: &[u8], samples: &[u8]) -> Vec<u8> {
    let (rate_hz, frame_bytes) = (22_050_u32, channels * bits / 8);
    let format = [
        &tag.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &rate_hz.to_le_bytes(),
        &(rate_hz * u32::from(frame_bytes)).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        &bits.to_le_bytes(),
        extension,
    ];
    let (format, data) = (chunk(b"fmt ", &format.concat()), chunk(b"data", samples));
    let body = [b"WAVE".into(), chunk(b"LIST", b"INFO!"), format, data];
    chunk(b"RIFF", &body.concat())
}

pub fn click() -> Vec<u8> {
    file(PCM, 1, 16, &[], &[0, 0x40, 0, 0xe0])
}

pub fn seeds() -> Vec<Vec<u8>> {
    let of_24_bits = b"\x16\0\x18\0\x03\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let singles = [0.5, -0.25].map(f32::to_le_bytes).concat();
    let doubles = [0.5, -0.25].map(f64::to_le_bytes).concat();
    vec![
        click(),
        file(PCM, 1, 8, &[], &[200, 90, 128]),
        file(PCM, 2, 24, &[], &[0x31; 12]),
        file(FLOAT, 1, 32, &[0, 0], &singles),
        file(FLOAT, 1, 64, &[0, 0], &doubles),
        file(EXTENSIBLE, 2, 32, of_24_bits, &[0x31; 16]),
    ]
}

fn twin_hearing(recording: &[u8]) -> EngineScript {
    let text = TWIN.replace("responses.sharp_0", "impulse_response(\"pipe.wav\")");
    let mut files = script::Store::from([
        (ROOT.into(), text.into()),
        ("res://pipe.wav".into(), recording.into()),
    ]);
    load(&mut files, ROOT).expect("no recording stops a script loading")
}

pub fn check(input: &[u8]) -> bool {
    let script = twin_hearing(input);
    let ImpulseResponse::Recorded { samples, rate_hz } = &script.spec.exhausts[0].response else {
        let [warning] = &script.warnings[..] else {
            panic!("not one warning: {:?}", script.warnings);
        };
        assert!(warning.message.contains("res://pipe.wav"), "{warning}");
        return false;
    };
    assert!(script.warnings.is_empty() && (4_000..=384_000).contains(rate_hz));
    assert!((1..=limits::SOUND_FRAMES.min(input.len())).contains(&samples.len()));
    assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
    script::check_runs(&script.model);
    true
}
