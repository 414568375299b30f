//! `hereabouts link`: what it reads, and how it ends.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use super::{Folder, gzip, json_lines, platforms};
use crate::common::hereabouts;
use crate::server::Server;

#[test]
fn the_apis_objects_get_the_servers_answers() {
    let requests = [
        json!({"id": 7, "location": "Natal/RN - Brasil"}),
        json!({"id": "b", "location": "  Texas \"y'all\""}),
        json!({"location": "Springfield"}),
        json!({"location": null}),
    ];
    let server = Server::start(&[]);
    let answers = Folder::new().pipe("link --top-k 2 --threshold 0.2", json_lines(&requests)).ok().answers();
    let served = requests.map(|mut request| {
        (request["top_k"], request["threshold"]) = (json!(2), json!(0.2));
        server.answer("/link/location", &request)
    });
    assert_eq!(answers, served);
}

#[test]
fn each_post_is_answered_under_its_authors_id() {
    let run =
        Folder::with("tweets.gz", gzip(json_lines(&platforms::v1()))).run("link -m lexical tweets.gz").ok();
    assert_eq!(run.each("/id"), [platforms::AUTHOR; 3]);
    assert_eq!(run.each("/post_id"), ["1", "2", "3"]);
    assert_eq!(run.each("/city/name"), ["Lyon"; 3]);
}

#[test]
fn order_and_answers_do_not_depend_on_the_threads() {
    let places = ["Lyon, France", "Oslo", "she/her", "Nairobi, Kenya"];
    let requests: Vec<_> =
        (0..5000).map(|id| json!({"id": id.to_string(), "location": places[id % 4]})).collect();
    let folder = Folder::with("many.jsonl", json_lines(&requests));
    let [one, four] =
        [1, 4].map(|threads| folder.run(&format!("link -m lexical --threads {threads} many.jsonl")));
    assert!(one.out == four.out);
    assert!(four.each("/id").into_iter().eq((0..5000).map(|id| id.to_string())));
    four.ends(0, "5000 read, 3750 placed, 1250 NULL, 0 skipped");
}

#[test]
fn flags_name_columns_and_encodings() {
    let folder = Folder::with("latin.csv", b"who;Wohnort\n1;Z\xfcrich\n2;Oslo\n");
    folder.run("link -m lexical latin.csv").ends(1, "--location-column");
    let run =
        folder.run("link -m lexical latin.csv --location-column wohnort").ends(3, "latin.csv:2: bytes that");
    assert_eq!(run.each("/country/code"), ["NO"]);
    let run = folder
        .run("link -m lexical latin.csv --location-column Wohnort --id-column who --encoding latin1")
        .ok();
    assert_eq!(
        (run.each("/id"), run.each("/Wohnort")),
        (vec!["1".into(), "2".into()], vec!["Zürich".into(), "Oslo".into()])
    );

    let nested =
        folder.pipe("link -m lexical --location-column profile.home", r#"{"profile": {"home": "Oslo"}}"#);
    assert_eq!(nested.ok().each("/city/name"), ["Oslo"]);
}

#[test]
fn a_bad_record_or_file_is_reported_and_the_rest_is_answered() {
    let folder =
        Folder::with("cut.jsonl", "{\"location\": \"Oslo\"}\n{\"location\": [1]}\n\n{\"location\": \"Ly");
    let packed = gzip("Oslo\nSan Francisco");
    folder.put("cut.gz", &packed[..packed.len() - 12]);
    folder.put("good.txt", "Nairobi");
    let run = folder.run("link -m lexical cut.jsonl cut.gz good.txt");
    assert_eq!(run.each("/city/name"), ["Oslo", "Oslo", "Nairobi"]);
    run.ends(3, "cut.jsonl:2: the location is not a string")
        .ends(3, "cut.jsonl:4: the JSON is cut off")
        .ends(3, "cut.gz: cut off or damaged at line 2")
        .ends(3, "3 read, 3 placed, 0 NULL, 3 skipped");
    folder.run("link good.txt absent.txt").ends(1, "cannot read absent.txt");
    for (arguments, message) in [
        ("link --threshold 2", "not between 0 and 1"),
        ("link --countries ZZ", "`ZZ` is not"),
        ("link -o out.xlsx", "choose .jsonl"),
        ("link --since 2021-01-01 --until 2020-01-01", "before --until"),
        ("geolocate --model moon", "no model called `moon`"),
        ("count --include-empty=ZZ", "`ZZ` is not"),
    ] {
        folder.run(&format!("{arguments} good.txt")).ends(2, message);
    }
}

#[test]
fn a_live_stream_is_answered_as_it_comes_and_a_closed_pipe_ends_it_quietly() {
    let mut command = hereabouts();
    command
        .args(["link", "-m", "lexical"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut first) = (child.stdin.take().unwrap(), String::new());
    let request = b"{\"location\": \"Oslo\"}\n";
    input.write_all(request).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut first).unwrap();
    assert!(first.contains("Norway"));
    while input.write_all(request).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
