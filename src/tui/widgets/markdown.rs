//! Markdown as the paragraphs of styled words that a terminal can show.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// How a run of text is styled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emphasis {
    Plain,
    Heading,
    Strong,
    Slanted,
    Code,
}

/// A paragraph, a heading, an item of a list or a line of code.
#[derive(Default)]
pub struct Block {
    /// A bullet, a number or a quotation bar, with the indent before it.
    pub lead: String,
    pub pieces: Vec<(String, Emphasis)>,
    pub has_gap_above: bool,
}

pub fn blocks(markdown: &str) -> Vec<Block> {
    let mut all = Vec::<Block>::new();
    let mut block = Block::default();
    let mut styles = Vec::new();
    let mut lists = Vec::<Option<u64>>::new();
    let mut quotes = 0;
    let mut finish = |block: &mut Block| {
        if !block.pieces.is_empty() {
            all.push(std::mem::take(block));
        }
    };
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let style = styles.last().copied().unwrap_or(Emphasis::Plain);
        match event {
            Event::Start(Tag::Heading { .. }) => {
                block.has_gap_above = true;
                styles.push(Emphasis::Heading);
            }
            Event::Start(Tag::Strong | Tag::TableHead) => styles.push(Emphasis::Strong),
            Event::Start(Tag::Emphasis) => styles.push(Emphasis::Slanted),
            Event::Start(Tag::CodeBlock(_)) => styles.push(Emphasis::Code),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => _ = styles.pop(),
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::TableHead) => {
                styles.pop();
                finish(&mut block);
            }
            Event::Start(Tag::List(first)) => {
                finish(&mut block);
                lists.push(first);
            }
            Event::End(TagEnd::List(_)) => _ = lists.pop(),
            Event::Start(Tag::BlockQuote(_)) => quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
            Event::Start(Tag::Item) => {
                let indent = "  ".repeat(lists.len().saturating_sub(1).min(8));
                let number = lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                block.lead =
                    number.map_or(format!("{indent}• "), |number| format!("{indent}{number}. "));
            }
            Event::Start(Tag::Paragraph) if quotes > 0 => block.lead = "│ ".into(),
            Event::Start(Tag::TableCell) if !block.pieces.is_empty() => {
                block.pieces.push((" · ".into(), Emphasis::Plain))
            }
            Event::Text(text) if style == Emphasis::Code => {
                for line in text.lines() {
                    block = Block {
                        lead: "  ".into(),
                        pieces: vec![(line.into(), style)],
                        has_gap_above: false,
                    };
                    finish(&mut block);
                }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                block.pieces.push((text.to_string(), style))
            }
            Event::Code(text) => block.pieces.push((text.to_string(), Emphasis::Code)),
            Event::SoftBreak => block.pieces.push((" ".into(), style)),
            Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::HtmlBlock) => {
                finish(&mut block)
            }
            _ => {}
        }
    }
    all
}
