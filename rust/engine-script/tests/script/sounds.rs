//! Impulse responses, by name and from WAV files.

use backroads_engine::spec::{BuiltInResponse, ImpulseResponse};
use backroads_engine_script::limits;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PCM: u16 = 1;
const ADPCM: u16 = 2;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// 0.5 and −0.25 in 16 bits.
const CLICK: &[u8] = &[0, 0x40, 0, 0xe0];

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_le_bytes();
    [name, &length, body, &[0][..body.len() % 2]].concat()
}

fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

fn format(tag: u16, channels: u16, bits: u16, extension: &[u8]) -> Vec<u8> {
    let (rate_hz, frame_bytes) = (22_050_u32, channels * bits / 8);
    let fields = [
        &tag.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &rate_hz.to_le_bytes(),
        &(rate_hz * u32::from(frame_bytes)).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        &bits.to_le_bytes(),
        extension,
    ];
    chunk(b"fmt ", &fields.concat())
}

fn wav(tag: u16, channels: u16, bits: u16, samples: &[u8]) -> Vec<u8> {
    riff(&[&format(tag, channels, bits, &[]), &chunk(b"data", samples)])
}

fn floats(channels: u16, samples: &[f32]) -> Vec<u8> {
    let bytes: Vec<u8> = samples.iter().flat_map(|it| it.to_le_bytes()).collect();
    wav(FLOAT, channels, 32, &bytes)
}

fn click() -> Vec<u8> {
    wav(PCM, 1, 16, CLICK)
}

#[track_caller]
fn assert_heard_as(bytes: Vec<u8>, samples: [f32; 2]) {
    let script = twin_hearing("pipe.wav", bytes);
    let expected = ImpulseResponse::Recorded {
        samples: samples.into(),
        rate_hz: 22_050,
    };
    assert_eq!(script.warnings, []);
    assert_eq!(script.spec.exhausts[0].response, expected);
    assert_eq!(
        script.files,
        ["engine.mr", "parts/sounds.mr", "parts/pipe.wav"]
    );
}

#[test]
fn a_recording_is_found_in_the_wrong_letter_case() {
    let script = twin_hearing("..\\PARTS\\Pipe.WAV", click());
    assert_eq!(script.warnings, []);
    assert_eq!(script.files[2], "parts/pipe.wav");
}

/// The twin with two exhausts, which both name `filename` from an imported file.
fn twin_hearing(filename: &str, bytes: Vec<u8>) -> EngineScript {
    let sounds = format!(
        "import \"engine_sim.mr\" node recording {{ input volume; \
        alias output o: impulse_response(\"{filename}\", volume); }}"
    );
    let root = twin_with("responses.sharp_0", "recording(0.01)").replace(
        "rear.add_cylinder(carburettor, pipe",
        "rear.add_cylinder(carburettor, exhaust_system(impulse_response: recording(0.005))",
    ) + "import \"parts/sounds.mr\"";
    let mut files = store(&[("engine.mr", &root), ("parts/sounds.mr", &sounds)]);
    files.insert("parts/pipe.wav".into(), bytes);
    loaded(backroads_engine_script::load(&mut files, "engine.mr"))
}

#[test]
fn a_recording_is_decoded_at_any_depth_and_mixed_to_one_channel() {
    let doubles = [0.5, -0.25].map(f64::to_le_bytes).concat();
    for bytes in [
        click(),
        wav(PCM, 1, 8, &[192, 96]),
        wav(PCM, 1, 24, &[0, 0, 0x40, 0, 0, 0xe0]),
        wav(PCM, 1, 32, &[0, 0, 0, 0x40, 0, 0, 0, 0xe0]),
        wav(FLOAT, 1, 64, &doubles),
        floats(2, &[1.0, 0.0, -0.25, -0.25]),
    ] {
        assert_heard_as(bytes, [0.5, -0.25]);
    }
}

#[test]
fn a_recording_reads_the_same_however_a_program_wraps_it() {
    let (plain, data) = (format(PCM, 1, 16, &[]), chunk(b"data", CLICK));
    let (padding, odd_note) = (chunk(b"JUNK", &[0; 28]), chunk(b"bext", b"Take 12"));
    let piped = b"data\xff\xff\xff\xff";
    let sizes = [76_u64, 4, 2].map(u64::to_le_bytes).concat();
    let sizes = chunk(b"ds64", &[&sizes[..], &[0; 4]].concat());
    let top_24_bits = b"\x16\0\x18\0\x04\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let in_32_bits = chunk(b"data", &[0, 0, 0, 0x40, 0, 0, 0, 0xe0]);
    for bytes in [
        riff(&[&padding, &odd_note, &plain, &data, &odd_note]),
        riff(&[&plain, &chunk(b"fact", &[2, 0, 0, 0, 0, 0, 0, 0]), &data]),
        riff(&[&plain, piped, CLICK]),
        [
            &b"RF64\xff\xff\xff\xffWAVE"[..],
            &sizes,
            &plain,
            piped,
            CLICK,
        ]
        .concat(),
        riff(&[&format(PCM, 1, 32, &[0, 0]), &in_32_bits]),
        riff(&[&format(EXTENSIBLE, 1, 32, top_24_bits), &in_32_bits]),
    ] {
        assert_heard_as(bytes, [0.5, -0.25]);
    }
}

#[test]
fn floats_past_full_scale_keep_their_shape() {
    assert_heard_as(floats(1, &[16_384.0, -8192.0]), [1.0, -0.5]);
}

#[test]
fn recordings_keep_their_volumes_relative_to_each_other() {
    let exhausts = twin_hearing("pipe.wav", click()).spec.exhausts;
    assert_eq!([exhausts[0].sound_gain, exhausts[1].sound_gain], [1.0, 0.5]);
}

#[test]
fn a_recording_of_no_use_gives_one_warning_with_its_path_and_a_built_in_response() {
    let float = |sample: f32| floats(1, &[sample]);
    let mut oversize = click();
    oversize.resize(limits::SOUND_BYTES + 1, 0);
    for (filename, bytes, expected) in [
        (
            "gone.wav",
            click(),
            "\"parts/gone.wav\": there is no such file",
        ),
        (
            "C:/es/pipe.wav",
            click(),
            "\"C:/es/pipe.wav\": it lies outside",
        ),
        (
            "sounds.mr",
            click(),
            "\"parts/sounds.mr\": its name does not end in .wav",
        ),
        (
            "pipe.wav",
            b"OggS and so on".into(),
            "\"parts/pipe.wav\": it is not a valid WAV",
        ),
        (
            "pipe.wav",
            click()[..45].into(),
            "\"parts/pipe.wav\": it ends before its first sample",
        ),
        ("pipe.wav", wav(ADPCM, 2, 4, CLICK), "save it as PCM"),
        ("pipe.wav", float(0.0), "\"parts/pipe.wav\": it is silent"),
        (
            "pipe.wav",
            float(f32::NAN),
            "\"parts/pipe.wav\": it holds samples",
        ),
        (
            "pipe.wav",
            oversize,
            "\"parts/pipe.wav\": the recordings pass the limit",
        ),
    ] {
        let script = twin_hearing(filename, bytes);
        only_warning(&script, expected);
        for exhaust in &script.spec.exhausts {
            assert_eq!(
                exhaust.response,
                ImpulseResponse::BuiltIn(BuiltInResponse::Sport)
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_header_gives_usable_samples_or_a_warning(
        damage in prop::collection::vec((4..44_usize, prop::sample::select(&[0, 1, 3, 16, 128, 255])), 1..4),
    ) {
        let mut bytes = click();
        for (offset, byte) in damage {
            bytes[offset] = byte;
        }
        let script = twin_hearing("pipe.wav", bytes);
        match &script.spec.exhausts[0].response {
            ImpulseResponse::Recorded { samples, .. } => {
                prop_assert!(!samples.is_empty() && samples.iter().all(|s| s.abs() <= 1.0));
            }
            ImpulseResponse::BuiltIn(_) => prop_assert_eq!(script.warnings.len(), 1),
        }
    }
}
