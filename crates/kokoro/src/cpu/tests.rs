//! The model against its ONNX file's own graph, as ONNX Runtime runs it.

use mishear_base::models::Cache;

use super::Model;
use crate::input::CLAUSE;
use crate::source::Source;
use crate::testing::correlation;

#[test]
fn it_speaks_as_the_published_graph_does() {
    let (source, cache) = (Source::published("zf_xiaoxiao").unwrap(), Cache::from_env().unwrap());
    let (speaker, model) =
        (source.speaker(&cache).unwrap(), Model::load(&cache.fetch(&source.model).unwrap()).unwrap());
    let speak = |line: &str, speed| model.speak(&speaker.input(line, speed).unwrap()).unwrap();
    let cases: [(String, f32, usize, Vec<f32>); 2] =
        serde_json::from_str(include_str!("../../tests/fixtures/speech.json")).unwrap();
    for (line, speed, length, theirs) in cases {
        let all = speak(&line, speed);
        let ours = Vec::from_iter(all.iter().step_by(37).map(|sample| sample * 32768.0));
        let [loudness, their_loudness] = [&ours, &theirs].map(|all| all.iter().map(|sample| sample.abs()).sum::<f32>());
        let (correlation, gain) = (correlation(&ours, &theirs), loudness / their_loudness);
        assert!(all.len() == length && correlation > 0.99 && (gain - 1.0).abs() < 0.01, "{correlation}, {gain}");
    }

    let plain = speak("xau↓", 1.0);
    assert!(speak("xau↓\t1 1 1 1 1", 1.0) == plain, "a delivery that changes nothing");
    assert_eq!(speak("xau↓\t1 1 1 1 1+0.5", 1.0).len(), plain.len() + 12_000);

    // Each stretch of 25 ms, from where the sound starts.
    let loudness = |samples: &[f32]| {
        let sound = &samples[samples.chunks(600).position(|all| all.iter().any(|one| *one > 0.02)).unwrap() * 600..];
        Vec::from_iter(sound.chunks(600).map(|all| all.iter().map(|sample| sample * sample).sum::<f32>().sqrt()))
    };
    let line = "ʦʰje↗nmjɛ↘n ʂɨ↘ i↗nxa↗ŋ";
    let (whole, clause) = (speak(line, 1.0), speak(&format!("{CLAUSE}{line}"), 1.0));
    assert!(4 * clause.len() < 3 * whole.len(), "a clause has less silence");
    let (whole, clause) = (loudness(&whole), loudness(&clause));
    let change = whole.iter().zip(&clause).map(|(a, b)| (a - b).abs()).sum::<f32>() / whole.iter().sum::<f32>();
    assert!(change < 0.1, "a clause keeps its first and last syllables: {change}");
}
