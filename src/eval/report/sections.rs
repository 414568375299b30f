//! What the report says: each section's words, plots and tables.

use super::measures::{Curve, Cut, Errors, FEWEST_USERS, Group, Level, interval, thresholds};
use super::page::{Section, Table};
use super::plot::{Bar, BarChart, Line, LineChart, Plot, Scale};
use crate::eval::Outcome;

const MOST_BARS: usize = 16;
const MOST_MISTAKES: usize = 40;
const EXCERPT_CHARS: usize = 240;
const MISSING: &str = "–";

pub fn all(threshold: f32, outcomes: &[Outcome], curves: &[Curve]) -> Vec<Section> {
    let mut sections = vec![
        choosing(threshold, curves),
        calibration(curves),
        distances(threshold, outcomes),
        breakdown(
            "By country",
            "Users are grouped by where they really are. Where coverage differs between countries, \
             counts of placed users are skewed in the same way.",
            ("by-country", "Country"),
            &Group::by_name(outcomes, |user| user.true_country.clone()),
            threshold,
        ),
        breakdown(
            "By script",
            "Users are grouped by the writing system of most of their letters.",
            ("by-script", "Script"),
            &Group::by_name(outcomes, Outcome::script_name),
            threshold,
        ),
    ];
    let by_posts = Group::by_count(outcomes, &[0, 1, 2, 5, 10, 20, 40, 60, 80, 100, 200], |user| user.posts);
    let by_entities =
        Group::by_count(outcomes, &[0, 1, 2, 3, 5, 10, 15, 20, 30, 50, 100], |user| user.entities);
    for (title, explanation, names, groups) in [
        ("By number of posts", "As Figure 5 of Miyazaki et al. 2018.", ("by-posts", "Posts"), by_posts),
        (
            "By number of entities",
            "As Figure 6 of Miyazaki et al. 2018. It counts the distinct names that the knowledge base knows, other than codes.",
            ("by-entities", "Entities"),
            by_entities,
        ),
    ] {
        if !groups.is_empty() {
            let mut section = breakdown(title, explanation, names, &groups, threshold);
            section.plots = vec![median_bars(names.0, title, &groups)];
            sections.push(section);
        }
    }
    sections.push(mistakes(threshold, outcomes));
    sections
}

fn choosing(threshold: f32, curves: &[Curve]) -> Section {
    let point = |cut: Cut| Some((cut.coverage(), cut.precision().filter(|_| cut.answered >= FEWEST_USERS)?));
    let line = |curve: &Curve| {
        let points = thresholds().filter_map(|threshold| point(curve.at(threshold))).collect();
        level_line(curve.level, points, point(curve.at(threshold)).into_iter().collect())
    };
    let chart = LineChart {
        title: &format!("Precision against coverage (dots: threshold {threshold})"),
        x_label: "Coverage: users answered",
        x_scale: Scale::Share,
        y_label: "Precision: answers that are right",
        has_diagonal: false,
        lines: curves.iter().map(line).collect(),
    };
    let row = |head: String, cell: &dyn Fn(&Curve) -> String| {
        std::iter::once(head).chain(curves.iter().map(cell)).collect()
    };
    let at_threshold = |threshold: f32| {
        row(threshold.to_string(), &|curve| {
            let cut = curve.at(threshold);
            format!("{} ({})", percent(cut.precision()), percent(Some(cut.coverage())))
        })
    };
    let for_precision = |precision: f64| {
        row(format!("{}%", precision * 100.0), &|curve| {
            curve.threshold_for(precision).map_or("out of reach".into(), |threshold| {
                format!("{threshold:.2} ({})", percent(Some(curve.at(threshold).coverage())))
            })
        })
    };
    let columns = |first| std::iter::once(first).chain(Level::ALL.map(Level::title));
    Section {
        title: "Choosing a threshold",
        explanation: "A higher threshold answers fewer users, and more of its answers are right. A threshold \
            of 0 asks for the best guess. One picked here will do a little worse on other users. \
            thresholds.csv has every step of 0.01.",
        plots: vec![chart.draw("precision-coverage")],
        tables: vec![
            table(
                "Precision (and coverage), in %",
                columns("Threshold"),
                thresholds().step_by(10).map(at_threshold),
            ),
            table(
                "The lowest threshold that reaches a precision (and its coverage, in %)",
                columns("Precision"),
                [0.5, 0.7, 0.8, 0.9, 0.95].map(for_precision),
            ),
        ],
    }
}

fn calibration(curves: &[Curve]) -> Section {
    let line = |curve: &Curve| {
        let bins = curve.calibration().into_iter().filter(|bin| bin.users >= FEWEST_USERS);
        let points: Vec<_> = bins.map(|bin| (bin.confidence, bin.right)).collect();
        level_line(curve.level, points.clone(), points)
    };
    let chart = LineChart {
        title: "Calibration of the best guess",
        x_label: "Confidence",
        x_scale: Scale::Share,
        y_label: "Guesses that are right",
        has_diagonal: true,
        lines: curves.iter().map(line).collect(),
    };
    let row = |curve: &Curve| {
        let error = curve.calibration_error().map_or(MISSING.into(), |error| format!("{error:.3}"));
        vec![curve.level.title().into(), percent(Some(curve.at(0.0).accuracy())), error]
    };
    Section {
        title: "Calibration",
        explanation: "On the diagonal, a confidence is the share of such guesses that are right. A linker's \
            confidence is that the string names the place, and people travel, so against geotags its \
            surer guesses lie below the diagonal. For usergeo and namegeo it is a cosine, and no probability.",
        plots: vec![chart.draw("calibration")],
        tables: vec![table(
            "The best guess, with its calibration error over ten bins",
            ["Level", "Accuracy, %", "Calibration error"],
            curves.iter().map(row),
        )],
    }
}

fn distances(threshold: f32, outcomes: &[Outcome]) -> Section {
    let cuts = [("Best guess".to_owned(), 0.0), (format!("Threshold {threshold}"), threshold)]
        .map(|(name, threshold)| (name, Errors::at(threshold, outcomes)));
    let line = |(colour, (name, errors)): (usize, &(String, Errors))| {
        let points = Scale::distances().filter_map(|km| Some((km, errors.share_within(km)?))).collect();
        Line { name: name.clone(), colour, points, dots: Vec::new() }
    };
    let chart = LineChart {
        title: "Error distances",
        x_label: "Distance from the true point, km",
        x_scale: Scale::Distance,
        y_label: "Answers within that distance",
        has_diagonal: false,
        lines: cuts.iter().enumerate().map(line).collect(),
    };
    let row = |(name, errors): &(String, Errors)| {
        let figures = [errors.mean(), errors.quantile(0.5), errors.quantile(0.9)].map(kilometres);
        [name.clone(), errors.users().to_string()].into_iter().chain(figures).collect()
    };
    Section {
        title: "How far off",
        explanation: "Great-circle distances, for the users who are given a point.",
        plots: vec![chart.draw("error-distances")],
        tables: vec![table(
            "Error, in km",
            ["Answers", "Users", "Mean", "Median", "90th percentile"],
            cuts.iter().map(row),
        )],
    }
}

fn breakdown(
    title: &'static str,
    explanation: &'static str,
    (file, column): (&'static str, &str),
    groups: &[Group],
    threshold: f32,
) -> Section {
    let row = |group: &Group| {
        let mut cells = vec![group.name.clone(), group.users.to_string()];
        cells.extend(group.curves.iter().map(|curve| percent(Some(curve.at(0.0).accuracy()))));
        cells.push(kilometres(group.errors.quantile(0.5)));
        cells.push(percent(Some(group.curves[Level::Country as usize].at(threshold).coverage())));
        cells
    };
    let covered = format!("Given a country at {threshold}");
    let columns = [column, "Users"].into_iter().chain(Level::ALL.map(Level::title));
    let columns = columns.chain(["Median km", covered.as_str()]);
    let tables = vec![table("Accuracy of the best guess, in %", columns, groups.iter().map(row))];
    Section { title, explanation, plots: vec![accuracy_bars(file, title, groups)], tables }
}

fn accuracy_bars(file: &'static str, title: &str, groups: &[Group]) -> Plot {
    let levels = [Level::Country, Level::Near];
    let row = |group: &Group| {
        let bar = |level: Level| {
            let value = group.curves[level as usize].at(0.0).accuracy();
            Bar { value, whisker: interval(value, group.users) }
        };
        (bar_label(group), levels.map(bar).into())
    };
    let chart = BarChart {
        title: &format!("Accuracy {}", title.to_lowercase()),
        x_label: "Best guesses that are right, with 95% intervals",
        x_scale: Scale::Share,
        series: levels.map(|level| (level.title(), level as usize)).into(),
        rows: groups.iter().take(MOST_BARS).map(row).collect(),
    };
    chart.draw(file)
}

fn median_bars(file: &'static str, title: &str, groups: &[Group]) -> Plot {
    let row = |group: &Group| {
        let at = |share| group.errors.quantile(share);
        Some((bar_label(group), vec![Bar { value: at(0.5)?, whisker: (at(0.25)?, at(0.75)?) }]))
    };
    let chart = BarChart {
        title: &format!("Error {}", title.to_lowercase()),
        x_label: "Error of the best guess, km",
        x_scale: Scale::Distance,
        series: vec![("Median, with the middle half of users", 0)],
        rows: groups.iter().filter_map(row).collect(),
    };
    chart.draw(file)
}

fn mistakes(threshold: f32, outcomes: &[Outcome]) -> Section {
    let mut wrong: Vec<_> = outcomes
        .iter()
        .filter_map(|user| {
            let guess = Level::Near.answer(user, threshold).filter(|guess| !guess.right)?;
            Some((user, guess.confidence, user.error_km?))
        })
        .collect();
    wrong.sort_by(|a, b| (b.1 * b.2).total_cmp(&(a.1 * a.2)));
    let row = |&(user, confidence, km): &(&Outcome, f32, f32)| {
        let excerpt = crate::text::excerpt(&user.text, EXCERPT_CHARS);
        let places = [&user.guessed_place, &user.true_place].map(String::clone);
        let figures = [format!("{confidence:.2}"), kilometres(Some(km.into()))];
        std::iter::once(excerpt).chain(places).chain(figures).collect()
    };
    let caption = format!("{} answers at threshold {threshold} are more than 161 km off", wrong.len());
    let columns = ["Text", "Answer", "True place", "Confidence", "Error, km"];
    let rows = wrong.iter().take(MOST_MISTAKES).map(row);
    Section {
        title: "The worst mistakes",
        explanation: "Ranked by confidence times distance. This table quotes users, so share the plots and \
            thresholds.csv, which do not, and keep this page as private as the data.",
        plots: Vec::new(),
        tables: vec![Table { word_columns: 3, ..table(&caption, columns, rows) }],
    }
}

fn table<'a>(
    caption: &str,
    columns: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Table {
    let columns = columns.into_iter().map(String::from).collect();
    Table { caption: caption.into(), columns, word_columns: 1, rows: rows.into_iter().collect() }
}

fn level_line(level: Level, points: Vec<(f64, f64)>, dots: Vec<(f64, f64)>) -> Line {
    Line { name: level.title().into(), colour: level as usize, points, dots }
}

fn bar_label(group: &Group) -> String {
    format!("{} ({})", group.name, group.users)
}

fn percent(share: Option<f64>) -> String {
    share.map_or(MISSING.into(), |share| format!("{:.1}", share * 100.0))
}

fn kilometres(km: Option<f64>) -> String {
    km.map_or(MISSING.into(), |km| format!("{km:.0}"))
}
