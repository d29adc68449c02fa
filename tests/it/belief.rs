//! `belief generate`, `solve` and `eval`, with no model.

use serde_json::{Value, json};

use crate::belief_bearing::{ARIA, write_wav};
use crate::harness::{Folder, json_lines};

/// A sees B's left cheek, 2 m to the north, and then keeps still.
pub fn evidence(id: impl Into<Value>) -> Value {
    let frame = json!({
        "is_static": true, "distance": "2", "direction": "0", "visibility_to_camera": "visible",
        "b_orientation_to_camera": "front-left", "b_orientation_confidence": 0.9, "description": { "waits": { "sofa": "left" } },
        "a_world": [0, 0, 0], "a_orientation_deg": 0,
    });
    json!({
        "id": id.into(), "start_time": "0:00.000", "end_time": "0:01.000", "visual_evidence": { "key_frames": { "0:00.000": frame } },
        "a_world_at_clip_end": [0, 0, 0], "a_orientation_deg_at_clip_end": 0, "truth": { "belief_direction": "front-left" },
    })
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn accuracies(result: &Value) -> Vec<f64> {
    result["methods"].as_array().unwrap().iter().map(|method| method["accuracy"].as_f64().unwrap()).collect()
}

#[test]
fn exact_evidence_is_solved_and_each_part_of_it_is_needed() {
    let folder = Folder::new();
    folder.ok("belief generate --out s --exact --scenes 1600 --seed 5");
    let result = folder.ok("belief eval s/scenes.jsonl --ablations --json").json();
    let [whole, no_audio, partial, neither, last_seen] = accuracies(&result)[..] else { panic!("{result}") };
    assert!(
        whole >= 0.99 && no_audio < whole - 0.02 && neither < partial && last_seen < no_audio,
        "{:?}",
        accuracies(&result)
    );
    let counts =
        |groups: &Value| Vec::from_iter(groups.as_object().unwrap().values().map(|group| group["clips"].clone()));
    assert_eq!(
        [counts(&result["by_visibility"]), counts(&result["by_level"])].concat(),
        [400, 400, 400, 400, 800, 800]
    );
    folder.ok("belief eval s/scenes.jsonl").prints("SIMULATED").prints("B only sees A");
}

#[test]
fn scenes_are_solved_only_at_the_back_angle_of_their_truth() {
    let folder = Folder::new();
    folder.ok("belief generate --out s --exact --scenes 80 --back-angle 150");
    let (same, usual) = ("belief eval s/scenes.jsonl --json --back-angle 150", "belief eval s/scenes.jsonl --json");
    assert!(folder.ok(same).json()["by_level"]["simple"]["accuracy"].as_f64().unwrap() > 0.95);
    assert_eq!(
        folder.run(usual).exits(1).says("its back_angle is 150, and the solver's is 120").json()["left_out"],
        40
    );
}

#[test]
fn errors_come_at_the_rate_that_is_set_on_the_same_scenes() {
    let folder = Folder::new();
    let generate = |options: &str| {
        folder.ok(&format!("belief generate --out s --force --exact{options}"));
        json_lines(&folder.read("s/scenes.jsonl"))
    };
    let (exact, noisy) = (generate(""), generate(" --orientation-error 0.3"));
    assert!(exact == generate("") && exact != generate(" --seed 1"));
    assert!(exact.iter().zip(&noisy).all(|(a, b)| a["truth"] == b["truth"]));
    let seen = |rows: &[Value]| {
        let frames = rows.iter().flat_map(|row| row["visual_evidence"]["key_frames"].as_object().unwrap().values());
        Vec::from_iter(frames.filter_map(|frame| frame.get("b_orientation_to_camera").cloned()))
    };
    let wrong = seen(&exact).iter().zip(&seen(&noisy)).filter(|(a, b)| a != b).count();
    assert!((wrong as f64 / seen(&exact).len() as f64 - 0.3).abs() < 0.03, "{wrong}");
    folder.run("belief generate --out s --scenes 8").exits(2).says("--force");
}

#[test]
fn the_bearings_that_are_measured_from_a_scenes_audio_are_near_the_true_ones() {
    let folder = Folder::new();
    folder.ok("belief generate --out s --exact --scenes 4 --keep-audio");
    let mut errors = Vec::new();
    for row in json_lines(&folder.read("s/scenes.jsonl")) {
        let heard = folder.ok(&format!("belief bearing s/{}", row["audio"].as_str().unwrap())).json_lines();
        for sound in row["audio_evidence"].as_array().unwrap() {
            let found =
                heard[(4.0 * sound["time"].as_f64().unwrap()) as usize]["angle"].as_f64().unwrap_or(f64::INFINITY);
            errors.push(((found - sound["angle"].as_f64().unwrap() + 540.0) % 360.0 - 180.0).abs());
        }
    }
    assert!(errors.iter().filter(|error| **error < 8.0).count() > errors.len() * 9 / 10, "{errors:?}");
}

#[test]
fn a_bad_row_gets_a_clear_error_and_costs_only_itself() {
    let folder = Folder::new();
    write_wav(&folder, "two.wav", 16_000, &ARIA[..2], &[Some(0.0)]);
    write_wav(&folder, "seven.wav", 16_000, &ARIA, &[Some(90.0); 4]);
    let frame = &evidence(0)["visual_evidence"]["key_frames"]["0:00.000"];
    let frames = |frames: Value| json!({ "key_frames": frames });
    let cases = [
        ("audio", json!("two.wav"), "two.wav: it has 2 channels, and the array aria has 7"),
        ("a_world_at_clip_end", Value::Null, "A's pose lacks a_world_at_clip_end"),
        (
            "visual_evidence",
            frames(json!({ "0:00.500": { "visibility_to_camera": "occluded" } })),
            "pose is missing at 0:00.500",
        ),
        (
            "visual_evidence",
            frames(json!({ "0:01.000": frame, "0:00.500": frame })),
            "out of order: 0:00.500 comes after 0:01.000",
        ),
        ("visual_evidence", frames(json!({ "0:09.000": frame })), "outside the clip"),
        ("start_time", json!(2), "out of order: it starts at 0:02.000"),
        (
            "audio_evidence",
            json!([{ "time": 0.5, "angle": 1 }, { "time": 0.25, "angle": 1 }]),
            "audio_evidence: the times are out of order",
        ),
        ("audio_evidence", json!([{ "time": 0.5, "bearing": 1 }]), "it has no angle"),
        ("level", json!("easy"), "no level \"easy\""),
        ("id", json!(0), "its id is also on line 1"),
    ];
    let mut rows = Vec::from_iter((0..=cases.len() + 1).map(evidence));
    cases.iter().zip(&mut rows[1..]).for_each(|((name, value, _), row)| row[name] = value.clone());
    rows[cases.len() + 1]["audio"] = "seven.wav".into();
    let output = folder.write("e.jsonl", lines(&rows) + "{\"id\": \"cut\n").run("belief solve e.jsonl").exits(1);
    let beliefs = output.says("e.jsonl, line 3 (id 2): A's pose").says("e.jsonl, line 13").json_lines();
    assert_eq!(beliefs[0], json!({ "id": 0, "belief_direction": "front-left" }));
    assert_eq!((beliefs.len(), &beliefs[11]["belief_direction"]), (13, &json!("front-right")));
    for ((.., cause), belief) in cases.iter().zip(&beliefs[1..]) {
        assert!(belief["belief_direction"].is_null() && belief["error"].as_str().unwrap().contains(cause), "{belief}");
    }
    let result = folder.run("belief eval e.jsonl --json").exits(1).json();
    assert_eq!([&result["clips"], &result["left_out"], &result["accuracy"]], [&json!(2), &json!(11), &json!(0.5)]);
    assert!(!folder.path("mishear.db").exists());
}

#[test]
fn the_simple_level_and_the_field_of_view_can_be_set() {
    let (folder, mut row) = (Folder::new(), evidence("a"));
    row["visual_evidence"]["key_frames"]["0:00.000"]["b_orientation_to_camera"] = "back-left".into();
    folder.write("e.jsonl", lines(&[row]));
    let solve = |options: &str| folder.ok(&format!("belief solve e.jsonl --explain {options}")).json();
    assert_eq!(
        ["--level simple", "--level simple --back-angle 150"].map(|line| solve(line)["belief_direction"].clone()),
        ["back", "left"]
    );
    assert_eq!(
        ["--field-of-view 120", "--field-of-view 300"].map(|line| solve(line)["pathway"].clone()),
        ["audio", "visual"]
    );
}

#[test]
fn beliefs_from_a_file_are_scored_and_one_that_is_no_answer_is_wrong() {
    let folder = Folder::new();
    let beliefs = [(1, json!("Front_Left")), (2, json!("north")), (3, Value::Null)];
    folder.write("e.jsonl", lines(&[1, 2, 3, 4].map(evidence)));
    folder.write(
        "p.jsonl",
        lines(&beliefs.map(|(id, belief)| json!({ "id": id.to_string(), "belief_direction": belief }))),
    );
    let result = folder
        .run("belief eval e.jsonl --predictions p.jsonl --json")
        .exits(1)
        .says("(id 4): p.jsonl has no belief")
        .json();
    assert_eq!([&result["accuracy"], &result["unanswered"]], [&json!(1.0 / 3.0), &json!(2)]);
}

#[test]
fn savvys_question_is_answered_from_the_other_wearers_recording_at_the_guest_times() {
    let folder = Folder::new();
    let question = |id: u8, task: &str| {
        json!({
            "id": id, "video_id": "aea/loc1_rec1", "task": task, "level": "hard", "groundtruth": "B",
            "options": ["A: front-left", "B: front-right", "C: back-left", "D: back-right"],
            "anno_value": { "zero_base_start_time": 30, "zero_base_stop_time": 31, "guest_zero_base_start_time": 10, "guest_zero_base_stop_time": 11 },
        })
    };
    folder.write(
        "q.json",
        format!("{:#}", json!([question(1, "spatial_temporal_audio_direction_ego"), question(2, "distance")])),
    );
    std::fs::create_dir_all(folder.path("r/aea/loc1_rec2")).unwrap();
    let second = |angles: [i32; 4]| {
        angles.map(|angle| json!({ "angle": angle, "direction": "right", "distance": 2, "clip_energy": 0.1, "cdr": 1 }))
    };
    folder.write(
        "r/aea/loc1_rec2/audio_track_results.json",
        json!({ "10": second([0, 0, 90, 90]), "30": second([0; 4]), "9": second([0; 4]) }).to_string(),
    );
    let row = json!({
        "id": "1", "a_world_at_clip_end": [0, 0, 0], "a_orientation_deg_at_clip_end": 0,
        "visual_evidence": { "key_frames": { "0:10.000": evidence(0)["visual_evidence"]["key_frames"]["0:00.000"] } },
    });
    let result = folder
        .write("e.jsonl", lines(&[row]))
        .ok("belief eval e.jsonl --savvy q.json --recordings r --ablations --json")
        .json();
    assert_eq!((accuracies(&result), &result["simulated"]), (vec![1.0, 0.0, 1.0, 0.0, 0.0], &json!(false)));
}

#[test]
fn savvys_own_voice_is_no_bearing_and_its_questions_about_objects_are_left_out() {
    let folder = Folder::new();
    let question = |id: &str, event: Value| {
        json!({
            "id": id, "video_id": "aea/loc1_rec1", "task": "spatial_temporal_audio_direction_ego", "level": "hard",
            "groundtruth": "A", "options": ["A: front-left", "B: front-right"], "anno_value": event,
        })
    };
    let speech = |is_me_speak: bool| json!({ "modality": "speech", "is_me_speak": is_me_speak, "guest_zero_base_start_time": 0, "guest_zero_base_stop_time": 1 });
    let object =
        json!({ "modality": "sound", "object": "kettle", "zero_base_start_time": 0, "zero_base_stop_time": 1 });
    folder.write(
        "q.json",
        json!([question("a", speech(false)), question("b", speech(true)), question("c", object)]).to_string(),
    );
    std::fs::create_dir_all(folder.path("r/loc1_rec2")).unwrap();
    let solve = "belief solve e.jsonl --savvy q.json --recordings r";
    folder.write("e.jsonl", lines(&["a", "b", "c"].map(evidence)));
    folder.run(solve).exits(1).says("(id \"b\"): audio_evidence: cannot read");

    let track = json!({ "0": ([0, 0, 90, 90].map(|angle| json!({ "angle": angle }))) });
    let beliefs = folder.write("r/loc1_rec2/audio_track_results.json", track.to_string()).ok(solve).json_lines();
    assert_eq!(Vec::from_iter(beliefs.iter().map(|row| &row["belief_direction"])), ["front-left", "front-right"]);
}

#[test]
#[cfg(unix)]
fn a_recording_is_read_once_for_all_its_clips() {
    let folder = Folder::new();
    write_wav(&folder, "a.wav", 16_000, &ARIA, &[Some(0.0), Some(0.0), Some(90.0), Some(90.0)]);
    let clip = |id| {
        let mut clip = evidence(id);
        clip["audio"] = "/dev/stdin".into();
        clip
    };
    // A pipe gives its bytes only once.
    let mut child =
        folder.write("e.jsonl", lines(&[1, 2, 3].map(clip))).command("belief solve e.jsonl").spawn().unwrap();
    std::io::copy(&mut std::fs::File::open(folder.path("a.wav")).unwrap(), &mut child.stdin.take().unwrap()).unwrap();
    let beliefs = json_lines(&String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(Vec::from_iter(beliefs.iter().map(|row| &row["belief_direction"])), ["front-right"; 3]);
}

#[test]
fn generate_writes_nothing_when_a_file_is_in_its_way() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("s")).unwrap();
    let generate = "belief generate --out s --exact --scenes 1 --keep-audio";
    folder.write("s/scenes.jsonl", "mine").run(generate).exits(2).says("--force");
    assert_eq!((folder.read("s/scenes.jsonl"), folder.path("s/audio").exists()), ("mine".into(), false));
    folder.write("s/scenes.jsonl", "SQLite format 3\0").run(&format!("{generate} --force")).exits(2).says("database");
}
