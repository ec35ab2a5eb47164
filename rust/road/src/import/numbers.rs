//! Numbers with a decimal point or a decimal comma.

use std::borrow::Cow;

use super::{ReadError, quoted};

const NO_GROUPS: &str = "save the numbers with no thousands separator";

/// A finite number, with either decimal mark.
pub fn parse(text: &str) -> Option<f64> {
    let text = text.trim();
    let number: f64 = match text.parse() {
        Ok(number) => number,
        Err(_) if text.ends_with(',') => return None,
        Err(_) => text.replace(',', ".").replace('−', "-").parse().ok()?,
    };
    number.is_finite().then_some(number)
}

/// Takes out thousands separators where they can be nothing else, as in `1,200.5` and `1 200`.
/// `1.200.000` becomes `1200000,0`, since it shows which the table's decimal mark is.
pub fn ungrouped(text: &str) -> Cow<'_, str> {
    let unsigned = text.trim_start_matches(['-', '−', '+']);
    let after_digits = unsigned.trim_start_matches(|it: char| it.is_ascii_digit());
    let (separator, marks): (char, &[char]) = match after_digits.chars().next() {
        Some(',') => (',', &['.']),
        Some('.') => ('.', &[',']),
        Some(gap @ (' ' | '\u{a0}' | '\u{202f}' | '\'' | '’')) => (gap, &['.', ',']),
        _ => return text.into(),
    };
    let (whole, fraction) = unsigned.split_at(unsigned.find(marks).unwrap_or(unsigned.len()));
    let is_group = |(index, group): (usize, &str)| {
        let is_lead = index == 0 && (1..3).contains(&group.len());
        (is_lead || group.len() == 3) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    if !whole.split(separator).enumerate().all(is_group) || fraction.contains(separator) {
        return text.into();
    }
    let digits = text.replace(separator, "");
    match (marks, fraction) {
        ([_], "") if whole.matches(separator).count() == 1 => text.into(),
        ([mark], "") => format!("{digits}{mark}0").into(),
        _ => digits.into(),
    }
}

/// Watches a table's numbers, so that a thousands separator is not taken for a decimal mark.
#[derive(Default)]
pub struct DecimalMark {
    /// The first number with a mark: the mark, the number and its offset.
    first: Option<(char, String, usize)>,
    is_certain: bool,
    has_whole_numbers: bool,
}

impl DecimalMark {
    /// Takes note of a number that [`parse`] accepts.
    pub fn see(&mut self, text: &str, offset: usize) -> Result<(), ReadError> {
        let Some((whole, fraction)) = text.split_once(['.', ',']) else {
            self.has_whole_numbers = true;
            return Ok(());
        };
        let mark = if text.contains(',') { ',' } else { '.' };
        let (first_mark, first, _) = self
            .first
            .get_or_insert_with(|| (mark, quoted(text), offset));
        if mark != *first_mark {
            let text = quoted(text);
            let cause = format!("{text} and the earlier {first} differ in their decimal mark");
            return Err(ReadError::at(
                offset,
                format!("{cause}: use one, and {NO_GROUPS}"),
            ));
        }
        let whole = whole.trim_start_matches(['-', '−', '+']);
        let may_be_grouped =
            fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
        self.is_certain |= !may_be_grouped;
        Ok(())
    }

    /// Refuses a table such as `998;1.003`, whose only marks may as well group thousands.
    pub fn check(self, delimiter: u8) -> Result<(), ReadError> {
        let usual_mark = if delimiter == b';' { ',' } else { '.' };
        match self.first {
            Some((mark, text, offset))
                if mark != usual_mark && self.has_whole_numbers && !self.is_certain =>
            {
                let cause = format!("{text} may be a fraction or thousands: {NO_GROUPS}");
                Err(ReadError::at(offset, cause + ", or with four decimals"))
            }
            _ => Ok(()),
        }
    }
}
