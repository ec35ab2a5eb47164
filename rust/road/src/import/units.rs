//! Units, as a header or a cell names them.

/// What a number is counted in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// This many metres.
    Length(f64),
    Degrees,
    Radians,
    /// A slope's rise in a hundred.
    Percent,
}

impl Unit {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.to_lowercase().as_str() {
            "m" | "metres" | "meters" => Self::Length(1.0),
            "km" => Self::Length(1000.0),
            "cm" => Self::Length(0.01),
            "mm" => Self::Length(0.001),
            "ft" | "feet" => Self::Length(0.3048),
            "in" | "inch" | "inches" => Self::Length(0.0254),
            "°" | "deg" | "degrees" => Self::Degrees,
            "rad" | "radians" => Self::Radians,
            "%" | "percent" | "pct" => Self::Percent,
            _ => return None,
        })
    }

    /// `8.5 m` gives `8.5` and metres.
    pub fn split_from(cell: &str) -> (&str, Option<Self>) {
        let number = cell.trim_end_matches(is_in_word);
        match Self::named(&cell[number.len()..]) {
            Some(unit) => (number.trim_end(), Some(unit)),
            None => (cell, None),
        }
    }
}

/// Whether a unit's name may hold this.
pub fn is_in_word(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '°' | '%')
}
