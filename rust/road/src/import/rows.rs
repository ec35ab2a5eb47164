//! From a table's text to rows of cells.

use super::columns::Columns;
use super::units::Unit;
use super::{ReadError, numbers};

/// Of two that fit equally well, the earlier wins: a comma may be a decimal mark.
const DELIMITERS: [u8; 5] = *b";\t|, ";
/// The header and the first points must be among this many rows.
pub const OPENING_ROWS: usize = 200;
const MAX_LINE_BYTES: usize = 65_536;

/// A row with something in it.
pub struct TableRow {
    pub cells: Vec<String>,
    pub offset: usize,
}

impl TableRow {
    /// Without the empty cells that a spreadsheet pads a row with.
    pub fn filled(&self) -> &[String] {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        &self.cells[..last.map_or(0, |last| last + 1)]
    }

    pub fn number_count(&self) -> usize {
        self.cells.iter().filter(|cell| is_number(cell)).count()
    }

    /// Its cells as the names of columns.
    pub fn names(&self, delimiter: u8) -> Vec<String> {
        if delimiter != b' ' {
            return self.filled().into();
        }
        // In `# x (m) y (m)`, neither the sign nor a unit is a column.
        let mut names: Vec<String> = Vec::new();
        for cell in &self.cells[usize::from(self.cells[0] == "#")..] {
            match names.last_mut() {
                Some(name) if cell.starts_with(['(', '[']) => *name += &format!(" {cell}"),
                _ => names.push(cell.clone()),
            }
        }
        names
    }

    pub fn is_header(&self, delimiter: u8) -> bool {
        Columns::named(self.names(delimiter)).has_positions()
    }

    pub fn is_remark(&self) -> bool {
        // A spreadsheet's `#N/A` or `#REF!` is a broken point.
        let first = &self.cells[0];
        first.starts_with('#') && first != "#N/A" && !first.ends_with(['!', '?'])
    }

    /// A spreadsheet's sums.
    pub fn is_total(&self) -> bool {
        (self.cells.iter()).any(|cell| cell.eq_ignore_ascii_case("total"))
    }

    /// A note may run over several lines, but one whose quote is left open swallows points.
    pub fn check_quotes(&self, delimiter: u8) -> Result<(), ReadError> {
        let mut later_lines = (self.cells.iter()).flat_map(|cell| cell.split(['\n', '\r']).skip(1));
        let is_point = |line: &str| {
            let cells = line.split(char::from(delimiter));
            cells.filter(|cell| is_number(cell.trim())).count() > 1
        };
        if later_lines.any(is_point) {
            let cause = "a quote opens here and hides the points below: close it, or remove it";
            return Err(ReadError::at(self.offset, cause));
        }
        Ok(())
    }
}

fn is_number(cell: &str) -> bool {
    numbers::parse(&numbers::ungrouped(Unit::split_from(cell).0)).is_some()
}

pub fn check_is_text(text: &str) -> Result<(), ReadError> {
    if text.contains('\0') {
        return Err(ReadError::of_whole(
            "it is not text: save it as CSV or GPX, in UTF-8",
        ));
    }
    let mut offset = 0;
    for line in text.split(['\n', '\r']) {
        if line.len() > MAX_LINE_BYTES {
            let cause = format!("it is longer than {MAX_LINE_BYTES} bytes, which is the limit");
            return Err(ReadError::at(offset, cause));
        }
        offset += line.len() + 1;
    }
    Ok(())
}

pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = TableRow> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    // Valid text in memory, in rows of any length, gives no errors.
    let records = reader.into_records().map_while(Result::ok);
    records.filter_map(move |record| {
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
        if cells.clone().all(str::is_empty) {
            return None;
        }
        let cells = cells.filter(|cell| delimiter != b' ' || !cell.is_empty());
        Some(TableRow {
            cells: cells.map(str::to_owned).collect(),
            offset: record.position()?.byte() as usize,
        })
    })
}

/// The delimiter that gives a header, or else the most numbers.
pub fn find_delimiter(text: &str) -> u8 {
    let opening = &text[..text.floor_char_boundary(4 * MAX_LINE_BYTES)];
    let fit = |&delimiter: &u8| {
        let (mut has_header, mut numbers) = (false, 0);
        for row in rows(opening, delimiter).take(OPENING_ROWS) {
            has_header |= row.is_header(delimiter);
            numbers += Some(row.number_count())
                .filter(|&count| count > 1)
                .unwrap_or(0);
        }
        (has_header && numbers > 0, numbers, has_header)
    };
    DELIMITERS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}
