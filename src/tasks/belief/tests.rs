//! The solver's rules on small cases, and its symmetries on generated ones.

use mishear_base::testing::seeded;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::clips::Clip;
use super::generate::row;
use super::{Clips, GenerateOptions, SolveOptions, Solver};

fn solve(row: Value) -> Value {
    let clips = Clips(vec![Clip { place: "here".into(), id: json!(1), row: Ok(row) }]);
    clips.solve(Solver::Geometry, &SolveOptions { explain: true, ..SolveOptions::default() }).unwrap().rows.remove(0)
}

/// A stands at the origin and looks north. B is 2 m ahead.
fn seen(orientation: &str, confidence: f64) -> Value {
    json!({
        "is_static": true, "distance": "2 m", "direction": "0°", "visibility_to_camera": "visible",
        "b_orientation_to_camera": orientation, "b_orientation_confidence": confidence,
        "a_world": [0, 0, 1.6], "a_orientation_deg": 0,
    })
}

/// With a frame each second. It ends at 5 s, with A at this place and heading.
fn clip(frames: &[Value], [x, y, heading]: [f64; 3]) -> Value {
    let frames =
        serde_json::Map::from_iter(frames.iter().enumerate().map(|(n, frame)| (format!("0:0{n}.000"), frame.clone())));
    json!({
        "start_time": "0:00.000", "end_time": "0:05.000", "visual_evidence": { "key_frames": frames },
        "a_world_at_clip_end": [x, y, 1.6], "a_orientation_deg_at_clip_end": heading,
    })
}

#[test]
fn a_walks_round_b_and_a_turn_of_the_head_changes_nothing() {
    // A sees B's left cheek, so B faces south-west. East of B is then behind B on the left.
    let cases = [
        ([0.0, 0.0, 0.0], "front-left", -45.0, "visual"),
        ([0.0, 0.0, 170.0], "front-left", -45.0, "visual"),
        ([-2.0, 2.0, 0.0], "front-right", 45.0, "visual"),
        ([0.0, 4.0, 0.0], "back-right", 135.0, "audio"),
        ([2.0, 2.0, 0.0], "back-left", -135.0, "audio"),
    ];
    for (pose, direction, angle, pathway) in cases {
        let belief = solve(clip(&[seen("front-left", 0.9)], pose));
        assert_eq!([&belief["belief_direction"], &belief["pathway"]], [direction, pathway], "{pose:?}");
        assert!((belief["angle"].as_f64().unwrap() - angle).abs() < 0.2, "{belief}");
    }
}

#[test]
fn the_last_reliable_frame_holds() {
    let hidden = |mut frame: Value| {
        frame["visibility_to_camera"] = "occluded".into();
        frame
    };
    let cases = [
        (seen("back-right", 0.75), "back-right"),
        (seen("back-right", 0.4), "front-left"),
        (hidden(seen("back-right", 1.0)), "front-left"),
    ];
    for (last, expected) in cases {
        let frames = [seen("front-left", 0.9), seen("front-left", 0.9), seen("front-left", 0.9), last];
        assert_eq!(solve(clip(&frames, [0.0; 3]))["belief_direction"], expected);
    }
    assert_eq!(solve(clip(&[], [0.0; 3]))["error_kind"], "unanswered");
}

#[test]
fn a_voice_shows_that_b_has_moved_but_one_echo_does_not() {
    // A has turned to the south. B, who faces south-west, is now heard on A's left, which is east.
    let heard = |angles: &[(f64, Option<f64>)]| {
        let sound = |(n, (angle, mirror)): (usize, &(f64, Option<f64>))| json!({ "time": 4.0 + n as f64 / 4.0, "angle": angle, "mirror_angle": mirror, "a_world": [0, 0, 0], "a_orientation_deg": 180 });
        let mut row = clip(&[seen("front-left", 0.9)], [0.0, 0.0, 180.0]);
        row["audio_evidence"] = angles.iter().enumerate().map(sound).collect();
        solve(row)["belief_direction"].clone()
    };
    assert_eq!(heard(&[(-88.0, None), (-92.0, None), (30.0, None)]), "front-right");
    assert_eq!(heard(&[(-90.0, None)]), "front-left");
    // Two microphones put a voice from behind in front.
    assert_eq!(heard(&[(0.0, Some(180.0)); 3]), "front-left");
}

/// Turns the world about its origin and moves it. A `sign` of -1 first mirrors it from east to west.
fn transform(value: &mut Value, sign: f64, turn: f64, shift: [f64; 2]) {
    let Some(fields) = value.as_object_mut() else {
        return value.as_array_mut().into_iter().flatten().for_each(|item| transform(item, sign, turn, shift));
    };
    for (name, field) in fields {
        let (sin, cos) = turn.to_radians().sin_cos();
        match name.trim_end_matches("_at_clip_end") {
            "a_world" => {
                let [x, y] = [sign * field[0].as_f64().unwrap(), field[1].as_f64().unwrap()];
                *field = json!([x * cos + y * sin + shift[0], y * cos - x * sin + shift[1], 0.0]);
            }
            "a_orientation_deg" => *field = json!(sign * field.as_f64().unwrap() + turn),
            "angle" => *field = json!(sign * field.as_f64().unwrap()),
            "direction" => *field = json!(sign * field.as_str().unwrap().parse::<f64>().unwrap()),
            "b_orientation_to_camera" if sign < 0.0 => *field = mirrored(field),
            _ => transform(field, sign, turn, shift),
        }
    }
}

fn mirrored(direction: &Value) -> Value {
    direction.as_str().unwrap().replace("left", "#").replace("right", "left").replace('#', "right").into()
}

fn noisy_scene(index: usize) -> Value {
    let options = GenerateOptions { snr: None, keep_ambiguous: true, ..GenerateOptions::default() };
    row(index, &options, |_, _| Ok(())).unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn turning_or_moving_the_world_changes_no_answer(index in 0..100_000_usize, turn in -360.0..360.0, x in -1e3..1e3, y in -1e3..1e3) {
        let (scene, mut moved) = (noisy_scene(index), noisy_scene(index));
        transform(&mut moved, 1.0, turn, [x, y]);
        prop_assert_ne!(&scene, &moved);
        let [before, after] = [scene, moved].map(|scene| solve(scene)["belief_direction"].as_str().unwrap().to_owned());
        prop_assert_eq!(before, after);
    }

    #[test]
    fn mirroring_the_world_swaps_left_and_right(index in 0..100_000_usize) {
        let (scene, mut image) = (noisy_scene(index), noisy_scene(index));
        transform(&mut image, -1.0, 0.0, [0.0; 2]);
        prop_assert_eq!(mirrored(&solve(scene)["belief_direction"]), solve(image)["belief_direction"].clone());
    }
}
