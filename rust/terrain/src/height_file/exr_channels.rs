//! Which channel of an OpenEXR file holds the heights.
//!
//! A file has parts, and a part has channels with names such as `R` or `View.Height.R`. Programs
//! save a layer as either, so a channel goes by both names together.

use exr::meta::header::Header;

use super::HeightFileError;

/// What terrain and rendering programs call a layer of heights.
const HEIGHT_NAMES: [&str; 11] = [
    "altitude",
    "dem",
    "disp",
    "displacement",
    "dtm",
    "elevation",
    "height",
    "heightfield",
    "heightmap",
    "heights",
    "terrain",
];
/// What they call the main picture.
const MAIN_NAMES: [&str; 4] = ["", "combined", "rgb", "rgba"];
/// An error lists no more channels than this.
const LISTED_COUNT: usize = 12;

/// One channel, wherever it is in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct ExrChannel {
    pub part: usize,
    /// Its place among its part's channels.
    pub index: usize,
    /// With its part's name, if the file has several.
    pub name: String,
}

impl ExrChannel {
    /// The name's two halves, round its last dot.
    fn layer_and_component(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }

    fn is_one_of(&self, components: &[&str]) -> bool {
        is_among(self.layer_and_component().1, components)
    }

    /// The picture that it is a component of, or the channel itself if it stands alone.
    fn source(&self) -> &str {
        let components = [
            "R", "G", "B", "X", "Y", "Z", "V", "RY", "BY", "red", "green", "blue",
        ];
        match self.is_one_of(&components) {
            true => self.layer_and_component().0,
            false => &self.name,
        }
    }

    fn source_is_one_of(&self, names: &[&str]) -> bool {
        is_among(self.source().rsplit('.').next().unwrap_or_default(), names)
    }

    fn is_alpha(&self) -> bool {
        self.is_one_of(&["A", "alpha"])
    }

    /// The lowest stands for its source.
    fn rank(&self) -> usize {
        let order: [&[&str]; 2] = [&["R", "red"], &["Y"]];
        let rank = order.iter().position(|names| self.is_one_of(names));
        rank.unwrap_or(if self.is_one_of(&["Z"]) { 3 } else { 2 })
    }
}

fn is_among(name: &str, names: &[&str]) -> bool {
    let name = name.replace([' ', '_', '-'], "");
    names.iter().any(|it| it.eq_ignore_ascii_case(&name))
}

/// Every channel of a file.
pub struct ExrChannels(Vec<ExrChannel>);

impl ExrChannels {
    pub fn of(headers: &[Header]) -> Self {
        let mut channels = Vec::new();
        for (part, header) in headers.iter().enumerate() {
            let part_name = header.own_attributes.layer_name.as_ref();
            let prefix = part_name.filter(|_| headers.len() > 1);
            let prefix = prefix.map_or_else(String::new, |name| format!("{name}."));
            for (index, channel) in header.channels.list.iter().enumerate() {
                let own = channel.name.to_string();
                let name = format!("{prefix}{}", own.strip_prefix(&prefix).unwrap_or(&own));
                channels.push(ExrChannel { part, index, name });
            }
        }
        Self(channels)
    }

    /// The channel, or the main channel of the layer, that a user has named.
    pub fn named(&self, wanted: &str) -> Result<&ExrChannel, HeightFileError> {
        let is_wanted = |name: &str| name.eq_ignore_ascii_case(wanted);
        let exact = self.0.iter().find(|it| it.name == wanted);
        let close = || self.0.iter().find(|it| is_wanted(&it.name));
        let of_layer = self.0.iter().filter(|it| is_wanted(it.source()));
        (exact.or_else(close))
            .or_else(|| of_layer.min_by_key(|it| it.rank()))
            .ok_or_else(|| HeightFileError::NoSuchChannel {
                wanted: wanted.into(),
                found: listed(self.0.iter()),
            })
    }

    /// The layer that is named for heights, or else the main picture, or else the only layer.
    /// Z is a renderer's depth, and counts only if there is nothing else.
    pub fn heights(&self) -> Result<&ExrChannel, HeightFileError> {
        let tests: [fn(&ExrChannel) -> bool; 4] = [
            |it| it.source_is_one_of(&HEIGHT_NAMES),
            |it| it.source_is_one_of(&MAIN_NAMES) && it.rank() < 2,
            |it| it.rank() < 3,
            |_| true,
        ];
        for test in tests {
            let passed = || self.0.iter().filter(|it| !it.is_alpha() && test(it));
            if let Some(best) = passed().min_by_key(|it| it.rank()) {
                let is_alone =
                    passed().all(|it| (it.part, it.source()) == (best.part, best.source()));
                return (is_alone.then_some(best))
                    .ok_or_else(|| HeightFileError::SeveralLayers(listed(passed())));
            }
        }
        Err(HeightFileError::NoHeightChannel)
    }

    /// The alpha of a channel's own layer.
    pub fn alpha_of(&self, channel: &ExrChannel) -> Option<&ExrChannel> {
        self.beside(channel, &["A", "alpha"])
            .filter(|it| *it != channel)
    }

    /// The green and the blue that go with a red.
    pub fn colours_of(&self, red: &ExrChannel) -> Option<[&ExrChannel; 2]> {
        let green = self
            .beside(red, &["G", "green"])
            .filter(|_| red.rank() == 0)?;
        Some([green, self.beside(red, &["B", "blue"])?])
    }

    fn beside(&self, channel: &ExrChannel, components: &[&str]) -> Option<&ExrChannel> {
        let place = (channel.part, channel.layer_and_component().0);
        (self.0.iter())
            .find(|it| (it.part, it.layer_and_component().0) == place && it.is_one_of(components))
    }
}

fn listed<'a>(mut channels: impl Iterator<Item = &'a ExrChannel>) -> String {
    let names = channels.by_ref().take(LISTED_COUNT);
    let mut names = Vec::from_iter(names.map(|it| format!("{:?}", it.name)));
    names.extend(channels.next().map(|_| "and more".into()));
    names.join(", ")
}
