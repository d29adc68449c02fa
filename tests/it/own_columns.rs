//! A corpus's columns that share a name with a take's own fields.

use crate::harness::Folder;

const PAIRS: &str = "text,asr_text,voice,condition,severity
書店,書店,high,quiet,a
書店,書電,low,street,a
公園,公元,low,street,b
公園,公園,high,quiet,b";

#[test]
fn scored_pairs_have_the_voice_and_condition_that_their_file_gives() {
    let folder = Folder::new();
    folder.write("a.csv", PAIRS).ok("score a.csv");
    folder.ok("score a.csv --name b");
    for (column, good, bad) in [("voice", "high", "low"), ("condition", "quiet", "street")] {
        let audit = folder.ok(&format!("audit a --json --by {column}")).json();
        let groups = audit["groups"].as_array().unwrap().iter();
        let groups: Vec<_> = groups.map(|group| (group["value"].as_str(), group["errors"].as_u64())).collect();
        assert_eq!(groups, [(Some(good), Some(0)), (Some(bad), Some(2))]);

        let compare = |line: String| folder.ok(&format!("compare --json {line}")).json();
        let within = compare(format!("a a --{column} {good},{bad}"));
        assert_eq!([&within["pairs"], &within["worse"]], [2, 2]);
        assert_eq!(compare(format!("a b --{column} {bad}"))["first"]["corpus_cer"], 0.5);
        for filter in [format!("--{column} {bad}"), format!("--where {column}={bad}")] {
            let takes = folder.ok(&format!("export a {filter}")).json_lines();
            assert_eq!(takes.iter().map(|take| &take["asr_text"]).collect::<Vec<_>>(), ["書電", "公元"]);
        }
    }
}

#[test]
fn a_column_that_is_hidden_is_said_to_be() {
    let folder = Folder::with_run("a.csv", PAIRS);
    for column in ["voice", "condition", "severity"] {
        folder.ok(&format!("audit --by {column}")).says(&format!("write corpus_{column}"));
    }
    folder.ok("audit --by corpus_voice").prints("high");
}

#[test]
fn a_name_that_no_pair_has_is_refused_but_every_pair_is_still_clean() {
    let folder = Folder::new();
    folder.write("a.csv", format!("{PAIRS}\n車站,車站,,,c")).ok("score a.csv");
    folder.run("compare a a --voice middle").exits(2).says(r#"only ["high", "low"]"#);
    folder.run("export --condition cafe").exits(2).says("street");
    assert_eq!(folder.ok("compare a a --voice low --json").json()["pairs"], 2);
    for filter in ["--condition clean", "--where condition=clean"] {
        assert_eq!(folder.ok(&format!("export {filter}")).json_lines().len(), 5);
    }
}
