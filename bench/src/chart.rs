//! The bar chart in `docs/performance.md`.

const WIDTH: usize = 640;
const ROW_HEIGHT: usize = 24;
const HEADING_HEIGHT: usize = 40;
const BARS_START: f64 = 80.0;
const LONGEST_BAR: f64 = 500.0;

pub fn draw(speedups: &[(&str, f64)]) -> String {
    let greatest = speedups.iter().map(|(_, speedup)| *speedup).fold(1.0, f64::max);
    let height = HEADING_HEIGHT + ROW_HEIGHT * speedups.len() + ROW_HEIGHT / 2;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="12" y="24" font-weight="bold">Messages per CPU second, as a multiple of tuned Benthos</text>
"#
    );
    for (row, (name, speedup)) in speedups.iter().enumerate() {
        let (top, length) = (HEADING_HEIGHT + ROW_HEIGHT * row, LONGEST_BAR * speedup / greatest);
        let (baseline, name_end, figure_start) = (top + 14, BARS_START - 8.0, BARS_START + length + 6.0);
        svg += &format!(
            r##"<text x="{name_end}" y="{baseline}" text-anchor="end">{name}</text>
<rect x="{BARS_START}" y="{top}" width="{length:.0}" height="18" fill="#2b6cb0"/>
<text x="{figure_start:.0}" y="{baseline}">{speedup:.0}×</text>
"##
        );
    }
    svg + "</svg>\n"
}
