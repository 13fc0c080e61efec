//! The steps before the network: tokens, spellings, expressions and senses.

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::model::{ExplainedToken, TokenUse};
use crate::ops::explain::InspectedSentence;
use crate::text::{Span as Tokens, TokenKind};
use crate::tui::input::cursor::Cursor;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{fitted, plain, prob, tinted, widest};

/// Lays out items from left to right, each as a few lines, and goes on below when the width is
/// full.
fn flow<const LINES: usize>(
    canvas: &mut Canvas,
    area: &mut Rect,
    items: impl Iterator<Item = [Span<'static>; LINES]>,
) {
    let mut rest = take_top(area, LINES + 1);
    for item in items {
        let width = item.iter().map(Span::width).max().unwrap_or(0).min(area.width.into()) as u16;
        if width > rest.width && usize::from(area.height) < LINES + 2 {
            canvas.line(area, canvas.faint("… and more than there is room for"));
            return;
        }
        if width > rest.width {
            rest = take_top(area, LINES + 1);
        }
        let mut place = Rect { width, ..rest };
        for line in item {
            canvas.line(&mut place, line);
        }
        let taken = rest.width.min(width + 2);
        rest.x += taken;
        rest.width -= taken;
    }
}

pub fn tokens(
    canvas: &mut Canvas,
    mut area: Rect,
    InspectedSentence { text, explanation, .. }: &InspectedSentence,
) {
    let theme = canvas.theme;
    let item = |token: &ExplainedToken| {
        let kind = format!("{:?}", token.kind).to_lowercase().replace("punctuation", "mark");
        [
            plain(format!("[{}]", &text[token.range.clone()])).bold(),
            tinted(format!(" {kind}"), theme.faint),
        ]
    };
    flow(canvas, &mut area, explanation.tokens.iter().map(item));
    canvas.line(&mut area, canvas.faint(format!("{} tokens", explanation.tokens.len())));
}

pub fn spellings(
    canvas: &mut Canvas,
    mut area: Rect,
    InspectedSentence { text, explanation, forward_trace, .. }: &InspectedSentence,
) {
    let theme = canvas.theme;
    let item = |(place, token): (usize, &ExplainedToken)| {
        let typed = plain(&text[token.range.clone()]);
        // Faces, numbers, links and mentions are read as stand-ins.
        let unit = forward_trace
            .units
            .iter()
            .find(|unit| unit.1 == Tokens::one(place))
            .map(|unit| &unit.0);
        let stand_in = unit.filter(|unit| {
            !matches!(token.kind, TokenKind::Word | TokenKind::Hashtag)
                && **unit != token.normalized
        });
        match (token.respelling.as_ref().or(stand_in), token.usage) {
            (_, TokenUse::Dropped) => {
                [typed, tinted("↓", theme.faint), tinted("dropped", theme.faint)]
            }
            (Some(standard), _) => {
                [typed, tinted("↓", theme.accent), tinted(standard, theme.accent).bold()]
            }
            (None, _) => [typed, plain(""), plain(&token.normalized)],
        }
    };
    flow(canvas, &mut area, explanation.tokens.iter().enumerate().map(item));
}

pub fn expressions(
    canvas: &mut Canvas,
    mut area: Rect,
    InspectedSentence { explanation, forward_trace, text, .. }: &InspectedSentence,
) {
    let theme = canvas.theme;
    let item = |(words, tokens): &(String, Tokens)| match tokens.count() > 1 || words.contains(' ')
    {
        true => [tinted(format!("[{words}]"), theme.expression).bold()],
        false => [plain(format!("[{words}]"))],
    };
    flow(canvas, &mut area, forward_trace.units.iter().map(item));
    if explanation.mwes.is_empty() {
        canvas.paragraph(
            &mut area,
            "It found no expression here. Try one such as “let me down”.",
            theme.faint,
        );
    }
    for mwe in &explanation.mwes {
        let how = if mwe.embedded { "read as one" } else { "no vector, so read word by word" };
        let typed = tinted(explanation.typed(mwe.tokens, text), theme.expression).bold();
        canvas.line(
            &mut area,
            vec![typed, plain(format!("  {} “{}”: {how}", mwe.kind.name(), mwe.lemma))],
        );
        if let Some(gloss) = &mwe.gloss {
            canvas.line(&mut area, canvas.faint(format!("  {gloss}")));
        }
    }
}

pub fn senses(
    canvas: &mut Canvas,
    mut area: Rect,
    inspection: &InspectedSentence,
    cursor: &Cursor,
) {
    let InspectedSentence { explanation, text, sense_words, .. } = inspection;
    let phrases = inspection.ambiguous_phrases();
    if phrases.is_empty() {
        return canvas
            .message(area, "No word here has several senses. Try one such as “cold” or “fire”.");
    }
    let width =
        widest(phrases.iter().map(|(_, tokens)| explanation.typed(*tokens, text))).min(18) + 2;
    for place in cursor.window(area.height / 2, phrases.len()) {
        let (phrase, tokens) = phrases[place];
        let induced = explanation.induced_sense(tokens).filter(|(_, sense)| sense.out_of > 1).map(
            |(_, sense)| {
                let near =
                    sense_words.get(phrase).map(|words| words.join(", ")).unwrap_or_default();
                ("AdaGram", sense.probability, sense.out_of, format!("like {near}"))
            },
        );
        let listed = explanation.wordnet_senses(tokens).find(|sense| sense.out_of > 1);
        let listed =
            listed.map(|sense| ("WordNet", sense.probability, sense.out_of, sense.gloss.clone()));
        for (line, (source, probability, out_of, about)) in
            induced.into_iter().chain(listed).enumerate()
        {
            let word = if line == 0 { explanation.typed(tokens, text) } else { String::new() };
            let cells = [
                plain(fitted(&word, width)).bold(),
                canvas.faint(format!("{source} {out_of:>2} senses ")),
                plain(prob(probability) + " ").bold(),
                plain(about),
            ];
            canvas.row(&mut area, place, place == cursor.at && line == 0, cells);
        }
    }
}
