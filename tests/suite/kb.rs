//! `hereabouts kb`, on top of the shipped knowledge base.

use std::path::Path;
use std::process::{Command, Stdio};

use hereabouts::kb::{FILE_NAME, KnowledgeBase};
use hereabouts::text::Words;
use serde_json::json;

use crate::common::{fail, hereabouts, succeed};
use crate::server::{Server, wait_until};

const KISUMU: &str = "Kisumu (geonames:191245)";

fn importing(folder: &Path, contents: impl AsRef<[u8]>) -> Command {
    let (_, file) = tempfile::NamedTempFile::new_in(folder).unwrap().keep().unwrap();
    std::fs::write(&file, contents).unwrap();
    let mut command = hereabouts();
    command.args(["kb", "import", "--models"]).arg(folder).arg(file);
    command
}

pub fn import(folder: &Path, contents: &str) {
    succeed(&mut importing(folder, contents));
}

fn showing(folder: &Path, text: &str) -> Command {
    let mut command = hereabouts();
    command.args(["kb", "show", text, "--models"]).arg(folder);
    command
}

fn show(folder: &Path, text: &str) -> String {
    succeed(&mut showing(folder, text))
}

#[test]
fn the_shipped_base_knows_towns_airports_area_codes_and_local_terms() {
    let folder = tempfile::tempdir().unwrap();
    let shown = show(folder.path(), "kisumu; LAX; the 312; #TimesSquare");
    for expected in
        [KISUMU, "> Los Angeles (", "312 (area code) > isLocatedIn > Chicago", "> New York City ("]
    {
        assert!(shown.contains(expected), "{expected} is not in {shown}");
    }
}

#[test]
fn yago_facts_labels_and_coordinates_lead_to_places() {
    let folder = tempfile::tempdir().unwrap();
    let yago = [
        "\t<yagoTheme_yagoFacts>\t<hasGloss>\t\"This file is part of the ontology\"@eng\t",
        "<id_a1>\t<Zorb_\\u0022Z\\u0022_Quill>\t<playsFor>\t<de/Vexa_Rovers_(club)>\t",
        "<id_a2>\t<de/Vexa_Rovers_(club)>\t<isLocatedIn>\t<Kisumu>\t",
        "<id_a3>\t<de/Vexa_Rovers_(club)>\t<isLocatedIn>\t<Kenya>\t",
        "\t<id_a1>\t<occursSince>\t\"2001-##-##\"^^xsd:date\t2001",
        "\t<de/Vexa_Rovers_(club)>\trdf:type\t<wikicat_Clubs>\t",
        "\t<de/Vexa_Rovers_(club)>\trdfs:label\t\"The Vexers\"@eng\t",
        "\t<Plim_Falls>\t<isLocatedIn>\t<Washington_(state)>\t",
        "\t<Qorm_Tower>\t<hasLatitude>\t\"48.858\"^^<degrees>\t48.858",
        "\t<Qorm_Tower>\t<hasLongitude>\t\"2.35\"^^<degrees>\t2.35",
    ];
    import(folder.path(), &yago.join("\n"));
    let club = format!("de/Vexa Rovers (club) > isLocatedIn > {KISUMU}");
    assert_eq!(
        show(folder.path(), "zorb z quill"),
        format!("zorb z quill\n  Zorb \"Z\" Quill > playsFor > {club}\n")
    );
    assert_eq!(show(folder.path(), "THE VEXERS"), format!("THE VEXERS\n  {club}\n"));
    assert!(show(folder.path(), "plim falls").contains("Washington (state) (geonames:5815135)"));
    assert!(show(folder.path(), "qorm tower").contains("Qorm Tower > isLocatedIn > Paris ("));
}

#[test]
fn triples_read_the_same_however_they_were_saved() {
    let utf16 = "\u{feff}Vexa3\tisLocatedIn\tKisumu\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 6] = [
        "Vexa0\tisLocatedIn\tKisumu".into(),
        "\u{feff}Our venues,,\r\n,,\r\nSubject,Relation,Object\r\nVexa1,isLocatedIn,\"Kisumu, Kenya\"\r\n"
            .into(),
        "Venues, 2024\n\nsubject;predicate;object\nVexa2; is located in ;KISUMU\n".into(),
        utf16,
        "# a comment\n#Vexa4\tisLocatedIn\tgeonames:191245\n".into(),
        "Term,Relation,GeoNames id\nVexa5,isLocatedIn,191245\n".into(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut command = importing(folder.path(), &files[0]);
    for (at, contents) in files.iter().enumerate().skip(1) {
        let path = folder.path().join(at.to_string());
        std::fs::write(&path, contents).unwrap();
        command.arg(path);
    }
    succeed(&mut command);
    for at in 0..files.len() {
        let shown = show(folder.path(), &format!("vexa{at}"));
        assert!(shown.ends_with(&format!("Vexa{at} > isLocatedIn > {KISUMU}\n")), "{at}: {shown}");
    }
}

#[test]
fn a_bad_file_is_named_with_its_line_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let good = "Vexa,isLocatedIn,Kisumu\n";
    for (bad, cause) in [
        (
            format!("{good}\nQorm,isLocatedIn").into_bytes(),
            "line 3: expected a subject, a relation and an object",
        ),
        (format!("{good}Qorm,isLocatedIn,geonames:1\n").into(), "line 2: the gazetteer has no place"),
        (format!("{good}\"Qorm,isLocatedIn,Paris\n{good}").into(), "quote"),
        (format!("{good}Qorm,isLocatedIn,Austin, Texas\n").into(), "line 2: expected 3 fields"),
        ("Vexa isLocatedIn Kisumu\n".into(), "tabs, commas or semicolons"),
        (b"Caf\xe9,isLocatedIn,Paris\n".into(), "UTF-8"),
    ] {
        let message = fail(&mut importing(folder.path(), bad));
        assert!(message.contains(cause), "{message}");
        assert!(!folder.path().join(FILE_NAME).exists());
    }
}

#[test]
fn a_misspelt_place_is_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let output = importing(folder.path(), "Vexa,isLocatedIn,Kisumuuu").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("`Kisumuuu`"));
}

#[test]
fn imports_at_once_both_land_and_a_repeat_changes_no_byte() {
    let folder = tempfile::tempdir().unwrap();
    let facts = ["Vexa,isLocatedIn,Kisumu", "Qorm,isLocatedIn,Kisumu"];
    std::thread::scope(|scope| drop(facts.map(|fact| scope.spawn(|| import(folder.path(), fact)))));
    assert_eq!(show(folder.path(), "vexa, qorm").matches(KISUMU).count(), 2);
    let before = std::fs::read(folder.path().join(FILE_NAME)).unwrap();
    import(folder.path(), facts[0]);
    assert!(before == std::fs::read(folder.path().join(FILE_NAME)).unwrap());
}

#[test]
fn an_import_killed_while_it_writes_leaves_the_earlier_store() {
    let folder = tempfile::tempdir().unwrap();
    import(folder.path(), "Vexa,isLocatedIn,Kisumu");
    let many: String = (0..100_000).map(|at| format!("Qorm {at},isLocatedIn,Kisumu\n")).collect();
    let mut child = importing(folder.path(), many).stderr(Stdio::null()).spawn().unwrap();
    let draft = folder.path().join("kb.sqlite.part");
    while !draft.metadata().is_ok_and(|draft| draft.len() > 0) && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(show(folder.path(), "vexa").contains(KISUMU));
    import(folder.path(), "Zorb,isLocatedIn,Kisumu");
    assert!(!draft.exists());
}

#[test]
fn a_damaged_or_newer_store_is_refused_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let whole = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("models").join(FILE_NAME)).unwrap();
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    // The last byte of SQLite's `user_version`.
    let newer = changed(63);
    for (bytes, remedy) in [
        (whole[..whole.len() / 2].to_vec(), "kb import"),
        (changed(whole.len() / 2), "checksum is wrong"),
        (Vec::new(), "kb import"),
        (newer, "Upgrade hereabouts"),
    ] {
        std::fs::write(folder.path().join(FILE_NAME), bytes).unwrap();
        let message = fail(&mut showing(folder.path(), "kisumu"));
        assert!(message.contains(FILE_NAME) && message.contains(remedy), "{message}");
    }
}

#[test]
fn hubs_are_cut_and_the_cache_keeps_to_its_budget() {
    let folder = tempfile::tempdir().unwrap();
    let fans: String = (0..2000).map(|at| format!("Qorm {at},isAffiliatedTo,Vexa\n")).collect();
    import(folder.path(), &(fans + "Vexa,isLocatedIn,Kisumu"));
    let budget = 20_000;
    let kb = KnowledgeBase::open_with_cache(&folder.path().join(FILE_NAME), budget).unwrap();
    let around = |name: &str| {
        let mention = kb.find(&Words::of(name)).remove(0);
        kb.neighbourhood(kb.senses(mention.name)[0].entity).unwrap()
    };
    for at in 0..2000 {
        assert_eq!(around(&format!("qorm {at}")).places[0].geonames_id, 191245);
        assert_eq!(around("vexa").links.len(), 32 + 1);
        assert!(kb.cache_stats().bytes <= budget);
    }
    assert!(kb.cache_stats().hits > 1900, "the hub, which is asked for again and again, stays");
}

#[test]
fn an_imported_entity_changes_the_servers_answer_without_retraining_and_is_then_cached() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::from_command(Server::command().arg("--models").arg(folder.path()));
    let ask = |model| {
        server.answer(
            "/geolocate/user",
            &json!({"tweets": ["lunch at Vexa Qorm again"], "model": model, "threshold": 0}),
        )
    };
    for model in ["world", "geotext"] {
        assert_ne!(ask(model)["region"]["name"], "Seattle");
    }

    import(folder.path(), "Vexa Qorm,isLocatedIn,Seattle");
    server.signal("HUP");
    wait_until("it reloads", || server.metric(r#"hereabouts_model_reloads_total{outcome="success"}"#) > 0.0);
    for model in ["world", "geotext"] {
        let answer = ask(model);
        assert_eq!(answer["region"]["name"], "Seattle", "{answer}");
        assert_eq!(answer["evidence"][0]["path"], json!(["Vexa Qorm", "isLocatedIn", "Seattle"]));
    }

    let lookups = || {
        ["hits", "misses"]
            .map(|kind| server.metric(&format!(r#"hereabouts_cache_{kind}_total{{cache="kb"}}"#)))
    };
    let [hits, misses] = lookups();
    ask("world");
    assert!(misses > 0.0 && lookups()[1] == misses && lookups()[0] > hits, "{hits} {misses} {:?}", lookups());
}
