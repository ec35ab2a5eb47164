//! The `@` lines that benchmarks print.

use anyhow::{Context, Result};

/// How one cost grows.
#[derive(Debug, PartialEq)]
pub struct Curve {
    /// Curves with the same one share a chart.
    pub chart: String,
    pub x_label: String,
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

#[derive(Default)]
pub struct Results {
    pub curves: Vec<Curve>,
    /// Each row that has a target, with its benchmark.
    judged: Vec<(String, Row)>,
}

struct Row {
    text: String,
    is_met: Option<bool>,
}

impl Results {
    /// Prints one benchmark's rows, and keeps what the end of the run needs.
    pub fn read(&mut self, title: &str, log: &str) -> Result<()> {
        println!("\n{title}");
        for line in log.lines() {
            let unreadable = || format!("cannot read `{line}`");
            if let Some(text) = line.strip_prefix("@row ") {
                let row = summarise(text).with_context(unreadable)?;
                println!("  {}", row.text);
                if row.is_met.is_some() {
                    self.judged.push((title.to_owned(), row));
                }
            } else if let Some(text) = line.strip_prefix("@curve ") {
                let curve = read_curve(text).with_context(unreadable)?;
                let point = |&(x, y): &(f64, f64)| format!("{x}: {}", three_digits(y));
                let points: Vec<_> = curve.points.iter().map(point).collect();
                println!("  {}, {}: {}", curve.chart, curve.name, points.join(", "));
                self.curves.push(curve);
            } else if let Some(reason) = line.strip_prefix("@skip ") {
                println!("  skipped: {reason}");
            }
        }
        Ok(())
    }

    pub fn print_targets(&self) {
        let missed = (self.judged.iter()).filter(|(_, row)| row.is_met == Some(false));
        let missed_count = missed.clone().count();
        let met_count = self.judged.len() - missed_count;
        println!("\nTargets: {met_count} met, {missed_count} missed");
        missed.for_each(|(title, row)| println!("  {title}\n    {}", row.text));
    }
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split(' ').map(|word| word.parse().ok()).collect()
}

/// From `chart <tab> x label <tab> name <tab> x values <tab> y values`.
fn read_curve(text: &str) -> Option<Curve> {
    let [chart, x_label, name, xs, ys] = text.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some(Curve {
        chart: chart.to_owned(),
        x_label: x_label.to_owned(),
        name: name.to_owned(),
        points: numbers(xs)?.into_iter().zip(numbers(ys)?).collect(),
    })
}

/// Turns `name <tab> target <tab> samples` into the median, the range and a verdict.
fn summarise(row: &str) -> Option<Row> {
    let [name, target, samples] = row.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let mut samples = numbers(samples)?;
    samples.sort_by(f64::total_cmp);
    let last = samples.len() - 1;
    let median = f64::midpoint(samples[last / 2], samples[last.div_ceil(2)]);
    let is_met = match target.split_once(' ') {
        Some((">=", limit)) => Some(median >= limit.parse().ok()?),
        Some(("<=", limit)) => Some(median <= limit.parse().ok()?),
        _ => None,
    };
    let [median, low, high] = [median, samples[0], samples[last]].map(three_digits);
    let mut text = format!("{name}: {median}");
    if last > 0 {
        text += &format!(" ({low} to {high})");
    }
    if let Some(is_met) = is_met {
        let verdict = if is_met { "met" } else { "MISSED" };
        text += &format!("; target {target}: {verdict}");
    }
    Some(Row { text, is_met })
}

fn three_digits(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_judged_by_its_median() {
        assert_eq!(
            summarise("a\t>= 20\t30 10 19").unwrap().text,
            "a: 19.0 (10.0 to 30.0); target >= 20: MISSED"
        );
        assert_eq!(
            summarise("b\t<= 1.5\t1 2").unwrap().text,
            "b: 1.50 (1.00 to 2.00); target <= 1.5: met"
        );
    }

    #[test]
    fn a_curve_pairs_each_size_with_its_cost() {
        let curve = read_curve("A tick, ms\tcars\tours\t10 100\t0.5 4").unwrap();
        assert_eq!(curve.points, [(10.0, 0.5), (100.0, 4.0)]);
        assert_eq!(read_curve("A tick, ms\tcars\tours\t10\tslow"), None);
    }
}
