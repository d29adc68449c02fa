//! The parts of `belief` that ask a model, against an endpoint on the loopback address.

use std::process::Command;

use base64::Engine;
use serde_json::{Value, json};

use crate::belief::{evidence, lines};
use crate::belief_bearing::{ARIA, write_wav};
use crate::harness::Folder;
use crate::mock::Mock;

/// It gives these replies in turn. An empty one stands for a request that the server rejects.
fn model(replies: Vec<String>) -> (Mock, String) {
    let mock = Mock::start(move |number, _| match &replies[number % replies.len()] {
        reply if reply.is_empty() => (400, b"too large".into()),
        reply => (200, json!({ "choices": [{ "message": { "content": reply } }] }).to_string().into()),
    });
    let options = format!("--base-url {} --model m -j 1", mock.url);
    (mock, options)
}

fn content(mock: &Mock, number: usize) -> Value {
    serde_json::from_str::<Value>(&mock.asked()[number].body).unwrap()["messages"][0]["content"].take()
}

/// The bytes of each picture in a request, with the text before it.
fn pictures(content: &Value) -> Vec<(String, Vec<u8>)> {
    let picture = |[text, image]: &[Value; 2]| {
        let (_, data) = image["image_url"]["url"].as_str().unwrap().split_once(";base64,").unwrap();
        (text["text"].as_str().unwrap().into(), base64::engine::general_purpose::STANDARD.decode(data).unwrap())
    };
    content.as_array().unwrap().as_chunks().0.iter().map(picture).collect()
}

fn observation(time: &str) -> String {
    let mut frame = evidence(0)["visual_evidence"]["key_frames"]["0:00.000"].take();
    // A pose that the model makes up is not taken.
    frame["a_world"] = json!([9, 9, 9]);
    format!("Here it is:\n```json\n{}\n```", json!({ "key_frames": { time: frame } }))
}

/// `frames/` has the pictures 1 to 11, each of which ends in its number.
fn with_frames() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("frames")).unwrap();
    for number in 1..=11 {
        folder.write(&format!("frames/{number}.jpg"), [0xFF, 0xD8, 0xFF, number]);
    }
    folder
}

#[test]
fn an_observation_gets_poses_and_bearings_and_can_be_solved() {
    let (folder, (mock, options)) = (with_frames(), model(vec![observation("0:01.000")]));
    write_wav(&folder, "a.wav", 16_000, &ARIA, &[Some(-40.0); 8]);
    let poses = json!([{ "time": 0, "a_world": [0, 0, 0], "a_orientation_deg": 350 }, { "time": 2, "a_world": [2, 0, 0], "a_orientation_deg": 30 }]);
    let clip = json!({ "id": "a", "video": "frames", "fps": 5, "audio": "a.wav", "poses": poses });
    let line = format!("belief observe c.jsonl --frames 3 {options}");
    let output = folder.write("c.jsonl", lines(&[clip])).ok(&line);
    let sent = pictures(&content(&mock, 0)).into_iter().map(|(text, bytes)| format!("{text}{}", bytes[3]));
    assert_eq!(Vec::from_iter(sent), ["Frame at 0:00.000:1", "Frame at 0:01.000:6", "Frame at 0:02.000:11"]);

    let (row, frame) = (output.json(), &output.json()["visual_evidence"]["key_frames"]["0:01.000"]);
    assert_eq!([&frame["a_world"], &frame["a_orientation_deg"]], [&json!([1.0, 0.0, 0.0]), &json!(10.0)]);
    assert_eq!([&row["a_world_at_clip_end"][0], &row["audio_evidence"][7]["angle"]], [2.0, -40.0]);
    folder.pipe(&output.stdout, "belief solve -").exits(0).prints("front-left");
    // The reply is stored by the pictures' hashes.
    assert_eq!((folder.ok(&line).stdout, mock.asked().len()), (output.stdout, 1));
    assert!(!folder.sql("SELECT request FROM replies")[0].contains("base64"));
    folder.write("frames/6.jpg", [0xFF, 0xD8, 0xFF, 0]).ok(&line).says("1 to ask");
}

#[test]
fn ffmpeg_cuts_the_frames_that_their_times_name() {
    let (folder, (mock, options)) = (Folder::new(), model(vec![observation("0:02.900")]));
    let ffmpeg = |line: &str| {
        let mut command = Command::new("ffmpeg");
        command.args(line.split(' ')).current_dir(folder.path("")).output().expect("ffmpeg is installed").stdout
    };
    // Each of its 30 frames is 8 brighter than the one before.
    ffmpeg("-f lavfi -i color=s=64x32:r=10:d=3,format=gray,geq=lum=N*8 -c:v ffv1 file:-a:b.mkv");
    let output =
        folder.ok(&format!("belief observe {options} --frames 3 --longest-side 16 --assume-still -- -a:b.mkv"));
    for ((text, bytes), (time, frame)) in
        pictures(&content(&mock, 0)).iter().zip([("0:00.000", 0), ("0:01.500", 15), ("0:02.900", 29)])
    {
        folder.write("sent.jpg", bytes);
        let pixels = ffmpeg("-i sent.jpg -f rawvideo -pix_fmt gray -");
        assert!(
            text.contains(time) && pixels.len() == 16 * 8 && pixels[0].abs_diff(8 * frame) < 4,
            "{text} {pixels:?}"
        );
    }
    folder.pipe(&output.stdout, "belief solve -").exits(0).prints("front-left");
    folder
        .write("b.mp4", "no video")
        .run(&format!("belief observe b.mp4 {options}"))
        .exits(1)
        .says("ffprobe cannot read");
}

#[test]
fn a_malformed_observation_costs_its_own_clip_and_counts_as_wrong() {
    let good = observation("0:00.000");
    let replies = [
        good.replace("front-left", "left"),
        "I see a room.".into(),
        good.replace("0:00.000", "0:59.000"),
        String::new(),
        good,
    ];
    let (folder, (_mock, options)) = (with_frames(), model(replies.into()));
    let clip = |end: u8| json!({ "id": end, "video": "frames", "end_time": end, "truth": { "belief_direction": "front-left" } });
    folder.write("c.jsonl", lines(&[1, 2, 3, 4, 5, 60].map(clip)));
    let output = folder.run(&format!("belief observe c.jsonl --assume-still {options}")).exits(1);
    let output = output
        .says("line 1 (id 1): the reply is malformed: the frame \"0:00.000\": b_orientation_to_camera: \"left\" is not one of")
        .says("it has no JSON object; it begins \"I see a room.\"")
        .says("the frame at 0:59.000 is outside the clip")
        .says("(id 4): there is no reply")
        .says("has no frames for 0:00.000 to 1:00.000");
    let result = folder.pipe(&output.stdout, "belief eval - --json").exits(1).json();
    assert_eq!(["accuracy", "unanswered", "left_out"].map(|name| result[name].as_f64().unwrap()), [0.25, 3.0, 2.0]);
}

#[test]
fn a_language_model_gets_just_the_context_that_is_asked_for_and_never_the_truth() {
    let reply =
        r#"<think>{"belief_direction": "front-left"}</think>{"belief_direction": "back-left", "pathway": "audio"}"#;
    let ((mock, options), folder, mut row) = (model(vec![reply.into()]), Folder::new(), evidence("a"));
    row["audio_evidence"] = json!([{ "time": 0.5, "angle": 77 }]);
    folder.write("e.jsonl", lines(&[row]));
    let result = folder.ok(&format!("belief eval e.jsonl --solver llm --ablations --json {options}")).json();
    assert_eq!(
        [&result["method"], &result["accuracy"], &result["methods"][4]["accuracy"]],
        [&json!("m, llm"), &json!(0.0), &json!(1.0)]
    );
    let has = |number| {
        ["sofa", "\"distance\"", "77", "truth"].map(|part| content(&mock, number).as_str().unwrap().contains(part))
    };
    assert_eq!([0, 1, 2, 3].map(has).map(|has| has.map(u8::from)), [[1, 1, 1, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0; 4]]);

    let line = format!("belief solve e.jsonl --solver llm {options}");
    assert_eq!(folder.ok(&format!("{line} --explain --json-schema")).json()["pathway"], "audio");
    assert!(mock.asked()[4].body.contains("response_format") && !mock.asked()[3].body.contains("response_format"));
    folder.run(&format!("{line} --level simple")).exits(1).says("\"back-left\" is not one of left, right, back");
}

#[test]
fn the_baselines_ask_about_the_frames_outright() {
    let (folder, (mock, options)) = (with_frames(), model(vec![r#"{"belief_direction": "left"}"#.into()]));
    folder.write(
        "c.jsonl",
        lines(&[json!({ "id": 1, "video": "frames", "level": "simple", "truth": { "belief_direction": "left" } })]),
    );
    for (number, (solver, words)) in
        [("ego", "You are wearing"), ("exo", "two people, A and B")].into_iter().enumerate()
    {
        assert_eq!(
            folder.ok(&format!("belief eval c.jsonl --solver {solver} --json {options}")).json()["accuracy"],
            1.0
        );
        let content = content(&mock, number);
        assert!(pictures(&content).len() == 8 && content[16]["text"].as_str().unwrap().contains(words));
    }
}
