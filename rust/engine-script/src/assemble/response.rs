//! Impulse responses: the library's names, and users' WAV files.

use std::io::Cursor;
use std::sync::Arc;

use backroads_engine::spec::{BuiltInResponse, ImpulseResponse};
use waveadapter::{WavError, WavReader};

use super::part::BuiltInPart;
use crate::files::{self, Files};
use crate::interpreter::ScriptError;
use crate::limits;

const RATES_HZ: std::ops::RangeInclusive<u32> = 4_000..=384_000;

pub struct Responses<'f> {
    files: &'f mut dyn Files,
    /// By path; None where the file was of no use.
    recordings: Vec<(String, Option<ImpulseResponse>)>,
    spare_bytes: usize,
}

impl<'f> Responses<'f> {
    pub fn new(files: &'f mut dyn Files) -> Self {
        Self {
            files,
            recordings: Vec::new(),
            spare_bytes: limits::SOUND_BYTES,
        }
    }

    /// The recordings that are in use.
    pub fn into_paths(self) -> Vec<String> {
        let recordings = self.recordings.into_iter();
        (recordings.filter_map(|(path, response)| response.map(|_| path))).collect()
    }

    /// Each exhaust's response and its gain. An engine's loudness is set as a whole, so a
    /// recording's `volume` counts only against the other recordings'.
    pub fn of(
        &mut self,
        exhausts: &[BuiltInPart],
        warnings: &mut Vec<ScriptError>,
    ) -> Vec<(ImpulseResponse, f64)> {
        let read = |exhaust: &BuiltInPart| {
            let part = exhaust.part("impulse_response");
            if part.node() != "impulse_response" {
                return (built_in(part.text("voice")), None);
            }
            match self.recording(part, warnings) {
                Some(recording) => (recording, Some(part.number("volume").abs())),
                None => (ImpulseResponse::BuiltIn(BuiltInResponse::default()), None),
            }
        };
        let responses: Vec<_> = exhausts.iter().map(read).collect();
        let volumes = responses.iter().filter_map(|(_, volume)| *volume);
        let loudest = volumes.fold(f64::MIN_POSITIVE, f64::max);
        (responses.into_iter())
            .map(|(response, volume)| (response, volume.map_or(1.0, |volume| volume / loudest)))
            .collect()
    }

    fn recording(
        &mut self,
        part: BuiltInPart,
        warnings: &mut Vec<ScriptError>,
    ) -> Option<ImpulseResponse> {
        let filename = part.text("filename");
        let inside = files::beside(part.file(), filename);
        let inside = inside.map(|path| self.files.find(&path).unwrap_or(path));
        let path = inside.as_deref().unwrap_or(filename);
        if let Some((_, known)) = self.recordings.iter().find(|(known, _)| known == path) {
            return known.clone();
        }
        let outcome = match inside {
            Some(_) => self.read(path),
            None => Err("it lies outside the project".into()),
        };
        if let Err(problem) = &outcome {
            let message = format!("cannot use \"{path}\": {problem}; using a built-in response");
            warnings.push(part.site_of("filename").error(message));
        }
        self.recordings.push((path.into(), outcome.clone().ok()));
        outcome.ok()
    }

    fn read(&mut self, path: &str) -> Result<ImpulseResponse, String> {
        // A game packs whatever is read, so a script must not be able to name just any file.
        if !path.to_ascii_lowercase().ends_with(".wav") {
            return Err("its name does not end in .wav".into());
        }
        let bytes = self.files.read(path, self.spare_bytes + 1);
        let bytes = bytes.map_err(|error| files::describe(&error))?;
        let fits = bytes.len() <= self.spare_bytes;
        self.spare_bytes = self.spare_bytes.saturating_sub(bytes.len());
        if !fits {
            let limit_mib = limits::SOUND_BYTES >> 20;
            return Err(format!("the recordings pass the limit of {limit_mib} MiB"));
        }
        let (samples, rate_hz) = decode(&bytes).map_err(|error| match error {
            WavError::UnsupportedFormat(_) => "it is compressed: save it as PCM or float".into(),
            _ => format!("it is not a valid WAV file ({error})"),
        })?;
        if samples.is_empty() {
            return Err("it ends before its first sample".into());
        }
        if !RATES_HZ.contains(&rate_hz) {
            return Err(format!("its rate of {rate_hz} Hz is out of range"));
        }
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err("it holds samples that are not numbers".into());
        }
        if samples.iter().all(|&sample| sample == 0.0) {
            return Err("it is silent".into());
        }
        Ok(ImpulseResponse::Recorded { samples, rate_hz })
    }
}

fn built_in(voice: &str) -> ImpulseResponse {
    ImpulseResponse::BuiltIn(match voice {
        "mild" => BuiltInResponse::Mild,
        "mild_reverberant" => BuiltInResponse::MildReverberant,
        "open" => BuiltInResponse::Open,
        "sharp" => BuiltInResponse::Sharp,
        _ => BuiltInResponse::Sport,
    })
}

/// The frames mixed down to one channel, and their rate.
fn decode(bytes: &[u8]) -> Result<(Arc<[f32]>, u32), WavError> {
    let mut reader = WavReader::new(Cursor::new(bytes))?;
    let samples = reader.read_all_to_float::<f32>()?.take_data();
    let frames = samples.chunks_exact(reader.channels());
    let means = frames.map(|frame| frame.iter().sum::<f32>() / frame.len() as f32);
    let means: Vec<f32> = means.take(limits::SOUND_FRAMES).collect();
    // A float file may pass full scale, and clipping it would change its tone.
    let peak = means.iter().fold(1.0, |peak, mean| mean.abs().max(peak));
    let frames = means.iter().map(|mean| mean / peak).collect();
    Ok((frames, reader.sample_rate() as u32))
}
