//! Words each remedy as the flag or the command that carries it out.

use crate::base::display::some_of;
use crate::base::io::preview::ColumnRole;
use crate::corpus::NO_COLUMN;
use crate::error::{Listing, Matching, PredictionSource, Remedy};

/// The command line has words for every remedy.
pub fn advice(remedy: &Remedy) -> Option<String> {
    Some(match remedy {
        Remedy::ChooseColumn { role, names, .. } => choose_column(*role, names),
        Remedy::ChooseSheet(names) => format!("choose among {} with --sheet", names.join(", ")),
        Remedy::NameEncoding => {
            "save the file as UTF-8 CSV, or name its encoding, as in --encoding windows-1252".into()
        }
        Remedy::NameTexts => "name the file that has them with --texts FILE".into(),
        Remedy::SetHeader(true) => "if line 1 is a header, add --header".into(),
        Remedy::SetHeader(false) => "if line 1 is no header, add --no-header".into(),
        Remedy::OrderTasks => "move it to the top, and choose one with --label-column".into(),

        Remedy::DeclareLabels => "list them all with --labels A,B".into(),
        Remedy::NameCodes(codes) => name_codes(codes),
        Remedy::OverrideCodes => "--map says otherwise".into(),
        Remedy::MapOrAddLabel { label, labels } => format!(
            "mend it, say what it means with --map {label}={}, or list all your labels with --labels A,B,C",
            labels[0]
        ),
        Remedy::MapOrKeepLabel { label, labels } => format!(
            "say what it now means with --map '{label}=LABEL', or keep it with --labels '{},{label}'",
            labels.join(",")
        ),
        Remedy::MergeLabels { rare, usual } => {
            format!("if it means “{usual}”, say so with --map '{rare}={usual}'")
        }

        Remedy::ChooseRole => "import them apart, or choose one --role".into(),
        Remedy::RenameOrUpdate { .. } => {
            "choose another --name, or add --update if these are a newer copy".into()
        }
        Remedy::ConfirmQuestion { new_column, .. } => format!(
            "if “{new_column}” asks something else, import it under another --name, and if it asks the same, add --update"
        ),
        Remedy::LinkQuestion { question, datasets } => format!(
            "if {}{} asks the same question, count them there with: misread dataset link {} '{question}'",
            if datasets.len() > 1 { "one of " } else { "" },
            some_of(datasets),
            datasets[0]
        ),
        Remedy::ImportAs(name) => format!("import its file as {name} to see them"),
        Remedy::ImportWithRole(role) => {
            format!("import one with `misread import FILE --role {role}`")
        }
        Remedy::ImportOrChooseWorkspace => {
            "run `misread import FILE`, or name another workspace with --workspace".into()
        }
        Remedy::NameMirror => "try again, or name a copy with --mirror".into(),

        Remedy::MapPredictions { label, labels } => format!(
            "say what each of the file's counts as, as in --map {label}={}",
            labels[0]
        ),
        Remedy::NumberPredictions { likely, .. } => {
            format!("say what each means, as in --map={}", likely[0].join(","))
        }
        Remedy::ChoosePredictions(sources) => {
            let name = |source: &PredictionSource| match source {
                PredictionSource::Column { heading, .. } => heading.clone(),
                PredictionSource::HighestScore => format!("{NO_COLUMN} (for the highest score)"),
            };
            choose_column(ColumnRole::Label, &sources.iter().map(name).collect::<Vec<_>>())
        }
        Remedy::AllowPartial => {
            "mend it, or add --partial to study only the tweets that match".into()
        }
        Remedy::ChooseMatching(ways) => choose_matching(ways),

        Remedy::MapModelLabels => "train a model on it, or say what each of the model's labels counts as with --map FROM=TO (FROM= leaves one out)".into(),
        Remedy::MapModelLabel(name) => format!("give --map {name}=LABEL, or {name}= to leave it out"),
        Remedy::KeepModelLabels => "train a model on it, or leave out the tweets with other labels, with --own-labels".into(),

        Remedy::FineTune => "to fine-tune it, use `misread train --preset minilm --set transformer.base=ITS_NAME`".into(),
        Remedy::AddVectors => "add them with `misread resource add FILE`".into(),
        Remedy::UsePreset(name) => format!("try --preset {name}"),
        Remedy::DropTeacher => "choose a preset such as default, or leave out --teacher".into(),
        Remedy::AllowDownload => "add --download to get it from Hugging Face".into(),
        Remedy::LearnFromTest => {
            "to learn from test tweets all the same, add --learn-from-test".into()
        }
        Remedy::ChooseTrainingSets => "choose the training sets with --train A,B".into(),
        Remedy::ChooseDevSet => "name another --dev".into(),

        Remedy::ChooseFormat => "choose another --format".into(),
        Remedy::ChooseCsv => "choose --format csv".into(),
        Remedy::ExportWhole => {
            "choose another --format, or export the whole after `misread dataset restore`".into()
        }
        Remedy::RenameExport => "choose another name or --format".into(),
        Remedy::OverwriteSource { dataset } => {
            format!("write to another, or export {dataset} with --overwrite")
        }
        Remedy::FillLabels => "add --model, or leave it out with --query=-is:unlabelled".into(),

        Remedy::NameAnnotator => "say who you are with --annotator NAME".into(),
        Remedy::HandIn => {
            "finish it and run `misread send`, or stop early with `misread send --finished`".into()
        }
        Remedy::SendJournal => "`misread send` writes a journal".into(),
        Remedy::MoveDemo => "name a new folder with `misread demo --workspace DIR`".into(),
        Remedy::RemoveResource(name) => {
            format!("add it again from where it now is, or run `misread resource remove {name}`")
        }
        Remedy::LookUp(Listing::Tweets) => "`misread export` lists the ids".into(),
        Remedy::LookUp(Listing::Senses) => "`misread word` lists its senses".into(),
        Remedy::LookUp(Listing::Presets) => "`misread presets` lists some that can".into(),
        Remedy::LookUp(Listing::Records(kind)) => format!("`misread {kind} list` names them"),
    })
}

fn choose_column(role: ColumnRole, names: &[String]) -> String {
    let flag = match role {
        ColumnRole::Text => "--text-column",
        ColumnRole::Label => "--label-column",
        ColumnRole::Id => "--id-column",
    };
    match names {
        [] => format!("choose the {}' column with {flag}", role.contents()),
        _ => format!("choose among {} with {flag}", names.join(", ")),
    }
}

fn name_codes(codes: &[String]) -> String {
    // A -1 is most often a withheld label, so the example leaves it out.
    let names = &["", "A", "B", "C"][usize::from(codes[0] != "-1")..];
    let example: Vec<String> =
        codes.iter().zip(names).map(|(code, name)| format!("{code}={name}")).collect();
    format!(
        "say what each means, as in --map {}, or keep them as they are with --labels {}",
        example.join(","),
        codes.join(",")
    )
}

fn choose_matching(ways: &[Matching]) -> String {
    let flag = |way: &Matching| match way {
        Matching::ByOrder => "--in-order".to_owned(),
        Matching::CountFrom(first) => format!("--count-from {first}"),
        Matching::ById { heading, .. } => format!("--id-column {heading}"),
    };
    match ways {
        [only] => format!(
            "give each row its tweet's id or text, or add {} if the order is right",
            flag(only)
        ),
        _ => format!("say which with {}", ways.iter().map(flag).collect::<Vec<_>>().join(" or ")),
    }
}
