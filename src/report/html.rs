//! Tables as one page that loads nothing and runs nothing.

use super::{Cell, Chart, Gauge, ReportTable, Row};
use crate::base::display::inert;

const STYLE: &str = include_str!("page.css");
const GAUGE_WIDTH: f64 = 180.0;

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&inert(text)).into()
}

pub fn page(title: &str, introduction: &str, tables: &[ReportTable]) -> String {
    let title = escaped(title);
    let link = |table: &ReportTable| {
        format!("<a href=\"#{}\">{}</a>", escaped(&table.name), escaped(&table.title))
    };
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style></head>\n\
         <body><h1>{title}</h1>\n<p>{}</p>\n<nav>{}</nav>\n{}</body></html>\n",
        escaped(introduction),
        tables.iter().map(link).collect::<String>(),
        tables.iter().map(section).collect::<String>(),
    )
}

fn section(table: &ReportTable) -> String {
    let (name, title, note) = (escaped(&table.name), escaped(&table.title), escaped(&table.note));
    let opening =
        format!("<section id=\"{name}\"><h2>{title}</h2>\n<p class=\"note\">{note}</p>\n");
    if table.rows.is_empty() {
        return opening + "</section>\n";
    }
    let heading = |(column, heading): (usize, &str)| {
        let class = if table.is_numeric(column) { " class=\"number\"" } else { "" };
        format!("<th{class}>{}</th>", escaped(heading))
    };
    let mut headings: String = table.headings().enumerate().map(heading).collect();
    if table.chart == Some(Chart::Intervals) {
        headings += "<th class=\"axis\"><span>0</span><span>50</span><span>100%</span></th>";
    }
    let rows: String =
        table.rows.iter().enumerate().map(|(place, row)| table_row(table, place, row)).collect();
    let diagram = if table.chart == Some(Chart::Reliability) {
        reliability(&table.rows)
    } else {
        String::new()
    };
    let download = |label: &str, ending: &str, text: String| {
        let data: String = text
            .bytes()
            .map(|byte| {
                if byte.is_ascii_alphanumeric() {
                    char::from(byte).into()
                } else {
                    format!("%{byte:02X}")
                }
            })
            .collect();
        format!(
            "<a download=\"{name}.{ending}\" href=\"data:text/plain;charset=utf-8,{data}\">{label}</a>"
        )
    };
    format!(
        "{opening}<div class=\"figure\">{diagram}<table><thead><tr>{headings}</tr></thead><tbody>\n{rows}</tbody></table></div>\n\
         <p class=\"files\">This table as {} or {}</p></section>\n",
        download("CSV", "csv", table.csv_file()),
        download("LaTeX", "tex", table.latex().join("\n") + "\n"),
    )
}

fn table_row(table: &ReportTable, place: usize, row: &Row) -> String {
    let size = |cell: &Cell| cell.value().as_f64().unwrap_or(0.0);
    let classes = 1..=table.rows.len();
    let cell = |(column, cell): (usize, &Cell)| match cell {
        Cell::Number(..) if table.chart == Some(Chart::Heat) && classes.contains(&column) => {
            let share =
                size(cell) / row.cells[classes.clone()].iter().map(size).sum::<f64>().max(1.0);
            let side = if column == place + 1 { "right" } else { "wrong" };
            format!(
                "<td class=\"number heat {side}\" style=\"--share:{share:.2}\">{}</td>",
                escaped(cell.shown())
            )
        }
        Cell::Number(..) => format!("<td class=\"number\">{}</td>", escaped(cell.shown())),
        _ => format!(
            "<td dir=\"auto\">{}</td>",
            cell.pieces().into_iter().map(marked).collect::<String>()
        ),
    };
    let cells: String = row.cells.iter().enumerate().map(cell).collect();
    let gauge = (table.chart == Some(Chart::Intervals))
        .then(|| format!("<td>{}</td>", row.gauge.map(interval).unwrap_or_default()));
    format!("<tr>{cells}{}</tr>\n", gauge.unwrap_or_default())
}

fn marked((text, strength): (&str, f32)) -> String {
    if strength == 0.0 {
        return escaped(text);
    }
    let side = if strength > 0.0 { "for" } else { "against" };
    format!(
        "<mark class=\"{side}\" style=\"--share:{:.2}\">{}</mark>",
        strength.abs(),
        escaped(text)
    )
}

fn interval(Gauge { value, interval: [low, high], reference }: Gauge) -> String {
    let [value, start, end, line] =
        [value, low, high, reference].map(|share| 4.0 + share * GAUGE_WIDTH);
    let class = if low > reference { "worse" } else { "plain" };
    format!(
        "<svg class=\"{class}\" width=\"{}\" height=\"18\" role=\"img\"><title>The rate and its interval; the dashed line is the overall rate</title>\
         <path class=\"reference\" d=\"M{line:.1} -8V26\"/><path class=\"range\" d=\"M{start:.1} 9H{end:.1}\"/><circle cx=\"{value:.1}\" cy=\"9\" r=\"4\"/></svg>",
        GAUGE_WIDTH + 8.0
    )
}

fn reliability(rows: &[Row]) -> String {
    let (x, y) = (|share: f64| 44.0 + 240.0 * share, |share: f64| 250.0 - 240.0 * share);
    let tick = |percent: u8| {
        let share = f64::from(percent) / 100.0;
        format!(
            "<text x=\"{}\" y=\"266\" text-anchor=\"middle\">{percent}</text><text x=\"38\" y=\"{}\" text-anchor=\"end\">{percent}</text>",
            x(share),
            y(share) + 4.0
        )
    };
    let point = |Gauge { value, interval: [low, high], reference }: Gauge| {
        let across = x(reference);
        format!(
            "<path class=\"range\" d=\"M{across:.1} {:.1}V{:.1}\"/><circle cx=\"{across:.1}\" cy=\"{:.1}\" r=\"4\"/>",
            y(low),
            y(high),
            y(value)
        )
    };
    format!(
        "<svg class=\"plain\" width=\"300\" height=\"290\" role=\"img\"><title>Reliability diagram</title>\
         <path class=\"frame\" d=\"M44 10V250H284\"/><path class=\"reference\" d=\"M44 250L284 10\"/>{}{}\
         <text x=\"164\" y=\"285\" text-anchor=\"middle\">confidence, %</text>\
         <text transform=\"translate(11 130) rotate(-90)\" text-anchor=\"middle\">right, %</text></svg>",
        [0, 25, 50, 75, 100].map(tick).concat(),
        rows.iter().filter_map(|row| row.gauge).map(point).collect::<String>(),
    )
}
