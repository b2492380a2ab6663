//! The ratios as an SVG bar chart: a panel for each job and size, and in it a group of bars for each workload.

use crate::timing::Row;

const COLOURS: [&str; 4] = ["#0b6bcb", "#8a919c", "#c9a26b", "#8fb996"];
const PANEL_WIDTH: f64 = 400.0;
const PANEL_HEIGHT: f64 = 290.0;
const LABEL_WIDTH: f64 = 130.0;
const LONGEST_BAR: f64 = 220.0;
const BAR_HEIGHT: f64 = 13.0;

pub fn svg(names: &[&str], rows: &[Row]) -> String {
    let mut panels = String::new();
    for (down, job) in ["read", "write"].into_iter().enumerate() {
        for (across, megabytes) in crate::MEGABYTES.into_iter().enumerate() {
            let rows: Vec<_> =
                rows.iter().filter(|row| (row.job, row.megabytes) == (job, megabytes)).collect();
            let (x, y) = (across as f64 * PANEL_WIDTH + 10.0, down as f64 * PANEL_HEIGHT + 55.0);
            let (title, bars) = (format!("{job}, {megabytes} MB"), panel(names, &rows));
            panels += &format!(
                "<g transform='translate({x} {y})'><text font-weight='bold'>{title}</text>\n{bars}</g>\n"
            );
        }
    }
    let (width, height) = (2.0 * PANEL_WIDTH + 10.0, 2.0 * PANEL_HEIGHT + 40.0);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='11'>
<rect width='100%' height='100%' fill='white'/>
<text x='10' y='24' font-size='14'>Time as a multiple of hand-written code's (the dashed line). Shorter is faster.</text>
{panels}</svg>\n"
    )
}

fn panel(names: &[&str], rows: &[&Row]) -> String {
    let longest = rows.iter().flat_map(|row| &row.ratios).flatten().fold(1.0, |a: f64, &b| a.max(b));
    let (unit, mut y, mut marks) = (LONGEST_BAR / longest, 12.0, String::new());
    for row in rows {
        marks += &format!("<text y='{}'>{}</text>\n", y + 10.0, row.workload);
        for ((name, colour), ratio) in names.iter().zip(COLOURS).zip(&row.ratios) {
            let Some(ratio) = ratio else { continue };
            let (width, line) = (ratio * unit, y + 10.0);
            let (left, right) = (LABEL_WIDTH - 5.0, LABEL_WIDTH + width.max(unit) + 5.0);
            marks += &format!(
                "<text x='{left}' y='{line}' text-anchor='end'>{name}</text>\
                 <rect x='{LABEL_WIDTH}' y='{y}' width='{width:.1}' height='11' fill='{colour}'/>\
                 <text x='{right:.1}' y='{line}'>{ratio:.2}</text>\n"
            );
            y += BAR_HEIGHT;
        }
        y += BAR_HEIGHT * 0.75;
    }
    marks + &format!("<path d='M{:.1} 8V{y}' stroke='black' stroke-dasharray='3'/>\n", LABEL_WIDTH + unit)
}
