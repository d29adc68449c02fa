//! Each stage on ONNX Runtime's CPU provider, alone and in batches.

use std::process::Command;

use mishear_base::models::Cache;

use super::library;
use super::session::{Batch, StageSession, Values};
use super::stages::Stage;
use crate::model::weights::File;
use crate::source::Source;

#[test]
fn an_utterance_gives_the_same_bytes_in_any_batch_and_nearly_those_that_it_gives_unpadded() {
    let installed = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/onnxruntime")).output().unwrap();
    library::load(|| Some(String::from_utf8(installed.stdout).unwrap().trim().into())).unwrap();
    let path = Cache::from_env().unwrap().fetch(&Source::published("zf_xiaoxiao").unwrap().model).unwrap();
    let (file, mut random) = (File::read(&path).unwrap(), fastrand::Rng::with_seed(0));
    for stage in Stage::ALL {
        let graph = stage.graph(&file).unwrap();
        let mut session = StageSession::open(&graph, None).unwrap();
        let [ours, longer, shorter]: [Values; 3] = [9, 12, 2].map(|length| {
            // Those of one column are the phonemes' ids.
            let mut draw = |columns| if columns == 1 { f32::from(random.u8(1..100)) } else { random.f32() - 0.5 };
            let inputs = graph.inputs.iter().map(|input| (input.rows.of(length) * input.columns, input.columns));
            inputs.map(|(count, columns)| (0..count).map(|_| draw(columns)).collect()).collect()
        });
        let batch = Batch::holding(stage, 9, 36);
        assert_eq!((batch.length, batch.places), (12, 3));
        let alone = session.run(batch, std::slice::from_ref(&ours)).unwrap().remove(0);
        assert!(session.run(batch, &[longer, shorter, ours.clone()]).unwrap()[2] == alone, "{stage:?}");

        let unpadded = session.run(Batch { stage, length: 9, places: 1 }, &[ours]).unwrap().remove(0);
        for (padded, unpadded) in alone.iter().zip(&unpadded) {
            let squares = |values: &mut dyn Iterator<Item = f32>| values.map(|value| value * value).sum::<f32>();
            let off =
                squares(&mut padded.iter().zip(unpadded).map(|(a, b)| a - b)) / squares(&mut unpadded.iter().copied());
            assert!(padded.len() == unpadded.len() && off.sqrt() < 1e-4, "{stage:?} is off by {}", off.sqrt());
        }
    }
}
