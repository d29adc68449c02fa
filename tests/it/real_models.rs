//! Text through Kokoro and Whisper into SQLite, by way of the binary. The first run downloads them.

use crate::harness::{Folder, wav_samples};
use crate::postgres::Postgres;

#[test]
fn text_is_spoken_heard_scored_and_stored() {
    let folder = Folder::with_models();
    folder.write("a.csv", "id,text\nbank,我現在在銀行，前面是S2出口\nface,😀\nmixed,今天天氣很好😀\n");
    folder.run("run a.csv").exits(1).says("row \"face\" failed").says("\"😀\" cannot be spoken").says("3/3");

    let heard = folder.sql("SELECT asr_text FROM pairs");
    assert!(heard[0].contains("銀行") && heard[0].contains("S") && heard[1].contains("很好"), "{heard:?}");
    assert_eq!(folder.sql("SELECT id || ' ' || flags FROM pairs WHERE cer < 0.3"), ["bank ", "mixed unspoken"]);
    assert_eq!(folder.sql("SELECT id || ' ' || stage FROM failed"), ["face speak"]);

    // `say` gives the very samples that were heard, and as a recording they are heard the same.
    folder.ok("say 今天天氣很好😀");
    let stored = folder.path("mishear.db.audio").join(&folder.sql("SELECT audio FROM pairs")[1]);
    assert_eq!(wav_samples(&folder.path("say.wav")), wav_samples(&stored));
    folder.write_wav("silent.wav", 16_000, &[0; 16_000]);
    folder.write_wav("click.wav", 16_000, &[9000, -9000]);
    folder.write("b.csv", "text,audio\n甲,say.wav\n乙,silent.wav\n丙,click.wav\n丁,b.csv\n");
    folder.run("run b.csv").exits(1).says("is silent").says("too short").says("not a readable WAV");
    assert_eq!(folder.sql("SELECT asr_text FROM pairs WHERE run = 'b'"), heard[1..]);

    // Whisper writes something for any window, but it knows that this one has no speech.
    let hiss =
        std::iter::successors(Some(1_u32), |state| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
    folder.write_wav("hiss.wav", 16_000, &Vec::from_iter(hiss.take(48_000).map(|state| (state >> 25) as i16 - 64)));
    folder.write("c.csv", "text,audio\n甲,hiss.wav\n").ok("run c.csv");
    assert_eq!(folder.sql("SELECT asr_text || flags FROM pairs WHERE run = 'c'"), ["empty"]);
}

#[test]
fn tokens_and_alternatives_leave_the_transcript_as_it_is_and_their_times_are_those_of_the_audio() {
    let folder = Folder::with_models();
    folder.ok("say 我現在在銀行，前面是音樂廳");
    let speech = wav_samples(&folder.path("say.wav"));
    // Too long for one window, so it is cut in its silence.
    folder.write_wav("long.wav", 16_000, &[&speech[..], &vec![0; 40 * 16_000 - speech.len()], &speech].concat());
    folder.write("a.csv", "text,audio\n銀行,say.wav\n銀行,long.wav\n");
    let [plain, detailed, beam, prompted] =
        ["", " --tokens --alternatives 4", " --beam-size 3 --no-timestamps", " --initial-prompt 简体中文，这样写。"]
            .map(|options| {
                let db = options.len();
                folder.ok(&format!("run a.csv --db {db}.db{options}"));
                folder.ok(&format!("export --db {db}.db")).json_lines()
            });
    for (take, plain) in detailed.iter().zip(&plain) {
        let texts = |list: &str| {
            Vec::from_iter(take[list].as_array().unwrap().iter().map(|each| each["text"].as_str().unwrap()))
        };
        assert!(take["asr_text"] == plain["asr_text"] && take["asr_text"] == texts("tokens").concat(), "{take}");
        assert!(
            texts("alternatives").len() == 4 && texts("alternatives").iter().any(|text| take["asr_text"] == *text),
            "{take}"
        );
    }
    let banks = |take: usize| {
        let tokens = detailed[take]["tokens"].as_array().unwrap().iter().filter(|token| token["text"] == "行");
        Vec::from_iter(tokens.map(|token| token["start"].as_f64().unwrap()))
    };
    let (alone, twice) = (banks(0)[0], banks(1));
    assert!(
        (0.8..2.0).contains(&alone) && (twice[0] - alone).abs() < 0.2 && (twice[1] - 40.0 - alone).abs() < 0.2,
        "{twice:?}"
    );
    assert!(beam[0]["asr_text"].as_str().unwrap().contains("前面是"), "{beam:?}");
    assert!(
        prompted[0]["asr_text"].as_str().unwrap().contains("银行")
            && plain[0]["asr_text"].as_str().unwrap().contains("銀行")
    );
    folder.run(&format!("run a.csv --initial-prompt {}", "鬱".repeat(200))).exits(2).says("at most 223 tokens");
}

#[test]
fn no_kill_number_of_jobs_shard_or_queue_changes_a_byte() {
    let folder = Folder::with_models();
    folder.write("a.txt", "前面是酒吧1\n左邊是飲料店4\n後面是音樂廳\n右邊是K7出口\n");
    folder.ok("run a.txt --jobs 2 --db whole.db");
    let whole = folder.ok("export --db whole.db").stdout;

    assert_eq!(folder.start("run a.txt --jobs 1").after("1/4").signal("KILL").code, None);
    assert!((1..4).contains(&folder.sql("SELECT id FROM pairs").len()));
    folder.ok("run a.txt --jobs 1");
    assert_eq!(folder.ok("export").stdout, whole);

    folder.ok("run a.txt --shard 0/2 --db 0.db");
    folder.ok("run a.txt --shard 1/2 --db 1.db");
    folder.ok("merge 0.db 1.db --db merged.db");

    let server = Postgres::start();
    let workers = [(); 2].map(|()| folder.start(&format!("worker --jobs 1 --queue {}", server.url)).after("waiting"));
    folder.ok(&format!("run a.txt --db queued.db --queue {}", server.url));
    drop(workers);
    for db in ["merged.db", "queued.db"] {
        assert_eq!(
            (&folder.ok(&format!("export --db {db}")).stdout, folder.audio(db)),
            (&whole, folder.audio("whole.db"))
        );
    }

    folder.without_models().ok("run a.txt").says("4 done");
}

#[test]
fn speakers_tokens_and_alternatives_are_the_same_on_a_worker_and_in_merged_shards() {
    let (folder, server) = (Folder::with_models(), Postgres::start());
    let run = "run a.txt --speakers everyday --mergers taiwan --trim-encoder --tokens --alternatives 3";
    folder.write("a.txt", "前面是書店\n左邊是銀行\n");
    (0..2).for_each(|shard| drop(folder.ok(&format!("{run} --shard {shard}/2 --db {shard}.db"))));
    folder.ok("merge 0.db 1.db");
    let worker = folder.start(&format!("worker --jobs 1 --queue {}", server.url)).after("waiting");
    folder.ok(&format!("{run} --db queued.db --queue {}", server.url));
    drop(worker);
    let merged = folder.ok("export").prints(r#""speaker":"s"#).prints("logprob").stdout;
    assert_eq!(
        (folder.ok("export --db queued.db").stdout, folder.audio("queued.db")),
        (merged, folder.audio("mishear.db"))
    );
}

#[test]
fn each_signal_stops_a_run_cleanly() {
    let folder = Folder::with_models();
    folder.write("a.txt", (1..30).map(|n| format!("{n}號\n")).collect::<String>());
    for (round, signal) in (1..).zip(["INT", "TERM", "HUP"]) {
        folder.start("run a.txt --jobs 1").after(" left").signal(signal).exits(130).says("the same command resumes");
        assert!(folder.sql("SELECT id FROM pairs").len() >= round);
    }
    folder.ok("audit").prints(", 0 failed").prints("UNFINISHED");
}
