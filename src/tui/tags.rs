//! Confirming, rejecting and adding a tweet's causes and tags.

use super::app::App;
use super::keymap::Screen;
use super::menus::{Choice, item};
use crate::analysis::TextAttribute;
use crate::annotation::{AnnotationKind, OFF, ON};

impl App {
    pub fn pick_tag(&mut self) {
        let (Some(snapshot), Some(analysis), Screen::Tweets) =
            (&self.snapshot, self.tweets.analysis(), self.screen)
        else {
            return self.tell("Select a tweet on the Tweets screen to tag it.");
        };
        let (tags, mut items, mut others) = (&snapshot.corrected.tags, Vec::new(), Vec::new());
        for name in TextAttribute::tag_names(tags) {
            let is_detected = analysis.causes.iter().any(|cause| cause.name() == name);
            let set = |state: Option<bool>| Choice::Tag(name.into(), state);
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
        self.offer_or_invent("Causes and tags of this tweet", items, |name| {
            item(name, "add a tag of your own", Choice::Tag(name.into(), Some(true)))
        });
    }

    pub fn tag(&mut self, name: String, state: Option<bool>) {
        let (Some(eval), Some(row)) = (&self.eval, self.tweets.row()) else { return };
        let change =
            ["is cleared", "is rejected", "is on"][state.map_or(0, |is_on| 1 + usize::from(is_on))];
        match TextAttribute::tag_name(&name) {
            Ok(name) => {
                let step = eval.dataset.say(
                    row,
                    AnnotationKind::Tag(name.clone()),
                    state.map(|is_on| if is_on { ON } else { OFF }),
                );
                self.save(step, format!(": the tag {name} {change}"));
            }
            Err(error) => self.fail(&error),
        }
    }
}
