//! The model against its ONNX file's own graph, as ONNX Runtime runs it.

use mishear_base::models::Cache;

use super::Model;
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
}
