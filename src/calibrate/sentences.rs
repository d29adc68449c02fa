//! The recordings that a calibration works on, and their two halves.

use std::collections::BTreeMap;
use std::path::Path;

use mishear_base::Remedy::{CalibrationBudget, JobSpeakerColumn};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::random::Random;
use mishear_corpus::{Corpus, Fields, ReadOptions};
use mishear_report::counted;
use serde_json::json;

/// With fewer, a half would have too few errors to fit anything to.
pub const FEWEST: usize = 20;
const SPEAKER_COLUMNS: [&str; 5] = ["speaker", "speaker_id", "client_id", "spk", "voice"];

#[derive(Clone)]
pub struct Sentence {
    /// Its utterance's index in the corpus.
    pub index: usize,
    pub id: String,
    pub text: String,
    pub spoken: String,
    /// `None` where its row names nobody. It is then taken for another's than all the rest.
    pub speaker: Option<String>,
    /// Of its recording's file, in kilobits a second.
    pub bit_rate: Option<f64>,
}

/// Up to `most` rows that have a recording or a transcript, in an order that takes the speakers in turn.
pub fn choose(corpus: &Corpus, speaker_column: Option<&str>, most: usize, seed: u64) -> Result<Vec<Sentence>> {
    let (layout, path) = (&corpus.layout, corpus.path.display());
    let lacking = |name| {
        Error::Input(message!("{path} has no column {name:?} for {JobSpeakerColumn}, only {:?}", layout.columns))
    };
    let column = match speaker_column {
        Some(name) => Some(layout.column(name).ok_or_else(|| lacking(name))?),
        None => SPEAKER_COLUMNS.into_iter().find_map(|name| layout.column(name)),
    };
    let (mut ranked, mut fault) = (Vec::new(), None);
    for (index, utterance) in corpus.utterances().enumerate() {
        let utterance = utterance?;
        fault = fault.or(utterance.fault.clone());
        if utterance.fault.is_none()
            && !utterance.is_left
            && (utterance.recording.is_some() || utterance.transcript.is_some())
        {
            let speaker = column.map(|column| Fields::from_json(&utterance.fields).text(column).trim().to_owned());
            // By its id, so that the order of the rows decides nothing.
            let rank = Random::new(seed, &format!("calibration {}", utterance.id)).bits();
            ranked.push((0, rank, index, speaker.filter(|name| !name.is_empty())));
        }
    }
    require_enough(&corpus.path, ranked.len(), fault.as_deref())?;
    ranked.sort_unstable();
    let mut turns = BTreeMap::<String, usize>::new();
    for (turn, .., speaker) in &mut ranked {
        *turn = speaker.clone().map_or(0, |name| *turns.entry(name).and_modify(|turn| *turn += 1).or_default());
    }
    ranked.sort_unstable();
    if ranked.len() > most {
        tracing::info!("{CalibrationBudget} has room for {most} of the {}", counted(ranked.len(), "recording"));
    }
    let sentence = |(_, _, index, speaker)| {
        let utterance = corpus.utterance(index)?;
        let bit_rate = corpus.recording(index, &utterance).and_then(|recording| recording.bit_rate());
        Ok(Sentence {
            index,
            spoken: layout.to_say(&utterance),
            id: utterance.id,
            text: utterance.text,
            speaker,
            bit_rate,
        })
    };
    ranked.into_iter().take(most).map(sentence).collect()
}

/// `fault` is why one of the others cannot be used.
pub fn require_enough(path: &Path, usable: usize, fault: Option<&str>) -> Result<()> {
    if usable >= FEWEST {
        return Ok(());
    }
    let (path, fault) = (path.display(), fault.map(|fault| format!(". One cannot be used: {fault}")));
    Err(Error::Input(message!(
        "{path} has too few recordings to calibrate on: {usable} can be used, and {FEWEST} are the fewest. 200 or more give a good fit{}",
        fault.unwrap_or_default()
    )))
}

/// Two halves that share no speaker, if that leaves each a fifth or more. Also returns whether it did.
pub fn halves(sentences: &[Sentence]) -> ([Vec<Sentence>; 2], bool) {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (at, sentence) in sentences.iter().enumerate() {
        groups.entry(sentence.speaker.as_ref().ok_or(at)).or_default().push(at);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group[0]));
    let (mut sizes, mut sides) = ([0, 0], vec![0; sentences.len()]);
    for group in groups {
        let side = usize::from(sizes[1] < sizes[0]);
        sizes[side] += group.len();
        group.into_iter().for_each(|at| sides[at] = side);
    }
    let is_even = 5 * sizes[0].min(sizes[1]) >= sentences.len();
    let is_on = |side: usize, at: usize| side == if is_even { sides[at] } else { at % 2 };
    let half = |side| (0..sentences.len()).filter(|&at| is_on(side, at)).map(|at| sentences[at].clone()).collect();
    ([half(0), half(1)], is_even && sentences.iter().any(|sentence| sentence.speaker.is_some()))
}

/// Their texts alone, to be spoken.
pub fn corpus_of(sentences: &[Sentence]) -> Result<Corpus> {
    let row = |Sentence { id, text, spoken, .. }: &Sentence| match spoken == text {
        true => format!("{}\n", json!({ "id": id, "text": text })),
        false => format!("{}\n", json!({ "id": id, "text": text, "spoken": spoken })),
    };
    Corpus::from_bytes(
        "sentences.jsonl",
        sentences.iter().map(row).collect::<String>().as_bytes(),
        &ReadOptions::default(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(speakers: impl IntoIterator<Item = usize>) -> Corpus {
        let row = |(id, speaker)| format!("{id},你好,你好,p{speaker}\n");
        let file =
            format!("id,text,asr_text,Speaker\n{}", speakers.into_iter().enumerate().map(row).collect::<String>());
        mishear_corpus::Pairs::from_bytes("pairs.csv", file.as_bytes(), &ReadOptions::default()).unwrap().0
    }

    #[test]
    fn a_sample_takes_the_speakers_in_turn_and_its_halves_share_none() {
        let sentences = choose(&pairs((0..200).map(|row| row.min(9 + row % 2))), None, 21, 0).unwrap();
        let (halves, is_by_speaker) = halves(&sentences);
        let [first, second] =
            halves.each_ref().map(|half| Vec::from_iter(half.iter().map(|each| each.speaker.clone())));
        assert!(is_by_speaker && first.iter().all(|speaker| !second.contains(speaker)));
        assert_eq!([first.len(), second.len()], [11, 10]);
        assert_eq!(std::collections::BTreeSet::from_iter(first.iter().chain(&second)).len(), 11);
    }

    #[test]
    fn one_speakers_recordings_are_split_among_themselves() {
        let (halves, is_by_speaker) = halves(&choose(&pairs([7; 30]), None, 99, 0).unwrap());
        assert_eq!((halves.map(|half| half.len()), is_by_speaker), ([15, 15], false));
    }
}
