use super::*;

const HOSTILE: &str = "=1+1 <script>\"x\"</script> | *a* [b](http://c) 50% \\end{} 😀\u{202E}\n";

fn table() -> ReportTable {
    let mut table = ReportTable::new("t", "T", &[("text", "text"), ("change", "change")]);
    table.rows =
        vec![Row::new([Cell::Marked(HOSTILE.into(), vec![(5..13, 1.0)]), Cell::change(-0.025)])];
    table
}

#[test]
fn a_tweet_stays_text_in_every_format() {
    assert_eq!(
        table().csv()[1],
        "\"'=1+1 <script>\"\"x\"\"</script> | *a* [b](http://c) 50% \\end{} 😀� \",-2.5"
    );
    assert_eq!(
        table().markdown(2).last().unwrap(),
        "| =1+1 <b>&lt;script&gt;</b>\"x\"&lt;/script&gt; \\| \\*a\\* \\[b\\](http:\\//c) 50% \\\\end{} 😀�  |   −2.5 |"
    );
    let latex = &table().latex()[3];
    assert!(
        latex.contains(
            "{*}a{*} {[}b{]}(http://c) 50\\% \\textbackslash{}end\\{\\} {\\small[U+1F600]}"
        ) && latex.is_ascii()
    );
    let page = page(HOSTILE, HOSTILE, &[table()]);
    assert!(
        !page.contains("<script")
            && !page.contains('\u{202E}')
            && page.contains("&lt;script&gt;</mark>")
    );
}

#[test]
fn numbers_sort_by_value_with_the_missing_last() {
    let mut table = ReportTable::new("t", "T", &[("n", "n")]);
    table.rows =
        [Cell::count(9), Cell::none(), Cell::count(1000)].map(|cell| Row::new([cell])).into();
    table.sort(0, false);
    assert_eq!(table.records(), [json!({"n": 1000}), json!({"n": 9}), json!({"n": null})]);
}
