//! One user at a time, with the shipped models.

use serde_json::{Value, json};

use super::{confidence, geolocate, geotagged};

fn ask<const N: usize>(users: [Value; N], flags: &[&str]) -> [Value; N] {
    geolocate(&users, flags).try_into().unwrap()
}

fn posts(tweets: &[&str]) -> Value {
    json!({ "tweets": tweets })
}

#[test]
fn english_small_talk_does_not_overrule_a_profile_but_a_named_place_may() {
    let small_talk = ["good morning, coffee and work today", "tired of this rain", "happy weekend friends"];
    let cases = [("São Paulo, Brasil", "BR"), ("Madrid, España", "ES"), ("Osaka", "JP"), ("Turkey", "TR")];
    let users = cases.map(|(location, _)| json!({"location": location, "tweets": small_talk}));
    for ((_, country), answer) in cases.iter().zip(ask(users, &[])) {
        assert_eq!(answer["country"]["code"], *country, "{answer}");
    }
    let tweets = ["another cold morning in Milwaukee, Wisconsin", "go Packers", "stuck in Milwaukee traffic"];
    let [moved] = ask([json!({"location": "Madrid, España", "tweets": tweets})], &[]);
    assert_eq!(moved["country"]["code"], "US", "{moved}");
}

#[test]
fn daily_life_in_the_local_language_is_placed_where_training_has_few_users() {
    let cases: [(&str, &[&str]); 6] = [
        ("Kisumu", &["Leo nimeenda sokoni kununua samaki", "Mvua kubwa hapa Kisumu jioni hii"]),
        ("Sapporo", &["今日の札幌は雪がすごい", "仕事終わった〜", "お腹すいた"]),
        ("Recife", &["Que calor hoje em Recife", "vou almoçar na casa da minha mãe"]),
        ("Leipzig", &["Heute wieder Stau in Leipzig, ich komme zu spät"]),
        ("Chiang Mai", &["วันนี้อากาศร้อนมาก ที่เชียงใหม่"]),
        ("Novosibirsk", &["В Новосибирске опять мороз", "еду на работу"]),
    ];
    for ((region, _), answer) in cases.iter().zip(ask(cases.map(|(_, tweets)| posts(tweets)), &[])) {
        assert_eq!(answer["region"]["name"], *region, "{answer}");
        assert_eq!(answer["sources"], json!(["text"]));
    }
}

#[test]
fn a_language_gives_a_country_and_nothing_finer() {
    let cases = [
        ("JP", "おはようございます。今日も仕事がんばる"),
        ("DE", "Heute wieder Verspätung bei der Bahn, ich hasse es. Erstmal ein Bier"),
        ("GE", "დღეს ძალიან ცხელა"),
        ("TR", "bugün hava çok güzel değil mi"),
    ];
    for ((code, _), answer) in cases.iter().zip(ask(cases.map(|(_, tweet)| posts(&[tweet])), &[])) {
        assert_eq!(answer["country"]["code"], *code, "{answer}");
        assert!(
            ["region", "lat", "city", "admin2", "admin1"].iter().all(|level| answer[level].is_null()),
            "{answer}"
        );
    }
}

#[test]
fn posts_that_say_nothing_get_no_region_unless_a_best_guess_is_asked_for() {
    let silent = || {
        [posts(&[]), posts(&["lol"]), posts(&["https://t.co/paris http://boston.com"]), posts(&["@miami"])]
    };
    for model in ["world", "geotext"] {
        for answer in ask(silent(), &["--model", model]) {
            assert!(
                ["region", "lat", "radius_km", "city", "admin1"].iter().all(|level| answer[level].is_null()),
                "{answer}"
            );
        }
        for answer in ask(silent(), &["--model", model, "--threshold=0"]) {
            assert!(
                ["region", "lat", "city", "admin2", "admin1", "country"]
                    .iter()
                    .all(|level| !answer[level].is_null()),
                "{answer}"
            );
        }
    }
}

#[test]
fn repeats_add_nothing_retweets_count_for_less_and_masking_changes_nothing() {
    let post = "stuck in traffic in Denver again";
    let numbered: Vec<_> = (0..100).map(|at| format!("{post} https://t.co/{at}")).collect();
    let users = [
        posts(&[post]),
        json!({ "tweets": numbered }),
        posts(&[&format!("RT @ana: {post}")]),
        posts(&[&format!("@Boston_Globe {post} https://example.com/chicago")]),
        posts(&[&format!("@user {post} http")]),
    ];
    let [once, repeated, retweeted, raw, masked] = ask(users, &["--use=text"]);
    assert_eq!(once["region"]["name"], "Denver");
    assert_eq!(once, repeated);
    assert!(confidence(&retweeted) < confidence(&once), "{retweeted}");
    assert_eq!(raw, masked);
}

#[test]
fn evidence_gives_the_words_and_their_paths() {
    let [answer] = ask([posts(&["go Steelers! yinz ready?"])], &[]);
    assert_eq!(answer["region"]["name"], "Pittsburgh");
    let team = answer["evidence"].as_array().unwrap().iter().find(|item| item["text"] == "Steelers").unwrap();
    assert_eq!(team["path"].as_array().unwrap().last().unwrap(), "Pittsburgh", "{answer}");
    assert_eq!(confidence(&answer) >= 0.8, answer["radius_km"].as_u64().unwrap() <= 161, "{answer}");
}

#[test]
fn a_profile_and_text_are_weighed_together() {
    let user = |location: &str, tweet: &str| json!({"location": location, "tweets": [tweet]});
    let users = [
        user("Portland", "lobster rolls and a walk by the sea, I love Maine"),
        user("Lagos, Nigeria", "go"),
        user("Texas", "lol"),
        user("Boise, Idaho", "lol"),
        user("New York City", "good morning"),
        user("Boise, Idaho", "今日の札幌は雪がすごい。すすきのでラーメン食べた"),
    ];
    let [maine, lagos, texas, boise, new_york, torn] = ask(users.clone(), &[]);
    assert_eq!(
        (&maine["admin1"]["code"], &maine["sources"]),
        (&json!("ME"), &json!(["profile", "text"])),
        "{maine}"
    );
    assert_eq!(lagos["country"]["code"], "NG");
    assert_eq!(texas["admin1"]["code"], "TX");
    assert!(["region", "city", "admin2"].iter().all(|level| texas[level].is_null()), "{texas}");
    assert_eq!((&boise["admin2"]["fips"], &boise["sources_disagree"]), (&json!("16001"), &json!(false)));
    assert!(new_york["admin2"].is_null() && new_york["admin1"]["code"] == "NY", "{new_york}");
    assert_eq!(torn["sources_disagree"], true);
    assert!(ask(users, &["--use=text"])[3]["region"].is_null());
}

#[test]
fn geotags_give_the_city_where_most_of_them_are_and_never_their_own_point() {
    let (brooklyn, paris) = ([40.6782, -73.9442], [48.86, 2.35]);
    let tweets = [
        geotagged(1, "ana", "away", paris),
        geotagged(2, "ana", "home", brooklyn),
        geotagged(3, "ana", "still", brooklyn),
    ];
    let answer = &geolocate(&tweets, &[])[0];
    assert_eq!(
        (&answer["admin2"]["fips"], &answer["sources"][0]),
        (&json!("36047"), &json!("geotag")),
        "{answer}"
    );
    assert!(
        (0.6..0.7).contains(&confidence(answer))
            && (answer["lat"].as_f64().unwrap() - brooklyn[0]).abs() > 1e-3,
        "{answer}"
    );
    assert_eq!(answer["alternatives"][0]["region"]["name"], "Paris");

    let abroad = &geolocate(&tweets[..1], &["--model=geotext"])[0];
    assert!(abroad["region"].is_null() && abroad["country"]["code"] == "FR", "{abroad}");
}
