//! The kernels against the engine that runs on the CPU. They need a `cuda` build and a card.

use mishear_base::models::Cache;
use mishear_base::threads::try_map;

use super::Streams;
use crate::source::Source;
use crate::testing::correlation;

const CLAUSE: &str = "wo↓ ɕjɛ↘nʦai↘ ʦai↘ i↗nxa↗ŋ, ʨʰjɛ↗nmjɛ↘n ʂɨ↘ ʦʰa→ntʰi→ŋ. ";

#[test]
fn a_card_speaks_as_the_cpu_does_and_the_same_beside_other_work() {
    let cache = Cache::from_env().unwrap();
    let sources = ["zf_xiaoxiao", "zm_yunxi"].map(|voice| Source::published(voice).unwrap());
    let path = cache.fetch(&sources[0].model).unwrap();
    let (cpu, card) = (crate::cpu::Model::load(&path).unwrap(), Streams::load(&path, &[]).unwrap());
    let speakers = sources.map(|source| source.speaker(&cache).unwrap());
    let longest = String::from_iter(CLAUSE.chars().cycle().take(509));
    let texts = [
        ("a", 2.0),
        ("xau↓", 1.0),
        ("xau↓,\t0.6 1.3 1.3 1.3 1.3 1+0.3", 1.0),
        (CLAUSE, 1.0),
        (CLAUSE, 0.5),
        (&*CLAUSE.repeat(3), 1.3),
        (&*longest, 1.0),
    ];
    let inputs = speakers.iter().flat_map(|speaker| texts.map(|(text, speed)| speaker.input(text, speed).unwrap()));
    let inputs = Vec::from_iter(inputs);
    let on_cpu = try_map(&inputs, 12, |input| cpu.speak(input)).unwrap();
    let at_once = try_map(&inputs, 12, |input| card.speak(input)).unwrap();
    let mut found = Vec::new();
    for ((input, theirs), ours) in inputs.iter().zip(on_cpu).zip(at_once) {
        let is_repeated = card.speak(input).unwrap() == ours;
        found.push((ours.len(), theirs.len(), correlation(&ours, &theirs), is_repeated));
    }
    println!("{found:.5?}");
    assert!(
        found
            .iter()
            .all(|&(ours, theirs, correlation, is_repeated)| ours == theirs && correlation > 0.99 && is_repeated)
    );
}
