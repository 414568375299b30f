//! The shipped linker on each kind of string, and `train linker` and `eval linker` on a user's own files.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{SHARED_NAMES, fail, hereabouts, succeed};

fn link(flags: &[&str], strings: &[&str]) -> Vec<Value> {
    let file = tempfile::Builder::new().suffix(".jsonl").tempfile().unwrap();
    let lines: Vec<String> = strings.iter().map(|text| format!("{}\n", json!({"location": text}))).collect();
    std::fs::write(&file, lines.concat()).unwrap();
    let output = succeed(hereabouts().arg("link").args(flags).arg(file.path()));
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), strings.len());
    answers
}

fn cases() -> Vec<Vec<&'static str>> {
    let tables = [include_str!("../fixtures/link-cases.tsv"), include_str!("../fixtures/link-kinds.tsv")];
    tables.into_iter().flat_map(|table| table.lines().skip(1)).map(|row| row.split('\t').collect()).collect()
}

fn city_names(answers: &[Value]) -> Vec<&str> {
    answers.iter().map(|answer| answer["city"]["name"].as_str().unwrap_or("null")).collect()
}

#[test]
fn each_kind_of_string_gets_its_place() {
    let cases = cases();
    let strings: Vec<&str> = cases.iter().map(|case| case[0]).collect();
    let mut wrong = Vec::new();
    for method in ["auto", "lexical"] {
        for (case, answer) in cases.iter().zip(link(&["--method", method], &strings)) {
            let code = |level: &str| answer[level]["code"].as_str().unwrap_or("null");
            let city = &answer["city"];
            let is_city = case[3] == "any"
                || city["name"] == case[3]
                || city["geonames_id"].to_string().as_str() == case[3];
            if !(is_city && [code("country"), code("admin1")] == case[1..3]) {
                wrong.push(format!("{case:?}: {answer}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_best_guess_has_a_city_and_confidence_never_rises_towards_it() {
    let cases = cases();
    let mut random = fastrand::Rng::with_seed(7);
    let mut part = || {
        let letters: Vec<char> = random.choice(&cases).unwrap()[0].chars().collect();
        String::from_iter(&letters[random.usize(..letters.len())..])
    };
    let strings: Vec<String> =
        (0..1500).map(|at| format!("{}{}{}.", part(), ["", " ", ", ", "/"][at % 4], part())).collect();
    let strings: Vec<&str> = strings.iter().map(String::as_str).collect();
    for (text, answer) in strings.iter().zip(link(&["--method", "lexical", "--threshold", "0"], &strings)) {
        assert!(answer["city"].is_object(), "{text}: {answer}");
        for finest in ["admin2", "city"] {
            let confidences: Vec<f64> = ["country", "admin1", finest]
                .iter()
                .filter_map(|level| answer[level]["confidence"].as_f64())
                .collect();
            assert!(confidences.is_sorted_by(|a, b| a >= b), "{text}: {answer}");
        }
    }
}

#[test]
fn several_places_give_the_first_and_the_others_as_alternatives() {
    let answer = &link(&[], &["NYC ✈ LA"])[0];
    assert_eq!(answer["city"]["name"], "New York City");
    assert_eq!(answer["alternatives"][0]["city"]["name"], "Los Angeles");
    assert_eq!(link(&["--top-k", "1"], &["NYC ✈ LA"])[0]["alternatives"], json!([]));
}

#[test]
fn evidence_gives_spans_in_code_points_and_never_repeats_coordinates() {
    let answers = link(&[], &["📍 Évry, FR", "ÜT: 51.4545,-2.5879"]);
    let spans: Vec<_> = (answers[0]["evidence"].as_array().unwrap().iter())
        .map(|span| json!([span["text"], span["start"], span["end"]]))
        .collect();
    assert_eq!(spans, [json!(["Évry", 2, 6]), json!(["FR", 8, 10])]);
    assert_eq!(answers[1]["evidence"][0]["match"], "coordinates");
    assert!(!answers[1].to_string().contains("51.4545"));
}

#[test]
fn countries_restrict_the_answer() {
    let answers = link(&["--countries", "ca"], &["London", "London, UK", "51.4545,-2.5879"]);
    assert_eq!(answers[0]["city"]["geonames_id"], 6058560);
    assert!(answers[1]["country"].is_null() && answers[2]["country"].is_null(), "{answers:?}");
    for answer in link(&["--countries", "TV", "--threshold", "0"], &["London", "lol", "51.4545,-2.5879"]) {
        assert_eq!(answer["country"]["code"], "TV");
    }
    let message = fail(hereabouts().args(["link", "--countries", "XX", "tests/fixtures/link-kinds.tsv"]));
    assert!(message.contains("ISO 3166-1"), "{message}");
}

#[test]
fn the_encoder_settles_a_toss_up_that_the_ranker_leaves_null() {
    let names: Vec<&str> = SHARED_NAMES.split_whitespace().collect();
    let answers = link(&[], &names).into_iter().zip(link(&["--method", "lexical"], &names));
    let asked_encoder = |answer: &Value| {
        answer["evidence"].as_array().unwrap().iter().any(|span| span["match"] == "embedding")
    };
    let settled = answers.filter(|(auto, lexical)| {
        asked_encoder(auto) && auto["city"].is_object() && lexical["city"].is_null()
    });
    assert!(settled.count() > 0);
}

/// A folder of models with the small gazetteer in it.
fn small_models() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let dump = std::fs::read_dir("tests/fixtures/geonames").unwrap().map(|file| file.unwrap().path());
    succeed(hereabouts().args(["gazetteer", "build", "--output"]).arg(folder.path()).args(dump));
    folder
}

fn train(models: &Path) -> std::process::Command {
    let mut command = hereabouts();
    command.args(["train", "linker", "--only", "ranker", "--output"]).arg(models);
    command
}

#[test]
fn the_shipped_linker_fits_another_gazetteer() {
    let models = small_models();
    let answers = link(
        &["--method", "lexical", "--models", models.path().to_str().unwrap()],
        &["Bristol, UK", "Chicago"],
    );
    assert_eq!(city_names(&answers), ["Bristol", "null"]);
}

#[test]
fn a_linker_is_trained_without_pairs_and_obeys_a_users_aliases() {
    let models = small_models();
    let aliases = models.path().join("aliases.csv");
    std::fs::write(
        &aliases,
        "\u{FEFF}Our offices\r\n\r\nAlias;GeoNames ID\r\nHead office;2654675\r\nEarth;3352136\r\n",
    )
    .unwrap();
    succeed(train(models.path()).arg("--aliases").arg(&aliases));
    let flags = ["--method", "lexical", "--models", models.path().to_str().unwrap()];
    let answers = link(&flags, &["head office", "Earth", "London, Ontario", "Toronto", "in your dreams"]);
    assert_eq!(city_names(&answers), ["Bristol", "Windhoek", "London", "Toronto", "null"]);
    assert_eq!(answers[2]["country"]["code"], "CA");

    std::fs::write(&aliases, "alias,geonames_id\nAtlantis,1\n").unwrap();
    let message = fail(train(models.path()).arg("--aliases").arg(&aliases));
    assert!(message.contains("Atlantis") && message.contains("no place 1"), "{message}");
}

#[test]
fn a_nickname_is_learned_from_several_users_and_never_from_one() {
    let models = small_models();
    let pairs = models.path().join("pairs.csv");
    let rows = [
        "Zorbleton,51.45,-2.59\n".repeat(40),
        "Quuxville,43.70,-79.42\n".repeat(40),
        "Solitarium,-22.56,17.08\n".into(),
    ];
    std::fs::write(&pairs, format!("location,lat,lon\n{}", rows.concat())).unwrap();
    succeed(train(models.path()).arg(&pairs));
    let flags = ["--method", "lexical", "--models", models.path().to_str().unwrap()];
    assert_eq!(
        city_names(&link(&flags, &["zorbleton", "Quuxville", "Solitarium"])),
        ["Bristol", "Toronto", "null"]
    );
}

#[test]
fn eval_scores_against_geotags_and_against_labels() {
    let score = |table: &str| -> Value {
        let file = tempfile::Builder::new().suffix(".tsv").tempfile().unwrap();
        std::fs::write(&file, table).unwrap();
        serde_json::from_str(&succeed(hereabouts().args(["eval", "linker", "--json"]).arg(file.path())))
            .unwrap()
    };
    let scores = score(
        "location\tlat\tlon\nWindhoek\t-22.56\t17.08\nNamibia\t-22.56\t17.08\nBerlin\t-22.56\t17.08\nEarth\t1\t1\n",
    );
    assert_eq!(scores["at_threshold"][0], json!({"users": 4, "answered": 3, "right": 2}));
    assert_eq!(scores["at_threshold"][2], json!({"users": 4, "answered": 2, "right": 1}));
    assert_eq!(scores["best_guess"][2], json!({"users": 4, "answered": 4, "right": 2}));
    let scores = score("location\tcountries\nBerlin\tDE,US\nEarth\t\nParis\tUS\n");
    assert_eq!(scores["at_threshold"], json!({"users": 3, "answered": 2, "right": 2}));
}

#[test]
fn eval_reads_labelled_strings_from_a_pipe() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"location\tcountries\nBerlin\tDE\nEarth\t\n").unwrap();
    drop(writer);
    let output = succeed(hereabouts().args(["eval", "linker", "--json", "-"]).stdin(reader));
    let scores: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(scores["at_threshold"], json!({"users": 2, "answered": 1, "right": 2}));
}
