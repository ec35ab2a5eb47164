//! What the columns of a table mean, from their names.

use super::quoted;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    X,
    Y,
    Z,
    Height,
    Longitude,
    Latitude,
    Width,
    Left,
    Right,
    Banking,
}

/// A column that is read.
#[derive(Clone, Debug)]
pub struct Column {
    pub role: Role,
    pub index: usize,
    pub name: String,
    /// Turns its numbers into metres, or a banking into radians.
    pub scale: f64,
}

/// The columns of a table.
#[derive(Default)]
pub struct Columns {
    pub used: Vec<Column>,
    /// Names that mean nothing to us, and so might be a width or a height.
    pub unknown: Vec<String>,
    pub count: usize,
}

/// Words that say nothing of a column's role, as in `x_ref_m` or `GPS Latitude`.
const FILLERS: &str = "pos position coord coordinate ref centre center centreline centerline \
    track tr road gps world local point utm total angle in wgs84 deg degrees";
/// First words of columns that circuits and loggers often have, and a road does not need.
const UNNEEDED: &str = "id index idx i n no nr s t dist distance time timestamp date speed v vx vy \
    ax ay psi yaw heading kappa curvature name note notes comment lap sector unnamed";

impl Columns {
    /// Reads a row as a header.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut columns = Self::default();
        for (index, name) in names.into_iter().enumerate() {
            columns.count += 1;
            let mut words = words(name);
            let unit = words.iter().find_map(|word| unit_scale(word));
            words.retain(|word| unit_scale(word).is_none() && !is_among(FILLERS, word));
            let is_needed = |word: &String| !is_among(UNNEEDED, word);
            if let Some(role) = role(&words) {
                let usual = match role {
                    Role::Banking => 1f64.to_radians(),
                    _ => 1.0,
                };
                let scale = match (role, unit) {
                    (Role::Longitude | Role::Latitude, Some(_)) => 1f64.to_degrees(),
                    _ => unit.unwrap_or(usual),
                };
                columns.used.push(Column {
                    role,
                    index,
                    name: quoted(name.trim_start_matches(['#', ' '])),
                    scale,
                });
            } else if words.first().is_some_and(is_needed) {
                columns.unknown.push(quoted(name));
            }
        }
        columns
    }

    pub fn has(&self, role: Role) -> bool {
        self.used.iter().any(|column| column.role == role)
    }

    pub fn has_metres(&self) -> bool {
        self.has(Role::X) && (self.has(Role::Y) || self.has(Role::Z))
    }

    pub fn has_positions(&self) -> bool {
        self.has_metres() || (self.has(Role::Longitude) && self.has(Role::Latitude))
    }

    /// Drops the columns that others make needless, and refuses those that contradict each other.
    pub fn settle(&mut self) -> Result<(), String> {
        let mut needless = if self.has_metres() {
            vec![Role::Longitude, Role::Latitude]
        } else {
            vec![Role::X, Role::Y]
        };
        match (self.has(Role::Left), self.has(Role::Right)) {
            (true, true) => needless.push(Role::Width),
            (false, false) => {}
            _ if self.has(Role::Width) => needless.extend([Role::Left, Role::Right]),
            _ => {
                return Err("only one side has a width: give `width_left` and \
                    `width_right`, or `width`"
                    .into());
            }
        }
        self.used.retain(|column| !needless.contains(&column.role));
        for (index, column) in self.used.iter().enumerate() {
            let mut earlier = self.used[..index].iter();
            if let Some(twin) = earlier.find(|other| other.role == column.role) {
                return Err(format!(
                    "the columns {} and {} mean the same: remove or rename one",
                    twin.name, column.name
                ));
            }
        }
        Ok(())
    }
}

fn role(words: &[String]) -> Option<Role> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    Some(match words[..] {
        ["x" | "east" | "easting"] => Role::X,
        ["y" | "north" | "northing"] => Role::Y,
        ["z"] => Role::Z,
        ["height" | "elevation" | "elev" | "ele" | "altitude" | "alt" | "up"] => Role::Height,
        ["longitude" | "long" | "lon" | "lng"] => Role::Longitude,
        ["latitude" | "lat"] => Role::Latitude,
        ["width" | "w"] => Role::Width,
        ["width" | "w", "left" | "l"] | ["left", "width" | "w"] | ["left" | "wl"] => Role::Left,
        ["width" | "w", "right" | "r"] | ["right", "width" | "w"] | ["right" | "wr"] => Role::Right,
        ["banking" | "bank" | "roll"] => Role::Banking,
        _ => return None,
    })
}

fn unit_scale(word: &str) -> Option<f64> {
    Some(match word {
        "m" | "metres" | "meters" | "rad" | "radians" => 1.0,
        "km" => 1000.0,
        "cm" => 0.01,
        "mm" => 0.001,
        "ft" | "feet" => 0.3048,
        _ => return None,
    })
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// `trackWidth (m)` gives `track`, `width` and `m`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars().take(100) {
        if follows_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}
