//! Centre lines in CSV files, as programs and spreadsheets save them.

use glam::DVec2;

use super::columns::{Column, Columns, Role};
use super::numbers::{self, DecimalMark};
use super::{Fault, MAX_POINTS, Sample, Survey, quoted};

/// Of two that fit equally well, the earlier wins: a comma may be a decimal mark.
const DELIMITERS: [u8; 5] = *b";\t|, ";
/// The header and the first points must be among this many rows.
const OPENING_ROWS: usize = 200;
const MAX_LINE_BYTES: usize = 65_536;
const WIDTHS_M: std::ops::RangeInclusive<f64> = 0.001..=1000.0;
const NAME_THE_COLUMNS: &str =
    "name the columns in a header, such as `x,y,height,width` or `lat,lon`";

/// A row with something in it.
struct Row {
    cells: Vec<String>,
    offset: usize,
}

impl Row {
    /// Without the empty cells that a spreadsheet pads a row with.
    fn filled(&self) -> &[String] {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        &self.cells[..last.map_or(0, |last| last + 1)]
    }

    fn number_count(&self) -> usize {
        let cells = self.cells.iter();
        cells.filter_map(|cell| numbers::parse(cell)).count()
    }

    fn as_header(&self, delimiter: u8) -> Columns {
        // In `# x y`, the sign is no column.
        let skipped = usize::from(delimiter == b' ' && self.cells[0] == "#");
        Columns::named(self.filled()[skipped..].iter().map(String::as_str))
    }

    /// A remark, or a spreadsheet's sums.
    fn is_aside(&self) -> bool {
        let is_sum = |cell: &String| cell.eq_ignore_ascii_case("total");
        // A spreadsheet's `#N/A` or `#REF!` is a broken point.
        let first = &self.cells[0];
        let is_remark = first.starts_with('#') && first != "#N/A" && !first.ends_with(['!', '?']);
        is_remark || self.cells.iter().any(is_sum)
    }
}

pub fn read(text: &str) -> Result<Survey, Fault> {
    check_is_text(text)?;
    let delimiter = find_delimiter(text);
    let opening: Vec<Row> = rows(text, delimiter).take(OPENING_ROWS).collect();
    let mut assumptions = Vec::new();
    let header = (opening.iter()).position(|row| row.as_header(delimiter).has_positions());
    let (columns, first_point) = match header {
        Some(index) => {
            let mut columns = opening[index].as_header(delimiter);
            let at_header = |cause| Fault::at(opening[index].offset, cause);
            columns.settle().map_err(at_header)?;
            (columns, index + 1)
        }
        None => assume_columns(&opening, &mut assumptions)?,
    };

    let mut mark = DecimalMark::default();
    let mut records = Vec::new();
    for row in rows(text, delimiter).skip(first_point) {
        if row.is_aside() || header.is_some_and(|index| opening[index].cells == row.cells) {
            continue;
        }
        if records.len() == MAX_POINTS {
            return Err(Fault::too_many_points());
        }
        records.push(Record::read(&row, &columns, &mut mark)?);
    }
    mark.check(delimiter)?;

    let axes = Axes::choose(&columns, &records, &mut assumptions);
    let has_widths = columns.has(Role::Width) || columns.has(Role::Left);
    if !(columns.unknown.is_empty() || has_widths && columns.has(axes.up)) {
        let names = columns.unknown[..columns.unknown.len().min(8)].join(", ");
        assumptions.push(format!(
            "these columns were left out: {names}. If one is the `width` or `height`, name it so"
        ));
    }
    for Column { role, name, .. } in &columns.used {
        if records.iter().all(|record| record.get(*role).is_none()) {
            assumptions.push(format!("the column {name} is empty, and was left out"));
        }
    }
    let samples = records.iter().map(|record| record.sample(&axes, &columns));
    Ok(Survey {
        sections: vec![samples.collect::<Result<_, _>>()?],
        is_in_degrees: axes.east == Role::Longitude,
        assumptions,
    })
}

fn check_is_text(text: &str) -> Result<(), Fault> {
    if text.contains('\0') {
        return Err(Fault::of_whole(
            "it is not text: save it as CSV or GPX, in UTF-8",
        ));
    }
    let mut offset = 0;
    for line in text.split(['\n', '\r']) {
        if line.len() > MAX_LINE_BYTES {
            let cause = format!("it is longer than {MAX_LINE_BYTES} bytes, which is the limit");
            return Err(Fault::at(offset, cause));
        }
        offset += line.len() + 1;
    }
    Ok(())
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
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
        Some(Row {
            cells: cells.map(str::to_owned).collect(),
            offset: record.position()?.byte() as usize,
        })
    })
}

/// The delimiter that gives a header, or else the most numbers.
fn find_delimiter(text: &str) -> u8 {
    let opening = &text[..text.floor_char_boundary(4 * MAX_LINE_BYTES)];
    let fit = |&delimiter: &u8| {
        let (mut has_header, mut numbers) = (false, 0);
        for row in rows(opening, delimiter).take(OPENING_ROWS) {
            has_header |= row.as_header(delimiter).has_positions();
            numbers += Some(row.number_count())
                .filter(|&count| count > 1)
                .unwrap_or(0);
        }
        (has_header && numbers > 0, numbers, has_header)
    };
    DELIMITERS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}

/// The columns of a table with no header, and the index of its first point's row.
fn assume_columns(rows: &[Row], assumptions: &mut Vec<String>) -> Result<(Columns, usize), Fault> {
    let Some(first) = rows.iter().position(|row| row.number_count() > 1) else {
        let cause = "no points were found: each needs a row with two numbers or more";
        return Err(Fault {
            offset: rows.first().map(|row| row.offset),
            cause: cause.into(),
        });
    };
    let count = rows[first].filled().len();
    if let Some(above) = rows[..first].last()
        && above.filled().len() == count
    {
        let cells = quoted(&above.filled().join(", "));
        let cause = format!("{cells} is neither a point nor a known header: {NAME_THE_COLUMNS}");
        return Err(Fault::at(above.offset, cause));
    }
    let first_cells = rows[first..]
        .iter()
        .map(|row| row.cells[0].parse::<i32>().ok());
    let first_cells: Vec<_> = first_cells.collect();
    let counts_up =
        |pair: &[Option<i32>]| pair[1].is_some() && pair[0] == pair[1].map(|n| n.wrapping_sub(1));
    let is_numbered = first_cells.windows(2).all(counts_up);
    let names = match count {
        2 => "x,y",
        3 if !is_numbered => "x,y,z",
        4 if !is_numbered => "x,y,width_right,width_left",
        _ => {
            let cause = format!("it is not clear what the {count} columns are: {NAME_THE_COLUMNS}");
            return Err(Fault::at(rows[first].offset, cause));
        }
    };
    if count > 2 {
        assumptions.push(format!(
            "it has no header, so its columns were taken as `{names}`. Add one to say what they are"
        ));
    }
    Ok((Columns::named(names.split(',')), first))
}

/// The numbers of one row, by role.
struct Record {
    values: [Option<f64>; Role::Banking as usize + 1],
    offset: usize,
}

impl Record {
    fn read(row: &Row, columns: &Columns, mark: &mut DecimalMark) -> Result<Self, Fault> {
        let offset = row.offset;
        let is_short = (columns.used.iter()).any(|column| column.index >= row.cells.len());
        if is_short || row.filled().len() > columns.count {
            let (found, count) = (row.filled().len(), columns.count);
            let start = quoted(&row.filled().join(", "));
            let cause = format!("{start} has {found} cell(s), but the table has {count} columns");
            return Err(Fault::at(offset, cause));
        }
        let mut values = [None; _];
        for Column {
            role,
            index,
            name,
            scale,
        } in &columns.used
        {
            let cell = &row.cells[*index];
            if cell.is_empty() {
                continue;
            }
            let Some(number) = numbers::parse(cell) else {
                let cause = format!(
                    "{} in the column {name} is not a plain number",
                    quoted(cell)
                );
                return Err(Fault::at(offset, cause));
            };
            mark.see(cell, offset)?;
            let value = number * scale;
            let expected = match role {
                Role::Width if !WIDTHS_M.contains(&value) => "from 1 mm to 1 km",
                Role::Left | Role::Right if !(0.0..=*WIDTHS_M.end()).contains(&value) => {
                    "from 0 to 1 km"
                }
                Role::Banking if value.abs() > std::f64::consts::TAU => "a full turn at most",
                _ if value.abs() > 1e9 => "within a million kilometres",
                _ => "",
            };
            if !expected.is_empty() {
                let cause = format!("{name} is {}, but it must be {expected}", quoted(cell));
                return Err(Fault::at(offset, cause));
            }
            values[*role as usize] = Some(value);
        }
        Ok(Self { values, offset })
    }

    fn get(&self, role: Role) -> Option<f64> {
        self.values[role as usize]
    }

    fn sample(&self, axes: &Axes, columns: &Columns) -> Result<Sample, Fault> {
        let needed = |role: Role| {
            self.get(role).ok_or_else(|| {
                let column = columns.used.iter().find(|column| column.role == role);
                let name = column.map_or("", |column| &column.name);
                Fault::at(self.offset, format!("the column {name} is empty"))
            })
        };
        // Where Y is up, Z points south.
        let north_sign = if axes.north == Role::Z { -1.0 } else { 1.0 };
        let half_width_m = self.get(Role::Width).map(|width_m| width_m / 2.0);
        let (left_m, right_m) = (self.get(Role::Left), self.get(Role::Right));
        if (left_m.zip(right_m)).is_some_and(|(left, right)| left + right < *WIDTHS_M.start()) {
            return Err(Fault::at(
                self.offset,
                "the two widths add up to under 1 mm",
            ));
        }
        Ok(Sample {
            plan: DVec2::new(needed(axes.east)?, north_sign * needed(axes.north)?),
            height_m: self.get(axes.up),
            left_m: left_m.or(half_width_m),
            right_m: right_m.or(half_width_m),
            roll_rad: self.get(Role::Banking),
            offset: self.offset,
        })
    }
}

/// The columns that give each direction.
struct Axes {
    east: Role,
    north: Role,
    up: Role,
}

impl Axes {
    /// Maps have Z up, and game engines Y.
    fn choose(columns: &Columns, records: &[Record], assumptions: &mut Vec<String>) -> Self {
        let spread_m = |role: Role| {
            let values = || records.iter().filter_map(|record| record.get(role));
            values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
        };
        let has_height = columns.has(Role::Height);
        let up = if has_height { Role::Height } else { Role::Z };
        let (east, north, up) = if !columns.has_metres() {
            (Role::Longitude, Role::Latitude, up)
        } else if !columns.has(Role::Y) {
            (Role::X, Role::Z, Role::Height)
        } else if !has_height && spread_m(Role::Z) > spread_m(Role::Y) {
            assumptions.push(
                "`y` varies less than `z`, so it was taken as the height. Name one of them \
                `height` to say which it is"
                    .into(),
            );
            (Role::X, Role::Z, Role::Y)
        } else {
            (Role::X, Role::Y, up)
        };
        Self { east, north, up }
    }
}
