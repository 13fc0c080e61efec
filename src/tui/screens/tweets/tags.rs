//! Confirming, rejecting and adding a tweet's causes and tags.

use super::Tweets;
use crate::analysis::TextAttribute;
use crate::annotation::{AnnotationKind, OFF, ON};
use crate::tui::commands::edits::save;
use crate::tui::context::Context;
use crate::tui::dialogs::picker::{Choice, item, run_on};

pub const NO_TWEET: &str = "Select a tweet on the Tweets screen to tag it.";

impl Tweets {
    pub(super) fn pick_tag(&self, context: &mut Context) {
        let (Some(snapshot), Some(analysis)) = (&context.snapshot, self.analysis()) else {
            return context.tell(NO_TWEET);
        };
        let tags = &snapshot.corrected.tags;
        let mut items = Vec::new();
        let mut others = Vec::new();
        for name in TextAttribute::tag_names(tags) {
            let is_detected = analysis.causes.iter().any(|cause| cause.name() == name);
            let set = |state: Option<bool>| set_tag(name, state);
            match tags.get(name).and_then(|rows| rows.get(&analysis.row)) {
                Some(true) => items.push(item(format!("✓ {name}"), "take your tag off", set(None))),
                Some(false) => {
                    items.push(item(format!("✗ {name}"), "withdraw your rejection", set(None)))
                }
                None if is_detected => items.extend([
                    item(name, "detected: confirm it", set(Some(true))),
                    item(format!("not {name}"), "reject it", set(Some(false))),
                ]),
                None => others.push(item(name, "add it", set(Some(true)))),
            }
        }
        items.extend(others);
        context.offer_or_create("Causes and tags of this tweet", items, |name| {
            item(name, "add a tag of your own", set_tag(name, Some(true)))
        });
    }

    /// Turns a tag on or off. With no state, what was said of it is taken back.
    fn tag(&self, context: &mut Context, name: String, state: Option<bool>) {
        let Some(eval) = &context.eval else { return };
        let Some(row) = self.row() else { return };
        let change = match state {
            Some(true) => "is on",
            Some(false) => "is rejected",
            None => "is cleared",
        };
        match TextAttribute::tag_name(&name) {
            Ok(name) => {
                let step = eval.dataset.say(
                    row,
                    AnnotationKind::Tag(name.clone()),
                    state.map(|is_on| if is_on { ON } else { OFF }),
                );
                save(context, step, format!(": the tag {name} {change}"));
            }
            Err(error) => context.fail(&error),
        }
    }
}

fn set_tag(name: &str, state: Option<bool>) -> Choice {
    let name = name.to_owned();
    run_on(move |tweets: &mut Tweets, context| tweets.tag(context, name, state))
}
