//! Centre lines in CSV files, as programs and spreadsheets save them.

use std::iter;

use glam::DVec2;

use super::columns::{Column, ColumnRole, Columns, edge_named};
use super::numbers::{self, DecimalMark};
use super::recording::median;
use super::rows::{OPENING_ROWS, TableRow, check_is_text, find_delimiter, rows};
use super::units::Unit;
use super::{MAX_POINTS, RawLine, RawPoint, ReadError, quoted};

pub const WIDTHS_M: std::ops::RangeInclusive<f64> = 0.001..=1000.0;
const NAME_THE_COLUMNS: &str = "name the columns in a header, such as `x,y,height,width`, `lat,lon` or `left_x,left_y,right_x,right_y`";
/// A metre between the edges shows that an axis is level as surely as this many metres of road.
const GAP_WEIGHT: f64 = 20.0;
/// What NumPy, R and databases write for an empty cell.
const BLANKS: [&str; 6] = ["", "nan", "na", "n/a", "null", "none"];

pub fn read(text: &str) -> Result<RawLine, ReadError> {
    check_is_text(text)?;
    let delimiter = find_delimiter(text);
    let opening: Vec<TableRow> = rows(text, delimiter).take(OPENING_ROWS).collect();
    (opening.iter()).try_for_each(|row| row.check_quotes(delimiter))?;
    let mut assumptions = Vec::new();
    let (mut columns, header) = match opening.iter().position(|row| row.is_header(delimiter)) {
        Some(index) => {
            let (columns, row_count) =
                read_header(&opening[..index], &opening[index..], delimiter)?;
            (columns, index..index + row_count)
        }
        None => {
            let (columns, first_point) = assume_columns(&opening, &mut assumptions)?;
            (columns, first_point..first_point)
        }
    };

    let label_column = columns.edge_label.filter(|&index| {
        let mut cells = opening[header.end..]
            .iter()
            .filter_map(|row| row.cells.get(index));
        !columns.has_edges() && cells.any(|cell| edge_named(cell).is_some())
    });
    if let Some(index) = label_column {
        let name = quoted(&opening[header.start].names(delimiter)[index]);
        columns.unknown.retain(|unknown| *unknown != name);
    }
    let is_edges = columns.has_edges() || label_column.is_some();

    let mut mark = DecimalMark::default();
    // The centre line, or the two edges.
    let mut lines = vec![Vec::new(); 1 + usize::from(is_edges)];
    let starts_with_label = columns.used.iter().all(|column| column.index > 0);
    let mut doubtful_remark = None;
    for row in rows(text, delimiter).skip(header.end) {
        row.check_quotes(delimiter)?;
        if row.is_remark() && starts_with_label && row.number_count() > 1 {
            doubtful_remark.get_or_insert_with(|| quoted(&row.cells[0]));
        }
        let repeats_header = (opening[header.clone()].iter()).any(|it| it.cells == row.cells);
        if row.is_remark() || row.is_total() || repeats_header {
            continue;
        }
        if let Some(index) = label_column {
            if let Some(edge) = labelled_edge(&row, index)? {
                lines[edge].push(RowValues::read(&row, &columns, None, &mut mark)?);
            }
        } else if is_edges {
            for (edge, line) in lines.iter_mut().enumerate() {
                // One edge may have fewer points than the other.
                let mut own = columns.used.iter().filter(|it| it.edge == Some(edge));
                if own.any(|it| row.cells.get(it.index).is_some_and(|cell| !is_blank(cell))) {
                    line.push(RowValues::read(&row, &columns, Some(edge), &mut mark)?);
                }
            }
        } else {
            lines[0].push(RowValues::read(&row, &columns, None, &mut mark)?);
        }
        if lines.iter().any(|line| line.len() > MAX_POINTS) {
            return Err(ReadError::too_many_points());
        }
    }
    mark.check(delimiter)?;
    assumptions.extend(doubtful_remark.map(|label| {
        format!("rows such as {label} were taken as remarks. If they are points, remove the `#`")
    }));

    let axes = Axes::choose(&columns, &lines, &mut assumptions);
    let has_widths = is_edges || columns.has(ColumnRole::Width) || columns.has(ColumnRole::Left);
    if !(columns.unknown.is_empty() || has_widths && columns.has(axes.up)) {
        let names = columns.unknown[..columns.unknown.len().min(8)].join(", ");
        assumptions.push(format!(
            "these columns were left out: {names}. If one is the `width` or `height`, name it so"
        ));
    }
    for Column { role, name, .. } in &columns.used {
        if lines
            .iter()
            .flatten()
            .all(|record| record.get(*role).is_none())
        {
            assumptions.push(format!("the column {name} is empty, and was left out"));
        }
    }
    let samples =
        |line: &Vec<RowValues>| line.iter().map(|it| it.sample(&axes, &columns)).collect();
    Ok(RawLine {
        sections: lines.iter().map(samples).collect::<Result<_, _>>()?,
        is_edges,
        is_in_degrees: axes.east == ColumnRole::Longitude,
        assumptions,
    })
}

fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// The edge that a row's cell names. `None` for a point of the centre line, which edges replace.
fn labelled_edge(row: &TableRow, column: usize) -> Result<Option<usize>, ReadError> {
    let label = row.cells.get(column).map_or("", String::as_str);
    let is_centre = ["cent", "mid"]
        .iter()
        .any(|it| label.to_lowercase().starts_with(it));
    match edge_named(label) {
        None if !is_centre => {
            let cause = format!("{} names no edge: write `left` or `right`", quoted(label));
            Err(ReadError::at(row.offset, cause))
        }
        edge => Ok(edge),
    }
}

/// A spreadsheet may have `Left` and `Right` in a row of their own, each over several columns.
fn with_edges_above(mut names: Vec<String>, above: &[String]) -> Vec<String> {
    let edges: Vec<_> = above.iter().map(|cell| edge_named(cell)).collect();
    if edges.contains(&Some(0)) && edges.contains(&Some(1)) {
        let mut group = None;
        for (index, name) in names.iter_mut().enumerate() {
            if let Some(cell) = above.get(index).filter(|cell| !cell.is_empty()) {
                group = edges[index].map(|_| cell);
            }
            if let Some(group) = group {
                *name = format!("{group} {name}");
            }
        }
    }
    names
}

/// The header's columns, and how many rows it takes: data loggers put the units in a second.
fn read_header(
    above: &[TableRow],
    rows: &[TableRow],
    delimiter: u8,
) -> Result<(Columns, usize), ReadError> {
    let above = above.last().map_or(&[][..], TableRow::filled);
    let names = with_edges_above(rows[0].names(delimiter), above);
    let plain = Columns::named(&names);
    let with_units = rows.get(1).filter(|row| !row.is_remark()).map(|row| {
        let units = row.cells.iter().map(String::as_str).chain(iter::repeat(""));
        let joined = |(name, unit)| format!("{name} {unit}").trim_end().to_owned();
        Columns::named(names.iter().zip(units).map(joined))
    });
    let are_same = |other: &Columns| {
        let indices = |columns: &Columns| Vec::from_iter(columns.used.iter().map(|it| it.index));
        rows[1].number_count() == 0 && indices(other) == indices(&plain) && other.has_positions()
    };
    let (mut columns, row_count) = with_units.filter(are_same).map_or((plain, 1), |it| (it, 2));
    let at_header = |cause| ReadError::at(rows[0].offset, cause);
    columns.settle().map_err(at_header)?;
    Ok((columns, row_count))
}

/// The columns of a table with no header, and the index of its first point's row.
fn assume_columns(
    rows: &[TableRow],
    assumptions: &mut Vec<String>,
) -> Result<(Columns, usize), ReadError> {
    let Some(first) = rows.iter().position(|row| row.number_count() > 1) else {
        let cause = "no points were found: each needs a row with two numbers or more";
        return Err(ReadError {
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
        return Err(ReadError::at(above.offset, cause));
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
            return Err(ReadError::at(rows[first].offset, cause));
        }
    };
    if count > 2 {
        assumptions.push(format!(
            "it has no header, so its columns were taken as `{names}`. Add one to say what they are"
        ));
    }
    Ok((Columns::named(names.split(',')), first))
}

/// The numbers of one row, or of one edge in it, by role.
#[derive(Clone)]
struct RowValues {
    values: [Option<f64>; ColumnRole::Banking as usize + 1],
    offset: usize,
}

impl RowValues {
    fn read(
        row: &TableRow,
        columns: &Columns,
        edge: Option<usize>,
        mark: &mut DecimalMark,
    ) -> Result<Self, ReadError> {
        let used = (columns.used.iter()).filter(|it| it.edge.is_none() || it.edge == edge);
        let offset = row.offset;
        let is_short = used.clone().any(|column| column.index >= row.cells.len());
        if is_short || row.filled().len() > columns.count {
            let (found, count) = (row.filled().len(), columns.count);
            let start = quoted(&row.filled().join(", "));
            let cause = format!("{start} has {found} cell(s), but the table has {count} columns");
            return Err(ReadError::at(offset, cause));
        }
        let mut values = [None; _];
        for Column {
            role,
            index,
            name,
            unit,
            ..
        } in used
        {
            let cell = &row.cells[*index];
            if is_blank(cell) {
                continue;
            }
            let (digits, own_unit) = Unit::split_from(cell);
            let digits = numbers::ungrouped(digits);
            let number = numbers::parse(&digits);
            let Some(value) = number.and_then(|it| role.value(it, own_unit.or(*unit))) else {
                let cause = format!(
                    "{} in the column {name} is not a plain number",
                    quoted(cell)
                );
                return Err(ReadError::at(offset, cause));
            };
            mark.see(&digits, offset)?;
            let expected = match role {
                ColumnRole::Width if !WIDTHS_M.contains(&value) => "from 1 mm to 1 km",
                ColumnRole::Left | ColumnRole::Right
                    if !(0.0..=*WIDTHS_M.end()).contains(&value) =>
                {
                    "from 0 to 1 km"
                }
                ColumnRole::Banking if value.abs() > std::f64::consts::TAU => "a full turn at most",
                _ if value.abs() > 1e9 => "within a million kilometres",
                _ => "",
            };
            if !expected.is_empty() {
                let cause = format!("{name} is {}, but it must be {expected}", quoted(cell));
                return Err(ReadError::at(offset, cause));
            }
            values[*role as usize] = Some(value);
        }
        Ok(Self { values, offset })
    }

    fn get(&self, role: ColumnRole) -> Option<f64> {
        self.values[role as usize]
    }

    fn sample(&self, axes: &Axes, columns: &Columns) -> Result<RawPoint, ReadError> {
        let needed = |role: ColumnRole| {
            self.get(role).ok_or_else(|| {
                let column = columns.used.iter().find(|column| column.role == role);
                let name = column.map_or("", |column| &column.name);
                ReadError::at(
                    self.offset,
                    format!("the column {name} is empty: fill it in, or remove the row"),
                )
            })
        };
        // Where Y is up, Z points south.
        let north_sign = if axes.north == ColumnRole::Z {
            -1.0
        } else {
            1.0
        };
        let half_width_m = self.get(ColumnRole::Width).map(|width_m| width_m / 2.0);
        let (left_m, right_m) = (self.get(ColumnRole::Left), self.get(ColumnRole::Right));
        if (left_m.zip(right_m)).is_some_and(|(left, right)| left + right < *WIDTHS_M.start()) {
            return Err(ReadError::at(
                self.offset,
                "the two widths add up to under 1 mm",
            ));
        }
        Ok(RawPoint {
            plan: DVec2::new(needed(axes.east)?, north_sign * needed(axes.north)?),
            height_m: self.get(axes.up),
            left_m: left_m.or(half_width_m),
            right_m: right_m.or(half_width_m),
            roll_rad: self.get(ColumnRole::Banking),
            time_s: None,
            offset: self.offset,
        })
    }
}

/// The columns that give each direction.
struct Axes {
    east: ColumnRole,
    north: ColumnRole,
    up: ColumnRole,
}

impl Axes {
    /// Maps have Z up, and game engines Y.
    fn choose(columns: &Columns, lines: &[Vec<RowValues>], assumptions: &mut Vec<String>) -> Self {
        let spread_m = |role: ColumnRole| {
            let values = || lines.iter().flatten().filter_map(|record| record.get(role));
            // A road may climb by more than its width, but its edges lie side by side.
            let pairs = lines[0].iter().zip(lines.get(1).into_iter().flatten());
            let gaps_m =
                pairs.filter_map(|(one, other)| Some((one.get(role)? - other.get(role)?).abs()));
            let gap_m = median(gaps_m).unwrap_or(0.0);
            values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
                + GAP_WEIGHT * gap_m
        };
        let has_height = columns.has(ColumnRole::Height);
        let up = if has_height {
            ColumnRole::Height
        } else {
            ColumnRole::Z
        };
        let (east, north, up) = if !columns.has_metres() {
            (ColumnRole::Longitude, ColumnRole::Latitude, up)
        } else if !columns.has(ColumnRole::Y) {
            (ColumnRole::X, ColumnRole::Z, ColumnRole::Height)
        } else if !has_height && spread_m(ColumnRole::Z) > spread_m(ColumnRole::Y) {
            assumptions.push(
                "`y` varies less than `z`, so it was taken as the height. Name one of them \
                `height` to say which it is"
                    .into(),
            );
            (ColumnRole::X, ColumnRole::Z, ColumnRole::Y)
        } else {
            (ColumnRole::X, ColumnRole::Y, up)
        };
        Self { east, north, up }
    }
}
