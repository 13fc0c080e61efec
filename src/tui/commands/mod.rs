//! The commands that belong to no one screen. Each is a function over the context, which usually
//! opens a dialog, or queues a task that calls `ops`.

pub mod datasets;
pub mod edits;
pub mod export;
pub mod general;
pub mod import;
pub mod models;
pub mod sign_in;
pub mod team;
#[cfg(test)]
mod tests;
pub mod training;

use std::sync::mpsc::Sender;

use anyhow::Result;

use super::context::Context;
use super::dialogs::help::Help;
use super::dialogs::theme_picker::ThemePicker;
use super::dialogs::train::TrainDialog;
use super::dialogs::{fix, what_if};
use super::input::action::Action;
use super::input::keymap;
use super::runtime::Message;
use super::screens::{Focus, Screen};
use super::style::Appearance;
use crate::launch::Launch;
use import::Opening;

/// Carries out an action that no screen has taken. `screen` is the one that is showing.
pub fn dispatch(context: &mut Context, action: Action, screen: &dyn Screen, focus: &Focus) {
    match action {
        Action::NextScreen => context.show(context.screen().next()),
        Action::PreviousScreen => context.show(context.screen().previous()),
        Action::Show(screen) => context.show(screen),
        Action::SwitchGold => context.switch_gold(),
        Action::WhatIf => what_if::open_tweet(context, focus.row),
        Action::Label(label) => edits::label(context, focus.row, label, None),
        Action::PickLabel => edits::pick_label(context, focus),
        Action::Flag => edits::flag(context, focus.row),
        Action::Note => edits::write_note(context, focus.row),
        Action::History => edits::show_history(context, focus.row),
        Action::Fix => {
            if let Some(row) = edits::require_row(context, focus.row) {
                fix::open(context, row, focus.token, false);
            }
        }
        Action::Guidelines => team::show_guidelines(context),
        Action::AddGuidelines => team::ask_for_guidelines(context),
        Action::Team => team::pick_task(context, screen),
        Action::Assign => team::start_assigning(context),
        Action::Send => team::send_work(context),
        Action::Merge => team::ask_for_journals(context),
        Action::Backup => team::back_up(context),
        Action::Restore => team::ask_for_backup(context),
        Action::SignIn => sign_in::pick_annotator(context, None),
        Action::Train => {
            if let Some(dialog) = TrainDialog::new(context) {
                context.open_dialog(dialog);
            }
        }
        Action::CancelTraining => training::cancel_training(context),
        Action::Embeddings => training::pick_embeddings(context),
        Action::PickDataset => datasets::pick_dataset(context),
        Action::Manage => datasets::pick_management(context),
        Action::DefineLabels => datasets::define_labels(context),
        Action::Export => export::pick_format(context),
        Action::Report => export::pick_report(context),
        Action::PickModel => models::pick_model(context),
        Action::AddPretrained => models::ask_for_pretrained(context),
        Action::MapLabels => models::reconcile_labels(context),
        Action::OpenFile => import::ask_for_tweets(context),
        Action::Fetch => import::pick_public_data(context),
        Action::AddPredictions => import::ask_for_predictions(context),
        Action::AddResources => import::ask_for_resources(context),
        Action::Present => general::toggle_presentation(context),
        Action::ResetDemo => general::offer_reset(context),
        Action::Copy => general::copy_tweet(context, focus.row),
        Action::Palette => general::pick_command(context, screen),
        Action::Quit => general::quit(context),
        Action::PickTheme => context.open_dialog(ThemePicker::new(&context.appearance)),
        Action::Help => context.open_dialog(Help::default()),
        // The rest belong to screens, and mean nothing on this one.
        _ => {}
    }
}

/// Makes the context, and opens whatever the command line asked for.
pub fn start_up(launch: Launch, sender: Sender<Message>) -> Result<Context> {
    let Launch {
        workspace,
        device,
        imports,
        package_for,
        merged,
        unclear,
        model,
        looks,
        config,
        news,
    } = launch;
    let bookmark = workspace.bookmark();
    let appearance = Appearance::new(looks, bookmark.theme.clone(), config)?;
    let welcome = (workspace.is_demo() && bookmark.dataset.is_none()).then(|| {
        let [tour, help] = [Action::Tour, Action::Help].map(keymap::key);
        format!("New here? {tour} starts a five-minute tour, and {help} lists the keys.")
    });
    let model = model.map(|name| workspace.model(&name)).transpose()?;
    let mut context = Context::new(workspace, device, appearance, sender)?;
    context.notices.line = news.or(welcome);

    // Nothing is shown until it is known whose blind work, if anyone's, it would give away.
    let has_blind_work = context.workspace.assignments()?.iter().any(|given| given.blind);
    let needs_name = context.annotator.is_name_in_doubt && has_blind_work;
    if let Some(owner) = package_for.filter(|owner| owner != context.workspace.annotator()) {
        let dataset = imports.last().map(|import| import.info.name.clone());
        sign_in::offer_to_become(&mut context, owner, dataset);
    } else if needs_name && imports.is_empty() && model.is_none() {
        sign_in::pick_annotator(&mut context, None);
    } else {
        context.resume(&imports, bookmark, model);
        import::report_imports(&mut context, &imports);
    }
    if let Some(merge) = merged {
        team::show_merge(&mut context, merge);
    }
    if let Some((paths, options)) = unclear {
        import::open_files(&mut context, Opening { paths, options });
    }
    Ok(context)
}
