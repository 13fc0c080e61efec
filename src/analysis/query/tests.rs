use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::syntax::alternatives;
use super::*;
use crate::analysis::Gold;
use crate::annotation::Ledger;
use crate::model::Device;
use crate::ops;
use crate::ops::evaluate::Selection;
use crate::workspace::Workspace;

const TWEETS: &str = "id,label,text,Topic,likes,prediction
a,negative,You let me down :(,Star Wars,3,positive
b,positive,I’m not unhappy with my flight 😀,travel,12,positive
c,neutral,\"The FLIGHT was called off, or so they say\",travel,,negative
d,positive,zorblax rocks,music,40,positive
e,negative,zorblax  ROCKS,music,1,positive
";

fn selection() -> (Selection, tempfile::TempDir) {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let (workspace, path) =
        (Workspace::at(folder.path().into(), Some("ann")).unwrap(), folder.path().join("few.csv"));
    std::fs::write(&path, TWEETS).unwrap();
    ops::import::import(&workspace, std::slice::from_ref(&path), &Default::default(), &progress)
        .unwrap();
    let dataset = workspace.dataset("few").unwrap();
    ops::import::add_answers(&workspace, &path, &dataset, &Default::default()).unwrap();
    workspace.save_slice("air", "flight -called").unwrap();
    workspace.save_slice("loop", "slice:loop").unwrap();
    let eval = ops::evaluate::eval_context(
        &workspace,
        dataset.into(),
        workspace.model("few").unwrap().into(),
        None,
        &Device::Cpu,
    );
    (Selection::new(eval, &Ledger::default(), Gold::Original).unwrap(), folder)
}

#[test]
fn each_kind_of_term_selects_its_tweets() {
    let (selection, _folder) = selection();
    for (query, wanted) in [
        ("", "abcde"),
        ("gold:neg pred:POSITIVE", "ae"),
        ("gold:neg|neu -pred:pos@few", "c"),
        ("wrong", "ace"),
        ("right@few or gold:neutral", "bcd"),
        ("-(flight or zorblax)", "a"),
        ("(flight OR rocks) and (wrong)", "ce"),
        ("\"i'm not\"", "b"),
        ("“off, or”", "c"),
        ("/^the\\b.* (say|tell)$/", "c"),
        ("~flght", "bc"),
        ("zorblx", "de"),
        (":(", "a"),
        ("len<3", "de"),
        ("len>=7", "bc"),
        ("topic:\"star wars\"|Music", "ade"),
        ("likes>10", "bd"),
        ("has:emoji|emoticon", "ab"),
        ("has:oov", "de"),
        ("has:mwe -has:oov", "ac"),
        ("cause:negation", "b"),
        ("mwe:\"let down\"", "a"),
        ("mwe:\"calling off\"", "c"),
        ("word:call", "c"),
        ("sense:flight%1:04:02::", "bc"),
        ("sense:let_down", "a"),
        ("is:conflict", "de"),
        ("in:few id:d", "d"),
        ("slice:air", "b"),
        ("edited or tag:sarcasm or seen", ""),
    ] {
        let rows = selection
            .select(query, &Progress::default())
            .unwrap_or_else(|error| panic!("{query}: {error}"));
        assert_eq!(
            rows.iter().map(|row| selection.dataset().id(row)).collect::<String>(),
            wanted,
            "{query}"
        );
    }
}

#[test]
fn a_query_error_is_pointed_at() {
    let (selection, _folder) = selection();
    for (query, place, cause) in [
        ("é (wrong", "(", "not closed"),
        ("wrong or", "or", "a term on each side"),
        ("gold:x flight", "gold:x", "one of these labels"),
        ("wrong topci:music", "topci:music", "there is no 'topci:'"),
        ("/(/", "/(/", "unclosed group"),
        ("len<few", "len<few", "put a number"),
        ("conf>0.8", "conf>0.8", "without probabilities"),
        ("slice:loop", "slice:loop", "leads back to itself"),
        ("wrong@nobody", "wrong@nobody", "there is no model"),
    ] {
        let query_error: QueryError =
            selection.select(query, &Progress::default()).unwrap_err().downcast().unwrap();
        assert!(
            query[query_error.place.clone()] == *place && query_error.message.contains(cause),
            "{query}: {query_error:?}"
        );
    }
}

#[test]
fn names_and_values_are_completed() {
    let (selection, _folder) = selection();
    selection.index(&Progress::default()).unwrap();
    for (query, wanted) in [
        ("wrong -to", "wrong -topic:"),
        ("(gold:neg|p", "(gold:neg|positive"),
        ("topic:s", "topic:\"star wars\""),
        ("mwe:\"let d", "mwe:\"let down\""),
        ("wrong@s", "wrong@starter"),
    ] {
        let Completions { start, choices } = selection.complete(query, [&["starter".into()], &[]]);
        assert_eq!(query[..start].to_owned() + &choices[0], wanted);
    }
}

#[test]
fn any_query_is_answered_or_pointed_at_and_two_together_select_what_both_do() {
    let (selection, _folder) = selection();
    let config = ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let sound = "-?(wrong|flight|len<5|\\(rocks or gold:neu\\))( (or )?-?(right|topic:music|\"let me\")){0,2}";
    proptest!(config, |(query in "([ ()\"|/:<=@~\\\\İé-]|or|gold|pred|has|sense|conf|wrong|0.5|a){0,12}", first in sound, second in sound, value in "\\PC{0,8}")| {
        let select = |query: &str| selection.select(query, &Progress::default());
        if let Err(error) = select(&query) {
            prop_assert!(query.get(error.downcast::<QueryError>().unwrap().place).is_some());
        }
        prop_assert!(query.is_char_boundary(selection.complete(&query, [&[], &[]]).start));
        prop_assert_eq!(select(&both(&first, &second)).unwrap(), select(&first).unwrap().and(&select(&second).unwrap()));
        prop_assert_eq!(alternatives(&quoted(&value)), [value.replace(['“', '”'], "\"")]);
    });
}
