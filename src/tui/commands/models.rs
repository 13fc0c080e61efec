//! Choosing or adding a model, and mapping its labels to the dataset's.

use crate::analysis::LabelMap;
use crate::base::progress::Progress;
use crate::ops;
use crate::ops::import::is_pretrained;
use crate::tui::context::Context;
use crate::tui::dialogs::picker::{item, perform, run};
use crate::tui::input::action::Action;
use crate::tui::screens::ScreenId;

pub fn pick_model(context: &mut Context) {
    let mut items = Vec::new();
    for (name, manifest) in &context.models.list {
        let chosen = name.clone();
        items.push(item(
            name,
            manifest.card.origin(),
            run(|context| context.open(None, Some(chosen))),
        ));
    }
    items.push(item("open a model file…", "", perform(Action::OpenFile)));
    items.push(item("add a Hugging Face model…", "", perform(Action::AddPretrained)));
    items.push(item(
        "add predictions…",
        "of any model, for this dataset",
        perform(Action::AddPredictions),
    ));
    let current = context.eval.as_ref().map(|eval| eval.model.name.clone());
    context.offer("Models", items, &current.unwrap_or_default());
}

/// Asks what to do about labels that the model and the dataset do not share.
pub fn reconcile_labels(context: &mut Context) {
    let Some(eval) = &context.eval else { return };
    let own = eval.model.model.labels();
    if !eval.dataset.is_narrowed && (eval.has_own_labels() || !own.is_within(eval.labels())) {
        return map_labels(context, Vec::new());
    }
    let reopen = |drops_unknown_labels: bool| {
        run(move |context| {
            context.drops_unknown_labels = drops_unknown_labels;
            context.open(None, None);
        })
    };
    let keep = if eval.dataset.is_narrowed {
        reopen(false)
    } else {
        run(|context| map_labels(context, Vec::new()))
    };
    let items = [
        item("leave them out", format!("and score on {own}"), reopen(true)),
        item("keep them", "though it can never get them right", keep),
    ];
    context.offer(&format!("Tweets with a label that {} lacks", eval.model.name), items.into(), "");
}

/// Asks about the next of the model's labels that the dataset lacks, or applies the finished map.
/// `pairs` are the `MODEL=DATASET` pairs that have been settled so far.
fn map_labels(context: &mut Context, pairs: Vec<String>) {
    let Some(eval) = context.eval.clone().filter(|eval| !eval.has_own_labels()) else {
        return context.tell("The model already has this dataset's labels.");
    };
    let own = eval.model.model.labels();
    let wanted = eval.labels();
    let mut foreign = own.names().iter().filter(|name| wanted.find(name).is_none());
    if let Some(name) = foreign.nth(pairs.len()) {
        let with = |target: &str| {
            let mut pairs = pairs.clone();
            pairs.push(format!("{name}={target}"));
            run(|context| map_labels(context, pairs))
        };
        let mut items = vec![item("nothing", "take the model's next choice", with(""))];
        items.extend(wanted.names().iter().map(|target| item(target, "", with(target))));
        return context.offer(&format!("“{name}” from {} counts as", eval.model.name), items, "");
    }
    let kept = LabelMap::from_pairs(&pairs, own, wanted)
        .and_then(|map| context.workspace.keep_label_map(own, wanted, &map).map(|()| map));
    match kept {
        Ok(map) => context.set_eval(ops::evaluate::eval_context(
            &context.workspace,
            eval.dataset.clone(),
            eval.model.clone(),
            Some(map),
            &context.device,
        )),
        Err(error) => context.fail(&error),
    }
}

pub fn ask_for_pretrained(context: &mut Context) {
    let advice = "Give the folder of a BERT-like classifier, or its id to download it, \
            as in cardiffnlp/twitter-roberta-base-sentiment-latest.";
    context.ask("Add a Hugging Face model", advice, "", |context, typed| {
        let workspace = context.workspace.clone();
        let source = typed.trim().to_owned();
        anyhow::ensure!(
            is_pretrained(source.as_ref()),
            "that is neither a model's folder nor an id like OWNER/NAME"
        );
        let work = move |progress: &Progress| {
            ops::import::add_pretrained(&workspace, &source, None, &[], progress)
        };
        context.runtime.tasks.queue("Adding the model", work, |context, (name, labels)| {
            context.tell(format!("Opened {name}, which predicts {labels}."));
            context.open(None, Some(name));
            context.show(ScreenId::Tweets);
        });
        Ok(())
    });
}
