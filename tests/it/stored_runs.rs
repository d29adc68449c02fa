//! What a stored run keeps through ordinary commands, and what it never holds.

use std::fs;

use serde_json::json;

use crate::harness::Folder;
use crate::released::first_release;
use crate::stand_ins::{Engines, Services, samples};

const PAIRS: &str = "id,text,asr_text\n1,書店,書電\n2,銀行,銀行\n";

fn with_services() -> (Folder, String) {
    let folder = Folder::new();
    let options = Services::start(&folder, || {}).options;
    (folder, options)
}

/// Whether the text is anywhere in the database, its log or a kept copy.
fn is_on_disk(folder: &Folder, text: &str) -> bool {
    let files = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
    let mut ours = files.filter(|path| path.is_file() && path.to_string_lossy().contains("mishear.db"));
    ours.any(|path| memchr::memmem::find(&fs::read(path).unwrap(), text.as_bytes()).is_some())
}

#[test]
fn another_corpus_of_the_same_name_never_replaces_the_first() {
    let (folder, engines) = with_services();
    folder.write("real.csv", PAIRS).ok("score real.csv");
    ["a", "b"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    for (command, options) in [("run", &*engines), ("score", "--norm standard"), ("simulate", "--like real")] {
        let line = |place: &str| format!("{command} {place}/{command}.csv {options}");
        folder
            .write(&format!("a/{command}.csv"), PAIRS)
            .write(&format!("b/{command}.csv"), PAIRS.replace("銀行", "公園"));
        folder.ok(&line("a"));
        let export = folder.ok(&format!("export {command}")).stdout;
        for line in [line("b"), line("b") + " --update"] {
            assert!(!folder.run(&line).exits(2).says("is not the corpus").says("--name").stderr.contains("--update"));
        }
        assert_eq!(folder.ok(&format!("export {command}")).stdout, export);
        folder.ok(&format!("{} --name {command} --update", line("b")));
    }
    folder.pipe(PAIRS, "score -").exits(0);
    folder.pipe("id,text,asr_text\n1,甲,甲\n", "score - --update").exits(2).says("is not the corpus");
}

#[test]
fn a_folder_that_is_moved_with_its_database_keeps_its_corpus() {
    let folder = Folder::new();
    fs::create_dir(folder.path("here")).unwrap();
    folder.write("here/a.csv", PAIRS).ok("score here/a.csv --db here/m.db");
    fs::rename(folder.path("here"), folder.path("there")).unwrap();
    folder
        .write("there/a.csv", "id,text,asr_text\n3,甲,甲\n")
        .ok("score there/a.csv --db there/m.db --update")
        .says("1 scored");
}

#[test]
fn a_repeated_run_neither_forgets_nor_changes_how_its_corpus_is_read() {
    let (folder, engines) = with_services();
    folder.write_wav("a.wav", 16_000, &samples("甲"));
    folder.write(
        "u.jsonl",
        r#"{"text":"是飲料店","spans":[[1,4,"X"]],"tags":["O","O","B-X","I-X"],"mine":"a.wav","b":"乙"}"#,
    );
    let run = |options: &str| folder.run(&format!("run u.jsonl {engines} {options}"));
    run("--spans offsets --audio-column mine").exits(0);
    let stored = folder.sql("SELECT corpus FROM runs");
    let cases = [
        ("--audio-column mine", "choose it with --spans"),
        ("--audio-column mine --update", "choose it with --spans"),
        ("--spans offsets --audio-column none --update", "give --audio-column again"),
        ("--spans bio --audio-column mine", "spans: was"),
        ("--spans offsets --audio-column mine --leave-no-han", "leave: was"),
        ("--spans offsets --audio-column mine --leave-shorter 9 --update", "would be left as written"),
        ("--spans offsets --audio-column mine --id-column b --update", "would lose its takes"),
    ];
    for (options, refusal) in cases {
        run(options).exits(2).says(refusal);
        assert_eq!(folder.sql("SELECT corpus FROM runs"), stored, "{options}");
    }
    run("--spans bio --audio-column mine --update").exits(0).says("spans: was");
}

#[test]
fn reading_leaves_an_older_database_as_it_is_and_the_first_write_keeps_a_copy() {
    let folder = first_release();
    let before = fs::read(folder.path("mishear.db")).unwrap();
    let reads = [
        "runs",
        "audit done",
        "audit done --html page.html",
        "compare pairs pairs",
        "export pairs --allow-partial",
        "run half.txt --dry-run",
        "remove done --dry-run",
        "simulate --like pairs",
        "merge mishear.db --db all.db",
    ];
    for line in reads {
        assert_ne!(folder.run(line).code, Some(2), "{line}");
        assert!(fs::read(folder.path("mishear.db")).unwrap() == before, "{line}");
    }
    let rows = || folder.sql("SELECT json_array(run, id, text, asr_text, audio, fields) FROM pairs WHERE run != 'new'");
    let (stored, export) = (rows(), folder.ok("export done --allow-partial").stdout);
    folder.write("new.csv", PAIRS).ok("score new.csv").says("mishear.db.format4.bak keeps it as it was");
    assert_eq!((rows(), folder.ok("export done --allow-partial --db mishear.db.format4.bak").stdout), (stored, export));
}

#[test]
fn a_file_that_is_not_our_database_is_never_written() {
    let folder = Folder::new();
    folder.write("a.csv", PAIRS).ok("score a.csv --db ours.db");
    folder.write("one", "\n").sql("PRAGMA user_version = 7");
    for name in ["a.csv", "one", "mishear.db"] {
        let before = fs::read(folder.path(name)).unwrap();
        for line in [
            format!("score a.csv --db {name}"),
            format!("merge ours.db --db {name}"),
            format!("merge {name} --db ours.db"),
        ] {
            folder.run(&line).exits(2).says(name);
            assert_eq!(fs::read(folder.path(name)).unwrap(), before, "{line}");
        }
    }
}

#[test]
fn a_removed_run_leaves_no_text_in_the_file_or_in_the_copy_from_an_upgrade() {
    let folder = first_release();
    let secrets = |text: &str| String::from("text,asr_text\n") + &format!("{text},{text}啊\n").repeat(500);
    folder.write("secret.csv", secrets("第一個秘密")).ok("score secret.csv");
    folder.write("secret.csv", secrets("第二個秘密")).ok("score secret.csv --update");
    let old = folder.sql("SELECT substr(fields, 1, 60) FROM pairs WHERE run = 'cor'").remove(0);
    assert!(is_on_disk(&folder, "秘密") && is_on_disk(&folder, &old));
    // While the file is open elsewhere, SQLite keeps its log.
    let removed = folder.database(async |database| {
        database.runs().await?;
        folder.ok("remove secret");
        folder.ok("remove cor");
        Ok([is_on_disk(&folder, "秘密"), is_on_disk(&folder, &old)])
    });
    assert_eq!(removed.unwrap(), [false; 2]);
    assert!(folder.sql("SELECT key FROM replies").is_empty());
    folder.run("doctor").prints("mishear.db: whole, with 3 runs");
}

#[test]
fn neither_the_corpus_folder_nor_a_voices_arguments_are_published() {
    let folder = Folder::new();
    let (asr, place) = (Services::start(&folder, || {}).asr, folder.path("").display().to_string());
    folder.write_wav("sound", 16_000, &samples("甲"));
    folder
        .write("a.csv", "id,text\n1,甲\n2,\n")
        .write("v.toml", "backend = 'command'\ncommand = ['sh', '-c', 'cat sound', 'hunter2']");
    let run = format!("run {place}a.csv --voice v.toml {asr}");
    let is_private = || {
        folder.run("audit --html page.html");
        let published = [folder.ok("runs --json").stdout, folder.run("audit --json").stdout, folder.read("page.html")];
        published.iter().all(|text| text.contains("a.csv") && !text.contains(&place) && !text.contains("hunter2"))
    };
    folder.run(&run).exits(1);
    assert!(is_private() && !is_on_disk(&folder, "hunter2") && !is_on_disk(&folder, &place));

    let as_released = format!(
        "UPDATE runs SET corpus = json_remove(json_set(corpus, '$.path', '{place}a.csv'), '$.place'), settings = json_remove(
            json_set(settings, '$.voices.v.command', json_array('sh', '-c', 'cat sound', 'hunter2')), '$.voices.v.arguments_sha256');
        UPDATE failures SET reason = '{place}' || reason"
    );
    folder.sql(as_released.leak());
    assert!(is_private());
    folder.run(&run).exits(1).says("1 done, 1 failed");
    assert!(is_private());
}

#[test]
fn a_voice_that_repeats_its_command_as_it_fails_does_not_get_it_published() {
    let folder = Folder::new();
    let (asr, script) = (Services::start(&folder, || {}).asr, folder.path("say.sh"));
    folder.write("say.sh", "echo usage: $0 $* >&2; exit 1").write("a.txt", "書店");
    let command = json!(["sh", script, "--licence", "hunter2hunter2", "--with=swordfish", "--speed", "1.5"]);
    folder.write("v.toml", format!("backend = 'command'\ncommand = {command}"));
    folder.run(&format!("run a.txt --voice v.toml {asr}")).exits(1);
    let reason = folder.sql("SELECT reason FROM failed").concat();
    assert!(reason.ends_with("usage: say.sh --licence [secret] --with=[secret] --speed 1.5\""), "{reason}");
}

#[test]
fn a_row_with_many_texts_is_stored_once_through_an_update_and_a_merge() {
    let folder = Folder::new();
    let row = |note: &str| json!({ "id": 1, "note": note, "m": vec!["前面是飲料店"; 300] }).to_string();
    let run = |update| {
        let mut options = mishear::ReadOptions::default();
        options.text_columns = vec!["$.m[*]".into()];
        let job = mishear::Job::new(mishear::Corpus::read_with(folder.path("chat.jsonl"), &options).unwrap());
        folder
            .database(async |database| Engines::default().install(job).update(update).run(database).await)
            .unwrap()
            .takes
    };
    for (note, update) in [("old", false), ("new", true)] {
        folder.write("chat.jsonl", row(note));
        assert_eq!(run(update), 300);
    }
    assert_eq!(folder.sql("SELECT count(*) || (fields ->> 'note') FROM pairs GROUP BY fields"), ["300new"]);
    folder.ok("merge mishear.db --db all.db");
    assert_eq!(folder.ok("export --replace --db all.db").json()["m"][299], "前面是飲料電");
    for name in ["mishear.db", "all.db"] {
        assert!(folder.path(name).metadata().unwrap().len() < 300 * row("").len() as u64 / 4);
    }
}

#[test]
fn runs_names_the_voices_and_conditions_that_were_really_heard() {
    let (folder, engines) = with_services();
    folder
        .write("pairs.csv", "text,asr_text,voice,condition\n甲,甲,amy,street\n乙,丙,bo,street\n")
        .ok("score pairs.csv");
    folder.write("real.csv", "text,audio\n甲,a.wav\n").write_wav("a.wav", 16_000, &samples("甲"));
    folder.ok(&format!("run real.csv {}", engines.trim_start_matches("--voice service.toml ")));
    let runs = folder.ok("runs --json").json();
    let heard = [0, 1].map(|run| json!([runs[run]["voices"], runs[run]["conditions"]]));
    assert_eq!(heard, [json!([["amy", "bo"], ["street"]]), json!([[], ["clean"]])]);
    assert!(!(folder.ok("runs").prints("amy,bo").stdout + &runs.to_string()).contains(mishear::Voice::DEFAULT));
}

#[test]
fn an_imported_pair_is_read_back_with_its_own_voice_and_condition() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text,voice,condition\n甲,甲,amy,street\n乙,丙,,\n").ok("score a.csv");
    let expected = json!([["amy", "street"], [null, "clean"]]);
    let takes = folder.database(async |database| {
        let mut takes = database.takes("a", &Default::default()).await?;
        let takes = [takes.try_next().await?.unwrap(), takes.try_next().await?.unwrap()];
        let pairs = database.pairs("a").await?.into_iter().map(|pair| (pair.voice, pair.condition));
        Ok(json!([takes.map(|take| (take.voice, take.condition)), Vec::from_iter(pairs)]))
    });
    assert_eq!(takes.unwrap(), json!([expected, expected]));
    assert_eq!(folder.ok("audit --by condition --json").json()["groups"][0]["value"], "clean");
    let records = folder.ok("export").json_lines();
    assert_eq!(json!([0, 1].map(|row| [&records[row]["voice"], &records[row]["condition"]])), expected);
}

#[test]
fn a_model_is_saved_only_where_nothing_is_lost_and_only_if_the_command_can_go_on() {
    let folder = Folder::new();
    folder.write("real.csv", PAIRS).write("a.txt", "書店").write("notes", "mine").ok("score real.csv");
    for (options, refusal) in
        [("notes", "--force"), ("a.txt --force", "is an input"), ("mishear.db --force", "is a database")]
    {
        folder.run(&format!("simulate a.txt --like real --save {options}")).exits(2).says(refusal);
    }
    folder.run("simulate a.txt --like real --save new --repeats 0").exits(2);
    assert_eq!((folder.read("notes"), folder.read("a.txt")), ("mine".into(), "書店".into()));
    assert!(!folder.path("new").exists() && folder.sql("SELECT name FROM runs") == ["real"]);
    for options in ["new", "new", "notes --force"] {
        folder.ok(&format!("simulate a.txt --like real --save {options}"));
    }
    assert_eq!(fs::read(folder.path("notes")).unwrap(), fs::read(folder.path("new")).unwrap());
}

#[test]
fn the_same_rows_in_another_file_need_no_update() {
    let folder = Folder::new();
    folder.write("real.csv", PAIRS).ok("score real.csv");
    let lines = ["score a.csv", "simulate a.csv --like real --name drawn"];
    let hashes = [PAIRS.to_owned(), PAIRS.replace('\n', "\r\n")].map(|content| {
        lines.iter().for_each(|line| drop(folder.write("a.csv", &content).ok(line)));
        folder.sql("SELECT DISTINCT corpus ->> 'sha256' FROM runs WHERE name != 'real'")
    });
    assert!(hashes[0] != hashes[1] && hashes[1].len() == 1);
    for other in [format!("{PAIRS}3,甲,甲\n"), "id,text,asr_text\n2,銀行,銀行\n1,書店,書電\n".into()] {
        lines.iter().for_each(|line| drop(folder.write("a.csv", &other).run(line).exits(2).says("--update")));
    }
}

#[test]
fn a_misspoken_take_is_counted_beside_the_cer_and_not_in_it() {
    let (folder, engines) = with_services();
    let run = format!("run a.txt {engines} --norm standard@3");
    folder.write("a.txt", "書店\n公園").ok(&run);
    folder.sql("UPDATE takes SET flags = iif(errors, '', 'short_audio')");
    folder.ok(&run).says("corpus CER 0.5000, without 1 misspoken take");
    folder.ok("runs").prints("0.5000 without 1 misspoken");
}

#[test]
fn a_run_is_not_removed_while_a_reader_would_keep_its_text_on_the_disk() {
    let folder = Folder::new();
    folder.write("a.csv", PAIRS).ok("score a.csv");
    let reader = rusqlite::Connection::open(folder.path("mishear.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM runs").unwrap();
    folder.run("remove a").exits(2).says("another process is reading");
    reader.execute_batch("COMMIT").unwrap();
    folder.ok("remove a").says("2 takes");
}
