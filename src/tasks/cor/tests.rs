//! The generator and the solvers, held to the task as the paper states it.

use std::collections::HashSet;

use mishear_base::testing::seeded;
use proptest::prelude::*;

use super::generate::{files, sets as generated_sets};
use super::input::places;
use super::map::Map;
use super::row::Row;
use super::solve::Solver;

fn sets(seed: u64) -> Vec<(&'static str, Vec<Row>)> {
    generated_sets(&Map::gongguan().unwrap(), &Map::taipei_station().unwrap(), seed).unwrap()
}

fn answer(solver: Solver, text: &str, coordinates: &str) -> Option<&'static str> {
    let places = places(coordinates);
    solver.read(text, &places[0], &places[1..]).unwrap().map(|reading| reading.facing.label())
}

/// The paper's table: for each facing, where 前, 後, 右 and 左 lie.
const ROTATION: [(&str, [(i32, i32); 4]); 4] = [
    ("North", [(0, 1), (0, -1), (1, 0), (-1, 0)]),
    ("East", [(1, 0), (-1, 0), (0, -1), (0, 1)]),
    ("South", [(0, -1), (0, 1), (-1, 0), (1, 0)]),
    ("West", [(-1, 0), (1, 0), (0, 1), (0, -1)]),
];

/// The facings that fit a row, from its text and coordinates alone, with none of the product's code.
fn facings_that_fit(row: &Row) -> Vec<&'static str> {
    let listed: Vec<(&str, i32, i32)> = (row.landmarks.split(", "))
        .map(|place| place.trim_end_matches(')').split(['(', ',']).collect::<Vec<_>>())
        .map(|parts| (parts[0], parts[1].parse().unwrap(), parts[2].parse().unwrap()))
        .collect();
    let sides_in = |clause: &str| {
        "前後右左".chars().map(|side| clause.replace("目前", "").replace("後站", "").contains(side)).collect::<Vec<_>>()
    };
    let clauses: Vec<_> = row.text.split('，').filter(|clause| sides_in(clause).contains(&true)).collect();
    assert_eq!(clauses.len(), listed.len() - 1, "{}", row.text);
    let fits = |lies: &[(i32, i32); 4]| {
        clauses.iter().all(|clause| {
            // A clause that names no landmark means one that the others leave over.
            let named: Vec<_> = listed[1..].iter().filter(|place| clause.contains(place.0)).collect();
            let left_over = listed[1..].iter().filter(|place| !clauses.iter().any(|clause| clause.contains(place.0)));
            let meant: Vec<_> = if named.is_empty() { left_over.collect() } else { named };
            let offsets: Vec<_> = meant.iter().map(|place| (place.1 - listed[0].1, place.2 - listed[0].2)).collect();
            sides_in(clause).iter().zip(lies).any(|(said, offset)| *said && offsets.contains(offset))
        })
    };
    ROTATION.iter().filter(|(_, lies)| fits(lies)).map(|(label, _)| *label).collect()
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn every_label_follows_from_the_rotation_table(seed: u64) {
        for row in sets(seed).iter().flat_map(|(_, rows)| rows) {
            prop_assert_eq!(&facings_that_fit(row).join("|"), &row.target_direction, "{}", &row.text);
        }
    }

    #[test]
    fn the_sets_have_the_published_sizes_and_share_no_utterance(seed: u64) {
        let sets = sets(seed);
        prop_assert_eq!(sets.iter().map(|(_, rows)| rows.len()).collect::<Vec<_>>(), [3216, 688, 696, 540, 200]);
        prop_assert_eq!(sets.iter().flat_map(|(_, rows)| rows).map(|row| &row.text).collect::<HashSet<_>>().len(), 5340);
        prop_assert_eq!(sets[..3].iter().flat_map(|(_, rows)| rows).filter(|row| row.variation_type != "none").count(), 400);
        for (_, rows) in &sets[..4] {
            prop_assert_eq!(rows.iter().map(|row| &row.spatial_relations).collect::<HashSet<_>>().len(), 15);
        }
        let english = |rows: &[Row]| rows.iter().filter(|row| row.landmarks.contains(|c: char| c.is_ascii_alphabetic())).count() as f64 / rows.len() as f64;
        prop_assert!((english(&sets[0].1) - 0.047).abs() < 0.015 && (english(&sets[3].1) - 0.465).abs() < 0.06);
    }
}

#[test]
fn the_solvers_are_right_on_clean_text() {
    let sets = sets(1);
    for row in sets[2..4].iter().flat_map(|(_, rows)| rows).filter(|row| row.variation_type == "none") {
        assert_eq!(answer(Solver::Exact, &row.text, &row.landmarks), Some(&*row.target_direction), "{}", row.text);
    }
    for row in sets[2].1.iter().filter(|row| row.variation_type != "none").chain(&sets[4].1) {
        let found = answer(Solver::Phonetic, &row.text, &row.landmarks);
        assert!(found.is_some_and(|label| row.target_direction.contains(label)), "{}: {found:?}", row.text);
    }
}

#[test]
fn only_the_phonetic_solver_hears_through_the_papers_errors_in_any_order() {
    let cases = [
        ("我現在在公園前面是引溜電4後面是981", "飲料店4(1,0)", "酒吧1(-1,0)", "East"),
        ("我現在在公園,坐邊是念包電三,右邊是麵包電四", "麵包店3(0,1)", "麵包店4(0,-1)", "East"),
        (
            "我现在在公园前面是台北车站推骑出口后面是台北车站S2出口",
            "台北車站K7出口(0,-1)",
            "台北車站S2出口(0,1)",
            "South",
        ),
    ];
    for (heard, a, b, label) in cases {
        for coordinates in [format!("公園(0,0), {a}, {b}"), format!("公園(0,0), {b}, {a}")] {
            assert_eq!(
                [Solver::Exact, Solver::Phonetic].map(|solver| answer(solver, heard, &coordinates)),
                [None, Some(label)]
            );
        }
    }
    for heard in ["", "謝謝觀看"] {
        assert_eq!(answer(Solver::Phonetic, heard, "公園(0,0), 藥局(0,1)"), None);
    }
}

#[test]
fn a_map_that_cannot_serve_is_refused_with_its_cause() {
    let cases = [
        ("rows = [['a', 'b'], ['c']]", "row 2 has 1"),
        ("rows = [['a', 'a']]", "twice"),
        ("rows = [['a(1)']]", "bracket"),
        ("rows = [['a', 'b']]", "add places"),
    ];
    for (text, cause) in cases {
        let error = Map::parse(text, "mine.toml").and_then(|map| files(&map, &map, 0)).unwrap_err().to_string();
        assert!(error.contains("mine.toml") && error.contains(cause), "{error}");
    }
}
