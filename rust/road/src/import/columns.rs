//! What the columns of a table mean, from their names.

use super::quoted;
use super::units::{Unit, is_in_word};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnRole {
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

impl ColumnRole {
    fn is_place(self) -> bool {
        !matches!(self, Self::Width | Self::Left | Self::Right | Self::Banking)
    }

    /// In metres, in degrees for a place, and in radians for a banking. `None` if the unit is of
    /// another kind.
    pub fn value(self, number: f64, unit: Option<Unit>) -> Option<f64> {
        let is_on_globe = matches!(self, Self::Longitude | Self::Latitude);
        Some(match (self, unit) {
            (Self::Banking, None | Some(Unit::Degrees)) => number.to_radians(),
            (Self::Banking, Some(Unit::Radians)) | (_, None) => number,
            (Self::Banking, Some(Unit::Percent)) => libm::atan(number / 100.0),
            (Self::Banking, _) => return None,
            (_, Some(Unit::Degrees)) if is_on_globe => number,
            (_, Some(Unit::Radians)) if is_on_globe => number.to_degrees(),
            (_, Some(Unit::Length(unit_m))) if !is_on_globe => number * unit_m,
            _ => return None,
        })
    }
}

/// Which of a road's two edges a word names, as 0 or 1.
pub fn edge_named(name: &str) -> Option<usize> {
    let mut words = words(name);
    words.retain(|word| !is_among(EDGE_FILLERS, word) && !is_among(FILLERS, word));
    match &words[..] {
        [word] => edge(word),
        _ => None,
    }
}

/// A column that is read.
#[derive(Clone, Debug)]
pub struct Column {
    pub role: ColumnRole,
    /// The edge whose place it gives, if it is not the centre line's.
    pub edge: Option<usize>,
    pub index: usize,
    pub name: String,
    pub unit: Option<Unit>,
}

/// The columns of a table.
#[derive(Default)]
pub struct Columns {
    pub used: Vec<Column>,
    /// Names that mean nothing to us, and so might be a width or a height.
    pub unknown: Vec<String>,
    pub count: usize,
    /// The column that may say which edge each row belongs to.
    pub edge_label: Option<usize>,
}

/// Words that say nothing of a column's role, as in `x_ref_m` or `GPS Latitude`.
const FILLERS: &str = "pos position coord coordinate ref centre center centreline centerline \
    track tr road gps world local point utm total angle wgs84";
/// The same beside the name of an edge, as in `left_bound_x`.
const EDGE_FILLERS: &str = "edge bound bounds boundary border side limit line";
/// First words of columns that circuits and loggers often have, and a road does not need.
const UNNEEDED: &str = "id index idx i n no nr s t dist distance time timestamp date speed v vx vy \
    ax ay psi yaw heading kappa curvature name note notes comment comments remark remarks lap sector unnamed";

impl Columns {
    /// Reads a row as a header.
    pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut columns = Self::default();
        for (index, name) in names.into_iter().enumerate() {
            columns.count += 1;
            let name = name.as_ref();
            let mut words = words(name);
            // `in` is a unit in `x_in`, but not in `x in km`.
            let is_unit = |word: &&String| *word != "in" || words.last() == Some(word);
            let unit = (words.iter().filter(is_unit)).find_map(|word| Unit::named(word));
            words.retain(|word| Unit::named(word).is_none() && !is_among(FILLERS, word));
            let is_needed = |word: &String| !is_among(UNNEEDED, word);
            if matches!(&words[..], [word] if is_among(EDGE_FILLERS, word)) {
                columns.edge_label = Some(index);
            }
            let of_centre = role(&words, unit).map(|role| (role, None));
            if let Some((role, edge)) = of_centre.or_else(|| edge_role(&words, unit)) {
                columns.used.push(Column {
                    role,
                    edge,
                    index,
                    name: quoted(name.trim_start_matches(['#', ' '])),
                    unit,
                });
            } else if words.first().is_some_and(is_needed) {
                columns.unknown.push(quoted(name));
            }
        }
        columns
    }

    pub fn has(&self, role: ColumnRole) -> bool {
        self.used.iter().any(|column| column.role == role)
    }

    pub fn has_edges(&self) -> bool {
        self.used.iter().any(|column| column.edge.is_some())
    }

    pub fn has_metres(&self) -> bool {
        self.has(ColumnRole::X) && (self.has(ColumnRole::Y) || self.has(ColumnRole::Z))
    }

    pub fn has_positions(&self) -> bool {
        self.has_metres() || (self.has(ColumnRole::Longitude) && self.has(ColumnRole::Latitude))
    }

    /// Drops the columns that others make needless, and refuses those that contradict each other.
    pub fn settle(&mut self) -> Result<(), String> {
        self.choose_edges_or_centre()?;
        let mut needless = if self.has_metres() {
            vec![ColumnRole::Longitude, ColumnRole::Latitude]
        } else {
            vec![ColumnRole::X, ColumnRole::Y]
        };
        match (self.has(ColumnRole::Left), self.has(ColumnRole::Right)) {
            (true, true) => needless.push(ColumnRole::Width),
            (false, false) => {}
            _ if self.has(ColumnRole::Width) => {
                needless.extend([ColumnRole::Left, ColumnRole::Right])
            }
            _ => {
                return Err("only one side has a width: give `width_left` and \
                    `width_right`, or `width`"
                    .into());
            }
        }
        self.used.retain(|column| !needless.contains(&column.role));
        for (index, column) in self.used.iter().enumerate() {
            let mut earlier = self.used[..index].iter();
            if let Some(twin) =
                earlier.find(|other| (other.role, other.edge) == (column.role, column.edge))
            {
                return Err(format!(
                    "the columns {} and {} mean the same: remove or rename one",
                    twin.name, column.name
                ));
            }
        }
        Ok(())
    }

    /// Two edges say more than a centre line with no widths.
    fn choose_edges_or_centre(&mut self) -> Result<(), String> {
        let has_places = |edge: Option<usize>| {
            let used = self.used.iter().filter(|column| column.edge == edge);
            let used = used.cloned().collect();
            Self {
                used,
                ..Self::default()
            }
            .has_positions()
        };
        let has_widths = self.has(ColumnRole::Width) || self.has(ColumnRole::Left);
        let has_edges = has_places(Some(0)) && has_places(Some(1));
        if has_places(None) && (has_widths || !has_edges) {
            let (centre, edges) = self
                .used
                .drain(..)
                .partition::<Vec<_>, _>(|it| it.edge.is_none());
            self.unknown
                .extend(edges.into_iter().map(|column| column.name));
            self.used = centre;
        } else if has_edges {
            // One height for a row serves both edges.
            let is_of_edges =
                |role| (self.used.iter()).any(|it| it.role == role && it.edge.is_some());
            let shared = [ColumnRole::Z, ColumnRole::Height, ColumnRole::Banking]
                .map(|role| (!is_of_edges(role)).then_some(role));
            self.used
                .retain(|it| it.edge.is_some() || shared.contains(&Some(it.role)));
        } else {
            return Err(
                "only one edge has a place: give `left_x`, `left_y`, `right_x` and \
                `right_y`, or a centre line as `x` and `y`"
                    .into(),
            );
        }
        Ok(())
    }
}

fn edge(word: &str) -> Option<usize> {
    match word {
        "left" | "l" | "inner" | "inside" => Some(0),
        "right" | "r" | "outer" | "outside" => Some(1),
        _ => None,
    }
}

/// The role and edge of a name such as `left_bound_x`, `lat_r` or `xl`.
fn edge_role(words: &[String], unit: Option<Unit>) -> Option<(ColumnRole, Option<usize>)> {
    let words = words.iter().filter(|word| !is_among(EDGE_FILLERS, word));
    let splits: Vec<_> = match &words.collect::<Vec<_>>()[..] {
        [first, second] => vec![(first.as_str(), second.as_str())],
        [word] => (1..word.len())
            .filter_map(|at| word.split_at_checked(at))
            .collect(),
        _ => return None,
    };
    let mut orders = splits
        .into_iter()
        .flat_map(|(one, other)| [(one, other), (other, one)]);
    orders.find_map(|(side, axis)| {
        let role = role(&[axis.to_owned()], unit).filter(|role| role.is_place())?;
        Some((role, Some(edge(side)?)))
    })
}

fn role(words: &[String], unit: Option<Unit>) -> Option<ColumnRole> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let is_in_degrees = unit == Some(Unit::Degrees);
    let role = match words[..] {
        ["x" | "east"] if is_in_degrees => ColumnRole::Longitude,
        ["y" | "north"] if is_in_degrees => ColumnRole::Latitude,
        ["x" | "east" | "easting"] => ColumnRole::X,
        ["y" | "north" | "northing"] => ColumnRole::Y,
        ["z"] => ColumnRole::Z,
        ["height" | "elevation" | "elev" | "ele" | "altitude" | "alt" | "up"] => ColumnRole::Height,
        ["longitude" | "long" | "lon" | "lng"] => ColumnRole::Longitude,
        ["latitude" | "lat"] => ColumnRole::Latitude,
        ["width" | "w"] => ColumnRole::Width,
        ["width" | "w", "left" | "l"] | ["left", "width" | "w"] | ["left" | "wl"] => {
            ColumnRole::Left
        }
        ["width" | "w", "right" | "r"] | ["right", "width" | "w"] | ["right" | "wr"] => {
            ColumnRole::Right
        }
        ["banking" | "bank" | "roll"] => ColumnRole::Banking,
        _ => return None,
    };
    role.value(0.0, unit).map(|_| role)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// `trackWidth (m)` gives `track`, `width` and `m`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars().take(100) {
        if (follows_lower_case && letter.is_uppercase()) || matches!(letter, '°' | '%') {
            spaced.push(' ');
        }
        follows_lower_case = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|letter: char| !(is_in_word(letter) || letter.is_numeric()));
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}
