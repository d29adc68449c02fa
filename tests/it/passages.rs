//! A long text is spoken and heard in whole sentences.

use std::sync::atomic::Ordering;

use crate::harness::Folder;
use crate::stand_ins::Engines;

fn sentences() -> [String; 3] {
    ["一", "二", "三"].map(|number| format!("第{number}句，{}。", "好".repeat(35)))
}

#[test]
fn each_part_is_spoken_and_heard_alone_and_the_take_is_whole() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", sentences().concat());
    assert_eq!(folder.job("a.txt", |job| engines.install(job)).unwrap().takes, 1);
    let mut spoken = sentences();
    spoken.sort();
    assert_eq!((engines.take_spoken(), engines.heard.load(Ordering::SeqCst)), (spoken.into(), 3));
    assert_eq!(folder.sql("SELECT asr_text FROM pairs"), [sentences().concat()]);
    assert_eq!(folder.job("a.txt", |job| engines.install(job).update(true)).unwrap().lost_audio, 0);
    assert_eq!(engines.take_spoken(), [""; 0]);
}

#[test]
fn a_run_that_was_begun_with_whole_passages_goes_on_so() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", format!("書店\n{}", sentences().concat()));
    assert_eq!(folder.job("a.txt", |job| engines.install(job).limit(1)).unwrap().pending, 1);
    folder.sql("UPDATE runs SET settings = json_remove(settings, '$.whole_sentences')");
    assert_eq!(folder.job("a.txt", |job| engines.install(job)).unwrap().pending, 0);
    assert!(engines.take_spoken().contains(&sentences().concat()));
}
