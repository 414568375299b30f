//! Tables as people save them, and what is said about those that cannot be read.

use std::io::Write;

use hereabouts::geo::Point;
use hereabouts::posts::{InputOptions, read_users_from_bytes};

use super::{Folder, gzip, read, try_read, utf16, zip};

const CLEAN: &str =
    "user_id,location,text\n1,\"São Paulo, SP\",\"say \"\"oi\"\"\"\n2,Zürich,\"two\nlines\"\n3,,hi\n";

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = read("clean.csv", CLEAN);
    let cells: Vec<_> = clean.iter().map(|user| (user.location.as_deref(), &*user.posts[0].text)).collect();
    assert_eq!(cells, [(Some("São Paulo, SP"), "say \"oi\""), (Some("Zürich"), "two\nlines"), (None, "hi")]);

    let semicolons = "User ID;Location;Text\r\n1;São Paulo, SP;\"say \"\"oi\"\"\"\r\n;;\r\n2;Zürich;\"two\nlines\"\r\n3;;hi";
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(CLEAN.as_bytes()).unwrap();
    let (top, bottom) = CLEAN.split_at(CLEAN.find("3,,").unwrap());
    let variants: [Vec<u8>; 12] = [
        semicolons.into(),
        format!("\u{feff}sep=;\r\n{semicolons}").into(),
        utf16(&format!("\u{feff}{}", semicolons.replace(';', "\t"))),
        format!("Location, by user\nExported 2020-03-01,,\n\n{CLEAN}\n\n").into(),
        format!("{top}\u{feff}user_id,location,text\n{bottom}").into(),
        CLEAN.replace("\n1,", "\n1.0,").into(),
        CLEAN.replace("user_id,location,text", " \"user_id\" , location , text").into(),
        gzip(CLEAN),
        [gzip(top), gzip(bottom)].concat(),
        bzip2.finish().unwrap(),
        zstd::encode_all(CLEAN.as_bytes(), 1).unwrap(),
        zip(&[("table.csv", CLEAN.into()), ("__MACOSX/._table.csv", "\0\0\0".into())]),
    ];
    for (at, variant) in variants.iter().enumerate() {
        assert_eq!(read("table.csv", variant), clean, "variant {at}");
        assert_eq!(read("no extension", variant), clean, "variant {at}");
    }
}

#[test]
fn stray_quotes_take_no_other_row_with_them() {
    let texts =
        |name, table| read(name, table).iter().map(|user| user.posts[0].text.clone()).collect::<Vec<_>>();
    assert_eq!(texts("a.tsv", "id\ttext\n1\t\"open\n2\tplain\n3\tclose\"\n"), ["\"open", "plain", "close\""]);
    assert_eq!(texts("a.csv", "id,text\n1,\"Big\" Apple\n2,6\" of snow\n"), ["\"Big\" Apple", "6\" of snow"]);
}

#[test]
fn a_bad_row_is_named_by_its_line_and_the_rest_is_read() {
    for (row, cause) in [
        (&b"2,Paris,France,hi\n"[..], "4 cells where the header has 3"),
        (b"2,\"Paris,hi\n", "never closed"),
        (b"2\n", "cut off"),
        (b"2,S\xe3o Paulo,hi\n", "--encoding"),
        (b"1.23457E+17,Paris,hi\n", "rounded by a spreadsheet"),
    ] {
        let table = [b"user_id,location,text\n1,Oslo,\"a\nb\"\n", row, b"3,Rome,\"c\"\n"].concat();
        let (users, tally) = try_read("t.csv", table, &InputOptions::default()).unwrap();
        assert_eq!(users.iter().map(|user| user.id.as_deref().unwrap()).collect::<Vec<_>>(), ["1", "3"]);
        let [problem] = &tally.problems[..] else { panic!("{tally:?}") };
        assert!(problem.starts_with("t.csv:4: ") && problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    for (name, contents, cause) in [
        ("a.csv", "name,town\nA,Oslo\nB,Location\n".into(), "the columns are \"name\", \"town\""),
        ("a.csv", "id,lat,lon,sources\n1,,,\n2,1,2,text\n3,1,2,geotag\n".into(), "the columns are \"id\""),
        ("stdin", "id,town\n1,Oslo\n".into(), "--location-column"),
        ("a.csv", "Oslo\nRome\n".into(), "--input-format lines"),
        ("a.csv", "id,location,Location\n1,Oslo,Rome\n".into(), "could both be"),
        ("a.csv", utf16(CLEAN), "--encoding utf-16le"),
        ("a.xlsx", zip(&[("xl/workbook.xml", String::new())]), "save it as CSV"),
        ("a.jsonl", r#"{"id": 1, "town": "Oslo"}"#.into(), "--location-column"),
        ("a.gz", (0..6).fold(CLEAN.into(), |bytes: Vec<u8>, _| gzip(bytes)), "times over"),
    ] {
        let message = format!("{:#}", try_read(name, contents, &InputOptions::default()).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_in_memory_may_not_unpack_past_its_limit() {
    let read = |limit| {
        read_users_from_bytes("a", gzip("hello\n".repeat(1000)), limit, 1000, &InputOptions::default())
    };
    assert_eq!(read(7000).unwrap().0.len(), 1000);
    assert!(read(5000).unwrap_err().to_string().contains("more than 5000 bytes"));
}

#[test]
fn strings_that_look_like_a_header_are_still_strings() {
    for list in ["Boise, ID\nAustin, TX\n", "Oslo\nLocation\ntext\n", "[somewhere]\n\"quoted\n", "a\tb\nc\n"]
    {
        let texts: Vec<_> = read("list.txt", list).iter().map(|user| user.posts[0].text.clone()).collect();
        assert_eq!(texts, list.lines().collect::<Vec<_>>());
    }
}

#[test]
fn coordinates_are_a_label_on_a_user_and_a_geotag_on_a_post() {
    let point = Some(Point { lat: 40.5, lon: -73.25 });
    for (table, label, geotag) in [
        (&b"u\t40.5\t-73.25\t\"one ||| cut \xc2 ||| three\n"[..], point, None),
        (b"user;lat;lon;text\nu;40,5;-73,25;one\n", point, None),
        (br#"{"id": "u", "lat": 40.5, "lon": -73.25, "tweets": ["one"]}"#, point, None),
        (b"tweet_id,user_id,latitude,longitude,text\n1,u,40.5,-73.25,one\n", None, point),
        (b"tweet_id,user_id,lat,lon\n1,u,40.5,-73.25\n", None, point),
    ] {
        let user = &Folder::with("table", table).users(&["table"])[0];
        assert_eq!((user.id.as_deref(), user.label, user.posts[0].geotag), (Some("u"), label, geotag));
    }
}

#[test]
fn geotext_keeps_a_user_whose_post_is_cut_inside_a_character_and_says_so() {
    let (users, tally) =
        try_read("g", b"u\t40.5\t-73.25\t\"one ||| cut \xc2\n", &InputOptions::default()).unwrap();
    assert_eq!(users[0].posts.iter().map(|post| &post.text).collect::<Vec<_>>(), ["\"one", "cut \u{fffd}"]);
    assert!(tally.bad == 0 && tally.problems[0].contains("U+FFFD"), "{tally:?}");
}
